"""What bach does at each moment of a client's work."""

import os
from collections.abc import Callable
from contextlib import suppress

from runtime.agents.briefing import company, take_mail
from runtime.agents.conversation import Conversation, Note, forget_old_notes
from runtime.agents.hooks.events import HookEvent, HookPhase, ToolKind
from runtime.agents.project import is_inside, project_of
from runtime.history.writes import refuse_unseen
from runtime.partners.caller import Caller
from runtime.system.errors import BachError, ContentChanged, Deadlock, LockLost, LockTimeout, UnresolvablePath
from runtime.system.paths import Target, resolve
from runtime.workspace.edits import Edits
from runtime.workspace.read_tracker import ReadTracker, fingerprint
from runtime.workspace.workspace import Workspace

WAIT_SECONDS = 3.0


OBJECTIONS = (LockTimeout, Deadlock, LockLost, ContentChanged, UnresolvablePath)


def targets_of(event: HookEvent) -> list[Target]:
    """The files of a tool call. A folder or a device is not what an edit tool can change.

    A path that cannot be resolved stops an edit before it begins. At any other moment there is nothing to stop.
    """
    targets = {}
    for path in event.paths:
        try:
            target = resolve(path)
        except UnresolvablePath:
            if event.moment is HookPhase.BEFORE_TOOL and event.use is not ToolKind.READ:
                raise
            continue
        if not target.is_folder and (os.path.isfile(target.path) or not os.path.exists(target.path)):
            targets[target.key] = target
    return list(targets.values())


class HookHandler:
    def __init__(self, workspace: Workspace, event: HookEvent, caller: Caller, warn: Callable[[str], None]) -> None:
        self._workspace = workspace
        self._event = event
        self._warn = warn
        self._conversation = Conversation(workspace, caller, os.environ.get("BACH_PARTNER") or None)
        self._reads = ReadTracker(workspace)
        self._edits = Edits(workspace)
        self._project = project_of(event.client, event.cwd)

    def act(self) -> str:
        """Returns what the model is to hear. Raises one of the `OBJECTIONS` to deny a tool."""
        event, conversation = self._event, self._conversation
        if event.moment in (HookPhase.SESSION_END, HookPhase.SUBAGENT_END):
            if event.subagent or event.moment is HookPhase.SESSION_END:
                conversation.leave()
            return ""
        if parent := conversation.caller.parent and self._workspace.roster.lookup.name_of(
            conversation.caller.parent, None
        ):
            self._workspace.beat(parent)  # it is silent while it waits for its subagent, and would lose its leases
        # A subagent that only reads needs no name.
        is_acting = event.moment is HookPhase.BEFORE_TOOL and event.use not in (None, ToolKind.READ)
        name = self._attend() if is_acting or not event.subagent or conversation.name else None
        lines = []
        if event.moment is HookPhase.BEFORE_TOOL:
            self._before_tool(name)
        elif event.moment is HookPhase.AFTER_TOOL:
            lines += self._after_tool(name)
        elif name and event.moment is not HookPhase.SESSION_START:
            family = self._workspace.roster.lookup.family_of(conversation.caller) if event.is_alone else []
            for each in {name, *family}:
                self._edits.end_all(each, "turn_ended")
        if name and event.is_heard:
            if event.moment in (HookPhase.SESSION_START, HookPhase.PROMPT):
                lines += company(conversation, name, self._project)
            lines += conversation.take_untold()
            lines += take_mail(self._workspace, name)
        return "\n".join(lines)

    def _attend(self) -> str:
        settings, is_starting = self._workspace.engine.settings, self._event.moment is HookPhase.SESSION_START
        name = self._conversation.resolve_partner(is_starting)
        if self._conversation.is_new and not self._event.subagent:
            self._edits.end_all(name, "turn_ended")
            with suppress(BachError):  # a read-only folder has no presence file, and needs none
                self._workspace.announce(name, self._project, None)
            forget_old_notes(settings)
            self._reads.forget_old()
            Note(settings, f"hooked {self._event.client} {self._project}").update(at=self._workspace.engine.clock.now())
        return name

    def _before_tool(self, name: str | None) -> None:
        event = self._event
        if event.use is ToolKind.READ:
            for target in targets_of(event):
                self._reads.begin_read(target)
        elif event.use is ToolKind.MCP:
            facts = {"client": event.client, "session": event.session, "subagent": event.subagent}
            Note(self._workspace.engine.settings, f"call {event.call}").update(**facts)
        elif event.is_vague:
            raise UnresolvablePath(f"There is no file {event.paths[0]}.", "Give the full path of the one you mean.")
        elif name and (targets := targets_of(event)):
            outside = [target.key for target in targets if not is_inside(target, self._project)]
            wait = min(WAIT_SECONDS, self._workspace.engine.settings.lock_wait_seconds)
            with self._edits.begin(
                name, targets, event.call, self._conversation.caller.process, wait, outside, self._tell_later
            ) as claims:
                if event.use is ToolKind.OVERWRITE:
                    refuse_unseen(self._workspace.claim_store, claims[0], self._reads.facts(name, claims[0].target))

    def _tell_later(self, notices: list[str]) -> None:
        """Before a tool, a hook can only deny. What it has to say waits for the next answer that the model hears."""
        self._conversation.keep_untold([f"bach: {notice}" for notice in notices])

    def _after_tool(self, name: str | None) -> list[str]:
        event, targets, losses = self._event, targets_of(self._event), []
        for target in targets if event.use is ToolKind.READ or not event.failed else ():
            if event.use is ToolKind.READ:
                self._reads.end_read(target, event.failed)
            elif event.use is ToolKind.OVERWRITE:
                self._reads.note(target, fingerprint(target))
            else:
                self._reads.end_edit(target)
        if name and event.use in (ToolKind.EDIT, ToolKind.OVERWRITE):
            losses = self._edits.finish(name, targets, event.call)
        for loss in losses:
            self._warn(loss.cause)
        return [
            f"bach: {loss.cause} Your edit may have overwritten another's. See: bach llm history FILE"
            for loss in losses
        ]
