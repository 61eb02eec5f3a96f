"""What bach does at each moment of a client's work."""

import os
from collections.abc import Callable
from contextlib import suppress

from runtime.agents.briefing import company, take_mail
from runtime.agents.conversation import Conversation, Note, forget_old_notes
from runtime.agents.dialects import Event, Moment, Use
from runtime.agents.edits import Edits
from runtime.agents.project import is_inside, project_of
from runtime.agents.sights import Sights, fingerprint
from runtime.errors import BachError, ContentChanged, Deadlock, LockLost, LockTimeout, UnresolvablePath
from runtime.partners.caller import Caller
from runtime.workspace.desk import Desk
from runtime.workspace.editing import refuse_unseen
from runtime.workspace.paths import Target, resolve

WAIT_SECONDS = 3.0


OBJECTIONS = (LockTimeout, Deadlock, LockLost, ContentChanged, UnresolvablePath)


def targets_of(event: Event) -> list[Target]:
    """The files of a tool call. A folder or a device is not what an edit tool can change.

    A path that cannot be resolved stops an edit before it begins. At any other moment there is nothing to stop.
    """
    targets = {}
    for path in event.paths:
        try:
            target = resolve(path)
        except UnresolvablePath:
            if event.moment is Moment.BEFORE_TOOL and event.use is not Use.READ:
                raise
            continue
        if not target.is_folder and (os.path.isfile(target.path) or not os.path.exists(target.path)):
            targets[target.key] = target
    return list(targets.values())


class Guard:
    def __init__(self, desk: Desk, event: Event, caller: Caller, warn: Callable[[str], None]) -> None:
        self._desk = desk
        self._event = event
        self._warn = warn
        self._conversation = Conversation(desk, caller, os.environ.get("BACH_PARTNER") or None)
        self._sights = Sights(desk)
        self._edits = Edits(desk)
        self._project = project_of(event.client, event.cwd)

    def act(self) -> str:
        """Returns what the model is to hear. Raises one of the `OBJECTIONS` to deny a tool."""
        event, conversation = self._event, self._conversation
        if event.moment in (Moment.SESSION_END, Moment.SUBAGENT_END):
            if event.subagent or event.moment is Moment.SESSION_END:
                conversation.leave()
            return ""
        if parent := conversation.caller.parent and self._desk.roster.seats.name_of(conversation.caller.parent, None):
            self._desk.beat(parent)  # it is silent while it waits for its subagent, and would lose its leases
        # A subagent that only reads needs no name.
        is_acting = event.moment is Moment.BEFORE_TOOL and event.use not in (None, Use.READ)
        name = self._attend() if is_acting or not event.subagent or conversation.name else None
        lines = []
        if event.moment is Moment.BEFORE_TOOL:
            self._before_tool(name)
        elif event.moment is Moment.AFTER_TOOL:
            lines += self._after_tool(name)
        elif name and event.moment is not Moment.SESSION_START:
            family = self._desk.roster.seats.family_of(conversation.caller) if event.is_alone else []
            for each in {name, *family}:
                self._edits.end_all(each, "turn_ended")
        if name and event.is_heard:
            if event.moment in (Moment.SESSION_START, Moment.PROMPT):
                lines += company(conversation, name, self._project)
            lines += conversation.take_untold()
            lines += take_mail(self._desk, name)
        return "\n".join(lines)

    def _attend(self) -> str:
        settings, is_starting = self._desk.engine.settings, self._event.moment is Moment.SESSION_START
        name = self._conversation.attend(is_starting)
        if self._conversation.is_new and not self._event.subagent:
            self._edits.end_all(name, "turn_ended")
            with suppress(BachError):  # a read-only folder has no presence file, and needs none
                self._desk.announce(name, self._project, None)
            forget_old_notes(settings)
            self._sights.forget_old()
            Note(settings, f"hooked {self._event.client} {self._project}").update(at=self._desk.engine.clock.now())
        return name

    def _before_tool(self, name: str | None) -> None:
        event = self._event
        if event.use is Use.READ:
            for target in targets_of(event):
                self._sights.begin_read(target)
        elif event.use is Use.MCP:
            facts = {"client": event.client, "session": event.session, "subagent": event.subagent}
            Note(self._desk.engine.settings, f"call {event.call}").update(**facts)
        elif event.is_vague:
            raise UnresolvablePath(f"There is no file {event.paths[0]}.", "Give the full path of the one you mean.")
        elif name and (targets := targets_of(event)):
            outside = [target.key for target in targets if not is_inside(target, self._project)]
            wait = min(WAIT_SECONDS, self._desk.engine.settings.lock_wait_seconds)
            with self._edits.begin(
                name, targets, event.call, self._conversation.caller.process, wait, outside, self._tell_later
            ) as claims:
                if event.use is Use.OVERWRITE:
                    refuse_unseen(self._desk.ledger, claims[0], self._sights.facts(name, claims[0].target))

    def _tell_later(self, notices: list[str]) -> None:
        """Before a tool, a hook can only deny. What it has to say waits for the next answer that the model hears."""
        self._conversation.keep_untold([f"bach: {notice}" for notice in notices])

    def _after_tool(self, name: str | None) -> list[str]:
        event, targets, losses = self._event, targets_of(self._event), []
        for target in targets if event.use is Use.READ or not event.failed else ():
            if event.use is Use.READ:
                self._sights.end_read(target, event.failed)
            elif event.use is Use.OVERWRITE:
                self._sights.note(target, fingerprint(target))
            else:
                self._sights.end_edit(target)
        if name and event.use in (Use.EDIT, Use.OVERWRITE):
            losses = self._edits.finish(name, targets, event.call)
        for loss in losses:
            self._warn(loss.cause)
        return [
            f"bach: {loss.cause} Your edit may have overwritten another's. See: bach llm history FILE"
            for loss in losses
        ]
