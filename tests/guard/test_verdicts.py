"""Whose work counts, what a refusal says, and how the person stays in charge."""

import re
import threading
import time

import pytest

from tests.agents.hooked import ON_A_TERMINAL, Hooked, context, denial
from tests.changes.project import authors, commit_all

RESET = "git reset --hard"
SUBAGENT = {"agent_id": "one"}


def refusal(agent, command, **fields):
    answer = agent.begin_command(command, **fields)
    return answer and denial(agent.client, answer)


@pytest.fixture
def at_work(world, claude, gemini):
    """Gemini has changed `a`, and claude `b`."""
    gemini.use("Edit", "a", "one\nsecond line\nthree\n")
    claude.use("Edit", "b", "claude's\n")


def test_a_refusal_names_agent_files_and_the_narrower_command_and_why_explains_it(world, claude, at_work):
    assert refusal(claude, "git commit -am hunter2").splitlines() == [
        'bach: This command would commit uncommitted work of gemini (task "gemini\'s task") in a. Nothing was run.',
        "This takes only your own work, and is fine: git commit -m ... -- b",
        "Or ask gemini: bach msg send gemini TEXT",
        "Only on your user's word may you put BACH_FORCE=1 before the command, which lets it pass, on record.",
    ]
    assert (world.steps("collision"), world.steps("command")) == ([("judged", "refused")], [])
    for subject in ("a", ".", "claude", "gemini"):
        words = world.bach("why", subject).out
        assert "claude's command was refused, as it would commit work of gemini" in words
        assert "command: git commit -am hunter2" in words
        assert "others_work_at_stake(owners=['gemini'])" in words
    assert "refused" not in world.bach("why", "b").out
    assert "hunter2" not in world.bach("log", "--json").out


def test_an_offered_command_takes_odd_names_as_they_are(world, claude, at_work):
    for name in ("it's {mine}", "-n", "$(touch x)", "[a]", ":top"):
        claude.use("Write", name, "new\n")
    offered = re.search("is fine: (.*)", refusal(claude, "git add -A"))[1]
    assert claude.bash(offered) is None
    staged = world.git("diff", "--cached", "--name-only").splitlines()
    assert sorted(staged) == ["$(touch x)", "-n", ":top", "[a]", "b", "it's {mine}"]


def test_a_file_of_both_is_explained(world, claude, at_work):
    claude.use("Edit", "a", "one\nsecond line\nthree\nfour\n")
    assert "To take back only yours there: bach undo claude --path FILE" in refusal(claude, "git checkout a")


def test_the_persons_work_and_that_of_an_agent_that_has_died_stop_nothing(world, claude, gemini, at_work):
    world.file("by-hand", "mine\n")
    world.bach("llm", "write", "by-bach", stdin="mine\n")
    gemini.die()
    assert refusal(claude, "git stash -u") is None


def test_an_agent_without_hooks_is_protected_too(world, claude):
    world.bach("llm", "write", "a", "--partner=aider", stdin="its work\n")
    assert "work of aider in a" in refusal(claude, RESET)


def test_a_new_agent_does_not_own_the_work_of_an_earlier_one_of_its_name(world, claude, gemini, at_work):
    gemini.event("SessionEnd", reason="exit")
    assert "You are gemini." in Hooked(world, "gemini").briefing
    assert refusal(claude, RESET) is None


@pytest.mark.parametrize("ending", ["git commit -qm done a", "git checkout a", "sed -i 's/second line/two/' a"])
def test_work_that_is_committed_or_taken_back_is_nobodys(world, claude, gemini, at_work, ending):
    gemini.bash(ending)
    claude.use("Edit", "a", (world.project / "a").read_text() + "four\n")
    assert refusal(claude, "git commit -am mine") is None


def test_a_part_that_is_committed_no_longer_counts_and_the_rest_does(world, claude, gemini, at_work):
    claude.use("Edit", "a", "one\nsecond line\nthree\nfour\n")
    world.file("a", "zero\none\nsecond line\nthree\n")
    commit_all(world)
    world.file("a", "zero\none\nsecond line\nthree\nfour\n")
    assert refusal(claude, "git add a") is None
    assert "work of claude" in refusal(gemini, "git add a")


def test_a_formatter_neither_gains_nor_takes_work(world, claude, gemini, at_work):
    claude.bash("sed -i 's/ /\\n  /' a")
    assert "work of gemini" in refusal(claude, "git add a")
    assert refusal(gemini, "git add a") is None


def test_what_is_staged_counts_for_a_commit_and_not_what_came_after(world, claude, gemini, at_work):
    claude.bash("git add b")
    gemini.use("Edit", "b", "claude's\nand gemini's\n")
    assert refusal(claude, "git commit -m mine") is None
    assert "work of gemini" in refusal(claude, "git commit -m mine b")


def test_what_a_running_command_of_the_other_has_made_counts_at_once(world, claude, gemini):
    gemini.begin_command("./generate")
    world.file("generated", "text\n")
    assert "in generated" in refusal(claude, "git clean -f")


def test_a_stash_is_refused_even_if_the_command_pops_it(claude, at_work):
    assert "would stash" in refusal(claude, "git stash && make test; git stash pop")


