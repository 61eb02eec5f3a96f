"""`bach demo`: real processes in a scratch folder. What it says of them, it has read from their output or the log."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from runtime.cli.call import Call, output_path, say
from runtime.config.settings import Settings
from runtime.eventlog.engine import Engine
from runtime.partners.caller import CLIENT_VARIABLES
from runtime.system.errors import BachError
from statemachines.core import AnyMachine
from statemachines.daemon import DAEMON
from statemachines.lock import LOCK

PATIENCE_SECONDS = 60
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


class _Stage:
    def __init__(self, root: Path, stack: ExitStack, tell: Callable[[str], None]) -> None:
        self.project = root / "project"
        self.project.mkdir()
        self.tell = tell
        self._root = root
        self._stack = stack
        self._engine = Engine(Settings(str(root / "home"), str(root / "home" / "data" / "bach.db"), "PC-A"))
        stack.enter_context(closing(self._engine.database))

    def start(self, *words: object, pc: str = "PC-A") -> "subprocess.Popen[str]":
        """A temp folder of its own makes a process count as another PC's."""
        (temp := self._root / pc).mkdir(exist_ok=True)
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

    def finish(self, process: "subprocess.Popen[str]", expected: int = 0) -> list[str]:
        lines = process.communicate(timeout=PATIENCE_SECONDS)[0].splitlines()
        if process.returncode != expected:
            raise BachError(f"A process of the demo exited {process.returncode}: {lines[-2:]}.", "See: bach doctor")
        return lines

    def show(self, *words: str, lines: int = 1) -> None:
        self.tell(f"   $ bach {' '.join(words)}")
        for line in self.finish(self.start("-m", "runtime.cli", *words))[:lines]:
            self.tell(f"     {line}")

    def until(self, machine: AnyMachine, state: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._engine.instances(machine, state):
            if time.monotonic() > deadline:
                raise BachError(f"The demo's {machine.name} did not reach {state}.", "See: bach doctor")
            time.sleep(0.02)


def demo(call: Call) -> int:
    call.add_argument("-o", "--output", type=output_path, default="bach-demo.html", metavar="FILE", help="the timeline")
    output, told = Path(call.parse().output), []

    def tell(line: str) -> None:
        told.append(line)
        if not call.as_json:
            say(line)
            sys.stdout.flush()

    with ExitStack() as stack:
        stage = _Stage(
            Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bach-demo-"))).resolve(), stack, tell
        )
        _play(stage)
        stage.finish(stage.start("-m", "runtime.cli", "timeline", "-o", output.absolute()))
    return call.report(
        {"story": told, "timeline": str(output.absolute())}, [f"Open {output} to step through all of it."]
    )


def _play(stage: _Stage) -> None:
    plan = stage.project / "PLAN.md"
    plan.write_text("")
    stage.tell("1. A daemon starts on PC-A, and takes the torch. All of this runs in a scratch folder.")
    first = stage.start("-m", "runtime.daemon")
    stage.until(DAEMON, "torch_held")

    stage.tell(f"2. Three agents each read PLAN.md, think, and write it back, {ROUNDS} times and all at once.")
    for agent in [stage.start("-c", _AGENT, name, task, ROUNDS, 0.2) for name, task in AGENTS.items()]:
        stage.finish(agent)
    authors = [line.partition(":")[0] for line in plan.read_text().splitlines()]
    stage.tell(f"   {len(authors)} of {ROUNDS * len(AGENTS)} steps are in the file: {', '.join(authors)}.")

    stage.tell("3. claude hangs with the lock, and gemini has to wait.")
    stuck = stage.start("-c", _AGENT, "claude", AGENTS["claude"], 1, PATIENCE_SECONDS)
    stage.until(LOCK, "locked")
    waiter = stage.start("-c", _AGENT, "gemini", AGENTS["gemini"], 1, 0.4)
    stage.until(LOCK, "waiting")
    stage.show("why", "gemini", lines=3)
    stage.tell("4. claude is killed. gemini gets the lock by itself.")
    stuck.kill()
    stage.finish(waiter)
    stage.show("why", "PLAN.md", lines=2)
    stage.show("partner", "list", lines=len(AGENTS))

    stage.tell("5. A daemon starts on PC-B. The last to start takes the torch, so PC-A's stops.")
    second = stage.start("-m", "runtime.daemon", pc="PC-B")
    for line in stage.finish(first, expected=2)[-2:]:
        stage.tell(f"     {line}")
    stage.show("torch", "status")
    stage.finish(stage.start("-m", "runtime.daemon", "--stop", pc="PC-B"))
    stage.finish(second)

    stage.tell("6. Every step is in the event log, which replays.")
    (replay,) = json.loads(stage.finish(stage.start("-m", "runtime.cli", "replay", "--json"))[0])["replays"]
    stage.tell(f"   Its {replay['events']} events are legal and complete, and lead to the stored state.")
