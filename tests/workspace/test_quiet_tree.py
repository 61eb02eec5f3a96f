"""What a file watcher sees of a hooked conversation, and when bach gives up being quiet."""

import shutil
from contextlib import closing

import pytest

from tests.agents.hooked import Hooked, denial
from tests.agents.mcp.test_mcp import Server
from tests.workspace.inotify import Watcher
from tests.workspace.test_presence import bach_presence
from tests.world import ROOT, ago, fields, linux

pytestmark = pytest.mark.slow

BEAT = [(".claude_presence", "moved_to")]


@pytest.fixture
def checkout(world):
    world.own["BACH_LOCK_WAIT_SECONDS"] = "0"
    world.file("src/a", "one")
    world.file("src/b", "one")
    world.git("init", "-q")
    world.git("add", ".")
    world.git("commit", "-qm", "first")
    return world


def events_by_step(world):
    """Without the agent's own writes, which are all to src/a. No heartbeat falls due meanwhile."""
    subagent = {"agent_id": "helper", "agent_type": "general"}
    with closing(Watcher(world.project)) as watcher:
        claude = Hooked(world, "claude")
        events = {"start": watcher.take()}
        steps = {
            "prompt": lambda: claude.event("UserPromptSubmit", prompt="go"),
            "read": lambda: claude.use("Read", "src/a"),
            "edit": lambda: claude.use("Edit", "src/a", "two"),
            "shell": lambda: claude.bash("echo three > src/a"),
            "subagent": lambda: (
                claude.use("Edit", "src/a", "four", **subagent),
                claude.event("SubagentStop", **subagent),
            ),
            "refused edit": lambda: claude.before("Edit", "src/b"),
            "compaction": lambda: claude.event("SessionStart", source="compact"),
            "turn end": lambda: claude.event("Stop"),
            "end": lambda: claude.event("SessionEnd", reason="other"),
        }
        for name, step in steps.items():
            world.sql("UPDATE presence_folders SET beat = strftime('%s')")  # however slow this machine is
            step()
            events[name] = [event for event in watcher.take() if event[0] != "src/a"]
    return events


@linux
def test_a_conversation_makes_one_event_at_its_start_and_one_at_its_end(checkout):
    events = events_by_step(checkout)
    assert {step: seen for step, seen in events.items() if seen} == {
        "start": BEAT,
        "end": [(".claude_presence", "delete")],
    }
    changes = checkout.bach("changes", "--json").json["changes"]
    assert [change["partner"] for change in changes] == ["claude", "claude", "claude-sub"]
    assert "/.claude_presence" not in (checkout.project / ".git/info/exclude").read_text()


@linux
def test_without_git_only_an_edits_lock_makes_events_between_them(world):
    world.file("src/a", "one")
    events = events_by_step(world)
    with_events = [step for step, seen in events.items() if seen]
    assert with_events == ["start", "edit", "subagent", "refused edit", "compaction", "end"]
    assert not [path for path, _ in events["edit"] if "presence" in path]


@linux
def test_the_heartbeat_is_one_event_after_a_minute_and_a_swept_presence_comes_back_hidden(checkout):
    claude = Hooked(checkout, "claude")
    first = fields(".claude_presence")["heartbeat"]
    with closing(Watcher(checkout.project)) as watcher:
        for age, expected in ((30, []), (61, BEAT)):
            checkout.sql("UPDATE presence_folders SET beat = strftime('%s') - ?", age)
            claude.use("Read", "src/a")
            assert watcher.take() == expected
    assert fields(".claude_presence")["heartbeat"] > first
    checkout.git("clean", "-fdx")
    checkout.bach("doctor", "--fix")  # which drops its line from git's list
    claude.use("Read", "src/a")
    assert (fields(".claude_presence")["status"], checkout.git("status", "--porcelain")) == ("ACTIVE", "")


def last_release(world):
    text = (ROOT / "tests/released/0.1/protocol/.claude_presence").read_text()
    world.file(".old_presence", f"{text.replace('claude', 'old')}heartbeat: {ago(0)}\n")


def copy_of_ours(world):
    world.file(".copy_presence", (world.project / ".claude_presence").read_text().replace("claude", "copy"))


def in_a_container_without_the_git_folder(world):
    inside = world.root / "mount"
    inside.mkdir()
    world.bach("llm", "presence", inside, "--partner=claude", BACH_DB=world.root / "other.db")
    shutil.copy(inside / ".claude_presence", world.project)


def in_bachs_database(world):
    world.sql(
        "INSERT INTO partner_presence (partner_name, status, last_heartbeat) VALUES ('ollama', 'online', ?)", ago(5)
    )


