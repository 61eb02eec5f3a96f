"""One request's way from `waiting` to `locked`, or back to `free`."""

from collections.abc import Callable
from contextlib import suppress
from itertools import zip_longest

from runtime.locks.claim import Claim
from runtime.locks.claim_store import ClaimStore
from runtime.locks.exclusion import jitter
from runtime.locks.lockfile import LockFile
from runtime.locks.queue import Blockers, LockQueue
from runtime.system.clock import SleepDetector
from runtime.system.errors import BachError, DatabaseUnavailable, Deadlock, LockTimeout
from runtime.system.paths import TargetSet, shown
from runtime.system.text import duration, shell_word
from statemachines.core import Facts
from statemachines.lock import LOCK, RELEASE_GRACE_SECONDS, TICKET_SECONDS, Effect

SHORTEST_POLL = 0.0002
LONGEST_POLL = 0.004
LONGEST_LOOK = 0.05
"""Behind a lock file from elsewhere there is no claim to watch, and each poll lists folders."""
TURN_SECONDS = 0.0015
"""No turn is shorter, so a waiter need not look before those ahead can have had theirs."""
INSPECT_SECONDS = 0.1
STALL_SECONDS = 0.03
"""A queue that has moved within this time is not held up by the dead."""
VANISHED_LIMIT = 100


class TicketExpired(Exception):
    """The waiter was suspended for so long that another process closed its request."""


class _Look:
    def __init__(self, way: Blockers) -> None:
        self.way = way
        self.rivals: list[LockFile] = []
        """Live lock files that no claim here accounts for."""

    @property
    def holders(self) -> list[str]:
        return sorted({holder.partner for holder in self.way.holders} | {rival.partner for rival in self.rivals})


def _tokens(way: Blockers) -> set[str | None]:
    return {claim.token for claim in (*way.holders, *way.ahead)}


