"""The notice that a PC sends when its tenure ends: that the torch has gone, and what stays unanswered.

It bypasses the outbox, which only a holder of the torch empties.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from loguru import logger

from runtime.bridge.connector_session import ConnectorSession
from runtime.bridge.connectors.connector import Connector, ConnectorError, Outgoing
from runtime.bridge.connectors.formatted import Formatted
from runtime.bridge.text_parts import preview
from runtime.partners.deliveries import UNSENT, Deliveries, Delivery
from runtime.partners.mail import Mail
from runtime.system.atomic_files import new_token
from runtime.system.errors import DatabaseUnavailable
from statemachines.delivery import State, Trigger


@dataclass(frozen=True)
class Notice:
    """What the chats are told first."""

    headline: str
    always: bool = False
    """Each `notify` hears it. Otherwise only the chats that wait for an answer do."""
    is_leaving: bool = False
    """Nobody has taken the torch."""

    def for_connector(self, has_no_standby: bool) -> "Notice":
        """The notice as one connector's chats get it. They all hear if nobody will read them any more."""
        if not (self.is_leaving and has_no_standby):
            return self
        return Notice(f"{self.headline} No other PC is known to stand by, so nobody answers here for now.", always=True)


@dataclass(frozen=True)
class UnansweredMessage:
    """A message that was accepted and has no answer in its chat."""

    message: Delivery
    why: str


def find_unanswered(deliveries: Deliveries, mail: Mail, tenure_id: str, pc: str) -> list[UnansweredMessage]:
    """The messages of this tenure whose senders still wait, oldest first."""
    found: dict[int, UnansweredMessage] = {}
    later = f"the answer follows when {pc} next holds the torch"
    for waiting in deliveries.in_state(State.QUEUED, State.RUNNING):
        why = "not begun; send it again" if waiting.state == State.QUEUED else "cut off, and may be partly done"
        found[waiting.id] = UnansweredMessage(waiting, why)
    for waiting in deliveries.in_state(State.ACCEPTED, State.HELD, State.FETCHING, State.DEFERRED, State.EXECUTING):
        found[waiting.id] = UnansweredMessage(waiting, later)
    for unread in mail.unread(None):
        message = deliveries.of_mail(unread.id)
        if message and message.state == State.POSTED:
            found[message.id] = UnansweredMessage(message, f"unread in a mailbox on {pc}")
    for answer in deliveries.in_state(*UNSENT):
        message = deliveries.get(answer.answers) if answer.answers else None
        # In any other state it did not come from the chat: a partner may reply to itself.
        if message and message.state in (State.POSTED, State.ANSWERED, State.REPORTED):
            found.setdefault(message.id, UnansweredMessage(message, later))
    return [each for _, each in sorted(found.items()) if each.message.facts["shift"] == tenure_id]


def send_notices(
    session: ConnectorSession, deliveries: Deliveries, notice: Notice, unanswered: list[UnansweredMessage]
) -> None:
    """Sends the notice to each of this connector's chats that waits for an answer, and maybe to its `notify`."""
    connector = session.connector
    chats: defaultdict[tuple[str, str | None], list[UnansweredMessage]] = defaultdict(list)
    if notice.always and session.options.notify:
        chats[session.options.notify, None] = []
    for each in unanswered:
        if each.message.connector == session.name:
            reference = each.message.reference if connector.answers_in_place else None
            chats[each.message.chat, reference].append(each)
    for (chat, reference), of_chat in chats.items():
        try:
            for text, named in _parts(connector, notice.headline, of_chat):
                with session.calling():
                    connector.send(Outgoing(chat, text, new_token(), reference))
                for each in named:
                    deliveries.fire(each.message, Trigger.NAMED_IN_NOTICE, {})
        except (ConnectorError, DatabaseUnavailable) as error:
            logger.warning("The notice to {}:{} failed: {}", session.name, chat, error.cause)


def _parts(
    connector: Connector, headline: str, unanswered: list[UnansweredMessage]
) -> Iterator[tuple[str, list[UnansweredMessage]]]:
    """The notice in texts that the service takes, each with the messages that it names."""
    opening = f"{headline}\nNot answered:" if unanswered else headline
    text = opening
    named: list[UnansweredMessage] = []
    for each in unanswered:
        entry = f"\n{preview(each.message.text)}: {each.why}"
        if named and connector.size_of(Formatted(text + entry)) > connector.text_limit:
            yield text, named
            text, named = opening, []
        text += entry
        named.append(each)
    yield text, named