def test_a_rebase_is_refused_only_if_it_would_stash_or_discard(world, claude, at_work):
    assert refusal(claude, "git pull --rebase") is None
    assert "would stash" in refusal(claude, "git pull --rebase --autostash")
    world.git("config", "rebase.autoStash", "true")
    assert "would stash" in refusal(claude, "git rebase main")
    (world.project / ".git" / "rebase-merge").mkdir()
    assert "would discard" in refusal(claude, "git rebase --abort")


def test_a_branch_may_be_switched_under_an_idle_agent_that_has_nothing_uncommitted(world, claude, gemini):
    assert "git worktree add -b side ../claude-worktree" in refusal(claude, "git switch -c side")
    gemini.event("Stop")
    assert refusal(claude, "git switch -c side") is None


def test_a_file_may_be_written_anew_once_it_has_been_read(world, claude, gemini, at_work):
    assert "Read the file first" in refusal(claude, "echo new > a")
    claude.bash("cat a")
    gemini.use("Edit", "a", "one\nsecond line\nthree\nmore\n")
    assert "would overwrite" in refusal(claude, "echo new > a")
    claude.bash("cat a")
    assert refusal(claude, "echo new > a") is None


def test_a_plain_folder_is_guarded_against_removal(world):
    claude, gemini = Hooked(world, "claude"), Hooked(world, "gemini")
    gemini.use("Write", "notes/a", "text\n")
    assert "in notes/a" in refusal(claude, "rm -r notes")


def test_a_subagent_may_take_its_parents_work_but_not_a_siblings(world, claude):
    claude.use("Edit", "a", "the parent's\n")
    assert refusal(claude, "git add a", **SUBAGENT) is None
    claude.use("Edit", "b", "the subagent's\n", **SUBAGENT)
    assert "work of claude-sub" in refusal(claude, "git add b", agent_id="two")
    assert "work of claude-sub" in refusal(claude, "git add b")
    claude.event("SubagentStop", **SUBAGENT)
    assert refusal(claude, "git add b") is None


# Locks


def test_a_command_waits_for_a_lock_and_leaves_none(world, claude, gemini):
    gemini.before("Edit", "a")
    ending = threading.Thread(target=lambda: (world.until_waiting("claude"), gemini.after("Edit", "a")))
    ending.start()
    assert refusal(claude, "sed -i s/one/1/ a") is None
    ending.join()
    assert world.steps("lock", "claude") == [("requested", "waiting"), ("looked", "locked"), ("released", "free")]
    assert (world.steps("collision"), world.litter()) == ([], [])


def test_a_lock_file_from_elsewhere_binds_the_shell_unless_it_is_stale(world, claude):
    world.hand_lock("a", "codex")
    world.hand_lock("b", "codex", age=1000)
    assert "a is locked by codex" in refusal(claude, "echo more >> a")
    assert refusal(claude, "echo more >> b") is None
    assert "locked_by_another(holders=['codex']" in world.bach("why", "a").out


def test_an_agents_own_lock_is_not_in_its_way(world, claude):
    claude.shell("llm", "lock", "a").expect(0)
    assert claude.bash("sed -i s/one/1/ a") is None


def test_both_hear_when_a_script_changes_a_held_file(world, claude, gemini):
    gemini.shell("llm", "lock", "a").expect(0)
    said = "has probably changed a, which gemini holds."
    assert said in context(claude.bash("python3 -c \"open('a', 'a').write('x')\""))
    assert said in context(gemini.after("Read", "b"))
    assert world.steps("collision") == [("found", "reported")]


def test_nobody_hears_of_a_change_from_before_the_lock_or_that_may_be_the_holders(world, claude, gemini):
    claude.begin_command("./script")
    world.file("a", "by the script\n")
    time.sleep(0.1)
    gemini.shell("llm", "lock", "a", "b", "--no-backup").expect(0)
    gemini.begin_command("./other")
    world.file("b", "by either\n")
    assert claude.end_command("./script") is None
    assert world.steps("collision") == []


# The person


@pytest.mark.parametrize(
    "forced", [f"BACH_FORCE=1 {RESET}", f"BACH_FORCE=1 cd . && {RESET}", f"env BACH_FORCE=1 {RESET}"]
)
def test_a_forced_command_passes_on_record_and_the_other_can_bring_its_work_back(
    world, claude, gemini, at_work, forced
):
    told = context(claude.bash(forced))
    assert all(words in told for words in ("It was run all the same", "gemini is told too"))
    assert world.steps("collision") == [("judged", "allowed"), ("found", "reported")]
    assert "claude forced a command that would discard work of gemini" in world.bach("why", "a").out
    notice = context(gemini.after("Read", "b"))
    assert f"A command of claude (`{forced}`) has wiped uncommitted work of gemini in a." in notice
    gemini.shell(*re.search("bach (undo .*)", notice)[1].split()).expect(0)
    assert [(world.project / name).read_text() for name in "ab"] == ["one\nsecond line\nthree\n", "b\n"]
    assert "work of gemini" in refusal(claude, RESET)


