"""The path that one instance took through its machine, read from a log."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from runtime.eventlog.event import Event
from runtime.eventlog.merging import events_in
from runtime.eventlog.reader import Filter, reading
from runtime.views.words import parts_of
from statemachines.core import AnyEdge, AnyMachine


@dataclass(frozen=True)
class Route:
    name: str
    """The instance and its PC: text from anyone."""
    length: int
    steps: Mapping[AnyEdge, list[int]]
    """The numbers, from 1, of the steps that took each edge. An edge that today's table lacks has no entry."""
    end: str
    is_whole: bool
    """False if the log lacks the instance's first events."""


def passed_guard(event: Event) -> str | None:
    return next((name for name, result in parts_of(event)[1].items() if result), None)


def route_in(machine: AnyMachine, name: str | None, database: str) -> Route | None:
    """Without a name, of the instance that moved last. A name may begin with its PC, as `bach log` prints it."""
    names = [None] if name is None else [name, name.partition("/")[2]]
    with reading(database) as reader, suppress(UnicodeEncodeError):  # undecodable bytes name nothing in SQLite
        routes = (_route(machine, reader.trail(machine.name, each), newest_first=True) for each in names)
        return next(filter(None, routes), None)
    return None


def route_in_export(machine: AnyMachine, name: str | None, export: str) -> Route | None:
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
    ends: list[Event] = []
    for event in events:
        taken.append(declared.get((event.source, event.trigger, event.dest, passed_guard(event))))
        ends[1:] = [event]
    if not ends:
        return None
    if newest_first:
        taken.reverse()
        ends.reverse()
    steps: dict[AnyEdge, list[int]] = {}
    for number, edge in enumerate(taken, 1):
        if edge:
            steps.setdefault(edge, []).append(number)
    return Route(f"{ends[0].instance} on {ends[0].pc}", len(taken), steps, ends[-1].dest, ends[0].previous is None)
