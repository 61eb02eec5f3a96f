import json

import psutil
import pytest

from tests.bridge.responder.gated import GATED, has_ended, runs
from tests.bridge.stations import ECHO, STOPPED_ALONE, Station, hears, program
from tests.bridge.telegram import TOKEN
from tests.world import freeze, posix, thaw, until

pytestmark = pytest.mark.slow


@pytest.mark.core
@pytest.mark.quick
def test_the_text_arrives_on_standard_input_and_no_secret_arrives_at_all(world, telegram):
    body = """
        import json
        Path("seen").write_text(json.dumps([sys.stdin.read(), sys.argv, dict(os.environ)]))
        print(Path(os.environ["BACH_HOME"], "config.toml").read_text())
    """
    pc = Station(world, telegram, responder=body)
    text = "--help $(touch x) `touch x`; %PATH% ü🙂" + "y" * 60_000
    telegram.say(text)
    pc.start(ANY_NAME=f"bot{TOKEN}", PGPASSWORD="pg", CLAUDECODE="1", KEPT="yes")
    assert 'token = "***"' in hears(telegram, "[connectors.telegram]")
    stdin, argv, env = json.loads((world.project / "seen").read_text())
    assert (stdin, argv, env["KEPT"]) == (text, ["-c"], "yes")
    assert not env.keys() & {"ANY_NAME", "PGPASSWORD", "CLAUDECODE"}


def test_messages_queue_while_it_is_busy_and_commands_do_not(world, telegram):
    pc = Station(world, telegram, responder=GATED)
    for text in ("slow", "same", "same"):
        telegram.say(text)
    pc.start()
    until(lambda: telegram.count("typing") and runs(world))
    telegram.say("/status")
    hears(telegram, "The responder has 3 to answer")
    world.file("go")
    until(lambda: telegram.sent[1:] == ["echo slow", "echo same", "echo same"])


def test_a_run_that_fails_hangs_floods_or_is_silent_is_answered_and_the_next_runs(world, telegram):
    body = """
        text = sys.stdin.read()
        Path(text).write_text(str(os.getpid()))
        if text == "fail": sys.exit("no credit")
        if text == "hang": time.sleep(99)
        while text == "flood": print("x" * 2**20); time.sleep(0.001)
        if text == "bytes": sys.stdout.buffer.write(b"a\\xffb")
    """
    pc = Station(world, telegram, responder={"command": program(body), "timeout_seconds": 3})
    for text in ("fail", "hang", "flood", "silent", "bytes"):
        telegram.say(text)
    pc.start()
    until(lambda: len(telegram.sent) == 5)
    assert telegram.sent == [
        "No answer. The responder failed (exit code 1). no credit",
        "No answer. The responder reached its limit of 3 s.",
        "No answer. The responder wrote more than 16 MiB.",
        "The responder ended without a word.",
        "a\ufffdb",
    ]
    assert all(has_ended((world.project / name).read_text()) for name in ("hang", "flood"))


def test_a_long_answer_arrives_whole_and_in_order(world, service):
    pc = Station(world, service, responder="print(*(f'{n}🙂ü' for n in range(1500)))")
    pc.start()
    pc.until_listening(service)
    service.say("go")
    pc.until_states("out", "sent")
    assert " ".join(service.sent).split() == [f"{n}🙂ü" for n in range(1500)]


@pytest.mark.core
def test_a_run_cut_by_a_crash_is_reported_and_not_run_again(world, telegram):
    pc = Station(world, telegram, responder=GATED)
    telegram.say("slow one")
    telegram.say("next")
    daemon = pc.start()
    ((_, pid),) = until(lambda: runs(world))
    daemon.kill()
    until(lambda: has_ended(pid))
    pc.start()
    hears(telegram, "echo next")
    assert telegram.sent[0].startswith('Not answered: "slow one". The responder on PC-A was cut off')
    assert [text for text, _ in runs(world)] == ["slow one", "next"]


def test_a_stop_tells_the_chat_what_stays_unanswered(world, telegram):
    pc = Station(world, telegram, responder=GATED)
    telegram.say("slow one")
    telegram.say("next")
    daemon = pc.start()
    until(lambda: runs(world))
    pc.ask("--stop").expect(0)
    assert daemon.wait() == 0
    assert telegram.sent == [
        f'{STOPPED_ALONE}\nNot answered:\n"slow one": cut off, and may be partly done\n"next": not begun; send it again'
    ]
    pc.until_states("in", "reported", "reported")


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ({"agent": "claude", "command": ["x"]}, "either agent or command"),
        ({"agent": "clod"}, "one of claude, gemini, codex"),
        ({"command": program(ECHO), "cwd": "project"}, "cwd that exists"),
        ({"command": program(ECHO), "may_edit": False}, "only goes with agent"),
        ({"command": "no-such-program --flag"}, "each word apart"),
        ({"command": program(ECHO), "timeout": 5}, "timeout_seconds"),
    ],
)
def test_a_wrong_responder_is_refused_before_the_torch_is_touched(world, telegram, section, words):
    pc = Station(world, telegram, responder=section)
    pc.ask().refuses("config.toml", words)
    assert not pc.database.exists()


def test_the_words_of_a_command_arrive_as_they_are_written(world, telegram):
    telegram.say("go")
    Station(world, telegram, responder={"command": [*program("print(sys.argv[1:])"), " ", "> ", 5]}).start()
    assert hears(telegram, "[") == "[' ', '> ', '5']"


def test_a_message_that_grows_old_in_the_queue_or_outlives_the_responder_goes_to_the_mailbox(world, telegram):
    pc = Station(world, telegram, responder=GATED)
    for text in ("slow one", "old", "slow two", "orphan"):
        telegram.say(text)
    daemon = pc.start()
    until(lambda: runs(world))
    world.sql("UPDATE deliveries SET written = written - 7200 WHERE text = 'old'")
    psutil.Process(int(runs(world)[0][1])).kill()
    until(lambda: len(runs(world)) == 2)
    daemon.kill()
    daemon.wait()
    (pc.home / "config.toml").write_text((pc.home / "config.toml").read_text().partition("[responder]")[0])
    pc.start()
    pc.until_states("in", "answered", "posted", "reported", "posted")
    assert pc.bodies() == ["old", "orphan"]


@posix
def test_the_responder_of_a_frozen_daemon_is_cut_off_before_the_torch_could_expire(world, telegram):
    pc = Station(world, telegram, responder=GATED, heartbeat_seconds=0.2, torch_expiry_seconds=4)
    telegram.say("slow one")
    daemon = pc.start()
    ((_, pid),) = until(lambda: runs(world))
    freeze(daemon, pc.database)
    until(lambda: has_ended(pid))
    thaw(daemon)
    assert "cut off" in hears(telegram, 'Not answered: "slow one"')
