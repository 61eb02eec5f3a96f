"""The daemon of release 0.1, taken from this repository's history, on a store that carries mail."""

import pytest

from tests.daemon.pcs import PC
from tests.exchange.pcs import Peer
from tests.released.source import unpack_first_release
from tests.world import until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return unpack_first_release(tmp_path_factory.mktemp("release"))


@pytest.mark.parametrize("store", ["folder", "postgres"])
def test_it_hands_the_torch_over_in_both_directions_and_mail_passes_it_by(world, request, release, store):
    torch = request.getfixturevalue("postgres_url") if store == "postgres" else f"folder:{world.root / 'shared'}"
    one, other = (Peer(world, name=name, torch=torch) for name in ("PC-A", "PC-B"))
    old = PC(world, "Old", torch)
    old.env["PYTHONPATH"] = release
    first = one.start()
    other.stand_by()
    one.until_knows("PC-B")
    older = old.start()
    assert (first.wait(timeout=30), "TORCH LOST: Old took the torch" in one.log) == (2, True)
    assert not (release / "runtime" / "exchange").exists()
    assert "pc invite" not in old.bach("--help", "list").out

    one.send("gemini@PC-B", "under the old holder")
    second = one.stand_by()
    until(other.received)
    other.ask("--stop")
    second.kill()
    second.wait()
    one.start()
    assert (older.wait(timeout=30), "TORCH LOST: PC-A took the torch" in old.log) == (2, True)
    old.start("--standby", reaching="standby")
    one.ask("--stop")
    old.until("torch_held")
    assert [line for line in old.log.splitlines() if "WARNING" in line and "TORCH LOST" not in line] == []
