"""Taking locks and giving them back: as leases, or bound to the process."""

import os
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial

from runtime.errors import BachError
from runtime.frozen import Frozen
from runtime.partners.roster import Roster
from runtime.processes import this_process
from runtime.staging import new_token
from runtime.workspace.backup import Backups
from runtime.workspace.claim import Claim
from runtime.workspace.holding import Holding
from runtime.workspace.ledger import Ledger
from runtime.workspace.paths import Target, shown
from runtime.workspace.waiting import TicketExpired, Waiter
from statemachines.core import Facts
from statemachines.lock import Effect

INHERITED_LOCKS = "BACH_LOCKS"
"""The variable through which `run` passes its tokens to its children."""

_inside: ContextVar[tuple[str, ...]] = ContextVar("inside", default=())


def tokens_inside() -> tuple[str, ...]:
    """The bound locks that this thread is inside: its own, and those of a `run` above it."""
    return (*os.environ.get(INHERITED_LOCKS, "").split(), *_inside.get())


class Lease(Frozen):
    path: str
    file: str | None
    renewed: bool


class Hold:
    """Locks bound to this process."""

    def __init__(self, claims: list[Claim]) -> None:
        self.claims = claims
        self.covers: list[Claim] = []
        """The partner's leases and outer locks that it works under."""
        self.action: str | None = None
        """What history is to call the content that it leaves. None until a backup has been taken."""
        self.turn = threading.Lock()
        """Keeps the renewing thread from mistaking a release for a loss."""
        self.lost: list[Claim] = []

    @property
    def is_ours(self) -> bool:
        """False in a forked child, which must touch neither the locks nor `turn`."""
        return self.claims[0].process == this_process()


