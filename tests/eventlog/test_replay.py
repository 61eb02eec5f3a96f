import json
import random
import re
import signal
import time

import pytest

from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from runtime.eventlog.event import Event, seal
from statemachines import lock
from statemachines.core import Edge, Machine, StateInfo
from tests.world import finish, posix, until

pytestmark = pytest.mark.slow


@pytest.fixture
def story(world):
    """Events 1 to 7: claude comes, locks a and unlocks it; gemini comes and locks b."""
    world.bach("llm", "lock", "a", "--partner=claude")
    world.bach("llm", "unlock", "--partner=claude")
    world.bach("llm", "lock", "sub/b", "--partner=gemini")
    return world


def tamper(world, statement, *values):
    world.log_is_sound = False
    world.sql("DROP TRIGGER IF EXISTS machine_events_no_update")
    world.sql("DROP TRIGGER IF EXISTS machine_events_no_delete")
    world.sql(statement, *values)


def replayed(world, *words):
    (replay,) = world.bach("replay", "--json", *words).json["replays"]
    return {(each["machine"], each["instance"]): (each["state"], each["context"]) for each in replay["states"]}


def stored(world):
    rows = world.sql("SELECT machine, instance, state, context FROM machine_states")
    return {(machine, instance): (state, json.loads(context)) for machine, instance, state, context in rows}


def ids(world, *words):
    return [json.loads(line)["id"] for line in world.bach("log", "--json", *words).out.splitlines()]


@pytest.mark.core
@pytest.mark.quick
def test_replay_rebuilds_the_stored_state_from_the_database_or_an_export(story):
    story.file("log.jsonl", story.bach("log", "--json").out)
    assert replayed(story) == replayed(story, "log.jsonl") == stored(story)
    assert len(stored(story)) == 4


def test_replay_stops_at_an_id_or_a_time(story):
    ((at,),) = story.sql("SELECT at FROM machine_events WHERE id = 3")
    for until_ in ("3", at):
        assert [state for state, _ in replayed(story, "--until", until_).values()] == ["locked", "online"]


def test_reading_the_log_changes_nothing(world):
    assert world.bach("log").out == "No events.\n"
    assert replayed(world) == {}
    assert not world.home.exists()
    world.bach("--startup")
    before = world.database.read_bytes()
    world.bach("log")
    world.bach("replay")
    assert world.database.read_bytes() == before


