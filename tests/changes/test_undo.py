"""`changes`, `blame`, `undo` and `restore` on every face."""

import re

import pytest

from runtime.api import Partner, UndoRefused
from tests.agents.hooked import Hooked, context
from tests.agents.mcp.test_mcp import Server
from tests.changes.project import authors, changes, tree
from tests.world import posix

pytestmark = posix


def text(world, name="a"):
    return (world.project / name).read_text()


def way_back(output):
    """The words of the command that an undo has named for taking it back."""
    return re.search("To take this back: bach (.*)", output)[1].split()


@pytest.fixture
def both(world, claude, gemini):
    """Claude has changed the second line and made `c`, and Gemini has changed the third."""
    claude.bash("sed -i s/two/2/ a; echo new > c")
    gemini.use("Edit", "a", "one\n2\n3\n")
    gemini.event("Stop")


def test_one_agent_is_undone_and_the_neighbouring_line_stays(world, claude, both):
    world.file("a", "zero\none\n2\n3\n")
    lines = world.bach("blame", "a", "--json").json["lines"]
    assert [(line["line"], line["partner"]) for line in lines] == [(1, None), (2, None), (3, "claude"), (4, "gemini")]
    before = tree(world.project)
    assert "Would remove c" in world.bach("undo", "claude", "--dry-run").out
    assert tree(world.project) == before
    assert world.bach("undo", "claude").out.startswith("Changed a (undoing #")
    assert (text(world), (world.project / "c").exists(), world.litter()) == ("zero\none\ntwo\n3\n", False, [])
    assert "user has undone your changes to a, c." in context(claude.after("Read"))
    assert [each["undone"] for each in changes(world, "claude")] == [True, True]
    assert world.bach("undo", "claude").out == "Nothing to undo.\n"
    world.bach("undo", "user", "--turn")
    assert tree(world.project) == before
    assert world.bach("blame", "a", "--json").json["lines"][2]["partner"] == "claude"


def test_an_overlap_changes_nothing_and_names_lines_and_author_and_partial_does_the_rest(world, gemini, both):
    gemini.bash("sed -i s/2/II/ a")
    before = tree(world.project)
    refused = world.attempt("undo", "claude", "--json").refuses("a, line 2", "by gemini", "--partial").json
    assert (refused["refused"], refused["files"], tree(world.project)) == (True, [], before)
    assert world.attempt("undo", "claude", "--dry-run").refuses("by gemini").out == ""
    with Partner() as me, pytest.raises(UndoRefused, match="a, line 2"):
        me.undo("claude")
    world.bach("undo", "claude", "--partial")
    assert (text(world), (world.project / "c").exists()) == ("one\nII\n3\n", False)


def test_an_undo_says_which_files_may_have_had_anothers_work_and_how_to_bring_one_back(world, claude):
    claude.bash("touch c")
    claude.begin_command("pytest")
    world.file("a", "saved by the person meanwhile\n")
    claude.end_command("pytest")
    changed, removed, take_back, hint = world.bach("undo", "claude").out.splitlines()
    assert (changed.endswith("; the author is only likely)"), "likely" in removed) == (True, False)
    assert "add --path FILE" in hint
    world.bach(*take_back.partition(": bach ")[2].split(), "--path", "a")
    assert (text(world), (world.project / "c").exists()) == ("saved by the person meanwhile\n", False)


def test_changes_are_grouped_by_turn_and_can_be_narrowed(world, claude, both):
    claude.event("UserPromptSubmit", prompt="the next task")
    claude.bash("echo more >> c; rm b")
    lines = [line[21:] if line[0] != " " else line for line in world.bach("changes", "claude").out.splitlines()]
    conversation = changes(world)[0]["conversation"]
    assert [line.partition("#")[0] + line.strip().partition(" ")[2] if "#" in line else line for line in lines] == [
        f"claude ({conversation}): claude's task",
        "  $ sed -i s/two/2/ a; echo new > c",
        "    created c +1 -0",
        "    modified a +1 -1",
        f"claude ({conversation}): the next task",
        "  $ echo more >> c; rm b",
        "    deleted b +0 -1",
        "    modified c +1 -0",
    ]
    last = changes(world, "claude", "--turn")
    assert changes(world, "--since", last[0]["turn"]) == last
    assert [each[1] for each in authors(world, "--path", "a")] == ["claude", "gemini"]
    world.bach("undo", "claude", "--turn", "--path", "c")
    assert (text(world, "c"), (world.project / "b").exists()) == ("new\n", False)


