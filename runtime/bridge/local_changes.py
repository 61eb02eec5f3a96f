"""What agents have changed on this PC, for a chat, which has no current folder: each agent's checkout stands in."""

import os
from contextlib import suppress
from typing import NamedTuple

from runtime.agents.opt_out import is_opted_out
from runtime.bridge.local_agents import LocalAgents
from runtime.changes.selection import Selection
from runtime.history.versions import Record
from runtime.partners.names import fold
from runtime.partners.peers import Peers
from runtime.partners.request import Request, WarningSink
from runtime.partners.roster import Roster
from runtime.system.errors import BachError
from runtime.system.paths import lineage
from runtime.system.place import place_of
from runtime.workspace import changes, commands, undos
from statemachines.conversation import CONVERSATION, LIVE, State

SCAN_SECONDS = 10
LOCK_WAIT_SECONDS = 5


class ChangeAuthor(NamedTuple):
    """The author that a name in a chat means, and where it works."""

    name: str
    conversation: str | None
    folder: str

    @property
    def selector(self) -> str:
        """Its `Selection.who`."""
        return self.conversation or self.name


class LocalChanges:
    """Lists and undoes changes for one command or run. It reads project folders, so no transaction may be open."""

    def __init__(self, agents: LocalAgents) -> None:
        self.warnings: list[str] = []
        self._workspace = agents.workspace
        self._request = agents.request._replace(warnings=WarningSink(self.warnings.append))

    def author_called(self, given_name: str, fallback_folder: str | None) -> ChangeAuthor:
        """A name means whoever is online under it, or else its latest conversation, in any project."""
        engine, name = self._workspace.engine, fold(given_name)
        found = engine.instances(CONVERSATION, *State, partner=name)
        if (by_id := engine.instance(CONVERSATION, name)).event:
            found = [by_id]
        latest = max(found, key=lambda each: (each.state in LIVE, each.beat), default=None)
        if (place := Roster(engine).place_of(name)) and not (latest and latest.state in LIVE):
            return ChangeAuthor(name, None, place.checkout)
        if latest:
            return ChangeAuthor(latest.context["partner"], latest.name, latest.context["checkout"])
        if fallback_folder is None:
            raise BachError(f"No agent on {engine.settings.pc_name} is called {name[:64]}.", "See /who and /changes")
        return ChangeAuthor(name, None, fallback_folder)

    def heading(self, folder: str) -> str:
        """It names this PC if there are others, since their folders and ids can be the same."""
        suffix = Peers(self._workspace.engine).own_suffix()
        return f"In {folder} ({suffix}):" if suffix else f"In {folder}:"

    def checkout_of(self, change: int) -> str | None:
        """None if there is no such change."""
        found = self._workspace.history.select("id = ?", change)
        folders = lineage(os.path.dirname(found[0].path)) if found else []
        return next((place_of(folder).checkout for folder in folders if os.path.isdir(folder)), None)

    def listed(self, folder: str, selection: Selection) -> changes.ChangeList:
        return changes.listed(self._workspace, self._request_in(folder), selection)

    def patch(self, folder: str, selection: Selection) -> str:
        return changes.patch(self._workspace, self._request_in(folder), selection).decode(errors="replace")

    def undo(self, folder: str, selection: Selection, dry_run: bool) -> undos.Undone:
        """As the partner `user`, all or nothing."""
        request = self._request_in(folder).speaking_for("user")
        return undos.undo(self._workspace, request, selection, dry_run, False, LOCK_WAIT_SECONDS)

    def keep_uncommitted_work(self, folder: str) -> bool:
        """Scans, so that later changes can be told from earlier ones. Says whether that was done."""
        if is_opted_out(self._workspace.settings, folder):
            return False
        with suppress(BachError):
            request = self._request_in(folder)._replace(deadline=self._workspace.clock.monotonic() + SCAN_SECONDS)
            commands.scan(self._workspace, request, commands.place_for(self._workspace, request, folder))
            return True
        return False

    def since(self, folder: str, moment: float) -> list[Record]:
        return changes.select(self._workspace, self._request_in(folder), Selection(since=moment))

    def _request_in(self, folder: str) -> Request:
        if not os.path.isdir(folder):
            raise BachError(f"The folder {folder} is gone.")
        return self._request._replace(folder=folder)
