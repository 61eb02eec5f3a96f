"""The client's side of a hooked agent in a soak: it runs the hooks around each tool, and heeds their answers."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.agents.hooked import Hooked, context
from tests.soak.journal import withdraws_cover
from tests.world import Result


class Refused(Exception):
    """A hook has denied the tool."""


class Unguarded(Exception):
    """A hook was killed, or has said that bach is out of order. Of that call nothing is promised."""


class Client(Hooked):
    """One conversation. Unlike in `Hooked`, this process is the client, so that a kill of the agent is one of both."""

    def __init__(self, client, note):
        self.client, self.folder, self.session = client, Path.cwd(), os.urandom(8).hex()
        self._note = note
        self.name = None

    def start(self):
        """Learns its name from the briefing."""
        briefing = context(self.event("SessionStart", source="startup")) or ""
        if told := re.search(r"You are ([\w-]+)", briefing):
            self.name = told[1]

    def end(self):
        """Until bach has heard it. This process lives on, so bach could not tell that the conversation is over."""
        while True:
            with suppress(Unguarded):
                self.event("SessionEnd", reason="other")
                return
            time.sleep(0.1)

    def run_program(self, command, text="", **env):
        env |= {"CLAUDE_PID": str(os.getpid())} if self.client == "claude" else {}
        done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", env=os.environ | env)
        if done.returncode == -signal.SIGKILL:
            raise Unguarded
        return Result(done.returncode, done.stdout, done.stderr)

    def event(self, name, **fields):
        answer = super().event(name, **fields)
        warning = (answer or {}).get("systemMessage", "")
        if warning:
            self._note("warned", *warning.split()[:40])
        if withdraws_cover(warning):
            raise Unguarded
        if '"deny"' in json.dumps(answer):
            raise Refused
        return answer

    @contextmanager
    def editing(self, path):
        """The block is the edit tool. If the disk is full it fails, and no hook follows."""
        call = self._call_id()
        self.before("Edit", self.folder / path, **call)
        yield
        self.after("Edit", self.folder / path, **call)

    @contextmanager
    def running(self, text):
        """The block is the shell tool."""
        call = self._call_id()
        self.begin_command(text, **call)
        yield
        self.end_command(text, **call)

    def _call_id(self):
        return {} if self.client == "gemini" else {"tool_use_id": os.urandom(8).hex()}
