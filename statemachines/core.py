"""How a machine is declared, and the one place that runs `transitions`.

A machine is a table. A driver reports what happened (a trigger) with what it observed (facts), and
`decide` answers with the edge to take and the effects to carry out. Deciding changes nothing: the
engine records the decision afterwards, because a `transitions` callback cannot be rolled back.

Edges that share a source and a trigger are tried from the top, and the first whose guard passes
wins. If none passes, nothing happened that the machine cares about.

Each machine has its own enums of states and triggers, and is generic over them, so mypy refuses a misspelt
trigger, or another machine's. Their values are the names in the log.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from enum import StrEnum
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    import transitions

Facts = Mapping[str, Any]
Guard = Callable[..., bool]
"""A pure function whose parameters are named after the facts it reads. One with a default may be missing, as it
is in events that were recorded before the guard read it."""

StateT = TypeVar("StateT", bound=StrEnum)
TriggerT = TypeVar("TriggerT", bound=StrEnum)


class IllegalTrigger(Exception):
    """A driver fired a trigger that the current state does not declare."""


class StateInfo(NamedTuple, Generic[StateT]):
    """What a table says of one state."""

    name: StateT
    meaning: str
    does: str | None = None
    """What a long-lived driver keeps doing while it is here."""
    exit_code: int | None = None
    final: bool = False


class Edge(NamedTuple, Generic[StateT, TriggerT]):
    """One row of a table: in `source`, on `trigger`, `when` the guard passes, go to `dest` and `then` do this."""

    source: StateT
    trigger: TriggerT
    dest: StateT
    when: Guard | None = None
    then: tuple[str, ...] = ()
    urgent: bool = False
    """Taken even when the log cannot be written, and recorded once it can."""

    @property
    def guard(self) -> str | None:
        return self.when.__name__ if self.when else None


AnyEdge = Edge[Any, Any]


class MainPath(NamedTuple, Generic[StateT, TriggerT]):
    """The way through a machine that a reader should learn first. Diagrams draw it straight and bold."""

    story: str
    """A few sentences that tell it."""
    steps: tuple[tuple[TriggerT, StateT], ...]
    """From the initial state on: each trigger, and the state that it leads to."""


AnyMainPath = MainPath[Any, Any]


class Finished(NamedTuple):
    """When pruning may drop an instance whose events are gone. An instance in a final state is always finished."""

    also_in: tuple[StrEnum, ...] = ()
    """Other states in which it is. If its name is used again after the drop, it begins in the initial state."""
    kept_days: float = 30
    """How long after its last event it may still be looked up. The default is as long as history keeps a change."""


_ONLY_WHEN_FINAL = Finished()


class Decision(NamedTuple, Generic[StateT, TriggerT]):
    """A table's answer to a trigger."""

    edge: Edge[StateT, TriggerT]
    guards: dict[str, bool]
    """The result of every guard that was asked, by name."""


def facts_read_by(guard: Guard) -> tuple[str, ...]:
    """The names of the guard's parameters."""
    return guard.__code__.co_varnames[: guard.__code__.co_argcount]


def canonical(value: object) -> str:
    """The one JSON spelling of a value, so that equal values hash alike."""
    return _ENCODER.encode(value)


