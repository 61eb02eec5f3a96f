"""Safe writes: changes to files that are locked, backed up, and either happen whole or not at all."""

import errno
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from runtime.history.comparing import choose_version, others_since
from runtime.history.file_state import LINK_MODE, FileState, write_state
from runtime.history.versions import History, Version, sha256
from runtime.locks.acquire import Acquirer, WantedLocks
from runtime.locks.claim import Claim
from runtime.locks.hold import Hold, ProcessHolds
from runtime.locks.renewal import Renewer
from runtime.partners.request import Request
from runtime.system.clock import Clock
from runtime.system.errors import BachError, ContentChanged, DatabaseUnavailable, explaining
from runtime.system.paths import Target
from runtime.system.text import mebibytes, one_line
from statemachines.lock import LockKind

WRITE_LIMIT = 256 * 2**20


@dataclass(frozen=True)
class Written:
    """A file as a safe write has left it."""

    path: str
    sha256: str | None
    """None if a restore has taken its creation back."""
    size: int


class _NewContent(NamedTuple):
    """What a change wants the file to hold."""

    content: bytes | None
    """None if it is to go."""
    mode: int | None = None
    """Its permissions, should the file not exist."""
    version: Version | None = None
    """Where it comes from, if that is history."""


def too_large(what: str) -> BachError:
    return BachError(
        f"{what} is larger than {mebibytes(WRITE_LIMIT)}, the limit for a safe write. Nothing was written.",
        "Write it with another program, under the lock: bach llm run FILE -- COMMAND",
    )


def read_content(target: Target, name: str) -> bytes | None:
    """None if there is no such file. Errors call it `name`."""
    with explaining(f"read {name}"), suppress(FileNotFoundError), open(target.path, "rb") as file:
        if os.fstat(file.fileno()).st_size > WRITE_LIMIT:
            raise too_large(name)
        return file.read()
    return None


class SafeWriter:
    """Makes the safe writes of one request."""

    def __init__(
        self,
        request: Request,
        acquirer: Acquirer,
        renewer: Renewer,
        holds: ProcessHolds,
        history: History,
        clock: Clock,
    ) -> None:
        self._request = request
        self._acquirer = acquirer
        self._renewer = renewer
        self._holds = holds
        self._history = history
        self._clock = clock

    def write(
        self,
        target: Target,
        content: bytes,
        if_match: str | None,
        timeout: float | None,
        check: Callable[[Claim], None] | None = None,
    ) -> Written:
        """`check` runs under the lock, and stops the write by raising."""
        if len(content) > WRITE_LIMIT:
            raise too_large("The content")
        if if_match is not None:
            if_match = if_match.strip().lower()
            if not re.fullmatch("[0-9a-f]{64}", if_match):
                raise BachError(
                    f'"{if_match[:80]}" is not a SHA-256 hash.', "Give the 64 hex digits of the file as you read it."
                )

        def checked() -> _NewContent:
            if if_match is not None:
                current = self._read(target)
                if current is None or sha256(current) != if_match:
                    raise self._changed(target, current)
            return _NewContent(content)

        return self._change(target, "write", timeout, checked, check)[0]

    def append(self, target: Target, content: bytes, timeout: float | None) -> Written:
        return self._change(target, "append", timeout, lambda: _NewContent((self._read(target) or b"") + content))[0]

    def note(self, target: Target, text: str, timeout: float | None) -> Written:
        """Appends a line with the time and the partner's name, ended as the file's last line is."""
        if not (line := one_line(text)):
            raise BachError("The note is empty.", "Give its text.")

        def with_note() -> _NewContent:
            old = self._read(target) or b""
            if b"\0" in old[:4096]:
                name = self._request.shown(target.path)
                raise BachError(f"{name} is not UTF-8 text.", "Save it as UTF-8, or note elsewhere.")
            end = b"\r\n" if old[: old.rfind(b"\n") + 1].endswith(b"\r\n") else b"\n"
            entry = f"[{datetime.fromtimestamp(self._clock.now()):%H:%M}] [{self._request.partner.capitalize()}] {line}"
            is_at_line_start = old in (b"", b"\xef\xbb\xbf") or old.endswith(b"\n")
            return _NewContent(old + (b"" if is_at_line_start else end) + entry.encode() + end)

        return self._change(target, "note", timeout, with_note)[0]

    def restore(self, target: Target, number: int | None, timeout: float | None) -> tuple[Written, Version]:
        def kept() -> _NewContent:
            version = choose_version(
                self._history, target, self._request.shown(target.path), number, self._read(target)
            )
            content, mode = self._history.content(version) if version.sha256 else (None, None)
            return _NewContent(content, mode, version)

        written, new = self._change(target, "restore", timeout, kept)
        assert new.version
        if others := others_since(self._history, target, new.version, self._request.partner):
            self._request.warn(
                f"That has dropped later changes to {self._request.shown(target.path)} by {' and '.join(others)}. "
                "They are in history. To take back one partner's changes and keep the others', use: "
                + self._request.suggest("bach undo PARTNER", "undo")
            )
        return written, new.version

    def _read(self, target: Target) -> bytes | None:
        return read_content(target, self._request.shown(target.path))

    def _changed(self, target: Target, current: bytes | None) -> ContentChanged:
        name = self._request.shown(target.path)
        if current is None:
            return ContentChanged(f"{name} does not exist. Nothing was written.", "Create it without a hash.")
        by = ""
        with suppress(DatabaseUnavailable):
            for newest in self._history.versions(target.path, limit=1):
                if newest.partner and newest.sha256 == sha256(current):
                    by = f" by {newest.partner}"
        return ContentChanged(
            f"{name} has been changed{by} since you read it. Nothing was written.",
            "Read it again, redo your change on that, and write with its new hash.",
        )

    def _change(
        self,
        target: Target,
        action: str,
        timeout: float | None,
        make: Callable[[], _NewContent],
        check: Callable[[Claim], None] | None = None,
    ) -> tuple[Written, _NewContent]:
        """The content is made before the backup, so that a refused change leaves even the `.bak` alone."""
        path = target.path
        new = _NewContent(b"")

        def prepare(hold: Hold) -> None:
            nonlocal new
            if os.path.exists(path) and not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, "the file is read-only")
            if check:
                check(hold.claims[0])
            new = make()
            if len(new.content or b"") > WRITE_LIMIT:
                raise too_large("The result")

        with explaining(f"write {self._request.shown(path)}"):
            if not os.path.isdir(target.lock_folder):
                self._make_folder(target, timeout, make)
            wanted = WantedLocks(LockKind.PROCESS, [target], timeout)
            with self._acquirer.bound_to_process(wanted, self._holds, before_backup=prepare, quietly=True) as hold:
                (claim,) = hold.claims
                # A file that exists keeps its permissions.
                mode = None if os.path.exists(path) and new.mode != LINK_MODE else new.mode
                state = None if new.content is None else FileState(new.content, mode)
                write_state(path, state, claim.token, confirm=lambda: self._renewer.refresh_or_raise(claim))
                hold.action = action
        if new.content is None:
            return Written(path, None, 0), new
        return Written(path, sha256(new.content), len(new.content)), new

    def _make_folder(self, target: Target, timeout: float | None, make: Callable[[], _NewContent]) -> None:
        """Under a lock of its own, so that the real one can have a file."""
        wanted = WantedLocks(LockKind.PROCESS, [target], timeout, backup=False)
        with self._acquirer.bound_to_process(wanted, self._holds, quietly=True):
            make()  # a change that is refused leaves no folder behind
            os.makedirs(target.lock_folder, exist_ok=True)
