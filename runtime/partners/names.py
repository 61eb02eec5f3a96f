"""Partner names. They become parts of file names, so they hold no dot, slash or space."""

import os
import unicodedata

from runtime.agents.clients.catalog import CLIENTS
from runtime.config.chat_services import CHAT_SERVICES
from runtime.system.errors import BachError

KNOWN = (*CLIENTS, "ollama", "perplexity", "mistral-watcher", "user")
CONNECTORS = tuple(CHAT_SERVICES)
RESERVED = ("all", "new", "bak", *CONNECTORS)
ASKING_FOR_ONE = ("new", "nameless", "anon", "anonymous")
NAME_LIMIT = 64
NOTICE_SENDER = "bach"
"""The sender of the mail that bach writes itself."""
RESPONDER = "responder"
"""The name that the chat's responder asks for."""
RESPONDER_VARIABLE = "BACH_IS_RESPONDER"
"""Set for its runs, so that their hooks know that the last answer goes to a chat."""


def fold(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().lower())


def is_name(name: str) -> bool:
    return (
        0 < len(name.encode(errors="replace")) <= NAME_LIMIT
        and name[0].isalnum()
        and all(char in "-_" or char.isalnum() or unicodedata.category(char)[0] == "M" for char in name)
    )


def checked_name(given: str) -> str:
    name = fold(given)
    if name in RESERVED:
        remedy = "Clock in with it to be given a name: bach --startup --partner=new" if name == "new" else ""
        raise BachError(f'"{name}" is reserved and cannot be a partner\'s name.', remedy or "Choose another.")
    if not is_name(name):
        raise BachError(
            f'"{given[:100]}" cannot be a partner\'s name.',
            f"Use letters, digits, - and _, starting with a letter or digit, in at most {NAME_LIMIT} bytes.",
        )
    return name


def numbered(name: str, number: int) -> str:
    """`claude`, `claude-2`, `claude-3`, ..., shortened where the number would pass the limit."""
    suffix = f"-{number}" if number > 1 else ""
    return name.encode()[: NAME_LIMIT - len(suffix)].decode(errors="ignore") + suffix


def is_form_of(name: str, plain: str) -> bool:
    """Whether `numbered` makes this name of the plain one."""
    number = name.rpartition("-")[2]
    return name == plain or (is_name(name) and number.isdecimal() and name == numbered(plain, int(number)))


def is_responders_name(name: str) -> bool:
    """`responder`, or `responder-2` beside a run that has yet to be found dead."""
    return is_form_of(name, RESPONDER)


def invented_name() -> str:
    return f"partner_{os.urandom(3).hex()}"
