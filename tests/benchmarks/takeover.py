import random
import statistics
import time
from contextlib import closing

from runtime.config.settings import Settings
from runtime.system.clock import Clock
from runtime.torch.choice import choose_store
from runtime.torch.store import Claimant
from tests.daemon.pcs import PC
from tests.torch.postgres import Postgres

ROUNDS = 21


def takeover(world):
    """From the start of another PC's claim until the old holder's program has ended."""
    chance, results = random.Random(1), []
    with closing(Postgres()) as server:
        stores = {
            "sqlite": f"sqlite:{world.root}/torch.db",
            "folder": f"folder:{world.root}/torch",
            "PostgreSQL": server.new_database(),
        }
        for name, setting in stores.items():
            pc, times = PC(world, name, setting), []
            with closing(
                choose_store(Settings(str(world.home), str(world.database), "taker", setting), Clock())
            ) as taker:
                for number in range(ROUNDS):
                    daemon = pc.start("--", "sh", "-c", "trap 'echo ended; exit' TERM; echo working; sleep 99 & wait")
                    while daemon.stdout.readline() != "working\n":
                        pass
                    time.sleep(0.2 + chance.random() / 2)
                    started = time.perf_counter()
                    taker.seize(Claimant("taker", f"run{number}"), force=True)
                    while daemon.stdout.readline() != "ended\n":
                        pass
                    times.append(time.perf_counter() - started)
                    assert daemon.wait() == 2
            results.append(f"{name} median {statistics.median(times) * 1000:.0f} ms, worst {max(times) * 1000:.0f} ms")
    return "; ".join(results)
