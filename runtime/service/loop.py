"""The loop of a long-lived machine: do what the current state says, report what came of it, and obey."""

import queue
from collections.abc import Callable, Mapping
from contextlib import closing, suppress

from loguru import logger

from runtime.eventlog.engine import Engine
from runtime.eventlog.journal import Journal
from runtime.service.instance_lock import InstanceLock
from runtime.service.log import silence_log
from runtime.service.requests import ServiceRequest, ServiceRequests
from runtime.service.runs import Runs
from runtime.service.trigger_queue import TriggerQueue
from runtime.system.errors import BachError, DatabaseUnavailable
from runtime.system.processes import this_process
from statemachines.core import AnyMachine, Facts


class Loop:
    """What the daemon and the tray share. A subclass supplies its activities and effects."""

    activities: Mapping[str | None, Callable[[], object]]
    effects: Mapping[str, Callable[[Facts], object]]

    def __init__(
        self, engine: Engine, machine: AnyMachine, lock: InstanceLock, inbox: TriggerQueue, pause: float
    ) -> None:
        engine.actor = machine.name
        self.failure: BachError | None = None
        self.engine = engine
        self.settings = engine.settings
        self.clock = engine.clock
        self.inbox = inbox
        self.journal = Journal(engine, machine, engine.run)
        self.requests = ServiceRequests(engine.settings, engine.run)
        self.runs = Runs(engine, machine, lock.path)
        self._name = machine.name
        self._lock = lock
        self._pause = pause

    def serve(self) -> int:
        """Runs as the process's one job. Returns the exit code, or raises what is to be said with code 1."""
        silence_log()
        code = self.run()
        if self.failure:
            raise self.failure
        return code

    def run(self) -> int:
        try:
            news = None
            while (code := self.journal.state.exit_code) is None:
                moved, news = self.step(news), None
                with suppress(queue.Empty):
                    news = self.inbox.get(timeout=0 if moved else self._pause)
            if not self.journal.catch_up():
                logger.error("The last events of this run could not be written to {}", self.settings.database)
            logger.info("The {} ends with exit code {}", self._name, code)
            return code
        finally:
            self.requests.clear()
            self._lock.release()

    def step(self, news: tuple[str, Facts] | None = None) -> bool:
        """One round. Says whether the state changed."""
        state = self.journal.state
        try:
            if not (news and self.fire(*news)) and not self.heed_requests():
                self.activities[state.does]()
            self.journal.catch_up()
        except Exception as error:
            if not self.journal.accepts("failed"):
                raise
            if not isinstance(error, BachError):
                error = BachError(f"The {self._name} failed: {error!r}.", "Please report this, with: bach log")
            self.fire("failed", {"cause": error.cause, "remedy": error.remedy})
        finally:
            self.engine.database.close()  # so that the next round sees a file that has been replaced
        return self.journal.state is not state

    def heed_requests(self) -> bool:
        """Says whether one of them moved the machine."""
        return self.requests.take(ServiceRequest.STOP) and self.fire("stop_asked", {"by": "--stop"})

    def fire(self, trigger: str, facts: Facts) -> bool:
        """A trigger that the state does not declare is dropped, like a click on a menu that was out of date."""
        edge = self.journal.fire(trigger, facts) if self.journal.accepts(trigger) else None
        for effect in edge.then if edge else ():
            self.effects[effect](facts)
        return edge is not None

    def take_lock(self, facts: Facts) -> None:
        facts = {"process": this_process(), "lock_file": self._lock.path, **facts}
        if self._lock.take():
            self.fire("lock_taken", facts)
        else:
            cause = f"A {self._name} is already running on this PC: {self._lock.path} is locked."
            self.fire("lock_busy", {**facts, "cause": cause, "remedy": "See it with --status, or end it with --stop."})

    def close_dead_runs(self) -> None:
        with suppress(DatabaseUnavailable), closing(self.engine.database):  # the next start tries again
            for run in self.runs.close_dead():
                logger.warning("Run {} had died without a word; closed as crashed", run)

    def report_failure(self, facts: Facts) -> None:
        self.failure = BachError(facts["cause"], facts["remedy"])
        logger.error("{}", facts["cause"])
