"""Claude Code."""

from collections.abc import Sequence

from runtime.agents.clients.client import NO_MATCHER, AgentClient, HooksSwitch, Spellings
from runtime.agents.clients.headless import HeadlessMode, Turn
from runtime.agents.clients.hook_event import HookPhase, ToolKind


class ClaudeHeadless(HeadlessMode):
    """`claude --print`. It prints one result, or under the `verbose` setting a list of events that ends with it."""

    unknown_conversation = r"^No conversation found with session ID"

    def arguments(self, conversation: str | None, may_edit: bool, extra: Sequence[str]) -> list[str]:
        words = [*extra, "--print", "--output-format", "json"]
        if may_edit:
            words += ["--permission-mode", "acceptEdits"]
        else:
            # An allow rule beats a permission mode, so the other tools are taken away.
            words += ["--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob", "--strict-mcp-config"]
        if conversation:
            words += ["--resume", conversation]
        return words

    def read_output(self, event: object, turn: Turn) -> None:
        match event:
            case {"type": "result", "session_id": str(conversation)}:
                turn.conversation = conversation
        match event:
            case {"type": "result", "is_error": False, "result": str(text)}:
                turn.text = text
                turn.finished = True
            case {"type": "result", "result": str(error)} | {"type": "result", "errors": [str(error), *_]}:
                turn.error = error


class Claude(AgentClient):
    """Claude Code, whose hooks have the common form."""

    name = "claude"
    headless = ClaudeHeadless()

    session_variables = ("CLAUDE_CODE_SESSION_ID",)
    marker_variables = ("CLAUDECODE",)
    process_variable = "CLAUDE_PID"
    sets_project_variable = True
    precedence = 2

    spellings = Spellings(
        events={
            "SessionStart": HookPhase.SESSION_START,
            "UserPromptSubmit": HookPhase.PROMPT,
            "PreToolUse": HookPhase.BEFORE_TOOL,
            "PostToolUse": HookPhase.AFTER_TOOL,
            "PostToolUseFailure": HookPhase.AFTER_TOOL,
            "PostToolBatch": HookPhase.TOOLS_OVER,
            "StopFailure": HookPhase.TOOLS_OVER,
            "idle_prompt": HookPhase.TOOLS_OVER,
            "Stop": HookPhase.TURN_END,
            "SubagentStop": HookPhase.SUBAGENT_END,
            "SessionEnd": HookPhase.SESSION_END,
        },
        tools={
            "Read": ToolKind.READ,
            "Write": ToolKind.OVERWRITE,
            "Edit": ToolKind.EDIT,
            "MultiEdit": ToolKind.EDIT,
            "NotebookEdit": ToolKind.EDIT,
        },
        path_keys=("file_path", "notebook_path"),
        bach_tool_prefixes=("mcp__bach__",),
    )
    expands_tilde = True

    mcp_call_key = "claudecode/toolUseId"

    hooks_file = ".claude/settings.local.json"
    hooked_events = {
        "SessionStart": NO_MATCHER,
        "PreToolUse": "Read|Write|Edit|MultiEdit|NotebookEdit|mcp__bach__.*",
        "UserPromptSubmit": NO_MATCHER,
        "PostToolUse": NO_MATCHER,
        "PostToolUseFailure": NO_MATCHER,
        "PostToolBatch": NO_MATCHER,
        "Stop": NO_MATCHER,
        "SubagentStop": NO_MATCHER,
        "SessionEnd": NO_MATCHER,
        "Notification": "idle_prompt",  # no Stop follows a turn that the user has interrupted
    }
    hooks_switch = HooksSwitch(
        files=(hooks_file, ".claude/settings.json", "~/.claude/settings.json"),
        keys=("disableAllHooks",),
        off=True,
    )
    mcp_file = ".mcp.json"
    first_step = "trust the folder and approve the server bach when it asks"
    protected_paths = (".claude", mcp_file)
