"""Wires the drivers together for one request. Operations and views use them; faces do not."""

from contextlib import suppress
from functools import partial

from runtime.history.backups import HistoryBackups, Origins
from runtime.locks.acquire import Acquirer
from runtime.locks.claim_store import ClaimStore
from runtime.locks.denials import Denials
from runtime.locks.exclusion import LockFiles
from runtime.locks.inspection import Inspector
from runtime.locks.placement import Placement
from runtime.locks.release import Releaser
from runtime.locks.renewal import Renewer
from runtime.locks.unlocking import Unlocker
from runtime.locks.waiting import Waiter
from runtime.partners.conversation_driver import ConversationDriver
from runtime.partners.conversations import ConversationLookup
from runtime.partners.driver import PartnerDriver
from runtime.partners.lookup import PartnerLookup
from runtime.partners.mail import Mail
from runtime.partners.request import Request
from runtime.partners.roster import Roster
from runtime.system.errors import BachError
from runtime.workspace.handshake import Handshakes
from runtime.workspace.outsiders import Outsiders
from runtime.workspace.presence import Presences
from runtime.workspace.read_tracker import ReadTracker
from runtime.workspace.workspace import Workspace


class Drivers:
    """The drivers that operations share, acting for one request. They are cheap, and made anew for each operation.

    Every hook imports them, so a driver that only one module of operations needs is made there.
    """

    def __init__(self, workspace: Workspace, request: Request) -> None:
        engine = self.engine = workspace.engine.acting_as(request.partner or None)
        self._history = workspace.history
        self._request = request
        self.lookup = PartnerLookup(engine)
        self.roster = Roster(engine)
        self.partners = PartnerDriver(engine, request, self.roster, self.lookup)
        self.conversation_lookup = ConversationLookup(engine)
        self.conversations = ConversationDriver(engine, self.conversation_lookup)
        self.mail = Mail(engine, self.roster)
        outsiders = Outsiders(engine)
        self.presences = Presences(engine, request, self.roster, outsiders)
        self.handshakes = Handshakes(engine, request, self.presences)
        self.reads = ReadTracker(engine, request, workspace.history)

        files = LockFiles(engine.clock, self.roster.knows, database=workspace.database_id, folder=request.folder)
        inspector = Inspector(engine, files)
        store = ClaimStore(engine, files, inspector, on_change=self._redraw_presence)
        backups = HistoryBackups(workspace.history, workspace.clock, request, self._new_attribution)
        placement = Placement(engine.settings, outsiders.are_at_work_on, self._is_hooked_tool_call)
        renewer = Renewer(engine, request, files, inspector, store, placement)
        denials = Denials(request, inspector, self._task_of)
        waiter_for = partial(Waiter, engine, request, files, inspector, store, denials)
        self.backups = backups
        self.lock_files = files
        self.inspector = inspector
        self.claim_store = store
        self.renewer = renewer
        self.releaser = Releaser(engine, request, files, store, renewer, backups)
        self.acquirer = Acquirer(engine, request, store, waiter_for, renewer, self.releaser, backups, placement)
        self.unlocker = Unlocker(request, files, inspector, store, self.releaser)

    def _new_attribution(self, new_token: str | None) -> Origins:
        from runtime.changes.attribution import Attribution  # most locks find nothing changed

        return Attribution(self.engine, self._history, new_token)

    def _is_hooked_tool_call(self) -> bool:
        """Commands and the Python API can run bach. A request that cannot has come through MCP or a hook."""
        return not self._request.can_run_bach and self.roster.conversation_of(self._request.partner) is not None

    def _redraw_presence(self, name: str) -> None:
        with suppress(BachError):  # the lock has changed either way; the next command redraws
            self.presences.redraw(name)

    def _task_of(self, name: str, folder: str) -> str | None:
        with suppress(BachError):
            presence = self.presences.read(folder).get(name)
            if presence and presence.status == "ACTIVE" and presence.working_on:
                return presence.working_on
        return self.roster.task_of(name)
