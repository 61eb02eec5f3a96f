"""One row of `machine_events`, and the rules that the engine and replay must share."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from statemachines.core import Facts, digest


class Event(NamedTuple):
    """One recorded transition. `facts` and `guards` are JSON texts, exactly as they were hashed."""

    id: int
    at: str
    machine: str
    instance: str
    trigger: str
    source: str
    dest: str
    facts: str
    guards: str
    actor: str | None
    """Who caused it."""
    pc: str
    run: str
    """Tells the events of one process from those of others."""
    partner: str | None
    """Whom it is about."""
    path: str | None
    previous: int | None
    """The id of the same instance's event before this one."""
    table_version: str
    hash: str

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "facts": _decoded(self.facts), "guards": _decoded(self.guards)}

    def is_sealed_after(self, previous_hash: str) -> bool:
        """Whether its hash fits its content and the hash of its instance's previous event."""
        return self.hash == seal(previous_hash, self[1:-1])


def passed_among(guards: Facts) -> str | None:
    """The name of the guard that passed, among an event's results. None if its edge has no guard."""
    return next((name for name, result in guards.items() if result), None)


_SEALED = "\0".join(["%s"] * (len(Event._fields) - 1))


def _decoded(text: str) -> Any:
    """A damaged column stays text, so that the log can still be read and replay can name it."""
    try:
        return json.loads(text)
    except (ValueError, TypeError):
        return str(text)


def seal(previous_hash: str, columns: Sequence[object]) -> str:
    """The hash over every column between `id` and `hash`, chained to the instance's previous event."""
    return digest(_SEALED % (previous_hash, *columns))


def remember(context: Facts, facts: Facts, keeps: Iterable[str]) -> dict[str, Any]:
    """An instance's context after an event with these facts."""
    remembered = dict(context)
    for name in keeps:
        if name in facts:
            remembered[name] = facts[name]
    return remembered
