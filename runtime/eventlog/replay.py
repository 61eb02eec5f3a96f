"""Rebuilds every instance's state from events alone, checking each event on the way.

An event is judged by the table that decided it, as stored in the log, and by its recorded guard
results. The hash chain reveals accidents and careless edits. It has no key, so it does not stop
someone who recomputes it.
"""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress

from runtime.eventlog.event import Event, remember
from runtime.eventlog.export import ExportFile
from runtime.eventlog.reader import Filter, Reader, reading
from runtime.eventlog.states import InstanceKey, InstanceState, StateRow, row_of, seal_checkpoint
from runtime.system.clock import utc_text
from runtime.system.errors import BachError
from statemachines import lock
from statemachines.core import Facts, canonical, digest
from statemachines.invariants import Holders

Progress = Callable[[int, int], None]
"""Is told how much is done, and of how much."""
OnEvent = Callable[[Event], None]
"""Is given each event that has passed the checks."""

_PROGRESS_STEP = 8192
_DECODER = json.JSONDecoder()


class BrokenLog(BachError):
    """The log is damaged: an event is illegal, altered or missing, or a stored state does not follow from it."""


def _broken(event: int, fault: str, detail: str) -> BrokenLog:
    return BrokenLog(
        f"Event {event} is {fault}: {detail}.",
        f"The log is damaged there, and sound before; to see that state, add: --until {event - 1}",
    )


class _StoredTable:
    """A machine's table as the log has stored it. It knows the guards by name only."""

    def __init__(self, declaration: str) -> None:
        table = json.loads(declaration)
        self.machine: str = table["machine"]
        self.initial: str = table["initial"]
        self.keeps: list[str] = list(table["keeps"])
        self.transitions: set[tuple[str, str, str, str]] = set()
        """Source, trigger, dest and guard results, for each edge. The guards of the edges above it have failed."""
        failed_so_far: dict[tuple[str, str], dict[str, bool]] = {}
        for source, trigger, dest, guard in table["edges"]:
            failed = failed_so_far.setdefault((source, trigger), {})
            results = {**failed, guard: True} if guard else failed
            self.transitions.add((source, trigger, dest, canonical(results)))
            failed[guard] = False


class Replay:
    """Plays the events of one log, up to `until`, and holds the states that they have led to."""

    def __init__(self, source: str, until: Filter) -> None:
        self.source = source
        """The path of the database or the export."""
        self.states: dict[InstanceKey, InstanceState] = {}
        self.events = 0
        """How many have been played."""
        self.last = 0
        """The id of the last one."""
        self.pruned = 0
        """The id of the last pruned event, or 0."""
        self.is_partial = False
        """The log is filtered or redacted, so that only the legality of each event can be checked."""
        self.may_outlast_pruning = False
        """The log is an export, which may have followed the database while that was pruned."""
        self._declarations: dict[str, str] = {}
        self._tables: dict[str, _StoredTable] = {}
        self._holders = Holders()
        self._until_id = float("inf") if until.until_id is None else until.until_id
        self._until_at = None if until.until is None else utc_text(until.until)

    def begin(self, pruned: int, is_partial: bool) -> None:
        """Says what kind of log it is, before its first event."""
        self.last = self.pruned = pruned
        self.is_partial = is_partial
        if self._until_id < pruned:
            raise self._too_early()

    def resume(self, key: InstanceKey, state: InstanceState) -> None:
        """Takes an instance's state from the checkpoint."""
        self.states[key] = state
        machine, instance = key
        if machine == lock.LOCK.name and state.state == lock.State.LOCKED:
            self._holders.add(instance, state.context)

    def declare(self, version: str, declaration: str) -> None:
        """Makes one version of a machine's table known."""
        self._declarations[version] = declaration

    def play(
        self, events: Iterable[Event], on_event: OnEvent | None, on_progress: Callable[[], None] = lambda: None
    ) -> bool:
        """Says whether it played to the end, rather than to `until`."""
        for event in events:
            if self._ends_before(event):
                return False
            if event.id != self.last + 1:
                self._check_jump_to(event)
            self._apply(event)
            if on_event:
                on_event(event)
            if self.events % _PROGRESS_STEP == 0:
                on_progress()
        return self.last < self._until_id

    def expect(self, last: int) -> None:
        """Raises unless the events up to this id have been played."""
        if self.last < last:
            raise _broken(self.last + 1, "missing", f"{self.source} skips it or ends before it")

    def _ends_before(self, event: Event) -> bool:
        due = event.id if self.is_partial else self.last + 1  # a missing event before `until` must still be noticed
        if due > self._until_id:
            return True
        if self._until_at and str(event.at) > self._until_at:
            if self.pruned and not self.events:
                raise self._too_early()
            return True
        return False

    def _check_jump_to(self, event: Event) -> None:
        if event.id <= self.last:
            raise _broken(event.id, "illegal", f"it comes after event {self.last}")
        if not self.is_partial:
            self.expect(event.id - 1)

    def _apply(self, event: Event) -> None:
        key = (event.machine, event.instance)
        before = self.states.get(key)
        if before and event.previous is None and self.may_outlast_pruning:
            before = None  # pruning has dropped the instance, and its name is in use again
        facts = self._unaltered_facts(event, before.hash if before else "")
        table = self._tables.get(event.table_version) or self._load_table(event)
        self._check_edge(event, table, before.state if before else table.initial)
        context = remember(before.context if before else {}, facts, table.keeps)
        if event.machine == lock.LOCK.name and not self.is_partial:
            self._check_holders(event, context)
        self.states[key] = InstanceState(event.dest, event.id, event.hash, context)
        self.events += 1
        self.last = event.id

    def _unaltered_facts(self, event: Event, previous_hash: str) -> Facts:
        try:
            facts, _ = _DECODER.raw_decode(event.facts)  # faster than `json.loads`
            if isinstance(facts, dict) and (self.is_partial or event.is_sealed_after(previous_hash)):
                return facts
        except (TypeError, ValueError):
            pass
        raise _broken(event.id, "altered", "its content does not match its hash")

    def _load_table(self, event: Event) -> _StoredTable:
        version = event.table_version
        declaration = str(self._declarations.get(version))
        with suppress(ValueError, LookupError, TypeError):
            if version and digest(declaration).startswith(version):
                self._tables[version] = _StoredTable(declaration)
                return self._tables[version]
        raise _broken(event.id, "altered", f"its table {version} is absent or has been changed")

    def _check_edge(self, event: Event, table: _StoredTable, state: str) -> None:
        if table.machine != event.machine:
            raise _broken(event.id, "illegal", f"its table {event.table_version} is not one of {event.machine}")
        if (event.source, event.trigger, event.dest, event.guards) not in table.transitions:
            raise _broken(event.id, "illegal", f"{event.machine} has no edge {_arrow(event)} for {event.guards}")
        if event.source != state and not self.is_partial:
            raise _broken(event.id, "illegal", f"{event.instance} was {state}, so {_arrow(event)} cannot follow")

    def _check_holders(self, event: Event, holder: Facts) -> None:
        try:
            rival = self._holders.move(event.instance, event.source, event.dest, holder)
            if rival:
                given = f"{holder['partner']} was given {holder['path']}"
                raise _broken(event.id, "illegal", f"{given} while {rival['partner']} held {rival['path']}")
        except (KeyError, TypeError, AttributeError):
            raise _broken(event.id, "illegal", "its facts do not describe a lock") from None

    def _too_early(self) -> BachError:
        return BachError(f"The events up to {self.pruned} have been pruned.", "Name a later event or time.")


