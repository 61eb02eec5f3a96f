import json
import subprocess
import sys

import pytest

from tests.soak import judge
from tests.world import needs_linux, sql

pytestmark = pytest.mark.by_chance


def soak(world, kind, seed, operations, kills):
    namespace = ["unshare", "-rm"]
    needs_linux(sys.platform == "linux" and not subprocess.run([*namespace, "true"]).returncode, "mount namespaces")
    process = world.spawn([*namespace, sys.executable, "-m", "tests.soak", world.root, kind, seed, operations, kills])
    out, err = process.communicate()
    assert process.returncode == 0, err
    print(out[:2000])
    return json.loads(out)


@pytest.mark.timeout(3600)
@pytest.mark.slow
def test_nothing_overlaps_and_nothing_is_lost(world, long):
    assert soak(world, "bach", 9, *((10_000, 500) if long else (300, 20)))["findings"] == []


@pytest.mark.slow
def test_the_judge_condemns_the_lock_that_lists_first_and_creates_second(world):
    assert any("two holders" in finding for finding in soak(world, "naive", 9, 2000, 0)["findings"])


def test_the_judge_notices_each_kind_of_loss(world):
    for name, text in {"a": "1", "lines": "kept\n"}.items():
        world.file(name, text)
    sql(database := world.root / "plain.db", "CREATE TABLE messages AS SELECT 'kept' AS body")
    lines = ["counted a 1", "appended kept", "sent kept", "counted a 2", "appended gone", "sent gone"]
    entries = [["7", *line.split()] for line in lines]
    assert list(judge.losses(entries[:3], world.project, database)) == []
    assert len(list(judge.losses(entries, world.project, database))) == 3
    assert len(list(judge.overlaps([["1", "works", "2"], ["2", "works", "1"]]))) == 1
