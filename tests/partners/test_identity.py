import sys
import time

import pytest

from runtime.api import BachError, Partner
from tests.world import BACH, ago, fields, finish, posix, until


def statuses(world):
    return world.sql("SELECT partner_name, status FROM partner_presence ORDER BY id")


def whoami(caller, *words, **env):
    return caller.bach("session", "next", "--json", *words, **env).json["partner"]


@pytest.mark.parametrize("name", ["claude", None])
@pytest.mark.core
def test_two_terminals_are_two_partners_and_exclude_each_other(world, name):
    first, second = world.terminal(), world.terminal()
    if name:
        assert "Also online: none" in first.bach("--startup", "--partner=claude", "--mode=silent").out
        greeting = second.bach("--startup", "--partner=claude", "--mode=silent")
        assert all(words in greeting.out for words in ("Clocked in as claude-2", "claude: online", "V3"))
        assert "taken" in greeting.err
    name = name or "user"
    first.bach("llm", "lock", "a")
    assert f"locked by {name} " in second.attempt("llm", "lock", "a", "--timeout=0").expect(1).err
    second.bach("llm", "lock", "b")
    assert world.litter() == [f"a.lock.{name}", f"b.lock.{name}-2"]
    for _ in range(2):
        second.bach("--shutdown", f"--partner={name}")
    assert world.litter() == [f"a.lock.{name}"]
    assert statuses(world) == [(name, "online"), (f"{name}-2", "offline")]


def test_a_name_means_the_callers_alias_and_else_exactly_that_partner(world):
    first, second, third = (world.terminal() for _ in range(3))
    first.bach("--startup", "--partner=claude")
    second.bach("--partner", "Claude", "--startup")
    assert [whoami(each, "--partner=claude") for each in (first, second, third)] == ["claude", "claude-2", "claude"]
    assert whoami(third) == "user"
    assert second.bach("msg", "send", "claude", "hello", "--json").json["messages"][0]["recipient"] == "claude"


def test_starting_up_twice_in_one_terminal_is_one_session(world):
    terminal = world.terminal()
    terminal.bach("--startup", "--partner=claude")
    terminal.bach("llm", "lock", "a")
    assert "a: claude" in terminal.bach("--startup", "--partner=claude", "--mode", "gui").out
    assert statuses(world) == [("claude", "online")]


def test_the_flag_beats_the_variable_and_may_stand_anywhere(world):
    assert whoami(world, BACH_PARTNER="gemini") == "gemini"
    world.bach("--partner=ollama", "llm", "lock", "a", BACH_PARTNER="gemini")
    world.bach("llm", "--partner", "ollama", "lock", "b")
    assert world.litter() == ["a.lock.ollama", "b.lock.ollama"]


@pytest.mark.parametrize(
    ("variable", "client"),
    [
        ("CLAUDE_CODE_SESSION_ID", "claude"),
        ("CODEX_THREAD_ID", "codex"),
        ("GEMINI_SESSION_ID", "gemini"),
        ("COPILOT_AGENT_SESSION_ID", "copilot"),
    ],
)
@pytest.mark.slow
def test_a_clients_session_is_one_caller_whichever_shell_it_uses(world, variable, client):
    names = [finish(world.start("session", "next", "--json", **{variable: id_})).json["partner"] for id_ in "aba"]
    assert names == [client, f"{client}-2", client]


@posix
def test_a_client_that_only_marks_its_shells_is_known_by_its_process(world):
    client = f"""
        import json, subprocess
        for _ in range(2):
            shell = ["sh", "-c", '"$@"; true', "sh", *{BACH}, "session", "next", "--json"]
            out = subprocess.check_output(shell, env=os.environ | {{"GEMINI_CLI": "1"}}, start_new_session=True)
            print(json.loads(out)["partner"])
        input()
    """
    names = []
    for _ in range(2):
        process = world.python(client, CLAUDE_CODE_SESSION_ID="an outer client")
        names += [process.stdout.readline().strip() for _ in range(2)]
    assert names == ["gemini", "gemini", "gemini-2", "gemini-2"]


def test_new_invents_a_name_each_time(world):
    terminal = world.terminal()
    names = [terminal.bach("--startup", "--partner=new", "--json").json["partner"] for _ in range(2)]
    assert len(set(names)) == 2
    assert whoami(terminal) == names[1]


