"""One page to explore what happened, written to a file or served live.

`contents` gathers what it shows, `page_data` words that as JSON, and `page/` draws it. `writing` makes the file, and
`server` hands the same page the same JSON, piece by piece.
"""
