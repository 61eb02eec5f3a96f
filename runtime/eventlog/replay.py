"""Rebuilds every instance's state from events alone, checking each event on the way.

An event is judged by the table that decided it, as stored in the log, and by its recorded guard
results. The hash chain reveals accidents and careless edits. It has no key, so it does not stop
someone who recomputes it.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from runtime.eventlog.event import Event, InstanceState, seal, seal_checkpoint
from runtime.eventlog.export import ExportFile
from runtime.eventlog.reader import Filter, Reader, reading
from runtime.system.clock import utc_text
from runtime.system.errors import BachError
from statemachines.core import canonical, digest
from statemachines.invariants import Holders

Progress = Callable[[int, int], None]
"""Hears how much is done, and of how much."""
Witness = Callable[[Event], None]
"""Hears each event that has passed the checks."""

_PROGRESS_STEP = 8192
_read_facts = json.JSONDecoder().raw_decode


class BrokenLog(BachError):
    """The first event that is illegal, altered or missing."""


def _broken(event: int, fault: str, detail: str) -> BrokenLog:
    return BrokenLog(
        f"Event {event} is {fault}: {detail}.",
        f"The log is damaged there, and sound before; to see that state, add: --until {event - 1}",
    )


class _Table:
    def __init__(self, declaration: str) -> None:
        table = json.loads(declaration)
        self.machine: str = table["machine"]
        self.initial: str = table["initial"]
        # The values are the copies that all contexts and states share.
        self.keeps: dict[str, str] = {name: name for name in table["keeps"]}
        # Each way through the table, with the guard results that lead to it.
        self.ways: dict[tuple[str, str, str, str], str] = {}
        failed: dict[tuple[str, str], dict[str, bool]] = {}
        for source, trigger, dest, guard in table["edges"]:
            before = failed.setdefault((source, trigger), {})
            self.ways[source, trigger, dest, canonical({**before, guard: True} if guard else before)] = dest
            before[guard] = False


class Replay:
    """`is_partial`: the log is filtered or redacted, so that only the legality of each event can be checked."""

    def __init__(self, source: str, declarations: Mapping[str, str], until: Filter) -> None:
        self.source = source
        self.events = 0
        self.last = 0
        self.pruned = 0
        self.is_partial = False
        self.standings: dict[tuple[str, str], InstanceState] = {}
        self._declarations = declarations
        self._tables: dict[str, _Table] = {}
        self._holders = Holders()
        self._until_id = float("inf") if until.until_id is None else until.until_id
        self._until_at = None if until.until is None else utc_text(until.until)

    def begin(self, pruned: int) -> None:
        self.last = self.pruned = pruned
        if self._until_id < pruned:
            raise self._too_early()

    def resume(self, machine: str, instance: str, standing: InstanceState) -> None:
        """From a checkpoint."""
        self.standings[machine, instance] = standing
        if machine == "lock" and standing.state == "locked":
            self._holders.enter(instance, standing.context)

    def play(self, events: Iterable[Event], on_progress: Callable[[], None], witness: Witness | None) -> bool:
        """Says whether it played to the end, rather than to `until`."""
        for event in events:
            if (event.id if self.is_partial else self.last + 1) > self._until_id:
                return False
            if self._until_at and str(event.at) > self._until_at:
                if self.pruned and not self.events:
                    raise self._too_early()
                return False
            if event.id != self.last + 1:
                if event.id <= self.last:
                    raise _broken(event.id, "illegal", f"it comes after event {self.last}")
                if not self.is_partial:
                    self.expect(event.id - 1)
            try:
                self._apply(event)
            except (KeyError, TypeError, AttributeError):
                raise _broken(event.id, "illegal", "its facts do not describe a lock") from None
            if witness:
                witness(event)
            if not self.events % _PROGRESS_STEP:
                on_progress()
        return self.last < self._until_id

    def expect(self, last: int) -> None:
        if self.last < last:
            raise _broken(self.last + 1, "missing", f"{self.source} skips it or ends before it")

    def _apply(self, event: Event) -> None:
        number, _, machine, instance, trigger, source, dest, spelt, guards, *_, version, sealed = event
        before = self.standings.get((machine, instance))
        try:
            is_intact = self.is_partial or sealed == seal(before.hash if before else "", event[1:-1])
            facts = _read_facts(spelt)[0].items()
        except (TypeError, ValueError, AttributeError):
            is_intact = False
        if not is_intact:
            raise _broken(number, "altered", "its content does not match its hash")
        table = self._tables.get(version) or self._table(number, version)
        if table.machine != machine:
            raise _broken(number, "illegal", f"its table {version} is not one of {machine}")
        if (state := table.ways.get((source, trigger, dest, guards))) is None:
            raise _broken(number, "illegal", f"{machine} has no edge {source} --{trigger}--> {dest} for {guards}")
        if source != (was := before.state if before else table.initial) and not self.is_partial:
            raise _broken(number, "illegal", f"{instance} was {was}, so {source} --{trigger}--> {dest} cannot follow")
        context, keeps = before.context if before else {}, table.keeps
        for name, value in facts:
            if name in keeps:
                context[keeps[name]] = value
        if machine == "lock" and source != dest and not self.is_partial:
            if source == "locked":
                self._holders.leave(instance, context)
            elif dest == "locked" and (rival := self._holders.enter(instance, context)):
                detail = (
                    f"{context['partner']} was given {context['path']} while {rival['partner']} held {rival['path']}"
                )
                raise _broken(number, "illegal", detail)
        self.standings[table.machine, instance] = InstanceState(state, number, sealed, context)
        self.events += 1
        self.last = number

    def _table(self, number: int, version: str) -> _Table:
        declaration = str(self._declarations.get(version))
        with suppress(ValueError, LookupError, TypeError):
            if version and digest(declaration)[: len(version)] == version:
                return self._tables.setdefault(version, _Table(declaration))
        raise _broken(number, "altered", f"its table {version} is absent or has been changed")

    def _too_early(self) -> BachError:
        return BachError(f"The events up to {self.pruned} have been pruned.", "Name a later event or time.")


def _unheard(*_: int) -> None:
    pass


def replay_file(path: str, until: Filter, progress: Progress = _unheard, witness: Witness | None = None) -> Replay:
    file = ExportFile(path)
    replay = Replay(path, file.declarations, until)

    def on_header() -> None:
        replay.is_partial = file.is_partial
        replay.begin(file.pruned)

    file.on_header, file.on_standing = on_header, replay.resume
    try:
        if replay.play(file, lambda: progress(file.read, file.size), witness) and not file.is_partial:
            replay.expect(file.last)
            if not replay.events:
                raise BachError(f"{path} holds no events.", "Export the log again with: bach log --json > FILE")
    except BrokenLog as error:
        raise BrokenLog(f"{path}, line {file.line}: {error.cause}", error.remedy) from None
    return replay


def replay_database(path: str, until: Filter, progress: Progress = _unheard, witness: Witness | None = None) -> Replay:
    """A replay to the end must also arrive at exactly the stored state."""
    with reading(path) as reader:
        with reader.snapshot():
            last, stored = reader.last_id(), {row[:2]: (row[3], hash(row[2:])) for row in reader.states()}
            replay = Replay(path, reader.declarations(), until)
            _resume(replay, reader)
        try:
            events = reader.events(Filter(), replay.pruned, last)
            if not replay.play(events, lambda: progress(replay.events, last - replay.pruned), witness):
                return replay
            replay.expect(max([last, *(event for event, _ in stored.values() if isinstance(event, int))]))
        except BrokenLog:
            if reader.pruned_through() != replay.pruned:
                raise BachError("The log was pruned while it was replayed.", "Run this again.") from None
            raise
    for key in (*replay.standings, *(stored.keys() - replay.standings.keys())):
        now = replay.standings.get(key)
        if not now or stored.get(key) != (now.event, hash((*now[:3], canonical(now.context)))):
            raise BrokenLog(
                f"The stored state of {' '.join(map(str, key))} was altered: "
                + (f"event {now.event} leaves it {now.state}, and the row differs." if now else "it has no event."),
                "Something other than bach has written to the table machine_states.",
            )
    return replay


def _resume(replay: Replay, reader: Reader) -> None:
    if pruning := reader.last_pruning():
        through, sealed = pruning
        if seal_checkpoint(through, reader.checkpoint()) != sealed:
            raise BrokenLog(
                f"The checkpoint of the pruned events, up to {through}, was altered.",
                "Something other than bach has written to the table machine_checkpoint.",
            )
        replay.begin(through)
        for machine, instance, state, event, digest_, context in reader.checkpoint():
            replay.resume(machine, instance, InstanceState(state, event, digest_, json.loads(context)))
