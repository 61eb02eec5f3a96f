"""Says which shell commands have met the locks or the work of others, and what came of that."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from runtime.changes.commands import Commands
from runtime.changes.wording import COMMAND_SHOWN
from runtime.eventlog.engine import Engine, Instance
from runtime.history.versions import History
from runtime.system.clock import local_seconds
from runtime.system.errors import DatabaseUnavailable
from runtime.system.paths import Target, lineage, path_key
from runtime.system.text import first_of, start_of
from runtime.views.why.explanation import dated_sentence
from statemachines.collision import COLLISION

COLLISIONS_SEARCHED = 200
COLLISIONS_SHOWN = 3
FILES_NAMED = 5


def collisions_on(engine: Engine, target: Target) -> list[Instance]:
    """Oldest first, like those of a partner."""
    at_or_above, below = set(lineage(target.key)), os.path.join(target.key, "")

    def is_about_target(collision: Instance) -> bool:
        """As `Target.overlaps`, which would take too long for thousands of paths."""
        return any(key in at_or_above or key.startswith(below) for key in map(path_key, collision.context["paths"]))

    return list(filter(is_about_target, _recent(engine)))


def collisions_of(engine: Engine, partner: str) -> list[Instance]:
    """Those of its own commands, and those of commands that have met it."""
    return [each for each in _recent(engine) if partner in (each.context["partner"], *each.context["others"])]


def collision_lines(
    engine: Engine, history: History, collisions: list[Instance], shown: Callable[[str], str]
) -> list[str]:
    """The last few, newest first, each with its command and files."""
    lines = []
    for collision in reversed(collisions[-COLLISIONS_SHOWN:]):
        facts = collision.context
        sentences = [dated_sentence(event, shown) for event in engine.backwards(collision)]
        if not sentences:  # its events are pruned
            met = f"A command of {facts['partner']} met the work of {' and '.join(facts['others'])}"
            sentences = [f"{met}, and was {collision.state} ({local_seconds(collision.beat)})"]
        lines.append(f"{'; '.join(reversed(sentences))}.")
        if text := _text_of(engine, history, facts["command"]):
            lines.append(f"  command: {start_of(text, COMMAND_SHOWN)}")
        if facts["paths"]:
            lines.append(f"  files: {', '.join(first_of([shown(path) for path in facts['paths']], FILES_NAMED))}")
        if facts.get("wiped"):
            lines.append(f"  to bring it back: bach undo --wipe {collision.event}")
    return lines


def _recent(engine: Engine) -> list[Instance]:
    return list(islice(engine.latest(COLLISION), COLLISIONS_SEARCHED))[::-1]


def _text_of(engine: Engine, history: History, command: str | None) -> str | None:
    if command and os.path.exists(history.database.path):
        with suppress(DatabaseUnavailable):
            return Commands(engine, history).text_of(command)
    return None
