"""What bach does in each phase of a client's work: clocking in, locking edits, tracking reads, and passing on mail."""

import os
from contextlib import suppress

from runtime.agents.briefing import take_mail, who_is_here
from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.clients.hook_event import HookEvent, HookPhase, ToolKind
from runtime.agents.conversation import Conversation
from runtime.agents.hook_state import HookState, forget_old_hook_states
from runtime.agents.project import is_inside, project_of
from runtime.partners.request import Request
from runtime.system.errors import BachError, ContentChanged, Deadlock, LockLost, LockTimeout, UnresolvablePath
from runtime.system.paths import Target, resolve
from runtime.workspace import edits, folders, sessions
from runtime.workspace.edits import Edit
from runtime.workspace.workspace import Workspace
from statemachines.lock import Trigger

WAIT_SECONDS = 3.0


OBJECTIONS = (LockTimeout, Deadlock, LockLost, ContentChanged, UnresolvablePath)


def targets_of(event: HookEvent) -> list[Target]:
    """The files of a tool call. A folder or a device is not what an edit tool can change.

    A path that cannot be resolved stops an edit before it begins. At any other moment there is nothing to stop.
    """
    targets = {}
    for path in event.paths:
        try:
            target = resolve(path, event.cwd)
        except UnresolvablePath:
            if event.phase is HookPhase.BEFORE_TOOL and event.tool_kind is not ToolKind.READ:
                raise
            continue
        if not target.is_folder and (os.path.isfile(target.path) or not os.path.exists(target.path)):
            targets[target.key] = target
    return list(targets.values())


class HookHandler:
    """Handles one hook event, by calling the workspace's operations for the conversation that it comes from."""

    def __init__(self, workspace: Workspace, request: Request, event: HookEvent) -> None:
        self._workspace = workspace
        self._request = request
        self._event = event
        self._conversation = Conversation(workspace, request)
        self._project = project_of(CLIENTS[event.client], event.cwd, request.environment)

    def handle(self) -> str:
        """Returns what the model is to hear. Raises one of the `OBJECTIONS` to deny a tool."""
        event, conversation = self._event, self._conversation
        if event.phase in (HookPhase.SESSION_END, HookPhase.SUBAGENT_END):
            if event.subagent or event.phase is HookPhase.SESSION_END:
                conversation.leave()
            return ""
        if (
            parent := conversation.parents_name
        ):  # it is silent while it waits for its subagent, and would lose its leases
            sessions.beat(self._workspace, self._request.speaking_for(parent))
        # A subagent that only reads needs no name, and its request stays without a partner.
        is_acting = event.phase is HookPhase.BEFORE_TOOL and event.tool_kind not in (None, ToolKind.READ)
        request = self._resolve_partner() if is_acting or not event.subagent or conversation.name else self._request
        lines = []
        if event.phase is HookPhase.BEFORE_TOOL:
            self._before_tool(request)
        elif event.phase is HookPhase.AFTER_TOOL:
            lines += self._after_tool(request)
        elif request.partner and event.phase is not HookPhase.SESSION_START:
            self._end_open_edits(request)
        if request.partner and event.answer_reaches_model:
            if event.phase in (HookPhase.SESSION_START, HookPhase.PROMPT):
                lines += who_is_here(self._workspace, request, conversation, self._project)
            lines += conversation.take_untold()
            lines += take_mail(self._workspace, request)
        return "\n".join(lines)

    def _resolve_partner(self) -> Request:
        request = self._conversation.resolve_partner(is_starting=self._event.phase is HookPhase.SESSION_START)
        if self._conversation.is_new and not self._event.subagent:
            self._begin_conversation(request)
        return request

    def _begin_conversation(self, request: Request) -> None:
        workspace = self._workspace
        edits.release_unfinished_edits(workspace, request, request.partner, Trigger.TURN_ENDED)
        with suppress(BachError):  # a read-only folder has no presence file, and needs none
            folders.announce(workspace, request, self._project, None)
        forget_old_hook_states(workspace.settings)
        edits.forget_old_reads(workspace, request)
        HookState(workspace.settings, f"hooked {self._event.client} {self._project}").update(at=workspace.clock.now())

    def _end_open_edits(self, request: Request) -> None:
        """Clients skip the hook after a tool that was refused or has failed."""
        family = sessions.family_of(self._workspace, request) if self._event.has_no_background_tasks else []
        for partner in {request.partner, *family}:
            edits.release_unfinished_edits(self._workspace, request, partner, Trigger.TURN_ENDED)

    def _before_tool(self, request: Request) -> None:
        workspace, event = self._workspace, self._event
        if event.tool_kind is ToolKind.READ:
            for target in targets_of(event):
                edits.begin_read(workspace, request, target)
        elif event.tool_kind is ToolKind.MCP:
            facts = {"client": event.client, "session": event.session, "subagent": event.subagent}
            HookState(workspace.settings, f"call {event.call}").update(**facts)
        elif event.path_is_ambiguous:
            raise UnresolvablePath(f"There is no file {event.paths[0]}.", "Give the full path of the one you mean.")
        elif request.partner and (edit := self._edit()).targets:
            outside = [target.key for target in edit.targets if not is_inside(target, self._project)]
            wait = min(WAIT_SECONDS, workspace.settings.lock_wait_seconds)
            edits.begin_edit(workspace, request, edit, wait, outside, self._tell_later)

    def _tell_later(self, notice: str) -> None:
        """Before a tool, a hook can only deny. What it has to say waits for the next answer that the model hears."""
        self._conversation.keep_untold(f"bach: {notice}")

    def _after_tool(self, request: Request) -> list[str]:
        workspace, event = self._workspace, self._event
        if event.tool_kind is ToolKind.READ:
            for target in targets_of(event):
                edits.finish_read(workspace, request, target, event.failed)
        if event.tool_kind not in (ToolKind.EDIT, ToolKind.OVERWRITE):
            return []
        edit = self._edit()
        if not event.failed:
            edits.note_edited(workspace, request, edit)
        losses = edits.finish_edit(workspace, request, edit) if request.partner else []
        for loss in losses:
            request.warn(loss.cause)
        return [
            f"bach: {loss.cause} Your edit may have overwritten another's. See: bach llm history FILE"
            for loss in losses
        ]

    def _edit(self) -> Edit:
        return Edit(targets_of(self._event), self._event.call, replaces_all=self._event.tool_kind is ToolKind.OVERWRITE)
