"""Operations on mail: sending to partners and to chats, listing, reading and removing."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from runtime.partners.addresses import split_address
from runtime.partners.caller import TERMINAL
from runtime.partners.conversations import place_in
from runtime.partners.mail import Message
from runtime.partners.names import CONNECTORS, fold
from runtime.partners.request import Request
from runtime.partners.routes import OFFLINE, Author, Mailbox, is_users_name, reaches
from runtime.system.errors import BachError
from runtime.system.paths import StrPath
from runtime.system.place import Place, place_of
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace
from statemachines.conversation import CONVERSATION, WAKE_LIMIT
from statemachines.partner import PARTNER

if TYPE_CHECKING:
    from runtime.partners.peers import Peer
    from runtime.partners.remote_mail import RemoteMail


class Reading(NamedTuple):
    """A message that has been read."""

    message: Message
    receipt: Message | None
    """What its sender was sent to say so."""


def is_chat(name: str) -> bool:
    """`telegram`, or `telegram:CHAT`."""
    return fold(name.partition(":")[0]) in CONNECTORS


def is_for_another_pc(message: Message) -> bool:
    """Whether it is the sender's copy of mail to `NAME@PC`."""
    return "@" in message.recipient and not is_chat(message.recipient)


def send(
    workspace: Workspace, request: Request, to: str, body: str, here: bool = False, file: StrPath | None = None
) -> list[Message]:
    """To one partner, with `all` to each that is online, or to a chat. `NAME@PC` and `all@PC` choose a PC.

    Returns what was stored. With `here`, `all` means those in the sender's project. Only a chat takes a `file`.
    """
    drivers = Drivers(workspace, request)
    if here and fold(to) != "all":
        raise BachError("Only mail to all can be kept to this project. Nothing was sent.", "Leave out here.")
    author = _author(drivers, request)
    if file is not None:
        return [_send_file(drivers, request, author, to, body, None, file)]
    with drivers.engine.transaction(CONVERSATION):
        if split_address(to)[0] == "all":
            return _send_to_all(drivers, author, to, body, here)
        return [_send(drivers, author, to, body, None)]


def reply(workspace: Workspace, request: Request, number: int, body: str, file: StrPath | None = None) -> list[Message]:
    """Answers a message, and marks it read if it is the partner's. To answer one's own is to follow it up."""
    drivers = Drivers(workspace, request)
    author, mailbox = _author(drivers, request), _mailbox(drivers, request)
    if file is not None:
        message = drivers.mail.get(number)
        chat = message.sender if is_chat(message.sender) else message.recipient
        sent = _send_file(drivers, request, author, chat, body, number, file)
        drivers.mail.read(mailbox, number)
        return [sent]
    with drivers.engine.transaction(CONVERSATION):
        message = drivers.mail.read(mailbox, number)
        if fold(message.sender) != request.partner or drivers.mail.is_for(mailbox, message):
            return [_answer(drivers, author, message, body)]
        return [_send(drivers, author, message.recipient, body, number)]


def read(workspace: Workspace, request: Request, number: int, acknowledge: bool) -> Reading:
    """Only its recipient marks a message read or acknowledges it, and nobody acknowledges one of their own."""
    drivers, reader = Drivers(workspace, request), request.partner
    author, mailbox = _author(drivers, request), _mailbox(drivers, request)
    with drivers.engine.database:
        message = drivers.mail.read(mailbox, number)
        is_own = drivers.mail.is_for(mailbox, message)
        if not acknowledge or not is_own or fold(message.sender) == reader:
            return Reading(message, None)
        body = f"[ACK] Message #{message.id} read by {reader}"
        return Reading(message, _answer(drivers, author._replace(is_person=False), message, body))


def other_pcs(workspace: Workspace) -> list[Peer]:
    """Those that mail can be sent to."""
    from runtime.partners.peers import Peers

    return Peers(workspace.engine).all()


def delays(workspace: Workspace, request: Request, sent: list[Message]) -> list[str]:
    """Why some of these messages will not be read soon."""
    from runtime.workspace import remote_delays  # hooks send nothing

    drivers = Drivers(workspace, request)
    reasons: list[str] = []
    for message in sent:
        absent = message.recipient
        if is_chat(absent):
            reasons += remote_delays.for_a_chat(workspace.engine, fold(absent.partition(":")[0]))
        elif is_for_another_pc(message):
            reasons += remote_delays.for_another_pc(workspace.engine, message)
        elif message.recipient_activity != OFFLINE:
            conversation = drivers.roster.conversation_of(absent)
            if conversation and conversation.context["wakes"] >= WAKE_LIMIT and not message.from_person:
                reasons.append(f"Agents have woken {absent} {WAKE_LIMIT} times in a row. It now waits for its user.")
        elif not drivers.roster.knows(absent):
            reasons.append(f"No partner has ever been called {absent}. The message waits. See: bach partner list")
        elif (route := drivers.mail.route_of(message)) and route.awaited_in:
            reasons.append(f"{absent} is not online. The message waits for the next {absent} in its sender's project.")
        else:
            reasons.append(f"{absent} is not online. The message waits in its mailbox.")
        if message.recipient_activity == OFFLINE:
            reasons += remote_delays.for_an_absent_name(workspace.engine, absent)
    return list(dict.fromkeys(reasons))


def unread(workspace: Workspace, request: Request, after: int = 0) -> list[Message]:
    """The partner's, oldest first. They stay unread."""
    drivers = Drivers(workspace, request)
    return drivers.mail.unread(_mailbox(drivers, request), after)