@pytest.mark.parametrize(
    "name", ["a/b", "..", "a.b", "a b", "a\nb", "-x", "a:b", "*", "x" * 65, "all", "BAK", "telegram"]
)
def test_a_name_that_is_unsafe_or_reserved_is_refused(world, name):
    world.attempt("llm", "lock", "a", f"--partner={name}").refuses("name")
    with pytest.raises(BachError):
        Partner(name)
    assert world.litter() == statuses(world) == []


def test_any_other_name_works(world):
    world.bach("llm", "presence", "--partner=Jürgen_助手-7")
    assert "jürgen_助手-7: ACTIVE" in world.bach("llm", "check").out


@pytest.mark.core
def test_what_a_dead_partner_held_is_cleaned_up_on_record(world):
    file = world.file("a", "old")
    terminal = world.terminal()
    terminal.bach("--startup", "--partner=claude")
    terminal.bach("llm", "presence")
    terminal.bach("llm", "lock", "a")
    file.write_text("half done")
    terminal.close()
    assert "Also online: none" in world.bach("--startup", "--partner=gemini").out
    assert statuses(world) == [("claude", "crashed"), ("gemini", "online")]
    assert world.steps("lock")[-1] == ("partner_crashed", "lost")
    assert world.litter() == []
    assert fields(world.project / ".claude_presence")["status"] == "FINISHED"
    assert world.bach("llm", "history", "a", "--json").json["versions"][-1]["partner"] == "claude"
    assert world.terminal().bach("--startup", "--partner=claude", "--json").json["partner"] == "claude"


def test_a_partner_that_timed_out_keeps_its_name_and_is_told_of_its_lost_lease(world):
    thinker = world.terminal()
    thinker.bach("--startup", "--partner=claude", "--task=think")
    thinker.bach("llm", "lock", "a")
    world.sql("UPDATE partner_presence SET last_heartbeat = ?", ago(301))
    assert world.terminal().bach("--startup", "--partner=claude", "--json").json["partner"] == "claude-2"
    assert world.litter() == []
    thinker.attempt("llm", "write", "a").refuses("claude has lost", "timed out")
    assert statuses(world) == [("claude", "crashed"), ("claude-2", "online"), ("claude", "online")]
    assert "working on: think" in world.bach("partner", "list").out


def test_a_named_command_keeps_a_session_whose_first_shell_has_gone(world):
    terminal = world.terminal()
    terminal.bach("--startup", "--partner=claude")
    terminal.close()
    world.bach("llm", "lock", "a", "--partner=claude")
    world.bach("partner", "list")
    assert world.litter() == ["a.lock.claude"]


def test_every_command_is_a_heartbeat_for_the_row_and_the_presence_file(world):
    world.bach("llm", "presence", "--partner=claude")
    for command in (["msg", "count"], ["llm", "unlock"], ["partner", "list"]):
        before = ago(0)
        world.bach(*command, "--partner=claude")
        assert world.sql("SELECT last_heartbeat FROM partner_presence")[0][0] > before
        assert fields(world.project / ".claude_presence")["heartbeat"] > before
    assert len(world.steps("partner")) == 1


def test_looking_at_the_list_or_shutting_down_clocks_nobody_in(world):
    assert "Nobody" in world.bach("partner", "list").out
    assert "not clocked in" in world.bach("--shutdown").out
    assert statuses(world) == []


def test_a_python_partner_clocks_in_beats_and_clocks_out(world, monkeypatch):
    monkeypatch.setenv("BACH_PARTNER_SECONDS", "1")
    world.terminal().bach("--startup", "--partner=claude", "--task=review")
    with Partner("claude", task="index") as me:
        assert (me.name, [(other.name, other.task) for other in me.others()]) == ("claude-2", [("claude", "review")])
        time.sleep(1.5)
        assert me.others() == []
        assert statuses(world) == [("claude", "crashed"), ("claude-2", "online")]
    assert statuses(world)[1] == ("claude-2", "offline")
    with pytest.raises(BachError, match="closed"):
        me.send("claude", "too late")


def test_a_script_in_a_terminal_neither_ends_nor_renames_its_session(world):
    terminal = world.terminal()
    terminal.bach("--startup", "--partner=claude")
    terminal.bach("llm", "lock", "a")
    for script in (
        "Partner('claude')",
        "Partner('bot')",
        "Partner('claude'); os._exit(1)",
        "Partner('bot'); os._exit(1)",
    ):
        terminal.run(sys.executable, "-c", f"import os; from runtime.api import Partner; {script}")
        assert whoami(terminal) == "claude"
    assert world.litter() == ["a.lock.claude"]
    assert statuses(world) == [("claude", "online"), ("bot", "offline"), ("bot", "crashed")]


