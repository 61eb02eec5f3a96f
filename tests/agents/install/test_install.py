import json
import tomllib

import pytest

from runtime.agents.clients.catalog import CLIENTS
from tests.agents.hooked import Hooked
from tests.world import posix

THEIRS = {"matcher": "Write", "hooks": [{"type": "command", "command": "prettier ü"}]}


def tree(world):
    paths = [path for path in world.project.rglob("*") if ".git" not in path.parts]
    return {path.relative_to(world.project).as_posix(): path.is_file() and path.read_bytes() for path in paths}


def states(world):
    return {each["client"]: each["state"] for each in world.bach("agents", "status", "--json").json["clients"]}


@pytest.mark.parametrize("used", [False, True])
def test_installing_is_repeatable_keeps_the_rest_and_is_undone_to_the_byte(world, used):
    if used:
        settings = json.dumps({"hooks": {"PreToolUse": [THEIRS], "Stop": []}, "big": 10**30}, indent="\t")
        world.file(".claude/settings.local.json", "\ufeff" + settings.replace("\n", "\r\n"))
        world.file(".mcp.json", '{"mcpServers":{"db":{"command":"x"}}}')
        world.file(".gemini/settings.json", "")
        world.file(".codex/config.toml", '# mine\nmodel = "m"\n[mcp_servers.db]\ncommand = "x"\n[tui]\n')
        world.file("AGENTS.md", "# Rules\r\nBe brief.")
    before = tree(world)
    world.bach("agents", "install", "--note")
    installed = tree(world)
    assert world.bach("agents", "install", "--note", "--json").json["changed"] == []
    assert tree(world) == installed
    assert "bach" in tomllib.loads(installed[".codex/config.toml"].decode())["mcp_servers"]
    assert not [
        word for word in (b"permissions", b"trust", b"enable") if any(word in (c or b"") for c in installed.values())
    ]
    if used:
        claude = installed[".claude/settings.local.json"]
        assert claude.startswith(b'\xef\xbb\xbf{\r\n\t"hooks"')
        assert (json.loads(claude)["hooks"]["PreToolUse"][0], json.loads(claude)["big"]) == (THEIRS, 10**30)
        assert installed["AGENTS.md"].startswith(b"# Rules\r\nBe brief.\r\n\r\n<!-- bach:begin")
    world.bach("agents", "uninstall")
    assert tree(world) == before


