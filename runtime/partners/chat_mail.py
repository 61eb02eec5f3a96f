"""Mail to a chat: it is stored as a message, and queued in the outbox that the bridge empties."""

from runtime.config.connectors import connector_sections, read_options
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import TEXT_LIMIT, Deliveries
from runtime.partners.mail import Mail, Message, check_body
from runtime.partners.names import fold
from runtime.system.errors import BachError


def send_to_chat(engine: Engine, mail: Mail, sender: str, to: str, body: str, answered: int | None) -> Message:
    """`to` is `telegram` or `telegram:CHAT`. `answered` is the id of the message that this one replies to."""
    check_body(body)
    if len(body) > TEXT_LIMIT:
        raise BachError(f"A message to a chat may have {TEXT_LIMIT} characters. Nothing was sent.", "Shorten it.")
    spelling, _, chat = to.strip().partition(":")
    name = fold(spelling)
    if (section := connector_sections(engine.settings).get(name)) is None:
        raise BachError(f"{name} is not set up on this PC. Nothing was sent.", f"Run: bach connector add {name}")
    options, deliveries = read_options(name, section, with_token=False), Deliveries(engine)
    if not (chat := chat or options.notify or ""):
        raise BachError(f"{name} has no notify to send to.", f"Set one: bach connector add {name} --notify CHAT")
    if chat != options.notify and chat not in options.channels and not deliveries.has_heard_from(name, chat):
        raise BachError(
            f"{name}:{chat[:100]} is not its notify, and no allowed sender has written from there. Nothing was sent.",
            f"Send to {name} alone, or answer with: bach msg reply ID TEXT",
        )
    with engine.database:
        question = deliveries.of_mail(answered) if answered else None
        message = mail.record_for_chat(sender, f"{name}:{chat}", body)
        deliveries.link(deliveries.hand_in(name, chat, f"[{sender}] {body}", question, sender), message.id)
    return message
