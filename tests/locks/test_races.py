"""Each narrow race, forced: a rival acts at the one moment when only a single check stands against it."""

import os
import time
from contextlib import ExitStack, closing, suppress

import pytest

from runtime.config.settings import load_settings
from runtime.locks.disk import Disk
from runtime.system.atomic_files import stage
from runtime.system.clock import Clock
from runtime.system.errors import LockTimeout
from runtime.system.paths import resolve
from runtime.workspace.workspace import Workspace
from tests.world import fields


class Ahead(Clock):
    by = 0

    def now(self):
        return time.time() + self.by

    def awake(self):
        return super().awake() + self.by


@pytest.fixture
def clock():
    return Ahead()


@pytest.fixture
def open_workspace(world, clock):
    with ExitStack() as stack:

        def opened(database="bach.db"):
            settings = load_settings()._replace(database=str(world.database.with_name(database)))
            return stack.enter_context(closing(Workspace(settings, lambda _: None, clock)))

        yield opened


@pytest.fixture
def once_after(monkeypatch):
    """Runs `action` right after the next call of a method whose arguments `when` accepts."""

    def arrange(owner, method, action, when=lambda *_: True):
        real = getattr(owner, method)
        pending = [action]

        def interrupted(*arguments, **options):
            result = real(*arguments, **options)
            if pending and when(*arguments):
                pending.pop()()
            return result

        monkeypatch.setattr(owner, method, interrupted)
        return pending

    return arrange


def gets(workspace, partner, *paths):
    with suppress(LockTimeout):
        return bool(workspace.locks.lease(partner, [resolve(path) for path in paths], 0, backup=False))
    return False


def test_a_taker_whose_file_was_broken_before_its_look_does_not_hold_without_one(world, open_workspace, once_after):
    claude, gemini = open_workspace(), open_workspace("other.db")
    pending = once_after(Disk, "create", (world.project / "a.lock.claude").unlink)
    (claim,) = claude.locks.acquire("claude", [resolve("a")], 0, False, "process", None)
    assert (pending, os.path.exists(claim.file), gets(gemini, "gemini", "a")) == ([], True, False)


def test_a_breaker_leaves_the_new_file_that_has_taken_the_stale_ones_name(world, open_workspace, once_after, clock):
    old, breaker = open_workspace("old.db"), open_workspace()
    assert gets(old, "claude", "a")
    clock.by = 301
    file = world.project / "a.lock.claude"
    successor = file.read_text().replace(fields(file)["token"], "bach" + "0" * 12)

    def released_and_created_anew():
        file.unlink()
        file.write_text(successor)

    pending = once_after(Disk, "remove_staged", released_and_created_anew)
    gets(breaker, "gemini", "a")
    assert (pending, file.read_text()) == ([], successor)


def test_a_lock_granted_in_the_database_only_since_a_waiters_look_keeps_it_out(
    world, open_workspace, once_after, clock
):
    waiter, rival = open_workspace(), open_workspace()

    def overtake():
        clock.by = 2  # so that the waiter's ticket is passed over
        assert gets(rival, "gemini", "no folder/a")

    pending = once_after(waiter.claim_store.files, "take", overtake)
    assert not gets(waiter, "claude", "no folder/a")
    assert (pending, [claim.partner for claim in waiter.claim_store.claims("locked")]) == ([], ["gemini"])


def test_a_lease_renewed_since_it_was_seen_to_be_stale_stays(open_workspace, once_after, clock):
    holder, observer = open_workspace(), open_workspace()
    assert gets(holder, "claude", "a")
    clock.by = 301
    pending = once_after(observer.claim_store, "observe", lambda: gets(holder, "claude", "a"))
    observer.claim_store.sweep()
    assert (pending, [claim.state for claim in holder.claim_store.claims("locked", "lost")]) == ([], ["locked"])


@pytest.mark.parametrize("path", ["a", "n" * 253], ids=["file deleted", "no file"])
def test_a_staged_write_is_stopped_even_if_its_lock_has_no_file_to_break(world, open_workspace, path):
    if len(path) > 1 and os.name == "nt":
        pytest.skip("Windows refuses the name itself")
    holder, other = open_workspace(), open_workspace()
    (claim,) = holder.locks.acquire("claude", [resolve(path)], 0, False, "process", None)
    stage(claim.spec.staged, b"late")
    if claim.file:
        os.unlink(claim.file)
    other.unlocker.unlock("user", [resolve(path)], force=True)
    assert list(world.project.iterdir()) == []


@pytest.mark.parametrize("was_set_back", [False, True])
def test_nobody_can_take_over_between_a_late_releases_check_and_its_deletion(
    open_workspace, once_after, clock, was_set_back
):
    """The file that it then deleted would be its successor's."""
    holder, rival = open_workspace(), open_workspace("other.db")
    outcomes = []
    with holder.locks.hold("claude", [resolve("a")], 0, backup=False, quietly=True):
        clock.by = 301
        if was_set_back:
            clock.now = time.time
        once_after(Disk, "holds", lambda: outcomes.append(gets(rival, "gemini", "a")))
    assert outcomes == [False]


def test_locking_and_unlocking_many_files_lists_their_folder_no_more_often_than_for_few(
    world, open_workspace, monkeypatch
):
    workspace, listings = open_workspace(), []
    real = os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: listings.append(folder) or real(folder))
    monkeypatch.setattr(workspace.claim_store, "on_change", listings.append)

    def steps_for(count):
        listings.clear()
        targets = [resolve(f"f{number}") for number in range(count)]
        with workspace.locks.hold("claude", targets, 0, backup=False):
            workspace.locks.renew_holds()
        for _ in range(2):
            workspace.locks.lease("claude", targets, 0, backup=False)
        workspace.unlocker.unlock("claude", targets, force=False)
        workspace.locks.lease("claude", targets, 0, backup=False)
        workspace.locks.end_leases("claude", None, "partner_left")
        workspace.locks.lease("claude", targets, 0, backup=False)
        workspace.engine.clock.by += 301
        workspace.claim_store.sweep()
        workspace.unlocker.unlock("claude", [], force=False)
        assert world.litter() == []
        return len(listings)

    assert steps_for(2) == steps_for(40)
