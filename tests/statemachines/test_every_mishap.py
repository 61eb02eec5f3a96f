"""The real drivers of daemon and tray meet every mishap in every state. The store and the child are stand-ins."""

import subprocess
import sys
from itertools import product

import pytest

from runtime.config.settings import load_settings
from runtime.daemon.driver import Daemon
from runtime.eventlog.engine import Engine
from runtime.service import loop
from runtime.service.instance_lock import InstanceLock, lock_path
from runtime.service.log import silence_log
from runtime.service.requests import ServiceRequest
from runtime.service.trigger_queue import TriggerQueue
from runtime.system.clock import Clock
from runtime.system.processes import this_process
from runtime.system.program import Ending
from runtime.torch.store import Record, Seizure, Store, StoreUnreachable, StoreUnusable
from statemachines.daemon import DAEMON
from statemachines.tray import TRAY
from tests.edges import DECLARED, edges_below
from tray import daemon_process
from tray.supervisor import FAILURE_LIMIT, Supervisor

DEAD = f"{this_process()}0"  # this PID, with another start time


@pytest.fixture(autouse=True)
def _runs_pass_for_dead(world, monkeypatch):
    """So each is closed by the next, in whatever state it was left."""
    monkeypatch.setattr(loop, "this_process", lambda: DEAD)
    monkeypatch.setattr("tempfile.tempdir", str(world.temp))
    yield
    silence_log()


class Skipping(Clock):
    skipped = 0

    def now(self):
        return super().now() + self.skipped

    def monotonic(self):
        return super().monotonic() + self.skipped


def untaken(world, machine):
    return {edge for edge in DECLARED if edge[0] == machine.name} - set(edges_below(world.root))


def skip(driver, seconds):
    driver.clock.skipped += seconds


def break_it(driver):
    if driver.journal.accepts("failed"):
        driver.requests.take = lambda _: 1 / 0


class Scripted(Store):
    name = "scripted"
    record = fault = None
    is_contested = False

    def read(self):
        if self.fault:
            raise self.fault("out of order")
        return self.record

    def seize(self, claimant, *, force, seen=None):
        previous = self.read()
        if self.is_contested:
            return None
        self.record = Record(claimant.pc, claimant.run, 5, True, "", 0)
        return Seizure(5, previous)

    def renew(self, claimant, cursors=None):
        return self.read()

    def release(self, claimant):
        return bool(self.read())

    def cursors(self):
        return []


class Child:
    name, is_started, ending = "child", False, None

    def start(self, *_):
        self.is_started = True

    def extend(self, _):
        pass

    def outcome(self):
        return self.ending if self.is_started else None

    def end(self, _):
        self.is_started = False


def shows(**fields):
    return lambda daemon: vars(daemon.store).update(
        fault=None, record=Record("B", "b", 4, True, "", 0)._replace(**fields)
    )


def program_ends(code):
    return lambda daemon: vars(daemon.child).update(ending=Ending(code))


def under_a_tray(mishap):
    def tie_and_strike(daemon):
        daemon.requests.make(ServiceRequest.TRAY, this_process())
        mishap(daemon)

    return tie_and_strike


DAEMON_MISHAPS = {
    "none": lambda _: None,
    "stop": lambda daemon: daemon.requests.make(ServiceRequest.STOP),
    "force": lambda daemon: daemon.requests.make(ServiceRequest.FORCE),
    "tray dead": lambda daemon: daemon.requests.make(ServiceRequest.TRAY, DEAD),
    "bug": break_it,
    "lock busy": lambda daemon: daemon.rival.take(),
    "store down": lambda daemon: vars(daemon.store).update(fault=StoreUnreachable),
    "store gone": lambda daemon: vars(daemon.store).update(fault=StoreUnusable),
    "store back": lambda daemon: vars(daemon.store).update(fault=None),
    "record gone": lambda daemon: vars(daemon.store).update(fault=None, record=None),
    "contested": lambda daemon: vars(daemon.store).update(is_contested=True),
    "taken": shows(),
    "crossed": shows(epoch_seen=1),
    "left": shows(active=False, forced=False),
    "expired": shows(age=999),
    "own dead run": lambda daemon: shows(run=daemon.forerunner)(daemon),
    "sleep": lambda daemon: skip(daemon, 200),
    **{f"program {code}": program_ends(code) for code in (0, 1, None)},
    "bug under a tray": under_a_tray(break_it),
    "program 1 under a tray": under_a_tray(program_ends(1)),
}
DAEMON_WAYS = {
    "starting": [],
    "locked": ["none", "force"],
    "standby": ["none"],
    "claiming": ["none"] * 2,
    "torch_held": ["none"] * 3,
    "unsure": [*["none"] * 3, "store down"],
    "torch_lost": [*["none"] * 3, "taken"],
    "stopping": ["none", "stop"],
}


