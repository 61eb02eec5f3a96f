"""One table of the new database, filled with records as they were stored on the damaged one's pages."""

import sqlite3
from typing import NamedTuple

from sqlite_utils.db import quote_identifier

from runtime.eventlog.repair.pages import HIGHEST_ID, Gap, Row, Value
from runtime.system.text import counted

_VIRTUAL_COLUMN, _STORED_COLUMN = 2, 3
"""What `hidden` says of a generated column."""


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


class SalvagedTable:
    """Takes stored records into a table that exists in `new`. `gaps` collects what is missing from it."""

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
        # A key that needs no index is the row's id. Its place in the record holds NULL.
        self._id_column = None if key_is_indexed else next((each for each in self._columns if each.place_in_key), None)
        self._inserts: dict[int, tuple[str, list[int]]] = {}

    def fits(self, row: Row, may_be_older: bool = False) -> bool:
        """Whether a record whose table is unknown has this table's shape, or had it before a column was added."""
        missing = self._columns[len(row.values) :]
        if self._has_ids != (row.id is not None) or len(row.values) > len(self._columns):
            return False
        if missing and not (may_be_older and any(row.values) and not any(column.not_null for column in missing)):
            return False
        return all(
            value is None if column is self._id_column else column.could_hold(value)
            for column, value in zip(self._columns, row.values, strict=False)
        )

    def add(self, row: Row) -> bool:
        """Inserts a record. False if its shape or the table's constraints refuse it."""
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
        """What was lost, as a sentence. `highest_id` is the last that the table has given out, if that is known."""
        if not self.gaps:
            return None
        ((kept,),) = self._new.execute(f"SELECT count(*) FROM {self._quoted}")
        if not self._has_ids or (highest_id is None and any(gap.last == HIGHEST_ID for gap in self.gaps)):
            return f"{self.name}: saved {counted(kept, 'row')}, and may have lost an unknown number."
        lost = 0
        for gap in self.gaps:
            first, last = max(gap.first, 1), min(gap.last, highest_id or gap.last)
            query = f"SELECT count(*) FROM {self._quoted} WHERE _rowid_ BETWEEN ? AND ?"
            lost += max(0, last - first + 1 - self._new.execute(query, (first, last)).fetchone()[0])
        return f"{self.name}: saved {counted(kept, 'row')}, and lost up to {lost:,}." if lost else None

    def _insert(self, width: int) -> tuple[str, list[int]]:
        """The statement for a record of this many values, and which of them it takes.

        A record is shorter than the table if columns were added later. Those get their defaults.
        """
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
