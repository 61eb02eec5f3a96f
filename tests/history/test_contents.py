"""How contents are stored: as deltas, in short chains, in a file that stays small, and after damage."""

import sqlite3
import tracemalloc
from contextlib import closing

import pytest

from runtime.eventlog.database import WAL_LIMIT, Database
from runtime.eventlog.schema import SCHEMA
from runtime.history.contents import CACHE_BYTES, CHAIN_LENGTH, Contents, sha256
from runtime.history.deltas import ZLIB_REACH, pack_delta, unpack
from runtime.history.file_state import FILE_LIMIT
from runtime.history.origin import Certainty, Origin, Via
from runtime.history.repair import reconcile_history
from runtime.history.versions import History
from runtime.system.errors import BachError
from tests.eventlog.damage import overwrite, page_with
from tests.history.stored import StillClock, bytes_on_disk, count, edits, keep, kept, noise, record_as_a_hook
from tests.world import ROOT, finish, linux, sql


@pytest.fixture
def database(world):
    return world.database.with_name("history.db")


@pytest.fixture
def history(database):
    history = History(str(database), StillClock())
    with closing(history.database):
        yield history


def reopened(history):
    """Without what it remembers of the contents."""
    history.database.close()
    return History(history.database.path, StillClock())


@pytest.mark.parametrize("size", [600, ZLIB_REACH, 2**21, pytest.param(FILE_LIMIT, marks=pytest.mark.slow)])
def test_a_delta_is_small_wherever_the_changes_are(size):
    base = noise(size - 5)
    content = b"new" + base[: size // 2] + base[size // 2 + 9 :] + b"end"
    delta = pack_delta(content, base)
    assert len(delta) < 50 + size / 100
    assert unpack(delta, base) == content


def test_contents_of_any_size_can_follow_each_other(history):
    large = noise(9 * 2**20)
    contents = [b"", large[:600], large[:40_000], large[:20_000], None, large[:20_001], large, large[9:], b"x", b""]
    keep(history, "/a", *contents)
    assert kept(reopened(history), "/a") == contents


@pytest.mark.slow
def test_small_edits_of_a_large_file_take_little_space_although_hooks_never_close_the_database(world, database):
    contents = list(edits(noise(2 * 10**6), 26))
    for content in contents:
        record_as_a_hook(world, database, world.file("a", content))
    assert bytes_on_disk(database) < 10 * 10**6
    assert kept(History(str(database), StillClock()), str(world.project / "a")) == contents


def test_a_small_file_gets_deltas_without_loading_zstandard(world, database):
    for content in edits(noise(ZLIB_REACH), 2):
        assert "zstandard" not in record_as_a_hook(world, database, world.file("a", content))
    assert sql(database, "SELECT count(base) FROM contents") == [(1,)]


def test_chains_are_short_and_reading_in_order_unpacks_each_content_once_in_bounded_memory(history):
    original, versions = noise(500_000), 2 * CHAIN_LENGTH + 30
    with history.database:
        for content in edits(original, versions):
            keep(history, "/a", content)
    history = reopened(history)
    records, contents = history.records("/a"), Contents(history.database)
    assert max(len(contents.chain(record.sha256)) for record in records) == CHAIN_LENGTH
    assert count(history, "contents WHERE base IS NULL") == 1
    statements = []
    history.database.change("SELECT 1").connection.set_trace_callback(statements.append)
    tracemalloc.start()
    try:
        for record, content in zip(records, edits(original, versions), strict=True):
            assert history.state(record).content == content
        assert tracemalloc.get_traced_memory()[1] < 1.5 * CACHE_BYTES
    finally:
        tracemalloc.stop()
    assert versions <= sum("FROM contents" in statement for statement in statements) <= versions + 3


def test_a_base_that_expires_between_packing_and_adding_is_not_relied_on(history):
    first, second = edits(noise(5000), 2)
    keep(history, "/a", first)
    contents = Contents(history.database)
    packed = contents.pack(second, sha256(second), sha256(first))
    assert packed.base
    with history.database:
        history.database.change("DELETE FROM versions")
        contents.release(sha256(first))
        contents.add(second, sha256(second), packed)
    assert Contents(history.database).read(sha256(second)) == second


@pytest.mark.parametrize("size", [5000, 50_000])
@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM contents WHERE base IS NULL",
        "UPDATE contents SET base = sha256",
        "UPDATE contents SET data = NULL",
        "UPDATE contents SET data = substr(data, 1, 12) WHERE base NOT NULL",
        "UPDATE contents SET base = (SELECT sha256 FROM contents WHERE base IS NULL) WHERE base NOT NULL",
    ],
)
def test_a_damaged_chain_gives_an_error_and_later_versions_are_whole(history, database, damage, size):
    *earlier, later = edits(noise(size), 4)
    keep(history, "/a", *earlier)
    sql(database, damage)
    history = reopened(history)
    with pytest.raises(BachError, match="damaged or gone"):
        history.state(history.newest("/a"))
    keep(history, "/a", later)
    assert reopened(history).state(history.newest("/a")).content == later


