"""PCs that share a torch: each has its own name, temp folder and home."""

import sqlite3
import sys
from contextlib import closing, contextmanager, suppress

import psutil

from tests.world import sql, until

DAEMON = [sys.executable, "-P", "-m", "runtime.daemon"]
TRAY = [sys.executable, "-P", "-m", "tray"]


@contextmanager
def locked(database):
    """Keeps every other process out of this SQLite file."""
    with closing(sqlite3.connect(database, timeout=30, isolation_level=None)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        yield


class PC:
    def __init__(self, world, name, torch=None, **settings):
        self.world = world
        self.temp = world.root / name / "tmp"
        self.temp.mkdir(parents=True)
        self.home = world.root / name / "home" if torch else world.home
        self.database = self.home / "data" / "bach.db"
        self.env = {"BACH_PC_NAME": name, "BACH_HOME": self.home, **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), self.temp)}
        self.env |= {f"BACH_{key.upper()}": value for key, value in settings.items()}
        self.env |= {"BACH_TORCH": torch} if torch else {}

    def launch(self, *flags, **env):
        return self.world.spawn([*DAEMON, *flags], **self.env | env)

    def start(self, *flags, reaching="torch_held", **env):
        runs = len(self.runs())
        process = self.launch(*flags, **env)
        until(lambda: process.poll() is not None or (len(self.runs()) > runs and reaching in self.runs()[-1]))
        assert process.poll() is None, process.communicate()
        return process

    def ask(self, *flags):
        return self.world.run([*DAEMON, *flags], **self.env)

    def bach(self, *words):
        return self.world.bach(*words, **self.env)

    def runs(self, machine="daemon"):
        """The states that each run went through."""
        runs = {}
        if self.database.exists():
            with suppress(sqlite3.OperationalError):
                query = "SELECT instance, source, dest FROM machine_events WHERE machine = ? AND pc = ? ORDER BY id"
                for run, source, dest in sql(self.database, query, machine, self.env["BACH_PC_NAME"]):
                    runs.setdefault(run, [source]).append(dest)
        return list(runs.values())

    def until(self, state, machine="daemon", runs=None):
        """Waits for the newest run to be in this state and, if given, for there to be so many runs."""
        until(lambda: (seen := self.runs(machine)) and seen[-1][-1] == state and runs in (None, len(seen)))

    def tray(self, *flags, **env):
        return self.world.spawn([*TRAY, *flags], **self.env | env)

    def daemon(self):
        return psutil.Process(self.ask("--status", "--json").json["pid"])

    @property
    def log(self):
        return self._read("claude_bridge.log")

    @property
    def tray_log(self):
        return self._read("tray.log")

    def _read(self, name):
        path = self.home / "data" / "logs" / name
        return path.read_text("utf-8") if path.exists() else ""
