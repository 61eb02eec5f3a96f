"""The threads of one shift: a listener and a sender for each connector, and one for the responder."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from loguru import logger

from runtime.bridge.config import BridgeConfig
from runtime.bridge.connector_session import ConnectorSession
from runtime.bridge.cursors import Cursors
from runtime.bridge.listener import Listener
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.notice import UnansweredMessage, loose_ends, send_notices
from runtime.bridge.responder.responder import Responder
from runtime.bridge.router import Router
from runtime.bridge.sender import Sender
from runtime.bridge.tenure import FRESH_SECONDS, TorchTenure
from runtime.eventlog.engine import Engine
from runtime.partners.mail import Mail
from runtime.system.errors import BachError

END_SECONDS = 2.5


class BridgeWorkers:
    def __init__(
        self, engine: Engine, mail: Mail, agents: LocalAgents, plan: BridgeConfig, tenure: TorchTenure
    ) -> None:
        self.tenure = tenure
        self._mail = mail
        self._plan = plan
        self._lines = {options.name: ConnectorSession(options, plan, engine) for options in plan.connectors}
        self._router = Router(engine, mail, agents, plan, self._wake, lambda name, words: self._complain(words, name))
        self._responder = Responder(engine, plan, tenure, self._router, self._lines)
        self._waited_for: list[threading.Thread] = []
        self._has_begun = False
        _start(partial(self._keep, self._begin, None, lambda: self._has_begun))

    def flush(self) -> None:
        """Takes in nothing more, and gives the responder and the outbox a moment to finish."""
        self.tenure.is_closing = True

        def wait() -> None:
            with suppress(BachError):
                while self.tenure.may_act and self._router.deliveries.in_state(
                    "running", "pending", "sending", limit=1
                ):
                    self.tenure.sleep(0.02)

        _join([_start(wait)], FRESH_SECONDS)

    def end(self) -> None:
        """Waits a little for what would otherwise be lost or doubled: a send, a consuming read, the responder."""
        self.tenure.end()
        self._wake()
        _join(self._waited_for, END_SECONDS)

    def give_notice(self, headline: str, copies: list[str] | None, always: bool, seconds: float) -> None:
        """`copies` are the cursors in the store after the shift has ended, if they could be read."""
        ends: list[UnansweredMessage] = []
        deliveries, deadline = self._router.deliveries, time.monotonic() + seconds

        def gather() -> None:
            with suppress(BachError):  # the next shift reports them
                if copies is not None:
                    own = [each for each in deliveries.in_state("received") if each.facts["shift"] == self.tenure.token]
                    self._router.look_up(own, Cursors.merged(copies))
                self._router.route()
                ends.extend(loose_ends(deliveries, self._mail, self.tenure.token))

        _join([_start(gather)], seconds / 2)
        notices = [partial(send_notices, line, deliveries, headline, [*ends], always) for line in self._lines.values()]
        _join([*map(_start, notices)], deadline - time.monotonic())

    def _begin(self) -> None:
        own_marks = self._router.memory.recall("marks") or ""
        self.tenure.change_cursors(lambda cursors: Cursors.merged([cursors.text, own_marks]), wait=False)
        self._router.take_over(self.tenure)
        self._has_begun = True
        for name, line in self._lines.items():
            self._employ(Sender(line, self.tenure, self._router.deliveries, self._mail).round, name, waited_for=True)
            if advice := line.options.advice:
                line.complain(advice)
            if not line.options.is_deaf:
                self._employ(Listener(line, self.tenure, self._router).round, name, line.connector.reading_consumes)
        if self._plan.responder:
            self._employ(self._responder.round, None, waited_for=True)

    def _employ(self, one_round: Callable[[], None], connector: str | None, waited_for: bool) -> None:
        thread = _start(partial(self._keep, one_round, connector))
        self._waited_for += [thread] * waited_for

    def _keep(
        self, one_round: Callable[[], None], connector: str | None, is_done: Callable[[], bool] = lambda: False
    ) -> None:
        """No failure ends a thread: a bridge that has gone deaf is worse than one that complains."""
        while not is_done() and self.tenure.wait_for_torch():
            try:
                one_round()
            except Exception as error:
                self._complain(str(getattr(error, "cause", None) or f"The bridge failed: {error!r}."), connector)
                self.tenure.sleep(1)

    def _complain(self, words: str, connector: str | None) -> None:
        lines = [line for name, line in self._lines.items() if connector in (None, name)]
        for line in lines:
            line.complain(words)
        if not lines:
            logger.warning("{}", self._plan.without_tokens(words))

    def _wake(self) -> None:
        self._responder.has_work.set()
        for line in self._lines.values():
            line.has_mail.set()


def _start(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name="bach-bridge", daemon=True)
    thread.start()
    return thread


def _join(threads: Iterable[threading.Thread], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for thread in list(threads):
        thread.join(max(0.0, deadline - time.monotonic()))
