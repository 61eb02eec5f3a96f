import sqlite3
import time
from contextlib import closing

import pytest

from runtime.bridge.connectors.connector import Incoming
from runtime.bridge.cursors import Cursors
from runtime.bridge.memory import BridgeMemory
from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries
from runtime.system.clock import Clock
from runtime.torch.choice import choose_store
from runtime.torch.store import Claimant
from tests.bridge.responder.gated import GATED, has_ended, runs
from tests.bridge.stations import ECHO, STOPPED_ALONE, Station, hears
from tests.bridge.telegram import ME
from tests.world import freeze, posix, thaw, until

pytestmark = pytest.mark.slow


def pair(world, setting, *services, **more):
    return [Station(world, *services, name=name, torch=setting, **more) for name in ("PC-A", "PC-B")]


@pytest.mark.quick
def test_the_loser_says_who_has_the_torch_and_what_it_leaves_unanswered(world, setting, telegram):
    a, b = pair(world, setting, telegram, responder=GATED)
    a.bach("--startup", "--partner=claude")
    for text in ("slow one", "next", "@claude look"):
        telegram.say(text)
    loser = a.start()
    ((_, pid),) = until(lambda: runs(world))
    hears(telegram, "Delivered on PC-A. claude is online")
    b.start()
    assert loser.wait() == 2
    assert has_ended(pid)
    assert telegram.sent[1:] == [
        "Torch handed over to PC-B\nNot answered:\n"
        '"slow one": cut off, and may be partly done\n"next": not begun; send it again\n'
        '"@claude look": unread in a mailbox on PC-A'
    ]
    telegram.say("new")
    hears(telegram, "echo new")
    a.start()
    telegram.say("back")
    hears(telegram, "echo back")
    assert [text for text, _ in runs(world)] == ["slow one", "new", "back"]
    assert sum("slow one" in text for text in telegram.sent) == 1
    a.replay()


def test_a_killed_holder_reports_when_it_next_holds(world, telegram):
    a, b = pair(world, f"folder:{world.root / 'torch'}", telegram, responder=GATED)
    telegram.say("slow one")
    telegram.say("next")
    killed = a.start()
    until(lambda: runs(world))
    killed.kill()
    b.start()
    a.start()
    assert "lost the torch before it began" in hears(telegram, 'Not answered: "next"')
    assert "cut off" in hears(telegram, 'Not answered: "slow one"')
    assert len(runs(world)) == 1


def test_a_notice_that_cannot_be_sent_delays_nothing_for_long_and_is_made_up_for(world, telegram):
    a, b = pair(world, f"folder:{world.root / 'torch'}", telegram, responder=GATED, options={"timeout_seconds": 60})
    telegram.say("slow one")
    loser = a.start()
    until(lambda: runs(world))
    telegram.fail("send", "hang")
    b.start()
    assert loser.wait(30) == 2
    a.start()
    hears(telegram, 'Not answered: "slow one"')


def test_a_standby_neither_polls_nor_sends(world, telegram):
    torch = f"folder:{world.root / 'torch'}"
    holder = Station(world, torch=torch)
    holder.start()
    standby = Station(world, telegram, name="PC-B", torch=torch)
    standby.start("--standby", reaching="standby")
    assert "queued" in standby.bach("msg", "send", "telegram", "later").err
    time.sleep(1)
    assert (telegram.calls, standby.status("telegram")["state"]) == ([], "idle")
    holder.ask("--stop").expect(0)
    hears(telegram, "later")


@posix
def test_a_holder_that_was_frozen_does_not_act_on_what_it_had_read(world, setting, telegram):
    a, b = pair(world, setting, telegram, responder=ECHO, options={"poll_seconds": 20})
    frozen = a.start()
    until(lambda: telegram.count("poll"))
    freeze(frozen, a.database)
    telegram.say("once")
    b.start()
    hears(telegram, "echo once")
    thaw(frozen)
    assert frozen.wait() == 2
    assert telegram.sent == ["echo once", "Torch handed over to PC-B"]


