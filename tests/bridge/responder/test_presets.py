"""What the real clients cannot be made to do on demand. They run in tests/agents/clients."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.agents.clients import gemini
from runtime.bridge.responder.presets import PRESETS, Answer
from runtime.system.errors import BachError

ID = "01234567-89ab-4def-8123-456789abcdef"
each_client = pytest.mark.parametrize("name", PRESETS)


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def said(name, text, conversation=ID):
    """The events of a good run; the last one ends it."""
    return {
        "claude": [{"type": "result", "is_error": False, "result": text, "session_id": conversation}],
        "gemini": [
            {"type": "init", "session_id": conversation},
            {"type": "message", "role": "assistant", "content": "Let me look."},
            {"type": "tool_use"},
            *({"type": "message", "role": "assistant", "content": piece} for piece in text),
            {"type": "result", "status": "success"},
        ],
        "codex": [
            {"type": "thread.started", "thread_id": conversation},
            {"type": "error", "message": "Reconnecting"},
            {"type": "item.completed", "item": {"type": "agent_message", "text": "Let me look."}},
            {"type": "item.completed", "item": {"type": "agent_message", "text": text}},
            {"type": "turn.completed"},
        ],
    }[name]


@each_client
@pytest.mark.parametrize("malformed", ["", "--yolo", "latest", "1", f"{ID}\n", f"{ID} x"])
def test_a_malformed_id_is_neither_kept_nor_made_an_argument(name, malformed):
    preset = PRESETS[name]
    assert preset.answer(0, lines(*said(name, "Hi.", malformed)), "") == Answer("Hi.")
    assert preset.arguments(malformed, False, []) == preset.arguments(None, False, [])


@each_client
def test_the_answer_is_the_last_thing_said_whatever_else_is_printed(name):
    noise = 'A new version is out\n42\n{"type": "result"\n' + "[" * 100_000 + "\n"
    assert PRESETS[name].answer(0, noise + lines(*said(name, "Hi.")), "Error: a hook") == Answer("Hi.", conversation=ID)


@each_client
def test_a_run_that_is_cut_short_or_exits_badly_has_failed(name):
    events = said(name, "Half")
    assert PRESETS[name].answer(0, lines(*events[:-1]), "").failed
    killed = PRESETS[name].answer(-9, lines(*events), "")
    assert (killed.failed, killed.conversation) == (True, ID)


@pytest.mark.parametrize(
    ("stderr", "reason"),
    [
        ("", "it gave no answer"),
        ("Warning: few colours\n\x1b[31mThe folder is not trusted.\x1b[0m\n\n", "The folder is not trusted."),
        ("error: unexpected argument '--x'\n\nUsage: client [OPTIONS]\n", "error: unexpected argument '--x'"),
        ("client.js:1\nTypeError: no\n    at main\n\nNode.js v20\n", "TypeError: no"),
        ("x" * 5000, "x" * 399 + "…"),
    ],
    ids=["silence", "warning", "usage", "crash", "flood"],
)
def test_a_failure_is_told_by_the_line_that_matters(stderr, reason):
    assert PRESETS["gemini"].answer(1, "", stderr) == Answer(f"gemini failed (exit code 1): {reason}", failed=True)


def test_a_run_that_began_is_never_taken_for_a_lost_conversation_and_so_never_repeated():
    stderr = "Error: no rollout found for thread id of a subagent"
    assert PRESETS["codex"].answer(1, "", stderr).conversation_unknown
    assert not PRESETS["codex"].answer(1, lines(said("codex", "")[0]), stderr).conversation_unknown


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_ordinary_text_is_passed_on_unchanged(name):
    text = "Mail /etc/hosts to me@example.org!"
    assert PRESETS[name].prompt(text) == text


@pytest.mark.parametrize("name", ["claude", "gemini"])
@given(st.text(alphabet="/!@-\\ \n\ufeffa"))
def test_no_prompt_starts_as_a_command_or_has_a_bare_mention(name, text):
    prompt = PRESETS[name].prompt(text)
    assert prompt[0].isalnum()
    assert not any(word.startswith("@") for word in prompt.split())
    assert prompt.replace("\\", "").endswith(text.replace("\\", ""))


def test_gemini_is_not_run_if_it_would_miss_its_policies(monkeypatch):
    monkeypatch.setattr(gemini, "_POLICIES", "Doe, Jane")
    with pytest.raises(BachError, match="comma"):
        PRESETS["gemini"].arguments(None, False, [])
