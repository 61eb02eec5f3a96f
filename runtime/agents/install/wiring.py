"""The entries that make each client call bach, and the files that they go in."""

import os
import re
import shlex
import sys
import sysconfig
from dataclasses import dataclass
from typing import Any

from runtime.config.settings import KEYS

TIMEOUT_SECONDS = 30
OURS = re.compile(r"""(?:bach(?:\.exe)?|runtime\.cli)['"]? hook (?:claude|gemini|codex|copilot)\b""", re.IGNORECASE)
_EVERY_TOOL = ""


@dataclass(frozen=True)
class Wiring:
    hooks_file: str
    mcp_file: str
    events: dict[str, str]
    """Each with its matcher."""
    before_tool: str
    first_step: str
    """What the client asks of the user before it obeys a project's settings."""
    mcp_key: str = "mcpServers"


def _events(before_tool: str, tools: str, *others: str) -> dict[str, str]:
    return {"SessionStart": "", before_tool: tools, **dict.fromkeys(others, _EVERY_TOOL), "SessionEnd": ""}


WIRINGS = {
    "claude": Wiring(
        ".claude/settings.local.json",
        ".mcp.json",
        _events(
            *("PreToolUse", "Read|Write|Edit|MultiEdit|NotebookEdit|mcp__bach__.*", "UserPromptSubmit"),
            *("PostToolUse", "PostToolUseFailure", "PostToolBatch", "Stop", "SubagentStop"),
        )
        | {"Notification": "idle_prompt"},  # no Stop follows a turn that the user has interrupted
        "PreToolUse",
        "trust the folder and approve the server bach when it asks",
    ),
    "gemini": Wiring(
        ".gemini/settings.json",
        ".gemini/settings.json",
        _events("BeforeTool", "^(read_file|write_file|replace)$", "BeforeAgent", "AfterTool", "AfterAgent"),
        "BeforeTool",
        "trust the folder when it asks",
    ),
    "codex": Wiring(
        ".codex/hooks.json",
        ".codex/config.toml",
        _events("PreToolUse", "apply_patch|mcp__bach__.*", "UserPromptSubmit", "PostToolUse", "Stop", "SubagentStop"),
        "PreToolUse",
        "trust the folder, and approve the hooks with /hooks; until then it skips them silently",
        "mcp_servers",
    ),
    "copilot": Wiring(
        ".github/hooks/bach.json",
        ".github/mcp.json",
        _events("PreToolUse", "Read|Write|Edit", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop"),
        "PreToolUse",
        "trust the folder when it asks",
    ),
}


def own_command() -> list[str]:
    """By its full path: the client's PATH may lack bach, or lead to BACH."""
    script = os.path.join(sysconfig.get_path("scripts"), "bach.exe" if sys.platform == "win32" else "bach")
    program, *words = [script] if os.path.isfile(script) else [sys.executable, "-P", "-m", "runtime.cli"]
    return [program.replace(os.sep, "/"), *words]


def hook_entries(client: str, is_shared: bool) -> dict[str, dict[str, Any]]:
    """By event. In a file that others get through git, their own bach is tried too."""
    posix, powershell = _posix(["hook", client], is_shared) + "; exit 0", _powershell(client, is_shared)
    wiring, on_windows = WIRINGS[client], sys.platform == "win32"
    hook: dict[str, Any] = {"type": "command", "command": posix, "timeout": TIMEOUT_SECONDS}
    if client == "gemini":
        hook |= {"name": "bach", "command": powershell if on_windows else posix, "timeout": TIMEOUT_SECONDS * 1000}
    elif client == "codex" and on_windows:
        hook["commandWindows"] = powershell
    elif client == "copilot":
        hook = {"type": "command", "bash": posix, "powershell": powershell, "timeoutSec": TIMEOUT_SECONDS}
    entries = {}
    for event, matcher in wiring.events.items():
        # Codex allows its last hook three seconds, and complains of more.
        own = hook | {"timeout": 3} if (client, event) == ("codex", "SessionEnd") else hook
        entries[event] = ({"matcher": matcher} if matcher else {}) | (own if client == "copilot" else {"hooks": [own]})
    return entries


def server_entry(client: str, is_shared: bool) -> dict[str, Any]:
    program, *words = [*own_command(), "mcp"]
    if is_shared and sys.platform != "win32":
        program, words = "sh", ["-c", _posix(["mcp"], is_shared, "exec ")]
    passed_on = ["BACH_HOME", "BACH_DB", "BACH_PARTNER", *(f"BACH_{key.upper()}" for key in KEYS if key != "torch")]
    more: dict[str, dict[str, Any]] = {"codex": {"env_vars": passed_on}, "copilot": {"type": "stdio", "tools": ["*"]}}
    return {"command": program, "args": words, **more.get(client, {})}


def _posix(words: list[str], is_shared: bool, how: str = "") -> str:
    command = own_command()
    elsewhere = f"elif command -v bach >/dev/null; then {how}bach {' '.join(words)}; " * is_shared
    return f"if [ -x {shlex.quote(command[0])} ]; then {how}{shlex.join([*command, *words])}; {elsewhere}fi"


def _powershell(client: str, is_shared: bool) -> str:
    program, *words = own_command()
    quoted = "'" + re.sub("['\u2018\u2019]", r"\g<0>\g<0>", program) + "'"
    elsewhere = f" elseif (Get-Command bach -ErrorAction Ignore) {{ bach hook {client} }}" * is_shared
    return f"if (Test-Path -LiteralPath {quoted}) {{ & {' '.join([quoted, *words])} hook {client} }}{elsewhere}; exit 0"
