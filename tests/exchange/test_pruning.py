"""Pruning drops finished parcels and chat messages, and that neither doubles nor blocks any message."""

import pytest

from runtime.bridge.connectors.connector import POSSIBLE_REPEAT
from runtime.eventlog.reader import Filter
from runtime.workspace import housekeeping
from tests.world import sql


@pytest.fixture
def pair(sites):
    """A holds the torch."""
    a, b = sites.add("PC-A").hold().clock_in("claude"), sites.add("PC-B").clock_in("gemini")
    sites.settle()
    return a, b


def prune_years_later(site):
    sql(site.database, "UPDATE machine_states SET beat = 0 WHERE machine IN ('parcel', 'delivery')")
    housekeeping.prune(site.workspace, Filter(), dry_run=False, progress=lambda *_: None)


def test_a_parcel_that_comes_again_is_not_unpacked_twice_and_holds_up_no_later_one(sites, pair):
    a, b = pair
    for text in "12":  # the second names the first as the one before it
        a.send("gemini", text)
    a.round()
    hidden = {file: file.read_bytes() for file in a.files()[1:]}
    for file in hidden:
        file.unlink()
    b.round()
    assert b.bodies() == ["1"]
    prune_years_later(b)
    assert b.states("parcel") == []
    for file, content in hidden.items():
        file.write_bytes(content)
    b.start()
    b.round()
    assert b.bodies() == ["1", "2"]
    sites.settle()
    assert (a.files(), b.bodies()) == ([], ["1", "2"])
    prune_years_later(a)
    assert (a.states("parcel"), a.states("peer")) == ([], ["running"])


def test_a_chat_message_that_comes_again_is_not_taken_twice_and_its_chat_stays_known(sites, pair):
    a, _ = pair
    for key in ("first", "unread", "last"):
        sites.chat.say(f"@claude {key}", key=key)
        sites.settle()
    for number in (1, 3):
        a.agents.mail.mark_read(number)
    mail = a.mail()
    prune_years_later(a)
    assert sql(a.database, "SELECT key FROM deliveries ORDER BY id") == [("unread",), ("last",)]
    assert sql(a.database, "SELECT message FROM delivery_mail ORDER BY 1") == [(2,), (3,)]
    assert sql(a.database, "SELECT * FROM sent_parts") == []
    a.start()
    a.hold()  # with no cursors, as after the loss of the torch's store
    sites.chat.say("@claude first", key="first")
    sites.settle()
    assert a.mail() == mail
    assert len(mail) == 3


def test_a_lent_message_keeps_the_parcel_that_says_whether_it_may_have_been_sent(sites, pair):
    a, b = pair
    b.send("telegram", "ship it?", sender="gemini")
    b.round()
    a.round()
    b.round()
    prune_years_later(b)
    assert (b.states("delivery"), b.states("parcel")) == (["lent"], ["delivered"])
    a.start()  # it is killed, and cannot say whether it has sent it
    b.hold()
    sites.time += 3600
    sites.settle(b)
    sites.time += 3600
    sites.settle(b)
    assert sites.chat.texts == [f"{POSSIBLE_REPEAT}[gemini@PC-B] ship it?"]
