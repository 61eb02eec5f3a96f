"""The inbox and the outbox for chats: the texts in the table `deliveries`, each with its state.

It lies below the bridge, so that any process can put mail for a chat into the outbox. The daemon sends it.
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

from runtime.eventlog.engine import Engine
from runtime.partners.extras import NO_EXTRAS, Extras
from runtime.partners.receipts import has_receipt
from statemachines.core import Facts
from statemachines.delivery import DELIVERY, Effect, State, Trigger

TEXT_LIMIT = 2**16
UNSENT = (State.PENDING, State.WAITING, State.SENDING, State.LENT)

_SLOW_EFFECTS = (
    Effect.FETCH_AGAIN,
    Effect.GIVE_UP_FILE,
    Effect.SEND,
    Effect.SEND_AS_REPEAT,
    Effect.RUN_RESPONDER,
    Effect.EXECUTE_COMMAND,
    Effect.CARRY_OUT_UNDO,
    Effect.DISCARD_FILES,
)
"""These call a service or a program, end such calls, or cannot be rolled back. They follow the transaction."""

_EXTRAS = "(SELECT extras FROM delivery_extras WHERE delivery = d.id)"
_SELECT = (
    f"SELECT d.connector, d.chat, d.key, d.reference, d.sender, d.text, d.written, {_EXTRAS}, "
    "d.id, d.answers, s.state, s.event, s.context FROM"
)
_BY_ROW = "deliveries d CROSS JOIN machine_states s ON s.machine = 'delivery' AND s.instance = CAST(d.id AS TEXT)"
_BY_STATE = (
    "machine_states s INDEXED BY idx_machine_states_machine_state "
    "CROSS JOIN deliveries d ON d.id = CAST(s.instance AS INTEGER) WHERE s.machine = 'delivery'"
)


@dataclass(frozen=True)
class ChatMessage:
    """What a message from a chat or to one says, and where. This much of it can go to another PC."""

    connector: str
    chat: str
    key: str
    """Tells it from every other message of its connector."""
    reference: str | None
    """What the service needs in order to show an answer at the message that it answers."""
    sender: str | None
    """The id of the person who wrote it, or the partner who sends it. None for the daemon's own words."""
    text: str
    written: float
    extras: Extras

    @property
    def address(self) -> str:
        """The chat as the sender or recipient of mail."""
        return f"{self.connector}:{self.chat}"


@dataclass(frozen=True)
class Delivery(ChatMessage):
    """A message in this PC's inbox or outbox, and where it stood when it was read."""

    id: int
    answers: int | None
    """The id of the delivery that it answers."""
    state: str
    event: int
    """The last event that moved it."""
    facts: Facts


class InboundMessage(Protocol):
    """What the inbox stores of a message that a connector has read."""

    @property
    def key(self) -> str: ...
    @property
    def chat(self) -> str: ...
    @property
    def reference(self) -> str: ...
    @property
    def sender_ids(self) -> tuple[str, ...]: ...
    @property
    def text(self) -> str | None: ...
    @property
    def sent_at(self) -> float | None: ...


class Moved(NamedTuple):
    """A delivery after a recorded step, and the effects of that step."""

    delivery: Delivery
    effects: tuple[str, ...]


EffectHandlers = Mapping[str, Callable[[Delivery], object]]


