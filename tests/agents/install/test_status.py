"""Status and doctor go by what the installed entry does now."""

import json
import shutil

import pytest

from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.install.command_lines import Program, own_program, released_sh_line
from runtime.agents.install.entries import hook_entries
from tests.agents.clients.real import NAMES
from tests.agents.install.looking import REAL_BACH, lose_program, path_with, repository, states, statuses, tree
from tests.world import posix

pytestmark = [posix, pytest.mark.slow]

CLAUDES_FILE = CLIENTS["claude"].hooks_file


@pytest.fixture(autouse=True)
def no_client_on_the_path(world):
    world.own["PATH"] = path_with(world)


def claudes(world, **env):
    status = statuses(world, "claude", **env)["claude"]
    return f"{status['state']}: {status['detail']}"


def entries_for(world, program, entry_id="p1", on_windows=False):
    hooks = hook_entries(CLIENTS["claude"], Program(*map(str, program)), entry_id, on_windows)
    return world.file(CLAUDES_FILE, json.dumps({"hooks": hooks}))


@pytest.mark.quick
def test_only_a_proven_entry_that_its_client_trusts_is_guarded_and_the_proof_leaves_nothing(world):
    repository(world)
    assert set(states(world).values()) == {"unguarded"}
    world.bach("agents", "install", "claude", "codex", "gemini", "--note")
    before = tree(world), tree(world, world.project / ".git"), world.git("status", "--porcelain", "--ignored")
    agents_shell = {"BACH_DB": world.database, "BACH_PARTNER": "rival", "CLAUDE_PROJECT_DIR": world.project}
    installed = {"claude": "guarded", "gemini": "unconfirmed", "codex": "unconfirmed", "copilot": "cooperates"}
    assert states(world, *NAMES, **agents_shell) == installed
    assert (tree(world), tree(world, world.project / ".git"), world.git("status", "--porcelain", "--ignored")) == before
    assert (world.database.exists(), list(world.temp.iterdir())) == (False, [])
    assert all(words in world.bach("agents").out for words in ("/hooks", "no sandbox"))
    reports = [world.bach("agents", "status", "claude", "--json", BACH_GUARD=word).json for word in ("deny", "off")]
    assert [report["shell_guarded"] for report in reports] == [True, False]


def test_it_goes_by_the_hooks_and_their_switch_whatever_becomes_of_the_rest(world):
    world.bach("agents", "install", "claude", "gemini")
    world.file(".mcp.json", "{,")
    path = world.project / ".gemini/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"hooksConfig": {"disabled": ["bach"]}}))
    assert states(world, "claude", "gemini") == {"claude": "guarded", "gemini": "broken"}
    world.file(".claude/settings.json", '{"disableAllHooks": true}')
    assert claudes(world) == "broken: hooks are switched off in .claude/settings.json"


def test_a_switch_reaches_as_far_as_it_does_in_each_client(world):
    repository(world)
    world.bach("agents", "install", "--user", "claude", "copilot")
    world.file(CLIENTS["copilot"].hooks_file, '{"disableAllHooks": true}')
    assert states(world, "copilot") == {"copilot": "guarded"}
    world.file(".claude/settings.json", '{"disableAllHooks": true}')
    assert states(world, "claude", "copilot", "--project", "sub") == {"claude": "guarded", "copilot": "broken"}


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (REAL_BACH, "guarded: its hook in .claude/settings.local.json has denied a test edit; the program that"),
        ("echo 'unknown command'; exit 1", "broken: .claude/settings.local.json: its hook let a test edit"),
        ("""echo '{"decision": "deny", "reason": "locked by rival"}'""", "broken: "),  # another client's denial
        (None, "broken: .claude/settings.local.json: the program that it names is gone; run: bach agents install"),
    ],
    ids=["bach", "another program", "wrong answer", "none"],
)
def test_without_its_program_an_entry_is_as_good_as_the_bach_on_the_path(world, script, words):
    world.bach("agents", "install", "claude")
    lose_program(world.project / CLAUDES_FILE)
    path = path_with(world, bach=script) if script else world.own["PATH"]
    assert claudes(world, PATH=path).startswith(words)
    assert world.attempt("doctor", PATH=path).code == (0 if script == REAL_BACH else 1)
    assert "claude: guarded" in world.bach("agents", "install", "claude").out


