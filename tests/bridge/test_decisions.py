"""What the delivery machine decides for the sender and the listener, from the plain facts that they report."""

import pytest

from runtime.bridge.connectors.connector import WAIT_LIMIT, ConnectorError
from runtime.bridge.sender import TRIES
from statemachines.delivery import DELIVERY
from tests.bridge.holder import MESSAGE


@pytest.fixture(autouse=True)
def no_idle_waiting(monkeypatch):
    monkeypatch.setattr("runtime.bridge.sender.LOOK_SECONDS", 0)


def send_after(holder, seconds):
    holder.clock.passed += seconds
    holder.look()
    holder.sender.run_once()


def test_a_request_to_wait_uses_up_none_of_the_tries(holder):
    holder.deliveries.hand_in("telegram", "chat", "text")
    holder.connector.send_errors = [ConnectorError("500"), ConnectorError("429", retry_after=5)] * TRIES
    states = []
    for _ in range(2 * TRIES - 1):
        send_after(holder, 60)
        states.append(holder.state())
    assert states == ["waiting"] * (2 * TRIES - 2) + ["dead"]


@pytest.mark.parametrize("unknown", [False, True])
@pytest.mark.parametrize(("retry_after", "pause"), [(0, 1), (30, 30)])
def test_nothing_is_sent_or_recorded_until_the_pause_is_over(holder, unknown, retry_after, pause):
    holder.deliveries.hand_in("telegram", "chat", "text")
    holder.connector.send_errors = [ConnectorError("no", unknown=unknown, retry_after=retry_after)]
    send_after(holder, 0)
    waiting = holder.deliveries.get(1)
    send_after(holder, pause - 0.25)
    assert (holder.connector.calls, holder.deliveries.get(1)) == (["send"], waiting)
    send_after(holder, 0.25)
    assert holder.state() == "sent"


def test_a_clock_that_was_set_back_does_not_hold_up_the_outbox(holder):
    holder.deliveries.hand_in("telegram", "chat", "text")
    holder.connector.send_errors = [ConnectorError("500")]
    send_after(holder, 0)
    holder.clock.slept = -WAIT_LIMIT
    send_after(holder, 0)
    assert holder.state() == "sent"


def test_a_chat_that_waits_holds_up_its_own_messages_and_no_others(holder):
    for chat in ("slow", "slow", "quick"):
        holder.deliveries.hand_in("telegram", chat, "text")
    holder.connector.send_errors = [ConnectorError("500")]
    for _ in range(3):
        send_after(holder, 0)
    assert [holder.deliveries.get(number).state for number in (1, 2, 3)] == ["waiting", "pending", "sent"]


@pytest.mark.parametrize(("is_stored", "state"), [(False, None), (True, "received")])
def test_a_message_that_another_pc_has_taken_is_only_acknowledged(holder, is_stored, state):
    if is_stored:
        holder.deliveries.take_in("telegram", MESSAGE, {"shift": "earlier", "consumed": False})
    holder.tenure.adopt(holder.tenure.cursors.taking("telegram", "other", [MESSAGE.key]))
    holder.listener.run_once()
    assert (holder.connector.calls, holder.beats, holder.state()) == (["poll", "acknowledge"], 0, state)
    assert len(holder.engine.database.rows("SELECT id FROM deliveries")) == (1 if is_stored else 0)


@pytest.mark.parametrize(("failures", "dest"), [(19, "waiting"), (20, "dead")])
def test_a_failure_with_the_facts_of_release_0_1_is_decided_as_it_was(failures, dest):
    facts = {"lasting": False, "retry_after": 0, "failures": failures, "tries": 20}
    assert DELIVERY.decide("sending", "send_failed", facts).edge.dest == dest
