import os
import re
import shutil
from copy import copy
from difflib import unified_diff
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest

from runtime.api import Partner
from runtime.views.diagrams.dot import dot
from runtime.views.diagrams.mermaid import mermaid
from runtime.views.diagrams.pages import page
from runtime.views.diagrams.route import Route
from runtime.views.diagrams.sketch import grouped_edges
from statemachines.catalog import MACHINES, RELATIONS
from tests.browser import one_browser
from tests.views.timeline.night import HOSTILE, export, tell
from tests.world import ROOT, needs_linux

MERMAID = Path(os.environ.get("MERMAID_DIR") or ROOT / ".venv" / "mermaid").absolute() / "mermaid.min.js"
CAPTION = f"gemini:{HOSTILE[:-2]}\\u202e\\n on A"


def test_the_committed_diagrams_are_current(world):
    world.bach("diagram", "--check", "-o", ROOT / "diagrams")
    assert {path.stem for path in (ROOT / "diagrams").glob("*.md")} == {*MACHINES, "README"}


def test_the_check_names_a_stale_page_and_leaves_it(world):
    world.bach("diagram")
    file = world.project / "diagrams" / "lock.md"
    file.write_text(stale := file.read_text().replace("waiting --> locked", "waiting --> lost"))
    world.attempt("diagram", "--check").refuses("lock.md")
    assert file.read_text() == stale


