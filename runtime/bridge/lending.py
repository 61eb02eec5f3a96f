"""How a PC without the torch sends to a chat: it lends each message to the holder's tenure, which sends a copy.

The message stays in its own outbox until the holder has said what became of the copy. So it is not lost with a holder
that is killed, and keeps its place in its chat's order when the torch moves on.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from runtime.bridge.relaying import as_content, from_content, paths_of
from runtime.bridge.send_outcomes import SendOutcomes
from runtime.bridge.sent_parts import NEVER_SENT, SentParts
from runtime.eventlog.engine import Engine
from runtime.partners.chat_files import discard_files
from runtime.partners.deliveries import UNSENT, Deliveries, Delivery, EffectHandlers, Moved
from runtime.partners.extras import Extras
from runtime.partners.mail import Mail
from runtime.partners.parcels import Content, Parcels, new_parcel_id
from runtime.partners.peers import Peer, Peers
from runtime.service.runs import is_held_by_another_run_here
from statemachines.core import Facts
from statemachines.delivery import DELIVERY, Effect, State, Trigger
from statemachines.parcel import Kind

GONE_SECONDS = 30
"""How long the outcome of a tenure that is over may take to arrive."""


class Lending:
    """Both sides of a loan. The delivery machine says what is lent, returned or taken back."""

    def __init__(self, engine: Engine, mail: Mail) -> None:
        self._engine = engine
        self._deliveries = Deliveries(engine)
        self._sent_parts = SentParts(engine.database)
        self._peers = Peers(engine)
        self._parcels = Parcels(engine)
        self._outcomes = SendOutcomes(engine, mail)
        self._gone_since: dict[str, float] = {}
        """When each tenure that has a message was first seen not to hold the torch."""

    def look(self, own_tenure: str | None, holds_torch: bool) -> bool:
        """Goes through the outbox in its order. Says whether a message is this PC's to send again."""
        outbox = self._deliveries.in_state(*UNSENT, State.DEAD)
        if not outbox or is_held_by_another_run_here(self._engine):
            return False
        holder = None if holds_torch else self._peers.holder()
        self._note_gone(outbox, holder)
        ahead: defaultdict[str, list[str | None]] = defaultdict(list)
        has_taken_back = False
        for message in outbox:
            if message.state == State.LENT and (moved := self._look_at_borrower(message)):
                message, has_taken_back = moved.delivery, True
            if moved := self._look_at_holder(message, own_tenure, holder, ahead[message.address]):
                message = moved.delivery
            lent_to = message.facts["borrower"] if message.state == State.LENT else None
            if message.state in UNSENT and lent_to not in ahead[message.address]:
                ahead[message.address].append(lent_to)
        return has_taken_back

    def return_old_copies(self, own_tenure: str) -> None:
        """For a tenure that begins, before it sends anything."""
        for message in self._deliveries.in_state(State.PENDING, State.WAITING):
            self._look_at_holder(message, own_tenure, None, [])

    def borrow(self, lender: Peer, content: Content, paths: list[str], own_tenure: str | None) -> None:
        copy = from_content(content["message"], paths)
        copy = replace(copy, sender=None, extras=copy.extras._replace(peer=lender.id))
        facts = {**content["facts"], "own_tenure": own_tenure}
        with self._engine.transaction(DELIVERY):
            if copy.extras.replaced_reference:
                self._sent_parts.note_reference_replaced(copy.connector, copy.extras.replaced_reference)
            _discard_files(self._deliveries.take_copy(copy, facts, self._outcomes.handlers))

    def hear_outcome(self, content: Content) -> None:
        if (message := self._deliveries.get(content["original"])) is None:
            return
        facts = {**content["facts"], "borrower": message.facts.get("borrower"), "failures": 0, "due": 0}
        with self._engine.transaction(DELIVERY):
            self._sent_parts.adopt_tries(message, content["parts"])
            moved = self._deliveries.fire(message, Trigger.OUTCOME_CAME, facts, self._outcomes.handlers)
        _discard_files(moved)

    def _note_gone(self, outbox: list[Delivery], holder: Peer | None) -> None:
        borrowers = {each.facts["borrower"] for each in outbox if each.state == State.LENT}
        gone = borrowers - {holder.status.tenure} if holder else borrowers
        now = self._engine.clock.monotonic()
        self._gone_since = {tenure: self._gone_since.get(tenure, now) for tenure in gone}

    def _look_at_borrower(self, message: Delivery) -> Moved | None:
        kept = message.facts
        borrower, gone_since = self._peers.get(kept["borrower_peer"]), self._gone_since.get(kept["borrower"])
        has_ended = borrower is not None and borrower.status.tenure != kept["borrower"]
        is_delivered = self._parcels.is_delivered(kept["parcel"])
        facts = {
            "borrower_has_ended": has_ended,
            "is_delivered": is_delivered,
            "gone_for": None if gone_since is None else round(self._engine.clock.monotonic() - gone_since, 3),
            "gone_limit": min(GONE_SECONDS, self._engine.settings.torch_expiry_seconds),
            "unknown": kept["unknown"] or is_delivered or not has_ended,
        }
        return self._fire_if_it_moves(message, Trigger.BORROWER_SEEN, facts, {})

    def _look_at_holder(
        self, message: Delivery, own_tenure: str | None, holder: Peer | None, ahead: list[str | None]
    ) -> Moved | None:
        facts = {
            "lent_to": message.facts.get("lent_to"),
            "own_tenure": own_tenure,
            "holder": holder.status.tenure if holder else None,
            "holder_has_connector": holder is not None and holder.has_connector(message.connector),
            "earlier_loans": list(ahead),
            "is_edit": message.extras.is_edit,
        }
        handlers: dict[str, Callable[[Delivery], object]] = {
            Effect.TELL_LENDER: lambda copy: self._outcomes.tell_lender(copy, message.state)
        }
        if holder:
            facts |= {"borrower": holder.status.tenure, "borrower_peer": holder.id, "parcel": new_parcel_id()}
            handlers[Effect.LEND] = lambda lent: self._lend(lent, holder)
        moved = self._fire_if_it_moves(message, Trigger.HOLDER_SEEN, facts, handlers)
        _discard_files(moved)
        return moved

    def _fire_if_it_moves(
        self, message: Delivery, trigger: Trigger, facts: Facts, handlers: EffectHandlers
    ) -> Moved | None:
        """Asks the table first, so that a look takes no write lock."""
        if DELIVERY.is_late(message.state, trigger) or DELIVERY.decide(message.state, trigger, facts) is None:
            return None
        return self._deliveries.fire(message, trigger, facts, handlers)

    def _lend(self, message: Delivery, holder: Peer) -> None:
        """The copy names no agent. A reply to it is relayed here, where the original does."""
        own, kept = message.extras, message.facts
        extras = Extras(
            own.files, is_markdown=own.is_markdown, buttons=own.buttons, original=message.id, is_about_several=True
        )
        if own.replaces:
            extras = extras._replace(replaced_reference=self._sent_parts.reference_of(own.replaces) or NEVER_SENT)
            self._sent_parts.note_replaced(own.replaces)
        facts = {"lent_to": kept["borrower"], "done": kept["done"], "unknown": kept["unknown"]}
        content = {"message": as_content(message, extras), "facts": facts}
        self._parcels.pack(holder, Kind.TO_CHAT, content, files=paths_of(message), parcel_id=kept["parcel"])


def _discard_files(moved: Moved | None) -> None:
    if moved and Effect.DISCARD_FILES in moved.effects:
        discard_files(moved.delivery.extras)
