"""`bach msg`."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from runtime.cli.attending import attending, open_workspace
from runtime.cli.call import Call, number, read_input, warn
from runtime.cli.lines import message_in_full, message_line
from runtime.partners.mail import MESSAGE_LIMIT, Message, too_long
from runtime.partners.names import checked_name
from runtime.workspace import messages as post
from runtime.workspace.workspace import Workspace

WATCH_SECONDS = 0.25


def _parse(call: Call) -> argparse.Namespace:
    call.add_argument("--from", dest="sender", metavar="NAME", help="like --partner, but clocks nobody in")
    return call.parse()


@contextmanager
def _mailroom(
    call: Call, arguments: argparse.Namespace | None = None
) -> Iterator[tuple[argparse.Namespace, Workspace, str]]:
    arguments = arguments or _parse(call)
    if arguments.sender is None:
        with attending(call) as (workspace, name):
            yield arguments, workspace, name
        return
    with open_workspace() as workspace:
        name = workspace.roster.lookup.name_of(workspace.caller, arguments.sender) or checked_name(arguments.sender)
        workspace.roster.beat(name)
        workspace.keep_beating(name)
        yield arguments, workspace, name


def _listed(call: Call, name: str, messages: list[Message], none: str) -> int:
    return call.report({"partner": name, "messages": messages}, [*map(message_line, messages)] or [none])


def _add_limit(call: Call) -> None:
    call.add_argument("--limit", type=number, default=20, metavar="N", help="how many (default: 20)")


def send(call: Call) -> int:
    call.add_argument("to", metavar="TO", help="a partner, all, or a connector such as telegram")
    return _write(call, lambda workspace, name, arguments, body: post.send(workspace, name, arguments.to, body))


def reply(call: Call) -> int:
    call.add_argument("id", type=number, metavar="ID")
    return _write(call, lambda workspace, name, arguments, body: post.reply(workspace, name, arguments.id, body))


def _write(call: Call, deliver: Callable[[Workspace, str, argparse.Namespace, str], list[Message]]) -> int:
    call.add_argument("text", nargs="+", metavar="TEXT", help="the text, or - to read standard input")
    arguments = _parse(call)
    body = " ".join(arguments.text)
    if arguments.text == ["-"]:
        if len(content := read_input(MESSAGE_LIMIT)) > MESSAGE_LIMIT:
            raise too_long()
        body = content.decode("utf-8-sig", errors="surrogateescape")
    with _mailroom(call, arguments) as (_, workspace, name):
        sent = deliver(workspace, name, arguments, body)
        for delay in post.delays(workspace, sent):
            warn(delay)
    lines = [f"{'Queued' if post.is_chat(m.recipient) else 'Sent'} #{m.id} from {name} to {m.recipient}." for m in sent]
    return call.report({"partner": name, "messages": sent}, lines)


def everyones(call: Call) -> int:
    _add_limit(call)
    boxes = call.add_mutually_exclusive_group()
    boxes.add_argument("--inbox", action="store_true", help="only those to you")
    boxes.add_argument("--outbox", action="store_true", help="only those from you")
    with _mailroom(call) as (arguments, workspace, name):
        messages = workspace.mail.newest(
            arguments.limit, name if arguments.inbox else None, name if arguments.outbox else None
        )
    return _listed(call, name, messages, "No messages.")


def inbox(call: Call) -> int:
    call.words.append("--inbox")
    return everyones(call)


def outbox(call: Call) -> int:
    call.words.append("--outbox")
    return everyones(call)


def unread(call: Call) -> int:
    call.add_argument("--all", action="store_true", help="those of every partner")
    with _mailroom(call) as (arguments, workspace, name):
        return _listed(call, name, workspace.mail.unread(None if arguments.all else name), "No unread messages.")


def ping(call: Call) -> int:
    with _mailroom(call) as (_, workspace, name):
        messages = workspace.mail.unread(name)
    lines = [line for message in messages for line in message_in_full(message)]
    return call.report({"partner": name, "messages": messages}, lines or ["No unread messages."])


def watch(call: Call) -> int:
    with _mailroom(call) as (_, workspace, name):
        follow_mail(call, workspace, name)
    return 0


def follow_mail(call: Call, workspace: Workspace, name: str) -> None:
    last = 0
    with suppress(KeyboardInterrupt):
        while True:
            for message in workspace.mail.unread(name, after=last):
                call.report(message, message_in_full(message))
                last = message.id
            sys.stdout.flush()
            workspace.engine.clock.sleep(WATCH_SECONDS)


def read(call: Call) -> int:
    call.add_argument("id", type=number, metavar="ID")
    call.add_argument("--ack", action="store_true", help="tell the sender that you have read it")
    with _mailroom(call) as (arguments, workspace, name), workspace.engine.database:
        message = workspace.mail.read(name, arguments.id)
        receipt = post.acknowledge(workspace, name, message) if arguments.ack else None
    lines = message_in_full(message)
    if message.status == "unread":
        lines.append(f"It stays unread for {message.recipient}, since you are {name}.")
    if post.is_chat(message.sender):
        lines.append(f"Answer in that chat with: bach msg reply {message.id} TEXT")
    if receipt:
        lines.append(f"Sent the receipt #{receipt.id} to {receipt.recipient}.")
    return call.report({"partner": name, "message": message, "receipt": receipt}, lines)


def count(call: Call) -> int:
    with _mailroom(call) as (_, workspace, name):
        counts = workspace.mail.counts(name)
    line = "{total} in all. For {name}: inbox {inbox}, outbox {outbox}, unread {unread}.".format(name=name, **counts)
    return call.report({"partner": name, **counts}, [line])


def archive(call: Call) -> int:
    return _dispose(call, "archived")


def delete(call: Call) -> int:
    return _dispose(call, "deleted")


def _dispose(call: Call, outcome: str) -> int:
    call.add_argument("ids", nargs="+", type=number, metavar="ID", help="if one is unknown, nothing is changed")
    call.add_dry_run()
    with _mailroom(call) as (arguments, workspace, name):
        ids = [workspace.mail.get(each).id for each in dict.fromkeys(arguments.ids)]
        if not arguments.dry_run:
            {"archived": workspace.mail.archive, "deleted": workspace.mail.delete}[outcome](ids)
    lines = [f"Message #{each} {'would be ' * arguments.dry_run}{outcome}." for each in ids]
    return call.report({"partner": name, outcome: ids, "dry_run": arguments.dry_run}, lines)
