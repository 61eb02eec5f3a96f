"""Leases through the command line: taking, renewing, losing and breaking them."""

import json
import os
import time

import pytest

from runtime.api import LockLost, LockTimeout, Partner
from tests.world import ago, bound_by_permissions, fields, finish, freeze, posix, thaw


def lock(world, name, *words, **env):
    return world.attempt("llm", "lock", "--partner", name, "--timeout=0", *words, **env)


def make_stale(file):
    old = fields(file)["locked_at"]
    file.write_text(file.read_text().replace(f"locked_at: {old}", f"locked_at: {ago(301)}"))


@pytest.mark.core
def test_a_lease_outlives_its_command_and_its_events_read_free_waiting_locked_free(world):
    lock(world, "claude", "a").expect(0)
    written = fields(world.project / "a.lock.claude")
    assert [written[key] for key in ("agent", "file", "type", "target")] == ["claude", "a", "file", "a"]
    world.bach("llm", "unlock", "a", "--partner=claude")
    assert world.steps("lock") == [("requested", "waiting"), ("looked", "locked"), ("released", "free")]
    assert world.litter() == []


def test_a_time_out_names_holder_task_and_age(world):
    world.bach("--startup", "--partner=gemini", "--task", "split the parser")
    lock(world, "gemini", "PLAN.md").expect(0)
    file = world.project / "PLAN.md.lock.gemini"
    file.write_text(file.read_text().replace(fields(file)["locked_at"] + "\n", ago(42) + "\n"))
    lock(world, "claude", "PLAN.md").refuses(
        'PLAN.md is locked by gemini (task "split the parser", 4', "msg send gemini"
    )


def test_several_paths_are_locked_all_or_none(world):
    lock(world, "gemini", "b").expect(0)
    world.hand_lock("d", "ollama")
    lock(world, "claude", "a", "b", "c").refuses("b is locked")
    lock(world, "claude", "a", "d", "c").refuses("d is locked")
    assert world.litter() == ["b.lock.gemini", "d.lock.ollama"]
    lock(world, "claude", "a", "c", "./a").expect(0)
    world.bach("llm", "unlock", "c", "--partner=claude")
    assert world.litter() == ["a.lock.claude", "b.lock.gemini", "d.lock.ollama"]


@pytest.mark.parametrize("database", ["bach.db", "other.db"])
@pytest.mark.parametrize(
    ("first", "second"), [("src", "src/deep/a"), ("src/deep/a", "src"), (".", "src/"), ("src", "src")]
)
@pytest.mark.slow
def test_a_folder_and_what_is_below_it_exclude_each_other(world, first, second, database):
    world.file("src/deep/a")
    lock(world, "gemini", first, BACH_DB=world.database.with_name(database)).expect(0)
    lock(world, "claude", second).refuses("locked by gemini")
    lock(world, "claude", world.root / "project-2").expect(0)


def test_a_lock_on_a_name_still_holds_once_it_has_become_a_folder(world):
    lock(world, "gemini", "src", BACH_DB=world.root / "other.db").expect(0)
    world.file("src/a")
    lock(world, "claude", "src/a").refuses("locked by gemini")


@posix
def test_every_spelling_of_a_path_is_one_lock(world):
    file = world.file("src/a")
    (world.project / "link").symlink_to(file)
    (world.project / "door").symlink_to("src")
    lock(world, "gemini", "link").expect(0)
    for spelling in ("src/a", "./src//a", "src/../src/a", "door/a", file):
        lock(world, "claude", spelling).refuses("locked by gemini")
    world.bach("llm", "unlock", "door/a", "--partner=gemini")
    assert world.litter() == []


