"""The tenure's rules, on a clock that only the test moves."""

import threading

import pytest

from runtime.bridge.tenure import TorchTenure
from runtime.system.errors import DatabaseUnavailable
from tests.bridge.holder import StillClock, begin, still_waits


@pytest.fixture
def clock():
    return StillClock()


@pytest.fixture
def woken():
    return threading.Semaphore(0)


@pytest.fixture
def tenure(clock, woken):
    tenure = TorchTenure(clock, None, woken.release)
    yield tenure
    tenure.end()


def mark(number):
    return lambda cursors: cursors.advanced("telegram", {"offset": number})


def test_a_new_tenure_may_do_nothing_and_asks_for_nothing(tenure):
    assert (tenure.may_act, tenure.is_over, tenure.is_closing, tenure.wants_beat) == (False, False, False, False)
    assert (tenure.trusted_seconds, tenure.offer()) == (0, None)


@pytest.mark.parametrize("how", ["passed", "slept"])
@pytest.mark.parametrize(("seconds", "may_act"), [(0, True), (1.99, True), (2, False), (3600, False)])
def test_a_look_at_the_torch_counts_for_two_seconds(tenure, clock, how, seconds, may_act):
    tenure.confirm(clock.mark(), with_beat=False)
    setattr(clock, how, seconds)
    assert tenure.may_act == may_act


def test_a_look_is_as_old_as_its_question_and_not_as_its_answer(tenure, clock):
    asked = clock.mark()
    clock.passed = 5
    tenure.confirm(asked, with_beat=True)
    assert not tenure.may_act


def test_a_fresh_look_does_not_count_in_a_pause_or_after_the_end(tenure, clock):
    tenure.confirm(clock.mark(), with_beat=True)
    tenure.pause(True)
    assert not tenure.may_act
    tenure.pause(False)
    assert tenure.may_act
    tenure.end()
    assert not tenure.may_act


@pytest.mark.parametrize("event", ["look", "resume", "end"])
def test_a_thread_waits_for_the_torch_or_the_end(tenure, clock, event):
    if event == "resume":
        tenure.confirm(clock.mark(), with_beat=False)
        tenure.pause(True)
    waiting = begin(tenure.wait_for_torch)
    assert still_waits(waiting)
    match event:
        case "look":
            tenure.confirm(clock.mark(), with_beat=False)
        case "resume":
            tenure.pause(False)
        case "end":
            tenure.end()
    assert waiting.result(5) == (event != "end")


def test_trust_runs_down_and_past_zero(tenure, clock):
    clock.passed = 100
    tenure.trust(10)
    clock.passed = 103
    assert tenure.trusted_seconds == 7
    clock.passed = 112
    assert tenure.trusted_seconds == -2


def test_a_change_that_need_not_wait_goes_with_the_next_heartbeat(tenure, woken):
    tenure.has_cursors = True
    assert begin(tenure.change_cursors, mark(7), False).result(5)
    assert (tenure.wants_beat, woken.acquire(blocking=False)) == (False, False)
    assert '"telegram/offset": 7' in tenure.offer()


def test_only_a_heartbeat_that_was_sent_after_a_change_carries_it(tenure, clock, woken):
    for number in range(3):
        tenure.offer()
        change = begin(tenure.change_cursors, mark(number), True)
        assert woken.acquire(timeout=5)
        tenure.confirm(clock.mark(), with_beat=True)
        tenure.offer()
        tenure.confirm(clock.mark(), with_beat=False)
        assert tenure.wants_beat
        assert still_waits(change)
        tenure.confirm(clock.mark(), with_beat=True)
        assert change.result(5)
        assert not tenure.wants_beat


def test_one_heartbeat_carries_the_changes_of_all_threads(tenure, clock, woken):
    changes = [begin(tenure.change_cursors, mark(number), True) for number in range(3)]
    assert all(woken.acquire(timeout=5) for _ in changes)
    tenure.offer()
    tenure.confirm(clock.mark(), with_beat=True)
    assert [change.result(5) for change in changes] == [True] * 3


def test_a_change_that_no_heartbeat_carried_fails_at_the_end(tenure, woken):
    change = begin(tenure.change_cursors, mark(1), True)
    assert woken.acquire(timeout=5)
    tenure.offer()
    tenure.end()
    assert change.result(5) is False


def test_a_record_is_tried_again_each_second_until_the_tenure_is_over(tenure):
    causes, pauses = [], []

    def record():
        if len(causes) < 2:
            raise DatabaseUnavailable("full")
        return "kept"

    tenure.sleep = pauses.append
    assert (tenure.retry_until_recorded(record, causes.append), causes, pauses) == ("kept", ["full", "full"], [1, 1])
    causes.clear()
    tenure.end()
    with pytest.raises(DatabaseUnavailable):
        tenure.retry_until_recorded(record, causes.append)
