"""`bach agents install --user`, and opting out."""

import json
import stat
import time

import pytest

from tests.agents.clients.real import NAMES
from tests.agents.install.looking import path_with, repository, states, statuses, tree, worktree
from tests.world import finish, posix

pytestmark = posix


@pytest.fixture
def home(world):
    world.own["PATH"] = path_with(world)
    return world.home.parent


def test_it_writes_only_for_the_clients_that_the_user_has_and_nothing_into_the_project(world, home):
    world.attempt("agents", "install", "--user").refuses("no agent client", "claude, gemini", "PATH", "bach demo")
    repository(world)
    (home / ".gemini").mkdir()
    world.own["PATH"] = path_with(world, claude="exit 1")
    before = tree(world), tree(world, home)
    summary, claude, gemini, _ = world.bach("agents", "install", "--user").out.splitlines()
    files = "~/.claude/settings.json, ~/.claude.json, ~/.gemini/settings.json"
    assert summary == f"Installed for all your projects, in {files}."
    assert (claude.startswith("claude: guarded"), gemini.startswith("gemini: guarded")) == (True, True)
    assert gemini.endswith("only in folders that you trust.")
    assert (tree(world), stat.S_IMODE((home / ".claude.json").stat().st_mode)) == (before[0], 0o600)
    assert world.bach("agents", "install", "--user", "--json").json["changed"] == []
    assert "still give hooks to claude, gemini" in world.bach("agents", "uninstall").out
    world.bach("agents", "uninstall", "--user")
    assert (tree(world), tree(world, home)) == before


def test_it_follows_the_variables_that_move_the_clients_settings(world, home):
    moved = world.root / "moved"
    variables = ("CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "CODEX_HOME", "COPILOT_HOME")
    world.own |= {variable: str(moved / name) for variable, name in zip(variables, NAMES, strict=True)}
    world.bach("agents", "install", "--user", *NAMES)
    assert {name for name, content in tree(world, moved).items() if content} == {
        "claude/settings.json",
        "claude/.claude.json",
        "gemini/.gemini/settings.json",
        "codex/hooks.json",
        "codex/config.toml",
        "copilot/hooks/bach.json",
        "copilot/mcp-config.json",
    }
    assert tree(world, home) == {}
    (moved / "copilot/settings.json").write_text('// mine\n{"disableAllHooks": true}')
    assert states(world, "--user", "claude", "copilot") == {"claude": "guarded", "copilot": "broken"}


def test_a_link_into_a_repository_of_dotfiles_stays_a_link(world, home):
    repository(world)
    target = world.file("claude.json", '{"model": "m"}\n')
    exclude = (world.project / ".git/info/exclude").read_bytes()
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(target)
    world.bach("agents", "install", "--user")
    assert ((home / ".claude/settings.json").is_symlink(), "hooks" in json.loads(target.read_text())) == (True, True)
    world.bach("agents", "uninstall", "--user")
    assert (target.read_text(), (world.project / ".git/info/exclude").read_bytes()) == ('{"model": "m"}\n', exclude)


def test_claudes_large_state_file_is_changed_under_its_lock_and_loses_nothing(world, home):
    state, lock = home / ".claude.json", home / ".claude.json.lock"
    projects = {f"/project/{number}": {"history": ["ü" * 500] * 10} for number in range(600)}
    state.write_text(json.dumps({"starts": 1, "projects": projects}, indent=2, ensure_ascii=False))
    lock.mkdir()
    installing = world.start("agents", "install", "--user", "claude")
    time.sleep(1)
    rewritten = state.read_text().replace('"starts": 1', '"starts": 2')
    assert "mcpServers" not in rewritten
    state.write_text(rewritten)
    lock.rmdir()
    finish(installing).expect(0)
    assert (list(json.loads(state.read_text())["mcpServers"]), lock.exists()) == (["bach"], False)
    state.write_text(state.read_text().replace('"starts": 2', '"starts": 3'))
    world.bach("agents", "uninstall", "--user")
    assert state.read_text() == rewritten.replace('"starts": 2', '"starts": 3')


def test_a_project_install_in_the_home_folder_is_one_for_the_user(world, home):
    world.bach("agents", "install", "claude")
    for name in (".claude", ".mcp.json"):  # where release 0.1 would have put them
        (world.project / name).rename(home / name)
    assert "for all your projects" in world.bach("agents", "install", "claude", "gemini", "--project", home).out
    installed = {name for name, content in tree(world, home).items() if content}
    assert installed == {".claude/settings.json", ".claude.json", ".gemini/settings.json"}
    assert states(world, "claude") == {"claude": "guarded"}
    world.bach("agents", "uninstall", "--project", home)
    assert not any(tree(world, home).values())


@pytest.mark.parametrize("words", [["--project", "."], ["--note"]])
def test_what_names_a_project_cannot_go_with_it(world, words):
    assert "cannot go with" in world.attempt("agents", "install", "--user", "claude", *words).err
    assert tree(world, world.home.parent) == {}


def test_a_project_opts_out_with_its_worktrees_and_both_reports_say_so(world, home):
    repository(world)
    side = worktree(world, "side")
    world.bach("agents", "install", "--user", "claude")
    before = tree(world)
    world.bach("agents", "off", "--project", "sub")
    report = world.bach("agents", "status", "claude", "--json", "--project", side).json
    assert (report["opted_out"], report["shell_guarded"], report["clients"][0]["state"]) == (True, False, "unguarded")
    for words in (["agents", "status"], ["agents", "status", "--user"], ["doctor"]):
        assert "bach agents on" in world.bach(*words).out
    assert (tree(world), states(world, "claude", "--project", world.temp)) == (before, {"claude": "guarded"})
    assert "again" in world.bach("agents", "on", "--project", side).out
    assert statuses(world, "claude")["claude"]["state"] == "guarded"
    world.attempt("agents", "off", "--project", home).refuses("no project")