def mermaid_in(name):
    return re.findall(r"```mermaid\n(.*?)```", (ROOT / "diagrams" / f"{name}.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("name", MACHINES)
def test_a_page_opens_with_the_main_paths_alone_and_then_shows_the_picture(name):
    machine = MACHINES[name]
    opening, _, rest = (ROOT / "diagrams" / f"{name}.md").read_text().partition("## The whole machine")
    for path, chart in zip(machine.main_paths, mermaid_in(name)[:-1], strict=True):
        assert re.findall(r'\("(\w+)"\)', chart) == machine.states_along(path)
        assert f"{chart}```\n\n{path.story}" in opening
    (picture,) = re.findall(r"!\[.*\]\((.*)\)", rest)
    assert set(machine.states) <= set(texts_in((ROOT / "diagrams" / picture).read_bytes()))


def test_a_page_lists_the_triggers_that_may_come_late():
    machine = copy(MACHINES["lock"])
    machine.may_come_late = {"released": "It is free already."}
    assert "| `released` | It is free already. |" in page(machine).partition("may come late")[2]
    machine.may_come_late = {}
    assert "may come late" not in page(machine)


def test_the_index_relates_every_machine_to_another():
    (chart,) = mermaid_in("README")
    arrows = re.findall(r'(\w+) -->\|"(.*)"\| (\w+)', chart)
    assert arrows == [(relation.subject.name, relation.does, relation.to.name) for relation in RELATIONS]
    assert {name for source, _, dest in arrows for name in (source, dest)} == set(MACHINES)


def test_a_pages_picture_is_stale_if_drawn_from_another_table_but_not_if_by_another_graphviz(world):
    needs_linux(shutil.which("dot"), "Graphviz")
    world.bach("diagram", "lock", "-o", "diagrams")
    picture = world.project / "diagrams" / "pictures" / "lock.svg"
    picture.write_bytes(picture.read_bytes().replace(b"graphviz version", b"graphviz version 99, not"))
    world.bach("diagram", "lock", "--check")
    shutil.copy(ROOT / "diagrams" / "pictures" / "tray.svg", picture)
    world.attempt("diagram", "lock", "--check").refuses("lock.svg")


def test_without_graphviz_the_pages_are_written_and_the_lack_of_pictures_is_named(world):
    assert "need Graphviz" in world.bach("diagram", PATH=world.temp).out
    assert {path.stem for path in (world.project / "diagrams").iterdir()} == {*MACHINES, "README"}
    world.bach("diagram", "--check", PATH=world.temp)


def edges_in(text):
    """What a reader takes from a diagram in either notation: (source, dest, label), with the groups spelt out."""
    text = re.sub(r'"(\w+)" -> "(\w+)"(.*), dir=back', r'"\2" -> "\1"\3', text)
    text = re.sub(r'"(\w+)" \[label=<.*<hr/>', r'"\1" -> "\1" [label=<', text)  # what a state's box lists stays in it
    text = re.sub(r'<br>|<br align="left"/>|\\n', "|", text)
    text = re.sub(r"</?(?:i|b|font|table|tr|td)\b[^>]*>|\"", "", text)
    groups = {name: states for states, name in re.findall(r"state any of (.*) as (\w+)", text)}
    groups |= dict(re.findall(r"(\w+) \[label=any of (.*), style", text))
    return [
        (state, dest, " ".join(label.split()))
        for source, dest, labels in re.findall(r"(\w+) --?> (\w+)(?:: | \[label=<)([^>\n]*)", text)
        for state in re.findall(r"\w+", groups.get(source, source))
        for label in filter(None, re.sub(r"\|(?=[ /])", " ", labels).split("|"))
    ]


def steps_in(text):
    return {label.partition(" /")[0]: (source, dest) for source, dest, label in edges_in(text) if label[0] == "("}


@pytest.mark.parametrize("notation", [mermaid, dot])
@pytest.mark.parametrize("name", MACHINES)
def test_every_edge_is_drawn_once_with_its_guard_and_effects(name, notation):
    declared = []
    for edge in MACHINES[name].edges:
        guard = f" [{edge.guard}]" if edge.guard else ""
        effects = f" / {', '.join(edge.then)}" if edge.then else ""
        declared.append((edge.source, edge.dest, edge.trigger + guard + effects))
    assert sorted(edges_in(notation(MACHINES[name]))) == sorted(declared)


def test_edges_that_leave_most_states_are_one_arrow_and_the_main_paths_are_direct(world):
    text = world.bach("diagram", "daemon").out + world.bach("diagram", "lock").out
    assert text.startswith("stateDiagram-v2\n")
    assert text.count("--> crashed") == 1
    for path in ("starting locked torch_held torch_lost exit2", "free waiting locked free"):
        assert all(f"    {source} --> {dest}: " in text for source, dest in pairwise(path.split()))


@pytest.mark.parametrize("notation", [mermaid, dot])
def test_a_changed_edge_is_a_small_diff(notation):
    for machine in MACHINES.values():
        for number, edge in enumerate(machine.edges):
            changed = copy(machine)
            changed.edges = (*machine.edges[:number], edge._replace(then=("new",)), *machine.edges[number + 1 :])
            diff = unified_diff(notation(machine).splitlines(), notation(changed).splitlines(), n=0)
            lines = [line for line in diff if line.startswith(("+ ", "- "))]
            assert 2 <= len(lines) <= (12 if edge in grouped_edges(machine) else 2), lines


@pytest.mark.parametrize("kind", ["mermaid", "dot"])
def test_a_run_is_drawn_with_its_steps_numbered(world, kind):
    tell()
    for source in ([], ["--from", export(world, "log.jsonl")]):
        assert steps_in(world.bach("diagram", "daemon", "--run=PC-A/a", "--format", kind, *source).out) == {
            "(1) lock_taken": ("starting", "locked"),
            "(2) torch_seized": ("locked", "torch_held"),
            "(3) looked [no_longer_ours]": ("torch_held", "torch_lost"),
            "(4) wound_down": ("torch_lost", "exit2"),
        }
        last = world.bach("diagram", "daemon", "--run=last", "--format", kind, *source).out
        assert steps_in(last)["(4) failed"] == ("torch_held", "exit1")


def test_a_long_run_is_abridged_and_its_gaps_are_named(world):
    with Partner("claude") as me:
        for _ in range(6):
            with me.lock("a"):
                pass
    assert "(1, 4 ... 16, 6 times) requested" in steps_in(world.bach("diagram", "lock", "--run=last").out)
    log = export(world, "log.jsonl")
    log.write_text(log.read_text().replace('"released"', '"dropped"'))
    assert "18 steps, 6 of them along edges" in world.bach("diagram", "lock", "--run=last", "--from", log).out
    world.bach("log", "prune", "--until=4")
    assert "15 steps, after earlier ones" in world.bach("diagram", "lock", "--run=last").out


def test_a_run_that_cannot_be_drawn_is_refused(world):
    world.attempt("diagram", "tray", "--run=last").refuses("no event of any tray", "bach log --machine tray")
    tell()
    world.attempt("diagram", "daemon", "--run=c").refuses("no event of the daemon c")
    world.attempt("diagram", "daemon", "--run=a", "--from", world.file("x", "{}")).refuses("line 1")
    for words in (["--run=last"], ["lock", "--run=last", "-o", "folder"], ["lock", "--from=x"]):
        assert "--run" in world.attempt("diagram", *words).err
    assert not (world.project / "folder").exists()


def texts_in(svg):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_graphviz_draws_every_machine_and_a_hostile_run(world):
    needs_linux(shutil.which("dot"), "Graphviz")
    assert world.bach("diagram", "--format", "svg", "-o", "pictures").err == ""
    for name, machine in MACHINES.items():
        texts = texts_in((world.project / "pictures" / f"{name}.svg").read_bytes())
        assert set(machine.states) <= set(texts)
        assert all(path.story in " ".join(texts) for path in machine.main_paths)
    tell(path=HOSTILE, pc="A")
    world.bach("diagram", "lock", "--run=last", "-o", "lock.png")
    assert (world.project / "lock.png").read_bytes().startswith(b"\x89PNG")
    assert {CAPTION, "(3) released"} <= set(texts_in(world.bach("diagram", "lock", "--run=last", "--format=svg").out))


@one_browser
def test_mermaid_accepts_every_diagram_and_shows_hostile_text_as_text(world, browser):
    needs_linux(MERMAID.exists(), "Mermaid: run .ci/mermaid")
    browser.open(world.file("mermaid.html", f'<meta charset="utf-8"><script src="{MERMAID.as_uri()}"></script>'))

    def is_accepted(text):
        return browser.run("return mermaid.parse(arguments[0], { suppressErrors: true }).then(Boolean)", text)

    for name, machine in MACHINES.items():
        steps = {edge: [*range(1, number + 2)] for number, edge in enumerate(machine.edges)}
        assert all(map(is_accepted, mermaid_in(name))), name
        assert is_accepted(mermaid(machine, Route(HOSTILE, 9999, steps, machine.initial, False))), name
    assert all(map(is_accepted, mermaid_in("README")))
    assert not is_accepted(mermaid_in("connector")[-1].replace("-->", "->", 2))

    tell(path=HOSTILE, pc="A")
    render = "return mermaid.render('drawn', arguments[0]).then(({ svg }) => { document.body.innerHTML = svg })"
    browser.run(render, world.bach("diagram", "lock", "--run=last").out)
    shown = "".join(browser.texts("text")).replace(" ", "")  # it wraps lines at spaces
    assert CAPTION.replace(" ", "") in shown
    assert "(3)released" in shown
    assert (browser.texts("body img, body script, math"), browser.complaints()) == ([], [])


def test_without_graphviz_the_message_names_the_formats_that_work(world):
    world.attempt("diagram", "lock", "--format", "svg", PATH=world.temp).refuses("Graphviz", "mermaid")
    assert world.bach("diagram", "lock", "--format", "dot", PATH=world.temp).out.startswith("digraph")


def test_a_page_of_the_users_is_not_overwritten(world):
    readme = world.file("README.md", "mine")
    world.attempt("diagram", "-o", ".").refuses("README.md")
    assert [path.name for path in world.project.iterdir()] == ["README.md"]
    assert readme.read_text() == "mine"
