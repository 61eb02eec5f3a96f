"""Puts an event into plain words. The result is text from anyone: whoever shows it makes it printable."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

from runtime.eventlog.event import Event
from runtime.system.text import duration
from runtime.views.templates import template_for
from statemachines import daemon, parcel
from statemachines.catalog import MACHINES
from statemachines.core import facts_read_by
from statemachines.hook_server import HOOK_SERVER
from statemachines.tray import TRAY

RUN_MACHINES = (daemon.DAEMON.name, TRAY.name, HOOK_SERVER.name)
"""Those of which an instance is one process on one PC."""
_PARCEL_WORDS: dict[str, str] = {
    parcel.Kind.MAIL: "mail",
    parcel.Kind.FROM_CHAT: "a message from a chat",
    parcel.Kind.TO_CHAT: "a message for a chat",
    parcel.Kind.OUTCOME: "the outcome of a send",
}
_NO_WAIT_SECONDS = 0.05


class _Value:
    """A fact as a template spells it: `:d` makes seconds a duration, and a list is joined with "and"."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __format__(self, spelling: str) -> str:
        if spelling == "d":
            return duration(self._value)
        if isinstance(self._value, list):
            return " and ".join(map(str, self._value))
        return str(self._value).rstrip(".")


class _Values(dict[str, Any]):
    """Spells only the facts that a template names."""

    def __getitem__(self, name: str) -> _Value:
        return _Value(super().__getitem__(name))


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def parts_of(event: Event) -> tuple[dict[str, Any], dict[str, Any]]:
    """The event's facts, and its guards' results. A damaged column has none."""
    decoded = event.as_json()
    facts = decoded["facts"] if isinstance(decoded["facts"], dict) else {}
    guards = decoded["guards"] if isinstance(decoded["guards"], dict) else {}
    return facts, guards


def pc_of(event: Event) -> str:
    """The PC that an event is about. A run that has died is closed by a later one, which may be on another PC."""
    if event.machine in RUN_MACHINES:
        return str(parts_of(event)[0].get("run_pc") or event.pc)
    return event.pc


def sentence(event: Event, shown: Callable[[str], str] = str) -> str:
    """What happened, without a capital or a full stop, so that sentences can be chained. `shown` shortens a path."""
    facts, guards = parts_of(event)
    passed = next((name for name, result in guards.items() if result), None)
    if template := template_for(event.machine, event.trigger, passed):
        with suppress(LookupError, TypeError, ValueError):  # an event of an older table may lack a fact
            return template.format_map(_values(event, facts, shown))
    return _general_sentence(event)


def _values(event: Event, facts: dict[str, Any], shown: Callable[[str], str]) -> _Values:
    """All that a template can name."""
    columns = {name: value for name, value in event._asdict().items() if value is not None}
    values = facts | columns
    values["path"] = shown(event.path) if event.path else None
    values["blockers"] = [*facts.get("holders", ()), *facts.get("ahead", ())]
    values["taking"] = f" from {facts['taken_from']}" if facts.get("taken_from") else ""
    if facts.get("checkout"):
        values["checkout_name"] = PureWindowsPath(facts["checkout"]).name or facts["checkout"]  # with either separator
    values["on_branch"] = f", on {facts['branch']}" if facts.get("branch") else ""
    has_waited = (facts.get("waited") or 0) >= _NO_WAIT_SECONDS
    values["after_wait"] = f" after {duration(facts['waited'])}" if has_waited else ""
    values["after_handover"] = " after the hand-over" if event.source == daemon.State.TORCH_LOST else ""
    role = event.machine.replace("_", " ")
    values["dead_run"] = f"the {role} on {facts['run_pc']}" if facts.get("run_pc") else f"an earlier {role}"
    values["file_count"] = counted(facts["files"], "file") if isinstance(facts.get("files"), int) else "files"
    values["would"] = " and ".join(f"{harm} {whose}" for harm, whose in facts.get("harms", ()))
    values["parcel"] = _PARCEL_WORDS.get(str(facts.get("kind")), "something")
    values["suspected"] = " or ".join(facts.get("suspects", ()))
    return _Values(values)


def _general_sentence(event: Event) -> str:
    """For an event that no template fits: where it led, and what the table says that its trigger means."""
    if event.machine in RUN_MACHINES:
        subject = f"the {event.machine.replace('_', ' ')} on {pc_of(event)}"
    else:
        subject = f"{event.machine} {event.instance}"
    meaning = event.trigger
    if machine := MACHINES.get(event.machine):
        meaning = machine.triggers.get(event.trigger, meaning)
    return f"{subject} went to {event.dest}: {meaning}".rstrip(".")


def grounds(event: Event) -> str:
    """The edge that the event took, and each guard that was asked, with the facts that it read."""
    facts, guards = parts_of(event)
    facts_by_guard = _facts_by_guard(event.machine)
    asked = []
    for name in sorted(guards, key=lambda name: bool(guards[name])):  # the one that passed was asked last
        arguments = ", ".join(f"{fact}={facts.get(fact)}" for fact in facts_by_guard.get(name, ()))
        call = f"{name}({arguments})"
        asked.append(call if guards[name] else f"not {call}")
    edge = f"{event.machine}: {event.source} -> {event.dest} on {event.trigger}"
    if not asked:
        return edge
    return f"{edge}; {', '.join(asked)}"


@cache
def _facts_by_guard(machine_name: str) -> dict[str | None, tuple[str, ...]]:
    machine = MACHINES.get(machine_name)
    if machine is None:
        return {}
    return {edge.guard: facts_read_by(edge.when) for edge in machine.edges if edge.when}
