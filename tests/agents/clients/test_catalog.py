"""All that is known of a client is in its file. No real client runs here."""

import ast
import json
import re
import shutil
import sys

import pytest

from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.clients.hook_event import HookPhase, ToolKind
from runtime.agents.hooks.events import read_event
from tests.agents.hooked import Hooked
from tests.world import ROOT, hook_of

FOLDER = ROOT / "runtime/agents/clients"
FILES_WITH_PARTNER_NAMES = ("runtime/views/demo/story.py", "runtime/locks/translations.py")
TEXTS_ABOUT_NO_CLIENT = ("claude_bridge.log", "For example: --partner=claude")

NEW_CLIENT = """
from runtime.agents.clients.client import AgentClient, HooksSwitch, Spellings
from runtime.agents.clients.hook_event import HookPhase, ToolKind

class Quill(AgentClient):
    name = "quill"
    session_variables = ("QUILL_SESSION",)
    spellings = Spellings({"WillUse": HookPhase.BEFORE_TOOL}, {"scribble": ToolKind.EDIT}, path_keys=("page",))
    hooks_file = mcp_file = ".quill/settings.json"
    hooked_events = {"WillUse": "scribble"}
    hooks_switch = HooksSwitch((hooks_file,), ("hooksOff",), True)
    first_step = "say yes"
    protected_paths = (".quill",)
"""


def words_in_code(path):
    """Its texts and names, without docstrings and comments."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if node not in docstrings:
            yield from (value for _, value in ast.iter_fields(node) if isinstance(value, str))


def test_no_code_outside_the_clients_folder_names_a_client():
    any_client = re.compile("|".join(CLIENTS), re.IGNORECASE)
    found = [
        (path.relative_to(ROOT).as_posix(), word)
        for package in ("runtime", "statemachines", "tray")
        for path in (ROOT / package).rglob("*.py")
        if path.parent != FOLDER
        for word in words_in_code(path)
        if any_client.search(word) and word not in TEXTS_ABOUT_NO_CLIENT
    ]
    assert [(file, word) for file, word in found if file not in FILES_WITH_PARTNER_NAMES] == []


def test_a_clients_file_looks_at_neither_the_environment_nor_the_folder_of_its_process():
    words = {word for path in FOLDER.glob("*.py") for word in words_in_code(path)}
    assert not words & {"environ", "getenv", "getcwd", "abspath", "expanduser", "expandvars"}


def test_the_catalog_imports_nothing_slow(world):
    script = "import sys, runtime.agents.clients.catalog; print(*sys.modules)"
    modules = set(world.run([sys.executable, "-S", "-c", script]).expect(0).out.split())
    assert not modules & {"dataclasses", "pathlib", "subprocess", "tomllib", "urllib.parse"}


def test_no_two_clients_give_one_word_two_meanings():
    """Every hook reads the spellings of all clients, so the later would silently win."""
    phases, kinds = {}, {}
    for client in CLIENTS.values():
        for event, phase in client.spellings.events.items():
            assert phases.setdefault(event.lower(), phase) is phase
        for tool, kind in client.spellings.tools.items():
            assert kinds.setdefault(tool, kind) is kind


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize(
    "payload",
    [
        {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Edit", "tool_input": {"file_path": "a"}},
        {"hook_event_name": "BeforeTool", "session_id": "s", "tool_name": "replace", "tool_input": {"file_path": "a"}},
        {"sessionId": "s", "toolName": "edit", "toolArgs": '{"path": "a"}'},
        {"sessionId": "s", "toolName": "apply_patch", "toolArgs": "*** Update File: a"},
    ],
)
def test_every_hook_reads_the_spellings_of_all_clients(tmp_path, client, payload):
    event = read_event(client, json.dumps(payload).encode(), {}, str(tmp_path))
    assert (event.phase, event.tool_kind) == (HookPhase.BEFORE_TOOL, ToolKind.EDIT)
    assert event.paths == (str(tmp_path / "a"),)


def test_a_tilde_means_the_home_of_the_caller(tmp_path):
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Read", "tool_input": {"path": "~/a"}}
    environment = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    assert read_event("claude", json.dumps(payload).encode(), environment, "project").paths == (f"{tmp_path}/a",)


@pytest.mark.slow
def test_one_file_and_its_entry_in_the_catalog_add_a_client(world):
    source = world.root / "source"
    for package in ("runtime", "statemachines"):
        shutil.copytree(ROOT / package, source / package)
    (source / "runtime/agents/clients/quill.py").write_text(NEW_CLIENT)
    catalog = source / "runtime/agents/clients/catalog.py"
    listed = catalog.read_text().replace("= {\n", "= {\n    Quill.name: Quill(),\n")
    catalog.write_text("from runtime.agents.clients.quill import Quill\n" + listed)
    world.own["PYTHONPATH"] = str(source)

    assert "quill: guarded" in world.bach("agents", "install", "quill").out
    world.bach("llm", "lock", "a", "--partner=rival")
    quill = Hooked(world, "quill", session="one", start=False)
    quill.hook = hook_of(source)
    answer = quill.event("WillUse", tool_name="scribble", tool_input={"page": "a"})
    assert "rival" in answer["hookSpecificOutput"]["permissionDecisionReason"]
    assert "You are quill." in world.bach("session", "next", QUILL_SESSION="one").out
    assert "quill: guarded" in world.bach("agents", "status", "quill").out
    world.bach("agents", "uninstall", "quill")
    assert not (world.project / ".quill").exists()


@pytest.mark.parametrize(("kind", "activity"), [("cancelled", "idle"), ("approved", "working")])
def test_a_permission_that_copilot_notes_as_cancelled_after_an_abort_is_no_work(world, kind, activity):
    entries = [
        {"type": "abort", "timestamp": "2026-01-01T10:00:00.001Z"},
        {"type": "permission.completed", "data": {"result": {"kind": kind}}, "timestamp": "2026-01-01T10:00:00.002Z"},
    ]
    transcript = world.file("events.jsonl", "\n".join(map(json.dumps, entries)))
    assert CLIENTS["copilot"].read_report(str(transcript)).activity == activity


@pytest.mark.parametrize(
    ("client", "entry", "has_failed"),
    [
        ("codex", {"type": "event_msg", "payload": {"type": "task_complete", "error": {"message": "down"}}}, True),
        ("codex", {"type": "event_msg", "payload": {"type": "task_complete", "error": None}}, False),
        ("copilot", {"type": "session.error"}, True),
        ("copilot", {"type": "abort"}, False),
    ],
)
def test_a_report_tells_a_failed_service_from_another_end_of_a_turn(world, client, entry, has_failed):
    transcript = world.file("transcript", json.dumps(entry | {"timestamp": "2026-12-31T12:00:00.000Z"}))
    report = CLIENTS[client].read_report(str(transcript))
    assert (report.activity, report.has_failed) == ("idle", has_failed)
