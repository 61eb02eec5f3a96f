import json
import random
import statistics
import sys
import time

from tests.benchmarks.measuring import beside, timed
from tests.world import BACH, finish

FLOOR = [sys.executable, "-c", "import transitions, sqlite3, json"]
LOCKS = """
    import json, statistics
    import portalocker
    from filelock import SoftFileLock
    me = Partner("new")
    locks = {"bach": lambda: me.lock("a", backup=False), "filelock": lambda: SoftFileLock("a.soft")}
    locks["portalocker"] = lambda: portalocker.Lock("a.os", flags=portalocker.LOCK_EX)
"""
CYCLE = """
    times = {name: [] for name in locks}
    for _ in range(20):
        for name, lock in locks.items():
            started = time.perf_counter()
            for _ in range(100):
                with lock():
                    pass
            times[name].append((time.perf_counter() - started) / 100)
    print(json.dumps([statistics.median(each) for each in times.values()]))
"""
CONTEND = """
    print("ready")
    input()
    worst = 0
    for _ in range(int(sys.argv[2])):
        asked = time.perf_counter()
        with locks[sys.argv[1]]():
            worst = max(worst, time.perf_counter() - asked)
            size = os.path.getsize("counter")
            time.sleep(0.001)
            os.truncate("counter", size + 1)
    print(worst)
    input()
"""
TURNS = """
    while True:
        input()
        with locks[sys.argv[1]]():
            print(time.time())
            input()
            print(time.time())
"""


def cycle(world):
    """Lock and release without backup, in a folder of 100 files."""
    for number in range(100):
        world.file(f"file{number}")
    ours, soft, floor = json.loads(finish(world.python(LOCKS + CYCLE)).expect(0).out)
    return f"{beside(ours, soft, 'SoftFileLock')}; {beside(ours, floor, 'portalocker')}"


def command(world):
    """The whole process of `bach llm lock` on a small file, with its backup."""

    ours, floor = [], []
    for number in range(22):
        ours.append(
            timed(world, [*BACH, "llm", "lock", world.file(f"file{number}", f"text {number}"), "--partner=claude"])
        )
        floor.append(timed(world, FLOOR))
    return beside(statistics.median(ours[1:]), statistics.median(floor[1:]), "importing transitions, sqlite3 and json")


def contend(world, kind, processes, rounds):
    """The time in all, and the longest wait."""
    counter, workers = world.file("counter", "0"), []
    for _ in range(processes):
        workers.append(world.python(LOCKS + CONTEND, kind, rounds))
        workers[-1].stdout.readline()
    started = time.perf_counter()
    for worker in workers:
        worker.stdin.write("\n")
        worker.stdin.flush()
    worst = max(float(worker.stdout.readline()) for worker in workers)
    seconds = time.perf_counter() - started
    for worker in workers:
        finish(worker, "\n").expect(0)
    assert counter.stat().st_size == 1 + processes * rounds
    return seconds, worst


def contention(world):
    """8 processes x 200 rounds, each holding for 1 ms. The median of three runs of each kind."""
    runs = [[contend(world, kind, 8, 200) for kind in ("bach", "filelock", "portalocker")] for _ in range(3)]
    (ours, worst), (soft, its_worst), (floor, _) = (
        map(statistics.median, zip(*kind, strict=True)) for kind in zip(*runs, strict=True)
    )
    totals = f"{beside(ours, soft, 'SoftFileLock')}, {beside(ours, floor, 'portalocker')}"
    return f"in all {totals}; worst wait {beside(worst, its_worst, 'that of SoftFileLock')}"


def handoff(world):
    """From the start of a release until a process that has waited for a while holds the lock."""
    medians = []
    for kind in ("bach", "portalocker"):
        holder, waiter = (world.python(LOCKS + TURNS, kind) for _ in range(2))
        chance, times = random.Random(1), []
        say(holder)
        holder.stdout.readline()
        for _ in range(41):
            say(waiter)
            time.sleep(chance.uniform(0.05, 0.5))
            say(holder)
            times.append(-float(holder.stdout.readline()) + float(waiter.stdout.readline()))
            holder, waiter = waiter, holder
        medians.append(statistics.median(times))
        say(holder)
    return beside(*medians, "portalocker")


def say(process):
    process.stdin.write("\n")
    process.stdin.flush()
