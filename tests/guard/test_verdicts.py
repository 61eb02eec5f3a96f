"""Whose work counts, what a refusal says, and how the person stays in charge."""

import re
import shlex
import threading
import time

import pytest

from tests.agents.hooked import ON_A_TERMINAL, Hooked, context, denial
from tests.changes.project import authors, commit_all
from tests.world import BACH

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
        "You can ask gemini: bach msg send gemini TEXT",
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


def follow(agent, refused):
    """Runs the command that the refusal offers, which must pass and succeed."""
    line = re.search("(?:is fine|only yours|without paths): (.*)", refusal(agent, refused))[1].replace("-m ...", "-m x")
    assert refusal(agent, line) is None
    script = f'set -o pipefail; bach() {{ {shlex.join(BACH)} "$@"; }}; {line}'
    agent.run_program(["bash", "-c", script], CLAUDE_CODE_SESSION_ID=agent.session).expect(0)
    agent.end_command(line)


def test_in_a_file_of_both_an_agent_can_commit_or_take_back_its_own_lines(world, claude, gemini):
    claude.bash("echo four >> a; git commit -qam earlier")
    gemini.use("Edit", "a", "first line\ntwo\nthree\nfour\n")
    claude.bash("echo five >> a")
    follow(claude, "git commit -m mine a")
    claude.bash("git commit -qm mine")
    assert world.git("show", "HEAD:a") == "one\ntwo\nthree\nfour\nfive\n"
    claude.bash("echo six >> a")
    follow(claude, "git checkout a")
    assert (world.project / "a").read_text() == "first line\ntwo\nthree\nfour\nfive\n"


@pytest.mark.parametrize("refused", ["git add -A && git commit -m all", "git stash -u", "git reset --hard"])
def test_the_offered_command_copes_with_staged_renames_and_new_files(world, claude, gemini, refused):
    gemini.use("Edit", "a", "its work\n")
    claude.bash("git mv b c; git rm -q .gitignore; echo new > new")
    follow(claude, refused)
    assert world.git("diff", "--name-only") == "a\n"


def test_the_offered_command_is_for_the_checkout_of_the_refused_one(world, claude, gemini):
    world.git("worktree", "add", "-q", "../side")
    gemini.bash("echo theirs >> ../side/a")
    claude.bash("echo mine >> ../side/b")
    follow(claude, "git -C ../side commit -am all")
    assert world.git("-C", "../side", "diff", "--name-only") == "a\n"


def test_no_commit_by_paths_is_offered_during_a_merge(world, claude, at_work):
    (world.project / ".git" / "MERGE_HEAD").write_text(world.git("rev-parse", "HEAD"))
    assert "Your own work is in b. Keep to those files." in refusal(claude, "git commit -am merged")


def test_an_edit_of_punctuation_or_indent_is_work(world, claude, gemini):
    gemini.use("Edit", "a", "    one()\ntwo\nthree\n")
    claude.bash("echo four >> a")
    assert "work of gemini" in refusal(claude, "git checkout a")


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
    offered = f"git worktree add -b side {world.project}-claude HEAD"
    assert offered in refusal(claude, "git switch -c side HEAD")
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


def test_to_rename_a_word_of_anothers_work_is_no_wipe_and_to_replace_the_file_is(world, claude, at_work):
    claude.bash("sed -i 's/second line/2nd row/' a")
    assert world.steps("collision") == []
    claude.bash("BACH_FORCE=1 cp b a")
    assert world.steps("collision")[-1] == ("found", "reported")


def test_a_wipe_that_may_be_an_agents_own_is_told_to_that_one_alone(world, claude, gemini, at_work):
    claude.begin_command("make test")
    assert "Unless you have meant that" in context(gemini.bash("eval 'git checkout -q a'"))
    assert claude.end_command("make test") is None


def test_a_wipe_just_after_an_edit_is_not_taken_for_a_formatter(world, claude, gemini):
    gemini.use("Edit", "a", "import os\none\ntwo\nthree\n")
    claude.bash("eval 'git checkout -q a'")
    assert "A command of claude or gemini has wiped" in context(gemini.after("Read", "b"))


@pytest.mark.slow
def test_all_of_a_large_wipe_comes_back(world, claude, gemini):
    gemini.bash("mkdir many; for n in $(seq 3000); do echo $n > many/$n; done")
    claude.bash("BACH_FORCE=1 git clean -fdq")
    for number in re.findall(r"--wipe (\d+)", context(gemini.after("Read", "b"))):
        world.bach("undo", "--wipe", number)
    assert len(list((world.project / "many").iterdir())) == 3000


def test_the_work_in_a_removed_worktree_comes_back_and_its_agent_hears_how(world, claude):
    world.git("worktree", "add", "-q", "../side")
    gemini = Hooked(world, "gemini", folder=world.root / "side")
    gemini.bash("echo theirs >> a")
    claude.bash("BACH_FORCE=1 git worktree remove --force side")
    world.bach("undo", "--wipe", re.search(r"--wipe (\d+)", context(gemini.event("PostToolUse")))[1])
    assert (gemini.folder / "a").read_text().endswith("theirs\n")


def test_a_merge_waits_for_a_held_file_and_a_pull_that_changes_one_is_told(world, claude, gemini):
    world.run(["sh", "-ec", "git switch -qc side; echo more >> a; git commit -qam more; git switch -q -"]).expect(0)
    gemini.shell("llm", "lock", "a").expect(0)
    assert "a is locked by gemini" in refusal(claude, "git merge side")
    assert "changed a, which gemini holds" in context(claude.bash("git pull -q --ff-only . side"))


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
