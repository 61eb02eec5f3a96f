"""`bach replay a.jsonl b.jsonl` checks across PCs."""

import pytest

from runtime.eventlog.engine import Engine
from runtime.partners.parcels import Parcels
from statemachines.daemon import DAEMON, Trigger
from tests.exchange.sites import copy_database

pytestmark = pytest.mark.slow


def replay(world, *sites, flags=()):
    logs = [
        world.file(f"{site.name}.jsonl", world.bach("log", "--json", *flags, BACH_HOME=site.home).out) for site in sites
    ]
    return world.bach("replay", *logs).out.partition("\nAcross PCs")[2], world.bach("replay", "--json", *logs).json


class Run:
    """A daemon's events, as its driver fires them."""

    def __init__(self, site):
        self.engine = Engine(site.settings, site.clock, database=site.engine.database)
        self.fire(Trigger.LOCK_TAKEN, standby=False)
        self.fire(Trigger.TORCH_SEIZED)

    def fire(self, trigger, **facts):
        assert self.engine.fire(DAEMON, self.engine.run, trigger, facts)

    def lose(self):
        facts = {"standby": False, "epoch": 1, "epoch_seen": None, "holder_forced": True, "active": True}
        self.fire(Trigger.LOOKED, holder="other", holder_run="other", run=self.engine.run, **facts)


def test_it_tells_when_two_pcs_held_the_torch_and_counts_neither_sleep_nor_death(world, sites):
    a, b = sites.add("PC-A"), sites.add("PC-B")

    def after(seconds):
        sites.time += seconds

    cut_off = Run(a)
    after(100)
    sleeper = Run(b)
    after(40)
    cut_off.lose()
    after(100)
    killed = Run(a)
    after(500)
    sleeper.fire(Trigger.WOKE, gap=550, limit=5)
    polite = Run(b)
    after(100)
    killed.fire(Trigger.INSPECTED, alive=False, same_lock=True)
    Run(a)
    after(0.4)
    polite.lose()
    after(100)
    Run(b)
    text, data = replay(world, a, b)
    found = [(each["first"], each["second"], each["seconds"]) for each in data["across_pcs"]["two_holders"]]
    assert found == [("PC-A", "PC-B", 40), ("PC-B", "PC-A", 0.4), ("PC-A", "PC-B", None)]
    for words in (
        "PC-A and PC-B both held the torch for 40 s, from",
        "as is usual in a take-over",
        "or holds it still",
    ):
        assert words in text


def test_it_names_the_mail_that_has_not_arrived_and_a_clock_that_is_wrong(world, sites):
    a, b, c = sites.add("PC-A"), sites.add("PC-B", skew=-90), sites.add("PC-C")
    sites.settle()
    a.send("gemini@PC-B", "arrives")
    sites.settle()
    sites.time += 100
    copy_database(b.database, sites.root / "backup")
    a.send("gemini@PC-B", "lost with a database")
    sites.settle()
    b.close()
    copy_database(sites.root / "backup", b.database)
    b.start()
    sites.time += 100
    b.clock_in("gemini")
    a.send("gemini@PC-B", "waits")
    a.send("gemini@PC-C", "given up")
    a.peers.forget(a.peers.get(c.id), Parcels(a.engine).drop_all)
    text, data = replay(world, a, b)
    missing = [(each["message"], each["to_pc"], each["why"]) for each in data["across_pcs"]["missing_mail"]]
    assert missing == [(2, "PC-B", "lost"), (3, "PC-B", "undelivered"), (4, "PC-C", "dropped")]
    assert "Message #3 of claude, sent by PC-A at " in text
    assert "The clock of PC-B is 90 s or more behind that of PC-A." in text
    assert replay(world, a, b, flags=["--machine=parcel"])[1]["across_pcs"] is None
