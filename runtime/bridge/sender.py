"""Empties one connector's outbox. Each chat's messages keep their order; one chat's trouble holds up no other."""

from dataclasses import replace

from runtime.bridge.connector_session import ConnectorSession
from runtime.bridge.connectors.connector import WAIT_LIMIT, ConnectorError
from runtime.bridge.outgoing_parts import Part, part_to_send
from runtime.bridge.send_outcomes import SendOutcomes
from runtime.bridge.sent_parts import NEVER_SENT, SentParts
from runtime.bridge.tenure import TorchTenure
from runtime.eventlog.engine import Engine
from runtime.partners.chat_files import discard_files
from runtime.partners.deliveries import Deliveries, Delivery, EffectHandlers
from runtime.partners.mail import Mail
from statemachines.delivery import DELIVERY, Effect, Trigger

TRIES = 20
BUTTON_SECONDS = 3600
"""How long buttons are looked at, on a service whose polls do not bring a press."""
LOOK_SECONDS = 0.5
"""How often the outbox is looked at. Other processes fill it too, and wake nobody."""


class Sender:
    """The work of one connector's sending thread. The delivery machine says when to send, and what a failure means."""

    def __init__(self, engine: Engine, mail: Mail, session: ConnectorSession, tenure: TorchTenure) -> None:
        self._engine = engine
        self._clock = engine.clock
        self._sent_parts = SentParts(engine.database)
        self._deliveries = Deliveries(engine)
        self._outcomes = SendOutcomes(engine, mail)
        self._session = session
        self._tenure = tenure

    def run_once(self) -> None:
        """Sends one part of the oldest message that is due, or waits a moment if none is."""
        self._session.has_mail.clear()
        pause = LOOK_SECONDS
        for message in self._deliveries.first_of_each_chat(self._session.name):
            due_in = round(max(0.0, message.facts["due"] - self._clock.now()), 3)
            facts = {
                "shift": self._tenure.id,
                "unknown": message.facts["unknown"],
                "due_in": due_in,
                "wait_limit": WAIT_LIMIT,
            }
            if moved := self._deliveries.fire(message, Trigger.TURN_CAME, facts):
                self._send_part(moved.delivery, is_repeat=Effect.SEND_AS_REPEAT in moved.effects)
                return
            if due_in:
                pause = min(pause, due_in)
        self._session.has_mail.wait(pause)

    def _send_part(self, message: Delivery, is_repeat: bool) -> None:
        connector = self._session.connector
        part = part_to_send(message, connector, is_repeat)
        outgoing = part.outgoing
        row = self._tenure.retry_until_recorded(
            lambda: self._sent_parts.note_try(message, outgoing.text), self._session.complain
        )
        try:
            if message.extras.is_edit:
                outgoing = replace(outgoing, replaces=self._replaced_reference(message))
            if not self._tenure.may_act:  # the database has kept this thread waiting
                self._report_failure(message, ConnectorError("The torch was unsure.", retry_after=LOOK_SECONDS))
                return
            with self._session.calling():
                reference = connector.send(outgoing)
        except ConnectorError as error:
            if not message.extras.is_edit:
                self._session.complain(f"Cannot send: {error.cause} {error.remedy}".strip())
            self._report_failure(message, error)
        else:
            self._tenure.retry_until_recorded(
                lambda: self._record_sent(message, part, row, reference), self._session.complain
            )

    def _replaced_reference(self, edit: Delivery) -> str:
        reference = edit.extras.replaced_reference or self._tenure.retry_until_recorded(
            lambda: self._sent_parts.reference_of(edit.extras.replaces or 0), self._session.complain
        )
        if reference is None or reference == NEVER_SENT:
            raise ConnectorError("The message that it renews was never sent.", lasting=True)
        return reference

    def _record_sent(self, message: Delivery, part: Part, row: int, reference: str | None) -> None:
        facts = {"done": part.end, "length": part.length, "unknown": False, "failures": 0, "due": 0}
        buttons_until = self._clock.now() + BUTTON_SECONDS if part.outgoing.buttons and reference else None
        with self._engine.transaction(DELIVERY):
            self._sent_parts.note_sent(row, reference, buttons_until)
            if message.extras.replaces:
                self._sent_parts.note_replaced(message.extras.replaces)
            moved = self._deliveries.fire(message, Trigger.PART_SENT, facts, self._outcomes.handlers)
        if moved and Effect.DISCARD_FILES in moved.effects:
            discard_files(message.extras)

    def _report_failure(self, message: Delivery, error: ConnectorError) -> None:
        facts = {
            "cause": error.cause,
            "lasting": error.lasting,
            "retry_after": error.retry_after,
            "unknown": error.unknown or message.facts["unknown"],
            "try_number": message.facts["failures"] + 1,
            "tries": TRIES,
            "is_edit": message.extras.is_edit,
        }
        handlers: EffectHandlers = {
            Effect.WAIT_AS_ASKED: lambda after: self._set_pause(after, error.retry_after, after.facts["failures"]),
            Effect.COUNT_AND_BACK_OFF: self._count_and_back_off,
            **self._outcomes.handlers,
        }
        self._tenure.retry_until_recorded(
            lambda: self._deliveries.fire(message, Trigger.SEND_FAILED, facts, handlers), self._session.complain
        )
        self._tenure.sleep(error.retry_after)  # a rate limit may be the whole bot's, so the other chats wait too

    def _count_and_back_off(self, message: Delivery) -> None:
        failures = message.facts["failures"] + 1
        self._set_pause(message, self._session.pause_after(failures), failures)

    def _set_pause(self, message: Delivery, seconds: float, failures: int) -> None:
        facts = {"due": round(self._clock.now() + seconds, 3), "failures": failures}
        self._deliveries.fire(message, Trigger.PAUSE_SET, facts)
