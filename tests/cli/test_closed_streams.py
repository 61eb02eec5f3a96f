"""Commands, hooks and the daemon with standard input, output or error closed."""

import json
import os
import sys

import pytest

from tests.world import BACH, linux, posix, until

pytestmark = posix


def closing(redirections):
    return ["sh", "-c", f'exec "$@" {redirections}', "sh"]


@pytest.mark.parametrize("command", ["log", "log prune --until=1", "llm diff a", "diagram lock", "status", "replay"])
def test_a_command_without_standard_output_works(world, command):
    world.file("a", "old")
    world.bach("llm", "write", "a", stdin="new")
    assert world.attempt(*command.split(), prefix=closing(">&-")).expect(0).err == ""


def test_without_standard_error_no_error_or_warning_reaches_the_output(world):
    assert world.attempt("msg", "read", "7", prefix=closing("2>&-")).expect(1).out == ""
    sent = world.attempt("msg", "send", "nobody-yet", "text", "--json", prefix=closing("2>&-")).expect(0)
    assert sent.json["messages"][0]["body"] == "text"


@pytest.mark.parametrize("command", ["llm write a", "msg send gemini -", "mcp"])
def test_missing_standard_input_is_refused_and_empties_no_file(world, command):
    file = world.file("a", "precious")
    world.attempt(*command.split(), prefix=closing("<&-")).refuses("no standard input")
    assert file.read_text() == "precious"


def test_a_command_under_a_lock_gets_three_open_streams(world):
    check = "import os; [os.fstat(descriptor) for descriptor in range(3)]"
    world.attempt("llm", "run", "a", "--", sys.executable, "-c", check, prefix=closing("<&- >&- 2>&-")).expect(0)
    assert world.litter() == []


@pytest.mark.parametrize("redirections", ["<&-", "2>&-", "<&- 2>&-"])
def test_a_failing_hook_still_answers_with_one_json_object(world, redirections):
    answer = world.attempt("hook", "claude", stdin="not JSON", prefix=closing(redirections)).expect(0)
    assert "not guarded" in json.loads(answer.out)["systemMessage"]


@linux
def test_no_file_of_the_daemon_takes_the_place_of_a_closed_stream(world):
    daemon = world.spawn([*closing("<&- >&- 2>&-"), *BACH, "bridge", "run"])
    until(lambda: ("torch_seized", "torch_held") in world.steps("daemon"))
    assert [os.readlink(f"/proc/{daemon.pid}/fd/{descriptor}") for descriptor in range(3)] == [os.devnull] * 3
    daemon.terminate()
    assert daemon.wait(timeout=30) == 0
