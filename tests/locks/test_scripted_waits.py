"""What a waiter does, and when."""

import os
from contextlib import closing
from functools import partial

import pytest

from runtime.eventlog.engine import Engine
from runtime.system.clock import Clock
from tests.locks.in_process import bind, drivers_of, open_workspace
from tests.world import fields

each_database = pytest.mark.parametrize("database", ["bach.db", "other.db"])


@pytest.fixture
def after_creating(monkeypatch):
    """Calls an action with the name of each lock file that has just been created."""

    def arrange(action):
        def link(staged, file, real=os.link):
            real(staged, file)
            action(os.path.basename(file))

        monkeypatch.setattr(os, "link", link)

    return arrange


def triggers(world, partner):
    return [trigger for trigger, _ in world.steps("lock", partner)]


@each_database
def test_a_waiter_takes_the_lock_promptly_and_creates_no_files_meanwhile(world, pc, after_creating, database):
    created = []
    pc.lock("claude", "a", database=database).expect(0)
    after_creating(created.append)
    pc.at(2, lambda: pc.llm("claude", "unlock", "a", database=database).expect(0))
    pc.lock("gemini", "a", timeout=5).expect(0)
    assert 2 <= pc.elapsed < 2.1
    assert len(created) == (1 if database == "bach.db" else 2)
    assert triggers(world, "gemini") == ["requested", "looked"]


@each_database
def test_a_waiter_gives_up_on_time_and_names_the_holder(world, pc, database):
    pc.lock("claude", "a", database=database).expect(0)
    pc.lock("gemini", "a", timeout=1).refuses("a is locked by claude (1", "Waited 1", "msg send claude")
    assert 1 <= pc.elapsed < 1.1
    assert world.litter() == ["a.lock.claude"]


@each_database
def test_a_waiter_takes_over_as_soon_as_the_lease_is_stale(world, pc, monkeypatch, database):
    monkeypatch.setenv("BACH_LOCK_STALE_SECONDS", "2")
    pc.lock("claude", "a", database=database).expect(0)
    assert "claude fell silent while it held a" in pc.lock("gemini", "a", timeout=5).expect(0).err
    assert 2 < pc.elapsed < 2.25
    assert world.litter() == ["a.lock.gemini"]


def test_a_long_wait_keeps_its_place_in_the_queue(pc):
    latecomers = []
    pc.lock("claude", "a").expect(0)
    for moment in (1.5, 3):
        pc.at(moment, lambda: latecomers.append(pc.lock("copilot", "b")))
    pc.at(3, lambda: pc.llm("claude", "unlock", "a").expect(0))
    pc.lock("gemini", "a", "b", timeout=5).expect(0)
    assert len(latecomers) == 2
    for latecomer in latecomers:
        latecomer.refuses("gemini is ahead in the queue for b")


def test_a_caller_in_a_hurry_waits_out_the_second_of_a_lock_whose_file_is_gone(world, pc):
    pc.lock("claude", "a").expect(0)
    os.unlink("a.lock.claude")
    pc.lock("gemini", "a").expect(0)
    assert 1 <= pc.elapsed < 1.25
    assert world.litter() == ["a.lock.gemini"]


def test_the_second_begins_anew_each_time_that_the_file_goes(world, pc):
    pc.lock("claude", "a").expect(0)
    pc.at(0.1, lambda: os.rename("a.lock.claude", "aside"))
    pc.at(0.6, lambda: os.rename("aside", "a.lock.claude"))
    pc.at(2, lambda: os.unlink("a.lock.claude"))
    pc.lock("gemini", "a", timeout=5).expect(0)
    assert 3 <= pc.elapsed < 3.4


def test_a_file_that_has_long_been_gone_is_not_waited_for(world, pc):
    pc.lock("claude", "a").expect(0)
    os.unlink("a.lock.claude")
    os.utime(world.project, (1e9, 1e9))
    pc.lock("gemini", "a").expect(0)
    assert pc.elapsed == 0


def test_anothers_file_under_the_same_name_does_not_keep_a_claim_alive(world, pc):
    pc.lock("claude", "a").expect(0)
    pc.contend("a.lock.claude", "a.lock.claude")
    pc.lock("gemini", "a", timeout=1.5).refuses("a is locked by claude")
    assert world.steps("lock", "claude")[-1] == ("inspected", "lost")
    assert world.litter() == ["a.lock.claude"]