def test_the_daemon_takes_every_edge_and_never_ends_with_its_program_running(world):
    forerunner = None
    for (state, way), mishap in [
        *product(DAEMON_WAYS.items(), [*DAEMON_MISHAPS, "death"]),
        (("starting", []), "by force"),
    ]:
        lock, store, child = InstanceLock(lock_path("daemon")), Scripted(), Child()
        daemon = Daemon(Engine(load_settings(), Skipping()), store, lock, TriggerQueue(), mishap != "by force", child)
        vars(daemon).update(store=store, child=child, rival=InstanceLock(lock.path), forerunner=forerunner)
        for step in way:
            DAEMON_MISHAPS[step](daemon)
            daemon.step()
        assert daemon.journal.state.name == state
        if mishap != "death":
            DAEMON_MISHAPS.get(mishap, DAEMON_MISHAPS["none"])(daemon)
            daemon.step()
        assert not child.is_started or daemon.journal.state.name in ("torch_held", "unsure"), (state, mishap)
        assert (daemon.failure is not None) == (daemon.journal.state.name == "exit1"), (state, mishap)
        assert "IllegalTrigger" not in str(daemon.failure), (state, mishap)
        lock.release()
        daemon.rival.release()
        forerunner = daemon.engine.run if way else forerunner
    assert untaken(world, DAEMON) == set()


def exits(code, after=0):
    def end_child(tray):
        if (child := tray._daemon._child) and child.poll() is None:
            skip(tray, after)
            child.communicate(str(code).encode())

    return end_child


def a_daemon_appears(tray):
    engine = Engine(load_settings())
    facts = {"process": this_process(), "lock_file": lock_path("daemon"), "store": "sqlite", "standby": True}
    engine.fire(DAEMON, engine.run, "lock_taken", facts)
    tray.found = engine


def loses_the_torch_while_set_to_stand_by(tray):
    tray.settings = tray.settings._replace(tray_stands_by=True)
    exits(2)(tray)


TRAY_MISHAPS = {
    "none": lambda _: None,
    "bug": break_it,
    "lock busy": lambda tray: tray.rival.take(),
    "stop": lambda tray: tray.requests.make(ServiceRequest.STOP),
    "wait": lambda tray: skip(tray, 9),
    "daemon": a_daemon_appears,
    "exit 2, standing by": loses_the_torch_while_set_to_stand_by,
    "late failure": exits(1, after=60),
    **{f"exit {code}": exits(code) for code in (0, 1, 2)},
    **{
        click: lambda _, click=click: (click, {"by": "menu"})
        for click in ("torch_asked", "pause_asked", "resume_asked", "stop_asked")
    },
}
_UP = ["none"] * 2
TRAY_WAYS = {
    "starting": [],
    "seizing": ["none"],
    "supervising": _UP,
    "backing_off": [*_UP, "exit 1"],
    "launching": [*_UP, "exit 1", "wait"],
    "pausing": [*_UP, "pause_asked"],
    "paused": [*_UP, "exit 0"],
    "failed": [*_UP, *["exit 1", "wait", "none"] * (FAILURE_LIMIT - 1), "exit 1"],
    "quitting": [*_UP, "stop_asked"],
}


def test_the_tray_takes_every_edge_and_forces_only_for_a_person(world, monkeypatch):
    children = []

    def spawn(words, env, stderr):
        script = [sys.executable, "-S", "-c", "import sys; sys.exit(int(sys.stdin.read() or 0))"]
        children.append(
            (
                words,
                subprocess.Popen(
                    ["sh", "-c", "read code; exit $code"] if sys.platform != "win32" else script, stdin=subprocess.PIPE
                ),
            )
        )
        return children[-1][1]

    monkeypatch.setattr(daemon_process, "spawn_module", spawn)
    for (state, way), mishap in [*product(TRAY_WAYS.items(), [*TRAY_MISHAPS, "death"]), (("starting", []), "standby")]:
        tray = Supervisor(
            Engine(load_settings(), Skipping()), TriggerQueue(), standby=mishap == "standby", headless=True
        )
        vars(tray).update(rival=InstanceLock(lock_path("tray")), found=None)
        for step in way:
            tray.step(TRAY_MISHAPS[step](tray))
        assert tray.journal.state.name == state
        if mishap != "death":
            queued = TRAY_MISHAPS.get(mishap, TRAY_MISHAPS["none"])(tray)
            tray.step(queued if isinstance(queued, tuple) else None)
        assert "IllegalTrigger" not in str(tray.failure), (state, mishap)
        assert all("--standby" in words for words, _ in children[1:]), (state, mishap)
        while children:
            (child := children.pop()[1]).kill()
            child.wait()
            child.stdin.close()
        if tray.found:
            tray.found.fire(DAEMON, tray.found.run, "inspected", {"alive": False, "same_lock": True})
            tray.found.database.close()
        tray._lock.release()
        tray.rival.release()
    assert untaken(world, TRAY) == set()
