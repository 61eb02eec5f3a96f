"""Tells bach's entries in a settings file from the user's, whichever installation of bach wrote them."""

import os
import re
import shutil
from typing import Any

from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.clients.client import AgentClient
from runtime.agents.install.settings_file import SettingsFile

_BACH = r"(?:bach(?:\.exe)?|runtime\.cli)"
_OUR_HOOK = re.compile(rf"""{_BACH}['"]? hook (?:{"|".join(CLIENTS)})\b""", re.IGNORECASE)
_OUR_SERVER = re.compile(rf"{_BACH}\W+(?:args\W+)?mcp\b", re.IGNORECASE)


def has_our_server(client: AgentClient, file: SettingsFile) -> bool:
    entry = file.table(client.mcp_key).get("bach")
    return isinstance(entry, dict) and bool(_OUR_SERVER.search(f"{entry.get('command')} {entry.get('args')}"))


def our_hooks(file: SettingsFile) -> dict[str, list[Any]]:
    """The entries that call bach, by event."""
    found = {}
    for event, entries in file.table("hooks").items():
        if not isinstance(entries, list):
            if any(event in client.hooked_events for client in CLIENTS.values()):
                raise file.unusable(f"has a {event} that is no list")
        elif ours := [entry for entry in entries if is_ours(entry)]:
            found[event] = ours
    return found


def is_ours(entry: object) -> bool:
    return any(_OUR_HOOK.search(command) for command in _commands_in(entry))


def can_run(entry: object) -> bool:
    """Whether the bach that one of our entries calls is there: at the path that it tests for, or on the PATH."""
    commands = " ".join(_commands_in(entry))
    program = re.search(r"(?:-x|-LiteralPath) (?:'([^']+)'|(\S+))", commands)
    if program and os.path.exists(program[1] or program[2]):
        return True
    return bool(re.search(r"(?:^|[ {])bach hook", commands) and shutil.which("bach"))


def _commands_in(entry: object) -> list[str]:
    """An entry is one hook, or a group of them."""
    if not isinstance(entry, dict):
        return []
    hooks = entry.get("hooks", [entry])
    if not isinstance(hooks, list):
        return []
    return [str(hook.get("command") or hook.get("bash")) for hook in hooks if isinstance(hook, dict)]
