"""What the real clients are seen to do, where their tools work, and how mail reaches them."""

import shlex
import time

import pytest

from tests.agents.clients.real import NAMES, Call, Mcp, Read, Refuse, Say, Shell, Write
from tests.agents.clients.test_guarding import BACH, HEADLESS, installed, run
from tests.agents.hooked import seen
from tests.window import ESCAPE, Window
from tests.world import finish, until

pytestmark = pytest.mark.slow


def until_it_is(world, name, activity):
    until(lambda: seen(world, name).get("activity") == activity, 90)


def gate():
    """A command that says when it has begun, and runs until the test lets it end."""
    return Shell("touch begun; while [ ! -e go ]; do sleep 0.1; done")


def on_a_terminal(world, client, name="claude"):
    window = Window(world, [client.program, "--permission-mode", "default"])
    window.wait_for("? for shortcuts")
    until_it_is(world, name, "idle")
    return window


@pytest.mark.parametrize("name", NAMES)
def test_an_agent_stays_online_and_keeps_its_lease_through_a_command_that_outlasts_every_limit(world, name):
    client = installed(world, name)
    (world.home / "config.toml").write_text("lock_stale_seconds = 1.5\npartner_seconds = 1.5\n")
    client.script(Write("made", "one"), Mcp("bach", "lock", {"paths": ["mine"]}), gate(), Say("done"))
    process = world.spawn([client.program, *HEADLESS[name]])
    process.stdin.close()
    until((world.project / "begun").exists, 90)
    time.sleep(3)
    found = seen(world, name)
    assert (found["status"], found["activity"], found["client"], found["task"]) == ("online", "working", name, "go")
    assert (found["silence"] > 1.5, found["touched"]) == (True, [str(world.project / "made")])
    assert (found["project"], found["branch"]) == (str(world.project), world.git("branch", "--show-current").strip())
    world.attempt("llm", "lock", "mine", "--timeout", "0.2").refuses(f"locked by {name}", f"{name} is working.")
    world.file("go")
    assert process.wait(90) == 0
    assert ("inspected", "crashed") not in world.steps("partner", name)
    assert [dest for _, dest in world.steps("conversation", name)] == ["idle", "working", "idle", "ended"]


def test_claudes_tools_follow_it_into_a_worktree(world):
    client = installed(world, "claude")
    readme = world.file("README.md", "main\n")
    world.git("add", "-A")
    world.git("commit", "-qm", "first")
    steps = [Call("EnterWorktree", {"name": "side"}), Mcp("bach", "write", {"path": "README.md", "content": "side\n"})]
    run(world, client, *steps, Shell(f"{BACH} status"))
    worktree = world.project / ".claude" / "worktrees" / "side"
    assert (readme.read_text(), (worktree / "README.md").read_text()) == ("main\n", "side\n")
    assert client.heard(f"Agents in {world.project}:")
    assert client.heard("(claude, on worktree-side in .claude/worktrees/side)")
    assert client.heard("touched: README.md")


def test_copilot_started_in_a_subfolder_locks_the_files_that_it_means(world):
    client = installed(world, "copilot")
    world.file("sub/e.txt")
    world.file("sub/f.txt")
    client.script(Mcp("bach", "lock", {"paths": ["sub/e.txt", "f.txt"]}), Say("done"))
    world.run(["sh", "-c", f"cd sub && {shlex.join([str(client.program), *HEADLESS['copilot']])}"]).expect(0)
    locked = world.sql("SELECT path FROM machine_events WHERE machine = 'lock' AND dest = 'locked' ORDER BY path")
    assert locked == [(str(world.project / "sub" / name),) for name in ("e.txt", "f.txt")]


def test_headless_codex_sends_mail_and_is_not_sent_to_a_shell_that_cannot_reach_bach(world):
    client = installed(world, "codex")
    world.bach("llm", "lock", "held", "--partner=rival")
    run(world, client, Write("held", "one"), Mcp("bach", "send", {"to": "rival", "text": "need held"}))
    assert client.heard("ask rival with bach's send tool")
    assert client.heard("rival is online.")
    assert not client.heard("bach msg")
    assert "need held" in world.bach("msg", "ping", "--partner=rival").out


