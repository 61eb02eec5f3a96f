"""The demo: real processes contend for a file and hand over the torch, in a scratch folder.

What it says of them, it has read from their output or from the log.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from runtime.agents.clients.catalog import CLIENT_VARIABLES
from runtime.config.settings import Settings
from runtime.eventlog.engine import Engine
from runtime.system.errors import BachError
from statemachines import daemon, lock
from statemachines.core import Machine, StateT, TriggerT

WAIT_SECONDS = 60
AGENTS = {"claude": "split the parser", "gemini": "write the tests", "codex": "update the docs"}
ROUNDS = 4
_AGENT = """
import sys, time
from pathlib import Path
from runtime.api import Partner
with Partner(sys.argv[1], task=sys.argv[2]) as me:
    for number in range(int(sys.argv[3])):
        with me.lock("PLAN.md"):
            text = Path("PLAN.md").read_text()
            time.sleep(float(sys.argv[4]))
            Path("PLAN.md").write_text(f"{text}{me.name}: step {number + 1}\\n")
"""


class _Scratch:
    """A scratch project and home, and the processes that run in them. `stack` ends those."""

    def __init__(self, root: Path, stack: ExitStack, tell: Callable[[str], None]) -> None:
        self.project = root / "project"
        self.project.mkdir()
        self.tell = tell
        self._root = root
        self._stack = stack
        self._engine = Engine(Settings(str(root / "home"), str(root / "home" / "data" / "bach.db"), "PC-A"))
        stack.enter_context(closing(self._engine.database))

    def start(self, *words: object, pc: str = "PC-A") -> "subprocess.Popen[str]":
        """Starts Python with these arguments. A temp folder of its own makes a process count as another PC's."""
        temp = self._root / pc
        temp.mkdir(exist_ok=True)
        env = {k: v for k, v in os.environ.items() if not k.startswith("BACH_") and k not in CLIENT_VARIABLES}
        env |= {"BACH_HOME": str(self._root / "home"), "BACH_PC_NAME": pc}
        process = subprocess.Popen(
            [sys.executable, "-P", *map(str, words)],
            cwd=self.project,
            env=env | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temp)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def start_agent(self, name: str, rounds: int, think_seconds: float) -> "subprocess.Popen[str]":
        return self.start("-c", _AGENT, name, AGENTS[name], rounds, think_seconds)

    def finish(self, process: "subprocess.Popen[str]", expected: int = 0) -> list[str]:
        """Waits for it to exit with the expected code, and returns its output."""
        lines = process.communicate(timeout=WAIT_SECONDS)[0].splitlines()
        if process.returncode != expected:
            raise BachError(f"A process of the demo exited {process.returncode}: {lines[-2:]}.", "See: bach doctor")
        return lines

    def show(self, *words: str, lines: int = 1) -> None:
        """Runs a bach command, and tells its first lines."""
        self.tell(f"   $ bach {' '.join(words)}")
        for line in self.finish(self.start("-m", "runtime.cli", *words))[:lines]:
            self.tell(f"     {line}")

    def wait_for(self, machine: Machine[StateT, TriggerT], state: StateT) -> None:
        deadline = time.monotonic() + WAIT_SECONDS
        while not self._engine.instances(machine, state):
            if time.monotonic() > deadline:
                raise BachError(f"The demo's {machine.name} did not reach {state}.", "See: bach doctor")
            time.sleep(0.02)


def play_demo(tell: Callable[[str], None], timeline: Path) -> None:
    """Calls `tell` with each line of the story as it happens, and writes the timeline's page at the end."""
    with ExitStack() as stack:
        root = stack.enter_context(tempfile.TemporaryDirectory(prefix="bach-demo-"))
        scratch = _Scratch(Path(root).resolve(), stack, tell)
        _play(scratch)
        scratch.finish(scratch.start("-m", "runtime.cli", "timeline", "--diffs", "-o", timeline))


def _play(scratch: _Scratch) -> None:
    plan = scratch.project / "PLAN.md"
    plan.write_text("")
    scratch.tell("1. A daemon starts on PC-A, and takes the torch. All of this runs in a scratch folder.")
    first = scratch.start("-m", "runtime.daemon")
    scratch.wait_for(daemon.DAEMON, daemon.State.TORCH_HELD)

    scratch.tell(f"2. Three agents each read PLAN.md, think, and write it back, {ROUNDS} times and all at once.")
    agents = [scratch.start_agent(name, ROUNDS, think_seconds=0.2) for name in AGENTS]
    for agent in agents:
        scratch.finish(agent)
    authors = [line.partition(":")[0] for line in plan.read_text().splitlines()]
    scratch.tell(f"   {len(authors)} of {ROUNDS * len(AGENTS)} steps are in the file: {', '.join(authors)}.")

    scratch.tell("3. claude hangs with the lock, and gemini has to wait.")
    stuck = scratch.start_agent("claude", rounds=1, think_seconds=WAIT_SECONDS)
    scratch.wait_for(lock.LOCK, lock.State.LOCKED)
    waiter = scratch.start_agent("gemini", rounds=1, think_seconds=0.4)
    scratch.wait_for(lock.LOCK, lock.State.WAITING)
    scratch.show("why", "gemini", lines=3)
    scratch.tell("4. claude is killed. gemini gets the lock by itself.")
    stuck.kill()
    scratch.finish(waiter)
    scratch.show("why", "PLAN.md", lines=2)
    scratch.show("partner", "list", lines=len(AGENTS))

    scratch.tell("5. A daemon starts on PC-B. The last to start takes the torch, so PC-A's stops.")
    second = scratch.start("-m", "runtime.daemon", pc="PC-B")
    for line in scratch.finish(first, expected=2)[-2:]:
        scratch.tell(f"     {line}")
    scratch.show("torch", "status")
    scratch.finish(scratch.start("-m", "runtime.daemon", "--stop", pc="PC-B"))
    scratch.finish(second)

    scratch.tell("6. Every step is in the event log, which replays.")
    (replay,) = json.loads(scratch.finish(scratch.start("-m", "runtime.cli", "replay", "--json"))[0])["replays"]
    scratch.tell(f"   Its {replay['events']} events are legal and complete, and lead to the stored state.")
