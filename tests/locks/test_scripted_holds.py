"""What a holder does when it renews, loses or gives back a lock, and what `unlock` leaves alone."""

import os

import pytest

from runtime.api import Partner
from tests.world import fields, until


def test_a_renewal_waits_until_a_contender_has_withdrawn(world, pc):
    pc.lock("claude", "a").expect(0)
    pc.at(0.5, pc.contend("a.lock.claude", "a.lock.gemini").unlink)
    assert pc.lock("claude", "a").expect(0).err == ""
    assert 0.5 <= pc.elapsed < 0.6
    assert world.steps("lock")[-1] == ("renewed", "locked")


def test_a_renewal_fails_if_the_contender_stays(world, pc):
    pc.lock("claude", "a").expect(0)
    pc.contend("a.lock.claude", "a.lock.gemini")
    answer = pc.lock("claude", "a").expect(1)
    assert "claude has lost its lock on a" in answer.err
    assert ("renewal_failed", "lost") in world.steps("lock")


def test_a_stale_contender_does_not_hold_up_a_renewal(world, pc):
    pc.lock("claude", "a").expect(0)
    pc.contend("a.lock.claude", "a.lock.gemini")
    pc.elapsed = 301
    assert (pc.lock("claude", "a").expect(0).err, pc.elapsed) == ("", 301)


@pytest.mark.parametrize("path", ["a", "no folder/a"])
def test_a_renewed_lease_counts_its_age_anew(world, pc, path):
    for seconds in (0, 100):
        pc.elapsed = seconds
        pc.lock("claude", path).expect(0)
    pc.elapsed = 110
    pc.lock("gemini", path).refuses("(10 s ago)")
    pc.llm("claude", "unlock", path).expect(0)
    assert (world.steps("lock", "claude")[-1], world.litter()) == (("released", "free"), [])


def test_a_lost_lease_does_not_keep_the_others_from_being_renewed(world, pc):
    pc.lock("claude", "a", "b", "c").expect(0)
    os.unlink("b.lock.claude")
    assert pc.lock("claude", "a", "b", "c").expect(0).err.count("has lost its lock") == 1
    assert world.steps("lock").count(("renewed", "locked")) == 2
    assert world.litter() == ["a.lock.claude", "b.lock.claude", "c.lock.claude"]


def test_a_late_lock_file_is_created_only_where_no_rival_has_one(world, pc):
    pc.lock("claude", "d/a").expect(0)
    rival = pc.lock_by_hand("d/a.lock.gemini", age=1000)
    pc.lock("claude", "d/a").expect(0)
    assert world.litter() == ["d/a.lock.gemini"]
    rival.unlink()
    pc.lock("claude", "d").expect(0)
    pc.lock("claude", "d/a").expect(0)
    assert world.litter() == ["d/.dirlock.claude", "d/a.lock.claude"]


@pytest.mark.parametrize("command", ["lock", "unlock"])
def test_each_live_intruder_is_reported_once(world, pc, command):
    for name in ("d/x", "e/x"):
        world.file(name)
    pc.lock("claude", "d", "e", "a").expect(0)
    pc.lock_by_hand("d/stale.lock.gemini", age=1000)
    intruders = ["d/x.lock.gemini", "e/x.lock.gemini", "a.lock.gemini", "a.lock.claude-2"]
    for file in intruders:
        pc.lock_by_hand(file)
    warnings = pc.llm("claude", command, "d", "e", "a").expect(0).err.replace(os.sep, "/")
    assert [warnings.count(f"wrote {file} while") for file in intruders] == [1] * 4
    assert "stale" not in warnings


@pytest.mark.parametrize(
    ("mishap", "how"),
    [("deleted", "its lock file was removed"), ("forced", "user forced it"), ("stale", "it went stale after 2 s")],
)
def test_a_loss_is_explained_once(world, pc, monkeypatch, mishap, how):
    monkeypatch.setenv("BACH_LOCK_STALE_SECONDS", "2")
    pc.lock("claude", "a").expect(0)
    if mishap == "deleted":
        os.unlink("a.lock.claude")
    elif mishap == "forced":
        assert "Broke claude's lock on a" in pc.llm("user", "unlock", "--force", "a").expect(0).err
    else:
        pc.elapsed = 3
        pc.llm("user", "unlock", "a").expect(0)
    pc.llm("claude", "unlock", "a").refuses(how)
    assert "Nothing to unlock" in pc.llm("claude", "unlock", "a").expect(0).out
    assert world.litter() == []


def test_force_takes_only_what_overlaps_and_does_not_complain_of_ones_own_loss(world, pc):
    pc.lock("claude", "a", "b").expect(0)
    pc.lock("gemini", "c").expect(0)
    os.unlink("a.lock.claude")
    pc.llm("claude", "unlock", "--force", "a").expect(0)
    assert world.litter() == ["b.lock.claude", "c.lock.gemini"]


def test_force_on_a_folder_spares_ones_own_leases_in_it(world, pc):
    world.file("d/x")
    pc.lock("claude", "d/a").expect(0)
    pc.lock("gemini", "d/b").expect(0)
    pc.lock_by_hand("d/c.lock.copilot")
    answer = pc.llm("claude", "unlock", "--force", "d").expect(0)
    assert (answer.err.count("Broke"), answer.out.count("Unlocked")) == (2, 2)
    assert world.litter() == ["d/a.lock.claude"]


