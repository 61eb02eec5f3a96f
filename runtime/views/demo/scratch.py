"""The demo's scratch project and home, and the processes that run in them."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

from runtime.agents.clients.catalog import CLIENT_VARIABLES, CLIENTS
from runtime.config.settings import Settings
from runtime.eventlog.engine import Engine
from runtime.system.errors import BachError
from statemachines import daemon

WAIT_SECONDS = 60
FIRST_PC = "PC-A"
_OF_A_CLIENT = (*CLIENT_VARIABLES, *(client.project_variable for client in CLIENTS.values()))
"""Set if an agent runs the demo. They would make the demo's processes that agent, in its project."""


def went_wrong(what: str) -> BachError:
    return BachError(f"The demo did not go as it should: {what}", "See: bach doctor")


class Scratch:
    """A project and a home below `root`, apart from the user's own. Closing `stack` ends the processes in them."""

    def __init__(self, root: Path, stack: ExitStack) -> None:
        self.project = root / "calculator"
        self.project.mkdir()
        self.has_git = shutil.which("git") is not None
        self._root = root
        self._stack = stack
        home = root / "home"
        self._engine = Engine(Settings(str(home), str(home / "data" / "bach.db"), FIRST_PC))
        stack.enter_context(closing(self._engine.database))

    def start(self, *command: object, pc: str = FIRST_PC) -> "subprocess.Popen[str]":
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=self.project,
            env=self._environment(pc),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def start_python(self, *words: object, pc: str = FIRST_PC) -> "subprocess.Popen[str]":
        return self.start(sys.executable, "-P", *words, pc=pc)

    def finish(self, process: "subprocess.Popen[str]", expected: int = 0) -> list[str]:
        """Waits for it to exit with the expected code, and returns its output."""
        lines = process.communicate(timeout=WAIT_SECONDS)[0].splitlines()
        if process.returncode != expected:
            raise went_wrong(f"a process exited {process.returncode}: {lines[-2:]}.")
        return lines

    def bach(self, *words: object) -> list[str]:
        """Runs a bach command for the person, and returns its output."""
        return self.finish(self.start_python("-m", "runtime.cli", *words))

    def git(self, *words: str) -> None:
        self.finish(self.start("git", "-c", "user.name=demo", "-c", "user.email=demo@example.invalid", *words))

    def read(self, name: str) -> str:
        return (self.project / name).read_text("utf-8")

    def write(self, name: str, text: str) -> None:
        (self.project / name).write_text(text, "utf-8")

    def replace(self, name: str, old: str, new: str) -> None:
        self.write(name, self.read(name).replace(old, new))

    def wait_for_torch_holder(self) -> None:
        deadline = time.monotonic() + WAIT_SECONDS
        while not self._engine.instances(daemon.DAEMON, daemon.State.TORCH_HELD):
            if time.monotonic() > deadline:
                raise went_wrong("no daemon took the torch.")
            time.sleep(0.02)

    def _environment(self, pc: str) -> dict[str, str]:
        """Without the user's settings for bach and git. A temp folder of its own makes a process another PC's."""
        temp = self._root / pc
        temp.mkdir(exist_ok=True)
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("BACH_", "GIT_")) and name not in _OF_A_CLIENT
        }
        return kept | {
            "BACH_HOME": str(self._root / "home"),
            "BACH_PC_NAME": pc,
            "BACH_HOOK_SERVER": "false",  # it would outlive the demo
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temp)),
        }
