"""One call of a hook, in words that are the same for every client."""

import json
import zlib
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple


class HookPhase(Enum):
    """Where a client is in its work when it calls a hook."""

    SESSION_START = auto()
    PROMPT = auto()
    BEFORE_TOOL = auto()
    AFTER_TOOL = auto()
    TOOLS_OVER = auto()
    """The tool calls of one answer of the model have all ended, or been refused."""
    ASKING = auto()
    """The client waits for its user's permission or answer."""
    TURN_END = auto()
    TURN_BROKEN_OFF = auto()
    """The turn is over without an answer, as when the user has interrupted it."""
    TURN_FAILED = auto()
    """The same, because the model's service has failed."""
    SUBAGENT_END = auto()
    SESSION_END = auto()


AFTER_TOOLS = (HookPhase.AFTER_TOOL, HookPhase.TOOLS_OVER)
BROKEN_OFF = (HookPhase.TURN_BROKEN_OFF, HookPhase.TURN_FAILED)
NO_TOOL_RUNS = (HookPhase.PROMPT, HookPhase.TOOLS_OVER, HookPhase.TURN_END, *BROKEN_OFF)


class ToolKind(Enum):
    """What a client's tool does, for the tools that matter to bach."""

    READ = auto()
    EDIT = auto()
    """Changes a part of a file."""
    OVERWRITE = auto()
    """Writes a whole file."""
    SHELL = auto()
    MCP = auto()
    """A tool of bach's own server."""


class ShellCommand(NamedTuple):
    """One call of a client's shell tool."""

    text: str
    folder: str
    is_posix: bool
    """False for PowerShell."""
    left_running: bool
    """The client runs it in the background."""
    background_task: str | None
    """The id under which the client then lists it."""


class HookEvent(NamedTuple):
    """What a client told a hook."""

    client: str
    name: str
    """The event, as the client spells it."""
    phase: HookPhase | None
    """None for an event that bach has no use for, and for all events of a client that it does not guard."""
    session: str = ""
    subagent: str | None = None
    cwd: str = ""
    tool_kind: ToolKind | None = None
    paths: tuple[str, ...] = ()
    """The files that the tool will open, as absolute paths."""
    path_is_ambiguous: bool = False
    """The client will search the project for the file, so nobody knows which one to lock."""
    call: str = ""
    """The tool call's id, or empty if the client gives none."""
    failed: bool = False
    command: ShellCommand | None = None
    original: str | None = None
    """After an edit: the text that it has replaced, if the client says."""
    prompt: str | None = None
    """What the user has typed. None at other events, and for a prompt that the client has made itself."""
    report_file: str | None = None
    """Where the client notes what the agent is doing."""
    is_clearing: bool = False
    """The session starts, or ends, because the user has cleared the conversation."""
    running_tasks: list[str] | None = None
    """The ids of the subagents and commands that work on in the background. None unless the client lists them."""
    stop_hook_active: bool = False
    """A hook has already kept this turn from ending."""
    permission_mode: str = ""
    """As the client spells it. Empty if it does not say."""
    answer_reaches_model: bool = False
    """Text in the hook's answer reaches the model."""
    mcp_call: str = ""
    """For a tool of bach's own server: its `mcp_call_mark`."""
    call_mark: str = ""
    """Tells a tool call from others where the client gives no id, as at a permission prompt. Empty without a tool."""
    last_words: str = ""
    """At a turn's end: the model's answer, if the client says."""
    is_imitation: bool = False
    """An unknown client has run the hook of `client`."""
    unguarded_answer: str | None = None
    """If a client that bach does not guard has run the hook of `client`: all that the hook prints."""


def mcp_call_mark(tool: str, arguments: Mapping[str, object]) -> str:
    """What the MCP server knows a call by that a hook has seen, where the client gives them no common id."""
    return f"{tool} {checksum_of(arguments)}"


def checksum_of(value: object) -> str:
    return f"{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}"
