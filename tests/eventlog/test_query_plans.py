"""No everyday query reads all of a table that grows with use. SQLite's plans tell that at any size."""

import re
import sqlite3
from contextlib import closing

import pytest

from runtime.cli import main
from runtime.eventlog import reader
from runtime.eventlog.reader import Filter, reading
from statemachines.catalog import MACHINES
from tests.benchmarks.past_days import multiply
from tests.benchmarks.working_day import file_names, work_a_day

pytestmark = pytest.mark.slow

GROWING = "machine_events|machine_states|machine_checkpoint|messages|message_routes|partner_presence|deliveries"
GROWING += "|receipts|agent_sights|known_files|versions|earlier|contents|commands|head_moves"
INDEXES_OF_FEW_ROWS = "bach_coord_online|bach_coord_unread|versions_unclear"
FILE = file_names(0)[0]


@pytest.fixture
def statements(monkeypatch):
    """Those that this process runs, with their values filled in, each with its database."""
    seen, connect = set(), sqlite3.connect

    def connect_and_trace(path, *arguments, **options):
        connection = connect(path, *arguments, **options)
        name = "history.db" if "history.db" in str(path) else "bach.db"
        connection.set_trace_callback(lambda statement: seen.add((name, statement)))
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect_and_trace)
    return seen


def reads_too_much(statement, step):
    if re.match(rf"SCAN ({GROWING})\b", step) and not re.search(INDEXES_OF_FEW_ROWS, step):
        return not re.search(r"ORDER BY id DESC LIMIT \d", statement)  # that stops when it has enough
    if "versions" in step and "(path>? AND path<?)" in step:
        return FILE not in statement  # all of a checkout is most of history
    if "(rowid>? AND rowid<?)" in step:
        return bool(re.search("path =|partner =", statement))
    named = re.search(r"FROM machine_states .*machine = '(\w+)'", statement)
    if named and "machine_states" in step and "instance=?" not in step:
        machine = MACHINES[named[1]]
        reads_finished = any(machine.is_finished_in(state) for state in re.findall(r"'(\w+)'", statement))
        # The names of partners are used again, and so do not add up.
        return machine.name != "partner" and ("(machine=?)" in step or ("state=?" in step and reads_finished))
    return False


def costly_among(world, statements):
    costly = set()
    for name in ("bach.db", "history.db"):
        with closing(sqlite3.connect(world.database.with_name(name))) as connection:
            for statement in [text for database, text in statements if database == name]:
                if statement.lstrip().upper().startswith(("SELECT", "UPDATE", "DELETE", "WITH")):
                    steps = [row[3] for row in connection.execute(f"EXPLAIN QUERY PLAN {statement}")]
                    costly |= {(step, statement[-300:]) for step in steps if reads_too_much(statement, step)}
    return costly


def test_hooks_and_everyday_commands_use_indexes(world, statements, monkeypatch):
    world.bach("llm", "write", "setting-up", stdin="both databases")
    world.bach("--shutdown")
    work_a_day(world, 100)
    monkeypatch.setattr(reader, "PAGE", 10)
    monkeypatch.setattr("gc.freeze", lambda: None)
    for command in (
        "status",
        "changes",
        "changes claude",
        "changes --since 1h",
        f"changes --path {FILE}",
        f"blame {FILE}",
        f"why {FILE}",
        "why claude",
        f"log --path {FILE}",
        "log --path src",
        "log --partner claude",
        f"timeline --output ../page.html --path {FILE}",
        "timeline --output ../page.html --partner claude",
    ):
        monkeypatch.setattr("sys.argv", ["bach", *command.split()])
        assert main() == 0
    assert len(statements) > 1000
    assert costly_among(world, statements) == set()
    scan = "SELECT * FROM machine_events WHERE pc = 'a'"
    assert costly_among(world, [("bach.db", scan)]) == {("SCAN machine_events", scan)}


def test_a_filter_finds_the_same_events_with_an_index_as_without(world, monkeypatch):
    work_a_day(world, 30)
    multiply(world, 3)  # which the end of the test replays
    world.bach("llm", "lock", "src/area_1", "--partner=gemini")
    world.bach("llm", "unlock", "--force", "src/area_1", "--partner=codex")
    monkeypatch.setattr(reader, "PAGE", 10)
    folder = str(world.project / "src" / "area_1")
    for matching in (Filter(path=folder), Filter(partner="codex"), Filter("lock", "claude", folder, until_id=400)):
        with reading(str(world.database)) as log:
            wanted = list(filter(matching.passes, log.all_events(0, log.last_id())))
            assert wanted
            for most_listed in (10**6, 1):
                monkeypatch.setattr(reader, "MOST_LISTED", most_listed)
                assert list(log.events(matching, 0, log.last_id())) == wanted
                assert list(log.newest_first(matching)) == wanted[::-1]