def test_a_name_means_its_latest_conversation_in_this_project_and_an_older_one_can_be_named(world, claude):
    claude.bash("touch old")
    claude.event("SessionEnd")
    older = changes(world)[0]["conversation"]
    stranger = Hooked(world, "claude", folder=world.temp)
    stranger.bash("touch strange")
    stranger.event("SessionEnd")
    assert [each[0] for each in authors(world, "claude")] == ["old"]
    Hooked(world, "claude")
    assert world.bach("undo", "claude").out == "Nothing to undo.\n"
    world.bach("undo", older)
    assert not (world.project / "old").exists()
    assert "has undone your changes to old" in Hooked(world, "claude", claude.session).briefing


def test_a_patch_has_one_agents_changes_and_git_applies_it_both_ways(world, claude, both):
    claude.bash("printf 'x\\0' > binary; chmod +x b; ln -s a link")
    patch = world.root / "claude.patch"
    with Partner() as me:
        patch.write_bytes(me.patch("claude"))
    assert world.bach("changes", "claude", "--patch").out == patch.read_text()
    after = tree(world.project)
    world.git("apply", "-R", str(patch))
    assert (text(world), sorted(tree(world.project))) == ("one\ntwo\n3\n", [".gitignore", "a", "b"])
    world.git("apply", str(patch))
    assert tree(world.project) == after


def test_an_agent_that_has_undone_itself_stays_undone(world, claude):
    claude.bash("sed -i s/two/2/ a")
    claude.shell("undo", "claude").expect(0)
    assert (claude.after("Read"), world.bach("undo", "claude").out) == (None, "Nothing to undo.\n")


def test_a_file_and_a_folder_can_trade_places_and_nothing_is_written_through_a_link(world, claude):
    world.file("d/inner", "inner\n")
    before = tree(world.project)
    claude.bash("rm -r d b; echo file > d; mkdir b; echo inner > b/inner")
    world.bach("undo", "claude")
    assert (tree(world.project), world.litter()) == (before, [])
    claude.event("UserPromptSubmit")
    claude.bash("echo more >> a; rm -r d")
    (world.project / "d").symlink_to(world.temp)
    before = tree(world.project)
    world.attempt("undo", "claude", "--turn").refuses("a link has taken the place of its folder", "nothing was undone")
    assert (tree(world.project), list(world.temp.iterdir())) == (before, [])
    assert world.steps("undo")[-2:] == [("failed", "rolling_back"), ("put_back", "rolled_back")]


def test_an_undo_waits_for_locks_and_takes_all_or_none(world, both):
    world.bach("llm", "lock", "c", "--partner=rival", "--no-backup")
    world.attempt("undo", "claude", "--timeout", "0").refuses("c is locked by rival")
    assert text(world) == "one\n2\n3\n"


def test_bad_requests_are_refused(world, both):
    world.attempt("undo").refuses("PARTNER", code=64)
    world.attempt("changes", "--turn").refuses("PARTNER", code=64)
    world.attempt("undo", "cluade").refuses("No partner is called cluade", "--path FILE", "--change ID")
    world.attempt("undo", "--change", "999").refuses("no change 999")
    world.attempt("blame", "missing").refuses("no file missing")
    world.attempt("blame", world.file("binary", b"\0")).refuses("not text")
    assert [line["partner"] for line in world.bach("blame", "b", "--json").json["lines"]] == [None]


def test_the_mcp_tools_undo_the_callers_own_changes_only(world, claude, both):
    server = Server(world, "claude-code", CLAUDE_CODE_SESSION_ID=claude.session)
    assert ("created c" in server.call("changes"), "gemini" in server.call("changes")) == (True, False)
    assert "+2\n" in server.call("changes", patch=True, path="a")
    assert [line.split()[-1] for line in server.call("blame", path="a").splitlines()] == ["history", "claude", "gemini"]
    assert "no change" in server.call("undo", failing=True, changes=[changes(world, "gemini")[0]["id"]])
    assert "Removed c" in server.call("undo")
    assert text(world) == "one\ntwo\n3\n"
    claude.bash("echo {} > .mcp.json")
    assert "own edit tool" in server.call("undo", failing=True)


