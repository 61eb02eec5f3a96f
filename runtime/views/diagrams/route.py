"""The route that one instance really took through its machine, read from a log."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from runtime.eventlog.event import Event
from runtime.eventlog.merging import events_in
from runtime.eventlog.reader import Filter, reading
from runtime.system.text import counted
from runtime.views.words import passed_guard
from statemachines.core import AnyEdge, AnyMachine

_CAPTION_LIMIT = 130


@dataclass(frozen=True)
class Route:
    """The edges that one instance took, for a diagram to number."""

    name: str
    """The instance and its PC: text from anyone."""
    length: int
    steps: Mapping[AnyEdge, list[int]]
    """The numbers, from 1, of the steps that took each edge. An edge that today's table lacks has no entry."""
    end: str
    is_whole: bool
    """False if the log lacks the instance's first events."""

    @property
    def caption(self) -> str:
        """The name, printable and short enough for a diagram. Each notation must still escape it."""
        name = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in self.name)
        if len(name) <= _CAPTION_LIMIT:
            return name
        return f"{name[: _CAPTION_LIMIT // 3]}...{name[-_CAPTION_LIMIT // 2 :]}"

    @property
    def summary(self) -> str:
        """The line below the caption, which has no text of anyone's."""
        parts = [counted(self.length, "step")]
        if not self.is_whole:
            parts.append("after earlier ones that the log lacks")
        if unknown := self.length - sum(map(len, self.steps.values())):
            parts.append(f"{unknown} of them along edges that this version lacks")
        return ", ".join(parts)


def route_in(machine: AnyMachine, name: str | None, database: str) -> Route | None:
    """An instance's route in a database; without a name, that of the instance that moved last.

    A name may begin with its PC, as `bach log` prints it.
    """
    names = [None] if name is None else [name, name.partition("/")[2]]
    with reading(database) as reader, suppress(UnicodeEncodeError):  # undecodable bytes name nothing in SQLite
        routes = (_route(machine, reader.trail(machine.name, each), newest_first=True) for each in names)
        return next(filter(None, routes), None)
    return None


def route_in_export(machine: AnyMachine, name: str | None, export: str) -> Route | None:
    """The same as `route_in`, from an exported log."""
    of_machine = Filter(machine=machine.name)
    if name is None:
        for event in events_in([export], of_machine):
            name = event.instance
    own = (
        event for event in events_in([export], of_machine) if name in (event.instance, f"{event.pc}/{event.instance}")
    )
    return _route(machine, own, newest_first=False)


def _route(machine: AnyMachine, events: Iterable[Event], newest_first: bool) -> Route | None:
    declared = {(edge.source, edge.trigger, edge.dest, edge.guard): edge for edge in machine.edges}
    taken: list[AnyEdge | None] = []
    first = last = None
    for event in events:
        taken.append(declared.get((event.source, event.trigger, event.dest, passed_guard(event))))
        first = first or event
        last = event
    if first is None or last is None:
        return None
    if newest_first:
        taken.reverse()
        first, last = last, first
    steps: dict[AnyEdge, list[int]] = {}
    for number, edge in enumerate(taken, 1):
        if edge:
            steps.setdefault(edge, []).append(number)
    return Route(f"{first.instance} on {first.pc}", len(taken), steps, last.dest, first.previous is None)
