"""What a holder does with a lock it has: confirm it, renew it, give it back, and learn that it is lost."""

import json
from collections.abc import Callable

from runtime.errors import LockLost
from runtime.text import duration
from runtime.workspace.claim import Claim
from runtime.workspace.ledger import Ledger
from runtime.workspace.paths import shown
from statemachines.lock import LOCK, Effect


class Holding:
    def __init__(self, ledger: Ledger, warn: Callable[[str], None]) -> None:
        self._ledger = ledger
        self._files = ledger.files
        self._warn = warn
        self._intruders: set[tuple[str, str]] = set()

    def stands(self, claim: Claim) -> bool:
        """A look that changes nothing."""
        current = self._ledger.current(claim)
        if current is None or current.state != "locked":
            return False
        return claim.file is None or self._files.is_own(claim.file, claim.token)

    def confirm(self, claim: Claim) -> bool:
        """Makes the lock fresh, so that nobody may break it for a while, and says whether it is still held."""
        if claim.file and not self._files.renew(claim.stake, claim.file, self._ledger.contests):
            self._ledger.fire(claim, "renewal_failed", {})
            return False
        with self._ledger.engine.database:
            current = self._ledger.current(claim)
            held = current is not None and current.state == "locked"
            if held:
                self._ledger.engine.beat(LOCK, claim.instance)
        if held:
            self._look_for_intruders(claim)
        return held

    def renew_lease(self, lease: Claim) -> bool:
        """A lease that was in the database only gets its lock file, once its folder exists."""
        if not self.confirm(lease):
            return False
        file = lease.file
        if file is None:
            held = {claim.token for claim in self._ledger.claims("locked")}
            (file,) = self._files.take([lease.stake], lambda rival: rival.token in held, lambda _: False).files or [
                None
            ]
        if self._ledger.record(lease, "renewed", {"file": file}) is None:
            self._files.lift(lease.stake, file)
            return False
        return True

    def release(self, claim: Claim) -> None:
        """Raises LockLost if it was no longer the holder's, in which case nothing is touched."""
        # Checking a token and deleting the file are two steps. Only a fresh lock is safe between them.
        age = self._ledger.engine.clock.now() - claim.beat
        try:
            if age > self._ledger.engine.settings.lock_stale_seconds / 2:
                self.confirm(claim)
            else:
                self._look_for_intruders(claim)
        finally:
            lifted = self._files.lift(claim.stake, claim.file)
        if lifted and self._ledger.record(claim, "released", {}):
            self._ledger.on_change(claim.partner)
            return
        raise self.refusal(claim)

    def refusal(self, claim: Claim) -> LockLost:
        """Tells the holder, which clears the loss."""
        self._ledger.fire(claim, "renewal_failed", {})
        error = self.loss(claim)
        self._ledger.fire(claim, "holder_returned", {})
        return error

    def loss(self, claim: Claim) -> LockLost:
        current = self._ledger.current(claim)
        event = self._ledger.engine.event(current.event) if current else None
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

    def _look_for_intruders(self, claim: Claim) -> None:
        """An agent without bach can write its lock file beside ours. That can only be reported."""
        for rival in self._files.locks_on(claim.target, but=(claim.file,), near=True):
            is_known = claim.is_own_by_hand(rival) or (claim.token, rival.file) in self._intruders
            if rival.token or is_known or self._ledger.is_over(rival):
                continue
            self._intruders.add((claim.token, rival.file))
            if Effect.WARN_OF_INTRUDER in self._ledger.fire(claim, "intruder_seen", self._ledger.rival_facts(rival)):
                self._warn(
                    f"{rival.partner} wrote {shown(rival.file)} while {claim.partner} held the lock. "
                    "Check the file for its changes."
                )
