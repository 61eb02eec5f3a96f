"""Decides recorded events anew with today's machines. A difference is a change of the rules, and no damage."""

import json
from dataclasses import dataclass

from runtime.eventlog.event import Event
from statemachines.catalog import MACHINES


@dataclass(frozen=True)
class Change:
    event: int
    """The first that is decided differently in this way."""
    machine: str
    source: str
    trigger: str
    then: str
    today: str
    times: int


class Rules:
    def __init__(self) -> None:
        self._firsts: dict[tuple[str, str, str, str, str], tuple[int, int]] = {}

    def judge(self, event: Event) -> None:
        passed = next((name for name, result in json.loads(event.guards).items() if result), None)
        then, today = _way(event.dest, passed), _decided_today(event)
        if today != then:
            key = (event.machine, event.source, event.trigger, then, today)
            first, times = self._firsts.get(key, (event.id, 0))
            self._firsts[key] = (first, times + 1)

    @property
    def changes(self) -> list[Change]:
        return [Change(first, *key, times) for key, (first, times) in self._firsts.items()]


def _way(dest: str, guard: str | None) -> str:
    return f"{dest} [{guard}]" if guard else dest


def _decided_today(event: Event) -> str:
    machine = MACHINES.get(event.machine)
    if machine is None or not machine.accepts(event.source, event.trigger):
        return "no such edge"
    try:
        decision = machine.decide(event.source, event.trigger, json.loads(event.facts))
    except KeyError as missing:
        return f"a guard needs the fact {missing.args[0]}, which was not recorded"
    except (TypeError, ValueError):
        return "a guard cannot read the recorded facts"
    return _way(decision.edge.dest, decision.edge.guard) if decision else "no guard passes"
