"""What is kept before and after a locked change: history, and `<file>.bak`."""

import os
import stat
from collections.abc import Callable
from typing import NamedTuple

from runtime.errors import explaining
from runtime.staging import put
from runtime.text import mebibytes, shell_word
from runtime.workspace import git
from runtime.workspace.claim import Claim
from runtime.workspace.history import FILE_LIMIT, History, sha256
from runtime.workspace.paths import NO_SUCH_PLACE, shown


class _Snapshot(NamedTuple):
    content: bytes
    mode: int


class _CannotKeep(Exception):
    pass


def _snapshot(path: str) -> _Snapshot | None:
    """None if there is no file."""
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode):
            raise _CannotKeep("is not a regular file")
        if status.st_size > FILE_LIMIT:
            raise _CannotKeep(f"is larger than {mebibytes(FILE_LIMIT)}, the limit for history")
        with open(path, "rb") as file:
            return _Snapshot(file.read(), stat.S_IMODE(status.st_mode))
    except OSError as error:
        if error.errno in NO_SUCH_PLACE:
            return None
        raise _CannotKeep(f"cannot be read ({error.strerror})") from error


class Backups:
    def __init__(self, history: History, warn: Callable[[str], None]) -> None:
        self._history = history
        self._warn = warn

    def before(self, claim: Claim, author: str | None, confirm: Callable[[], None]) -> None:
        """`author` is the partner if it held the file already: then any change since is its own."""
        path = claim.target.path
        if claim.target.is_folder:
            return
        try:
            snapshot = self._record(path, author, "edited" if author else "found")
        except _CannotKeep as reason:
            self._warn(f"{shown(path)} {reason}, so it has no backup.")
            return
        if snapshot and claim.file and claim.call is None:  # a .bak for every edit would litter the project
            try:
                self._write_bak(claim, snapshot.content, confirm)
            except _CannotKeep as reason:
                self._warn(f"{shown(path)}.bak {reason}, so it is left alone. The backup is in history.")

    def after(self, claim: Claim, action: str) -> None:
        if not claim.target.is_folder:
            try:
                self._record(claim.target.path, claim.partner, action)
            except _CannotKeep as reason:
                self._warn(f"{shown(claim.target.path)} {reason}, so it has no backup.")

    def _record(self, path: str, partner: str | None, action: str) -> _Snapshot | None:
        snapshot = _snapshot(path)
        content, mode = snapshot or (None, None)
        self._history.record(path, content, mode, partner, action)
        return snapshot

    def _write_bak(self, claim: Claim, content: bytes, confirm: Callable[[], None]) -> None:
        path = claim.target.path
        bak = f"{path}.bak"
        old = _snapshot(bak)
        digests = [sha256(content), *([sha256(old.content)] if old else [])]
        foreign = old if old and not self._history.wrote_bak(path, digests[1]) else None
        tracked = git.is_tracked(bak)
        if tracked or (tracked is None and foreign):
            raise _CannotKeep("is tracked by git" if tracked else "may be tracked by git, which cannot be asked")
        if foreign:
            version = self._history.pin(path, *foreign)
            if version is None:
                raise _CannotKeep("was not written by bach, and history has no room for it")
            self._warn(
                f"{shown(bak)} was not written by bach. Its content is kept for good; to get it back: "
                f"bach llm restore {shell_word(shown(bak))} --version {version}"
            )
        self._history.note_bak(path, *digests)
        with explaining(f"write the backup {shown(bak)}"):
            put(bak, content, claim.token, like=path, confirm=confirm)
        git.hide(bak)
