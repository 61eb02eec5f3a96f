"""Waits in the queue: takes one request's claims from `waiting` to `locked`, or back to `free`."""

from contextlib import suppress
from itertools import zip_longest

from runtime.eventlog.engine import Engine
from runtime.locks.claim import Claim
from runtime.locks.claim_store import ClaimStore
from runtime.locks.denials import Denials
from runtime.locks.exclusion import LockFiles, jitter
from runtime.locks.inspection import Inspector, may_be_broken
from runtime.locks.lockfile import LockFile
from runtime.locks.queue import Blockers, LockQueue
from runtime.partners.request import Request
from runtime.system.clock import SleepDetector
from runtime.system.errors import BachError, DatabaseUnavailable
from runtime.system.paths import TargetSet
from statemachines.core import Facts
from statemachines.lock import LOCK, RELEASE_GRACE_SECONDS, TICKET_SECONDS, Effect, State, Trigger, file_gone

SHORTEST_POLL = 0.0002
LONGEST_POLL = 0.004
LONGEST_LOOK = 0.05
"""Behind a lock file from elsewhere there is no claim to watch, and each poll lists folders."""
POLL_SHARE_OF_STALL = 0.05
"""Polling adds at most this share to a wait."""
LONGEST_SLEEP = TICKET_SECONDS / 8
"""Short enough for the waiter to keep its ticket fresh."""
TURN_SECONDS = 0.0015
"""No turn is shorter, so a waiter need not look before those ahead can have had theirs."""
INSPECT_SECONDS = 0.1
STALL_SECONDS = 0.03
"""A queue that has moved within this time is not held up by the dead."""
VANISHED_LIMIT = 100


class TicketExpired(Exception):
    """The waiter was suspended for so long that another process closed its request."""


class _Look:
    """What a waiter has found in its way, in the database and in the folder."""

    def __init__(self, blockers: Blockers) -> None:
        self.blockers = blockers
        self.rivals: list[LockFile] = []
        """Live lock files that no claim here accounts for."""

    @property
    def holders(self) -> list[str]:
        return sorted({holder.partner for holder in self.blockers.holders} | {rival.partner for rival in self.rivals})


def _tokens(blockers: Blockers) -> set[str | None]:
    return {claim.token for claim in (*blockers.holders, *blockers.ahead)}


def _is_about_to_be_gone(facts: Facts) -> bool:
    """Whether the table will end the claim if its file stays missing."""
    return facts["missing_for"] is not None and file_gone(RELEASE_GRACE_SECONDS, facts["has_twin"], facts["has_mark"])


def _poll_seconds(stalled_for: float, tickets_ahead: int, has_claim_to_watch: bool) -> float:
    """How long to sleep between two polls: briefly at the front of a moving queue, longer otherwise."""
    longest = LONGEST_POLL if has_claim_to_watch else LONGEST_LOOK
    by_stall = min(longest, max(SHORTEST_POLL, stalled_for * POLL_SHARE_OF_STALL))
    until_halfway = TURN_SECONDS * tickets_ahead / 2
    return max(by_stall, min(until_halfway, LONGEST_SLEEP))


def _seconds_between_looks(tickets_ahead: int) -> float:
    """How long to watch one claim at most. The front of the queue is the first to notice a dead holder."""
    return min(STALL_SECONDS * (1 + tickets_ahead), TICKET_SECONDS / 2)


