"""The locks and waiters in a folder, from the lock files and the database together."""

from dataclasses import dataclass

from runtime.locks.claim_store import ClaimStore
from runtime.system.paths import Target


@dataclass(frozen=True)
class LockStatus:
    path: str
    partner: str
    state: str
    """locked, waiting, stale (a file that the next taker removes) or lost"""
    kind: str
    """lease, process, edit, or file for a lock that is known only by its file"""
    age: float
    file: str | None


def locks_of(claim_store: ClaimStore, partner: str) -> list[LockStatus]:
    return [status for status in _claims(claim_store, None) if status.partner == partner]


def all_locks(claim_store: ClaimStore) -> list[LockStatus]:
    return [status for status in _claims(claim_store, None) if status.state != "lost"]


def locks_in(claim_store: ClaimStore, folder: str) -> list[LockStatus]:
    place = Target(folder, True)
    statuses = [status for status in _claims(claim_store, place) if status.state != "lost"]
    known = {claim.token for claim in claim_store.claims("waiting", "locked")}
    for lock in claim_store.files.locks_on(place):
        over = claim_store.is_over(lock)
        if lock.token not in known and (lock.proven or not over):
            state = "stale" if over else "locked"
            statuses.append(LockStatus(lock.target.path, lock.partner, state, "file", lock.age, lock.file))
    return statuses


def _claims(claim_store: ClaimStore, place: Target | None) -> list[LockStatus]:
    """In order of arrival."""
    return [
        LockStatus(
            claim.target.path,
            claim.partner,
            claim.state,
            claim.kind,
            claim_store.observe(claim, {})["age"],
            claim.file,
        )
        for claim in sorted(claim_store.claims("waiting", "locked", "lost"), key=lambda claim: claim.ticket)
        if place is None or place.overlaps(claim.target)
    ]
