"""What pruning drops besides events, what it must keep, and how the space comes back."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from runtime.config.settings import load_settings
from runtime.eventlog import pruning, shrinking, tables
from runtime.eventlog.reader import Filter
from runtime.eventlog.replay import replay_database, replay_file
from runtime.eventlog.tail import LogTail
from runtime.system.errors import BachError
from runtime.views.checkup import home_size
from runtime.workspace import housekeeping
from runtime.workspace.dependents import StoredDependents
from runtime.workspace.workspace import Workspace
from statemachines.lock import LOCK
from tests.benchmarks.working_day import InProcessAgent
from tests.bridge.stations import Station, hears
from tests.changes.project import commit_all
from tests.eventlog.test_database import on_a_small_disk
from tests.world import backdate, finish, linux, sql

RELEASED = Path(__file__).parents[1] / "released" / "0.1"


@pytest.fixture
def workspace(world):
    with closing(Workspace.open(load_settings())) as workspace:
        yield workspace


def prune(workspace):
    return housekeeping.prune(workspace, Filter(), dry_run=False, progress=lambda *_: None)


def lock_and_release(workspace, names):
    """Three events for each name."""
    with workspace.engine.database:
        for name in names:
            path = f"/project/{name}"
            asked = {"partner": "a", "path": path, "folder": False, "token": path, "process": None, "under": []}
            looked = {"holders": [], "ahead": [], "cycle": [], "waited": 0, "limit": 60}
            for trigger, facts in (("requested", asked), ("looked", looked), ("released", {})):
                workspace.engine.fire(LOCK, f"a:{path}", trigger, facts, partner="a", path=path)


def let_days_pass(world, days):
    world.sql("UPDATE machine_states SET beat = beat - ?", days * 86400)


def instances(world):
    return dict(world.sql("SELECT machine, count(*) FROM machine_states GROUP BY machine"))


@pytest.mark.core
def test_finished_instances_go_with_their_events_and_the_file_shrinks(world, workspace):
    lock_and_release(workspace, ["first"])
    prune(workspace)
    empty = world.database.stat().st_size
    lock_and_release(workspace, range(1500))
    cleanup = prune(workspace)
    assert (cleanup.pruned.event_count, cleanup.pruned.instance_count) == (4500, 1500)
    assert cleanup.freed_bytes > 1_000_000
    assert world.database.stat().st_size <= empty + 8192
    assert world.sql("SELECT * FROM machine_states") == world.sql("SELECT * FROM machine_checkpoint") == []
    lock_and_release(workspace, [7])
    assert replay_database(str(world.database), Filter()).events == 3


def test_an_instance_that_is_used_again_during_a_step_stays(world, workspace, monkeypatch):
    lock_and_release(workspace, "ab")
    seal, again = pruning.seal_checkpoint, ["a"]

    def seal_while_an_agent_locks(*arguments):
        lock_and_release(workspace, again)
        again.clear()
        return seal(*arguments)

    monkeypatch.setattr(pruning, "seal_checkpoint", seal_while_an_agent_locks)
    assert prune(workspace).pruned.instance_count == 1
    assert world.sql("SELECT instance, event FROM machine_states") == [("a:/project/a", 9)]


def test_an_altered_state_is_not_dropped_so_replay_still_finds_it(world, workspace):
    lock_and_release(workspace, "a")
    world.log_is_sound = False
    world.sql("UPDATE machine_states SET context = '{}'")
    assert prune(workspace).pruned.instance_count == 0
    with pytest.raises(BachError, match="altered"):
        replay_database(str(world.database), Filter())


def test_an_export_that_has_followed_the_log_through_a_pruning_replays(world, workspace):
    tail, lines = LogTail(str(world.database), Filter(), redact=False, is_following=True), []
    for _ in range(2):
        lock_and_release(workspace, "a")
        lines += tail.new_export_lines()
        prune(workspace)
    assert replay_file(str(world.file("log.jsonl", "\n".join(lines))), Filter()).events == 6


def test_only_one_process_prunes_at_a_time(workspace):
    lock_and_release(workspace, "a")
    refusals = []

    def prune_again(*_):
        with pytest.raises(BachError, match="Another process is pruning") as refusal:
            prune(workspace)
        refusals.append(refusal)

    pruning.prune(workspace.engine.database, Filter(), StoredDependents(workspace), False, prune_again)
    assert refusals


def test_a_database_of_release_0_1_is_rewritten_once_it_is_small_enough(world, workspace, monkeypatch):
    world.database.parent.mkdir(parents=True)
    with closing(sqlite3.connect(world.database)) as connection:
        connection.executescript((RELEASED / "bach.sql").read_text("utf-8"))
    monkeypatch.setattr(tables, "MOST_EVENTS_TO_INDEX", 10)
    monkeypatch.setattr(shrinking, "REWRITE_SECONDS", 60)
    lock_and_release(workspace, range(1500))
    indexes = "SELECT count(*) FROM sqlite_master WHERE name LIKE 'events_of_%'"
    assert world.sql(indexes) == [(0,)]
    mail = world.sql("SELECT * FROM messages")
    for limit, words in (("REWRITE_BYTES", "Prune more for that"), ("REWRITE_SECONDS", "kept agents waiting")):
        with monkeypatch.context() as patch:
            patch.setattr(shrinking, limit, 0)
            cleanup = prune(workspace)
        assert cleanup.reusable_bytes > 1_000_000
        assert words in cleanup.why_not_freed
    cleanup = prune(workspace)
    assert (cleanup.reusable_bytes, cleanup.why_not_freed, cleanup.freed_bytes > 1_000_000) == (0, None, True)
    assert (world.sql("PRAGMA auto_vacuum"), world.sql(indexes)) == ([(2,)], [(3,)])
    assert world.sql("SELECT * FROM messages") == mail != []


def test_a_database_of_bach_is_not_rewritten_and_keeps_its_sessions(world, workspace):
    world.database.parent.mkdir(parents=True)
    world.sql("CREATE TABLE tasks (title TEXT)")
    lock_and_release(workspace, range(100))
    world.sql("INSERT INTO partner_presence (partner_name, clocked_out) VALUES ('ollama', '2001-01-01T00:00:00')")
    assert "BACH's" in prune(workspace).why_not_freed
    assert (world.sql("PRAGMA auto_vacuum"), len(world.sql("SELECT * FROM partner_presence"))) == ([(0,)], 1)


def test_sessions_stay_in_a_shared_database_even_if_bach_has_made_it(world, monkeypatch):
    monkeypatch.setenv("BACH_DB", str(shared := world.root / "shared.db"))
    with closing(Workspace.open(load_settings())) as workspace:
        lock_and_release(workspace, "a")
        sql(shared, "INSERT INTO partner_presence (partner_name, clocked_out) VALUES ('ollama', '2001-01-01T00:00:00')")
        prune(workspace)
    assert sql(shared, "SELECT partner_name FROM partner_presence") == [("ollama",)]


@pytest.mark.slow
def test_changes_can_be_listed_blamed_explained_and_undone_after_their_events_have_gone(world, workspace):
    file = world.file("a.py", "one\ntwo\n")
    world.git("init", "-q")
    commit_all(world)
    author, other = InProcessAgent(world), InProcessAgent(world)
    author.edit("a.py")
    edited = file.read_text()
    assert not other.tool("Bash", {"command": "git reset --hard"})
    other.tool("Bash", {"command": "./clean"}, lambda: world.git("checkout", "a.py"))
    ((wipe,),) = world.sql("SELECT event FROM machine_states WHERE machine = 'collision' AND state = 'reported'")
    author.leave()
    other.leave()
    before = [world.bach(*words).out for words in (["changes", "claude"], ["blame", "a.py"])]
    prune(workspace)
    assert world.sql("SELECT * FROM machine_events") == []
    assert instances(world) == {"collision": 2, "conversation": 2, "partner": 2}
    assert f"bach undo --wipe {wipe}" in world.bach("why", "a.py").out
    assert [world.bach(*words).out for words in (["changes", "claude"], ["blame", "a.py"])] == before
    assert "claude is offline" in world.bach("why", "claude").out
    assert "as far back as the log goes" in world.bach("why", "daemon").out
    world.bach("timeline", "--output", world.root / "timeline.html")
    world.bach("doctor")
    world.bach("undo", "--wipe", wipe)
    assert file.read_text() == edited
    world.bach("undo", "claude")
    assert file.read_text() == "one\ntwo\n"


@pytest.mark.slow
def test_an_ended_conversation_stays_for_30_days_and_while_it_has_changes_or_unread_mail(world, workspace):
    world.file("a.py", "one\n")
    agents = [InProcessAgent(world) for _ in range(3)]
    agents[0].edit("a.py")
    world.bach("msg", "send", "claude-2", "for when you are back", "--partner=gemini")
    world.bach("--shutdown", "--partner=gemini")
    for agent in agents:
        agent.leave()
    partners = "SELECT json_extract(context, '$.partner') FROM machine_states WHERE machine = 'conversation' ORDER BY 1"
    let_days_pass(world, 29)
    prune(workspace)
    assert len(world.sql(partners)) == 3
    let_days_pass(world, 2)
    world.sql("UPDATE partner_presence SET clocked_out = '2001-01-01T00:00:00'")
    prune(workspace)
    assert world.sql(partners) == [("claude",), ("claude-2",)]
    assert world.sql("SELECT partner_name FROM partner_presence") == [("claude",)]
    assert "for when you are back" in world.bach("msg", "ping", "--partner=claude-2").out


KILLED_AT_ITS_SECOND_COMMIT = """
    from runtime.cli import main
    from runtime.eventlog import database, pruning

    pruning.MOST_EVENTS_A_STEP, commits, change = 200, [], database.Database.change

    def change_or_die(self, sql, values=()):
        if sql == "COMMIT":
            if commits:
                os._exit(9)
            commits.append(sql)
        return change(self, sql, values)

    database.Database.change = change_or_die
    sys.argv[1:] = ["log", "prune", "--until", "0s"]
    sys.exit(main())
