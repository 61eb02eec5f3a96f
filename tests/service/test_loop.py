"""What the loop of the daemon and the tray does with a trigger that its state has no edge for."""

import pytest
from loguru import logger

from runtime.config.settings import load_settings
from runtime.daemon.driver import Daemon
from runtime.eventlog.engine import Engine
from runtime.service.instance_lock import InstanceLock
from runtime.service.log import silence_log
from runtime.service.requests import ServiceRequest
from runtime.service.trigger_queue import TriggerQueue
from runtime.torch.choice import choose_store
from statemachines import daemon, tray
from statemachines.core import IllegalTrigger
from tray.supervisor import Supervisor


@pytest.fixture
def holder(world):
    """A daemon that holds the torch, and its queue."""
    engine, triggers = Engine(load_settings()), TriggerQueue()
    lock = InstanceLock(str(world.temp / "lock"))
    loop = Daemon(engine, choose_store(engine.settings, engine.clock), lock, triggers, standby=False)
    while loop.step():
        pass
    assert (loop.journal.state.name, engine.actor) == ("torch_held", None)
    yield loop, triggers
    lock.release()
    silence_log()


def test_a_trigger_that_the_table_does_not_expect_raises(holder):
    loop, _ = holder
    with pytest.raises(IllegalTrigger, match="no trigger wound_down in state torch_held"):
        loop.fire(daemon.Trigger.WOUND_DOWN, {})


def test_a_wake_up_ends_the_pause_and_is_no_trigger():
    triggers = TriggerQueue()
    triggers.wake()
    triggers.put(daemon.Trigger.STOP_ASKED, by="SIGINT")
    assert [triggers.wait(3600), triggers.wait(0), triggers.wait(0)] == [None, ("stop_asked", {"by": "SIGINT"}), None]


@pytest.mark.parametrize("by", ["SIGINT", "--stop"])
def test_a_second_request_to_stop_is_logged_and_the_daemon_still_exits_0(world, holder, by):
    loop, triggers = holder
    triggers.put(daemon.Trigger.STOP_ASKED, by="SIGTERM")
    loop.step(triggers.wait(0))
    if by == "--stop":
        loop.requests.make(ServiceRequest.STOP)
    else:
        triggers.put(daemon.Trigger.STOP_ASKED, by=by)
    loop.step(triggers.wait(0))
    assert world.steps("daemon")[2:] == [("stop_asked", "stopping"), ("wound_down", "exit0")]
    log = (world.home / "data" / "logs" / "claude_bridge.log").read_text()
    assert log.count("Ignored") == 1
    assert f"[INFO] Ignored stop_asked by {by}: the daemon is in state stopping" in log


def test_a_stale_click_is_logged_and_changes_nothing(world, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(world.temp))
    triggers, lines = TriggerQueue(), []
    supervisor = Supervisor(Engine(load_settings()), triggers, standby=True, headless=True)
    for trigger, facts in [
        (tray.Trigger.LOCK_TAKEN, {"standby": True}),
        (tray.Trigger.DAEMON_STARTED, {}),
        (tray.Trigger.DAEMON_EXITED, {"code": 0, "last_triggers": []}),
    ]:
        supervisor.journal.fire(trigger, facts)
    sink = logger.add(lines.append, format="{message}")
    triggers.put(tray.Trigger.PAUSE_ASKED, by="menu")
    assert not supervisor.step(triggers.wait(0))
    logger.remove(sink)
    assert lines == ["Ignored pause_asked by menu: the tray is in state paused\n"]
