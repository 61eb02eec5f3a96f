import sys

import pytest

from runtime.cli.about import TOPICS
from runtime.cli.commands import COMMANDS
from tests.world import BACH, posix


def test_the_everyday_commands_fit_one_screen_and_lead_to_all_others(world):
    screen = world.bach("--help").out
    assert len(screen.splitlines()) < 24
    assert max(map(len, screen.splitlines())) <= 80
    for words in ("bach agents install", "bach status", "bach changes", "bach undo", "bach --help all"):
        assert words in screen
    everything = world.bach("--help", "all").out
    assert [name for name in COMMANDS if f"  bach {name} " not in everything] == []
    assert world.bach("--help", "list").out == everything


@pytest.mark.parametrize("topic", TOPICS)
def test_help_topics(world, topic):
    assert topic in world.bach("--help").out
    assert len(world.bach("--help", topic).out.splitlines()) > 15


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("llm lok a", "Did you mean bach llm lock?"),
        ("--strtup", "Did you mean bach --startup?"),
        ("torch take", "no command"),
        ("llm lock", "PATH"),
        ("llm lock -x", "dash"),
        ("llm lock a --timeout soon", "seconds"),
        ("llm lock a --timeout nan", "seconds"),
        ("llm lock a --partner", "needs a name"),
        ("llm run a", "after --"),
        ("msg read first", "number"),
        ("--startup --mode=loud", "silent"),
        ("--help weather", "multi_llm"),
        ("diagram kettle", "lock"),
    ],
)
def test_a_usage_error_exits_64_and_does_nothing(world, line, words):
    world.attempt(*line.split()).refuses(words, code=64)
    assert not world.home.exists()


@pytest.mark.parametrize(("command", "takes_partner"), [("log", True), ("log prune", False)])
def test_help_shows_the_partner_flag_only_where_it_means_something(world, command, takes_partner):
    assert ("[--partner NAME]" in world.bach(*command.split(), "--help").out) == takes_partner


@posix
def test_a_closed_pipe_is_no_error(world):
    world.bach("msg", "send", "user", "-", stdin="line\n" * 100_000)
    assert world.run(["sh", "-c", '"$@" | head -1', "sh", *BACH, "msg", "ping"]).err == ""


@pytest.mark.parametrize(("command", "fires"), [(["llm", "lock", "a"], True), (["msg", "unread"], False)])
def test_everyday_commands_import_no_slow_library(world, command, fires):
    world.file("a", "text")
    world.bach("llm", "note", "a", "sets up both databases")
    script = "import sys; from runtime.cli import main; main(); print(*sys.modules, file=sys.stderr)"
    modules = set(world.run([sys.executable, "-c", script, *command]).expect(0).err.split())
    slow = {"rich", "mcp", "portalocker", "loguru", "sqlite_utils", "pystray", "graphviz", "tomllib"}
    assert not modules & (slow | ({"psutil", "subprocess"} if sys.platform == "linux" else set()))
    assert ("transitions" in modules) == fires
