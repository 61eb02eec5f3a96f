"""One offline page to explore a log: `window` picks the events, `page_data` words them, `writing` makes the file."""
