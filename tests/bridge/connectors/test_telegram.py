import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from runtime.bridge.connectors.connector import Outgoing
from tests.bridge.service import connector_for, texts, trouble_of
from tests.bridge.telegram import ME, Telegram
from tests.world import until


@pytest.fixture
def telegram():
    with Telegram() as service:
        yield service


def take(connector):
    batch = connector.poll({})
    connector.acknowledge(batch)
    return batch


def test_only_the_poll_after_an_acknowledgement_confirms(telegram):
    connector = connector_for(telegram)
    telegram.say("first")
    take(connector)
    assert len(telegram.updates) == 1
    telegram.say("second")
    assert texts(connector.poll({})) == texts(connector.poll({})) == ["second"]
    assert texts(connector_for(telegram).poll({})) == ["second"]


@pytest.mark.parametrize("first_id", [7, 4995])
def test_ids_that_start_anew_lose_nothing(telegram, first_id):
    connector = connector_for(telegram)
    telegram.say("before")
    assert [texts(take(connector)) for _ in range(2)] == [["before"], []]
    telegram.update_ids = itertools.count(first_id)
    telegram.say("after")
    assert texts(take(connector)) == ["after"]


def test_an_update_that_is_no_message_is_named_and_confirmed(telegram):
    connector = connector_for(telegram)
    telegram.update(edited_message={"text": "edited"})
    telegram.update(message={"message_id": 1, "chat": {"id": -5}, "new_chat_members": []})
    telegram.update(message=7)
    batch = take(connector)
    assert (texts(batch), batch.skipped) == ([], "telegram sent an update that is no message.")
    telegram.say("text")
    assert (take(connector).skipped, len(telegram.updates)) == (None, 1)


def test_a_poll_that_another_displaces_names_the_rival(telegram):
    with ThreadPoolExecutor() as pool:
        older = pool.submit(trouble_of, connector_for(telegram, poll_seconds=50).poll, {})
        until(lambda: telegram._waiting_poll)
        connector_for(telegram).poll({})
    assert "Another program" in older.result().remedy
    assert not older.result().lasting


def test_a_webhook_is_named_and_left_in_place(telegram):
    telegram.webhook = "https://example.invalid/hook"
    connector = connector_for(telegram)
    assert "webhook" in trouble_of(connector.check).cause
    assert "409" in trouble_of(connector.poll, {}).cause


@pytest.mark.parametrize(("written", "meant"), [("/status@test_bot", "/status"), ("@test_bot @all hi", "@all hi")])
def test_the_bots_name_is_dropped_only_in_a_group(telegram, written, meant):
    telegram.say(written, chat=-5)
    telegram.say(written)
    assert texts(connector_for(telegram).poll({})) == [meant, written]


@pytest.mark.parametrize("written", ["@reviewbot look", "/new@other_bot"])
def test_a_name_that_only_ends_like_the_bots_is_kept(telegram, written):
    telegram.say(written, chat=-5)
    assert texts(connector_for(telegram).poll({})) == [written]


def test_a_reply_quotes_and_shows_no_preview(telegram):
    connector_for(telegram).send(Outgoing(str(ME), "http://example.invalid", "k", "12"))
    (asked,) = telegram.requests_to_send
    assert asked["reply_parameters"] == {"message_id": 12, "allow_sending_without_reply": True}
    assert asked["link_preview_options"] == {"is_disabled": True}


def test_a_send_follows_a_group_that_was_upgraded(telegram):
    telegram.upgraded[-5] = -1005
    connector_for(telegram).send(Outgoing("-5", "text", "k", "12"))
    (asked,) = telegram.requests_to_send
    assert (asked["chat_id"], "reply_parameters" in asked) == (-1005, False)


def test_an_unknown_chat_is_refused_for_good(telegram):
    trouble = trouble_of(connector_for(telegram).send, Outgoing("404", "text", "k"))
    assert trouble.lasting
    assert "chat not found" in trouble.cause


def test_a_token_with_odd_signs_is_hidden_in_its_url_form_too(telegram):
    telegram.fail("poll", "500")
    assert "s3cret" not in str(trouble_of(connector_for(telegram, token="7001:s3cret/+%").poll, {}))
