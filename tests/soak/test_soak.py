import json
import sys

import pytest

from tests.world import unshared

pytestmark = [pytest.mark.by_chance, pytest.mark.slow]


def soak(world, lock, seed, operations, kills):
    namespace = unshared("--map-root-user", "--pid", "--mount-proc", "--kill-child")
    print(f"Progress and evidence are in {world.root}")
    process = world.spawn([*namespace, sys.executable, "-m", "tests.soak", world.root, lock, seed, operations, kills])
    out, err = process.communicate()
    assert process.returncode == 0, err
    print(out[:4000])
    return json.loads(out)


@pytest.mark.timeout(24 * 3600)  # a soak that is stuck ends by itself
def test_nothing_overlaps_and_nothing_is_lost(world, long):
    operations, kills = (200_000, 2000) if long else (300, 16)
    result = soak(world, "bach", 9, operations, kills)
    assert result["findings"] == []
    assert result["operations"] >= operations
    assert result["kills"] >= kills


def test_the_judge_condemns_the_lock_that_lists_first_and_creates_second(world):
    assert any("two holders" in finding for finding in soak(world, "naive", 9, 2000, 0)["findings"])
