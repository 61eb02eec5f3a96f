"""A timeline's contents as the JSON that the page reads. `page/model.js` is the other end.

Events are rows of numbers that point into tables, because most of their texts repeat. A sentence is a list of parts,
between which the page puts the file's name: only the page knows how short that can be.
"""

import os
from collections.abc import Hashable
from dataclasses import asdict
from typing import Any

from runtime.eventlog.event import Event
from runtime.eventlog.reader import PAGE
from runtime.history.origin import Certainty, Via
from runtime.system.clock import local_seconds
from runtime.system.text import printable, shell_word
from runtime.views.diagrams.sketch import grouped_edges, main_edges
from runtime.views.timeline.changes import FileChange
from runtime.views.timeline.contents import Contents
from runtime.views.timeline.endings import Ending
from runtime.views.timeline.mail import BODY_SHOWN, SentMessage
from runtime.views.timeline.window import (
    SPANS,
    InstanceKey,
    Progress,
    Window,
    command_named_by,
    instance_key,
    seconds_of,
)
from runtime.views.words import grounds, parts_of, passed_guard, pc_of, sentence
from statemachines import collision, command, delivery, lock, undo
from statemachines.catalog import MACHINES
from statemachines.core import AnyMachine

_FEW_STATES = 6
"""A machine with no more states than this has room for all its arrows."""
_FILE = os.urandom(8).hex()
"""Stands for the file's name in a sentence, until that is split there. No logged text can hold it."""
_REFUSING_GUARDS = {
    guard.__name__
    for guard in (lock.closes_a_cycle, lock.out_of_time, lock.changed_since_seen, undo.later_work_overlaps)
}
_KINDS = {collision.COLLISION.name: "refusal", command.COMMAND.name: "command"}
_MEANS = {
    Via.EDIT: "with its edit tool",
    Via.WRITE: "through bach, or under its lock",
    Via.SHELL: "in a shell command",
    Via.FORMATTER: "by a formatter that followed its edit",
    Via.LEASE: "by unknown means, while it held a lease on the file",
    Via.UNDO: "with bach undo",
    Via.GIT: "by git, as HEAD moved; the time is when bach found it",
    Via.OUTSIDE: "outside bach; the time is when bach found it",
}


class _Numbering(dict[Hashable, int]):
    """Numbers whatever is looked up in it."""

    def __missing__(self, key: Hashable) -> int:
        number = self[key] = len(self)
        return number


def page_data(contents: Contents, progress: Progress) -> dict[str, Any]:
    """All that the page shows, or has to add to what it shows."""
    window = contents.window
    log = _log_data(window, progress)
    present = {instance["machine"] for instance in log["instances"]}
    paths = _Numbering()
    changes = [_change(change, paths[change.record.path]) for change in contents.changes]
    return {
        **log,
        "machines": [machine_data(machine) for name, machine in MACHINES.items() if name in present],
        "spans": SPANS,
        "endings": [_ending(ending) for ending in contents.endings],
        "unnoticed": [_ending(ending) for ending in contents.unnoticed],
        "workplaces": [
            [_text(place.partner), milliseconds(place.since), _text(place.project), _text(place.checkout)]
            for place in contents.workplaces
        ],
        "changes": changes,
        "changedFiles": [_changed_file(str(path)) for path in paths],
        "mail": [_message(message, contents.has_texts) for message in contents.mail],
        "commands": {name: _lines(text) for name, text in contents.commands.items()},
        "diffs": {number: diff._asdict() for number, diff in contents.diffs.items()},
        "hasTexts": contents.has_texts,
        "pc": contents.pc and _text(contents.pc),
        "isMerged": window.is_merged,
        "isContinuation": contents.is_continuation,
        "filters": _filters(window),
        "omissions": contents.omissions,
    }


def key_text(key: InstanceKey) -> str:
    return _text(" ".join(map(str, key)))


def milliseconds(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds * 1000, 3)


def _text(value: object) -> str:
    """A damaged column may hold anything."""
    return printable(str(value))


def _lines(text: str) -> str:
    """A text that keeps its line breaks."""
    return "\n".join(map(_text, str(text).replace("\r\n", "\n").split("\n")))


