"""Who is in whose way, among the claims of one database. Pure: it only supplies the machine's facts."""

from collections.abc import Sequence
from typing import NamedTuple

from runtime.locks.claim import Claim
from runtime.locks.lockfile import LockIdentity
from runtime.system.paths import TargetSet
from statemachines.lock import TICKET_SECONDS, State


class Blockers(NamedTuple):
    """What stands between one request and its locks."""

    holders: list[Claim]
    ahead: list[Claim]
    """Older tickets that are served first."""
    silent: list[Claim]
    """Older tickets that are passed over."""
    cycle: list[str]
    """The partners of a deadlock that this request closes."""
    enclosing: set[LockIdentity]
    """The locks that the request works under."""


class LockQueue:
    """The waiting and locked claims at one moment, from which any request's blockers can be told."""

    def __init__(self, claims: Sequence[Claim], now: float) -> None:
        self._locked = [claim for claim in claims if claim.state == State.LOCKED]
        self._waiting = [claim for claim in claims if claim.state == State.WAITING]
        self._requests: dict[str, list[Claim]] = {}
        for claim in self._waiting:
            if abs(now - claim.beat) < TICKET_SECONDS:
                self._requests.setdefault(claim.token, []).append(claim)

    def blockers_of(self, request: Sequence[Claim]) -> Blockers:
        me = request[0]
        enclosing = {held.identity for held in self._locked if held.encloses(me)}
        older = self._older(request)
        ahead = [ticket for ticket in older if ticket.token in self._requests]
        silent = [ticket for ticket in older if ticket.token not in self._requests]
        if not enclosing:  # then nobody can be waiting for it
            return Blockers(self._holders(request), ahead, silent, [], enclosing)
        stuck = self._stuck_behind(me)
        ahead = [ticket for ticket in ahead if ticket.token not in stuck]
        return Blockers(self._holders(request), ahead, silent, self._cycle(request), enclosing)

    def _holders(self, request: Sequence[Claim]) -> list[Claim]:
        return [held for held in _touching(self._locked, request) if not held.encloses(request[0])]

    def _older(self, request: Sequence[Claim]) -> list[Claim]:
        me = request[0]
        return _touching([t for t in self._waiting if t.ticket < me.ticket and t.token != me.token], request)

    def _stuck_behind(self, me: Claim) -> set[str]:
        """Requests that cannot be served before this one is, so that waiting for them would never end."""
        others = {token: (self._holders(r), self._older(r)) for token, r in self._requests.items() if token != me.token}
        stuck: set[str] = set()
        stuck_requests = [me]
        while more := {
            token
            for token, (holders, older) in others.items()
            if token not in stuck
            and (
                any(held.encloses(request) for held in holders for request in stuck_requests)
                or any(ticket.token in stuck for ticket in older)
            )
        }:
            stuck |= more
            stuck_requests = [self._requests[token][0] for token in stuck]
        return stuck

    def _cycle(self, request: Sequence[Claim]) -> list[str]:
        """Follows only older requests, so that of a ring exactly the newest is refused."""
        me = request[0]
        unvisited = {t: r for t, r in self._requests.items() if r[0].ticket < me.ticket and t != me.token}
        trails = [(request, [me.partner])]
        while trails:
            waiter, trail = trails.pop(0)
            for held in self._holders(waiter):
                if held.encloses(me):
                    return trail
                for token in [token for token, other in unvisited.items() if held.encloses(other[0])]:
                    trails.append((unvisited.pop(token), [*trail, held.partner]))
        return []


def _touching(claims: Sequence[Claim], request: Sequence[Claim]) -> list[Claim]:
    if not claims:
        return []
    wanted = TargetSet(claim.target for claim in request)
    return [claim for claim in claims if wanted.overlaps(claim.target)]
