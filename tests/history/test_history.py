import os
import random
from contextlib import closing

import pytest

from runtime.api import Partner
from runtime.history.expiry import AGE_LIMIT_SECONDS
from runtime.history.file_state import FILE_LIMIT, FileState
from runtime.history.origin import FOUND
from runtime.history.versions import History
from tests.agents.hooked import Hooked, denial
from tests.history.stored import StillClock
from tests.world import posix, sql


def versions(world, name="a"):
    return world.bach("llm", "history", name, "--json").json["versions"]


def test_history_says_who_changed_a_file_and_how(world):
    file = world.file("a", "0")
    world.bach("llm", "write", "a", "--partner=claude", stdin="1")
    file.write_text("outside")
    world.bach("llm", "lock", "a", "--partner=gemini")
    file.write_text("by hand")
    world.bach("llm", "append", "a", "--partner=gemini", stdin="!")
    file.unlink()
    world.bach("llm", "unlock", "--partner=gemini")
    assert [(v["partner"], v["action"], v["size"]) for v in versions(world)] == [
        (None, "found", 1),
        ("claude", "write", 1),
        (None, "found", 7),
        ("gemini", "edited", 7),
        ("gemini", "append", 8),
        ("gemini", "edited", 0),
    ]
    assert world.bach("llm", "history", "a").out.splitlines()[-1].endswith("gemini (likely): edited (deleted)")


@pytest.mark.core
def test_restore_undoes_and_is_itself_undoable(world):
    file = world.file("a", "one")
    with Partner("claude") as me:
        me.write("a", "two")
        me.write("a", "three")
        contents = []
        for version in (None, None, me.history("a")[0].id):
            me.restore("a", version=version)
            contents.append(file.read_text())
    assert contents == ["two", "three", "one"]


@pytest.mark.parametrize("wipe", [lambda file: file.write_text("checked out"), lambda file: file.unlink()])
def test_the_newest_work_comes_back_after_something_outside_wiped_it(world, wipe):
    file = world.file("a", "committed")
    with Partner("claude") as me, me.lock("a"):
        file.write_text("an hour's work")
    wipe(file)
    world.bach("llm", "restore", "a")
    assert file.read_text() == "an hour's work"


def test_diff_shows_the_change(world):
    world.file("a", "keep\nold")
    world.bach("llm", "write", "a", stdin="keep\nnew\n")
    change = "@@ -1,2 +1,2 @@\n keep\n-old\n\\ No newline at end of file\n+new\n"
    assert world.bach("llm", "diff", "a").out.endswith(change)
    assert world.bach("llm", "diff", "a", "--version=2", "--json").json["diff"] == ""
    world.bach("llm", "write", "a", stdin=b"\0")
    with Partner() as me:
        assert "Binary" in me.diff("a")


def test_restore_refuses_what_history_does_not_hold(world):
    world.bach("llm", "write", "b", stdin="another file's")
    file = world.file("a", "mine")
    world.attempt("llm", "restore", "a").refuses("nothing of a")
    world.attempt("llm", "restore", "a", "--version=1").refuses("version 1")
    sql(world.home / "data" / "history.db", "UPDATE contents SET data = x'00'")
    world.attempt("llm", "restore", "b", "--version=1").refuses("damaged")
    assert file.read_text() == "mine"


def test_no_backup_keeps_nothing(world):
    file = world.file("a", "one")
    world.bach("llm", "lock", "a", "--no-backup")
    file.write_text("two")
    world.bach("llm", "unlock")
    assert versions(world) == []
    assert list(world.project.iterdir()) == [file]


def test_a_file_too_large_for_history_can_still_be_locked_with_a_warning(world):
    os.truncate(world.file("a"), FILE_LIMIT + 1)
    assert "32 MiB" in world.bach("llm", "lock", "a").err
    assert (world.litter(), list(world.project.glob("*.bak"))) == (["a.lock.user"], [])
    assert versions(world) == []


