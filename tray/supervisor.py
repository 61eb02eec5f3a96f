"""Drives the tray machine: starts or adopts a daemon, watches it, and restarts it."""

from contextlib import closing, suppress
from functools import partial

from loguru import logger

from runtime.eventlog.engine import Engine
from runtime.service.instance_lock import InstanceLock, lock_path
from runtime.service.log import TRAY_LOG, open_log
from runtime.service.loop import Loop, Role
from runtime.service.requests import ServiceRequest
from runtime.service.runs import Runs
from runtime.service.trigger_queue import QueuedTrigger, TriggerQueue
from runtime.system.errors import BachError, DatabaseUnavailable
from runtime.system.processes import pid_of, this_process
from runtime.torch.choice import choose_store
from statemachines.core import Facts
from statemachines.daemon import DAEMON
from statemachines.tray import TRAY, Activity, Effect, State, Trigger
from tray.daemon_process import DaemonProcess
from tray.display import Display
from tray.torch_reader import TorchReader
from tray.view import view_of

WATCH_SECONDS = 0.25
VIEW_SECONDS = 1.0
FAILURE_LIMIT = 5
FIRST_DELAY_SECONDS = 0.5
HEALTHY_SECONDS = 30
STOP_SECONDS = 8


_ROLE = Role(
    TRAY,
    lock_taken=Trigger.LOCK_TAKEN,
    lock_busy=Trigger.LOCK_BUSY,
    stop_asked=Trigger.STOP_ASKED,
    failed=Trigger.FAILED,
    inspected=Trigger.INSPECTED,
)


