"""An agent that follows a script. It calls bach's hook around each tool, as its client does."""

import itertools
import json

from runtime.agents.clients.client import AgentClient, JsonObject
from runtime.agents.clients.hook_event import HookPhase, ToolKind
from runtime.agents.install.command_lines import own_program
from runtime.views.demo.scratch import Scratch, went_wrong

_CLIENT_PROCESS = """
import json, subprocess, sys
for event in sys.stdin:
    hook = subprocess.run(sys.argv[1:], input=event, capture_output=True, encoding="utf-8")
    print(json.dumps(json.loads(hook.stdout or "{}")), flush=True)
"""
"""Runs the hook for each line of its input. bach knows an agent's process as the one that starts its hooks."""


class ScriptedAgent:
    """One conversation of a client, in a process of its own."""

    def __init__(self, scratch: Scratch, client: AgentClient) -> None:
        self._scratch = scratch
        self._client = client
        self._calls = itertools.count()
        self._process = scratch.start_python("-c", _CLIENT_PROCESS, *own_program().hook_command, client.name)
        self._hook(HookPhase.SESSION_START)

    def prompt(self, text: str) -> None:
        self._hook(HookPhase.PROMPT, prompt=text)

    def end_turn(self) -> None:
        self._hook(HookPhase.TURN_END)

    def edit(self, name: str, old: str, new: str) -> None:
        """Replaces text with the client's edit tool."""
        call = self._tool_call(ToolKind.EDIT, file_path=str(self._scratch.project / name))
        self._begin(call)
        self._scratch.replace(name, old, new)
        self._hook(HookPhase.AFTER_TOOL, **call)

    def run_script(self, name: str) -> None:
        """Runs a Python script with the client's shell tool."""
        call = self._tool_call(ToolKind.SHELL, command=f"python {name}")
        self._begin(call)
        self._scratch.finish(self._scratch.start_python(name))
        self._hook(HookPhase.AFTER_TOOL, **call)

    def refusal_of(self, command: str) -> str:
        """What the agent is told when it tries a shell command that bach must refuse."""
        answer = self._hook(HookPhase.BEFORE_TOOL, **self._tool_call(ToolKind.SHELL, command=command))
        if answer.get("decision") != "deny":
            raise went_wrong(f"{command} was not refused.")
        return str(answer["reason"])

    def _begin(self, call: JsonObject) -> None:
        answer = self._hook(HookPhase.BEFORE_TOOL, **call)
        if '"deny"' in json.dumps(answer):
            raise went_wrong(f"a tool of {self._client.name} was refused: {answer}.")

    def _tool_call(self, kind: ToolKind, **tool_input: str) -> JsonObject:
        tool = next(name for name, each in self._client.spellings.tools.items() if each is kind)
        return {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"call-{next(self._calls)}"}

    def _hook(self, phase: HookPhase, **fields: object) -> JsonObject:
        """Returns the hook's answer."""
        name = next(name for name, each in self._client.spellings.events.items() if each is phase)
        event = {"hook_event_name": name, "session_id": self._client.name, "cwd": str(self._scratch.project), **fields}
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps(event), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        if not line.startswith("{"):
            raise went_wrong(f"the hook of {self._client.name} gave no answer.")
        answer: JsonObject = json.loads(line)
        return answer
