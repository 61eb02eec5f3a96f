import pytest

from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from runtime.views import services
from tests.daemon.pcs import PC
from tests.world import backdate, posix


@posix  # Windows deletes no open file
@pytest.mark.slow
def test_a_daemon_whose_database_was_deleted_is_still_shown_and_a_killed_one_is_not(world):
    pc = PC(world, "PC-A")
    daemon = pc.start()
    for file in world.database.parent.glob("bach.db*"):
        file.unlink()
    out = pc.bach("status").out
    assert (f"A daemon is running (PID {daemon.pid})" in out, "No daemon" in out) == (True, False)
    backdate(pc.temp / "bach_bridge.lock", 3600)  # as if an earlier process with this PID had left it
    assert "No daemon" in pc.bach("status").out
    backdate(pc.temp / "bach_bridge.lock", 0)
    daemon.kill()
    daemon.wait()
    assert "No daemon" in pc.bach("status").out


def test_the_torch_store_is_opened_once(monkeypatch):
    opened, store_named = [], services.store_named
    monkeypatch.setattr(services, "store_named", lambda *given: opened.append(given) or store_named(*given))
    assert services.daemon_status(Engine(load_settings())).torch.state == "free"
    assert len(opened) == 1
