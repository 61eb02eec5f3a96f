"""Tells from the file system's time stamps when a path changed."""

import os
from contextlib import suppress
from typing import NamedTuple

from runtime.system.paths import lineage

TICK_SECONDS = 0.02
"""A file's time comes from a coarser clock than ours."""
COARSEST_TICK_SECONDS = 2.0
"""Some file systems count time in steps of this length."""


class ChangeTime(NamedTuple):
    """When a path came to be as it is, as far as the disk tells."""

    earliest: float | None
    """None if it has no file."""
    latest: float
    """A folder that was moved brings its files along, and their own times stay as they were."""

    @property
    def moment(self) -> float:
        return self.earliest or self.latest

    def is_before(self, moment: float) -> bool:
        return is_surely_before(self.latest, moment)


def is_surely_before(stamp: float, moment: float) -> bool:
    """Whether a file's time stamp is before the moment, given how finely its file system counts."""
    return stamp < moment - (COARSEST_TICK_SECONDS if stamp.is_integer() else TICK_SECONDS)


def change_time(path: str, top: str) -> ChangeTime:
    """When the path last changed, or a folder between it and `top`. That is the checkout, which does not move."""
    times: list[float | None] = []
    for each in lineage(path):
        if len(each) <= len(top) and any(times):
            break
        try:
            status = os.lstat(each)
            times.append(status.st_ctime if os.name == "posix" else max(status.st_ctime, status.st_mtime))
        except OSError:
            times.append(None)
    return ChangeTime(times[0], max(time or 0.0 for time in times))


def has_arrived_since(path: str, top: str, moment: float) -> bool:
    """Whether it may have been made, removed or moved here since then. A new neighbour says nothing of that.

    A folder that is renamed gets a new change time and keeps its modification time. A new entry sets both.
    """
    time = change_time(path, top)
    if time.earliest is None:
        return not time.is_before(moment)
    arrivals = [time.earliest]
    for folder in [each for each in lineage(path)[1:] if len(each) > len(top)]:
        with suppress(OSError):
            status = os.lstat(folder)
            if status.st_ctime_ns > status.st_mtime_ns:
                arrivals.append(status.st_ctime)
    return not ChangeTime(time.earliest, max(arrivals)).is_before(moment)
