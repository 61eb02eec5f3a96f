"""The steps of taking a lock and giving it back: their order, and what is left when one of them fails."""

import os
from contextlib import closing, suppress

import pytest

from runtime.history.backups import HistoryBackups
from runtime.locks.disk import Disk
from runtime.locks.hold import Hold, ProcessHolds
from runtime.partners.request import WarningSink
from runtime.system.clock import Clock
from runtime.system.errors import BachError, ContentChanged, DatabaseUnavailable, LockLost, LockTimeout
from runtime.system.processes import identify, this_process
from runtime.workspace import edits, files, locking, sessions
from runtime.workspace.drivers import Drivers
from runtime.workspace.read_tracker import ReadTracker
from statemachines.lock import Trigger
from tests.locks.in_process import bind, drivers_of, gets_lease, open_workspace, request_of, targets
from tests.world import fields


@pytest.fixture
def workspace(world, pc):
    world.file("a", "old")
    with closing(open_workspace(world.database, Clock())) as workspace:
        yield workspace


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def claude(warnings):
    return request_of("claude")._replace(warnings=WarningSink(warnings.append))


@pytest.fixture
def hook(claude):
    """A hook's request, whose process is the client's."""
    return claude._replace(process=identify(os.getppid()))


@pytest.fixture
def once_before(monkeypatch):
    """Runs `action` right before the next call of a method."""

    def arrange(owner, method, action):
        real = getattr(owner, method)

        def interrupted(*arguments, **options):
            monkeypatch.setattr(owner, method, real)
            action()
            return real(*arguments, **options)

        monkeypatch.setattr(owner, method, interrupted)

    return arrange


def raises(error):
    def action():
        raise error

    return action


def edit(replaces_all=False):
    return edits.Edit(targets("a"), "call", replaces_all)


def begin_edit(workspace, hook, replaces_all=False):
    edits.begin_edit(workspace, hook, edit(replaces_all), 0, (), hook.warn)


def hold(workspace, request, *paths, backup=True):
    return locking.hold(workspace, request, targets(*paths), 0, backup)


def force(workspace, path):
    locking.unlock(workspace, request_of("user"), targets(path), force=True)


def history(workspace):
    return [(version.partner, version.action) for version in workspace.history.versions(targets("a")[0].path)]


def test_an_edits_file_names_the_hook_until_it_is_checked_and_then_the_client(workspace, hook, once_before):
    owners = []
    once_before(ReadTracker, "facts", lambda: owners.append(fields("a.lock.claude")["process"]))
    begin_edit(workspace, hook, replaces_all=True)
    assert [*owners, fields("a.lock.claude")["process"]] == [this_process(), hook.process]


def test_an_overwrite_whose_lock_is_forced_while_it_is_checked_is_refused(workspace, hook, once_before):
    once_before(ReadTracker, "facts", lambda: force(workspace, "a"))
    with pytest.raises(LockLost, match="user forced it"):
        begin_edit(workspace, hook, replaces_all=True)


def test_a_refused_overwrite_leaves_no_lock(world, workspace, hook):
    edits.finish_edit(workspace, hook, edit())
    world.file("a", "a rival's")
    with pytest.raises(ContentChanged):
        begin_edit(workspace, hook, replaces_all=True)
    assert (world.litter(), world.steps("lock")[-1]) == ([], ("released", "free"))


@pytest.mark.parametrize("content", ["old", "mine"])
def test_a_file_that_is_as_the_agent_read_it_or_as_it_wrote_it_may_be_overwritten(
    world, workspace, hook, claude, content
):
    edits.finish_edit(workspace, hook, edit())
    files.write(workspace, claude, "a", b"mine", None, 0)
    world.file("a", content)
    begin_edit(workspace, hook, replaces_all=True)
    assert world.litter() == ["a.lock.claude"]


def test_an_edit_renews_the_lease_that_it_works_under(pc, workspace, hook):
    assert gets_lease(workspace, "claude", "a")
    pc.elapsed = 200
    begin_edit(workspace, hook)
    edits.finish_edit(workspace, hook, edit())
    pc.elapsed = 400
    assert not gets_lease(workspace, "gemini", "a")


def test_a_lock_file_that_stays_after_an_edit_is_an_error_and_no_loss(workspace, hook, once_before):
    begin_edit(workspace, hook)
    once_before(Disk, "remove_lock", raises(OSError(5, "Input/output error")))
    with pytest.raises(BachError, match="remove the lock file"):
        edits.finish_edit(workspace, hook, edit())


def test_an_edit_that_no_hook_finished_goes_into_history(world, workspace, hook):
    begin_edit(workspace, hook)
    world.file("a", "new")
    edits.release_unfinished_edits(workspace, hook, "claude", Trigger.TURN_ENDED)
    assert history(workspace) == [(None, "found"), ("claude", "edited")]


