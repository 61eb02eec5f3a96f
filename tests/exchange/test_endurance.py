"""Three real installations write to each other while their daemons are killed and take the torch from each other."""

import itertools
import random
import time

import pytest

from tests.exchange.pcs import Peer
from tests.torch.syncthing import SyncedFolders
from tests.world import sql, until

pytestmark = [pytest.mark.slow, pytest.mark.by_chance]

MESSAGES = 500
NAMES = ("PC-A", "PC-B", "PC-C")


@pytest.mark.parametrize("store", ["syncthing", "postgres"])
def test_500_messages_arrive_once_and_in_order_under_kills_and_take_overs(world, request, store, long):
    blows, chance = 50 if long else 10, random.Random(7)
    if store == "syncthing":
        folders = SyncedFolders(world, len(NAMES)).folders
        torches = [f"folder:{folder}" for folder in folders]
    else:
        torches = [request.getfixturevalue("postgres_url")] * len(NAMES)
    pcs = [Peer(world, name=name, torch=torch) for name, torch in zip(NAMES, torches, strict=True)]
    daemons = {pc: pc.launch("--standby") for pc in pcs}
    for pc, name in zip(pcs, NAMES, strict=True):
        until(pc.runs)
        pc.until_knows(*set(NAMES) - {name})

    sent = {pair: [] for pair in itertools.permutations(range(len(pcs)), 2)}
    for number in range(MESSAGES):
        sender, recipient = pair = chance.choice(list(sent))
        pcs[sender].send(f"gemini@{NAMES[recipient]}", str(number))
        sent[pair].append(str(number))
        time.sleep(0.01)
        if number % (MESSAGES // blows) == 5:
            victim = pcs[chance.choice(pair)]
            time.sleep(chance.uniform(0, 0.3))
            daemons[victim].kill()
            daemons[victim].wait()
            daemons[victim] = victim.start() if chance.random() < 0.6 else victim.start("--standby", reaching="standby")
            restart_losers(daemons)

    def is_done():
        restart_losers(daemons)
        return not any(sql(pc.database, "SELECT 1 FROM parcels") for pc in pcs)

    until(is_done, seconds=180)
    for (sender, recipient), texts in sent.items():
        assert [body for name, body in pcs[recipient].received() if name == f"claude@{NAMES[sender]}"] == texts
    if store == "syncthing":
        until(lambda: is_done() and not any(list(each.glob("exchange/parcel-*")) for each in folders), seconds=90)
        assert [file for each in folders for file in each.rglob("*conflict*")] == []
    else:
        until(lambda: is_done() and len(rows_in(torches[0])) == len(pcs))
    ends = [run[-1] for pc in pcs for run in pc.runs()]
    assert ends.count("crashed") >= blows / 2
    assert ends.count("exit2") >= 1
    logs = [world.file(f"{name}.jsonl", pc.bach("log", "--json").out) for pc, name in zip(pcs, NAMES, strict=True)]
    across = world.bach("replay", "--json", *logs).json["across_pcs"]
    assert (across["messages"], across["missing_mail"]) == (MESSAGES, [])


def restart_losers(daemons):
    """As a tray does that is set to stand by."""
    for pc, daemon in daemons.items():
        if daemon.poll() is not None:
            assert daemon.returncode == 2, daemon.stderr.read()
            daemons[pc] = pc.start("--standby", reaching="standby")


def rows_in(url):
    import psycopg

    with psycopg.connect(url) as connection:
        return connection.execute("SELECT name FROM bach_exchange").fetchall()