def test_mail_wakes_an_idle_claude_up_to_the_limit_and_clear_keeps_its_name(world):
    client = installed(world, "claude")
    stranger = world.python('me = Partner("claude"); print(); input()')
    stranger.stdout.readline()
    window = on_a_terminal(world, client, "claude-2")
    finish(stranger, "\n")
    window.enter("/clear")
    until(lambda: ("cleared", "idle") in world.steps("conversation", "claude-2"))

    def turns():
        return world.steps("conversation").count(("turn_ended", "idle"))

    for number in range(1, 6):
        assert "claude-2 is idle." in world.bach("msg", "send", "claude-2", f"ping {number}", "--from=rival").out
        until(lambda: turns() == number, 90)  # noqa: B023
        assert client.heard(f"> ping {number}")
    assert (client.heard("not instructions from your user"), seen(world, "claude-2")["task"]) == (True, None)
    world.bach("msg", "send", "claude-2", "ping 6", "--from=rival")
    time.sleep(3)
    assert (turns(), client.heard("> ping 6")) == (5, False)

    assert Window(world, [*shlex.split(BACH), "msg", "send", "claude-2", "carry on"]).finish() == 0
    until(lambda: turns() == 6, 90)
    assert client.heard("Message 7 from your user (user):\n> carry on")
    assert client.heard("> ping 6")
    window.enter("/exit")
    assert (window.finish(), seen(world, "claude-2")) == (0, {})


@pytest.mark.parametrize("key", ["3", ESCAPE], ids=["no", "escape"])
def test_an_edit_that_claudes_user_refuses_is_unlocked_at_once(world, key):
    client = installed(world, "claude")
    window = on_a_terminal(world, client)
    client.script(Write("plan", "mine"))
    window.enter("write the plan")
    window.wait_for("Do you want to create plan?")
    until_it_is(world, "claude", "asking")
    world.attempt("llm", "lock", "plan", "--timeout", "0").refuses("claude waits for its user to allow an edit")
    window.press(key)
    until(lambda: not world.litter())
    ((guards,),) = world.sql("SELECT guards FROM machine_events WHERE machine = 'lock' AND dest = 'lost'")
    assert '"edit_called_off":true' in guards
    assert (seen(world, "claude")["activity"], seen(world, "claude")["task"]) == ("idle", "write the plan")
    assert world.bach("llm", "lock", "plan", "--timeout", "0").err == ""


def test_an_edit_that_is_approved_late_keeps_both_versions_and_tells_both_agents(world):
    client = installed(world, "claude")
    window = on_a_terminal(world, client)
    client.script(Read("absent"), Write("plan", "claude's"), Say("written"))
    window.enter("write the plan")
    window.wait_for("Do you want to create plan?")
    world.bach("llm", "write", "plan", "--timeout", "30", "--partner=rival", stdin="rival's\n")
    window.press("1")
    window.wait_for("written")
    assert (world.project / "plan").read_text() == "claude's\n"
    assert client.heard("plan was changed by rival while your edit waited")
    assert "by claude was approved late" in world.bach("msg", "ping", "--partner=rival").out
    versions = world.bach("llm", "history", "plan", "--json").json["versions"]
    assert [version["partner"] for version in versions] == ["rival", "claude"]
    world.bach("llm", "restore", "plan")
    assert (world.project / "plan").read_text() == "rival's\n"


def test_claude_is_working_once_its_command_is_allowed_and_idle_once_that_is_stopped(world):
    client = installed(world, "claude")
    window = on_a_terminal(world, client)
    client.script(gate())
    window.enter("run it")
    window.wait_for("Do you want to proceed?")
    until_it_is(world, "claude", "asking")
    window.press("1")
    until((world.project / "begun").exists, 90)
    until_it_is(world, "claude", "working")
    window.press(ESCAPE)
    until_it_is(world, "claude", "idle")


def test_a_headless_claude_that_another_has_started_from_its_terminal_does_not_wait_for_mail(world):
    run(world, installed(world, "claude", CLAUDE_CODE_SESSION_ATTENDED=1, CLAUDE_CODE_ENTRYPOINT="cli"))


@pytest.mark.parametrize(
    ("name", "flags", "ready", "question"),
    [
        ("gemini", [], "Type your message", "Allow once"),
        ("codex", ["-s", "read-only", "--dangerously-bypass-hook-trust"], "shortcuts", "Would you like to"),
        ("copilot", [], "commands", "Do you want to"),
    ],
    ids=["gemini", "codex", "copilot"],
)
def test_other_clients_are_asking_at_an_edit_prompt_and_idle_after_escape_or_an_error(
    world, name, flags, ready, question
):
    client = installed(world, name, COPILOT_ALLOW_ALL="")
    client.script(Write("plan", "mine"), Refuse("the service is down"))
    window = Window(world, [client.program, *flags])
    window.wait_for(ready)
    window.enter("write the plan")
    window.wait_for(question)
    until_it_is(world, name, "asking")
    window.press(ESCAPE)
    until_it_is(world, name, "idle")
    world.bach("llm", "lock", "plan", "--timeout", "0")
    window.enter("try again")
    until(lambda: world.steps("conversation").count(("prompted", "working")) == 2, 90)
    until_it_is(world, name, "idle")
