"""The guard stays on with the real clients, and `bach agents status` says what they then do."""

import json
import os

import pytest

from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.install.command_lines import Program, own_program
from runtime.agents.install.entries import GUARD_IS_OFF, hook_entries
from tests.agents.clients.real import NAMES, Mcp, RealClient, Say, Shell, Write
from tests.agents.clients.test_guarding import BACH, HEADLESS, approve_hooks
from tests.agents.install.looking import REAL_BACH, lose_program, path_with, repository, statuses, worktree
from tests.agents.install.test_command_lines import find_pwsh

pytestmark = pytest.mark.slow

MOVING = {"claude": "CLAUDE_CONFIG_DIR", "gemini": "GEMINI_CLI_HOME", "codex": "CODEX_HOME", "copilot": "COPILOT_HOME"}


@pytest.fixture(autouse=True)
def project(world):
    repository(world)


def real(world, name, **variables):
    """A client that trusts the project, and skips no check of its own. bach's commands get its home."""
    own = {"BACH_HOME": world.home, "BACH_LOCK_WAIT_SECONDS": 0, "BACH_HOOK_SERVER": "true", "COPILOT_ALLOW_ALL": ""}
    client = RealClient(world, name, **own | variables).trust()
    if name == "gemini":  # it asks anew in each worktree
        client.home_file(".gemini/trustedFolders.json", json.dumps({str(world.root): "TRUST_FOLDER"}))
    world.own["HOME"] = str(client.home)
    return client


def start_in(world, client, folder, *steps):
    client.script(*steps, Say("done"))
    words = [word for word in HEADLESS[client.name] if word != "--dangerously-bypass-hook-trust"]
    result = world.run(["sh", "-c", 'cd "$0" && exec "$@"', folder, client.program, *words])
    assert (result.code, len(client.requests) > len(steps)) == (0, True), result
    return result


def is_guarded(world, client, folder, *more_steps, clean=False):
    """Whether an edit of a locked file is denied. One of a free file must pass either way."""
    held, free = folder / "held", folder / "free"
    for path in (held, free):
        path.unlink(missing_ok=True)
    world.bach("llm", "lock", held, "--partner=rival")
    if clean:  # which takes the lock file too
        world.git("clean", "-fdxq")
    start_in(world, client, folder, Write(str(held), "one"), Write(str(free), "two"), *more_steps)
    assert free.read_text() == "two\n"
    assert held.exists() != client.heard("held is locked by rival")
    return not held.exists()


def lock_requests(world, path):
    return len(world.sql("SELECT 1 FROM machine_events WHERE trigger = 'requested' AND path = ?", str(path)))


def status_in(world, client, folder):
    return statuses(world, client.name, "--project", folder)[client.name]


@pytest.mark.parametrize("name", NAMES)
def test_one_install_guards_a_fresh_worktree_and_outlasts_git_clean_and_a_package_called_runtime(world, name):
    world.file("runtime/__init__.py", "raise SystemExit('the project has run')")
    world.file(CLIENTS[name].hooks_file, json.dumps({**CLIENTS[name].hooks_file_header, "hooks": {}}))
    world.git("add", ".")
    world.git("commit", "-qm", "a package and settings")
    client = real(world, name, PYTHONPATH=".")
    world.bach("agents", "install", "--user", name)
    world.bach("agents", "install", name)
    world.git("stash", "-q")
    world.git("clean", "-fdxq")
    approve_hooks(world, client)
    assert is_guarded(world, client, world.project, clean=True)

    fresh = worktree(world, "fresh")
    assert is_guarded(world, client, fresh, Mcp("bach", "lock", {"paths": ["mine"]}))
    assert (lock_requests(world, fresh / "mine"), status_in(world, client, fresh)["state"]) == (1, "guarded")