@pytest.mark.parametrize("column", Event._fields[1:])
def test_a_change_to_any_column_names_the_event(story, column):
    tamper(story, f"UPDATE machine_events SET {column} = 99 WHERE id IN (3, 6)")
    story.attempt("replay").refuses("Event 3 is altered")
    assert len(replayed(story, "--until", "2")) == 2
    assert ids(story) == [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("number", [1, 4, 7])
def test_a_missing_event_is_named_even_if_it_was_the_last(story, number):
    tamper(story, "DELETE FROM machine_events WHERE id = ?", number)
    story.attempt("replay").refuses(f"Event {number} is missing")
    story.file("log.jsonl", story.bach("log", "--json").out)
    story.attempt("replay", "log.jsonl").refuses(f"Event {number} is missing")


@pytest.mark.parametrize(
    "forged", [{"dest": "lost"}, {"guards": "{}"}, {"source": "locked", "trigger": "renewed", "guards": "{}"}]
)
def test_an_illegal_event_is_named_even_with_a_matching_hash(story, forged):
    before, event = (Event(*row) for row in story.sql("SELECT * FROM machine_events WHERE id >= 6"))
    event = event._replace(**forged)
    event = event._replace(hash=seal(before.hash, event[1:-1]))
    tamper(story, f"REPLACE INTO machine_events VALUES ({', '.join('?' * len(event))})", *event)
    story.attempt("replay").refuses("Event 7 is illegal")


def test_a_state_that_was_changed_without_an_event_is_found(story):
    tamper(story, "UPDATE machine_states SET state = 'free' WHERE state = 'locked'")
    story.attempt("replay").refuses("stored state", "event 7 leaves it locked")


def test_an_export_that_was_edited_or_cut_is_refused(story):
    lines = story.bach("log", "--json").out.splitlines(keepends=True)
    for content, words in (
        ([*lines[:4], lines[4].replace("gemini", "claude"), *lines[5:]], "Event 5 is altered"),
        (lines[:5], "line 5: Event 6 is missing"),
        (lines * 2, "line 8: a second export"),
        ([lines[0].replace('"format": 1', '"format": 2')], "newer bach"),
        (lines[1:], "Event 1 is missing"),
        ([*lines[:3], lines[2], *lines[3:]], "Event 3 is illegal"),
        ([*lines[:2], lines[2][:40]], "line 3"),
        (['{"some": "other file"}\n'], "line 1"),
        (["[1]\n"], "line 1"),
        ([], "no events"),
    ):
        story.file("log.jsonl", "".join(content))
        story.attempt("replay", "log.jsonl").refuses(words)


def test_an_export_survives_a_windows_editor(story):
    story.file("log.jsonl", "\ufeff" + story.bach("log", "--json").out.replace("\n", "\r\n") + "\r\n")
    assert replayed(story, "log.jsonl") == stored(story)
    story.file("log.jsonl", story.bach("log", "--json").out.encode("utf-16"))
    story.attempt("replay", "log.jsonl").refuses("line 1", "UTF-16")


def test_a_filtered_export_says_so_and_is_checked_for_legality(story):
    export = story.bach("log", "--json", "--partner", "gemini").out
    story.file("log.jsonl", export)
    assert "legality only" in story.bach("replay", "log.jsonl").out
    story.file("log.jsonl", export.replace('"dest": "locked"', '"dest": "lost"'))
    story.attempt("replay", "log.jsonl").refuses("Event 7 is illegal")


def test_events_of_an_earlier_table_replay_by_that_table(story):
    earlier = Machine(
        "lock",
        "",
        (StateInfo("free", ""), StateInfo("taken", "", final=True)),
        (Edge("free", "took", "taken"),),
        {"took": ""},
    )
    engine = Engine(load_settings())
    engine.fire(earlier, "old", "took", {})
    engine.database.close()
    assert replayed(story)["lock", "old"] == ("taken", {})
    out = story.attempt("replay", "--redecide").expect(3).out
    assert "the rules changed:\n  lock, took in free: was taken; today no such edge (1 x, first at event 8)" in out
    tamper(story, "UPDATE machine_events SET dest = 'lost' WHERE id = 3")
    story.attempt("replay", "--redecide").refuses("Event 3 is altered", "damaged")


def test_a_guard_that_decides_otherwise_today_is_a_change_of_the_rules(story):
    story.hand_lock("c", "ollama", age=400)
    story.bach("llm", "lock", "c")
    assert "the same way" in story.bach("replay", "--redecide").out
    later_version = """
        from runtime.cli import main
        from statemachines.lock import stale
        stale.__code__ = (lambda age, limit: age > 2 * limit).__code__
        sys.exit(main(["replay", "--redecide"]))
    """
    out = finish(story.python(later_version)).expect(3).out
    assert "rival_found in waiting: was waiting [stale]; today no guard passes" in out


@pytest.mark.parametrize(("path", "is_folder"), [("sub/b", False), ("sub", True)])
def test_two_holders_of_one_path_are_found_although_each_event_is_legal(story, path, is_folder):
    story.log_is_sound = False
    engine = Engine(load_settings())
    asked = {"partner": "codex", "path": str(story.project / path), "folder": is_folder, "token": "t", "under": []}
    engine.fire(lock.LOCK, "forged", "requested", asked)
    engine.fire(lock.LOCK, "forged", "looked", {"holders": [], "ahead": [], "process": None})
    engine.database.close()
    story.attempt("replay").refuses("Event 9 is illegal: codex was given", "while gemini held")


@pytest.mark.quick
def test_the_log_is_filtered_by_machine_partner_path_and_time(story):
    ((at,),) = story.sql("SELECT at FROM machine_events WHERE id = 4")
    assert ids(story, "--machine", "partner") == [1, 5]
    assert ids(story, "--partner=Gemini") == [5, 6, 7]
    assert ids(story, "--path", "./a") == [2, 3, 4]
    assert ids(story, "--path", "sub") == [6, 7]
    assert ids(story, "--path", "su") == []
    assert ids(story, "--since", at, "--until", "6") == [4, 5, 6]
    assert len(ids(story, "--since", "10m")) == 7
    story.attempt("log", "--since", "teatime").refuses("not a time", code=64)


@posix
def test_following_the_log_shows_events_as_they_happen(world):
    follower = world.start("log", "--follow", "--json", "--machine", "lock")
    world.bach("llm", "lock", "a")
    assert [json.loads(follower.stdout.readline())["dest"] for _ in range(2)] == ["waiting", "locked"]
    follower.send_signal(signal.SIGINT)
    finish(follower).expect(0)


@pytest.mark.by_chance
def test_replay_agrees_after_random_kills(world):
    script = """
        with Partner(sys.argv[1]) as me:
            print("ready")
            while True:
                with me.lock("a", "b", backup=False):
                    pass
    """
    chance = random.Random(2)
    workers = [world.python(script, f"p{n}") for n in range(3)]
    for _ in range(20):
        at = chance.randrange(3)
        assert workers[at].stdout.readline() == "ready\n", workers[at].stderr.read()
        time.sleep(chance.random() / 20)
        workers[at].kill()
        for line in finish(workers[at]).err.splitlines():  # whoever takes over from a killed worker is told so
            assert re.match(r"p\d died while it held [ab], so its work there may be half done", line)
        workers[at] = world.python(script, f"p{at}")
    until(lambda: len(world.steps("lock")) > 200)
    world.end()
    assert replayed(world) == stored(world)
    world.bach("llm", "lock", "a", "b", "--timeout", "5")
    assert world.sql("PRAGMA integrity_check") == [("ok",)]


def test_a_database_without_a_wal_is_read_after_its_writer_was_killed(world):
    world.bach("llm", "lock", "a")
    world.sql("PRAGMA journal_mode = DELETE")
    script = """
        import sqlite3
        connection = sqlite3.connect(sys.argv[1])
        connection.executescript("PRAGMA cache_size = 1; BEGIN; CREATE TABLE big AS SELECT zeroblob(1000000)")
        os._exit(0)
    """
    world.python(script, world.database).wait()
    assert world.database.with_name("bach.db-journal").stat().st_size
    assert "all legal, unaltered and complete" in world.bach("replay").out
