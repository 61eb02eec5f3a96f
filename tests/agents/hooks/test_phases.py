"""What each hook does and leaves undone: whom it clocks in, whose edits it ends, and what counts as seen."""

import os

import pytest

from runtime.history.file_state import FILE_LIMIT
from tests.agents.hooked import Hooked, context, denial, online
from tests.world import backdate, posix

SUBAGENT = {"agent_id": "one"}


@pytest.fixture
def claude(world):
    world.own["BACH_LOCK_WAIT_SECONDS"] = "0"
    world.file("a", "old")
    return Hooked(world, "claude")


def may_overwrite(agent):
    answer = agent.before("Write", "a")
    assert answer is None or "since you read it" in denial("claude", answer)
    return answer is None


def test_a_subagent_gets_a_name_with_its_first_edit_and_leaves_alone(world, claude):
    claude.before("Read", "a", **SUBAGENT)
    claude.after("Edit", "a", **SUBAGENT)
    assert online(world) == ["claude"]
    claude.before("Edit", "a", **SUBAGENT)
    claude.event("SubagentStop")
    assert (online(world), world.litter()) == (["claude", "claude-sub"], ["a.lock.claude-sub"])
    assert not list(world.project.glob(".claude-sub*"))
    claude.event("SubagentStop", **SUBAGENT)
    assert (online(world), world.litter()) == (["claude"], [])


def test_a_turns_end_frees_a_subagents_edit_only_if_none_works_on(world, claude):
    claude.before("Edit", "a", **SUBAGENT)
    claude.before("Edit", "b")
    claude.event("Stop")
    assert world.litter() == ["a.lock.claude-sub"]
    claude.event("Stop", background_tasks=[])
    assert world.litter() == []


def test_only_the_end_of_its_own_call_frees_an_edit(world, claude):
    claude.before("Edit", "a", tool_use_id="")
    claude.before("Edit", "b", tool_use_id="")
    claude.after("Read", "a", tool_use_id="")
    claude.after("Edit", "a", tool_use_id="another")
    claude.after("Edit", "b", tool_use_id="")
    assert world.litter() == ["a.lock.claude"]


def test_the_user_may_choose_the_name(world):
    Hooked(world, "claude", BACH_PARTNER="reviewer")
    assert online(world) == ["reviewer"]


def test_an_edit_that_was_forced_is_reported_to_model_and_user(world, claude):
    claude.before("Edit", "a")
    world.bach("llm", "unlock", "--force", "a")
    answer = claude.after("Edit", "a")
    assert "may have overwritten another's" in context(answer)
    assert "has lost its lock on a" in answer["systemMessage"]


@posix
def test_a_pipe_is_not_locked_and_a_path_that_loops_stops_only_an_edit(world, claude):
    os.mkfifo("pipe")
    os.symlink("loop", "loop")
    assert (claude.before("Edit", "pipe"), claude.before("Edit", "new/"), world.litter()) == (None, None, [])
    assert world.steps("lock") == []
    assert "Cannot tell where" in denial("claude", claude.before("Edit", "loop"))
    assert (claude.before("Read", "loop"), claude.after("Edit", "loop")) == (None, None)


@posix
def test_a_path_that_loops_since_a_patch_began_does_not_keep_its_other_files_locked(world):
    codex = Hooked(world, "codex")
    codex.before("Edit", "loop", "a", tool_use_id="")
    os.symlink("loop", "loop")
    codex.after("Edit", "loop", "a", tool_use_id="")
    assert "a.lock.codex" not in world.litter()


@pytest.mark.parametrize("tool", ["Read", "Edit", "Write"])
def test_a_change_since_any_tool_saw_the_file_stops_an_overwrite_but_no_edit(world, claude, tool):
    claude.use(tool, "a")
    world.file("a", "a rival's")
    assert (may_overwrite(claude), world.litter()) == (False, [])
    claude.use("Edit", "a", "a rival's, edited")
    assert not may_overwrite(claude)
    claude.use("Read", "a")
    assert may_overwrite(claude)


@pytest.mark.parametrize("tool", ["Read", "Edit", "Write"])
def test_a_tool_that_failed_has_seen_nothing(world, claude, tool):
    claude.use(tool, "a", error="failed")
    world.file("a", "a rival's")
    assert may_overwrite(claude)


def test_a_read_of_a_missing_file_has_seen_that_it_is_missing(world, claude):
    os.unlink("a")
    claude.use("Read", "a", error="no such file")
    world.file("a", "a rival's")
    assert not may_overwrite(claude)


def test_a_change_during_a_read_counts_as_unseen(claude):
    claude.use("Read", "a", "a rival's")
    assert not may_overwrite(claude)


def test_ones_own_changes_count_as_seen_until_anothers_comes_between(world, claude):
    claude.use("Read", "a")
    claude.shell("llm", "append", "a", text="mine").expect(0)
    claude.use("Edit", "a", "mine too")
    assert may_overwrite(claude)
    claude.event("Stop")
    world.bach("llm", "append", "a", stdin="theirs", BACH_PARTNER="gemini")
    assert "changed by gemini" in denial("claude", claude.before("Write", "a"))
    claude.shell("llm", "append", "a", text="mine").expect(0)
    assert not may_overwrite(claude)
    claude.shell("llm", "write", "a", text="all mine").expect(0)
    assert may_overwrite(claude)


def test_a_file_too_large_for_history_is_told_by_its_size_and_time(claude):
    os.truncate("a", FILE_LIMIT + 1)
    claude.use("Read", "a")
    backdate("a", 100)
    assert not may_overwrite(claude)


def test_a_new_conversation_forgets_only_what_was_seen_a_month_ago(world, claude):
    for path in ("a", "b"):
        claude.use("Read", path)
    for path, days in (("a", 29), ("b", 31)):
        world.sql("UPDATE agent_sights SET at = at - ? WHERE path LIKE ?", days * 86400, f"%{path}")
    claude.event("SessionStart", session_id="another")
    assert [path[-1] for (path,) in world.sql("SELECT path FROM agent_sights")] == ["a"]


def test_an_agents_own_hand_written_lock_lets_it_edit_and_is_no_intruder(world, claude):
    world.hand_lock("a", "claude")
    assert claude.use("Edit", "a", "new") is None
    assert world.litter() == ["a.lock.claude"]


def test_a_conversation_that_starts_anew_is_present_and_drops_its_edits_and_old_notes(world, claude):
    old_note = world.home / "data" / "agents" / "notes" / "old"
    old_note.touch()
    backdate(old_note, 31 * 86400)
    claude.before("Edit", "a")
    claude.event("SessionStart", source="resume")
    assert (world.litter(), old_note.exists()) == ([], False)
    assert (world.project / ".claude_presence").exists()
