"""The project, checkout and branch of a folder."""

import os

import pytest

from runtime.system.place import Place, place_after_move, place_of
from tests.world import posix


@pytest.fixture
def main(world):
    world.git("init", "-qb", "trunk")
    world.git("commit", "-qm", "first", "--allow-empty")
    return str(world.project)


def test_worktrees_share_the_project_of_their_main_checkout(world, main):
    side = str(world.root / "side")
    world.git("worktree", "add", "-qb", "fix/größe", side)
    assert place_of(str(world.file("a/b/c").parent)) == Place(main, True, main, "trunk")
    assert place_of(side) == Place(main, True, side, "fix/größe")
    world.git("checkout", "-q", "--detach")
    assert place_of(main).branch == world.git("rev-parse", "HEAD")[:8]


def test_the_worktrees_of_a_bare_repository_share_it(world, main):
    bare = str(world.root / "bare.git")
    world.git("clone", "-q", "--bare", main, bare)
    for name in ("one", "two"):
        world.git("-C", bare, "worktree", "add", "-q", str(world.root / name))
    assert [place_of(str(world.root / name)).project for name in ("one", "two")] == [bare, bare]


def test_an_agent_is_followed_within_its_project_only(world, main):
    side, nested = str(world.root / "side"), str(world.project / "vendor")
    world.git("worktree", "add", "-q", side)
    world.git("init", "-q", nested)
    in_side = place_after_move(place_of(main), side)
    assert in_side.checkout == side
    assert [place_after_move(in_side, folder) for folder in (nested, str(world.temp))] == [in_side, in_side]
    assert not place_of(nested).shares_project_with(in_side)
    world.git("worktree", "remove", side)
    assert place_after_move(in_side, main).checkout == main


def test_a_plain_folder_is_the_project_of_those_below_it_and_a_home_is_no_repository(world):
    world.git("init", "-q", str(world.home.parent))
    notes, drafts, other = (place_of(str(world.home.parent / name)) for name in ("notes", "notes/drafts", "notes-2"))
    assert (notes.is_repository, notes.checkout) == (False, notes.project)
    assert [notes.shares_project_with(each) for each in (drafts, other)] == [True, False]


@posix
@pytest.mark.parametrize("content", [b"", b"gitdir: /gone\n", b"\xff\0" * 9999, None])
def test_a_broken_git_file_gives_a_place_without_a_branch(world, content):
    if content is None:
        os.mkfifo(".git")
    else:
        world.file(".git", content)
    assert place_of(str(world.project))[1:] == (True, str(world.project), None)
