"""Tells what a shell command will do to files, without running any of it.

It looks at the disk to resolve links and globs, so ask before the command runs. Programs are taken for what their
names say: aliases, functions from start-up files and programs named in git's settings are not seen.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from runtime.shell.actions import Action
from runtime.shell.calls import Script
from runtime.shell.findings import Call, Findings
from runtime.shell.walk import walk_call, walk_script


class Reading(NamedTuple):
    """What a command does to files. Paths are absolute, and a folder stands for all below it."""

    is_read_only: bool  # it certainly changes no file
    written: tuple[str, ...]  # what it visibly writes, creates, moves, removes or changes the mode of
    removed: tuple[str, ...]  # those of `written` that go away together with any git-ignored files in them
    folders: tuple[str, ...]  # where its parts run, as far as that is known
    has_unread_part: bool  # it may also write to places that are not in `written`
    starts_background: bool  # something that may write goes on after it returns
    actions: tuple[Action, ...] = ()  # what it is known to do, in order
    read: tuple[str, ...] = ()  # the files that it prints
    is_forced: bool = False  # its text sets BACH_FORCE=1
    may_take_long: bool = False  # it writes, and also sleeps or runs something unknown, such as the tests


UNREAD = Reading(
    is_read_only=False,
    written=(),
    removed=(),
    folders=(),
    has_unread_part=True,
    starts_background=False,
    may_take_long=True,
)


def read_command(text: str, folder: str, environment: Mapping[str, str]) -> Reading:
    """Reads the text that a POSIX shell is given in this folder. It never raises."""
    return _read(lambda findings: walk_script(Script(text, os.path.realpath(folder), environment), findings))


def read_words(words: Sequence[str], folder: str, environment: Mapping[str, str]) -> Reading:
    """Reads the start of a program without a shell, so nothing in the words is expanded. It never raises."""
    return _read(lambda findings: walk_call(Call(words, os.path.realpath(folder), environment), findings))


def read_powershell(text: str, folder: str, environment: Mapping[str, str]) -> Reading:
    """Reads the text that PowerShell is given in this folder. It never raises."""

    def walk(findings: Findings) -> None:
        from runtime.shell.powershell import walk_powershell  # only such a command pays for loading its grammar

        walk_powershell(text, os.path.realpath(folder), environment, findings)

    return _read(walk)


def _read(walk: Callable[[Findings], None]) -> Reading:
    findings = Findings()
    try:
        walk(findings)
    except Exception:  # also a tree of a shape that the walk does not expect: UNREAD is never wrong
        return UNREAD
    is_read_only = not findings.writing_parts
    return Reading(
        is_read_only=is_read_only,
        written=tuple(findings.written),
        removed=tuple(findings.removed),
        folders=tuple(findings.folders),
        has_unread_part=findings.has_unread_part,
        starts_background=findings.starts_background and not is_read_only,
        actions=tuple(findings.actions),
        read=tuple(findings.read),
        is_forced=findings.is_forced,
        may_take_long=findings.may_take_long and not is_read_only,
    )
