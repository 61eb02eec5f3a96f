"""What `doctor --fix` saves of a damaged database."""

import random
import re
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from runtime.api import Partner
from runtime.config.settings import load_settings
from runtime.eventlog.database import Database, Schema
from runtime.eventlog.engine import Engine
from runtime.eventlog.reader import Filter
from runtime.eventlog.repair.rebuild import repair
from runtime.eventlog.repair.reconciling import reconcile_log
from runtime.eventlog.replay import replay_database
from runtime.eventlog.schema import SCHEMA
from runtime.partners.deliveries import Deliveries
from runtime.views.checkup import storage
from tests.agents.mcp.test_mcp import Server
from tests.eventlog.damage import PAGE, cut_off, everything, overwrite, page_with, root_of, send_mail
from tests.world import finish, posix, sql

FOREIGN = """
PRAGMA user_version = 7;
CREATE TABLE "odd ""name" (id INTEGER PRIMARY KEY, n, twice AS (n * 2), kept AS (n + 1) STORED, data BLOB);
INSERT INTO "odd ""name" VALUES (-5, -1, x''), (3, 1.5, randomblob(20000)), (9000000000000000000, 1 << 40, NULL);
ALTER TABLE "odd ""name" ADD COLUMN later TEXT DEFAULT 'däfault';
CREATE TABLE pairs (a, b, c, PRIMARY KEY (c, a)) WITHOUT ROWID;
WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 40)
INSERT INTO pairs SELECT i, hex(randomblob(i * 20)), 'ü' || i FROM n;
CREATE VIRTUAL TABLE search USING fts5(text);
INSERT INTO search VALUES ('a needle');
CREATE VIEW seen AS SELECT a FROM pairs;
CREATE TRIGGER counted AFTER INSERT ON pairs BEGIN INSERT INTO search VALUES ('fired'); END;
"""


def repaired(database):
    return repair(str(database), SCHEMA, reconcile_log)


def test_a_file_that_is_cut_off_keeps_every_message_that_is_still_in_it(world):
    send_mail(480)
    for number in range(480, 500):  # these alone, so that the file's last page is one of messages
        columns = "messages (direction, sender, recipient, body)"
        world.sql(f"INSERT INTO {columns} VALUES ('inbox', 'a', 'b', ?)", f"message {number} " + "x" * 300)
    before = everything(world.database)
    cut_off(world.database)
    readable = {int(number) + 1 for number in re.findall(rb"message (\d+) x{300}", world.database.read_bytes())}
    assert 480 < len(readable) < 500
    assert f"messages: saved {len(readable)} rows, and lost up to {500 - len(readable)}." in (
        world.bach("doctor", "--fix").out
    )
    assert everything(world.database) == before | {"messages": {m for m in before["messages"] if m[0] in readable}}
    assert "lost data before it was repaired" in world.bach("doctor").out
    world.bach("msg", "send", "gemini", "no id is used twice")
    assert world.sql("SELECT max(id) FROM messages") == [(501,)]


def test_the_rows_below_a_damaged_root_are_saved_and_deleted_ones_stay_deleted(world):
    send_mail(100)
    with closing(sqlite3.connect(world.database)) as connection:
        connection.executescript("PRAGMA secure_delete = OFF; DELETE FROM messages WHERE id BETWEEN 20 AND 70")
    before = everything(world.database)
    overwrite(world.database, root_of(world.database, "messages"))
    repaired(world.database)
    assert everything(world.database) == before


def test_the_tables_of_another_program_survive_whole(world):
    send_mail(1)
    with closing(sqlite3.connect(world.database)) as connection:
        connection.executescript(FOREIGN)
    before = everything(world.database)
    overwrite(world.database, root_of(world.database, "bach_coord_unread"))
    assert repaired(world.database).losses == []
    assert everything(world.database) == before
    assert world.sql("SELECT * FROM search('needle')") == [("a needle",)]
    assert world.sql("PRAGMA user_version") == [(7,)]
    assert world.sql("PRAGMA journal_mode") == [("wal",)]


