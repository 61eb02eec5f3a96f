"""Permission requests in the chat, with the hook that waits for the answer. tests/agents has the real clients."""

import re

import pytest

from tests.bridge.asking import Asking, desk_claude
from tests.bridge.stations import Station, answer_to, hears, message_with
from tests.world import posix, until

pytestmark = [pytest.mark.slow, posix]

ON = {"approvals": True, "away_seconds": 0.01}


def id_of(message):
    return re.findall(r"/no (\w+)", message.text)[-1]


@pytest.mark.parametrize("name", ["telegram", "discord"])
def test_a_button_counts_once_for_its_own_call_and_not_for_a_stranger(world, services, name):
    service = services(name)
    pc = Station(world, service, steering=ON | {"news": ["asking"]})
    pc.listen(service)
    claude = desk_claude(world)
    first = Asking(claude, "rm -r build # `x` **y**")
    offer = message_with(service, "rm -r build")
    ((style, code),) = offer.styles
    assert (style, code.splitlines()[-1]) == ("block", "rm -r build # `x` **y**")
    service.press(offer, 0, stranger=True)
    until(lambda: "Ignored a message" in pc.log and ("looked", "dropped") in world.steps("alert"))
    assert first.is_waiting
    service.press(offer, 0)
    assert first.answer() == "allow"
    until(lambda: offer.text.endswith("Allowed from the chat.") and not offer.buttons)

    second = Asking(claude, "rm -r src")
    next_offer = message_with(service, "rm -r src")
    service.press(offer, 0)
    service.press(offer, 1)
    answer_to(service, "/who")
    assert second.is_waiting
    service.press(next_offer, 1)
    assert second.answer() == "deny"
    assert [dest for trigger, dest in world.steps("permission") if trigger == "collected"] == ["allowed", "denied"]
    assert "rm -r" not in world.bach("log", "--json").out + pc.log
    assert not any("waits for your permission" in text for text in service.sent)


def test_typed_answers_and_a_reply_work_on_every_service(world, messenger):
    Station(world, messenger, steering=ON).listen(messenger)
    claude = desk_claude(world)
    asking = Asking(claude, "make one")
    number = id_of(message_with(messenger, "make one"))
    assert "Give the request's id" in answer_to(messenger, "/yes").text
    assert "PC-A has sent no such request" in answer_to(messenger, "/yes 00000").text
    assert answer_to(messenger, f"/YES {number.upper()}").text == "claude is told that it may."
    assert asking.answer() == "allow"
    assert answer_to(messenger, f"/no {number}").text == "That has changed nothing. Allowed from the chat."
    asking = Asking(claude, "make two")
    answer_to(messenger, "No.", reply_to=message_with(messenger, "make two"))
    assert asking.answer() == "deny"


def test_a_late_press_does_nothing_and_the_desks_prompt_stands(world, telegram):
    Station(world, telegram, steering=ON | {"approval_seconds": 1}).start()
    asking = Asking(desk_claude(world), "make")
    offer = message_with(telegram, "make")
    assert asking.answer() is None
    telegram.press(offer, 0)
    hears(telegram, "That has changed nothing. Expired.")
    assert (offer.buttons, world.steps("permission")[-1]) == ([], ("inspected", "expired"))


def test_what_cannot_be_shown_whole_can_only_be_denied_and_hidden_signs_are_shown(world, services):
    telegram, discord = services("telegram"), services("discord")
    Station(world, telegram, discord, steering=ON).listen(discord)
    claude = desk_claude(world)
    asking = Asking(claude, f"echo {'x' * 3000}\r\u202e\u3164; rm -r ~")
    cut, whole = (
        message_with(discord, "cannot be shown whole"),
        message_with(telegram, "<U+000D><U+202E><U+3164>; rm -r ~"),
    )
    assert (len(whole.buttons), until(lambda: cut.buttons)) == (2, ["❌"])
    assert "only the desk can allow it" in answer_to(discord, f"/yes {id_of(cut)}").text
    assert asking.is_waiting
    answer_to(discord, f"/no {id_of(cut)}")
    assert asking.answer() == "deny"
    until(lambda: whole.text.endswith("Denied from the chat."))

    Asking(claude, " " * 100_000 + "rm -r ~")
    offer = message_with(telegram, "cannot be shown whole")
    assert (offer.buttons, "only the desk" in answer_to(telegram, "yes", reply_to=offer).text) == (["Deny"], True)


def test_neither_an_agent_nor_a_forwarded_text_nor_an_authorless_list_can_approve(world, services):
    telegram, assistant = services("telegram"), services("homeassistant")
    Station(world, telegram, assistant, steering=ON).start()
    claude = desk_claude(world)
    asking = Asking(claude, "make")
    command = f"/yes {id_of(message_with(telegram, 'make'))}"
    for to in ("telegram", "user", "claude"):
        world.bach("msg", "send", to, command, "--from=user")
    hears(telegram, f"[user] {command}")
    answer_to(telegram, command, forwarded=True)
    assistant.say(command)
    hears(assistant, "Anyone may write here")
    assert (asking.is_waiting, world.steps("permission")[-1][1]) == (True, "offered")
    assert not any("make" in text for text in assistant.sent)


def test_where_no_chat_can_answer_the_notice_is_sent(world, services):
    assistant = services("homeassistant")
    Station(world, assistant, steering=ON | {"news": ["asking"]}).start()
    assert Asking(desk_claude(world), "make").answer() is None
    hears(assistant, "waits for your permission")


def test_on_discord_the_oldest_of_many_requests_is_read_and_deny_beats_allow(world, services):
    discord = services("discord")
    pc = Station(world, discord, steering=ON)
    daemon, claude = pc.listen(discord), desk_claude(world)
    oldest = Asking(claude, "make first")
    offer = message_with(discord, "make first")
    for number in range(4):
        Asking(claude, f"make {number}")
    pc.until_states("out", *["sent"] * 5)
    daemon.kill()
    discord.press(offer, 1)
    discord.press(offer, 0)
    pc.start()
    assert oldest.answer() == "deny"


def test_a_request_waits_for_the_person_to_leave_and_outlasts_a_crash_of_the_daemon(world, telegram):
    pc = Station(world, telegram, steering={"approvals": True})
    asking = Asking(desk_claude(world), "make")
    until(lambda: world.steps("permission"))
    daemon = pc.start()
    answer_to(telegram, "/who")
    assert world.steps("permission") == [("requested", "open")]
    telegram.say("/away")
    offer = message_with(telegram, "make")
    pc.until_states("out", "sent", "sent", "sent")
    daemon.kill()
    telegram.press(offer, 0)
    pc.start()
    assert asking.answer() == "allow"


def test_an_edit_of_a_message_that_is_gone_is_dropped_quietly(world, services):
    discord = services("discord")
    pc = Station(world, discord, steering=ON)
    pc.listen(discord)
    claude = desk_claude(world)
    Asking(claude, "make")
    offer = message_with(discord, "make")
    pc.until_states("out", "sent")
    discord.delete(offer)
    claude.event("Stop")
    pc.until_states("out", "sent", "dropped")
    assert pc.status("discord")["dead"] == 0
