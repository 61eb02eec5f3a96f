"""A PC without the torch sends to the chat through the holder, and gets what the holder reads for it."""

import random

import pytest

from runtime.bridge.choices import Choices
from runtime.bridge.connectors.connector import POSSIBLE_REPEAT, ConnectorError
from runtime.bridge.send_outcomes import SendOutcomes
from runtime.partners.parcels import Parcels
from statemachines.delivery import State, Trigger

REFUSED = ConnectorError("The chat is gone.", lasting=True)


@pytest.fixture
def three(sites):
    """A holds the torch. B has an agent."""
    a, b, c = sites.add("PC-A").hold(), sites.add("PC-B").clock_in("gemini"), sites.add("PC-C")
    sites.settle()
    return a, b, c


def lend(b, *texts):
    for text in texts:
        b.send("telegram", text, sender="gemini")
    b.round()


def test_a_standby_sends_through_the_holder_and_gets_the_reply_also_from_the_next_holder(sites, three):
    a, b, c = three
    lend(b, "ship it?")
    sites.settle()
    assert (sites.chat.texts, b.states("delivery")) == (["[gemini@PC-B] ship it?"], ["sent"])
    assert b.agents.mail.get(1).status == "read"
    sites.chat.say("not yet", reply_to=0)
    sites.settle()
    a.stop()
    c.hold()
    sites.chat.say("now", reply_to=0)
    sites.settle(b, c)
    assert [(sender, to, body.partition("\n")[0]) for sender, to, body in b.mail()] == [
        ("telegram:111", "gemini", "not yet"),
        ("telegram:111", "gemini", "now"),
    ]
    assert [text.partition(".")[0] for text in sites.chat.texts[1:]] == ["Delivered on PC-B"] * 2
    assert all(each.from_person for each in b.agents.mail.unread(None))
    assert a.mail() == c.mail() == []


def test_a_pc_without_the_connector_sends_too_and_a_holder_without_it_gets_nothing(sites, three):
    a, _, _ = three
    bare = sites.add("PC-D", connectors=())
    sites.settle()
    lend(bare, "one")
    sites.settle()
    a.let_go()
    bare.torch_role = bare.torch_role._replace(epoch=next(sites.epochs), tenure="with another connector")
    sites.settle()
    lend(a, "two")
    sites.settle()
    assert (sites.chat.texts, a.states("delivery")) == (["[gemini@PC-D] one"], ["sent", "pending"])


@pytest.mark.parametrize("moment", ["not fetched", "fetched late", "in its outbox", "between two tries"])
def test_what_a_holder_has_not_sent_goes_out_through_the_next_in_order_and_as_no_repeat(sites, three, moment):
    a, b, c = three
    lend(b, "1", "2")
    hidden = {file: file.read_bytes() for file in b.files()}
    if moment in ("in its outbox", "between two tries"):
        a.round()
    if moment == "between two tries":
        sites.chat.errors.append(ConnectorError("It is busy."))
        a.send_one()
    if moment == "not fetched":
        for file in hidden:
            file.unlink()
    a.stop()
    c.hold()
    lend(b, "3")
    sites.settle(b, c)
    a.start()
    a.hold()
    sites.settle()
    assert sites.chat.texts == ["[gemini@PC-B] 1", "[gemini@PC-B] 2", "[gemini@PC-B] 3"]
    assert (b.states("delivery"), b.files()) == (["sent"] * 3, [])


def test_what_a_killed_holder_had_is_sent_as_a_possible_repeat_and_never_by_that_pc_later(sites, three):
    a, b, c = three
    lend(b, "1", "2")
    a.round()
    a.send_one()
    c.hold().round()
    lend(b, "3")
    sites.settle(b, c)
    assert sites.chat.texts == ["[gemini@PC-B] 1"]
    sites.time += 30
    sites.settle(b, c)
    c.let_go()
    a.start()
    a.hold()
    sites.settle()
    assert sites.chat.texts == [
        "[gemini@PC-B] 1",
        *(f"{POSSIBLE_REPEAT}[gemini@PC-B] {text}" for text in "12"),
        "[gemini@PC-B] 3",
    ]