def test_a_bak_that_bach_did_not_write_goes_into_history_before_it_is_replaced(world):
    world.file("a", "one")
    bak = world.file("a.bak", "the user's")
    warning = world.bach("llm", "write", "a", stdin="two").err
    assert bak.read_text() == "one"
    assert world.bach("llm", "write", "a", stdin="three").err == ""
    world.bach(*warning.partition(": bach ")[2].split())
    assert bak.read_text() == "the user's"


@pytest.mark.parametrize("kind", ["tracked", "tracked and deleted", "too large", "link"])
@posix
def test_a_bak_that_cannot_be_replaced_without_loss_is_left_alone(world, kind):
    world.file("a", "one")
    bak = world.file("a.bak", "the user's")
    world.git("init", "-q")
    if "tracked" in kind:
        world.git("add", "a.bak")
    if kind == "too large":
        os.truncate(bak, FILE_LIMIT + 1)
    if kind == "link":
        bak.symlink_to(bak.rename(world.root / "elsewhere"))
    if "deleted" in kind:
        bak.unlink()
    before = bak.exists() and (bak.lstat().st_ino, bak.read_bytes())
    assert "left alone" in world.bach("llm", "write", "a", stdin="two").err
    assert (bak.exists() and (bak.lstat().st_ino, bak.read_bytes())) == before
    world.bach("llm", "restore", "a")
    assert (world.project / "a").read_text() == "one"


def test_history_keeps_equal_content_once_and_stays_under_its_limits(world):
    history = History(str(world.root / "history.db"), clock := StillClock(), total_limit=2**20)
    contents = [random.Random(n).randbytes(100_000) for n in range(30)]
    with closing(history.database):
        history.pin("/pinned", b"for good", 0o600)
        for n in range(30):
            history.record(f"/copy{n}", FileState(contents[0], None), FOUND)
        assert history.database.rows("SELECT count(*) FROM contents") == [(2,)]
        for content in contents:
            history.record("/a", FileState(content, None), FOUND)
        kept = [history.content(version)[0] for version in history.versions("/a")]
        assert 5 < len(kept) <= 10
        assert kept == contents[-len(kept) :]
        clock.time += AGE_LIMIT_SECONDS + 1
        history.record("/a", FileState(contents[-1], None), FOUND)
        history.record("/a", FileState(b"a month later", None), FOUND)
        assert [history.content(version)[0] for version in history.versions("/a")] == [contents[-1], b"a month later"]
        assert history.content(*history.versions("/pinned"))[0] == b"for good"


def damage_history(world):
    world.bach("--startup")
    (world.home / "data" / "history.db").write_text("damaged" * 100)


def test_without_history_locks_and_writes_go_on_with_a_warning_and_no_bak_is_lost(world):
    damage_history(world)
    file = world.file("a", "one")
    warning = world.bach("llm", "lock", "a", "--partner=claude").err
    assert all(words in warning for words in ("history keeps no changes", "history.db", "doctor --fix"))
    world.attempt("llm", "lock", "a", "--partner=gemini", "--timeout=0").expect(1)
    file.write_text("two")
    assert "a.bak may be your own" in world.bach("llm", "write", "a", "--partner=claude", stdin="three").err
    world.attempt("llm", "write", "a", "--partner=claude", "--if-match", "0" * 64).refuses("since you read it")
    world.bach("llm", "unlock", "--partner=claude")
    assert (file.read_text(), (world.project / "a.bak").read_text(), world.litter()) == ("three", "one", [])


def test_without_history_hooks_still_lock_and_refuse_a_write_from_a_stale_read(world):
    damage_history(world)
    file = world.file("a", "one")
    claude, gemini = Hooked(world, "claude"), Hooked(world, "gemini", BACH_LOCK_WAIT_SECONDS=0)
    gemini.use("Read", "a")
    ((key, warning),) = claude.before("Edit", "a").items()
    assert (key, "history keeps no changes" in warning, "not guarded" in warning) == ("systemMessage", True, False)
    assert "locked by claude" in denial("gemini", gemini.before("Edit", "a"))
    file.write_text("two")
    claude.after("Edit", "a")
    assert "since you read it" in denial("gemini", gemini.before("Write", "a"))
    assert world.litter() == []
