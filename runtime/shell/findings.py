"""A program's start as far as it is known, and the record of what a command's parts do to files."""

import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from runtime.shell.actions import FORCE_VARIABLE, Action, FileAction, FileEffect, PathTest
from runtime.shell.limits import MAX_DEPTH, MAX_SECONDS, MAX_STEPS, Unreadable

# Stands in a word for text that only running the command would tell. No real argument can hold this character.
UNKNOWN = "\0"

_NOT_FILES = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2")


class Call(NamedTuple):
    """One start of a program, with its words expanded. Any text in it may hold `UNKNOWN`."""

    words: Sequence[str]
    folder: str
    environment: Mapping[str, str]
    input_text: str | None = None
    """Its here-document."""
    input_file: str | None = None
    """The path after its `<`."""

    @property
    def arguments(self) -> Sequence[str]:
        return self.words[1:]


def absolute(word: str, folder: str) -> str:
    """The path that a word names in a folder, or `UNKNOWN`. It keeps `..`, whose meaning depends on links."""
    if sys.platform == "win32" and word.startswith("/"):
        # Git Bash spells C:\ as /c/. Where its other absolute paths lead depends on its installation.
        drive, _, rest = word[1:].partition("/")
        word = f"{drive.upper()}:/{rest}" if len(drive) == 1 else UNKNOWN
    path = os.path.join(folder, word)
    return UNKNOWN if UNKNOWN in path else path


def is_below(path: str, folders: Mapping[str, None] | set[str]) -> bool:
    """Whether the path is one of the folders, or inside one."""
    while path not in folders:
        path, below = os.path.dirname(path), path
        if path == below:
            return False
    return True


class Findings:
    """What the parts of one command were found to do so far, and how much work that took."""

    def __init__(self) -> None:
        # The dictionaries are sets that keep their order.
        self.written: dict[str, None] = {}
        self.removed: dict[str, None] = {}
        self.folders: dict[str, None] = {}
        self.read: dict[str, None] = {}
        self.actions: list[Action] = []
        self.is_forced = False
        self.has_unread_part = False
        self.may_take_long = False
        self.starts_background = False
        self.writing_parts = 0

        # The disk shows the state before the command. These tell later parts what earlier ones did to it.
        self.new_folders: set[str] = set()
        self.new_links: set[str] = set()

        self.deadline = time.monotonic() + MAX_SECONDS
        self._steps = 0
        self._depth = 0

    def step(self, count: int = 1) -> None:
        self._steps += count
        if self._steps > MAX_STEPS or time.monotonic() > self.deadline:
            raise Unreadable("too much work")

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.step()
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Unreadable("nested too deeply")
        try:
            yield
        finally:
            self._depth -= 1

    @contextmanager
    def branch(self, is_skipped: bool) -> Iterator[None]:
        """A part that is known not to run has no actions. Its paths are still named."""
        before = len(self.actions)
        yield
        if is_skipped:
            del self.actions[before:]

    def runs_in(self, folder: str) -> None:
        if folder != UNKNOWN:
            self.folders[folder] = None

    def not_read_only(self) -> None:
        """A part changes something, though perhaps no path worth naming, such as git's index."""
        self.writing_parts += 1

    def may_write_more(self) -> None:
        """A part that is soon over may write more than it names, as a formatter writes its cache."""
        self.not_read_only()
        self.has_unread_part = True

    def unread(self) -> None:
        """A part may write anywhere, and run for any time."""
        self.may_write_more()
        self.may_take_long = True

    def assigns(self, name: str, value: str) -> None:
        if name == FORCE_VARIABLE and value == "1":
            self.is_forced = True

    def reads(self, word: str, folder: str) -> None:
        """A part takes in a file's text."""
        self.step()
        path = absolute(word, folder)
        if path != UNKNOWN and os.path.isfile(path):
            self.read[os.path.realpath(path)] = None

    def act(self, effect: FileEffect, path: str | None, selects: PathTest | None = None) -> None:
        """A part is known to do this to a path that `write`, `replace` or `remove` has given."""
        if path is None:
            return
        if effect is FileEffect.OVERWRITE and path in self.read:  # as in `sed ... a > b && mv b a`
            effect = FileEffect.CHANGE
        self.actions.append(FileAction(effect, path, selects))

    def write(self, word: str, folder: str) -> str | None:
        """A part writes to a path, and through it if it is a link. Gives the path, if that is known."""
        if word not in _NOT_FILES and (path := self._path(word, folder)):
            return self._add(os.path.realpath(path))
        return None

    def write_file(self, word: str, folder: str, effect: FileEffect) -> None:
        """A part opens one file for writing, which fails on a folder."""
        if (path := self.write(word, folder)) and not os.path.isdir(path):
            self.act(effect, path)

    def replace(self, word: str, folder: str) -> str | None:
        """A part acts on the name itself, also if it is a link. Gives the path, if that is known."""
        path = self._path(word, folder)
        if path is None:
            return None
        above, name = os.path.split(path)
        if name in ("", ".", ".."):  # `link/` means the folder that the link leads to
            return self._add(os.path.realpath(path))
        return self._add(os.path.join(os.path.realpath(above), name))

    def remove(self, word: str, folder: str) -> str | None:
        """A part deletes a path or moves it away, with any ignored files in it."""
        if path := self.replace(word, folder):
            self.removed[path] = None
        return path

    def is_folder(self, word: str, folder: str) -> bool:
        """Whether a folder will be there when the present part runs."""
        path = absolute(word, folder)
        if path == UNKNOWN:
            return False
        path = os.path.realpath(path)
        return path in self.new_folders or (os.path.isdir(path) and not is_below(path, self.removed))

    def _path(self, word: str, folder: str) -> str | None:
        self.step()
        self.not_read_only()
        path = absolute(word, folder)
        if path == UNKNOWN:
            self.unread()
            return None
        return path if word else None

    def _add(self, path: str) -> str:
        if is_below(path, self.new_links):
            self.unread()
        self.written[path] = None
        return path
