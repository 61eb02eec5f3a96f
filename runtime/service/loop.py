"""The main loop of the daemon and of the tray.

Each round it fires what a person has asked for, or else does the activity that the current state names. An activity
reports what came of it as a trigger, and the loop carries out the effects of the edge that the table chose.
"""

from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Generic

from loguru import logger

from runtime.eventlog.database import Database
from runtime.eventlog.engine import Engine
from runtime.eventlog.journal import Journal
from runtime.eventlog.schema import SCHEMA
from runtime.service.instance_lock import InstanceLock
from runtime.service.log import silence_log
from runtime.service.requests import ServiceRequest, ServiceRequests
from runtime.service.runs import Runs
from runtime.service.trigger_queue import QueuedTrigger, TriggerQueue
from runtime.system.errors import BachError, DatabaseUnavailable
from runtime.system.processes import this_process
from statemachines.core import Facts, Machine, StateT, TriggerT


@dataclass(frozen=True)
class Role(Generic[StateT, TriggerT]):
    """A long-lived machine, with its own enum members for the triggers that every loop fires."""

    machine: Machine[StateT, TriggerT]
    lock_taken: TriggerT
    lock_busy: TriggerT
    stop_asked: TriggerT
    failed: TriggerT
    inspected: TriggerT


def engine_for_threads(loop: Engine) -> Engine:
    """An engine with a connection of its own, so that the loop never waits for a thread. Its commits are durable."""
    database = Database(loop.settings.database, SCHEMA, may_create=False, is_durable=True)
    return Engine(loop.settings, loop.clock, actor=loop.actor, run=loop.run, database=database)


class Loop(Generic[StateT, TriggerT]):
    """Drives one run of a role to its exit code. A subclass supplies the activities and effects that its table names.

    Of the given engine it takes the settings, the clock and the run. Its own engine acts under the role's name, and
    leaves creating the database to the journal.
    """

    activities: Mapping[str | None, Callable[[], object]]
    effects: Mapping[str, Callable[[Facts], object]]

    def __init__(
        self,
        engine: Engine,
        role: Role[StateT, TriggerT],
        lock: InstanceLock,
        triggers: TriggerQueue[TriggerT],
        pause_seconds: float,
    ) -> None:
        self._name = role.machine.name
        self._role = role
        self._lock = lock
        self._triggers = triggers
        self._pause_seconds = pause_seconds
        self._database = Database(engine.settings.database, SCHEMA, may_create=False)
        self.settings = engine.settings
        self.clock = engine.clock
        self.engine = Engine(self.settings, self.clock, actor=self._name, run=engine.run, database=self._database)
        self.journal = Journal(self.engine, role.machine, engine.run)
        self.requests = ServiceRequests(self.settings, engine.run)
        self.runs = Runs(self.engine, role.machine, lock.path)
        self.failure: BachError | None = None

    def serve(self) -> int:
        """Runs as the process's one job. Returns the exit code, or raises what is to be said with code 1."""
        silence_log()
        code = self.run()
        if self.failure:
            raise self.failure
        return code

    def run(self) -> int:
        try:
            queued = None
            while (code := self.journal.state.exit_code) is None:
                has_moved = self.step(queued)
                queued = self._triggers.wait(0 if has_moved else self._pause_seconds)
            self.finish_run()
            if not self.journal.catch_up():
                logger.error("The last events of this run could not be written to {}", self.settings.database)
            logger.info("The {} ends with exit code {}", self._name, code)
            return code
        finally:
            self.requests.clear()
            self._lock.release()

    def finish_run(self) -> None:
        """A role's last work, while it still holds its instance lock."""

    def failure_facts(self) -> Facts:
        """What a role's table is told of a failure, besides its cause and remedy."""
        return {}

    def step(self, queued: QueuedTrigger[TriggerT] | None = None) -> bool:
        """One round. Says whether the state changed."""
        state = self.journal.state
        try:
            took_edge = queued is not None and self._fire_request(*queued)
            if not took_edge and not self.fire_outside_triggers():
                self.activities[state.does]()
            self.journal.catch_up()
        except Exception as error:
            if not self.journal.accepts(self._role.failed):
                raise
            if not isinstance(error, BachError):
                error = BachError(f"The {self._name} failed: {error!r}.", "Please report this, with: bach log")
            self.fire(self._role.failed, {"cause": error.cause, "remedy": error.remedy, **self.failure_facts()})
        finally:
            self._database.close()  # so that the next round sees a file that has been replaced
        return self.journal.state is not state

    def fire_outside_triggers(self) -> bool:
        """Fires what other processes have asked for, and says whether an edge was taken."""
        if not self.requests.take(ServiceRequest.STOP):
            return False
        return self._fire_request(self._role.stop_asked, {"by": "--stop"})

    def fire(self, trigger: TriggerT, facts: Facts) -> bool:
        """Reports a trigger, carries out the effects, and says whether an edge was taken.

        A trigger without an edge in this state raises, unless the table lists it in `may_come_late`.
        """
        if self.journal.is_late(trigger):
            return False
        edge = self.journal.fire(trigger, facts)
        if edge is None:
            return False
        for effect in edge.then:
            self.effects[effect](facts)
        return True

    def take_lock(self, facts: Facts) -> None:
        facts = {"process": this_process(), "lock_file": self._lock.path, **facts}
        if self._lock.take():
            self.fire(self._role.lock_taken, facts)
        else:
            cause = f"A {self._name} is already running on this PC: {self._lock.path} is locked."
            remedy = "See it with --status, or end it with --stop."
            self.fire(self._role.lock_busy, {**facts, "cause": cause, "remedy": remedy})

    def close_dead_runs(self) -> None:
        with suppress(DatabaseUnavailable), closing(self._database):  # the next start tries again
            for run in self.runs.close_dead(self._role.inspected):
                logger.warning("Run {} had died without a word; closed as crashed", run)

    def report_failure(self, facts: Facts) -> None:
        self.failure = BachError(facts["cause"], facts["remedy"])
        logger.error("{}", facts["cause"])

    def _fire_request(self, trigger: TriggerT, facts: Facts) -> bool:
        """`fire` for what a person asked, who must be able to find out why nothing came of it."""
        if self.journal.is_late(trigger):
            state = self.journal.state.name
            logger.info("Ignored {} by {}: the {} is in state {}", trigger, facts["by"], self._name, state)
            return False
        return self.fire(trigger, facts)
