"""Chooses the files that a scan reads: those that may have changed, as far as they fit within its limits."""

import os
import stat
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from runtime.changes.scan_memory import ABSENT
from runtime.history.file_state import FILE_LIMIT
from runtime.system.git import checkout_of
from runtime.system.paths import is_below_link, is_inside
from runtime.system.text import mebibytes

FILES_LIMIT = 10_000
BYTES_LIMIT = 256 * 2**20
BATCH_FILES = 200
BATCH_BYTES = 8 * 2**20
TOO_LARGE = f"a file may have {mebibytes(FILE_LIMIT)} at most"
NO_PROJECT = "a folder that is no project, such as the home folder, is never scanned"
OUT_OF_TIME = "the scan has run out of time, and the next goes on"


class LongScan(Exception):
    """A scan has found more to read than its caller allows, and has read none of it."""


class LeftOut(NamedTuple):
    """Files that a scan has not kept."""

    reason: str
    """Goes on from "since"."""
    paths: list[str]
    """Empty if they are not known one by one."""


class FileOnDisk(NamedTuple):
    """What `lstat` says of a path. Only a regular file or a link counts as there."""

    path: str
    signature: str
    size: int
    changed_at: float

    @classmethod
    def of(cls, path: str) -> "FileOnDisk":
        try:
            status = os.lstat(path)
        except OSError:
            return cls(path, ABSENT, 0, 0.0)
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
            return cls(path, ABSENT, 0, 0.0)
        signature = f"{status.st_size} {status.st_ino} {status.st_mode} {status.st_mtime_ns} {status.st_ctime_ns}"
        return cls(path, signature, status.st_size, max(status.st_mtime, status.st_ctime))


def smallest_folders_first(paths: list[str], checkout: str) -> list[str]:
    """Sorts the paths so that a limit leaves out a folder of data or of packages, and not the work beside it."""
    tops = {path: path[len(checkout) + 1 :].partition(os.sep)[0] for path in paths}
    sizes = Counter(tops.values())
    return sorted(tops, key=lambda path: (sizes[tops[path]], path.count(os.sep)))


def within_limits(paths: list[str]) -> tuple[list[FileOnDisk], list[LeftOut]]:
    """The files to read, and those left out: of too many paths the last, and of too many bytes the largest."""
    left_out = {f"a scan takes {FILES_LIMIT:,} uncommitted files at most": paths[FILES_LIMIT:]}
    files, total = [], 0
    is_link_or_below = cache(lambda folder: is_below_link(os.path.join(folder, "any")))
    found = [
        FileOnDisk(path, ABSENT, 0, 0.0) if is_link_or_below(os.path.dirname(path)) else FileOnDisk.of(path)
        for path in paths[:FILES_LIMIT]
    ]
    for file in sorted(found, key=lambda each: each.size):
        total += file.size
        if file.size > FILE_LIMIT:
            reason = TOO_LARGE
        elif total > BYTES_LIMIT:
            reason = f"uncommitted files may have {mebibytes(BYTES_LIMIT)} in all"
        elif not file.path.isascii() and file.path.encode(errors="replace").decode() != file.path:
            reason = "a name must be UTF-8"
        else:
            files.append(file)
            continue
        left_out.setdefault(reason, []).append(file.path)
    return files, [LeftOut(reason, names) for reason, names in left_out.items() if names]


def batches(files: list[FileOnDisk]) -> Iterator[list[FileOnDisk]]:
    """The files in groups that are small enough for the memory, and for one transaction."""
    batch: list[FileOnDisk] = []
    size = 0
    for file in files:
        batch.append(file)
        size += file.size
        if len(batch) >= BATCH_FILES or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class CheckoutBounds:
    """Tells whether a path is in a checkout, and neither in its `.git` nor in another repository inside it."""

    def __init__(self, checkout: str) -> None:
        self._checkout = checkout
        self._by_folder: dict[str, bool] = {}

    def __contains__(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if folder not in self._by_folder:
            is_in_checkout = is_inside(folder, self._checkout)
            inner = checkout_of(path) if is_in_checkout else None
            is_nested = inner is not None and len(inner) > len(self._checkout)
            self._by_folder[folder] = is_in_checkout and not is_nested and ".git" not in folder.split(os.sep)
        return self._by_folder[folder] and name != ".git"
