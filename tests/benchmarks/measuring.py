"""Times calls and processes, and words a result beside its peer."""

import sys
import time

from tests.world import BACH

# A process begins with the peak memory of the one that started it, so a small one does that.
_STARTER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def seconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def timed(world, line, stdin="", **env):
    """The seconds that a process takes, which must succeed."""
    return seconds(lambda: world.run(line, stdin, **env).expect(0))


def seconds_and_megabytes(world, *words, **env):
    """The time and the peak memory of a bach command."""
    took, peak = world.run([sys.executable, "-c", _STARTER, *BACH, *words], **env).expect(0).out.split()
    return float(took), round(int(peak) / 10**6)


def beside(ours, theirs, peer):
    return f"{ours * 1000:.2f} ms, {ours / theirs:.2f}x {peer} ({theirs * 1000:.2f} ms)"