def _log_data(window: Window, progress: Progress) -> dict[str, Any]:
    """The events, and the tables that they point into."""
    texts, sentences, edges = _Numbering(), _Numbering(), _Numbering()
    numbers: dict[InstanceKey, int] = {}
    instances: list[dict[str, Any]] = []

    def instance_of(event: Event, start: dict[str, Any]) -> int:
        key = instance_key(event, window.is_merged)
        number = numbers.setdefault(key, len(numbers))
        if number == len(instances):
            instances.append({"key": key_text(key), **_instance(event, window), "start": start})
        elif not instances[number]["pc"]:  # what stood in for a pruned event did not know it
            instances[number] |= _instance(event, window)
        return number

    for event in window.earlier:
        instance_of(event, {"state": _text(event.dest), "id": event.id, "at": milliseconds(seconds_of(event.at))})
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
        words = sentences[sentence(event, lambda _: _FILE)]
        instance = instance_of(event, {"state": _text(event.source), "id": None, "at": None})
        at = milliseconds(seconds_of(event.at))
        others = (asked, event.facts, event.pc, event.actor or "")
        rows.append([event.id, at, instance, edge, words, *(texts[each] for each in others)])
    return {
        "events": rows,
        "texts": list(map(_text, texts)),
        "sentences": [_text(words).split(_FILE) for words in sentences],
        "edges": [_edge(*edge) for edge in edges if isinstance(edge, tuple)],
        "instances": instances,
    }


def _edge(machine: str, source: str, trigger: str, dest: str, guard: str | None) -> dict[str, Any]:
    """With the kind of entry that its events are, by which the page marks and picks them."""
    names = {"machine": machine, "source": source, "trigger": trigger, "dest": dest, "guard": guard}
    kind = _KINDS.get(machine, "event")
    if machine in (lock.LOCK.name, undo.UNDO.name) and guard in _REFUSING_GUARDS:
        kind = "refusal"
    return {**{name: text and _text(text) for name, text in names.items()}, "kind": kind}


def _instance(event: Event, window: Window) -> dict[str, Any]:
    """Whom and what an instance is about, by its first event. A key is left out where it has no value."""
    files, others = [event.path], []
    if event.machine == collision.COLLISION.name:
        facts, _ = parts_of(event)
        files, others = _listed(facts.get("paths")), _listed(facts.get("others")) + _listed(facts.get("suspects"))
    elif event.machine == command.COMMAND.name:  # its path is its checkout
        files = []
    about = {
        "partner": event.partner and event.machine != delivery.DELIVERY.name and _text(event.partner),
        "path": event.path and _text(event.path),
        "files": [_text(path) for path in files if path],
        "others": [_text(name) for name in others],
        "command": _text(command_named_by(event) or ""),
    }
    return {
        "machine": _text(event.machine),
        "name": _text(event.instance),
        "pc": _text(pc_of(event)),
        # Of another's instance, --partner lets only some events pass, and spans between those would mislead.
        "hasSpans": window.matching.partner in (None, event.partner),
        **{name: value for name, value in about.items() if value},
    }


def _listed(fact: object) -> list[Any]:
    return fact if isinstance(fact, list) else []


def _ending(ending: Ending) -> dict[str, Any]:
    return {
        "instance": key_text(ending.instance),
        "after": ending.after,
        "at": milliseconds(ending.at),
        "reason": _text(ending.reason),
        "then": ending.then and _text(ending.then),
    }


def _change(change: FileChange, file: int) -> dict[str, Any]:
    """A key is left out where it has no value."""
    record, origin = change.record, change.record.origin
    about = {
        "partner": origin.partner and _text(origin.partner),
        "candidates": [_text(name) for name in origin.candidates],
        "isLikely": origin.certainty is Certainty.LIKELY,
        "task": origin.task and _text(origin.task),
        "command": origin.command,
        "event": origin.event,
        "undoes": origin.undoes,
        "before": change.before if change.before_sha256 else None,
        "isByGit": origin.via is Via.GIT,
    }
    return {
        "id": record.id,
        "at": milliseconds(record.at),
        "file": file,
        "words": [_text(part) for part in _change_sentence(change).split(_FILE)],
        "means": _MEANS[origin.via],
        **{name: value for name, value in about.items() if value},
    }


def _change_sentence(change: FileChange) -> str:
    origin = change.record.origin
    if origin.via is Via.GIT:
        return f"git {change.verb} {_FILE}, as HEAD moved"
    if origin.partner:
        return f"{origin.partner}{' probably' if origin.certainty is Certainty.LIKELY else ''} {change.verb} {_FILE}"
    if origin.candidates:
        return f"perhaps {' or '.join(origin.candidates)} {change.verb} {_FILE}"
    return f"someone {change.verb} {_FILE}{'' if origin.certainty else ' outside bach'}"


def _changed_file(path: str) -> dict[str, str | None]:
    """With the path as one word of a command, unless it has characters that the page spells out."""
    return {"path": _text(path), "word": shell_word(path) if _text(path) == path else None}


def _message(message: SentMessage, with_body: bool) -> dict[str, Any]:
    data = {
        "id": message.id,
        "at": milliseconds(message.at),
        "sender": _text(message.sender),
        "recipient": _text(message.recipient),
    }
    if with_body:
        return {**data, "body": _lines(message.body[:BODY_SHOWN]), "isCut": len(message.body) > BODY_SHOWN}
    return data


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
