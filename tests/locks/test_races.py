"""Each narrow race, forced: a rival acts at the one moment when only a single check stands against it."""

import os
import time
from contextlib import ExitStack, closing, suppress

import pytest

from runtime.clock import Clock
from runtime.errors import LockTimeout
from runtime.settings import load_settings
from runtime.staging import stage
from runtime.workspace.desk import Desk
from runtime.workspace.disk import Disk
from runtime.workspace.paths import resolve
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
def open_desk(world, clock):
    with ExitStack() as stack:

        def opened(database="bach.db"):
            settings = load_settings()._replace(database=str(world.database.with_name(database)))
            return stack.enter_context(closing(Desk(settings, lambda _: None, clock)))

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


def gets(desk, partner, *paths):
    with suppress(LockTimeout):
        return bool(desk.locks.lease(partner, [resolve(path) for path in paths], 0, backup=False))
    return False


def test_a_taker_whose_file_was_broken_before_its_look_does_not_hold_without_one(world, open_desk, once_after):
    claude, gemini = open_desk(), open_desk("other.db")
    pending = once_after(Disk, "create", (world.project / "a.lock.claude").unlink)
    (claim,) = claude.locks.acquire("claude", [resolve("a")], 0, False, "process", None)
    assert (pending, os.path.exists(claim.file), gets(gemini, "gemini", "a")) == ([], True, False)


def test_a_breaker_leaves_the_new_file_that_has_taken_the_stale_ones_name(world, open_desk, once_after, clock):
    old, breaker = open_desk("old.db"), open_desk()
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


def test_a_lock_granted_in_the_database_only_since_a_waiters_look_keeps_it_out(world, open_desk, once_after, clock):
    waiter, rival = open_desk(), open_desk()

    def overtake():
        clock.by = 2  # so that the waiter's ticket is passed over
        assert gets(rival, "gemini", "no folder/a")

    pending = once_after(waiter.ledger.files, "take", overtake)
    assert not gets(waiter, "claude", "no folder/a")
    assert (pending, [claim.partner for claim in waiter.ledger.claims("locked")]) == ([], ["gemini"])


def test_a_lease_renewed_since_it_was_seen_to_be_stale_stays(open_desk, once_after, clock):
    holder, observer = open_desk(), open_desk()
    assert gets(holder, "claude", "a")
    clock.by = 301
    pending = once_after(observer.ledger, "observe", lambda: gets(holder, "claude", "a"))
    observer.ledger.sweep()
    assert (pending, [claim.state for claim in holder.ledger.claims("locked", "lost")]) == ([], ["locked"])


@pytest.mark.parametrize("path", ["a", "n" * 253], ids=["file deleted", "no file"])
def test_a_staged_write_is_stopped_even_if_its_lock_has_no_file_to_break(world, open_desk, path):
    if len(path) > 1 and os.name == "nt":
        pytest.skip("Windows refuses the name itself")
    holder, other = open_desk(), open_desk()
    (claim,) = holder.locks.acquire("claude", [resolve(path)], 0, False, "process", None)
    stage(claim.stake.staged, b"late")
    if claim.file:
        os.unlink(claim.file)
    other.unlocker.unlock("user", [resolve(path)], force=True)
    assert list(world.project.iterdir()) == []


@pytest.mark.parametrize("was_set_back", [False, True])
def test_nobody_can_take_over_between_a_late_releases_check_and_its_deletion(
    open_desk, once_after, clock, was_set_back
):
    """The file that it then deleted would be its successor's."""
    holder, rival = open_desk(), open_desk("other.db")
    outcomes = []
    with holder.locks.hold("claude", [resolve("a")], 0, backup=False, quietly=True):
        clock.by = 301
        if was_set_back:
            clock.now = time.time
        once_after(Disk, "holds", lambda: outcomes.append(gets(rival, "gemini", "a")))
    assert outcomes == [False]


def test_locking_and_unlocking_many_files_lists_their_folder_no_more_often_than_for_few(world, open_desk, monkeypatch):
    desk, listings = open_desk(), []
    real = os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: listings.append(folder) or real(folder))
    monkeypatch.setattr(desk.ledger, "on_change", listings.append)

    def steps_for(count):
        listings.clear()
        targets = [resolve(f"f{number}") for number in range(count)]
        with desk.locks.hold("claude", targets, 0, backup=False):
            desk.locks.renew_holds()
        for _ in range(2):
            desk.locks.lease("claude", targets, 0, backup=False)
        desk.unlocker.unlock("claude", targets, force=False)
        desk.locks.lease("claude", targets, 0, backup=False)
        desk.locks.end_leases("claude", None, "partner_left")
        desk.locks.lease("claude", targets, 0, backup=False)
        desk.engine.clock.by += 301
        desk.ledger.sweep()
        desk.unlocker.unlock("claude", [], force=False)
        assert world.litter() == []
        return len(listings)

    assert steps_for(2) == steps_for(40)
