from concurrent.futures import ThreadPoolExecutor

import pytest

from runtime.bridge.connectors.connector import Outgoing
from tests.bridge.connectors.bridge import Bridge
from tests.bridge.service import connector_for, texts, trouble_of
from tests.bridge.signal import ACCOUNT, GROUP, ME, STRANGER, UUIDS, Signal
from tests.bridge.stations import ECHO, Station, hears
from tests.world import until


@pytest.fixture
def signal():
    with Signal() as service:
        yield service


def test_a_lost_answer_loses_one_message_and_no_more(signal):
    connector = connector_for(signal)
    for text in "abc":
        signal.say(text)
    signal.fail("poll", "lost answer")
    trouble_of(connector.poll, {})
    assert [texts(connector.poll({})) for _ in range(3)] == [["b"], ["c"], []]


@pytest.mark.slow
def test_a_poll_that_outlasts_its_timeout_offline_brings_the_next_message(world, signal):
    signal.set_online(False)
    pc = Station(world, signal, options={"timeout_seconds": 0.3})
    pc.start()
    until(lambda: signal.refusals >= 3)
    trouble = pc.status("signal")["trouble"]
    signal.say("@user first")
    signal.say("@user second")
    signal.set_online(True)
    until(lambda: "second" in pc.bodies())
    assert pc.bodies() == ["first", "second"]
    assert "may be offline" in trouble


@pytest.mark.slow
def test_a_daemon_stops_while_offline_and_the_next_asks_for_a_restart_of_signal_cli(world, signal):
    signal.set_online(False)
    pc = Station(world, signal)
    daemon = pc.start()
    until(lambda: signal.is_receiving)
    pc.ask("--stop").expect(0)
    assert daemon.wait(60) == 0
    pc.start()
    until(lambda: "Restart signal-cli" in (pc.status("signal")["trouble"] or ""))


@pytest.mark.slow
def test_a_standby_takes_no_message(world, signal):
    torch = f"folder:{world.root / 'torch'}"
    Station(world, torch=torch).start()
    standby = Station(world, signal, name="PC-B", torch=torch)
    signal.say("@user for the holder")
    standby.launch("--standby")
    standby.until("standby")
    assert (signal.calls, len(signal.waiting)) == ([], 1)


@pytest.mark.slow
def test_a_paused_daemon_keeps_what_its_last_poll_brings_and_takes_no_more(world, signal):
    signal.set_online(False)
    folder = world.root / "torch"
    pc = Station(world, signal, torch=f"folder:{folder}", options={"timeout_seconds": 0.3})
    pc.start()
    until(lambda: signal.refusals)
    folder.rename(world.root / "away")
    until(lambda: "Torch unsure" in pc.log)
    signal.say("@user first")
    signal.say("@user second")
    signal.set_online(True)
    pc.until_states("in", "received")
    assert len(signal.waiting) == 1
    (world.root / "away").rename(folder)
    until(lambda: pc.bodies() == ["first", "second"])


@pytest.mark.parametrize("looks", [["500", "no answer", "garbage"], ["idle", "500", "idle"]], ids=" ".join)
def test_a_poll_is_given_up_only_when_signal_cli_is_seen_idle_twice_in_a_row(signal, looks):
    signal.set_online(False)
    signal.say("text")
    answer, left = signal.answer, [*looks]

    def answer_looks(request):
        if signal.purpose(request) == "poll" or not left:
            return answer(request)
        return {"idle": (200, {"result": []}), "500": (500, b""), "garbage": (200, 7), "no answer": None}[left.pop(0)]

    signal.answer = answer_looks
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(connector_for(signal, timeout_seconds=0.2).poll, {})
        until(lambda: signal.refusals or poll.done())
        signal.set_online(True)
    assert texts(poll.result()) == ["text"]


def test_a_note_to_self_is_answered_there_and_the_answer_is_not(world, signal):
    signal.echoes_notes = True
    pc = Station(world, signal, responder=ECHO, options={"allow": [ACCOUNT]})
    pc.start()
    signal.note("hello")
    hears(signal, "echo hello")
    until(lambda: "Note to Self from a linked device" in (pc.status("signal")["trouble"] or ""))
    assert pc.deliveries("in") == [("hello", "answered")]
    assert [request["to"] for request in signal.requests_to_send] == [UUIDS[ACCOUNT]]