def test_what_a_former_holder_has_failed_to_send_is_lent_to_the_next(sites, three):
    a, _, c = three
    sites.chat.errors.append(ConnectorError("No answer.", unknown=True))
    a.send("telegram", "text")
    a.send_one()
    a.let_go()
    c.hold()
    sites.settle()
    assert (sites.chat.texts, a.states("delivery")) == ([f"{POSSIBLE_REPEAT}[claude@PC-A] text"], ["sent"])


def test_a_lender_that_gets_the_torch_waits_for_what_it_has_lent(sites, three):
    a, b, _ = three
    lend(b, "1")
    a.round()
    b.hold().send("telegram", "2", sender="gemini")
    sites.settle(b)
    assert sites.chat.texts == []
    a.let_go()
    sites.settle()
    assert sites.chat.texts == ["[gemini@PC-B] 1", "[gemini@PC-B] 2"]


def test_a_copy_that_dies_or_is_dropped_does_so_at_its_sender(sites, three):
    a, b, _ = three
    sites.chat.errors.append(REFUSED)
    lend(b, "refused")
    sites.settle()
    assert (a.states("delivery"), b.states("delivery")) == (["returned"], ["dead"])
    assert "The chat is gone" in b.agents.mail.unread(None)[-1].body
    assert a.agents.mail.unread(None) == []
    lend(b, "unwanted")
    a.round()
    handlers = SendOutcomes(a.engine, a.agents.mail).handlers
    a.deliveries.fire(a.deliveries.in_state(State.PENDING)[0], Trigger.DROP_ASKED, {}, handlers)
    sites.settle()
    assert (b.states("delivery"), sites.chat.texts) == (["dead", "dropped"], [])


def test_an_edit_waits_for_its_message_and_is_dropped_if_that_was_never_sent(sites, three):
    _, b, _ = three
    sites.chat.errors.append(REFUSED)
    for text in ("lost", "first"):
        b.deliveries.replace(b.deliveries.hand_in("telegram", "111", text), f"{text}, edited")
    sites.settle()
    sites.settle()
    assert [(each.text, each.replaces) for each in sites.chat.sent] == [("first", None), ("first, edited", "bot0")]
    assert b.states("delivery") == ["dead", "dropped", "sent", "sent"]


def test_the_chat_reaches_an_agent_by_its_name_or_its_pc_and_is_told_when_that_is_unclear(sites, three):
    a, b, c = three
    a.clock_in("claude")
    b.clock_in("claude", "codex")
    c.clock_in("codex")
    sites.settle()
    for text, answer in [
        ("@gemini one", "Delivered on PC-B. gemini is online"),
        ("@claude two", "Delivered on PC-A."),
        ("@Claude@pc-b: three", "Delivered on PC-B."),
        ("@claude@PC-A four", "Delivered on PC-A."),
        ("@codex five", "Write codex@PC-B or codex@PC-C."),
        ("/stop codex", "Write codex@PC-B or codex@PC-C."),
        ("/stop @codex@PC-C", "codex@PC-C has no hooks"),
        ("/stop claude@PC-X", "No PC is called"),
        ("@claude@PC-X six", 'No PC is called "pc-x", so nothing was done. Known are: PC-A, PC-B, PC-C.'),
        ("@all@PC-X six", "No PC is called"),
        ("/stop all@PC-X", "No PC is called"),
        ("/locks @PC-X", "No PC is called"),
        ("@codex@PC-C. nine", "Delivered on PC-C."),
        ("plain", "Online: claude, claude@PC-B, codex@PC-B, gemini@PC-B, codex@PC-C."),
        ("@gemnii seven", "Did you mean gemini?"),
        ("@copilot@PC-C eight", "copilot is not online on PC-C"),
        ("/locks @PC-C", "Nothing is locked on PC-C."),
        ("/who", "\n\nOnline on PC-C (news 0 s old):\nIn "),
        ("/status", "PC-B: stands by, news 0 s old; has telegram"),
    ]:
        count = len(sites.chat.sent)
        sites.chat.say(text)
        sites.settle()
        (given,) = sites.chat.texts[count:]
        assert answer in given
    assert (a.bodies(), b.bodies(), c.bodies()) == (["two", "four", "plain"], ["one", "three"], ["nine", "eight"])


def test_a_name_in_a_reply_is_first_that_of_the_pc_which_has_written(sites, three):
    a, b, _ = three
    a.clock_in("gemini")
    lend(b, "build failed")
    sites.settle()
    for text in ("@gemini revert it", "/stop gemini"):
        sites.chat.say(text, reply_to=0)
        sites.settle()
    assert (a.bodies(), b.bodies()[0].partition("\n")[0]) == ([], "revert it")
    assert sites.chat.texts[-1].startswith("gemini@PC-B has no hooks")


