"""Whoever follows a holder that never unlocked is told, once, and so is nobody else."""

import pytest

from runtime.api import Partner
from tests.agents.hooked import Hooked, context
from tests.agents.mcp.test_mcp import Server
from tests.locks.test_leases import make_stale
from tests.world import finish

NEWS = "gemini died while it held a, so its work there may be half done. See the change: bach llm diff a --version"


def die_half_way(world, *paths, **env):
    file = world.file("a", "whole\n")
    holder = world.holder("gemini", *(paths or ["a"]), **env)
    file.write_text("half\n")
    holder.kill()
    holder.wait()


def change_shown_by(world, notice):
    return world.bach(*notice.partition("See the change: bach ")[2].split()).out


@pytest.mark.parametrize("how", ["at once", "after a sweep", "from another database"])
@pytest.mark.slow
def test_the_next_holder_hears_whose_lock_it_was_and_how_to_see_the_change(world, how):
    die_half_way(world, **({"BACH_DB": world.root / "other.db"} if "another" in how else {}))
    if "sweep" in how:
        world.bach("llm", "status")
        assert world.litter() == []
    assert world.bach("llm", "lock", "ab", "--partner=claude").err == ""
    notice = world.bach("llm", "lock", "a", "--partner=claude").err
    assert NEWS in notice
    assert change_shown_by(world, notice).endswith("-whole\n+half\n")
    world.bach("llm", "unlock", "--partner=claude")
    assert world.bach("llm", "lock", "a", "--partner=codex").err == ""


def test_the_change_shown_begins_where_the_lease_of_a_dead_session_did(world):
    terminal = world.terminal()
    terminal.bach("--startup", "--partner=gemini")
    world.bach("llm", "write", "a", "--partner=gemini", stdin="whole\n")
    terminal.bach("llm", "lock", "a")
    world.file("a", "half\n")
    terminal.close()
    world.bach("partner", "list")
    notice = world.bach("llm", "lock", "a", "--partner=claude").err
    assert "gemini died while it held a, so its work there may be half done" in notice
    assert change_shown_by(world, notice).endswith("-whole\n+half\n")


@pytest.mark.parametrize(("held", "taken"), [("src", "src/a"), ("src/a", "src"), ("src/new", "src/new")])
def test_it_is_told_of_folders_too_and_of_files_that_history_does_not_know(world, held, taken):
    world.file("src/a")
    die_half_way(world, held)
    notice = world.bach("llm", "lock", taken).err.replace("\\", "/")
    assert f"gemini died while it held {held}" in notice
    assert ("bach llm diff" if held == "src/a" else "no earlier content") in notice


def test_a_stale_lock_is_news_to_others_and_a_loss_to_its_own_session(world):
    world.hand_lock("c", "ollama", age=400)
    world.bach("llm", "lock", "a", "b", "--partner=gemini")
    for name in "ab":
        make_stale(world.project / f"{name}.lock.gemini")
    world.bach("llm", "status")
    assert "half done" not in world.bach("llm", "lock", "a", "--partner=gemini").err
    notices = world.bach("llm", "lock", "b", "c", "--partner=claude").err
    assert "gemini fell silent while it held b" in notices
    assert "ollama fell silent while it held c" in notices


def test_many_abandoned_locks_are_summed_up(world):
    die_half_way(world, *(f"f{number:02}" for number in range(30)))
    notices = world.bach("llm", "lock", ".").err.splitlines()
    assert (len(notices), notices[-1].endswith("f19, and 10 more.")) == (11, True)


def test_a_holder_that_unlocked_and_a_waiter_that_died_leave_no_news(world):
    holder = world.holder("gemini", "a")
    waiter = world.start("llm", "lock", "a", "--partner=codex")
    world.until_waiting("codex")
    waiter.kill()
    waiter.wait()
    finish(holder, "\n").expect(0)
    assert world.bach("llm", "lock", "a").err == ""


def test_a_program_hears_it_in_its_log(world, caplog):
    die_half_way(world)
    with Partner("claude") as me:
        me.append("a", "more")
    assert NEWS in caplog.text


def test_an_mcp_client_hears_it_even_if_its_call_is_refused(world):
    die_half_way(world)
    text = Server(world).call("write", failing=True, path="a", content="x", if_match="0" * 64)
    assert "gemini died while it held a, so its work there may be half done. It began with version 1" in text


@pytest.mark.parametrize("client", ["claude", "gemini", "codex", "copilot"])
@pytest.mark.slow
def test_a_hooked_model_hears_it_with_the_result_of_its_edit(world, client):
    die_half_way(world)
    agent = Hooked(world, client, BACH_PARTNER="next")
    news = NEWS.partition("See the")[0] + "It began with version 1" if client == "codex" else NEWS
    assert news in context(agent.use("Edit", "a", "mended"))
    assert agent.use("Edit", "a", "again") is None
