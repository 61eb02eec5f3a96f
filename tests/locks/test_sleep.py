"""A holder is not blamed for the time that its PC slept, or for a step of the clock. One that hangs is."""

import time
from contextlib import closing

import pytest

from runtime.system.clock import Clock, SleepDetector
from runtime.workspace import locking, sessions
from runtime.workspace.heartbeat import Heartbeat
from tests.agents.hooked import Hooked, context
from tests.locks.in_process import ShiftedClock, drivers_of, gets_lease, open_workspace, request_of, targets
from tests.world import BACH, fields, finish, freeze, posix, thaw, until

STALE_SECONDS = 2
each_database = pytest.mark.parametrize("database", ["bach.db", "other.db"])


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
@pytest.mark.slow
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
@pytest.mark.slow
def test_a_holder_that_stays_frozen_loses_its_lock_to_a_waiter_that_slept(world, database):
    holder, waiter = sleeping_pair(world, database)
    assert "holder fell silent while it held f" in finish(waiter).expect(0).err
    thaw(holder)
    assert "has lost its lock on f" in finish(holder, "\n").expect(1).err


@pytest.mark.parametrize(("database", "path"), [("bach.db", "f"), ("other.db", "f"), ("bach.db", "no folder/f")])
@pytest.mark.parametrize("shift", [3600, -3600])
@pytest.mark.core
def test_a_command_begun_after_a_sleep_or_a_clock_step_leaves_a_live_holder_its_lock(world, database, path, shift):
    world.holder("holder", path)
    with closing(open_workspace(world.database.with_name(database), clock := ShiftedClock())) as workspace:
        clock.slept = shift
        drivers_of(workspace).claim_store.sweep()
        assert not gets_lease(workspace, "newcomer", path)
        clock.waited = 301
        assert gets_lease(workspace, "newcomer", path)


def test_a_live_clients_edit_lapses_after_25_seconds_awake_and_no_sooner(world):
    claude = Hooked(world, "claude")
    assert claude.before("Edit", "a") is None
    with closing(open_workspace(world.database, clock := ShiftedClock())) as workspace:
        clock.slept, clock.waited = 86400, 15
        assert not gets_lease(workspace, "newcomer", "a")
        clock.waited = 26
        assert gets_lease(workspace, "newcomer", "a")
    assert "newcomer" in context(claude.after("Edit", "a"))


def test_a_holder_renews_as_soon_as_its_pc_has_woken_for_agents_that_go_by_the_time_of_day(world):
    with closing(open_workspace(world.database, clock := ShiftedClock())) as workspace:
        request = sessions.resolve_partner(workspace, request_of("")._replace(given_name="claude"))
        with locking.hold(workspace, request, targets("f"), 0, backup=False), closing(Heartbeat(workspace, request)):
            before = fields(world.project / "f.lock.claude")["locked_at"]
            time.sleep(0.1)
            clock.slept = 3600
            until(lambda: fields(world.project / "f.lock.claude").get("locked_at", "") > before, seconds=15)


class ByHand(Clock):
    day = ticks = 0

    def now(self):
        return self.day

    def monotonic(self):
        return self.ticks


@pytest.mark.parametrize(("day", "ticks"), [(8, 8), (8, 0), (-8, 0)], ids=["stopped", "suspended", "set back"])
def test_a_loop_knows_how_long_it_has_been_awake(day, ticks):
    detector = SleepDetector(clock := ByHand(), 1.5)
    answers = []
    for moment in ((1, 1), (2, 2), (2 + day, 2 + ticks), (3 + day, 3 + ticks)):
        clock.day, clock.ticks = moment
        answers.append(detector.awake_for())
    assert answers == [None, None, 0, 1]