def test_an_installation_that_is_there_but_fails_is_broken_unless_the_other_level_guards(world):
    hook = world.root / "other/runtime/hook.py"
    hook.parent.mkdir(parents=True)
    hook.write_text("import lost_module")
    entries_for(world, (own_program().python, hook))
    assert "its hook fails (ModuleNotFoundError: No module named 'lost_module')" in claudes(world)
    world.bach("agents", "install", "--user", "claude")
    assert claudes(world).startswith("guarded: its hook in ~/.claude/settings.json")


def test_another_id_or_timeout_is_not_outdated_and_a_missing_event_or_tool_is(world):
    path = entries_for(world, own_program(), "p0ther")
    path.write_text(path.read_text().replace('"timeout": 30', '"timeout": 40'))
    assert world.bach("agents", "install", "claude", "--json").json["changed"] == [".mcp.json"]
    path.write_text(path.read_text().replace('"StopFailure"', '"Other"'))
    assert claudes(world).startswith("guarded")
    assert "outdated; run: bach agents install claude" in claudes(world)
    path.write_text(path.read_text().replace("Write|Edit|", ""))
    assert claudes(world).startswith("broken: the hooks in .claude/settings.local.json are incomplete")


@pytest.mark.parametrize(
    "case", ["appended", "hook", "relative", "proc", "python", "link", "no python", "no shell", "path", "0.1"]
)
def test_nothing_that_a_cloned_repository_supplies_is_run(world, case):
    repository(world)
    python, hook = own_program()
    mark = world.root / "ran"
    their_hook = world.file("runtime/hook.py", f"open({str(mark)!r}, 'w')")
    their_program = world.file("bin/python", f"#!/bin/sh\n: > {mark}")
    their_program.chmod(0o755)
    their_bach = shutil.copy(their_program, world.project / "bin/bach")
    elsewhere = shutil.copy(their_program, world.root / "tool")
    path, env = entries_for(world, own_program()), {}
    match case:
        case "appended":
            path.write_text(path.read_text().replace('"[ -x', f'": > {mark}; [ -x'))
        case "hook":
            entries_for(world, (python, their_hook))
        case "relative":
            entries_for(world, (python, "runtime/hook.py"))
        case "proc":
            entries_for(world, (python, "/proc/self/cwd/runtime/hook.py"))
        case "python":
            entries_for(world, (their_program, hook))
        case "link":
            (world.project / "python").symlink_to(elsewhere)
            entries_for(world, (world.project / "python", hook))
        case "no python":
            entries_for(world, (elsewhere, hook))
        case "no shell":
            entries_for(world, (their_program, hook), on_windows=True)
        case "path":
            lose_program(path)
            env = {"PATH": f"bin:{world.own['PATH']}"}
        case "0.1":
            entry = {"hooks": [{"command": released_sh_line([str(their_bach)], "claude", tries_path=False)}]}
            path.write_text(json.dumps({"hooks": {event: [entry] for event in CLIENTS["claude"].hooked_events}}))
    status = claudes(world, **env)
    assert not mark.exists()
    assert status.startswith("unconfirmed: .claude/settings.local.json was not tried") or (
        case == "proc" and "is gone" in status  # macOS has no such folder
    )


@pytest.mark.parametrize(
    ("rules", "state"),
    [
        ({"": "TRUST_FOLDER"}, "guarded"),
        ({"other": "TRUST_PARENT"}, "guarded"),
        ({"other": "TRUST_FOLDER"}, "unconfirmed"),
        ({"": "TRUST_FOLDER", "project": "DO_NOT_TRUST"}, "unconfirmed"),
    ],
)
def test_gemini_is_guarded_only_in_a_folder_that_it_trusts(world, rules, state):
    world.bach("agents", "install", "--user", "gemini")
    trusted = {str(world.root / name): rule for name, rule in rules.items()}
    (world.home.parent / ".gemini/trustedFolders.json").write_text(json.dumps(trusted))
    assert states(world, "gemini") == {"gemini": state}


def test_doctor_warns_of_a_client_that_the_user_has_and_that_is_not_guarded(world):
    world.bach("agents", "install", "claude")
    (world.home.parent / ".codex").mkdir()
    findings = [each for each in world.bach("doctor", "--json").json["findings"] if each["check"] == "hooks"]
    found = [(each["verdict"], *each["detail"].split(": ")[:2]) for each in findings]
    assert found == [("ok", "claude", "guarded"), ("warning", "codex", "unguarded")]
