"""The drivers of one tenure in this process, on a clock that the test moves."""

import os
import sys
import threading
from concurrent.futures import Future, wait

import pytest

from runtime.bridge.config import BridgeConfig, ResponderOptions
from runtime.bridge.connector_session import ConnectorSession
from runtime.bridge.connectors.connector import Batch, Connector, Incoming
from runtime.bridge.listener import Listener
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.responder.responder import Responder
from runtime.bridge.router import Router
from runtime.bridge.sender import Sender
from runtime.bridge.tenure import FRESH_SECONDS, TorchTenure
from runtime.config.connectors import ConnectorOptions
from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries
from runtime.system.clock import Clock

MESSAGE = Incoming("key", "chat", "reference", ("111",), "text")


class StillClock(Clock):
    """`slept` moves the wall clock alone, as a laptop's sleep does."""

    passed = slept = 0

    def now(self):
        return 1_800_000_000 + self.passed + self.slept

    def monotonic(self):
        return self.passed


def begin(work, *arguments):
    """Runs the work in a thread, and returns its future outcome."""
    outcome = Future()
    threading.Thread(target=lambda: outcome.set_result(work(*arguments)), daemon=True).start()
    return outcome


def still_waits(outcome):
    return not wait([outcome], 0.05).done


class Recorder(Connector):
    """Notes its calls. A poll runs `during_poll`, and brings `batch`. A send raises the next of `send_errors`."""

    text_limit = 1000

    def __init__(self, options):
        super().__init__(options)
        self.calls = []
        self.batch = Batch([MESSAGE])
        self.during_poll = lambda: None
        self.send_errors = []

    def check(self):
        return "recorder"

    def poll(self, marks):
        self.calls.append("poll")
        self.during_poll()
        return self.batch

    def acknowledge(self, batch):
        self.calls.append("acknowledge")

    def send(self, message):
        self.calls.append("send")
        if self.send_errors:
            raise self.send_errors.pop(0)

    def show_typing(self, chat):
        self.calls.append("typing")


class Holder:
    """The parts of a tenure on a real database. The test runs their rounds, and stands in for the daemon's loop."""

    def __init__(self):
        self.clock = StillClock()
        self.engine = Engine(load_settings(), self.clock)
        self.agents = LocalAgents(self.engine)
        self.mail = self.agents.mail
        self.beats = 0
        self.on_wake = self.beat
        self.tenure = TorchTenure(self.clock, None, lambda: self.on_wake())
        self.tenure.sleep = lambda _: None
        self.look()
        options = ConnectorOptions("telegram", "http://127.0.0.1:1", 1, allow=("111",))
        config = self.config = BridgeConfig(
            (options,), ResponderOptions((sys.executable,), os.getcwd(), None, False, 1)
        )
        self.session = ConnectorSession(self.engine, config, options)
        self.connector = self.session.connector = Recorder(options)
        self.router = Router(self.engine, self.agents, config, lambda: None, print)
        self.router.take_over(self.tenure)
        self.deliveries = Deliveries(self.engine)
        self.listener = Listener(self.engine, self.router, self.session, self.tenure)
        self.sender = Sender(self.engine, self.mail, self.session, self.tenure)
        self.responder = Responder(
            self.engine, self.agents, config, self.router, {"telegram": self.session}, self.tenure
        )

    def look(self):
        self.tenure.confirm(self.clock.mark(), with_beat=False)

    def beat(self):
        self.beats += 1
        self.tenure.offer()
        self.tenure.confirm(self.clock.mark(), with_beat=True)

    def freeze(self):
        self.clock.passed += FRESH_SECONDS

    def close(self):
        self.tenure.is_closing = True

    def state(self):
        delivery = self.deliveries.get(1)
        return delivery and delivery.state


@pytest.fixture
def holder():
    holder = Holder()
    yield holder
    holder.tenure.end()
    holder.engine.database.close()
