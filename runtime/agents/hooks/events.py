"""Reads a hook's input into a `HookEvent`, and writes the hook's answer.

This is the part that all clients share. What differs between them is in runtime/agents/clients. The keys that are
spelt out here, such as `cwd`, are the same in all; one that a new client spells otherwise moves into `Spellings`.
"""

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.clients.client import AgentClient, JsonObject
from runtime.agents.clients.hook_event import HookEvent, HookPhase, ToolKind, checksum_of, mcp_call_mark
from runtime.agents.clients.imitators import answer_if_unreadable, is_imitation
from runtime.agents.clients.permission_prompt import PermissionPrompt
from runtime.agents.clients.transcript import home_of
from runtime.system.errors import BachError

# Every hook accepts the spellings of all clients, because one client may run the hooks of another's settings.
_SPELLINGS = [client.spellings for client in CLIENTS.values()]
_PHASES = {name.lower(): phase for each in _SPELLINGS for name, phase in each.events.items()}
_TOOLS = {name: kind for each in _SPELLINGS for name, kind in each.tools.items()}
_PATH_KEYS = [key for each in _SPELLINGS for key in each.path_keys]
_SESSION_KEYS = [each.session_key for each in _SPELLINGS]
_TOOL_KEYS = [each.tool_key for each in _SPELLINGS]
_TOOL_INPUT_KEYS = [each.tool_input_key for each in _SPELLINGS]


def read_event(hook_client: str, raw: bytes, environment: Mapping[str, str], folder: str) -> HookEvent:
    """`hook_client` is the client that the hook was installed for. `folder` counts if the input names none."""
    payload = _json_object(raw)
    client = _sender(hook_client, payload, environment)
    name = _event_name(payload)
    if (unguarded_answer := answer_if_unreadable(name, payload)) is not None:
        # Nothing more is read of such an input, so nothing in it can make the hook fail.
        return HookEvent(hook_client, name, phase=None, cwd=folder, unguarded_answer=json.dumps(unguarded_answer))
    session = _text(payload, client.parent_session_key or "", *_SESSION_KEYS)
    if not (name and session):
        raise BachError("The hook's input names no event or no session.")
    phase = client.phase_of(_PHASES.get((_text(payload, "notification_type") or name).lower()), payload)
    cwd = _text(payload, "cwd") or folder
    if not cwd:
        raise BachError("The hook's input names no folder, and the current one is gone.")

    tool = _text(payload, *_TOOL_KEYS)
    bach_tool = _bach_tool(client, tool)
    tool_kind = ToolKind.MCP if bach_tool else _TOOLS.get(tool)
    tool_input = _tool_input(payload) if tool in _TOOLS else {}
    is_shell = tool_kind is ToolKind.SHELL
    given_paths = [] if is_shell else _paths_in(tool_input)
    if not given_paths and tool_kind in (ToolKind.EDIT, ToolKind.OVERWRITE):
        if tool not in client.spellings.tools:  # a tool that the user has added may have the name of another client's
            tool_kind = None
        elif phase is HookPhase.BEFORE_TOOL:
            raise BachError(f"The hook's input names no file for {tool}.")
    paths = tuple(_path_as_opened(client, path, cwd, environment) for path in given_paths)
    path_is_ambiguous = (
        any(each.searches_for_missing_file(tool, tool_input) for each in CLIENTS.values())
        and not all(map(os.path.isabs, given_paths))
        and not os.path.exists(paths[0])
    )

    subagent = _text(payload, "agent_id")
    event = HookEvent(
        client=client.name,
        name=name,
        phase=phase,
        session=session,
        subagent=subagent or None,
        cwd=cwd,
        tool_kind=tool_kind,
        paths=paths,
        path_is_ambiguous=path_is_ambiguous,
        call=_text(payload, "tool_use_id"),
        failed=_has_failed(payload),
        command=client.shell_command(tool, tool_input, payload, cwd) if is_shell else None,
        original=client.replaced_text(payload),
        prompt=_users_words(client, payload) if phase is HookPhase.PROMPT else None,
        report_file=None if subagent else client.report_file(payload, environment),
        is_clearing=_text(payload, "source", "reason") == "clear",
        running_tasks=_running_tasks(payload),
        stop_hook_active=bool(payload.get("stop_hook_active")),
        permission_mode=_text(payload, "permission_mode"),
        mcp_call=mcp_call_mark(bach_tool, _tool_input(payload)) if bach_tool else "",
        call_mark=checksum_of([tool, _tool_input(payload)]) if tool else "",
        last_words=_text(payload, "last_assistant_message"),
        is_imitation=is_imitation(client, payload, environment),
    )
    return event._replace(answer_reaches_model=_answer_reaches_model(client, event))


