"""Repairs a damaged SQLite file for `bach doctor --fix`.

`rebuild` is the entry. It keeps a copy and builds a new database: `pages` reads rows from the copy's bytes, `salvage`
puts them into tables, and `reconciling` makes the events and the states agree again.
"""
