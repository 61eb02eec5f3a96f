"""Finds the instances that an explanation is about, and their events.

Each event names its instance's `previous` one, and following that chain costs the same in a log of any size.
"""

from collections.abc import Iterable
from itertools import islice

from runtime.eventlog.engine import Engine, Instance
from runtime.eventlog.event import Event
from statemachines import daemon, tray
from statemachines.core import AnyMachine


def newest(engine: Engine, instances: Iterable[Instance], limit: int, more: Iterable[Event] = ()) -> list[Event]:
    """The last events of all these instances and of `more` together, oldest first."""
    last_moved = sorted(instances, key=lambda each: each.event or 0)[-limit:]
    events = {event.id: event for each in last_moved for event in islice(engine.backwards(each), limit)}
    events |= {event.id: event for event in more}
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