def unread_addressed(workspace: Workspace, request: Request) -> list[Message]:
    """As `unread`, without the copies of mail to all."""
    mail = Drivers(workspace, request).mail
    routed = [(message, mail.route_of(message)) for message in unread(workspace, request)]
    return [message for message, route in routed if route is None or route.may_wake]


def has_mail_worth_a_turn(workspace: Workspace, request: Request) -> bool:
    """Whether any unread mail is more than another project's broadcast."""
    drivers = Drivers(workspace, request)
    for message in unread(workspace, request):
        route = drivers.mail.route_of(message)
        if route is None or route.broadcast_from is None:
            return True
        if (place := drivers.roster.place_of(request.partner)) and reaches(route.broadcast_from, place):
            return True
    return False


def everyones_unread(workspace: Workspace, request: Request) -> list[Message]:
    return Drivers(workspace, request).mail.unread(None)


def take_unread(
    workspace: Workspace,
    request: Request,
    wanted: Callable[[Message], bool] | None = None,
    keep: Callable[[], None] | None = None,
) -> list[Message]:
    """Marks the partner's unread messages read, oldest first and up to the first that is not `wanted`.

    Of two processes that ask at once, only one gets each message. `keep` runs before they count as read, and
    leaves them unread if it raises.
    """
    drivers = Drivers(workspace, request)
    mailbox = _mailbox(drivers, request)
    if not drivers.mail.unread(mailbox):  # the usual case, which needs no write lock
        return []
    taken = []
    with drivers.engine.database:
        for message in drivers.mail.unread(mailbox):
            if wanted and not wanted(message):
                break
            taken.append(drivers.mail.read(mailbox, message.id))
        if keep:
            keep()
    return taken


def newest(workspace: Workspace, request: Request, limit: int, inbox: bool, outbox: bool) -> list[Message]:
    """Those to the partner, those from it, or everyone's."""
    drivers = Drivers(workspace, request)
    to = _mailbox(drivers, request) if inbox else None
    return drivers.mail.newest(limit, to, request.partner if outbox else None)


def counts(workspace: Workspace, request: Request) -> dict[str, int]:
    drivers = Drivers(workspace, request)
    return drivers.mail.counts(_mailbox(drivers, request))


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


def _author(drivers: Drivers, request: Request) -> Author:
    """A caller that borrows a conversation's name is not that conversation, and gets no answers in its place."""
    conversation = drivers.conversation_lookup.of_caller(request.caller.key)
    if conversation is None:
        is_person = request.is_at_keyboard and is_users_name(request.partner)
        return Author(request.partner, _place_of_folder(request), is_person=is_person)
    is_under_own_name = drivers.roster.conversation_of(request.partner) == conversation
    return Author(request.partner, place_in(conversation.context), conversation.name if is_under_own_name else None)


def _mailbox(drivers: Drivers, request: Request) -> Mailbox:
    """What the request reads. An agent first adopts the mail that has been waiting for it."""
    if request.given_name or request.caller.key.startswith(TERMINAL):
        return Mailbox(request.partner)
    partner = drivers.engine.instance(PARTNER, request.partner)
    conversation = drivers.conversation_lookup.of_partner(partner)
    mailbox = Mailbox(request.partner, conversation.name if conversation else request.caller.key)
    if place := place_in((conversation or partner).context):
        drivers.mail.adopt_waiting(mailbox, place, partner.context["asked"], partner.context["since"])
    return mailbox


def _place_of_folder(request: Request) -> Place | None:
    return place_of(request.folder) if request.folder else None


def _answer(drivers: Drivers, author: Author, question: Message, body: str) -> Message:
    if is_chat(question.sender):
        return _send(drivers, author, question.sender, body, question.id)
    return _remote_mail(drivers).answer(author, question, body) or drivers.mail.answer(author, question, body)


def _send(drivers: Drivers, author: Author, to: str, body: str, answered: int | None) -> Message:
    if is_chat(to):
        from runtime.partners.chat_mail import send_to_chat  # most commands need nothing of the outbox

        return send_to_chat(drivers.engine, drivers.mail, author, to, body, answered, None)
    remote_mail = _remote_mail(drivers)
    name, peer = remote_mail.locate(to)
    return remote_mail.send(author, name, peer, body) if peer else drivers.mail.send(author, name, body)


def _send_to_all(drivers: Drivers, author: Author, to: str, body: str, here: bool) -> list[Message]:
    remote_mail = _remote_mail(drivers)
    _, peer = remote_mail.locate(to)
    if peer:
        sent, where = remote_mail.send_to_all(author, [peer], body), f" on {peer.pc}"
    else:
        sent, where = drivers.mail.broadcast(author, body, here), " in this project" if here else ""
    if fold(to) == "all" and not here:
        sent += remote_mail.send_to_all(author, remote_mail.peers.with_any_agent(), body)
    if not sent:
        raise BachError(f"Nobody else is online{where}, so nothing was sent.", "Name a partner; mail waits for it.")
    return sent


def _remote_mail(drivers: Drivers) -> RemoteMail:
    from runtime.partners.remote_mail import RemoteMail  # hooks only read mail

    return RemoteMail(drivers.engine, drivers.mail)


def _send_file(
    drivers: Drivers, request: Request, author: Author, to: str, body: str, answered: int | None, file: StrPath
) -> Message:
    """No transaction may be open, since the file is read."""
    if not is_chat(to):
        raise BachError("Only a chat takes a file. Nothing was sent.", "A partner can read it, so send its path.")
    from runtime.partners.chat_mail import send_to_chat

    return send_to_chat(drivers.engine, drivers.mail, author, to, body, answered, os.path.join(request.folder, file))
