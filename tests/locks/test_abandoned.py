"""How long the news of an abandoned lock is kept, who gets it, and what it says."""

from contextlib import closing

import pytest

from runtime.history.file_state import FileState
from runtime.history.origin import Origin
from runtime.locks.abandoned import AbandonedLock, AbandonedLocks, takeover_notices
from runtime.partners.request import request_of_this_process
from runtime.system.processes import this_process
from runtime.workspace import locking, sessions
from tests.locks.in_process import ShiftedClock, bind, drivers_of, open_workspace, targets


@pytest.fixture
def workspace(world):
    with closing(open_workspace(world.database, ShiftedClock())) as workspace:
        yield workspace


def abandoned(path):
    return AbandonedLock(targets(path)[0].path, "gemini", None, died=True, since=0)


def test_news_is_kept_for_thirty_days(workspace):
    table = AbandonedLocks(workspace.engine.database, workspace.clock)
    for path, day in (("a", 0), ("b", 2), ("c", 31)):
        workspace.clock.slept = day * 86400
        table.add(abandoned(path))
    assert table.take(targets("a", "b", "c")) == [abandoned("b"), abandoned("c")]


def test_news_goes_once_to_a_holder_above_or_below(world, workspace):
    world.file("d/a")
    table = AbandonedLocks(workspace.engine.database, workspace.clock)
    for path in ("d/a", "da", "e"):
        table.add(abandoned(path))
    assert table.take(targets("d", "e/b")) == [abandoned("d/a"), abandoned("e")]
    assert table.take(targets("d", "e/b")) == []


def test_ten_locks_are_told_in_full_and_the_rest_by_name(world):
    locks = [abandoned(f"f{number}") for number in range(12)]
    notices = takeover_notices(locks, lambda _: None, request_of_this_process(print))
    assert notices[9].startswith("gemini died while it held f9, so its work there may be half done. History has no")
    assert notices[10:] == ["These were left locked too, and may be half done: f10, f11."]


@pytest.mark.parametrize("fate", ["died", "fell silent"])
def test_the_change_under_a_lock_file_from_elsewhere_begins_where_that_lock_did(world, workspace, fate):
    lock, path = world.hand_lock("a", "gemini", age=400), targets("a")[0].path
    if fate == "died":
        lock.write_text(f"{lock.read_text()}token: bach{'0' * 12}\nprocess: {this_process()}0\n")
    for age, content in ((500, b"whole"), (300, b"half")):
        workspace.clock.slept = -age
        workspace.history.record(path, FileState(content, None), Origin("gemini", "edited"))
    workspace.clock.slept, notices = 0, []
    request = sessions.resolve_partner(workspace, request_of_this_process(notices.append, "claude"))
    locking.lease(workspace, request, targets("a"), 0, backup=False)
    (notice,) = notices
    assert f"gemini {fate} while it held a" in notice
    assert notice.endswith(f"--version {workspace.history.versions(path)[0].id}")


def test_a_lock_has_ended_once_it_is_stale_though_nobody_has_cleared_it_away(workspace):
    claim, inspector = bind(workspace, "claude", "a"), drivers_of(workspace).inspector
    assert not inspector.has_ended(claim)
    workspace.clock.waited = 301
    assert inspector.has_ended(claim)
