"""Reading a large log, beside the same on one that is a tenth of its size."""

import statistics

from tests.benchmarks.logs import fill
from tests.benchmarks.measuring import seconds_and_megabytes, timed
from tests.world import BACH


def log(world):
    sizes, homes = (100_000, 1_000_000), []
    for events in sizes:
        homes.append(home := world.root / str(events))
        fill(world, events, 10, home)

    def medians(rounds, *words):
        times = [[timed(world, [*BACH, *words], BACH_HOME=home) for home in homes] for _ in range(rounds)]
        return list(map(statistics.median, zip(*times, strict=True)))

    small, large = medians(3, "replay")
    _, peak = seconds_and_megabytes(world, "replay", BACH_HOME=homes[1])
    results = [f"replay {sizes[1] / large:.0f} events a second, {large / small:.1f}x the time for a tenth, {peak} MB"]
    for words in (["status"], ["why", "file7"], ["why", "agent1"]):
        small, large = medians(11, *words)
        results.append(f"{' '.join(words)} {large * 1000:.0f} ms, {large / small:.2f}x")
    return "; ".join(results)
