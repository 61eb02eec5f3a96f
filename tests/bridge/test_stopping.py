"""`/stop`, a long run's elapsed time, and the commands that wait their turn."""

import json

import pytest

from runtime.partners.halts import Halts
from statemachines.conversation import CONVERSATION
from tests.agents.hooked import Hooked
from tests.bridge.responder.gated import GATED, has_ended, runs
from tests.bridge.stations import Station, answer_to, hears, message_with, program
from tests.changes.project import commit_all
from tests.world import until

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("word", ["/cancel", "/stop, wrong folder"])
def test_stop_ends_the_run_at_once_says_what_it_had_changed_and_calls_off_the_queue(world, telegram, word):
    world.file("kept", "one\n")
    world.git("init", "-q")
    commit_all(world)
    world.file("earlier", "not the run's\n")
    pc = Station(world, telegram, responder=GATED)
    for text in ("slow one", "next"):
        telegram.say(text)
    pc.start()
    ((_, pid),) = until(lambda: runs(world))
    telegram.say(word)
    stopped = hears(telegram, "Stopped after")
    assert has_ended(pid)
    assert '"slow one". Changed meanwhile, by it or by someone outside bach: runs. See /diff #' in stopped
    assert telegram.sent[0] == 'Called off:\n"next"'
    pc.until_states("in", "reported", "reported", "answered")
    assert [text for text, _ in runs(world)] == ["slow one"]
    preview = answer_to(telegram, stopped.partition(", or ")[2])
    assert "Removed runs" in answer_to(telegram, "yes", reply_to=preview).text
    assert answer_to(telegram, "more").text == "echo more"


def test_stop_names_the_files_that_a_responder_with_hooks_had_changed(world, telegram):
    world.file("kept")
    world.git("init", "-q")
    commit_all(world)
    Station(world, telegram, responder=GATED).start()
    world.file(".git/info/exclude", "runs\n")
    telegram.say("slow one")
    until(lambda: runs(world))
    Hooked(world, "claude", BACH_PARTNER="responder").use("Write", "a.py", "x = 1\n")
    Hooked(world, "gemini").use("Write", "b.py", "x = 1\n")
    assert "It was answering another chat" in answer_to(telegram, "/stop responder", chat=-5).text
    assert hears(telegram, "Stopped").endswith("It had changed a.py. See /diff responder turn, or /undo responder turn")
    assert "+x = 1" in answer_to(telegram, "/diff responder turn").text


def test_an_old_stop_is_not_obeyed(world, telegram):
    Station(world, telegram).start()
    assert "2 h late. Nothing was done." in answer_to(telegram, "/stop claude", age=7200).text


def test_stop_with_a_name_halts_that_agent_until_the_person_writes_to_it(world, telegram):
    pc, claude, gemini = Station(world, telegram), Hooked(world, "claude"), Hooked(world, "gemini")
    pc.bach("--startup", "--partner=plain")
    claude.event("UserPromptSubmit", prompt="work")
    pc.start()
    assert "Nobody online" in answer_to(telegram, "/stop codex").text
    assert "has no hooks" in answer_to(telegram, "/stop plain").text
    assert "stops at its next tool call" in answer_to(telegram, "/stop @Claude?").text
    assert gemini.before("Write", "b") is None
    assert '"deny"' in json.dumps(claude.before("Write", "a"))
    stopped = message_with(telegram, "claude has stopped")
    assert '"deny"' in json.dumps(claude.before("Read", "a"))
    receipt = answer_to(telegram, "go on, but keep the tests", reply_to=stopped)
    assert claude.before("Write", "a") is None
    answer_to(telegram, "/stop", reply_to=receipt)
    claude.event("UserPromptSubmit", prompt="I am back")
    assert [dest for _, dest in world.steps("halt")] == ["pending", "halted", "halted", "clear", "pending", "clear"]