"""


@pytest.mark.slow
def test_a_pruning_that_is_killed_in_a_step_leaves_a_sound_log_and_the_next_goes_on(world, workspace):
    lock_and_release(workspace, range(250))
    events_left = []
    while finish(world.python(KILLED_AT_ITS_SECOND_COMMIT)).code == 9:
        events_left.append(replay_database(str(world.database), Filter()).events)
        assert world.sql("PRAGMA integrity_check") == [("ok",)]
    assert events_left[:4] == [550, 350, 150, 0]
    assert (instances(world), world.sql("PRAGMA freelist_count")) == ({}, [(0,)])


@pytest.mark.slow
def test_no_hook_fails_while_everything_is_pruned_again_and_again(world, workspace):
    lock_and_release(workspace, range(1000))
    world.file("a.py", "line\n" * 10)
    agent = InProcessAgent(world)
    script = """
        from runtime.cli import main
        sys.argv[1:] = ["log", "prune", "--until", "0s"]
        sys.exit(max(main() for _ in range(8)))
    """
    pruner, edits = world.python(script), 0
    while pruner.poll() is None:
        agent.edit("a.py")
        edits += 1
        time.sleep(0.02)
    assert finish(pruner).expect(0).out.count("Pruned") > 1
    agent.leave()
    assert len(world.bach("changes", "claude", "--json").json["changes"]) == edits


@pytest.mark.slow
def test_a_daemon_works_on_while_its_database_is_pruned_and_rewritten(world, workspace, telegram, monkeypatch):
    lock_and_release(workspace, range(300))
    workspace.close()
    with closing(sqlite3.connect(world.database)) as connection:
        connection.executescript("PRAGMA auto_vacuum = NONE; VACUUM")  # as release 0.1 has made it
    station = Station(world, telegram)
    daemon = station.start()
    monkeypatch.setattr(shrinking, "REWRITE_SECONDS", 60)
    assert prune(workspace).why_not_freed is None
    assert world.sql("PRAGMA auto_vacuum") == [(2,)]
    station.bach("msg", "send", "telegram", "after the pruning", "--partner=claude")
    assert hears(telegram, "after the pruning") == "[claude] after the pruning"
    station.ask("--stop").expect(0)
    assert daemon.wait() == 0


@linux
@pytest.mark.slow
def test_pruning_makes_room_on_a_nearly_full_disk_and_changes_nothing_on_a_full_one(world, workspace):
    lock_and_release(workspace, range(1000))
    workspace.close()
    script = f"""
        export BACH_HOME="$DISK/home"; cp -r {world.home} "$BACH_HOME"
        head -c 400k /dev/zero > "$DISK/room"; fill
        bach log prune --until 0s; echo "full: $?"
        rm "$DISK/room"
        bach log prune --until 0s --json; bach replay > /dev/null; echo "replay: $?"
    """
    failed, *pruned, replayed = on_a_small_disk(world, script, "4m").refuses("space", code=0).out.splitlines()
    pruned = json.loads("".join(pruned))
    assert (failed, replayed, pruned["pruned"]) == ("full: 1", "replay: 0", 3000)
    assert pruned["freed_bytes"] > 1_000_000


IDLE_SERVER = """
    from runtime.agents.hooks.server.calls import Calls
    from runtime.agents.hooks.server.driver import HookServer
    from runtime.config.settings import load_settings
    from runtime.eventlog.engine import Engine
    from runtime.service.trigger_queue import TriggerQueue

    Calls.idle_for = lambda _: 0.06
    server = HookServer(Engine(load_settings()), sys.argv[1], TriggerQueue())
    while server.journal.state.name != "serving":
        server.step()
    for _ in range(2):
        server.step()
    if process := server._pruning._process:
        process.wait()
