import sqlite3
import stat
from contextlib import closing

import pytest

from runtime.config.settings import load_settings
from runtime.eventlog.database import Database, Schema
from runtime.eventlog.engine import Engine
from runtime.eventlog.schema import SCHEMA
from runtime.system.errors import DatabaseUnavailable
from statemachines.partner import PARTNER
from tests.world import BACH, bound_by_permissions, finish, linux, posix, unshared


@pytest.mark.slow
def test_many_first_commands_on_an_empty_home_all_succeed(world):
    commands = [world.start("llm", "lock", f"file{n}", "--partner", f"p{n}") for n in range(16)]
    commands += [world.start("--startup", "--partner=claude", "--json") for _ in range(8)]
    readers = [world.start(*words) for words in (["log"], ["replay"], ["torch", "status"], ["partner", "list"])]
    results = [finish(process).expect(0) for process in commands + readers]
    assert len(world.litter()) == 16
    assert len({result.json["partner"] for result in results[16:24]}) == 8


@posix
def test_the_home_is_private(world):
    world.bach("llm", "write", "a", stdin="text")
    for path in (world.home, world.database, world.home / "data" / "history.db"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_an_event_and_its_state_change_stand_or_fall_together(world):
    world.bach("partner", "list")
    world.sql("CREATE TRIGGER jam BEFORE INSERT ON machine_states BEGIN SELECT RAISE(ABORT, 'jammed'); END")
    engine = Engine(load_settings())
    with closing(engine.database), pytest.raises(DatabaseUnavailable, match="jammed"):
        engine.fire(PARTNER, "claude", "named", {})
    assert world.sql("SELECT count(*) FROM machine_events") == [(0,)]


@pytest.mark.parametrize("statement", ["UPDATE machine_events SET dest = 'x'", "DELETE FROM machine_events"])
def test_the_log_is_append_only(world, statement):
    world.bach("--startup")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        world.sql(statement)


def v2_add_a_table(database):
    database.table("later").create({"id": int})


def v2_fail_half_way(database):
    database.table("later").create({"id": int})
    database.execute("SELECT nonsense")


def test_a_later_version_migrates_the_database_and_this_one_then_refuses_it(world):
    world.bach("llm", "lock", "a")
    with closing(Database(str(world.database), Schema(SCHEMA.name, (*SCHEMA.steps, v2_add_a_table)))) as later:
        assert later.rows("SELECT (SELECT count(*) FROM later), count(*) FROM machine_events") == [(0, 3)]
    world.log_is_sound = False
    for command in (["llm", "lock", "b"], ["log"], ["replay"], ["bridge", "run"]):
        world.attempt(*command).refuses("newer bach", "Upgrade")
    assert world.sql("SELECT count(*) FROM machine_events") == [(3,)]


def test_a_migration_that_fails_changes_nothing(world):
    world.bach("--startup")
    with pytest.raises(DatabaseUnavailable):
        Database(str(world.database), Schema(SCHEMA.name, (*SCHEMA.steps, v2_fail_half_way))).rows("SELECT 1")
    assert world.sql("SELECT name FROM sqlite_master WHERE name = 'later'") == []
    world.bach("llm", "lock", "a")


@pytest.mark.parametrize("command", [["llm", "lock", "a"], ["--startup"], ["log"], ["replay"], ["bridge", "run"]])
def test_a_damaged_database_is_named_and_kept(world, command):
    world.log_is_sound = False
    world.database.parent.mkdir(parents=True)
    world.database.write_bytes(b"not a database" * 100)
    world.attempt(*command).refuses("bach.db", "damaged")
    assert world.database.read_bytes() == b"not a database" * 100
    assert world.litter() == list(world.temp.iterdir()) == []


@pytest.mark.parametrize("command", [["llm", "lock", "a"], ["bridge", "run"]])
@posix
def test_a_read_only_database_is_refused(world, command):
    world.bach("--startup")
    world.database.chmod(0o400)
    world.attempt(*command, prefix=bound_by_permissions()).refuses("bach.db", "writable")
    assert world.litter() == list(world.temp.iterdir()) == []


def test_a_home_that_cannot_be_made_is_refused(world):
    world.attempt("llm", "lock", "a", BACH_HOME=world.file("a-file") / "home").refuses("Cannot create")


def on_a_small_disk(world, script, size="1m"):
    """Runs a shell script in which $DISK is a file system of this size, and `fill` leaves no room on it."""
    namespace = unshared("-rm")
    (disk := world.root / "disk").mkdir()
    prelude = """
        mount -t tmpfs -o size="$SIZE" none "$DISK" || exit 99
        bach() { "$PYTHON" -P -c "$MAIN" "$@"; }
        fill() { cat /dev/zero > "$DISK/filler" 2>/dev/null; }
    """
    return world.run([*namespace, "sh", "-c", prelude + script], DISK=disk, SIZE=size, PYTHON=BACH[0], MAIN=BACH[-1])


@linux
def test_a_full_disk_under_the_home_fails_the_lock_and_leaves_none(world):
    script = """
        export BACH_HOME="$DISK/home"
        bach --startup > /dev/null; fill
        bach llm lock a; echo "full: $?"; ls -A
        rm "$DISK/filler"; bach llm lock a --partner other --timeout 0 > /dev/null; echo "freed: $?"
    """
    result = on_a_small_disk(world, script).refuses("space", code=0)
    assert result.out == "full: 1\nfreed: 0\n"


@pytest.mark.parametrize("room", [0, 16])
@linux
def test_a_full_disk_under_the_project_leaves_the_file_whole_and_unlocked(world, room):
    script = f"""
        cd "$DISK"; echo old > a; head -c {room}k /dev/zero > room; fill; rm room
        head -c 100k /dev/zero | bach llm write a; echo "full: $?"; cat a; ls -A | grep -v bak
    """
    result = on_a_small_disk(world, script).refuses("No space left", "Free some", code=0)
    assert result.out == "full: 1\nold\na\nfiller\n"
    assert world.steps("lock")[-1][1] == "free"
