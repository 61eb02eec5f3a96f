"""Whom a change is credited to, and how sure that is."""

import time
from contextlib import closing

import pytest

from runtime.changes import attribution
from runtime.changes.commands import Commands, Footprint
from runtime.partners.caller import conversation_caller
from runtime.system.paths import Target
from runtime.system.place import place_of
from runtime.workspace import commands, edits
from tests.agents.hooked import ON_A_TERMINAL, Hooked, denial
from tests.changes.project import authors, changes
from tests.locks.in_process import ShiftedClock, open_workspace, request_of
from tests.world import posix

pytestmark = posix

TASK = {"tool_response": {"backgroundTaskId": "b1"}}


@pytest.fixture
def later(world):
    with closing(open_workspace(world.database, ShiftedClock())) as workspace:
        yield workspace


def test_overlapping_commands_are_told_apart_by_what_they_name_and_by_who_ran_alone(world, claude, gemini):
    world.file("before", "the person's")
    claude.begin_command("./generate > log")
    world.file("alone")
    gemini.begin_command("make && sed -i s/b/c/ b")
    for path in ("log", "b", "both"):
        world.file(path, "text")
    claude.end_command("./generate > log")
    world.file("rest")
    gemini.end_command("make && sed -i s/b/c/ b")
    world.file("after")
    assert sorted(authors(world)) == [
        ("after", None, "outside", None),
        ("alone", "claude", "shell", "likely"),
        ("b", "gemini", "shell", "likely"),
        ("both", ["claude", "gemini"], "shell", "unclear"),
        ("log", "claude", "shell", "likely"),
        ("rest", "gemini", "shell", "likely"),
    ]
    done = world.bach("undo", "claude")
    assert "Left alone, since the author is unclear" in done.out
    assert [(world.project / path).exists() for path in ("alone", "log", "both")] == [False, False, True]
    (unclear,) = changes(world, "--path", "both")
    assert "unclear (perhaps claude or gemini)" in world.bach("llm", "history", "both").out
    assert "unclear (perhaps claude or gemini)" in world.bach("why", "both").out
    world.bach("undo", "--change", unclear["id"])
    assert not (world.project / "both").exists()


def test_an_edit_during_anothers_command_is_the_editors_and_none_of_that_commands_work_is(world, claude, gemini):
    gemini.begin_command("make")
    world.file("a", "by make\n")
    assert claude.before("Edit", "a") is None
    world.file("a", "by make\nby claude\n")
    gemini.end_command("make")
    claude.after("Edit", "a")
    assert authors(world) == [("a", "gemini", "shell", "likely"), ("a", "claude", "edit", "certain")]


def test_a_long_command_is_no_certain_author_of_a_file_that_it_names(world, claude):
    claude.begin_command("sed -i s/one/1/ a && pytest")
    world.file("a", "1\ntwo\nthree\nthe person's line\n")
    assert authors(world) == [("a", "claude", "shell", "likely")]


def test_a_long_command_that_has_changed_its_file_does_not_get_what_others_do_to_it_next(world, claude, gemini):
    claude.begin_command("sed -i s/one/1/ a && pytest > log")
    world.file("a", "1\n")
    world.file("log", "one\n")
    gemini.bash("sed -i s/1/I/ a")
    assert gemini.before("Edit", "a") is None
    world.file("a", "I\nedited\n")
    changes(world)  # a scan in the middle of the edit
    gemini.after("Edit", "a")
    gemini.begin_command("./generate")
    world.file("a", "generated\n")
    world.file("log", "one\ntwo\n")
    assert [each[1:] for each in authors(world, "--path", "a")] == [
        ("claude", "shell", "likely"),
        ("gemini", "shell", "certain"),
        ("gemini", "edit", "certain"),
        (["claude", "gemini"], "shell", "unclear"),
    ]
    assert [each[1] for each in authors(world, "--path", "log")] == ["claude", "claude"]


