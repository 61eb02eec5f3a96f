"""The bridge as the daemon's loop sees it. Without connectors it does nothing, and loads nothing."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from runtime.bridge.config import BridgeConfig
from runtime.bridge.cursors import Cursors
from runtime.bridge.tenure import TorchTenure
from runtime.eventlog.engine import Engine
from runtime.service.loop import engine_for_threads
from runtime.system.clock import Mark
from runtime.torch.store import Store, StoreUnreachable

if TYPE_CHECKING:
    from runtime.bridge.local_agents import LocalAgents
    from runtime.bridge.standby import StandbyWorkers
    from runtime.bridge.workers import BridgeWorkers

NOTICE_SECONDS = 5.0
STOP_NOTICE_SECONDS = 2.0
"""With flushing and ending, less than the tray gives a daemon to stop."""


class Bridge:
    """Begins, pauses and ends the work on chats as the daemon gains, doubts and loses the torch.

    If the daemon `exchanges` mail with other PCs, it also works while it stands by, or has no connector.
    """

    def __init__(
        self, engine: Engine, store: Store, config: BridgeConfig, wake_loop: Callable[[], None], exchanges: bool
    ) -> None:
        self._exchanges = exchanges
        self._standby: StandbyWorkers | None = None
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

    @property
    def tenure_id(self) -> str | None:
        tenure = self._tenure
        return tenure.id if tenure else None

    def stand_by(self) -> None:
        if self._exchanges and self._standby is None:
            from runtime.bridge.standby import StandbyWorkers

            self._standby = StandbyWorkers(self._workers_engine, self._agents, self._config)

    def note_arrival(self) -> None:
        """Another PC has added to the inbox or the outbox. Any thread may call this."""
        if workers := self._standby or self._workers:
            workers.note_arrival()

    def start(self, last_holder: str | None) -> None:
        """Begins a tenure, or resumes one that is paused. `last_holder` is the PC that held the torch before."""
        if self._tenure:
            self._tenure.pause(False)
        elif self._config.connectors:
            from runtime.bridge.workers import BridgeWorkers

            self._end_standby()
            tenure = TorchTenure(self._engine.clock, last_holder, self._wake_loop)
            self._workers = BridgeWorkers(self._workers_engine, self._agents, self._config, tenure)
        else:
            self.stand_by()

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
        self._end_standby()
        if self._workers and self._tenure:
            self._workers.end()

    def finish(self) -> None:
        """Ends the tenure in good order, as when the daemon is stopped."""
        self._end_standby()
        if self._workers and self._tenure:
            self._workers.flush()
            self._workers.end()
            headline = f"The daemon on {self._engine.settings.pc_name} has stopped."
            self.give_notice(headline, is_leaving=True, seconds=STOP_NOTICE_SECONDS)

    def give_notice(
        self, headline: str, always: bool = False, is_leaving: bool = False, seconds: float = NOTICE_SECONDS
    ) -> None:
        """Tells the chats what the last tenure leaves unanswered. See `Notice` for who hears the headline."""
        if self._workers:
            from runtime.bridge.notice import Notice

            stored_cursors = None
            with suppress(StoreUnreachable):
                stored_cursors = self._store.cursors()
            self._workers.give_notice(Notice(headline, always, is_leaving), stored_cursors, seconds)

    def _end_standby(self) -> None:
        standby, self._standby = self._standby, None
        if standby:
            standby.end()

    @property
    def _tenure(self) -> TorchTenure | None:
        """The tenure that is not over yet, if there is one."""
        if self._workers is None or self._workers.tenure.is_over:
            return None
        return self._workers.tenure

    @cached_property
    def _workers_engine(self) -> Engine:
        return engine_for_threads(self._engine)

    @cached_property
    def _agents(self) -> LocalAgents:
        from runtime.bridge.local_agents import LocalAgents

        return LocalAgents(self._workers_engine)
