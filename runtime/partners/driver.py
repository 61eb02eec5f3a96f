"""Drives the partner machine: gives callers their names, and keeps `partner_presence` in step.

An instance remembers its session as facts of the event that opened it. So the driver asks the table first, with what
it has observed; the edge's effects say what becomes of the session; and then it fires with both.
"""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from runtime.eventlog.engine import Engine, Instance
from runtime.partners.caller import TERMINAL
from runtime.partners.conversations import place_facts
from runtime.partners.lookup import (
    PartnerLookup,
    alias_of,
    default_of,
    is_opened_by,
    living_processes,
    session_alive,
    terminal_lives,
)
from runtime.partners.names import ASKING_FOR_ONE, checked_name, fold, invented_name, is_form_of, numbered
from runtime.partners.request import Request
from runtime.partners.roster import Roster
from runtime.partners.rows import SessionRows
from runtime.system.place import place_of
from statemachines import lock
from statemachines.core import Facts
from statemachines.partner import PARTNER, Effect, Opener, State, Trigger

DISPLACED_LIMIT = 16


class Departure(NamedTuple):
    """A session has ended. Its effects on project folders must wait until the transaction is over."""

    name: str
    session: str | None
    effects: tuple[str, ...]
    alive: bool | None = None
    """False if its processes were found dead."""


