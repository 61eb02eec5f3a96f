"""What a diagram shows, in any notation: arrows with their labels, and groups of states.

An edge that many states share, such as `failed`, would bury the rest. It is drawn once, from a box that names
those states. Everything keeps the order of the declaration, so that one changed edge changes one line.
"""

from dataclasses import dataclass, replace

from runtime.views.route import Route
from statemachines.core import AnyEdge, AnyMachine

GROUP_SIZE = 4
NUMBERS_SHOWN = 4


@dataclass(frozen=True)
class Label:
    cause: str
    """The trigger, and the guard in brackets."""
    effects: str
    steps: str
    """The numbers of the route's steps along this edge, if any."""


@dataclass(frozen=True)
class Sketch:
    groups: dict[str, tuple[str, ...]]
    arrows: dict[tuple[str, str], list[Label]]
    """By source, which may be a group, and destination."""
    visited: list[str]


def grouped_edges(machine: AnyMachine) -> dict[AnyEdge, tuple[str, ...]]:
    """Each edge that is drawn from a group, with the group's states."""
    alike: dict[AnyEdge, list[AnyEdge]] = {}
    for edge in machine.edges:
        alike.setdefault(edge._replace(source="", urgent=False), []).append(edge)
    return {
        edge: tuple(state for state in machine.states if any(each.source == state for each in edges))
        for edges in alike.values()
        if len(edges) >= GROUP_SIZE
        for edge in edges
    }


def sketch(machine: AnyMachine, route: Route | None) -> Sketch:
    """A grouped edge that the route took is also drawn from its own state, so that the path has no gap."""
    grouped, steps = grouped_edges(machine), route.steps if route else {}
    names: dict[tuple[str, ...], str] = {}
    arrows: dict[tuple[str, str], list[Label]] = {}
    for edge in machine.edges:
        label = Label(f"{edge.trigger} [{edge.guard}]" if edge.guard else edge.trigger, ", ".join(edge.then), "")
        if states := grouped.get(edge):
            name = f"any_{edge.trigger}_{edge.dest}"
            name = names.setdefault(states, name + f"_{len(names)}" * (name in names.values()))
            if label not in (labels := arrows.setdefault((name, edge.dest), [])):
                labels.append(label)
        if edge in steps or not states:
            arrows.setdefault((edge.source, edge.dest), []).append(replace(label, steps=_numbers(steps.get(edge, []))))
    visited = [state for state in machine.states if any(state in (edge.source, edge.dest) for edge in steps)]
    return Sketch({name: states for states, name in names.items()}, arrows, visited)


def _numbers(steps: list[int]) -> str:
    if len(steps) <= NUMBERS_SHOWN:
        return ", ".join(map(str, steps))
    return f"{steps[0]}, {steps[1]} ... {steps[-1]}, {len(steps)} times"


def summary(route: Route) -> str:
    """The caption's second line, which has no text of anyone's."""
    unknown = route.length - sum(map(len, route.steps.values()))
    return (
        f"{route.length} step{'s' * (route.length != 1)}"
        + ", after earlier ones that the log lacks" * (not route.is_whole)
        + f", {unknown} of them along edges that this version lacks" * bool(unknown)
    )
