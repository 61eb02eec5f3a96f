"""Each place where a thread of the bridge asks the tenure, with the torch put in doubt at just that moment."""

import threading
import time

import pytest

from runtime.bridge.config import BridgeConfig
from runtime.bridge.connectors.connector import Batch
from runtime.bridge.responder.progress import Progress
from runtime.bridge.tenure import FRESH_SECONDS, TorchTenure
from runtime.bridge.workers import BridgeWorkers
from tests.bridge.holder import Holder, begin, still_waits
from tests.bridge.service import connector_for
from tests.world import until


def test_a_message_is_acknowledged_after_one_heartbeat(holder):
    holder.listener.run_once()
    assert (holder.connector.calls, holder.beats, holder.state()) == (["poll", "acknowledge"], 1, "queued")


@pytest.mark.parametrize("doubt", [Holder.freeze, Holder.close])
def test_nothing_is_polled_on_an_old_look_or_while_closing(holder, doubt):
    doubt(holder)
    holder.listener.run_once()
    assert holder.connector.calls == []


@pytest.mark.parametrize(("consumes", "state"), [(False, None), (True, "queued")])
def test_a_poll_that_outlasts_the_look_is_kept_only_if_the_service_has_forgotten_it(holder, consumes, state):
    holder.connector.reading_consumes = consumes
    holder.connector.during_poll = holder.freeze
    holder.listener.run_once()
    assert holder.state() == state


def test_a_batch_that_no_heartbeat_carried_is_neither_acknowledged_nor_handled(holder):
    holder.on_wake = holder.tenure.end
    holder.listener.run_once()
    assert (holder.connector.calls, holder.state()) == (["poll"], "received")


def test_a_batch_is_handled_but_not_acknowledged_if_its_heartbeat_is_old(holder):
    holder.on_wake = lambda: (holder.beat(), holder.freeze())
    holder.listener.run_once()
    assert (holder.connector.calls, holder.state()) == (["poll"], "queued")


def test_of_empty_batches_only_the_one_with_the_first_mark_waits_for_a_heartbeat(holder):
    beats = []
    for marks in ({}, {"offset": 1}, {"offset": 2}, {}):
        holder.connector.batch = Batch([], marks)
        holder.listener.run_once()
        beats.append(holder.beats)
    assert beats == [0, 1, 1, 1]


def test_a_send_waits_for_a_fresh_look_and_that_is_no_failure(holder):
    holder.deliveries.hand_in("telegram", "chat", "text")
    holder.freeze()
    holder.sender.run_once()
    facts = holder.deliveries.get(1).facts
    assert (holder.connector.calls, holder.state(), facts["failures"], facts["unknown"]) == ([], "waiting", 0, False)
    assert not holder.session.health_file.health.trouble
    holder.clock.passed += 1
    holder.look()
    holder.sender.run_once()
    assert (holder.connector.calls, holder.state()) == (["send"], "sent")


def test_no_responder_starts_while_closing(holder, monkeypatch):
    monkeypatch.setattr("runtime.bridge.responder.responder.IDLE_SECONDS", 0)
    holder.listener.run_once()
    holder.close()
    holder.responder.run_once()
    assert holder.state() == "queued"


@pytest.mark.parametrize(("is_over", "state"), [(False, "reported"), (True, "running")])
def test_a_run_that_is_cut_off_is_reported_unless_that_is_left_to_the_notice(holder, monkeypatch, is_over, state):
    monkeypatch.setattr(
        "runtime.bridge.responder.responder.run_responder", lambda *_: holder.tenure.end() if is_over else None
    )
    holder.listener.run_once()
    holder.responder.run_once()
    assert holder.state() == state


@pytest.mark.parametrize(("age", "calls"), [(0, ["typing"]), (FRESH_SECONDS, [])])
def test_typing_is_shown_only_on_a_fresh_look(holder, age, calls):
    holder.clock.passed += age
    before = set(threading.enumerate())
    progress = Progress(holder.engine, holder.config.responder, holder.session, holder.tenure, "chat")
    time.sleep(0.2)
    progress.close()
    until(lambda: set(threading.enumerate()) <= before)
    assert holder.connector.calls == calls


def test_the_threads_begin_only_after_a_look_at_the_torch(holder, telegram):
    tenure = TorchTenure(holder.clock, None, lambda: None)
    holder.deliveries.hand_in("telegram", "111", "text")
    workers = BridgeWorkers(holder.engine, holder.agents, BridgeConfig((connector_for(telegram).options,)), tenure)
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
    workers = BridgeWorkers(holder.engine, holder.agents, BridgeConfig(), holder.tenure)
    workers.flush()
    workers.end()
    assert (holder.tenure.is_closing, bool(pauses)) == (True, waits)
