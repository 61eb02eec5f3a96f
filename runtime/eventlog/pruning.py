"""Drops old events, and the instances that they have finished.

What the events had led to stays as a checkpoint, from which replay goes on. Pruning moves that forward in steps. Each
replays some events, and then stores the checkpoint and deletes them in one short transaction. So it can be killed at
any point, and others wait for one step at most.

An instance is dropped from the checkpoint and from `machine_states` together, and only once all its events are gone.
To replay and to the engine it is then one that has never moved.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import portalocker

from runtime.eventlog.database import Database
from runtime.eventlog.reader import Filter, Pruning, Reader, reading
from runtime.eventlog.replay import Progress, Replay, resume_from_database
from runtime.eventlog.shrinking import PAUSE_SECONDS, shrink_in_steps
from runtime.eventlog.sizes import free_bytes_beside
from runtime.eventlog.states import InstanceKey, StateRow, row_of, seal_checkpoint
from runtime.eventlog.tables import EVENT_INDEXES, MOST_EVENTS_TO_INDEX
from runtime.system.clock import Clock, utc_text
from runtime.system.errors import BachError, explaining
from statemachines.catalog import MACHINES

MOST_EVENTS_A_STEP = 2000
FEWEST_EVENTS_A_STEP = 10
ROOM_FOR_AN_EVENT = 32 * 1024
"""Deleting takes disk space at first, for the journal. This is several times what one event needs."""


class Dependents(Protocol):
    """What else is stored about instances, of which the event log knows nothing."""

    def need(self, key: InstanceKey) -> bool:
        """Whether something that stays still needs this finished instance."""

    def drop_with(self, key: InstanceKey) -> None:
        """Deletes the rows that only this instance needed, in the transaction that drops it."""


@dataclass(frozen=True)
class Pruned:
    """What pruning did, or would do."""

    event_count: int
    through: int
    """The id of the last event that has gone."""
    left: int
    """How many events stay."""
    instance_count: int


def prune(database: Database, until: Filter, dependents: Dependents, dry_run: bool, progress: Progress) -> Pruned:
    """Deletes the events up to `until`. It stops with an error at the first step whose events do not replay."""
    with reading(database.path) as reader:
        last_id = reader.last_id()
        _refuse_past_the_end(until, last_id)
        if not last_id:
            return Pruned(event_count=0, through=0, left=0, instance_count=0)
        with _only_pruner(database.path):
            return _Pruner(database, reader, until, dependents, dry_run).run(progress)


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


@contextmanager
def _only_pruner(path: str) -> Iterator[None]:
    lock = portalocker.Lock(f"{path}.pruning", fail_when_locked=True)
    try:
        with explaining(f"prune {path}"):
            lock.acquire()
    except portalocker.LockException as error:
        raise BachError("Another process is pruning the log.", "Run this again when it has ended.") from error
    try:
        yield
    finally:
        lock.release()


class _Pruner:
    """One run of pruning. It holds the checkpoint in memory, as its last step has stored it."""

    def __init__(
        self, database: Database, reader: Reader, until: Filter, dependents: Dependents, dry_run: bool
    ) -> None:
        self._database = database
        self._reader = reader
        self._dependents = dependents
        self._dry_run = dry_run
        self._clock = Clock()
        self._began = self._clock.now()
        self._dropped = 0
        with reader.snapshot():
            self._last_id = reader.last_id()
            self._stored = reader.last_pruning()
            earlier = reader.pruned_through()
            self._has_old_events = next(reader.events(until, earlier, earlier + 1), None) is not None
            self._replay = Replay(database.path, until if self._has_old_events else Filter())
            resume_from_database(self._replay, reader)
        self._checkpoint = {key: row_of(key, state) for key, state in self._replay.states.items()}

    def run(self, progress: Progress) -> Pruned:
        if not self._dry_run:
            self._delete_covered_events()
        self._drop_finished_earlier()
        if self._has_old_events:
            self._prune_events(progress)
        through = self._replay.last
        left = max(0, self._last_id - through)
        if not self._dry_run and left <= MOST_EVENTS_TO_INDEX:
            self._add_missing_indexes()
        return Pruned(self._replay.events, through, left, self._dropped)

    def _delete_covered_events(self) -> None:
        """A repair leaves events behind the checkpoint, and so does a pruning of release 0.1 that was cut off."""
        delete = "DELETE FROM machine_events WHERE id IN (SELECT id FROM machine_events WHERE id <= ? LIMIT ?)"
        while self._database.change(delete, (self._replay.pruned, self._step_size())).rowcount:
            self._after_step()

    def _drop_finished_earlier(self) -> None:
        """Those that were too young or still needed when their events went."""
        due = [key for key, row in self._checkpoint.items() if self._may_drop(row)]
        while due:
            count = self._step_size() // 4
            self._take_step(due[:count])
            del due[:count]

    def _prune_events(self, progress: Progress) -> None:
        replay, moved = self._replay, set[InstanceKey]()
        goes_on = True
        while goes_on and replay.last < self._last_id:
            end = min(self._last_id, replay.last + self._step_size())
            events = self._reader.all_events(replay.last, end)
            goes_on = replay.play(events, on_event=lambda event: moved.add((event.machine, event.instance)))
            if goes_on:
                replay.expect(end)
            if moved:
                self._take_step(moved)
                moved.clear()
            progress(replay.events, self._last_id - replay.pruned)

    def _take_step(self, keys: Collection[InstanceKey]) -> None:
        """Brings the checkpoint of these instances up to where the replay is, and drops those that may go."""
        self._checkpoint |= {key: row_of(key, self._replay.states[key]) for key in keys}
        dropped = {key for key in keys if self._may_drop(self._checkpoint[key])}
        if not self._dry_run:
            while revived := self._store(keys, dropped):
                dropped -= revived
            self._after_step()
        for key in dropped:
            del self._checkpoint[key], self._replay.states[key]
        self._dropped += len(dropped)

    def _store(self, keys: Collection[InstanceKey], dropped: set[InstanceKey]) -> set[InstanceKey]:
        """Stores one step, unless some of `dropped` have come into use meanwhile. Then it returns those."""
        database, through = self._database, self._replay.last
        kept = (self._checkpoint[key] for key in sorted(self._checkpoint) if key not in dropped)
        pruning = Pruning(through, seal_checkpoint(through, kept))  # slow, so before the transaction
        with database:
            self._refuse_another_checkpoint()
            if revived := {key for key in dropped if not self._may_drop(self._checkpoint[key])}:
                return revived
            database.change("DELETE FROM machine_prunings")
            row = (through, utc_text(self._clock.now()), pruning.hash)
            database.change("INSERT INTO machine_prunings VALUES (?, ?, ?)", row)
            database.change("DELETE FROM machine_events WHERE id <= ?", (through,))
            for key in keys:
                if key in dropped:
                    self._drop(key)
                else:
                    upsert = "INSERT OR REPLACE INTO machine_checkpoint VALUES (?, ?, ?, ?, ?, ?)"
                    database.change(upsert, self._checkpoint[key])
        self._stored = pruning
        return set()

    def _refuse_another_checkpoint(self) -> None:
        newest = self._database.rows("SELECT through, hash FROM machine_prunings ORDER BY through DESC LIMIT 1")
        if next(iter(newest), None) != self._stored:
            raise BachError("Another process has just pruned or repaired the log.", "Run this again.")

    def _may_drop(self, row: StateRow) -> bool:
        """Whether it is finished, has not moved since, and is no longer wanted. An altered row stays, for replay."""
        machine = MACHINES.get(row.machine)
        if machine is None or not machine.is_finished_in(row.state):
            return False
        unmoved = self._database.rows(
            """SELECT 1 FROM machine_states WHERE machine = ? AND instance = ?
            AND state = ? AND event = ? AND hash = ? AND context = ? AND beat <= ?""",
            (*row, self._began - machine.finished.kept_days * 86400),
        )
        return bool(unmoved) and not self._dependents.need(row.key)

    def _drop(self, key: InstanceKey) -> None:
        self._dependents.drop_with(key)
        self._database.change("DELETE FROM machine_states WHERE machine = ? AND instance = ?", key)
        self._database.change("DELETE FROM machine_checkpoint WHERE machine = ? AND instance = ?", key)

    def _step_size(self) -> int:
        """How many events to take at once. On a nearly full disk they are few, so that hooks keep room to write."""
        affordable = free_bytes_beside(self._database.path) // ROOM_FOR_AN_EVENT
        return max(FEWEST_EVENTS_A_STEP, min(MOST_EVENTS_A_STEP, affordable))

    def _after_step(self) -> None:
        """Gives other writers their turn, and the disk what the last step has freed."""
        self._clock.sleep(PAUSE_SECONDS)
        shrink_in_steps(self._database)

    def _add_missing_indexes(self) -> None:
        """A long log of release 0.1 has none."""
        for statement in EVENT_INDEXES:
            self._database.change(statement)
            self._clock.sleep(PAUSE_SECONDS)
