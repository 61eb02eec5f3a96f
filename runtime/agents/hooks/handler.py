"""What bach does in each phase of a client's work: clocking in, following its activity, locking edits, and mail."""

import os
from contextlib import suppress
from functools import cached_property

from runtime.agents.briefing import MAIL_LIMIT, take_mail, who_is_here
from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.clients.hook_event import AFTER_TOOLS, BROKEN_OFF, NO_TOOL_RUNS, HookEvent, HookPhase, ToolKind
from runtime.agents.conversation import Conversation
from runtime.agents.hook_state import HookState, forget_old_hook_states
from runtime.agents.hooks.draft import Draft
from runtime.agents.hooks.events import Reply
from runtime.agents.hooks.shell import ShellHooks
from runtime.agents.hooks.steering import SteeringHooks
from runtime.agents.hooks.worktrees import conflict_news
from runtime.partners.names import RESPONDER_VARIABLE
from runtime.partners.request import Request
from runtime.system.errors import BachError, ContentChanged, Deadlock, LockLost, LockTimeout, UnresolvablePath
from runtime.system.paths import Target, is_inside, resolve
from runtime.system.place import Place, is_no_project, place_of
from runtime.workspace import (
    commands,
    conversations,
    edits,
    folders,
    locking,
    messages,
    news,
    recovery,
    sessions,
    steering,
)
from runtime.workspace.edits import Edit
from runtime.workspace.workspace import Workspace
from statemachines import lock
from statemachines.conversation import Trigger

WAIT_SECONDS = 3.0
SECONDS_AFTER_WAIT = 1.5
"""What a wait for locks leaves of the request's time, for the scan before a command."""
LEAST_MAIL_ROOM = 2000

OBJECTIONS = (LockTimeout, Deadlock, LockLost, ContentChanged, UnresolvablePath)

