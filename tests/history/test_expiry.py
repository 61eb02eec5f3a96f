"""What goes from history when it is too old or too large, and how much of it at a time."""

import random
from contextlib import closing

import pytest

from runtime.eventlog.sizes import space_in
from runtime.history.expiry import (
    AGE_LIMIT_SECONDS,
    MOST_MEASURED_VERSIONS,
    RECENT_SECONDS,
    RECORDS_PER_STEP,
    STEP_VERSIONS,
)
from runtime.history.versions import History
from tests.history.stored import DAY, StillClock, add_old_versions, count, edits, keep, kept, noise

LIMIT = 2**21


@pytest.fixture
def clock():
    return StillClock()


@pytest.fixture
def history(world, clock):
    history = History(str(world.root / "history.db"), clock, total_limit=LIMIT)
    with closing(history.database):
        yield history


def pages(history):
    return history.database.rows("PRAGMA page_count")[0][0]


def test_a_backlog_drains_a_step_at_a_time_and_its_space_is_used_again(history, clock):
    add_old_versions(history, 3 * STEP_VERSIONS, paths=7)
    size, left = pages(history), []
    for number in range(4):
        clock.time += 1
        keep(history, "/a", noise(20_000, number))
        left.append(count(history, "versions WHERE path LIKE '/old%'"))
    assert left == [2 * STEP_VERSIONS, STEP_VERSIONS, 0, 0]
    assert (count(history, "contents"), count(history, "usage")) == (4, 1)
    assert pages(history) < size + 10


def test_a_scan_of_many_files_does_not_pay_a_step_for_each(history):
    add_old_versions(history, 3 * STEP_VERSIONS, paths=7)
    with history.database:
        for number in range(RECORDS_PER_STEP + 1):
            keep(history, f"/new{number}", b"text")
    assert count(history, "versions WHERE path LIKE '/old%'") == STEP_VERSIONS


def test_no_version_goes_from_the_middle_after_the_clock_was_set_back(history, clock):
    for content, days in ((b"1", 20), (b"2", -20), (b"3", 20)):
        clock.time += days * DAY
        keep(history, "/a", content)
    clock.time += 15 * DAY
    keep(history, "/b", b"other")
    assert kept(history, "/a") == [b"1", b"2", b"3"]
    clock.time += 20 * DAY
    keep(history, "/b", b"other")
    assert kept(history, "/a") == []


def test_the_note_that_a_path_had_no_file_expires(history, clock):
    keep(history, "/old", None)
    clock.time += AGE_LIMIT_SECONDS + 1
    keep(history, "/new", None)
    keep(history, "/old", b"text")
    keep(history, "/new", b"text")
    assert (history.newest("/old").created, history.newest("/new").created) == (False, True)


def test_a_base_outlasts_its_version_and_goes_with_the_last_delta(history, clock):
    contents = list(edits(noise(50_000), 4))
    for content in contents:
        clock.time += 20 * DAY
        keep(history, "/a", content)
    assert kept(History(history.database.path, clock), "/a") == contents[2:]
    clock.time += AGE_LIMIT_SECONDS + 1
    keep(history, "/b", b"other")
    assert count(history, "contents") == 1


@pytest.mark.parametrize("size", [30_000, 600_000, LIMIT + 1])
def test_a_large_or_busy_file_makes_room_from_its_own_versions(history, clock, size):
    work = {f"/work{number}": [noise(9000, 2 * number), noise(9000, 2 * number + 1)] for number in range(20)}
    for path, contents in work.items():
        keep(history, path, *contents)
    clock.time += DAY
    builds = [noise(size, 100 + number) for number in range(3 * LIMIT // size + 1)]
    keep(history, "/build", *builds)
    left = kept(history, "/build")
    assert 0 < len(left) < len(builds)
    assert left == builds[-len(left) :]
    clock.time += 1
    keep(history, "/other", b"text")
    assert {path: kept(history, path) for path in work} == work
    assert space_in(history.database).used <= LIMIT


def test_a_file_with_too_many_versions_to_measure_gives_up_a_step_of_them(history, clock):
    keep(history, "/work", b"first", b"second")
    add_old_versions(history, 2 * MOST_MEASURED_VERSIONS, paths=1)
    history.database.change("UPDATE versions SET seen = ?", (clock.time,))
    clock.time += 1
    keep(history, "/other", b"text")
    assert 0 < 2 * MOST_MEASURED_VERSIONS - len(history.records("/old0")) <= STEP_VERSIONS
    assert kept(history, "/work") == [b"first", b"second"]


def test_a_full_history_gives_up_old_work_before_a_large_files_newest_content(history, clock):
    for number in range(30):
        keep(history, f"/old{number}", noise(50_000, number))
    clock.time += RECENT_SECONDS + 1
    contents = [*edits(noise(LIMIT // 2, 99), 3), None]
    keep(history, "/large", *contents)
    clock.time += 1
    keep(history, "/other", b"text")
    assert kept(history, "/large") == contents
    assert (kept(history, "/old0"), kept(history, "/old29")) == ([], [noise(50_000, 29)])


def test_a_large_file_that_is_renamed_still_counts_as_large(history, clock):
    keep(history, "/work", b"first", b"second")
    for number in range(8):
        clock.time += 1
        keep(history, f"/download{number}", noise(500_000, number), None)
        keep(history, f"/renamed{number}", noise(500_000, number))
    assert kept(history, "/work") == [b"first", b"second"]
    assert space_in(history.database).used <= LIMIT + 510_000  # the file that came last stays until the next step


@pytest.mark.parametrize("seed", range(3))
def test_whatever_expires_each_file_keeps_its_latest_versions_readable_and_nothing_else(history, clock, seed):
    chance = random.Random(seed)
    recorded = {f"/file{number}": [noise(600, number)] for number in range(6)}
    for path, contents in recorded.items():
        keep(history, path, *contents)
    for _ in range(400):
        path, other = chance.sample(list(recorded), 2)
        edited = (recorded[path][-1] or b"") + chance.randbytes(chance.choice([1, 5000]))
        choices = [edited, chance.randbytes(chance.choice([900, 300_000])), recorded[other][-1], None]
        (content,) = chance.choices(choices, weights=[12, 4, 1, 1])
        clock.time += chance.choice([0, 1, 1, DAY, -DAY / 3])
        if content != recorded[path][-1]:
            recorded[path].append(content)
            keep(history, path, content)
    for path, contents in recorded.items():
        left = kept(History(history.database.path, clock), path)
        assert left == contents[len(contents) - len(left) :]
    clock.time += 100 * DAY
    keep(history, "/last", None)
    assert [count(history, table) for table in ("versions", "contents", "usage")] == [0, 0, 0]
