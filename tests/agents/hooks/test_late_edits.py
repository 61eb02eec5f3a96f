"""An edit whose user is slow to allow it, or refuses it."""

from contextlib import closing

import pytest

from runtime.workspace import sessions
from tests.agents.hooked import ON_A_TERMINAL, Hooked, context, history
from tests.locks.in_process import ShiftedClock, gets_lease, open_workspace, request_of


@pytest.fixture
def claude(world):
    """It has asked to write `a`."""
    world.file("a", "old\r\n")
    claude = Hooked(world, "claude", **ON_A_TERMINAL)
    assert claude.before("Write", "a") is None
    claude.event("PermissionRequest")
    return claude


def let_lapse(world):
    with closing(open_workspace(world.database, clock := ShiftedClock())) as workspace:
        clock.waited = 26
        sessions.sweep(workspace, request_of("observer"))
    assert world.litter() == []


def land(world, claude, **fields):
    world.file("a", "claude's")
    return claude.after("Write", "a", **fields)


def test_a_refused_edit_blocks_nobody_and_is_not_called_half_done(world, claude):
    world.attempt("llm", "lock", "a", "--timeout", "0").refuses("waits for its user to allow an edit", "lapses in 2")
    claude.note_status("idle")
    assert world.bach("llm", "lock", "a", "--timeout", "0").err == ""


def test_a_late_edit_of_a_file_that_nobody_has_changed_is_kept_without_a_word(world, claude):
    let_lapse(world)
    assert land(world, claude, tool_response={"originalFile": "old\n"}) is None
    assert (history("a"), world.steps("lock")[-1]) == ([(None, 5), ("claude", 8)], ("edit_ended", "free"))


def test_a_late_edit_on_anothers_change_keeps_both_and_tells_both(world, claude):
    let_lapse(world)
    gemini = Hooked(world, "gemini")
    gemini.use("Write", "a", "gemini's work")
    answer = land(world, claude)
    assert "a was changed by gemini while your edit waited" in context(answer)
    assert "bach llm diff a --version 2" in context(answer)
    assert "version 2 from before the edit, and version 3 with it" in answer["systemMessage"]
    assert "An edit of a by claude was approved late" in context(gemini.after("Bash"))
    assert history("a") == [(None, 5), ("gemini", 13), ("claude", 8)]


def test_a_late_edit_under_anothers_lease_keeps_what_that_one_changed_in_its_shell(world, claude):
    let_lapse(world)
    world.bach("llm", "lock", "a", "--partner=rival")
    assert "changed by rival" in context(land(world, claude, tool_response={"originalFile": "by sed"}))
    assert history("a") == [(None, 5), ("rival", 6), ("claude", 8)]
    assert "approved late" in world.bach("msg", "ping", "--partner=rival").out


def test_a_change_that_only_the_client_has_seen_is_kept_even_if_the_lock_never_lapsed(world, claude):
    assert "changed by someone" in context(land(world, claude, tool_response={"originalFile": "in an editor"}))
    assert (history("a"), world.litter()) == ([(None, 5), (None, 12), ("claude", 8)], [])


def test_its_own_change_meanwhile_is_nobodys_work_to_lose(world, claude):
    claude.shell("llm", "write", "a", text="its own").expect(0)
    assert land(world, claude, tool_response={"originalFile": "its own"}) is None


def test_a_late_edit_that_fails_has_met_nothing_and_is_nobodys_author(world, claude):
    let_lapse(world)
    world.bach("llm", "write", "a", "--partner=rival", stdin="theirs")
    world.file("a", "by hand")
    assert claude.after("Write", "a", error="File has been modified since read") is None
    assert (history("a"), world.steps("lock", "claude")[-1]) == ([(None, 5), ("rival", 6)], ("edit_ended", "free"))


def test_an_agent_with_another_database_waits_no_longer_and_the_late_editor_is_warned(world, claude):
    with closing(open_workspace(world.root / "other.db", clock := ShiftedClock())) as other:
        assert not gets_lease(other, "rival", "a")
        clock.waited = 26
        assert gets_lease(other, "rival", "a")
    assert "may have overwritten another's" in context(land(world, claude))
    assert history("a") == [(None, 5), ("claude", 8)]


def test_doctor_removes_a_lapsed_edits_file_from_another_database(world, claude):
    other = {"BACH_HOME": world.root / "other", "BACH_LOCK_STALE_SECONDS": "0.01"}
    world.bach("--startup", **other)
    world.attempt("doctor", "--fix", **other)
    assert world.litter() == []
