"""What `unlock` means for a path: one's own lease, a file of one's own, another's lock, or none."""

from collections.abc import Callable, Sequence

from runtime.locks.claim_store import ClaimStore
from runtime.locks.lockfile import LockFile
from runtime.locks.locks import Locks
from runtime.system.errors import BachError, LockLost
from runtime.system.paths import Target, shown
from runtime.system.processes import pid_of
from runtime.system.text import shell_word


class Unlocker:
    def __init__(self, claim_store: ClaimStore, locks: Locks, warn: Callable[[str], None]) -> None:
        self._claim_store = claim_store
        self._locks = locks
        self._warn = warn

    def unlock(self, partner: str, targets: Sequence[Target], force: bool) -> tuple[list[str], list[BachError]]:
        """Returns the paths freed and the refusals. One refusal does not keep the other paths locked."""
        keys = {target.key for target in targets}
        own = [lease for lease in self._locks.leases(partner, "locked", "lost") if not keys or lease.target.key in keys]
        failures = self._locks.release(own, "edited", quietly=True)
        freed = [lease.target.path for lease in own if lease.instance not in failures]
        refusals = [error for error in dict.fromkeys(failures.values()) if not (force and isinstance(error, LockLost))]
        own_keys = {lease.target.key for lease in own}
        for target in targets:
            if force:
                freed += self._force(partner, target)
            elif target.key not in own_keys:
                try:
                    freed += self._unlock_without_lease(partner, target)
                except BachError as error:
                    refusals.append(error)
        return list(dict.fromkeys(freed)), refusals

    def _force(self, partner: str, target: Target) -> list[str]:
        victims = [
            claim
            for claim in self._claim_store.claims("locked")
            if claim.target.overlaps(target) and not (claim.partner == partner and claim.is_lease)
        ]
        freed = []
        for claim in self._locks.take_away(victims, "forced", {"by": partner}):
            freed.append(claim.target.path)
            self._warn(f"Broke {claim.partner}'s lock on {shown(claim.target.path)}.")
        known = {claim.token for claim in self._claim_store.claims("waiting", "locked")}
        for lock in self._claim_store.force_files(
            partner, target, lambda lock: lock.proven and lock.token not in known
        ):
            freed.append(lock.target.path)
            self._warn(f"Broke {lock.partner}'s lock on {shown(lock.target.path)}.")
        for lock in self._claim_store.files.locks_on(target):
            if not lock.proven and not self._claim_store.is_over(lock):
                raise BachError(
                    f"{shown(lock.file)} has no matching agent line, so bach will not delete it.",
                    "If it is a lock, delete it yourself; otherwise it stops blocking when it is stale.",
                )
        return freed

    def _unlock_without_lease(self, partner: str, target: Target) -> list[str]:
        """Removes a lock file that the partner wrote by hand, or that has outlived its claim."""

        def is_own(lock: LockFile) -> bool:
            if not lock.proven or lock.process or (lock.partner, lock.target.key) != (partner, target.key):
                return False
            if not lock.token or self._claim_store.is_leftover(lock):
                return True
            return bool(self._claim_store.claims("free", "locked", "lost", token=lock.token))

        removed = self._claim_store.force_files(partner, target, is_own)
        if removed:
            return [target.path]
        self._claim_store.sweep()
        name = shown(target.path)
        remedy = f"Wait for it, or break it on record: bach llm unlock --force {shell_word(name)}"
        claims = [claim for claim in self._claim_store.claims("locked") if claim.target.overlaps(target)]
        for claim in claims:
            place = shown(claim.target.path)
            if claim.partner == partner and claim.process:
                raise BachError(f"The lock on {place} is bound to process {pid_of(claim.process)}.", remedy)
            if claim.partner == partner:
                raise BachError(
                    f"{partner}'s lock is on {place}, not on {name}.", f"bach llm unlock {shell_word(place)}"
                )
        holders = [(claim.partner, claim.target) for claim in claims] + [
            (lock.partner, lock.target)
            for lock in self._claim_store.files.locks_on(target)
            if not self._claim_store.is_over(lock)
        ]
        for holder, held in holders:
            who = f"a session of {holder} in another database" if holder == partner else f"{holder}, not by {partner}"
            raise BachError(f"{shown(held.path)} is locked by {who}.", remedy)
        return []
