"""One row of `machine_events`, and the two rules that the engine and replay must share."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from statemachines.core import Facts, canonical, digest


class Event(NamedTuple):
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
    pc: str
    run: str
    partner: str | None
    path: str | None
    previous: int | None
    """The id of the same instance's event before this one."""
    table_version: str
    hash: str

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "facts": _decoded(self.facts), "guards": _decoded(self.guards)}


def _decoded(text: str) -> Any:
    """A damaged column stays text, so that the log can still be read and replay can name it."""
    try:
        return json.loads(text)
    except (ValueError, TypeError):
        return str(text)


def seal(previous_hash: str, columns: Sequence[object]) -> str:
    """The hash over every column between `id` and `hash`, chained to the instance's previous event."""
    return digest(previous_hash + canonical(columns))


def remember(context: Facts, facts: Facts, keeps: Iterable[str]) -> dict[str, Any]:
    return {**context, **{name: facts[name] for name in keeps if name in facts}}
