"""Reads bach.db without changing it."""

import heapq
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import sqlite_utils

from runtime.eventlog.database import BUSY_SECONDS, explain
from runtime.eventlog.event import Event
from runtime.eventlog.schema import SCHEMA
from runtime.system.clock import utc_text
from runtime.system.sqlite_uri import sqlite_uri

PAGE = 5000
_BY_ID = "SELECT * FROM machine_events WHERE id = :id"
_STANDING = "machine, instance, state, event, hash, context"


@dataclass(frozen=True)
class Filter:
    machine: str | None = None
    partner: str | None = None
    path: str | None = None
    """A file, or a folder with everything below it."""
    since: float | None = None
    until: float | None = None
    until_id: int | None = None

    def passes(self, event: Event) -> bool:
        """As `where`, for an export. Its paths may be those of another system."""
        below = self.path and (f"{self.path}/", f"{self.path}\\")
        return (
            self.machine in (None, event.machine)
            and (self.partner is None or self.partner in (event.partner, event.actor))
            and (not below or self.path == event.path or (event.path or "").startswith(below))
            and (self.since is None or event.at >= utc_text(self.since))
            and (self.until is None or event.at <= utc_text(self.until))
            and (self.until_id is None or event.id <= self.until_id)
        )

    def where(self) -> tuple[str, dict[str, Any]]:
        values = {
            **asdict(self),
            "since": None if self.since is None else utc_text(self.since),
            "until": None if self.until is None else utc_text(self.until),
            "below": self.path and os.path.join(self.path, ""),
        }
        clauses = {
            "machine": "machine = :machine",
            "partner": "(partner = :partner OR actor = :partner)",
            "path": "(path = :path OR substr(path, 1, length(:below)) = :below)",
            "since": "at >= :since",
            "until": "at <= :until",
            "until_id": "id <= :until_id",
        }
        return " AND ".join([sql for key, sql in clauses.items() if values[key] is not None] or ["1"]), values


class Reader:
    """A database that is missing, or that bach has never written to, reads as an empty log."""

    def __init__(self, database: sqlite_utils.Database | None) -> None:
        self._database = database

    def events(self, matching: Filter, after: int, through: int) -> Iterator[Event]:
        """In pages, so that a slow consumer keeps no lock on the file."""
        where, values = matching.where()
        while rows := self._rows(
            f"SELECT * FROM machine_events WHERE id > :after AND id <= :through AND {where} ORDER BY id LIMIT {PAGE}",
            {**values, "after": after, "through": through},
        ):
            yield from map(Event._make, rows)
            after = rows[-1][0]

    def newest_first(self, matching: Filter) -> Iterator[Event]:
        """Reads no further back than the consumer asks, or than a whole page that is older than `since`."""
        where, values = matching.where()
        page = "FROM machine_events WHERE id > :top - :page AND id <= :top"
        newest = self.last_id() if matching.until_id is None else min(self.last_id(), matching.until_id)
        oldest = next(iter(self._rows("SELECT min(id) FROM machine_events")), (None,))[0]
        for top in range(newest, oldest - 1, -PAGE) if oldest is not None else ():
            values |= {"top": top, "page": PAGE}
            rows = self._rows(f"SELECT * {page} AND {where} ORDER BY id DESC", values)
            yield from map(Event._make, rows)
            if values["since"] and not rows and self._rows(f"SELECT max(at) < :since {page}", values)[0][0]:
                return

    def trail(self, machine: str, instance: str | None) -> Iterator[Event]:
        """One instance's events, newest first. Without a name, those of the instance that moved last."""
        named = "" if instance is None else "AND instance = :instance"
        query = f"SELECT max(event) FROM machine_states WHERE machine = :machine {named}"
        return self._back_from(self._rows(query, {"machine": machine, "instance": instance}))

    def trails(self, machine: str) -> Iterator[Event]:
        """One machine's events, newest first, at a cost that the other machines' events do not raise."""
        return self._back_from(self._rows("SELECT event FROM machine_states WHERE machine = :m", {"m": machine}))

    def _back_from(self, lasts: list[tuple[object]]) -> Iterator[Event]:
        """Follows `previous` from each of these ids."""
        due = sorted(-number for (number,) in lasts if isinstance(number, int))
        while due:
            for event in map(Event._make, self._rows(_BY_ID, {"id": -heapq.heappop(due)})):
                if isinstance(event.previous, int) and event.previous < event.id:
                    heapq.heappush(due, -event.previous)
                yield event

    def left_in(self, machine: str, states: Iterable[str], before: int) -> Iterator[tuple[str, str, Event | None]]:
        """The instances that were in these states just before an id: name, state, and the event unless it is pruned."""
        listed = "(SELECT value FROM json_each(:states))"
        for instance, state, *event in self._rows(
            f"""SELECT stood.instance, stood.state, machine_events.* FROM (
                SELECT instance, state, event FROM machine_states
                WHERE machine = :machine AND state IN {listed} AND event < :before
                UNION ALL SELECT instance, source, previous FROM machine_events
                WHERE id >= :before AND previous < :before AND machine = :machine AND source IN {listed}
            ) AS stood LEFT JOIN machine_events ON id = event""",
            {"machine": machine, "states": json.dumps(list(states)), "before": before},
        ):
            yield instance, state, None if event[0] is None else Event._make(event)

    def last_id(self) -> int:
        """The highest id ever given out, even if that event has been removed."""
        rows = self._rows(
            "SELECT seq FROM sqlite_sequence WHERE name = 'machine_events' "
            "UNION SELECT ifnull(max(id), 0) FROM machine_events"
        )
        return max((int(number) for (number,) in rows), default=0)

    def declarations(self) -> dict[str, str]:
        return dict(self._rows("SELECT version, declaration FROM machine_tables"))

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        self._rows("BEGIN")
        yield
        self._rows("COMMIT")

    def states(self) -> Iterable[Any]:
        return self._cursor(f"SELECT {_STANDING} FROM machine_states")

    def checkpoint(self, key: tuple[str, str] | None = None) -> Iterable[Any]:
        """Where the pruned events have left each instance, or this one."""
        clause = "WHERE machine = ? AND instance = ?" if key else "ORDER BY machine, instance"
        return self._cursor(f"SELECT {_STANDING} FROM machine_checkpoint {clause}", key or ())

    def last_pruning(self) -> tuple[int, str] | None:
        """The last id that it covers, and its checkpoint's hash."""
        return next(iter(self._rows("SELECT through, hash FROM machine_prunings ORDER BY through DESC LIMIT 1")), None)

    def pruned_through(self) -> int:
        return (self.last_pruning() or (0,))[0]

    def _cursor(self, sql: str, values: Any = ()) -> Iterable[Any]:
        return self._database.conn.execute(sql, values) if self._database else ()

    def _rows(self, sql: str, values: dict[str, Any] | None = None) -> list[Any]:
        return list(self._cursor(sql, values or {}))


@contextmanager
def reading(path: str) -> Iterator[Reader]:
    if not os.path.exists(path):
        yield Reader(None)
        return
    try:
        uri = sqlite_uri(path, "ro")
        with closing(sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None)) as connection:
            SCHEMA.is_current(connection, path)
            database = sqlite_utils.Database(connection, execute_plugins=False)
            yield Reader(database if database.table("machine_events").exists() else None)
    except sqlite3.Error as error:
        raise explain(path, error) from error
