import sqlite3
from contextlib import closing

import pytest

from runtime.bridge.sender import TRIES
from tests.bridge.service import FAULTS
from tests.bridge.stations import ECHO, Station, hears
from tests.bridge.telegram import TOKEN
from tests.world import until

pytestmark = pytest.mark.slow

QUICK = {"timeout_seconds": 1}
SHOWN = {"hang": "no answer within", "garbage": "makes no sense", "wrong shape": "makes no sense"}


def test_every_fault_of_a_poll_is_on_record_and_survived(world, service):
    pc = Station(world, service, options={**QUICK, "poll_seconds": 0.2})
    daemon = pc.start()
    until(lambda: pc.status(service.name)["state"] == "listening")
    for fault in FAULTS:
        seen = len(world.steps("connector"))
        service.fail("poll", fault)
        until(lambda: len(world.steps("connector")) >= seen + 2)  # noqa: B023
        assert world.steps("connector")[seen:] == [
            ("poll_failed", "refused" if fault == "401" else "failing"),
            ("polled", "listening"),
        ]
        words = "rate limit" if (service.name, fault) == ("signal", "429") else SHOWN.get(fault, fault)
        assert words in pc.status(service.name)["trouble"]
    service.say("/who")
    hears(service, "Nobody is online")
    assert daemon.poll() is None
    if token := service.section().get("token"):
        assert not [path for path in (pc.home / "data").rglob("*") if path.is_file() and token.encode() in read(path)]


def read(path):
    try:
        return path.read_bytes()
    except FileNotFoundError:  # a staged file
        return b""


def test_a_rival_poller_and_an_odd_update_show_in_the_status(world, telegram):
    pc = Station(world, telegram)
    telegram.webhook = "set"
    pc.start()
    until(lambda: telegram.count("poll") > 3)
    assert "telegram: failing, no good poll yet" in pc.ask("--status").out
    assert "409" in pc.status("telegram")["trouble"]
    assert (pc.log.count("409"), world.steps("connector")) == (1, [("poll_failed", "failing")])
    telegram.webhook = ""
    telegram.update(edited_message={"text": 7})
    telegram.say("/who")
    hears(telegram, "Nobody")
    assert "no message" in pc.status("telegram")["trouble"]


def test_a_wrong_token_is_named_and_never_shown(world, telegram):
    pc = Station(world, telegram, options={"token": f"{TOKEN}x"})
    pc.start()
    until(lambda: pc.status("telegram")["state"] == "refused")
    shown = pc.ask("--status").out + pc.log + pc.bach("log", "--json").out
    assert "Check the token" in shown
    assert "s3cret" not in shown


def test_a_connector_that_hangs_stalls_neither_another_nor_the_heartbeat(world, services, telegram):
    other = services("signal")
    other.fail("poll", "hang")
    other.fail("send", "hang")
    pc = Station(world, other, telegram, responder=ECHO, options={"timeout_seconds": 60}, heartbeat_seconds=0.2)
    pc.bach("msg", "send", "signal", "stuck")
    pc.start()
    until(lambda: other.count("poll") and other.count("send"))
    beat = world.sql("SELECT heartbeat_at FROM bridge_session_lock")
    until(lambda: world.sql("SELECT heartbeat_at FROM bridge_session_lock") != beat)
    telegram.say("alive?")
    hears(telegram, "echo alive?")
    assert (other.sent, other.count("poll")) == ([], 1)


def test_a_send_is_retried_in_order_and_marked_only_if_it_may_have_arrived(world, telegram):
    pc = Station(world, telegram, options=QUICK)
    pc.start()
    for text, faults in {"one": ["429"], "two": ["lost answer"], "three": ["hang", "500", "garbage"]}.items():
        telegram.fail("send", *faults)
        pc.bach("msg", "send", "telegram", text)
        pc.bach("msg", "send", "telegram", "then")
        until(lambda: {state for _, state in pc.deliveries("out")} == {"sent"})
    assert [text.replace("[user] ", "") for text in telegram.sent] == [
        *("one", "then"),
        *("two", "[possible repeat] two", "then"),
        *("[possible repeat] three", "then"),
    ]


