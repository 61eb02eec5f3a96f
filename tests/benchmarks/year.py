"""A home after a year of use, beside an empty one.

`python -m tests.benchmarks.year FOLDER [speed] [pruning]` keeps the simulated year in FOLDER, and uses it again if it
is there. The folder cannot be moved, since the home knows its project by path.
"""

import os
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path

from runtime.eventlog.sizes import megabytes, size_on_disk
from tests.benchmarks.hook_server import Agent
from tests.benchmarks.past_days import multiply
from tests.benchmarks.working_day import change_a_line, file_names, work_a_day
from tests.changes.project import commit_all
from tests.world import World, finish

DAYS = 365
EDITS_A_DAY = 2000
ROUNDS = 21
FILES = file_names(EDITS_A_DAY)[:60]
COMMANDS = (
    ["status"],
    ["changes"],
    ["changes", "claude"],
    ["changes", "--since", "20m", "--path", FILES[0]],
    ["why", FILES[0]],
    ["why", "claude"],
)


def year(world):
    return "\n  ".join([simulate(world), speed(world), pruning(world)])


def simulate(world):
    work_a_day(world, EDITS_A_DAY)
    multiply(world, DAYS)
    verdict = world.bach("replay").out.splitlines()[-1]
    log, history = size_on_disk(str(world.database)), size_on_disk(str(world.home / "data" / "history.db"))
    sizes = f"bach.db {megabytes(log)}, {log / DAYS / EDITS_A_DAY:,.0f} bytes an edit; history.db {megabytes(history)}"
    return f"{sizes}\n  {verdict}"


class Samples:
    """What each piece of work has cost in one home: by the clock, and in CPU time with the hook server's."""

    def __init__(self, world):
        world.bach("agents", "install", "claude")
        self.world = world
        self.seconds, self.cpu_seconds = defaultdict(list), defaultdict(float)
        self._server = world.warm_up()
        self.agent = Agent(world, f"measured-{time.time()}")

    @contextmanager
    def timing(self, label):
        started, cpu = time.perf_counter(), self._cpu()
        yield
        self.seconds[label].append(time.perf_counter() - started)
        self.cpu_seconds[label] += self._cpu() - cpu

    def _cpu(self):
        return sum(os.times()[2:4]) + sum(self._server.cpu_times()[:2])


def _start_and_end(world):
    Agent(world, f"passing-{time.time()}", CLAUDE_PID=world.spawn([sys.executable, "-S", "-c", "input()"]).pid).leave()


def _pieces_of_work(number):
    name = FILES[number % 3]
    yield "hooks of a read", lambda home: home.agent.read(name)
    yield "hooks of an edit", lambda home: home.agent.change(name, change_a_line)
    yield "hooks of a command", lambda home: home.agent.shell("make", "make test")
    yield "hooks of a session's start and end", lambda home: _start_and_end(home.world)
    for words in COMMANDS:
        yield " ".join(words).replace(FILES[0], "FILE"), lambda home, words=words: home.world.bach(*words)


def speed(used):
    """Both homes first get the same 60 edits, so that each command has as much to print in one as in the other."""
    with tempfile.TemporaryDirectory() as folder, closing_world(World(Path(folder))) as empty:
        _commit_leftovers(used)
        shutil.copytree(used.project / "src", empty.project / "src")
        empty.git("init", "-q")
        commit_all(empty)
        homes = [Samples(used), Samples(empty)]
        time.sleep(2)  # git and bach both read a file again that is as young as their last look
        for home in homes:
            home.world.git("status")
            for name in FILES:
                home.agent.change(name, change_a_line)
            home.agent.shell("make", "make test")  # the first scan after a commit reads all that the commit has
        for number in range(ROUNDS):
            for label, work in _pieces_of_work(number):
                for home in homes if number % 2 else homes[::-1]:
                    with home.timing(label):
                        work(home)
        for home in homes:
            home.agent.leave()
            assert home.agent.failures == []
    return "\n  ".join(_ratio_line(label, *homes) for label in homes[0].seconds)


def _ratio_line(label, used, empty):
    ours, theirs = (statistics.median(home.seconds[label]) for home in (used, empty))
    cpu = used.cpu_seconds[label] / empty.cpu_seconds[label]
    return f"{label}: {ours * 1000:.0f} ms, {ours / theirs:.2f}x an empty home; CPU time {cpu:.2f}x"


def _commit_leftovers(world):
    if world.git("status", "--porcelain"):
        commit_all(world)


@contextmanager
def closing_world(world):
    try:
        yield world
    finally:
        world.end()


def pruning(used):
    """Prunes a copy of the home, while an agent edits."""
    lines = []
    with tempfile.TemporaryDirectory() as folder, closing_world(World(Path(folder))) as copy:
        copy.database.parent.mkdir(parents=True)
        for name in ("bach.db", "history.db"):
            _copy_database(used.database.with_name(name), copy.database.with_name(name))
        copy.file("a.py", "line\n" * 100)
        agent = Samples(copy).agent
        for age in ("30d", "0s"):
            agent.times.clear()
            started, pruner = time.perf_counter(), copy.start("log", "prune", "--until", age)
            while pruner.poll() is None:
                agent.change("a.py", change_a_line)
                time.sleep(0.2)
            lines += finish(pruner).expect(0).out.splitlines()
            took = time.perf_counter() - started
            hooks = sorted(seconds for each in agent.times.values() for seconds in each)
            lines.append(
                f"pruned to {age}: bach.db {megabytes(size_on_disk(str(copy.database)))}, in {took:.0f} s; of "
                f"{len(hooks)} hooks meanwhile {len(agent.failures)} failed, the median took "
                f"{statistics.median(hooks) * 1000:.0f} ms and the slowest {hooks[-1] * 1000:.0f} ms"
            )
            copy.bach("replay")
    return "\n  ".join(lines)


def _copy_database(source, target):
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)


def main(folder, *parts):
    Path(folder).mkdir(parents=True, exist_ok=True)
    with closing_world(World(Path(folder))) as world:
        if not world.database.exists():
            print(simulate(world), flush=True)
        for part in parts or ("speed", "pruning"):
            print(" ", {"speed": speed, "pruning": pruning}[part](world), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
