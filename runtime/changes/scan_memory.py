"""What the last scan of a checkout saw, by which the next one tells what to read again."""

import os
from collections.abc import Iterable, Mapping
from enum import StrEnum, auto
from typing import NamedTuple

from runtime.history.expiry import AGE_LIMIT_SECONDS
from runtime.history.origin import Origin
from runtime.history.versions import History
from runtime.system.paths import lineage, path_key

ABSENT = "absent"
"""The signature of a path that has no file."""


class Standing(StrEnum):
    """Why scans look at a file."""

    UNCOMMITTED = auto()
    IGNORED = auto()
    UNLISTED = auto()
    """It is clean or ignored, and git has not been asked which."""
    OUTSIDE = auto()
    """It is in no checkout, and an open command names it or a folder above it."""


class SeenFile(NamedTuple):
    """One file as a scan has left it."""

    signature: str | None
    """Its size, times and inode. None if it must be read again all the same."""
    version: int | None
    standing: Standing


class LastScan(NamedTuple):
    """When a checkout was last scanned."""

    head: str | None
    at: float
    last_version: int
    """The newest version of any file when that scan began."""


class FoundHeadMove(NamedTuple):
    """A move of HEAD from one commit to another, as a scan has found it."""

    at: float
    old: str
    new: str
    partner: str | None
    command: str | None


def scanned_folder_above(history: History, folder: str) -> str | None:
    """The nearest one that has been scanned, which may be the folder itself."""
    query = "SELECT 1 FROM scanned_checkouts WHERE checkout = ? AND head IS NULL"
    return next((each for each in lineage(folder) if history.database.rows(query, (path_key(each),))), None)


class ScanMemory:
    """The rows of one checkout."""

    def __init__(self, history: History, checkout: str) -> None:
        self._database = history.database
        self._key = path_key(checkout)
        self._prefix = os.path.join(self._key, "")

    def last_scan(self) -> LastScan | None:
        rows = self._database.rows(
            "SELECT head, at, last_version FROM scanned_checkouts WHERE checkout = ?", (self._key,)
        )
        return LastScan(*rows[0]) if rows else None

    def newest_version(self) -> int:
        ((number,),) = self._database.rows("SELECT ifnull(max(id), 0) FROM versions")
        return int(number)

    def files(self) -> dict[str, SeenFile]:
        """A file whose version has expired has no signature, so it is kept anew."""
        is_kept = "version IS NULL OR EXISTS (SELECT 1 FROM versions WHERE id = version)"
        query = f"SELECT path, iif({is_kept}, signature, NULL), version, standing FROM scanned_files WHERE checkout = ?"
        return {
            path: SeenFile(signature, version, Standing(standing))
            for path, signature, version, standing in self._database.rows(query, (self._key,))
        }

    def versioned_since(self, number: int) -> dict[str, int]:
        """The paths below the checkout that have a version after this one, each with its newest."""
        query = (
            "SELECT ifnull(spelling, path), max(id) FROM versions "
            "WHERE id > ? AND substr(path, 1, ?) = ? AND NOT pinned GROUP BY +path"
        )
        return dict(self._database.rows(query, (number, len(self._prefix), self._prefix)))

    def head_moves(self, since: float) -> list[FoundHeadMove]:
        """Oldest first."""
        query = "SELECT at, old, new, partner, command FROM head_moves WHERE checkout = ? AND at >= ? ORDER BY at"
        return [FoundHeadMove(*row) for row in self._database.rows(query, (self._key, since))]

    def note_files(self, files: Mapping[str, SeenFile]) -> None:
        with self._database:
            for path, seen in files.items():
                self._database.change("REPLACE INTO scanned_files VALUES (?, ?, ?, ?, ?)", (self._key, path, *seen))

    def forget_files(self, paths: Iterable[str]) -> None:
        with self._database:
            for path in paths:
                self._database.change("DELETE FROM scanned_files WHERE checkout = ? AND path = ?", (self._key, path))

    def note_scan(self, scan: LastScan) -> None:
        self._database.change("REPLACE INTO scanned_checkouts VALUES (?, ?, ?, ?)", (self._key, *scan))

    def note_head_move(self, at: float, old: str, new: str, origin: Origin) -> None:
        self._database.change("DELETE FROM head_moves WHERE at < ?", (at - AGE_LIMIT_SECONDS,))
        self._database.change(
            "INSERT INTO head_moves VALUES (?, ?, ?, ?, ?, ?, ?)",
            (self._key, at, old, new, origin.partner, origin.conversation, origin.command),
        )

    def forget_unvisited_checkouts(self, now: float) -> None:
        """Worktrees come and go."""
        old = "SELECT checkout FROM scanned_checkouts WHERE at < ?"
        with self._database:
            self._database.change(f"DELETE FROM scanned_files WHERE checkout IN ({old})", (now - AGE_LIMIT_SECONDS,))
            self._database.change("DELETE FROM scanned_checkouts WHERE at < ?", (now - AGE_LIMIT_SECONDS,))
