import time

import pytest

from runtime.config.settings import load_settings
from runtime.daemon.driver import Daemon
from runtime.eventlog.engine import Engine
from runtime.service.instance_lock import InstanceLock
from runtime.service.log import silence_log
from runtime.service.trigger_queue import TriggerQueue
from runtime.system.clock import Clock
from runtime.system.sharing import retry_while_shared
from runtime.torch.choice import choose_store
from tests.daemon.pcs import PC, locked
from tests.world import ago, freeze, posix, sql, thaw, until

pytestmark = pytest.mark.slow

HANDED_OVER = ["starting", "locked", "torch_held", "torch_lost", "exit2"]
QUICK = {"heartbeat_seconds": 0.1, "torch_expiry_seconds": 2}


@pytest.fixture(params=["sqlite", "sqlite:PATH"])
def torch(request, world):
    """The setting for the PCs, and the file that holds the torch."""
    shared = world.root / "shared #1 100%.db"
    return (None, world.database) if request.param == "sqlite" else (f"sqlite:{shared}", shared)


@pytest.mark.core
@pytest.mark.quick
def test_the_later_start_wins_and_the_earlier_exits_2_within_2_seconds(world, torch):
    a, b = (PC(world, name, torch[0]) for name in ("PC-A", "PC-B"))
    earlier, later = a.start(), b.start()
    assert earlier.wait(timeout=2) == 2
    assert a.runs() == [HANDED_OVER]
    assert "TORCH LOST: PC-B took the torch" in a.log
    assert "force takeover from PC-A" in b.log
    assert sql(torch[1], "SELECT pc_name, is_active FROM bridge_session_lock") == [("PC-B", 1)]
    assert later.poll() is None
    assert list(a.temp.iterdir()) == []


@pytest.mark.parametrize("change", ["pc_name = 'PC-B'", "acquired_at = '2030-01-01T00:00:00'", "is_active = 0"])
def test_a_takeover_as_bach_does_it_ends_the_holder(world, torch, change):
    pc = PC(world, "PC-A", torch[0])
    daemon = pc.start()
    sql(torch[1], f"UPDATE bridge_session_lock SET {change}")
    row = sql(torch[1], "SELECT * FROM bridge_session_lock")
    assert daemon.wait(timeout=2) == 2
    assert pc.runs() == [HANDED_OVER]
    assert sql(torch[1], "SELECT * FROM bridge_session_lock") == row


@pytest.mark.core
def test_a_locked_store_is_not_a_lost_torch(world, torch):
    pc = PC(world, "PC-A", torch[0], **QUICK)
    daemon = pc.start()
    with locked(torch[1]):
        until(lambda: "Heartbeat failed (DB problem)" in pc.log)
        time.sleep(QUICK["torch_expiry_seconds"])
    until(lambda: pc.runs() == [["starting", "locked", "torch_held", "unsure", "torch_held"]])
    assert daemon.poll() is None


def test_a_missing_store_is_not_a_lost_torch_and_is_not_made_anew(world, torch):
    pc = PC(world, "PC-A", torch[0])
    daemon = pc.start()
    until(lambda: "Torch acquired" in pc.log)
    away = retry_while_shared(lambda: torch[1].rename(world.root / "away"))
    until(lambda: "Torch unsure" in pc.log)
    time.sleep(1)
    assert not torch[1].exists()
    away.rename(torch[1])
    until(lambda: pc.runs() == [["starting", "locked", "torch_held", "unsure", "torch_held"]])
    assert daemon.poll() is None


def test_a_takeover_during_an_outage_is_noticed_after_it(world):
    shared = world.root / "torch.db"
    pc = PC(world, "PC-A", f"sqlite:{shared}")
    daemon = pc.start()
    away = retry_while_shared(lambda: shared.rename(world.root / "away"))
    pc.until("unsure")
    sql(away, "UPDATE bridge_session_lock SET pc_name = 'PC-B'")
    away.rename(shared)
    assert daemon.wait(timeout=30) == 2
    assert pc.runs()[0][-3:] == ["unsure", "torch_lost", "exit2"]


