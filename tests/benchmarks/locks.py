import json
import statistics
import sys
import time

from tests.world import BACH, finish

FLOOR = [sys.executable, "-c", "import transitions, sqlite3, json"]
LOCKS = """
    import json, statistics
    from filelock import SoftFileLock
    me = Partner("new")
    locks = {"bach": lambda: me.lock("a", backup=False), "filelock": lambda: SoftFileLock("a.soft")}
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
    for _ in range(200):
        asked = time.perf_counter()
        with locks[sys.argv[1]]():
            worst = max(worst, time.perf_counter() - asked)
            time.sleep(0.001)
    print(worst)
"""


def timed(world, line, stdin=""):
    started = time.perf_counter()
    result = world.run(line, stdin)
    seconds = time.perf_counter() - started
    result.expect(0)
    return seconds


def beside(ours, theirs, peer):
    return f"{ours * 1000:.2f} ms, {ours / theirs:.2f}x {peer} ({theirs * 1000:.2f} ms)"


def cycle(world):
    """Lock and release without backup, in a folder of 100 files."""
    for number in range(100):
        world.file(f"file{number}")
    return beside(*json.loads(finish(world.python(LOCKS + CYCLE)).expect(0).out), "SoftFileLock")


def command(world):
    """The whole process of `bach llm lock` on a small file, with its backup."""

    ours, floor = [], []
    for number in range(22):
        ours.append(
            timed(world, [*BACH, "llm", "lock", world.file(f"file{number}", f"text {number}"), "--partner=claude"])
        )
        floor.append(timed(world, FLOOR))
    return beside(statistics.median(ours[1:]), statistics.median(floor[1:]), "importing transitions, sqlite3 and json")


def contention(world):
    """8 processes x 200 rounds, each holding for 1 ms."""
    results = []
    for kind in ("bach", "filelock"):
        workers = [world.python(LOCKS + CONTEND, kind) for _ in range(8)]
        for worker in workers:
            worker.stdout.readline()
        started = time.perf_counter()
        for worker in workers:
            worker.stdin.write("\n")
            worker.stdin.flush()
        worst = max(float(worker.stdout.readline()) for worker in workers)
        results.append((time.perf_counter() - started, worst))
    totals, worsts = zip(*results, strict=True)
    return f"in all {beside(*totals, 'SoftFileLock')}; worst wait {beside(*worsts, 'its worst')}"
