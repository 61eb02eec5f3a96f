"""Drives the collision machine, and is the only place that fires it."""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from runtime.changes.commands import Commands
from runtime.partners.request import Request
from runtime.system.errors import BachError, DatabaseUnavailable
from runtime.workspace.workspace import Workspace
from statemachines.collision import COLLISION, State, Trigger
from statemachines.core import Facts

PATHS_KEPT = 1000


def record_judgement(
    workspace: Workspace, request: Request, text: str, call: str, others: list[str], paths: list[str], facts: Facts
) -> tuple[str, ...]:
    """Returns what the table has decided for a command that is about to run."""
    command = None
    with suppress(DatabaseUnavailable):
        command = Commands(workspace.engine, workspace.history).keep_text(text)
    about = {"caller": request.caller.key, "call": _checksum(call), "command": command}
    return _begin(workspace, request, Trigger.JUDGED, request.partner, others, paths, {**facts, **about})[1]


def record_damage(
    workspace: Workspace, request: Request, suspects: Sequence[str], harmed: str, paths: list[str], facts: Facts
) -> tuple[int, tuple[str, ...]]:
    """Returns the event, and what the table has decided for what a command has done."""
    return _begin(workspace, request, Trigger.FOUND, suspects[0], [harmed], paths, {**facts, "suspects": suspects})


def note_answer(workspace: Workspace, request: Request, trigger: Trigger, call: str | None = None) -> list[str]:
    """For the caller's commands about which its user was asked, or only for that of one call. Returns the effects."""
    engine = workspace.engine.acting_as(request.partner or None)
    effects: list[str] = []
    for asking in engine.instances(COLLISION, State.ASKING, caller=request.caller.key):
        if call is None or asking.context["call"] == _checksum(call):
            with engine.transaction(COLLISION):
                if not COLLISION.is_late(engine.instance(COLLISION, asking.name).state, trigger):
                    step = engine.fire(COLLISION, asking.name, trigger, {}, partner=asking.context["partner"])
                    effects += step.effects if step else ()
    return effects


def changes_of_wipe(workspace: Workspace, number: int, harmed: str | None = None) -> list[int]:
    """The changes that have wiped an agent's work, by the number in its notice."""
    # Not through the event with that id, which may have been pruned.
    recent = takewhile(lambda each: (each.event or 0) >= number, workspace.engine.latest(COLLISION))
    facts = next((each.context for each in recent if each.event == number), {})
    if not facts.get("wiped") or harmed not in (None, *facts["others"]):
        whose = f" of {harmed}'s work" if harmed else ""
        raise BachError(f"There is no wipe {number}{whose}.", "Give the number from bach's notice.")
    return list(facts["wiped"])


def _begin(
    workspace: Workspace,
    request: Request,
    trigger: Trigger,
    partner: str,
    others: list[str],
    paths: list[str],
    facts: Facts,
) -> tuple[int, tuple[str, ...]]:
    paths = list(dict.fromkeys(paths))
    facts = {**facts, "partner": partner, "others": others, "paths": paths[:PATHS_KEPT]}
    engine = workspace.engine.acting_as(request.partner or None)
    name = f"collision_{os.urandom(6).hex()}"
    step = engine.fire(COLLISION, name, trigger, facts, partner=partner, path=paths[0] if paths else None)
    return (step.instance.event or 0, step.effects) if step else (0, ())


def _checksum(call: str) -> int:
    """A call without an id goes by its text, which must stay out of the log."""
    return zlib.crc32(call.encode(errors="replace"))
