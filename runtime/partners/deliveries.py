"""The inbox and the outbox: the texts in `deliveries`, each with its instance of the delivery machine."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

from runtime.eventlog.engine import Engine
from statemachines.core import Facts
from statemachines.delivery import DELIVERY

TEXT_LIMIT = 2**16
UNSENT = ("pending", "waiting", "sending")

_COLUMNS = "d.id, d.connector, d.chat, d.key, d.reference, d.sender, d.text, d.written, d.answers"
_SELECT = f"SELECT {_COLUMNS}, s.state, s.event, s.context FROM"
_BY_ROW = "deliveries d CROSS JOIN machine_states s ON s.machine = 'delivery' AND s.instance = CAST(d.id AS TEXT)"
_BY_STATE = (
    "machine_states s INDEXED BY idx_machine_states_machine_state "
    "CROSS JOIN deliveries d ON d.id = CAST(s.instance AS INTEGER) WHERE s.machine = 'delivery'"
)


@dataclass(frozen=True)
class Delivery:
    id: int
    connector: str
    chat: str
    key: str
    reference: str | None
    sender: str | None
    """The id of the person who wrote it, or the partner who sends it. None for the daemon's own words."""
    text: str
    written: float
    answers: int | None
    state: str
    event: int
    facts: Facts

    @property
    def address(self) -> str:
        """The chat as the sender or recipient of mail."""
        return f"{self.connector}:{self.chat}"


class Arrival(Protocol):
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


Effects = Mapping[str, Callable[[Delivery], object]]


class Deliveries:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._database = engine.database

    def get(self, number: int) -> Delivery | None:
        return next(iter(self._select(f"{_BY_ROW} WHERE d.id = ?", number)), None)

    def by_key(self, connector: str, key: str) -> Delivery | None:
        return next(iter(self._select(f"{_BY_ROW} WHERE d.connector = ? AND d.key = ?", connector, key)), None)

    def in_state(self, *states: str, limit: int = -1) -> list[Delivery]:
        """Oldest first."""
        return self._select(f"{_BY_STATE} AND {_one_of(states)} ORDER BY d.id LIMIT ?", *states, limit)

    def first_of_each_chat(self, connector: str) -> list[Delivery]:
        """In the outbox, oldest first."""
        firsts = f"SELECT min(d.id) FROM {_BY_STATE} AND {_one_of(UNSENT)} AND d.connector = ? GROUP BY d.chat"
        return self._select(f"{_BY_ROW} WHERE d.id IN ({firsts}) ORDER BY d.id", *UNSENT, connector)

    def has_heard_from(self, connector: str, chat: str) -> bool:
        query = "SELECT 1 FROM deliveries WHERE connector = ? AND chat = ? AND direction = 'in' LIMIT 1"
        return bool(self._database.rows(query, (connector, chat)))

    def take_in(self, connector: str, message: Arrival, facts: Facts) -> Delivery:
        with self.engine.transaction(DELIVERY):
            if known := self.by_key(connector, message.key):
                return self.fire(known, "arrived", facts) or known
            written = self.engine.clock.now() if message.sent_at is None else message.sent_at
            row = ("in", connector, message.chat, message.key, message.reference, message.sender_ids[0])
            return self._insert((*row, storable(message.text or ""), written, None), "arrived", facts)

    def hand_in(
        self, connector: str, chat: str, text: str, question: Delivery | None = None, partner: str | None = None
    ) -> Delivery:
        reference, answers = (question.reference, question.id) if question else (None, None)
        row = ("out", connector, chat, os.urandom(8).hex(), reference, partner, storable(text))
        facts = {"done": 0, "failures": 0, "unknown": False, "due": 0, "answers": answers}
        return self._insert((*row, self.engine.clock.now(), answers), "handed_in", facts, partner)

    def answer(self, question: Delivery, text: str) -> Delivery:
        return self.hand_in(question.connector, question.chat, text, question)

    def fire(self, delivery: Delivery, trigger: str, facts: Facts, effects: Effects | None = None) -> Delivery | None:
        """Does nothing if the delivery has moved since it was read. The effects are part of the transaction."""
        with self.engine.transaction(DELIVERY):
            before = self.engine.instance(DELIVERY, str(delivery.id))
            if before.event != delivery.event or not DELIVERY.accepts(delivery.state, trigger):
                return None
            if not (step := self.engine.fire(DELIVERY, before.name, trigger, facts, before=before)):
                return None
            moved = step.instance
            after = replace(delivery, state=moved.state, event=moved.event or 0, facts=moved.context)
            for effect in step.effects:
                (effects or {})[effect](after)
            return after

    def link(self, delivery: Delivery, mail: int) -> None:
        self._database.change("INSERT OR REPLACE INTO delivery_mail VALUES (?, ?)", (mail, delivery.id))

    def of_mail(self, mail: int) -> Delivery | None:
        rows = self._database.rows("SELECT delivery FROM delivery_mail WHERE message = ?", (mail,))
        return self.get(rows[0][0]) if rows else None

    def mail_of(self, delivery: Delivery) -> list[int]:
        query = "SELECT message FROM delivery_mail WHERE delivery = ?"
        return [mail for (mail,) in self._database.rows(query, (delivery.id,))]

    def _insert(self, row: tuple[object, ...], trigger: str, facts: Facts, partner: str | None = None) -> Delivery:
        with self.engine.transaction(DELIVERY):
            number = self._database.change(f"INSERT INTO deliveries VALUES (NULL{', ?' * len(row)})", row).lastrowid
            facts = {"connector": row[1], "chat": row[2], **facts}
            self.engine.fire(DELIVERY, str(number), trigger, facts, partner=partner)
            delivery = self.get(number or 0)
        assert delivery
        return delivery

    def _select(self, source: str, *values: object) -> list[Delivery]:
        rows = self._database.rows(f"{_SELECT} {source}", values)
        return [Delivery(*row[:-1], facts=json.loads(row[-1])) for row in rows]  # type: ignore[misc]


def storable(text: str) -> str:
    """JSON can carry half of a surrogate pair, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _one_of(states: tuple[str, ...]) -> str:
    return f"s.state IN ({', '.join('?' * len(states))})"
