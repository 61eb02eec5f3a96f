"""Lets psutil's own macOS code run on Linux, by standing in for its C module. Import this before psutil.

The processes are real. `kernel` holds what a step of the clock changes on a Mac: the boot time, and the start that is
noted for a process which begins after the step.
"""

import importlib.metadata
import os
import subprocess  # noqa: F401  (it must be loaded as on Linux)
import sys
import types
from pathlib import Path

BOOT = 1_700_000_000.0


class Kernel(types.ModuleType):
    """The stand-in for `psutil._psutil_osx`. A constant that is not named here is its own name."""

    version = int(importlib.metadata.version("psutil").replace(".", ""))
    ZombieProcessError = type("ZombieProcessError", (Exception,), {})

    def __init__(self):
        super().__init__("psutil._psutil_osx")
        self.step = 0
        self.started_after_step = set()

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return name if name.isupper() else lambda *_: None

    def boot_time(self):
        return BOOT + self.step

    def pids(self):
        return [int(name) for name in os.listdir("/proc") if name.isdecimal()]

    def proc_kinfo_oneshot(self, pid):
        try:
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        except FileNotFoundError:
            raise ProcessLookupError from None
        start = BOOT + int(fields[19]) / 100 + (self.step if pid in self.started_after_step else 0)
        return (int(fields[1]), *[0] * 7, start, "SZOMB" if fields[0] == "Z" else "SRUN", "name")


kernel = sys.modules["psutil._psutil_osx"] = Kernel()
sys.platform = "darwin"
