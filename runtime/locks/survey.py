"""Lists locks and waiters for display, from the database and the lock files together."""

from dataclasses import dataclass

from runtime.locks.claim import Claim
from runtime.locks.claim_store import ClaimStore
from runtime.locks.exclusion import LockFiles
from runtime.locks.inspection import Inspector
from runtime.system.paths import Target
from statemachines.lock import State

STALE = "stale"
"""Stands for a state where there is only a lock file, which the next taker removes."""


@dataclass(frozen=True)
class LockStatus:
    """A lock or a waiter, as commands report it."""

    path: str
    partner: str
    state: str
    """A state of the lock machine, or STALE."""
    kind: str
    """A LockKind, or `file` for a lock that is known only by its file."""
    age: float
    file: str | None


class LockSurvey:
    """Lists locks in order of arrival, and changes nothing."""

    def __init__(self, files: LockFiles, inspector: Inspector, store: ClaimStore) -> None:
        self._files = files
        self._inspector = inspector
        self._store = store

    def of_partner(self, partner: str) -> list[LockStatus]:
        """With those that it has lost."""
        return self._statuses(self._store.claims(State.WAITING, State.LOCKED, State.LOST, partner=partner))

    def in_database(self) -> list[LockStatus]:
        return self._statuses(self._store.claims(State.WAITING, State.LOCKED))

    def in_folder(self, folder: str) -> list[LockStatus]:
        """With the lock files of other databases, and of agents without bach."""
        place = Target(folder, True)
        claims = self._store.claims(State.WAITING, State.LOCKED)
        statuses = self._statuses([claim for claim in claims if place.overlaps(claim.target)])
        known = {claim.identity for claim in claims}
        for lock in self._files.locks_on(place):
            is_over = self._inspector.is_over(lock)
            if lock.identity not in known and (lock.proven or not is_over):
                state = STALE if is_over else State.LOCKED
                statuses.append(LockStatus(lock.target.path, lock.partner, state, "file", lock.age, lock.file))
        return statuses

    def _statuses(self, claims: list[Claim]) -> list[LockStatus]:
        return [
            LockStatus(
                claim.target.path,
                claim.partner,
                claim.state,
                claim.kind,
                self._inspector.observe(claim)["age"],
                claim.file,
            )
            for claim in sorted(claims, key=lambda claim: claim.ticket)
        ]