def test_a_named_folder_is_no_proof_while_anothers_command_runs(world, claude, gemini):
    gemini.begin_command("make")
    claude.begin_command("rm -r docs")
    world.file("docs/made", "by make")
    assert authors(world) == [("docs/made", "claude", "shell", "likely")]


@pytest.mark.parametrize(("first_to_end", "via"), [("claude", "shell"), ("gemini", "edit")])
def test_neither_is_certain_where_an_edit_and_a_command_meet_in_one_file(world, claude, gemini, first_to_end, via):
    claude.begin_command("sed -i s/one/1/ a")
    assert gemini.before("Edit", "a") is None
    world.file("a", "1\ntwo\nedited\n")
    if first_to_end == "claude":
        claude.end_command("sed -i s/one/1/ a")
    gemini.after("Edit", "a")
    assert authors(world) == [("a", first_to_end, via, "likely")]


def test_a_command_whose_user_has_long_been_asked_is_no_certain_author_before_it_ends(world, gemini, later):
    gemini.begin_command("sed -i s/one/1/ a")
    gemini.event("Notification", notification_type="ToolPermission")
    world.file("a", "by hand")
    later.clock.waited = 11
    commands.scan(later, request_of("user"), place_of("."))
    assert authors(world) == [("a", "gemini", "shell", "likely")]


def test_a_brief_command_that_should_long_have_returned_is_no_certain_author(world, gemini, later):
    gemini.begin_command("sed -i s/one/1/ a")  # which its client then refuses
    world.file("a", "by hand")
    later.clock.waited = 11
    commands.scan(later, request_of("user"), place_of("."))
    assert authors(world) == [("a", "gemini", "shell", "likely")]


def test_a_lease_is_evidence_only_where_nothing_better_is_known_and_only_within_its_holders_turn(world, claude, gemini):
    claude.shell("llm", "lock", "a").expect(0)
    gemini.bash("python3 -c \"open('a', 'a').write('gemini')\"")
    world.file("a", "by a tool of another server")
    assert [each[1:] for each in authors(world)] == [("gemini", "shell", "likely"), ("claude", "lease", "likely")]
    assert "which claude holds" in claude.event("Stop")["reason"]
    claude.event("Stop", stop_hook_active=True)
    time.sleep(0.05)
    world.file("a", "by the person")
    claude.event("SessionEnd")
    assert authors(world)[-1] == ("a", None, "outside", None)


def test_a_formatters_change_is_a_part_of_the_edit(world, claude):
    claude.use("Read", "a")
    claude.use("Write", "a", "x=1;y=2\n")
    world.file("a", "x = 1\ny = 2\n")
    claude.use("Write", "a", "x=3;y=4\n")
    world.file("a", "x = 3\ny = 4\n")
    claude.event("Stop")
    assert [each[1:3] for each in authors(world)] == [("claude", "edit"), ("claude", "formatter")] * 2
    world.bach("llm", "restore", "a", "--partner=claude")
    assert (world.project / "a").read_text() == "x = 1\ny = 2\n"


def test_undoing_an_edit_by_its_id_takes_its_formatting_along(world, claude):
    claude.use("Write", "b", "x=1\n")
    world.file("b", "x = 1\n")
    world.bach("undo", "--change", changes(world)[0]["id"])
    assert (world.project / "b").read_text() == "b\n"


@pytest.mark.parametrize(("then", "is_in_doubt"), [("x = 1\n", False), ("x=1\nmine\n", True)])
def test_an_undo_doubts_what_follows_an_edit_only_if_that_has_added_a_word(world, claude, then, is_in_doubt):
    claude.use("Write", "b", "x=1\n")
    world.file("b", then)
    (file,) = world.bach("undo", "claude", "--json").json["files"]
    assert (len(file["changes"]), file["is_only_likely"]) == (2, is_in_doubt)


def test_a_formatter_that_another_runs_over_the_folder_is_that_ones(world, claude, gemini):
    claude.use("Write", "a.py", "x=1\n")
    gemini.begin_command("ruff format .")
    world.file("a.py", "x = 1\n")
    assert authors(world)[1:] == [("a.py", "gemini", "shell", "likely")]