"""


@pytest.mark.slow
def test_an_idle_hook_server_prunes_by_age_once_a_day_if_that_is_set(world, workspace):
    def prunings_after_a_run(**env):
        env |= {"BACH_HOOK_SERVER": "true", "BACH_HOOK_SERVER_SECONDS": 0.1}
        finish(world.python(IDLE_SERVER, world.temp, **env)).expect(0)
        return world.steps("hook_server").count(("looked", "serving"))

    workspace.engine.clock.now = lambda: time.time() - 2 * 86400
    lock_and_release(workspace, "a")
    workspace.engine.clock.now = time.time
    lock_and_release(workspace, "b")
    assert (prunings_after_a_run(), len(world.steps("lock"))) == (0, 6)
    assert (prunings_after_a_run(BACH_PRUNE_AFTER_DAYS=1), len(world.steps("lock"))) == (1, 3)
    assert prunings_after_a_run(BACH_PRUNE_AFTER_DAYS=1) == 1
    report = world.database.with_name("last-pruning")
    backdate(report, 86400)
    world.log_is_sound = False
    world.sql("UPDATE machine_prunings SET hash = 'altered'")
    assert prunings_after_a_run(BACH_PRUNE_AFTER_DAYS=1) == 2
    assert "was altered" in report.read_text()


def test_doctor_says_what_takes_the_room_and_what_to_run(world, workspace, monkeypatch):
    def findings(**settings):
        other = workspace.for_run(workspace.settings._replace(**settings), "run")
        return [(each.verdict, f"{each.detail} {each.remedy}") for each in home_size.home_size(other)]

    lock_and_release(workspace, range(500))
    assert [verdict for verdict, _ in findings()] == ["ok"]
    assert "has no effect" in findings(prune_after_days=30, hook_server=False)[-1][1]
    world.database.with_name("last-pruning").write_text("The disk is full.")
    assert "The disk is full." in findings(prune_after_days=30, hook_server=True)[-1][1]
    monkeypatch.setattr(home_size, "LARGE_BYTES", 600_000)
    ((verdict, words),) = findings()
    assert (verdict, "1,500 events" in words, "bach log prune --until 30d" in words) == ("warning", True, True)
    prune(workspace)
    copy = world.database.with_name("bach.db.damaged-1")
    copy.write_bytes(bytes(700_000))
    ((verdict, words),) = findings()
    assert (verdict, f"{copy} takes 0.7 MB" in words) == ("warning", True)
