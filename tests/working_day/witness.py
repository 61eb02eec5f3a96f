"""Knows who has really changed what, by reading every file after each round of moves. It imports nothing of bach.

Each piece of work has a mark in it, a word such as `gemini_12`, by which it can be found at the end of the day.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

PERSON = "person"
_MARK = re.compile(rb"\b(?:claude|gemini|codex|copilot|person)_\d+\b")
_NOBODYS_WORK = (".git", ".ruff_cache", "__pycache__")


class RealChange(NamedTuple):
    path: Path
    author: str
    before: bytes | None
    after: bytes | None
    """None, like `before`, where there is no file."""


def marks_in(content):
    return {mark.decode() for mark in _MARK.findall(content or b"")}


def author_of(mark):
    return mark.partition("_")[0]


class Witness:
    def __init__(self, *checkouts):
        self._checkouts = checkouts
        self.files = self._read_files()
        self.changes = []
        self.marks = set().union(*map(marks_in, self.files.values()))
        """All that have ever been in a file."""

    def look(self, writers):
        """Notes and returns the changes since the last look. `writers` gives those who were to write a path."""
        before, self.files = self.files, self._read_files()
        changes = []
        for path in sorted(before.keys() | self.files.keys()):
            old, new = before.get(path), self.files.get(path)
            if old != new:
                names = writers(path)
                assert names, f"{path} has changed, and nobody was to change it"
                changes += [RealChange(path, *names, old, new)] if len(names) == 1 else _in_turn(path, old, new)
                self.marks |= marks_in(new)
        self.changes += changes
        return changes

    def _read_files(self):
        files = {}
        for checkout in self._checkouts:
            for folder, folders, names in os.walk(checkout):
                folders[:] = [name for name in folders if name not in _NOBODYS_WORK]
                for name in names:
                    if name not in _NOBODYS_WORK and not name.endswith("_presence"):
                        files[Path(folder, name)] = Path(folder, name).read_bytes()
        return files


def _in_turn(path, old, new):
    """Several have each put a marked line right below the file's first, so the latest is on top."""
    changes = []
    while new != old:
        first, latest, *rest = new.splitlines(keepends=True)
        (mark,) = marks_in(latest) - marks_in(old)
        earlier = b"".join([first, *rest])
        changes.insert(0, RealChange(path, author_of(mark), earlier, new))
        new = earlier
    return changes