def test_a_path_whose_folder_does_not_exist_is_locked_in_the_database_only(world):
    assert "database only" in lock(world, "gemini", "new/a").expect(0).out
    assert list(world.project.iterdir()) == []
    lock(world, "claude", "new/a").refuses("locked by gemini")
    lock(world, "claude", ".").refuses("locked by gemini")
    world.attempt("llm", "write", "new/a", "--partner=claude", "--timeout=0").refuses("locked by gemini")
    assert list(world.project.iterdir()) == []
    world.bach("llm", "write", "new/a", "--partner=gemini", stdin="text")
    lock(world, "claude", "new/a").refuses("locked by gemini")
    world.bach("llm", "lock", "new/a", "--partner=claude", BACH_LOCK_STALE_SECONDS=0.5)


def test_locking_again_renews_without_a_new_backup(world):
    file = world.file("a", "first")
    lock(world, "claude", "a").expect(0)
    file.write_text("second")
    make_stale(world.project / "a.lock.claude")
    assert "Renewed" in lock(world, "claude", "a").expect(0).out
    lock(world, "gemini", "a").refuses("locked by claude")
    assert (world.project / "a.bak").read_text() == "first"


def test_only_an_edit_through_bach_renews_a_lease_and_leaves_it_held(world):
    lock(world, "claude", "a").expect(0)
    file = world.project / "a.lock.claude"
    before = fields(file)["locked_at"]
    world.bach("session", "next", "--partner=claude")
    assert fields(file)["locked_at"] == before
    world.bach("llm", "append", "a", "--partner=claude", stdin="more")
    assert fields(file)["locked_at"] > before
    assert world.litter() == ["a.lock.claude"]


@pytest.mark.parametrize(
    "next_step", [["write", "a"], ["append", "a"], ["note", "a", "x"], ["unlock", "a"], ["unlock"]]
)
def test_a_holder_that_lost_its_lease_is_refused_and_changes_nothing_of_its_successors(world, next_step):
    lock(world, "claude", "a").expect(0)
    make_stale(world.project / "a.lock.claude")
    lock(world, "gemini", "a").expect(0)
    world.bach("llm", "write", "a", "--partner=gemini", stdin="gemini's")
    world.attempt("llm", *next_step, "--partner=claude", stdin="claude's").refuses("has lost its lock on a", "stale")
    assert (world.project / "a").read_text() == "gemini's"
    assert world.litter() == ["a.lock.gemini"]


@pytest.mark.parametrize("database", ["bach.db", "other.db"])
def test_a_lost_lease_is_refused_even_after_its_successor_has_gone(world, database):
    lock(world, "claude", "a").expect(0)
    make_stale(world.project / "a.lock.claude")
    world.bach("llm", "write", "a", "--partner=gemini", stdin="gemini's", BACH_DB=world.database.with_name(database))
    world.attempt("llm", "write", "a", "--partner=claude", stdin="stale").refuses("has lost")
    world.bach("llm", "append", "a", "--partner=claude", stdin=" and claude's")
    assert (world.project / "a").read_text() == "gemini's and claude's"


def test_locking_anew_after_a_loss_works_and_warns(world):
    lock(world, "claude", "a").expect(0)
    (world.project / "a.lock.claude").unlink()
    assert "Read it again" in lock(world, "claude", "a").expect(0).err
    world.bach("llm", "write", "a", "--partner=claude")


@pytest.mark.parametrize("database", ["bach.db", "other.db"])
@pytest.mark.core
def test_a_holder_suspended_past_its_lease_cannot_overwrite_or_unlock_its_successor(world, database):
    script = """
        with Partner("claude") as me:
            try:
                with me.lock("a"):
                    print("held")
                    input()
                    try:
                        me.write("a", "late")
                    except LockLost:
                        print("write refused")
            except LockLost:
                print("unlock refused")
    """
    sleeper = world.python(script)
    assert sleeper.stdout.readline() == "held\n"
    freeze(sleeper, world.database)
    successor = {
        "BACH_DB": world.database.with_name(database),
        "BACH_PARTNER": "claude" if "other" in database else "gemini",
    }
    world.bach("llm", "lock", "a", BACH_LOCK_STALE_SECONDS=0.5, **successor)
    world.bach("llm", "write", "a", stdin="successor's", **successor)
    held = world.litter()
    thaw(sleeper)
    assert finish(sleeper, "\n").expect(0).out == "write refused\nunlock refused\n"
    assert (world.project / "a").read_text() == "successor's"
    assert world.litter() == held != []


