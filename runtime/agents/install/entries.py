"""Tells bach's entries in a settings file from the user's."""

import re
from typing import Any

from runtime.agents.install.settings_file import SettingsFile
from runtime.agents.install.wiring import OURS, WIRINGS

_OUR_SERVER = re.compile(r"""(?:bach(?:\.exe)?|runtime\.cli)\W+(?:args\W+)?mcp\b""", re.IGNORECASE)


def has_server(client: str, file: SettingsFile) -> bool:
    entry = file.table(WIRINGS[client].mcp_key).get("bach")
    return isinstance(entry, dict) and bool(_OUR_SERVER.search(f"{entry.get('command')} {entry.get('args')}"))


def our_hooks(file: SettingsFile) -> dict[str, list[Any]]:
    found = {}
    for event, entries in file.table("hooks").items():
        if not isinstance(entries, list):
            if any(event in wiring.events for wiring in WIRINGS.values()):
                raise file.unusable(f"has a {event} that is no list")
        elif ours := [entry for entry in entries if is_ours(entry)]:
            found[event] = ours
    return found


def commands_in(entries: Any) -> list[object]:
    groups = [entry.get("hooks", [entry]) for entry in entries if isinstance(entry, dict)]
    hooks = [hook for group in groups if isinstance(group, list) for hook in group]
    return [hook.get("command") or hook.get("bash") for hook in hooks if isinstance(hook, dict)]


def is_ours(entry: object) -> bool:
    return any(OURS.search(str(command)) for command in commands_in([entry]))
