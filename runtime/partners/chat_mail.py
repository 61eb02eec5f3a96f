"""Mail to a chat: it is stored as a message, and queued in the outbox that the bridge empties."""

from runtime.config.connectors import ConnectorOptions, connector_sections, read_options
from runtime.eventlog.engine import Engine
from runtime.partners.chat_files import as_file_if_long, copy_for_sending
from runtime.partners.deliveries import TEXT_LIMIT, Deliveries
from runtime.partners.extras import Extras
from runtime.partners.mail import Mail, Message, check_body
from runtime.partners.names import fold
from runtime.partners.peer_status import Chat
from runtime.partners.peers import Peers
from runtime.partners.routes import Author
from runtime.system.errors import BachError


def send_to_chat(
    engine: Engine, mail: Mail, sender: Author, to: str, body: str, answered: int | None, file: str | None
) -> Message:
    """`to` is `telegram` or `telegram:CHAT`. `answered` is the id of the message that this one replies to.

    With a `file`, the body may be empty. Call it outside any transaction then, since it reads that file.
    """
    if body.strip() or file is None:
        check_body(body)
    if len(body) > TEXT_LIMIT:
        raise BachError(f"A message to a chat may have {TEXT_LIMIT} characters. Nothing was sent.", "Shorten it.")
    deliveries = Deliveries(engine)
    name, chat = _known_chat(engine, deliveries, to)
    record = body
    if file is None:
        files = as_file_if_long(engine.settings, name, "message.md", body)
    else:
        files = (copy_for_sending(engine.settings, name, file),)
        record = f"{body}\n(with the file {files[0].attachment.name})".strip()
    extras = Extras(files, is_markdown=True, agent=sender.name, conversation=sender.conversation)
    with engine.database:
        question = deliveries.of_mail(answered) if answered else None
        message = mail.record_for_chat(sender.name, f"{name}:{chat}", record)
        delivery = deliveries.hand_in(
            name, chat, _signed(sender.name + Peers(engine).own_suffix(), body), question, sender.name, extras
        )
        deliveries.link(delivery, message.id)
    return message


def _known_chat(engine: Engine, deliveries: Deliveries, to: str) -> tuple[str, str]:
    """The connector's name, and the chat."""
    spelling, _, chat = to.strip().partition(":")
    name = fold(spelling)
    options = _options_of(engine, name)
    if not (chat := chat or options.notify or ""):
        raise BachError(f"{name} has no notify to send to.", f"Set one: bach connector add {name} --notify CHAT")
    if chat != options.notify and chat not in options.channels and not deliveries.has_heard_from(name, chat):
        raise BachError(
            f"{name}:{chat[:100]} is not its notify, and no allowed sender has written from there. Nothing was sent.",
            f"Send to {name} alone, or answer with: bach msg reply ID TEXT",
        )
    return name, chat


def _options_of(engine: Engine, name: str) -> ConnectorOptions | Chat:
    """Those of this PC, or else of another, which sends the message when it holds the torch."""
    if section := connector_sections(engine.settings).get(name):
        return read_options(name, section, with_token=False)
    for peer in Peers(engine).known():
        for chat in peer.status.chats:
            if chat.connector == name:
                return chat
    raise BachError(f"{name} is not set up on this PC. Nothing was sent.", f"Run: bach connector add {name}")


def _signed(name: str, body: str) -> str:
    """A heading, a list, a table or a code block is one only at the start of a line."""
    separator = "\n" if "\n" in body.strip() else " "
    return f"[{name}]{separator}{body}".strip()
