"""Reads the event log of bach.db through sqlite-utils, without changing it. Everyday commands do not load this."""

import heapq
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import sqlite_utils

from runtime.eventlog.database import BUSY_SECONDS, explain
from runtime.eventlog.event import Event
from runtime.eventlog.schema import SCHEMA
from runtime.eventlog.states import InstanceKey, StateRow
from runtime.eventlog.tables import v1_event_log
from runtime.system.clock import utc_text
from runtime.system.sqlite_uri import sqlite_uri

PAGE = 5000
"""How many events are read at once."""
MOST_LISTED = 100_000
"""A filter that matches more events than this finds them as quickly without an index."""
_STATE_COLUMNS = ", ".join(StateRow._fields)
_INDEXED = {
    "path": ("path = :path", "path >= :below AND path < :below || char(1114111)"),
    "partner": ("partner = :partner", "actor = :partner AND actor IS NOT partner"),
}
"""For the fields of `Filter` that have indexes: conditions that each use one, and together find all such events."""


@dataclass(frozen=True)
class Filter:
    """Which events are wanted. A field that is None lets every event pass."""

    machine: str | None = None
    partner: str | None = None
    path: str | None = None
    """A file, or a folder with everything below it."""
    since: float | None = None
    until: float | None = None
    until_id: int | None = None

    def passes(self, event: Event) -> bool:
        """Whether an event is wanted. It must agree with `where`."""
        return (
            self.machine in (None, event.machine)
            and (self.partner is None or self.partner in (event.partner, event.actor))
            and (not self.path or _is_at_or_below(event.path, self.path))
            and (self.since is None or event.at >= utc_text(self.since))
            and (self.until is None or event.at <= utc_text(self.until))
            and (self.until_id is None or event.id <= self.until_id)
        )

    def where(self) -> tuple[str, dict[str, Any]]:
        """The same as `passes`, as an SQL condition and its named values. A `+` keeps SQLite from using an index."""
        values = {
            **asdict(self),
            "since": None if self.since is None else utc_text(self.since),
            "until": None if self.until is None else utc_text(self.until),
            "below": self.path and os.path.join(self.path, ""),
        }
        clauses = {
            "machine": "machine = :machine",
            "partner": "(+partner = :partner OR +actor = :partner)",
            "path": "(+path = :path OR substr(path, 1, length(:below)) = :below)",
            "since": "at >= :since",
            "until": "at <= :until",
            "until_id": "id <= :until_id",
        }
        wanted = [clause for name, clause in clauses.items() if values[name] is not None]
        return " AND ".join(wanted) or "TRUE", values


def _is_at_or_below(path: str | None, folder: str) -> bool:
    """With either separator, since an export may come from another system."""
    return path is not None and (path == folder or path.startswith((f"{folder}/", f"{folder}\\")))


class Pruning(NamedTuple):
    """A row of `machine_prunings`: the last event that was pruned, and the hash of the checkpoint."""

    through: int
    hash: str


