"""The files that an agent has read or changed, each as it last knew it. Like a heartbeat, that is no event."""

import os
from contextlib import suppress
from typing import NamedTuple

from runtime.changes.file_times import is_surely_before
from runtime.eventlog.engine import Engine
from runtime.partners.request import Request
from runtime.system.paths import Target
from runtime.workspace.read_tracker import KEPT_SECONDS, MISSING, fingerprint

WATCHED_FILES = 1000
"""So many, the last that it came to know, are looked at by each hook. Any other is when the agent edits it."""


class KnownFile(NamedTuple):
    """One file as an agent knows it."""

    path: str
    content: str
    """Its fingerprint."""
    signature: str | None
    """What the disk said of it at the last look. None if that proves nothing."""
    at: float
    is_quiet: bool = False
    """It changes by itself, as a log does. It is not looked at until the next prompt, or edit."""


def signature_of(path: str, now: float) -> str | None:
    """None if it is so new that it could change again within the same tick of its clock."""
    with suppress(OSError):
        status = os.stat(path)
        is_settled = is_surely_before(max(status.st_mtime, status.st_ctime), now)
        return f"{status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}" if is_settled else None
    return MISSING


class KnownFiles:
    """The rows of one caller."""

    def __init__(self, engine: Engine, request: Request) -> None:
        self._database = engine.database
        self._clock = engine.clock
        self._reader = request.caller.key

    def as_it_is(self, path: str) -> KnownFile:
        now = self._clock.now()
        signature = signature_of(path, now)  # first, so that a change in between is found by the next look
        return KnownFile(path, fingerprint(Target(path, False)) or MISSING, signature, now)

    def learn(self, paths: list[str]) -> None:
        """A file that it knows already stays as it knew it: to read a part shows nothing of the rest."""
        self.store([self.as_it_is(path) for path in paths if not self.among([path]) and os.path.isfile(path)])

    def store(self, files: list[KnownFile]) -> None:
        if files:
            with self._database:
                for file in files:
                    self._database.change("REPLACE INTO known_files VALUES (?, ?, ?, ?, ?, ?)", (self._reader, *file))

    def among(self, paths: list[str]) -> list[KnownFile]:
        return [file for path in paths for file in self._select("path = ?", path)]

    def perhaps_changed(self, with_quiet: bool) -> list[KnownFile]:
        now = self._clock.now()
        watched = self._select("is_quiet <= ? ORDER BY at DESC LIMIT ?", with_quiet, WATCHED_FILES)
        return [file for file in watched if file.signature is None or file.signature != signature_of(file.path, now)]

    def forget_old(self) -> None:
        self._database.change("DELETE FROM known_files WHERE at < ?", (self._clock.now() - KEPT_SECONDS,))

    def _select(self, condition: str, *values: object) -> list[KnownFile]:
        query = f"SELECT {', '.join(KnownFile._fields)} FROM known_files WHERE reader = ? AND {condition}"
        return [KnownFile(*row) for row in self._database.rows(query, (self._reader, *values))]
