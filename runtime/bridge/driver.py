"""Runs the daemon machine: does what the current state says, reports what came of it, and obeys."""

import queue
from collections.abc import Callable
from contextlib import suppress

from loguru import logger

from runtime.bridge.instance_lock import InstanceLock
from runtime.bridge.log import DAEMON_LOG, open_log
from runtime.bridge.runs import StopRequest, close_dead_runs, has_ended
from runtime.errors import BachError, DatabaseUnavailable
from runtime.eventlog.engine import Engine
from runtime.eventlog.journal import Journal
from runtime.processes import pid_of, this_process
from runtime.torch.silence import Silence
from runtime.torch.store import Claimant, Record, Seizure, Store, StoreUnreachable
from statemachines.core import Facts
from statemachines.daemon import DAEMON, Activity, Effect

LOOK_SECONDS = 0.5
SLEEP_GAP_SECONDS = 5.0


class Daemon:
    """Signal handlers and other threads only put a reason into `stops`; this loop alone fires."""

    def __init__(
        self, engine: Engine, store: Store, lock: InstanceLock, standby: bool, stops: queue.SimpleQueue[str]
    ) -> None:
        self.failure: BachError | None = None
        self._engine = engine
        self._settings = engine.settings
        self._clock = engine.clock
        self._store = store
        self._lock = lock
        self._standby = standby
        self._stops = stops
        self._stop_request = StopRequest(engine.settings, engine.run)
        self._journal = Journal(engine, DAEMON, engine.run)
        self._me = Claimant(engine.settings.pc_name, engine.run)
        self._silence = Silence(engine.clock)
        self._seen: Record | None = None
        self._may_hold = False
        self._store_trouble = ""
        self._beat_at = self._clock.monotonic()
        self._woke_at = (self._clock.now(), self._clock.monotonic())
        self._activities: dict[str | None, Callable[[], object]] = {
            Activity.TAKE_LOCK: self._take_lock,
            Activity.SEIZE_TORCH: self._seize_torch,
            Activity.WATCH_TORCH: self._watch_torch,
            Activity.CLAIM_TORCH: self._claim_torch,
            Activity.KEEP_TORCH: self._keep_torch,
            Activity.CONFIRM_TORCH: self._beat,
            Activity.WIND_DOWN: lambda: self._fire("wound_down", {}),
        }
        self._effects: dict[str, Callable[[Facts], None]] = {
            Effect.SETTLE_IN: self._settle_in,
            Effect.START_WORK: self._start_work,
            Effect.PAUSE_WORK: lambda _: logger.warning("Torch unsure; outward work is paused"),
            Effect.RESUME_WORK: lambda _: logger.info("Torch confirmed; work resumes"),
            Effect.RECLAIM_TORCH: self._reclaim_torch,
            Effect.ANNOUNCE_HANDOVER: lambda facts: logger.warning("TORCH LOST: {} took the torch", facts["holder"]),
            Effect.RELEASE_TORCH: self._release_torch,
            Effect.REPORT_FAILURE: self._report_failure,
        }

    def run(self) -> int:
        pause = min(LOOK_SECONDS, self._settings.heartbeat_seconds / 2)
        try:
            while (code := self._journal.state.exit_code) is None:
                if not self.step():
                    with suppress(queue.Empty):
                        self._stops.put(self._stops.get(timeout=pause))
            if not self._journal.catch_up():
                logger.error("The last events of this run could not be written to {}", self._settings.database)
            logger.info("Daemon ends with exit code {}", code)
            return code
        finally:
            self._stop_request.clear()
            self._lock.release()

    def step(self) -> bool:
        """One round. Says whether the state changed."""
        state = self._journal.state
        try:
            if self._stop_request.stands():
                self._stops.put("--stop")
            if not self._stops.empty() and self._journal.accepts("stop_asked"):
                self._fire("stop_asked", {"by": self._stops.get()})
            else:
                self._activities[state.does]()
            self._journal.catch_up()
        except Exception as error:
            if not self._journal.accepts("failed"):
                raise
            if not isinstance(error, BachError):
                error = BachError(f"The daemon failed: {error!r}.", "Please report this, with the output of: bach log")
            self._fire("failed", {"cause": error.cause, "remedy": error.remedy})
        return self._journal.state is not state

    def _fire(self, trigger: str, facts: Facts) -> bool:
        edge = self._journal.fire(trigger, facts) if self._journal.accepts(trigger) else None
        for effect in edge.then if edge else ():
            self._effects[effect](facts)
        return edge is not None

    def _take_lock(self) -> None:
        facts = {"process": this_process(), "lock_file": self._lock.path, "store": self._store.name}
        if self._lock.take():
            self._fire("lock_taken", {**facts, "standby": self._standby})
        else:
            cause = f"A daemon is already running on this PC: {self._lock.path} is locked."
            remedy = "See it with --status, or end it with --stop."
            self._fire("lock_busy", {**facts, "cause": cause, "remedy": remedy})

    def _seize_torch(self) -> None:
        self._seize(force=True)

    def _claim_torch(self) -> None:
        self._seize(force=False)

    def _seize(self, force: bool) -> None:
        try:
            seizure = self._store.seize(self._me, force=force, seen=self._seen)
        except StoreUnreachable as error:
            self._store_failed("Cannot take the torch yet", error)
            return
        if seizure:
            self._may_hold = True
            self._fire("torch_seized", {"forced": force, **_seizure_facts(seizure)})
        else:
            self._fire("claim_refused", {})

    def _watch_torch(self) -> None:
        try:
            record = self._seen = self._store.read()
        except StoreUnreachable as error:
            self._store_failed("Cannot see the torch", error)
            return
        run = record.run if record else None
        facts = {
            "silence": round(self._silence.of(record), 3),
            "limit": self._settings.torch_expiry_seconds,
            "ended_runs": [run] if run and self._has_ended(run) else [],
        }
        self._looked(record, facts)

    def _has_ended(self, run: str) -> bool:
        try:
            return has_ended(self._engine, run)
        except DatabaseUnavailable:
            return False
        finally:
            self._engine.database.close()

    def _keep_torch(self) -> None:
        if self._fire("woke", {"gap": round(self._gap(), 3), "limit": SLEEP_GAP_SECONDS}):
            return
        due = self._clock.monotonic() - self._beat_at >= self._settings.heartbeat_seconds
        self._beat() if due else self._look(self._store.read)

    def _gap(self) -> float:
        """The monotonic clock stands still while some systems sleep, so both clocks are asked."""
        before, self._woke_at = self._woke_at, (self._clock.now(), self._clock.monotonic())
        return max(now - then for now, then in zip(self._woke_at, before, strict=True))

    def _beat(self) -> None:
        self._beat_at = self._clock.monotonic()
        self._gap()
        self._look(lambda: self._store.renew(self._me))

    def _look(self, operation: Callable[[], Record | None]) -> None:
        try:
            record = operation()
        except StoreUnreachable as error:
            self._store_failed("Heartbeat failed (DB problem)", error)
        else:
            self._looked(record, {"run": self._me.run})

    def _looked(self, record: Record | None, facts: Facts) -> None:
        self._store_trouble = ""
        holder, run, active = (record.pc, record.run, record.active) if record else (None, None, False)
        self._fire("looked", {"holder": holder, "holder_run": run, "active": active, **facts})

    def _store_failed(self, what: str, error: StoreUnreachable) -> None:
        if error.cause != self._store_trouble:
            logger.warning("{}: {}", what, error.cause)
        self._store_trouble = error.cause
        self._fire("store_failed", {"lasting": error.lasting, "cause": error.cause, "remedy": error.remedy})

    def _settle_in(self, _: Facts) -> None:
        open_log(self._settings, DAEMON_LOG)
        logger.info(
            "Daemon started on {} (PID {}, run {}, torch {}){}",
            *(self._me.pc, pid_of(this_process()), self._me.run, self._store.name),
            "; standing by" if self._standby else "",
        )
        if self._store.warning:
            logger.warning("{}", self._store.warning)
        for run in close_dead_runs(self._engine, self._lock.path):
            logger.warning("Run {} had died without a word; closed as crashed", run)
        self._engine.database.close()

    def _start_work(self, facts: Facts) -> None:
        self._gap()
        self._beat_at = self._clock.monotonic()
        how = ""
        if facts["taken_from"]:
            how = f", {'force takeover' if facts['forced'] else 'takeover'} from {facts['taken_from']}"
        logger.info("Torch acquired (epoch {}{})", facts["epoch"], how)

    def _reclaim_torch(self, _: Facts) -> None:
        with suppress(StoreUnreachable):  # the next look reports it
            if self._store.seize(self._me, force=False):
                logger.warning("The torch's record had vanished; written anew")

    def _release_torch(self, _: Facts) -> None:
        try:
            if self._may_hold and self._store.release(self._me):
                logger.info("Torch released")
        except StoreUnreachable as error:
            logger.warning("The torch could not be released and will expire: {}", error.cause)

    def _report_failure(self, facts: Facts) -> None:
        self.failure = BachError(facts["cause"], facts["remedy"])
        logger.error("{}", facts["cause"])


def _seizure_facts(seizure: Seizure) -> Facts:
    previous = seizure.previous
    return {"epoch": seizure.epoch, "taken_from": previous.pc if previous and previous.active else None}
