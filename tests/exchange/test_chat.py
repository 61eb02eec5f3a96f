"""One chat for all PCs, with real daemons and hooks: the agent is on the standby, and the torch moves."""

import json

import pytest

from runtime.bridge.cursors import Cursors
from tests.agents.hooked import Hooked, context
from tests.bridge.asking import Asking, desk_claude
from tests.bridge.stations import answer_to, hears, message_with, paths_in
from tests.changes.project import commit_all
from tests.exchange.pcs import Peer
from tests.exchange.sites import SECRET
from tests.world import sql, until

pytestmark = pytest.mark.slow

STEERING = {"approvals": True, "news": ["finished"], "long_turn_seconds": 0.01, "news_gap_seconds": 0.01}


@pytest.mark.parametrize(("name", "store"), [("telegram", "folder"), ("discord", "postgres")])
def test_a_standbys_agent_is_seen_answered_and_approved_through_whoever_holds_the_torch(
    world, services, request, name, store
):
    service = services(name)
    torch = request.getfixturevalue("postgres_url") if store == "postgres" else None
    laptop, spare = (Peer(world, service, name=pc, torch=torch) for pc in ("Laptop", "Spare"))
    desktop = Peer(world, name="Desktop", torch=torch, steering=STEERING)
    first_holder = laptop.listen(service)
    desktop.stand_by()
    claude = desk_claude(world, **desktop.env)
    laptop.until_knows("working")
    who = answer_to(service, "/who").text
    assert all(words in who for words in ("Nobody is online on Laptop", "Online on Desktop (news ", "claude@Desktop"))
    answer_to(service, "/away")

    world.file("chart.txt", "up")
    assert claude.shell("msg", "send", name, "build failed, need you", "--file=chart.txt").expect(0).err == ""
    question = message_with(service, "build failed, need you")
    assert question.file == ("chart.txt", b"up")
    first = Asking(claude, "make one")
    offer = message_with(service, "make one")
    assert "on Desktop asks to run" in offer.text
    service.press(offer, 0)
    assert first.answer() == "allow"
    until(lambda: offer.text.endswith("Allowed from the chat."))

    query = "SELECT json_extract(facts, '$.reaches_holder') FROM machine_events WHERE dest = 'open'"
    assert sql(desktop.database, query) == [(1,)]  # which a hook that holds the prompt needs

    second = Asking(claude, "make two")
    offer = message_with(service, "make two")
    until(lambda: {state for _, state in desktop.deliveries("out")} == {"sent"})
    spare.listen(service)
    assert first_holder.wait(timeout=30) == 2
    spare.until_knows("Desktop")
    service.say("no", reply_to=offer)
    assert second.answer() == "deny"
    until(lambda: offer.text.endswith("Denied from the chat."))
    service.say("see the trace", reply_to=question, file=("trace.txt", b"line 7", "text/plain"))
    hears(service, "Delivered on Desktop")
    assert paths_in(desktop.mail()[-1][2])[0].read_bytes() == b"line 7"
    told = context(claude.event("UserPromptSubmit", prompt="go on"))
    assert all(words in told for words in ("your user has written to you", "> see the trace"))

    claude.event("Stop", last_assistant_message="All green.")
    assert hears(service, "claude in project has finished").endswith("(Desktop)\n\nAll green.")
    assert not any("possible repeat" in text for text in service.sent)
    for pc in (laptop, desktop, spare):
        assert SECRET not in pc.log + pc.bach("log", "--json").out
        pc.replay()


def test_a_standbys_agent_is_stopped_and_undone_from_the_chat(world, telegram):
    world.file("a", "one\n")
    world.git("init", "-q")
    commit_all(world)
    laptop, desktop = (Peer(world, telegram, name=pc) for pc in ("Laptop", "Desktop"))
    laptop.start()
    desktop.stand_by()
    claude = desk_claude(world, **desktop.env)
    claude.use("Edit", "a", "ONE\n")
    laptop.until_knows("working")
    assert "claude@Desktop stops at its next tool call" in answer_to(telegram, "/stop claude").text
    assert claude.before("Edit", "a")["continue"] is False
    assert hears(telegram, "has stopped").endswith("See: /changes claude@Desktop")
    assert "modified a +1 -1" in answer_to(telegram, "/changes claude@Desktop").text
    preview = answer_to(telegram, "/undo claude")
    assert f"In {world.project} (@Desktop):" in preview.text
    done = answer_to(telegram, preview.text.rpartition("or write: ")[2])
    assert (world.project / "a").read_text() == "one\n"
    preview = answer_to(telegram, done.text.partition("To take this back: ")[2])
    answer_to(telegram, "yes", reply_to=preview)
    assert (world.project / "a").read_text() == "ONE\n"


