"""The soak's clock does to a process what a real step would."""

import sys

from tests.world import linux

SCRIPT = """
import os, time
from tests.soak import clock
open("steps", "w").close()
clock.install("steps")
clock.install("steps")
open("old", "w").close()
old, wall, monotonic = os.stat("old").st_mtime_ns, time.time(), time.monotonic()
clock.step("steps", 7200)
clock.step("steps", -3600)
time.sleep(0.05)
open("new", "w").close()
passed = time.time() - wall, os.lstat("new").st_ctime - wall, time.monotonic() - monotonic
print(*(round(seconds / 3600) for seconds in passed), os.stat("old").st_mtime_ns == old)
"""


@linux
def test_a_step_moves_the_time_and_new_files_but_neither_old_files_nor_the_monotonic_clock(world):
    assert world.run([sys.executable, "-c", SCRIPT]).expect(0).out == "1 1 0 True\n"
