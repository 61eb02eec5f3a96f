"""A holder is not blamed for the time that its PC slept, or for a step of the clock. One that hangs is."""

import time
from contextlib import closing

import pytest

from runtime.config.settings import load_settings
from runtime.system.clock import Clock, SleepDetector
from runtime.system.errors import LockTimeout
from runtime.system.paths import resolve
from runtime.workspace.workspace import Workspace
from tests.world import BACH, fields, finish, freeze, posix, thaw, until

STALE_SECONDS = 2
each_database = pytest.mark.parametrize("database", ["bach.db", "other.db"])


class Shifted(Clock):
    """The time of day as it reads after a sleep or a step. `hung` moves the PC's waking time too."""

    by = hung = 0

    def now(self):
        return time.time() + self.by + self.hung

    def awake(self):
        return super().awake() + self.hung


def sleeping_pair(world, database):
    """A command under a lock and a second that waits for it. Both have slept, and the waiter has woken."""
    world.own["BACH_LOCK_STALE_SECONDS"] = str(STALE_SECONDS)
    first = "print('started', flush=True); input(); open('order', 'a').write('first ')"
    holder = world.start("llm", "run", "f", "--partner=holder", "--", BACH[0], "-c", first)
    assert holder.stdout.readline() == "started\n"
    second = "open('order', 'a').write('second ')"
    other = world.database.with_name(database)
    waiter = world.start("llm", "run", "f", "--partner=waiter", "--", BACH[0], "-c", second, BACH_DB=other)
    until(lambda: "waiter" in world.bach("llm", "status", BACH_DB=other).out.partition("Waiting")[2])
    freeze(waiter, other)
    freeze(holder, world.database)
    time.sleep(STALE_SECONDS + 0.5)
    thaw(waiter)
    return holder, waiter


@each_database
@posix
def test_a_waiter_that_wakes_first_lets_the_live_holder_renew(world, database):
    holder, waiter = sleeping_pair(world, database)
    time.sleep(STALE_SECONDS / 4)
    thaw(holder)
    time.sleep(STALE_SECONDS)
    assert finish(holder, "\n").expect(0).err == ""
    finish(waiter).expect(0)
    assert (world.project / "order").read_text() == "first second "


@each_database
@posix
def test_a_holder_that_stays_frozen_loses_its_lock_to_a_waiter_that_slept(world, database):
    holder, waiter = sleeping_pair(world, database)
    assert "holder fell silent while it held f" in finish(waiter).expect(0).err
    thaw(holder)
    assert "has lost its lock on f" in finish(holder, "\n").expect(1).err


@pytest.mark.parametrize(("database", "path"), [("bach.db", "f"), ("other.db", "f"), ("bach.db", "no folder/f")])
@pytest.mark.parametrize("shift", [3600, -3600])
def test_a_command_begun_after_a_sleep_or_a_clock_step_leaves_a_live_holder_its_lock(world, database, path, shift):
    world.holder("holder", path)
    settings = load_settings()._replace(database=str(world.database.with_name(database)))
    with closing(Workspace(settings, lambda _: None, clock := Shifted())) as workspace:
        clock.by = shift
        workspace.claim_store.sweep()
        with pytest.raises(LockTimeout, match="locked by holder"):
            workspace.locks.lease("newcomer", [resolve(path)], 0, backup=False)
        clock.hung = 301
        workspace.locks.lease("newcomer", [resolve(path)], 0, backup=False)


def test_a_holder_renews_as_soon_as_its_pc_has_woken_for_agents_that_go_by_the_time_of_day(world):
    with closing(Workspace(load_settings(), lambda _: None, clock := Shifted())) as workspace:
        name = workspace.resolve_partner("claude")
        with workspace.locks.hold(name, [resolve("f")], 0, backup=False):
            before = fields(world.project / "f.lock.claude")["locked_at"]
            workspace.keep_beating(name)
            time.sleep(0.1)
            clock.by = 3600
            until(lambda: fields(world.project / "f.lock.claude").get("locked_at", "") > before, seconds=15)


class ByHand(Clock):
    day = ticks = 0

    def now(self):
        return self.day

    def monotonic(self):
        return self.ticks


@pytest.mark.parametrize(("day", "ticks"), [(8, 8), (8, 0), (-8, 0)], ids=["stopped", "suspended", "set back"])
def test_a_loop_knows_how_long_it_has_been_awake(day, ticks):
    detector = SleepDetector(clock := ByHand())
    answers = []
    for clock.day, clock.ticks in ((1, 1), (2, 2), (2 + day, 2 + ticks), (3 + day, 3 + ticks)):
        answers.append(detector.awake_for())
    assert answers == [None, None, 0, 1]