def test_whichever_page_is_damaged_only_its_rows_are_lost_and_the_log_replays(world):
    send_mail(30)
    with Partner("claude") as me:
        for number in range(8):
            with me.lock(f"file{number}"):
                pass
    world.bach("llm", "lock", "held", "--partner=gemini")
    engine = Engine(load_settings())
    Deliveries(engine).hand_in("telegram", "1", "not sent yet")
    engine.database.close()
    before = everything(world.database)
    for page in range(1, world.database.stat().st_size // PAGE + 1):
        copy = Path(shutil.copy(world.database, world.root / f"{page}.copy"))
        overwrite(copy, page)
        losses = repaired(copy).losses
        after = everything(copy)
        replay_database(str(copy), Filter())
        assert after[""] == before[""], page
        assert {row[:6] for row in after["machine_states"]} == {row[:6] for row in before["machine_states"]}, page
        hurt = [
            table
            for table in ("messages", "deliveries", "partner_presence", "machine_events")
            if after[table] != before[table]
        ]
        assert len(hurt) <= 1, page
        for table in hurt:
            assert after[table] < before[table], page
            assert len(before[table] - after[table]) <= 12, page
            assert any(loss.startswith(table) for loss in losses), page


@pytest.mark.parametrize("table", ["_sqlite_migrations", "machine_states"])
def test_a_database_of_the_first_release_is_repaired_and_then_upgraded(world, table):
    first = Schema(SCHEMA.name, tuple(step for step in SCHEMA.steps if step.__name__.startswith("v1_")))
    with closing(Database(str(world.database), first)) as database:
        database.change("INSERT INTO messages (direction, sender, recipient, body) VALUES ('inbox', 'a', 'b', 'old')")
    overwrite(world.database, root_of(world.database, table))
    world.bach("doctor", "--fix")
    assert "old" in world.bach("msg", "ping", "--partner=b").out
    with closing(Database(str(world.root / "fresh"), SCHEMA)) as database:
        assert everything(world.database)[""] == set(database.rows("SELECT type, name, sql FROM sqlite_master"))


def test_random_damage_always_ends_in_a_database_that_works(world):
    send_mail(30)
    world.bach("llm", "lock", "held")
    sound, chance = world.database.read_bytes(), random.Random(5)
    for attempt in range(40):
        content = bytearray(sound)
        for _ in range(chance.choice([1, 5, 30])):
            at, size = chance.randrange(len(content) - 600), chance.choice([1, 8, 512])
            content[at : at + size] = chance.randbytes(size)
        copy = world.root / f"{attempt}.copy"
        copy.write_bytes(content[: len(content) - chance.choice([0, 0, 100, 9000])])
        repaired(copy)
        assert storage.damage_of(str(copy)) is None, attempt
        replay_database(str(copy), Filter())


def test_a_log_with_a_hole_is_exported_and_replayed_from_the_repair_on(world):
    world.bach("llm", "lock", "held", "--partner=claude")
    overwrite(world.database, root_of(world.database, "machine_events"))
    assert "Replay now begins after it" in world.bach("doctor", "--fix").out
    world.attempt("llm", "lock", "held", "--partner=gemini", "--timeout=0").refuses("locked by claude")
    world.bach("llm", "unlock", "held", "--partner=claude")
    world.bach("replay", world.file("log.jsonl", world.bach("log", "--json").out))


@posix
@pytest.mark.parametrize("table", ["machine_states", "machine_events", "sqlite_master"])
@pytest.mark.slow
def test_programs_that_have_the_file_open_keep_their_locks_and_their_mail(world, table):
    send_mail(1)
    program = world.python(
        """
        with Partner("claude") as me, me.lock("no/folder/so/no/lock/file"):
            me.send("codex", "before")
            print("held")
            input()
            me.send("codex", "after")
        """
    )
    assert program.stdout.readline() == "held\n"
    wait = "print('running', flush=True); input()"
    run = world.start("llm", "run", "f", "--partner=codex", "--", sys.executable, "-c", wait)
    assert run.stdout.readline() == "running\n"
    overwrite(world.database, 1 if table == "sqlite_master" else root_of(world.database, table))
    assert "is repaired" in world.bach("doctor", "--fix").out
    for path, holder in (("no/folder/so/no/lock/file", "claude"), ("f", "codex")):
        world.attempt("llm", "lock", path, "--partner=gemini", "--timeout=0").refuses(f"locked by {holder}")
    for process in (program, run):
        assert finish(process, "\n").expect(0).err == ""
    assert world.sql("SELECT body FROM messages WHERE recipient = 'codex'") == [("before",), ("after",)]
    assert world.litter() == []


@posix
def test_a_running_mcp_server_keeps_its_lock_and_does_not_get_read_mail_again(world):
    """What `user` has sent counts as unread again if it loses its time of reading."""
    server = Server(world, "some editor", "--partner=claude")
    server.call("lock", paths=["no/folder/so/no/lock/file"])
    world.bach("msg", "send", "claude", "already read", "--partner=user")
    assert "already read" in server.call("inbox")
    ((read_at,),) = world.sql("SELECT read_at FROM messages WHERE read_at IS NOT NULL")
    send_mail(30)
    overwrite(world.database, root_of(world.database, "messages"))
    assert "Nothing was lost" in world.bach("doctor", "--fix").out
    assert world.sql("SELECT read_at FROM messages WHERE recipient = 'claude'") == [(read_at,)]
    assert server.call("inbox") == "No unread messages."
    server.call("send", to="codex", text="after the repair")
    assert "after the repair" in world.bach("msg", "ping", "--partner=codex").out
    world.attempt("llm", "lock", "no/folder/so/no/lock/file", "--partner=codex", "--timeout=0").refuses("by claude")
    finish(server.process).expect(0)


def test_mail_that_is_sent_while_a_repair_runs_is_not_lost(world):
    send_mail(1)
    sender = world.python(
        """
        with Partner("claude") as me:
            sent = 0
            while not os.path.exists("stop"):
                me.send("codex", "one more")
                if (sent := sent + 1) == 1:
                    print("sending")
                time.sleep(0.002)
        print(sent)
        """
    )
    assert sender.stdout.readline() == "sending\n"
    for _ in range(5):
        assert repaired(world.database).losses == []
    world.file("stop")
    assert world.sql("SELECT count(*) FROM messages WHERE recipient = 'codex'") != [(0,)]
    sent = int(finish(sender).expect(0).out)
    assert world.sql("SELECT count(*) FROM messages WHERE recipient = 'codex'") == [(sent,)]


@pytest.fixture
def history(world):
    """Five versions of a file, and the content of its owner's own `.bak`."""
    world.file("notes", "first")
    world.file("notes.bak", "my own backup")
    with Partner("claude") as me:
        for number in range(4):
            me.write("notes", random.Random(number).randbytes(9000).hex())
    return world.database.with_name("history.db")


@pytest.mark.parametrize("name", ["bak_files", "contents", "sqlite_autoindex_contents_1", "sqlite_master"])
@pytest.mark.slow
def test_one_damaged_table_of_history_costs_no_version(world, history, name):
    before = everything(history)
    overwrite(history, 1 if name == "sqlite_master" else root_of(history, name))
    world.bach("doctor", "--fix")
    after = everything(history)
    assert (after["versions"], after["contents"]) == (before["versions"], before["contents"])
    ((pinned,),) = sql(history, "SELECT id FROM versions WHERE pinned")
    world.bach("llm", "restore", "notes.bak", "--version", pinned)
    assert (world.project / "notes.bak").read_text() == "my own backup"


def test_contents_whose_versions_are_lost_become_files(world, history):
    overwrite(history, root_of(history, "versions"))
    assert "Saved 6 contents without a file's name" in world.bach("doctor", "--fix").out
    assert {"first", "my own backup"} < {file.read_text() for file in history.parent.glob("*.contents/*")}


def test_a_damaged_content_is_named_and_backed_up_again(world, history):
    ((data,),) = sql(history, "SELECT data FROM contents ORDER BY rowid DESC LIMIT 1")
    overwrite(history, page_with(history, data[-40:]))
    assert "notes: the content of 1 version is lost" in world.bach("doctor", "--fix").out
    newest = (world.project / "notes").read_text()
    world.bach("llm", "write", "notes", stdin="a mistake")
    world.bach("llm", "restore", "notes")
    assert (world.project / "notes").read_text() == newest


@posix
def test_a_network_disk_gets_no_wal_and_a_warning(world, monkeypatch):
    """The table of mounts is made up: no test can mount NFS."""
    share, local = world.root / "share", world.root / "share2"

    def journal_of(path):
        with closing(Database(str(path), SCHEMA)) as database:
            return database.rows("PRAGMA journal_mode")[0][0]

    assert journal_of(share / "old.db") == "wal"
    mounts = [SimpleNamespace(mountpoint=str(share), fstype="nfs4"), *psutil.disk_partitions(all=True)]
    monkeypatch.setattr(psutil, "disk_partitions", lambda **_: mounts)
    assert (journal_of(share / "new.db"), journal_of(local / "new.db")) == ("delete", "wal")
    old, new = storage.network_disks([str(share / "old.db"), str(share / "new.db"), str(local / "new.db")])
    assert (old.verdict, new.verdict) == ("warning", "warning")
    assert "WAL" in old.detail
    assert "WAL" not in new.detail