class Reader:
    """The queries on an event log. Get one from `reading`."""

    def __init__(self, database: sqlite_utils.Database) -> None:
        self._database = database

    def events(self, matching: Filter, after: int, through: int) -> Iterator[Event]:
        """Those between two ids, oldest first. Read in pages, so that a slow consumer keeps no lock on the file."""
        if (ids := self._ids_by_index(matching, after, through)) is not None:
            yield from self._with_ids(ids, matching, order_by="id")
            return
        where, values = matching.where()
        where = f"id > :after AND id <= :through AND {where}"
        while page := self._page(where, values | {"after": after, "through": through}, order_by="id"):
            yield from page
            after = page[-1].id

    def all_events(self, after: int, through: int) -> Iterator[Event]:
        """As `events` without a filter, for replay. It takes rows as tuples, since dicts cost replay a seventh more."""
        query = f"SELECT * FROM machine_events WHERE id > ? AND id <= ? ORDER BY id LIMIT {PAGE}"
        while rows := self._database.execute(query, [after, through]).fetchall():
            yield from map(Event._make, rows)
            after = rows[-1][0]

    def newest_first(self, matching: Filter) -> Iterator[Event]:
        """Reads no further back than the consumer asks, or than a whole page that is older than `since`."""
        oldest = self._value("SELECT min(id) FROM machine_events")
        if oldest is None:
            return
        newest = self.last_id()
        if matching.until_id is not None:
            newest = min(newest, matching.until_id)
        if (ids := self._ids_by_index(matching, oldest - 1, newest)) is not None:
            yield from self._with_ids(ids[::-1], matching, order_by="id DESC")
            return
        where, values = matching.where()
        on_page = "id > :top - :page AND id <= :top"
        is_too_old = f"SELECT max(at) < :since FROM machine_events WHERE {on_page}"
        for top in range(newest, oldest - 1, -PAGE):
            values |= {"top": top, "page": PAGE}
            page = self._page(f"{on_page} AND {where}", values, order_by="id DESC")
            yield from page
            if matching.since is not None and not page and self._value(is_too_old, values):
                return

    def trail(self, machine: str, instance: str | None) -> Iterator[Event]:
        """One instance's events, newest first. Without a name, those of the instance that moved last."""
        query = "SELECT max(event) FROM machine_states WHERE machine = :machine"
        if instance is not None:
            query += " AND instance = :instance"
        return self._back_from([self._value(query, {"machine": machine, "instance": instance})])

    def trails(self, machine: str) -> Iterator[Event]:
        """One machine's events, newest first, at a cost that the other machines' events do not raise."""
        rows = self._database.table("machine_states").rows_where("machine = ?", [machine], select="event")
        return self._back_from([row["event"] for row in rows])

    def left_in(self, machine: str, states: Iterable[str], before: int) -> Iterator[tuple[str, str, Event | None]]:
        """The instances that were in these states just before an id: name, state, and the event unless it is pruned."""
        listed = "(SELECT value FROM json_each(:states))"
        rows = self._database.query(
            f"""SELECT earlier.instance AS name, earlier.state, machine_events.* FROM (
                SELECT instance, state, event FROM machine_states
                WHERE machine = :machine AND state IN {listed} AND event < :before
                UNION ALL SELECT instance, source, previous FROM machine_events
                WHERE id >= :before AND previous < :before AND machine = :machine AND source IN {listed}
            ) AS earlier LEFT JOIN machine_events ON id = event""",
            {"machine": machine, "states": json.dumps(list(states)), "before": before},
        )
        for row in list(rows):
            name, state = row.pop("name"), row.pop("state")
            yield name, state, None if row["id"] is None else Event._make(row.values())

    def last_id(self) -> int:
        """The highest id ever given out, even if that event has been removed."""
        given_out = self._value("SELECT max(seq) FROM sqlite_sequence WHERE name = 'machine_events'")
        present = self._value("SELECT max(id) FROM machine_events")
        return max(int(given_out or 0), present or 0)

    def declarations(self) -> dict[str, str]:
        """Each version of a machine's table that has decided an event."""
        return {row["version"]: row["declaration"] for row in self._database.table("machine_tables").rows}

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Within it, all reads see the database as of one moment."""
        with self._database.atomic():
            yield

    def states(self) -> Iterator[StateRow]:
        """The stored state of every instance."""
        rows = self._database.table("machine_states").rows_where(select=_STATE_COLUMNS)
        return (StateRow(**row) for row in rows)

    def checkpoint(self, key: InstanceKey | None = None) -> Iterator[StateRow]:
        """Where the pruned events have left each instance, or this one."""
        where = "machine = ? AND instance = ?" if key else None
        table = self._database.table("machine_checkpoint")
        rows = table.rows_where(where, key, order_by="machine, instance", select=_STATE_COLUMNS)
        return (StateRow(**row) for row in rows)

    def last_pruning(self) -> Pruning | None:
        table = self._database.table("machine_prunings")
        rows = list(table.rows_where(order_by="through DESC", select="through, hash", limit=1))
        return Pruning(**rows[0]) if rows else None

    def pruned_through(self) -> int:
        """The id of the last pruned event, or 0."""
        pruning = self.last_pruning()
        return pruning.through if pruning else 0

    def _ids_by_index(self, matching: Filter, after: int, through: int) -> list[int] | None:
        """The sorted ids of the events between two that have the filter's path, or else its partner.

        None if going through the events themselves is no slower, as when they are few or many match.
        """
        if through - after <= PAGE:
            return None
        _, values = matching.where()
        for name, conditions in _INDEXED.items():
            if values[name]:
                selects = [f"SELECT id FROM machine_events WHERE {each}" for each in conditions]
                query = f"{' UNION ALL '.join(selects)} LIMIT {MOST_LISTED + 1}"
                ids = [number for (number,) in self._database.execute(query, values)]
                if len(ids) <= MOST_LISTED:
                    return sorted(number for number in set(ids) if after < number <= through)
        return None

    def _with_ids(self, ids: list[int], matching: Filter, order_by: str) -> Iterator[Event]:
        where, values = matching.where()
        where = f"id IN (SELECT value FROM json_each(:ids)) AND {where}"
        for first in range(0, len(ids), PAGE):
            yield from self._page(where, values | {"ids": json.dumps(ids[first : first + PAGE])}, order_by)

    def _page(self, where: str, values: dict[str, Any], order_by: str) -> list[Event]:
        rows = self._database.table("machine_events").rows_where(where, values, order_by=order_by, limit=PAGE)
        return [Event._make(row.values()) for row in rows]

    def _back_from(self, last_ids: list[object]) -> Iterator[Event]:
        """Follows `previous` from each of these ids, always at the newest."""
        heap = sorted(-number for number in last_ids if isinstance(number, int))  # negative: heapq pops the least
        while heap:
            # `execute`, since `Table.get` looks up the table's keys anew for each row.
            rows = self._database.execute("SELECT * FROM machine_events WHERE id = ?", [-heapq.heappop(heap)])
            for event in map(Event._make, rows.fetchall()):
                if isinstance(event.previous, int) and event.previous < event.id:
                    heapq.heappush(heap, -event.previous)
                yield event

    def _value(self, query: str, values: dict[str, Any] | None = None) -> Any:
        """The result of a query for one aggregate."""
        (row,) = self._database.query(query, values)
        (value,) = row.values()
        return value


def _roll_back_a_killed_write(path: str) -> None:
    """Without a WAL, as in BACH's database, a killed writer leaves a journal that no read-only connection gets past."""
    if os.path.exists(f"{os.path.realpath(path)}-journal"):
        with closing(sqlite3.connect(sqlite_uri(path, "rw"), uri=True, timeout=BUSY_SECONDS)) as connection:
            connection.execute("SELECT 1 FROM sqlite_master").fetchone()


@contextmanager
def reading(path: str) -> Iterator[Reader]:
    """Opens a database read-only. One that is missing, or that bach has never written to, reads as an empty log."""
    if os.path.exists(path):
        try:
            _roll_back_a_killed_write(path)
            uri = sqlite_uri(path, "ro")
            with closing(sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None)) as connection:
                SCHEMA.is_current(connection, path)  # refuses the database of a newer bach
                database = sqlite_utils.Database(connection, execute_plugins=False)
                if database.table("machine_events").exists():
                    yield Reader(database)
                    return
        except sqlite3.Error as error:
            raise explain(path, error) from error
    with closing(sqlite_utils.Database(memory=True, execute_plugins=False)) as empty:
        v1_event_log(empty)
        yield Reader(empty)
