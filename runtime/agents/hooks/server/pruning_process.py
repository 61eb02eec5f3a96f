"""Prunes by age in a process of its own, so that the hook server stays small and answers hooks meanwhile."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from runtime.agents.hooks.server.lifecycle import start_detached
from runtime.config.settings import Settings
from runtime.system.atomic_files import put
from runtime.system.clock import Clock

if TYPE_CHECKING:
    import subprocess

_PRUNE = "from runtime.agents.hooks.server.pruning_job import prune; prune(float(sys.argv[2]))"


class PruningProcess:
    """Starts the process, and knows when this server or an earlier one last did."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._process: subprocess.Popen[bytes] | None = None
        self._started: float | None = None
        """Stands in for the time of the report where that cannot be written, as on a full disk."""

    def start(self, settings: Settings) -> None:
        self._started = self._clock.now()
        with suppress(OSError):
            put(settings.pruning_report, b"", like=0o600)
            self._process = start_detached(_PRUNE, str(settings.prune_after_days), dict(os.environ))

    def seconds_since_start(self, settings: Settings) -> float | None:
        """None if there has been none."""
        if self._process:
            self._process.poll()  # so that one which has ended leaves the list of processes
        started = self._started
        if started is None:
            with suppress(OSError):
                started = os.path.getmtime(settings.pruning_report)
        return None if started is None else round(self._clock.now() - started)