def read_permission_prompt(
    event: HookEvent, raw: bytes, environment: Mapping[str, str], pid: int | None
) -> PermissionPrompt | None:
    """For the input that `event` was read from, and the client's process. None unless a chat can answer it."""
    if event.phase is not HookPhase.ASKING or event.is_imitation:
        return None
    return CLIENTS[event.client].permission_prompt(event, _json_object(raw), environment, pid)


class Reply(NamedTuple):
    """What a hook has to say. The first that is not empty counts."""

    denial: str = ""
    question: str = ""
    """For the user, who then decides whether the tool runs."""
    context: str = ""
    """For the model."""
    halt: str = ""
    """Why the turn ends here."""


def answer(hook_client: str, event: HookEvent | None, reply: Reply, warning: str) -> str:
    """What the hook prints: its reply, and beside that a warning for the user.

    Empty if there is nothing to say. No such answer allows a tool, so the user's own checks stay in force.
    """
    if event and event.unguarded_answer is not None:
        return event.unguarded_answer
    client = CLIENTS[event.client if event else hook_client]
    fields: JsonObject = {}
    if event and reply.denial:
        fields = client.denial(event, reply.denial)
    elif event and reply.question:
        fields = client.question(event, reply.question)
    elif event and reply.context:
        fields = client.context(event, reply.context)
    elif event and reply.halt:
        fields = client.halt(event, reply.halt)
    if warning:
        fields = client.with_warning(fields, warning)
    return json.dumps(fields) if fields else ""


def _json_object(raw: bytes) -> JsonObject:
    try:
        payload = json.loads(raw)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise BachError("The hook's input is not a JSON object.")
    return payload


def _sender(hook_client: str, payload: JsonObject, environment: Mapping[str, str]) -> AgentClient:
    for client in CLIENTS.values():
        if client.sent_through(hook_client, payload, environment):
            return client
    return CLIENTS[hook_client]


def _bach_tool(client: AgentClient, tool: str) -> str:
    """The tool's name in bach's MCP server. Empty for any other tool."""
    for prefix in client.spellings.bach_tool_prefixes:
        if tool.startswith(prefix):
            return tool.removeprefix(prefix)
    return ""


def _event_name(payload: JsonObject) -> str:
    if name := _text(payload, "hook_event_name"):
        return name
    for client in CLIENTS.values():
        if name := client.unnamed_event(payload):
            return name
    return ""


def _tool_input(payload: JsonObject) -> JsonObject:
    """It may come as an object, as JSON inside a string, or as a bare text such as a patch."""
    given = next((payload[key] for key in _TOOL_INPUT_KEYS if key in payload), None)
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except ValueError:
            return {"input": given}
    return given if isinstance(given, dict) else {}


def _paths_in(tool_input: JsonObject) -> list[str]:
    if path := _text(tool_input, *_PATH_KEYS):
        return [path]
    return [path for client in CLIENTS.values() for path in client.patched_paths(tool_input)]


def _path_as_opened(client: AgentClient, path: str, cwd: str, environment: Mapping[str, str]) -> str:
    if client.expands_tilde:
        home = home_of(environment)
        if home and path.startswith(("~/", f"~{os.sep}")):
            path = home.rstrip(os.sep) + path[1:]
        else:
            path = os.path.expanduser(path)
    return os.path.join(cwd, client.mended_path(path, cwd))


def _users_words(client: AgentClient, payload: JsonObject) -> str | None:
    """Some clients turn the text with which a hook has prolonged a turn into a prompt."""
    prompt = _text(payload, "prompt")
    return None if prompt.startswith("bach: ") else client.users_words(prompt)


def _running_tasks(payload: JsonObject) -> list[str] | None:
    tasks = payload.get("background_tasks")
    if not isinstance(tasks, list):
        return None
    return [str(task.get("id") if isinstance(task, dict) else task) for task in tasks]


def _has_failed(payload: JsonObject) -> bool:
    response = payload.get("tool_response")
    return bool(payload.get("error") or (isinstance(response, dict) and response.get("error")))


def _answer_reaches_model(client: AgentClient, event: HookEvent) -> bool:
    if client.drops_context(event):
        return False
    if event.phase is HookPhase.TURN_END:
        return not event.stop_hook_active
    return event.phase in (HookPhase.SESSION_START, HookPhase.PROMPT, HookPhase.AFTER_TOOL, HookPhase.TOOLS_OVER)


def _text(fields: JsonObject, *keys: str) -> str:
    """The first of these fields that is a text and not empty."""
    for key in keys:
        value = fields.get(key)
        if value and isinstance(value, str):
            return value
    return ""