@pytest.mark.parametrize("to", [ME, None], ids=["a person", "a group"])
@pytest.mark.parametrize("device", [1, 2])
def test_what_the_account_writes_to_others_is_not_read(signal, to, device):
    signal.note("private", to, sourceDevice=device, sourceNumber=None)
    batch = connector_for(signal).poll({})
    assert (texts(batch), batch.skipped) == ([], None)


def test_a_message_is_known_by_its_sender_and_timestamp(signal):
    signal.say("text", timestamp=1234)
    signal.say("text", timestamp=1234, sourceNumber=None)
    signal.say("text", timestamp=1234, stranger=True)
    connector = connector_for(signal)
    first, again, other = (connector.poll({}).messages[0] for _ in range(3))
    assert first.key == again.key == f"{UUIDS[ME]}:1234" != other.key
    assert (first.sender_ids, again.sender_ids) == ((ME, UUIDS[ME]), (UUIDS[ME],))
    assert first.sent_at > 1234


@pytest.mark.parametrize(
    "content",
    [
        {"receiptMessage": {"isRead": True}},
        {"typingMessage": {"action": "STARTED"}},
        {"syncMessage": {"sentMessage": {"message": "to someone else"}}},
        {"dataMessage": {"message": None, "reaction": {"emoji": "👍"}}},
        {"editMessage": {"dataMessage": {"message": "edited"}}},
    ],
    ids=lambda content: next(iter(content)),
)
def test_what_is_no_message_passes_in_silence(signal, content):
    signal.envelope(**content)
    batch = connector_for(signal).poll({})
    assert (texts(batch), batch.skipped, len(signal.waiting)) == ([], None, 0)


@pytest.mark.parametrize(
    ("received", "words"),
    [({"envelope": {}, "exception": {"type": "UntrustedIdentityException"}}, "decrypt"), (7, "makes no sense")],
)
def test_a_message_that_cannot_be_read_is_named(signal, received, words):
    signal.waiting.append(received)
    assert words in connector_for(signal).poll({}).skipped


def test_a_group_is_answered_in_the_group_with_a_quote(signal):
    connector = connector_for(signal)
    signal.say("\ufffc /status", chat=GROUP, mentions=[(ACCOUNT, 0)], timestamp=1234)
    (message,) = connector.poll({}).messages
    assert (message.chat, message.text) == (f"group:{GROUP}", "/status")
    connector.send(Outgoing(message.chat, "fine", "k", message.reference))
    assert signal.requests_to_send == [
        {"to": GROUP, "message": "fine", "quoteAuthor": UUIDS[ME], "quoteTimestamp": 1234}
    ]


def test_a_daemon_that_receives_by_itself_is_named(signal):
    signal.is_manual = False
    connector = connector_for(signal)
    for trouble in (trouble_of(connector.check), trouble_of(connector.poll, {})):
        assert "--receive-mode=manual" in trouble.remedy
        assert not trouble.lasting


@pytest.mark.parametrize(("has_one_account", "wrong", "right"), [(True, ACCOUNT, None), (False, "+15550123", ACCOUNT)])
def test_an_account_that_does_not_fit_the_daemon_is_named(signal, has_one_account, wrong, right):
    signal.has_one_account = has_one_account
    assert "account" in trouble_of(connector_for(signal, account=wrong).check).remedy
    assert connector_for(signal, account=right).check() == (right or "signal-cli 0.14.6")


@pytest.mark.parametrize(
    ("outcome", "lasting", "unknown", "retry_after"),
    [
        ("UNREGISTERED_FAILURE", True, False, 0),
        ("IDENTITY_FAILURE", True, False, 0),
        ("NETWORK_FAILURE", False, True, 0),
        ("RATE_LIMIT_FAILURE", False, False, 60),
    ],
)
@pytest.mark.parametrize("as_error", [True, False])
def test_a_failed_send_is_judged_by_its_result(signal, outcome, lasting, unknown, retry_after, as_error):
    signal.outcomes = [outcome]
    if not as_error:
        signal.answer = lambda _: (200, {"result": {"results": [{"type": outcome}]}})
    trouble = trouble_of(connector_for(signal).send, Outgoing(ME, "text", "k"))
    assert (trouble.lasting, trouble.unknown, trouble.retry_after) == (lasting, unknown, retry_after)
    assert outcome in trouble.cause


