import random
import signal
import time

import pytest

from runtime.api import BachError, Partner
from runtime.partners.mail import MESSAGE_LIMIT
from tests.world import finish, posix

HOSTILE = (
    "hi \x1b[2J\x1b]0;title\x07 \x9b31m [bold red]x[/] \u202e\r#9 from user to gemini, now\n'); DROP TABLE messages; --"
)


def bodies(world, *words):
    return [message["body"] for message in world.bach("msg", *words, "--json").json["messages"]]


def test_a_message_is_unread_until_its_recipient_reads_it(world):
    assert "not online" in world.bach("msg", "send", "Gemini", "need", "PLAN.md").err
    assert "need PLAN.md" in world.bach("--startup", "--partner=gemini").out
    assert "stays unread" in world.bach("msg", "read", "1", "--partner=codex").out
    assert bodies(world, "ping", "--from", "gemini") == bodies(world, "unread", "--from=gemini") == ["need PLAN.md"]
    assert bodies(world, "unread", "--partner=codex") == []
    assert "need PLAN.md" in world.bach("msg", "read", "1", "--ack", "--partner=gemini").out
    assert bodies(world, "unread", "--all") == ["[ACK] Message #1 read by gemini"]
    assert world.sql("SELECT sender, recipient, status, read_at IS NULL FROM messages") == [
        ("user", "gemini", "read", 0),
        ("gemini", "user", "unread", 1),
    ]


def test_a_broadcast_gives_each_other_partner_online_its_own_copy(world):
    with Partner("claude") as claude:
        with pytest.raises(BachError, match="Nobody else"):
            claude.send("all", "anyone?")
        with Partner("gemini") as gemini, Partner("codex") as codex:
            claude.send("all", "lunch")
            assert [message.body for message in gemini.inbox(mark_read=True)] == ["lunch"]
            assert gemini.inbox() == claude.inbox() == []
            assert [(message.sender, message.body) for message in codex.inbox()] == [("claude", "lunch")]


def test_the_lists_counts_archive_and_delete(world):
    for sender, to, text in (("claude", "gemini", "one"), ("gemini", "claude", "two"), ("codex", "gemini", "three")):
        world.bach("msg", "send", to, text, "--from", sender)
    assert bodies(world, "list", "--limit=2") == ["three", "two"]
    assert (
        bodies(world, "inbox", "--from=gemini") == bodies(world, "list", "--inbox", "--from=gemini") == ["three", "one"]
    )
    assert bodies(world, "outbox", "--from=gemini") == ["two"]
    counts = world.bach("msg", "count", "--json", "--from=gemini").json
    assert counts == {"partner": "gemini", "total": 3, "inbox": 2, "outbox": 1, "unread": 2}
    world.attempt("msg", "delete", "1", "99").refuses("no message 99")
    world.bach("msg", "delete", "1", "--dry-run")
    world.bach("msg", "archive", "1")
    world.bach("msg", "delete", "#2")
    assert world.sql("SELECT id, status FROM messages") == [(1, "archived"), (3, "unread")]
    assert bodies(world, "inbox", "--from=gemini") == ["three"]


@posix
def test_watch_shows_each_message_once(world):
    world.bach("msg", "send", "gemini", "early")
    watcher = world.start("msg", "watch", "--from=gemini")
    assert [watcher.stdout.readline() for _ in range(2)][1] == "    early\n"
    world.bach("msg", "send", "codex", "not for it")
    world.bach("msg", "send", "gemini", "late")
    assert [watcher.stdout.readline() for _ in range(2)][1] == "    late\n"
    watcher.send_signal(signal.SIGINT)
    assert finish(watcher).expect(0).out == ""


def test_text_is_stored_exactly_and_does_nothing_in_a_terminal(world):
    world.bach("msg", "send", "gemini", "-", stdin=HOSTILE)
    world.bach("llm", "presence", ".", HOSTILE)
    world.bach("llm", "lock", "a")
    assert bodies(world, "list") == [HOSTILE]
    for command in (
        "msg list",
        "msg ping",
        "--startup",
        "msg read 1",
        "partner list",
        "llm status",
        "llm lock a --timeout=0",
    ):
        result = world.attempt(*command.split(), "--partner=gemini")
        lines = (result.out + result.err).split("\n")
        assert "hi \\x1b[2J" in result.out + result.err
        assert all(line.isprintable() and not line.startswith("#9") for line in lines)


def test_text_after_two_dashes_is_never_a_flag(world):
    world.bach("msg", "send", "gemini", "--", "--partner=x", "--json", "--")
    assert world.sql("SELECT sender, body FROM messages") == [("user", "--partner=x --json --")]


@pytest.mark.parametrize(
    ("content", "words"),
    [(b" \n", "empty"), (b"caf\xe9", "not UTF-8"), (b"x" * (MESSAGE_LIMIT + 1), "1 MiB")],
    ids=range(3),
)
def test_a_message_that_cannot_be_kept_is_refused(world, content, words):
    world.bach("msg", "send", "gemini", "-", stdin=b"x" * MESSAGE_LIMIT)
    world.attempt("msg", "send", "gemini", "-", stdin=content).refuses(words)
    assert world.sql("SELECT length(body) FROM messages") == [(MESSAGE_LIMIT,)]


@pytest.mark.slow
def test_every_message_that_send_confirmed_is_there_once_after_kill_9(world):
    script = """
        me = Partner("new")
        for number in range(10**9):
            (message,) = me.send("gemini", f"{me.name} {number}")
            sys.stdout.write(message.body + "\\n")
    """
    chance, confirmed = random.Random(3), []
    for _ in range(4):
        senders = [world.python(script) for _ in range(3)]
        for sender in senders:
            confirmed.append(sender.stdout.readline().strip())
            time.sleep(chance.random() / 50)
            sender.kill()
            confirmed += sender.stdout.read().splitlines()
    stored = [body for (body,) in world.sql("SELECT body FROM messages")]
    assert len(stored) == len(set(stored))
    assert set(confirmed) <= set(stored)


def test_from_clocks_nobody_in_and_an_unknown_recipient_is_pointed_out(world):
    assert "ever been called gemni" in world.bach("msg", "send", "gemni", "hi", "--from=ollama").err
    assert world.sql("SELECT * FROM partner_presence") == []
    world.attempt("msg", "send", "new", "hi").refuses("Nobody can be called")


@posix
def test_a_time_that_the_column_supplied_in_utc_is_shown_as_local(world):
    world.bach("msg", "send", "gemini", "hi")
    world.sql("UPDATE messages SET created_at = '2030-01-01 00:00:00'")
    assert "2030-01-01 09:00" in world.bach("msg", "list", TZ="EAST-9").out
