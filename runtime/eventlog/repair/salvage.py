"""Fills a new database with every table, row, index and trigger that the pages of a damaged one still hold."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import NamedTuple

import sqlite_utils
from sqlite_utils.db import quote_identifier

from runtime.eventlog.database import Schema
from runtime.eventlog.migration import migrations_of
from runtime.eventlog.repair.pages import HIGHEST_ID, Gap, Pages, Row, Value

_MIGRATIONS = "_sqlite_migrations"
_VIRTUAL_COLUMN, _STORED_COLUMN = 2, 3


class _Entry(NamedTuple):
    """A row of `sqlite_master`."""

    kind: str
    name: str
    table: str
    root: int
    sql: str | None


class _Column(NamedTuple):
    """A row of `PRAGMA table_xinfo`."""

    position: int
    name: str
    type: str
    not_null: int
    default: str | None
    place_in_key: int
    hidden: int

    def could_hold(self, value: Value) -> bool:
        declared = self.type.upper()
        if value is None:
            return not self.not_null
        if "INT" in declared:
            return isinstance(value, int)
        if declared in ("REAL", "FLOAT"):
            return isinstance(value, int | float)
        if declared == "TEXT":
            return isinstance(value, str)
        return declared != "BLOB" or isinstance(value, bytes)


class _Table:
    """A table of the new database, which takes stored records and knows what is missing from it."""

    def __init__(self, new: sqlite3.Connection, name: str) -> None:
        self.name = name
        self.gaps: set[Gap] = set()
        self._new = new
        self._quoted = quote_identifier(name)
        columns = map(_Column._make, new.execute("SELECT * FROM pragma_table_xinfo(?)", (name,)))
        self._columns = [column for column in columns if column.hidden != _VIRTUAL_COLUMN]
        # Only a table WITHOUT ROWID is an index itself. Its records begin with the key.
        order = [column for (column,) in new.execute("SELECT cid FROM pragma_index_info(?)", (name,))]
        self._has_ids = not order
        self._columns.sort(key=lambda each: order.index(each.position) if each.position in order else len(order))
        key_is_indexed = new.execute("SELECT 1 FROM pragma_index_list(?) WHERE origin = 'pk'", (name,)).fetchall()
        self._id_column = None if key_is_indexed else next((each for each in self._columns if each.place_in_key), None)
        self._inserts: dict[int, tuple[str, list[int]]] = {}

    def fits(self, row: Row) -> bool:
        """Whether a record whose table is unknown has this table's shape."""
        if self._has_ids != (row.id is not None) or len(row.values) != len(self._columns):
            return False
        return all(
            value is None if column is self._id_column else column.could_hold(value)
            for column, value in zip(self._columns, row.values, strict=True)
        )

    def add(self, row: Row) -> bool:
        """False if the table's constraints refuse it."""
        if self._has_ids != (row.id is not None) or len(row.values) > len(self._columns):
            return False
        statement, places = self._insert(len(row.values))
        values = [row.values[place] for place in places]
        try:
            self._new.execute(statement, [row.id, *values] if self._has_ids else values)
        except sqlite3.IntegrityError:
            return False
        return True

    def loss(self, highest_id: int | None) -> str | None:
        """`highest_id` is the last that the table has given out, if that is known."""
        if not self.gaps:
            return None
        ((kept,),) = self._new.execute(f"SELECT count(*) FROM {self._quoted}")
        if not self._has_ids or (highest_id is None and any(gap.last == HIGHEST_ID for gap in self.gaps)):
            return f"{self.name}: {kept} rows were saved, and an unknown number may be lost."
        lost = 0
        for gap in self.gaps:
            first, last = max(gap.first, 1), min(gap.last, highest_id or gap.last)
            query = f"SELECT count(*) FROM {self._quoted} WHERE _rowid_ BETWEEN ? AND ?"
            lost += max(0, last - first + 1 - self._new.execute(query, (first, last)).fetchone()[0])
        return f"{self.name}: {kept} rows were saved, and up to {lost} are lost." if lost else None

    def _insert(self, width: int) -> tuple[str, list[int]]:
        """A record is shorter than the table if columns were added later. Those get their defaults."""
        if width not in self._inserts:
            places = [
                place
                for place, column in enumerate(self._columns[:width])
                if column is not self._id_column and column.hidden != _STORED_COLUMN
            ]
            names = [quote_identifier(self._columns[place].name) for place in places]
            if self._has_ids:
                names.insert(0, "_rowid_")
            marks = ", ".join("?" * len(names))
            self._inserts[width] = f"INSERT OR ABORT INTO {self._quoted} ({', '.join(names)}) VALUES ({marks})", places
        return self._inserts[width]


