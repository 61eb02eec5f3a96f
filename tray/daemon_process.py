"""The daemon that the tray supervises, whether the tray started it or found it running."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import IO

import psutil

from runtime.service.requests import ServiceRequest, ServiceRequests
from runtime.service.runs import Runs
from runtime.system.errors import DatabaseUnavailable, explaining
from runtime.system.processes import identify, is_alive, pid_of, this_process
from statemachines.core import Facts
from statemachines.daemon import DAEMON, State, Trigger
from tray.spawning import spawn_module


class DaemonProcess:
    """One run of the daemon, which the tray can ask, kill and learn the end of.

    `child` and `stderr` are given for a daemon that this tray started, and not for one that it adopted.
    """

    def __init__(
        self,
        daemons: Runs[State, Trigger],
        run: str,
        process: str | None,
        child: subprocess.Popen[bytes] | None = None,
        stderr: IO[bytes] | None = None,
    ) -> None:
        self.run = run
        self._requests = ServiceRequests(daemons.engine.settings, run)
        self._daemons = daemons
        self._process = process
        self._child = child
        self._stderr = stderr

    @classmethod
    def start(cls, daemons: Runs[State, Trigger], standby: bool, torch: str) -> "DaemonProcess":
        """Starts a daemon. The tray names the run, so that the daemon is tied to it from its first moment."""
        run = os.urandom(6).hex()
        cls(daemons, run, None).tie_to_this_tray()
        arguments = ["runtime.daemon", "--run-id", run]
        if standby:
            arguments.append("--standby")
        variables = {"BACH_TORCH": torch}  # not a flag, which everyone could read
        with explaining(f"start the daemon with {sys.executable}"):
            stderr = tempfile.TemporaryFile()  # noqa: SIM115
            child = spawn_module(arguments, variables, stderr=stderr)
        return cls(daemons, run, identify(child.pid), child, stderr)

    def tie_to_this_tray(self) -> None:
        """From now on the daemon ends when this process does."""
        self._requests.make(ServiceRequest.TRAY, this_process())

    def ask(self, request: ServiceRequest) -> None:
        self._requests.make(request)

    def has_ended(self) -> bool:
        return self._child.poll() is not None if self._child else is_alive(self._process) is False

    def kill(self) -> None:
        with suppress(psutil.Error):
            if self._process and is_alive(self._process):
                psutil.Process(pid_of(self._process)).kill()

    def exit_report(self) -> Facts:
        """How it ended. Of a daemon that was adopted, only the event log can tell."""
        self._requests.clear()
        events = []
        with suppress(DatabaseUnavailable):
            events = self._daemons.last_events(self.run, 2)
        logged_facts = {key: value for event in reversed(events) for key, value in json.loads(event.facts).items()}
        logged_code = DAEMON.states[events[0].dest].exit_code if events else None
        code = self._child.returncode if self._child else logged_code
        cause = logged_facts.get("cause") if logged_code else None
        if self._stderr:
            with self._stderr as file:
                file.seek(0)
                cause = " ".join(file.read().decode(errors="replace").splitlines()[-2:]) or cause
        return {
            "daemon": self.run,
            "code": code,
            "last_triggers": [event.trigger for event in events],
            "holder": logged_facts.get("holder"),
            "cause": cause or ("It was killed." if code is None or code < 0 else f"It exited with code {code}."),
        }
