"""Presence and handshake files, between partners of bach and with agents that write them by hand."""

import shutil
from datetime import datetime

import pytest

from runtime.api import Partner
from tests.world import ago, backdate, fields, finish, posix, until


def agents(world, *words):
    return [agent["agent"] for agent in world.bach("llm", "check", "--json", *words).json["agents"]]


def handshakes(world, name):
    return world.bach("llm", "check", "--json", "--partner", name).json["handshakes"]


def bach_presence(world, name, age=0, status="ACTIVE"):
    content = (
        f"# {name.upper()} PRESENCE\nagent: {name}\nstatus: {status}\nheartbeat: {ago(age)}\nworking_on: its task\n"
    )
    return world.file(f".{name}_presence", content)


def bach_handshake(world, name, to, extra="", age=0):
    world.file(f".handshake_{name}", f"# HANDSHAKE\nfrom: {name}\nto: {to}\ntime: {ago(age)}\n{extra}protocol: V3\n")


def test_presence_writes_the_file_and_the_row_and_keeps_its_start_and_task(world):
    world.bach("llm", "presence", ".", "split the parser", "--partner=claude")
    first = fields(world.project / ".claude_presence")
    world.bach("llm", "presence", "--partner=claude")
    second = fields(world.project / ".claude_presence")
    shown = [second[key] for key in ("agent", "status", "working_on", "current_file", "lock_status", "started")]
    assert shown == ["claude", "ACTIVE", "split the parser", "none", "FREE", first["started"]]
    assert second["heartbeat"] > first["heartbeat"]
    assert world.sql("SELECT current_task FROM partner_presence") == [("split the parser",)]
    assert "claude: ACTIVE" in world.bach("llm", "check").out
    world.bach("--shutdown", "--partner=claude")
    assert fields(world.project / ".claude_presence")["status"] == "FINISHED"
    assert agents(world) == []


@posix
def test_times_in_our_files_have_no_zone_because_that_crashes_bach(world):
    world.bach("llm", "presence", "--partner=gemini")
    world.bach("llm", "presence", "--partner=claude", TZ="EAST-3")
    world.bach("llm", "lock", "a", "--partner=claude", TZ="EAST-3")
    for file, key in ((".claude_presence", "heartbeat"), ("a.lock.claude", "locked_at"), (".handshake_claude", "time")):
        written = fields(world.project / file)
        local, utc = datetime.fromisoformat(written[key]), datetime.fromisoformat(written[f"{key}_utc"])
        assert (local - utc.replace(tzinfo=None)).total_seconds() == 3 * 3600


def test_check_lists_only_others_that_are_active(world):
    bach_presence(world, "gemini", age=100)
    bach_presence(world, "ollama", age=130)
    bach_presence(world, "copilot", status="FINISHED")
    bach_presence(world, "claude")
    world.file("PERPLEXITY.active", f"Heartbeat: {ago(1)}")
    world.file(".Helper_presence", f"\ufeff## Status: **Active**\r\n* HEARTBEAT : '{ago(1)}'\r\n")
    world.file(".done_presence", f"**Status:** finished.\nheartbeat: {ago(1)}")
    backdate(world.file(".timeless_presence", "status: ACTIVE\nheartbeat: now"), 130)
    world.file(".online_presence", "a file of the project")
    assert agents(world, "--partner=claude") == ["gemini", "helper", "perplexity"]


def test_an_oversized_protocol_file_is_ignored_with_a_warning(world):
    with bach_presence(world, "gemini").open("r+b") as file:
        file.truncate(2**32)
    assert "64 KiB" in world.bach("llm", "check").err


def test_a_task_cannot_forge_a_key(world):
    world.bach("llm", "presence", ".", "work\nstatus: FINISHED\r\u2028heartbeat: 2001-01-01T00:00", "--partner=claude")
    assert fields(world.project / ".claude_presence")["status"] == "ACTIVE"
    assert agents(world) == ["claude"]
    world.attempt("llm", "presence", ".", "x" * 2001).refuses("2000 characters")
    world.attempt("llm", "presence", "my task").refuses("not a folder")


@pytest.mark.core
def test_lock_status_and_current_file_follow_the_lock_machine(world):
    def shows():
        presence = fields(world.project / ".claude_presence")
        return presence["lock_status"], presence["current_file"]

    world.file("src/a")
    world.bach("llm", "presence", "--partner=claude")
    world.bach("llm", "lock", "src/a", "--partner=gemini")
    world.attempt("llm", "lock", "src/a", "--partner=claude", "--timeout=0.05").expect(1)
    assert shows() == ("FREE", "none")
    waiter = world.start("llm", "lock", "src/a", "--partner=claude")
    until(lambda: shows() == ("WAITING", "src/a"))
    status = world.bach("llm", "status", "--json").json
    assert [[lock["partner"] for lock in status[key]] for key in ("locks", "waiters")] == [["gemini"], ["claude"]]
    world.bach("llm", "unlock", "--partner=gemini")
    finish(waiter).expect(0)
    assert shows() == ("LOCKED", "src/a")
    world.bach("llm", "unlock", "--force", "src/a")
    assert shows() == ("FREE", "none")


