"""bach on a database that BACH made, in each shape that its tables are known to have."""

import json

import pytest

from runtime.api import Partner
from runtime.eventlog.database import Database
from tests.world import ago, until

PRESENCE = {
    "full": """id INTEGER PRIMARY KEY, partner_name TEXT NOT NULL, status TEXT DEFAULT 'offline', clocked_in TEXT,
        clocked_out TEXT, last_heartbeat TEXT, current_task TEXT, working_dir TEXT, session_id TEXT,
        created_at TEXT DEFAULT CURRENT_TIMESTAMP, updated_at TEXT DEFAULT CURRENT_TIMESTAMP""",
    "unique name": """id INTEGER PRIMARY KEY AUTOINCREMENT, partner_name TEXT NOT NULL UNIQUE, status TEXT,
        clocked_in TEXT, last_heartbeat TEXT, current_task TEXT, session_id TEXT, created_at TEXT, updated_at TEXT""",
    "minimal": "partner_name TEXT PRIMARY KEY, status TEXT, clocked_in TEXT, clocked_out TEXT",
}
_CONSTRAINED = """id INTEGER PRIMARY KEY AUTOINCREMENT,
    direction TEXT NOT NULL CHECK (direction IN ('inbox', 'outbox')), sender TEXT NOT NULL, recipient TEXT NOT NULL,
    subject TEXT, body TEXT NOT NULL, body_type TEXT DEFAULT 'text', priority INTEGER DEFAULT 0,
    status TEXT DEFAULT 'unread' CHECK (status IN ('unread', 'read', 'archived', 'deleted')),
    tags TEXT, parent_id INTEGER REFERENCES messages (id), thread_id TEXT, topic TEXT, attachments TEXT, metadata TEXT,
    created_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, read_at TIMESTAMP, archived_at TIMESTAMP"""
MESSAGES = {
    "full": f"{_CONSTRAINED}, dist_type INTEGER DEFAULT 0",
    "older": _CONSTRAINED,
    "minimal": """id INTEGER PRIMARY KEY, direction TEXT, sender TEXT, recipient TEXT, subject TEXT, body TEXT,
        status TEXT, created_at TEXT, read_at TEXT, archived_at TEXT""",
}
TORCH = """id INTEGER PRIMARY KEY AUTOINCREMENT, pc_name TEXT NOT NULL, user_id TEXT NOT NULL, session_id TEXT UNIQUE,
    session_type TEXT DEFAULT 'bridge' UNIQUE, acquired_at TEXT NOT NULL, heartbeat_at TEXT NOT NULL,
    is_active INTEGER DEFAULT 1"""
THEIR_SCHEMA = """SELECT type, name, sql FROM sqlite_master WHERE type != 'index'
    AND tbl_name IN ('partner_presence', 'messages', 'bridge_session_lock', 'theirs')"""


def make_bach_database(world, presence, messages):
    world.database.parent.mkdir(parents=True)
    for table, columns in (("partner_presence", presence), ("messages", messages), ("bridge_session_lock", TORCH)):
        world.sql(f"CREATE TABLE {table} ({columns})")
    world.sql("CREATE TABLE theirs AS SELECT 'precious' AS value")
    world.sql("PRAGMA user_version = 41")


def bach_clocks_in(world, name, age=0):
    world.sql("UPDATE partner_presence SET status = 'crashed' WHERE partner_name = ? AND status = 'online'", name)
    world.sql("INSERT INTO partner_presence (partner_name, status, clocked_in) VALUES (?, 'online', ?)", name, ago(age))


@pytest.mark.parametrize("messages", MESSAGES.values(), ids=MESSAGES)
@pytest.mark.parametrize("presence", PRESENCE.values(), ids=PRESENCE)
@pytest.mark.slow
def test_everything_works_and_nothing_of_bachs_is_lost_or_altered(world, presence, messages):
    make_bach_database(world, presence, messages)
    bach_clocks_in(world, "gemini")
    bach_clocks_in(world, "ollama", age=1000)
    send = "INSERT INTO messages (direction, sender, recipient, body, status) "
    send += "VALUES ('inbox', 'gemini', 'Claude', ?, 'unread')"
    world.sql(send, "from BACH")
    torches = "INSERT INTO bridge_session_lock (pc_name, user_id, session_type, acquired_at, heartbeat_at) VALUES "
    world.sql(torches + "('OLD-PC', 'user', 'bridge', ?1, ?1), ('OLD-PC', 'user', 'other', ?1, ?1)", ago(0))
    schema = world.sql(THEIR_SCHEMA)

    terminal = world.terminal()
    for _ in range(2):
        greeting = terminal.bach("--startup", "--partner=claude", "--task=port it", "--json").json
        assert [other["name"] for other in greeting["others"]] == ["gemini"]
        assert [message["body"] for message in greeting["unread"]] == ["from BACH"]
        terminal.bach("llm", "note", "a", "text")
        assert "working on: port it" in terminal.bach("partner", "list").out
        terminal.bach("--shutdown")
    terminal.bach("msg", "read", "1", "--ack", "--partner=claude")
    terminal.bach("msg", "archive", "1", "--partner=claude")
    daemon = world.start("bridge", "run")
    until(lambda: ("torch_seized", "torch_held") in world.steps("daemon"))
    world.sql("UPDATE bridge_session_lock SET pc_name = 'OLD-PC', acquired_at = ?1, heartbeat_at = ?1", ago(0))
    assert daemon.wait(timeout=30) == 2

    world.sql(send, "still works")
    assert world.sql(THEIR_SCHEMA) == schema
    assert world.sql("SELECT * FROM theirs, pragma_user_version, pragma_journal_mode") == [("precious", 41, "delete")]
    assert dict(world.sql("SELECT partner_name, status FROM partner_presence ORDER BY rowid")) == {
        "gemini": "online",
        "ollama": "crashed",
        "claude": "online",
    }
    assert world.sql("SELECT recipient, status FROM messages") == [
        ("Claude", "archived"),
        ("gemini", "unread"),
        ("Claude", "unread"),
    ]
    assert world.sql("SELECT count(*) FROM bridge_session_lock") == [(2,)]