LOUD = {
    "BACH": lambda world: bach_presence(world, "gemini"),
    "BACH, an hour later": lambda world: bach_presence(world, "gemini", age=3600),
    "a namesake": lambda world: bach_presence(world, "claude"),
    "in the file's folder": lambda world: world.file("src/.helper_presence", "status: ACTIVE"),
    "above the checkout": lambda world: world.file("../GEMINI.active", f"heartbeat: {ago(0)}"),
    "release 0.1": last_release,
    "a copy of ours": copy_of_ours,
    "a namesake in a container": in_a_container_without_the_git_folder,
    "BACH's database": in_bachs_database,
    "the setting": lambda world: (world.home / "config.toml").write_text('lock_files = "always"'),
    "a sync service": lambda world: (world.project / ".stfolder").mkdir(),
}
QUIET = {
    "stale": lambda world: bach_presence(world, "gemini", age=13 * 3600),
    "finished": lambda world: bach_presence(world, "gemini", status="FINISHED"),
    "no presence": lambda world: world.file(".web_presence", "notes"),
    "another database": lambda world: world.bach("llm", "presence", "--partner=b", BACH_DB=world.root / "other.db"),
}


@pytest.mark.parametrize("company", [*LOUD, *QUIET])
def test_an_edit_has_a_file_beside_its_source_only_where_someone_may_look_there_alone(checkout, company):
    claude = Hooked(checkout, "claude")
    (LOUD | QUIET)[company](checkout)
    assert claude.before("Edit", "src/a") is None
    assert checkout.litter_beside() == (["src/a.lock.claude"] if company in LOUD else [])


def test_presence_is_exact_for_an_agent_from_outside_and_tells_it_of_the_end(checkout):
    claude = Hooked(checkout, "claude")
    first = fields(".claude_presence")["heartbeat"]
    bach_presence(checkout, "gemini")
    claude.before("Edit", "src/a")
    shown = fields(".claude_presence")
    assert (shown["lock_status"], shown["current_file"], shown["heartbeat"] > first) == ("LOCKED", "src/a", True)
    claude.event("SessionEnd", reason="other")
    assert fields(".claude_presence")["status"] == "FINISHED"


def test_an_agent_from_outside_that_comes_during_an_edit_is_not_shown_a_lock_that_has_ended(checkout):
    claude = Hooked(checkout, "claude")
    claude.before("Edit", "src/a")
    bach_presence(checkout, "gemini")
    claude.after("Edit", "src/a")
    assert fields(".claude_presence")["lock_status"] == "FREE"


def test_a_hooked_agents_own_commands_are_as_the_protocol_has_them(checkout):
    claude = Hooked(checkout, "claude")
    first = fields(".claude_presence")["heartbeat"]
    claude.shell("llm", "presence").expect(0)
    assert fields(".claude_presence")["heartbeat"] > first
    for command, expected in (("lock", ("LOCKED", "src/a", ["src/a.lock.claude"])), ("unlock", ("FREE", "none", []))):
        claude.shell("llm", command, "src/a").expect(0)
        shown = fields(".claude_presence")
        assert (shown["lock_status"], shown["current_file"], checkout.litter_beside()) == expected


def test_the_presence_of_a_client_that_died_is_removed_too(checkout):
    Hooked(checkout, "claude").die()
    checkout.bach("status")
    assert list(checkout.project.glob(".*_presence")) == []


@linux
def test_a_hooked_agents_tools_are_quiet_until_an_agent_from_outside_comes(checkout):
    claude = Hooked(checkout, "claude")
    server = Server(checkout, "claude-code")

    def call(tool, **arguments):
        assert claude.before(f"mcp__bach__{tool}", tool_use_id=tool) is None
        server.call(tool, meta={"claudecode/toolUseId": tool}, **arguments)

    with closing(Watcher(checkout.project)) as watcher:
        checkout.sql("UPDATE presence_folders SET beat = strftime('%s')")
        call("lock", paths=["src/a"])
        claude.event("Stop")
        assert watcher.take() == []
        call("write", path="src/b", content="two")
        assert {path for path, _ in watcher.take() if not path.endswith(".tmp")} == {"src/b"}
    rival = Hooked(checkout, "gemini", BACH_DB=checkout.root / "other.db")
    assert "locked by claude" in denial("gemini", rival.before("Edit", "src/a"))
    bach_presence(checkout, "ollama")
    claude.event("Stop")
    (beside,) = checkout.project.glob("src/a.lock.*")
    assert fields(beside)["partner"] == "claude"
    call("unlock", paths=[])
    assert sorted(path.name for path in checkout.project.glob("src/*")) == ["a", "b"]
