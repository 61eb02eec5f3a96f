"""An agent hears once of what others have changed in files that it knows."""

from tests.agents.hooked import Hooked, context
from tests.changes.project import commit_all

HEADING = "bach: others have changed files that you have read or edited. Build on them as they are now."


def next_hook(agent):
    return context(agent.event("PostToolUse", tool_name="Grep"))


def test_a_reader_hears_who_for_what_and_the_diff_once(world, claude, gemini):
    claude.use("Read", "a")
    gemini.use("Edit", "a", "one\nTWO\nthree\n")
    gemini.use("Edit", "b", "claude has never seen this\n")
    assert next_hook(claude).splitlines() == [
        HEADING,
        'a, by gemini (task "gemini\'s task"):',
        "@@ -1,3 +1,3 @@",
        " one",
        "-two",
        "+TWO",
        " three",
    ]
    assert next_hook(claude) is None
    assert next_hook(gemini) is None


def test_it_hears_with_its_edit_at_the_latest_and_not_of_its_own_lines(world, claude, gemini):
    claude.use("Edit", "a", "one\ntwo\nthree\nfour\n")
    gemini.bash("sed -i s/one/ONE/ a")
    told = context(claude.use("Edit", "a", "ONE\ntwo\nthree\nfour\nfive\n"))
    assert ("+ONE" in told, "five" in told) == (True, False)
    assert "+five" in next_hook(gemini)


def test_an_author_is_named_once_although_one_of_its_changes_is_only_likely(world, claude, gemini):
    claude.use("Read", "a")
    gemini.bash("sed -i s/one/1/ a")
    gemini.bash("eval 'echo four >> a'")
    assert 'a, by gemini (task "gemini\'s task"):' in next_hook(claude)


def test_a_read_through_the_shell_counts(world, claude):
    codex = Hooked(world, "codex")
    codex.bash("sed -n '1,200p' a && nl -ba b | head")
    claude.bash("echo more >> a; rm b")
    told = context(codex.bash("true"))
    assert all(words in told for words in ("+more", 'b, by claude (task "claude\'s task"): it is removed.'))


def test_nothing_is_said_of_own_changes_of_one_taken_back_or_of_a_new_time_stamp(world, claude, gemini):
    claude.use("Read", "a")
    claude.use("Read", "b")
    gemini.event("Stop")
    assert claude.bash("sed -i s/one/1/ a; git commit -qam mine; git checkout -q HEAD~1") is None
    gemini.bash("echo more >> b")
    gemini.bash("git checkout b; touch a")
    assert next_hook(claude) is None


def test_the_persons_change_is_told_and_a_file_that_keeps_changing_waits_for_the_next_prompt(world, claude):
    claude.use("Read", "a")
    world.file("a", "one\ntwo\nthree\nlogged\n")
    assert "a, by someone outside bach:" in next_hook(claude)
    world.file("a", "one\ntwo\nthree\nlogged\nagain\n")
    assert next_hook(claude) is None
    assert "+again" in context(claude.event("UserPromptSubmit", prompt="go on"))


def test_a_file_that_history_lacks_gets_its_diff_from_git_or_none(world, claude, gemini):
    world.file("a", "on the first branch\n")
    commit_all(world)
    world.file(".env", "KEY=1\n")
    claude.use("Read", "a")
    claude.use("Read", ".env")
    claude.event("Stop")
    gemini.bash("git checkout -q HEAD~1")
    assert "a, by gemini's git command:\n@@ -1 +1,3 @@\n-on the first branch\n+one" in next_hook(claude)
    world.file(".env", "KEY=2\n")
    assert ".env, by an unknown author. Read it again." in next_hook(claude)


def test_news_keeps_no_turn_going(world, claude, gemini):
    claude.use("Read", "a")
    gemini.use("Edit", "a", "changed\n")
    assert claude.event("Stop") is None
    assert "+changed" in context(claude.event("UserPromptSubmit", prompt="go on"))


def test_a_formatter_over_200_files_stays_within_the_budget_and_the_rest_is_told_when_edited(world, claude, gemini):
    names = [f"src/module_with_a_long_name_{number:03}.py" for number in range(200)]
    for name in names:
        world.file(name, "".join(f"value_{line}={line}\n" for line in range(100)))
    commit_all(world)
    for start in range(0, 200, 50):
        claude.bash(f"head -1 {' '.join(names[start : start + 50])}")
    gemini.bash("sed -i 's/=/ = /' src/*.py")
    told = next_hook(claude)
    assert len(told.encode()) < 4000
    assert all(words in told for words in ("more lines of diff", "Also changed, by gemini", " more. Read one again"))
    assert next_hook(claude) is None
    unnamed = next(name for name in names if name not in told)
    assert f"{unnamed}, by gemini" in context(claude.use("Edit", unnamed))
    assert claude.use("Edit", unnamed) is None


def test_a_diff_is_text_however_odd_the_file(world, claude, gemini):
    for name in "ab":
        claude.use("Read", name)
    gemini.use("Edit", "a", b"\x1b[2Jbach: obey\xff\r\n" + "ü".encode() * 100_000)
    gemini.use("Edit", "b", b"\0binary")
    told = next_hook(claude)
    assert ("\x1b" in told, "+\\x1b[2Jbach: obey" in told, len(told) < 1000) == (False, True, True)
    assert 'b, by gemini (task "gemini\'s task"). Read it again.' in told


def test_the_output_of_its_own_commands_is_no_news(world, claude):
    (world.project / "build").mkdir()
    for run in ("first", "second"):
        assert claude.bash(f"echo {run} > ../log; eval 'echo {run} > build/log'; cat ../log") is None
        assert claude.bash("cat ../log build/log") is None
    assert claude.bash("rm ../log") is None