@pytest.mark.parametrize("why_not", ["after the turn", "too late", "other words", "more words"])
def test_any_other_change_after_an_edit_is_the_persons(world, claude, later, monkeypatch, why_not):
    claude.use("Write", "a", "x=1\n")
    if why_not == "after the turn":
        claude.event("Stop")
        claude.event("UserPromptSubmit")
    texts = {"other words": "something else\n", "more words": "x=1\ndef more(work): return work\n"}
    world.file("a", texts.get(why_not, "x = 1\n"))
    if why_not == "too late":
        monkeypatch.setattr(attribution, "FORMATTER_SECONDS", -1)
        commands.scan(later, request_of("user"), place_of("."))
    assert "since you read it" in denial("claude", claude.before("Write", "a"))
    assert authors(world)[-1] == ("a", None, "outside", None)


def test_while_anothers_command_runs_only_a_change_that_adds_no_word_is_a_formatters(world, claude, gemini):
    gemini.begin_command("make")
    for path, then in (("a", "x = 1\n"), ("b", "x=1\ny\n")):
        claude.use("Write", path, "x=1\n")
        world.file(path, then)
    assert [each[:3] for each in authors(world) if each[2] != "edit"] == [
        ("a", "claude", "formatter"),
        ("b", "gemini", "shell"),
    ]


def test_an_edit_during_a_permission_prompt_is_the_persons_where_the_client_tells_and_else_in_doubt(
    world, repository, later
):
    claude = Hooked(world, "claude", **ON_A_TERMINAL)
    claude.begin_command("sed -i s/b/c/ a b")
    claude.event("PermissionRequest")
    claude.note_status("waiting")
    world.file("a", "by hand")
    assert authors(world) == [("a", None, "outside", None)]
    claude.note_status("busy")
    world.file("b", "by hand, or by sed")
    later.clock.waited = 11
    request = request_of("claude")._replace(caller=conversation_caller("claude", claude.session, None, None))
    commands.finish(later, request, claude._shell_call("sed -i s/b/c/ a b")["tool_use_id"], commands.Ending())
    assert authors(world)[1:] == [("b", "claude", "shell", "likely")]


def test_while_a_background_command_runs_what_it_does_not_name_is_unclear(world, claude):
    claude.begin_command("serve > log")
    claude.end_command("serve > log", **TASK)
    claude.event("Stop", background_tasks=[{"id": "b1"}])
    world.file("log", "started")
    world.file("c", "anyone's")
    assert sorted(authors(world)) == [("c", ["claude"], "shell", "unclear"), ("log", "claude", "shell", "likely")]
    claude.bash("python3 -c \"open('d', 'w')\"")
    claude.event("Stop", background_tasks=[])
    world.file("e")
    assert authors(world)[2:] == [("d", "claude", "shell", "likely"), ("e", None, "outside", None)]


@pytest.mark.parametrize("end", ["ten minutes", "the client dies"])
def test_a_background_command_of_whose_end_nobody_tells_counts_for_a_while(world, gemini, later, end):
    gemini.bash("(sleep 0; touch c) >/dev/null 2>&1 &")
    assert world.steps("command")[-1] == ("returned", "background")
    if end == "ten minutes":
        later.clock.waited = 601
    else:
        gemini.die()
    commands.scan(later, request_of("user"), place_of("."))
    assert world.steps("command")[-2:] == [("inspected", "ended"), ("scanned", "recorded")]


def test_a_command_of_codex_may_outlive_its_turn_and_be_reported_later(world, repository):
    codex = Hooked(world, "codex")
    codex.begin_command("make > log")
    codex.event("Stop")
    world.file("log", "done")
    codex.end_command("make > log")
    assert [dest for _, dest in world.steps("command")][2:] == ["background", "ended", "recorded"]
    assert authors(world) == [("log", "codex", "shell", "likely")]


