"""What a lock costs as the log, the crowd and the folder grow."""

import statistics

from tests.benchmarks.locks import contend, say
from tests.benchmarks.logs import fill
from tests.benchmarks.measuring import beside

BATCHES = """
    os.chdir(sys.argv[1])
    me = Partner("new")
    while input() == "":
        started = time.perf_counter()
        for _ in range(50):
            with me.lock("a", backup=False):
                pass
        print((time.perf_counter() - started) / 50)
"""


def in_turns(*workers):
    """The median cycle of each. Taking turns spreads a busy moment over all."""
    times = [[say(worker) or float(worker.stdout.readline()) for worker in workers] for _ in range(31)]
    return map(statistics.median, zip(*times, strict=True))


def history(world):
    """With 1,000,000 events logged and 100 partners online."""
    fill(world, 1_000_000, 100)
    workers = (world.python(BATCHES, ".", BACH_HOME=home) for home in (world.home, world.root / "empty"))
    return beside(*in_turns(*workers), "an empty log")


def crowd(world):
    """64 agents x 25 rounds beside 8 x 200, which are as many turns."""
    return beside(contend(world, "bach", 64, 25)[0], contend(world, "bach", 8, 200)[0], "8 agents")


def folder(world):
    """A file among 10,000 beside one among 1,000."""
    for count in (10_000, 1000):
        for number in range(count):
            world.file(f"{count}/file{number}")
    return beside(*in_turns(world.python(BATCHES, 10_000), world.python(BATCHES, 1000)), "1,000 files")