@posix
def test_a_database_made_anew_gets_the_torch_and_the_runs_events_back(world):
    pc = PC(world, "PC-A")
    daemon = pc.start()
    until(lambda: "Torch acquired" in pc.log)
    for file in world.database.parent.glob("bach.db*"):
        file.unlink()
    world.bach("--startup")
    until(lambda: "work resumes" in pc.log)
    assert pc.runs()[0][:4] == ["starting", "locked", "torch_held", "unsure"]
    assert world.sql("SELECT pc_name, is_active FROM bridge_session_lock") == [("PC-A", 1)]
    assert daemon.poll() is None


@pytest.mark.parametrize(("cause", "code"), [("takeover", 2), ("stop", 0)])
def test_the_daemon_ends_even_if_its_log_cannot_be_written(world, cause, code):
    shared = world.root / "torch.db"
    pc = PC(world, "PC-A", f"sqlite:{shared}")
    daemon = pc.start()
    with locked(pc.database):
        if cause == "takeover":
            sql(shared, "UPDATE bridge_session_lock SET pc_name = 'PC-B'")
        else:
            pc.ask("--stop")
        assert daemon.wait(timeout=5) == code
    pc.start()
    assert pc.runs()[0][-1] == "crashed"


@pytest.mark.quick
def test_a_standby_leaves_a_live_holder_alone_and_follows_its_release(world, torch):
    a, b = (PC(world, name, torch[0], **QUICK) for name in ("PC-A", "PC-B"))
    holder = a.start(TZ="WEST+9")  # its times read as hours old here
    b.start("--standby", reaching="standby")
    time.sleep(QUICK["torch_expiry_seconds"] + 0.5)
    assert b.runs() == [["starting", "standby"]]
    a.ask("--stop")
    b.until("torch_held")
    assert holder.wait() == 0
    assert "force" not in b.log


def test_a_standby_takes_an_expired_torch_and_the_sleeper_wakes_to_exit_2(world, torch):
    a, b = (PC(world, name, torch[0], **QUICK) for name in ("PC-A", "PC-B"))
    holder = a.start()
    freeze(holder, torch[1])
    b.start("--standby")
    thaw(holder)
    assert holder.wait(timeout=30) == 2


def test_a_restart_does_not_take_the_torch_back_from_another_pc(world, torch):
    a, b = (PC(world, name, torch[0]) for name in ("PC-A", "PC-B"))
    crashed = a.start()
    crashed.kill()
    crashed.wait()
    b.start()
    a.start("--standby", reaching="standby")
    time.sleep(1)
    assert a.runs()[-1] == ["starting", "standby"]


def test_torch_status_shows_an_expired_torch(world):
    pc = PC(world, "PC-A")
    pc.start().kill()
    world.sql("UPDATE bridge_session_lock SET heartbeat_at = ?", ago(400))
    status = pc.bach("torch", "status", "--json").json
    assert (status["state"], status["holder"], round(status["age"], -2)) == ("expired", "PC-A", 400)


def test_a_shared_file_gains_one_table_and_keeps_its_journal_mode(world):
    shared = world.root / "theirs.db"
    sql(shared, "CREATE TABLE theirs AS SELECT 1 AS id")
    PC(world, "PC-A", f"sqlite:{shared}").start()
    tables = {name for (name,) in sql(shared, "SELECT name FROM sqlite_master WHERE type = 'table'")}
    assert tables == {"theirs", "bridge_session_lock", "bridge_torch", "sqlite_sequence"}
    assert sql(shared, "PRAGMA journal_mode") == [("delete",)]


class SleepyClock(Clock):
    """A laptop's: the wall clock jumps over a sleep, and the monotonic one does not."""

    slept = 0

    def now(self):
        return time.time() + self.slept


def test_after_a_long_sleep_the_torch_is_unsure_until_it_is_confirmed(world):
    engine = Engine(load_settings(), clock := SleepyClock())
    lock = InstanceLock(str(world.temp / "lock"))
    daemon = Daemon(engine, choose_store(engine.settings, clock), lock, TriggerQueue(), standby=False)
    while daemon.step():
        pass
    clock.slept = 3600
    while daemon.step():
        pass
    lock.release()
    silence_log()
    assert world.steps("daemon")[2:] == [("woke", "unsure"), ("looked", "torch_held")]
