"""Fills a new database with every table, row, index and trigger that the pages of a damaged one still hold."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from sqlite_utils.db import quote_identifier

from runtime.eventlog.database import Schema, result_code
from runtime.eventlog.repair import header
from runtime.eventlog.repair.own_schema import MIGRATIONS, Entry, OwnSchema
from runtime.eventlog.repair.pages import Gap, Pages, Row
from runtime.eventlog.repair.table import SalvagedTable
from runtime.system.text import counted


class Salvage:
    """One copy from `pages` into the empty database `new`. `schema` stands in for what is lost of bach's own tables."""

    def __init__(self, pages: Pages, new: sqlite3.Connection, schema: Schema) -> None:
        self._pages = pages
        self._new = new
        self._own = OwnSchema(schema)
        self._tables: dict[str, SalvagedTable] = {}
        self._losses: list[str] = []

    def run(self) -> list[str]:
        """Returns what was lost, in sentences."""
        entries, is_whole = self._read_entries()
        for entry in entries:
            if entry.kind == "table" and entry.root:
                self._copy_table(entry)
        has_lost_steps = self._drop_garbled_steps()
        if has_lost_steps or self._losses or not is_whole:
            entries = [self._upgraded(entry) for entry in entries]
            entries += self._complete_from_schema({entry.name for entry in entries if entry.kind != "table"})
        highest_ids = self._read_highest_ids(entries)
        for entry in entries:
            if entry.kind == "index":
                self._create(entry)
        if any(table.gaps for table in self._tables.values()):
            self._adopt_unreached_rows(entries)
        for name, highest in highest_ids.items():
            reserve_ids(self._new, name, highest)
        self._add_virtual_tables([entry for entry in entries if entry.kind == "table" and not entry.root])
        for kind in ("view", "trigger"):  # last, so that no trigger fires for a copied row
            for entry in entries:
                if entry.kind == kind:
                    self._create(entry)
        for pragma, field in (("user_version", header.USER_VERSION), ("application_id", header.APPLICATION_ID)):
            self._new.execute(f"PRAGMA {pragma} = {int.from_bytes(self._pages.header[field], signed=True)}")
        if not is_whole:
            self._losses.append("The list of tables was damaged. A table that is not named here may be lost whole.")
        lost_rows = [table.loss(highest_ids.get(name)) for name, table in self._tables.items()]
        return [loss for loss in lost_rows if loss] + self._losses

    def _read_entries(self) -> tuple[list[Entry], bool]:
        """The damaged file's list of tables, indexes, views and triggers, and whether all of it could be read."""
        found = list(self._pages.walk(1))
        entries = [entry for row in found if (entry := _as_entry(row))]
        is_whole = len(entries) == len(found)
        if not is_whole:
            entries += [entry for row in self._pages.unreached() if (entry := _as_entry(row))]
        first_of_each = {(entry.kind, entry.name): entry for entry in map(self._own.mended, reversed(entries))}
        return list(reversed(first_of_each.values())), is_whole

    def _create(self, entry: Entry) -> bool:
        """Says whether it made the entry."""
        if entry.name.startswith("sqlite_") or not entry.sql:  # SQLite makes these itself
            return False
        try:
            self._new.execute(entry.sql)
            if not self._new.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (entry.name,)).fetchall():
                raise ValueError("its name is damaged")
        except (sqlite3.Error, ValueError) as error:
            if result_code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
            self._losses.append(f"The {entry.kind} {entry.name} could not be made again: {error}.")
            return False
        return True

    def _copy_table(self, entry: Entry) -> None:
        if not self._create(entry):
            return
        table = self._tables[entry.name] = SalvagedTable(self._new, entry.name)
        for found in self._pages.walk(entry.root):
            if isinstance(found, Gap):
                table.gaps.add(found)
            elif not table.add(found):
                table.gaps.add(Gap() if found.id is None else Gap(found.id, found.id))

    def _read_highest_ids(self, entries: list[Entry]) -> dict[str, int]:
        """The last id that each AUTOINCREMENT table had given out."""
        highest_ids = {}
        for root in (entry.root for entry in entries if entry.name == "sqlite_sequence"):
            for row in self._pages.walk(root):
                match row:
                    case Row(values=[str(name), int(highest)]) if name in self._tables:
                        highest_ids[name] = highest
        return highest_ids

    def _drop_garbled_steps(self) -> bool:
        """Says whether the list of schema steps is damaged. A garbled step would pass for one of a newer bach."""
        if MIGRATIONS not in self._tables:
            return False
        dropped = 0
        for number, *names in self._new.execute(f"SELECT rowid, migration_set, name FROM {MIGRATIONS}").fetchall():
            if not all(isinstance(name, str) and re.fullmatch(r"[\w.-]+", name, re.ASCII) for name in names):
                dropped += self._new.execute(f"DELETE FROM {MIGRATIONS} WHERE rowid = ?", (number,)).rowcount
        return bool(dropped or self._tables[MIGRATIONS].gaps)

    def _upgraded(self, entry: Entry) -> Entry:
        """Brings what an earlier schema step has made up to date, since all steps are about to be marked as done."""
        newer = self._own.newer_version_of(entry)
        if newer is None:
            return entry
        if newer.kind == "table" and newer.sql:
            self._remake_table(newer.name, newer.sql)
        return newer

    def _remake_table(self, name: str, sql: str) -> None:
        """Keeps its rows. They fit, since steps only add columns."""
        quoted, gaps = quote_identifier(name), self._tables[name].gaps
        cursor = self._new.execute(f"SELECT * FROM {quoted}")
        columns = [quote_identifier(column[0]) for column in cursor.description]
        rows = cursor.fetchall()
        self._new.execute(f"DROP TABLE {quoted}")
        self._new.execute(sql)
        marks = ", ".join("?" * len(columns))
        self._new.executemany(f"INSERT INTO {quoted} ({', '.join(columns)}) VALUES ({marks})", rows)
        self._tables[name] = SalvagedTable(self._new, name)
        self._tables[name].gaps = gaps

    def _complete_from_schema(self, known: set[str]) -> list[Entry]:
        """Makes bach's missing tables and marks its schema steps as done. Returns its missing indexes and triggers."""
        missing = [entry for entry in self._own.entries if entry.name not in known | self._tables.keys()]
        for entry in missing:
            if entry.kind == "table" and self._create(entry):
                self._tables[entry.name] = SalvagedTable(self._new, entry.name)
                self._tables[entry.name].gaps.add(Gap())
        self._tables.pop(MIGRATIONS)
        delete = f"DELETE FROM {MIGRATIONS} WHERE migration_set = ? AND name = ?"
        self._new.executemany(delete, [step[:2] for step in self._own.steps])
        insert = f"INSERT INTO {MIGRATIONS} (migration_set, name, applied_at) VALUES (?, ?, ?)"
        self._new.executemany(insert, self._own.steps)
        return [entry for entry in missing if entry.kind != "table"]

    def _adopt_unreached_rows(self, entries: list[Entry]) -> None:
        """A row whose way from its table's root is damaged goes to the one damaged table that has its shape."""
        damaged = [table for table in self._tables.values() if table.gaps]
        for entry in entries:
            if entry.kind == "index":
                for _ in self._pages.walk(entry.root):  # so that its entries do not pass for rows
                    pass
        unplaced = 0
        for row in self._pages.unreached():
            if self._is_own_step(row):  # all are marked as done already, and one would pass for a short row
                continue
            fitting = [table for table in damaged if table.fits(row)]
            fitting = fitting or [table for table in damaged if table.fits(row, may_be_older=True)]
            if len(fitting) == 1:
                fitting[0].add(row)
            elif row.id is not None and not _as_entry(row):
                unplaced += 1
        if unplaced:
            self._losses.append(f"{counted(unplaced, 'row')} could be read, but not assigned to a table.")

    def _is_own_step(self, row: Row) -> bool:
        return any(list(row.values[1:3]) == list(step[:2]) for step in self._own.steps)

    def _add_virtual_tables(self, entries: list[Entry]) -> None:
        """Lists them without CREATE, which would try to make the ordinary tables of their content a second time."""
        self._new.execute("PRAGMA writable_schema = ON")
        self._new.executemany("INSERT INTO sqlite_master VALUES (?, ?, ?, ?, ?)", entries)
        self._new.execute("PRAGMA writable_schema = RESET")
        for name in self._damaged_search_indexes(entries):
            with suppress(sqlite3.DatabaseError):  # one that keeps no text cannot be rebuilt
                self._new.execute(f"INSERT INTO {name} ({name}) VALUES ('rebuild')")

    def _damaged_search_indexes(self, entries: list[Entry]) -> Iterator[str]:
        damaged = [name for name, table in self._tables.items() if table.gaps]
        for entry in entries:
            sql = entry.sql or ""
            if "using fts" in sql.lower() and any(name.startswith(f"{entry.name}_") or name in sql for name in damaged):
                yield quote_identifier(entry.name)


def _as_entry(row: Row | Gap) -> Entry | None:
    match row:
        case Row(values=["table" | "index" | "view" | "trigger" as kind, str(name), str(table), int(root), sql]):
            return Entry(str(kind), name, table, root, sql if isinstance(sql, str) else None)
    return None


def has_table(new: sqlite3.Connection, name: str) -> bool:
    return bool(new.execute("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", (name,)).fetchall())


def reserve_ids(new: sqlite3.Connection, table: str, highest: int) -> None:
    """Keeps the ids of lost rows from being given out again, since other rows and people may still refer to them."""
    if not new.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (highest, table)).rowcount:
        new.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, highest))
