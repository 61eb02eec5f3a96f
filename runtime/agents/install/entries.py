"""Builds the entries that make a client call bach: one for each hooked event, and one for the MCP server.

`is_shared` means that others get the settings file through git. The entry then tries their own bach too.
"""

import os
import re
import shlex
import sys
import sysconfig

from runtime.agents.clients.client import AgentClient, HookCommand, JsonObject
from runtime.config.settings import KEYS

TIMEOUT_SECONDS = 30
WAKE_TIMEOUT_SECONDS = 14 * 86400
"""After this long without a prompt, the client ends the hook that waits for mail."""
WAKE_EXIT_CODE = 75
"""The entry turns this into the 2 that wakes the agent. Python and argparse exit 2 for reasons of their own."""


def own_command() -> list[str]:
    """The command that starts this bach, by its full path: the client's PATH may lack bach, or lead to BACH."""
    script = os.path.join(sysconfig.get_path("scripts"), "bach.exe" if sys.platform == "win32" else "bach")
    program, *words = [script] if os.path.isfile(script) else [sys.executable, "-P", "-m", "runtime.cli"]
    return [program.replace(os.sep, "/"), *words]


def hook_entries(client: AgentClient, is_shared: bool) -> dict[str, list[JsonObject]]:
    """By event, as they stand under `hooks` in the client's settings."""
    words = ["hook", client.name]
    command = HookCommand(
        posix=f"{_posix_line(words, is_shared)}; exit 0",
        powershell=f"{_powershell_line(words, is_shared)}; exit 0",
        timeout_seconds=TIMEOUT_SECONDS,
    )
    entries = {}
    for event, matcher in client.hooked_events.items():
        entry = client.hook_entry(event, command)
        if matcher:
            entry = {"matcher": matcher} | entry
        entries[event] = [entry]
    waking_line = f"{_posix_line([*words, '--wake'], is_shared)}; [ $? = {WAKE_EXIT_CODE} ] && exit 2; exit 0"
    for event in client.waking_events:
        entries[event].append(client.waking_entry(waking_line, WAKE_TIMEOUT_SECONDS))
    return entries


def server_entry(client: AgentClient, is_shared: bool) -> JsonObject:
    variables = ["BACH_HOME", "BACH_DB", "BACH_PARTNER"]
    variables += [f"BACH_{key.upper()}" for key in KEYS if key != "torch"]
    if is_shared and sys.platform != "win32":
        return client.server_entry("sh", ["-c", _posix_line(["mcp"], is_shared, prefix="exec ")], variables)
    program, *words = own_command()
    return client.server_entry(program, [*words, "mcp"], variables)


def _posix_line(words: list[str], is_shared: bool, prefix: str = "") -> str:
    """Runs bach with these words, and does nothing where there is no bach."""
    command = own_command()
    line = f"if [ -x {shlex.quote(command[0])} ]; then {prefix}{shlex.join(command + words)}; "
    if is_shared:
        line += f"elif command -v bach >/dev/null; then {prefix}bach {' '.join(words)}; "
    return line + "fi"


def _powershell_line(words: list[str], is_shared: bool) -> str:
    """The same for PowerShell, where curly quotes end a string too."""
    program, *own_words = own_command()
    quoted = "'" + re.sub("['\u2018\u2019]", r"\g<0>\g<0>", program) + "'"
    line = f"if (Test-Path -LiteralPath {quoted}) {{ & {quoted} {' '.join(own_words + words)} }}"
    if is_shared:
        line += f" elseif (Get-Command bach -ErrorAction Ignore) {{ bach {' '.join(words)} }}"
    return line