def test_a_session_of_several_programs_ends_with_the_last(world):
    programs = [world.holder("bot", path, CODEX_SESSION_ID="one") for path in "ab"]
    finish(programs[0], "\n").expect(0)
    assert statuses(world) == [("bot", "online")]
    finish(programs[1], "\n").expect(0)
    assert statuses(world) == [("bot", "offline")]


def test_a_waiting_command_goes_on_beating(world):
    world.hand_lock("a", "ollama")
    world.start("llm", "lock", "a", "--partner=claude", BACH_PARTNER_SECONDS=0.3)
    world.until_waiting("claude")
    beats = set()
    until(lambda: beats.update(world.sql("SELECT last_heartbeat FROM partner_presence")) or len(beats) > 2)


def time_out(world):
    world.sql("UPDATE partner_presence SET last_heartbeat = ?", ago(301))


def test_a_client_that_timed_out_with_a_lease_keeps_its_name_and_cannot_write_under_a_newcomers(world):
    world.bach("llm", "lock", "a", CODEX_SESSION_ID="old")
    time_out(world)
    assert world.bach("llm", "lock", "a", "--json", CODEX_SESSION_ID="new").json["partner"] == "codex-2"
    world.attempt("llm", "write", "a", "--partner=codex", CODEX_SESSION_ID="old").refuses("codex has lost")


def test_a_client_whose_name_was_given_away_does_not_become_the_newcomer(world):
    for session in ("first", "second", "third"):
        assert world.bach("--startup", "--partner=scout", "--json", CODEX_SESSION_ID=session).json["partner"] == "scout"
        time_out(world)
    world.bach("llm", "lock", "a", CODEX_SESSION_ID="third")
    assert "not clocked in" in world.bach("--shutdown", "--partner=scout", CODEX_SESSION_ID="first").out
    assert whoami(world, "--partner=scout", CODEX_SESSION_ID="first") == "scout-2"
    assert whoami(world, CODEX_SESSION_ID="second") == "scout-3"
    assert world.litter() == ["a.lock.scout"]


def test_the_next_bearer_of_a_name_inherits_neither_losses_nor_presence(world):
    yesterday = world.terminal()
    yesterday.bach("llm", "presence", ".", "an old task")
    yesterday.bach("llm", "lock", "a")
    time_out(world)
    world.bach("partner", "list")
    yesterday.close()
    assert world.terminal().bach("llm", "write", "a", "--json").json["partner"] == "user"
    assert fields(world.project / ".user_presence")["status"] == "FINISHED"


def in_a_shell_of_its_own(world, *words):
    return finish(world.spawn(["sh", "-c", '"$@"; exit $?', "sh", *BACH, *words]))


@posix
def test_a_lease_outlives_the_shell_that_was_started_for_its_command(world):
    in_a_shell_of_its_own(world, "llm", "lock", "a").expect(0)
    world.bach("partner", "list")
    assert "locked by user " in in_a_shell_of_its_own(world, "llm", "lock", "a", "--timeout=0").expect(1).err


@posix
def test_closing_a_real_terminal_frees_its_leases_even_without_a_startup(world):
    script = "import pty; pty.spawn(['sh', '-c', '\"$@\"; true', 'sh', *sys.argv[1:]])"
    finish(world.python(script, *BACH, "llm", "lock", "a")).expect(0)
    assert world.litter() == ["a.lock.user"]
    world.bach("partner", "list")
    assert world.litter() == []


def test_locks_taken_before_the_startup_are_pointed_out_and_freed_by_the_shutdown(world):
    terminal = world.terminal()
    terminal.bach("llm", "lock", "early")
    assert "still hold locks as user" in terminal.bach("--startup", "--partner=codex").err
    terminal.bach("--shutdown")
    assert world.litter() == []
    assert statuses(world) == [("user", "offline"), ("codex", "offline")]


def test_a_crashed_name_is_closed_again_after_bach_has_used_it_and_can_clock_out(world):
    world.bach("msg", "count", "--partner=claude")
    for _ in range(2):
        world.sql("UPDATE partner_presence SET status = 'online', last_heartbeat = '2020-01-01T00:00:00'")
        assert "claude: crashed" in world.bach("partner", "list").out
    world.bach("--shutdown", "--partner=claude")
    assert [dest for _, dest in world.steps("partner")] == ["online", "crashed", "crashed", "offline"]