def test_a_bound_lock_is_renewed_during_a_long_backup(pc, workspace, claude, once_before):
    def long_backup():
        pc.elapsed = 200
        workspace.process_holds.renew_all()
        pc.elapsed = 400
        taken.append(gets_lease(workspace, "gemini", "a"))

    taken = []
    once_before(HistoryBackups, "before", long_backup)
    with hold(workspace, claude, "a"):
        assert taken == [False]


def test_a_released_lock_is_renewed_no_more(workspace, claude, warnings):
    with hold(workspace, claude, "a"):
        pass
    workspace.process_holds.renew_all()
    assert warnings == []


def test_a_hold_that_ends_during_a_heartbeat_is_left_out_of_it():
    def renew(hold):
        renewed.append(hold)
        second.__exit__(None, None, None)

    holds, first, renewed = ProcessHolds(), Hold([]), []
    second = holds.renewing(Hold([]), renewed.append, lambda _: None)
    with holds.renewing(first, renew, lambda _: None):
        second.__enter__()
        holds.renew_all()
    assert renewed == [first]


@pytest.mark.parametrize("error", [DatabaseUnavailable("It is busy."), KeyboardInterrupt()])
def test_a_late_release_is_made_safe_even_if_its_result_cannot_be_kept(world, pc, workspace, once_before, error):
    taken = []
    claim = bind(workspace, "claude", "a")
    pc.elapsed = 301
    once_before(HistoryBackups, "after", raises(error))
    with closing(open_workspace(world.database.with_name("other.db"), Clock())) as other, suppress(KeyboardInterrupt):
        once_before(Disk, "remove_lock", lambda: taken.append(gets_lease(other, "gemini", "a")))
        drivers_of(workspace, "claude").releaser.release([claim], "edited")
    assert (taken, world.litter()) == ([False], [])


def test_a_lock_is_taken_away_with_a_warning_if_its_result_cannot_be_kept(
    world, workspace, hook, warnings, once_before
):
    begin_edit(workspace, hook)
    once_before(HistoryBackups, "after", raises(DatabaseUnavailable("It is busy.")))
    edits.release_unfinished_edits(workspace, hook, "claude", Trigger.TURN_ENDED)
    assert (world.litter(), warnings) == ([], ["The new content is not in history. It is busy."])


def test_a_release_that_cannot_be_recorded_fails_but_removes_the_file(world, workspace, claude, once_before):
    claim, drivers, error = bind(workspace, "claude", "a"), Drivers(workspace, claude), DatabaseUnavailable("Full.")
    once_before(drivers.claim_store, "fire_all", raises(error))
    assert (drivers.releaser.release([claim], None), world.litter()) == ({claim.instance: error}, [])


def test_a_block_that_lost_its_lock_is_told_unless_it_has_an_error_of_its_own(workspace, claude):
    with pytest.raises(LockLost), hold(workspace, claude, "a"):
        force(workspace, "a")
    with pytest.raises(ZeroDivisionError), hold(workspace, claude, "a"):  # noqa: PT012
        force(workspace, "a")
        raise ZeroDivisionError


def test_a_write_that_has_landed_does_not_fail_for_a_loss_after_it(world, workspace, claude, once_before):
    once_before(HistoryBackups, "after", lambda: force(workspace, "a"))
    files.write(workspace, claude, "a", b"new", None, 0)
    assert (world.project / "a").read_text() == "new"


def test_a_refused_write_is_not_credited_with_what_it_found(workspace, claude):
    with pytest.raises(ContentChanged):
        files.write(workspace, claude, "a", b"new", "0" * 64, 0)
    assert history(workspace) == []


@pytest.mark.parametrize("backup", [True, False])
def test_a_block_keeps_what_it_found_and_left_only_with_a_backup(world, workspace, claude, backup):
    with hold(workspace, claude, "a", backup=backup):
        world.file("a", "new")
    assert history(workspace) == ([(None, "found"), ("claude", "edited")] if backup else [])


@pytest.mark.parametrize(("backup", "author"), [(True, "claude"), (False, None)])
def test_a_change_under_a_lease_is_its_holders_only_if_the_lease_had_a_backup(world, workspace, claude, backup, author):
    locking.lease(workspace, claude, targets("a"), 0, backup)
    world.file("a", "new")
    with hold(workspace, claude, "a"):
        assert history(workspace)[-1][0] == author


def test_a_write_under_a_lost_lease_is_refused_without_waiting_for_its_successor(pc, workspace, claude):
    assert gets_lease(workspace, "claude", "a")
    force(workspace, "a")
    assert gets_lease(workspace, "gemini", "a")
    with pytest.raises(LockLost):
        files.write(workspace, claude, "a", b"late", None, 5)
    assert pc.elapsed == 0


