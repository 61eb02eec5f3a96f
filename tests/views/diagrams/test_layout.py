"""Where Graphviz puts things."""

import json
import shutil
from functools import cache
from itertools import pairwise

import graphviz
import pytest

from runtime.views.diagrams.dot import dot
from runtime.views.diagrams.route import Route
from statemachines.catalog import MACHINES
from tests.world import needs_linux

BLUE = "#0b5cd5"


def laid_out(source):
    """Nodes by name, and visible arrows with the names of the nodes that they lead from and to."""
    needs_linux(shutil.which("dot"), "Graphviz")
    graph = json.loads(graphviz.pipe("dot", "json", source.encode()))
    arrows = [edge for edge in graph["edges"] if edge.get("style") != "invis"]
    for arrow in arrows:
        ends = (graph["objects"][arrow["tail"]]["name"], graph["objects"][arrow["head"]]["name"])
        arrow["ends"] = ends[::-1] if arrow.get("dir") == "back" else ends
    return {node["name"]: node for node in graph["objects"]}, arrows


@cache
def layout_of(name):
    return laid_out(dot(MACHINES[name]))


def centre(node):
    return tuple(map(float, node["pos"].split(",")))


def is_bold(part):
    return float(part.get("penwidth") or 1) > 2


def points_on(arrow):
    (controls,) = (step["points"] for step in arrow["_draw_"] if step["op"] == "b")
    for start in range(0, len(controls) - 1, 3):
        for t in (n / 100 for n in range(101)):
            shares = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3)
            yield [sum(share * controls[start + n][axis] for n, share in enumerate(shares)) for axis in (0, 1)]


def crossed_labels(arrows):
    points = [point for arrow in arrows for point in points_on(arrow)]
    crossed = []
    for text in (step for arrow in arrows for step in arrow.get("_ldraw_", ()) if step["op"] == "T"):
        left, baseline = text["pt"]
        if any(left < x < left + text["width"] and baseline < y < baseline + 8 for x, y in points):
            crossed.append(text["text"])
    return crossed


@pytest.mark.parametrize("name", MACHINES)
def test_each_main_path_runs_straight_down(name):
    machine = MACHINES[name]
    nodes, _ = layout_of(name)
    placed = set()
    for path in machine.main_paths:
        own = [state for state in dict.fromkeys(machine.states_along(path)) if state not in placed]
        placed.update(own)
        assert len(own) > 1
        for (x, y), (next_x, next_y) in pairwise(centre(nodes[state]) for state in own):
            assert next_x == pytest.approx(x, abs=1)
            assert next_y < y


@pytest.mark.parametrize("name", MACHINES)
def test_the_main_paths_alone_are_bold(name):
    machine = MACHINES[name]
    nodes, arrows = layout_of(name)
    paths = [machine.states_along(path) for path in machine.main_paths]
    steps = [("*", machine.initial), *(step for path in paths for step in pairwise(path))]
    assert sorted(arrow["ends"] for arrow in arrows if is_bold(arrow)) == sorted(steps)
    assert {state for state, node in nodes.items() if is_bold(node)} == {state for path in paths for state in path}


@pytest.mark.parametrize("name", ["daemon", "lock"])
def test_no_line_crosses_a_label(name):
    assert crossed_labels(layout_of(name)[1]) == []


def test_a_route_is_blue_and_leaves_the_main_path_bold():
    daemon = MACHINES["daemon"]
    by_ends = {(edge.source, edge.dest): edge for edge in daemon.edges}
    taken = [("starting", "locked"), ("locked", "torch_held"), ("torch_held", "unsure")]
    route = Route("a on PC-A", 3, {by_ends[ends]: [number] for number, ends in enumerate(taken, 1)}, "unsure", True)
    _, arrows = laid_out(dot(daemon, route))
    looks = {arrow["ends"]: (arrow["color"], is_bold(arrow)) for arrow in arrows}
    assert {ends for ends, (colour, _) in looks.items() if colour == BLUE} == set(taken)
    assert looks["locked", "torch_held"] == (BLUE, True)
    assert looks["torch_held", "unsure"] == (BLUE, False)
    assert looks["torch_held", "torch_lost"] == ("black", True)