def test_presence_shows_a_wait_and_its_interruption(world, pc):
    def status():
        return fields(".gemini_presence")["lock_status"]

    def interrupt():
        seen.append(status())
        raise KeyboardInterrupt

    seen = []
    pc.llm("gemini", "presence").expect(0)
    pc.lock("claude", "a").expect(0)
    pc.at(0.1, interrupt)
    pc.lock("gemini", "a", timeout=5).refuses("Interrupted")
    assert (seen, status(), triggers(world, "gemini")) == (["WAITING"], "FREE", ["requested", "gave_up"])
    pc.lock("gemini", "b").expect(0)
    assert status() == "LOCKED"
    pc.llm("gemini", "unlock").expect(0)
    assert status() == "FREE"


@pytest.mark.parametrize("is_freed", [True, False])
def test_a_waiter_whose_request_was_closed_while_it_was_stopped_asks_again(world, pc, monkeypatch, is_freed):
    def stopped():
        pc.elapsed += 3
        pc.lock("copilot", "a").expect(0)
        if is_freed:
            pc.llm("copilot", "unlock").expect(0)

    monkeypatch.setenv("BACH_LOCK_STALE_SECONDS", "2")
    pc.lock("claude", "a").expect(0)
    pc.at(0.1, stopped)
    pc.lock("gemini", "a", timeout=4).expect(0 if is_freed else 1)
    assert triggers(world, "gemini") == ["requested", "inspected", "requested", "looked"]


def test_a_taker_that_stalls_after_creating_its_file_is_cleared_away_and_asks_again(world, pc, after_creating):
    def stall(file):
        if file == "a.lock.claude" and not pc.elapsed:
            pc.elapsed = 1.5
            pc.lock("gemini", "a", timeout=1).expect(0)
            pc.llm("gemini", "unlock").expect(0)

    after_creating(stall)
    pc.lock("claude", "a", timeout=5).expect(0)
    assert triggers(world, "claude") == ["requested", "inspected", "requested", "looked"]
    assert world.litter() == ["a.lock.claude"]


@pytest.mark.parametrize("timeout", [0, 3])
def test_a_taker_that_is_overtaken_in_the_database_withdraws_its_files(world, pc, after_creating, timeout):
    def overtake(_):
        if not pc.elapsed:
            pc.elapsed = 1.5
            pc.lock("gemini", "no folder/b").expect(0)

    meanwhile = []
    after_creating(overtake)
    pc.at(1.5, lambda: meanwhile.extend(world.litter()))
    pc.lock("claude", "a", "no folder/b", timeout=timeout).refuses("locked by gemini")
    assert (meanwhile, world.litter()) == ([], [])


def test_a_lock_file_that_always_vanishes_is_reported(world, pc, after_creating):
    after_creating(os.unlink)
    pc.lock("claude", "a").refuses("vanishes as soon as it is written")
    assert triggers(world, "claude") == ["requested", "gave_up"]


def test_a_doubtful_file_is_blamed_only_if_no_real_lock_is_in_the_way(world, pc):
    doubtful = world.file("a.lock.gemini")
    os.utime(doubtful, (pc.now(),) * 2)
    pc.lock("claude", "a").refuses("a.lock.gemini may be gemini's lock")
    pc.llm("claude", "unlock", "--force", "a").refuses("will not delete it")
    pc.lock_by_hand("a.lock.copilot")
    pc.lock("claude", "a").refuses("a is locked by")
    os.unlink("a.lock.copilot")
    pc.elapsed = 301
    pc.llm("claude", "unlock", "--force", "a").expect(0)
    pc.lock("claude", "a").expect(0)
    assert doubtful.exists()


@pytest.mark.parametrize(("file", "path"), [("d/.dirlock.gemini", "d/e/a"), ("d/e/a.lock.gemini", "d")])
def test_a_hand_written_lock_above_or_below_blocks_until_it_is_stale(world, pc, file, path):
    world.file("d/e/a")
    lock = pc.lock_by_hand(file, age=299)
    pc.lock("claude", path).refuses("locked by gemini")
    assert "gemini fell silent" in pc.lock("claude", path, timeout=5).expect(0).err
    assert not lock.exists()


