import pytest

from runtime.daemon import driver
from runtime.daemon.driver import LOOK_SECONDS
from runtime.eventlog.reader import Filter
from runtime.eventlog.replay import replay_database
from tests.torch.simulation import EXPIRY, SYNC_DELAY, Simulation, no_log_file  # noqa: F401

pytestmark = pytest.mark.slow

FAULTY_TICKS = 400
SEEDS = range(8)


def check_strict(simulation):
    """Two work at once only because the newer one forced, and only until the older is in touch and looks."""
    working = sorted((pc for pc in simulation.pcs if pc.is_working), key=lambda pc: pc.work.epoch)
    assert len({pc.work.epoch for pc in working}) == len(working)
    for pc in simulation.pcs:
        if pc.is_working and pc.work.epoch not in simulation.first_seen:
            simulation.first_seen[pc.work.epoch] = (simulation.time, pc.forced)
    for older in working[:-1]:
        at, forced = simulation.first_seen.get(older.work.epoch + 1, (simulation.time, True))
        assert forced, "a standby took the torch from a holder that was still working"
        assert simulation.time <= max(at, older.in_touch_since) + LOOK_SECONDS


def check_eventual(simulation):
    """Of PCs that have been in touch for some rounds of sync, since well before either began, only one works."""
    for pc in simulation.pcs:
        if pc.is_working:
            simulation.first_seen.setdefault((pc.daemon.engine.run, pc.work.epoch), simulation.time)
    settled = [
        pc
        for pc in simulation.pcs
        if pc.is_working
        and simulation.time
        > max(pc.in_touch_since, simulation.first_seen[pc.daemon.engine.run, pc.work.epoch]) + 2 * SYNC_DELAY + 1
    ]
    assert len(settled) <= 1


def simulate(world, kind, seed):
    simulation = Simulation(world.root / f"{kind}{seed}", kind, seed)
    simulation.first_seen = {}
    check = check_eventual if kind == "folder" else check_strict
    try:
        for pc in simulation.pcs:
            pc.start(standby=True)
        for tick in range(FAULTY_TICKS + int(3.5 * EXPIRY / LOOK_SECONDS)):
            simulation.tick(faults=tick < FAULTY_TICKS)
            check(simulation)
        alive = [pc for pc in simulation.pcs if pc.daemon]
        assert (
            sum(pc.is_working for pc in alive)
            == sum(pc.daemon.journal.state.name == "torch_held" for pc in alive)
            == min(1, len(alive))
        )
        assert set(simulation.exits) <= {0, 2}
        assert len(simulation.first_seen) > 1
    finally:
        for pc in simulation.pcs:
            pc.crash()
    for pc in simulation.pcs:
        replay_database(str(pc.root / "bach.db"), Filter())


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["server", "folder"])
def test_each_store_keeps_its_promise_under_faults_and_one_holder_remains_after_them(world, kind, seed):
    simulate(world, kind, seed)


def test_the_simulation_catches_a_daemon_that_trusts_an_unconfirmed_torch_too_long(world, monkeypatch):
    real = driver.Daemon.__init__

    def trusting(self, *arguments):
        real(self, *arguments)
        self._work.trust_seconds = 2 * EXPIRY

    monkeypatch.setattr(driver.Daemon, "__init__", trusting)
    with pytest.raises(AssertionError, match="still working"):  # noqa: PT012
        for seed in range(40):
            simulate(world, "server", seed)
