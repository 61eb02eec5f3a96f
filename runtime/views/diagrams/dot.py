"""A machine in Graphviz's language DOT, from which SVG and PNG are drawn.

The main path is black, bold and straight; a route is blue and numbered. Only a route's caption holds text that is not
bach's own.
"""

from html import escape
from textwrap import wrap

from runtime.views.diagrams.route import Route
from runtime.views.diagrams.sketch import (
    ROUTE_COLOUR,
    VISITED_COLOUR,
    Arrow,
    Label,
    Sketch,
    dead_ends,
    group_lines,
    sketch,
)
from statemachines.core import AnyMachine

_QUIET = "#5f6670"
_EFFECTS_WIDTH = 30
_STORY_WIDTH = 100
_STRAIGHT = 100
"""The weight of an arrow that Graphviz is to keep short and upright."""


def dot(machine: AnyMachine, route: Route | None = None, with_story: bool = True) -> str:
    """The whole machine, below a heading that tells its main paths and names the route."""
    drawn = sketch(machine, route)
    heading = _story_lines(machine) if with_story else []
    if route:
        heading += _caption_lines(route)
    lines = [
        'graph [fontname="Helvetica", nodesep=0.3, ranksep=0.4, pad=0.2]',
        'node [shape=box, style="rounded,filled", color="#8a93a1", fillcolor=white, fontname="Helvetica"]',
        'edge [fontname="Helvetica", fontsize=11, color="#a8afba", arrowsize=0.8]',
        '"*" [shape=point, width=0.15, color=black, fillcolor=black, group=path0]',
        *(_state(machine, name, drawn, route) for name in dict.fromkeys([*drawn.main_states, *machine.states])),
        *(_group(name, states) for name, states in drawn.groups.items()),
        f'"*" -> "{machine.initial}" [color=black, penwidth=3, weight={_STRAIGHT}]',
        *(_arrow(machine, arrow, drawn) for arrow in drawn.arrows if arrow.source != arrow.dest),
        *_anchors(machine, drawn),
    ]
    if heading:
        lines.append(f"graph [labelloc=t, labeljust=l, label=<{_left_aligned(heading)}>]")
    return f'digraph "{machine.name}" {{\n' + "".join(f"    {line}\n" for line in lines) + "}\n"


def _story_lines(machine: AnyMachine) -> list[str]:
    lines = []
    for path in machine.main_paths:
        lines.append(f'<font point-size="18"><b>{" &#8594; ".join(machine.states_along(path))}</b></font>')
        lines += [escape(line) for line in wrap(path.story, _STORY_WIDTH)]
        lines.append(" ")
    return lines


def _caption_lines(route: Route) -> list[str]:
    caption = escape(route.caption).replace("\\", "\\\\")  # Graphviz would read \G as the graph's name
    return [f'<font color="{ROUTE_COLOUR}">{line}</font>' for line in (caption, route.summary)]


def _state(machine: AnyMachine, name: str, drawn: Sketch, route: Route | None) -> str:
    looks: dict[str, object] = {}
    loops = [label for arrow in drawn.arrows if arrow.source == arrow.dest == name for label in arrow.labels]
    if loops:
        looks["label"] = _box_with_loops(name, loops)
    if machine.states[name].final:
        looks["peripheries"] = 2
    if name in drawn.main_states:
        looks |= {"color": "black", "penwidth": 2.5, "fontname": '"Helvetica-Bold"', "fontsize": 18}
        looks["group"] = f"path{_path_number(machine, name)}"  # Graphviz keeps a group's nodes on one line
    if route and name == route.end:
        looks |= {"fillcolor": f'"{VISITED_COLOUR}"', "color": f'"{ROUTE_COLOUR}"', "penwidth": 4}
    elif name in drawn.visited:
        looks["fillcolor"] = f'"{VISITED_COLOUR}"'
    return f'"{name}" [{_attributes(looks)}]'


def _box_with_loops(name: str, loops: list[Label]) -> str:
    """Edges that stay in a state are listed in its box. Graphviz would draw other arrows through their labels."""
    text = "".join(_label(label, is_main=False) for label in loops)
    listed = f'<font face="Helvetica" point-size="11">{text}</font>'
    return f'<<table border="0"><tr><td>{name}</td></tr><hr/><tr><td>{listed}</td></tr></table>>'


def _anchors(machine: AnyMachine, drawn: Sketch) -> list[str]:
    """Invisible edges that move the dead ends down. In the top rows, their groups would double the width."""
    ends = dead_ends(machine)
    groups = dict.fromkeys(
        arrow.source for arrow in drawn.arrows if arrow.source in drawn.groups and arrow.dest in ends
    )
    return [f'"{drawn.groups[name][-1]}" -> "{name}" [style=invis, weight=0, minlen=2]' for name in groups]


def _path_number(machine: AnyMachine, state: str) -> int:
    """The first main path that leads to the state."""
    for number, path in enumerate(machine.main_paths):
        if state in machine.states_along(path):
            return number
    return 0


def _group(name: str, states: tuple[str, ...]) -> str:
    text = r"\n".join(group_lines(states))
    return f'"{name}" [label="{text}", style="rounded,dashed", fontsize=10]'


def _arrow(machine: AnyMachine, arrow: Arrow, drawn: Sketch) -> str:
    text = "".join(_label(label, arrow.is_main) for label in arrow.labels)
    looks: dict[str, object] = {"label": f'<<table border="0"><tr><td>{text}</td></tr></table>>'}  # for its padding
    if arrow.is_main:
        looks |= {"color": "black", "penwidth": 3.5, "arrowsize": 1.2, "fontsize": 14}
    if arrow.is_on_route:
        looks["color"] = f'"{ROUTE_COLOUR}"'
    if _leads_back(machine, arrow, drawn):
        # Graphviz puts an edge's head below its tail. So this one is declared in reverse, with its tip at the tail.
        return f'"{arrow.dest}" -> "{arrow.source}" [{_attributes(looks)}, dir=back]'
    if arrow.is_main:
        looks["weight"] = _STRAIGHT
    return f'"{arrow.source}" -> "{arrow.dest}" [{_attributes(looks)}]'


def _leads_back(machine: AnyMachine, arrow: Arrow, drawn: Sketch) -> bool:
    """Whether the arrow returns to an earlier state: earlier on the main path, or else in the table."""
    if arrow.source in drawn.groups or machine.states[arrow.dest].final:
        return False
    joins_main_states = arrow.source in drawn.main_states and arrow.dest in drawn.main_states
    order = drawn.main_states if joins_main_states else list(machine.states)
    return order.index(arrow.dest) < order.index(arrow.source)


def _label(label: Label, is_main: bool) -> str:
    cause = label.cause
    if label.steps:
        cause = f'<font color="{ROUTE_COLOUR}">({label.steps}) {cause}</font>'
    if is_main:
        cause = f"<b>{cause}</b>"
    lines = [cause]
    if label.effects:
        effects = wrap(f"/ {label.effects}", _EFFECTS_WIDTH, break_long_words=False)
        lines += [f'<font color="{_QUIET}">   {line}</font>' for line in effects]
    return _left_aligned(lines)


def _left_aligned(lines: list[str]) -> str:
    return "".join(f'{line}<br align="left"/>' for line in lines)


def _attributes(looks: dict[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in looks.items())
