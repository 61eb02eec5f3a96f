"""A sketch spelt in Mermaid and in DOT. Only the caption holds text that is not bach's own."""

import re
from textwrap import wrap

from runtime.views.route import Route
from runtime.views.sketch import Label, sketch, summary
from statemachines.core import AnyMachine

CAPTION_LIMIT = 130
_GROUP_WIDTH = 26
_LABEL_WIDTH = 30
_PATH, _VISITED, _QUIET = "#0b5cd5", "#dbe9ff", "#555555"


def _caption(route: Route) -> str:
    name = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in route.name)
    return name if len(name) <= CAPTION_LIMIT else f"{name[: CAPTION_LIMIT // 3]}...{name[-CAPTION_LIMIT // 2 :]}"


def _group_lines(states: tuple[str, ...]) -> list[str]:
    return wrap(f"any of {', '.join(states)}", _GROUP_WIDTH)


def _effect_lines(label: Label) -> list[str]:
    return wrap(f"/ {label.effects}", _LABEL_WIDTH, break_long_words=False) if label.effects else []


def _mermaid_label(label: Label) -> str:
    cause = f"<b>({label.steps}) {label.cause}</b>" if label.steps else label.cause
    return f"{cause}<br><i>/ {label.effects}</i>" if label.effects else cause


def mermaid(machine: AnyMachine, route: Route | None = None) -> str:
    drawn = sketch(machine, route)
    lines = [
        f"[*] --> {machine.initial}",
        *(f'state "{"<br>".join(_group_lines(states))}" as {name}' for name, states in drawn.groups.items()),
        *(f"{s} --> {d}: {'<br>'.join(map(_mermaid_label, labels))}" for (s, d), labels in drawn.arrows.items()),
        *(f"{state.name} --> [*]" for state in machine.states.values() if state.final),
    ]
    classes = {"group": ("fill:none,stroke-dasharray:4", list(drawn.groups))}
    if route:
        # Even spaces become entities: Mermaid obeys "direction LR" anywhere in a line.
        name = re.sub(r"[^A-Za-z0-9]", lambda match: f"#{ord(match[0])};", _caption(route))
        lines.append(f'state "{name}<br>{summary(route)}" as run_caption')
        passed = [state for state in drawn.visited if state != route.end]
        classes |= {
            "caption": ("fill:none,stroke:none", ["run_caption"]),
            "visited": (f"fill:{_VISITED},stroke:{_PATH},stroke-width:2px,color:#000", passed),
            "reached": (f"fill:{_PATH},stroke:{_PATH},color:#fff", [route.end] * (route.end in machine.states)),
        }
    for kind, (style, members) in classes.items():
        lines += [f"classDef {kind} {style}", f"class {','.join(members)} {kind}"] * bool(members)
    return "stateDiagram-v2\n" + "".join(f"    {line}\n" for line in lines)


def _dot_label(label: Label) -> str:
    cause = f'<font color="{_PATH}"><b>({label.steps}) {label.cause}</b></font>' if label.steps else label.cause
    effects = (f'<font color="{_QUIET}">   {line}</font>' for line in _effect_lines(label))
    return "".join(f'{line}<br align="left"/>' for line in (cause, *effects))


def _dot_arrow(source: str, dest: str, labels: list[Label]) -> str:
    taken = f', color="{_PATH}", penwidth=2.5' * any(label.steps for label in labels)
    text = f'<table border="0"><tr><td>{"".join(map(_dot_label, labels))}</td></tr></table>'  # for its padding
    return f'"{source}" -> "{dest}" [label=<{text}>{taken}]'


def _dot_state(name: str, final: bool, visited: bool, reached: bool) -> str:
    looks = ["peripheries=2"] * final
    if reached:
        looks.append(f'color="{_PATH}", fillcolor="{_PATH}", fontcolor=white')
    elif visited:
        looks.append(f'color="{_PATH}", fillcolor="{_VISITED}"')
    return f'"{name}"' + f" [{', '.join(looks)}]" * bool(looks)


def dot(machine: AnyMachine, route: Route | None = None) -> str:
    drawn, newline = sketch(machine, route), r"\n"
    lines = [
        'graph [fontname="Helvetica", nodesep=0.45, ranksep=0.85]',
        'node [shape=box, style="rounded,filled", fillcolor="#f2f2f2", fontname="Helvetica"]',
        'edge [fontname="Helvetica", fontsize=11, color="#a0a0a0"]',
        '"*" [shape=point, width=0.15, fillcolor=black]',
        *(
            _dot_state(name, state.final, name in drawn.visited, route is not None and name == route.end)
            for name, state in machine.states.items()
        ),
        *(
            f'"{name}" [label="{newline.join(_group_lines(states))}", style="rounded,dashed", fontsize=10]'
            for name, states in drawn.groups.items()
        ),
        f'"*" -> "{machine.initial}"',
        *(_dot_arrow(source, dest, labels) for (source, dest), labels in drawn.arrows.items()),
    ]
    if route:
        name = _caption(route).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        lines.append(f'graph [labelloc=t, label="{name}{newline}{summary(route)}"]')
    return f'digraph "{machine.name}" {{\n' + "".join(f"    {line}\n" for line in lines) + "}\n"
