"""Drives the daemon machine: takes the torch, keeps it with heartbeats, and starts and stops the work."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from loguru import logger

from runtime.bridge.bridge import Bridge
from runtime.bridge.config import BridgeConfig
from runtime.bridge.coverage import once_read_warnings
from runtime.daemon.work import TorchWork
from runtime.eventlog.engine import Engine
from runtime.exchange.choice import why_off
from runtime.exchange.torch_role import TorchRole
from runtime.service.instance_lock import InstanceLock
from runtime.service.log import DAEMON_LOG, open_log
from runtime.service.loop import Loop, Role, engine_for_threads
from runtime.service.requests import ServiceRequest
from runtime.service.trigger_queue import TriggerQueue
from runtime.system.clock import Mark
from runtime.system.errors import DatabaseUnavailable
from runtime.system.processes import is_alive, pid_of, this_process
from runtime.system.program import Program
from runtime.torch.choice import conflict_warnings, sync_warning, take_over_warning
from runtime.torch.silence import Silence
from runtime.torch.store import Claimant, ClaimPending, Record, Seizure, Store, StoreUnreachable
from statemachines.core import Facts
from statemachines.daemon import DAEMON, Activity, Effect, State, Trigger

if TYPE_CHECKING:
    from runtime.exchange.exchange import Exchange

LOOK_SECONDS = 0.5
SLEEP_GAP_SECONDS = 5.0


_ROLE = Role(
    DAEMON,
    lock_taken=Trigger.LOCK_TAKEN,
    lock_busy=Trigger.LOCK_BUSY,
    stop_asked=Trigger.STOP_ASKED,
    failed=Trigger.FAILED,
    inspected=Trigger.INSPECTED,
)


class Daemon(Loop[State, Trigger]):
    """One run of the daemon. It reports what the torch's store shows, and the table decides what that means."""

    def __init__(
        self,
        engine: Engine,
        store: Store,
        lock: InstanceLock,
        triggers: TriggerQueue[Trigger],
        standby: bool,
        program: Program | None = None,
        bridge_config: BridgeConfig | None = None,
    ) -> None:
        super().__init__(engine, _ROLE, lock, triggers, min(LOOK_SECONDS, engine.settings.heartbeat_seconds / 2))
        self._store = store
        self._wake = triggers.wake
        self._standby = standby
        self._config = bridge_config or BridgeConfig()
        self._why_no_exchange = why_off(engine.settings, store.name)
        exchanges = self._why_no_exchange is None
        self._exchange: Exchange | None = None
        self._bridge = Bridge(self.engine, store, self._config, self._wake, exchanges)
        self._work = TorchWork(engine.settings, program, self._bridge)
        self._epoch = 0
        self._warned: set[str] = set()
        self._me = Claimant(engine.settings.pc_name, engine.run)
        self._silence = Silence(engine.clock, store.dates_are_comparable)
        self._seen: Record | None = None
        self._claimed_at: Mark | None = None
        """When a claim was made that the store has not decided yet."""
        self._may_hold = False
        """Whether a claim of this run may have reached the store, so that there is something to release."""
        self._record_needs_beat = False
        self._store_trouble = ""
        self._beat_at = self._woke_at = self.clock.mark()
        self.activities = {
            Activity.TAKE_LOCK: lambda: self.take_lock(
                {"store": store.name, "standby": standby, "exchanges": exchanges}
            ),
            Activity.SEIZE_TORCH: lambda: self._seize(force=True),
            Activity.WATCH_TORCH: self._watch_torch,
            Activity.CLAIM_TORCH: lambda: self._seize(force=False),
            Activity.KEEP_TORCH: self._keep_torch,
            Activity.CONFIRM_TORCH: self._confirm_torch,
            Activity.WIND_DOWN: lambda: self.fire(Trigger.WOUND_DOWN, {}),
        }
        self.effects = {
            Effect.INITIALISE: self._initialise,
            Effect.STAND_BY: lambda _: self._bridge.stand_by(),
            Effect.START_WORK: self._start_work,
            Effect.PAUSE_WORK: self._pause_work,
            Effect.RESUME_WORK: self._resume_work,
            Effect.ABORT_WORK: lambda _: self._work.abort(),
            Effect.FINISH_WORK: lambda _: self._work.finish(),
            Effect.RECLAIM_TORCH: self._reclaim_torch,
            Effect.ANNOUNCE_OUTRANKED: self._announce_outranked,
            Effect.ANNOUNCE_HANDOVER: self._announce_handover,
            Effect.ANNOUNCE_FAILURE: self._announce_failure,
            Effect.RELEASE_TORCH: self._release_torch,
            Effect.REPORT_FAILURE: self.report_failure,
        }

    def run(self) -> int:
        try:
            return super().run()
        finally:
            self._work.abort()
            self._store.close()

    def finish_run(self) -> None:
        if self._exchange:
            self._exchange.end()

    def torch_role(self) -> TorchRole:
        """What the other PCs are told. Any thread may ask."""
        if self.journal.state.name not in (State.TORCH_HELD, State.UNSURE):
            return TorchRole(tenure=self._bridge.tenure_id)
        return TorchRole(self._epoch, self._bridge.tenure_id)

    def fire_outside_triggers(self) -> bool:
        if exit_report := self._work.exit_report():
            return self.fire(Trigger.PROGRAM_ENDED, {**exit_report, **self.failure_facts()})
        if super().fire_outside_triggers():
            return True
        if self.fire(Trigger.TRAY_INSPECTED, {"alive": self._is_tray_alive()}):
            return True
        # In other states the request is left in place: a daemon that is starting or claiming may yet stand by.
        if self.journal.accepts(Trigger.FORCE_ASKED) and self.requests.take(ServiceRequest.FORCE):
            return self.fire(Trigger.FORCE_ASKED, {})
        return False

    def failure_facts(self) -> Facts:
        return {"is_working": self._work.is_started, "tray_alive": self._is_tray_alive()}

    def _is_tray_alive(self) -> bool | None:
        """None if no tray has started or adopted this run."""
        return is_alive(self.requests.read(ServiceRequest.TRAY))

    def _seize(self, force: bool) -> None:
        asked_at = self.clock.mark()
        held_before = self._may_hold
        self._may_hold = True
        try:
            seizure = self._store.seize(self._me, force=force, seen=self._seen)
        except ClaimPending:
            self._claimed_at = self._claimed_at or asked_at
            return
        except StoreUnreachable as error:
            self._may_hold = held_before or not error.lasting  # a claim that timed out may have been made
            self._report_store_failure("Cannot take the torch yet", error)
            return
        self._beat_at = self._claimed_at or asked_at
        self._claimed_at = None
        if seizure:
            self._epoch = seizure.epoch
            if warning := take_over_warning(seizure.previous):
                logger.warning("{}", warning)
            self.fire(Trigger.TORCH_SEIZED, {"forced": force, **_seizure_facts(seizure)})
        else:
            self.fire(Trigger.CLAIM_REFUSED, {})

    def _watch_torch(self) -> None:
        try:
            record = self._seen = self._store.read()
        except StoreUnreachable as error:
            self._silence.interrupt()
            self._report_store_failure("Cannot see the torch", error)
            return
        run = record.run if record else None
        facts = {
            "silence": round(self._silence.of(record), 3),
            "limit": self.settings.torch_expiry_seconds,
            "ended_runs": [run] if run and self._has_ended(run) else [],
        }
        self._report_look(record, facts)

    def _has_ended(self, run: str) -> bool:
        try:
            return self.runs.has_ended(run)
        except DatabaseUnavailable:
            return False

    def _keep_torch(self) -> None:
        gap = self.clock.since(self._woke_at)
        self._woke_at = self.clock.mark()
        if not self.fire(Trigger.WOKE, {"gap": round(gap, 3), "limit": SLEEP_GAP_SECONDS}):
            is_due = self.clock.since(self._beat_at) >= self.settings.heartbeat_seconds
            self._look(beat=is_due or self._record_needs_beat or self._bridge.wants_beat)

    def _confirm_torch(self) -> None:
        if self._work.is_started:
            unconfirmed = round(self.clock.since(self._beat_at), 3)
            self.fire(Trigger.WAITED, {"unconfirmed": unconfirmed, "limit": self._work.trust_seconds})
        self._look(beat=True)
        self._woke_at = self.clock.mark()

    def _look(self, beat: bool) -> None:
        """Reads the record, after a heartbeat if `beat`, and reports it."""
        sent_at = self.clock.mark()
        try:
            record = self._store.renew(self._me, self._bridge.cursors()) if beat else self._store.read()
            if record and record.is_claim_of(self._me):
                self._bridge.confirm(sent_at, beat)
        except StoreUnreachable as error:
            self._report_store_failure("Heartbeat failed (DB problem)", error)
            return
        if beat and record and record.is_claim_of(self._me):
            self._beat_at = sent_at
            self._work.extend(self.clock.since(sent_at))
            self._warn_of_conflicts()
        self._record_needs_beat = record is not None and record.needs_beat
        forced, epoch_seen = (record.forced, record.epoch_seen) if record else (None, None)
        mine = {"run": self._me.run, "standby": self._standby, "epoch": self._epoch}
        self._report_look(record, {**mine, "holder_forced": forced, "epoch_seen": epoch_seen})

    def _report_look(self, record: Record | None, facts: Facts) -> None:
        self._store_trouble = ""
        holder, run, active = (record.pc, record.run, record.active) if record else (None, None, False)
        self.fire(Trigger.LOOKED, {"holder": holder, "holder_run": run, "active": active, **facts})

    def _report_store_failure(self, what: str, error: StoreUnreachable) -> None:
        if error.cause != self._store_trouble:
            logger.warning("{}: {}", what, error.cause)
        self._store_trouble = error.cause
        self.fire(Trigger.STORE_FAILED, {"lasting": error.lasting, "cause": error.cause, "remedy": error.remedy})

    def _initialise(self, facts: Facts) -> None:
        open_log(self.settings, DAEMON_LOG)
        logger.info(
            "Daemon started on {} (PID {}, run {}, torch {}){}",
            self._me.pc,
            pid_of(this_process()),
            self._me.run,
            self._store.name,
            "; standing by" if facts["standby"] else "",
        )
        if warning := sync_warning(self.settings, self._store.name):
            logger.warning("{}", warning)
        self._warn_of_conflicts()
        self._store.watch(self._wake)
        self.close_dead_runs()
        self._start_exchange()

    def _start_exchange(self) -> None:
        if self._why_no_exchange is None:
            from runtime.exchange.exchange import Exchange  # a lone PC loads no cipher

            engine = engine_for_threads(self.engine)
            self._exchange = Exchange(
                engine, self._store.name, self._config, self.torch_role, self._bridge.note_arrival
            )
            self._exchange.start()
        elif self._store.name != "sqlite":
            logger.info("{} {}", *self._why_no_exchange)

    def _warn_of_conflicts(self) -> None:
        for warning in conflict_warnings(self.settings, self._store):
            if warning not in self._warned:
                self._warned.add(warning)
                logger.warning("{}", warning)

    def _start_work(self, facts: Facts) -> None:
        self._woke_at = self.clock.mark()
        how = ""
        if facts["taken_from"]:
            how = f", {'force takeover' if facts['forced'] else 'takeover'} from {facts['taken_from']}"
        logger.info("Torch acquired (epoch {}{})", facts["epoch"], how)
        self._work.start(self._epoch, self.clock.since(self._beat_at), facts["last_holder"])
        if self._why_no_exchange:
            self._warn_of_chats_once_read()

    def _warn_of_chats_once_read(self) -> None:
        with suppress(StoreUnreachable, DatabaseUnavailable):
            for warning in once_read_warnings(self.engine, self._store, self._config.connector_names):
                logger.warning("{}", warning)

    def _pause_work(self, _: Facts) -> None:
        self._bridge.pause()
        logger.warning("Torch unsure; no outward work is started")

    def _resume_work(self, _: Facts) -> None:
        logger.info("Torch confirmed; work resumes")
        self._work.start(self._epoch, self.clock.since(self._beat_at), last_holder=None)

    def _announce_handover(self, facts: Facts) -> None:
        taker = "another program" if facts["holder_run"] == facts["run"] else facts["holder"]
        logger.warning("TORCH LOST: {} took the torch", taker)
        self._bridge.give_notice(f"Torch handed over to {taker}", always=True)

    def _announce_outranked(self, facts: Facts) -> None:
        logger.warning("Outranked by a claim of {}; standing by", facts["holder"])
        self._bridge.give_notice(f"Torch handed over to {facts['holder']}")

    def _announce_failure(self, _: Facts) -> None:
        self._bridge.give_notice(f"The daemon on {self._me.pc} has failed.", is_leaving=True)

    def _reclaim_torch(self, _: Facts) -> None:
        with suppress(StoreUnreachable):  # the next look reports it
            if seizure := self._store.seize(self._me, force=False):
                self._work.abort()  # it starts again with the new epoch
                self._epoch = seizure.epoch
                logger.warning("The torch's record had vanished; written anew")

    def _release_torch(self, _: Facts) -> None:
        try:
            if self._may_hold and self._store.release(self._me):
                logger.info("Torch released")
        except StoreUnreachable as error:
            logger.warning("The torch could not be released and will expire: {}", error.cause)


def _seizure_facts(seizure: Seizure) -> Facts:
    previous = seizure.previous
    last_holder = previous.pc if previous else None
    taken_from = last_holder if previous and previous.active else None
    return {"epoch": seizure.epoch, "taken_from": taken_from, "last_holder": last_holder}