def test_a_live_session_of_bach_holds_its_name_and_can_be_spoken_for(world):
    make_bach_database(world, PRESENCE["full"], MESSAGES["full"])
    bach_clocks_in(world, "claude")
    bach_clocks_in(world, "gemini")
    assert world.terminal().bach("--startup", "--partner=claude", "--json").json["partner"] == "claude-2"
    world.bach("llm", "lock", "a", "--partner=claude")
    world.bach("--shutdown", "--partner=gemini")
    assert world.sql("SELECT partner_name, status FROM partner_presence") == [
        ("claude", "online"),
        ("gemini", "offline"),
        ("claude-2", "online"),
    ]


def test_a_name_whose_only_session_was_bachs_and_has_timed_out_can_be_spoken_for(world):
    make_bach_database(world, PRESENCE["full"], MESSAGES["full"])
    bach_clocks_in(world, "gemini", age=1000)
    world.bach("partner", "list")
    world.bach("llm", "lock", "a", "--partner=gemini")
    assert world.steps("partner", "gemini") == [("inspected", "crashed"), ("named", "online")]
    assert world.bach("--shutdown", "--partner=gemini", "--json").json["unlocked"] == [str(world.project / "a")]


def user_sends_through_bach(world, recipient, body):
    world.sql(
        "INSERT INTO messages (direction, sender, recipient, body, status, created_at) "
        "VALUES ('outbox', 'user', ?, ?, 'read', ?)",
        recipient,
        body,
        ago(0),
    )


@pytest.mark.parametrize("messages", MESSAGES.values(), ids=MESSAGES)
@pytest.mark.slow
def test_what_the_user_sends_through_bach_is_unread_until_its_recipient_reads_it(world, messages):
    def as_claude(*words):
        return world.bach("msg", *words, "--json", "--partner=claude").json

    make_bach_database(world, PRESENCE["full"], messages)
    user_sends_through_bach(world, "Claude", "stop")
    world.bach("msg", "read", "1", "--partner=gemini")
    for command in ("ping", "unread", "inbox"):
        assert [(each["body"], each["status"]) for each in as_claude(command)["messages"]] == [("stop", "unread")]
    assert as_claude("count")["unread"] == 1
    assert json.loads(world.start("msg", "watch", "--json", "--partner=claude").stdout.readline())["body"] == "stop"
    assert as_claude("read", "1")["message"]["status"] == "read"
    assert (as_claude("ping")["messages"], as_claude("count")["unread"]) == ([], 0)


def test_a_hook_hands_over_what_the_user_sent_through_bach_once(world):
    make_bach_database(world, PRESENCE["full"], MESSAGES["full"])
    user_sends_through_bach(world, "claude", "use the other parser")
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": str(world.project)})
    answers = [world.bach("hook", "claude", stdin=event).out for _ in range(2)]
    assert ["use the other parser" in answer for answer in answers] == [True, False]


def test_a_partners_unread_mail_is_found_by_an_index_and_taken_once(world, monkeypatch):
    make_bach_database(world, PRESENCE["full"], MESSAGES["full"])
    user_sends_through_bach(world, "claude", "stop")
    queries, rows = [], Database.rows

    def noting(database, query, values=()):
        queries.append((query, values))
        return rows(database, query, values)

    with Partner("claude") as me:
        monkeypatch.setattr(Database, "rows", noting)
        assert [[each.body for each in me.inbox(mark_read=True)] for _ in range(2)] == [["stop"], []]
    query, values = next(each for each in queries if "FROM messages" in each[0])
    assert "USING INDEX" in world.sql(f"EXPLAIN QUERY PLAN {query}", *values)[0][-1]


def test_bach_can_use_a_database_that_bach_coord_made(world):
    world.bach("--startup", "--partner=claude")
    bach_clocks_in(world, "claude")
    world.bach("session", "next", "--partner=claude")
    present = "SELECT partner_name FROM partner_presence WHERE status = 'online' AND last_heartbeat > ?"
    assert world.sql(present, ago(300)) == [("claude",)]
    for table, columns in (("partner_presence", PRESENCE["full"]), ("messages", MESSAGES["full"])):
        world.sql(f"CREATE TABLE reference_{table} ({columns})")
        ours, theirs = (world.sql(f"PRAGMA table_info({name})") for name in (table, f"reference_{table}"))
        assert ours == theirs
