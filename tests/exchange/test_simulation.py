"""Mail beside the simulated torch: real couriers, with sleep, partitions, crashes, skewed clocks and a faulty sync."""

import pytest

from runtime.bridge.config import BridgeConfig
from runtime.eventlog.engine import Engine
from runtime.exchange.courier import Courier
from runtime.exchange.folder import FolderExchange
from runtime.exchange.own_status import installation_id
from runtime.exchange.rounds import Rounds
from runtime.exchange.sealed_store import SealedStore
from runtime.partners import parcels
from runtime.partners.peers import Peers
from runtime.partners.remote_mail import RemoteMail
from runtime.partners.routes import Author
from runtime.torch.store import StoreUnreachable
from tests.exchange.sites import SECRET, seal_of
from tests.torch.simulation import SYNC_DELAY, Simulation, no_log_file  # noqa: F401
from tests.world import sql

pytestmark = pytest.mark.slow

MESSAGES, FAULTY_TICKS_AT_MOST, CALM_TICKS = 80, 2000, 110


class BehindANetwork(FolderExchange):
    """A server's store. Now and then a write takes effect, and its answer is lost."""

    def __init__(self, pc, folder):
        super().__init__(str(folder), "bach000000000000")
        self.pc = pc

    def entries(self):
        if self.pc.is_cut_off:
            raise StoreUnreachable("cut off")
        return super().entries()

    def write(self, name, content):
        super().write(name, content)
        if self.pc.simulation.has_faults and self.pc.simulation.chance.random() < 0.1:
            raise StoreUnreachable("no answer")


class MailSimulation(Simulation):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.has_faults, self.sent, self.rounds, self.ids, self.synced, self.on_the_way = True, {}, {}, {}, {}, []

    def tick(self, faults):
        self.has_faults = faults
        super().tick(faults)
        for pc in self.pcs:
            if not faults and pc.daemon is None:
                pc.start(standby=True)
            if pc.daemon and pc.daemon.journal.state.name != "starting" and self.time >= pc.asleep_until:
                self._exchange(pc, writes=faults)
        if self.kind == "folder":
            self._sync_mail()

    def _exchange(self, pc, writes):
        daemon = pc.daemon
        if daemon not in self.rounds:
            engine = Engine(daemon.settings, pc.clock, actor="daemon", run=daemon.engine.run)
            own = self.ids[pc] = installation_id(engine)
            plain = FolderExchange(str(pc.folder), "bach000000000000")
            store = SealedStore(plain if self.kind == "folder" else BehindANetwork(pc, self.root), seal_of(SECRET))
            courier = Courier(engine, store, own, BridgeConfig(), daemon.torch_role, lambda: None)
            self.rounds[daemon] = engine, Rounds(engine, store, courier)
        engine, rounds = self.rounds[daemon]
        if writes and (peers := Peers(engine).all()) and self.chance.random() < 0.3:
            peer = self.chance.choice(peers)
            texts = self.sent.setdefault((pc.root.name, peer.pc), [])
            texts.append(str(len(texts)))
            mail = RemoteMail(engine, rounds.courier.agents.mail)
            mail.send(Author("claude"), "gemini", peer, texts[-1])
        try:
            rounds.run_if_due(daemon.torch_role(), is_woken=False)
        except StoreUnreachable:
            assert self.kind == "server"

    def _sync_mail(self):
        """Each file and each removal arrives after a delay of its own. A file may come half, or again much later."""
        for pc, own in self.ids.items():
            files = {
                file.name: file.read_bytes() for file in pc.folder.glob(f"exchange/*-{own}*") if writer(file) == own
            }
            for other in self.pcs:
                if other is not pc and not (pc.is_cut_off or other.is_cut_off):
                    self._send_changes(files, self.synced.get((pc, other), {}), other.folder / "exchange")
                    self.synced[pc, other] = files
        due = sorted(each for each in self.on_the_way if each[0] <= self.time)
        self.on_the_way = [each for each in self.on_the_way if each[0] > self.time]
        for _, path, content in due:
            path.parent.mkdir(exist_ok=True)
            path.unlink(missing_ok=True)
            if content:
                path.write_bytes(content)

    def _send_changes(self, files, before, folder):
        for name in sorted(files.keys() | before.keys()):
            if (content := files.get(name, b"")) != before.get(name):
                at = self.time + self.chance.uniform(0, SYNC_DELAY)
                self.on_the_way.append((at, folder / name, content))
                if self.has_faults and self.chance.random() < 0.2:
                    self.on_the_way.append((at - 1, folder / name, content[: len(content) // 2]))
                    self.on_the_way.append((at + 5 * SYNC_DELAY, folder / name, content))


def writer(file):
    return file.name.split("-")[1]


def simulate(world, kind, seed):
    simulation = MailSimulation(world.root / f"{kind}{seed}", kind, seed)
    try:
        for pc in simulation.pcs:
            pc.start(standby=True)
        for _ in range(FAULTY_TICKS_AT_MOST):
            if sum(map(len, simulation.sent.values())) < MESSAGES:
                simulation.tick(faults=True)
        for _ in range(CALM_TICKS):
            simulation.tick(faults=False)
    finally:
        for pc in simulation.pcs:
            pc.crash()
        for engine, _ in simulation.rounds.values():
            engine.database.close()
    assert sum(map(len, simulation.sent.values())) >= MESSAGES
    for (sender, recipient), texts in simulation.sent.items():
        query = "SELECT body FROM messages WHERE sender = ? ORDER BY id"
        arrived = [body for (body,) in sql(simulation.root / recipient / "bach.db", query, f"claude@{sender}")]
        assert arrived == texts, "lost, doubled or out of order"
        assert sql(simulation.root / sender / "bach.db", "SELECT id FROM parcels") == []
    return simulation


@pytest.mark.parametrize("kind", ["server", "folder"])
def test_each_message_arrives_once_and_in_order_once_the_faults_are_over(world, kind, long):
    simulations = [simulate(world, kind, seed) for seed in range(40 if long else 2)]
    skews = [{pc.clock.skew for pc in each.pcs} for each in simulations]
    assert any(max(each) - min(each) >= 3600 for each in skews)
    assert any(pc.cut_off_until for each in simulations for pc in each.pcs)


def test_the_simulation_catches_a_recipient_that_does_not_wait_for_earlier_mail(world, monkeypatch):
    monkeypatch.setattr(
        parcels.Parcels,
        "_order_facts",
        lambda *_: {"after": None, "has_the_one_before": False, "is_senders_oldest": False},
    )
    with pytest.raises(AssertionError, match="out of order"):
        simulate(world, "folder", 0)