def digest(text: str) -> str:
    """The first half of the text's SHA-256, in hexadecimal."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False)


class _Trial:
    """The throw-away model that `transitions` moves during one decision."""

    def __init__(self, state: str, facts: Facts) -> None:
        self.state = state
        self.facts = facts
        self.guards: dict[str, bool] = {}
        self.edge: AnyEdge | None = None


def _ask(guard: Guard, trial: _Trial) -> bool:
    names = facts_read_by(guard)
    required = len(names) - len(guard.__defaults__ or ())
    facts = {name: trial.facts[name] for at, name in enumerate(names) if at < required or name in trial.facts}
    passed = trial.guards[guard.__name__] = guard(**facts)
    return passed


def _note(edge: AnyEdge, trial: _Trial) -> None:
    trial.edge = edge


class Machine(Generic[StateT, TriggerT]):
    """A validated table. The first state is the initial one.

    `keeps` names the facts that an instance remembers from one event to the next. `may_come_late` names the
    triggers that can reach an instance after it has moved on, as when two processes report the same thing, each with
    the reason why that is harmless. Any other trigger without an edge is a driver's mistake, and raises.
    `main_paths` only explains the table. Neither it nor `finished` is part of the table's version.
    """

    def __init__(
        self,
        name: str,
        purpose: str,
        states: tuple[StateInfo[StateT], ...],
        edges: tuple[Edge[StateT, TriggerT], ...],
        triggers: Mapping[TriggerT, str],
        keeps: tuple[str, ...] = (),
        may_come_late: Mapping[TriggerT, str] | None = None,
        all_urgent: bool = False,
        main_paths: tuple[MainPath[StateT, TriggerT], ...] = (),
        finished: Finished = _ONLY_WHEN_FINAL,
    ) -> None:
        self.name = name
        self.purpose = purpose
        self.states: dict[str, StateInfo[StateT]] = {state.name: state for state in states}
        self.initial = states[0].name
        self.edges = tuple(edge._replace(urgent=True) for edge in edges) if all_urgent else edges
        self.triggers = triggers
        self.keeps = keeps
        self.may_come_late = may_come_late or {}
        self.main_paths = main_paths
        self.finished = finished
        self._declared: set[tuple[str, str]] = {(edge.source, edge.trigger) for edge in edges}
        if faults := list(self._faults()):
            raise ValueError(f"machine {name}: {'; '.join(faults)}")
        for path in main_paths:
            self.edges_along(path)  # raises if a step has no edge

    def accepts(self, state: str, trigger: TriggerT) -> bool:
        """Whether the state has an edge for the trigger."""
        return (state, trigger) in self._declared

    def is_late(self, state: str, trigger: TriggerT) -> bool:
        """Whether a driver is to drop the trigger, because the instance has moved on. Only the table can allow that."""
        if self.accepts(state, trigger):
            return False
        if trigger not in self.may_come_late:
            raise self._illegal(state, trigger)
        return True

    def is_finished_in(self, state: str) -> bool:
        """Whether an instance in this state has nothing left to do. False for a state of an earlier table."""
        return state in self.finished.also_in or (state in self.states and self.states[state].final)

    def states_along(self, path: MainPath[StateT, TriggerT]) -> list[StateT]:
        """The initial state, and the state after each step."""
        return [self.initial, *(state for _, state in path.steps)]

    def edges_along(self, path: MainPath[StateT, TriggerT]) -> list[Edge[StateT, TriggerT]]:
        """The edge of each step. Of several that fit, it is the one without a guard, or else the first."""
        edges = []
        source = self.initial
        for trigger, dest in path.steps:
            fitting = [edge for edge in self.edges if (edge.source, edge.trigger, edge.dest) == (source, trigger, dest)]
            if not fitting:
                raise ValueError(f"machine {self.name}: its main path needs an edge {source} --{trigger}--> {dest}")
            unguarded = [edge for edge in fitting if edge.when is None]
            edges.append((unguarded or fitting)[0])
            source = dest
        return edges

    def load(self) -> None:
        """Does the slow part of the first decision now."""
        _ = self._runner

    def decide(self, state: str, trigger: TriggerT, facts: Facts) -> Decision[StateT, TriggerT] | None:
        """The edge that this trigger takes, or None if no guard passes."""
        if not self.accepts(state, trigger):
            raise self._illegal(state, trigger)
        trial = _Trial(str(state), facts)
        self._runner.events[trigger].trigger(trial, trial)
        return Decision(trial.edge, trial.guards) if trial.edge else None

    @cached_property
    def declaration(self) -> str:
        """All that replay needs to judge this table's events after the table has changed."""
        edges = [[edge.source, edge.trigger, edge.dest, edge.guard] for edge in self.edges]
        return canonical({"machine": self.name, "initial": self.initial, "keeps": self.keeps, "edges": edges})

    @cached_property
    def version(self) -> str:
        return digest(self.declaration)[:12]

    @cached_property
    def _runner(self) -> "transitions.Machine":
        import transitions  # 25 ms, which a command that fires nothing should not pay

        states = list(map(str, self.states))  # it would take an enum's name for the state's, and not its value
        runner = transitions.Machine(model=None, states=states, initial=states[0], auto_transitions=False)
        for edge in self.edges:
            condition = partial(_ask, edge.when) if edge.when else None
            runner.add_transition(
                str(edge.trigger), str(edge.source), str(edge.dest), conditions=condition, after=partial(_note, edge)
            )
        return runner

    def _illegal(self, state: str, trigger: str) -> IllegalTrigger:
        return IllegalTrigger(f"machine {self.name} has no trigger {trigger} in state {state}")

    def _faults(self) -> Iterator[str]:
        """What `transitions` would let pass."""
        seen: set[tuple[str, str, str | None]] = set()
        for edge in self.edges:
            for name in {edge.source, edge.dest} - self.states.keys():
                yield f"unknown state {name}"
            if seen & {(edge.source, edge.trigger, None), (edge.source, edge.trigger, edge.guard)}:
                yield f"an earlier edge hides {edge.source} --{edge.trigger}--> {edge.dest}"
            seen.add((edge.source, edge.trigger, edge.guard))
        for trigger in {edge.trigger for edge in self.edges} ^ self.triggers.keys():
            yield f"trigger {trigger} needs both an edge and a meaning"
        reached = {self.initial}
        while more := {edge.dest for edge in self.edges if edge.source in reached} - reached:
            reached |= more
        for state in self.states.values():
            if state.name not in reached:
                yield f"state {state.name} is unreachable"
            if state.final == any(edge.source == state.name for edge in self.edges):
                yield f"state {state.name} must either be final or have a way out"
            if state.exit_code is not None and not state.final:
                yield f"state {state.name} has an exit code but is not final"


AnyMachine = Machine[Any, Any]
"""For code that serves every machine, such as replay and the diagrams."""