def _arrow(event: Event) -> str:
    return f"{event.source} --{event.trigger}--> {event.dest}"


def _no_progress(_done: int, _total: int) -> None:
    pass


def replay_file(path: str, until: Filter, progress: Progress = _no_progress, on_event: OnEvent | None = None) -> Replay:
    """Replays an export. A replay to the end must reach the last id that the export names."""
    replay = Replay(path, until)
    replay.may_outlast_pruning = True
    file = ExportFile(path, listener=replay)
    try:
        reached_the_end = replay.play(file, on_event, lambda: progress(file.read, file.size))
        if reached_the_end and not replay.is_partial:
            if file.header and file.header.last:
                replay.expect(file.header.last)
            if not replay.events:
                raise BachError(f"{path} holds no events.", "Export the log again with: bach log --json > FILE")
    except BrokenLog as error:
        raise BrokenLog(f"{path}, line {file.line}: {error.cause}", error.remedy) from None
    return replay


def replay_database(
    path: str, until: Filter, progress: Progress = _no_progress, on_event: OnEvent | None = None
) -> Replay:
    """Replays bach.db. A replay to the end must also arrive at exactly the stored states."""
    replay = Replay(path, until)
    with reading(path) as reader:
        with reader.snapshot():
            last = reader.last_id()
            stored = _StoredStates(reader.states())
            resume_from_database(replay, reader)
        try:
            events = reader.all_events(replay.pruned, last)
            if not replay.play(events, on_event, lambda: progress(replay.events, last - replay.pruned)):
                return replay
            replay.expect(max(last, stored.last_event))
        except BrokenLog:
            if reader.pruned_through() != replay.pruned:
                raise BachError("The log was pruned while it was replayed.", "Run this again.") from None
            raise
    stored.compare_with(replay.states)
    return replay


class _StoredStates:
    """What `machine_states` held when a replay began. To save memory, only a hash of each row is kept."""

    def __init__(self, rows: Iterable[StateRow]) -> None:
        self.last_event = 0
        self._hashes: dict[InstanceKey, int] = {}
        for row in rows:
            self._hashes[row.key] = hash(row)
            if isinstance(row.event, int):
                self.last_event = max(self.last_event, row.event)

    def compare_with(self, replayed: dict[InstanceKey, InstanceState]) -> None:
        for key, state in replayed.items():
            if self._hashes.get(key) != hash(row_of(key, state)):
                raise self._altered(key, f"event {state.event} leaves it {state.state}, and the row differs")
        for key in self._hashes:
            if key not in replayed:
                raise self._altered(key, "it has no event")

    @staticmethod
    def _altered(key: InstanceKey, detail: str) -> BrokenLog:
        machine, instance = key
        return BrokenLog(
            f"The stored state of {machine} {instance} was altered: {detail}.",
            "Something other than bach has written to the table machine_states.",
        )


def resume_from_database(replay: Replay, reader: Reader) -> None:
    """Gives a new replay the stored tables, and the checkpoint if the log has been pruned."""
    for version, declaration in reader.declarations().items():
        replay.declare(version, declaration)
    pruning = reader.last_pruning()
    if pruning is None:
        return
    if seal_checkpoint(pruning.through, reader.checkpoint()) != pruning.hash:
        raise BrokenLog(
            f"The checkpoint of the pruned events, up to {pruning.through}, was altered.",
            "Something other than bach has written to the table machine_checkpoint.",
        )
    replay.begin(pruning.through, is_partial=False)
    for row in reader.checkpoint():
        replay.resume(row.key, InstanceState(row.state, row.event, row.hash, json.loads(row.context)))
