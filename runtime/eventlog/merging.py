"""Merges the logs of several PCs into one, by time."""

import heapq
from collections.abc import Iterable, Iterator, Sequence

from runtime.eventlog.event import Event
from runtime.eventlog.export import ExportFile
from runtime.eventlog.reader import Filter


def merged(logs: Iterable[Iterable[Event]]) -> Iterator[Event]:
    """By each PC's own clock. Every log keeps its order, and an event that two exports hold comes once."""
    moment = ""
    seen: set[Event] = set()
    for event in heapq.merge(*logs, key=lambda event: event.at):
        if event.at != moment:
            moment, seen = event.at, set()
        if event not in seen:
            seen.add(event)
            yield event


def events_in(files: Sequence[str], matching: Filter) -> Iterator[Event]:
    """The matching events of these exports, merged."""
    return filter(matching.passes, merged(map(ExportFile, files)))