def test_what_was_added_after_installing_survives_uninstalling(world):
    world.bach("agents", "install", "claude", "--note")
    path = world.project / ".claude/settings.local.json"
    settings = json.loads(path.read_text()) | {"model": "m"}
    settings["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    path.write_text(json.dumps(settings))
    world.file("AGENTS.md", (world.project / "AGENTS.md").read_text() + "Mine.\n")
    world.bach("agents", "uninstall")
    assert json.loads(path.read_text()) == {"hooks": {"Stop": [{"hooks": THEIRS["hooks"]}]}, "model": "m"}
    assert (world.project / "AGENTS.md").read_text() == "Mine.\n"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"a": 1,}', "cannot be parsed"),
        ('{\n  // mine\n  "a": 1}', "comments"),
        ('{"a": 1, "a": 2}', "twice"),
        ("{}".encode("utf-16"), "UTF-8"),
        ("[]", "no JSON object"),
        ('{"hooks": []}', "wrong kind"),
        ('{"hooks": {"BeforeTool": {}}}', "no list"),
        ('{"mcpServers": {"bach": {"command": "other"}}}', "another server"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_alone_and_holds_up_no_other_client(world, content, words):
    before = world.file(".gemini/settings.json", content).read_bytes()
    world.attempt("agents", "install").refuses(".gemini/settings.json", words)
    assert (world.project / ".gemini/settings.json").read_bytes() == before
    assert states(world)["claude"] == "unconfirmed"


@posix
def test_git_sees_no_new_file_and_a_tracked_one_does_nothing_without_bach(world):
    world.git("init", "-q")
    path = world.file(".gemini/settings.json", "{}\n")
    world.git("add", ".")
    world.git("commit", "-qm", "settings")
    assert "git tracks .gemini/settings.json" in world.bach("agents", "install").err
    assert world.git("status", "--porcelain") == " M .gemini/settings.json\n"
    settings = json.loads(path.read_text())
    for command in (
        settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"],
        settings["mcpServers"]["bach"]["args"][1],
    ):
        elsewhere = command.replace(command.split()[3], "/nowhere/bach")
        result = world.run(["/bin/sh", "-c", elsewhere], "{}", PATH="/nowhere").expect(0)
        assert result.out + result.err == ""
    assert "systemMessage" in world.run(["sh", "-c", settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"]]).out


def test_status_says_guarded_only_of_hooks_that_have_run(world):
    assert set(states(world).values()) == {"unguarded"}
    world.bach("agents", "install", "claude", "codex", "gemini", "--note")
    Hooked(world, "claude")
    installed = {"claude": "guarded", "gemini": "unconfirmed", "codex": "unconfirmed"}
    assert states(world) == dict.fromkeys(CLIENTS, "cooperates") | installed
    assert all(words in world.bach("agents").out for words in ("/hooks", "no sandbox"))
    guards = [
        world.bach("agents", "status", "--json", BACH_GUARD=word).json["shell_guarded"] for word in ("deny", "off")
    ]
    assert guards == [True, False]
    world.file(".claude/settings.json", '{"disableAllHooks": true}')
    hooks = world.project / CLIENTS["codex"].hooks_file
    hooks.write_text(hooks.read_text().replace("if [ -x ", "if [ -x /moved"))
    assert [states(world)[client] for client in ("claude", "codex")] == ["broken", "broken"]
    world.bach("agents", "install", "codex")
    assert states(world)["codex"] == "unconfirmed"
    assert len(json.loads(hooks.read_text())["hooks"]["PreToolUse"]) == 1


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers.db.command = "x"\nmodel = "m"\n',
        '[mcp_servers.a]\ncommand = "x"\n[tui]\n[mcp_servers.b]\ncommand = "y"\n',
        "",
    ],
    ids=["dotted", "scattered", "none"],
)
def test_toml_keeps_its_meaning_and_the_comments_added_since(world, text):
    path = world.file(".codex/config.toml", text) if text else world.project / ".codex/config.toml"
    world.bach("agents", "install", "codex")
    installed = tomllib.loads(path.read_text())
    assert installed["mcp_servers"].pop("bach")["args"][-1] == "mcp"
    assert installed == {"mcp_servers": {}} | tomllib.loads(text)
    path.write_text(path.read_text() + "# mine\n")
    world.bach("agents", "uninstall")
    assert path.read_text() == text + "# mine\n"


def test_toml_that_cannot_take_another_table_is_left_alone(world):
    world.file(".codex/config.toml", 'mcp_servers = { db = { command = "x" } }\n')
    before = tree(world)
    world.attempt("agents", "install", "codex").refuses("config.toml", "[mcp_servers.NAME]")
    assert tree(world) == before


def test_status_goes_by_the_hooks_whatever_becomes_of_the_rest(world):
    world.bach("agents", "install", "claude", "gemini")
    Hooked(world, "claude"), Hooked(world, "gemini")
    world.file(".mcp.json", "{,")
    path = world.project / ".gemini/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"hooksConfig": {"disabled": ["bach"]}}))
    assert [states(world)[client] for client in ("claude", "gemini")] == ["guarded", "broken"]


def test_a_file_that_the_user_replaced_between_two_installs_comes_back_as_replaced(world):
    world.bach("agents", "install", "gemini")
    path = world.file(".gemini/settings.json", '{"a":[1,2]}')
    world.bach("agents", "install", "gemini")
    world.bach("agents", "uninstall")
    assert path.read_text() == '{"a":[1,2]}'
