"""A real client through the day: its turns begin and end, and in between its model waits to be given steps."""

import json
import shlex
import sys
from pathlib import Path

from tests.agents.clients.real import RealClient, Say, Think
from tests.world import until

PATIENCE = 180
TOOLS = Path(sys.executable).parent
"""Has ruff."""

_JSON_LINES = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
_FORMAT_EDITED_FILE = rf"""sed -n 's/.*"file_path":"\([^"]*\.py\)".*/\1/p' | xargs -r {TOOLS}/ruff format -q"""


class Agent:
    """Claude Code keeps one process all day, and has a formatter hook. The others resume their conversations."""

    def __init__(self, world, name, folder):
        self.name, self.folder = name, folder
        self._world = world
        self._output = world.root / f"{name}.out"
        self._process = None
        self._turns = 0
        self._steps = 0
        self._client = RealClient(world, name, BACH_HOME=world.home, PYTHONPATH=world.own["PYTHONPATH"]).trust()
        if name == "claude":
            formatter = {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": _FORMAT_EDITED_FILE}]}
            self._client.configure({"hooks": {"PostToolUse": [formatter]}})
        world.bach("agents", "install", "--user", name, HOME=self._client.home)

    def begin_turn(self, prompt):
        self._client.script(Think())
        self._steps = 1
        if self.name != "claude" or self._process is None:
            command = shlex.join([str(self._client.program), *self._arguments(prompt)])
            line = f"cd {shlex.quote(str(self.folder))} && exec {command} > {shlex.quote(str(self._output))} 2>&1"
            self._process = self._world.spawn(["sh", "-c", line])
        if self.name == "claude":
            message = {"type": "user", "message": {"role": "user", "content": prompt}}
            print(json.dumps(message), file=self._process.stdin, flush=True)
        else:
            self._process.stdin.close()
        self._turns += 1

    def start(self, *steps):
        self._client.script(*steps, Think())
        self._steps = len(steps)

    def wait(self):
        """Until its steps are over, with their hooks, and it asks the model what to do next."""
        self.wait_until(lambda: self._client.request_count >= self._steps)

    def wait_until(self, condition):
        until(lambda: condition() or self._process.poll() is not None, PATIENCE)
        assert condition(), f"{self.name} has ended: {self._output.read_text()[-3000:]}"

    def end_turn(self):
        self._client.script(Say("done"))
        if self.name == "claude":
            self.wait_until(lambda: self._output.read_text().count('"type":"result"') == self._turns)
        else:
            assert self._process.wait(PATIENCE) == 0, self._output.read_text()[-3000:]

    def heard(self, text):
        return self._client.heard(text)

    @property
    def conversation(self):
        """All that its model has been told, as JSON."""
        return json.dumps(self._client.requests[-1])

    def _arguments(self, prompt):
        """With what a user would answer to the client's questions."""
        match self.name:
            case "claude":
                return ["-p", *_JSON_LINES, "--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__bach"]
            case "gemini":
                return ["-p", prompt, "--approval-mode", "yolo", *(["--resume", "latest"] if self._turns else [])]
            case "codex":
                resume = ["resume", "--last"] if self._turns else []
                return ["exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", *resume, prompt]
            case "copilot":
                return ["-p", prompt, "--allow-all", *(["--continue"] if self._turns else [])]
