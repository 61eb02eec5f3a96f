"""A time of day that can be set for all Python processes of a soak, while the machine's own clock stays as it is.

The steps stand in a file. A process that has called `install` adds them to `time.time()`, and to a file's times those
that came before the file was stamped, as the kernel would have. The monotonic clock is left alone, as by a real step.
"""

import os
import time
from bisect import bisect
from itertools import accumulate
from typing import NamedTuple

NOTICE_SECONDS = 0.05
"""A step is written this long before it holds, so that no process sees a time that another would call different."""
_TIMES = ("st_atime", "st_mtime", "st_ctime")
_OTHER_FIELDS = ("st_blksize", "st_blocks", "st_rdev")
_real_time_ns = time.time_ns
_real_stats = {"stat": os.stat, "lstat": os.lstat, "fstat": os.fstat}


def step(path, seconds):
    """Sets the clock forward, or with a negative number back."""
    line = f"{_real_time_ns() + round(NOTICE_SECONDS * 1e9)} {round(seconds * 1e9)}"
    with open(path, "a") as file:
        file.write(f"{line:63}\n")  # a line that lay across two pages of the file could be read in half
    time.sleep(NOTICE_SECONDS)


def install(path):
    """It may be called again, as it is by a `.pth` file: Python reads those twice."""
    steps = _StepFile(path)
    time.time = lambda: steps.current().shifted(_real_time_ns()) / 1e9
    time.time_ns = lambda: steps.current().shifted(_real_time_ns())
    for name, real_stat in _real_stats.items():
        setattr(os, name, _with_shifted_times(real_stat, steps))


class _Steps(NamedTuple):
    """All steps so far, in nanoseconds."""

    moments: list[int]
    """By the real clock."""
    offsets: list[int]
    """Before the first step, and after each."""
    file_size: int

    def shifted(self, real_ns):
        return real_ns + self.offsets[bisect(self.moments, real_ns)]


class _StepFile:
    """Reads the file anew when it has grown."""

    def __init__(self, path):
        self._file = os.open(path, os.O_RDONLY)
        self._steps = _Steps([], [0], 0)

    def current(self):
        if (size := os.lseek(self._file, 0, os.SEEK_END)) != self._steps.file_size:
            numbers = list(map(int, os.pread(self._file, size, 0).split()))
            self._steps = _Steps(numbers[0::2], [0, *accumulate(numbers[1::2])], size)
        return self._steps


def _with_shifted_times(real_stat, step_file):
    def stat(*arguments, **options):
        real, steps = real_stat(*arguments, **options), step_file.current()
        fields = {name: getattr(real, name) for name in _OTHER_FIELDS}
        for name in _TIMES:
            fields[f"{name}_ns"] = steps.shifted(getattr(real, f"{name}_ns"))
            fields[name] = fields[f"{name}_ns"] / 1e9
        return os.stat_result((*real[:7], *(int(fields[name]) for name in _TIMES)), fields)

    return stat
