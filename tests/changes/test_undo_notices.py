"""What an agent hears when an undo of its work is itself undone."""

from tests.agents.hooked import context
from tests.world import posix

pytestmark = posix

UNDONE = "user has undone your changes to a. Read them again, and do not redo that work unasked."
BACK = "user has brought back your changes to a, which had been undone. Read them again."


def notices(agent):
    told = context(agent.after("Read")) or ""
    return [line.removeprefix("> ") for line in told.splitlines() if line.startswith("> ")]


def test_the_author_hears_each_time_that_its_work_goes_or_comes_back(world, claude):
    claude.use("Edit", "a", "one\n2\nthree\n")
    world.bach("undo", "claude")
    assert notices(claude) == [UNDONE]
    world.bach("undo", "user", "--turn")
    assert notices(claude) == [BACK]
    world.bach("undo", "user", "--turn")
    assert notices(claude) == [UNDONE]


def test_an_agent_that_had_undone_anothers_work_hears_that_this_was_undone(world, claude, gemini):
    claude.use("Edit", "a", "one\n2\nthree\n")
    world.bach("undo", "claude", "--partner=gemini")
    notices(claude)
    world.bach("undo", "gemini")
    assert (notices(claude), notices(gemini)) == ([BACK], [UNDONE])


def test_an_agent_that_had_undone_its_own_work_hears_only_that_it_is_back(world, claude):
    claude.use("Edit", "a", "one\n2\nthree\n")
    (file,) = world.bach("undo", "claude", "--partner=claude", "--json").json["files"]
    world.bach("undo", "--change", str(file["id"]))
    assert notices(claude) == [BACK]
