import re
import signal

import pytest

from runtime.eventlog.event import Event
from runtime.views.templates import TEMPLATES, template_for
from runtime.views.words import sentence
from statemachines.catalog import MACHINES
from tests.daemon.pcs import PC
from tests.world import finish, posix, until

HOSTILE = '</script><b>"x" --> {partner} [red]\x1b[2J'


def summary(world, subject, **env):
    """Without the times."""
    lines = world.bach("why", subject, "--json", **env).json["summary"]
    return [re.sub(r" (\(|at )\d{4}-[\d: -]*\d\)?", "", line) for line in lines]


def test_who_overwrote_this(world):
    world.bach("llm", "write", "a", "--partner=claude", stdin="one")
    world.bach("llm", "write", "a", "--partner=gemini", stdin="three")
    world.file("a", "by hand")
    assert summary(world, "a") == [
        "a is free.",
        "It was changed, by a holder at work or outside bach.",
        "gemini overwrote it, after claude (5 bytes, version 2).",
        "claude created it (3 bytes, version 1).",
        "To see or undo the last change: bach llm diff a, bach llm restore a",
    ]
    assert "nobody_in_the_way(holders=[], ahead=[])" in world.bach("why", "a").out
    world.file("a", "three")
    assert summary(world, "a")[-1] == "To see or undo the last change: bach llm diff a, bach undo --change 2"


def test_why_is_my_agent_waiting(world):
    world.file("src/a")
    holder = world.holder("claude", "src")
    world.bach("llm", "presence", ".", "the parser", "--partner=claude")
    world.start("llm", "lock", "src/a", "--partner=gemini")
    world.until_waiting("gemini")
    _, waits, holds = summary(world, "Gemini")
    assert re.fullmatch(r"gemini waits for src.a, because claude holds src\.", waits)
    assert holds.startswith("claude (task: the parser) holds src for as long as process")
    assert summary(world, "src/a")[1:3] == [holds, waits]
    status = world.bach("status", "--json").json
    assert [[each["partner"] for each in status[key]] for key in ("locks", "waiters")] == [["claude"], ["gemini"]]
    holder.kill()
    until(lambda: world.steps("lock", "gemini")[-1][1] == "locked")
    assert "process_dead(alive=False)" in world.bach("why", "claude").out


def test_a_lost_lock_a_dead_holder_and_a_foreign_file_are_told_apart_and_nothing_is_changed(world):
    world.bach("llm", "lock", "a", "--partner=claude")
    world.bach("llm", "unlock", "--force", "a", "--partner=gemini")
    holder = world.holder("codex", "a")
    holder.kill()
    holder.wait()
    world.hand_lock("a", "ollama")
    before = world.steps("lock")
    assert summary(world, "claude")[1] == "claude has yet to be told that it lost a: gemini broke claude's lock on a."
    state, dead, foreign, *_ = summary(world, "a")
    assert (state, "is over" in dead, "not from this database" in foreign) == ("a is locked.", True, True)
    assert world.steps("lock") == before


@pytest.mark.slow
def test_why_did_the_bridge_stop(world):
    torch = f"folder:{world.root / 'torch'}"
    a, b = PC(world, "PC-A", torch), PC(world, "PC-B", torch)
    tray = a.tray("--headless")
    a.until("torch_held")
    assert "is in torch_held, since PC-A took the torch." in summary(world, "daemon", **a.env)[0]
    taker = b.start()
    assert tray.wait() == 2
    story = "the daemon on PC-A stopped after the hand-over because PC-B took the torch, as PC-A noticed."
    assert summary(world, "tray", **a.env) == [f"No tray is running: the tray on PC-A quit because {story}"]
    taker.kill()
    taker.wait()
    assert "It was killed" in summary(world, "daemon", **b.env)[0]
    a.start()
    a.ask().expect(1)
    assert summary(world, "daemon", **a.env)[-1] == f"Earlier, {story}"

    files = [world.file(name, pc.bach("log", "--json").out) for name, pc in (("a.jsonl", a), ("b.jsonl", b))]
    told = [each["text"] for each in world.bach("replay", *files, files[0], "--json").json["story"]]
    assert (
        told.index("PC-A took the torch")
        < told.index("PC-B took the torch from PC-A")
        < told.index("the tray on PC-A quit")
    )
    assert told.count("the tray on PC-A quit") == 1
    assert re.findall(r"(PC-.)/.*-> torch_held", world.bach("log", *files).out) == ["PC-A", "PC-B", "PC-A"]
    world.attempt("replay", *files, "--until", "3").refuses("a time", code=64)


