"""One conversation of a client, or one of its subagents, as a partner: its name, and its beginning and end."""

from runtime.agents.hook_state import HookState
from runtime.partners.caller import Caller
from runtime.partners.names import NAME_LIMIT
from runtime.partners.request import Request
from runtime.workspace import conversations, edits, sessions
from runtime.workspace.workspace import Workspace
from statemachines.lock import Trigger
from statemachines.partner import Opener

RELATED_PARTNERS = "kin"
"""The key under which a conversation's state has them, for a hook whose database has failed."""


class Conversation:
    """Gives the caller of one hook event or MCP call its partner, and remembers what it has yet to be told."""

    def __init__(self, workspace: Workspace, request: Request) -> None:
        self._workspace = workspace
        self._request = request
        self.state = HookState(workspace.settings, request.caller.key)
        self.is_new = False
        """Whether `resolve_partner` has just clocked it in."""

    @property
    def name(self) -> str | None:
        """None unless it is clocked in."""
        return sessions.name_of_caller(self._workspace, self._request, self._request.caller)

    @property
    def parents_name(self) -> str | None:
        """None unless it is a subagent whose parent is clocked in."""
        parent = self._request.caller.parent
        return sessions.name_of_caller(self._workspace, self._request, parent) if parent else None

    def resolve_partner(self, is_starting: bool = False) -> Request:
        """The request with its partner. Clocks in if need be, under the conversation's last name if that is free.

        A numbered name is no cause for a warning here: the briefing tells the model who it is.
        """
        workspace, request = self._workspace, self._request
        if self.name and not is_starting:
            request = sessions.resolve_partner(workspace, request._replace(given_name=None), tell_of_renaming=False)
        else:
            if request.caller.parent:
                parent = self.parents_name or request.caller.client
                request = request._replace(given_name=f"{parent[: NAME_LIMIT // 5]}-sub")
            former = self.state.facts.get("name")
            request = sessions.clock_in(workspace, request, Opener.STARTUP, former, tell_of_renaming=False).request
            self.is_new = True
        return self._settled(request)

    def go_on_after_clear(self) -> Request:
        """As `resolve_partner`, for the session that `/clear` has begun. It gets the name and mail of the one before.

        Leases and subagents end, since the model no longer knows of them.
        """
        workspace, request = self._workspace, self._request
        if self.name or not (key := conversations.cleared_caller(workspace, request)):
            return self.resolve_partner(is_starting=True)
        cleared = request._replace(caller=Caller(key, request.caller.client, request.caller.process))
        if not (name := sessions.name_of_caller(workspace, request, cleared.caller)):
            return self.resolve_partner(is_starting=True)
        for other in sessions.family_of(workspace, cleared):
            if other != name:
                self._clock_out(other)
        conversations.take_over(workspace, request, cleared.caller.key)
        request = sessions.succeed(workspace, request, name)
        conversations.close_family(workspace, cleared)
        self.is_new = True
        return self._settled(request)

    def inherit_from_ended(self) -> None:
        """For a new session in a process whose last conversation has ended: it is that one, cleared."""
        if former := conversations.restart_ended(self._workspace, self._request):
            self.state.update(name=former)

    def tell_later(self, notice: str) -> None:
        """Keeps a notice for the next answer that the model hears. Before a tool, a hook has no way to tell it."""
        untold, line = self.state.facts.get("untold", []), f"bach: {notice}"
        if line not in untold:
            self.state.update(untold=[*untold, line])

    def take_untold(self) -> list[str]:
        lines: list[str] = self.state.facts.get("untold", [])
        if lines:
            self.state.update(untold=[])
        return lines

    def leave(self) -> None:
        """Clocks it out, with its subagents."""
        for name in sessions.family_of(self._workspace, self._request):
            self._clock_out(name)
        conversations.close_family(self._workspace, self._request)

    def dismiss_subagents(self) -> None:
        """Clocks out those that were cut off, of which no hook tells."""
        own_names = sessions.names_of_caller(self._workspace, self._request)
        for name in sessions.family_of(self._workspace, self._request):
            if name not in own_names:
                self._clock_out(name)
        conversations.close_subagents(self._workspace, self._request)

    def _clock_out(self, name: str) -> None:
        request = self._request.speaking_for(name)
        edits.release_unfinished_edits(self._workspace, request, name, Trigger.PARTNER_LEFT)
        sessions.clock_out(self._workspace, request)

    def _settled(self, request: Request) -> Request:
        """A name that the user has given it has done its work. From here on it reads its own mail, not the name's."""
        request = sessions.with_related_partners(self._workspace, request._replace(given_name=None))
        self.state.update(name=request.partner, **{RELATED_PARTNERS: list(request.related_partners)})
        return request
