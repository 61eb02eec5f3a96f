"""Finds the instances that an explanation is about, and their events.

Each event names its instance's `previous` one, and following that chain costs the same in a log of any size.
"""

from collections.abc import Iterable, Iterator
from itertools import count, islice

from runtime.eventlog.engine import Engine, Instance
from runtime.eventlog.event import Event
from runtime.locks.claim import instance_name
from runtime.system.paths import Target
from statemachines import daemon, tray
from statemachines.core import AnyMachine
from statemachines.lock import LOCK
from statemachines.partner import PARTNER
from statemachines.partner import State as PartnerState


def newest(engine: Engine, instances: Iterable[Instance], limit: int) -> list[Event]:
    """The last events of all these instances together, oldest first."""
    last_moved = sorted(instances, key=lambda each: each.event or 0)[-limit:]
    events = {event.id: event for each in last_moved for event in islice(engine.backwards(each), limit)}
    return [events[number] for number in sorted(events)[-limit:]]


def runs_of(engine: Engine, machine: AnyMachine) -> list[Instance]:
    """The runs of the daemon or the tray, newest first. Those that were turned away count only if no other ran."""
    runs = engine.instances(machine, *machine.states)
    working = [run for run in runs if not _was_turned_away(run)] or runs
    # A dead run is closed after its successor has started, so the last event does not order them.
    return sorted(working, key=lambda run: (not machine.states[run.state].final, run.event or 0), reverse=True)


def _was_turned_away(run: Instance) -> bool:
    """Whether it failed in its first step, at the instance lock. That tells nothing about the run that works."""
    return run.state in (daemon.State.EXIT1, tray.State.EXIT1) and run.context.get("step") == 1


def claims_on(engine: Engine, target: Target) -> Iterator[Instance]:
    """Every lock instance that exactly this path has ever had."""
    for partner in engine.instances(PARTNER, *PartnerState):
        for number in count(1):
            claim = engine.instance(LOCK, instance_name(partner.name, number, target))
            if not claim.event:
                break
            yield claim


def claims_of(engine: Engine, partner: str, limit: int) -> list[Instance]:
    """The partner's lock instances that moved last, up to `limit` for each form of `instance_name`."""
    return engine.prefixed(LOCK, f"{partner}:", limit) + engine.prefixed(LOCK, f"{partner}#", limit)
