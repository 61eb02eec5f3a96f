"""What a soak does to its PC. The faults come in shuffled rounds, so that every kind happens in the shortest run."""

import random
import shutil
import sqlite3
import time
from collections import Counter
from contextlib import closing, suppress

import psutil

from tests.soak import clock
from tests.soak.pc import API_AGENTS, DISK_BYTES, HOOKED_AGENTS, SERVICES

KILLS = {
    "kill_api_agent": 4,
    "kill_hooked_agent": 2,
    "kill_hook_or_command": 4,
    "kill_hook_server": 3,
    "kill_service": 3,
}
OTHERS = (
    "stop_process",
    "stop_hook_server",
    "busy_database",
    "busy_history",
    "full_disk",
    "sleep",
    "clock_forward",
    "clock_back",
)
KINDS = (*KILLS, *OTHERS)
FIRST_ROUND = (*Counter(KILLS).elements(), *OTHERS)
LATER_ROUND = (*Counter(KILLS).elements(), *FIRST_ROUND)
"""With twice the kills, since most of the other faults hold up all work."""
SECONDS = (0.1, 0.3, 0.3, 1.2, 1.2, 4)
STEP_SECONDS = (2, 40, 600, 3600, 6 * 3600)


class NoVictim(Exception):
    """No such process runs just now."""


class Faults:
    """Each method that `KINDS` names is one fault. `counts` has those that have happened."""

    def __init__(self, pc, seed):
        self._pc, self._chance = pc, random.Random(seed)
        self._due = self._shuffled(FIRST_ROUND)
        self.counts = Counter()

    @property
    def kills(self):
        return sum(self.counts[kind] for kind in KILLS)

    def strike(self):
        """A fault that finds no victim is tried again at the end of its round."""
        self._due = self._due or self._shuffled(LATER_ROUND)
        kind = self._due.pop(0)
        self._pc.journal.note("fault", kind)
        try:
            getattr(self, kind)()
            self.counts[kind] += 1
        except (NoVictim, psutil.NoSuchProcess, sqlite3.OperationalError):
            self._due.append(kind)

    def kill_api_agent(self):
        self._pc.kill(self._one_of(self._processes(API_AGENTS)))

    def kill_hooked_agent(self):
        self._pc.kill(self._one_of(self._processes(HOOKED_AGENTS)))

    def kill_hook_or_command(self):
        """Of bach's, such as an undo or the doctor. A git that is killed would leave its `index.lock` for good."""
        roles = list(HOOKED_AGENTS)
        if self._chance.random() < 0.1:  # or the doctor would never get through a long log
            roles.append("doctor")
        children = [child for parent in self._processes(roles) for child in parent.children()]
        self._pc.kill(self._one_of([child for child in children if child.name().startswith("python")]))

    def kill_hook_server(self):
        self._pc.kill(self._one_of(self._pc.hook_servers()))

    def kill_service(self):
        (tray,) = self._processes(["tray"])
        self._pc.kill(self._one_of([*self._processes(SERVICES), *tray.children()]))

    def stop_process(self):
        parents = self._processes([*API_AGENTS, *HOOKED_AGENTS, SERVICES[0]])
        children = [child for parent in parents for child in parent.children()]
        self._stop([self._one_of([*parents, *children, *self._processes(SERVICES[1:])])], self._seconds())

    def stop_hook_server(self):
        self._stop([self._one_of(self._pc.hook_servers())], self._seconds())

    def busy_database(self):
        self._keep_busy("bach.db")

    def busy_history(self):
        self._keep_busy("history.db")

    def full_disk(self):
        """What is freed meanwhile is taken away too."""
        end, was_full = time.monotonic() + self._seconds(), False
        while time.monotonic() < end or not was_full:
            was_full |= self._pc.resize_disk(shutil.disk_usage(self._pc.disk).used)
            time.sleep(0.05)
        assert self._pc.resize_disk(DISK_BYTES)

    def sleep(self):
        """All stand still for longer than the torch lasts, at times than a hook may take. Then it is much later."""
        stopped = set()
        while running := set(self._pc.everyone()) - stopped:
            self._signal(running, psutil.Process.suspend)
            stopped |= running
        time.sleep(self._chance.choice([3.5, 3.5, 3.5, 9]))
        clock.step(self._pc.clock_steps, self._chance.choice([600, 3600]))
        self._signal(self._shuffled(stopped), psutil.Process.resume)

    def clock_forward(self):
        clock.step(self._pc.clock_steps, self._chance.choice(STEP_SECONDS))

    def clock_back(self):
        clock.step(self._pc.clock_steps, -self._chance.choice(STEP_SECONDS))

    def _keep_busy(self, name):
        uri = f"file:{self._pc.data / name}?mode=rw"
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            time.sleep(self._seconds())

    def _stop(self, processes, seconds):
        self._signal(processes, psutil.Process.suspend)
        time.sleep(seconds)
        self._signal(processes, psutil.Process.resume)

    def _signal(self, processes, how):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                how(process)

    def _processes(self, roles):
        return [psutil.Process(self._pc.processes[role].pid) for role in roles]

    def _one_of(self, processes):
        if not (alive := [process for process in processes if process.status() != psutil.STATUS_ZOMBIE]):
            raise NoVictim
        return self._chance.choice(alive)

    def _shuffled(self, things):
        return self._chance.sample(list(things), len(things))

    def _seconds(self):
        return self._chance.choice(SECONDS)
