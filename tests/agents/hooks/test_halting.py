"""What hooks do to an agent that the chat has stopped, and what they tell of a turn's end."""

import json

import pytest

from tests.agents.hooked import ON_A_TERMINAL, Hooked, context, denial, seen
from tests.agents.steered import Steering

STOPPED = "your user has stopped you from the chat"


@pytest.fixture
def chat(world):
    return Steering(world)


def at_work(world, client, **env):
    agent = Hooked(world, client, **env)
    agent.event("UserPromptSubmit", prompt="go")
    return agent


@pytest.mark.parametrize(("client", "ends_turn"), [("claude", True), ("gemini", True), ("codex", False)])
def test_no_tool_runs_until_its_user_speaks_and_the_turn_ends_where_it_can(world, chat, client, ends_turn):
    agent = at_work(world, client)
    chat.stop(client)
    for answer in (agent.before("Edit", "a"), agent.begin_command("ls")):
        assert STOPPED in denial(client, answer)
        assert answer.get("continue") is (False if ends_turn else None)  # Codex would run the tool for that key
    assert (world.litter(), seen(world, client)["activity"]) == ([], "idle" if ends_turn else "working")
    assert chat.news() == []

    told = context(agent.event("UserPromptSubmit", prompt="go on")) or ""
    assert told.count("stopped your last turn") == (1 if client == "gemini" else 0)
    assert agent.before("Edit", "a") is None
    assert [dest for _, dest in world.steps("halt")] == ["pending", "halted", "halted", "clear"]


def test_a_tool_that_is_under_way_is_recorded_and_then_the_agent_stops_without_its_mail(world, chat):
    claude = at_work(world, "claude")
    assert claude.before("Edit", "a") is None
    chat.stop("claude")
    world.bach("msg", "send", "claude", "mind the lexer", "--from=rival")
    world.file("a", "one")
    assert STOPPED in context(claude.after("Edit", "a"))
    batch = claude.event("PostToolBatch")
    assert (batch["continue"], STOPPED in batch["stopReason"], world.litter()) == (False, True, [])
    assert "mind the lexer" in context(claude.event("UserPromptSubmit", prompt="go on"))


def test_a_subagent_stops_with_its_parent_even_if_it_only_reads_and_other_agents_work_on(world, chat):
    claude, other = at_work(world, "claude", **ON_A_TERMINAL), at_work(world, "codex")
    assert claude.use("Edit", "a", "one", agent_id="writer") is None
    chat.stop("claude")
    for answer in (claude.before("Read", "a", agent_id="reader"), claude.before("Edit", "a", agent_id="writer")):
        assert (STOPPED in denial("claude", answer), answer["continue"]) == (True, False)
    claude.event("UserPromptSubmit", prompt="<task-notification>")
    assert STOPPED in denial("claude", claude.before("Read", "a"))
    assert other.before("Edit", "a") is None


def test_mail_does_not_prolong_a_turn_that_is_to_stop(world, chat):
    codex = at_work(world, "codex")
    chat.stop("codex")
    world.bach("msg", "send", "codex", "mind the lexer", "--from=rival")
    assert (codex.event("Stop"), seen(world, "codex")["activity"]) == (None, "idle")
    assert "mind the lexer" in context(codex.event("UserPromptSubmit", prompt="go on"))
    assert world.steps("halt") == [("halt_asked", "pending"), ("user_spoke", "clear")]


def test_a_turns_end_brings_its_last_words_and_only_a_failure_is_a_death(world, chat):
    claude = at_work(world, "claude")
    claude.event("Stop", last_assistant_message="All green.")
    for ending in ({"name": "Notification", "notification_type": "idle_prompt"}, {"name": "StopFailure"}):
        claude.event("UserPromptSubmit", prompt="again")
        claude.event(**ending)
    assert chat.news() == [("finished", "All green."), ("died", None)]
    assert "All green" not in json.dumps(world.sql("SELECT * FROM machine_events"))
