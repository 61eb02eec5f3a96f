import statistics
import time

from tests.benchmarks.logs import fill
from tests.browser import chromium
from tests.world import BACH

_MEASURED = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(f"{time.perf_counter() - started:.1f} s, {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MiB")
"""
_PAINTED = "return new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def timeline(world):
    """Writing from logs of 100,000 and 1,000,000 events; then opening those 50,000, beside a page without any."""

    def written(*words):
        return world.run([BACH[0], "-c", _MEASURED, *BACH, "timeline", *words]).expect(0).out.strip()

    written("-o", "empty.html")
    fill(world, 100_000, 10)
    small = written()
    fill(world, 900_000, 10)
    large = written()
    sparse, none = (written(flag, "-o", "other.html") for flag in ("--machine=partner", "--partner=nobody"))
    page = world.project / "timeline.html"
    with chromium(world.temp) as browser:

        def opened(path):
            browser.open(path)
            return browser.run(_PAINTED) / 1000

        floor, full = (
            statistics.median(opened(path) for _ in range(5)) for path in (world.project / "empty.html", page)
        )
        started = time.perf_counter()
        for _ in range(20):
            browser.run(f"step(-1); {_PAINTED}")
        step = (time.perf_counter() - started) / 20
    return (
        f"written in {small} at 100,000 events and {large} at 1,000,000 "
        f"(a sparse machine: {sparse}; a partner without events: {none}); "
        f"{page.stat().st_size / 2**20:.0f} MiB open in {full:.2f} s (empty: {floor:.2f} s); "
        f"a step {step * 1000:.0f} ms"
    )
