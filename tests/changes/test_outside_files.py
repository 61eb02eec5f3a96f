"""What is kept and recorded where a command reaches out of every checkout."""

import time
from contextlib import closing

import pytest

from runtime.changes import outside_files, scan_choice
from runtime.shell.reading import read_command
from runtime.system.clock import Clock
from runtime.system.place import place_of
from runtime.workspace import commands
from tests.agents.hooked import Hooked, context
from tests.agents.mcp.test_mcp import Server
from tests.changes.project import authors, changes, tree
from tests.locks.in_process import open_workspace, request_of
from tests.world import bound_by_permissions, posix, sql

pytestmark = posix

AT_HOME = (".bashrc", "notes.txt", "Downloads/data.csv", "papers/a", "papers/old/b", ".ssh/config", ".ssh/key")


@pytest.fixture
def home(world):
    for name in AT_HOME:
        world.file(world.home.parent / name, f"{name}\n")
    return world.home.parent


def own_files(home):
    return {name: content for name, content in tree(home).items() if not name.startswith(".bach")}


def paths_in_history(world):
    return {path for (path,) in sql(world.database.with_name("history.db"), "SELECT path FROM versions")}


@pytest.mark.parametrize(
    ("command", "changed"),
    [
        ("echo oops > ~/.bashrc", [".bashrc"]),
        ("rm ~/notes.txt; echo new > ~/new", ["new", "notes.txt"]),
        ("cd ~/.ssh && sed -i s/config/other/ config", [".ssh/config"]),
        ("rm -r ~/papers", ["papers/a", "papers/old/b"]),
        ("mv ~/papers ~/kept", ["kept/a", "kept/old/b", "papers/a", "papers/old/b"]),
        ("mv ~/papers ~/Downloads/data.csv .", ["Downloads/data.csv", "papers/a", "papers/old/b"]),
    ],
)
def test_what_a_command_names_outside_has_an_author_and_can_be_undone(world, claude, home, command, changed):
    before = own_files(home), tree(world.project)
    time.sleep(0.05)  # so that a file's own time does not show that its folder has moved
    assert claude.bash(command) is None
    expected = [(f"../home/{name}", "claude", "shell", "certain") for name in changed]
    assert sorted(each for each in authors(world, "claude") if each[0].startswith("..")) == expected
    world.bach("undo", "claude")
    assert (own_files(home), tree(world.project)) == before


def test_a_folder_that_a_long_command_removes_is_likely_its_work(world, claude, home):
    claude.bash("rm -r ~/papers && eval true")
    assert [each[1:] for each in authors(world, "claude")] == [("claude", "shell", "likely")] * 2


def test_neighbours_logs_caches_and_temporary_files_are_not_kept(world, claude, home):
    world.file(home / ".cache/pip/wheel", "cached")
    claude.bash("rm -r ~/.cache/pip; ls > ~/build.log")
    claude.bash('mkdir -p ~/.ssh; echo more >> ~/.ssh/config; ls > "$TMPDIR/log" 2> /dev/stderr')
    assert paths_in_history(world) == {str(home / ".ssh/config")}


def test_the_temp_folder_is_the_agents_and_not_the_hook_servers(world, repository, home):
    (home / "scratch").mkdir()
    Hooked(world, "claude", TMPDIR=home / "scratch").bash('ls > "$TMPDIR/list"; ls > ~/list')
    assert (home / "scratch/list").exists()
    assert paths_in_history(world) == {str(home / "list")}


@pytest.mark.parametrize("has_git", [True, False])
def test_the_persons_later_change_is_not_the_work_of_a_command_that_does_not_name_the_file(world, home, has_git):
    world.project = world.file(home / "code/a", "text").parent
    if has_git:
        world.git("init", "-q")
    claude, gemini = Hooked(world, "claude"), Hooked(world, "gemini")
    claude.bash("echo claude >> ~/.bashrc")
    gemini.begin_command("make test")
    (home / ".bashrc").write_text("mine\n")
    claude.bash("echo again >> ~/.bashrc")
    gemini.end_command("make test")
    assert [each["partner"] for each in changes(world, "--path", home / ".bashrc")] == ["claude", None, "claude"]
    claude.bash("make")
    assert sql(world.database.with_name("history.db"), "SELECT path FROM scanned_files") == [(str(home / "code/a"),)]


