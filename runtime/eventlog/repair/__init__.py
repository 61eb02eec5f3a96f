"""Repairs a damaged SQLite file for `bach doctor --fix`.

`rebuild` is the entry. It keeps a copy of the file and builds a new database from it in three stages: `pages` reads
rows from the copy's bytes, `salvage` puts them into tables, and `reconciling` makes events and states agree again.
"""
