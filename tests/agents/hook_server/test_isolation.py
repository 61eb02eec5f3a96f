"""One server serves many callers, and each gets what its own process would have given it."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.agents.hooked import Hooked, context, denial, seen
from tests.world import HOOK, posix, until


@pytest.fixture(autouse=True)
def server(world):
    server = world.warm_up()
    yield server
    assert world.hook_servers() == [server]


@posix
def test_two_projects_at_once_keep_their_own_folder_environment_and_identity(world):
    agents = {}
    for name in ("one", "two"):
        world.project = world.root / name
        world.file("shared.txt", name)
        world.git("init", "-q")
        git = world.root / f"bin-{name}" / "git"
        git.parent.mkdir()
        git.write_text(f'#!/bin/sh\necho "$MARK $2" >> {world.root}/git-{name}\nexec {shutil.which("git")} "$@"\n')
        git.chmod(0o755)
        path = f"{git.parent}:{world.env()['PATH']}"
        agents[name] = Hooked(world, "gemini", BACH_PARTNER=name, MARK=name, OUT=f"{name}.out", PATH=path)

    def work(name):
        agent = agents[name]
        for number in range(8):
            agent.event("BeforeTool", cwd="", tool_name="write_file", tool_input={"file_path": "shared.txt"})
            (agent.folder / "shared.txt").write_text(f"{name} {number}")
            agent.event("AfterTool", cwd="", tool_name="write_file", tool_input={"file_path": "shared.txt"})
            agent.bash(f'echo {number} > "$OUT"')

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, agents))
    for name, agent in agents.items():
        world.project = agent.folder
        assert f"You are {name}. No other agent is here." in agent.briefing
        assert set((world.root / f"git-{name}").read_text().splitlines()) == {f"{name} {agent.folder}"}
        changes = world.bach("changes", "--json").json["changes"]
        assert {(each["partner"], each["path"], each["certainty"]) for each in changes if each["partner"]} == {
            (name, str(agent.folder / file), "certain") for file in ("shared.txt", f"{name}.out")
        }
    agents["one"].die()
    assert (seen(world, "one"), seen(world, "two")["name"]) == ({}, "two")


def test_each_caller_has_its_own_settings(world):
    world.bach("llm", "lock", "a", "--partner=rival")
    strict = Hooked(world, "claude", BACH_LOCK_WAIT_SECONDS=0)
    lax = Hooked(world, "claude", BACH_GUARD="off")
    broken = Hooked(world, "claude", start=False, BACH_GUARD="perhaps")
    assert "locked by rival" in denial("claude", strict.begin_command("echo > a"))
    assert lax.begin_command("echo > a") is None
    assert "BACH_GUARD" in broken.begin_command("echo > a")["systemMessage"]
    assert "locked by rival" in denial("claude", strict.begin_command("echo > a"))


@pytest.mark.core
def test_one_that_waits_for_a_lock_holds_up_no_other(world):
    holder, waiter, other = (Hooked(world, "claude") for _ in range(3))
    assert holder.before("Write", "a") is None
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(waiter.before, "Edit", "a")
        world.until_waiting("claude-2")
        other.use("Write", "b", "one")
        holder.after("Write", "a")
        assert waiting.result() is None


@posix
def test_an_agent_that_reads_bachs_database_does_not_cost_the_server_its_locks_on_it(world):
    agent = Hooked(world, "claude")
    agent.use("Read", world.database)
    agent.bash(f"head -c 1 {world.database} {world.database}-shm")
    with closing(sqlite3.connect(world.database, timeout=0)) as connection, pytest.raises(sqlite3.OperationalError):
        connection.execute("PRAGMA journal_mode = DELETE")  # which needs to be the only user


@posix
@pytest.mark.slow
def test_mail_stays_unread_if_the_hook_is_killed_while_the_server_works(world):
    agent = Hooked(world, "gemini")
    world.git("init", "-q")
    agent.begin_command("make")
    world.bach("msg", "send", "gemini", "hello")
    git, gate = world.root / "bin" / "git", world.root / "gate"
    git.parent.mkdir()
    git.write_text(f'#!/bin/sh\n[ -e {gate} ] || {{ touch {gate}; sleep 2; }}\nexec {shutil.which("git")} "$@"\n')
    git.chmod(0o755)
    call = {"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_input": {"command": "make"}}
    hook = world.spawn([*HOOK, "gemini"], PATH=f"{git.parent}:{world.env()['PATH']}")
    hook.stdin.write(json.dumps(call | {"session_id": agent.session}))
    hook.stdin.close()
    until(gate.exists)
    hook.kill()
    until(lambda: world.steps("command")[-1] == ("scanned", "recorded"))
    assert "> hello" in context(agent.event("UserPromptSubmit"))


@posix
@pytest.mark.slow
def test_a_long_scan_is_left_to_the_hooks_own_process_with_the_same_result(world):
    world.git("init", "-q")
    for number in range(250):
        world.file(f"by-a-person/{number}", "text")
    agent = Hooked(world, "claude")
    world.bach("msg", "send", "claude", "hello")
    agent.hook = (HOOK[0], "-X", "importtime", *HOOK[1:])
    ran, run_program = [], agent.run_program

    def run_and_note(*given):
        ran.append(run_program(*given))
        return ran[-1]

    agent.run_program = run_and_note
    assert "> hello" in context(agent.bash("for n in $(seq 250); do echo $n > $n.out; done"))
    assert ["sqlite3" in result.err for result in ran] == [True, False, True]  # the command is the second
    changes = world.bach("changes", "claude", "--json").json["changes"]
    assert sorted(each["path"] for each in changes) == sorted(f"{world.project}/{n}.out" for n in range(1, 251))
    assert [trigger for trigger, _ in world.steps("command")] == ["announced", "scanned", "returned", "scanned"]


@posix
@pytest.mark.slow
def test_a_command_whose_scan_is_handed_back_is_judged_once(world):
    world.git("init", "-q")
    for number in range(250):
        world.file(f"by-a-person/{number}", "text")
    world.bach("llm", "lock", "held", "--partner=rival")
    answer = Hooked(world, "claude", BACH_GUARD="warn", BACH_LOCK_WAIT_SECONDS=0).begin_command("echo >> held")
    assert (answer["systemMessage"].count("It runs all the same."), len(world.steps("collision"))) == (1, 1)


def test_a_call_that_it_cannot_answer_does_not_cost_the_server_its_life(world):
    assert world.run([*HOOK, "a-later-client"], "{}").expect(0).out == ""
