"""Cuts a text for a chat: into parts that a service takes, or down to a preview."""

from collections.abc import Callable

from runtime.bridge.connectors.connector import POSSIBLE_REPEAT
from runtime.system.text import start_of

PREVIEW_LENGTH = 60


def preview(text: str) -> str:
    """The start of a text in quotes, to say which message is meant."""
    return f'"{start_of(text, PREVIEW_LENGTH)}"'


def next_part(text: str, start: int, limit: int, size: Callable[[str], int]) -> tuple[str, int]:
    """The part that begins at `start`, and where the next begins. It leaves room for the mark of a repeat.

    A part ends after a line or a word if one ends in its second half. Services refuse a part that is all blank.
    """
    room = limit - size(POSSIBLE_REPEAT)
    if not text[start : start + room // 4].strip():
        start = len(text) - len(text[start:].lstrip())
    part = text[start : start + room]
    while (excess := size(part) - room) > 0:
        part = part[: -max(1, excess // 4)]
    if start + len(part) < len(text):
        part = _up_to_a_break(part)
    end = start + len(part)
    if not text[end:].strip():
        end = len(text)
    return part, end


def _up_to_a_break(part: str) -> str:
    for separator in ("\n", " "):
        at = part.rfind(separator)
        if at > len(part) // 2:
            return part[: at + 1]
    return part
