"""Says how well a project's settings guard each client's edits."""

import os
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from runtime.agents.clients.client import AgentClient
from runtime.agents.clients.hook_event import HookPhase
from runtime.agents.hook_state import HookState
from runtime.agents.install.entries import hook_entries
from runtime.agents.install.protocol_note import NOTE_FILE, has_note
from runtime.agents.install.recognition import can_run, has_our_server, our_hooks
from runtime.agents.install.settings_file import open_settings
from runtime.agents.project import project_of
from runtime.config.settings import Settings
from runtime.system.errors import BachError


class InstallState(StrEnum):
    """The word that `bach agents status` has for a client."""

    GUARDED = "guarded"
    UNCONFIRMED = "unconfirmed"
    """The hooks are installed, and none has run here yet."""
    COOPERATES = "cooperates"
    """It has the MCP tools or the note only."""
    UNGUARDED = "unguarded"
    BROKEN = "broken"


@dataclass(frozen=True)
class InstallStatus:
    """What is installed for one client in one project. The fields are the keys of `bach agents status --json`."""

    client: str
    state: InstallState
    hooks: bool
    mcp: bool
    detail: str
    shell: bool = False
    """Its hooks see shell commands, which those of release 0.1 do not."""


def install_status(settings: Settings, project: str, client: AgentClient) -> InstallStatus:
    try:
        hooks = our_hooks(open_settings(settings, project, client, client.hooks_file))
    except BachError as error:
        cause = error.cause.removesuffix(", so it was left alone.")
        return InstallStatus(client.name, InstallState.BROKEN, hooks=False, mcp=False, detail=cause)
    has_server = False
    with suppress(BachError):  # the hooks guard without it
        has_server = has_our_server(client, open_settings(settings, project, client, client.mcp_file))

    def status(state: InstallState, detail: str) -> InstallStatus:
        shell = state is not InstallState.BROKEN and _has_all_events(client, hooks)
        return InstallStatus(client.name, state, hooks=bool(hooks), mcp=has_server, detail=detail, shell=shell)

    remedy = f"run: bach agents install {client.name}"
    if not hooks:
        if has_server:
            return status(InstallState.COOPERATES, "it has the MCP tools, and nothing stops it")
        if has_note(settings, project):
            return status(InstallState.COOPERATES, f"it has the note in {NOTE_FILE}, and nothing stops it")
        return status(InstallState.UNGUARDED, remedy)
    if file_name := _switched_off_in(settings, project, client):
        return status(InstallState.BROKEN, f"hooks are switched off in {file_name}")
    if not _would_work(client, hooks):
        return status(InstallState.BROKEN, f"its hooks are incomplete, or their program is gone; {remedy}")
    upgrade = "" if _has_all_events(client, hooks) else f"; to guard shell commands and follow its activity, {remedy}"
    if hooks_ran_note(settings, project, client).facts:
        return status(InstallState.GUARDED, f"its hooks have run here{upgrade}")
    return status(InstallState.UNCONFIRMED, f"guarded once it starts here; {client.first_step}{upgrade}")


def hooks_ran_note(settings: Settings, project: str, client: AgentClient) -> HookState:
    """The note that a client's hook leaves when a conversation starts in this project."""
    place = project if client.sets_project_variable else project_of(client, project, os.environ)
    return HookState(settings, f"hooked {client.name} {place}")


def _has_all_events(client: AgentClient, hooks: dict[str, list[Any]]) -> bool:
    """Whether they ask for every event and tool that this release asks for."""
    installed = {(event, entry.get("matcher", "")) for event, entries in hooks.items() for entry in entries}
    return installed >= set(client.hooked_events.items())


def _would_work(client: AgentClient, hooks: dict[str, list[Any]]) -> bool:
    """They are the hooks that this bach writes, or a full set of another installation that is still there."""
    if hooks in (hook_entries(client, is_shared=False), hook_entries(client, is_shared=True)):
        return True
    if not hooks.keys() >= client.hooked_events.keys() - set(client.optional_events):
        return False
    phases = {event.lower(): phase for event, phase in client.spellings.events.items()}
    guarding = [event for event in client.hooked_events if phases.get(event.lower()) is HookPhase.BEFORE_TOOL]
    return any(can_run(entry) for event in guarding for entry in hooks[event])


def _switched_off_in(settings: Settings, project: str, client: AgentClient) -> str | None:
    """The file that turns the client's hooks off, or bach's among them. One that cannot be read turns nothing off."""
    switch = client.hooks_switch

    def setting(file_name: str, keys: tuple[str, ...]) -> Any:
        value = open_settings(settings, project, client, os.path.expanduser(file_name)).document
        for key in keys:
            value = value[key]
        return value

    if switch.disabled_list_keys:
        for file_name in switch.files:
            with suppress(BachError, LookupError, TypeError):
                if "bach" in setting(file_name, switch.disabled_list_keys):
                    return file_name
    for file_name in switch.files:
        with suppress(BachError, LookupError, TypeError):
            return file_name if setting(file_name, switch.keys) == switch.off else None
    return None
