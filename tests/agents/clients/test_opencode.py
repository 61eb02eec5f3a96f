"""The real OpenCode, with bach's plugin."""

import json
import shlex

import pytest

from runtime.agents.clients.catalog import CLIENTS
from tests.agents.clients.real import Call, Mcp, Read, RealClient, Say, Shell, Write
from tests.agents.clients.test_activity import gate, until_it_is
from tests.agents.hooked import Hooked, seen
from tests.changes.project import authors, commit_all
from tests.window import ESCAPE, Window
from tests.world import BACH, until

pytestmark = pytest.mark.slow

OPENCODE = CLIENTS["opencode"]
SHELLS_BACH = shlex.join(map(str, BACH))


def opencode(world, **variables):
    world.git("init", "-q")
    variables = {"BACH_HOME": world.home, "BACH_LOCK_WAIT_SECONDS": "0.1"} | variables
    return RealClient(world, "opencode", PYTHONPATH=world.own["PYTHONPATH"], **variables)


def install(world, client=None):
    """For the project, or for the user of this client."""
    if client:
        world.bach("agents", "install", "--user", "opencode", HOME=client.home)
    else:
        world.bach("agents", "install", "opencode")


def run(world, client, *steps, options=(), folder="."):
    client.script(*steps, Say("done"))
    result = world.run(["env", "-C", folder, client.program, "run", *options, "go"]).expect(0)
    assert len(client.requests) > len(steps), result
    return result


def edit(path, old, new):
    return Call("edit", {"filePath": path, "oldString": old, "newString": new})


def patch(*lines):
    return Call("apply_patch", {"patchText": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])})


def text_of(world, name):
    return (world.project / name).read_text()


def partners(world):
    return dict(world.sql("SELECT partner_name, status FROM partner_presence"))


def test_edits_commands_mail_and_subagents_with_the_plugin_at_both_levels(world):
    client = opencode(world)
    for name in ("held", "plan", "src/theirs"):
        world.file(name, "old\n")
    commit_all(world)
    install(world)
    install(world, client)
    rival = Hooked(world, "gemini", BACH_PARTNER="rival")
    rival.use("Edit", "src/theirs", "the rival's\n")
    rival.shell("llm", "lock", "held").expect(0)
    world.bach("msg", "send", "opencode", "mind the lexer", "--from=rival")
    as_another = f"env -i BACH_HOME={world.home} {SHELLS_BACH}"
    run(
        world,
        client,
        Write("held", "one"),
        edit("held", "old", "one"),
        Call("bash", {"command": "git checkout -- theirs", "workdir": "src"}),
        edit("plan", "absent", "one"),
        Read("plan"),
        # The failed edit has let go of the file.
        Shell(f"echo theirs | {as_another} llm write plan --timeout 0 --partner=other"),
        Write("plan", "stale"),
        Shell(f"echo made > made; {SHELLS_BACH} llm lock by-shell; {as_another} msg send opencode later --from=other"),
        Write("by-shell", "one"),
        Call("task", {"description": "write", "prompt": "write it", "subagent_type": "general"}),
        Mcp("bach", "lock", {"paths": ["by-tool"]}),
        Write("by-tool", "one"),
        Write("by-shell", "two"),
        Say("written"),
        Mcp("bach", "lock", {"paths": ["by-tool"]}),
    )
    texts = [text_of(world, name) for name in ("held", "src/theirs", "plan", "by-tool", "by-shell")]
    assert texts == ["old\n", "the rival's\n", "theirs\n", "one\n", "two\n"]
    conversation = json.dumps(client.requests[-1])
    assert conversation.count("You are opencode.") == 1
    assert conversation.count("held is locked by rival") == 2
    for words in ("> mind the lexer", "> later", "would discard uncommitted work of rival", "Read it again"):
        assert client.heard(words)
    assert "Locked by-tool as opencode-sub," in str(client.requests[11])
    assert client.heard("Locked by-tool as opencode,")
    assert {("made", "opencode", "shell", "likely"), ("by-tool", "opencode-sub", "edit", "certain")} <= set(
        authors(world)
    )
    own = {name: status for name, status in partners(world).items() if name.startswith("opencode")}
    assert own == {"opencode": "offline", "opencode-sub": "offline"}
    assert [dest for _, dest in world.steps("conversation", "opencode")] == ["idle", "working", "idle", "ended"]
    assert "opencode: guarded" in world.bach("agents", "status").out
    world.bach("agents", "uninstall", "opencode")
    assert [path.name for path in (world.project / ".opencode").iterdir()] == [".gitignore"]  # OpenCode's own


