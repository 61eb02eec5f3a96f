"""Tells which files the tests of a `find` command select, as far as names and types decide that."""

import os
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from runtime.shell.actions import PathTest
from runtime.shell.findings import UNKNOWN
from runtime.shell.limits import MAX_DEPTH


class _Entry(NamedTuple):
    """A file or folder as find comes to it."""

    spelling: str
    is_folder: bool
    depth: int


_Test = Callable[[_Entry], bool]


class _NotKnown(Exception):
    """A test asks for more than a name, a type or a depth."""


def selection(words: Sequence[str], start: str, start_path: str, with_folders: bool) -> PathTest | None:
    """The files that get to the action after these words. None if that cannot be told.

    `start` is the starting point as it was typed. `with_folders` also counts the files below a selected folder.
    """
    try:
        *earlier, last = _Parser(words).alternatives(0)
    except _NotKnown:
        return None

    def selects(file: str) -> bool:
        names = [name for name in file[len(start_path) :].split(os.sep) if name]
        for depth in range(0 if with_folders else len(names), len(names) + 1):
            spelling = "/".join([start.rstrip("/"), *names[:depth]])
            entry = _Entry(spelling, is_folder=depth < len(names), depth=depth)
            if last(entry) and not any(test(entry) for test in earlier):
                return True
        return False

    return selects


class _Parser:
    """Reads tests that are joined by `-a`, `-o`, `!` and brackets."""

    def __init__(self, words: Sequence[str]) -> None:
        self._waiting = list(reversed(words))

    def alternatives(self, depth: int) -> list[_Test]:
        """Up to the closing bracket, or the end."""
        groups: list[list[_Test]] = [[]]
        while self._waiting and (word := self._waiting.pop()) != ")":
            if word in ("-o", "-or"):
                groups.append([])
            elif word not in ("-a", "-and"):
                groups[-1].append(self._test(word, depth))
        return [_all_of(group) for group in groups]

    def _test(self, word: str, depth: int) -> _Test:
        if depth > MAX_DEPTH:
            raise _NotKnown
        if word == "(":
            tests = self.alternatives(depth + 1)
            return lambda entry: any(test(entry) for test in tests)
        if word in ("-print", "-depth", "-xdev", "-true"):
            return lambda entry: True
        if not self._waiting or UNKNOWN in (value := self._waiting.pop()):
            raise _NotKnown
        if word in ("!", "-not"):
            negated = self._test(value, depth + 1)
            return lambda entry: not negated(entry)
        return _valued_test(word, value)


def _all_of(tests: list[_Test]) -> _Test:
    return lambda entry: all(test(entry) for test in tests)


def _valued_test(name: str, value: str) -> _Test:
    if name == "-name":
        return lambda entry: fnmatchcase(entry.spelling.rpartition("/")[2], value)
    if name == "-iname":
        return lambda entry: fnmatchcase(entry.spelling.rpartition("/")[2].lower(), value.lower())
    if name in ("-path", "-wholename"):
        return lambda entry: fnmatchcase(entry.spelling, value)
    if name == "-type" and value in ("f", "d"):
        return lambda entry: entry.is_folder == (value == "d")
    if name == "-maxdepth" and value.isdecimal():
        return lambda entry: entry.depth <= int(value)
    if name == "-mindepth" and value.isdecimal():
        return lambda entry: entry.depth >= int(value)
    raise _NotKnown
