"""Decides recorded events anew with today's machines. A difference is a change of the rules, and no damage."""

import json
from dataclasses import dataclass

from runtime.eventlog.event import Event, passed_among
from statemachines.catalog import MACHINES
from statemachines.core import facts_read_by


@dataclass
class RuleChange:
    """One way in which today's machines differ: on `trigger` in `source`, the outcome was `then` and is `today`."""

    event: int
    """The first that is decided differently in this way."""
    machine: str
    source: str
    trigger: str
    then: str
    today: str
    times: int


class RuleCheck:
    """Is shown the events of a log, and collects the rule changes that they reveal."""

    def __init__(self) -> None:
        self._changes: dict[tuple[str, ...], RuleChange] = {}

    def redecide(self, event: Event) -> None:
        passed = passed_among(json.loads(event.guards))
        then, today = _outcome(event.dest, passed), _decided_today(event)
        if today == then:
            return
        key = (event.machine, event.source, event.trigger, then, today)
        if key not in self._changes:
            self._changes[key] = RuleChange(event.id, event.machine, event.source, event.trigger, then, today, times=0)
        self._changes[key].times += 1

    @property
    def changes(self) -> list[RuleChange]:
        return list(self._changes.values())


def _outcome(dest: str, guard: str | None) -> str:
    return f"{dest} [{guard}]" if guard else dest


def _decided_today(event: Event) -> str:
    machine = MACHINES.get(event.machine)
    if machine is None or not machine.accepts(event.source, event.trigger):
        return "no such edge"
    try:
        facts = json.loads(event.facts)
        decision = machine.decide(event.source, event.trigger, facts)
    except KeyError as missing:
        return f"a guard needs the fact {missing.args[0]}, which was not recorded"
    except (TypeError, ValueError):
        return "a guard cannot read the recorded facts"
    if decision is None:
        return "no guard passes"
    edge = decision.edge
    if edge.when and edge.guard not in json.loads(event.guards) and facts.keys().isdisjoint(facts_read_by(edge.when)):
        return _outcome(edge.dest, None)  # a guard that was added since, and has passed on its defaults alone
    return _outcome(edge.dest, edge.guard)
