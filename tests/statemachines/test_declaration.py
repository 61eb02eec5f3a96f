import json
import re
from itertools import pairwise

import pytest

from statemachines.catalog import MACHINES
from statemachines.core import Edge, IllegalTrigger, Machine, MainPath, StateInfo
from statemachines.daemon import DAEMON
from statemachines.lock import LOCK
from statemachines.tray import TRAY
from tests.world import ROOT


def is_hot(degrees):
    return degrees > 90


def is_warm(degrees):
    return degrees > 30


def kettle(*edges, states=None, main_paths=()):
    states = states or (StateInfo("on", ""), StateInfo("off", "", final=True))
    return Machine("kettle", "", states, edges, {edge.trigger: "" for edge in edges}, main_paths=main_paths)


def test_the_first_edge_whose_guard_passes_is_taken_and_every_guard_asked_is_reported():
    machine = kettle(Edge("on", "felt", "off", when=is_hot), Edge("on", "felt", "on", when=is_warm))
    hot, warm = (machine.decide("on", "felt", {"degrees": degrees}) for degrees in (95, 50))
    assert (hot.edge.dest, hot.guards) == ("off", {"is_hot": True})
    assert (warm.edge.dest, warm.guards) == ("on", {"is_hot": False, "is_warm": True})
    assert machine.decide("on", "felt", {"degrees": 10}) is None


@pytest.mark.parametrize("trigger", ["released", "to_locked", "misspelt"])
def test_a_trigger_that_the_state_does_not_declare_is_illegal(trigger):
    with pytest.raises(IllegalTrigger):
        LOCK.decide("free", trigger, {})


@pytest.mark.parametrize(
    ("edges", "fault"),
    [
        ([Edge("on", "felt", "of")], "unknown state of"),
        ([Edge("on", "felt", "off"), Edge("on", "felt", "on", when=is_hot)], "hides"),
        ([Edge("on", "felt", "off", when=is_hot), Edge("on", "felt", "on", when=is_hot)], "hides"),
        ([Edge("on", "felt", "on")], "off is unreachable"),
        ([Edge("on", "felt", "off"), Edge("off", "felt", "on")], "off must either be final"),
    ],
)
def test_a_faulty_table_is_refused_where_it_is_declared(edges, fault):
    with pytest.raises(ValueError, match=fault):
        kettle(*edges)


def test_the_version_changes_with_the_table():
    assert kettle(Edge("on", "felt", "off")).version != kettle(Edge("on", "felt", "off", when=is_hot)).version


@pytest.mark.parametrize(
    ("machine", "path"),
    [
        (DAEMON, ["starting", "locked", "torch_held", "torch_lost", "exit2"]),
        (LOCK, ["free", "waiting", "locked", "free"]),
    ],
)
def test_the_promised_paths_are_direct_edges(machine, path):
    assert set(pairwise(path)) <= {(edge.source, edge.dest) for edge in machine.edges}
    (declared,) = machine.main_paths
    assert [(edge.source, edge.dest) for edge in machine.edges_along(declared)] == list(pairwise(path))


@pytest.mark.parametrize("machine", MACHINES.values(), ids=MACHINES)
def test_every_machine_tells_its_main_path(machine):
    assert machine.main_paths
    assert all(path.story and len(path.steps) > 1 for path in machine.main_paths)


@pytest.mark.parametrize(
    ("steps", "missing"),
    [
        ([("felt", "on")], "on --felt--> on"),
        ([("poured", "off")], "on --poured--> off"),
        ([("felt", "off"), ("felt", "off")], "off --felt--> off"),
    ],
)
def test_a_main_path_that_leaves_the_table_is_refused_where_it_is_declared(steps, missing):
    with pytest.raises(ValueError, match=f"main path needs an edge {missing}"):
        kettle(Edge("on", "felt", "off"), main_paths=(MainPath("", steps),))


def test_a_main_path_takes_the_edge_without_a_guard_where_several_fit():
    usual = Edge("on", "felt", "off")
    path = MainPath("", (("felt", "off"),))
    assert kettle(Edge("on", "felt", "off", when=is_hot), usual, main_paths=(path,)).edges_along(path) == [usual]


def test_a_main_path_does_not_change_the_version():
    edge = Edge("on", "felt", "off")
    assert kettle(edge, main_paths=(MainPath("It boils.", (("felt", "off"),)),)).version == kettle(edge).version


def test_only_a_look_that_shows_another_holder_leads_to_exit_2():
    assert {edge.source for edge in DAEMON.edges if DAEMON.states[edge.dest].exit_code == 2} == {"torch_lost"}
    assert {(e.trigger, e.guard) for e in DAEMON.edges if e.dest == "torch_lost"} == {("looked", "no_longer_ours")}


@pytest.mark.parametrize("machine", MACHINES.values(), ids=MACHINES)
def test_every_guard_says_what_it_means(machine):
    assert all(edge.when.__doc__ for edge in machine.edges if edge.when)


@pytest.mark.parametrize(
    ("machine", "on_the_way_out"), [(DAEMON, {"torch_lost", "stopping"}), (TRAY, {"quitting"})], ids=["daemon", "tray"]
)
def test_every_state_of_a_loop_has_an_activity_can_be_stopped_and_can_be_found_dead(machine, on_the_way_out):
    """`stop_asked` may come late, so a state without its edge would ignore Ctrl-C without any error."""
    living = {name for name, state in machine.states.items() if not state.final}
    assert {name for name in living if machine.states[name].does is None} == set()
    assert {name for name in living if not machine.accepts(name, "stop_asked")} == on_the_way_out
    assert {name for name in living if not machine.accepts(name, "inspected")} == {"starting"}


def test_the_states_that_the_timeline_marks_as_alarming_exist():
    script = (ROOT / "runtime/views/timeline/page/model.js").read_text("utf-8")
    alarming = json.loads(re.search(r"ALARMING = new Set\((.*)\);", script)[1])
    assert set(alarming) <= {name for machine in MACHINES.values() for name in machine.states}
