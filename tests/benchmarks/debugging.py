"""Reading a large log, beside the same on one that is a tenth of its size."""

import statistics

from tests.benchmarks.locks import timed
from tests.benchmarks.logs import fill
from tests.world import BACH

_PEAK = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
_PEAK += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"


def log(world):
    sizes, homes = (100_000, 1_000_000), []
    for events in sizes:
        homes.append(home := world.root / str(events))
        fill(world, events, 10, home)

    def medians(rounds, *words):
        times = [[timed(world, [*BACH, *words], BACH_HOME=home) for home in homes] for _ in range(rounds)]
        return list(map(statistics.median, zip(*times, strict=True)))

    small, large = medians(3, "replay")
    peak = int(world.run([BACH[0], "-c", _PEAK, *BACH, "replay"], BACH_HOME=homes[1]).expect(0).out) / 1000
    results = [
        f"replay {sizes[1] / large:.0f} events a second, {large / small:.1f}x the time for a tenth, {peak:.0f} MB"
    ]
    for words in (["status"], ["why", "file7"], ["why", "agent1"]):
        small, large = medians(11, *words)
        results.append(f"{' '.join(words)} {large * 1000:.0f} ms, {large / small:.2f}x")
    return "; ".join(results)
