"""Polls one connector: store, enter in the cursors, acknowledge, act."""

from collections.abc import Sequence

from loguru import logger

from runtime.bridge.connector_session import PAUSE_LIMIT, ConnectorSession
from runtime.bridge.connectors.connector import Batch, ConnectorError, Incoming
from runtime.bridge.cursors import Cursors
from runtime.bridge.router import Router
from runtime.bridge.tenure import TorchTenure
from runtime.partners.deliveries import Delivery
from statemachines.connector import CONNECTOR, Activity
from statemachines.core import Facts
from statemachines.delivery import DELIVERY

STRANGERS_NAMED = 100
POLL_FLOOR_SECONDS = 0.2


class Listener:
    def __init__(self, line: ConnectorSession, tenure: TorchTenure, router: Router) -> None:
        self._line = line
        self._connector = line.connector
        self._tenure = tenure
        self._router = router
        self._deliveries = router.deliveries
        self._engine = router.deliveries.engine
        self._failures = 0
        self._strangers: set[str] = set()
        self._connector.is_wanted = lambda: tenure.may_act and not tenure.is_closing

    def round(self) -> None:
        self._router.route(self._line.name)  # what a failed round has left
        if self._tenure.is_closing or not self._tenure.may_act:  # the database may have kept it waiting
            self._tenure.sleep(POLL_FLOOR_SECONDS)
            return
        self._listen()
        while self._connector.is_subscribed:  # also in a pause and after the shift, until the last message is stored
            self._listen()

    def _listen(self) -> None:
        started, least = self._engine.clock.monotonic(), 0.0
        try:
            has_moved = self._poll()
            self._line.health.note_poll()
            state = self._report("polled", {"cause": None})
            self._failures = 0
        except ConnectorError as trouble:
            self._line.complain(f"{trouble.cause} {trouble.remedy}".strip())
            state = self._report("poll_failed", {"cause": trouble.cause, "lasting": trouble.lasting})
            self._failures, has_moved, least = self._failures + 1, False, trouble.retry_after
        interval = POLL_FLOOR_SECONDS if self._connector.poll_waits else self._line.options.poll_seconds
        pauses: dict[str | None, float] = {
            Activity.POLL: 0 if has_moved else interval - (self._engine.clock.monotonic() - started),
            Activity.BACK_OFF: self._line.pause_after(self._failures),
            Activity.WAIT_LONG: self._line.options.retry_seconds * PAUSE_LIMIT,
        }
        self._tenure.sleep(max(pauses[CONNECTOR.states[state].does], least))

    def _poll(self) -> bool:
        """Says whether more may be waiting."""
        marks = self._tenure.cursors.marks_of(self._line.name)
        with self._line.calling():
            batch = self._connector.poll(marks)
        if batch.skipped:
            self._line.complain(batch.skipped)
        if not (self._tenure.may_act or self._connector.reading_consumes):
            return False
        admitted = [message for message in batch.messages if self._admits(message)]
        received = (
            self._tenure.retry_until_recorded(lambda: self._store(admitted), self._line.complain) if admitted else []
        )
        if not self._take(received, batch, is_first=not batch.marks.keys() <= marks.keys()):
            return False
        try:
            if self._tenure.may_act:
                with self._line.calling():
                    self._connector.acknowledge(batch)
        finally:
            self._router.route(self._line.name)
        has_advanced = self._tenure.cursors.marks_of(self._line.name) != marks
        if has_advanced:
            self._router.memory.keep("marks", Cursors(self._tenure.cursors.marks).text)
        return bool(received) or (bool(batch.messages) and (has_advanced or self._connector.reading_consumes))

    def _admits(self, message: Incoming) -> bool:
        if self._line.options.admits(message.sender_ids):
            return True
        name, sender = self._line.name, message.sender_ids[0][:40]
        if sender not in self._strangers and len(self._strangers) < STRANGERS_NAMED:
            self._strangers.add(sender)
            self._line.complain(
                f"Ignored a message from {sender} on {name}. "
                f"If that is you, run this and restart the daemon: bach connector add {name} --allow {sender}"
            )
        return False

    def _store(self, messages: Sequence[Incoming]) -> list[Delivery]:
        name, received = self._line.name, {}
        facts = {"shift": self._tenure.token, "consumed": self._connector.reading_consumes}
        with self._engine.transaction(DELIVERY):
            for message in messages:
                known = self._deliveries.by_key(name, message.key)
                takers = set(self._tenure.cursors.takers(name, message.key))
                is_open = known is not None and DELIVERY.accepts(known.state, "arrived")
                if takers <= {self._router.inbox} if is_open else not (known or takers):
                    received[message.key] = self._deliveries.take_in(name, message, facts)
        return list(received.values())

    def _take(self, received: list[Delivery], batch: Batch, is_first: bool) -> bool:
        """Says whether the batch may be acknowledged. A first mark travels at once: without one, a poll skips."""
        name, keys = self._line.name, [delivery.key for delivery in received]
        if not self._tenure.change_cursors(
            lambda cursors: cursors.advanced(name, batch.marks).taking(name, self._router.inbox, keys),
            wait=bool(received) or is_first,
        ):
            return False
        return self._tenure.retry_until_recorded(
            lambda: self._router.look_up(received, self._tenure.cursors), self._line.complain
        )

    def _report(self, trigger: str, facts: Facts) -> str:
        before = self._engine.instance(CONNECTOR, self._line.name)
        if not CONNECTOR.accepts(before.state, trigger):
            return before.state
        step = self._engine.fire(CONNECTOR, before.name, trigger, {**facts, "last_cause": before.context.get("cause")})
        if step:
            logger.info("{} is {}", before.name, step.instance.state)
        return (step.instance if step else before).state
