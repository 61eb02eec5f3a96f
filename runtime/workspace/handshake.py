"""Drives the handshake machine, and keeps the partner's `.handshake_` file in step with it.

One file speaks to all of a partner's peers in the folder. `to` names them, `status: ACCEPTED` appears
once any has been accepted, and the extra key `awaiting` says whose answer is still wanted.
"""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from runtime.eventlog.engine import Engine
from runtime.locks.document import Document, render, stamped
from runtime.partners.request import Request
from runtime.system import git_exclude
from runtime.system.atomic_files import put, remove
from runtime.system.errors import BachError, explaining
from runtime.system.paths import path_key
from runtime.workspace.presence import Presences, documents_in
from statemachines.core import Facts
from statemachines.handshake import HANDSHAKE, Effect, State, Trigger

WAIT_SECONDS = 30.0
POLL_SECONDS = 0.05

_FILE = re.compile(r"\.handshake_(.+)", re.IGNORECASE)
_OPEN = (State.REQUESTED, State.UNANSWERED, State.ACCEPTED)
_EVERYONE = {"all", "everyone", "any"}


class Offer(NamedTuple):
    """A handshake file as anyone can read it."""

    sender: str
    to: tuple[str, ...]
    awaiting: tuple[str, ...]
    age: float
    time: str

    @classmethod
    def of(cls, sender: str, document: Document, now: float) -> "Offer":
        to = tuple(word for word in document.names("to") if word != "and") or ("all",)
        status = document.keyword("status")
        awaiting = tuple(document.names("awaiting")) if status == "accepted" else to
        if status in ("rejected", "declined", "refused"):
            to = awaiting = ()
        return cls(sender, to, awaiting, document.age("time", now), document.text("time") or str(document.modified))

    def asks(self, partner: str) -> bool:
        return bool({partner, *_EVERYONE} & set(self.awaiting))

    def accepts(self, partner: str) -> bool:
        return bool({partner, *_EVERYONE} & set(self.to)) and not self.asks(partner)


class Handshakes:
    """Drives the handshakes of partners with the peers that their folders show."""

    def __init__(self, engine: Engine, request: Request, presences: Presences) -> None:
        self._engine = engine
        self._clock = engine.clock
        self._presence_seconds = engine.settings.presence_seconds
        self._request = request
        self._presences = presences

    def offers(self, folder: str) -> dict[str, Offer]:
        now = self._clock.now()
        documents = documents_in(folder, self._request, _FILE).items()
        return {name: Offer.of(name, d, now) for name, d in documents if any(map(d.text, ("from", "to", "protocol")))}

    def states(self, partner: str, folder: str) -> dict[str, str]:
        instances = self._engine.instances(HANDSHAKE, *_OPEN, partner=partner, folder=folder)
        return dict(sorted((instance.context["peer"], instance.state) for instance in instances))

    def exchange(self, partner: str, folder: str, *triggers: Trigger) -> dict[str, str]:
        """Reads the peers' files and answers them; then fires `triggers` for each peer that is active."""
        presences, offers = self._presences.read(folder), self.offers(folder)
        limit = self._presence_seconds
        now = self._clock.now()
        # A file from well before this partner arrived was meant for an earlier bearer of its name.
        horizon = limit + now - (self._presences.started(partner, folder) or now)
        changed = False
        for peer in sorted({*presences, *offers, *self.states(partner, folder)} - {partner}):
            offer = offers.get(peer)
            present = presences[peer].status == "ACTIVE" if peer in presences else bool(offer and offer.age < limit)
            offer = offer if offer and present and offer.age < horizon else None
            facts = {
                "present": present,
                "request": offer.time if offer and offer.asks(partner) else None,
                "accepts": bool(offer and offer.accepts(partner)),
            }
            changed |= self._fire(partner, peer, folder, Trigger.LOOKED, facts)
            if not present:
                continue
            for trigger in triggers:
                changed |= self._fire(partner, peer, folder, trigger, {})
        if changed or (partner not in offers and self.states(partner, folder)):
            self._write(partner, folder)
        return self.states(partner, folder)

    def shake(self, partner: str, folder: str, timeout: float | None) -> dict[str, str]:
        """Asks everyone present, and waits until they have answered or the time is up."""
        clock = self._clock
        started = clock.monotonic()
        states = self.exchange(partner, folder, Trigger.PEER_SEEN, Trigger.ASKED_AGAIN)
        while waiting := [peer for peer, state in states.items() if state == State.REQUESTED]:
            facts = {
                "waited": round(clock.monotonic() - started, 3),
                "limit": WAIT_SECONDS if timeout is None else timeout,
            }
            for peer in waiting:
                self._fire(partner, peer, folder, Trigger.WAITED, facts)
            clock.sleep(POLL_SECONDS)
            states = self.exchange(partner, folder)
        return states

    def leave(self, partner: str) -> None:
        folders = set()
        for instance in self._engine.instances(HANDSHAKE, *_OPEN, partner=partner):
            if self._fire(partner, instance.context["peer"], instance.context["folder"], Trigger.PARTNER_LEFT, {}):
                folders.add(instance.context["folder"])
        for folder in folders:
            with suppress(BachError):  # the folder may be gone
                self._write(partner, folder)

    def _fire(self, partner: str, peer: str, folder: str, trigger: Trigger, facts: Facts) -> bool:
        """Says whether the file must be written."""
        name = f"{partner}>{peer}:{path_key(folder)}"
        before = self._engine.instance(HANDSHAKE, name)
        answered = before.context.get("request")
        facts = {"partner": partner, "peer": peer, "folder": folder, "answered": answered, **facts}
        if HANDSHAKE.is_late(before.state, trigger) or not HANDSHAKE.decide(before.state, trigger, facts):
            return False
        with self._engine.transaction(HANDSHAKE):
            if self._engine.instance(HANDSHAKE, name) != before:  # another of the partner's commands was faster
                return False
            step = self._engine.fire(HANDSHAKE, name, trigger, facts, partner=partner, path=folder)
        return bool(step and Effect.WRITE_FILE in step.effects)

    def _write(self, partner: str, folder: str) -> None:
        path = os.path.join(folder, f".handshake_{partner}")
        states = self.states(partner, folder)
        awaiting = [peer for peer, state in states.items() if state != State.ACCEPTED]
        fields = {
            "from": partner,
            "to": ", ".join(states),
            **stamped("time", self._clock.now()),
            "protocol": "V3",
        }
        if replying := len(awaiting) < len(states):
            fields["status"] = "ACCEPTED"
            if awaiting:
                fields["awaiting"] = ", ".join(awaiting)
        with explaining(f"write {self._request.shown(path)}"):
            if states:
                put(path, render(fields, heading=f"HANDSHAKE {'RESPONSE' if replying else 'REQUEST'}"))
                git_exclude.hide(path)
            else:
                git_exclude.unhide(path)
                remove(path)