class Waiter:
    def __init__(
        self,
        claim_store: ClaimStore,
        claims: list[Claim],
        owner_process: str | None,
        started: float,
        timeout: float,
        task_of: Callable[[str, str], str | None],
        sleep: SleepDetector,
    ) -> None:
        """`keeper` is the process that the lock is to be bound to."""
        self._claim_store = claim_store
        self._clock = claim_store.engine.clock
        self._claims = claims
        self._owner_process = owner_process
        self._specs = [claim.spec for claim in claims]
        self._files: list[str | None] = []
        self._started = started
        self._timeout = timeout
        self._task_of = task_of
        self._sleep = sleep
        self._by_key = {claim.target.key: claim for claim in claims}
        self._wanted = TargetSet(claim.target for claim in claims)
        self._missing_since: dict[str, float] = {}
        self._vanished = 0
        self._settling = False
        self._blocked = False
        self._inspected_at = -INSPECT_SECONDS
        self._refreshed_at = self._changed_at = self._clock.monotonic()
        self._blockers: set[str | None] = set()

    def wait(self) -> list[Claim]:
        """Returns the claims, locked. If it raises, it leaves neither ticket nor file."""
        try:
            while True:
                if (look := self._look()) is None:
                    continue
                effects = self._report(look)
                if Effect.HOLD in effects:
                    return self._claims
                if Effect.REFUSE_DEADLOCK in effects:
                    raise self._deadlock(look)
                if Effect.REPORT_TIMEOUT in effects:
                    raise self._time_out(look)
                self._withdraw()
                self._pause(look)
        except BaseException as error:
            self._withdraw()
            with suppress(DatabaseUnavailable):
                for claim in self._claims:
                    self._claim_store.record(claim, "gave_up", {"cause": getattr(error, "cause", type(error).__name__)})
                self._claim_store.on_change(self._claims[0].partner)
            raise

    def _look(self) -> _Look | None:
        """None means that things have moved, and another look is due at once."""
        look = _Look(
            LockQueue(self._claim_store.claims("waiting", "locked"), self._clock.now()).blockers_of(self._claims)
        )
        way = look.way
        if self._inspect(way):
            return None
        if way.holders or way.ahead:
            return look

        def shared(rival: LockFile) -> bool:
            me = self._claims[0]
            if (rival.token, rival.target.key) in way.kept or me.is_own_by_hand(rival):
                return True
            return (
                self._is_own_leftover(rival)
                and me.works_under_own(rival.kind, rival.token)
                and not self._is_over(rival)
            )

        if self._blocked:  # so that a waiter does not keep planting files beside a holder's
            found = self._claim_store.files.locks_on(*(spec.target for spec in self._specs))
            look.rivals = [lock for lock in found if not shared(lock) and not self._is_over(lock)]
        if not look.rivals:
            attempt = self._claim_store.files.take(self._specs, shared, self._is_over, self._may_break)
            self._files, look.rivals = attempt.files, attempt.live
        if look.rivals or self._files:
            return look
        self._vanished += 1
        if self._vanished > VANISHED_LIMIT:
            raise BachError(
                f"The lock file for {shown(self._claims[0].target.path)} vanishes as soon as it is written.",
                "Find the program that removes or changes it.",
            )
        return None

    def _is_own_leftover(self, rival: LockFile) -> bool:
        return self._claims[0].speaks_for(rival.partner) and self._claim_store.is_leftover(rival)

    def _rival_facts(self, rival: LockFile) -> Facts:
        return {
            **self._claim_store.rival_facts(rival),
            "awake_for": self._sleep.awake_for(),  # after the age, which a sleep just now would have raised
            "leftover": rival.kind if self._is_own_leftover(rival) else None,
            "kind": self._claims[0].kind,
            "covered": self._wanted.covers(rival.target),
        }

    def _is_over(self, rival: LockFile) -> bool:
        return LOCK.decide("waiting", "rival_found", self._rival_facts(rival)) is not None

    def _may_break(self, rival: LockFile) -> bool:
        claim = self._by_key.get(rival.target.key) or next(
            claim for claim in self._claims if claim.target.overlaps(rival.target)
        )
        return self._claim_store.may_break(claim, rival, self._rival_facts(rival))

    def _inspect(self, way: Blockers) -> bool:
        """Says whether one of the claims in the way has ended."""
        now = self._clock.monotonic()
        is_stalled = now - self._changed_at > STALL_SECONDS and _tokens(way) == self._blockers
        is_due = now - self._inspected_at >= INSPECT_SECONDS and (is_stalled or way.silent)
        if not (is_due or way.cycle or self._waited() >= self._timeout):
            return False
        claims = [*way.holders, *way.ahead, *way.silent]
        self._inspected_at = now
        observations = [(claim, self._claim_store.observe(claim, self._missing_since)) for claim in claims]
        self._settling = any(facts["missing_for"] is not None for _, facts in observations)
        awake_for = self._sleep.awake_for()  # after the ages, which a sleep just now would have raised
        return self._claim_store.inspect([(claim, {**facts, "awake_for": awake_for}) for claim, facts in observations])

    def _waited(self) -> float:
        return self._clock.monotonic() - self._started

    def _facts(self, look: _Look) -> Facts:
        # A lock whose file is missing is about to be free, so even a caller in a hurry waits for that.
        grace = 2 * RELEASE_GRACE_SECONDS if self._settling else 0
        return {
            "holders": look.holders,
            "ahead": sorted({ticket.partner for ticket in look.way.ahead}),
            "cycle": look.way.cycle,
            "waited": round(self._waited(), 4),
            "limit": max(self._timeout, grace),
        }

    def _report(self, look: _Look) -> tuple[str, ...]:
        if not self._files and LOCK.decide("waiting", "looked", self._facts(look)) is None:
            return ()  # the usual answer, which needs no write lock
        with self._claim_store.engine.transaction(LOCK):
            self._check_ticket()
            # A lock that exists only in the database may have been granted since the look.
            if self._files and (granted := self._claim_store.claims("locked")):
                look.way.holders.extend(LockQueue(granted, self._clock.now()).blockers_of(self._claims).holders)
            facts = self._facts(look)
            outcomes = [
                self._claim_store.record(claim, "looked", {**facts, "file": file, "process": self._owner_process})
                for claim, file in zip_longest(self._claims, self._files)
            ]
        recorded = [outcome for outcome in outcomes if outcome]
        self._claims = [outcome.after for outcome in recorded] or self._claims
        return recorded[0].effects if recorded else ()

    def _check_ticket(self) -> None:
        if not all(map(self._claim_store.current, self._claims)):
            raise TicketExpired

    def _withdraw(self) -> None:
        files, self._files = self._files, []
        for spec, file in zip(self._specs, files, strict=False):
            self._claim_store.files.remove(spec, file)

    def _pause(self, look: _Look) -> None:
        """A look reads the whole queue. So between two, a waiter only watches one claim: the holder's if it is next,
        and otherwise that of whoever is halfway to the front."""
        if not self._blocked:
            self._blocked = True
            self._claim_store.on_change(self._claims[0].partner)
        began = self._clock.monotonic()
        if (blockers := _tokens(look.way) | {rival.token for rival in look.rivals}) != self._blockers:
            self._blockers, self._changed_at = blockers, began
        ahead = sorted(look.way.ahead, key=lambda claim: claim.ticket)
        watched = ahead[len(ahead) // 2] if ahead else next(iter(look.way.holders), None)
        step = min(LONGEST_POLL if watched else LONGEST_LOOK, max(SHORTEST_POLL, (began - self._changed_at) / 20))
        step = max(step, min(TICKET_SECONDS / 8, TURN_SECONDS * len(ahead) / 2))
        end = began + min(STALL_SECONDS * (1 + len(ahead)), TICKET_SECONDS / 2, self._timeout - self._waited())
        while True:
            self._sleep.awake_for()
            self._refresh_ticket()
            self._clock.sleep(step * jitter())
            if watched is None or self._clock.monotonic() > end:
                return
            if self._claim_store.engine.instance(LOCK, watched.instance).event != watched.event:
                return

    def _refresh_ticket(self) -> None:
        if (now := self._clock.monotonic()) - self._refreshed_at > TICKET_SECONDS / 4:
            self._refreshed_at = now
            with self._claim_store.engine.database:
                self._check_ticket()
                self._claim_store.engine.beat(LOCK, *(claim.instance for claim in self._claims))

    def _deadlock(self, look: _Look) -> Deadlock:
        me, *others = look.way.cycle
        ring = ", who waits for ".join([*others, me])
        return Deadlock(
            f"Waiting for {shown(self._claims[0].target.path)} would deadlock: {me} would wait for {ring}.",
            "Free your own locks (bach llm unlock), then ask for all the paths in one command.",
        )

    def _time_out(self, look: _Look) -> BachError:
        waited = f"Waited {duration(self._waited())}."
        if (
            not look.way.holders
            and (doubtful := [rival for rival in look.rivals if not rival.proven]) == look.rivals != []
        ):
            return LockTimeout(
                f"{shown(doubtful[0].file)} may be {doubtful[0].partner}'s lock, but lacks its agent line. {waited}",
                "It stops blocking when it is stale. If it is no lock, rename it.",
            )
        locks = [(h.partner, h.target, self._claim_store.observe(h, {})["age"]) for h in look.way.holders[:1]]
        locks += [(rival.partner, rival.target, rival.age) for rival in look.rivals]
        if locks:
            holder, target, age = locks[0]
            task = self._task_of(holder, target.lock_folder)
            about = f'task "{task}", ' if task else ""
            what = f"{'The folder ' * target.is_folder}{shown(target.path)}"
            cause = f"{what} is locked by {holder} ({about}{duration(age)} ago). {waited}"
        else:
            holder, target = look.way.ahead[0].partner, look.way.ahead[0].target
            cause = f"{holder} is ahead in the queue for {shown(target.path)}. {waited}"
        need = shell_word(f"need {shown(target.path)}")
        return LockTimeout(cause, f"Work on another file, or ask: bach msg send {shell_word(holder)} {need}")
