"""Rebuilds every instance's state from events alone, checking each event on the way.

An event is judged by the table that decided it, as stored in the log, and by its recorded guard
results. The hash chain reveals accidents and careless edits. It has no key, so it does not stop
someone who recomputes it.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from runtime.clock import utc_text
from runtime.errors import BachError
from runtime.eventlog.event import Event, remember, seal
from runtime.eventlog.export import ExportFile
from runtime.eventlog.reader import Filter, reading
from statemachines.core import canonical, digest


class BrokenLog(BachError):
    """The first event that is illegal, altered or missing."""

    def __init__(self, event: int, fault: str, detail: str) -> None:
        super().__init__(
            f"Event {event} is {fault}: {detail}.",
            f"The log is sound before it; to see the state there, add: --until {event - 1}",
        )
        self.event = event
        self.fault = fault


class Standing(NamedTuple):
    state: str
    event: int
    hash: str
    context: dict[str, Any]


@dataclass
class Replay:
    source: str
    events: int = 0
    last: int = 0
    filtered: bool = False
    standings: dict[tuple[str, str], Standing] = field(default_factory=dict)


class _Table:
    def __init__(self, declaration: str) -> None:
        table = json.loads(declaration)
        self.machine: str = table["machine"]
        self.initial: str = table["initial"]
        self.keeps: list[str] = table["keeps"]
        # Each way through the table, with the guard results that lead to it.
        self.ways: set[tuple[str, str, str, str]] = set()
        failed: dict[tuple[str, str], dict[str, bool]] = {}
        for source, trigger, dest, guard in table["edges"]:
            before = failed.setdefault((source, trigger), {})
            self.ways.add((source, trigger, dest, canonical({**before, guard: True} if guard else before)))
            before[guard] = False


class _Replayer:
    def __init__(self, source: str, declarations: Mapping[str, str], until: Filter) -> None:
        self.result = Replay(source)
        self._declarations = declarations
        self._tables: dict[str, _Table] = {}
        self._until_id = until.until_id
        self._until_at = None if until.until is None else utc_text(until.until)

    def play(self, events: Iterable[Event], file: ExportFile | None = None) -> bool:
        """Says whether it played to the end, rather than to `until`."""
        result = self.result
        for event in events:
            result.filtered = bool(file and file.filtered)
            if self._is_past(event.id if result.filtered else result.last + 1, event.at):
                return False
            if event.id <= result.last:
                raise BrokenLog(event.id, "illegal", f"it comes after event {result.last}")
            if not result.filtered:
                self.expect(event.id - 1)
            self._apply(event)
        return not self._is_past(result.last + 1, "")

    def expect(self, last: int) -> None:
        if self.result.last < last:
            raise BrokenLog(self.result.last + 1, "missing", f"{self.result.source} skips it or ends before it")

    def _is_past(self, number: int, at: str) -> bool:
        return (self._until_id is not None and number > self._until_id) or (
            self._until_at is not None and str(at) > self._until_at
        )

    def _apply(self, event: Event) -> None:
        result = self.result
        key = (event.machine, event.instance)
        before = result.standings.get(key)
        try:
            intact = result.filtered or event.hash == seal(before.hash if before else "", event[1:-1])
            facts = dict(json.loads(event.facts))
        except (TypeError, ValueError):
            intact = False
        if not intact:
            raise BrokenLog(event.id, "altered", "its content does not match its hash")
        table = self._table(event)
        step = f"{event.source} --{event.trigger}--> {event.dest}"
        if (event.source, event.trigger, event.dest, event.guards) not in table.ways:
            raise BrokenLog(event.id, "illegal", f"{event.machine} has no edge {step} for {event.guards}")
        state = before.state if before else table.initial
        if not result.filtered and event.source != state:
            raise BrokenLog(event.id, "illegal", f"{event.instance} was {state}, so {step} cannot follow")
        context = remember(before.context if before else {}, facts, table.keeps)
        result.standings[key] = Standing(event.dest, event.id, event.hash, context)
        result.events += 1
        result.last = event.id

    def _table(self, event: Event) -> _Table:
        version = event.table_version
        if version not in self._tables:
            declaration = str(self._declarations.get(version))
            if digest(declaration)[: len(version)] != version or not version:
                raise BrokenLog(event.id, "altered", f"its table {version} is absent or has been changed")
            self._tables[version] = _Table(declaration)
        if self._tables[version].machine != event.machine:
            raise BrokenLog(event.id, "illegal", f"its table {version} is not one of {event.machine}")
        return self._tables[version]


def replay_file(path: str, until: Filter) -> Replay:
    file = ExportFile(path)
    replayer = _Replayer(path, file.declarations, until)
    if replayer.play(file, file) and not file.filtered:
        replayer.expect(file.last)
        if not replayer.result.events:
            raise BachError(f"{path} holds no events.", "Export the log again with: bach log --json > FILE")
    return replayer.result


def replay_database(path: str, until: Filter) -> Replay:
    """A replay to the end must also arrive at exactly the stored state."""
    with reading(path) as reader:
        last, stored = reader.states()
        replayer = _Replayer(path, reader.declarations(), until)
        if not replayer.play(reader.events(Filter(), 0, last)):
            return replayer.result
    replayer.expect(max([last, *(row[1] for row in stored.values())]))
    rebuilt = {key: (*standing[:3], canonical(standing.context)) for key, standing in replayer.result.standings.items()}
    for key in sorted(stored.keys() | rebuilt.keys()):
        if stored.get(key) != rebuilt.get(key):
            state, event = rebuilt.get(key, ("its initial state", None))[:2]
            raise BachError(
                f"The stored state of {' '.join(key)} was altered: "
                + (f"event {event} leaves it {state}, and the row differs." if event else "it has no event."),
                "Something other than bach has written to the table machine_states.",
            )
    return replayer.result
