"""A hook can outlive its client, which was killed while the hook ran."""

import json
import sys

import pytest

from tests.agents.hooked import Hooked, seen
from tests.world import HOOK, linux

# It stands for the process that adopts an orphan, and lives on.
ADOPTER = """
import subprocess, sys
subprocess.run(sys.argv[2:], input=sys.argv[1], text=True)
print("done", flush=True)
input()
"""


@linux
@pytest.mark.parametrize(("client", "found_dead_before"), [("claude", False), ("codex", True)])
def test_it_does_not_bring_the_conversation_back_to_life(world, client, found_dead_before):
    agent = Hooked(world, client)
    agent.die()
    if found_dead_before:
        world.bach("--startup")
    call = {"session_id": agent.session, "cwd": str(world.project), "hook_event_name": "PreToolUse"}
    call |= {"tool_name": "Bash", "tool_input": {"command": "make"}}
    (systemd := world.root / "systemd").symlink_to(sys.executable)
    adopter = world.spawn([systemd, "-S", "-c", ADOPTER, json.dumps(call), *HOOK, client], CLAUDE_PID=agent.process.pid)
    assert adopter.stdout.readline() == "done\n"
    world.file("notes", "mine")
    assert [each["partner"] for each in world.bach("changes", "--json").json["changes"]] == [None]
    assert seen(world, client).get("activity") is None
