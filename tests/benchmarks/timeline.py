import os
import statistics
import time
from contextlib import chdir
from unittest.mock import patch

import psutil

from runtime.api import Partner
from runtime.config.settings import settings_of
from tests.benchmarks.logs import fill
from tests.benchmarks.measuring import seconds_and_megabytes
from tests.browser import chromium
from tests.views.timeline.day import tell_of_a_busy_evening
from tests.views.timeline.served import Served
from tests.world import until

_PAINTED = "return new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
_SHOWN = """return new Promise((done) => {
    const isShown = () => byId("detail-body").textContent.includes(arguments[0]);
    const look = () => (isShown() ? setTimeout(done) : requestAnimationFrame(look));
    look();
})"""
CYCLES = 16_660
"""Of a lock and a change each, which makes just under 50,000 events."""


def _written(world, *words):
    took, peak = seconds_and_megabytes(world, "timeline", *words)
    return f"{took:.1f} s, {peak} MB"


def timeline(world):
    """Writing from logs of 100,000 and 1,000,000 events."""
    fill(world, 100_000, 10)
    small = _written(world)
    fill(world, 900_000, 10)
    large = _written(world)
    sparse, none = (_written(world, flag) for flag in ("--machine=partner", "--partner=nobody"))
    return (
        f"written in {small} at 100,000 events and {large} at 1,000,000 "
        f"(a sparse machine: {sparse}; a partner without events: {none})"
    )


def timeline_page(world):
    """Opening 50,000 events with a change for every third, with and without diffs, beside a page without any."""
    _written(world, "-o", "empty.html")
    tell_of_a_busy_evening(settings_of(world.env(), ""), CYCLES)
    plain, with_diffs = _written(world, "-o", "plain.html"), _written(world, "--diffs", "-o", "diffs.html")
    with chromium(world.temp) as browser:

        def opened(name):
            page = world.project / f"{name}.html"
            seconds = []
            for _ in range(5):
                browser.open(page)
                seconds.append(browser.run(_PAINTED) / 1000)
            return f"{name} ({page.stat().st_size / 2**20:.0f} MiB) in {statistics.median(seconds):.2f} s"

        def timed(script):
            started = time.perf_counter()
            for _ in range(10):
                browser.run(f"{script}; {_PAINTED}")
            return f"{(time.perf_counter() - started) * 100:.0f} ms"

        pages = ", ".join(map(opened, ("empty", "plain", "diffs")))
        step, picking = timed("step(-1)"), timed("pick({ file: model.files[3] })")
    return f"written in {plain}, with diffs in {with_diffs}; opened: {pages}; a step {step}, picking a file {picking}"


def timeline_live(world):
    """From the end of a write until the live page has painted it, on an empty log and on one of 50,000 events."""
    in_the_world = patch.dict(os.environ, world.env(), clear=True)
    with in_the_world, chdir(world.project), chromium(world.temp) as browser, Partner("writer") as me:

        def until_shown(name):
            me.write(name, "text")
            started = time.perf_counter()
            browser.run(_SHOWN, f"writer created {name}")
            return time.perf_counter() - started

        def followed(served, prefix):
            browser.open(served.url)
            until(lambda: browser.texts("#agents .agent"))
            opened = browser.run(_PAINTED) / 1000
            until(lambda: not browser.run("return connection.needsAll"))
            whole = browser.run(_PAINTED) / 1000
            seconds = []
            for number in range(20):
                time.sleep(0.3 + number / 80)  # at every phase of the page's asking
                seconds.append(until_shown(f"{prefix}{number}.txt"))
            server = psutil.Process(served.process.pid)
            server.cpu_percent()
            time.sleep(5)
            return (
                f"open in {opened:.2f} s, whole in {whole:.2f} s, a change in {statistics.median(seconds):.2f} s "
                f"(at most {max(seconds):.2f} s), idle at {server.cpu_percent():.0f} % of a core"
            )

        served = Served(world)
        small = followed(served, "small")
        browser.driver.get("about:blank")
        tell_of_a_busy_evening(settings_of(world.env(), ""), CYCLES)
        large = followed(served, "large")
        served.kill()
        Served(world)
        recovered = until_shown("after.txt")
    return f"empty log: {small}; 50,000 events: {large}; after a restart {recovered:.2f} s"
