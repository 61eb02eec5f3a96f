"""An argument that is ambiguous, out of range or empty destroys nothing."""

import shutil

import pytest

from tests.world import needs_linux


def stored(world):
    return world.sql("SELECT (SELECT count(*) FROM messages), (SELECT min(id) FROM machine_events)")


@pytest.mark.parametrize("word", ["", " 1", "0_1", "+1", "1.0", "1-2", "١", "１", "9" * 30])
@pytest.mark.slow
def test_only_plain_digits_are_an_id(world, word):
    world.bach("msg", "send", "gemini", "text")
    world.attempt("msg", "delete", word).refuses("whole number", code=64)
    world.attempt("log", "prune", "--until", word).refuses("not a time", code=64)
    assert stored(world) == [(1, 1)]


def test_a_misspelt_dry_run_deletes_nothing(world):
    world.bach("msg", "send", "gemini", "text")
    for flag in ("--dry", "--dryrun", "-dry-run"):
        world.attempt("msg", "delete", "1", flag).expect(64)
    assert world.bach("msg", "delete", "1", "-n").out == "Message #1 would be deleted.\n"
    assert stored(world) == [(1, 1)]


def test_a_flag_of_a_command_is_never_taken_for_the_command(world):
    world.file("a", "old")
    world.bach("llm", "write", "a", stdin="new")
    assert world.bach("--json", "llm", "restore", "a", "--version", "1").json["version"] == 1
    world.bach("llm", "lock", "a", "--partner=claude")
    world.attempt("--json", "msg", "send", "gemini", "--shutdown", "--partner=claude").expect(64)
    assert world.litter() == ["a.lock.claude"]


def test_a_dry_run_keeps_a_connector_and_its_token(world):
    world.home.mkdir()
    (config := world.home / "config.toml").write_text(content := '[connectors.telegram]\ntoken = "1:a"\n')
    assert "Would remove telegram" in world.bach("connector", "remove", "telegram", "--dry-run").out
    assert config.read_text() == content


@pytest.mark.parametrize("command", ["diagram --format=dot", "timeline", "demo"])
def test_an_empty_output_path_is_refused(world, command):
    world.attempt(*command.split(), "-o", "").refuses("empty", code=64)
    assert list(world.project.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("main.py", "print('mine')\n"),
        ("mine.mmd", "stateDiagram-v2\n    [*] --> idle\n"),
        ("mine.dot", 'digraph "mine" {\n}\n'),
        ("logo.svg", "<svg><title>lock</title></svg>"),
        ("notes.png", "text"),
    ],
)
@pytest.mark.slow
def test_a_diagram_replaces_a_diagram_but_no_other_file(world, name, content):
    if name.endswith((".svg", ".png")):
        needs_linux(shutil.which("dot"), "Graphviz")
    file = world.file(name, content)
    world.attempt("diagram", "lock", "-o", name).refuses(name, "-o")
    assert file.read_text() == content
    file.write_text("")
    world.bach("diagram", "lock", "-o", name)
    first = file.read_bytes()
    world.bach("diagram", "daemon", "-o", name)
    assert file.read_bytes() != first
