"""What the real clients' shell commands change is recorded, and can be undone."""

import pytest

from tests.agents.clients.real import NAMES, Call, Say, Shell, Write
from tests.agents.clients.test_activity import on_a_terminal
from tests.agents.clients.test_guarding import HEADLESS, installed, run
from tests.changes.project import authors, commit_all, tree
from tests.world import until

pytestmark = pytest.mark.slow

WAIT = "while [ ! -e ../go ]; do sleep 0.1; done"


def with_work(world, name):
    """A checkout in which the person has uncommitted work."""
    client = installed(world, name)
    world.file("a", "one\n")
    world.file(".gitignore", ".env\n")
    commit_all(world)
    world.file("drafts/deep/idea", "untracked\n")
    return client


@pytest.mark.parametrize("name", NAMES)
def test_an_edit_a_failing_command_and_a_removed_folder(world, name):
    client = with_work(world, name)
    before = tree(world.project)
    failing = Shell("python3 -c \"open('half', 'w').write('x'); raise SystemExit(3)\"")
    removing = Shell("rm -r drafts" if name == "codex" else "rm -rf drafts")  # Codex itself refuses the -f
    run(world, client, Shell("sed -i s/one/1/ a"), failing, Shell("cat a"), removing)
    assert authors(world) == [
        ("a", name, "shell", "certain"),
        ("half", name, "shell", "likely"),
        ("drafts/deep/idea", name, "shell", "certain"),
    ]
    assert world.steps("command").count(("returned", "ended")) == 3
    world.bach("undo", name)
    assert tree(world.project) == before


@pytest.mark.parametrize("name", NAMES)
def test_git_clean_takes_even_the_hooks_and_all_comes_back(world, name):
    client = with_work(world, name)
    world.file(".env", "SECRET=1\n")
    before = tree(world.project)
    run(world, client, Shell("git clean -fdx"))
    assert not (world.project / ".env").exists()
    assert {each[1] for each in authors(world)} == {name}
    world.bach("undo", name)
    assert tree(world.project) == before


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_a_file_in_the_home_folder(world, name):
    client = with_work(world, name)
    profile = world.file(client.home / "profile", "mine\n")
    run(world, client, Shell("echo oops > ~/profile"))
    assert authors(world, name) == [(f"../client-{name}/home/profile", name, "shell", "certain")]
    world.bach("undo", name)
    assert profile.read_text() == "mine\n"


@pytest.mark.parametrize("name", ["claude", "gemini", "copilot"])
def test_a_background_command(world, name):
    client = with_work(world, name)
    command = "sleep 2; echo done > log; python3 -c \"open('made', 'w')\""
    background = {
        "claude": Call("Bash", {"command": command, "run_in_background": True}),
        "gemini": Call("run_shell_command", {"command": command, "is_background": True}),
        "copilot": Call("bash", {"command": command, "description": "work", "mode": "async"}),
    }[name]
    run(world, client, background, Shell("while [ ! -e made ]; do sleep 0.1; done"))
    assert ("returned", "background") in world.steps("command")
    assert sorted(authors(world)) == [("log", name, "shell", "likely"), ("made", [name], "shell", "unclear")]


def test_two_overlapping_commands(world):
    clients = [with_work(world, "claude"), installed(world, "gemini")]
    processes = []
    for client in clients:
        script = f"python3 -c \"open('by-{client.name}', 'w')\""
        client.script(
            Shell(f"echo x > {client.name}; {WAIT}; {script}; while ! ls by-claude by-gemini; do sleep 0.1; done"),
            Say("done"),
        )
        processes.append(world.spawn([client.program, *HEADLESS[client.name]]))
        processes[-1].stdin.close()
        until((world.project / client.name).exists, 90)
    (world.root / "go").touch()
    assert [process.wait(90) for process in processes] == [0, 0]
    assert sorted(each for each in authors(world) if each[1]) == [
        ("by-claude", ["claude", "gemini"], "shell", "unclear"),
        ("by-gemini", ["claude", "gemini"], "shell", "unclear"),
        ("claude", "claude", "shell", "likely"),
        ("gemini", "gemini", "shell", "likely"),
    ]


def test_a_formatter_hook_of_claudes_is_a_part_of_its_edit(world):
    client = with_work(world, "claude")
    formatter = {"type": "command", "command": "sleep 1; sed -i 's/=/ = /' code"}
    client.configure({"hooks": {"PostToolUse": [{"matcher": "Write", "hooks": [formatter]}]}})
    run(world, client, Write("code", "x=1"), Write("code", "x=2"))
    assert (world.project / "code").read_text() == "x = 2\n"
    assert [each[1:3] for each in authors(world)] == [("claude", "edit"), ("claude", "formatter")] * 2


def test_what_the_person_edits_while_claude_asks_is_kept_and_is_theirs(world):
    client = with_work(world, "claude")
    window = on_a_terminal(world, client)
    client.script(Shell("git reset --hard"), Say("wiped"))
    window.enter("start afresh")
    window.wait_for("Do you want to proceed?")
    world.file("a", "by hand\n")
    until(lambda: world.bach("llm", "history", "a", "--json").json["versions"])
    window.press("1")
    window.wait_for("wiped")
    assert [each[:3] for each in authors(world)] == [("a", None, "outside"), ("a", "claude", "shell")]
    world.bach("undo", "claude")
    assert (world.project / "a").read_text() == "by hand\n"
