"""One offline page to explore a log: `window` picks the events, `story` words them, `writing` makes the file."""
