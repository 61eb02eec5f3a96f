"""What a command would do to files, in the terms in which the guard judges it."""

from enum import StrEnum, auto
from typing import NamedTuple

from runtime.guard.file_versions import Side
from runtime.shell.actions import FileAction


class Harm(StrEnum):
    """What a command does to uncommitted work. Each value is the verb for it."""

    DISCARD = auto()
    OVERWRITE = auto()
    MOVE = auto()
    STASH = auto()
    COMMIT = auto()
    STAGE = auto()


class Taking(NamedTuple):
    """A command takes what one side of a file has and another lacks."""

    harm: Harm
    path: str
    base: Side
    top: Side
    narrower: str | None
    """The same for chosen files only, with `{}` in the place of their names."""
    is_untracked: bool = False
    """It would have to be added first."""


class Switch(NamedTuple):
    """A command gives a checkout another branch."""

    checkout: str
    options: tuple[str, ...]
    start: str | None
    """With these two, `git worktree add` gives a new checkout that branch instead."""


class Effects:
    """All that the parts of one command would do."""

    def __init__(self) -> None:
        self.file_actions: list[FileAction] = []
        self.written_by_git: set[str] = set()
        self.takings: list[Taking] = []
        self.switches: list[Switch] = []