class Waiter:
    """One wait. It looks at the queue and the lock files, reports that to the table, and pauses until the next look.

    `owner_process` is the process that the locks are to be bound to.
    """

    def __init__(
        self,
        engine: Engine,
        request: Request,
        files: LockFiles,
        inspector: Inspector,
        store: ClaimStore,
        denials: Denials,
        claims: list[Claim],
        owner_process: str | None,
        started: float,
        timeout: float,
        sleep: SleepDetector,
    ) -> None:
        self._engine = engine
        self._clock = engine.clock
        self._shown = request.shown
        self._files = files
        self._inspector = inspector
        self._store = store
        self._denials = denials
        self._claims = claims
        self._owner_process = owner_process
        self._started = started
        self._timeout = timeout
        self._sleep = sleep
        self._specs = [claim.spec for claim in claims]
        self._claims_by_key = {claim.target.key: claim for claim in claims}
        self._wanted = TargetSet(claim.target for claim in claims)
        self._created: list[str | None] = []
        """Its lock files, while they stand."""
        self._times_vanished = 0
        self._holders_file_is_missing = False
        self._has_paused = False
        self._inspected_at = -INSPECT_SECONDS
        self._refreshed_at = self._changed_at = self._clock.monotonic()
        self._blocking_tokens: set[str | None] = set()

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
                    raise self._denials.deadlock(self._claims[0], look.blockers)
                if Effect.REPORT_TIMEOUT in effects:
                    raise self._denials.time_out(look.blockers, look.rivals, self._waited())
                self._withdraw()
                self._pause(look)
        except BaseException as error:
            self._withdraw()
            with suppress(DatabaseUnavailable):
                for claim in self._claims:
                    self._store.fire_only(
                        claim, Trigger.GAVE_UP, {"cause": getattr(error, "cause", type(error).__name__)}
                    )
                self._store.tell_of_change(self._claims)
            raise

    def _look(self) -> _Look | None:
        """Finds who is in the way, and creates the lock files if nobody is. None if another look is due at once."""
        blockers = self._blockers_among(self._store.claims(State.WAITING, State.LOCKED))
        look = _Look(blockers)
        if self._inspect(blockers):
            return None
        if blockers.holders or blockers.ahead:
            return look
        if self._has_paused:  # so that a waiter does not keep creating files beside a holder's
            found = self._files.locks_on(*(spec.target for spec in self._specs))
            look.rivals = [lock for lock in found if not self._shares(lock, blockers) and not self._is_over(lock)]
        if not look.rivals:
            attempt = self._files.take(
                self._specs, lambda lock: self._shares(lock, blockers), self._is_over, self._may_break
            )
            self._created, look.rivals = attempt.files, attempt.live
        if look.rivals or self._created:
            return look
        self._times_vanished += 1
        if self._times_vanished > VANISHED_LIMIT:
            raise BachError(
                f"The lock file for {self._shown(self._claims[0].target.path)} vanishes as soon as it is written.",
                "Find the program that removes or changes it.",
            )
        return None

    def _blockers_among(self, claims: list[Claim]) -> Blockers:
        return LockQueue(claims, self._clock.now()).blockers_of(self._claims)

    def _shares(self, lock: LockFile, blockers: Blockers) -> bool:
        """Whether the file is that of a lock which this request works under."""
        me = self._claims[0]
        if lock.identity in blockers.enclosing or me.is_own_by_hand(lock):
            return True
        return self._is_own_leftover(lock) and me.works_under_own(lock.kind, lock.token) and not self._is_over(lock)

    def _is_own_leftover(self, lock: LockFile) -> bool:
        return self._claims[0].speaks_for(lock.partner) and self._inspector.is_leftover(lock)

    def _rival_facts(self, rival: LockFile) -> Facts:
        return {
            **self._inspector.rival_facts(rival),
            "awake_for": self._sleep.awake_for(),  # after the age, which a sleep just now would have raised
            "leftover": rival.kind if self._is_own_leftover(rival) else None,
            "wanted_as": self._claims[0].kind,
            "covered": self._wanted.covers(rival.target),
        }

    def _is_over(self, rival: LockFile) -> bool:
        return may_be_broken(self._rival_facts(rival))

    def _may_break(self, rival: LockFile) -> bool:
        claim = self._claims_by_key.get(rival.target.key)
        if claim is None:
            claim = next(claim for claim in self._claims if claim.target.overlaps(rival.target))
        return self._store.may_break(claim, rival, self._rival_facts(rival))

    def _inspect(self, blockers: Blockers) -> bool:
        """Says whether one of the claims in the way has ended."""
        now = self._clock.monotonic()
        is_stalled = now - self._changed_at > STALL_SECONDS and _tokens(blockers) == self._blocking_tokens
        is_due = now - self._inspected_at >= INSPECT_SECONDS and (is_stalled or blockers.silent)
        if not (is_due or blockers.cycle or self._waited() >= self._timeout):
            return False
        self._inspected_at = now
        claims = [*blockers.holders, *blockers.ahead, *blockers.silent]
        observations = [(claim, self._inspector.observe(claim)) for claim in claims]
        self._holders_file_is_missing = any(_is_about_to_be_gone(facts) for _, facts in observations)
        awake_for = self._sleep.awake_for()  # after the ages, which a sleep just now would have raised
        return self._store.inspect([(claim, {**facts, "awake_for": awake_for}) for claim, facts in observations])

    def _waited(self) -> float:
        return self._clock.monotonic() - self._started

    def _facts(self, look: _Look) -> Facts:
        # A lock whose file is missing is about to be free, so even a caller in a hurry waits for that.
        is_missing = self._holders_file_is_missing or any(rival.is_deleted for rival in look.rivals)
        grace = 2 * RELEASE_GRACE_SECONDS if is_missing else 0
        return {
            "holders": look.holders,
            "ahead": sorted({ticket.partner for ticket in look.blockers.ahead}),
            "cycle": look.blockers.cycle,
            "waited": round(self._waited(), 4),
            "limit": max(self._timeout, grace),
        }

    def _report(self, look: _Look) -> tuple[str, ...]:
        if not self._created and LOCK.decide(State.WAITING, Trigger.LOOKED, self._facts(look)) is None:
            return ()  # the usual answer, which needs no write lock
        with self._engine.transaction(LOCK):
            self._check_ticket()
            # A lock that exists only in the database may have been granted since the look.
            if self._created and (granted := self._store.claims(State.LOCKED)):
                look.blockers.holders.extend(self._blockers_among(granted).holders)
            facts = self._facts(look)
            outcomes = [
                self._store.fire_only(claim, Trigger.LOOKED, {**facts, "file": file, "process": self._owner_process})
                for claim, file in zip_longest(self._claims, self._created)
            ]
        recorded = [outcome for outcome in outcomes if outcome]
        self._claims = [outcome.after for outcome in recorded] or self._claims
        return recorded[0].effects if recorded else ()

    def _check_ticket(self) -> None:
        if not all(map(self._store.current, self._claims)):
            raise TicketExpired

    def _withdraw(self) -> None:
        files, self._created = self._created, []
        for spec, file in zip(self._specs, files, strict=False):
            self._files.remove(spec, file)

    def _pause(self, look: _Look) -> None:
        """Sleeps until the next look is due.

        A look reads the whole queue. So between two, a waiter only watches one claim: the holder's if it is next,
        and otherwise that of whoever is halfway to the front.
        """
        if not self._has_paused:
            self._has_paused = True
            self._store.tell_of_change(self._claims)
        began = self._clock.monotonic()
        if (tokens := _tokens(look.blockers) | {rival.token for rival in look.rivals}) != self._blocking_tokens:
            self._blocking_tokens, self._changed_at = tokens, began
        ahead = sorted(look.blockers.ahead, key=lambda claim: claim.ticket)
        watched = ahead[len(ahead) // 2] if ahead else next(iter(look.blockers.holders), None)
        step = _poll_seconds(began - self._changed_at, len(ahead), has_claim_to_watch=watched is not None)
        next_look = began + min(_seconds_between_looks(len(ahead)), self._timeout - self._waited())
        while True:
            self._sleep.note_turn()
            self._refresh_ticket()
            self._clock.sleep(step * jitter())
            if watched is None or self._clock.monotonic() > next_look:
                return
            if self._engine.instance(LOCK, watched.instance).event != watched.event:
                return

    def _refresh_ticket(self) -> None:
        if (now := self._clock.monotonic()) - self._refreshed_at > TICKET_SECONDS / 4:
            self._refreshed_at = now
            with self._engine.database:
                self._check_ticket()
                self._engine.beat(LOCK, *(claim.instance for claim in self._claims))