def test_the_newest_request_of_a_ring_of_three_is_refused(pc):
    answers = []

    def close_the_ring():
        answers.append(pc.lock("copilot", "a", timeout=5))
        pc.llm("copilot", "unlock").expect(0)

    def wait_for_c():
        pc.lock("gemini", "c", timeout=5).expect(0)
        pc.llm("gemini", "unlock").expect(0)

    for partner, path in (("claude", "a"), ("gemini", "b"), ("copilot", "c")):
        pc.lock(partner, path).expect(0)
    pc.at(0.1, wait_for_c)
    pc.at(0.2, close_the_ring)
    pc.lock("claude", "b", timeout=5).expect(0)
    answers[0].refuses("copilot would wait for claude, who waits for gemini, who waits for copilot")


def test_a_holder_passes_those_who_wait_for_it_and_those_queued_behind_them(pc):
    def pass_both():
        pc.lock("claude", "b", "c").expect(0)
        pc.llm("claude", "unlock").expect(0)

    pc.lock("claude", "a").expect(0)
    pc.at(0.1, lambda: pc.lock("copilot", "b", "c", timeout=0.3).refuses("gemini is ahead"))
    pc.at(0.2, pass_both)
    pc.lock("gemini", "a", "b", timeout=5).expect(0)


def test_a_holder_does_not_pass_those_who_wait_for_another(pc):
    pc.lock("claude", "a").expect(0)
    pc.lock("copilot", "b").expect(0)
    pc.at(0.1, lambda: pc.lock("claude", "c").refuses("gemini is ahead"))
    pc.at(0.1, lambda: pc.llm("copilot", "unlock").expect(0))
    pc.lock("gemini", "b", "c", timeout=5).expect(0)


def test_a_request_of_which_one_path_was_closed_is_not_granted_in_part(world, pc, after_creating):
    def stall(file):
        if file == "b.lock.claude" and not pc.elapsed:
            pc.elapsed = 1.5
            pc.lock("gemini", "a", timeout=1).expect(0)
            pc.llm("gemini", "unlock").expect(0)

    after_creating(stall)
    pc.lock("claude", "a", "b", timeout=5).expect(0)
    assert triggers(world, "claude").count("requested") == 4
    assert world.litter() == ["a.lock.claude", "b.lock.claude"]


def test_a_waiter_whose_request_was_closed_queues_again_before_the_lock_is_free(world, pc):
    def stopped():
        pc.elapsed += 301
        pc.lock("copilot", "a").expect(0)

    meanwhile = []
    pc.lock("claude", "a").expect(0)
    pc.at(0.1, stopped)
    pc.at(301.5, lambda: meanwhile.extend(triggers(world, "gemini")))
    pc.lock("gemini", "a", timeout=302).expect(1)
    assert meanwhile == ["requested", "inspected", "requested"]


def test_a_waiter_writes_to_the_database_four_times_a_second(pc, monkeypatch):
    beats = []
    pc.lock("claude", "a").expect(0)
    monkeypatch.setattr(Engine, "beat", lambda _, machine, *names: beats.append(machine.name))
    pc.lock("gemini", "a", timeout=0.9).expect(1)
    assert beats.count("lock") == 3


def test_a_wait_in_a_queue_that_keeps_moving_does_not_count_as_a_sleep(world, pc, monkeypatch):
    """Or the silent holder would be given more time."""
    monkeypatch.setenv("BACH_LOCK_STALE_SECONDS", "0.5")
    world.file("d/a")
    with closing(open_workspace(world.database, Clock())) as workspace:
        bind(workspace, "copilot", "d/silent")
        releaser = drivers_of(workspace, "claude").releaser
        for number in range(20):
            claim = bind(workspace, "claude", f"d/{number:02}")
            pc.at(0.02 * number + 0.01, partial(releaser.release, [claim], None))
        pc.lock("gemini", "d", timeout=5).expect(0)
    assert 0.5 < pc.elapsed < 0.75


def test_a_waiter_that_was_stopped_just_past_the_stale_time_gives_a_live_holder_that_time_again(world, pc, monkeypatch):
    def stopped():
        pc.elapsed += 1.1

    monkeypatch.setenv("BACH_LOCK_STALE_SECONDS", "1")
    with closing(open_workspace(world.database, Clock())) as workspace:
        bind(workspace, "claude", "a")
    pc.at(0.1, stopped)
    pc.lock("gemini", "a", timeout=5).expect(0)
    assert 2.2 <= pc.elapsed < 2.5
