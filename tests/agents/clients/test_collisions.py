"""The real clients meet another agent's work in the shell."""

import re
import time

import pytest

from tests.agents.clients.real import NAMES, Mcp, Read, Say, Shell
from tests.agents.clients.test_activity import gate, on_a_terminal
from tests.agents.clients.test_guarding import HEADLESS, installed, run
from tests.agents.hooked import Hooked
from tests.changes.project import commit_all
from tests.window import ESCAPE, Window
from tests.world import until

pytestmark = pytest.mark.slow

WORK = "one\nthe rival's line\n"
STAKE = "would discard uncommitted work of rival"


def beside_a_rival(world, name):
    """Returns the client, and an agent that has changed `a`."""
    client = installed(world, name)
    world.file("a", "one\n")
    world.file("held", "one\n")
    commit_all(world)
    rival = Hooked(world, "gemini", BACH_PARTNER="rival")
    rival.event("UserPromptSubmit", prompt="the parser")
    rival.use("Edit", "a", WORK)
    return client, rival


def text_of(world, name):
    return (world.project / name).read_text()


@pytest.mark.parametrize("name", NAMES)
def test_a_refused_command_does_not_run_and_the_model_gets_the_reason(world, name):
    client, rival = beside_a_rival(world, name)
    rival.shell("llm", "lock", "held").expect(0)
    steps = [Shell("touch ran; git checkout -- a"), Shell("sed -i s/one/1/ held"), Shell("touch ran; rm a")]
    run(world, client, *steps, Shell("echo mine > mine"))
    assert [text_of(world, each) for each in ("a", "held", "mine")] == [WORK, "one\n", "mine\n"]
    assert not (world.project / "ran").exists()
    assert all(map(client.heard, (f'{STAKE} (task "the parser") in a.', "held is locked by rival", "BACH_FORCE=1")))
    assert world.steps("collision") == [("judged", "refused")] * 3


@pytest.mark.parametrize("name", NAMES)
def test_the_prefix_passes_where_nobody_can_be_asked(world, name):
    client, _ = beside_a_rival(world, name)
    client.script(Shell("BACH_FORCE=1 rm a"), Say("done"))
    assert Window(world, [client.program, *HEADLESS[name]]).finish() == 0  # a terminal alone does not mean a user
    assert not (world.project / "a").exists()
    assert client.heard("has wiped uncommitted work of rival in a.")


@pytest.mark.parametrize(
    ("name", "flags", "ready", "question"),
    [
        ("claude", ["--permission-mode", "default", "--allowedTools", "Bash"], "? for shortcuts", "Do you want to"),
        ("gemini", ["--approval-mode", "yolo"], "Type your message", "Allow once"),
        ("copilot", ["--allow-all"], "commands", "Do you want to"),
    ],
    ids=["claude", "gemini", "copilot"],
)
def test_on_a_terminal_the_user_is_asked_although_they_have_allowed_all_commands(world, name, flags, ready, question):
    client, _ = beside_a_rival(world, name)
    window = Window(world, [client.program, *flags])
    window.wait_for(ready)

    def ask(prompt):
        client.script(Shell("git checkout -- a"), Say("done"))
        window.enter(prompt)
        window.wait_for(question)
        window.wait_for(STAKE)
        time.sleep(1)  # a dialog takes no key at once

    ask("start afresh")
    window.press(ESCAPE)
    until(lambda: world.bach("status", "--json").json["partners"][0]["activity"] == "idle", 90)
    assert text_of(world, "a") == WORK
    ask("I mean it")
    assert client.heard(STAKE)
    window.press("1")
    until(lambda: len(world.steps("collision")) == 5, 90)
    assert [dest for _, dest in world.steps("collision")] == ["asking", "refused", "asking", "allowed", "reported"]
    assert text_of(world, "a") == "one\n"


@pytest.mark.parametrize(
    ("name", "read"),
    [*((name, Read("a")) for name in NAMES), ("codex", Mcp("bach", "read", {"path": "a"}))],
    ids=[*NAMES, "mcp"],
)
def test_the_model_hears_what_another_has_changed_in_a_file_that_it_has_read(world, name, read):
    client, rival = beside_a_rival(world, name)
    client.script(read, gate(), Say("done"))
    process = world.spawn([client.program, *HEADLESS[name]])
    process.stdin.close()
    until((world.project / "begun").exists, 90)
    rival.use("Edit", "a", "renamed\nthe rival's line\n")
    world.file("go")
    assert process.wait(90) == 0
    assert client.heard('a, by rival (task "the parser"):\n@@ -1,2 +1,2 @@\n-one\n+renamed')


def test_an_idle_claude_is_woken_when_its_work_is_wiped_and_brings_it_back_with_the_tool(world):
    client, rival = beside_a_rival(world, "claude")
    client.configure({"permissions": {"allow": ["Bash", "mcp__bach"]}})
    window = on_a_terminal(world, client)
    client.script(Shell("echo mine > mine"), Say("written"), Say("woken"))
    window.enter("write it")
    window.wait_for("written")
    rival.bash("BACH_FORCE=1 git clean -fq mine")
    window.wait_for("woken")
    assert client.heard("has wiped uncommitted work of claude in mine.")
    number = int(re.search(r"--wipe (\d+)", str(client.requests[-1]))[1])
    client.script(Mcp("bach", "undo", {"wipe": number}), Say("restored"))
    window.enter("get it back")
    window.wait_for("restored")
    assert text_of(world, "mine") == "mine\n"
