"""Drops old events. What they had led to stays as a checkpoint, from which replay goes on."""

from contextlib import closing
from dataclasses import dataclass

from runtime.eventlog.database import Database
from runtime.eventlog.reader import Filter, reading
from runtime.eventlog.replay import Progress, Replay, replay_database
from runtime.eventlog.schema import SCHEMA
from runtime.eventlog.states import rows_of, seal_checkpoint
from runtime.system.clock import Clock, utc_text
from runtime.system.errors import BachError

CHUNK = 5000
"""Events for each transaction, so that no lock has to wait for long."""


@dataclass(frozen=True)
class Pruned:
    """What pruning did, or would do: how many events go, the last id that has gone, and how many stay."""

    event_count: int
    through: int
    left: int


def _refuse_past_the_end(until: Filter, last_id: int) -> None:
    """Such an end is a slip, and would take every event."""
    if until.until_id is not None and until.until_id > last_id:
        raise BachError(
            f"There is no event {until.until_id}: the log ends at event {last_id}. Nothing was pruned.",
            "Give an id from bach log, a date such as 2025-01-31, or an age such as 30d.",
        )
    if until.until is not None and until.until > Clock().now():
        raise BachError(
            "That time is in the future. Nothing was pruned.",
            "Give an earlier time or an age such as 30d. To prune every event, give 0s.",
        )


def prune(path: str, until: Filter, dry_run: bool, progress: Progress) -> Pruned:
    """Deletes the events up to `until`. A log that does not replay is not pruned."""
    with reading(path) as reader:
        last_id = reader.last_id()
        _refuse_past_the_end(until, last_id)
        earlier = reader.pruned_through()
        has_events_to_prune = next(reader.events(until, earlier, earlier + 1), None) is not None
    replay = replay_database(path, until, progress) if has_events_to_prune else None
    through = replay.last if replay else earlier
    if through and not dry_run:
        with closing(Database(path, SCHEMA)) as database:
            if replay:
                _store_checkpoint(database, replay, earlier)
            _delete_events(database, through)  # also those that an interrupted pruning has left
    return Pruned(replay.events if replay else 0, through, max(0, last_id - through))


def _store_checkpoint(database: Database, replay: Replay, earlier: int) -> None:
    """`earlier` is the last event that had been pruned when this pruning began."""
    rows = rows_of(replay.states)
    sealed = seal_checkpoint(replay.last, rows)
    with database:
        if database.rows("SELECT 1 FROM machine_prunings WHERE through > ?", (earlier,)):
            raise BachError("Another process has just pruned the log.", "Run this again.")
        database.change("DELETE FROM machine_checkpoint")
        for row in rows:
            database.change("INSERT INTO machine_checkpoint VALUES (?, ?, ?, ?, ?, ?)", row)
        database.change("INSERT INTO machine_prunings VALUES (?, ?, ?)", (replay.last, utc_text(Clock().now()), sealed))


def _delete_events(database: Database, through: int) -> None:
    oldest = f"SELECT id FROM machine_events WHERE id <= ? ORDER BY id LIMIT {CHUNK}"
    while database.change(f"DELETE FROM machine_events WHERE id IN ({oldest})", (through,)).rowcount:
        Clock().sleep(0.01)  # gives other writers their turn