def test_while_the_torch_is_unsure_nothing_is_polled_or_sent(world, telegram):
    folder = world.root / "torch"
    pc = Station(world, telegram, torch=f"folder:{folder}", responder=ECHO)
    pc.start()
    until(lambda: telegram.count("poll"))
    folder.rename(world.root / "away")
    until(lambda: "Torch unsure" in pc.log)
    pc.bach("msg", "send", "telegram", "outward")
    calls = len(telegram.calls)
    telegram.say("inward")
    time.sleep(1.5)
    assert len(telegram.calls) == calls
    (world.root / "away").rename(folder)
    hears(telegram, "echo inward")
    assert sorted(telegram.sent) == ["[user] outward", "echo inward"]


@pytest.mark.parametrize("between", ["nobody", "a daemon without connectors"])
def test_the_cursor_of_a_channel_travels(world, setting, services, between):
    discord = services("discord")
    a, b = pair(world, setting, discord)
    discord.say("@user the channel's past", age=600)
    first = a.start()
    a.until_listening(discord)
    discord.say("@user one")
    until(a.mail)
    first.kill()
    discord.say("@user in the gap")
    if between != "nobody":
        Station(world, name="PC-C", torch=setting).start()
    b.start()
    discord.say("@user two")
    until(lambda: len(b.mail()) >= 2)
    assert [pc.bodies() for pc in (a, b)] == [["one"], ["in the gap", "two"]]


def test_a_stop_leaves_no_poll_behind_that_would_swallow_a_message(world, services):
    signal = services("signal")
    pc = Station(world, signal, options={"poll_seconds": 30})
    pc.start()
    until(lambda: signal.is_receiving)
    pc.ask("--stop").expect(0)
    assert not signal.is_receiving


def test_a_listener_that_waited_for_the_database_looks_at_the_torch_again(world, services):
    assistant, folder = services("homeassistant"), world.root / "torch"
    pc = Station(world, assistant, torch=f"folder:{folder}", options={"poll_seconds": 2})
    pc.start()
    assistant.fail("send", "429")
    pc.bach("msg", "send", "homeassistant", "held up")
    pc.until_states("out", "waiting")
    with closing(sqlite3.connect(pc.database, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")  # the next try waits for this, and the listener behind it
        time.sleep(3.2)
        folder.rename(world.root / "away")
        until(lambda: "Torch unsure" in pc.log)
        calls = len(assistant.calls)
    time.sleep(0.5)
    assert len(assistant.calls) == calls


def test_a_partners_reply_to_its_own_message_does_not_spoil_the_notice(world, telegram):
    pc = Station(world, telegram, responder=GATED, options={"retry_seconds": 60})
    telegram.fail("send", "500")
    for words in (("send", "telegram"), ("reply", "1"), ("reply", "2")):
        pc.bach("msg", *words, "more", "--from=claude")
    telegram.say("slow one")
    pc.start()
    until(lambda: runs(world) and telegram.count("send"))
    pc.ask("--stop").expect(0)
    assert telegram.sent == [f'{STOPPED_ALONE}\nNot answered:\n"slow one": cut off, and may be partly done']


def test_a_batch_that_a_killed_holder_had_only_stored_is_settled_by_the_cursors(world, setting, telegram):
    pc = Station(world, telegram, torch=setting)
    settings = load_settings(torch=setting)._replace(home=str(pc.home), database=str(pc.database))
    engine = Engine(settings)
    deliveries = Deliveries(engine)

    def store(number, consumed=False):
        message = Incoming(f"7001:{ME}:{number}", str(ME), str(number), (str(ME),), f"@codex {number}")
        deliveries.take_in("telegram", message, {"shift": "dead", "consumed": consumed})
        return message.key

    # 1 is still Telegram's, 91 was entered for this PC and 92 for another, and of 93 there is no other copy.
    store(1), store(93, consumed=True)
    cursors = Cursors().taking("telegram", BridgeMemory(engine.database).inbox_id(), [store(91)])
    with closing(choose_store(settings, Clock())) as torch:
        torch.seize(dead := Claimant("PC-A", "dead"), force=True)
        torch.renew(dead, cursors.taking("telegram", "other", [store(92)]).text)
    telegram.say("@codex 1")
    pc.start()
    until(lambda: len(pc.mail()) == 3)
    store(50)  # by a former holder that shares this database, and has not noticed yet
    engine.database.close()
    telegram.update(message={"message_id": 50, "from": {"id": ME}, "chat": {"id": ME}, "date": 0, "text": "again"})
    pc.until_states("in", "posted", "posted", "posted", "left", "posted")
    assert pc.bodies() == ["93", "91", "1", "50"]