def test_agents_on_two_pcs_write_to_each_other_from_the_command_line_and_python(world):
    desktop, laptop = (Peer(world, name=pc) for pc in ("Desktop", "Laptop"))
    desktop.start()
    laptop.stand_by()
    claude = Hooked(world, "claude", **desktop.env)
    laptop.until_knows("claude")
    for words in (["status"], ["partner", "list"]):
        shown = laptop.bach(*words).out
        assert all(words in shown for words in ("Online on Desktop (news ", "claude@Desktop: idle for"))
        ((pc, partner),) = [(each, *each["partners"]) for each in laptop.bach(*words, "--json").json["pcs"]]
        assert (pc["name"], pc["state"], pc["holds_torch"], partner["name"]) == ("Desktop", "running", True, "claude")
    script = "with Partner('gemini') as me: me.send('claude@desktop', 'need you')"
    assert world.python(script, **laptop.env).wait() == 0
    until(desktop.received)
    assert "from gemini@Laptop:\n> need you" in context(claude.event("UserPromptSubmit", prompt="go"))

    laptop.ask("--stop")
    desktop.until_knows('"is_stopped": true')
    sent = claude.shell("msg", "reply", "1", "here").expect(0)
    assert ("The daemon on Laptop stopped" in sent.err, "Queued #2" in sent.out) == (True, True)
    assert "Undelivered:\n  #2 claude -> gemini@Laptop, for " in desktop.bach("status").out
    assert "[undelivered] here" in claude.shell("msg", "outbox").out
    desktop.world.attempt("pc", "forget", "nobody", **desktop.env).refuses("No other PC is called")
    assert "Would forget Laptop. Undelivered messages given up: 1." in desktop.bach("pc", "forget", "laptop", "-n").out
    desktop.bach("pc", "forget", "laptop")
    assert desktop.bach("pc", "--json").json["undelivered"] == []
    assert "Message #2 to gemini on Laptop is given up" in claude.shell("msg", "ping").out
    until(lambda: not list(world.root.glob("shared/exchange/parcel-*")))
    desktop.replay()


def marks_known_to(pc):
    statuses = [json.loads(status) for (status,) in sql(pc.database, "SELECT status FROM peers")]
    return Cursors.merged(status["marks"] for status in statuses).marks.values()


def test_cursors_that_were_set_back_in_the_store_do_not_repeat_the_persons_words(world, services):
    discord = services("discord")
    laptop, desktop = (Peer(world, discord, name=pc) for pc in ("Laptop", "Desktop"))
    holder = laptop.listen(discord)
    (claim,) = world.root.glob("shared/claim-*")
    earlier = until(lambda: "discord" in (cursors := json.loads(claim.read_text())["cursors"]) and cursors)
    said = discord.say("@claude delete the branch")
    hears(discord, "waits in its mailbox")
    desktop.stand_by()
    until(lambda: any(mark >= int(said.id) for mark in marks_known_to(desktop)))
    holder.kill()
    holder.wait()
    claim.write_text(json.dumps(json.loads(claim.read_text()) | {"cursors": earlier, "released": True}))
    discord.say("@claude new")
    until(desktop.mail)
    assert desktop.bodies() == ["new"]


def test_a_database_that_is_deleted_under_a_daemon_is_replaced_for_the_other_pcs(world):
    desktop, laptop = (Peer(world, name=pc) for pc in ("Desktop", "Laptop"))
    desktop.start()
    laptop.stand_by()
    desktop.until_knows("Laptop")
    for file in laptop.database.parent.glob("bach.db*"):
        file.unlink()
    desktop.send("gemini@Laptop", "meanwhile")
    laptop.bach("msg", "count")
    assert until(laptop.received) == [("claude@Desktop", "meanwhile")]
    assert desktop.bach("pc").err == ""
