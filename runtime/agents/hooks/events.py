"""What each client sends to a hook, and what it understands as an answer."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum, auto
from typing import Any, NamedTuple

from runtime.system.errors import BachError

CLIENTS = ("claude", "gemini", "codex", "copilot")


class HookPhase(Enum):
    SESSION_START = auto()
    PROMPT = auto()
    BEFORE_TOOL = auto()
    AFTER_TOOL = auto()
    TOOLS_OVER = auto()
    """No tool is running, and the model would not see an answer."""
    TURN_END = auto()
    SUBAGENT_END = auto()
    SESSION_END = auto()


class ToolKind(Enum):
    READ = auto()
    EDIT = auto()
    OVERWRITE = auto()
    MCP = auto()
    """A tool of bach's own server."""


class HookEvent(NamedTuple):
    client: str
    name: str
    moment: HookPhase | None
    session: str
    subagent: str | None
    cwd: str
    use: ToolKind | None
    paths: tuple[str, ...]
    is_vague: bool
    """The client will search the project for the file, so nobody knows which one to lock."""
    call: str
    """The tool call's id, or empty if the client gives none."""
    failed: bool
    follows_clear: bool
    is_alone: bool
    """The client says that no subagent works on in the background."""
    was_prolonged: bool
    """A hook has already kept this turn from ending."""

    @property
    def is_heard(self) -> bool:
        """Whether text in the answer reaches the model."""
        if self.client == "copilot" and self.name.lower() not in ("sessionstart", "posttooluse", "stop", "agentstop"):
            return False
        if self.client == "gemini" and (self.failed or self.follows_clear):
            return False
        if self.moment is HookPhase.TURN_END:
            return not self.was_prolonged
        return self.moment in (HookPhase.SESSION_START, HookPhase.PROMPT, HookPhase.AFTER_TOOL)


_MOMENTS = {
    HookPhase.SESSION_START: ("sessionstart",),
    HookPhase.PROMPT: ("userpromptsubmit", "userpromptsubmitted", "beforeagent"),
    HookPhase.BEFORE_TOOL: ("pretooluse", "beforetool"),
    HookPhase.AFTER_TOOL: ("posttooluse", "posttoolusefailure", "aftertool"),
    HookPhase.TOOLS_OVER: ("posttoolbatch", "stopfailure", "idle_prompt"),
    HookPhase.TURN_END: ("stop", "agentstop", "afteragent"),
    HookPhase.SUBAGENT_END: ("subagentstop",),
    HookPhase.SESSION_END: ("sessionend",),
}
_USES = {
    ToolKind.READ: ("Read", "read_file", "view"),
    ToolKind.OVERWRITE: ("Write", "write_file", "create"),
    ToolKind.EDIT: ("Edit", "MultiEdit", "NotebookEdit", "replace", "apply_patch", "edit", "str_replace_editor"),
}
_PATCHED = re.compile(r"^[ \t]*\*\*\* (?:Add File|Update File|Delete File|Move to): (.+?)[ \t\r]*$", re.MULTILINE)


def read_event(client: str, raw: bytes) -> HookEvent:
    try:
        payload = json.loads(raw)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise BachError("The hook's input is not a JSON object.")
    if client == "claude" and "timestamp" in payload and "permission_mode" not in payload:
        client = "claude" if "CLAUDE_PID" in os.environ else "copilot"  # which loads Claude's settings too
    name = _text(payload, "hook_event_name") or _name_by_shape(payload)
    session = _text(payload, "session_id", "sessionId")
    if not (name and session):
        raise BachError("The hook's input names no event or no session.")
    word = (_text(payload, "notification_type") or name).lower()
    moment = next((moment for moment, names in _MOMENTS.items() if word in names), None)
    tool = _text(payload, "tool_name", "toolName")
    use = ToolKind.MCP if tool.startswith("mcp__bach__") else next((use for use in _USES if tool in _USES[use]), None)
    cwd = _text(payload, "cwd") or os.getcwd()
    given = payload.get("tool_input", payload.get("toolArgs"))
    names = _paths(given) if use in _USES else []
    if not names and use in (ToolKind.EDIT, ToolKind.OVERWRITE) and moment is HookPhase.BEFORE_TOOL:
        raise BachError(f"The hook's input names no file for {tool}.")
    paths = tuple(os.path.join(cwd, _as_meant(client, cwd, each)) for each in names)
    is_searched = tool == "replace" and isinstance(given, dict) and bool(given.get("old_string"))
    response = payload.get("tool_response")
    return HookEvent(
        client=client,
        name=name,
        moment=moment,
        session=session,
        subagent=_text(payload, "agent_id") or None if client != "copilot" else None,
        cwd=cwd,
        use=use,
        paths=paths,
        is_vague=is_searched and not all(map(os.path.isabs, names)) and not os.path.exists(paths[0]),
        call=_text(payload, "tool_use_id"),
        failed=bool(payload.get("error") or (isinstance(response, dict) and response.get("error"))),
        follows_clear=payload.get("source") == "clear",
        is_alone=payload.get("background_tasks") == [],
        was_prolonged=bool(payload.get("stop_hook_active")),
    )


def answer(client: str, event: HookEvent | None, denial: str = "", context: str = "", warning: str = "") -> str:
    """Empty if there is nothing to say. No answer ever allows a tool, so the user's own checks stay in force."""
    client, fields = event.client if event else client, dict[str, object]()
    if event and denial:
        verdict = {"permissionDecision": "deny", "permissionDecisionReason": denial}
        fields |= {"decision": "deny", "reason": denial} if client == "gemini" else _specific(event, verdict)
    elif event and context:
        is_ending = event.moment is HookPhase.TURN_END
        fields |= (
            {"decision": "block", "reason": context} if is_ending else _specific(event, {"additionalContext": context})
        )
    if warning:
        fields |= (
            {"type": "progress", "message": warning}
            if client == "copilot" and not fields
            else {"systemMessage": warning}
        )
    return json.dumps(fields) if fields else ""


def _specific(event: HookEvent, fields: Mapping[str, str]) -> Mapping[str, object]:
    return fields if event.client == "copilot" else {"hookSpecificOutput": {"hookEventName": event.name, **fields}}


def _text(fields: Mapping[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str) and value), "")


def _name_by_shape(payload: Mapping[str, Any]) -> str:
    """Copilot's camelCase payloads do not name their event."""
    signs = {
        "toolResult": "postToolUse",
        "error": "postToolUseFailure",
        "toolName": "preToolUse",
        "stopReason": "agentStop",
        "prompt": "userPromptSubmitted",
        "source": "sessionStart",
        "reason": "sessionEnd",
    }
    return next((name for key, name in signs.items() if key in payload and "sessionId" in payload), "")


def _paths(given: object) -> list[str]:
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except ValueError:
            given = {"input": given}
    if not isinstance(given, dict):
        return []
    if path := _text(given, "file_path", "notebook_path", "path", "absolute_path"):
        return [path]
    return _PATCHED.findall(_text(given, "command", "input", "patch"))


def _as_meant(client: str, cwd: str, path: str) -> str:
    """A hook gets the model's spelling, which the client mends before it opens the file."""
    if client != "gemini":
        return os.path.expanduser(path) if client == "claude" else path
    if path.startswith("@"):
        first = re.split(r"[\\/]", path)[0]
        if first == "@" or not os.path.exists(os.path.join(cwd, first)):
            path = path[1:].lstrip("\\/") or path
    if "%" in path and not re.search("%(?![0-9a-fA-F]{2})", path):
        from urllib.parse import unquote

        with suppress(UnicodeDecodeError):
            return unquote(path, errors="strict")
    return path
