"""Makes the next message to a service out of a delivery: a part of its text, or after the text its file."""

from dataclasses import replace
from typing import NamedTuple

from runtime.bridge.connectors.connector import POSSIBLE_REPEAT, Connector, Outgoing, Upload
from runtime.bridge.connectors.formatted import Formatted
from runtime.bridge.markdown import render
from runtime.bridge.text_parts import next_part
from runtime.partners.deliveries import Delivery


class Part(NamedTuple):
    """One call's worth of a delivery. It counts in characters of the readable text, and a file counts as one more."""

    outgoing: Outgoing
    end: int
    length: int


def readable(message: Delivery) -> Formatted:
    return render(message.text) if message.extras.is_markdown else Formatted(message.text)


def part_to_send(message: Delivery, connector: Connector, is_repeat: bool) -> Part:
    """A short text goes as its file's caption. An edit is one part, and may be repeated unseen."""
    whole, done, extras = readable(message), message.facts["done"], message.extras
    length = len(whole.text) + len(extras.files)
    is_caption = done == 0 and connector.size_of(whole.after(POSSIBLE_REPEAT)) <= connector.caption_limit
    has_file = bool(extras.files) and (is_caption or done == len(whole.text))
    if has_file:
        text, end = whole.cut(done, len(whole.text)), length
    else:
        text, end = next_part(whole, done, connector.text_limit, connector.size_of)
    if extras.is_edit:
        end = length
    elif is_repeat:
        text = text.after(POSSIBLE_REPEAT)
    outgoing = Outgoing(message.chat, text.text, f"{message.key}{done}", message.reference, text.spans)
    if has_file:
        outgoing = replace(outgoing, file=Upload(extras.files[0].path, extras.files[0].attachment.name))
    if end == length:
        outgoing = replace(outgoing, buttons=extras.buttons)
    return Part(outgoing, end, length)