def test_status_shows_the_locks_of_agents_without_bach(world):
    world.hand_lock("a", "gemini")
    world.hand_lock("b", "ollama", age=400)
    world.file("src/.dirlock.copilot", f"agent: copilot\nlocked_at: {ago(0)}\ntype: directory\ntarget: src\n")
    locks = world.bach("llm", "status", "--json").json["locks"]
    states = sorted((lock["partner"], lock["state"]) for lock in locks)
    assert states == [("copilot", "locked"), ("gemini", "locked"), ("ollama", "stale")]


def test_a_folder_that_has_gone_does_not_fail_later_commands(world):
    world.file("old/a")
    world.bach("llm", "presence", "old")
    shutil.rmtree(world.project / "old")
    assert world.bach("llm", "lock", "a").err == world.bach("--shutdown").err == ""
    assert list(world.project.iterdir()) == []


@pytest.mark.parametrize("answer", ["presence", "check", "status", "handshake"])
def test_a_handshake_completes_between_two_agents_that_only_run_commands(world, answer):
    other_pc = {"BACH_DB": world.root / "other.db", "BACH_PARTNER": "gemini"}
    world.bach("llm", "presence", **other_pc)
    asker = world.start("llm", "handshake", "--partner=claude")
    until((world.project / ".handshake_claude").exists)
    request = fields(world.project / ".handshake_claude")
    assert (request["from"], request["to"], request["protocol"], "status" in request) == (
        "claude",
        "gemini",
        "V3",
        False,
    )
    world.bach("llm", answer, **other_pc)
    assert finish(asker).expect(0).out == "Handshake with gemini: ACCEPTED\n"
    reply = fields(world.project / ".handshake_gemini")
    assert (reply["to"], reply["status"]) == ("claude", "ACCEPTED")
    assert world.steps("handshake") == [("peer_seen", "requested"), ("looked", "accepted")]


def test_a_request_stands_after_its_time_out(world):
    assert "No other agent" in world.bach("llm", "handshake", "--partner=gemini").out
    for _ in range(2):
        world.attempt("llm", "handshake", "--partner=claude", "--timeout=0").refuses("No answer from gemini")
    assert handshakes(world, "gemini") == {"claude": "accepted"}
    assert handshakes(world, "claude") == {"gemini": "accepted"}


def test_three_agents_all_agree_and_then_fall_quiet(world):
    names = ["claude", "gemini", "codex"]
    with Partner(names[0]) as a, Partner(names[1]) as b, Partner(names[2]) as c:
        for partner in (a, b, c, a, b, c):
            partner.presence()
        events = world.steps("handshake")
        for partner in (a, b, c):
            assert partner.handshake(timeout=0) == {name: True for name in names if name != partner.name}
            assert len(partner.check()) == 2
        assert world.steps("handshake") == events
    assert list(world.project.glob(".handshake_*")) == []


def test_a_partner_that_returns_shakes_hands_anew(world):
    for name in ("claude", "gemini", "claude"):
        world.bach("llm", "presence", "--partner", name)
    world.bach("--shutdown", "--partner=gemini")
    assert handshakes(world, "claude") == {}
    world.bach("llm", "presence", "--partner=gemini")
    assert handshakes(world, "claude") == {"gemini": "accepted"}


def test_bachs_request_is_accepted_and_so_is_its_next(world):
    bach_presence(world, "gemini")
    bach_handshake(world, "gemini", "copilot, claude-2")
    assert handshakes(world, "claude") == {}
    times = []
    for _ in range(2):
        bach_handshake(world, "gemini", "copilot, Claude")
        assert handshakes(world, "claude") == {"gemini": "accepted"}
        reply = fields(world.project / ".handshake_claude")
        assert (reply["to"], reply["status"]) == ("gemini", "ACCEPTED")
        times.append(reply["time"])
    assert times[0] < times[1]


def test_bachs_acceptance_counts_unless_it_is_from_before_our_time(world):
    bach_presence(world, "gemini")
    bach_handshake(world, "gemini", "claude", "status: ACCEPTED\n", age=3600)
    world.attempt("llm", "handshake", "--partner=claude", "--timeout=0").refuses("No answer")
    bach_handshake(world, "gemini", "claude", "status: ACCEPTED\n")
    world.bach("llm", "handshake", "--partner=claude", "--timeout=0")


def test_a_file_of_the_users_with_a_presence_files_name_is_not_overwritten(world):
    notes = world.file(".kim_presence", "my notes")
    world.attempt("llm", "presence", "--partner=kim").refuses("not a presence file")
    assert notes.read_text() == "my notes"


@pytest.mark.parametrize("state", ["requested", "unanswered"])
@pytest.mark.parametrize("then", ["it asks too", "it leaves", "we leave"])
@pytest.mark.slow
def test_an_open_request_ends_with_a_crossing_one_or_with_either_side(world, state, then):
    peer = world.file(".ollama_presence", "agent: ollama\nstatus: ACTIVE\n")
    world.attempt("llm", *(["presence"] if state == "requested" else ["handshake", "--timeout=0"]), "--partner=claude")
    assert world.steps("handshake")[-1][1] == state
    if then == "it asks too":
        world.file(".handshake_ollama", "from: ollama\nto: claude\n")
    elif then == "it leaves":
        peer.unlink()
    world.bach(*(["--shutdown"] if then == "we leave" else ["llm", "check"]), "--partner=claude")
    assert world.steps("handshake")[-1][1] == ("accepted" if then == "it asks too" else "none")
    assert (world.project / ".handshake_claude").exists() == (then == "it asks too")
