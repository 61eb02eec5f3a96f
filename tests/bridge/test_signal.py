import pytest

from runtime.bridge.connectors.connector import Outgoing
from tests.bridge.service import connector_for, texts, trouble_of
from tests.bridge.signal import ACCOUNT, GROUP, ME, UUIDS, Signal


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
    signal.say("\ufffc /status", chat=GROUP, timestamp=1234)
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
