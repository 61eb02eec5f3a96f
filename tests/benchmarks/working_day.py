"""A day's work of three agents, through the real hooks. They run in this process, as they would in the hook server."""

import json
import os
import random
import sys
import time
from itertools import count

from runtime.agents.hooks.run import HookRun
from runtime.agents.hooks.server.workspaces import WorkspacePool
from runtime.hook_client.call import DEADLINE_SECONDS, HookCall
from tests.changes.project import commit_all

AREA = "area_0"
"""The folder that the day's work is in."""
EDITS_A_TURN = 10
TURNS_A_CONVERSATION = 10
_numbers = count()


def file_names(edits):
    return [f"src/{AREA}/package_{number // 20}/module_{number}.py" for number in range(max(6, edits * 3 // 20))]


class InProcessAgent:
    """A conversation of Claude Code. A process that only waits stands for the client."""

    def __init__(self, world, pool=None):
        self._world = world
        self._pool = pool or WorkspacePool()
        self._client = world.spawn([sys.executable, "-S", "-c", "input()"])
        self._session = f"conversation-{os.urandom(12).hex()}"
        self._env = world.env(CLAUDE_PID=self._client.pid)
        self.event("SessionStart", source="startup")

    def event(self, name, **fields):
        payload = {"session_id": self._session, "cwd": str(self._world.project), "hook_event_name": name, **fields}
        deadline = time.monotonic() + DEADLINE_SECONDS
        raw, folder = json.dumps(payload).encode(), str(self._world.project)
        call = HookCall(os.urandom(6).hex(), ["claude"], raw, self._env, folder, os.getpid(), deadline)
        run = HookRun(call, lend_workspace=self._pool.lend)
        answer, failure = run.answer()
        run.forget_draft()
        assert not failure
        return answer

    def tool(self, name, tool_input, effect=None):
        """Says whether the call was allowed."""
        call = {"tool_name": name, "tool_input": tool_input, "tool_use_id": f"call-{next(_numbers)}"}
        if '"deny"' in self.event("PreToolUse", **call):
            return False
        if effect:
            effect()
        self.event("PostToolUse", **call)
        return True

    def edit(self, name):
        path = self._world.project / name
        self.tool("Read", {"file_path": str(path)})
        assert self.tool("Edit", {"file_path": str(path)}, lambda: change_a_line(path))

    def send(self, to, text):
        self._world.bach("msg", "send", to, text, CLAUDE_PID=self._client.pid, CLAUDE_CODE_SESSION_ID=self._session)

    def leave(self):
        self.event("SessionEnd", reason="exit")
        self._client.kill()
        self._client.wait()
        self._pool.close()


def change_a_line(path):
    lines, number = path.read_text().splitlines(keepends=True), next(_numbers)
    lines[number * 7 % len(lines)] = f"changed_{number} = compute({number})\n"
    path.write_text("".join(lines))


def work_a_day(world, edits):
    """For each 10 edits: a turn, and 3 commands that may write. For each 100: a conversation, a commit, two messages
    and a refused `git reset --hard`. Commands that only read are left out, since they store nothing."""
    names, chance, pool = file_names(edits), random.Random(1), WorkspacePool()
    for name in names:
        world.file(name, "".join(f"value_{line} = compute({line}, {name!r})\n" for line in range(100)))
    world.git("init", "-q")
    commit_all(world)
    agents = [InProcessAgent(world, pool) for _ in range(3)]
    for turn in range(edits // EDITS_A_TURN):
        agent = agents[turn % 3]
        agent.event("UserPromptSubmit", prompt=f"Carry out step {turn} of the plan")
        own = chance.sample(names, 4)
        for _ in range(EDITS_A_TURN):
            agent.edit(chance.choice(own))
        agent.tool("Bash", {"command": "pytest -q"})
        agent.tool("Bash", {"command": "make lint"})
        path = world.project / own[0]
        agent.tool("Bash", {"command": f"sed -i s/value/worth/ {own[0]}"}, lambda path=path: change_a_line(path))
        agent.event("Stop")
        if turn % TURNS_A_CONVERSATION == TURNS_A_CONVERSATION - 1:
            assert not agents[(turn + 1) % 3].tool("Bash", {"command": "git reset --hard"})
            agent.send("all", f"I have finished step {turn}, and the tests pass. " * 4)
            commit_all(world)
            agent.leave()
            agents[turn % 3] = InProcessAgent(world, pool)
    for agent in agents:
        agent.event("UserPromptSubmit", prompt="That is all for today")
        agent.event("Stop")
    world.bach("changes", "--since", "0s")  # its scan ends the last commands
    for agent in agents:
        agent.leave()
