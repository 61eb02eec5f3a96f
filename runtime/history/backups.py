"""What is kept before and after a locked change: history, and `<file>.bak`."""

import os
import stat
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from functools import partial

from runtime.history.file_state import CannotKeep, FileState, read_state
from runtime.history.origin import Origin
from runtime.history.versions import History, sha256
from runtime.locks.abandoned import AbandonedLock
from runtime.locks.claim import Claim
from runtime.partners.request import Request
from runtime.system import git, git_exclude
from runtime.system.atomic_files import put, remove
from runtime.system.errors import DatabaseUnavailable, explaining
from runtime.system.text import shell_word
from statemachines.lock import LockKind


class HistoryBackups:
    """Keeps files' contents around a locked change. What cannot be kept is warned of, and never stops the lock."""

    def __init__(self, history: History, request: Request) -> None:
        self._history = history
        self._warn = request.warn_once
        self._shown = request.shown

    def before(self, claims: Sequence[Claim], held_already: Container[str], confirm: Callable[[Claim], None]) -> None:
        """`held_already` has the keys of files that the partner held before: any change since then is its own."""
        has_history = True
        for claim in [claim for claim in claims if not claim.target.is_folder]:
            path = claim.target.path
            try:
                snapshot = read_state(path)
            except CannotKeep as reason:
                self._warn(f"{self._shown(path)} {reason}, so it has no backup.")
                continue
            if has_history and claim.target.key in held_already:
                has_history = self._record(path, snapshot, claim.partner, "edited")
            elif has_history:
                has_history = self._record(path, snapshot, None, "found")
            # A .bak for every edit would litter the project.
            if snapshot and claim.file and claim.kind is not LockKind.EDIT:
                try:
                    self._write_bak(claim, snapshot.content, has_history, partial(confirm, claim))
                except CannotKeep as reason:
                    kept = " The backup is in history." if has_history else ""
                    self._warn(f"{self._shown(path)}.bak {reason}, so it is left alone.{kept}")

    def after(self, claims: Sequence[Claim], action: str) -> None:
        for claim in claims:
            path = claim.target.path
            try:
                if not claim.target.is_folder and not self._record(path, read_state(path), claim.partner, action):
                    return
            except CannotKeep as reason:
                self._warn(f"{self._shown(path)} {reason}, so it has no backup.")

    def keep_content(self, path: str, content: bytes, partner: str | None) -> None:
        """Keeps a content that the file has had, and that an agent's client has seen."""
        with suppress(OSError):
            snapshot = FileState(content, stat.S_IMODE(os.stat(path).st_mode))
            self._record(path, snapshot, partner, "edited" if partner else "found")

    def version_before(self, lock: AbandonedLock) -> int | None:
        """The newest version that is not the holder's work under that lock, if it has a content."""
        with suppress(DatabaseUnavailable):
            for version in reversed(self._history.versions(lock.path)):
                is_the_holders = version.partner == lock.partner and version.at >= lock.since
                if not is_the_holders and version.action != "bak":
                    return version.id if version.sha256 else None
        return None

    def _record(self, path: str, snapshot: FileState | None, partner: str | None, action: str) -> bool:
        """False if history is out of order. One that is busy would keep each further file waiting as long."""
        try:
            self._history.record(path, snapshot, Origin(partner, action))
        except DatabaseUnavailable as error:
            self._warn(f"Locks hold, but history keeps no changes just now. {error.cause} {error.remedy}")
            return False
        return True

    def _write_bak(self, claim: Claim, content: bytes, has_history: bool, confirm: Callable[[], None]) -> None:
        path = claim.target.path
        bak = f"{path}.bak"
        old = read_state(bak)
        listed = git.listed_files(path, bak)
        if listed and listed.get(bak) is git.Listing.TRACKED:
            raise CannotKeep("is tracked by git")
        try:
            foreign = old if old and not (has_history and self._history.wrote_bak(path, sha256(old.content))) else None
            if listed is None and foreign:
                raise CannotKeep("may be tracked by git, which cannot be asked")
            if listed is None or path not in listed:
                # What git ignores is often a secret, and tools that read .gitignore would publish a copy.
                if old and not foreign:
                    self._remove_bak(bak)
                return
            if foreign:
                self._pin(path, foreign, has_history)
            if has_history:
                self._history.note_bak(path, sha256(content), sha256(old.content if old else content))
        except DatabaseUnavailable as error:
            raise CannotKeep(f"cannot be looked up in history ({error.cause.rstrip('.')})") from error
        with explaining(f"write the backup {self._shown(bak)}"):
            put(bak, content, claim.token, like=path, confirm=confirm)
        git_exclude.hide(bak)

    def _remove_bak(self, bak: str) -> None:
        with explaining(f"remove the backup {self._shown(bak)}"):
            remove(bak)
        git_exclude.unhide(bak)

    def _pin(self, path: str, foreign: FileState, has_history: bool) -> None:
        if not has_history:
            raise CannotKeep("may be your own, which only history can tell")
        version = self._history.pin(path, *foreign)
        if version is None:
            raise CannotKeep("was not written by bach, and history has no room for it")
        bak = self._shown(f"{path}.bak")
        self._warn(
            f"{bak} was not written by bach. Its content is kept for good; to get it back: "
            f"bach llm restore {shell_word(bak)} --version {version}"
        )
