"""Operations on mail: sending to partners and to chats, listing, reading and removing."""

from collections.abc import Callable
from typing import NamedTuple

from runtime.partners.mail import Message
from runtime.partners.names import CONNECTORS, fold
from runtime.partners.request import Request
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace


class Reading(NamedTuple):
    """A message that has been read."""

    message: Message
    receipt: Message | None
    """What its sender was sent to say so."""


def is_chat(name: str) -> bool:
    """`telegram`, or `telegram:CHAT`."""
    return fold(name.partition(":")[0]) in CONNECTORS


def send(workspace: Workspace, request: Request, to: str, body: str) -> list[Message]:
    """To one partner, with `all` to each that is online, or to a chat. Returns what was stored."""
    return _send(Drivers(workspace, request), request.partner, to, body, None)


def reply(workspace: Workspace, request: Request, number: int, body: str) -> list[Message]:
    """Answers a message, and marks it read if it is the partner's."""
    drivers = Drivers(workspace, request)
    with drivers.engine.database:
        message = drivers.mail.read(request.partner, number)
        other = message.recipient if fold(message.sender) == request.partner else message.sender
        return _send(drivers, request.partner, other, body, number)


def read(workspace: Workspace, request: Request, number: int, acknowledge: bool) -> Reading:
    """Only its recipient marks a message read or acknowledges it, and nobody acknowledges one of their own."""
    drivers, reader = Drivers(workspace, request), request.partner
    with drivers.engine.database:
        message = drivers.mail.read(reader, number)
        if not acknowledge or fold(message.recipient) not in (reader, "all") or fold(message.sender) == reader:
            return Reading(message, None)
        body = f"[ACK] Message #{message.id} read by {reader}"
        if is_chat(message.sender):
            return Reading(message, _send(drivers, reader, message.sender, body, message.id)[0])
        return Reading(message, drivers.mail.insert(reader, message.sender, body))


def delays(workspace: Workspace, request: Request, sent: list[Message]) -> list[str]:
    """Why some of these messages will not be read soon."""
    roster, reasons = Drivers(workspace, request).roster, []
    for absent in {message.recipient for message in sent} - {other.name for other in roster.online()}:
        if is_chat(absent):
            from runtime.service.runs import torch_here_since

            if not torch_here_since(workspace.engine):
                reasons.append("No daemon on this PC holds the torch. The message is queued until one does.")
        elif roster.knows(absent):
            reasons.append(f"{absent} is not online. The message waits in its mailbox.")
        else:
            reasons.append(f"No partner has ever been called {absent}. The message waits. See: bach partner list")
    return reasons


def unread(workspace: Workspace, request: Request, after: int = 0) -> list[Message]:
    """The partner's, oldest first. They stay unread."""
    return Drivers(workspace, request).mail.unread(request.partner, after)


def everyones_unread(workspace: Workspace, request: Request) -> list[Message]:
    return Drivers(workspace, request).mail.unread(None)


def take_unread(
    workspace: Workspace, request: Request, wanted: Callable[[Message], bool] | None = None
) -> list[Message]:
    """Marks the partner's unread messages read, oldest first and up to the first that is not `wanted`.

    Of two processes that ask at once, only one gets each message.
    """
    drivers = Drivers(workspace, request)
    if not drivers.mail.unread(request.partner):  # the usual case, which needs no write lock
        return []
    taken = []
    with drivers.engine.database:
        for message in drivers.mail.unread(request.partner):
            if wanted and not wanted(message):
                break
            taken.append(drivers.mail.read(request.partner, message.id))
    return taken


def newest(workspace: Workspace, request: Request, limit: int, to: str | None, sender: str | None) -> list[Message]:
    """Those to one partner, those from one, or everyone's."""
    return Drivers(workspace, request).mail.newest(limit, to, sender)


def counts(workspace: Workspace, request: Request) -> dict[str, int]:
    return Drivers(workspace, request).mail.counts(request.partner)


def archive(workspace: Workspace, request: Request, numbers: list[int], dry_run: bool) -> list[int]:
    """Returns the ids. If one is unknown, nothing is changed."""
    mail = Drivers(workspace, request).mail
    ids = [mail.get(number).id for number in dict.fromkeys(numbers)]
    if not dry_run:
        mail.archive(ids)
    return ids


def delete(workspace: Workspace, request: Request, numbers: list[int], dry_run: bool) -> list[int]:
    """As `archive`, for good."""
    mail = Drivers(workspace, request).mail
    ids = [mail.get(number).id for number in dict.fromkeys(numbers)]
    if not dry_run:
        mail.delete(ids)
    return ids


def _send(drivers: Drivers, sender: str, to: str, body: str, answered: int | None) -> list[Message]:
    if not is_chat(to):
        return drivers.mail.send(sender, to, body)
    from runtime.partners.chat_mail import send_to_chat  # most commands need nothing of the outbox

    return [send_to_chat(drivers.engine, drivers.mail, sender, to, body, answered)]