@pytest.mark.parametrize(
    ("code", "lasting", "unknown"),
    [(-1, True, False), (-3, False, True), (-4, True, False), (-5, False, False), (-32603, False, True)],
)
def test_an_error_without_results_is_judged_by_its_code(signal, code, lasting, unknown):
    signal.answer = lambda _: (200, {"error": {"code": code, "message": "Failed", "data": None}})
    trouble = trouble_of(connector_for(signal).send, Outgoing(ME, "text", "k"))
    assert (trouble.lasting, trouble.unknown) == (lasting, unknown)


def test_a_send_that_reaches_part_of_a_group_counts(signal):
    signal.outcomes = ["NETWORK_FAILURE", "SUCCESS"]
    connector_for(signal).send(Outgoing(f"group:{GROUP}", "text", "k"))
    assert signal.sent == ["text"]


@pytest.mark.parametrize("has_one_account", [False, True])
def test_only_the_accounts_own_mention_is_dropped_and_others_can_be_read(signal, has_one_account):
    signal.has_one_account = has_one_account
    bridge = Bridge(signal, account=None if has_one_account else ACCOUNT)
    assert bridge.told("\ufffc ban him", mentions=[(STRANGER, 0)]).text == f"@{STRANGER} ban him"
    assert bridge.told("\ufffc 😀 \ufffc!", mentions=[(ACCOUNT, 0), (STRANGER, 5)]).text == f"😀 @{STRANGER}!"


def test_in_note_to_self_a_note_from_the_phone_is_told_from_the_bots(signal):
    bridge = Bridge(signal, allow=[ACCOUNT])
    own = signal.note("mine")
    (note,) = bridge.hear(1)
    reference = bridge.connector.send(Outgoing(note.chat, "the bot's", "k", note.reference))
    assert (signal.requests_to_send[0]["quoteAuthor"], signal.requests_to_send[0]["quoteTimestamp"]) == (
        ACCOUNT,
        own.id,
    )
    signal.note("yes", reply_to=own)
    signal.note("yes", reply_to=signal.messages[0])
    quotes = [message.quote for message in bridge.hear(2)]
    assert quotes == [(note.reference, "mine", False), (reference, "the bot's", True)]


def test_a_note_is_answered_without_a_quote_while_the_account_is_unknown(signal):
    signal.has_one_account = True
    signal.note("mine")
    (note,) = connector_for(signal, account=None).poll({}).messages
    connector_for(signal, account=None).send(Outgoing(note.chat, "answer", "k", note.reference))
    assert signal.requests_to_send == [{"to": UUIDS[ACCOUNT], "message": "answer"}]


def test_a_long_paste_comes_whole(signal):
    message = Bridge(signal).told("ä" * 3000 + "\ufffc", mentions=[(STRANGER, 3000)], file=("a", b"a", "text/plain"))
    assert (message.text, [file.name for file in message.files]) == ("ä" * 3000 + f"@{STRANGER}", ["a"])


def test_a_long_paste_that_cannot_be_fetched_at_once_comes_as_a_file(signal):
    bridge = Bridge(signal)
    signal.fail("download", "500")
    message = bridge.told("x" * 3000)
    (file,) = message.files
    assert (message.text, file.name, bridge.download(file)) == ("x" * 2048, "message.txt", b"x" * 3000)


def test_a_long_paste_that_signal_cli_has_joined_is_not_fetched(signal):
    signal.say("x" * 3000)
    signal.waiting[0]["envelope"]["dataMessage"]["message"] = "x" * 3000
    (message,) = connector_for(signal).poll({}).messages
    assert (message.text, message.files, signal.count("download")) == ("x" * 3000, (), 0)


def test_a_file_without_a_name_is_called_what_it_is(signal):
    assert Bridge(signal).told(None, file=(None, b"sound", "audio/aac")).files[0].name == "voice message"


def test_a_name_with_the_signs_of_a_data_uri_arrives_as_it_is(signal, tmp_path):
    Bridge(signal).upload(tmp_path, "a;base64,b+c=%.txt", b"content")
    assert signal.messages[0].file == ("a;base64,b+c=%.txt", b"content")


def test_the_largest_file_that_goes_out_is_one_that_signal_cli_can_read(signal, tmp_path):
    bridge = Bridge(signal)
    bridge.upload(tmp_path, "a.bin", bytes(14 * 2**20))
    assert "larger than 14 MiB" in trouble_of(bridge.upload, tmp_path, "a.bin", bytes(14 * 2**20 + 1)).cause
