"""Empties one connector's outbox. Each chat's messages keep their order; one chat's trouble holds up no other."""

from contextlib import suppress

from loguru import logger

from runtime.bridge.connector_session import ConnectorSession
from runtime.bridge.connectors.connector import POSSIBLE_REPEAT, ConnectorError, Outgoing
from runtime.bridge.connectors.web import WAIT_LIMIT
from runtime.bridge.tenure import TorchTenure
from runtime.bridge.wording import next_part, preview
from runtime.partners.deliveries import Deliveries, Delivery
from runtime.partners.mail import Mail
from runtime.system.errors import BachError
from statemachines.core import Facts
from statemachines.delivery import Effect

TRIES = 20
LOOK_SECONDS = 0.5
"""Other processes fill the outbox too, and wake nobody."""


class Sender:
    def __init__(self, line: ConnectorSession, tenure: TorchTenure, deliveries: Deliveries, mail: Mail) -> None:
        self._line = line
        self._tenure = tenure
        self._deliveries = deliveries
        self._mail = mail
        self._clock = deliveries.engine.clock
        self._effects = {Effect.MARK_MAIL_READ.value: self._mark_read, Effect.REPORT_DEATH.value: self._report_death}

    def round(self) -> None:
        self._line.has_mail.clear()
        firsts = [each for each in self._deliveries.first_of_each_chat(self._line.name) if each.state != "sending"]
        first = min(firsts, key=self._wait, default=None)
        if first is None or self._wait(first):
            self._line.has_mail.wait(min(self._wait(first), LOOK_SECONDS) if first else LOOK_SECONDS)
            return
        prefix: list[str] = []
        marks = {Effect.SEND: "", Effect.SEND_AS_REPEAT: POSSIBLE_REPEAT}
        effects = {effect.value: lambda _, mark=mark: prefix.append(mark) for effect, mark in marks.items()}
        facts = {"shift": self._tenure.token, "unknown": first.facts["unknown"]}
        if sending := self._deliveries.fire(first, "turn_came", facts, effects):
            trigger, outcome = self._send(sending, *prefix)
            self._tenure.retry_until_recorded(
                lambda: self._deliveries.fire(sending, trigger, outcome, self._effects), self._line.complain
            )
            self._tenure.sleep(outcome.get("retry_after", 0))  # a rate limit may be the whole bot's

    def _wait(self, message: Delivery) -> float:
        """A wait that no service can have asked for comes from a clock that was set back."""
        seconds: float = message.facts["due"] - self._clock.now()
        return seconds if 0 < seconds <= WAIT_LIMIT else 0

    def _send(self, message: Delivery, prefix: str) -> tuple[str, Facts]:
        connector, done = self._line.connector, message.facts["done"]
        part, end = next_part(message.text, done, connector.text_limit, connector.size)
        is_tried = self._tenure.may_act  # the database may have kept it waiting
        try:
            if not is_tried:
                raise ConnectorError("The torch was unsure.", retry_after=LOOK_SECONDS)
            with self._line.calling():
                connector.send(Outgoing(message.chat, prefix + part, f"{message.key}{done}", message.reference))
        except ConnectorError as trouble:
            if is_tried:
                self._line.complain(f"Cannot send: {trouble.cause} {trouble.remedy}".strip())
            failures = message.facts["failures"] + (not trouble.retry_after)
            return "send_failed", {
                "cause": trouble.cause,
                "lasting": trouble.lasting,
                "retry_after": trouble.retry_after,
                "unknown": trouble.unknown or message.facts["unknown"],
                "failures": failures,
                "tries": TRIES,
                "due": round(self._clock.now() + (trouble.retry_after or self._line.pause_after(failures)), 3),
            }
        return "part_sent", {"done": end, "length": len(message.text), "unknown": False, "failures": 0, "due": 0}

    def _mark_read(self, message: Delivery) -> None:
        for number in self._deliveries.mail_of(message):
            self._mail.mark_read(number)

    def _report_death(self, message: Delivery) -> None:
        words = f"was not sent to {message.address}: {message.facts['cause']} Retry: bach connector retry {message.id}"
        logger.error("Delivery {} {}", message.id, words)
        if message.sender:
            with suppress(BachError):
                self._mail.insert(message.connector, message.sender, f"{preview(message.text)} {words}")
