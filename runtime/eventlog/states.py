"""The states that events lead to, as replay rebuilds them and as `machine_states` and the checkpoint store them.

The checkpoint holds the states that pruned events had led to. Replay goes on from it.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from statemachines.core import canonical, digest

InstanceKey = tuple[str, str]
"""The names of a machine and of one of its instances."""


class InstanceState(NamedTuple):
    """Where its events have left an instance. `event` and `hash` are those of the last one."""

    state: str
    event: int
    hash: str
    context: dict[str, Any]


class StateRow(NamedTuple):
    """An `InstanceState` as it is stored, with its context as JSON text."""

    machine: str
    instance: str
    state: str
    event: int
    hash: str
    context: str

    @property
    def key(self) -> InstanceKey:
        return self.machine, self.instance


def row_of(key: InstanceKey, state: InstanceState) -> StateRow:
    machine, instance = key
    return StateRow(machine, instance, state.state, state.event, state.hash, canonical(state.context))


def rows_of(states: Mapping[InstanceKey, InstanceState]) -> list[StateRow]:
    """In the order in which a checkpoint is sealed."""
    return [row_of(key, states[key]) for key in sorted(states)]


def seal_checkpoint(through: int, rows: Iterable[StateRow]) -> str:
    """The hash over a checkpoint, and over the id of the last event that it covers."""
    sealed = str(through)
    for row in rows:
        sealed = digest(sealed + "\0".join(map(str, row)))
    return sealed
