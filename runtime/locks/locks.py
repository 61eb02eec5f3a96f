"""Taking locks and giving them back: as leases, or bound to the process."""

import os
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass

from runtime.history.backups import Backups
from runtime.locks.abandoned import takeover_notices
from runtime.locks.claim import Claim
from runtime.locks.claim_store import ClaimStore
from runtime.locks.holding import Holding
from runtime.locks.waiting import TicketExpired, Waiter
from runtime.partners.roster import Roster
from runtime.system.atomic_files import new_token
from runtime.system.clock import SleepDetector
from runtime.system.errors import BachError
from runtime.system.paths import Target, lineage, shown
from runtime.system.processes import this_process
from statemachines.core import Facts
from statemachines.lock import Effect, LockKind

INHERITED_LOCKS = "BACH_LOCKS"
"""The variable through which `run` passes its tokens to its children."""

_inside: ContextVar[tuple[str, ...]] = ContextVar("inside", default=())


def tokens_inside() -> tuple[str, ...]:
    """The bound locks that this thread is inside: its own, and those of a `run` above it."""
    return (*os.environ.get(INHERITED_LOCKS, "").split(), *_inside.get())


@dataclass(frozen=True)
class Lease:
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
        claim_store: ClaimStore,
        roster: Roster,
        backups: Backups,
        task_of: Callable[[str, str], str | None],
        warn: Callable[[str], None],
    ) -> None:
        self._claim_store = claim_store
        self._roster = roster
        self._backups = backups
        self._task_of = task_of
        self._warn = warn
        self._holding = Holding(claim_store, warn)
        self._holds: set[Hold] = set()
        self.kin: tuple[str, ...] = ()

    def leases(self, partner: str, *states: str) -> list[Claim]:
        return [claim for claim in self._claim_store.claims(*states, partner=partner) if claim.is_lease]

    def lease(self, partner: str, targets: Sequence[Target], timeout: float | None, backup: bool) -> list[Lease]:
        """Renews the leases that the partner has on these paths, and takes the others together."""
        wanted = {target.key: target for target in targets}
        own = [lease for lease in self.leases(partner, "locked", "lost") if lease.target.key in wanted]
        lost = [lease for lease in own if lease.state == "lost"]
        lost += self._holding.renew_leases([lease for lease in own if lease.state == "locked"])
        for lease in lost:
            loss = self._holding.loss(lease)
            if Effect.WARN_OF_LOSS in self._claim_store.fire(lease, "asked_again", {}):
                self._warn(f"{loss.cause} Read it again before you write.")
        leases = {
            lease.target.key: Lease(lease.target.path, (self._claim_store.current(lease) or lease).file, renewed=True)
            for lease in own
            if lease not in lost
        }
        if missing := [target for key, target in wanted.items() if key not in leases]:
            claims = self.acquire(partner, missing, timeout, backup, LockKind.LEASE, owner_process=None)
            with ExitStack() as undo:
                undo.callback(self.release, claims, None, quietly=True)
                self._warn_of_takeovers(claims)
                self.back_up(Hold(claims))
                self.confirm(*claims)  # until now their files name this process, so that a crash frees them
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
        hold = Hold(self.acquire(partner, targets, timeout, backup, LockKind.PROCESS, owner_process=this_process()))
        token = hold.claims[0].token
        try:
            self._holds.add(hold)
            self._warn_of_takeovers(hold.claims)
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
        watched = {cover.target.key for cover in hold.covers if cover.backup}
        self._backups.before([claim for claim in hold.claims if claim.backup], watched, self.confirm)
        hold.action = "edited"

    def confirm(self, *claims: Claim) -> None:
        if lost := self._holding.confirm(claims):
            raise self._holding.loss(lost[0])

    def takeover_notices(self, claims: Sequence[Claim]) -> list[str]:
        """What the new holder must hear of locks that were abandoned on these paths. Each is told once."""
        abandoned = self._claim_store.abandoned.take([claim.target for claim in claims])
        # A session whose own lock went stale is told that it has lost it.
        others = [lock for lock in abandoned if lock.died or lock.session != claims[0].session]
        return takeover_notices(others, self._backups.history)

    def _warn_of_takeovers(self, claims: Sequence[Claim]) -> None:
        for notice in self.takeover_notices(claims):
            self._warn(notice)

    def renew_holds(self) -> None:
        for hold in [hold for hold in list(self._holds) if hold.is_ours]:
            with hold.turn:
                if hold not in self._holds:
                    continue
                for claim in self._holding.confirm([claim for claim in hold.claims if claim not in hold.lost]):
                    hold.lost.append(claim)
                    self._warn(self._holding.loss(claim).cause)
                if leases := [cover for cover in hold.covers if cover.is_lease and self._holding.is_held(cover)]:
                    self._holding.confirm(leases)

    def end_leases(self, partner: str, session: str | None, trigger: str, alive: bool | None = None) -> list[str]:
        """Ends the leases of one session, or with None all of the partner's. Returns the paths freed."""
        leases = [lease for lease in self.leases(partner, "locked", "lost") if session in (None, lease.session)]
        return [lease.target.path for lease in self.take_away(leases, trigger, {"alive": alive})]

    def take_away(self, claims: Sequence[Claim], trigger: str, facts: Facts) -> list[Claim]:
        """Ends locks without their holders, whose work so far goes into history. Returns those that were held."""
        self._keep_results(claims, "edited")
        outcomes = self._claim_store.fire_all(trigger, [(claim, facts) for claim in claims])
        return [outcome.before for outcome in outcomes if Effect.REMOVE_FILE in outcome.effects]

    def acquire(
        self,
        partner: str,
        targets: Sequence[Target],
        timeout: float | None,
        backup: bool,
        kind: LockKind,
        owner_process: str | None,
        call: str | None = None,
        database_only: Collection[str] = (),
    ) -> list[Claim]:
        engine = self._claim_store.engine
        started = engine.clock.monotonic()
        limit = engine.settings.lock_wait_seconds if timeout is None else timeout
        facts = {
            "partner": partner,
            "session": self._roster.session_of(partner),
            "process": this_process(),
            "under": tokens_inside(),
            "backup": backup,
            "kind": kind,
            "call": call,
            "kin": [name for name in self.kin if name != partner],
        }
        claims: list[Claim] = []
        sleep = SleepDetector(engine.clock)
        while not claims:
            tickets = self._claim_store.request(targets, {**facts, "token": new_token()}, database_only)
            with suppress(TicketExpired):
                claims = Waiter(self._claim_store, tickets, owner_process, started, limit, self._task_of, sleep).wait()
        self._claim_store.on_change(partner)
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
        own = self._claim_store.claims("locked", "lost", partner=partner)
        keys = {key for target in targets for key in lineage(target.key)}
        covers = [claim for claim in own if (claim.is_lease or claim.token in inside) and claim.target.key in keys]
        lost = [cover for cover in covers if not self._holding.is_held(cover)]
        if renew:
            lost += self._holding.renew_leases([cover for cover in covers if cover.is_lease and cover not in lost])
        # One refusal tells of all lost leases. The process of a bound lock is told when it lets go.
        losses = self._holding.refusals([cover for cover in lost if cover.is_lease])
        losses += [self._holding.loss(cover) for cover in lost if not cover.is_lease]
        if losses:
            raise losses[0]
        return covers

    def _keep_results(self, claims: Sequence[Claim], action: str | None) -> None:
        if action is None:
            return
        try:
            self._backups.after([claim for claim in claims if claim.backup and self._holding.is_held(claim)], action)
        except BachError as error:
            self._warn(f"The new content is not in history. {error.cause}")

    def release(self, claims: Sequence[Claim], action: str | None, quietly: bool) -> dict[str, BachError]:
        """Gives back all that it can. Then it raises the first failure, or `quietly` returns each by its instance."""
        try:
            self._keep_results(claims, action)
        finally:
            failures = self._holding.release(claims)
        if failures and not quietly:
            raise next(iter(failures.values()))
        return failures
