"""What bach's own tables, indexes and triggers should look like, for where the damaged file no longer says."""

import sqlite3
from contextlib import closing
from typing import NamedTuple

import sqlite_utils

from runtime.eventlog.database import Schema
from runtime.eventlog.migration import migrations_of

MIGRATIONS = "_sqlite_migrations"
"""The table in which sqlite-utils lists the steps that have run."""


class Entry(NamedTuple):
    """A row of `sqlite_master`: a table, index, view or trigger."""

    kind: str
    name: str
    table: str
    root: int
    """The page at which its rows begin, or 0."""
    sql: str | None


class OwnSchema:
    """The entries that a schema's steps make, found by running them on an empty database."""

    def __init__(self, schema: Schema) -> None:
        self.entries: list[Entry] = []
        """As the last step leaves them."""
        self._sql_after_any_step: set[str | None] = set()
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as empty:
            database = sqlite_utils.Database(empty, execute_plugins=False)
            for count in range(1, len(schema.steps) + 1):
                migrations_of(schema.name, schema.steps[:count]).apply(database)
                rows = empty.execute("SELECT type, name, tbl_name, 0, sql FROM sqlite_master")
                self.entries = [Entry(*row) for row in rows]
                self._sql_after_any_step.update(entry.sql for entry in self.entries)
            self.steps = empty.execute(f"SELECT migration_set, name, applied_at FROM {MIGRATIONS}").fetchall()
            """The rows that mark every step as done."""

    def mended(self, entry: Entry) -> Entry:
        """Puts right one of bach's own entries of which some bytes were overwritten, which leaves its length."""
        for own in self.entries:
            if not (entry.sql and own.sql):
                continue
            is_garbled = len(entry.sql) == len(own.sql) or "\N{REPLACEMENT CHARACTER}" in entry.sql
            if entry.sql == own.sql or (entry.name == own.name and is_garbled):
                return own._replace(root=entry.root)
        return entry

    def newer_version_of(self, entry: Entry) -> Entry | None:
        """Today's entry, if this one is as an earlier step made it and a later step has changed it."""
        if entry.sql not in self._sql_after_any_step:
            return None
        for own in self.entries:
            if own.name == entry.name and own.sql and own.sql != entry.sql:
                return own._replace(root=entry.root)
        return None