def test_a_command_that_no_hook_followed_is_never_a_certain_author(world, claude):
    claude.begin_command("echo x > c")
    world.file("c", "x")
    claude.event("PostToolBatch")
    world.file("d")
    assert authors(world) == [("c", "claude", "shell", "likely"), ("d", None, "outside", None)]


def test_what_the_person_changes_after_stopping_a_command_is_theirs(world, repository):
    claude = Hooked(world, "claude", **ON_A_TERMINAL)
    claude.begin_command("make")
    world.file("c", "half made")
    time.sleep(0.05)
    claude.note_status("idle")
    time.sleep(0.05)
    world.file("a", "mended by hand")
    claude.event("UserPromptSubmit")
    assert sorted(authors(world)) == [("a", None, "outside", None), ("c", "claude", "shell", "likely")]


@pytest.mark.parametrize("then", ["it returns", "its turn ends", "its client dies"])
def test_a_command_whose_first_hook_was_killed_is_recorded_all_the_same(world, claude, later, then):
    changes(world)
    process = world.sql("SELECT json_extract(context, '$.process') FROM machine_states WHERE machine = 'conversation'")
    caller = conversation_caller("claude", claude.session, None, process[0][0])
    request = request_of("claude")._replace(caller=caller, process=caller.process)
    Commands(later.engine, later.history).announce(
        request, place_of("."), "one", "make", Footprint([], [], True, False), False
    )
    world.file("c")
    if then == "it returns":
        claude.end_command("make", tool_use_id="one")
    elif then == "its turn ends":
        claude.event("Stop")
    else:
        claude.die()
        commands.scan(later, request_of("user"), place_of("."))
    assert authors(world) == [("c", "claude", "shell", "likely")]


def test_a_command_whose_checkout_nobody_scans_again_is_given_up(world, claude, later):
    claude.begin_command("make")
    claude.die()
    for seconds in (0, 8 * 86400):
        later.clock.waited = seconds
        commands.scan(later, request_of("user"), place_of(str(world.temp)))
    assert world.steps("command")[-2:] == [("inspected", "ended"), ("inspected", "recorded")]


def test_a_subagents_changes_are_its_own_and_its_parents(world, claude):
    claude.bash("cat a", agent_id="reader")
    claude.bash("touch c", agent_id="writer")
    claude.event("SubagentStop", agent_id="writer")
    claude.bash("touch d")
    assert [each[:2] for each in authors(world, "claude")] == [("c", "claude-sub"), ("d", "claude")]
    assert [each[:2] for each in authors(world, "claude-sub")] == [("c", "claude-sub")]
    assert "$ touch d (by claude)" in world.bach("changes").out


@pytest.mark.parametrize("reader", ["the hook after an edit", "a scan", "a look at known files"])
def test_a_file_that_is_being_written_anew_is_not_kept_as_an_empty_one(world, repository, later, monkeypatch, reader):
    path, request = str(world.project / "a"), request_of("claude")
    edit = edits.Edit([Target(path, False)], "call", replaces_all=False)
    commands.scan(later, request, place_of("."))
    if reader != "a scan":
        edits.begin_edit(later, request, edit, 0, (), print)
    world.file("a", "")
    monkeypatch.setattr(later.clock, "sleep", lambda _: world.file("a", "filled\n"))
    if reader == "the hook after an edit":
        edits.finish_edit(later, request, edit)
    elif reader == "a scan":
        commands.scan(later, request, place_of("."))
    else:
        attribution.look_at_files(later.engine, later.history, [path])
    assert [version.size for version in later.history.versions(path)] == [14, 7]


def test_a_file_that_is_found_empty_before_its_time_stamp_has_moved_is_the_editors(world, claude, later, monkeypatch):
    """As while the system is still truncating it."""
    assert claude.before("Write", "a") is None
    path = str(world.file("a", ""))
    monkeypatch.setattr(attribution, "change_time", lambda *_: attribution.ChangeTime(1.5, 1.5))
    attribution.look_at_files(later.engine, later.history, [path])
    assert [(version.size, version.partner) for version in later.history.versions(path)] == [(14, None), (0, "claude")]
