"""Mail as a partner sends it: to other partners, or through the outbox to a chat."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from runtime.partners.mail import Message, check_body
from runtime.partners.names import CONNECTORS, fold
from runtime.system.errors import BachError
from runtime.workspace.workspace import Workspace

if TYPE_CHECKING:
    from runtime.partners.deliveries import Delivery


def is_chat(name: str) -> bool:
    """`telegram`, or `telegram:CHAT`."""
    return fold(name.partition(":")[0]) in CONNECTORS


def send(workspace: Workspace, sender: str, to: str, body: str) -> list[Message]:
    return [_to_chat(workspace, sender, to, body, None)] if is_chat(to) else workspace.mail.send(sender, to, body)


def reply(workspace: Workspace, sender: str, number: int, body: str) -> list[Message]:
    """Also marks the message read, if it is the sender's."""
    with workspace.engine.database:
        message = workspace.mail.read(sender, number)
        other = message.recipient if fold(message.sender) == sender else message.sender
        return (
            [_to_chat(workspace, sender, other, body, number)]
            if is_chat(other)
            else workspace.mail.send(sender, other, body)
        )


def acknowledge(workspace: Workspace, reader: str, message: Message) -> Message | None:
    """Only its recipient acknowledges a message, and not one of its own."""
    if fold(message.recipient) not in (reader, "all") or fold(message.sender) == reader:
        return None
    body = f"[ACK] Message #{message.id} read by {reader}"
    if is_chat(message.sender):
        return _to_chat(workspace, reader, message.sender, body, message.id)
    return workspace.mail.insert(reader, message.sender, body)


def delays(workspace: Workspace, sent: list[Message]) -> Iterator[str]:
    """Why a message will not be read soon."""
    for absent in {message.recipient for message in sent} - {other.name for other in workspace.roster.online()}:
        if is_chat(absent):
            from runtime.service.runs import torch_here_since

            if not torch_here_since(workspace.engine):
                yield "No daemon on this PC holds the torch. The message is queued until one does."
        elif workspace.roster.knows(absent):
            yield f"{absent} is not online. The message waits in its mailbox."
        else:
            yield f"No partner has ever been called {absent}. The message waits. See: bach partner list"


def _to_chat(workspace: Workspace, sender: str, to: str, body: str, answered: int | None) -> Message:
    from runtime.config.connectors import connector_sections, read_options
    from runtime.partners.deliveries import TEXT_LIMIT, Deliveries

    check_body(body)
    if len(body) > TEXT_LIMIT:
        raise BachError(f"A message to a chat may have {TEXT_LIMIT} characters. Nothing was sent.", "Shorten it.")
    name, _, chat = to.strip().partition(":")
    if (section := connector_sections(workspace.engine.settings).get(name := fold(name))) is None:
        raise BachError(f"{name} is not set up on this PC. Nothing was sent.", f"Run: bach connector add {name}")
    options, deliveries = read_options(name, section, with_token=False), Deliveries(workspace.engine)
    if not (chat := chat or options.notify or ""):
        raise BachError(f"{name} has no notify to send to.", f"Set one: bach connector add {name} --notify CHAT")
    if chat != options.notify and chat not in options.channels and not deliveries.has_heard_from(name, chat):
        raise BachError(
            f"{name}:{chat[:100]} is not its notify, and no allowed sender has written from there. Nothing was sent.",
            f"Send to {name} alone, or answer with: bach msg reply ID TEXT",
        )
    with workspace.engine.database:
        question: Delivery | None = deliveries.of_mail(answered) if answered else None
        message = workspace.mail.insert(sender, f"{name}:{chat}", body)
        deliveries.link(deliveries.hand_in(name, chat, f"[{sender}] {body}", question, sender), message.id)
    return message
