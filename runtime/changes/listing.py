"""Describes selected changes: one by one with their lines counted, or together as a patch."""

import os
from dataclasses import dataclass
from functools import cache

from runtime.changes.commands import Commands
from runtime.changes.file_history import FileHistory, by_file
from runtime.changes.patches import git_patch
from runtime.changes.scan_memory import ScanMemory
from runtime.history.diffs import line_counts
from runtime.history.versions import History, Record
from runtime.system.paths import is_inside
from runtime.system.place import Place, place_of


@dataclass(frozen=True)
class Change:
    """One file's step from one state to the next, and who made it."""

    id: int
    """Also the id of the version that it led to."""
    at: float
    """Seconds since the epoch."""
    partner: str | None
    """None if it was made outside bach, or its author is unclear."""
    path: str
    kind: str
    """created, modified, deleted, or mode if only its permissions changed"""
    via: str
    """edit, write, shell, formatter, lease, undo or outside"""
    certainty: str | None
    """certain, likely or unclear. None outside bach."""
    candidates: tuple[str, ...]
    """The partners who may have made an unclear change."""
    added: int | None
    """Lines. None, like `removed`, for a binary file."""
    removed: int | None
    conversation: str | None
    turn: float | None
    """When the conversation's turn began."""
    task: str | None
    command: str | None
    """The text of the shell command."""
    undone: bool


@dataclass(frozen=True)
class HeadMove:
    """A commit, switch, pull or the like. Files that went from one commit's content to another's are no changes."""

    at: float
    checkout: str
    old: str
    new: str
    partner: str | None
    """Whose command was running, if only one agent's was."""
    command: str | None


def describe(history: History, commands: Commands, records: list[Record]) -> list[Change]:
    """The records as changes, oldest first. It reads file by file, so that each content is unpacked once."""
    text_of = cache(commands.text_of)
    changes = []
    for path, own in by_file(records).items():
        file = FileHistory(history, path)
        undone = file.undone_ids()
        for record in own:
            before = file.before(record)
            old, new = history.state(before) if before else None, history.state(record)
            added, removed = line_counts(old.content if old else b"", new.content if new else b"") or (None, None)
            origin, version = record.origin, record.version
            changes.append(
                Change(
                    id=record.id,
                    at=record.at,
                    partner=origin.partner,
                    path=record.path,
                    kind=kind_of_change(before.sha256 if before else None, record.sha256),
                    via=version.via,
                    certainty=version.certainty,
                    candidates=origin.candidates,
                    added=added,
                    removed=removed,
                    conversation=origin.conversation,
                    turn=origin.turn,
                    task=origin.task,
                    command=text_of(origin.command) if origin.command else None,
                    undone=record.id in undone,
                )
            )
    return sorted(changes, key=lambda change: change.id)


def kind_of_change(old_sha256: str | None, new_sha256: str | None) -> str:
    if old_sha256 is None:
        return "created"
    if new_sha256 is None:
        return "deleted"
    return "mode" if old_sha256 == new_sha256 else "modified"


def head_moves(history: History, commands: Commands, checkout: str, since: float | None) -> list[HeadMove]:
    return [
        HeadMove(at, checkout, old, new, partner, commands.text_of(command) if command else None)
        for at, old, new, partner, command in ScanMemory(history, checkout).head_moves(since or 0)
    ]


def patch_of(history: History, records: list[Record], place: Place) -> tuple[bytes, list[str]]:
    """From the files without these changes to the files as they are. Also returns the paths that are not exact.

    Where later work overlaps, it goes from before the first change to after the last, with all that came between.
    """
    parts, inexact = [], []
    for path, own in sorted(by_file(records).items()):
        file = FileHistory(history, path)
        reversal = file.lines().without([record.id for record in own])
        old, new = reversal.state, history.state(file.records[-1])
        if reversal.conflicts:
            before = file.before(own[0])
            old, new = history.state(before) if before else None, history.state(own[-1])
            inexact.append(path)
        parts.append(git_patch(_name_in_patch(path, place), old, new))
    return b"".join(parts), inexact


def _name_in_patch(path: str, place: Place) -> str:
    """From the top of the checkout that has the file, which may be another worktree."""
    own = place_of(os.path.dirname(path))
    is_plain_part = not own.is_repository and is_inside(path, place.checkout)
    return os.path.relpath(path, place.checkout if is_plain_part else own.checkout).replace(os.sep, "/")
