"""How a chat message is read, and how a long text is cut into messages."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from runtime.bridge.connectors.connector import POSSIBLE_REPEAT
from runtime.partners.names import fold
from runtime.system.text import start_of

COMMANDS = ("status", "who", "locks", "new", "help", "start")
PREVIEW = 60
_COMMAND = re.compile(rf"\s*/({'|'.join(COMMANDS)})(?:\s*|(?<=start)\s+\S+\s*)", re.IGNORECASE | re.ASCII)
_ADDRESS = re.compile(r"\s*@([^\s:,]+)[:,]?\s*(.*)", re.DOTALL)


@dataclass(frozen=True)
class Reading:
    body: str
    command: str | None = None
    addressee: str | None = None


def read(text: str) -> Reading:
    if command := _COMMAND.fullmatch(text):
        return Reading("", command=command[1].lower())
    if address := _ADDRESS.fullmatch(text):
        return Reading(address[2], addressee=fold(address[1]))
    return Reading(text)


def preview(text: str) -> str:
    return f'"{start_of(text, PREVIEW)}"'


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
        cut = next((at for at in (part.rfind("\n"), part.rfind(" ")) if at > len(part) // 2), len(part) - 1)
        part = part[: cut + 1]
    end = start + len(part)
    return part, end if text[end:].strip() else len(text)
