"""Across worktrees nothing blocks, and coming conflicts are told."""

import pytest

from tests.agents.hooked import Hooked, context
from tests.changes.project import commit_all

LINES = "".join(f"line {number}\n" for number in range(1, 11))


@pytest.fixture
def side(world, repository):
    """Gemini, in a worktree on the branch `side`, where it has changed line 2 of `code`."""
    world.file("code", LINES)
    commit_all(world)
    world.git("branch", "-M", "main")
    world.git("worktree", "add", "-qb", "side", "../side")
    gemini = Hooked(world, "gemini", folder=world.root / "side")
    gemini.bash("sed -i 's/line 2/second/' code")
    return gemini


def conflicts(world):
    return world.bach("status", "--json").json["conflicts"]


def test_an_agent_hears_who_on_which_branch_and_again_when_the_lines_come_to_overlap(world, side, claude):
    told = context(claude.use("Edit", "code", LINES.replace("line 9", "ninth")))
    where = f"bach: code has also been changed by gemini on side, in the worktree {side.folder}."
    assert told == f"{where} The lines do not overlap."
    assert claude.bash("sed -i 's/line 8/eighth/' code") is None
    told = context(claude.bash("sed -i 's/line 2/two/' code"))
    assert told == f"{where} The lines overlap at 2, so a merge will conflict."
    assert claude.use("Edit", "a", "elsewhere\n") is None
    assert "  code: claude on main, and gemini on side. The lines overlap at 2" in world.bach("status").out
    assert conflicts(world) == [
        {
            "path": "code",
            "sides": [
                {"partners": ["claude"], "checkout": str(world.project), "branch": "main"},
                {"partners": ["gemini"], "checkout": str(side.folder), "branch": "side"},
            ],
            "overlaps": True,
            "lines": [2],
        }
    ]


@pytest.mark.parametrize(
    "change", ["1s/.*/x/", "2d", "3s/.*/x/", "4s/.*/x/", "2a x", "3a x", "1i x", "s/line 2/second/;$d"]
)
def test_overlap_is_what_git_makes_of_the_merge(world, side, claude, change):
    claude.bash(f"sed -i '{change}' code")
    for agent in (side, claude):
        agent.bash("git commit -qam done")
    (conflict,) = conflicts(world)
    assert conflict["overlaps"] == bool(world.run(["git", "merge", "side"]).code)


def test_a_conflict_ends_with_the_merge_or_with_its_agent(world, side, claude):
    claude.bash("sed -i 's/line 9/ninth/' code; git commit -qam mine")
    side.bash("git commit -qam theirs")
    assert len(conflicts(world)) == 1
    claude.bash("git merge -q --no-edit side")
    assert conflicts(world) == []
    side.bash("sed -i 's/line 5/fifth/' code")
    assert len(conflicts(world)) == 1
    side.event("SessionEnd", reason="exit")
    assert conflicts(world) == []


def test_a_new_file_of_both_conflicts_as_a_whole(world, side, claude):
    side.bash("echo theirs > new")
    assert "The changes concern the whole file" in context(claude.bash("echo mine > new"))


def test_nothing_blocks_across_worktrees(world, side, claude):
    side.event("UserPromptSubmit", prompt="work")
    side.shell("llm", "lock", str(side.folder / "code")).expect(0)
    for command in ("sed -i s/line/row/ code", "git stash -u", "git reset --hard", "git switch -c third"):
        assert claude.begin_command(command) is None


def test_a_worktree_counts_wherever_the_client_was_started(world, claude, gemini):
    claude.bash("git worktree add -qb mine ../mine")
    gemini.bash("sed -i s/two/2/ a")
    assert "by gemini on" in context(claude.bash("cd ../mine && sed -i s/two/II/ a"))
    assert [each["overlaps"] for each in conflicts(world)] == [True]