class Salvage:
    """One copy from `pages` into the empty database `new`. `schema` stands in for what is lost of bach's own tables."""

    def __init__(self, pages: Pages, new: sqlite3.Connection, schema: Schema) -> None:
        self._pages = pages
        self._new = new
        self._schema = schema
        self._tables: dict[str, _Table] = {}
        self._losses: list[str] = []
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as model:
            query = "SELECT type, name, tbl_name, 0, sql FROM sqlite_master"
            self._released_sql: set[str | None] = set()
            for count in range(1, len(schema.steps) + 1):
                steps = migrations_of(schema.name, schema.steps[:count])
                steps.apply(sqlite_utils.Database(model, execute_plugins=False))
                self._own_entries = [_Entry(*row) for row in model.execute(query)]
                self._released_sql.update(entry.sql for entry in self._own_entries)
            self._steps = model.execute(f"SELECT migration_set, name, applied_at FROM {_MIGRATIONS}").fetchall()

    def run(self) -> list[str]:
        """Returns what was lost, in sentences."""
        entries, is_whole = self._read_entries()
        for entry in entries:
            if entry.kind == "table" and entry.root:
                self._copy_table(entry)
        lost_steps = self._drop_garbled_steps()
        if lost_steps or self._losses or not is_whole:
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
        for pragma, at in (("user_version", 60), ("application_id", 68)):
            self._new.execute(f"PRAGMA {pragma} = {int.from_bytes(self._pages.header[at : at + 4], signed=True)}")
        if not is_whole:
            self._losses.append("The list of tables was damaged. A table that is not named here may be lost whole.")
        losses = (table.loss(highest_ids.get(name)) for name, table in self._tables.items())
        return [*filter(None, losses), *self._losses]

    def _read_entries(self) -> tuple[list[_Entry], bool]:
        found = list(self._pages.walk(1))
        entries = [entry for row in found if (entry := _as_entry(row))]
        is_whole = len(entries) == len(found)
        if not is_whole:
            entries += [entry for row in self._pages.unreached() if (entry := _as_entry(row))]
        first_of_each = {(entry.kind, entry.name): entry for entry in map(self._mended, reversed(entries))}
        return list(reversed(first_of_each.values())), is_whole

    def _mended(self, entry: _Entry) -> _Entry:
        """Puts right one of bach's own entries of which some bytes were overwritten, which leaves its length."""
        for own in self._own_entries:
            if not (entry.sql and own.sql):
                continue
            is_garbled = len(entry.sql) == len(own.sql) or "\N{REPLACEMENT CHARACTER}" in entry.sql
            if entry.sql == own.sql or (entry.name == own.name and is_garbled):
                return own._replace(root=entry.root)
        return entry

    def _create(self, entry: _Entry) -> bool:
        if entry.name.startswith("sqlite_") or not entry.sql:  # SQLite makes these itself
            return False
        try:
            self._new.execute(entry.sql)
            if not self._new.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (entry.name,)).fetchall():
                raise ValueError("its name is damaged")
        except (sqlite3.Error, ValueError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
            self._losses.append(f"The {entry.kind} {entry.name} could not be made again: {error}.")
            return False
        return True

    def _copy_table(self, entry: _Entry) -> None:
        if not self._create(entry):
            return
        table = self._tables[entry.name] = _Table(self._new, entry.name)
        for found in self._pages.walk(entry.root):
            if isinstance(found, Gap):
                table.gaps.add(found)
            elif not table.add(found):
                table.gaps.add(Gap() if found.id is None else Gap(found.id, found.id))

    def _read_highest_ids(self, entries: list[_Entry]) -> dict[str, int]:
        highest_ids = {}
        for root in (entry.root for entry in entries if entry.name == "sqlite_sequence"):
            for row in self._pages.walk(root):
                match row:
                    case Row(values=[str(name), int(highest)]) if name in self._tables:
                        highest_ids[name] = highest
        return highest_ids

    def _drop_garbled_steps(self) -> bool:
        """They would pass for steps of a newer bach. Says whether the list of schema steps is damaged."""
        if _MIGRATIONS not in self._tables:
            return False
        dropped = 0
        for number, *names in self._new.execute(f"SELECT rowid, migration_set, name FROM {_MIGRATIONS}").fetchall():
            if not all(isinstance(name, str) and re.fullmatch(r"[\w.-]+", name, re.ASCII) for name in names):
                dropped += self._new.execute(f"DELETE FROM {_MIGRATIONS} WHERE rowid = ?", (number,)).rowcount
        return bool(dropped or self._tables[_MIGRATIONS].gaps)

    def _upgraded(self, entry: _Entry) -> _Entry:
        """Brings what an earlier schema step has made up to date, since all steps are about to be marked as done."""
        own = next((own for own in self._own_entries if own.name == entry.name), None)
        if not (own and own.sql) or entry.sql == own.sql or entry.sql not in self._released_sql:
            return entry
        if entry.kind == "table":  # steps only add columns, at the end
            name, gaps = quote_identifier(entry.name), self._tables[entry.name].gaps
            cursor = self._new.execute(f"SELECT * FROM {name}")
            columns, rows = [quote_identifier(column[0]) for column in cursor.description], cursor.fetchall()
            self._new.execute(f"DROP TABLE {name}")
            self._new.execute(own.sql)
            marks = ", ".join("?" * len(columns))
            self._new.executemany(f"INSERT INTO {name} ({', '.join(columns)}) VALUES ({marks})", rows)
            self._tables[entry.name] = _Table(self._new, entry.name)
            self._tables[entry.name].gaps = gaps
        return own._replace(root=entry.root)

    def _complete_from_schema(self, known: set[str]) -> list[_Entry]:
        """Makes bach's missing tables and marks its schema steps as done. Returns its missing indexes and triggers."""
        missing = [entry for entry in self._own_entries if entry.name not in known | self._tables.keys()]
        for entry in missing:
            if entry.kind == "table" and self._create(entry):
                self._tables[entry.name] = _Table(self._new, entry.name)
                self._tables[entry.name].gaps.add(Gap())
        self._tables.pop(_MIGRATIONS)
        delete = f"DELETE FROM {_MIGRATIONS} WHERE migration_set = ? AND name = ?"
        self._new.executemany(delete, [step[:2] for step in self._steps])
        insert = f"INSERT INTO {_MIGRATIONS} (migration_set, name, applied_at) VALUES (?, ?, ?)"
        self._new.executemany(insert, self._steps)
        return [entry for entry in missing if entry.kind != "table"]

    def _adopt_unreached_rows(self, entries: list[_Entry]) -> None:
        """A row whose way from its table's root is damaged goes to the one damaged table that has its shape."""
        damaged = [table for table in self._tables.values() if table.gaps]
        for entry in entries:
            if entry.kind == "index":
                for _ in self._pages.walk(entry.root):  # so that its entries do not pass for rows
                    pass
        homeless = 0
        for row in self._pages.unreached():
            fitting = [table for table in damaged if table.fits(row)]
            if len(fitting) == 1:
                fitting[0].add(row)
            elif row.id is not None and not _as_entry(row):
                homeless += 1
        if homeless:
            self._losses.append(f"{homeless} rows could be read, but not told which table they belong to.")

    def _add_virtual_tables(self, entries: list[_Entry]) -> None:
        """Their content is in ordinary tables, which CREATE would try to make a second time."""
        self._new.execute("PRAGMA writable_schema = ON")
        self._new.executemany("INSERT INTO sqlite_master VALUES (?, ?, ?, ?, ?)", entries)
        self._new.execute("PRAGMA writable_schema = RESET")
        for name in self._damaged_search_indexes(entries):
            with suppress(sqlite3.DatabaseError):  # one that keeps no text cannot be rebuilt
                self._new.execute(f"INSERT INTO {name} ({name}) VALUES ('rebuild')")

    def _damaged_search_indexes(self, entries: list[_Entry]) -> Iterator[str]:
        damaged = [name for name, table in self._tables.items() if table.gaps]
        for entry in entries:
            sql = entry.sql or ""
            if "using fts" in sql.lower() and any(name.startswith(f"{entry.name}_") or name in sql for name in damaged):
                yield quote_identifier(entry.name)


def _as_entry(row: Row | Gap) -> _Entry | None:
    match row:
        case Row(values=["table" | "index" | "view" | "trigger" as kind, str(name), str(table), int(root), sql]):
            return _Entry(str(kind), name, table, root, sql if isinstance(sql, str) else None)
    return None


def reserve_ids(new: sqlite3.Connection, table: str, highest: int) -> None:
    """Keeps the ids of lost rows from being given out again, since other rows and people may still refer to them."""
    if not new.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (highest, table)).rowcount:
        new.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, highest))
