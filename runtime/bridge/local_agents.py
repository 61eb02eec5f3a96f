"""The agents on this PC and their locks, as far as a chat needs them. All of the bridge's use of the workspace."""

import threading
from contextlib import suppress
from dataclasses import dataclass

from loguru import logger

from runtime.eventlog.engine import Engine
from runtime.partners.mail import Mail
from runtime.partners.request import request_of_this_process
from runtime.partners.roster import Colleague, Roster
from runtime.system.errors import BachError
from runtime.workspace import locking, sessions
from runtime.workspace.workspace import Workspace
from statemachines.lock import State


@dataclass(frozen=True)
class ListedLock:
    """A lock that a partner holds or waits for, as `/locks` shows it."""

    path: str
    partner: str
    is_waiting: bool
    age: float
    """Seconds since it was taken or renewed."""


class LocalAgents:
    """Tells who works on this PC, and what they have locked.

    It must use the `Database` of the engine that it is given: the router asks it in the middle of a transaction.
    """

    def __init__(self, engine: Engine) -> None:
        self._workspace = Workspace(engine)
        request = request_of_this_process(lambda words: logger.warning("{}", words))
        self._request = request.speaking_for(engine.actor or "")
        self._sweeping = threading.Lock()
        self.mail = Mail(engine, Roster(engine))

    def online(self) -> list[Colleague]:
        return sessions.online(self._workspace, self._request)

    def knows(self, name: str) -> bool:
        """Whether mail to this name has a reader, now or later."""
        return sessions.is_known(self._workspace, self._request, name)

    def locks(self) -> list[ListedLock]:
        """From the database alone, since no project folder may be touched in a transaction."""
        now = self._workspace.clock.now()
        return [
            ListedLock(claim.target.path, claim.partner, claim.state == State.WAITING, max(0, now - claim.beat))
            for claim in locking.recorded_claims(self._workspace, self._request)
        ]

    def sweep(self) -> None:
        """Cleans up after partners that have died. A project folder in trouble must not hold up mail."""
        with self._sweeping, suppress(BachError):
            sessions.sweep(self._workspace, self._request)
