"""Takes a chat message apart: it is a command, a text for `@name`, or just a text."""

import re
from dataclasses import dataclass

from runtime.partners.names import fold

COMMANDS = ("status", "who", "locks", "new", "help", "start")
_COMMAND = re.compile(rf"\s*/({'|'.join(COMMANDS)})(?:\s*|(?<=start)\s+\S+\s*)", re.IGNORECASE | re.ASCII)
_ADDRESS = re.compile(r"\s*@([^\s:,]+)[:,]?\s*(.*)", re.DOTALL)


@dataclass(frozen=True)
class ParsedMessage:
    """The parts of a chat message. `body` is the text without the command or the `@name`."""

    body: str
    command: str | None = None
    addressee: str | None = None


def parse(text: str) -> ParsedMessage:
    if command := _COMMAND.fullmatch(text):
        return ParsedMessage("", command=command[1].lower())
    if address := _ADDRESS.fullmatch(text):
        return ParsedMessage(address[2], addressee=fold(address[1]))
    return ParsedMessage(text)