_TRIGGERS = {
    HookPhase.PROMPT: Trigger.WORK_SEEN,
    HookPhase.BEFORE_TOOL: Trigger.WORK_SEEN,
    HookPhase.AFTER_TOOL: Trigger.TOOL_ENDED,
    HookPhase.TOOLS_OVER: Trigger.TOOL_ENDED,
    HookPhase.ASKING: Trigger.ASKED,
}
"""What a phase says of the conversation. The user's own prompt says more, and a turn's end may be put off."""
_PARENT_TRIGGERS = {
    HookPhase.BEFORE_TOOL: Trigger.SUBAGENT_WORKED,
    HookPhase.AFTER_TOOL: Trigger.SUBAGENT_WORKED,
    HookPhase.TOOLS_OVER: Trigger.SUBAGENT_WORKED,
    HookPhase.ASKING: Trigger.ASKED,
}
"""What a subagent's phase says of its parent, in whose window its questions are asked."""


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

    def __init__(self, workspace: Workspace, request: Request, event: HookEvent, project: str, draft: Draft) -> None:
        """`project` is the folder that the client works in. `draft` collects what the model is to be told."""
        self._workspace = workspace
        self._request = request
        self._event = event
        self._conversation = Conversation(workspace, request)
        self._shell = ShellHooks(workspace, self._conversation, event, request)
        self._steering = SteeringHooks(workspace, self._conversation, event, request, draft)
        self._client = CLIENTS[event.client]
        self._project = project
        self._draft = draft

    def handle(self) -> Reply:
        """Raises one of the `OBJECTIONS` to deny a tool."""
        workspace, event = self._workspace, self._event
        if event.phase in (HookPhase.SESSION_END, HookPhase.SUBAGENT_END):
            self._end()
            return Reply()
        if event.is_imitation and event.phase is HookPhase.SESSION_START:
            self._request.warn(
                f"This unknown client runs the hooks of {event.client}. Do not count on it being guarded."
            )
        self._steering.withdraw_requests()
        if event.subagent:
            self._stand_in_for_parent()
            if not (self._conversation.name or self._is_about_to_act()):  # one that only reads needs no name
                self._track_reads(self._request)
                return self._steering.halt(self._request) if self._steering.is_halted() else Reply()
        request = self._resolve_partner()
        place = conversations.follow(workspace, request, self._project, event.cwd, event.report_file)
        recovery.mend_undos(workspace, request)
        if event.phase in NO_TOOL_RUNS:  # while the conversation is still as its last turn has left it
            self._shell.end_open(request)
        if event.phase in (HookPhase.TURN_END, *BROKEN_OFF):
            commands.look_at_own_edits(workspace, request)
        self._report_activity(request)
        is_halted = self._steering.is_halted()
        if event.phase is HookPhase.BEFORE_TOOL:
            return self._steering.halt(request) if is_halted else self._before_tool(request, place)

        has_run_command = False
        if event.phase is HookPhase.AFTER_TOOL:
            has_run_command = self._after_tool(request)
        elif event.phase in NO_TOOL_RUNS:
            self._end_open_edits(request)

        if is_halted:
            return self._steering.halt(request)
        if event.answer_reaches_model:
            self._add_news(request, place, has_run_command)
        if event.phase is HookPhase.TURN_END and not self._draft.text:  # any text keeps the turn going
            locking.keep_leases_fresh(workspace, request, older_than=0)
            conversations.end_turn(workspace, request, self._steering.last_words())
        return Reply(context=self._draft.text)

    @property
    def _wait_seconds(self) -> float:
        """Less in a repeated call, whose first attempt may have waited already."""
        seconds, deadline = min(WAIT_SECONDS, self._workspace.settings.lock_wait_seconds), self._request.deadline
        if deadline is None:
            return seconds
        return max(0.0, min(seconds, deadline - SECONDS_AFTER_WAIT - self._workspace.clock.monotonic()))

    def _is_about_to_act(self) -> bool:
        event = self._event
        if event.phase is not HookPhase.BEFORE_TOOL or event.tool_kind in (None, ToolKind.READ):
            return False
        return event.tool_kind is not ToolKind.SHELL or not self._shell.reading.is_read_only

    def _end(self) -> None:
        event = self._event
        if event.is_clearing:  # it goes on under a new session id, which then finds it by this heartbeat
            if name := self._conversation.name:
                request = self._request.speaking_for(name)
                conversations.follow(self._workspace, request, self._project, event.cwd, event.report_file)
        elif event.subagent or event.phase is HookPhase.SESSION_END:
            self._conversation.leave()
            self._shell.end_open(self._request)

    def _stand_in_for_parent(self) -> None:
        """No hook of the parent runs while it waits for its subagent."""
        workspace, caller = self._workspace, self._request.caller.parent
        if not (caller and (name := self._conversation.parents_name)):
            return
        parent = self._request._replace(caller=caller).speaking_for(name)
        sessions.beat(workspace, parent)
        conversations.beat(workspace, parent)
        locking.keep_leases_fresh(workspace, parent, older_than=workspace.settings.beat_seconds)
        if self._event.phase in _PARENT_TRIGGERS:
            conversations.report(workspace, parent, _PARENT_TRIGGERS[self._event.phase])

    def _resolve_partner(self) -> Request:
        event, conversation = self._event, self._conversation
        if event.is_clearing:
            request = conversation.go_on_after_clear()
        else:
            if event.phase is HookPhase.SESSION_START and self._client.renews_session_on_clear:
                conversation.inherit_from_ended()
            request = conversation.resolve_partner(is_starting=event.phase is HookPhase.SESSION_START)
        if conversation.is_new and not event.subagent:
            self._begin_conversation(request)
        return request

    def _begin_conversation(self, request: Request) -> None:
        workspace = self._workspace
        edits.release_unfinished_edits(workspace, request, request.partner, lock.Trigger.TURN_ENDED)
        if not is_no_project(place_of(self._project)):
            with suppress(BachError):  # a read-only folder has no presence file, and needs none
                folders.announce(workspace, request, self._project, None)
        forget_old_hook_states(workspace.settings)
        edits.forget_old_reads(workspace, request)
        news.forget_old(workspace, request)

    def _report_activity(self, request: Request) -> None:
        workspace, event = self._workspace, self._event
        if event.phase is HookPhase.PROMPT:  # a lease that has gone stale while it was idle does not come back to life
            locking.inspect_own_locks(workspace, request)
        if event.prompt is not None:
            conversations.note_prompt(workspace, request, event.prompt)
        elif event.phase in BROKEN_OFF:
            conversations.break_off_turn(workspace, request, has_failed=event.phase is HookPhase.TURN_FAILED)
        elif event.phase in _TRIGGERS:
            conversations.report(workspace, request, _TRIGGERS[event.phase])
        if event.phase in (HookPhase.BEFORE_TOOL, *AFTER_TOOLS):
            locking.keep_leases_fresh(workspace, request, older_than=workspace.settings.beat_seconds)

    def _track_reads(self, request: Request) -> None:
        workspace, event = self._workspace, self._event
        if event.tool_kind is not ToolKind.READ:
            return
        for target in self._targets:
            if event.phase is HookPhase.BEFORE_TOOL:
                edits.begin_read(workspace, request, target)
            elif event.phase is HookPhase.AFTER_TOOL:
                edits.finish_read(workspace, request, target, event.failed)

    def _end_open_edits(self, request: Request) -> None:
        """Clients skip the hook after a tool that was refused or has failed."""
        edits.release_unfinished_edits(self._workspace, request, request.partner, lock.Trigger.TURN_ENDED)
        if self._event.running_tasks == []:
            self._conversation.dismiss_subagents()

    def _before_tool(self, request: Request, place: Place) -> Reply:
        workspace, event = self._workspace, self._event
        self._track_reads(request)
        if event.tool_kind is ToolKind.SHELL:
            return self._shell.before(request, place, self._wait_seconds, self._draft)
        if event.tool_kind is ToolKind.MCP:
            facts = {"client": event.client, "session": event.session, "subagent": event.subagent}
            call = event.call if self._client.mcp_call_key else f"{request.process} {event.mcp_call}"
            HookState(workspace.settings, f"call {call}").update(**facts)
        elif event.path_is_ambiguous:
            raise UnresolvablePath(f"There is no file {event.paths[0]}.", "Give the full path of the one you mean.")
        elif event.tool_kind in (ToolKind.EDIT, ToolKind.OVERWRITE) and (edit := self._edit()).targets:
            outside = [target.key for target in edit.targets if not self._is_in_project(target, place)]
            commands.catch_up(workspace, request, place)
            edits.begin_edit(workspace, request, edit, self._wait_seconds, outside, self._conversation.tell_later)
        return Reply()

    def _after_tool(self, request: Request) -> bool:
        """Says whether the tool was a command that may write."""
        workspace, event = self._workspace, self._event
        self._track_reads(request)
        has_run_command = False
        if event.tool_kind in (ToolKind.EDIT, ToolKind.OVERWRITE):
            self._draft.add([f"bach: {notice}" for notice in edits.finish_edit(workspace, request, self._edit())])
        elif event.tool_kind is ToolKind.SHELL:
            has_run_command = self._shell.after(request)
        if not event.failed:
            news.learn(workspace, request, self._paths)
        return has_run_command

    def _is_in_project(self, target: Target, place: Place) -> bool:
        if is_no_project(place):
            return place_of(target.lock_folder).is_repository
        return is_inside(target.path, self._project) or is_inside(target.path, place.checkout)

    def _add_news(self, request: Request, place: Place, has_run_command: bool) -> None:
        """Who has come, what the model has yet to be told, what others have changed, and its mail."""
        workspace, phase, draft = self._workspace, self._event.phase, self._draft
        if phase is HookPhase.TURN_END and request.environment.get(RESPONDER_VARIABLE):
            return  # the chat would get the answer to this in place of the responder's own
        if phase is HookPhase.TURN_END and steering.is_to_stop(workspace, request):
            return
        if phase in (HookPhase.SESSION_START, HookPhase.PROMPT):
            draft.add(who_is_here(workspace, request, self._conversation, place, self._project))
        draft.add(self._conversation.take_untold())
        if phase is not HookPhase.TURN_END:  # it is no reason to keep a turn going
            occasion = news.Occasion(self._paths, phase not in AFTER_TOOLS, has_run_command)
            draft.add(news.take_news(workspace, request, place, occasion))
        if self._event.tool_kind not in (None, ToolKind.READ):
            draft.add(conflict_news(workspace, request, place, self._conversation.state))
        if phase is HookPhase.SESSION_START and self._client.can_be_woken(request.environment):
            return  # no turn follows, and `/clear` would drop the mail unread. It wakes the agent instead
        if phase is not HookPhase.TURN_END or messages.has_mail_worth_a_turn(workspace, request):
            take_mail(workspace, request, max(LEAST_MAIL_ROOM, MAIL_LIMIT - len(draft.text.encode())), draft.add)

    @cached_property
    def _targets(self) -> list[Target]:
        return targets_of(self._event)

    @property
    def _paths(self) -> list[str]:
        return [target.path for target in self._targets]

    def _edit(self) -> Edit:
        event = self._event
        return Edit(self._targets, event.call, event.tool_kind is ToolKind.OVERWRITE, event.failed, event.original)
