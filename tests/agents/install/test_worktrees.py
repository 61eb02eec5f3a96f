"""A project's install and its repository's worktrees. test_real_clients.py shows that the clients load them so."""

import pytest

from tests.agents.clients.real import NAMES
from tests.agents.install.looking import path_with, repository, states, statuses, tree, worktree
from tests.world import posix

pytestmark = [posix, pytest.mark.slow]


@pytest.fixture
def side(world):
    world.own["PATH"] = path_with(world)
    repository(world)
    return worktree(world, "side")


def hooked(world, folder):
    return [name for name, each in statuses(world, *NAMES, "--project", folder).items() if each["hooks"]]


def seen_by_git(world, folder):
    return world.git("-C", str(folder), "status", "--porcelain")


def test_it_covers_the_worktrees_that_exist_and_says_that_later_ones_need_more(world, side):
    before = tree(world), tree(world, side)
    output = world.bach("agents", "install", *NAMES).out
    assert ("worktrees that it covers: 1" in output, "install --user" in output) == (True, True)
    assert (hooked(world, side), seen_by_git(world, side)) == (list(NAMES), "")
    assert not (side / ".claude").exists()  # it inherits its hooks, and would run both
    later = worktree(world, "later")
    found = statuses(world, *NAMES, "--project", later)
    assert [each["state"] for each in found.values()] == ["guarded", "unguarded", "unguarded", "unguarded"]
    assert (found["claude"]["mcp"], "does not load" in found["gemini"]["detail"]) == (False, True)
    world.bach("agents", "uninstall")
    assert (tree(world), tree(world, side)) == before
    world.file(".mcp.json", "{}")
    assert seen_by_git(world, world.project) == "?? .mcp.json\n"


def test_uninstalling_in_one_worktree_keeps_the_others_guarded_and_their_files_hidden(world, side):
    before = tree(world, side)
    world.bach("agents", "install", *NAMES, "--project", side)
    assert "still give hooks to claude here" in world.bach("agents", "uninstall", "--project", side).out
    assert (tree(world, side), hooked(world, world.project)) == (before, list(NAMES))
    assert seen_by_git(world, world.project) == ""


def test_a_tracked_file_in_another_worktree_is_left_alone_and_named_as_not_covered(world, side):
    (side / ".gemini").mkdir()
    (side / ".gemini/settings.json").write_text("{}")
    world.git("-C", str(side), "add", ".")
    world.git("-C", str(side), "commit", "-qm", "settings")
    assert f"Not covered: gemini in {side}." in world.bach("agents", "install", *NAMES).out
    assert seen_by_git(world, side) == ""


def test_status_in_a_subfolder_goes_by_what_each_client_loads_there(world, side):
    world.bach("agents", "install", *NAMES)
    assert hooked(world, "sub") == hooked(world, side / "sub") == ["claude", "codex", "copilot"]
    world.bach("agents", "install", "--user", "gemini")
    assert states(world, "gemini", "--project", "sub", GEMINI_CLI_TRUST_WORKSPACE="true") == {"gemini": "guarded"}


def test_each_worktree_of_a_bare_repository_gets_hooks_of_its_own(world, side):
    bare = world.root / "bare.git"
    world.git("clone", "-q", "--bare", ".", str(bare))
    one, two = world.root / "one", world.root / "two"
    for folder in (one, two):
        world.git("-C", str(bare), "worktree", "add", "-q", str(folder))
    world.bach("agents", "install", "claude", "--project", one)
    assert [(folder / ".claude/settings.local.json").exists() for folder in (one, two, bare)] == [True, True, False]
