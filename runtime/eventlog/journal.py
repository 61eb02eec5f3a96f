"""Drives the instance of a long-lived process, which must be able to stop without its database."""

from runtime.eventlog.database import BUSY_SECONDS
from runtime.eventlog.engine import Engine
from runtime.system.errors import DatabaseUnavailable
from statemachines.core import AnyEdge, AnyMachine, Facts, IllegalTrigger, StateInfo

URGENT_BUSY_SECONDS = 0.2


class Journal:
    """Takes an urgent edge even if the log cannot be written, and appends it as soon as it can.

    Each event carries its number as the fact `step`. That is how the journal also fills in a database
    that was replaced by a new or an older one while the process ran.
    """

    def __init__(self, engine: Engine, machine: AnyMachine, name: str) -> None:
        self._engine = engine
        self._machine = machine
        self._name = name
        self._steps: list[tuple[str, Facts, float]] = []
        self._behind = False
        self.state: StateInfo = machine.states[machine.initial]

    def accepts(self, trigger: str) -> bool:
        return self._machine.accepts(self.state.name, trigger)

    def fire(self, trigger: str, facts: Facts) -> AnyEdge | None:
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
            self._behind = True
        self.state = self._machine.states[edge.dest]
        return edge

    def catch_up(self) -> bool:
        """Tries to append what is outstanding, and says whether the log is complete."""
        try:
            if self._behind:
                self._write(URGENT_BUSY_SECONDS)
        except DatabaseUnavailable:
            return False
        return True

    def _write(self, busy_seconds: float) -> None:
        database = self._engine.database
        database.close()  # a kept connection would go on writing to a file that has been replaced
        database.busy_seconds = busy_seconds
        try:
            with database:
                recorded = self._engine.instance(self._machine, self._name).context.get("step", 0)
                for trigger, facts, at in self._steps[recorded:]:
                    self._engine.fire(self._machine, self._name, trigger, facts, at=at)
        except IllegalTrigger as error:
            raise DatabaseUnavailable(f"The log has closed this run: {error}.", "Start it again.") from error
        finally:
            database.close()
            database.busy_seconds = BUSY_SECONDS
        database.may_create = False  # a file that is away for a moment must find its place free
        self._behind = False
