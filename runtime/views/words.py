"""Puts an event into plain words. The result is text from anyone: whoever shows it makes it printable."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

from runtime.eventlog.event import Event, passed_among
from runtime.system.text import counted, duration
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


class _Phrases:
    """All that a template can name: each method's phrase, and the event's columns and facts.

    A phrase is made only when it is named, since a fact that it reads may mean something else in another machine.
    """

    def __init__(self, event: Event, facts: dict[str, Any], shown: Callable[[str], str]) -> None:
        self._event = event
        self._facts = facts
        self._shown = shown

    def __getitem__(self, name: str) -> _Value:
        """A phrase of that name, or else a column, or else a fact."""
        if phrase := getattr(self, name, None):
            return _Value(phrase())
        column = getattr(self._event, name, None)
        return _Value(self._facts[name] if column is None else column)

    def path(self) -> str | None:
        return self._shown(self._event.path) if self._event.path else None

    def blockers(self) -> list[str]:
        return [*self._facts.get("holders", ()), *self._facts.get("ahead", ())]

    def after_wait(self) -> str:
        waited = self._facts.get("waited") or 0
        return f" after {duration(waited)}" if waited >= _NO_WAIT_SECONDS else ""

    def checkout_name(self) -> str:
        checkout: str = self._facts["checkout"]
        return PureWindowsPath(checkout).name or checkout  # with either separator

    def on_branch(self) -> str:
        return f", on {self._facts['branch']}" if self._facts.get("branch") else ""

    def would(self) -> str:
        return " and ".join(f"{harm} {whose}" for harm, whose in self._facts.get("harms", ()))

    def suspected(self) -> str:
        return " or ".join(self._facts.get("suspects", ()))

    def file_count(self) -> str:
        files = self._facts.get("files")
        return counted(files, "file") if isinstance(files, int) else "files"

    def taking(self) -> str:
        return f" from {self._facts['taken_from']}" if self._facts.get("taken_from") else ""

    def after_handover(self) -> str:
        return " after the hand-over" if self._event.source == daemon.State.TORCH_LOST else ""

    def dead_run(self) -> str:
        role = self._event.machine.replace("_", " ")
        return f"the {role} on {self._facts['run_pc']}" if self._facts.get("run_pc") else f"an earlier {role}"

    def chat_message(self) -> str:
        return f"chat message {self._event.instance}"

    def parcel(self) -> str:
        return _PARCEL_WORDS.get(str(self._facts.get("kind")), "something")


def parts_of(event: Event) -> tuple[dict[str, Any], dict[str, Any]]:
    """The event's facts, and its guards' results. A damaged column has none."""
    decoded = event.as_json()
    facts = decoded["facts"] if isinstance(decoded["facts"], dict) else {}
    guards = decoded["guards"] if isinstance(decoded["guards"], dict) else {}
    return facts, guards


def passed_guard(event: Event) -> str | None:
    """The name of the guard of the edge that the event took, if that has one."""
    return passed_among(parts_of(event)[1])


def pc_of(event: Event) -> str:
    """The PC that an event is about. A run that has died is closed by a later one, which may be on another PC."""
    if event.machine in RUN_MACHINES:
        return str(parts_of(event)[0].get("run_pc") or event.pc)
    return event.pc


def sentence(event: Event, shown: Callable[[str], str] = str) -> str:
    """What happened, without a capital or a full stop, so that sentences can be chained. `shown` shortens a path."""
    facts, guards = parts_of(event)
    if template := template_for(event.machine, event.trigger, passed_among(guards)):
        with suppress(LookupError, TypeError, ValueError):  # an event of an older table may lack a fact
            return template.format_map(_Phrases(event, facts, shown))
    return _general_sentence(event)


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
