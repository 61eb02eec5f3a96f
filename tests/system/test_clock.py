"""The PC's waking time, which Windows reads from a counter of its own."""

import sys
import time

import pytest

from runtime.system.clock import Clock

pytestmark = pytest.mark.core


def test_the_waking_time_is_the_same_for_every_process(world):
    script = "from runtime.system.clock import Clock; print(Clock().awake())"
    before = Clock().awake()
    in_another_process = float(world.run([sys.executable, "-c", script]).expect(0).out)
    assert before < in_another_process <= Clock().awake()


def test_the_waking_time_counts_seconds():
    tick = 0.05  # Windows moves both clocks about 64 times a second
    began, before = time.monotonic(), Clock().awake()
    time.sleep(0.3)
    passed = Clock().awake() - before
    assert 0.3 - tick <= passed <= time.monotonic() - began + tick
