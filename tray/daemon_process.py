"""The daemon in the tray's charge, whether the tray started it or found it running."""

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
from tray.spawning import spawn_module


class DaemonProcess:
    def __init__(self, daemons: Runs, run: str, process: str | None) -> None:
        self.run = run
        self.requests = ServiceRequests(daemons.engine.settings, run)
        self._daemons = daemons
        self._process = process
        self._child: subprocess.Popen[bytes] | None = None
        self._complaints: IO[bytes] | None = None

    @classmethod
    def start(cls, daemons: Runs, standby: bool, torch: str) -> "DaemonProcess":
        """The tray names the run, so that the daemon is coupled to it from its first moment."""
        charge = cls(daemons, os.urandom(6).hex(), None)
        charge.couple()
        with explaining(f"start the daemon with {sys.executable}"):
            charge._complaints = tempfile.TemporaryFile()  # noqa: SIM115
            charge._child = spawn_module(
                ["runtime.daemon", "--run-id", charge.run, *["--standby"] * standby],
                {"BACH_TORCH": torch},  # not a flag, which everyone could read
                stderr=charge._complaints,
            )
        charge._process = identify(charge._child.pid)
        return charge

    def couple(self) -> None:
        self.requests.make(ServiceRequest.TRAY, this_process())

    def has_ended(self) -> bool:
        return self._child.poll() is not None if self._child else is_alive(self._process) is False

    def kill(self) -> None:
        with suppress(psutil.Error):
            if self._process and is_alive(self._process):
                psutil.Process(pid_of(self._process)).kill()

    def exit_report(self) -> Facts:
        """How it ended. Of a daemon that was adopted, only the event log can tell."""
        self.requests.clear()
        events = []
        with suppress(DatabaseUnavailable):
            events = self._daemons.last_events(self.run, 2)
        told = {key: value for event in reversed(events) for key, value in json.loads(event.facts).items()}
        logged_code = self._daemons.machine.states[events[0].dest].exit_code if events else None
        code = self._child.returncode if self._child else logged_code
        cause = told.get("cause") if logged_code else None
        if self._complaints:
            with self._complaints as file:
                file.seek(0)
                cause = " ".join(file.read().decode(errors="replace").splitlines()[-2:]) or cause
        return {
            "daemon": self.run,
            "code": code,
            "last_triggers": [event.trigger for event in events],
            "holder": told.get("holder"),
            "cause": cause or ("It was killed." if code is None or code < 0 else f"It exited with code {code}."),
        }
