import sys

import pytest

from tests.agents.hooked import Hooked
from tests.changes.project import authors, tree

pytestmark = pytest.mark.core


def test_a_commands_changes_in_a_plain_folder_are_blamed_and_undone(world):
    world.file("Docs/Plan.txt", "one\r\ntwo\r\n" + "filler\r\n" * 9000)
    world.file("Gone.txt", "text")
    before, claude = tree(world.project), Hooked(world, "claude")
    script = "import os; open('Docs/Plan.txt', 'ab').write(b'three'); os.remove('Gone.txt'); open('New.txt', 'w')"
    claude.begin_command("python change.py")
    world.run([sys.executable, "-c", script]).expect(0)
    claude.end_command("python change.py")
    assert [each[1:] for each in authors(world)] == [("claude", "shell", "likely")] * 3
    assert world.bach("blame", "Docs/Plan.txt", "--json").json["lines"][-1]["partner"] == "claude"
    world.bach("undo", "claude")
    assert tree(world.project) == before