def test_restore_takes_back_a_creation_and_warns_of_the_edits_that_it_drops(world, both):
    assert "takes back its creation" in world.bach("llm", "restore", "c").out
    world.bach("llm", "restore", "c")
    assert text(world, "c") == "new\n"
    first = world.bach("llm", "history", "a", "--json").json["versions"][0]["id"]
    warning = world.bach("llm", "restore", "a", "--version", first, "--partner=claude").err
    assert ("dropped later changes to a by gemini." in warning, text(world)) == (True, "one\ntwo\nthree\n")


def test_changes_made_through_bach_are_undone_without_git_and_without_hooks(world):
    world.file("sub/a", "one\n")
    with Partner("script") as script, Partner("other") as other:
        script.append("sub/a", "two\n")
        other.append("sub/a", "three\n")
        script.write("new", "text")
        assert [(each.partner, each.via, each.kind) for each in other.changes("script")] == [
            ("script", "write", "modified"),
            ("script", "write", "created"),
        ]
        assert [line.partner for line in other.blame("sub/a")] == [None, "script", "other"]
        assert [each.kind for each in other.undo("script").files] == ["deleted", "modified"]
        assert "other has undone your changes" in script.inbox()[0].body
    assert text(world, "sub/a") == "one\nthree\n"


def test_a_mistyped_id_does_not_reach_into_another_project(world, both):
    made = changes(world, "--path", "a")[-1]
    other = world.root / "other"
    other.mkdir()
    world.git("init", "-q", str(other))
    elsewhere = {"prefix": ["env", "-C", other]}
    before = tree(world.project)
    world.attempt("undo", "--change", made["id"], **elsewhere).refuses("not in this project", f"--path {made['path']}")
    assert tree(world.project) == before
    assert f"bach undo --change {made['id']} --path {made['path']}" in world.bach("why", made["path"], **elsewhere).out
    undone = world.bach("undo", "--change", made["id"], "--path", made["path"], **elsewhere).out
    assert text(world) == "one\n2\nthree\n"
    world.bach(*way_back(undone), **elsewhere)
    assert tree(world.project) == before


def test_the_command_that_takes_back_an_undo_of_many_files_reaches_a_worktree_and_nothing_later(world, repository):
    side = world.root / "side"
    world.git("worktree", "add", "-q", str(side))
    agent = Hooked(world, "claude", folder=side)
    agent.bash("for n in $(seq 12); do echo $n > new$n; done")
    made = tree(side)
    undone = world.bach("undo", "claude").out
    assert len(tree(side)) == len(made) - 12
    world.bach("llm", "write", "later", stdin="mine")
    assert way_back(undone) == ["undo", "--change", "13-24"]
    world.bach(*way_back(undone))
    assert (tree(side), text(world, "later")) == (made, "mine")


def test_a_range_may_span_ids_that_are_no_changes_and_must_end_on_one(world, claude):
    before = tree(world.project)
    for name in "abc":
        claude.bash(f"echo more >> {name}")
    assert [each["id"] for each in changes(world)] == [2, 4, 5]
    world.attempt("undo", "--change", "2-50").refuses("There is no change 50.")
    world.bach("undo", "--change", "2-5")
    assert tree(world.project) == before


@pytest.mark.parametrize(
    ("word", "cause"), [("9-3", "lower id first"), ("3-", "not a whole number"), ("1-999999999", "100,000 ids at most")]
)
def test_a_wrong_range_is_named(world, word, cause):
    assert cause in world.attempt("undo", "--change", word).expect(64).err


def test_the_commands_that_why_offers_work_for_a_mode_an_odd_name_and_a_link(world, claude):
    claude.bash("chmod +x a; echo one > ./-z; ln -s a link")
    claude.bash("echo two >> ./-z; ln -sf b link")
    outputs = []
    for subject in ("a", "./-z", "link"):
        for offered in re.findall(r"bach ((?:undo|llm diff|changes) [^,\n]*)", world.bach("why", subject).out):
            outputs.append(world.bach(*offered.split()).out)
    mode, diff, undone, link = outputs
    assert " a (undoing #" in mode
    assert "+two" in diff
    assert "Changed -z" in undone
    assert "modified link" in link