@pytest.mark.parametrize("command", [f"BACH_FORCE=0 {RESET}", f"echo BACH_FORCE=1; {RESET} # BACH_FORCE=1"])
def test_only_the_prefix_forces_and_not_the_clients_environment(world, at_work, command):
    assert "Nothing was run" in refusal(Hooked(world, "codex", BACH_FORCE="1"), command)


def test_force_passes_a_lock_and_its_holder_is_told(world, claude, gemini):
    gemini.shell("llm", "lock", "a").expect(0)
    (world.home / "config.toml").write_text("lock_wait_seconds = 0\n")
    claude.bash("BACH_FORCE=1 sed -i s/one/1/ a")
    assert "has changed a, which gemini holds" in context(gemini.after("Read", "b"))


def test_a_script_that_wipes_work_is_reported_once_and_an_edit_beside_it_is_not(world, claude, gemini, at_work):
    claude.bash("sed -i s/three/3/ a")
    assert world.steps("collision") == []
    claude.bash("eval 'git checkout -q .'")
    claude.bash("touch c")
    assert world.steps("collision") == [("found", "reported")]
    assert "has probably wiped" in context(gemini.after("Read", "b"))


def test_a_stash_that_is_popped_gives_the_work_back_to_its_author(world, claude, gemini, at_work):
    claude.bash("BACH_FORCE=1 git stash")
    claude.bash("git stash pop")
    assert refusal(gemini, "git add a") is None
    assert "work of gemini" in refusal(claude, "git add a")


def test_codex_is_told_of_the_tool_and_a_wrong_number_is_refused(world, claude):
    codex = Hooked(world, "codex")
    codex.use("Edit", "a", "its work\n")
    claude.bash(f"BACH_FORCE=1 {RESET}")
    assert re.search(r"bach's undo tool and wipe=\d+\.", context(codex.bash("true")))
    world.attempt("undo", "--wipe", "1").refuses("There is no wipe 1.")


@pytest.mark.parametrize(("setting", "steps"), [("warn", [("judged", "allowed")]), ("OFF", [])])
def test_the_setting_lets_a_command_pass_and_the_other_is_told_all_the_same(
    world, claude, gemini, at_work, setting, steps
):
    (world.home / "config.toml").write_text(f'guard = "{setting}"\n')
    answer = claude.begin_command(RESET)
    assert list(answer or {}) == (["systemMessage"] if steps else [])
    assert world.steps("collision") == steps
    world.git("reset", "-q", "--hard")
    assert ("would discard" in context(claude.end_command(RESET))) == bool(steps)
    assert "wiped" in context(gemini.after("Read", "b"))


def test_a_wrong_setting_is_named(world):
    world.attempt("status", BACH_GUARD="false").refuses("guard is 'false', not deny, warn or off")


@pytest.mark.parametrize("command", [RESET, f"BACH_FORCE=1 {RESET}"])
def test_a_client_that_can_ask_its_user_asks_whatever_the_prefix(world, gemini, command):
    gemini.use("Edit", "a", "its work\n")
    claude = Hooked(world, "claude", **ON_A_TERMINAL)
    verdict = claude.begin_command(command)["hookSpecificOutput"]
    assert verdict["permissionDecision"] == "ask"
    assert "would discard uncommitted work of gemini" in verdict["permissionDecisionReason"]
    assert "has stopped your command" in context(claude.event("UserPromptSubmit", prompt="no, leave that"))
    claude.bash(command)
    assert [dest for _, dest in world.steps("collision")] == ["asking", "refused", "asking", "allowed", "reported"]
    assert "Nothing was run" in refusal(claude, "git switch -c side", permission_mode="dontAsk")


# What cannot be read


@pytest.mark.parametrize(
    "command",
    [f'{RESET}; echo "unclosed', f"{RESET} # {'x' * 300_000}", "(" * 500 + RESET + ")" * 500, f"{RESET}\0"],
    ids=["unparsable", "huge", "nested", "nul"],
)
def test_a_command_that_cannot_be_read_is_allowed_and_recorded(world, claude, at_work, command):
    assert claude.begin_command(command) is None
    world.git("reset", "-q", "--hard")
    assert "wiped" in context(claude.end_command(command))
    assert ("a", "claude", "shell", "likely") in authors(world)


def test_powershell_gets_the_git_rules_and_its_own_prefix(world, claude, at_work):
    assert "put $env:BACH_FORCE=1; before" in refusal(claude, "git status; git checkout -- .", tool_name="PowerShell")
    assert "would discard" in refusal(claude, "Remove-Item -Force .\\a", tool_name="PowerShell")
    assert refusal(claude, "git checkout -- b", tool_name="PowerShell") is None
    assert list(claude.begin_command("$env:BACH_FORCE=1; git checkout -- .", tool_name="PowerShell")) == [
        "systemMessage"
    ]


def test_judging_leaves_gits_files_as_they_are(world, claude, at_work):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in (world.project / ".git").rglob("*")}

    before = stamps()
    assert refusal(claude, "git add . && git stash && git checkout HEAD~0 -- a && git clean -fdx && git commit -am x")
    assert stamps() == before
