"""Drives the parcel machine. Any process can pack a parcel; the daemon carries it, and unpacks those of other PCs.

A parcel's content is in the table `parcels` until it is delivered, and never in the event log.
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries
from runtime.partners.mail import Mail
from runtime.partners.names import NOTICE_SENDER
from runtime.partners.peers import Peer
from runtime.partners.receipts import PARCELS, has_receipt
from runtime.partners.roster import Roster
from runtime.partners.routes import Author
from runtime.system.text import start_of
from statemachines.parcel import PARCEL, Effect, Kind, State, Trigger

PREVIEW = 60
SENT_PREFIX = "out_"
RECEIVED_PREFIX = "in_"
"""Of the names of instances. They differ, since two daemons may share one database."""

Content = Mapping[str, Any]


class Parcel(NamedTuple):
    """An undelivered parcel, without its content."""

    number: int
    """Gives the order of packing."""
    id: str
    peer: str
    kind: str
    after: str | None
    """The id of the parcel before it to that peer, if that was undelivered when this one was packed."""
    packed: float


def new_parcel_id() -> str:
    return os.urandom(8).hex()


class Parcels:
    """Packs parcels, and records what becomes of them."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._database = engine.database
        self._mail = Mail(engine, Roster(engine))

    def pack(
        self,
        peer: Peer,
        kind: Kind,
        content: Content,
        *,
        files: Sequence[str] = (),
        parcel_id: str | None = None,
        mail: int | None = None,
        partner: str | None = None,
    ) -> None:
        """`files` are paths in bach's home, which are read when it goes into the store. `mail` is the sender's copy."""
        parcel_id = parcel_id or new_parcel_id()
        with self._engine.transaction(PARCEL):
            self._append(parcel_id, peer, kind, self._engine.clock.now(), content, files)
            facts = {"kind": kind, "peer": peer.id, "peer_pc": peer.pc, "mail": mail}
            self._engine.fire(PARCEL, SENT_PREFIX + parcel_id, Trigger.PACKED, facts, partner=partner)

    def undelivered(self, peer_id: str, limit: int = -1) -> list[Parcel]:
        """Oldest first."""
        query = f"SELECT {', '.join(Parcel._fields)} FROM parcels WHERE peer = ? ORDER BY number LIMIT ?"
        return [Parcel(*row) for row in self._database.rows(query, (peer_id, limit))]

    def content_of(self, parcel: Parcel) -> tuple[Content, list[str]] | None:
        """With the paths of its files. None if it has been given up since."""
        rows = self._database.rows("SELECT content, files FROM parcels WHERE id = ?", (parcel.id,))
        return (json.loads(rows[0][0]), json.loads(rows[0][1])) if rows else None

    def mail_of(self, parcel: Parcel) -> int | None:
        """The id of the sender's copy."""
        return self._engine.instance(PARCEL, SENT_PREFIX + parcel.id).context.get("mail")

    def is_delivered(self, parcel_id: str) -> bool:
        return self._engine.instance(PARCEL, SENT_PREFIX + parcel_id).state == State.DELIVERED

    def has_received(self, parcel_id: str) -> bool:
        return self._state_of_incoming(parcel_id) == State.RECEIVED

    def confirm(self, peer: Peer) -> None:
        """Reports the parcels that the peer's status lists as received."""
        received = set(peer.status.received)
        with self._engine.transaction(PARCEL):
            for parcel in self.undelivered(peer.id):
                if parcel.id in received:
                    self._fire(parcel, Trigger.CONFIRMED, peer)

    def drop_all(self, peer: Peer) -> None:
        with self._engine.transaction(PARCEL):
            for parcel in self.undelivered(peer.id):
                self._fire(parcel, Trigger.DROP_ASKED, peer)

    def pass_on(self, peer: Peer, heir: Peer) -> None:
        """Reports that another installation has taken the peer's place."""
        with self._engine.transaction(PARCEL):
            for parcel in self.undelivered(peer.id):
                self._fire(parcel, Trigger.PEER_REPLACED, heir)

    def would_receive(self, parcel_id: str, sender: Peer, after: str | None, own_id: str) -> bool:
        """Asks the table without taking the write lock."""
        facts = self._order_facts(parcel_id, sender, after, own_id)
        return PARCEL.decide(State.NEW, Trigger.FOUND, facts) is not None

    def receive(
        self, parcel_id: str, kind: str, sender: Peer, after: str | None, own_id: str, unpack: Callable[[], None]
    ) -> None:
        """Reports a parcel that was found in the store. `unpack` acts on it, in the same transaction."""
        name = RECEIVED_PREFIX + parcel_id
        with self._engine.transaction(PARCEL):
            if PARCEL.is_late(self._state_of_incoming(parcel_id), Trigger.FOUND):
                return
            facts = {"kind": kind, "peer": sender.id, "peer_pc": sender.pc}
            facts |= self._order_facts(parcel_id, sender, after, own_id)
            step = self._engine.fire(PARCEL, name, Trigger.FOUND, facts)
            if step and Effect.UNPACK in step.effects:
                unpack()

    def _state_of_incoming(self, parcel_id: str) -> str:
        """The receipt is looked for second, since pruning may put it in the instance's place at any moment."""
        state = self._engine.instance(PARCEL, RECEIVED_PREFIX + parcel_id).state
        if state == State.NEW and has_receipt(self._database, PARCELS, parcel_id):
            return State.RECEIVED
        return state

    def _order_facts(self, parcel_id: str, sender: Peer, after: str | None, own_id: str) -> dict[str, Any]:
        return {
            "after": after,
            "has_the_one_before": after is not None and self.has_received(after),
            "is_senders_oldest": sender.status.oldest.get(own_id) == parcel_id,
        }

    def _append(
        self, parcel_id: str, peer: Peer, kind: str, packed: float, content: Content, files: Sequence[str]
    ) -> None:
        """Puts it last among the peer's parcels."""
        last = self._database.rows("SELECT id FROM parcels WHERE peer = ? ORDER BY number DESC LIMIT 1", (peer.id,))
        row = (parcel_id, peer.id, kind, last[0][0] if last else None, packed, json.dumps(content), json.dumps(files))
        self._database.change("INSERT OR REPLACE INTO parcels VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)

    def _fire(self, parcel: Parcel, trigger: Trigger, peer: Peer) -> None:
        facts = {"kind": parcel.kind, "peer": peer.id, "peer_pc": peer.pc}
        step = self._engine.fire(PARCEL, SENT_PREFIX + parcel.id, trigger, facts)
        assert step
        mail = step.instance.context["mail"]
        if Effect.MARK_MAIL_DELIVERED in step.effects and mail:
            self._mail.mark_read(mail)
        if Effect.READDRESS in step.effects and (found := self.content_of(parcel)):
            self._append(parcel.id, peer, parcel.kind, parcel.packed, *found)
        if Effect.REPORT_DROP in step.effects and (found := self.content_of(parcel)):
            self._report_drop(parcel.kind, found[0], mail, peer)
        if Effect.FORGET_CONTENT in step.effects:
            self._database.change("DELETE FROM parcels WHERE id = ?", (parcel.id,))

    def _report_drop(self, kind: str, content: Content, mail: int | None, peer: Peer) -> None:
        given_up = f"on {peer.pc} is given up, since that PC was forgotten."
        if kind == Kind.MAIL:
            words = f"Message #{mail} to {content['to']} {given_up}"
            self._mail.notify(Author(NOTICE_SENDER), content["sender"], content["conversation"], words)
        elif kind == Kind.FROM_CHAT:
            words = f'Your "{start_of(content["text"], PREVIEW)}" for an agent {given_up}'
            Deliveries(self._engine).hand_in(content["connector"], content["chat"], words)