@pytest.mark.quick
def test_a_send_cut_by_a_crash_is_repeated_with_the_mark(world, telegram):
    pc = Station(world, telegram)
    telegram.fail("send", "hang")
    pc.bach("msg", "send", "telegram", "hello")
    daemon = pc.start()
    until(lambda: telegram.count("send"))
    daemon.kill()
    daemon.wait()
    pc.start()
    assert hears(telegram, "hello") == "[possible repeat] [user] hello"


def test_a_message_dies_visibly_and_can_be_retried_or_dropped(world, telegram):
    pc = Station(world, telegram, options={"retry_seconds": 0.001})
    telegram.fail("send", *["500"] * TRIES, "401")
    for text in ("one", "two", "three"):
        pc.bach("msg", "send", "telegram", text, "--from=claude")
    pc.start()
    pc.until_states("out", "dead", "dead", "sent")
    assert "2 dead" in pc.ask("--status").out
    assert '2 to telegram:111 [dead] "[claude] two": telegram answered 401' in pc.bach("connector", "list").out
    assert "bach connector retry 1" in pc.bach("msg", "ping", "--from=claude").out
    world.attempt("connector", "drop", "2", "3").refuses("3 is sent", "Nothing was changed")
    world.attempt("connector", "drop", "2", "3", "--dry-run").refuses("3 is sent")
    assert pc.bach("connector", "drop", "2", "--dry-run").out == "Delivery 2 would be dropped.\n"
    pc.bach("connector", "drop", "2")
    assert pc.bach("connector", "retry", "--json").json == {"retried": [1], "dry_run": False}
    pc.until_states("out", "sent", "dropped", "sent")
    assert telegram.sent == ["[claude] three", "[possible repeat] [claude] one"]


@pytest.mark.parametrize("name", ["telegram", "signal"])
def test_what_cannot_be_stored_is_not_acknowledged_and_not_lost(world, services, name):
    service = services(name)
    pc = Station(world, service, torch=f"folder:{world.root / 'torch'}")
    pc.start()
    pc.until_listening(service)
    with closing(sqlite3.connect(pc.database, isolation_level=None)) as connection:
        connection.execute("CREATE TRIGGER full BEFORE INSERT ON deliveries BEGIN SELECT RAISE(ABORT, 'no room'); END")
        service.say("@user keep me")
        until(lambda: "no room" in (pc.status(name)["trouble"] or ""))
        assert name == "signal" or len(service.updates) == 1
        connection.execute("DROP TRIGGER full")
    assert [body for _, _, body in until(pc.mail)] == ["keep me"]


def test_a_connector_goes_from_one_fault_straight_to_another(world, telegram):
    telegram.fail("poll", "401", "403", "500", "502", "401")
    Station(world, telegram, options={"retry_seconds": 0.001}).start()
    until(lambda: len(world.steps("connector")) == 6)
    states = ["refused", "refused", "failing", "failing", "refused", "listening"]
    assert [state for _, state in world.steps("connector")] == states


def test_a_message_that_waits_can_be_hurried_or_dropped(world, telegram):
    pc = Station(world, telegram, options={"retry_seconds": 600})
    telegram.fail("send", "500", "500")
    for text in ("one", "two", "three"):
        pc.bach("msg", "send", "telegram", text)
    pc.start()
    pc.until_states("out", "waiting", "pending", "pending")
    pc.bach("connector", "drop", "3", "1")
    pc.until_states("out", "dropped", "waiting", "dropped")
    pc.bach("connector", "retry", "2")
    assert hears(telegram, "two") == "[possible repeat] [user] two"


def test_a_connector_is_silent_when_its_polls_are_overdue_and_not_just_after_a_start(world, telegram):
    pc = Station(world, telegram, options={"timeout_seconds": 60})
    telegram.fail("poll", None, "hang")
    pc.start()
    until(lambda: telegram.count("poll") == 2)
    (pc.home / "data" / "connectors" / "telegram.json").write_text('{"polled": 1, "troubled": 0, "trouble": ""}')
    assert pc.status("telegram")["state"] == "listening"
    world.sql("UPDATE machine_states SET beat = beat - 100 WHERE machine = 'daemon'")
    assert pc.status("telegram")["state"] == "silent"
