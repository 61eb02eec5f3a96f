"""Ends locks: a holder gives its own back, or they are taken away. Either way the files' contents are kept first."""

from collections.abc import Sequence

from runtime.eventlog.engine import Engine
from runtime.locks.claim import Claim
from runtime.locks.claim_store import ClaimStore
from runtime.locks.exclusion import LockFiles
from runtime.locks.hold import Backups
from runtime.locks.renewal import Renewer
from runtime.partners.request import Request
from runtime.system.errors import BachError
from statemachines.core import Facts
from statemachines.lock import Effect, Trigger


class Releaser:
    """Gives back a request's own locks, and takes away those of others that it forces or finds crashed."""

    def __init__(
        self, engine: Engine, request: Request, files: LockFiles, store: ClaimStore, renewer: Renewer, backups: Backups
    ) -> None:
        self._clock = engine.clock
        self._stale_seconds = engine.settings.lock_stale_seconds
        self._request = request
        self._files = files
        self._store = store
        self._renewer = renewer
        self._backups = backups

    def release(self, claims: Sequence[Claim], action: str | None) -> dict[str, BachError]:
        """Gives back all that it can, and returns the failures by instance.

        `action` is what history is to call the files' contents, or None to keep nothing. A lock that is no longer
        the holder's is not touched, and fails with LockLost.
        """
        failures: dict[str, BachError] = {}
        try:
            if action:
                self._keep_results(claims, action)
        finally:
            try:
                self._make_safe_to_remove(claims)
            except BachError as error:
                self._request.warn(error.cause)
            finally:
                self._remove_and_record(claims, failures)
        return failures

    def take_away(self, claims: Sequence[Claim], trigger: Trigger, facts: Facts) -> list[Claim]:
        """Ends locks without their holders, whose work so far goes into history. Returns those that were held."""
        self._keep_results(claims, "edited")
        outcomes = self._store.fire_all(claims, trigger, facts)
        return [outcome.before for outcome in outcomes if Effect.REMOVE_FILE in outcome.effects]

    def _keep_results(self, claims: Sequence[Claim], action: str) -> None:
        try:
            self._backups.after([claim for claim in claims if claim.backup and self._renewer.is_held(claim)], action)
        except BachError as error:
            self._request.warn(f"The new content is not in history. {error.cause}")

    def _make_safe_to_remove(self, claims: Sequence[Claim]) -> None:
        """Checking a token and deleting the file are two steps. Only a fresh lock is safe between them."""
        if any(map(self._may_be_stale_soon, claims)):
            self._renewer.refresh(claims)
        else:
            self._renewer.look_for_intruders(claims)

    def _may_be_stale_soon(self, claim: Claim) -> bool:
        ages = [self._clock.now() - claim.beat]
        if claim.awake is not None:
            ages.append(self._clock.awake() - claim.awake)
        return max(map(abs, ages)) > self._stale_seconds / 2

    def _remove_and_record(self, claims: Sequence[Claim], failures: dict[str, BachError]) -> None:
        """The files go first, so that they go even if the log cannot be written."""
        removed = []
        for claim in claims:
            try:
                if self._files.remove(claim.spec, claim.file):
                    removed.append(claim)
            except BachError as error:
                failures[claim.instance] = error
        try:
            released = {each.before.instance for each in self._store.fire_all(removed, Trigger.RELEASED, {})}
            lost = [claim for claim in claims if claim.instance not in released and claim.instance not in failures]
            for claim, loss in zip(lost, self._renewer.report_losses(lost), strict=True):
                failures[claim.instance] = loss
        except BachError as error:
            failures.update({claim.instance: error for claim in claims})
