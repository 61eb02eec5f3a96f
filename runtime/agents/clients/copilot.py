"""GitHub Copilot CLI."""

import os
from collections.abc import Mapping

from runtime.agents.clients.claude import Claude
from runtime.agents.clients.client import (
    NO_MATCHER,
    AgentClient,
    HookCommand,
    HooksSwitch,
    JsonObject,
    Report,
    Spellings,
)
from runtime.agents.clients.hook_event import HookEvent, HookPhase, ShellCommand, ToolKind
from runtime.agents.clients.transcript import home_of, last_entries, report_at
from runtime.system.processes import has_option, is_on_terminal
from statemachines.conversation import State

_EVENT_BY_KEY = {
    "hookName": "permissionRequest",
    "notification_type": "notification",
    "toolResult": "postToolUse",
    "error": "postToolUseFailure",
    "toolName": "preToolUse",
    "stopReason": "agentStop",
    "prompt": "userPromptSubmitted",
    "source": "sessionStart",
    "reason": "sessionEnd",
}
"""The first of these keys that an input has tells its event."""
_EVENTS_WITH_CONTEXT = ("sessionstart", "posttooluse", "stop", "agentstop")


class Copilot(AgentClient):
    """Copilot CLI. Its input is in Claude Code's form, or in a camelCase one of its own that names no event."""

    name = "copilot"

    session_variables = ("COPILOT_AGENT_SESSION_ID",)
    marker_variables = ("COPILOT_CLI",)

    spellings = Spellings(
        events={
            "sessionStart": HookPhase.SESSION_START,
            "userPromptSubmitted": HookPhase.PROMPT,
            "UserPromptSubmit": HookPhase.PROMPT,
            "preToolUse": HookPhase.BEFORE_TOOL,
            "postToolUse": HookPhase.AFTER_TOOL,
            "postToolUseFailure": HookPhase.AFTER_TOOL,
            "agentStop": HookPhase.TURN_END,
            "Stop": HookPhase.TURN_END,
            "sessionEnd": HookPhase.SESSION_END,
        },
        tools={
            "view": ToolKind.READ,
            "create": ToolKind.OVERWRITE,
            "edit": ToolKind.EDIT,
            "str_replace_editor": ToolKind.EDIT,
            "bash": ToolKind.SHELL,
            "powershell": ToolKind.SHELL,
        },
        path_keys=("path",),
        session_key="sessionId",
        tool_key="toolName",
        tool_input_key="toolArgs",
    )
    parent_session_key = "parent_agent_id"
    renews_session_on_clear = True
    repeats_question_to_model = True

    hooks_file = ".github/hooks/bach.json"
    hooks_file_header = {"version": 1}
    hooked_events = {
        "SessionStart": NO_MATCHER,
        "PreToolUse": "Read|Write|Edit|Bash",
        "UserPromptSubmit": NO_MATCHER,
        "PostToolUse": NO_MATCHER,
        "PostToolUseFailure": NO_MATCHER,
        "Stop": NO_MATCHER,
        "SessionEnd": NO_MATCHER,
        "Notification": "permission_prompt|elicitation_dialog",
    }
    optional_events = ("Notification",)
    hooks_switch = HooksSwitch(files=(hooks_file, "~/.copilot/settings.json"), keys=("disableAllHooks",), off=True)
    mcp_file = ".github/mcp.json"
    first_step = "trust the folder when it asks"
    protected_paths = (".github/hooks", ".github/copilot", mcp_file)

    def sent_through(self, hook_client: str, payload: JsonObject, environment: Mapping[str, str]) -> bool:
        """It loads Claude Code's settings too, and so runs the hooks that were installed for that."""
        return (
            hook_client == Claude.name
            and "timestamp" in payload
            and "permission_mode" not in payload
            and Claude.process_variable not in environment
        )

    def unnamed_event(self, payload: JsonObject) -> str:
        if self.spellings.session_key not in payload:
            return ""
        return next((event for key, event in _EVENT_BY_KEY.items() if key in payload), "")

    def phase_of(self, phase: HookPhase | None, payload: JsonObject) -> HookPhase | None:
        """It requests a permission also where nobody is asked. A subagent ends with a plain Stop."""
        if phase is HookPhase.ASKING and "notification_type" not in payload:
            return None
        if phase is HookPhase.TURN_END and self.parent_session_key in payload:
            return HookPhase.SUBAGENT_END
        return phase

    def shell_command(self, tool: str, tool_input: JsonObject, payload: JsonObject, cwd: str) -> ShellCommand:
        """It also leaves a command running that takes longer than the model has said it would wait."""
        is_late = "is still running after" in str(payload.get("tool_result") or payload.get("toolResult"))
        command = super().shell_command(tool, tool_input, payload, cwd)
        return command._replace(left_running=is_late or tool_input.get("mode") == "async")

    def report_file(self, payload: JsonObject, environment: Mapping[str, str]) -> str | None:
        folder = environment.get("COPILOT_HOME") or os.path.join(home_of(environment), ".copilot")
        session = payload.get("session_id") or payload.get(self.spellings.session_key)
        return os.path.join(folder, "session-state", str(session), "events.jsonl")

    def read_report(self, path: str) -> Report | None:
        for entry in last_entries(path):
            match entry:
                case {"type": "permission.completed", "data": {"result": {"kind": "cancelled"}}}:
                    continue  # it may be written just after the abort that has cancelled it
                case {"type": "permission.completed", "timestamp": moment}:
                    return report_at(State.WORKING, moment)
                case {"agentId": str()}:  # a subagent's failure ends no turn
                    continue
                case {"type": "abort" | "session.error", "timestamp": moment}:
                    return report_at(State.IDLE, moment)
        return None

    def drops_context(self, event: HookEvent) -> bool:
        return event.name.lower() not in _EVENTS_WITH_CONTEXT

    def can_ask_user(self, event: HookEvent, environment: Mapping[str, str], pid: int | None) -> bool:
        return pid is not None and is_on_terminal(pid) and not has_option(pid, "-p", "--prompt", "--autopilot")

    def with_warning(self, answer: JsonObject, warning: str) -> JsonObject:
        if answer:
            return super().with_warning(answer, warning)
        return {"type": "progress", "message": warning}

    def event_output(self, event: HookEvent, fields: JsonObject) -> JsonObject:
        return fields

    def hook_entry(self, event: str, command: HookCommand) -> JsonObject:
        return {
            "type": "command",
            "bash": command.posix,
            "powershell": command.powershell,
            "timeoutSec": command.timeout_seconds,
        }

    def server_entry(self, program: str, arguments: list[str], variables: list[str]) -> JsonObject:
        return super().server_entry(program, arguments, variables) | {"type": "stdio", "tools": ["*"]}