class Deliveries:
    """Stores and finds deliveries, and moves them through the delivery machine."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._database = engine.database

    def get(self, number: int) -> Delivery | None:
        return self._select_one(f"{_BY_ROW} WHERE d.id = ?", number)

    def in_state(self, *states: State, limit: int = -1) -> list[Delivery]:
        """Oldest first."""
        return self._select(f"{_BY_STATE} AND {_one_of(states)} ORDER BY d.id LIMIT ?", *states, limit)

    def first_of_each_chat(self, connector: str) -> list[Delivery]:
        """The head of each chat's outbox, oldest first."""
        firsts = f"SELECT min(d.id) FROM {_BY_STATE} AND {_one_of(UNSENT)} AND d.connector = ? GROUP BY d.chat"
        return self._select(f"{_BY_ROW} WHERE d.id IN ({firsts}) ORDER BY d.id", *UNSENT, connector)

    def count_before(self, message: Delivery, *states: State) -> int:
        """How many earlier messages of its chat are in these states."""
        query = (
            f"SELECT count(*) FROM {_BY_STATE} AND {_one_of(states)} AND d.connector = ? AND d.chat = ? AND d.id < ?"
        )
        return int(self._database.rows(query, (*states, message.connector, message.chat, message.id))[0][0])

    def last_before(self, message: Delivery, *states: State) -> Delivery | None:
        """Of its sender's earlier messages in its chat, the last that is in one of these states."""
        condition = f"{_one_of(states)} AND d.connector = ? AND d.chat = ? AND d.sender = ? AND d.id < ?"
        values = (*states, message.connector, message.chat, message.sender, message.id)
        return self._select_one(f"{_BY_STATE} AND {condition} ORDER BY d.id DESC LIMIT 1", *values)

    def received_as(self, connector: str, chat: str, reference: str) -> Delivery | None:
        """The message from this chat that the service calls so. For a later part, that is its first."""
        condition = "d.connector = ? AND d.chat = ? AND d.reference = ? AND d.direction = 'in'"
        found = self._select_one(f"{_BY_ROW} WHERE {condition} ORDER BY d.id LIMIT 1", connector, chat, reference)
        if found and found.state == State.JOINED:
            return self.get(found.facts["first_part"])
        return found

    def has_heard_from(self, connector: str, chat: str) -> bool:
        query = "SELECT 1 FROM deliveries WHERE connector = ? AND chat = ? AND direction = 'in' LIMIT 1"
        return bool(self._database.rows(query, (connector, chat)))

    def take_in(
        self, connector: str, message: InboundMessage, facts: Facts, extras: Extras = NO_EXTRAS
    ) -> Delivery | None:
        """Puts a message into the inbox. None if the machine will not have it, since some PC has accepted it."""
        with self._engine.transaction(DELIVERY):
            if known := self._with_key(connector, message.key):
                moved = self.fire(known, Trigger.ARRIVED, facts)
                return moved.delivery if moved else None
            if has_receipt(self._database, connector, message.key):  # it was dealt with, and has been pruned
                return None
            if DELIVERY.decide(State.NEW, Trigger.ARRIVED, facts) is None:  # asked first, so that no row is left
                return None
            stored = ChatMessage(
                connector=connector,
                chat=message.chat,
                key=message.key,
                reference=message.reference,
                sender=message.sender_ids[0],
                text=_storable(message.text or ""),
                written=self._engine.clock.now() if message.sent_at is None else message.sent_at,
                extras=extras,
            )
            return self._insert("in", stored, Trigger.ARRIVED, facts).delivery

    def hand_in(
        self,
        connector: str,
        chat: str,
        text: str,
        question: Delivery | None = None,
        partner: str | None = None,
        extras: Extras = NO_EXTRAS,
    ) -> Delivery:
        """Puts a text into the outbox. `question` is what it answers, and `partner` who sends it."""
        message = ChatMessage(
            connector=connector,
            chat=chat,
            key=_new_key(),
            reference=question.reference if question else None,
            sender=partner,
            text=_storable(text),
            written=self._engine.clock.now(),
            extras=extras,
        )
        facts = {"done": 0, "failures": 0, "unknown": False, "due": 0, "answers": question.id if question else None}
        return self._insert("out", message, Trigger.HANDED_IN, facts).delivery

    def take_relayed(self, relayed: ChatMessage) -> None:
        """Puts a message that another PC has accepted into the inbox, unless this PC has accepted it too."""
        facts = {"shift": "", "consumed": False}
        with self._engine.transaction(DELIVERY):
            if has_receipt(self._database, relayed.connector, relayed.key):
                return
            known = self._with_key(relayed.connector, relayed.key)
            if known is None:
                self._insert("in", relayed, Trigger.PASSED_ON, facts)
            elif moved := self.fire(known, Trigger.PASSED_ON, facts):
                self.amend(moved.delivery, relayed.text, relayed.extras)

    def take_copy(self, copy: ChatMessage, facts: Facts, handlers: EffectHandlers) -> Moved:
        """Puts a message that another PC has lent into the outbox. Its key is new, since it may be lent again."""
        moved = self._insert(
            "out", replace(copy, key=_new_key()), Trigger.HANDED_IN, {"failures": 0, "due": 0, **facts}
        )
        _carry_out(moved, handlers)
        return moved

    def answer(self, question: Delivery, text: str, extras: Extras = NO_EXTRAS) -> Delivery:
        """Puts the daemon's own answer into the outbox."""
        return self.hand_in(question.connector, question.chat, text, question, extras=extras)

    def replace(self, earlier: Delivery, text: str) -> Delivery:
        """Puts a new text for an earlier message into the outbox. That message loses its buttons."""
        extras = earlier.extras._replace(replaces=earlier.id, buttons=())
        return self.hand_in(earlier.connector, earlier.chat, text, extras=extras)

    def amend(self, delivery: Delivery, text: str, extras: Extras) -> Delivery:
        """Adds to a message from a chat what has become known since, such as its later parts or its files."""
        self._database.change("UPDATE deliveries SET text = ? WHERE id = ?", (text, delivery.id))
        self._keep_extras(delivery.id, extras)
        return replace(delivery, text=text, extras=extras)

    def fire(
        self, delivery: Delivery, trigger: Trigger, facts: Facts, handlers: EffectHandlers | None = None
    ) -> Moved | None:
        """Reports a trigger. None if no guard passes, or if the delivery has moved since it was read.

        The handlers of the effects run in the same transaction. The slow ones, such as sending, have no handler:
        the caller finds those in the result.
        """
        with self._engine.transaction(DELIVERY):
            before = self._engine.instance(DELIVERY, str(delivery.id))
            if DELIVERY.is_late(before.state, trigger) or before.event != delivery.event:
                return None
            step = self._engine.fire(DELIVERY, before.name, trigger, facts, before=before)
            if step is None:
                return None
            now = step.instance
            moved = Moved(replace(delivery, state=now.state, event=now.event or 0, facts=now.context), step.effects)
            _carry_out(moved, handlers or {})
            return moved

    def link(self, delivery: Delivery, mail: int) -> None:
        """Notes that this message in a mailbox was made from the delivery, or the delivery from it."""
        self._database.change("INSERT OR REPLACE INTO delivery_mail VALUES (?, ?)", (mail, delivery.id))

    def of_mail(self, mail: int) -> Delivery | None:
        """The delivery that is linked to this message in a mailbox."""
        rows = self._database.rows("SELECT delivery FROM delivery_mail WHERE message = ?", (mail,))
        return self.get(rows[0][0]) if rows else None

    def mail_of(self, delivery: Delivery) -> list[int]:
        """The ids of the messages that are linked to the delivery."""
        query = "SELECT message FROM delivery_mail WHERE delivery = ?"
        return [mail for (mail,) in self._database.rows(query, (delivery.id,))]

    def _with_key(self, connector: str, key: str) -> Delivery | None:
        return self._select_one(f"{_BY_ROW} WHERE d.connector = ? AND d.key = ?", connector, key)

    def _insert(self, direction: str, message: ChatMessage, trigger: Trigger, facts: Facts) -> Moved:
        """Stores a new message, and reports its first trigger. The fact `answers` is also a column."""
        row = (
            direction,
            message.connector,
            message.chat,
            message.key,
            message.reference,
            message.sender,
            message.text,
            message.written,
            facts.get("answers"),
        )
        partner = message.sender if direction == "out" else None
        with self._engine.transaction(DELIVERY):
            number = self._database.change(f"INSERT INTO deliveries VALUES (NULL{', ?' * len(row)})", row).lastrowid
            assert number
            if message.extras != NO_EXTRAS:
                self._keep_extras(number, message.extras)
            facts = {"connector": message.connector, "chat": message.chat, **facts}
            step = self._engine.fire(DELIVERY, str(number), trigger, facts, partner=partner)
            delivery = self.get(number)
        assert delivery
        assert step
        return Moved(delivery, step.effects)

    def _keep_extras(self, number: int, extras: Extras) -> None:
        self._database.change("INSERT OR REPLACE INTO delivery_extras VALUES (?, ?)", (number, extras.as_json()))

    def _select(self, source: str, *values: object) -> list[Delivery]:
        return [_delivery_of(row) for row in self._database.rows(f"{_SELECT} {source}", values)]

    def _select_one(self, source: str, *values: object) -> Delivery | None:
        found = self._select(source, *values)
        return found[0] if found else None


def _delivery_of(row: Sequence[Any]) -> Delivery:
    connector, chat, key, reference, sender, text, written, extras, number, answers, state, event, facts = row
    return Delivery(
        connector=connector,
        chat=chat,
        key=key,
        reference=reference,
        sender=sender,
        text=text,
        written=written,
        extras=Extras.from_json(extras),
        id=number,
        answers=answers,
        state=state,
        event=event,
        facts=json.loads(facts),
    )


def _new_key() -> str:
    return os.urandom(8).hex()


def _carry_out(moved: Moved, handlers: EffectHandlers) -> None:
    for effect in moved.effects:
        if effect not in _SLOW_EFFECTS:
            handlers[effect](moved.delivery)


def _storable(text: str) -> str:
    """The text without halves of surrogate pairs, which JSON can carry and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _one_of(states: tuple[State, ...]) -> str:
    return f"s.state IN ({', '.join('?' * len(states))})"
