import statistics
import time
from contextlib import ExitStack, closing

import psutil

from tests.bridge.service import connector_for
from tests.bridge.stations import SERVICES, Station, open_service
from tests.world import until

ROUNDS = 41
IDLE_SECONDS = 30


def echo(world):
    """From a Telegram message to the answer of a responder that is `cat`."""
    with closing(open_service("telegram")) as telegram:
        bare, floors, times = connector_for(telegram), [], []
        for _ in range(ROUNDS):
            started = time.perf_counter()
            bare.check()
            floors.append(time.perf_counter() - started)
        Station(world, telegram, responder={"command": ["cat"]}, options={"poll_seconds": 10}).start()
        for number in range(ROUNDS):
            time.sleep(0.3)
            started = time.perf_counter()
            telegram.say(str(number))
            with telegram.changed:
                assert telegram.changed.wait_for(lambda: str(number) in telegram.sent, 30)  # noqa: B023
            times.append(time.perf_counter() - started)
    median, floor = statistics.median(times), statistics.median(floors)
    return f"median {median * 1000:.0f} ms, {median / floor:.0f}x two bare HTTP calls ({floor * 1000:.1f} ms)"


def memory(world):
    """An idle daemon on its first start, with four connectors at their default intervals, beside one with none."""
    with ExitStack() as stack:
        services = [stack.enter_context(closing(open_service(name))) for name in SERVICES]
        stations = [
            Station(world, *services, torch=f"folder:{world.root}/a", options={"poll_seconds": None}),
            Station(world, name="PC-B", torch=f"folder:{world.root}/b"),
        ]
        full, bare = (psutil.Process(station.start().pid) for station in stations)
        until(lambda: all(service.count("poll") for service in services))
        time.sleep(3)
        before = sum(full.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        share, ours, floor = (
            (sum(full.cpu_times()[:2]) - before) / IDLE_SECONDS,
            *(p.memory_info().rss for p in (full, bare)),
        )
    return f"{ours / 1e6:.0f} MB, {ours / floor:.2f}x with none ({floor / 1e6:.0f} MB); {share:.2%} of a core"
