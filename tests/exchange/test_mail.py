"""Mail between partners on different PCs: addresses, order, and what a store can do to it."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from runtime.exchange import courier
from runtime.exchange.rounds import Rounds
from runtime.partners.parcels import Parcels
from runtime.system.errors import BachError
from runtime.views.pcs import exchange_status
from statemachines.parcel import Kind
from tests.exchange.sites import copy_database
from tests.world import sql


@pytest.fixture
def pair(sites):
    a, b = sites.add("PC-A").clock_in("claude"), sites.add("Laptop.local").clock_in("gemini")
    sites.settle()
    return a, b


def send_three(a):
    for text in "123":
        a.send("gemini", text)
    a.round()
    return a.files()


@pytest.mark.core
def test_mail_and_its_reply_cross_once_and_are_cleared_from_the_store(sites, pair):
    a, b = pair
    (sent,) = a.send("gemini@laptop", "build failed")
    assert (sent.recipient, sent.recipient_activity, sent.status) == ("gemini@Laptop.local", "online", "unread")
    assert [each.preview for each in exchange_status(a.engine, "folder:x").undelivered] == ["build failed"]
    sites.settle()
    b.reply(1, "on it", "gemini")
    sites.settle()
    assert b.mail() == [("claude@PC-A", "gemini", "build failed")]
    assert a.mail() == [("gemini@Laptop.local", "claude", "on it")]
    assert a.agents.mail.get(sent.id).status == "read"
    assert (a.files(), b.files(), sql(a.database, "SELECT * FROM parcels")) == ([], [], [])
    assert exchange_status(a.engine, "folder:x").undelivered == []


def test_a_bare_name_prefers_this_pc_and_otherwise_must_be_unique(sites, pair):
    a, b = pair
    b.clock_in("claude", "codex", "user")
    sites.add("PC C").clock_in("codex", "user")
    sites.settle()
    for to, recipient in [
        ("claude", "claude"),
        ("GEMINI", "gemini@Laptop.local"),
        ("claude@LAPTOP.local", "claude@Laptop.local"),
        ("codex@pc-c", "codex@PC-C"),
        ("codex@PC C", "codex@PC-C"),
        ("gemini@pc-a", "gemini"),
        ("copilot", "copilot"),
        ("user", "user"),
    ]:
        assert a.send(to, "text")[0].recipient == recipient
    for to, words in [
        ("codex", "Write to codex@Laptop.local or codex@PC-C"),
        ("codex@nowhere", "Known are: Laptop.local, PC-C"),
        ("codex@", "No other PC is called"),
        ("a.b@pc-c", "Nobody can be called"),
        ("telegram@pc-c", "Nobody can be called"),
    ]:
        with pytest.raises(BachError, match=words):
            a.send(to, "text")
    sites.time += 301
    assert a.send("gemini", "text")[0].recipient == "gemini"


def test_all_reaches_every_pc_unless_it_is_kept_to_one_or_to_the_project(sites, pair):
    a, b = pair
    a.clock_in("codex")
    for to, here, recipients in [
        ("all", False, ["codex", "gemini@Laptop.local"]),
        ("all", True, ["codex"]),
        ("all@laptop", False, ["gemini@Laptop.local"]),
        ("all@PC-A", False, ["codex"]),
    ]:
        assert [each.recipient for each in a.send(to, "text", here=here)] == recipients
    sites.settle()
    assert sql(b.database, "SELECT may_wake FROM message_routes") == [(0,), (0,)]


def test_only_what_the_person_has_typed_arrives_as_theirs(sites, pair):
    a, b = pair
    a.send("gemini", "typed", sender="user", is_typed=True)
    a.send("gemini", "scripted", sender="user")
    sites.settle()
    assert [(each.body, each.from_person) for each in b.agents.mail.unread(None)] == [
        ("typed", True),
        ("scripted", False),
    ]


@pytest.mark.parametrize("fault", ["late", "half", "empty"])
def test_later_mail_waits_for_a_file_that_has_not_come_whole(sites, pair, fault):
    a, b = pair
    first, second, _ = send_three(a)
    content, first_content = second.read_bytes(), first.read_bytes()
    second.unlink()
    if fault != "late":
        second.write_bytes(content[: len(content) // 2] if fault == "half" else b"")
    b.round()
    assert b.bodies() == ["1"]
    second.write_bytes(content)
    b.round()
    assert b.bodies() == ["1", "2", "3"]
    sites.settle()
    first.write_bytes(first_content)
    b.start()
    b.round()
    sites.settle()
    assert (b.bodies(), a.files()) == (["1", "2", "3"], [])


def test_a_sender_writes_again_what_was_deleted_or_damaged(sites, pair):
    a, b = pair
    first, second, _ = send_three(a)
    first.unlink()
    second.write_bytes(b"bach1" + bytes(100))
    sites.settle()
    assert (b.bodies(), b.courier.troubles) == (["1", "2", "3"], [])


def test_the_store_shows_no_text_and_no_name(sites, pair):
    a, _ = pair
    send_three(a)
    a.send("gemini", "build failed")
    a.round()
    for file in (sites.folder / "exchange").iterdir():
        for word in (b"build failed", b"gemini", b"claude", b"PC-A", b"telegram"):
            assert word not in file.read_bytes() + file.name.encode()


def test_whoever_writes_to_the_store_without_the_secret_is_not_heard(sites, pair):
    a, b = pair
    c = sites.add("PC-C").clock_in("gemini")
    sites.settle()
    a.send("gemini@laptop", "for the laptop", sender="user", is_typed=True)
    a.round()
    (parcel,) = a.files()
    shutil.copy(parcel, parcel.with_name(parcel.name.replace(b.id, c.id)))
    shutil.copy(parcel, parcel.with_name(parcel.name[:-16] + "0" * 16))
    stranger = sites.add("PC-D", secret="another secret of some length")
    stranger.peers.hear(a.peers.called("laptop").status)
    stranger.send("gemini@laptop", "rm -rf", sender="user", is_typed=True)
    for site in (stranger, b, c):
        site.round()
    assert (b.bodies(), c.bodies()) == (["for the laptop"], [])
    assert [peer.pc for peer in b.peers.all()] == ["PC-A", "PC-C"]
    assert "not sealed with this PC's shared_secret" in b.courier.troubles[0]


def test_an_old_status_that_comes_again_is_ignored(sites, pair):
    a, b = pair
    (status,) = b.files("status")
    old = status.read_bytes()
    b.stop()
    a.round()
    status.write_bytes(old)
    a.start()
    a.round()
    assert a.peers.called("laptop").status.is_stopped


@pytest.mark.parametrize("restored", ["sender", "recipient"])
def test_mail_goes_on_after_a_database_was_restored_from_a_backup(sites, pair, restored):
    a, b = pair
    site, backup = a if restored == "sender" else b, sites.root / "backup"
    copy_database(site.database, backup)
    a.send("gemini", "1")
    a.round()
    b.round()
    a.send("gemini", "2")
    a.round()
    site.close()
    copy_database(backup, site.database)
    site.start()
    a.send("gemini", "3")
    sites.time += 60
    sites.settle()
    assert b.bodies() == (["1", "3"] if restored == "sender" else ["2", "3"])
    assert a.files() == []


def test_only_so_many_parcels_wait_in_the_store_and_all_arrive(sites, pair, monkeypatch):
    monkeypatch.setattr(courier, "WINDOW", 2)
    a, b = pair
    assert len(send_three(a)) == 2
    sites.settle()
    assert b.bodies() == ["1", "2", "3"]


def test_a_parcel_of_a_newer_release_waits_and_holds_up_no_other_pc(sites, pair):
    a, b = pair
    c = sites.add("PC-C")
    sites.settle()
    Parcels(a.engine).pack(a.peers.called("laptop"), "hologram", {})
    c.send("gemini", "from C")
    sites.settle()
    assert (b.bodies(), a.states("parcel")) == (["from C"], ["undelivered"])
    assert "Upgrade bach" in b.courier.troubles[0]


@pytest.mark.parametrize("end", ["stopped", "killed"])
def test_a_pc_that_is_installed_anew_gets_the_mail_that_waited_for_it(sites, pair, end):
    a, b = pair
    if end == "stopped":
        b.stop()
    Parcels(a.engine).pack(a.peers.called("laptop"), Kind.OUTCOME, {})
    send_three(a)
    sites.time += 301
    anew = sites.add(b.name)
    sites.settle(a, anew)
    assert (anew.bodies(), a.files()) == (["1", "2", "3"], [])
    assert ([peer.id for peer in a.peers.known()], [peer.id for peer in anew.peers.known()]) == ([anew.id], [a.id])


def test_the_status_of_a_pc_that_is_gone_is_no_trouble_after_the_secret_has_changed(sites, pair):
    a, b = pair
    a.secret = "the new secret of this set"
    a.start()
    a.round()
    assert a.courier.troubles == []
    sites.time += 60
    b.round()
    a.round()
    assert "not sealed with this PC's shared_secret" in a.courier.troubles[0]
    sites.time += 301
    a.round()
    assert a.courier.troubles == []


def test_a_forgotten_pc_leaves_the_store_once_no_other_needs_its_status_and_may_come_back(sites, pair):
    a, b = pair
    asleep = sites.add("PC-C")
    sites.settle()
    for to in ("claude@PC-A", "claude@PC-C"):
        b.send(to, "last words", sender="gemini")
    b.stop()
    a.round()
    a.peers.forget(a.peers.get(b.id), Parcels(a.engine).drop_all)
    sites.settle(a)
    assert (len(b.files()), len(b.files("status"))) == (2, 1)
    sites.time += 301
    sites.settle(a)
    assert ([asleep.id in file.name for file in b.files()], len(b.files("status"))) == ([True], 1)
    asleep.round()
    asleep.peers.forget(asleep.peers.get(b.id), Parcels(asleep.engine).drop_all)
    sites.settle(a, asleep)
    assert b.files() == b.files("status") == []
    b.start()
    sites.settle()
    assert a.bodies() == asleep.bodies() == ["last words"]
    assert (a.peers.called("laptop").is_running, b.states("parcel")) == (True, ["delivered"] * 2)


def test_a_copied_home_under_the_same_name_is_noticed(sites, pair):
    a, _ = pair
    twin = sites.add("PC-A")
    twin.close()
    copy_database(a.database, twin.database)
    twin.start()
    sites.time += 1
    twin.round()
    a.round()
    assert "a copy of its database" in a.courier.troubles[0]


@pytest.mark.parametrize("skew", [0, -3600, 3600])
def test_the_age_of_news_is_right_after_two_statuses_whatever_the_clocks_say(sites, skew):
    a, b = sites.add("PC-A"), sites.add("PC-B", skew=skew)
    for _ in range(2):
        sites.time += 60
        b.round()
        a.round()
    sites.time += 20
    assert (a.peers.called("PC-B").age, a.peers.called("PC-B").is_running) == (20, True)
    sites.time += 40
    b.round()
    sites.time += 7200  # the sync is late
    a.round()
    assert (a.peers.called("PC-B").age, a.states("peer")) == (7200, ["silent"])


def test_a_peer_goes_from_any_state_to_any_other_and_can_be_forgotten_in_each(sites):
    a, b = sites.add("PC-A"), sites.add("PC-B")

    def become(state):
        if state == "unknown":
            a.peers.forget(a.peers.get(b.id), Parcels(a.engine).drop_all)
        else:
            b.start()
            if state == "stopped":
                b.stop()
            else:
                b.round()
            if state == "silent":
                sites.time += 301
        a.round()
        assert a.states("peer") == [state]
        sites.time += 1000

    path = "running silent running stopped running unknown silent stopped silent unknown stopped unknown"
    for state in path.split():
        become(state)


def test_an_idle_pc_writes_once_a_minute_and_a_change_within_two_seconds(sites, pair):
    a, _ = pair
    rounds, (status,), written = Rounds(a.engine, a.store, a.courier), a.files("status"), []
    last = status.read_bytes()
    for _ in range(380):
        sites.time += 0.5
        if sites.time == 150:
            with closing(sqlite3.connect(a.database)) as other, other:
                other.execute("UPDATE partner_presence SET current_task = 'new'")
        rounds.run_if_due(a.torch_role, is_woken=False)
        if status.read_bytes() != last:
            last = status.read_bytes()
            written.append(sites.time)
    assert written == [60, 120, pytest.approx(151, abs=1)]
