"""Drives the hook server's machine: takes the lock, loads the code, listens, and looks for a reason to end."""

import gc
import os
import sys
from contextlib import suppress

import psutil

from runtime.agents.hooks.server.calls import Calls
from runtime.agents.hooks.server.lifecycle import start_note
from runtime.agents.hooks.server.listener import Listener
from runtime.agents.hooks.server.loaded_code import LoadedCode
from runtime.agents.hooks.server.pruning_process import PruningProcess
from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from runtime.hook_client.address import Address, address_file, read_address
from runtime.service.instance_lock import InstanceLock
from runtime.service.loop import Loop, Role
from runtime.service.trigger_queue import TriggerQueue, queue_for_signals
from runtime.system.atomic_files import put, remove
from runtime.system.errors import BachError, explaining
from runtime.system.processes import this_process
from statemachines.core import Facts
from statemachines.hook_server import HOOK_SERVER, Activity, Effect, State, Trigger

LOOK_SECONDS = 3.0
"""A look takes 2 ms, which is all that an idle server does."""
DRAIN_POLL_SECONDS = 0.02
OPEN_SECONDS = 10.0
"""How long after the last call the databases stay open. Windows cannot remove a home while they are."""
SWITCH_SECONDS = 0.0005
"""How long a thread that computes, as in a scan, keeps another waiting after each of that one's system calls."""

ROLE = Role(HOOK_SERVER, Trigger.LOCK_TAKEN, Trigger.LOCK_BUSY, Trigger.STOP_ASKED, Trigger.FAILED, Trigger.INSPECTED)


def serve(folder: str) -> int:
    """Runs as the process's one job, and returns the exit code."""
    sys.setswitchinterval(SWITCH_SECONDS)
    return HookServer(Engine(load_settings()), folder, queue_for_signals(Trigger.STOP_ASKED)).serve()


class HookServer(Loop[State, Trigger]):
    """One run of the server whose private folder this is."""

    def __init__(self, engine: Engine, folder: str, triggers: TriggerQueue[Trigger]) -> None:
        pause_seconds = min(LOOK_SECONDS, engine.settings.hook_server_seconds)
        super().__init__(engine, ROLE, InstanceLock(os.path.join(folder, "lock")), triggers, pause_seconds)
        self._folder = folder
        self._code = LoadedCode()
        self._calls = Calls(self._may_serve, on_overdue=triggers.wake)
        self._pruning = PruningProcess(engine.clock)
        self._facts: Facts = {}
        """As the last look has found them."""
        self.activities = {
            Activity.TAKE_LOCK: lambda: self.take_lock({}),
            Activity.LISTEN: self._listen,
            Activity.LOOK: self._look,
            Activity.AWAIT_CALLS: self._await_calls,
        }
        self.effects = {
            Effect.CLOSE_DEAD_RUNS: lambda _: self.close_dead_runs(),
            Effect.END_START: lambda _: remove(start_note(folder)),
            Effect.WITHDRAW: lambda _: self._withdraw(),
            Effect.REPORT_FAILURE: self.report_failure,
            Effect.START_PRUNING: lambda _: self._pruning.start(self.settings),
        }

    def _listen(self) -> None:
        gc.collect()
        gc.freeze()  # what has been loaded stays, so no later search for garbage need look at it
        self._facts = self._observe(has_address=True)
        with explaining(f"listen in {self._folder}"):
            if sys.platform != "win32":
                os.chmod(self._folder, 0o700)
            listener = Listener(self._folder)
            address = Address(this_process(), listener.name, os.urandom(16).hex(), os.urandom(16).hex())
            self._calls.start(listener, address)
            put(address_file(self._folder), bytes(address), like=0o600)
        self.fire(Trigger.LISTENING, {})

    def _look(self) -> None:
        self._facts = self._observe(self._has_address())
        if self._calls.idle_for() > OPEN_SECONDS:
            self._calls.workspaces.close()
        self.fire(Trigger.LOOKED, self._facts)

    def _may_serve(self) -> bool:
        """In a call's thread: whether the table would let the server go on. The code is looked at for every call."""
        facts = {**self._facts, "idle_for": 0.0, "changed_files": self._code.replaced_files()}
        if self.journal.state.name != State.SERVING:
            return False
        if HOOK_SERVER.decide(State.SERVING, Trigger.LOOKED, facts):
            self._triggers.wake()
            return False
        return True

    def _observe(self, has_address: bool) -> Facts:
        with suppress(BachError):  # the hooks tell of settings that cannot be read
            self.settings = load_settings()
        return {
            "has_address": has_address,
            "changed_files": self._code.changed_files(),
            "is_wanted": self.settings.hook_server,
            "overdue_calls": self._calls.overdue,
            "megabytes": psutil.Process().memory_info().rss // 10**6,
            "idle_for": round(self._calls.idle_for(), 3),
            "limit": self.settings.hook_server_seconds,
            "prune_after_days": self.settings.prune_after_days,
            "pruned_ago": self._pruning.seconds_since_start(self.settings),
        }

    def _has_address(self) -> bool:
        address = read_address(self._folder)
        return address is not None and address.process == this_process()

    def _withdraw(self) -> None:
        if self._has_address():
            with suppress(OSError):
                remove(address_file(self._folder))

    def _await_calls(self) -> None:
        """Each has its answer by its deadline."""
        while self._calls.under_way:
            self.clock.sleep(DRAIN_POLL_SECONDS)
        self._calls.workspaces.close()
        self.fire(Trigger.DRAINED, {})
