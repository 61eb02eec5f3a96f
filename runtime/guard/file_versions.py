"""Reads files as the last commit, the index or the disk has them, in whichever checkouts they lie."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto

from runtime.changes.git_files import GitFiles
from runtime.changes.plain_files import has_name_of_output, is_generated
from runtime.history.file_state import CannotKeep, FileState, read_state
from runtime.system.clock import Clock
from runtime.system.paths import lineage
from runtime.system.place import place_of

BATCH_FILES = 200


class Side(Enum):
    """Where a file's content is taken from."""

    HEAD = auto()
    INDEX = auto()
    DISK = auto()


class FileBatch:
    """A few files of one checkout, or of none. Git is asked about all of them at once, and only when needed."""

    def __init__(self, checkout: str | None, paths: list[str], seconds: float) -> None:
        self.paths = paths
        self._checkout = checkout
        self._git = GitFiles(checkout, seconds) if checkout else None
        self._states: dict[Side, dict[str, FileState]] = {}
        self._ignored: set[str] | None = None

    def state(self, path: str, side: Side) -> FileState | None:
        """The file as that side has it. None if it has none, or one that is too large for history."""
        if side is Side.DISK:
            with suppress(CannotKeep):
                return read_state(path)
            return None
        if self._git is None:
            return None
        if side not in self._states:
            blobs = self._git.in_commit("HEAD", self.paths) if side is Side.HEAD else self._git.in_index(self.paths)
            self._states[side] = self._git.states(blobs)
        return self._states[side].get(path)

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores it, or it is a log or in a cache, which git lists where nobody has told it not to."""
        if self._ignored is None:
            self._ignored = self._git.ignored_among(self.paths) if self._git else set()
        folders = [folder for folder in lineage(path)[1:] if len(folder) > len(self._checkout or "")]
        return path in self._ignored or has_name_of_output(path) or any(map(is_generated, folders))


def batches_of(paths: Iterable[str], clock: Clock, deadline: float) -> Iterator[FileBatch]:
    """The files in batches of one checkout each, until the deadline. The first comes in any case."""
    by_folder: dict[str, list[str]] = {}
    for path in paths:
        by_folder.setdefault(os.path.dirname(path), []).append(path)
    by_checkout: dict[str | None, list[str]] = {}
    for folder, files in by_folder.items():
        place = place_of(folder)
        by_checkout.setdefault(place.checkout if place.is_repository else None, []).extend(files)
    for checkout, files in by_checkout.items():
        for start in range(0, len(files), BATCH_FILES):
            yield FileBatch(checkout, files[start : start + BATCH_FILES], max(0.5, deadline - clock.monotonic()))
            if clock.monotonic() > deadline:
                return