@linux  # its paths are Linux's
def test_a_history_of_the_first_release_is_repaired_and_upgraded_whole(history, database):
    database.parent.mkdir(parents=True)
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.executescript((ROOT / "tests/released/0.1/history.sql").read_text("utf-8"))
        assert reconcile_history(connection, str(database), f"{database}.kept") == []
    assert kept(history, "/srv/project/PLAN.md") == [b"one\n", b"two\n"]
    assert kept(history, "/srv/project/notes") == [b"text"]
    assert count(history, "usage") == 2


def test_repair_drops_what_was_based_on_a_lost_content_and_doubts_the_author_after_the_gap(world, history, database):
    world.bach("--startup")
    lost = list(edits(noise(50_000), 3))
    keep(history, "/a", b"first", *lost, b"last", origin=Origin("claude", "write", Via.WRITE, Certainty.CERTAIN))
    others = list(edits(noise(50_000, seed=1), 3))
    keep(history, "/b", *others)
    with history.database:  # as expiry leaves it: a base without a version
        history.database.change("DELETE FROM versions WHERE id = ?", (history.records("/b")[0].id,))
    history.database.close()
    overwrite(database, page_with(database, lost[0][25_000:25_020]))
    report = world.bach("doctor", "--fix").out
    assert "a: the content of 3 versions is lost" in report
    assert "without a file's name" not in report
    history = reopened(history)
    assert (kept(history, "/a"), kept(history, "/b")) == ([b"first", b"last"], others[1:])
    assert [(each.partner, each.candidates) for each in history.versions("/a")] == [("claude", ()), (None, ("claude",))]
    assert history.database.rows("SELECT bytes > 50000 FROM usage ORDER BY path") == [(0,), (1,)]


def test_repair_writes_out_deltas_whose_versions_are_lost(history, database):
    contents = list(edits(noise(50_000), 3))
    keep(history, "/a", *contents)
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.execute("DELETE FROM versions")
        reconcile_history(connection, str(database), f"{database}.kept")
    assert {file.read_bytes() for file in database.parent.glob("*.contents/*")} == set(contents)
    assert count(history, "contents") == count(history, "usage") == 0


def test_the_wal_of_bach_db_stays_small_although_no_process_closes_it(world):
    world.bach("--startup")
    for _ in range(5):
        sender = "me = Partner('claude'); me.send('gemini', 'x' * 10**6); me.send('gemini', 'y' * 10**6); os._exit(0)"
        finish(world.python(sender)).expect(0)
    assert world.database.with_name("bach.db-wal").stat().st_size <= WAL_LIMIT
    assert world.sql("SELECT count(*) FROM messages") == [(10,)]


def test_a_reader_puts_off_the_truncation_of_the_wal_and_holds_up_no_commit(world):
    wal = world.database.with_name("bach.db-wal")
    with closing(Database(str(world.database), SCHEMA, busy_seconds=3600)) as database:
        database.change("CREATE TABLE ballast (data)")
        with closing(sqlite3.connect(world.database)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM ballast").fetchall()
            with database:
                database.change("INSERT INTO ballast VALUES (zeroblob(?))", (WAL_LIMIT,))
            assert wal.stat().st_size > WAL_LIMIT
        with database:
            database.change("INSERT INTO ballast VALUES (1)")
        assert wal.stat().st_size == 0
