"""Reads a shell command without running it. `reading.py` is the way in.

`syntax` parses the text, `walk` follows the tree, and `words` expands what it finds there. That gives one `Call` for
each program that would start. `calls` reads it by the tables in `programs`, and notes what it does in `Findings`.
`powershell` does the same for PowerShell's syntax.
"""