@pytest.mark.parametrize(
    ("name", "guarded_in"),
    [
        ("claude", {"existing/sub": True, "later": True}),
        ("gemini", {"existing": True, "existing/sub": False}),
        ("codex", {"existing/sub": True, "later": False}),
        ("copilot", {"existing/sub": True, "later": False}),
    ],
    ids=NAMES,
)
def test_status_is_right_about_a_projects_install_in_its_worktrees_and_subfolders(world, name, guarded_in):
    client = real(world, name)
    client.configure({"claude": {"enabledMcpjsonServers": ["bach"]}}.get(name, {}))
    worktree(world, "existing")
    world.bach("agents", "install", name)
    approve_hooks(world, client)
    worktree(world, "later")
    for place, expected in guarded_in.items():
        folder = world.root / place
        status = status_in(world, client, folder)
        guarded = is_guarded(world, client, folder, Mcp("bach", "lock", {"paths": [str(folder / "mine")]}))
        assert (guarded, status["state"] == "guarded") == (expected, expected)
        assert status["mcp"] == bool(lock_requests(world, folder / "mine"))


@pytest.mark.parametrize("name", ["codex", "copilot"])
def test_hooks_that_the_client_skips_for_want_of_trust_are_not_reported_as_guarded(world, name):
    client = real(world, name)
    client.home_file(".copilot/config.json", "{}")
    world.bach("agents", "install", name)
    if name == "codex":  # an approval does not cover a hook that has changed since
        approve_hooks(world, client)
        path = world.project / CLIENTS[name].hooks_file
        path.write_text(path.read_text().replace('"timeout": 30', '"timeout": 31'))
    assert not is_guarded(world, client, world.project)
    assert status_in(world, client, world.project)["state"] == "unconfirmed"


@pytest.mark.parametrize("name", NAMES)
def test_with_the_program_gone_the_bach_on_the_path_guards_and_without_one_the_user_is_told(world, name):
    """Both levels are installed, and the client's own settings are moved by its variable."""
    folder, moved = path_with(world, bach=REAL_BACH), world.root / "moved"
    variables = {MOVING[name]: str(moved if name == "gemini" else moved / f".{name}")}
    client = real(world, name, PATH=f"{folder}:/usr/bin:/bin", **variables)
    moved.mkdir()
    (client.home / f".{name}").rename(moved / f".{name}")
    world.bach("agents", "install", "--user", name, **variables)
    world.bach("agents", "install", name)
    files = CLIENTS[name].user_files(variables)
    for path in {files.hooks, files.mcp, CLIENTS[name].hooks_file}:
        lose_program(world.project / path)
    if name != "gemini":  # the server is to come from the moved settings
        (world.project / CLIENTS[name].mcp_file).unlink()
    client.home = moved
    approve_hooks(world, client)
    assert is_guarded(world, client, world.project, Mcp("bach", "lock", {"paths": ["mine"]}))
    assert [lock_requests(world, world.project / path) for path in ("free", "mine")] == [1, 1]
    sources = {source.split()[-1] for (source,) in world.sql("SELECT source FROM hook_calls")}
    assert (len(sources), "user" in sources) == (2, True)
    os.remove(f"{folder}/bach")
    result = start_in(world, client, world.project, Write("other", "one"))
    assert (world.project / "other").exists()
    if name in ("gemini", "copilot"):
        assert GUARD_IS_OFF in result.out + result.err
    else:  # these two show a warning only on a terminal
        assert client.heard(GUARD_IS_OFF)


def test_the_entries_for_windows_guard_claude_without_a_shell_and_copilot_which_loads_them(world):
    path = f"{os.path.dirname(find_pwsh())}:/usr/bin:/bin"
    claude, copilot = real(world, "claude", PATH=path), real(world, "copilot")

    def install(program):
        hooks = hook_entries(CLIENTS["claude"], program, "p1", on_windows=True)
        world.file(CLIENTS["claude"].hooks_file, json.dumps({"hooks": hooks}))

    install(own_program())
    assert is_guarded(world, claude, world.project)
    assert is_guarded(world, copilot, world.project)
    assert status_in(world, claude, world.project)["state"] == "guarded"
    install(Program("/gone/python", own_program().hook))
    start_in(world, claude, world.project, Write("other", "one"))
    assert claude.heard(GUARD_IS_OFF)
    assert (world.project / "other").exists()


def test_a_running_claude_keeps_the_server_that_is_added_to_its_state_file(world):
    client = real(world, "claude")
    start_in(world, client, world.project, Shell(f"{BACH} agents install --user claude"))
    state = json.loads((client.home / ".claude.json").read_text())
    assert (list(state["mcpServers"]), state["hasCompletedOnboarding"]) == (["bach"], True)