def test_unlock_removes_ones_own_hand_written_file_and_says_whose_the_others_are(world, pc):
    world.file("d/x")
    pc.lock_by_hand("a.lock.claude")
    pc.lock_by_hand("b.lock.gemini")
    pc.lock_by_hand("old.lock.gemini", age=1000)
    pc.lock("claude", "c", database="other.db").expect(0)
    pc.lock("claude", "d").expect(0)
    pc.lock("gemini", "e").expect(0)
    assert "Unlocked a" in pc.llm("claude", "unlock", "a").expect(0).out
    pc.llm("claude", "unlock", "b").refuses("locked by gemini, not by claude")
    pc.llm("claude", "unlock", "c").refuses("a session of claude in another database")
    pc.llm("claude", "unlock", "d/x").refuses("claude's lock is on d, not on")
    pc.llm("claude", "unlock", "e").refuses("locked by gemini, not by claude")
    assert "Nothing to unlock" in pc.llm("claude", "unlock", "old").expect(0).out
    assert len(world.litter()) == 5


def test_a_lock_file_that_cannot_be_removed_is_reported_and_stays_held(world, pc, monkeypatch):
    def unlink(path, real=os.unlink):
        if path.endswith("a.lock.claude"):
            raise OSError(5, "Input/output error")
        real(path)

    pc.lock("claude", "a", "b").expect(0)
    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", unlink)
        pc.llm("claude", "unlock").refuses("remove the lock file a.lock.claude")
    assert world.litter() == ["a.lock.claude"]
    assert "Unlocked a" in pc.llm("claude", "unlock").expect(0).out


def test_a_lease_forced_while_it_gets_its_late_file_is_lost_and_leaves_none(world, pc, monkeypatch):
    def open_after_force(path, *arguments, real=os.open):
        if path.endswith(".tmp") and not forced:
            forced.append(path)
            pc.llm("user", "unlock", "--force", "d/a").expect(0)
        return real(path, *arguments)

    forced = []
    pc.lock("claude", "d/a").expect(0)
    world.file("d/x")
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", open_after_force)
        assert "user forced it" in pc.lock("claude", "d/a").expect(0).err
    assert world.litter() == ["d/a.lock.claude"]


def test_an_old_lease_that_cannot_be_renewed_is_still_given_back_with_a_warning(world, pc, monkeypatch):
    def open_without_writing(path, mode="r", *arguments, real=open, **options):
        if mode == "r+b":
            raise OSError(5, "Input/output error")
        return real(path, mode, *arguments, **options)

    pc.lock("claude", "a").expect(0)
    pc.elapsed = 200
    with monkeypatch.context() as patch:
        patch.setattr("builtins.open", open_without_writing)
        assert "renew the lock file a.lock.claude" in pc.llm("claude", "unlock").expect(0).err
    assert world.litter() == []


@pytest.mark.parametrize(("age", "is_renewed_first"), [(149, False), (151, True)])
def test_a_release_waits_for_a_contender_only_in_the_second_half_of_a_lease(pc, age, is_renewed_first):
    pc.lock("claude", "a").expect(0)
    pc.elapsed = age
    pc.at(age + 0.1, pc.contend("a.lock.claude", "a.lock.gemini").unlink)
    pc.llm("claude", "unlock").expect(0)
    assert (pc.elapsed > age) == is_renewed_first


def test_ending_a_lease_leaves_the_other_files_of_its_request_and_anothers_on_its_path(world, pc):
    pc.lock("claude", "a", "b").expect(0)
    pc.elapsed = 200
    pc.lock("claude", "b").expect(0)
    pc.elapsed = 301
    pc.lock_by_hand("a.lock.gemini")
    pc.llm("user", "unlock", "c").expect(0)
    assert world.litter() == ["a.lock.gemini", "b.lock.claude"]


def test_a_write_is_refused_once_its_lease_was_forced_even_if_that_had_no_file(world, pc):
    pc.lock("claude", "d/a").expect(0)
    pc.llm("user", "unlock", "--force", "d/a").expect(0)
    file = world.file("d/a", "the user's")
    pc.llm("claude", "note", "d/a", "late").refuses("user forced it")
    assert file.read_text() == "the user's"


def test_a_program_renews_a_lock_without_a_file_and_records_each_intruder_once(world, pc):
    def intrusions():
        return world.steps("lock").count(("intruder_seen", "locked"))

    for name in ("d/x", "e/x"):
        world.file(name)
    with Partner("claude") as me, me.lock("no folder/a", "d", "e"):
        pc.lock_by_hand("d/x.lock.gemini")
        pc.elapsed = 40
        until(intrusions)
        pc.lock("gemini", "no folder/a").refuses("(0 s ago)")
        pc.lock_by_hand("e/x.lock.gemini")
    assert intrusions() == 2


@pytest.mark.parametrize("path", ["a", "no folder/a"])
def test_history_does_not_credit_a_former_holder_with_what_came_after(world, pc, path):
    pc.lock("claude", path).expect(0)
    if path == "a":
        os.unlink("a.lock.claude")
    else:
        pc.llm("user", "unlock", "--force", path).expect(0)
    world.file(path, "another's")
    pc.llm("claude", "unlock").refuses("has lost its lock")
    with Partner("observer") as me:
        assert [version for version in me.history(path) if version.size] == []


def test_a_lease_whose_command_died_before_it_had_finished_is_free(world, pc):
    holder = world.holder("copilot", "b")
    process = fields("b.lock.copilot")["process"]
    holder.kill()
    holder.wait()
    pc.lock("claude", "a").expect(0)
    with open("a.lock.claude", "a") as file:
        file.write(f"process: {process}\n")
    assert "claude died while it held a" in pc.lock("gemini", "a").expect(0).err


@pytest.mark.parametrize("path", ["a", "no folder/a"])
def test_a_lease_ages_by_the_time_of_day(pc, path):
    pc.lock("claude", path).expect(0)
    pc.set_forward(301)
    pc.lock("gemini", path).expect(0)