def test_what_a_stop_has_overtaken_neither_runs_nor_lets_the_agent_go_on(world, telegram):
    pc, claude = Station(world, telegram, responder=GATED), Hooked(world, "claude")
    telegram.fail("download", "500", "500")
    telegram.say("look", file=("a.txt", b"a", "text/plain"))
    telegram.say("@claude apply this", file=("b.txt", b"b", "text/plain"))
    telegram.say("/stop all")
    telegram.say("x" * 4000, chat=-5)
    telegram.say("rewrite it", chat=-5, age=-10)
    telegram.say("/stop", chat=-5, age=-10)
    pc.start()
    pc.until_states("in", "reported", "posted", "answered", "reported", "reported", "answered")
    assert hears(telegram, "claude is idle, and calls no tool").endswith('Called off:\n"look"')
    assert ('"deny"' in json.dumps(claude.before("Write", "a")), runs(world)) == (True, [])


@pytest.mark.quick
@pytest.mark.parametrize("has_called_a_tool", [False, True])
def test_a_message_between_two_stops_that_arrives_after_both_does_not_lift_the_halt(holder, has_called_a_tool):
    halts = Halts(holder.engine.acting_as("daemon"))
    agent = holder.engine.instance(CONVERSATION, "talk")._replace(context={"partner": "claude"})
    halts.ask(agent, delivery=1)
    if has_called_a_tool:
        assert halts.stops_call(agent.name)
    halts.ask(agent, delivery=3)
    halts.lift(agent.name, delivery=2)
    assert halts.is_in_force(agent.name)
    halts.lift(agent.name, delivery=4)
    assert not halts.is_in_force(agent.name)


def test_a_long_run_shows_its_time_in_one_message(world, messenger):
    responder = {"command": program(GATED), "progress_seconds": 0.3, "timeout_seconds": 9}
    Station(world, messenger, responder=responder).listen(messenger)
    progress = answer_to(messenger, "slow one")
    until(lambda: progress.edits >= 2)
    assert progress.text.startswith("The responder has been working for ")
    world.file("go")
    hears(messenger, "echo slow one")
    assert (progress.text.startswith("The responder worked for "), len(messenger.messages)) == (True, 2)


def test_new_and_project_wait_their_turn(world, telegram):
    blog = world.root / "blog"
    blog.mkdir()
    body = GATED + "    print(Path.cwd().name)"
    Station(world, telegram, responder={"command": program(body), "projects": [str(blog), str(world.project)]}).start()
    for text in ("slow one", "second", "/new", "/project blog", "third", "/project"):
        telegram.say(text)
    listed = hears(telegram, "The responder's projects").splitlines()[1:]
    assert listed == [f"/project project: {world.project} (now)", f"/project blog: {blog}"]
    world.file("go")
    until(lambda: len(telegram.sent) == 6)
    assert [text.split()[-1] for text in telegram.sent[1:]] == ["project"] * 2 + ["conversation."] * 2 + ["blog"]
    assert "There is no such project" in answer_to(telegram, "/project ../..").text


def test_each_project_has_its_own_conversation_and_the_choice_travels_with_the_torch(world, telegram):
    blog = world.root / "blog"
    blog.mkdir()
    client = """
        import json, uuid
        resumed = sys.argv[sys.argv.index("--resume") + 1] if "--resume" in sys.argv else None
        text = f"{Path.cwd().name} {'resumed' if resumed else 'new'}"
        print(json.dumps({"type": "result", "is_error": False, "result": text, "session_id": str(uuid.uuid4())}))
    """
    first, *words = program(client)
    responder = {"agent": "claude", "program": first, "arguments": words, "projects": [str(blog)]}
    torch = f"folder:{world.root / 'torch'}"
    a, b = (Station(world, telegram, name=name, torch=torch, responder=responder) for name in ("PC-A", "PC-B"))
    loser = a.start()
    texts = ("one", "/project blog", "two", "/project project", "three", "/project blog", "four", "/new", "five")
    answers = [answer_to(telegram, text).text for text in texts][::2]
    assert answers == ["project new", "blog new", "project resumed", "blog resumed", "blog new"]
    b.start()
    loser.wait()
    assert answer_to(telegram, "six").text == "blog new"
