"""A window as the JSON that the page reads. `page/model.js` is the other end.

Events are rows of numbers that point into tables, because most of their texts repeat.
"""

import os
from collections.abc import Callable, Hashable, Iterable
from dataclasses import asdict
from datetime import datetime
from functools import cache
from typing import Any

from runtime.eventlog.event import Event
from runtime.eventlog.reader import PAGE
from runtime.system.clock import local_seconds
from runtime.system.text import printable
from runtime.views.diagrams.route import passed_guard
from runtime.views.diagrams.sketch import grouped_edges, main_edges
from runtime.views.timeline.window import SPANS, Progress, Window, instance_key
from runtime.views.words import grounds, sentence
from statemachines.catalog import MACHINES
from statemachines.core import AnyMachine

_FEW_STATES = 6
"""A machine with no more states than this has room for all its arrows."""


class _Numbering(dict[Hashable, int]):
    """Numbers whatever is looked up in it."""

    def __missing__(self, key: Hashable) -> int:
        number = self[key] = len(self)
        return number


def page_data(window: Window, progress: Progress) -> dict[str, Any]:
    """All that the page shows: the events in words, their instances, and the machines that occur."""
    folder = _common_folder(event.path for event in (*window.earlier, *window.events) if event.machine == "lock")

    @cache
    def shown(path: str) -> str:
        return str(path).removeprefix(folder) or str(path)

    texts, edges = _Numbering(), _Numbering()
    numbers: dict[tuple[str, str, str], int] = {}
    instances: list[dict[str, Any]] = []

    def instance_of(event: Event, state: str, since: float | None) -> int:
        number = numbers.setdefault(instance_key(event, window.is_merged), len(numbers))
        if number == len(instances):
            instances.append({**_instance(event, window, shown), "state": _text(state), "since": since})
        elif instances[number]["lane"] is None:
            instances[number] |= _instance(event, window, shown)
        return number

    for event in window.earlier:
        instance_of(event, event.dest, _milliseconds(event.at))
    guards: dict[str, str | None] = {}
    rows = []
    for done, event in enumerate(window.events):
        if not done % PAGE:
            progress(done, len(window.events))
        if event.guards not in guards:
            guards[event.guards] = passed_guard(event)
        edge = edges[event.machine, event.source, event.trigger, event.dest, guards[event.guards]]
        # Without guards the grounds are the edge alone, which the page has.
        asked = "" if event.guards == "{}" else grounds(event)
        words = (sentence(event, shown), asked, event.facts, event.actor or "", event.pc)
        instance = instance_of(event, event.source, None)
        rows.append([event.id, _milliseconds(event.at), instance, edge, *(texts[word] for word in words)])
    present = {instance["machine"] for instance in instances}
    return {
        "events": rows,
        "texts": list(map(_text, texts)),
        "edges": [[part and _text(part) for part in edge] for edge in edges if isinstance(edge, tuple)],
        "instances": instances,
        "machines": [machine_data(machine) for name, machine in MACHINES.items() if name in present],
        "spans": SPANS,
        "folder": _text(folder),
        "filters": _filters(window),
        "omissions": omissions(window),
    }


def omissions(window: Window) -> list[str]:
    """A sentence on the events that the window lacks, if it lacks any."""
    if window.is_cut:
        return [
            f"Only the newest {len(window.events):,} events are shown; older ones were left out. "
            f"To see them, add --until {window.events[0].at if window.is_merged else window.events[0].id}."
        ]
    if window.is_pruned:
        return ["Older events have been pruned from this log."]
    return []


def _text(value: object) -> str:
    """A damaged column may hold anything."""
    return printable(str(value))


def _milliseconds(at: str) -> float | None:
    try:
        return round(datetime.fromisoformat(at).timestamp() * 1000, 3)
    except (ValueError, TypeError, OverflowError, OSError):
        return None


def _common_folder(paths: Iterable[str | None]) -> str:
    """With its last separator, which may be another system's."""
    start = os.path.commonprefix([str(path) for path in set(paths) if path])  # noqa: RUF071
    folder = start[: start.rfind("/" if start.startswith("/") else "\\") + 1]
    return folder if len(folder) > 1 else ""


def _instance(event: Event, window: Window, shown: Callable[[str], str]) -> dict[str, Any]:
    of_partner = bool(event.partner) and event.machine != "delivery"
    lane: str | None = event.pc
    if of_partner:
        lane = f"{event.partner} on {event.pc}" if window.is_merged else event.partner
    return {
        "machine": _text(event.machine),
        "name": _text(event.instance),
        "lane": _text(lane) if lane else None,
        "ofPartner": of_partner,
        "path": _text(shown(event.path)) if event.path else "",
        # Of another's instance, --partner lets only some events pass, and spans between those would mislead.
        "hasSpans": window.matching.partner in (None, event.partner),
    }


def machine_data(machine: AnyMachine) -> dict[str, Any]:
    """A table, for the page's diagram.

    The page has little room, so an edge into a final state also hides behind a grouped one beside it.
    """
    main = main_edges(machine)
    grouped = grouped_edges(machine) if len(machine.states) > _FEW_STATES else {}
    endings = {(edge.source, edge.dest) for edge in grouped if machine.states[edge.dest].final}
    return {
        "name": machine.name,
        "states": [{"name": s.name, "meaning": s.meaning, "final": s.final} for s in machine.states.values()],
        "mainPaths": [{"states": machine.states_along(path), "story": path.story} for path in machine.main_paths],
        "edges": [
            {
                "source": edge.source,
                "trigger": edge.trigger,
                "dest": edge.dest,
                "guard": edge.guard,
                "main": edge in main,
                "effects": edge.then,
                "grouped": edge in grouped or (edge.source, edge.dest) in endings,
            }
            for edge in machine.edges
        ],
    }


def _filters(window: Window) -> str:
    """The command's filters, in words."""
    return ", ".join(
        _text(f"{name.replace('_id', ' event')} {local_seconds(value) if name in ('since', 'until') else value}")
        for name, value in asdict(window.matching).items()
        if value is not None
    )
