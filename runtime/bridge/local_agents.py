"""The agents on this PC and their locks, as far as a chat needs them. All of the bridge's use of the workspace."""

import threading
from contextlib import suppress
from dataclasses import dataclass

from loguru import logger

from runtime.eventlog.engine import Engine
from runtime.partners.roster import Colleague
from runtime.system.errors import BachError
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
        self._clock = engine.clock
        self._workspace = Workspace(engine.settings, lambda words: logger.warning("{}", words), engine=engine)
        self._sweeping = threading.Lock()
        self.mail = self._workspace.mail

    def online(self) -> list[Colleague]:
        return self._workspace.roster.online()

    def knows(self, name: str) -> bool:
        """Whether mail to this name has a reader, now or later."""
        return self._workspace.roster.knows(name)

    def locks(self) -> list[ListedLock]:
        now = self._clock.now()
        return [
            ListedLock(claim.target.path, claim.partner, claim.state == State.WAITING, max(0, now - claim.beat))
            for claim in self._workspace.claim_store.claims(State.LOCKED, State.WAITING)
        ]

    def sweep(self) -> None:
        """Cleans up after partners that have died. A project folder in trouble must not hold up mail."""
        with self._sweeping, suppress(BachError):
            self._workspace.sweep()
