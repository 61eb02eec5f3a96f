import pytest

from tests.agents.clients.real import RealClient, Say
from tests.agents.clients.test_guarding import installed
from tests.bridge.stations import Station, hears
from tests.bridge.telegram import ME
from tests.world import until

pytestmark = pytest.mark.slow


def test_each_chat_has_a_conversation_until_it_is_ended_or_lost(world, telegram):
    client = RealClient(world, "claude").trust()
    pc = Station(world, telegram, responder={"agent": "claude", "program": str(client.program)})
    pc.start()

    def ask(text, chat=None):
        client.script(Say(f"about {text}"))
        telegram.say(text, chat=chat)
        hears(telegram, f"about {text}")
        return [earlier for earlier in ("apples", "pears", "plums", "figs") if client.heard(f"about {earlier}")]

    assert ask("apples") == []
    assert ask("pears", chat=-5) == []
    assert ask("plums") == ["apples"]
    telegram.say("/new")
    assert ask("figs") == []
    lost = "open 01234567-89ab-4def-8123-456789abcdef"
    world.sql("UPDATE bridge_memory SET value = ? WHERE key LIKE ?", lost, f"conversation telegram:{ME} %")
    assert ask("limes") == []
    until(lambda: ("responded", "queued") in world.steps("delivery"))


def test_a_run_is_a_partner_of_its_own_and_leaves_claudes_mail_alone(world, telegram):
    client = installed(world, "claude")
    world.bach("msg", "send", "claude", "for the one at work", "--from=rival")
    Station(world, telegram, responder={"agent": "claude", "program": str(client.program)}).start()
    client.script(Say("the answer"))
    telegram.say("a question")
    hears(telegram, "the answer")
    assert (client.heard("You are responder."), client.heard("for the one at work")) == (True, False)
    assert "for the one at work" in world.bach("msg", "ping", "--from=claude").out
