"""Commands run in the test's own process, on a clock that only their sleeping moves.

Whatever a rival does meanwhile is scripted for a moment of that clock, so a long wait is quick and always the same.
"""

import gc
import io
import signal
import time
from contextlib import redirect_stderr, redirect_stdout

from runtime.cli import main
from runtime.cli.call import warn
from runtime.system.clock import Clock, local_text
from tests.world import Result, fields


class Scripted:
    def __init__(self, world, monkeypatch):
        self.world = world
        self.elapsed = 0.0
        self._monkeypatch = monkeypatch
        self._began = time.time() - 3600  # so that no file's real time is in this clock's past
        self._script = []
        monkeypatch.setattr(Clock, "now", lambda _: self.now())
        monkeypatch.setattr(Clock, "monotonic", lambda _: 1000 + self.elapsed)
        monkeypatch.setattr(Clock, "awake", Clock.monotonic)
        monkeypatch.setattr(Clock, "sleep", lambda _, seconds: self._sleep(seconds))

    def now(self):
        return self._began + self.elapsed

    def set_forward(self, seconds):
        """As after a sleep of the PC: only the time of day moves."""
        self._began += seconds

    def at(self, moment, action):
        """Runs the action in the first sleep that ends after the moment. Give the moments in order."""
        self._script.append((moment, action))

    def llm(self, partner, *words, database=None):
        out, err = io.StringIO(), io.StringIO()
        with self._monkeypatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
            for owner, name in ((gc, "freeze"), (gc, "set_threshold"), (signal, "signal")):
                patch.setattr(owner, name, lambda *_: None)
            patch.setenv("BACH_PARTNER", partner)
            patch.setenv("BACH_DB", str(self.world.database.with_name(database or "bach.db")))
            warn.cache_clear()  # a process gives each warning once
            code = main(["llm", *words])
        return Result(code, out.getvalue(), err.getvalue())

    def lock(self, partner, *paths, timeout=0, database=None):
        return self.llm(partner, "lock", *paths, "--timeout", str(timeout), database=database)

    def lock_by_hand(self, file, age=0):
        locked_at = local_text(self.now() - age)
        return self.world.file(file, f"agent: {file.rpartition('.')[2]}\nlocked_at: {locked_at}\n")

    def contend(self, beside, file):
        """The file of a taker from another database, in the moment between its creation and its look."""
        other = {"agent": file.rpartition(".")[2], "token": "bach" + "0" * 12, "database": "other"}
        lines = fields(self.world.project / beside) | other | {"partner": other["agent"]}
        return self.world.file(file, "".join(f"{key}: {value}\n" for key, value in lines.items()))

    def _sleep(self, seconds):
        assert 0 < seconds < 1
        self.elapsed += max(seconds, 0.02)  # a coarse timer, which saves looks
        while self._script and self._script[0][0] <= self.elapsed:
            self._script.pop(0)[1]()
