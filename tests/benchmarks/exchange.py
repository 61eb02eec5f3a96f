import random
import sqlite3
import statistics
import time
from contextlib import closing
from itertools import pairwise

import psutil
import psycopg

from tests.agents.hooked import Hooked
from tests.bridge.stations import open_service
from tests.exchange.pcs import Peer
from tests.torch.postgres import Postgres

ROUNDS = 101
IDLE_SECONDS = 185


def crossing(world):
    """From the call that sends a message to its row in another PC's mailbox, on PostgreSQL."""
    with closing(Postgres()) as server:
        url, chance = server.new_database(), random.Random(1)
        one, other = (Peer(world, name=name, torch=url) for name in ("PC-A", "PC-B"))
        daemons = [one.start(), other.stand_by()]
        one.until_knows("PC-B")
        times, floors = [], []
        with closing(sqlite3.connect(other.database)) as mailbox, psycopg.connect(url, autocommit=True) as bare:
            bare.execute("CREATE TABLE floor (body text)")
            for number in range(ROUNDS):
                time.sleep(chance.uniform(0.3, 0.4))
                started = time.perf_counter()
                one.send("gemini@PC-B", str(number))
                while not mailbox.execute("SELECT 1 FROM messages WHERE body = ?", (str(number),)).fetchall():
                    time.sleep(0.002)
                times.append(time.perf_counter() - started)
                started = time.perf_counter()
                bare.execute("INSERT INTO floor VALUES ('text')")
                floors.append(time.perf_counter() - started)
        for daemon in daemons:
            daemon.kill()
    median, floor = statistics.median(times), statistics.median(floors)
    return (
        f"median {median * 1000:.0f} ms, slowest {max(times) * 1000:.0f} ms; "
        f"{median / floor:.0f}x one bare INSERT ({floor * 1000:.2f} ms)"
    )


def exchanging(world):
    """Idle daemons, each with Telegram and an idle agent: a holder and a standby on each store, and a lone one."""
    with closing(Postgres()) as server, closing(open_service("telegram")) as first:
        daemons, services = {}, [first]
        for store, torch in (("folder", None), ("postgres", server.new_database()), ("alone", "sqlite")):
            for role in ("holder",) if store == "alone" else ("holder", "standby"):
                pc = Peer(world, services[-1], name=f"{store}-{role}", torch=torch, options={"poll_seconds": None})
                daemons[f"{store} {role}"] = psutil.Process((pc.start() if role == "holder" else pc.stand_by()).pid)
                Hooked(world, "claude", **pc.env)
            services.append(open_service("telegram"))
        time.sleep(10)
        before = {name: sum(process.cpu_times()[:2]) for name, process in daemons.items()}
        gaps = _gaps_between_writes(world.root / "shared")
        figures = [
            f"{name} {(sum(process.cpu_times()[:2]) - before[name]) / IDLE_SECONDS:.2%} "
            f"({process.memory_info().rss / 1e6:.0f} MB)"
            for name, process in daemons.items()
        ]
        world.end()
        for service in services[1:]:
            service.close()
    return f"{', '.join(figures)} of a core; at least {min(gaps):.1f} s between two writes of a file in the folder"


def _gaps_between_writes(folder):
    written = {}
    for _ in range(IDLE_SECONDS):
        for file in folder.rglob("*-*"):
            written.setdefault(file, set()).add(file.stat().st_mtime)
        time.sleep(1)
    return [later - earlier for times in written.values() for earlier, later in pairwise(sorted(times))]
