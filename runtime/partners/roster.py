"""Drives the partner machine: gives callers their names, and keeps `partner_presence` in step."""

import os
from dataclasses import dataclass
from typing import Any, NamedTuple

from runtime.eventlog.engine import Engine, Instance
from runtime.partners.caller import TERMINAL, Caller
from runtime.partners.lookup import (
    PartnerLookup,
    alias_of,
    default_of,
    is_held,
    living_processes,
    session_alive,
    terminal_lives,
)
from runtime.partners.names import ASKING_FOR_ONE, KNOWN, checked_name, fold, invented_name, is_name, numbered
from runtime.partners.rows import Row, SessionRows
from statemachines.core import Facts
from statemachines.lock import LOCK
from statemachines.partner import PARTNER, Effect, Opener

DISPLACED_LIMIT = 16


@dataclass(frozen=True)
class Colleague:
    """A partner as others see it."""

    name: str
    status: str
    """online, offline or crashed"""
    task: str | None
    silence: float | None
    """Seconds since its last heartbeat."""


class Departure(NamedTuple):
    """A session has ended. Its effects on project folders must wait until the transaction is over."""

    name: str
    session: str | None
    effects: tuple[str, ...]
    alive: bool | None = None
    """False if its processes were found dead."""


class Roster:
    """Drives the partner machine for one request, whose `folder` and `process` a session that it opens is given."""

    def __init__(self, engine: Engine, folder: str = "", process: str | None = None) -> None:
        self._process = process
        self._engine = engine
        self._lookup = PartnerLookup(engine)
        self._rows = SessionRows(engine.database, engine.clock, folder)
        self._departures: list[Departure] = []

    def clock_in(
        self, caller: Caller, given: str | None, by: Opener, former: str | None = None
    ) -> tuple[Instance, str]:
        """Returns the partner, and the name it asked for, which another caller may have held.

        `former` is the name of a conversation that is resumed.
        """
        with self._engine.transaction(PARTNER):
            mine = self._lookup.mine(caller)
            if given is None:
                own = default_of(mine)
                asked = (
                    own.context["asked"] if own else next(iter(self._lookup.lost_names(caller).values()), caller.client)
                )
            else:
                asked = self._invent() if fold(given) in ASKING_FOR_ONE else checked_name(given)
                own = alias_of([partner for partner in mine if partner.state != "offline"], asked)
            if own:
                self._inspect(own.name, silence_counts=False)
                if partner := self._try_name(own.name, caller, own.context["asked"], by):
                    return partner, asked
            if former and (given is None or former.startswith(asked)):
                self._inspect(former)
                if partner := self._try_name(former, caller, asked, by):
                    return partner, asked
            number = 0
            while True:
                number += 1
                self._inspect(numbered(asked, number))
                if partner := self._try_name(numbered(asked, number), caller, asked, by):
                    return partner, asked

    def resolve_partner(self, caller: Caller, given: str | None) -> tuple[Instance, str | None]:
        """The partner that a command speaks for. If it was clocked in just now, also the name it asked for."""
        with self._engine.database:  # the usual case is a heartbeat, which needs no machine
            partner = self._partner_of(caller, given)
            if partner and partner.state == "online" and session_alive(partner) is not False:
                return self.beat(partner.name), None
        with self._engine.transaction(PARTNER):
            partner = self._partner_of(caller, given)
            if partner is None or (given is None and partner.state != "online"):
                return self.clock_in(caller, given, Opener.FIRST_COMMAND)
            return self._speak_for(partner, caller), None

    def beat(self, name: str) -> Instance:
        with self._engine.database:
            partner = self._engine.instance(PARTNER, name)
            if partner.state == "online":
                self._engine.beat(PARTNER, name)
                if not self._rows.beat(name):  # BACH has closed the row
                    self._rows.open(name, partner.context["session"], partner.context["task"])
            return partner

    def set_task(self, name: str, task: str | None) -> None:
        with self._engine.transaction(PARTNER):
            partner = self._engine.instance(PARTNER, name)
            if partner.state == "online" and partner.context["task"] != task:
                self._fire(name, "task_set", {"task": task})
            self._rows.beat(name, current_task=task)

    def clock_out(self, name: str) -> bool:
        """Says whether the partner was clocked in."""
        with self._engine.transaction(PARTNER):
            if self._engine.instance(PARTNER, name).state == "offline" and not self._rows.online(name):
                return False
            return bool(self._fire(name, "clocked_out", {}))

    def leave(self, name: str, leases: int, others_here: bool) -> None:
        """A `Partner` was closed. `others_here`: this process has another open under the name."""
        with self._engine.transaction(PARTNER):
            partner = self._engine.instance(PARTNER, name)
            if partner.state == "online" and not others_here:
                processes = [process for process in living_processes(partner) if process != self._process]
                facts = {"opened_by": partner.context["opened_by"], "processes": processes, "leases": leases}
                self._fire(name, "program_left", facts)

    def sweep(self) -> None:
        """Finds the sessions that have died or fallen silent."""
        with self._engine.transaction(PARTNER):
            online = {partner.name for partner in self._engine.instances(PARTNER, "online")}
            for name in sorted(online | self._rows.all_online().keys()):
                self._inspect(name)

    def take_departures(self) -> list[Departure]:
        departures, self._departures = self._departures, []
        return departures

    def everyone(self) -> list[Colleague]:
        return [self._colleague(row) for _, row in sorted(self._rows.latest().items())]

    def online(self) -> list[Colleague]:
        colleagues = [self._colleague(row) for _, row in sorted(self._rows.all_online().items())]
        limit = self._engine.settings.partner_seconds
        return [other for other in colleagues if other.silence is not None and other.silence <= limit]

    def session_of(self, name: str) -> str | None:
        session: str | None = self._engine.instance(PARTNER, name).context.get("session")
        return session

    def task_of(self, name: str) -> str | None:
        row = self._rows.online(name)
        return self._colleague(row).task if row else None

    def knows(self, name: str) -> bool:
        return name in KNOWN or (
            is_name(name) and bool(self._engine.instance(PARTNER, name).event or self._rows.online(name))
        )

    def _colleague(self, row: Row) -> Colleague:
        partner = self._engine.instance(PARTNER, row.name)
        task = row.task or (partner.context["task"] if partner.state == "online" else None)
        return Colleague(row.name, row.status, task, self._silence(partner, row))

    def _silence(self, partner: Instance, row: Row | None) -> float | None:
        """The table has the last word, since BACH beats there too."""
        own = partner.beat if partner.state == "online" else None
        beat = (row.beat or own or row.since) if row else own
        return None if beat is None else round(max(0.0, self._engine.clock.now() - beat), 3)

    def _partner_of(self, caller: Caller, given: str | None) -> Instance | None:
        name = self._lookup.name_of(caller, given)
        return self._engine.instance(PARTNER, name) if name else None

    def _invent(self) -> str:
        while self.knows(name := invented_name()):
            pass
        return name

    def _inspect(self, name: str, silence_counts: bool = True) -> None:
        partner, row = self._engine.instance(PARTNER, name), self._rows.online(name)
        if partner.state != "online" and row is None:
            return
        limit = self._engine.settings.partner_seconds
        silence = self._silence(partner, row)
        if silence is None:  # a row of BACH with no readable time
            silence = limit + 1
        facts = {"alive": session_alive(partner), "silence": silence if silence_counts else 0, "limit": limit}
        self._fire(name, "inspected", facts)

    def _try_name(self, name: str, caller: Caller, asked: str, by: Opener) -> Instance | None:
        partner = self._engine.instance(PARTNER, name)
        program = by is Opener.PROGRAM
        if by is Opener.FIRST_COMMAND and is_held(partner, caller, Opener.STARTUP):
            by = Opener.STARTUP  # back from a time-out
        # A lease must outlive the shell of its one command, so such a shell is watched only after --startup.
        watched = None if caller.fleeting and by is Opener.FIRST_COMMAND else caller.process
        process = self._process if program else watched
        session: dict[str, Any] = {
            "opened_by": by,
            "processes": list(
                dict.fromkeys([*living_processes(partner), process] if process else living_processes(partner))
            ),
            "since": self._engine.clock.now(),
        }
        if partner.state != "online":
            resumed = partner.state == "crashed" and partner.context.get("owner") == caller.key
            session |= _new_session(partner.context["task"] if resumed else None)
            session["processes"] = [process] if process else []
        elif program and partner.context["opened_by"] != Opener.PROGRAM:
            session = {}  # a guest in the terminal's session: its end, or death, is not the session's
        if partner.state == "crashed":
            session |= self._succession(partner, caller)
        facts = {
            **session,
            "owner": caller.key,
            "asked": asked,
            "caller": caller.key,
            "holder": partner.context.get("owner"),
            "alive": session_alive(partner) or terminal_lives(partner),
            "bach_row": partner.state != "online" and self._rows.online(name) is not None,
        }
        return self.beat(name) if self._fire(name, "clocked_in", facts) else None

    def _succession(self, crashed: Instance, caller: Caller) -> Facts:
        owner = crashed.context.get("owner")
        displaced = [pair for pair in crashed.context.get("displaced", ()) if pair[0] != caller.key]
        # A terminal keeps its name for as long as it lives. Only a client's session can come back unseen.
        can_return = owner not in (None, caller.key) and not str(owner).startswith(TERMINAL)
        if can_return:
            displaced = [*displaced, [owner, crashed.context["asked"]]][-DISPLACED_LIMIT:]
        session = crashed.context.get("session", "")
        return {
            "untold_losses": len(self._engine.instances(LOCK, "locked", "lost", session=session)) if can_return else 0,
            "crashed_for": round(self._engine.clock.now() - crashed.beat, 3),
            "displaced": displaced,
            "predecessor": session,
        }

    def _speak_for(self, partner: Instance, caller: Caller) -> Instance:
        """A bare name claims no caller's place, and no process is watched for it."""
        facts: Facts = {"alive": session_alive(partner), "processes": []}
        if partner.state == "offline" or not partner.context:
            own = partner.context.get("owner") == caller.key
            facts = {
                **facts,
                **_new_session(None),
                "owner": caller.key,
                "asked": partner.context["asked"] if own else partner.name,
                "opened_by": Opener.NAME,
                "since": self._engine.clock.now(),
            }
        elif partner.state == "crashed":
            facts = {**_new_session(partner.context["task"]), "processes": living_processes(partner)}
        self._fire(partner.name, "named", facts)
        return self.beat(partner.name)

    def _fire(self, name: str, trigger: str, facts: Facts) -> Instance | None:
        step = self._engine.fire(PARTNER, name, trigger, facts, partner=name)
        if step is None:
            return None
        partner = step.instance
        if Effect.CLEAR_PREDECESSOR in step.effects:
            self._departures.append(Departure(name, facts["predecessor"], (Effect.FREE_LEASES, Effect.FINISH_PRESENCE)))
        if Effect.OPEN_ROW in step.effects and not self._rows.online(name):
            self._rows.open(name, partner.context["session"], partner.context["task"])
        if Effect.CLOSE_ROW in step.effects:
            self._rows.close(name, partner.state)
            self._departures.append(Departure(name, partner.context.get("session"), step.effects, facts.get("alive")))
        return partner


def _new_session(task: str | None) -> dict[str, Any]:
    return {"session": f"session_{os.urandom(6).hex()}", "task": task}
