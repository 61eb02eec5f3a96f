"""The daemon's runs as other processes see them: which is live, which died, and how to stop one."""

import os
from contextlib import suppress

from runtime.errors import BachError, explaining
from runtime.eventlog.engine import Engine, Instance
from runtime.processes import is_alive, pid_of
from runtime.settings import Settings, make_private_folder
from statemachines.daemon import DAEMON

STOP_SECONDS = 15
_OPEN = tuple(state.name for state in DAEMON.states.values() if not state.final)


def live_run(engine: Engine, lock_file: str) -> Instance | None:
    runs = engine.instances(DAEMON, *_OPEN, lock_file=lock_file)
    return next((run for run in runs if is_alive(run.context["process"])), None)


def close_dead_runs(engine: Engine, lock_file: str) -> list[str]:
    """Called by the run that holds `lock_file`. Returns the runs that it found dead."""
    closed = []
    with engine.transaction(DAEMON):
        for run in engine.instances(DAEMON, *_OPEN):
            last = engine.event(run.event or 0)
            same_lock = run.context["lock_file"] == lock_file and bool(last and last.pc == engine.settings.pc_name)
            facts = {"alive": is_alive(run.context["process"]), "same_lock": same_lock}
            if engine.fire(DAEMON, run.name, "inspected", facts):
                closed.append(run.name)
    return closed


def has_ended(engine: Engine, run: str) -> bool:
    """Whether this is a run of this installation, and over."""
    instance = engine.instance(DAEMON, run)
    last = engine.event(instance.event or 0)
    return DAEMON.states[instance.state].final and bool(last and last.pc == engine.settings.pc_name)


class StopRequest:
    """A file rather than a signal: it is graceful on Windows too, and cannot hit a reused PID."""

    def __init__(self, settings: Settings, run: str) -> None:
        self._path = settings.data(f"stop-{run}")

    def make(self) -> None:
        with explaining(f"write {self._path}"):
            make_private_folder(os.path.dirname(self._path))
            open(self._path, "wb").close()

    def stands(self) -> bool:
        return os.path.exists(self._path)

    def clear(self) -> None:
        with suppress(OSError):
            os.unlink(self._path)


def stop_run(engine: Engine, run: Instance) -> None:
    request = StopRequest(engine.settings, run.name)
    request.make()
    deadline = engine.clock.monotonic() + STOP_SECONDS
    while is_alive(run.context["process"]):
        if engine.clock.monotonic() > deadline:
            raise BachError(
                f"The daemon (PID {pid_of(run.context['process'])}) has not stopped after {STOP_SECONDS} s.",
                "It may be suspended. The request stands; resume it, or end it by its PID.",
            )
        engine.clock.sleep(0.02)
    request.clear()
