"""What a diagram shows, in any notation: arrows with their labels, and groups of states.

The main path comes first, and each of its edges is an arrow of its own. An edge that many states share, such as
`failed`, would bury the rest, so it is drawn once, from a box that names those states. Everything else keeps the order
of the declaration, so that one changed edge changes one line.
"""

from dataclasses import dataclass
from textwrap import wrap

from runtime.views.diagrams.route import Route
from statemachines.core import AnyEdge, AnyMachine

GROUP_SIZE = 3
"""So many states must share an edge for it to be drawn from a group."""
DEAD_END_GROUP_SIZE = 2
"""The same, for an edge that leaves the main path for good."""
ROUTE_COLOUR = "#0b5cd5"
VISITED_COLOUR = "#dbe9ff"
_NUMBERS_SHOWN = 4
_GROUP_WIDTH = 26


@dataclass(frozen=True)
class Label:
    """The words for one edge."""

    cause: str
    """The trigger, and the guard in brackets."""
    effects: str
    steps: str = ""
    """The numbers of the route's steps along this edge, if any."""


@dataclass(frozen=True)
class Arrow:
    """One line of a diagram, which stands for one edge or for several between the same two boxes."""

    source: str
    """A state or a group."""
    dest: str
    is_main: bool
    labels: list[Label]

    @property
    def is_on_route(self) -> bool:
        return any(label.steps for label in self.labels)


@dataclass(frozen=True)
class Sketch:
    """A whole machine, ready to be spelt in a notation."""

    groups: dict[str, tuple[str, ...]]
    """Each group's states, by the group's name."""
    arrows: list[Arrow]
    main_states: list[str]
    visited: list[str]
    """The states that the route has touched."""


def main_edges(machine: AnyMachine) -> list[AnyEdge]:
    """The edges of all main paths, in the order in which they are taken."""
    return list(dict.fromkeys(edge for path in machine.main_paths for edge in machine.edges_along(path)))


def main_states(machine: AnyMachine) -> list[str]:
    """The states of all main paths, in the order in which they are reached."""
    return list(dict.fromkeys([machine.initial, *(edge.dest for edge in main_edges(machine))]))


def grouped_edges(machine: AnyMachine) -> dict[AnyEdge, tuple[str, ...]]:
    """Each edge that is drawn from a group, with the group's states."""
    main, ends = main_edges(machine), dead_ends(machine)
    alike: dict[AnyEdge, list[AnyEdge]] = {}
    for edge in machine.edges:
        if edge not in main:
            alike.setdefault(edge._replace(source="", urgent=False), []).append(edge)
    grouped: dict[AnyEdge, tuple[str, ...]] = {}
    for shared, edges in alike.items():
        if len(edges) >= (DEAD_END_GROUP_SIZE if shared.dest in ends else GROUP_SIZE):
            sources = {edge.source for edge in edges}
            grouped |= dict.fromkeys(edges, tuple(state for state in machine.states if state in sources))
    return grouped


def dead_ends(machine: AnyMachine) -> set[str]:
    """The states from which no way leads to a main path."""
    returning = set(main_states(machine))
    while more := {edge.source for edge in machine.edges if edge.dest in returning} - returning:
        returning |= more
    return machine.states.keys() - returning


def group_lines(states: tuple[str, ...]) -> list[str]:
    """The text in a group's box."""
    return wrap(f"any of {', '.join(states)}", _GROUP_WIDTH)


def _label(edge: AnyEdge, steps: str = "") -> Label:
    cause = f"{edge.trigger} [{edge.guard}]" if edge.guard else edge.trigger
    return Label(cause, ", ".join(edge.then), steps)


def sketch(machine: AnyMachine, route: Route | None) -> Sketch:
    """Gathers the edges into arrows.

    A grouped edge that the route took is also drawn from its own state, so that the route has no gap.
    """
    main, grouped = main_edges(machine), grouped_edges(machine)
    steps = route.steps if route else {}
    group_names = _group_names(grouped)
    labels_by_arrow: dict[tuple[str, str, bool], list[Label]] = {}

    def draw(source: str, edge: AnyEdge, label: Label) -> None:
        labels = labels_by_arrow.setdefault((source, edge.dest, edge in main), [])
        if label not in labels:
            labels.append(label)

    for edge in (*main, *machine.edges):
        if edge in grouped:
            draw(group_names[grouped[edge]], edge, _label(edge))
        if edge in steps or edge not in grouped:
            draw(edge.source, edge, _label(edge, _numbers(steps.get(edge, []))))
    arrows = [Arrow(source, dest, is_main, labels) for (source, dest, is_main), labels in labels_by_arrow.items()]
    groups = {name: states for states, name in group_names.items()}
    visited = [state for state in machine.states if any(state in (edge.source, edge.dest) for edge in steps)]
    return Sketch(groups, arrows, main_states(machine), visited)


def _group_names(grouped: dict[AnyEdge, tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """A group is named after its first edge, so that a new group renames no other."""
    names: dict[tuple[str, ...], str] = {}
    for edge, states in grouped.items():
        name = f"any_{edge.trigger}_{edge.dest}"
        if name in names.values():
            name += f"_{len(names)}"
        names.setdefault(states, name)
    return names


def _numbers(steps: list[int]) -> str:
    if len(steps) <= _NUMBERS_SHOWN:
        return ", ".join(map(str, steps))
    return f"{steps[0]}, {steps[1]} ... {steps[-1]}, {len(steps)} times"
