"""What follows when a message to a chat has been sent or given up, on this PC or by the one that it was lent to."""

from contextlib import suppress

from loguru import logger

from runtime.bridge.outgoing_parts import readable
from runtime.bridge.sent_parts import SentParts
from runtime.bridge.text_parts import preview
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries, Delivery, EffectHandlers
from runtime.partners.mail import Mail
from runtime.partners.parcels import Parcels
from runtime.partners.peers import Peers
from runtime.partners.routes import Author
from runtime.system.errors import BachError
from statemachines.delivery import Effect
from statemachines.parcel import Kind


class SendOutcomes:
    """Carries out those effects of the delivery machine."""

    def __init__(self, engine: Engine, mail: Mail) -> None:
        self._engine = engine
        self._deliveries = Deliveries(engine)
        self._mail = mail
        self.handlers: EffectHandlers = {
            Effect.MARK_MAIL_READ: self._mark_read,
            Effect.REPORT_DEATH: self._report_death,
            Effect.TELL_LENDER: lambda message: self.tell_lender(message, message.state),
        }

    def tell_lender(self, message: Delivery, outcome: str) -> None:
        """`outcome` is a state. The lender also learns what the service calls the parts that were sent."""
        if message.extras.original and (lender := Peers(self._engine).get(message.extras.peer or "")):
            content = {
                "original": message.extras.original,
                "parts": SentParts(self._engine.database).tries_of(message.id),
                "facts": {
                    "outcome": outcome,
                    "reporter": message.facts["lent_to"],
                    **{name: message.facts.get(name) for name in ("done", "unknown", "cause")},
                },
            }
            Parcels(self._engine).pack(lender, Kind.OUTCOME, content)

    def _mark_read(self, message: Delivery) -> None:
        for number in self._deliveries.mail_of(message):
            self._mail.mark_read(number)

    def _report_death(self, message: Delivery) -> None:
        """A copy is reported by the PC that has lent it."""
        if message.extras.original:
            return
        words = f"was not sent to {message.address}: {message.facts['cause']} Retry: bach connector retry {message.id}"
        logger.error("Delivery {} {}", message.id, words)
        if message.sender:
            with suppress(BachError):
                self._mail.post(Author(message.connector), message.sender, f"{preview(readable(message).text)} {words}")
