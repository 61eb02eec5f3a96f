"""Finds an instance's events by following `previous`, so the size of the log makes no difference."""

from collections.abc import Iterable, Iterator
from itertools import count, islice

from runtime.eventlog.engine import Engine, Instance
from runtime.eventlog.event import Event
from runtime.locks.claim import instance_name
from runtime.system.paths import Target
from statemachines.core import AnyMachine
from statemachines.lock import LOCK
from statemachines.partner import PARTNER


def newest(engine: Engine, instances: Iterable[Instance], limit: int) -> list[Event]:
    """Of all these instances together, oldest first."""
    last_moved = sorted(instances, key=lambda each: each.event or 0)[-limit:]
    events = {event.id: event for each in last_moved for event in islice(engine.backwards(each), limit)}
    return [events[number] for number in sorted(events)[-limit:]]


def runs_of(engine: Engine, machine: AnyMachine) -> list[Instance]:
    """Newest first. One that was turned away at the instance lock tells nothing about the one that works."""
    runs = engine.instances(machine, *machine.states)
    working = [run for run in runs if (run.state, run.context.get("step")) != ("exit1", 1)] or runs
    # A dead run is closed after its successor has started, so the last event does not order them.
    return sorted(working, key=lambda run: (not machine.states[run.state].final, run.event or 0), reverse=True)


def claims_on(engine: Engine, target: Target) -> Iterator[Instance]:
    """Every lock instance that exactly this path has ever had."""
    for partner in engine.instances(PARTNER, *PARTNER.states):
        for number in count(1):
            if not (claim := engine.instance(LOCK, instance_name(partner.name, number, target))).event:
                break
            yield claim
