import pytest

from runtime.bridge.connectors.connector import Outgoing
from runtime.config.connectors import keys_of, read_options
from runtime.config.section import Section
from runtime.system.errors import BachError
from tests.bridge.service import connector_for, texts, trouble_of
from tests.bridge.signal import ACCOUNT, ME, SignalSocket
from tests.bridge.stations import ECHO, Station, hears
from tests.world import sql, until


@pytest.fixture
def signal():
    with SignalSocket() as service:
        yield service


def test_one_subscription_brings_every_message(signal):
    connector = connector_for(signal, timeout_seconds=0.5)
    assert connector.check() == ACCOUNT
    for text in ("a", "ü\n" * 20_000):
        assert texts(connector.poll({})) == []
        signal.say(text)
        assert until(lambda: texts(connector.poll({}))) == [text]
    assert signal.subscriptions == 1


@pytest.mark.slow
def test_a_stop_while_offline_loses_nothing(world, signal):
    signal.set_online(False)
    pc = Station(world, signal, responder=ECHO)
    daemon = pc.start()
    until(lambda: signal.is_receiving)
    pc.ask("--stop").expect(0)
    daemon.wait(60)
    signal.say("next")
    signal.set_online(True)
    pc.start()
    hears(signal, "echo next")


@pytest.mark.slow
def test_a_stop_stores_the_message_that_signal_cli_has_in_hand(world, signal):
    signal.finishes_only_at_the_end = True
    signal.say("@user in hand")
    signal.say("@user later")
    pc = Station(world, signal)
    daemon = pc.start()
    until(lambda: len(signal.waiting) == 1)
    pc.ask("--stop").expect(0)
    daemon.wait(60)
    assert ([text for text, _ in pc.deliveries("in")], len(signal.waiting)) == (["@user in hand"], 1)


@pytest.mark.slow
def test_a_pause_ends_the_subscription_and_loses_nothing(world, signal):
    signal.finishes_only_at_the_end = True
    signal.say("@user first")
    folder = world.root / "torch"
    pc = Station(world, signal, torch=f"folder:{folder}")
    pc.start()
    until(lambda: not signal.waiting)
    folder.rename(world.root / "away")
    pc.until_states("in", "received")
    until(lambda: not signal.is_receiving)
    signal.finishes_only_at_the_end = False
    signal.say("@user second")
    (world.root / "away").rename(folder)
    until(lambda: pc.bodies() == ["first", "second"])


@pytest.mark.slow
def test_a_backlog_that_cannot_be_stored_yet_is_not_lost(world, signal):
    pc = Station(world, signal, torch=f"folder:{world.root / 'torch'}")
    pc.start()
    until(lambda: signal.is_receiving)
    sql(pc.database, "CREATE TRIGGER full BEFORE INSERT ON deliveries BEGIN SELECT RAISE(ABORT, 'no room'); END")
    for number in range(20):
        signal.say(f"@user {number}")
    until(lambda: "no room" in (pc.status("signal")["trouble"] or ""))
    sql(pc.database, "DROP TRIGGER full")
    until(lambda: pc.bodies() == [str(number) for number in range(20)])


def test_setup_takes_a_tcp_address_for_signal_alone(world, signal):
    pc = Station(world)
    pc.bach("connector", "add", "signal", "--base-url", signal.url, "--allow", ME, "--account", ACCOUNT)
    assert signal.url in (pc.home / "config.toml").read_text("utf-8")
    assert signal.subscriptions == 0
    for name, url in (("telegram", signal.url), ("signal", "tcp://127.0.0.1")):
        with pytest.raises(BachError, match="base_url"):
            read_options(name, Section("config", name, {"base_url": url}, keys_of(name)), with_token=False)


def test_a_second_reader_does_not_subscribe(signal):
    connector_for(signal).poll({})
    until(lambda: signal.is_receiving)
    assert "another receiver" in trouble_of(connector_for(signal).poll, {}).cause
    assert signal.subscriptions == 1


@pytest.mark.parametrize("fault", ["429", "lost answer", "cut"])
def test_a_subscription_that_fails_is_named_and_made_again(signal, fault):
    connector = connector_for(signal, poll_seconds=30)
    if fault == "cut":
        signal.say("before")
        connector.poll({})
        signal.cut()
    else:
        signal.fail("poll", fault)
    assert not trouble_of(connector.poll, {}).lasting
    until(lambda: not signal.is_receiving)
    signal.say("after")
    assert texts(connector.poll({})) == ["after"]


def test_a_silent_subscription_is_named_and_kept(signal):
    connector = connector_for(signal, timeout_seconds=0.3, poll_seconds=1)
    signal.say("before")
    connector.poll({})
    signal.fail("other", "hang")
    assert "does not answer" in trouble_of(connector.poll, {}).cause
    signal.say("after")
    assert (texts(connector.poll({})), signal.subscriptions) == (["after"], 1)


@pytest.mark.parametrize("fault", ["hang", "garbage", "wrong shape", "lost answer"])
def test_a_send_without_a_proper_answer_has_an_unknown_outcome(signal, fault):
    signal.fail("send", fault)
    assert trouble_of(connector_for(signal, timeout_seconds=0.3).send, Outgoing(ME, "text", "k")).unknown