def test_a_partner_whose_process_has_died_is_not_called_online(world):
    holder = world.holder("claude", "a")
    holder.kill()
    holder.wait()
    gone, claim = summary(world, "claude")
    assert gone.startswith("claude is gone, since its process had died.")
    assert claim == "claude's claim on a is over, since its process had died. It holds nobody up."


def test_a_dead_run_of_release_0_1_is_not_put_on_the_pc_that_found_it():
    facts = '{"alive":false,"same_lock":false}'
    event = Event(
        1, "", "tray", "i", "inspected", "paused", "crashed", facts, "{}", None, "B", "", None, None, 0, "", ""
    )
    assert sentence(event) == "an earlier tray was found dead"


def test_asking_about_nothing_creates_nothing(world):
    assert "No partner is called gemnii" in world.bach("why", "gemnii").out
    assert world.bach("why", "daemon").out == "No daemon has ever run here.\n"
    assert "No agent is online." in world.bach("status").out
    world.bach("doctor")
    assert not world.home.exists()


@posix
def test_hostile_paths_and_tasks_stay_text(world):
    name = HOSTILE.replace("/", "\n")
    world.bach("--startup", "--partner=claude", "--task", HOSTILE)
    world.bach("llm", "lock", name, "--partner=claude")
    export = world.file("log.jsonl", world.bach("log", "--json").out)
    for words in (["why", name], ["why", "claude"], ["status"], ["log"], ["replay", export, export]):
        out = world.bach(*words).out
        assert '<b>"x" --> {partner} [red]\\x1b[2J' in out
        assert not re.search("\x1b|^script>", out, re.MULTILINE)


@posix
def test_watching_shows_a_change(world):
    watcher = world.start("status", "--watch", "--json")
    assert '"partners": []' in watcher.stdout.readline()
    world.bach("--startup", "--partner=claude")
    until(lambda: "claude" in watcher.stdout.readline())
    watcher.send_signal(signal.SIGINT)
    finish(watcher).expect(0)


def test_a_missing_file_that_is_locked_from_outside_is_not_called_unknown(world):
    world.hand_lock("new", "gemini")
    assert summary(world, "new")[0] == "new is locked."
    assert not world.database.exists()


@pytest.mark.parametrize(
    ("machine", "trigger", "guard"),
    [(machine, trigger, guard) for machine, templates in TEMPLATES.items() for trigger, guard in templates],
)
def test_each_sentence_belongs_to_an_edge_and_a_lacking_fact_does_no_harm(machine, trigger, guard):
    # By identity, since two machines may have a trigger or a guard of the same name.
    edges = [edge for edge in MACHINES[machine].edges if edge.trigger is trigger and guard in (None, edge.when)]
    assert edges
    edge = edges[0]
    guards = f'{{"{edge.guard}": true}}' if guard else "7"
    event = Event(
        1, "", machine, "i", trigger, edge.source, edge.dest, "{}", guards, None, "PC", "", None, None, 0, "", ""
    )
    assert "{" not in sentence(event)


def test_every_edge_has_a_sentence():
    edges = [(name, edge.trigger, edge.guard) for name, machine in MACHINES.items() for edge in machine.edges]
    assert [edge for edge in edges if not template_for(*edge)] == []


def test_a_sentence_is_not_upset_by_a_fact_whose_name_another_machine_uses_otherwise():
    facts, guards = '{"ahead": 2, "recipients": ["claude", "codex"]}', '{"for_partners": true}'
    event = Event(
        1, "", "delivery", "7", "read", "accepted", "posted", facts, guards, None, "", "", None, None, 0, "", ""
    )
    assert sentence(event) == "chat message 7 was posted to claude and codex"
