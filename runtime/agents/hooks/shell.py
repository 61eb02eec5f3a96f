"""What bach does around a client's shell tool."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.clients.hook_event import HookEvent
from runtime.agents.conversation import Conversation
from runtime.partners.request import Request
from runtime.system.place import Place
from runtime.workspace import commands
from runtime.workspace.commands import Ending, Notices
from runtime.workspace.workspace import Workspace

if TYPE_CHECKING:
    from runtime.shell.reading import Reading


class ShellHooks:
    """Has the commands of one conversation recorded, and tells model and user once of what is not covered."""

    def __init__(self, workspace: Workspace, conversation: Conversation, event: HookEvent, request: Request) -> None:
        self._workspace = workspace
        self._conversation = conversation
        self._event = event
        self._environment = request.environment

    @cached_property
    def reading(self) -> Reading:
        from runtime.shell.reading import UNREAD, read_command  # the parser is needed before a command only

        command = self._event.command
        if command is None or not command.is_posix:
            return UNREAD
        return read_command(command.text, command.folder, self._environment)

    def before(self, request: Request, place: Place) -> None:
        if command := self._event.command:
            self._tell(request, commands.begin(self._workspace, request, place, self._call, command.text, self.reading))

    def after(self, request: Request) -> None:
        if command := self._event.command:
            ending = Ending(command.left_running, command.background_task)
            self._tell(request, commands.finish(self._workspace, request, self._call, ending))

    def end_open(self, request: Request) -> None:
        """Clients skip the hook after a command that was refused or cut off."""
        outlives_call = CLIENTS[self._event.client].commands_outlive_calls
        self._tell(request, commands.end_open(self._workspace, request, outlives_call, self._event.running_tasks))

    @property
    def _call(self) -> str:
        """A client that gives no id repeats the text in both hooks."""
        command = self._event.command
        return self._event.call or ascii(command.text[:200] if command else "")

    def _tell(self, request: Request, notices: Notices) -> None:
        told = self._conversation.state.facts.get("limits_told", [])
        if news := {key: text for key, text in notices.items() if key not in told}:
            self._conversation.state.update(limits_told=[*told, *news])
        for text in news.values():
            self._conversation.keep_untold(f"bach: {text}")
            request.warn(text)
