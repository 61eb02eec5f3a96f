"""The locks of a client's tool calls: taken by one hook, and given back by another."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from runtime.locks.claim import Claim
from runtime.locks.locks import Hold
from runtime.system.errors import BachError, LockLost
from runtime.system.paths import Target
from runtime.workspace.workspace import Workspace
from statemachines.lock import LockKind


class Edits:
    def __init__(self, workspace: Workspace) -> None:
        self._locks = workspace.locks
        self._claim_store = workspace.claim_store

    @contextmanager
    def begin(
        self,
        partner: str,
        targets: Sequence[Target],
        call: str,
        client: str | None,
        timeout: float,
        database_only: Collection[str],
        tell: Callable[[list[str]], None],
    ) -> Iterator[list[Claim]]:
        """Locks for a tool call of the `client` process. The locks outlast the block, unless it raises.

        `tell` is given what the model must hear of locks that it takes over.
        """
        self._locks.check_covers(partner, targets, renew=False)
        hold = Hold(self._locks.acquire(partner, targets, timeout, True, LockKind.EDIT, client, call, database_only))
        with ExitStack() as undo:
            undo.callback(self._locks.release, hold.claims, None, quietly=True)
            tell(self._locks.takeover_notices(hold.claims))
            hold.covers = self._locks.check_covers(partner, targets, renew=True)
            self._locks.back_up(hold)
            yield hold.claims
            self._locks.confirm(*hold.claims)  # their files now name the client, and not this hook
            undo.pop_all()

    def finish(self, partner: str, targets: Sequence[Target], call: str) -> list[BachError]:
        """Without an id, one edit of each path ends: another call may be about to change it too."""
        edits = [edit for edit in self._of(partner) if edit.call == call]
        if not call:
            keys = {target.key for target in targets}
            edits = list({edit.target.key: edit for edit in edits if edit.target.key in keys}.values())
        failures = self._locks.release(edits, "edited", quietly=True).values()
        for failure in failures:
            if not isinstance(failure, LockLost):
                raise failure
        return list(failures)

    def end_all(self, partner: str, trigger: str) -> None:
        self._locks.take_away(self._of(partner), trigger, {})

    def _of(self, partner: str) -> list[Claim]:
        return [
            claim for claim in self._claim_store.claims("locked", "lost", partner=partner) if claim.call is not None
        ]
