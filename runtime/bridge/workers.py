"""The threads of one tenure: three for each connector, and one each for commands, desk, relays and responder."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue

from loguru import logger

from runtime.bridge.choices import Choices
from runtime.bridge.config import BridgeConfig
from runtime.bridge.connector_session import ConnectorSession
from runtime.bridge.coverage import without_a_standby
from runtime.bridge.cursors import Cursors
from runtime.bridge.desk_watcher import DeskWatcher
from runtime.bridge.executor import Executor
from runtime.bridge.fetcher import Fetcher
from runtime.bridge.lending import Lending
from runtime.bridge.listener import Listener
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.memory import BridgeMemory
from runtime.bridge.notice import Notice, UnansweredMessage, find_unanswered, send_notices
from runtime.bridge.responder.responder import Responder
from runtime.bridge.router import Router
from runtime.bridge.sender import Sender
from runtime.bridge.tenure import FRESH_SECONDS, TorchTenure
from runtime.bridge.work_period import END_SECONDS, join_threads, start_thread
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries
from runtime.partners.peers import Peers
from runtime.system.errors import BachError
from statemachines.delivery import State


class BridgeWorkers:
    """Starts the threads of one tenure, keeps them running, ends them, and tells the chats of the hand-over.

    The daemon's loop calls it, and must not hang on a service or the database. So whatever may block runs in a
    thread, for which the loop waits only so long.
    """

    def __init__(self, engine: Engine, agents: LocalAgents, config: BridgeConfig, tenure: TorchTenure) -> None:
        self.tenure = tenure
        self._engine = engine
        self._deliveries = Deliveries(engine)
        self._mail = agents.mail
        self._config = config
        self._sessions = {options.name: ConnectorSession(engine, config, options) for options in config.connectors}
        self._router = Router(engine, agents, config, self._wake, self._complain)
        self._agents = agents
        self._executor = Executor(engine, agents, config, self._router, tenure)
        self._has_work = [self._executor.has_work, *(session.has_mail for session in self._sessions.values())]
        """What the threads that have a queue wait for."""
        self._awaited: list[threading.Thread] = []
        """The threads whose work would be lost or doubled if the daemon left in the middle of it."""
        self._has_begun = False
        start_thread(self._begin)

    def note_arrival(self) -> None:
        """Another PC has added to the inbox or the outbox."""
        self._router.has_relayed.set()
        self._wake_senders()

    def flush(self) -> None:
        """Takes in nothing more, and gives the responder and the outbox a moment to finish."""
        self.tenure.is_closing = True
        join_threads([start_thread(self._wait_until_idle)], FRESH_SECONDS)

    def end(self) -> None:
        """Ends the tenure, and waits a little for a send, a read that consumes, and the responder."""
        self.tenure.end()
        self._wake()
        self.note_arrival()
        join_threads(self._awaited, END_SECONDS)

    def give_notice(self, notice: Notice, stored_cursors: list[str] | None, seconds: float) -> None:
        """Tells the chats what stays unanswered, and whether another PC takes over, within `seconds`.

        `stored_cursors` are the cursors in the store after the tenure has ended, if they could be read.
        """
        deadline = time.monotonic() + seconds
        found: SimpleQueue[list[UnansweredMessage]] = SimpleQueue()
        alone: SimpleQueue[list[str]] = SimpleQueue()
        searches = [
            start_thread(lambda: alone.put(self._without_a_standby())),
            start_thread(lambda: found.put(self._find_unanswered(stored_cursors))),
        ]
        join_threads(searches, seconds / 2)
        unanswered = [] if found.empty() else found.get()
        without_standby = list(self._sessions) if alone.empty() else alone.get()
        threads = []
        for name, session in self._sessions.items():
            worded = notice.for_connector(has_no_standby=name in without_standby)
            threads.append(start_thread(partial(send_notices, session, self._deliveries, worded, unanswered)))
        join_threads(threads, deadline - time.monotonic())

    def _wait_until_idle(self) -> None:
        unfinished = (State.RUNNING, State.EXECUTING, State.PENDING, State.SENDING)
        with suppress(BachError):
            while self.tenure.may_act and self._deliveries.in_state(*unfinished, limit=1):
                self.tenure.sleep(0.02)

    def _without_a_standby(self) -> list[str]:
        try:
            return without_a_standby(self._engine, self._sessions)
        except BachError:
            return list(self._sessions)

    def _find_unanswered(self, stored_cursors: list[str] | None) -> list[UnansweredMessage]:
        tenure_id = self.tenure.id
        try:
            if stored_cursors is not None:
                own = [each for each in self._deliveries.in_state(State.RECEIVED) if each.facts["shift"] == tenure_id]
                self._router.look_up(own, Cursors.merged(stored_cursors))
            self._router.route()
            self._router.gathering.report_poll(None, tenure_is_over=True)
            self._router.route()
            return find_unanswered(self._deliveries, self._mail, tenure_id, self._engine.settings.pc_name)
        except BachError:
            return []  # the next tenure reports them

    def _begin(self) -> None:
        while not self._has_begun and self.tenure.wait_for_torch():
            self._attempt(self._take_over_and_start, None)

    def _take_over_and_start(self) -> None:
        marks = [BridgeMemory(self._engine.database).recall_marks()]
        marks += [peer.status.marks for peer in Peers(self._engine).known()]
        self.tenure.change_cursors(lambda cursors: Cursors.merged([cursors.text, *marks]), wait=False)
        self._router.take_over(self.tenure)
        Lending(self._engine, self._mail).return_old_copies(self.tenure.id)
        self._has_begun = True
        for name, session in self._sessions.items():
            sender = Sender(self._engine, self._mail, session, self.tenure)
            self._start_worker(sender.run_once, name, is_awaited=True)
            if advice := session.options.advice:
                session.complain(advice)
            if not session.options.is_send_only:
                listener = Listener(self._engine, self._router, session, self.tenure)
                self._start_worker(listener.run_once, name, is_awaited=session.connector.reading_consumes)
                fetcher = Fetcher(self._engine, self._router, session, self.tenure)
                self._has_work.append(fetcher.has_work)
                self._start_worker(fetcher.run_once, name, is_awaited=False)
        self._start_worker(self._executor.run_once, None, is_awaited=True)
        watcher = DeskWatcher(self._engine, self._agents, self._config, lambda: self._config.chats, self._wake_senders)
        self._has_work.append(watcher.has_work)
        self._start_worker(partial(self._watch_desk, watcher), None, is_awaited=False)
        self._start_worker(self._router.route_relayed, None, is_awaited=False)
        if self._config.responder:
            responder = Responder(self._engine, self._agents, self._config, self._router, self._sessions, self.tenure)
            self._has_work.append(responder.has_work)
            self._start_worker(responder.run_once, None, is_awaited=True)

    def _watch_desk(self, watcher: DeskWatcher) -> None:
        """Also has the person's choices travel with the torch."""
        choices = Choices(self._engine.database)
        if choices.added_to(self.tenure.cursors) != self.tenure.cursors:
            self.tenure.change_cursors(choices.added_to, wait=True)
        watcher.run_once()

    def _start_worker(self, run_once: Callable[[], None], connector: str | None, is_awaited: bool) -> None:
        def repeat() -> None:
            while self.tenure.wait_for_torch():
                self._attempt(run_once, connector)

        thread = start_thread(repeat)
        if is_awaited:
            self._awaited.append(thread)

    def _attempt(self, work: Callable[[], None], connector: str | None) -> None:
        self.tenure.attempt(work, lambda words: self._complain(words, connector))

    def _complain(self, words: str, connector: str | None) -> None:
        """Shows the words in the status of this connector, or with None of all."""
        sessions = [session for name, session in self._sessions.items() if connector in (None, name)]
        for session in sessions:
            session.complain(words)
        if not sessions:
            logger.warning("{}", self._config.without_tokens(words))

    def _wake_senders(self) -> None:
        for session in self._sessions.values():
            session.has_mail.set()

    def _wake(self) -> None:
        for event in self._has_work:
            event.set()
