"""The last word of a holder: that the torch has gone, and what stays unanswered. It bypasses the outbox."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from loguru import logger

from runtime.bridge.connector_session import ConnectorSession
from runtime.bridge.connectors.connector import ConnectorError, Outgoing
from runtime.bridge.wording import preview
from runtime.partners.deliveries import UNSENT, Deliveries, Delivery
from runtime.partners.mail import Mail
from runtime.system.atomic_files import new_token
from runtime.system.errors import DatabaseUnavailable


@dataclass(frozen=True)
class UnansweredMessage:
    """A message that was accepted and has no answer in its chat."""

    message: Delivery
    why: str


def loose_ends(deliveries: Deliveries, mail: Mail, tenure: str) -> list[UnansweredMessage]:
    pc = deliveries.engine.settings.pc_name
    whys = {"queued": "not begun; send it again", "running": "cut off, and may be partly done"}
    ends = {each.id: UnansweredMessage(each, whys[each.state]) for each in deliveries.in_state(*whys)}
    for unread in mail.unread(None):
        if (message := deliveries.of_mail(unread.id)) and message.state == "posted":
            ends[message.id] = UnansweredMessage(message, f"unread in a mailbox on {pc}")
    for answer in deliveries.in_state(*UNSENT):
        message = deliveries.get(answer.answers) if answer.answers else None
        if message and message.state in ("posted", "answered", "reported"):  # a partner may reply to itself
            ends.setdefault(
                message.id, UnansweredMessage(message, f"the answer follows when {pc} next holds the torch")
            )
    return [end for _, end in sorted(ends.items()) if end.message.facts["shift"] == tenure]


def send_notices(
    line: ConnectorSession, deliveries: Deliveries, headline: str, ends: list[UnansweredMessage], always: bool
) -> None:
    """To each chat with a loose end and, if `always`, to the connector's `notify`."""
    chats: defaultdict[tuple[str, str | None], list[UnansweredMessage]] = defaultdict(list)
    if always and line.options.notify:
        chats[line.options.notify, None] = []
    for end in ends:
        if end.message.connector == line.name:
            chats[end.message.chat, end.message.reference if line.connector.answers_in_place else None].append(end)
    for (chat, reference), own in chats.items():
        try:
            for text, named in _parts(line, headline, own):
                with line.calling():
                    line.connector.send(Outgoing(chat, text, new_token(), reference))
                for end in named:
                    deliveries.fire(end.message, "named_in_notice", {})
        except (ConnectorError, DatabaseUnavailable) as error:
            logger.warning("The notice to {}:{} failed: {}", line.name, chat, error.cause)


def _parts(
    line: ConnectorSession, headline: str, ends: list[UnansweredMessage]
) -> Iterator[tuple[str, list[UnansweredMessage]]]:
    opening = headline + "\nNot answered:" * bool(ends)
    text, named = opening, list[UnansweredMessage]()
    for end in ends:
        entry = f"\n{preview(end.message.text)}: {end.why}"
        if named and line.connector.size(text + entry) > line.connector.text_limit:
            yield text, named
            text, named = opening, []
        text += entry
        named.append(end)
    yield text, named
