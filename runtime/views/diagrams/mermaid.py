"""Diagrams in Mermaid, which GitHub and many editors draw by themselves.

Mermaid takes no hints on layout, and a state diagram cannot style an arrow. So here only the main path's states and
labels are bold, and the pictures with a straight path come from Graphviz.
"""

import re
from collections.abc import Iterable

from runtime.views.diagrams.route import Route
from runtime.views.diagrams.sketch import ROUTE_COLOUR, VISITED_COLOUR, Arrow, Label, group_lines, sketch
from statemachines.catalog import Relation
from statemachines.core import AnyMachine, AnyMainPath


def mermaid(machine: AnyMachine, route: Route | None = None) -> str:
    """The whole machine as a state diagram."""
    drawn = sketch(machine, route)
    lines = [
        f"[*] --> {machine.initial}",
        *(f'state "{"<br>".join(group_lines(states))}" as {name}' for name, states in drawn.groups.items()),
        *(_arrow(arrow) for arrow in drawn.arrows),
        *(f"{state.name} --> [*]" for state in machine.states.values() if state.final),
        *_style("group", "fill:none,stroke-dasharray:4", list(drawn.groups)),
        *_style("main", "stroke-width:5px,font-weight:bold", drawn.main_states),
    ]
    if route:
        # Even spaces become entities: Mermaid obeys "direction LR" anywhere in a line.
        caption = re.sub(r"[^A-Za-z0-9]", lambda match: f"#{ord(match[0])};", route.caption)
        passed = [state for state in drawn.visited if state != route.end]
        lines.append(f'state "{caption}<br>{route.summary}" as run_caption')
        lines += _style("caption", "fill:none,stroke:none", ["run_caption"])
        lines += _style("visited", f"fill:{VISITED_COLOUR},stroke:{ROUTE_COLOUR},color:#000", passed)
        if route.end in machine.states:
            lines += _style("reached", f"fill:{ROUTE_COLOUR},stroke:{ROUTE_COLOUR},color:#fff", [route.end])
    return _diagram("stateDiagram-v2", lines)


def main_path_chart(machine: AnyMachine, path: AnyMainPath) -> str:
    """One main path alone, from left to right. A state that it returns to is drawn again, so the line is straight."""
    lines = [f'step0("{machine.initial}")']
    for number, (trigger, state) in enumerate(path.steps, 1):
        lines.append(f'step{number - 1} ==>|{trigger}| step{number}("{state}")')
    lines.append("classDef default stroke-width:3px,font-weight:bold")
    return _diagram("flowchart LR", lines)


def relations_chart(relations: Iterable[Relation]) -> str:
    """The machines as boxes, with an arrow for each relation."""
    lines = [f'{relation.subject.name} -->|"{relation.does}"| {relation.to.name}' for relation in relations]
    lines.append("classDef default stroke-width:3px,font-weight:bold")
    return _diagram("flowchart TB", lines)


def _diagram(kind: str, lines: list[str]) -> str:
    return f"{kind}\n" + "".join(f"    {line}\n" for line in lines)


def _arrow(arrow: Arrow) -> str:
    text = "<br>".join(_label(label, arrow.is_main) for label in arrow.labels)
    return f"{arrow.source} --> {arrow.dest}: {text}"


def _label(label: Label, is_main: bool) -> str:
    text = f"<b>{label.cause}</b>" if is_main else label.cause
    if label.steps:
        text = f"({label.steps}) {text}"
    if label.effects:
        text += f"<br><i>/ {label.effects}</i>"
    return text


def _style(name: str, looks: str, members: list[str]) -> list[str]:
    if not members:
        return []
    return [f"classDef {name} {looks}", f"class {','.join(members)} {name}"]