class PartnerDriver:
    """Opens, renews and ends sessions for one request. `departures` collects those that have ended on the way."""

    def __init__(self, engine: Engine, request: Request, roster: Roster, lookup: PartnerLookup) -> None:
        self.departures: list[Departure] = []
        self._engine = engine
        self._clock = engine.clock
        self._request = request
        self._caller = request.caller
        self._roster = roster
        self._lookup = lookup
        self._rows = SessionRows(engine.database, engine.clock)
        self._place: Facts = {}

    def clock_in(self, by: Opener, former: str | None = None) -> tuple[str, str]:
        """Returns the partner's name, and the one that it asked for, which another caller may have held.

        It tries the caller's own name, then `former`, that of a conversation that is resumed, then numbered ones.
        """
        given = self._request.given_name
        self._find_place()
        with self._engine.transaction(PARTNER):
            own, asked = self._own_and_asked_name()
            if own:
                self._inspect(own.name, is_calling=True)
                if self._try_name(own.name, own.context["asked"], by):
                    return own.name, asked
            if former and (given is None or is_form_of(former, asked)):
                self._inspect(former)
                if self._try_name(former, asked, by):
                    return former, asked
            number = 0
            while True:
                number += 1
                name = numbered(asked, number)
                self._inspect(name)
                if self._try_name(name, asked, by):
                    return name, asked

    def succeed(self, predecessor: str) -> tuple[str, str]:
        """As `clock_in`, under the name of a session that ends in the same step, so that nobody else can take it."""
        self._find_place()
        with self._engine.transaction(PARTNER):
            self.clock_out(predecessor)
            return self.clock_in(Opener.STARTUP, former=predecessor)

    def resolve_partner(self) -> tuple[str, str | None]:
        """The partner that a command speaks for. If it was clocked in just now, also the name it asked for."""
        with self._engine.database:  # the usual case is a heartbeat, which is no event and need not load the table
            partner = self._meant_partner()
            if partner and partner.state == State.ONLINE and session_alive(partner) is not False:
                return self.beat(partner.name).name, None
        self._find_place()
        with self._engine.transaction(PARTNER):
            partner = self._meant_partner()
            if partner is None or (self._request.given_name is None and partner.state != State.ONLINE):
                return self.clock_in(Opener.FIRST_COMMAND)
            self._speak_for(partner)
            return partner.name, None

    def beat(self, name: str) -> Instance:
        """A heartbeat is a time stamp and no event. Only a session that is online has one."""
        with self._engine.database:
            partner = self._engine.instance(PARTNER, name)
            if partner.state == State.ONLINE:
                self._engine.beat(PARTNER, name)
                if not self._rows.beat(name):  # BACH has closed the row
                    self._open_row(partner)
            return partner

    def set_task(self, name: str, task: str | None) -> None:
        with self._engine.transaction(PARTNER):
            partner = self._engine.instance(PARTNER, name)
            self._fire(partner, Trigger.TASK_SET, {"task": task, "old_task": partner.context.get("task")})
            self._rows.beat(name, current_task=task)

    def clock_out(self, name: str) -> bool:
        """Says whether the partner was clocked in."""
        with self._engine.transaction(PARTNER):
            partner = self._engine.instance(PARTNER, name)
            return self._fire(partner, Trigger.CLOCKED_OUT, {"bach_row": self._has_bach_row(partner)})

    def leave(self, name: str, leases: int, others_here: bool) -> None:
        """A `Partner` was closed. `others_here`: its process has another open under the name."""
        with self._engine.transaction(PARTNER):
            partner = self._engine.instance(PARTNER, name)
            facts = {
                "opened_by": partner.context.get("opened_by"),
                "processes": [process for process in living_processes(partner) if process != self._request.process],
                "leases": leases,
                "others_here": others_here,
            }
            self._fire(partner, Trigger.PROGRAM_LEFT, facts)

    def sweep(self) -> None:
        """Finds the sessions that have died or fallen silent."""
        with self._engine.transaction(PARTNER):
            online = {partner.name for partner in self._engine.instances(PARTNER, State.ONLINE)}
            for name in sorted(online | self._rows.all_online().keys()):
                self._inspect(name)

    def _find_place(self) -> None:
        """Notes where a session of this request would open. It reads the project, so it precedes the transaction."""
        if self._request.folder and not self._place:
            self._place = place_facts(place_of(self._request.folder))

    def _meant_partner(self) -> Instance | None:
        name = self._lookup.name_of(self._caller, self._request.given_name)
        return self._engine.instance(PARTNER, name) if name else None

    def _own_and_asked_name(self) -> tuple[Instance | None, str]:
        """The caller's partner that the request means, if it has one, and the name to ask for."""
        given, mine = self._request.given_name, self._lookup.partners_of(self._caller)
        if given is not None:
            asked = self._unused_name() if fold(given) in ASKING_FOR_ONE else checked_name(given)
            return alias_of([partner for partner in mine if partner.state != State.OFFLINE], asked), asked
        if own := default_of(mine):
            return own, own.context["asked"]
        return None, next(iter(self._lookup.lost_names(self._caller).values()), self._caller.client)

    def _unused_name(self) -> str:
        name = invented_name()
        while self._roster.knows(name):
            name = invented_name()
        return name

    def _has_bach_row(self, partner: Instance) -> bool:
        """A row that is online without its machine is one that BACH has written."""
        return partner.state != State.ONLINE and self._rows.online(partner.name) is not None

    def _inspect(self, name: str, is_calling: bool = False) -> None:
        """One that `is_calling` has just broken its silence."""
        partner = self._engine.instance(PARTNER, name)
        facts = self._roster.observe(partner)
        self._fire(partner, Trigger.INSPECTED, {**facts, "silence": 0} if is_calling else facts)

    def _try_name(self, name: str, asked: str, by: Opener) -> bool:
        """Says whether the table has given the name to the caller."""
        partner, caller = self._engine.instance(PARTNER, name), self._caller
        if by is Opener.FIRST_COMMAND and is_opened_by(partner, caller, Opener.STARTUP):
            by = Opener.STARTUP  # back from a time-out
        observed = {
            "owner": caller.key,
            "asked": asked,
            "caller": caller.key,
            "holder": partner.context.get("owner"),
            "opener": by,
            "session_opener": partner.context.get("opened_by"),
            "alive": session_alive(partner) or terminal_lives(partner),
            "bach_row": self._has_bach_row(partner),
            "untold_losses": self._untold_losses(partner),
            "crashed_for": round(self._clock.now() - partner.beat, 3) if partner.event else None,
        }
        if not self._fire(
            partner, Trigger.CLOCKED_IN, observed, lambda effects: self._session_of_caller(partner, by, effects)
        ):
            return False
        self.beat(name)
        return True

    def _session_of_caller(self, partner: Instance, by: Opener, effects: tuple[str, ...]) -> Facts:
        """What the instance is to remember of a caller that has clocked in."""
        watched = self._process_to_watch(by)
        opened = {"opened_by": by, "since": self._clock.now()}
        if Effect.ADD_PROCESS in effects:
            return {**opened, "processes": list(dict.fromkeys([*living_processes(partner), *watched]))}
        if Effect.CLEAR_PREDECESSOR in effects:
            return {**opened, **_new_session(None, watched), "displaced": self._displaced(partner)}
        if Effect.RESUME_SESSION in effects:
            return {**opened, **_new_session(partner.context["task"], watched), "displaced": self._displaced(partner)}
        if Effect.BEGIN_SESSION in effects:
            return {**opened, **_new_session(None, watched)}
        return {}

    def _process_to_watch(self, by: Opener) -> list[str]:
        """The one process, if any, with which the caller's part in the session ends."""
        if by is Opener.PROGRAM:
            process = self._request.process
        elif by is Opener.FIRST_COMMAND and self._caller.fleeting:
            process = None  # a lease must outlive the shell of its one command, so that is watched only after --startup
        else:
            process = self._caller.process
        return [process] if process else []

    def _former_holder_can_return(self, partner: Instance) -> bool:
        """A terminal keeps its name for as long as it lives. Only a client's session can come back unseen."""
        owner = partner.context.get("owner")
        return owner not in (None, self._caller.key) and not str(owner).startswith(TERMINAL)

    def _untold_losses(self, partner: Instance) -> int:
        if not self._former_holder_can_return(partner):
            return 0
        session = partner.context["session"]
        return len(self._engine.instances(lock.LOCK, lock.State.LOCKED, lock.State.LOST, session=session))

    def _displaced(self, partner: Instance) -> list[list[str]]:
        """The callers that have lost this name while they were silent, each with the name that it had asked for."""
        displaced = [pair for pair in partner.context.get("displaced", ()) if pair[0] != self._caller.key]
        if self._former_holder_can_return(partner):
            displaced.append([partner.context["owner"], partner.context["asked"]])
        return displaced[-DISPLACED_LIMIT:]

    def _speak_for(self, partner: Instance) -> None:
        observed = {"alive": session_alive(partner), "held_before": bool(partner.context)}
        self._fire(partner, Trigger.NAMED, observed, lambda effects: self._session_of_name(partner, effects))
        self.beat(partner.name)

    def _session_of_name(self, partner: Instance, effects: tuple[str, ...]) -> Facts:
        """A bare name claims no caller's place, and no process is watched for it."""
        if Effect.RESUME_SESSION in effects:
            return _new_session(partner.context["task"], living_processes(partner))
        if Effect.BEGIN_SESSION in effects:
            was_own = partner.context.get("owner") == self._caller.key
            return {
                **_new_session(None, []),
                "owner": self._caller.key,
                "asked": partner.context["asked"] if was_own else partner.name,
                "opened_by": Opener.NAME,
                "since": self._clock.now(),
            }
        return {"processes": []} if Effect.FORGET_DEAD_PROCESSES in effects else {}

    def _fire(
        self,
        before: Instance,
        trigger: Trigger,
        observed: Facts,
        to_remember: Callable[[tuple[str, ...]], Facts] | None = None,
    ) -> bool:
        """Says whether an edge was taken. `to_remember` turns its effects into the session's facts."""
        if PARTNER.is_late(before.state, trigger) or not (decision := PARTNER.decide(before.state, trigger, observed)):
            return False
        name, effects = before.name, decision.edge.then
        facts = {**observed, **to_remember(effects)} if to_remember else observed
        if Effect.OPEN_ROW in effects:
            facts = {**facts, **self._place}
        step = self._engine.fire(PARTNER, name, trigger, facts, partner=name, before=before)
        assert step
        partner = step.instance
        if Effect.CLEAR_PREDECESSOR in effects:
            cleaning = (Effect.FREE_LEASES, Effect.FINISH_PRESENCE)
            self.departures.append(Departure(name, before.context.get("session", ""), cleaning))
        if Effect.OPEN_ROW in effects and not self._rows.online(name):
            self._open_row(partner)
        if Effect.CLOSE_ROW in effects:
            self._rows.close(name, partner.state)
            self.departures.append(Departure(name, partner.context.get("session"), effects, observed.get("alive")))
        return True

    def _open_row(self, partner: Instance) -> None:
        self._rows.open(partner.name, partner.context["session"], partner.context["task"], self._request.folder)


def _new_session(task: str | None, processes: list[str]) -> dict[str, Any]:
    return {"session": f"session_{os.urandom(6).hex()}", "task": task, "processes": processes}
