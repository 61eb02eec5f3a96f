"""What `changes` and `undo` say when a name finds no change."""

import pytest

from tests.agents.hooked import Hooked
from tests.world import posix

pytestmark = posix

HINT = "A name means its latest conversation in this project"


@pytest.mark.parametrize(("command", "answer"), [("changes", "No changes.\n"), ("undo", "Nothing to undo.\n")])
def test_after_a_new_conversation_has_begun_it_says_what_a_name_means(world, claude, command, answer):
    claude.use("Edit", "a", "one\n2\nthree\n")
    claude.event("SessionEnd")
    Hooked(world, "claude")
    result = world.bach(command, "claude")
    assert result.out == answer
    assert result.err.startswith(f"{HINT}, {world.project}.")


def test_there_is_no_such_hint_if_the_work_is_undone_already_or_a_filter_has_left_it_out(world, claude):
    claude.use("Edit", "a", "one\n2\nthree\n")
    assert world.bach("undo", "claude", "--path", "b").err == ""
    world.bach("undo", "claude")
    assert world.bach("undo", "claude").err == ""
