"""Takes a chat message's text apart: it is a command, a text for `@name`, or just a text."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from runtime.partners.names import fold
from statemachines.delivery import Command

_COMMAND = re.compile(r"\s*/(?P<word>[\w-]++)(?P<bot>@\w++)?(?!/)[^\w\s#@]*+(?P<rest>.*)", re.DOTALL)
_ADDRESS = re.compile(r"\s*@([^\s:,]+)[:,]?\s*(.*)", re.DOTALL)
_DECISION = re.compile(r"(?P<word>yes|no)\s+(?P<code>[0-9a-f]{4})")
_NOT_TYPED = (Command.HALT, Command.FOREIGN)
_COMMANDS = {command.value: command for command in Command if command not in _NOT_TYPED}
_COMMANDS |= {"start": Command.HELP, "cancel": Command.STOP}
COMMANDS_ON_AN_AGENT = (Command.STOP, Command.CHANGES, Command.DIFF, Command.UNDO)
PUNCTUATION = ",.!?"
"""What a person may write directly after a name."""


@dataclass(frozen=True)
class ParsedMessage:
    """The parts of a chat message. `body` is the text without the command or the `@name`."""

    body: str
    command: Command | None = None
    addressee: str | None = None
    """It may be no partner's name at all."""


class UndoDecision(NamedTuple):
    """The answer to the preview of an undo, as in `/undo yes 4f2a`."""

    agrees: bool
    code: str


def parse(text: str) -> ParsedMessage:
    """A path such as `/etc/hosts` is no command. The connector has taken this bot's own name off one."""
    if found := _COMMAND.fullmatch(text):
        command, body = _COMMANDS.get(found["word"].lower(), Command.UNKNOWN), found["rest"].strip()
        if found["bot"]:
            command = Command.FOREIGN if found["bot"].lower().endswith("bot") else Command.UNKNOWN
        elif command in (Command.PROJECT, Command.PROJECTS):
            command = Command.PROJECT if body else Command.PROJECTS
        return ParsedMessage(body, command)
    if address := _ADDRESS.fullmatch(text):
        return ParsedMessage(address[2], addressee=fold(address[1]))
    return ParsedMessage(text)


def first_name(body: str) -> str:
    """The first word of a command's body, as a partner's name. Empty if there is no word."""
    words = fold(body).split()
    return words[0].removeprefix("@").rstrip(PUNCTUATION) if words else ""


def undo_decision(command: Command | None, body: str) -> UndoDecision | None:
    """None unless the command answers a preview."""
    found = _DECISION.fullmatch(body.lower())
    if command is not Command.UNDO or found is None:
        return None
    return UndoDecision(found["word"] == "yes", found["code"])


def yes_or_no(text: str) -> bool | None:
    """For a text that says nothing else. A phone may add a capital and a full stop."""
    return {"yes": True, "no": False}.get(text.strip().removeprefix("/").rstrip(".!").lower())
