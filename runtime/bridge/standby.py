"""The bridge's work on a PC that talks to no chat itself: its agents reach the chats through the torch's holder."""

import threading
from collections.abc import Callable, Sequence
from functools import partial

from loguru import logger

from runtime.bridge.config import BridgeConfig
from runtime.bridge.desk_watcher import DeskWatcher
from runtime.bridge.executor import Executor
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.router import Router
from runtime.bridge.work_period import END_SECONDS, WorkPeriod, join_threads, start_thread
from runtime.eventlog.engine import Engine
from runtime.partners.peer_status import Chat
from runtime.partners.peers import Peers
from runtime.service.runs import is_held_by_another_run_here
from statemachines.delivery import State


class StandbyWorkers:
    """The threads that route relayed messages, carry out their commands, and watch the desk.

    They fill the outbox as under the torch. The exchange lends that to the holder.
    """

    def __init__(self, engine: Engine, agents: LocalAgents, config: BridgeConfig) -> None:
        self._engine = engine
        self._config = config
        self._period = WorkPeriod()
        self._router = Router(engine, agents, config, self.wake, lambda words, _: self._complain(words))
        self._executor = Executor(engine, agents, config, self._router, self._period)
        self._watcher = DeskWatcher(engine, agents, config, self._holders_chats, lambda: None)
        self._awaited: list[threading.Thread] = []
        self._last_complaint = ""
        self._has_begun = False
        start_thread(self._begin)

    def note_arrival(self) -> None:
        self._router.has_relayed.set()

    def wake(self) -> None:
        self._executor.has_work.set()
        self._watcher.has_work.set()

    def end(self) -> None:
        """Waits a little for a command that is being carried out."""
        self._period.end()
        self.wake()
        self.note_arrival()
        join_threads(self._awaited, END_SECONDS)

    def _begin(self) -> None:
        while not (self._has_begun or self._period.is_over):
            self._period.attempt(self._inspect_and_start, self._complain)

    def _inspect_and_start(self) -> None:
        with self._engine.database:  # so that a tenure which follows at once finds this done, or not begun
            if not (self._period.is_over or is_held_by_another_run_here(self._engine)):
                self._router.inspect(self._period.id, None, State.RUNNING, State.EXECUTING, State.SENDING)
        self._has_begun = True
        self._awaited.append(start_thread(partial(self._repeat, self._executor.run_once)))
        start_thread(partial(self._repeat, self._router.route_relayed))
        start_thread(partial(self._repeat, self._watcher.run_once))

    def _repeat(self, run_once: Callable[[], None]) -> None:
        while not self._period.is_over:
            self._period.attempt(run_once, self._complain)

    def _holders_chats(self) -> Sequence[Chat] | None:
        holder = Peers(self._engine).holder()
        return holder.status.chats if holder and holder.status.tenure else None

    def _complain(self, words: str) -> None:
        if words != self._last_complaint:
            logger.warning("{}", self._config.without_tokens(words))
        self._last_complaint = words
