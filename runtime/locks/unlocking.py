"""What `unlock` means for a path: one's own lease, a file of one's own, another's lock, or none."""

from collections.abc import Sequence
from typing import NamedTuple

from runtime.locks.claim import Claim
from runtime.locks.claim_store import ClaimStore
from runtime.locks.exclusion import LockFiles
from runtime.locks.inspection import Inspector
from runtime.locks.lockfile import LockFile
from runtime.locks.release import Releaser
from runtime.partners.request import Request
from runtime.system.errors import BachError, LockLost
from runtime.system.paths import Target
from runtime.system.processes import pid_of
from runtime.system.text import path_word
from statemachines.lock import State, Trigger


class Unlocked(NamedTuple):
    """What came of an `unlock`. One refusal does not keep the other paths locked."""

    paths: list[str]
    refusals: list[BachError]


class Unlocker:
    """Carries out `unlock` and `unlock --force` for one request."""

    def __init__(
        self, request: Request, files: LockFiles, inspector: Inspector, store: ClaimStore, releaser: Releaser
    ) -> None:
        self._request = request
        self._partner = request.partner
        self._files = files
        self._inspector = inspector
        self._store = store
        self._releaser = releaser

    def unlock(self, targets: Sequence[Target], force: bool) -> Unlocked:
        """Without targets, frees all of the partner's leases."""
        keys = {target.key for target in targets}
        leases = self._store.leases(self._partner, State.LOCKED, State.LOST)
        own = [lease for lease in leases if not keys or lease.target.key in keys]
        failures = self._releaser.release(own, "edited")
        freed = [lease.target.path for lease in own if lease.instance not in failures]
        refusals = [error for error in dict.fromkeys(failures.values()) if not (force and isinstance(error, LockLost))]
        own_keys = {lease.target.key for lease in own}
        for target in targets:
            if force:
                freed += self._force(target)
            elif target.key not in own_keys:
                try:
                    if self._remove_own_file(target):
                        freed.append(target.path)
                    elif refusal := self._refusal(target):
                        refusals.append(refusal)
                except BachError as error:
                    refusals.append(error)
        return Unlocked(list(dict.fromkeys(freed)), refusals)

    def _force(self, target: Target) -> list[str]:
        claims = [
            claim
            for claim in self._store.claims(State.LOCKED)
            if claim.target.overlaps(target) and not (claim.partner == self._partner and claim.is_lease)
        ]
        taken = self._releaser.take_away(claims, Trigger.FORCED, {"by": self._partner})
        self._warn_of_broken(taken)
        known = {claim.identity for claim in self._store.claims(State.WAITING, State.LOCKED)}
        removed = self._store.force_files(
            self._partner, target, lambda lock: lock.proven and lock.identity not in known
        )
        self._warn_of_broken(removed)
        for lock in self._files.locks_on(target):
            if not lock.proven and not self._inspector.is_over(lock):
                raise BachError(
                    f"{self._request.shown(lock.file)} has no matching agent line, so bach will not delete it.",
                    "If it is a lock, delete it yourself; otherwise it stops blocking when it is stale.",
                )
        return [claim.target.path for claim in taken] + [lock.target.path for lock in removed]

    def _warn_of_broken(self, locks: Sequence[Claim | LockFile]) -> None:
        for lock in locks:
            self._request.warn(f"Broke {lock.partner}'s lock on {self._request.shown(lock.target.path)}.")

    def _remove_own_file(self, target: Target) -> bool:
        """Removes a lock file that the partner wrote by hand, or that has outlived its claim."""

        def is_own(lock: LockFile) -> bool:
            if not lock.proven or lock.process or (lock.partner, lock.target.key) != (self._partner, target.key):
                return False
            if not lock.token or self._inspector.is_leftover(lock):
                return True
            # A file of version 0.1 does not name its database.
            return bool(self._store.claims(State.FREE, State.LOCKED, State.LOST, token=lock.token))

        return bool(self._store.force_files(self._partner, target, is_own))

    def _refusal(self, target: Target) -> BachError | None:
        """Why the path stays locked, if it does."""
        self._store.sweep()
        partner, name = self._partner, self._request.shown(target.path)
        remedy = "Wait for it."
        if self._request.can_run_bach:
            remedy = f"Wait for it, or break it on record: bach llm unlock --force {path_word(name)}"
        claims = [claim for claim in self._store.claims(State.LOCKED) if claim.target.overlaps(target)]
        for claim in claims:
            place = self._request.shown(claim.target.path)
            if claim.partner == partner and claim.process:
                return BachError(f"The lock on {place} is bound to process {pid_of(claim.process)}.", remedy)
            if claim.partner == partner:
                return BachError(
                    f"{partner}'s lock is on {place}, not on {name}.", f"bach llm unlock {path_word(place)}"
                )
        holders = [(claim.partner, claim.target) for claim in claims]
        holders += [
            (lock.partner, lock.target) for lock in self._files.locks_on(target) if not self._inspector.is_over(lock)
        ]
        if not holders:
            return None
        holder, held = holders[0]
        who = f"a session of {holder} in another database" if holder == partner else f"{holder}, not by {partner}"
        return BachError(f"{self._request.shown(held.path)} is locked by {who}.", remedy)