@pytest.mark.parametrize("frozen_at", ["fsync", "replace"])
@posix
def test_a_writer_frozen_in_the_middle_of_its_write_cannot_land_late(world, frozen_at):
    script = """
        import signal
        real = getattr(os, sys.argv[1])
        def freezing(*arguments):
            os.kill(os.getpid(), signal.SIGSTOP)
            return real(*arguments)
        with Partner("claude") as me:
            setattr(os, sys.argv[1], freezing)
            try:
                me.write("a", "late")
            except LockLost:
                print("refused")
    """
    writer = world.python(script, frozen_at)
    os.waitpid(writer.pid, os.WUNTRACED)
    world.bach("llm", "write", "a", stdin="successor's", BACH_LOCK_STALE_SECONDS=0.5, BACH_DB=world.root / "other.db")
    thaw(writer)
    assert finish(writer).expect(0).out == "refused\n"
    assert (world.project / "a").read_text() == "successor's"


def test_deleting_a_lock_file_by_hand_frees_it(world):
    lock(world, "claude", "a").expect(0)
    (world.project / "a.lock.claude").unlink()
    lock(world, "gemini", "a").expect(0)
    world.attempt("llm", "unlock", "--partner=claude").refuses("lock file was removed")


def test_a_lock_file_that_is_back_within_a_second_was_never_gone(world):
    lock(world, "claude", "a").expect(0)
    waiter = world.start("llm", "lock", "a", "--partner=gemini", "--timeout=3")
    world.until_waiting("gemini")
    away = (world.project / "a.lock.claude").rename(world.project / "away")
    time.sleep(0.3)
    away.rename(world.project / "a.lock.claude")
    finish(waiter).refuses("locked by claude")


def test_anothers_lock_is_broken_only_by_force_and_on_record(world):
    lock(world, "claude", "a").expect(0)
    world.hand_lock("b", "ollama")
    for path, holder in (("a", "claude"), ("b", "ollama")):
        world.attempt("llm", "unlock", path, "--partner=gemini").refuses(f"locked by {holder}", "--force")
    world.attempt("llm", "unlock", "--force").refuses("needs the path", code=64)
    assert len(world.litter()) == 2
    world.bach("llm", "unlock", "--force", "a", "b", "--partner=gemini")
    assert world.litter() == []
    forced = world.sql("SELECT actor, facts FROM machine_events WHERE trigger LIKE '%forced' ORDER BY id")
    assert [actor for actor, _ in forced] == ["gemini", "gemini"]
    assert json.loads(forced[1][1])["rival"] == "ollama"
    world.attempt("llm", "write", "a", "--partner=claude").refuses("gemini forced it")


def test_unlock_leaves_a_running_processs_lock_to_it_unless_forced(world):
    with Partner("claude") as me, pytest.raises(LockLost), me.lock("a"):  # noqa: PT012
        world.bach("llm", "unlock", "--partner=claude")
        world.attempt("llm", "unlock", "a", "--partner=claude").refuses(f"process {os.getpid()}")
        assert world.litter() == ["a.lock.claude"]
        world.bach("llm", "unlock", "a", "--force", "--partner=claude")
        assert world.litter() == []


def test_unlocking_what_is_not_locked_says_so(world):
    assert "Nothing to unlock" in world.bach("llm", "unlock", "a").out


def test_a_partner_can_unlock_the_file_it_wrote_by_hand(world):
    world.hand_lock("a", "claude")
    world.bach("llm", "unlock", "a", "--partner=claude")
    assert world.litter() == []


def test_a_hand_written_lock_that_appears_beside_ours_is_reported(world):
    lock(world, "claude", "a").expect(0)
    world.hand_lock("a", "ollama")
    assert "ollama wrote a.lock.ollama" in world.bach("llm", "unlock", "--partner=claude").err
    assert ("intruder_seen", "locked") in world.steps("lock")
    assert world.litter() == ["a.lock.ollama"]


