"""Real daemons on each kind of store."""

import itertools
import time
from types import SimpleNamespace

import pytest

from runtime.torch.silence import Silence
from runtime.torch.store import Record
from tests.daemon.pcs import PC, locked
from tests.world import freeze, thaw, until

pytestmark = pytest.mark.slow

QUICK = {"heartbeat_seconds": 0.2, "torch_expiry_seconds": 3}


@pytest.mark.core
def test_the_later_start_wins_also_between_pcs_of_one_name(world, setting):
    a, b = (PC(world, name, setting) for name in ("PC-A", "PC-B"))
    earlier = a.start()
    later = b.launch(BACH_PC_NAME="PC-A")
    assert earlier.wait(timeout=30) == 2
    assert a.runs() == [["starting", "locked", "torch_held", "torch_lost", "exit2"]]
    assert a.bach("torch", "status", "--json").json["holder"] == "PC-A"
    assert later.poll() is None


@pytest.mark.parametrize("end", ["release", "expiry"])
def test_of_several_standbys_exactly_one_takes_over(world, setting, end):
    first = PC(world, "PC-A", setting, **QUICK)
    holder = first.start()
    standbys = [PC(world, f"PC-{n}", setting, **QUICK) for n in range(3)]
    daemons = [pc.start("--standby", reaching="standby") for pc in standbys]
    if end == "release":
        first.ask("--stop")
    else:
        holder.kill()
    until(lambda: sorted(pc.runs()[0][-1] for pc in standbys) == ["standby", "standby", "torch_held"])
    time.sleep(1.5)
    assert sum(pc.runs()[0].count("torch_held") for pc in standbys) == 1
    assert [daemon.poll() for daemon in daemons] == [None] * 3


def test_a_frozen_holder_blocks_no_take_over_and_wakes_to_exit_2(world, setting):
    a, b = (PC(world, name, setting) for name in ("PC-A", "PC-B"))
    holder = a.start()
    if setting.startswith("sqlite:"):
        with locked(setting.removeprefix("sqlite:")):  # frozen in the middle of a look, it would keep the file locked
            freeze(holder, a.database)
    else:
        freeze(holder, a.database)
    b.start()
    thaw(holder)
    assert holder.wait(timeout=30) == 2
    assert b.bach("torch", "status", "--json").json["holder"] == "PC-B"


def test_a_standby_counts_no_silence_during_an_outage_and_believes_no_age_after_one():
    clock = SimpleNamespace(monotonic=itertools.count().__next__)
    silence, record = Silence(clock, believe_age=True), Record("PC-A", "run", 1, True, "beat", age=999)
    silence.interrupt()
    assert [silence.of(record), silence.of(record)] == [0, 1]
    silence.interrupt()
    assert [silence.of(record), silence.of(record)] == [1, 2]
