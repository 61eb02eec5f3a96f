"""Builds the entries that make a client call bach: one for each hooked event, and one for the MCP server."""

import json
import os
import sys
import sysconfig
import zlib

from runtime.agents.clients.client import AgentClient, HookCommand, JsonObject
from runtime.agents.clients.hook_event import HookPhase
from runtime.agents.install import command_lines
from runtime.agents.install.command_lines import Program
from runtime.config.settings import KEYS

TIMEOUT_SECONDS = 30
WAKE_TIMEOUT_SECONDS = 14 * 86400
"""After this long without a prompt, the client ends the hook that waits for mail."""
APPROVE_TIMEOUT_SECONDS = 86400
"""After this long at one permission prompt, the client ends the hook that waits for the chat."""
USER_ENTRY = "user"
"""The entry id in the user's own settings."""
GUARD_IS_OFF = "bach: the guard is off, because the program that its hooks name is gone."
ON_WINDOWS = sys.platform == "win32"


def own_command() -> list[str]:
    """The command that starts this bach, by its full path: the client's PATH may lack bach, or lead to BACH."""
    script = os.path.join(sysconfig.get_path("scripts"), "bach.exe" if sys.platform == "win32" else "bach")
    program, *words = [script] if os.path.isfile(script) else [sys.executable, "-P", "-m", "runtime.cli"]
    return [program.replace(os.sep, "/"), *words]


def project_entry_id(path: str) -> str:
    """Tells a project's settings file from the others that a client loads, so that an event is handled once."""
    return f"p{zlib.crc32(os.fsencode(path)):08x}"


def hook_entries(
    client: AgentClient, program: Program, entry_id: str, on_windows: bool = ON_WINDOWS
) -> dict[str, list[JsonObject]]:
    """By event, as they stand under `hooks` in the client's settings."""
    words = hook_words(client, entry_id)
    install = "bach agents install --user" if entry_id == USER_ENTRY else "bach agents install"
    warning = f"{GUARD_IS_OFF} Install bach, and run: {install}"

    def command(posix: str, powershell: str, seconds: int = TIMEOUT_SECONDS) -> HookCommand:
        return HookCommand(posix, powershell, program.hook_command + words, seconds, on_windows)

    entries = {}
    for event, matcher in client.hooked_events.items():
        is_start = phase_of(client, event) is HookPhase.SESSION_START
        last_resort = json.dumps(client.warning_at_start(event, warning)) if is_start else ""
        posix = command_lines.sh_line(program, words, last_resort)
        entry = client.hook_entry(event, command(posix, command_lines.powershell_line(program, words, last_resort)))
        entries[event] = [{"matcher": matcher} | entry if matcher else entry]
        if is_start:
            posix = command_lines.sh_missing_line(program, last_resort)
            reporting = command(posix, command_lines.powershell_missing_line(program, last_resort))
            if further := client.entry_for_missing_program(reporting):
                entries[event].append(further)
    waking_words = [client.name, "--wake"]
    waking = command(
        command_lines.sh_waking_line(program, waking_words),
        command_lines.powershell_waking_line(program, waking_words),
        WAKE_TIMEOUT_SECONDS,
    )
    for event in client.waking_events:
        entries[event].append(client.waking_entry(waking))
    if approving_event := client.approving_event:
        approving = _approving_command(client, program, entry_id, on_windows)
        entries[approving_event].append(client.hook_entry(approving_event, approving))
    return entries


def _approving_command(client: AgentClient, program: Program, entry_id: str, on_windows: bool) -> HookCommand:
    words = [client.name, "--approve", "--entry", entry_id]
    return HookCommand(
        command_lines.sh_line(program, words, ""),
        command_lines.powershell_line(program, words, ""),
        program.hook_command + words,
        APPROVE_TIMEOUT_SECONDS,
        on_windows,
    )


def hook_words(client: AgentClient, entry_id: str) -> list[str]:
    """What follows the program in an entry."""
    return [client.name, "--entry", entry_id]


def server_entry(client: AgentClient, program: Program) -> JsonObject:
    variables = ["BACH_HOME", "BACH_DB", "BACH_PARTNER"]
    variables += [f"BACH_{key.upper()}" for key in KEYS if key != "torch"]
    command = program.server_command if ON_WINDOWS else ["/bin/sh", "-c", command_lines.sh_server_line(program)]
    return client.server_entry(command[0], command[1:], variables)


def phase_of(client: AgentClient, event: str) -> HookPhase | None:
    phases = {name.lower(): phase for name, phase in client.spellings.events.items()}
    return phases.get(event.lower())