def test_a_write_that_times_out_does_not_renew_its_lease(world, workspace, claude):
    assert gets_lease(workspace, "claude", "a")
    assert gets_lease(workspace, "gemini", "b")
    with pytest.raises(LockTimeout), hold(workspace, claude, "a", "b"):
        pass
    assert ("renewed", "locked") not in world.steps("lock")


def test_a_lost_outer_lock_refuses_every_write_inside_it_and_no_other(world, workspace, claude):
    inside = claude._replace(held_tokens=(bind(workspace, "claude", "a").token,))
    files.write(workspace, inside, "a", b"nested", None, 0)
    assert ("renewed", "locked") not in world.steps("lock")
    force(workspace, "a")
    for _ in range(2):
        with pytest.raises(LockLost):
            files.write(workspace, inside, "a", b"late", None, 0)
    files.write(workspace, inside, "b", b"elsewhere", None, 0)
    files.write(workspace, claude, "a", b"outside", None, 0)


def test_a_lease_can_be_taken_below_a_lost_one(world, workspace):
    world.file("d/a")
    assert gets_lease(workspace, "claude", "d")
    force(workspace, "d")
    assert gets_lease(workspace, "claude", "d/a")


def test_leases_are_reported_in_the_order_asked_for_as_new_or_renewed(workspace, claude):
    assert gets_lease(workspace, "claude", "a", "c")
    leases = locking.lease(workspace, claude, targets("b", "a"), 0, backup=False)
    assert [(os.path.basename(lease.file), lease.renewed) for lease in leases] == [
        ("b.lock.claude", False),
        ("a.lock.claude", True),
    ]


def test_a_renewed_lease_is_reported_with_the_file_that_it_has_just_got(world, workspace, claude, warnings):
    assert locking.lease(workspace, claude, targets("d/a"), 0, backup=False)[0].file is None
    world.file("d/a")
    assert os.path.exists(locking.lease(workspace, claude, targets("d/a"), 0, backup=False)[0].file)
    assert warnings == []


def test_only_a_lock_that_wants_a_file_is_warned_of_having_none(workspace, hook, warnings, monkeypatch):
    monkeypatch.setattr(Disk, "create", lambda *_: False)
    edits.begin_edit(workspace, hook, edit(), 0, [targets("a")[0].key], hook.warn)
    assert warnings == []
    locking.lease(workspace, hook, targets("b"), 0, backup=False)
    assert [warning.partition(";")[0] for warning in warnings] == ["No lock file can be made for b"]


@pytest.mark.parametrize(("timeout", "deadline", "waited"), [(None, None, 0.2), (0.4, 9, 0.4), (9, 0.6, 0.6)])
def test_a_wait_ends_by_the_setting_its_timeout_or_its_deadline(world, pc, monkeypatch, timeout, deadline, waited):
    monkeypatch.setenv("BACH_LOCK_WAIT_SECONDS", "0.2")
    pc.lock("gemini", "a").expect(0)
    request = request_of("claude")._replace(deadline=deadline and Clock().monotonic() + deadline)
    with closing(open_workspace(world.database, Clock())) as workspace, pytest.raises(LockTimeout):
        locking.lease(workspace, request, targets("a"), timeout, backup=False)
    assert waited - 0.01 < pc.elapsed < waited + 0.1


def test_an_agent_works_under_the_lease_of_a_related_partner(workspace, claude):
    assert gets_lease(workspace, "parent", "a")
    with hold(workspace, claude._replace(related_partners=("claude", "parent")), "a") as held:
        assert held.claims[0].related_partners == ("parent",)


def test_a_session_hears_of_its_own_lock_only_if_the_process_died(world, pc, workspace, claude, warnings):
    request = sessions.resolve_partner(workspace, claude._replace(given_name="claude"))
    locking.lease(workspace, request, targets("b"), 0, backup=False)
    begin_edit(workspace, request._replace(process=f"{this_process()}0"))  # another start time: it is dead
    pc.elapsed = 301
    Drivers(workspace, request).claim_store.sweep()
    locking.lease(workspace, request, targets("a", "b"), 0, backup=False)
    assert [text.partition(",")[0] for text in warnings if "half done" in text] == ["claude died while it held a"]


def test_force_tells_of_the_locks_it_broke_even_if_it_then_fails(workspace, claude, warnings, once_before):
    assert gets_lease(workspace, "gemini", "a")
    drivers = Drivers(workspace, claude)
    once_before(drivers.claim_store, "force_files", raises(DatabaseUnavailable("It is busy.")))
    with pytest.raises(DatabaseUnavailable):
        drivers.unlocker.unlock(targets("a"), force=True)
    assert warnings == ["Broke gemini's lock on a."]
