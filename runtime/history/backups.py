"""What is kept before and after a locked change: history, and `<file>.bak`."""

import os
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Protocol

from runtime.history.file_state import CannotKeep, FileState, read_state
from runtime.history.origin import FOUND, Certainty, Origin, Via
from runtime.history.patient_reader import PatientReader
from runtime.history.versions import History, sha256
from runtime.locks.abandoned import AbandonedLock
from runtime.locks.claim import Claim
from runtime.partners.request import Request
from runtime.system import git, git_exclude
from runtime.system.atomic_files import put, remove
from runtime.system.clock import Clock
from runtime.system.errors import DatabaseUnavailable, explaining
from runtime.system.text import path_word
from statemachines.lock import LockKind


class Origins(Protocol):
    """What backups need of `runtime.changes`, which is built on history and so cannot be imported here."""

    def of_change(self, path: str, state: FileState | None) -> Origin:
        """For a state that has been found."""

    def of_holder(self, claim: Claim, action: str, state: FileState | None) -> Origin:
        """For the state that a lock leaves."""


class HistoryBackups:
    """Keeps files' contents around a locked change. What cannot be kept is warned of, and never stops the lock.

    `new_attribution` makes what names the authors, given the token of a lock that has only just been taken.
    """

    def __init__(
        self, history: History, clock: Clock, request: Request, new_attribution: Callable[[str | None], Origins]
    ) -> None:
        self._clock = clock
        self._new_attribution = new_attribution
        self._history = history
        self._warn = request.warn_once
        self._shown = request.shown

    def before(self, claims: Sequence[Claim], confirm: Callable[[Claim], None]) -> None:
        has_history = True
        origins = cache(partial(self._new_attribution, claims[0].token))
        for claim in [claim for claim in claims if not claim.target.is_folder]:
            path = claim.target.path
            try:
                snapshot = read_state(path)
            except CannotKeep as reason:
                self._warn(f"{self._shown(path)} {reason}, so it has no backup.")
                continue
            if has_history:
                has_history = self._record(path, snapshot, origins)
            # A .bak for every edit would litter the project.
            if snapshot and claim.is_beside and claim.kind is not LockKind.EDIT:
                try:
                    self._write_bak(claim, snapshot.content, has_history, partial(confirm, claim))
                except CannotKeep as reason:
                    kept = " The backup is in history." if has_history else ""
                    self._warn(f"{self._shown(path)}.bak {reason}, so it is left alone.{kept}")

    def after(self, claims: Sequence[Claim], action: str) -> None:
        origins = cache(partial(self._new_attribution, None))
        reader = PatientReader(self._clock)
        for claim in [claim for claim in claims if not claim.target.is_folder]:
            path = claim.target.path
            try:
                # A client runs its formatter hook at the same time as ours.
                state = reader.read(path) if claim.kind is LockKind.EDIT else read_state(path)
                if not self._record(path, state, origins, claim, action):
                    return
            except CannotKeep as reason:
                self._warn(f"{self._shown(path)} {reason}, so it has no backup.")

    def keep_content(self, path: str, content: bytes, partner: str | None) -> None:
        """Keeps a content that the file has had, and that an agent's client has seen."""
        origin = Origin(partner, "edited", Via.LEASE, Certainty.LIKELY) if partner else FOUND
        with suppress(OSError, DatabaseUnavailable):
            self._history.record(path, FileState(content, stat.S_IMODE(os.stat(path).st_mode)), origin)

    def version_before(self, lock: AbandonedLock) -> int | None:
        """The newest version that is not the holder's work under that lock, if it has a content."""
        with suppress(DatabaseUnavailable):
            for version in reversed(self._history.versions(lock.path)):
                is_the_holders = version.partner == lock.partner and version.at >= lock.since
                if not is_the_holders and version.action != "bak":
                    return version.id if version.sha256 else None
        return None

    def _record(
        self,
        path: str,
        snapshot: FileState | None,
        origins: Callable[[], Origins],
        left_by: Claim | None = None,
        action: str = "",
    ) -> bool:
        """False if history is out of order. One that is busy would keep each further file waiting as long.

        Most locks find their file as history has it, and then nobody is asked for an author.
        """
        try:
            newest = self._history.newest(path)
            if (newest.has_state(snapshot) if newest else snapshot is None) or not (newest or left_by):
                origin = FOUND
            elif left_by:
                origin = origins().of_holder(left_by, action, snapshot)
            else:
                origin = origins().of_change(path, snapshot)
            self._history.record(path, snapshot, origin)
        except DatabaseUnavailable as error:
            self._warn(f"Locks hold, but history keeps no changes just now. {error.cause} {error.remedy}")
            return False
        return True

    def _write_bak(self, claim: Claim, content: bytes, has_history: bool, confirm: Callable[[], None]) -> None:
        path = claim.target.path
        bak = f"{path}.bak"
        if os.path.lexists(bak) and (os.path.islink(bak) or not os.path.isfile(bak)):
            raise CannotKeep("is not a regular file")
        old = read_state(bak)
        listed = git.listed_files(path, bak)
        if listed and listed.get(bak) is git.Listing.TRACKED:
            raise CannotKeep("is tracked by git")
        if git_exclude.would_hide_another(bak):
            raise CannotKeep("is also the name of a file in another worktree, which git would no longer show")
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
        version = self._history.pin(path, foreign.content, foreign.mode or 0o600)
        if version is None:
            raise CannotKeep("was not written by bach, and history has no room for it")
        bak = self._shown(f"{path}.bak")
        self._warn(
            f"{bak} was not written by bach. Its content is kept for good; to get it back: "
            f"bach llm restore {path_word(bak)} --version {version}"
        )