class Locks:
    def __init__(
        self,
        ledger: Ledger,
        roster: Roster,
        backups: Backups,
        task_of: Callable[[str, str], str | None],
        warn: Callable[[str], None],
    ) -> None:
        self._ledger = ledger
        self._roster = roster
        self._backups = backups
        self._task_of = task_of
        self._warn = warn
        self._holding = Holding(ledger, warn)
        self._holds: set[Hold] = set()
        self.kin: tuple[str, ...] = ()

    def leases(self, partner: str, *states: str) -> list[Claim]:
        return [claim for claim in self._ledger.claims(*states, partner=partner) if claim.is_lease]

    def lease(self, partner: str, targets: Sequence[Target], timeout: float | None, backup: bool) -> list[Lease]:
        """Renews the leases that the partner has on these paths, and takes the others together."""
        wanted = {target.key: target for target in targets}
        leases = {}
        for own in self.leases(partner, "locked", "lost"):
            if own.target.key not in wanted:
                continue
            if own.state == "locked" and self._holding.renew_lease(own):
                leases[own.target.key] = Lease(own.target.path, (self._ledger.current(own) or own).file, renewed=True)
            else:
                loss = self._holding.loss(own)
                if Effect.WARN_OF_LOSS in self._ledger.fire(own, "asked_again", {}):
                    self._warn(f"{loss.cause} Read it again before you write.")
        if missing := [target for key, target in wanted.items() if key not in leases]:
            claims = self.acquire(partner, missing, timeout, backup, keeper=None)
            with ExitStack() as undo:
                undo.callback(self.release, claims, None, quietly=True)
                self.back_up(Hold(claims))
                for claim in claims:
                    self.confirm(claim)  # until now its file names this process, so that a crash frees it
                undo.pop_all()
            leases |= {claim.target.key: Lease(claim.target.path, claim.file, renewed=False) for claim in claims}
        return [leases[key] for key in wanted]

    @contextmanager
    def hold(
        self, partner: str, targets: Sequence[Target], timeout: float | None, backup: bool, quietly: bool = False
    ) -> Iterator[Hold]:
        """Binds locks to this process. Leaving raises LockLost if one was lost, unless `quietly`.

        The caller says when the backup is taken, with `back_up`.
        """
        targets = list({target.key: target for target in targets}.values())
        self.check_covers(partner, targets, renew=False)
        hold = Hold(self.acquire(partner, targets, timeout, backup, keeper=this_process()))
        token = hold.claims[0].token
        try:
            self._holds.add(hold)
            hold.covers = self.check_covers(partner, targets, renew=True)
            _inside.set((*_inside.get(), token))
            yield hold
        except BaseException:
            quietly = True
            raise
        finally:
            _inside.set(tuple(other for other in _inside.get() if other != token))
            if hold.is_ours:
                with hold.turn:
                    self._holds.discard(hold)
                self.release(hold.claims, hold.action, quietly)

    def back_up(self, hold: Hold) -> None:
        for claim in hold.claims:
            if claim.backup:
                watched = any(cover.backup and cover.target.key == claim.target.key for cover in hold.covers)
                self._backups.before(claim, claim.partner if watched else None, partial(self.confirm, claim))
        hold.action = "edited"

    def confirm(self, claim: Claim) -> None:
        if not self._holding.confirm(claim):
            raise self._holding.loss(claim)

    def renew_holds(self) -> None:
        for hold in [hold for hold in list(self._holds) if hold.is_ours]:
            with hold.turn:
                if hold not in self._holds:
                    continue
                for claim in hold.claims:
                    if claim not in hold.lost and not self._holding.confirm(claim):
                        hold.lost.append(claim)
                        self._warn(self._holding.loss(claim).cause)
                for cover in hold.covers:
                    if cover.is_lease and self._holding.stands(cover):
                        self._holding.confirm(cover)

    def end_leases(self, partner: str, session: str | None, trigger: str) -> list[str]:
        """Ends the leases of one session, or with None all of the partner's. Returns the paths freed."""
        leases = [lease for lease in self.leases(partner, "locked", "lost") if session in (None, lease.session)]
        return [lease.target.path for lease in leases if self.take_away(lease, trigger, {})]

    def take_away(self, claim: Claim, trigger: str, facts: Facts) -> bool:
        """Ends a lock without its holder, whose work so far goes into history. Says whether it was held."""
        self._keep_result(claim, "edited")
        return Effect.REMOVE_FILE in self._ledger.fire(claim, trigger, facts)

    def acquire(
        self,
        partner: str,
        targets: Sequence[Target],
        timeout: float | None,
        backup: bool,
        keeper: str | None,
        call: str | None = None,
        unfiled: Collection[str] = (),
    ) -> list[Claim]:
        engine = self._ledger.engine
        started = engine.clock.monotonic()
        limit = engine.settings.lock_wait_seconds if timeout is None else timeout
        facts = {
            "partner": partner,
            "session": self._roster.session_of(partner),
            "process": this_process(),
            "under": tokens_inside(),
            "backup": backup,
            "call": call,
            "kin": [name for name in self.kin if name != partner],
        }
        claims: list[Claim] = []
        while not claims:
            tickets = self._ledger.request(targets, {**facts, "token": new_token()}, unfiled)
            with suppress(TicketExpired):
                claims = Waiter(self._ledger, tickets, keeper, started, limit, self._task_of).wait()
        self._ledger.on_change(partner)
        for claim in claims:
            if claim.has_file and claim.file is None and os.path.isdir(claim.target.lock_folder):
                self._warn(
                    f"No lock file can be made for {shown(claim.target.path)}; its name may be too long. "
                    "Only agents that use this database see the lock."
                )
        return claims

    def check_covers(self, partner: str, targets: Sequence[Target], renew: bool) -> list[Claim]:
        """The partner's locks that the targets are worked on under. Raises if one of them is lost."""
        inside = tokens_inside()
        covers = [
            claim
            for claim in self._ledger.claims("locked", "lost", partner=partner)
            if (claim.is_lease or claim.token in inside) and any(map(claim.target.covers, targets))
        ]
        lost = [
            cover
            for cover in covers
            if not self._holding.stands(cover) or (renew and cover.is_lease and not self._holding.renew_lease(cover))
        ]
        # One refusal tells of all lost leases. The process of a bound lock is told when it lets go.
        if losses := [self._holding.refusal(each) if each.is_lease else self._holding.loss(each) for each in lost]:
            raise losses[0]
        return covers

    def _keep_result(self, claim: Claim, action: str | None) -> None:
        try:
            if action and claim.backup and self._holding.stands(claim):
                self._backups.after(claim, action)
        except BachError as error:
            self._warn(f"The new content of {shown(claim.target.path)} is not in history. {error.cause}")

    def release(self, claims: Sequence[Claim], action: str | None, quietly: bool) -> None:
        failures = []
        for claim in claims:
            try:
                try:
                    self._keep_result(claim, action)
                finally:
                    self._holding.release(claim)
            except BachError as error:
                failures.append(error)
        if failures and not quietly:
            raise failures[0]
