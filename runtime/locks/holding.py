"""What a holder does with a lock it has: confirm it, renew it, give it back, and learn that it is lost."""

import json
from collections.abc import Callable, Sequence

from runtime.locks.claim import Claim
from runtime.locks.claim_store import ClaimStore
from runtime.system.errors import BachError, LockLost
from runtime.system.paths import shown
from runtime.system.text import duration
from statemachines.lock import LOCK, Effect


class Holding:
    def __init__(self, claim_store: ClaimStore, warn: Callable[[str], None]) -> None:
        self._claim_store = claim_store
        self._files = claim_store.files
        self._warn = warn
        self._intruders: set[tuple[str, str]] = set()

    def is_held(self, claim: Claim) -> bool:
        """A look that changes nothing."""
        return self._is_recorded_as_held(claim) and (claim.file is None or self._files.is_own(claim.file, claim.token))

    def confirm(self, claims: Sequence[Claim]) -> list[Claim]:
        """Makes the locks fresh, so that nobody may break them for a while. Returns those that are lost."""
        renewed = self._files.renew(
            {claim.file: claim.spec for claim in claims if claim.file}, self._claim_store.contests
        )
        lost = [claim for claim in claims if claim.file and claim.file not in renewed]
        self._claim_store.fire_all("renewal_failed", [(claim, {}) for claim in lost])
        held: list[Claim] = []
        with self._claim_store.engine.database:
            for claim in claims:
                if claim.file is None or claim.file in renewed:
                    (held if self._is_recorded_as_held(claim) else lost).append(claim)
            self._claim_store.engine.beat(LOCK, *(claim.instance for claim in held))
        self._look_for_intruders(held)
        return lost

    def renew_leases(self, leases: Sequence[Claim]) -> list[Claim]:
        """Returns those that are lost. A lease in the database only gets its lock file, once its folder exists."""
        lost = self.confirm(leases) if leases else []
        for lease in leases:
            if lease in lost:
                continue
            file = lease.file or self._create_late_file(lease)
            if self._claim_store.record(lease, "renewed", {"file": file}) is None:
                self._files.remove(lease.spec, file)
                lost.append(lease)
        return lost

    def release(self, claims: Sequence[Claim]) -> dict[str, BachError]:
        """Returns the failures by instance. A lock that is lost gives LockLost, and is not touched."""
        failures: dict[str, BachError] = {}
        removed = []
        try:
            # Checking a token and deleting the file are two steps. Only a fresh lock is safe between them.
            if any(map(self._may_be_stale_soon, claims)):
                self.confirm(claims)
            else:
                self._look_for_intruders(claims)
        except BachError as error:
            self._warn(error.cause)
        finally:
            for claim in claims:
                try:
                    if self._files.remove(claim.spec, claim.file):
                        removed.append(claim)
                except BachError as error:
                    failures[claim.instance] = error
        try:
            outcomes = self._claim_store.fire_all("released", [(claim, {}) for claim in removed])
            settled = {outcome.before.instance for outcome in outcomes} | failures.keys()
            lost = [claim for claim in claims if claim.instance not in settled]
            failures |= {claim.instance: loss for claim, loss in zip(lost, self.refusals(lost), strict=True)}
        except BachError as error:
            failures |= {claim.instance: error for claim in claims}
        return failures

    def _may_be_stale_soon(self, claim: Claim) -> bool:
        clock = self._claim_store.engine.clock
        ages = (clock.now() - claim.beat, 0.0 if claim.awake is None else clock.awake() - claim.awake)
        return max(map(abs, ages)) > self._claim_store.engine.settings.lock_stale_seconds / 2

    def _is_recorded_as_held(self, claim: Claim) -> bool:
        current = self._claim_store.current(claim)
        return current is not None and current.state == "locked"

    def _create_late_file(self, lease: Claim) -> str | None:
        held = {claim.token for claim in self._claim_store.claims("locked")}
        files = self._files.take([lease.spec], lambda rival: rival.token in held, lambda _: False).files
        return files[0] if files else None

    def refusals(self, claims: Sequence[Claim]) -> list[LockLost]:
        """Tells the holder of each lost lock, which clears the loss."""
        self._claim_store.fire_all("renewal_failed", [(claim, {}) for claim in claims])
        losses = [self.loss(claim) for claim in claims]
        self._claim_store.fire_all("holder_returned", [(claim, {}) for claim in claims])
        return losses

    def loss(self, claim: Claim) -> LockLost:
        current = self._claim_store.current(claim)
        event = self._claim_store.engine.event(current.event) if current else None
        how = "its lock file was removed"
        if current is None:
            how = "it was freed"
        elif event and event.trigger == "forced":
            how = f"{event.actor} forced it"
        elif event and event.trigger == "partner_crashed":
            how = "its session had died or timed out"
        elif event and json.loads(event.guards).get("stale"):
            how = f"it went stale after {duration(json.loads(event.facts)['limit'])} without renewal"
        return LockLost(
            f"{claim.partner} has lost its lock on {shown(claim.target.path)}: {how}.",
            "Others may have changed it since. Lock it again, and read it before you write.",
        )

    def _look_for_intruders(self, claims: Sequence[Claim]) -> None:
        """An agent without bach can write its lock file beside ours. That can only be reported."""
        own_files = {claim.file for claim in claims}
        for rival in self._files.locks_on(*(claim.target for claim in claims), but=own_files, near=True):
            if rival.token or self._claim_store.is_over(rival):
                continue
            claim = next(claim for claim in claims if claim.target.overlaps(rival.target))
            if claim.is_own_by_hand(rival) or (claim.token, rival.file) in self._intruders:
                continue
            self._intruders.add((claim.token, rival.file))
            if Effect.WARN_OF_INTRUDER in self._claim_store.fire(
                claim, "intruder_seen", self._claim_store.rival_facts(rival)
            ):
                self._warn(
                    f"{rival.partner} wrote {shown(rival.file)} while {claim.partner} held the lock. "
                    "Check the file for its changes."
                )
