"""kill -9 at every point where a scan or an undo makes something last."""

import itertools
import json
import shutil
import signal
import sys

import pytest

from runtime.api import Partner
from runtime.eventlog.reader import Filter
from runtime.eventlog.replay import replay_database
from tests.agents.hooked import context
from tests.changes.project import tree
from tests.world import posix

pytestmark = [posix, pytest.mark.slow]

_DYING = """
import os, sys
from runtime.eventlog.database import Database

points_left = int(sys.argv[1])

def point():
    global points_left
    points_left -= 1
    if points_left < 0:
        os.kill(os.getpid(), 9)

def change(self, sql, values=(), real=Database.change):
    if sql == "COMMIT" or (not self._depth and sql.startswith(("INSERT", "UPDATE", "DELETE", "REPLACE"))):
        point()
    return real(self, sql, values)

Database.change = change
sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and point())
from runtime.cli import main
sys.exit(main(sys.argv[2:]))
"""
# Dies in the driver's method of the given name, or just before it reports the trigger of that name.
_DYING_IN = """
import os, sys
from runtime.changes.undoing import UndoDriver
from runtime.cli import main

real = UndoDriver._fire
def fire(self, name, trigger, facts):
    return os.kill(os.getpid(), 9) if trigger == sys.argv[1] else real(self, name, trigger, facts)

UndoDriver._fire = fire
setattr(UndoDriver, sys.argv[1], lambda *_: os.kill(os.getpid(), 9))
main(sys.argv[2:])
"""


@pytest.fixture
def hook_server():
    """None, since a hook is to die in its own process."""


def each_kill(world, *words, stdin="", **env):
    """Runs the command on the present state again and again, killed one point later each time."""
    folders = {folder: folder.with_name(f"{folder.name}.saved") for folder in (world.project, world.home)}
    for folder, saved in folders.items():
        shutil.copytree(folder, saved, symlinks=True)
    for point in itertools.count():
        result = world.run([sys.executable, "-c", _DYING, point, *words], stdin, **env)
        if result.code != -signal.SIGKILL:
            assert (result.code, point > 5) == (0, True), result
            return
        yield point
        replay_database(str(world.database), Filter())
        for folder, saved in folders.items():
            for entry in folder.iterdir():
                if entry.is_dir() and not entry.is_symlink():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()
            shutil.copytree(saved, folder, symlinks=True, dirs_exist_ok=True)


def work(world):
    """Without the lock files that a killed process has left, which the next taker removes."""
    files = {name: state for name, state in tree(world.project).items() if name not in world.litter()}
    return {name: state for name, state in files.items() if ".by-" not in name and not name.endswith(".held")}


def test_a_killed_undo_is_finished_or_rolled_back_by_the_next_command(world, claude):
    before = work(world)
    claude.bash("sed -i s/two/2/ a; rm b; echo new > c")
    after, outcomes = work(world), set()
    for point in each_kill(world, "undo", "claude", "--partner=undoer"):
        with Partner("next") as me:
            assert work(world) in (before, after), point
            is_done = work(world) == before
            outcomes.add(tuple(world.steps("undo")))
            assert [each.undone for each in me.changes("claude")] == [is_done] * 3, point
            assert {each.partner for each in me.changes()} <= {"claude", "undoer"}, point
            me.undo("claude")
            assert work(world) == before, point
    assert {steps[1] for steps in outcomes if steps} == {
        ("inspected", "rolling_back"),
        ("inspected", "done"),
        ("applied", "done"),
    }


def test_an_undo_is_rolled_back_even_if_whoever_does_that_is_killed_too(world, claude):
    claude.bash("sed -i s/two/2/ a; echo more >> b")
    after = work(world)
    for words in (["_record", "undo", "claude"], ["_put_back", "status"]):
        world.run([sys.executable, "-c", _DYING_IN, *words]).expect(-signal.SIGKILL)
        assert work(world) != after
    assert "was cut off" in world.bach("status").err
    assert (world.steps("undo")[-1], work(world)) == (("put_back", "rolled_back"), after)


def test_an_undo_that_is_killed_after_its_last_write_is_finished_and_its_author_told(world, claude):
    before = work(world)
    claude.bash("sed -i s/two/2/ a")
    world.run([sys.executable, "-c", _DYING_IN, "applied", "undo", "claude"]).expect(-signal.SIGKILL)
    assert "has undone your changes to a" in context(claude.event("UserPromptSubmit", prompt="go on"))
    assert (world.steps("undo")[-1], work(world)) == (("inspected", "done"), before)


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
def test_a_killed_scan_loses_nothing(world, claude, event):
    world.file("b", "the person's\n")
    world.file("mine", "the person's\n")
    before, command = work(world), "git reset -q --hard; git clean -fq; echo new >> a"
    payload = {"session_id": claude.session, "hook_event_name": event, **claude._shell_call(command)}
    if event == "PostToolUse":
        claude.begin_command(command)
        world.run(["sh", "-c", command]).expect(0)
    for point in each_kill(world, "hook", "claude", stdin=json.dumps(payload), CLAUDE_PID=claude.process.pid):
        if event == "PreToolUse":
            claude.bash(command)
        with Partner("next") as me:
            me.undo("claude")
        assert work(world) == before, point
