"""To set the clock back changes neither who has made a change, nor which conversation a name means."""

import sys
import time

import pytest

from tests.agents.hooked import Hooked
from tests.changes.project import authors
from tests.soak import clock
from tests.world import HOOK, posix

pytestmark = posix

_WITH_CLOCK = """
import runpy, sys
from tests.soak import clock
clock.install(sys.argv.pop(1))
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


@pytest.fixture
def steps(world, repository, monkeypatch):
    """The file of the clock by which all hooks go."""
    (steps := world.root / "steps").touch()
    world.own["BACH_HOOK_SERVER"] = "false"
    monkeypatch.setattr(Hooked, "hook", [sys.executable, "-c", _WITH_CLOCK, str(steps), HOOK[-1]])
    return steps


@pytest.mark.parametrize("moment", ["before the write", "after the write"])
def test_a_command_stays_the_author_of_its_change(world, steps, moment):
    claude = Hooked(world, "claude")
    claude.begin_command("echo new > a")
    if moment == "after the write":
        world.file("a", "new\n")
    clock.step(steps, -3600)
    if moment == "before the write":
        time.sleep(0.02)  # a file's time comes from a coarse clock
        world.file("a", "new\n")
    claude.end_command("echo new > a")
    assert authors(world) == [("a", "claude", "shell", "certain")]


def test_an_edit_stays_the_author_of_a_new_file_that_anothers_scan_finds_first(world, steps):
    claude, gemini = Hooked(world, "claude"), Hooked(world, "gemini")
    gemini.bash("touch b")
    claude.before("Write", "new")
    clock.step(steps, -3600)
    time.sleep(0.02)
    world.file("new", "text")
    gemini.begin_command("touch b")
    claude.after("Write", "new")
    assert authors(world) == [("new", "claude", "edit", "certain")]


@pytest.mark.parametrize("ending", ["both have ended", "the older has only lost its name"])
def test_undo_takes_the_later_conversation_of_a_name_though_the_earlier_seems_newer(world, repository, ending):
    earlier = Hooked(world, "claude")
    earlier.use("Edit", "a", "earlier\n")
    if ending == "both have ended":
        earlier.event("SessionEnd", reason="other")
    else:
        world.bach("--shutdown", "--partner=claude")
    world.sql("UPDATE machine_states SET beat = beat + 3600 WHERE machine = 'conversation'")
    later = Hooked(world, "claude")
    later.use("Edit", "b", "later\n")
    if ending == "both have ended":
        later.event("SessionEnd", reason="other")
    world.bach("undo", "claude")
    assert [(world.project / name).read_text() for name in "ab"] == ["earlier\n", "b\n"]
