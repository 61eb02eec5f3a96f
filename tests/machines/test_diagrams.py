import shutil

import pytest

from statemachines.catalog import MACHINES
from tests.world import ROOT, linux, needs


def test_the_committed_diagrams_are_current(world):
    world.bach("diagram", "--check", "-o", ROOT / "diagrams")
    assert {path.stem for path in (ROOT / "diagrams").glob("*.md")} == {*MACHINES, "README"}


def test_the_check_names_a_stale_page_and_leaves_it(world):
    world.bach("diagram")
    page = world.project / "diagrams" / "lock.md"
    page.write_text(stale := page.read_text().replace("waiting --> locked", "waiting --> lost"))
    world.attempt("diagram", "--check").refuses("lock.md")
    assert page.read_text() == stale


@pytest.mark.parametrize("name", MACHINES)
def test_every_edge_is_drawn(world, name):
    lines = world.bach("diagram", name).out.splitlines()
    assert lines[0] == "stateDiagram-v2"
    for edge in MACHINES[name].edges:
        (arrow,) = [line for line in lines if line.startswith(f"    {edge.source} --> {edge.dest}: ")]
        assert (f"{edge.trigger} [{edge.guard}]" if edge.guard else edge.trigger) in arrow.split(": ")[1].split("<br>")


@linux
def test_graphviz_draws_every_machine(world):
    needs(shutil.which("dot"), "Graphviz")
    world.bach("diagram", "--format", "svg", "-o", "pictures")
    world.bach("diagram", "lock", "-o", "lock.png")
    for name, machine in MACHINES.items():
        svg = (world.project / "pictures" / f"{name}.svg").read_text()
        assert all(f">{state}</text>" in svg for state in machine.states)
    assert (world.project / "lock.png").read_bytes().startswith(b"\x89PNG")


def test_without_graphviz_the_message_names_the_formats_that_work(world):
    world.attempt("diagram", "lock", "--format", "svg", PATH=world.temp).refuses("Graphviz", "mermaid")
    assert world.bach("diagram", "lock", "--format", "dot", PATH=world.temp).out.startswith("digraph")


def test_a_page_of_the_users_is_not_overwritten(world):
    readme = world.file("README.md", "mine")
    world.attempt("diagram", "-o", ".").refuses("README.md")
    assert [path.name for path in world.project.iterdir()] == ["README.md"]
    assert readme.read_text() == "mine"
