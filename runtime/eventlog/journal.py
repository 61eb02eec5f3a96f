"""Moves and records the machine of a long-lived process, which must be able to stop without its database."""

from contextlib import closing
from typing import Generic

from runtime.eventlog.database import BUSY_SECONDS, Database
from runtime.eventlog.engine import Engine
from runtime.eventlog.schema import SCHEMA
from runtime.system.errors import DatabaseUnavailable
from statemachines.core import Edge, Facts, IllegalTrigger, Machine, StateT, TriggerT

URGENT_BUSY_SECONDS = 0.2


class Journal(Generic[StateT, TriggerT]):
    """Keeps one instance's state and steps in memory, and copies each step to the event log.

    It takes an urgent edge even if the log cannot be written, and appends it as soon as it can. Each event carries
    its number as the fact `step`. That is how the journal also fills in a database that was replaced by a new or an
    older one while the process ran.
    """

    def __init__(self, engine: Engine, machine: Machine[StateT, TriggerT], name: str) -> None:
        self._engine = engine
        self._machine = machine
        self._name = name
        self._steps: list[tuple[TriggerT, Facts, float]] = []
        self._is_behind = False
        self._has_written = False
        self.state = machine.states[machine.initial]

    def accepts(self, trigger: TriggerT) -> bool:
        return self._machine.accepts(self.state.name, trigger)

    def is_late(self, trigger: TriggerT) -> bool:
        return self._machine.is_late(self.state.name, trigger)

    def fire(self, trigger: TriggerT, facts: Facts) -> Edge[StateT, TriggerT] | None:
        """The edge that was taken, or None if no guard passed."""
        decision = self._machine.decide(self.state.name, trigger, facts)
        if decision is None:
            return None
        edge = decision.edge
        self._steps.append((trigger, {**facts, "step": len(self._steps) + 1}, self._engine.clock.now()))
        try:
            self._write(URGENT_BUSY_SECONDS if edge.urgent else BUSY_SECONDS)
        except DatabaseUnavailable:
            if not edge.urgent:
                self._steps.pop()
                raise
            self._is_behind = True
        self.state = self._machine.states[edge.dest]
        return edge

    def catch_up(self) -> bool:
        """Tries to append what is outstanding, and says whether the log is complete."""
        try:
            if self._is_behind:
                self._write(URGENT_BUSY_SECONDS)
        except DatabaseUnavailable:
            return False
        return True

    def _write(self, busy_seconds: float) -> None:
        """Opens the file anew each time: a kept connection would go on using one that has been replaced.

        Only the first write may create it. A file that is away for a moment must find its place free.
        """
        engine = self._engine
        engine.database.close()
        database = Database(engine.database.path, SCHEMA, busy_seconds=busy_seconds, may_create=not self._has_written)
        writer = Engine(engine.settings, engine.clock, actor=engine.actor, run=engine.run, database=database)
        try:
            with closing(database), database:
                recorded = writer.instance(self._machine, self._name).context.get("step", 0)
                for trigger, facts, at in self._steps[recorded:]:
                    writer.fire(self._machine, self._name, trigger, facts, at=at)
        except IllegalTrigger as error:
            raise DatabaseUnavailable(f"The log has closed this run: {error}.", "Start it again.") from error
        self._has_written = True
        self._is_behind = False