def test_a_file_that_commands_of_two_projects_name_at_once_has_no_sure_author(world, claude, home):
    world.git("init", "-q", "../other")
    codex = Hooked(world, "codex", folder=world.root / "other")
    for agent in (claude, codex):
        agent.begin_command("echo more >> ~/.bashrc")
    (home / ".bashrc").write_text("by either\n")
    for agent in (claude, codex):
        agent.end_command("echo more >> ~/.bashrc")
    assert authors(world, "claude") == [("../home/.bashrc", ["claude", "codex"], "shell", "unclear")]


@pytest.mark.parametrize("agent_works", ["in a repository", "above it"])
def test_the_uncommitted_work_of_a_repository_below_a_removed_folder_is_kept(world, request, home, agent_works):
    world.git("init", "-q", str(home / "papers/old"))
    if agent_works == "in a repository":
        agent, command = request.getfixturevalue("claude"), "rm -rf ~/papers"
    else:
        world.project = home / "papers"
        (home / "papers/deep").mkdir()
        (home / "papers/old").rename(home / "papers/deep/old")
        agent, command = Hooked(world, "claude"), "rm -rf deep"
    agent.bash(command)
    world.bach("undo", "claude")
    assert [path.read_text() for path in home.glob("papers/**/b")] == ["papers/old/b\n"]


def test_a_folder_of_many_unrelated_things_is_not_kept_and_that_is_told(world, claude, home):
    assert f"Changes to {home / 'Downloads'} are not recorded" in context(claude.bash("rm -r ~/Downloads"))
    assert paths_in_history(world) == set()


def test_a_patch_leaves_such_a_file_out_unless_it_is_asked_for(world, claude, home):
    claude.bash("echo more >> a; echo more >> ~/.bashrc")
    patch = world.bach("changes", "claude", "--patch")
    assert ".bashrc" in patch.err
    world.run(["git", "apply", "-R"], patch.out).expect(0)
    assert "+more" in world.bach("changes", "claude", "--patch", "--path", home / ".bashrc").out


def test_a_folder_that_is_moved_away_and_back_does_not_stop_an_undo(world, claude, home):
    before = own_files(home), tree(world.project)
    for command in ("echo more >> a", "mv ~/papers ~/kept", "mv ~/kept ~/papers"):
        claude.bash(command)
    world.bach("undo", "claude")
    assert (own_files(home), tree(world.project)) == before


def test_a_folder_comes_back_that_the_command_has_replaced_with_a_repository(world, claude, home):
    claude.bash("rm -r ~/papers && git clone -q . ~/papers")
    world.bach("undo", "claude")
    assert [(home / name).read_text() for name in ("papers/a", "papers/old/b")] == ["papers/a\n", "papers/old/b\n"]


def test_an_agent_in_the_home_folder_can_bring_back_a_folder_that_it_has_removed(world, home):
    world.project, before = home, own_files(home)
    Hooked(world, "claude").bash("rm -r papers")
    world.bach("undo", "claude")
    assert own_files(home) == before


def test_files_outside_have_their_own_limits_and_leave_the_projects_alone(world, repository, home, monkeypatch):
    monkeypatch.setattr(outside_files, "FOLDER_LIMIT", 1)
    monkeypatch.setattr(scan_choice, "BYTES_LIMIT", 100)
    world.file("b", "x" * 100)
    reading = read_command("rm -r ~/papers", str(world.project), world.env())
    with closing(open_workspace(world.database, Clock())) as workspace:
        (notice,) = commands.begin(workspace, request_of("claude"), place_of("."), "call", "rm", reading).values()
    assert notice.startswith(f"Changes to {home / 'papers/old/b'} are not recorded")
    assert paths_in_history(world) == {str(world.project / "b"), str(home / "papers/a")}


def test_a_file_outside_that_stops_an_undo_can_be_left_out_as_the_error_says(world, home, repository):
    claude = Hooked(world, "claude")
    claude.bash("echo more >> a; echo more >> ~/papers/a")
    (home / "papers").chmod(0o555)
    offer = 'give "." as the path'
    world.attempt("undo", "claude", prefix=bound_by_permissions()).refuses("papers/a", offer)
    server = Server(world, "claude-code", CLAUDE_CODE_SESSION_ID=claude.session)
    assert offer in server.call("undo", failing=True)
    assert "Changed a " in world.bach("undo", "claude", "--path", ".", prefix=bound_by_permissions()).out
