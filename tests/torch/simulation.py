"""Real daemon drivers, engines and stores, on fake clocks and a fake network, from one seed."""

import random

import pytest

from runtime.config.settings import load_settings
from runtime.daemon import driver
from runtime.daemon.driver import LOOK_SECONDS, Daemon
from runtime.eventlog.engine import Engine
from runtime.service.instance_lock import InstanceLock
from runtime.service.trigger_queue import TriggerQueue
from runtime.system.clock import Clock
from runtime.system.program import Ending
from runtime.torch.choice import choose_store
from runtime.torch.store import Store, StoreUnreachable

HEARTBEAT, EXPIRY = 4, 20
SYNC_DELAY = 3


@pytest.fixture(autouse=True)
def no_log_file(monkeypatch):
    monkeypatch.setattr(driver, "open_log", lambda *_: None)
    driver.logger.remove()


class PcClock(Clock):
    """Its monotonic time stands still while the PC sleeps."""

    def __init__(self, simulation, skew):
        self.simulation, self.skew, self.slept = simulation, skew, 0

    def now(self):
        return 1_800_000_000 + self.simulation.time + self.skew

    def monotonic(self):
        return self.simulation.time - self.slept


class Network(Store):
    """A server's store, out of reach during a partition."""

    name = "server"

    def __init__(self, pc, store):
        self.pc, self.store = pc, store

    def reach(self):
        if self.pc.is_cut_off:
            raise StoreUnreachable("cut off")
        return self.store

    def read(self):
        return self.reach().read()

    def seize(self, claimant, **how):
        return self.reach().seize(claimant, **how)

    def renew(self, claimant, cursors=None):
        return self.reach().renew(claimant, cursors)

    def cursors(self):
        return self.reach().cursors()

    def release(self, claimant):
        return self.reach().release(claimant)


class Work:
    """Stands in for the program and its watchdog, which does nothing but what the driver has told it."""

    name = "work"

    def __init__(self, simulation):
        self.simulation, self.is_started, self.until, self.epoch = simulation, False, 0, None

    def start(self, epoch, seconds, grace):
        self.is_started, self.epoch, self.grace, self.until = True, epoch, grace, self.simulation.time + seconds

    def extend(self, seconds):
        if self.simulation.time < self.until:
            self.until = self.simulation.time + seconds

    def outcome(self):
        if self.is_started and self.simulation.time >= self.until:
            self.is_started = False
            return Ending(None)
        return None

    def end(self, grace):
        self.is_started = False

    @property
    def is_running(self):
        return self.is_started and self.simulation.time < self.until + self.grace


class SimulatedPc:
    def __init__(self, simulation, name):
        self.simulation = simulation
        self.clock = PcClock(simulation, simulation.chance.choice([0, 2, -3600, 3600]))
        self.root = simulation.root / name
        self.folder = self.root / "synced"
        self.folder.mkdir(parents=True)
        self.daemon = self.work = self.claim_file = None
        self.asleep_until = self.cut_off_until = self.in_touch_since = 0

    @property
    def is_cut_off(self):
        return self.simulation.time < max(self.cut_off_until, self.asleep_until)

    @property
    def is_working(self):
        return self.daemon is not None and self.work.is_running and self.simulation.time >= self.asleep_until

    def start(self, standby):
        simulation = self.simulation
        settings = load_settings(pc_name=self.root.name)._replace(
            home=str(self.root),
            database=str(self.root / "bach.db"),
            heartbeat_seconds=HEARTBEAT,
            torch_expiry_seconds=EXPIRY,
            torch=f"folder:{self.folder}" if simulation.kind == "folder" else f"sqlite:{simulation.root / 'server.db'}",
        )
        if simulation.kind == "folder":
            store = choose_store(settings, self.clock)
        else:
            store = Network(self, choose_store(settings, PcClock(simulation, 0)))
        engine = Engine(settings, self.clock, run=f"{simulation.chance.getrandbits(48):012x}")
        self.lock, self.work = InstanceLock(str(self.root / "lock")), Work(simulation)
        self.daemon, self.forced = Daemon(engine, store, self.lock, TriggerQueue(), standby, self.work), not standby

    def crash(self):
        self.lock.release()
        self.daemon = None

    def step(self, queued=None):
        while self.daemon and self.daemon.step(queued):
            queued = None
            if (code := self.daemon.journal.state.exit_code) is not None:
                self.simulation.exits.append(code)
                self.crash()


class Simulation:
    """`kind` is "server", one strict store behind a network, or "folder", a copy on each PC that is synced."""

    def __init__(self, root, kind, seed):
        self.root, self.kind, self.chance = root, kind, random.Random(seed)
        self.time, self.exits, self.in_flight = 0, [], []
        self.pcs = [SimulatedPc(self, f"pc{number}") for number in range(3)]

    def tick(self, faults):
        self.time += LOOK_SECONDS
        for pc in self.chance.sample(self.pcs, len(self.pcs)):
            if faults and self.time >= pc.asleep_until and self.chance.random() < 0.04:
                self._strike(pc)
            if pc.is_cut_off:
                pc.in_touch_since = self.time
            if self.time < pc.asleep_until:
                pc.clock.slept += LOOK_SECONDS
            else:
                pc.step()
        if self.kind == "folder":
            self._sync()

    def _strike(self, pc):
        length = self.chance.choice([2, EXPIRY / 2, 1.5 * EXPIRY])
        match self.chance.choice(
            ["sleep", "partition", "crash", "stop"] if pc.daemon else ["force", "standby", "standby"]
        ):
            case "sleep":
                pc.asleep_until = self.time + length
            case "partition":
                pc.cut_off_until = self.time + length
            case "crash":
                pc.crash()
            case "stop":
                pc.step(("stop_asked", {"by": "chance"}))
            case start:
                pc.start(standby=start == "standby")

    def _sync(self):
        """Each PC's own file reaches the others late, and at times half-written first."""
        for pc in self.pcs:
            if pc.daemon:
                pc.claim_file = pc.folder / f"claim-{pc.daemon._store._installation()}.json"
            own = pc.claim_file
            if own and own.exists() and not pc.is_cut_off:
                content = own.read_bytes()
                for other in self.pcs:
                    if other is not pc and not other.is_cut_off:
                        self.in_flight.append(
                            (self.time + self.chance.uniform(0, SYNC_DELAY), other.folder / own.name, content)
                        )
        arrived = [parcel for parcel in self.in_flight if parcel[0] <= self.time]
        self.in_flight = [parcel for parcel in self.in_flight if parcel[0] > self.time]
        for _, path, content in arrived:
            path.write_bytes(content[: len(content) // 2] if self.chance.random() < 0.1 else content)
