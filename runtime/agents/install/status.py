"""What a project's settings amount to for each client."""

import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass

from runtime.agents.conversation import Note
from runtime.agents.install.entries import commands_in, has_server, our_hooks
from runtime.agents.install.protocol_note import NOTE_FILE, has_note
from runtime.agents.install.settings_file import SettingsFile
from runtime.agents.install.wiring import WIRINGS, hook_entries
from runtime.agents.project import project_of
from runtime.config.settings import Settings
from runtime.system.errors import BachError

# Where a client can be told to run no hooks, most specific first.
_SWITCHES = {
    "claude": (
        (".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json"),
        ("disableAllHooks",),
        True,
    ),
    "gemini": ((".gemini/settings.json", "~/.gemini/settings.json"), ("hooksConfig", "enabled"), False),
    "codex": ((".codex/config.toml", "~/.codex/config.toml"), ("features", "hooks"), False),
    "copilot": ((".github/hooks/bach.json", "~/.copilot/settings.json"), ("disableAllHooks",), True),
}


@dataclass(frozen=True)
class InstallStatus:
    client: str
    state: str
    """guarded, unconfirmed (no hook has run here yet), cooperates (MCP or the note only), unguarded, or broken"""
    hooks: bool
    mcp: bool
    detail: str


def install_status(settings: Settings, project: str, client: str) -> InstallStatus:
    wiring = WIRINGS[client]
    try:
        ours = our_hooks(SettingsFile(settings, project, wiring.hooks_file))
    except BachError as error:
        return InstallStatus(client, "broken", False, False, error.cause.removesuffix(", so it was left alone."))
    mcp = False
    with suppress(BachError):  # the hooks guard without it
        mcp = has_server(client, SettingsFile(settings, project, wiring.mcp_file))

    def is_held(state: str, detail: str) -> InstallStatus:
        return InstallStatus(client, state, bool(ours), mcp, detail)

    if not ours:
        if means := "the MCP tools" if mcp else f"the note in {NOTE_FILE}" if has_note(settings, project) else None:
            return is_held("cooperates", f"it has {means}, and nothing stops it")
        return is_held("unguarded", f"run: bach agents install {client}")
    if switch := _switched_off_in(settings, project, client):
        return is_held("broken", f"hooks are switched off in {switch}")
    command = " ".join(map(str, commands_in(ours.get(wiring.before_tool, ()))))
    is_current = any(ours == {e: [v] for e, v in hook_entries(client, s).items()} for s in (False, True))
    if not is_current and not (ours.keys() >= wiring.events.keys() and _can_run(command)):
        return is_held(
            "broken", f"its hooks are incomplete, or their program is gone; run: bach agents install {client}"
        )
    if evidence(settings, project, client).facts:
        return is_held("guarded", "its hooks have run here")
    return is_held("unconfirmed", f"guarded once it starts here; {wiring.first_step}")


def evidence(settings: Settings, project: str, client: str) -> Note:
    place = project if client in ("claude", "gemini") else project_of(client, project)
    return Note(settings, f"hooked {client} {place}")


def _switched_off_in(settings: Settings, project: str, client: str) -> str | None:
    names, keys, off = _SWITCHES[client]
    for name in names if client == "gemini" else ():  # its lists of single hooks add up
        with suppress(BachError, TypeError):
            file = SettingsFile(settings, project, os.path.expanduser(name))
            if "bach" in file.table("hooksConfig").get("disabled", ()):
                return name
    for name in names:
        with suppress(BachError, LookupError, TypeError):
            value = SettingsFile(settings, project, os.path.expanduser(name)).document
            for key in keys:
                value = value[key]
            return name if value == off else None
    return None


def _can_run(command: str) -> bool:
    """For hooks that another installation of bach has written."""
    program = re.search(r"(?:-x|-LiteralPath) (?:'([^']+)'|(\S+))", command)
    if program and os.path.exists(program[1] or program[2]):
        return True
    return bool(re.search(r"(?:^|[ {])bach hook", command) and shutil.which("bach"))