def test_an_agent_on_a_pc_that_has_long_been_silent_is_never_taken_for_plain_text(sites, three):
    a, b, _ = three
    b.clock_in("builder").round()
    a.round()
    sites.time += 400
    for text, answer in [
        ("@builder delete the build", "Nothing has been heard from PC-B for 7 min. The message waits"),
        ("/stop builder", "Nothing has been heard from PC-B for 7 min. The message waits"),
        ("@gemini hello", "waits in its mailbox. PC-B had a gemini 7 min ago. To write to that one: gemini@PC-B"),
        ("/stop all", "PC-B for 7 min. Its agents are stopped only if it is back within an hour."),
    ]:
        sites.chat.say(text)
        sites.settle(a)
        assert answer in sites.chat.texts[-1]
    a.peers.forget(a.peers.called("PC-B"), Parcels(a.engine).drop_all)
    sites.settle(a)
    given_up = 'Your "@builder delete the build" for an agent on PC-B is given up, since that PC was forgotten.'
    assert (sites.chat.texts[4], len(sites.chat.texts)) == (given_up, 7)


def test_all_in_the_chat_means_every_pc(sites, three):
    a, b, c = three
    for holders_own in ([], ["claude"]):
        a.clock_in(*holders_own)
        sites.chat.say("@all lunch")
        sites.settle()
    assert (a.bodies(), b.bodies(), c.bodies()) == (["lunch"], ["lunch"] * 2, [])
    sites.chat.say("/stop all")
    sites.settle()
    assert sites.chat.texts[-1] == "No agent with hooks is online on PC-B."


def test_a_message_for_a_pc_that_is_away_waits_and_an_old_command_is_not_obeyed(sites, three):
    a, b, _ = three
    b.stop()
    a.round()
    sites.chat.say("@gemini later")
    sites.chat.say("/stop gemini")
    sites.settle(a)
    assert sites.chat.texts == ["The daemon on PC-B stopped 0 s ago. The message waits until it is back."] * 2
    sites.time += 4000
    b.start()
    sites.settle()
    assert b.bodies() == ["later"]
    assert "Nothing was done." in sites.chat.texts[-1]


@pytest.mark.parametrize("state", ["received", "left", "posted"])
def test_a_message_that_both_pcs_have_read_behind_a_slow_sync_is_handled_once(sites, three, state):
    a, b, _ = three
    sites.chat.say("@gemini once", key="both")
    (incoming,) = sites.chat.waiting
    own = b.deliveries.take_in("telegram", incoming, {"shift": "earlier", "consumed": False})
    if state != "received":
        b.deliveries.fire(own, Trigger.LOOKED_UP, {"taken_by": [], "here": "b", "consumed": state == "posted"})
    sites.settle()
    assert (b.bodies(), a.states("delivery")[0]) == (["once"], "relayed")


def test_away_holds_on_every_pc(sites, three):
    sites.chat.say("/away")
    sites.settle()
    assert [Choices(site.engine.database).is_away for site in three] == [True] * 3


@pytest.mark.parametrize("seed", range(3))
def test_through_random_kills_and_take_overs_the_chat_gets_each_message_in_order_and_repeats_are_marked(
    sites, three, seed
):
    chance, holder, b, count = random.Random(seed), three[0], three[1], 0
    for _ in range(150):
        site = chance.choice(three)
        match chance.choices(["write", "round", "send", "take", "kill", "wait"], [3, 8, 4, 1, 1, 1])[0]:
            case "write":
                b.send("telegram", str(count), sender="gemini")
                count += 1
            case "round":
                site.round()
            case "send" if holder.tenure:
                holder.send_one()
            case "take" if not site.tenure:
                holder.let_go()
                holder = site.hold()
            case "kill":
                site.start()
            case "wait":
                sites.time += 20
    holder.let_go()
    three[0].hold()
    for _ in range(2):
        sites.settle()
        sites.time += 30
    seen = []
    for text in sites.chat.texts:
        number = int(text.rpartition(" ")[2])
        if number in seen:
            assert text.startswith(POSSIBLE_REPEAT)
        else:
            seen.append(number)
    assert seen == list(range(count))
