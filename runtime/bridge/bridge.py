"""The bridge as the daemon's loop sees it. Without connectors it does nothing, and loads nothing."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from runtime.bridge.config import BridgeConfig
from runtime.bridge.cursors import Cursors
from runtime.bridge.tenure import TorchTenure
from runtime.eventlog.database import Database
from runtime.eventlog.engine import Engine
from runtime.eventlog.schema import SCHEMA
from runtime.system.clock import Mark
from runtime.torch.store import Store, StoreUnreachable

if TYPE_CHECKING:
    from runtime.bridge.local_agents import LocalAgents
    from runtime.bridge.workers import BridgeWorkers

NOTICE_SECONDS = 5.0
STOP_NOTICE_SECONDS = 2.0
"""With flushing and ending, less than the tray gives a daemon to stop."""


class Bridge:
    """Begins, pauses and ends the work on chats as the daemon gains, doubts and loses the torch."""

    def __init__(self, engine: Engine, store: Store, config: BridgeConfig, wake_loop: Callable[[], None]) -> None:
        self._engine = engine
        self._store = store
        self._config = config
        self._wake_loop = wake_loop
        self._workers: BridgeWorkers | None = None
        """Those of the last tenure stay, for its notice."""

    @property
    def is_started(self) -> bool:
        return self._tenure is not None

    @property
    def wants_beat(self) -> bool:
        return self._tenure is not None and self._tenure.wants_beat

    def start(self, last_holder: str | None) -> None:
        """Begins a tenure, or resumes one that is paused. `last_holder` is the PC that held the torch before."""
        if self._tenure:
            self._tenure.pause(False)
        elif self._config.connectors:
            from runtime.bridge.workers import BridgeWorkers

            tenure = TorchTenure(self._engine.clock, last_holder, self._wake_loop)
            self._workers = BridgeWorkers(self._workers_engine, self._agents.mail, self._agents, self._config, tenure)

    def pause(self) -> None:
        if self._tenure:
            self._tenure.pause(True)

    def extend(self, seconds: float) -> None:
        """Lets a running responder go on for this long."""
        if self._tenure:
            self._tenure.trust(seconds)

    def cursors(self) -> str | None:
        """The cursors for a heartbeat. None leaves those in the store as they are."""
        return self._tenure.offer() if self._tenure else None

    def confirm(self, looked: Mark, with_beat: bool) -> None:
        """A look has shown the torch to be this run's. The first of a tenure fetches the cursors, which can fail."""
        if tenure := self._tenure:
            if not tenure.has_cursors:
                tenure.adopt(Cursors.merged(self._store.cursors()))
            tenure.confirm(looked, with_beat)

    def abort(self) -> None:
        """Ends the tenure at once, as when the torch is lost."""
        if self._workers and self._tenure:
            self._workers.end()

    def finish(self) -> None:
        """Ends the tenure in good order, as when the daemon is stopped."""
        if self._workers and self._tenure:
            self._workers.flush()
            self._workers.end()
            headline = f"The daemon on {self._engine.settings.pc_name} has stopped."
            self.give_notice(headline, always=False, seconds=STOP_NOTICE_SECONDS)

    def give_notice(self, headline: str, always: bool, seconds: float = NOTICE_SECONDS) -> None:
        """Tells the chats what the last tenure leaves unanswered. With `always`, each `notify` hears the headline."""
        if self._workers:
            stored_cursors = None
            with suppress(StoreUnreachable):
                stored_cursors = self._store.cursors()
            self._workers.give_notice(headline, stored_cursors, always, seconds)

    @property
    def _tenure(self) -> TorchTenure | None:
        """The tenure that is not over yet, if there is one."""
        if self._workers is None or self._workers.tenure.is_over:
            return None
        return self._workers.tenure

    @cached_property
    def _workers_engine(self) -> Engine:
        """The threads' engine. It has a connection of its own, so that the loop never waits for a thread."""
        loop = self._engine
        database = Database(loop.settings.database, SCHEMA, may_create=False, is_durable=True)
        return Engine(loop.settings, loop.clock, actor=loop.actor, run=loop.run, database=database)

    @cached_property
    def _agents(self) -> LocalAgents:
        from runtime.bridge.local_agents import LocalAgents

        return LocalAgents(self._workers_engine)
