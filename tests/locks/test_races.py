"""Each narrow race, forced: a rival acts at the one moment when only a single check stands against it."""

import os
from contextlib import ExitStack, closing

import pytest

from runtime.locks.disk import Disk
from runtime.locks.exclusion import LockFiles
from runtime.locks.inspection import Inspector
from runtime.system.atomic_files import stage
from runtime.workspace import locking, sessions
from runtime.workspace.presence import Presences
from tests.locks.in_process import ShiftedClock, bind, drivers_of, gets_lease, open_workspace, request_of, targets
from tests.world import fields


@pytest.fixture
def clock():
    return ShiftedClock()


@pytest.fixture
def workspace_on(world, clock):
    with ExitStack() as stack:
        yield lambda database: stack.enter_context(closing(open_workspace(world.database.with_name(database), clock)))


@pytest.fixture
def once_after(monkeypatch):
    """Runs `action` right after the next call of a method. Returns a list that is empty once it has."""

    def arrange(owner, method, action):
        real = getattr(owner, method)
        pending = [action]

        def interrupted(*arguments, **options):
            result = real(*arguments, **options)
            if pending:
                pending.pop()()
            return result

        monkeypatch.setattr(owner, method, interrupted)
        return pending

    return arrange


def holders(workspace):
    return [(lock.partner, lock.state) for lock in locking.all_locks(workspace, request_of("user"))]


def test_a_taker_whose_file_was_broken_before_its_look_does_not_hold_without_one(world, workspace_on, once_after):
    pending = once_after(Disk, "create", (world.project / "a.lock.claude").unlink)
    claim = bind(workspace_on("bach.db"), "claude", "a")
    assert (pending, os.path.exists(claim.file)) == ([], True)
    assert not gets_lease(workspace_on("other.db"), "gemini", "a")


def test_a_breaker_leaves_the_new_file_that_has_taken_the_stale_ones_name(world, workspace_on, once_after, clock):
    assert gets_lease(workspace_on("other.db"), "claude", "a")
    clock.waited = 301
    file = world.project / "a.lock.claude"
    successor = file.read_text().replace(fields(file)["token"], "bach" + "0" * 12)

    def released_and_created_anew():
        file.unlink()
        file.write_text(successor)

    pending = once_after(Disk, "remove_staged", released_and_created_anew)
    gets_lease(workspace_on("bach.db"), "gemini", "a")
    assert (pending, file.read_text()) == ([], successor)


def test_a_lock_granted_in_the_database_only_since_a_waiters_look_keeps_it_out(workspace_on, once_after, clock):
    waiter, rival = workspace_on("bach.db"), workspace_on("bach.db")

    def overtake():
        clock.waited = 2  # so that the waiter's ticket is passed over
        assert gets_lease(rival, "gemini", "no folder/a")

    pending = once_after(LockFiles, "take", overtake)
    assert not gets_lease(waiter, "claude", "no folder/a")
    assert (pending, holders(waiter)) == ([], [("gemini", "locked")])


def test_a_lease_renewed_since_it_was_seen_to_be_stale_stays(workspace_on, once_after, clock):
    holder, observer = workspace_on("bach.db"), workspace_on("bach.db")
    assert gets_lease(holder, "claude", "a")
    clock.waited = 301
    pending = once_after(Inspector, "observe", lambda: gets_lease(holder, "claude", "a"))
    drivers_of(observer).claim_store.sweep()
    assert (pending, holders(holder)) == ([], [("claude", "locked")])


@pytest.mark.parametrize("path", ["a", "n" * 253], ids=["file deleted", "no file"])
def test_a_staged_write_is_stopped_even_if_its_lock_has_no_file_to_break(world, workspace_on, path):
    if len(path) > 1 and os.name == "nt":
        pytest.skip("Windows refuses the name itself")
    claim = bind(workspace_on("bach.db"), "claude", path)
    stage(claim.spec.staged, b"late")
    if claim.file:
        os.unlink(claim.file)
    locking.unlock(workspace_on("bach.db"), request_of("user"), targets(path), force=True)
    assert list(world.project.iterdir()) == []


@pytest.mark.parametrize("clock_step", [0, -301])
def test_nobody_can_take_over_between_a_late_releases_check_and_its_deletion(
    workspace_on, once_after, clock, clock_step
):
    """The file that it then deleted would be its successor's."""
    holder, rival = workspace_on("bach.db"), workspace_on("other.db")
    claim = bind(holder, "claude", "a")
    clock.waited, clock.slept = 301, clock_step
    outcomes = []
    once_after(Disk, "holds", lambda: outcomes.append(gets_lease(rival, "gemini", "a")))
    drivers_of(holder, "claude").releaser.release([claim], None)
    assert outcomes == [False]


def test_many_files_are_locked_and_unlocked_with_no_more_listings_than_few(world, workspace_on, clock, monkeypatch):
    workspace, request, steps = workspace_on("bach.db"), request_of("claude"), []
    real = os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: steps.append(folder) or real(folder))
    monkeypatch.setattr(Presences, "redraw", lambda _, name: steps.append(name))

    def steps_for(count):
        steps.clear()
        names = [f"f{number}" for number in range(count)]
        sessions.resolve_partner(workspace, request._replace(given_name="claude"))
        with locking.hold(workspace, request, targets(*names), 0, backup=False):
            workspace.process_holds.renew_all()
        assert gets_lease(workspace, "claude", *names)
        assert gets_lease(workspace, "claude", *names)
        locking.unlock(workspace, request, targets(*names))
        assert gets_lease(workspace, "claude", *names)
        sessions.clock_out(workspace, request)
        assert gets_lease(workspace, "claude", *names)
        clock.waited += 301
        sessions.sweep(workspace, request)
        locking.unlock(workspace, request, [])
        assert world.litter() == []
        return len(steps)

    steps_for(1)  # which imports what it needs
    assert steps_for(2) == steps_for(40)
