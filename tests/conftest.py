import os
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

from runtime.eventlog.reader import Filter
from runtime.eventlog.replay import replay_database
from tests.bridge.stations import service, services, telegram  # noqa: F401
from tests.edges import edges_below
from tests.torch.pgbouncer import pooled_url  # noqa: F401
from tests.torch.postgres import postgres_server, postgres_url  # noqa: F401
from tests.torch.stores import setting  # noqa: F401
from tests.world import WINE, World

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Under nohup or in the background these are ignored, and children would inherit that. They do not inherit a handler.
for name in ("SIGINT", "SIGHUP"):
    if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_IGN:
        signal.signal(getattr(signal, name), lambda *_: None)


def pytest_addoption(parser):
    parser.addoption("--hook-server", action="store_true", help="let hooks start their server in every test")


def pytest_xdist_auto_num_workers():
    """Many tests wait for a timer of the product, so there are more workers than cores. Wine has no time to spare."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(8, cores if WINE else cores + 1)


@pytest.fixture(autouse=True)
def world(tmp_path_factory, monkeypatch, record_property, request):
    """No test sees the real home. Whatever a test did, its log must replay to the stored state."""
    world = World(tmp_path_factory.mktemp("w"))
    for name in world.dropped:
        monkeypatch.delenv(name)
    if request.config.getoption("--hook-server"):
        world.own["BACH_HOOK_SERVER"] = "true"
    for name, value in world.own.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(world.project)
    yield world
    world.end()
    if not request.node.get_closest_marker("by_chance"):
        record_property("edges", edges_below(world.root))
    if world.log_is_sound:
        replay_database(str(world.database), Filter())
