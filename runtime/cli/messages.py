"""`bach msg`."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from runtime.cli.call import Call, number, read_input, warn
from runtime.cli.lines import message_in_full, message_line
from runtime.cli.opening import opened, opened_as_partner
from runtime.partners.caller import is_typed_by_a_person
from runtime.partners.descriptions import recipient_words
from runtime.partners.mail import MESSAGE_LIMIT, Message, too_long
from runtime.partners.names import checked_name, fold
from runtime.partners.request import Request
from runtime.partners.routes import OFFLINE, is_users_name
from runtime.workspace import conversations, messages, sessions
from runtime.workspace.heartbeat import Heartbeat
from runtime.workspace.workspace import Workspace

WATCH_SECONDS = 0.25


def _parse(call: Call) -> argparse.Namespace:
    call.add_argument("--from", dest="sender", metavar="NAME", help="like --partner, but clocks nobody in")
    return call.parse()


@contextmanager
def _opened_for_mail(call: Call, arguments: argparse.Namespace) -> Iterator[tuple[Workspace, Request]]:
    """As the partner of the command, or as the name in `--from`."""
    if arguments.sender is None:
        with opened_as_partner(call) as (workspace, request):
            yield workspace, request
        return
    with opened(call) as (workspace, request):
        request = request._replace(given_name=arguments.sender)
        name = sessions.name_of(workspace, request)
        request = request.speaking_for(name or checked_name(arguments.sender))
        sessions.beat(workspace, request, revive=False)
        with closing(Heartbeat(workspace, request)):
            yield workspace, request


@contextmanager
def _opened_for_writing(call: Call, arguments: argparse.Namespace) -> Iterator[tuple[Workspace, Request]]:
    """As `_opened_for_mail`. The request also says whether the person is writing."""
    with _opened_for_mail(call, arguments) as (workspace, request):
        is_typed = is_typed_by_a_person(request.caller, conversations.client_processes(workspace, request))
        yield workspace, request._replace(is_at_keyboard=is_typed)


def send(call: Call) -> int:
    call.add_argument("to", metavar="TO", help="a partner, NAME@PC, all, or a connector such as telegram")
    call.add_argument("--here", action="store_true", help="with all: only to those in this project")
    arguments, body = _parse_with_text(call)
    with _opened_for_writing(call, arguments) as (workspace, request):
        sent = messages.send(workspace, request, arguments.to, body, arguments.here, arguments.file)
        return _report_sent(call, workspace, request, sent)


def reply(call: Call) -> int:
    call.add_argument("id", type=number, metavar="ID")
    arguments, body = _parse_with_text(call)
    with _opened_for_writing(call, arguments) as (workspace, request):
        sent = messages.reply(workspace, request, arguments.id, body, arguments.file)
        return _report_sent(call, workspace, request, sent)


def _parse_with_text(call: Call) -> tuple[argparse.Namespace, str]:
    call.add_argument("text", nargs="*", metavar="TEXT", help="the text, or - to read standard input")
    call.add_argument("--file", metavar="PATH", help="for a chat: send this picture or file too")
    arguments = _parse(call)
    if not arguments.text and arguments.file is None:
        call.error("the following arguments are required: TEXT")
    if arguments.text != ["-"]:
        return arguments, " ".join(arguments.text)
    if len(content := read_input(MESSAGE_LIMIT)) > MESSAGE_LIMIT:
        raise too_long()
    return arguments, content.decode("utf-8-sig", errors="surrogateescape")


def _report_sent(call: Call, workspace: Workspace, request: Request, sent: list[Message]) -> int:
    for delay in messages.delays(workspace, request, sent):
        warn(delay)
    if any(map(messages.is_for_another_pc, sent)):
        _warn_of_exchange_trouble(workspace)
    if request.is_at_keyboard and not is_users_name(request.partner):
        warn(f"Agents take mail from {request.partner} for another agent's. To instruct them, add: --from user")
    lines = []
    for message in sent:
        verb = "Queued" if messages.is_chat(message.recipient) or messages.is_for_another_pc(message) else "Sent"
        lines.append(f"{verb} #{message.id} from {request.partner} to {message.recipient}.")
        if message.recipient_activity not in (None, OFFLINE):  # a warning has told of that
            lines[-1] += f" {recipient_words(message)}"
    return call.report({"partner": request.partner, "messages": sent}, lines)


def _warn_of_exchange_trouble(workspace: Workspace) -> None:
    from runtime.bridge.health import EXCHANGE, HealthFile  # mail on one PC needs no bridge

    if trouble := HealthFile(workspace.settings, workspace.clock, EXCHANGE).health.trouble:
        warn(f"Mail between PCs: {trouble}")


def everyones(call: Call) -> int:
    call.add_argument("--limit", type=number, default=20, metavar="N", help="how many (default: 20)")
    boxes = call.add_mutually_exclusive_group()
    boxes.add_argument("--inbox", action="store_true", help="only those to you")
    boxes.add_argument("--outbox", action="store_true", help="only those from you")
    arguments = _parse(call)
    with _opened_for_mail(call, arguments) as (workspace, request):
        found = messages.newest(workspace, request, arguments.limit, arguments.inbox, arguments.outbox)
    return call.report({"partner": request.partner, "messages": found}, [*map(message_line, found)] or ["No messages."])


def inbox(call: Call) -> int:
    call.words.append("--inbox")
    return everyones(call)


def outbox(call: Call) -> int:
    call.words.append("--outbox")
    return everyones(call)


def unread(call: Call) -> int:
    call.add_argument("--all", action="store_true", help="those of every partner")
    arguments = _parse(call)
    with _opened_for_mail(call, arguments) as (workspace, request):
        found = messages.everyones_unread(workspace, request) if arguments.all else messages.unread(workspace, request)
    lines = [message_line(message) for message in found]
    return call.report({"partner": request.partner, "messages": found}, lines or ["No unread messages."])


def ping(call: Call) -> int:
    with _opened_for_mail(call, _parse(call)) as (workspace, request):
        found = messages.unread(workspace, request)
    lines = [line for message in found for line in message_in_full(message)]
    return call.report({"partner": request.partner, "messages": found}, lines or ["No unread messages."])


def watch(call: Call) -> int:
    with _opened_for_mail(call, _parse(call)) as (workspace, request):
        follow_mail(call, workspace, request)
    return 0


def follow_mail(call: Call, workspace: Workspace, request: Request) -> None:
    """Prints unread messages as they arrive, until Ctrl-C."""
    last = 0
    with suppress(KeyboardInterrupt):
        while True:
            for message in messages.unread(workspace, request, after=last):
                call.report(message, message_in_full(message))
                last = message.id
            sys.stdout.flush()
            workspace.clock.sleep(WATCH_SECONDS)


def read(call: Call) -> int:
    call.add_argument("id", type=number, metavar="ID")
    call.add_argument("--ack", action="store_true", help="tell the sender that you have read it")
    arguments = _parse(call)
    with _opened_for_mail(call, arguments) as (workspace, request):
        message, receipt = messages.read(workspace, request, arguments.id, arguments.ack)
    lines = message_in_full(message)
    if message.status == "unread" and fold(message.recipient) == request.partner:
        lines.append(f"It stays unread, since it is for another {message.recipient} than you.")
    elif message.status == "unread" and messages.is_for_another_pc(message):
        lines.append("That PC has not confirmed it yet. See: bach pc list")
    elif message.status == "unread":
        lines.append(f"It stays unread for {message.recipient}, since you are {request.partner}.")
    if messages.is_chat(message.sender):
        lines.append(f"Answer in that chat with: bach msg reply {message.id} TEXT")
    if receipt:
        lines.append(f"Sent the receipt #{receipt.id} to {receipt.recipient}.")
    return call.report({"partner": request.partner, "message": message, "receipt": receipt}, lines)


def count(call: Call) -> int:
    with _opened_for_mail(call, _parse(call)) as (workspace, request):
        counts = messages.counts(workspace, request)
    template = "{total} in all. For {name}: inbox {inbox}, outbox {outbox}, unread {unread}."
    return call.report({"partner": request.partner, **counts}, [template.format(name=request.partner, **counts)])


def archive(call: Call) -> int:
    arguments = _parse_with_ids(call)
    with _opened_for_mail(call, arguments) as (workspace, request):
        ids = messages.archive(workspace, request, arguments.ids, arguments.dry_run)
    return _report_ids(call, request, ids, "archived", arguments.dry_run)


def delete(call: Call) -> int:
    arguments = _parse_with_ids(call)
    with _opened_for_mail(call, arguments) as (workspace, request):
        ids = messages.delete(workspace, request, arguments.ids, arguments.dry_run)
    return _report_ids(call, request, ids, "deleted", arguments.dry_run)


def _parse_with_ids(call: Call) -> argparse.Namespace:
    call.add_argument("ids", nargs="+", type=number, metavar="ID", help="if one is unknown, nothing is changed")
    call.add_dry_run()
    return _parse(call)


def _report_ids(call: Call, request: Request, ids: list[int], outcome: str, dry_run: bool) -> int:
    lines = [f"Message #{each} {f'would be {outcome}' if dry_run else outcome}." for each in ids]
    return call.report({"partner": request.partner, outcome: ids, "dry_run": dry_run}, lines)
