"""Each place where a thread of the bridge asks the shift, with the torch put in doubt at just that moment."""

import os
import sys
import threading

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
from runtime.bridge.workers import BridgeWorkers
from runtime.config.connectors import Options
from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from tests.bridge.service import connector_for
from tests.bridge.test_tenure import StillClock, begin, still_waits
from tests.world import until

MESSAGE = Incoming("key", "chat", "reference", ("111",), "text")


class Recorder(Connector):
    """Notes its calls. A poll runs `during_poll`, and brings `batch`."""

    text_limit = 1000

    def __init__(self, options):
        super().__init__(options)
        self.calls = []
        self.batch = Batch([MESSAGE])
        self.during_poll = lambda: None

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

    def show_typing(self, chat):
        self.calls.append("typing")


class Holder:
    """The parts of a shift on a real database. The test runs their rounds, and stands in for the daemon's loop."""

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
        options = Options("telegram", "http://127.0.0.1:1", 1, allow=("111",))
        plan = BridgeConfig((options,), ResponderOptions((sys.executable,), os.getcwd(), None, False, 1))
        self.line = ConnectorSession(options, plan, self.engine)
        self.connector = self.line.connector = Recorder(options)
        self.router = Router(self.engine, self.mail, self.agents, plan, lambda: None, print)
        self.router.take_over(self.tenure)
        self.deliveries = self.router.deliveries
        self.listener = Listener(self.line, self.tenure, self.router)
        self.sender = Sender(self.line, self.tenure, self.deliveries, self.mail)
        self.responder = Responder(self.engine, plan, self.tenure, self.router, {"telegram": self.line})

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


def test_a_message_is_acknowledged_after_one_heartbeat(holder):
    holder.listener.round()
    assert (holder.connector.calls, holder.beats, holder.state()) == (["poll", "acknowledge"], 1, "queued")


@pytest.mark.parametrize("doubt", [Holder.freeze, Holder.close])
def test_nothing_is_polled_on_an_old_look_or_while_closing(holder, doubt):
    doubt(holder)
    holder.listener.round()
    assert holder.connector.calls == []


@pytest.mark.parametrize(("consumes", "state"), [(False, None), (True, "queued")])
def test_a_poll_that_outlasts_the_look_is_kept_only_if_the_service_has_forgotten_it(holder, consumes, state):
    holder.connector.reading_consumes = consumes
    holder.connector.during_poll = holder.freeze
    holder.listener.round()
    assert holder.state() == state


def test_a_batch_that_no_heartbeat_carried_is_neither_acknowledged_nor_handled(holder):
    holder.on_wake = holder.tenure.end
    holder.listener.round()
    assert (holder.connector.calls, holder.state()) == (["poll"], "received")


def test_a_batch_is_handled_but_not_acknowledged_if_its_heartbeat_is_old(holder):
    holder.on_wake = lambda: (holder.beat(), holder.freeze())
    holder.listener.round()
    assert (holder.connector.calls, holder.state()) == (["poll"], "queued")


def test_of_empty_batches_only_the_one_with_the_first_mark_waits_for_a_heartbeat(holder):
    beats = []
    for marks in ({}, {"offset": 1}, {"offset": 2}, {}):
        holder.connector.batch = Batch([], marks)
        holder.listener.round()
        beats.append(holder.beats)
    assert beats == [0, 1, 1, 1]


def test_a_send_waits_for_a_fresh_look_and_that_is_no_failure(holder):
    holder.deliveries.hand_in("telegram", "chat", "text")
    holder.freeze()
    holder.sender.round()
    facts = holder.deliveries.get(1).facts
    assert (holder.connector.calls, holder.state(), facts["failures"], facts["unknown"]) == ([], "waiting", 0, False)
    assert not holder.line.health.health.trouble
    holder.clock.passed += 1
    holder.look()
    holder.sender.round()
    assert (holder.connector.calls, holder.state()) == (["send"], "sent")


def test_no_responder_starts_while_closing(holder, monkeypatch):
    monkeypatch.setattr("runtime.bridge.responder.responder.IDLE_SECONDS", 0)
    holder.listener.round()
    holder.close()
    holder.responder.round()
    assert holder.state() == "queued"


@pytest.mark.parametrize(("is_over", "state"), [(False, "reported"), (True, "running")])
def test_a_run_that_is_cut_off_is_reported_unless_that_is_left_to_the_notice(holder, monkeypatch, is_over, state):
    monkeypatch.setattr(
        "runtime.bridge.responder.responder.run_responder", lambda *_: holder.tenure.end() if is_over else None
    )
    monkeypatch.setattr("runtime.bridge.responder.responder.conversation_key", lambda *_: "key")
    holder.listener.round()
    holder.responder.round()
    assert holder.state() == state


@pytest.mark.parametrize(("age", "calls"), [(0, ["typing"]), (FRESH_SECONDS, [])])
def test_typing_is_shown_only_on_a_fresh_look(holder, age, calls):
    done = threading.Event()
    done.wait = lambda _: done.set()
    holder.clock.passed += age
    holder.responder._show_typing(holder.line, "chat", done)
    assert holder.connector.calls == calls


def test_the_threads_begin_only_after_a_look_at_the_torch(holder, telegram):
    tenure = TorchTenure(holder.clock, None, lambda: None)
    holder.deliveries.hand_in("telegram", "111", "text")
    workers = BridgeWorkers(
        holder.engine, holder.mail, holder.agents, BridgeConfig((connector_for(telegram).options,)), tenure
    )
    assert still_waits(begin(until, lambda: holder.state() != "pending" or telegram.calls))
    tenure.confirm(holder.clock.mark(), with_beat=False)
    until(lambda: telegram.sent)
    workers.end()


@pytest.mark.parametrize(
    ("has_mail", "age", "waits"), [(True, 0, True), (True, FRESH_SECONDS, False), (False, 0, False)]
)
def test_a_stop_waits_for_the_outbox_only_while_it_may_be_sent(holder, has_mail, age, waits):
    if has_mail:
        holder.deliveries.hand_in("telegram", "chat", "text")
    holder.clock.passed += age
    pauses = []
    holder.tenure.sleep = lambda seconds: (pauses.append(seconds), holder.freeze())
    workers = BridgeWorkers(holder.engine, holder.mail, holder.agents, BridgeConfig(), holder.tenure)
    workers.flush()
    workers.end()
    assert (holder.tenure.is_closing, bool(pauses)) == (True, waits)
