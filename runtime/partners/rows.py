"""`partner_presence`, the table that BACH reads and writes too.

BACH has made it in three shapes, so only the columns that exist are used, and none is added.
"""

import sqlite3
from typing import NamedTuple

from runtime.eventlog.database import Database
from runtime.partners.names import fold
from runtime.system.clock import Clock, local_text, parse_time
from runtime.system.errors import DatabaseUnavailable

_ONLINE = "status = 'online' AND partner_name = ? COLLATE NOCASE"


class SessionRow(NamedTuple):
    """One session, of bach or of BACH."""

    name: str
    status: str
    task: str | None
    since: float | None
    beat: float | None
    """None where the table has no such column."""


class SessionRows:
    """Reads and writes the table. A row is no machine state: it is the copy that BACH understands."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._known_columns: set[str] = set()

    def online(self, name: str) -> SessionRow | None:
        rows = self._select(f"WHERE {_ONLINE} ORDER BY rowid DESC LIMIT 1", name)
        return rows[0] if rows else None

    def all_online(self) -> dict[str, SessionRow]:
        # Without the +, SQLite would go through every session that there has ever been, to have them in order.
        return {row.name: row for row in self._select("WHERE status = 'online' ORDER BY +rowid")}

    def names_online(self) -> set[str]:
        rows = self._database.rows("SELECT partner_name FROM partner_presence WHERE status = 'online'")
        return {fold(str(name)) for (name,) in rows}

    def latest(self) -> dict[str, SessionRow]:
        """Each name's live session, or else its last."""
        newest = "SELECT max(rowid) FROM partner_presence GROUP BY partner_name"
        rows = self._select(f"WHERE rowid IN ({newest}) ORDER BY rowid")
        return {row.name: row for row in rows} | self.all_online()

    def open(self, name: str, session: str, task: str | None, folder: str) -> None:
        now = local_text(self._clock.now())
        values = self._existing(
            partner_name=name,
            status="online",
            clocked_in=now,
            clocked_out=None,
            last_heartbeat=now,
            current_task=task,
            working_dir=folder.encode(errors="replace").decode() or None,
            session_id=session,
            created_at=now,
            updated_at=now,
        )
        try:
            self._database.change(
                f"INSERT INTO partner_presence ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})",
                list(values.values()),
            )
        except DatabaseUnavailable as error:
            if not isinstance(error.__cause__, sqlite3.IntegrityError):
                raise
            values.pop("created_at", None)  # two of the shapes allow only one row for each name
            self._update("partner_name = ?", name, **values)

    def beat(self, name: str, **more: str | None) -> bool:
        """Says whether the name has an online row."""
        now = local_text(self._clock.now())
        return self._update(_ONLINE, name, status="online", last_heartbeat=now, updated_at=now, **more)

    def close(self, name: str, status: str) -> None:
        now = local_text(self._clock.now())
        self._update(_ONLINE, name, status=status, clocked_out=now, updated_at=now)

    @property
    def _columns(self) -> set[str]:
        """No cached_property: Python 3.11 holds a lock in it, and would deadlock with a thread in a transaction."""
        if not self._known_columns:
            self._known_columns = {row[1] for row in self._database.rows("PRAGMA table_info(partner_presence)")}
        return self._known_columns

    def _existing(self, **values: str | None) -> dict[str, str | None]:
        return {column: value for column, value in values.items() if column in self._columns}

    def _update(self, where: str, name: str, /, **values: str | None) -> bool:
        values = self._existing(**values)
        sql = f"UPDATE partner_presence SET {', '.join(f'{column} = ?' for column in values)} WHERE {where}"
        return self._database.change(sql, (*values.values(), name)).rowcount > 0

    def _select(self, clause: str, *values: str) -> list[SessionRow]:
        wanted = ("partner_name", "status", "current_task", "clocked_in", "last_heartbeat")
        columns = ", ".join(column if column in self._columns else "NULL" for column in wanted)
        return [
            SessionRow(fold(str(name)), str(status), task and str(task), parse_time(since), parse_time(beat))
            for name, status, task, since, beat in self._database.rows(
                f"SELECT {columns} FROM partner_presence {clause}", values
            )
        ]