def test_a_patch_of_a_locked_file_is_denied_in_a_fresh_worktree_and_after_git_clean(world):
    client = opencode(world)
    world.file("held", "old\n")
    commit_all(world)
    install(world, client)
    worktree = world.root / "side"
    world.git("worktree", "add", "-q", str(worktree))
    world.bach("llm", "lock", worktree / "held", "--partner=rival")
    update = patch("*** Update File:held", "@@", "-old", "+new")
    steps = [update, Shell("git clean -fdx"), update, patch("*** Add File: free", "+one")]
    run(world, client, *steps, options=["--model", "scripted/gpt-5"], folder=worktree)
    assert ((worktree / "held").read_text(), (worktree / "free").read_text()) == ("old\n", "one\n")
    assert json.dumps(client.requests[-1]).count("held is locked by rival") == 2
    assert not (worktree / ".opencode").exists()


@pytest.mark.parametrize("is_on_path", [True, False], ids=["bach on the PATH", "no bach"])
def test_when_the_installed_hook_is_gone(world, is_on_path):
    programs = world.root / "bin"
    programs.mkdir()
    if is_on_path:
        (programs / "bach").write_text(f'#!/bin/sh\n[ -z "$PYTHONPATH" ] && exec {SHELLS_BACH} "$@"\n')
        (programs / "bach").chmod(0o755)
    client = opencode(world, PATH=f"{programs}:/usr/bin:/bin")
    world.file(OPENCODE.hooks_file, OPENCODE.plugin([str(world.root / "gone/python"), "hook.py"], "project"))
    world.bach("llm", "lock", "held", "--partner=rival")
    result = run(world, client, Write("held", "one"), Write("free", "two"))
    assert text_of(world, "free") == "two\n"
    assert (world.project / "held").exists() is not is_on_path
    assert result.err.count("the guard is off") == (0 if is_on_path else 1)


def test_on_a_terminal_it_is_seen_asking_and_interrupted_and_mail_wakes_it(world):
    client = opencode(world)
    client.configure({"permission": {"edit": "ask", "bash": "ask"}})
    install(world)
    window = Window(world, [client.program])
    window.wait_for("Ask anything")

    def ask(prompt, step):
        client.script(step)
        window.enter(prompt)
        window.wait_for("Allow once")
        until_it_is(world, "opencode", "asking")

    ask("write the plan", Write("plan", "mine"))
    world.attempt("llm", "lock", "plan", "--timeout", "0").refuses("opencode waits for its user to allow an edit")
    window.press(ESCAPE)
    until_it_is(world, "opencode", "idle")
    world.bach("llm", "lock", "plan", "--timeout", "0")

    ask("run it", gate())
    window.press("\r")
    until((world.project / "begun").exists, 90)
    until_it_is(world, "opencode", "working")
    window.press(ESCAPE)
    window.wait_for("again to interrupt")
    window.press(ESCAPE)
    until_it_is(world, "opencode", "idle")
    assert world.steps("conversation").count(("interrupted", "idle")) == 2

    window.enter("/new")
    window.wait_for("Ask anything")
    window.press("\t")  # to the agent that only plans
    client.script(Say("planned"), Say("woken"))
    window.enter("make a plan")
    window.wait_for("planned")
    until_it_is(world, "opencode", "idle")
    assert (client.heard("You are opencode."), seen(world, "opencode")["task"]) == (True, "make a plan")
    assert Window(world, [*BACH, "msg", "send", "opencode", "carry on"]).finish() == 0
    window.wait_for("woken")
    assert client.heard("> carry on")
    assert "Plan Mode" in json.dumps(client.requests[-1]["messages"][-1])
    window.enter("/exit")
    assert window.finish() == 0
    assert partners(world)["opencode"] == "offline"


def test_a_projects_install_keeps_comments_and_is_found_from_a_subfolder(world):
    client = opencode(world)
    world.file(".opencode/opencode.json", "// mine\n{}\n")
    held = world.file("src/held", "old\n")
    install(world)
    world.bach("llm", "lock", held, "--partner=rival")
    run(world, client, Write("src/held", "new"), Mcp("bach", "status", {}), folder="src")
    assert (client.heard("is locked by rival"), client.heard("Unread messages"), held.read_text()) == (
        True,
        True,
        "old\n",
    )
    assert "opencode: guarded" in world.bach("agents", "status", "opencode", "--project", "src").out
