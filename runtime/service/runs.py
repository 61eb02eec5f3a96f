"""The runs of the daemon or the tray as other processes see them: which is live, and how each ended."""

import os
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Generic

from runtime.eventlog.engine import Engine, Instance
from runtime.eventlog.event import Event
from runtime.service.instance_lock import lock_path
from runtime.service.requests import ServiceRequest, ServiceRequests
from runtime.system.errors import BachError
from runtime.system.processes import is_alive, pid_of
from statemachines.core import AnyMachine, Machine, StateT, TriggerT
from statemachines.daemon import DAEMON, State

STOP_SECONDS = 15


def torch_here_since(engine: Engine) -> float | None:
    """When a live daemon that uses this database took the torch, or None if none holds it."""
    holders = engine.instances(DAEMON, State.TORCH_HELD)
    return max((run.beat for run in holders if is_alive(run.context["process"])), default=None)


def is_exchanging(engine: Engine) -> bool:
    """Whether a live daemon that uses this database exchanges mail with other PCs."""
    runs = engine.instances(DAEMON, *(state.name for state in DAEMON.states.values() if not state.final))
    return any(run.context.get("exchanges") and is_alive(run.context["process"]) for run in runs)


def is_held_by_another_run_here(engine: Engine) -> bool:
    """Whether a second daemon uses this database, and holds the torch. The inbox and outbox are then that one's."""
    holders = engine.instances(DAEMON, State.TORCH_HELD, State.UNSURE)
    return any(run.name != engine.run and is_alive(run.context["process"]) for run in holders)


def is_standing_by_here(engine: Engine) -> bool:
    """Whether a live daemon that uses this database waits for the torch."""
    return any(is_alive(run.context["process"]) for run in engine.instances(DAEMON, State.STANDBY))


def live_run(engine: Engine, machine: AnyMachine) -> Instance | None:
    """This PC's running daemon or tray. Looking creates no database, and leaves none open."""
    if not os.path.exists(engine.settings.database):
        return None
    with closing(engine.database):
        return Runs(engine, machine, lock_path(machine.name)).live()


def stop_run(engine: Engine, machine: AnyMachine, run: Instance) -> None:
    """Asks a live run to stop, and waits until its process has ended."""
    process = run.context["process"]
    requests = ServiceRequests(engine.settings, run.name)
    requests.make(ServiceRequest.STOP)
    deadline = engine.clock.monotonic() + STOP_SECONDS
    while is_alive(process):
        if engine.clock.monotonic() > deadline:
            raise BachError(
                f"The {machine.name} (PID {pid_of(process)}) has not stopped after {STOP_SECONDS} s.",
                "It may be suspended. The request stands; resume it, or end it by its PID.",
            )
        engine.clock.sleep(0.02)
    requests.clear()


@dataclass(frozen=True)
class Runs(Generic[StateT, TriggerT]):
    """The runs of one machine in the event log. `lock_file` tells this PC's from others in the same database."""

    engine: Engine
    machine: Machine[StateT, TriggerT]
    lock_file: str

    def live(self) -> Instance | None:
        runs = (run for run in self._open_runs() if run.context["lock_file"] == self.lock_file)
        return next((run for run in runs if is_alive(run.context["process"])), None)

    def close_dead(self, inspected: TriggerT) -> list[str]:
        """Fires `inspected` at every other open run, and returns the dead ones. The caller holds the lock file."""
        closed = []
        with self.engine.transaction(self.machine):
            for run in self._open_runs():
                pc = self._pc_of(run)
                same_lock = run.context["lock_file"] == self.lock_file and pc == self.engine.settings.pc_name
                facts = {"alive": is_alive(run.context["process"]), "same_lock": same_lock, "run_pc": pc}
                if run.name != self.engine.run and self.engine.fire(self.machine, run.name, inspected, facts):
                    closed.append(run.name)
        for name in closed:
            ServiceRequests(self.engine.settings, name).clear()
        return closed

    def has_ended(self, name: str) -> bool:
        """Whether this is a run of this installation, and over."""
        run = self.engine.instance(self.machine, name)
        return self.machine.states[run.state].final and self._pc_of(run) == self.engine.settings.pc_name

    def last_events(self, name: str, count: int) -> list[Event]:
        """The last events of a run, newest first."""
        return list(islice(self.engine.backwards(self.engine.instance(self.machine, name)), count))

    def _open_runs(self) -> list[Instance]:
        return self.engine.instances(self.machine, *(s.name for s in self.machine.states.values() if not s.final))

    def _pc_of(self, run: Instance) -> str | None:
        """The PC that has written the run's last event."""
        last = self.engine.event(run.event or 0)
        return last.pc if last else None