@posix
def test_a_read_only_folder_is_refused_and_leaves_no_lock(world):
    world.file("closed/a").parent.chmod(0o555)
    lock(world, "claude", "b", "closed/a", prefix=bound_by_permissions()).refuses(
        "closed/a", "Permission denied", "permissions"
    )
    assert world.litter() == []
    lock(world, "gemini", "b").expect(0)


@posix
def test_a_backup_that_fails_leaves_no_lock(world):
    world.file("a", "x" * 2**20)
    with Partner("claude") as me, me.lock("b"):  # which makes both databases
        pass
    lock(world, "claude", "a", prefix=["sh", "-c", 'ulimit -f 1000; exec "$@"', "sh"]).expect(1)
    assert world.litter() == []
    lock(world, "gemini", "a", "--no-backup").expect(0)


def test_the_api_nests_times_out_and_releases_on_an_exception(world):
    with Partner("claude") as claude, Partner("gemini") as gemini:
        with pytest.raises(ZeroDivisionError), claude.lock("a"), claude.lock("a", timeout=0):  # noqa: PT012
            claude.write("a", "text", timeout=0)
            with pytest.raises(LockTimeout, match="locked by claude") as caught:
                gemini.write("a", "other", timeout=0.05)
            assert isinstance(caught.value, TimeoutError)
            raise ZeroDivisionError
        assert world.litter() == []
        assert (world.project / "a").read_text() == "text"


@posix
def test_a_lock_file_is_readable_by_other_users_whatever_the_umask(world):
    lock(world, "claude", "a", prefix=["sh", "-c", 'umask 077; exec "$@"', "sh"]).expect(0)
    assert (world.project / "a.lock.claude").stat().st_mode & 0o777 == 0o644


@posix
def test_unlock_removes_the_lock_file_even_if_the_log_cannot_be_written(world):
    lock(world, "claude", "a").expect(0)
    world.database.chmod(0o400)
    world.attempt("llm", "unlock", "--partner=claude", prefix=bound_by_permissions()).refuses("bach.db")
    assert world.litter() == []
    world.database.chmod(0o600)
    lock(world, "gemini", "a").expect(0)


def test_a_lease_in_the_database_only_gets_its_file_once_the_folder_exists(world):
    lock(world, "claude", "new/a").expect(0)
    world.bach("llm", "write", "new/a", "--partner=claude", stdin="text")
    lock(world, "gemini", "new/a", BACH_DB=world.root / "other.db").refuses("locked by claude")
    world.bach("llm", "unlock", "--partner=claude")
    assert world.litter() == []


def test_a_lock_file_that_moved_with_its_folder_can_be_unlocked_there(world):
    folder = world.file("src/a").parent
    lock(world, "claude", "src").expect(0)
    folder.rename(world.project / "lib")
    world.bach("llm", "unlock", "lib", "--partner=claude")
    assert world.litter() == []


def test_one_refusal_tells_of_all_the_lost_leases_over_a_file(world):
    world.file("d/a")
    world.bach("llm", "lock", "d", "d/a", "--partner=claude")
    world.bach("llm", "unlock", "--force", "d", "--partner=gemini")
    world.attempt("llm", "write", "d/a", "--partner=claude").refuses("lost")
    world.bach("llm", "write", "d/a", "--partner=claude")


def test_a_lost_lock_is_forgotten_with_its_process_or_after_a_day(world):
    holder = world.holder("codex", "b")
    world.bach("llm", "lock", "a", "--partner=claude")
    world.bach("llm", "unlock", "--force", "a", "b", "--partner=gemini")
    holder.kill()
    holder.wait()
    world.sql("UPDATE machine_states SET beat = beat - 90000 WHERE machine = 'lock'")
    world.bach("llm", "status")
    assert [world.steps("lock", name)[-1] for name in ("claude", "codex")] == [("inspected", "free")] * 2
