"""One row of `machine_events`, and the rules that the engine and replay must share."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from statemachines.core import Facts, digest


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


class InstanceState(NamedTuple):
    """Where its events have left an instance."""

    state: str
    event: int
    hash: str
    context: dict[str, Any]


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


def seal_checkpoint(through: int, rows: Iterable[Sequence[object]]) -> str:
    sealed = str(through)
    for row in rows:
        sealed = digest(sealed + "\0".join(map(str, row)))
    return sealed


def remember(context: Facts, facts: Facts, keeps: Iterable[str]) -> dict[str, Any]:
    return {**context, **{name: facts[name] for name in keeps if name in facts}}