class Supervisor(Loop[State, Trigger]):
    """One run of the tray. It works the same with and without an icon."""

    def __init__(self, engine: Engine, triggers: TriggerQueue[Trigger], standby: bool, headless: bool) -> None:
        super().__init__(engine, _ROLE, InstanceLock(lock_path(TRAY.name)), triggers, WATCH_SECONDS)
        self._headless = headless
        self._daemons = Runs(self.engine, DAEMON, lock_path(DAEMON.name))
        self._daemon = DaemonProcess(self._daemons, "none", None)  # until one is started or adopted
        self._display = Display(triggers)
        self._torch_reader = TorchReader(self.settings, self.clock)
        self._torch = self.settings.torch
        self._failures = 0
        self._cause = ""
        self._moved_at = self._started_at = self._viewed_at = self.clock.monotonic()
        self.activities = {
            Activity.TAKE_LOCK: lambda: self.take_lock({"standby": standby}),
            Activity.START_BY_FORCE: lambda: self._find_or_start_daemon(standby=False),
            Activity.START_STANDING_BY: lambda: self._find_or_start_daemon(standby=True),
            Activity.WATCH_DAEMON: self._watch_daemon,
            Activity.AWAIT_EXIT: self._await_exit,
            Activity.AWAIT_RETRY: lambda: self._wait(FIRST_DELAY_SECONDS * 2 ** (self._failures - 1)),
            Activity.LOOK_FOR_DAEMON: self._find_daemon,
        }
        self.effects = {
            Effect.INITIALISE: self._initialise,
            Effect.ADOPT_DAEMON: self._adopt_daemon,
            Effect.ASK_FOR_TORCH: lambda _: self._daemon.ask(ServiceRequest.FORCE),
            Effect.STOP_DAEMON: lambda _: self._daemon.ask(ServiceRequest.STOP),
            Effect.KILL_DAEMON: self._kill_daemon,
            Effect.FORGET_FAILURES: lambda _: self._set_failures(0),
            Effect.COUNT_AS_FIRST: lambda _: self._set_failures(1),
            Effect.NOTIFY_HANDOVER: self._notify_handover,
            Effect.NOTIFY_STANDING_BY: self._notify_standing_by,
            Effect.NOTIFY_GIVING_UP: self._notify_giving_up,
            Effect.REPORT_FAILURE: self.report_failure,
        }

    def run(self) -> int:
        try:
            return super().run()
        finally:
            self._display.close()

    def step(self, queued: QueuedTrigger[Trigger] | None = None) -> bool:
        moved = super().step(queued)
        now = self.clock.monotonic()
        if moved:
            self._moved_at = now
            logger.info("Tray: {}", self.journal.state.name)
        if self._display.is_open and (moved or now - self._viewed_at >= VIEW_SECONDS):
            self._viewed_at = now
            holder = partial(self._torch_reader.holder, self._torch)
            self._display.show(view_of(self.engine, self.journal, self._daemon.run, self._cause, holder))
            self._database.close()
        return moved

    def _find_daemon(self) -> bool:
        """Reports a daemon that is running on this PC, and says whether there is one."""
        with suppress(DatabaseUnavailable):  # then a daemon of our own will say what is wrong
            if run := self._daemons.live():
                found = {"daemon": run.name, "daemon_process": run.context["process"], "store": run.context["store"]}
                return self.fire(Trigger.DAEMON_FOUND, found)
        return False

    def _find_or_start_daemon(self, standby: bool) -> None:
        if self._find_daemon():
            return
        self._daemon = DaemonProcess.start(self._daemons, standby, self._torch)
        self._started_at = self.clock.monotonic()
        self.fire(Trigger.DAEMON_STARTED, {"daemon": self._daemon.run})

    def _watch_daemon(self) -> bool:
        """Reports the daemon's end, and says whether it has ended."""
        if not self._daemon.has_ended():
            return False
        uptime = round(self.clock.monotonic() - self._started_at, 3)
        self._failures += 1
        facts = self._daemon.exit_report()
        self._cause = facts["cause"]
        logger.info("The daemon has ended. {}", self._cause)
        counts = {"uptime": uptime, "healthy": HEALTHY_SECONDS, "failures": self._failures, "limit": FAILURE_LIMIT}
        return self.fire(Trigger.DAEMON_EXITED, {**facts, **counts, "stands_by": self.settings.tray_stands_by})

    def _await_exit(self) -> None:
        if not self._watch_daemon():
            self._wait(STOP_SECONDS)

    def _wait(self, limit: float) -> None:
        self.fire(Trigger.WAITED, {"waited": round(self.clock.monotonic() - self._moved_at, 3), "limit": limit})

    def _initialise(self, _: Facts) -> None:
        open_log(self.settings, TRAY_LOG)
        logger.info("Tray started on {} (PID {})", self.settings.pc_name, pid_of(this_process()))
        self.close_dead_runs()
        if not self._headless:
            self._display.open()

    def _adopt_daemon(self, facts: Facts) -> None:
        self._daemon = DaemonProcess(self._daemons, facts["daemon"], facts["daemon_process"])
        self._started_at = self.clock.monotonic()
        self._daemon.tie_to_this_tray()
        logger.info("Adopted the running daemon (PID {})", pid_of(facts["daemon_process"]))
        self._torch = facts["store"]  # a successor on another store would hold a second torch
        with suppress(BachError), closing(choose_store(self.settings, self.clock)) as own:
            if own.name == self._torch:
                self._torch = self.settings.torch  # which has the password
            else:
                logger.warning("Its torch is {}, not {}; restarts will use its torch", self._torch, own.name)

    def _kill_daemon(self, _: Facts) -> None:
        logger.warning("The daemon has not stopped after {} s; killing it", STOP_SECONDS)
        self._daemon.kill()
        self._moved_at = self.clock.monotonic()

    def _set_failures(self, failures: int) -> None:
        self._failures = failures

    def _notify_handover(self, facts: Facts) -> None:
        self._notify("Torch handed over", f"{facts['holder'] or 'Another PC'} took the torch. bach has stopped here.")

    def _notify_standing_by(self, facts: Facts) -> None:
        self._notify("Torch handed over", f"{facts['holder'] or 'Another PC'} took the torch. This PC stands by.")

    def _notify_giving_up(self, facts: Facts) -> None:
        self._notify("Giving up on the daemon", f"It failed {facts['failures']} times in a row. {facts['cause']}")

    def _notify(self, title: str, text: str) -> None:
        logger.warning("{}: {}", title, text)
        self._display.notify(title, text)
