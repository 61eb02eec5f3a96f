import json
import time
from contextlib import nullcontext, suppress

import pytest

from tests.daemon.pcs import PC
from tests.torch.syncthing import SyncedFolders
from tests.world import until

pytestmark = pytest.mark.slow


def has_claim_of(folder, run):
    with suppress(FileNotFoundError):  # Syncthing removes a file before it puts the new one there
        return any(json.loads(file.read_text())["run"] == run for file in folder.glob("claim-*.json"))
    return False


def test_take_overs_through_syncthing_with_pauses_leave_one_holder_and_no_conflict_copy(world):
    pair = SyncedFolders(world)
    pcs = [
        PC(world, f"PC-{side}", f"folder:{folder}", heartbeat_seconds=0.5) for side, folder in enumerate(pair.folders)
    ]
    holder = pcs[0].start()
    for turn in range(1, 5):
        new, old = turn % 2, 1 - turn % 2
        with pair.paused() if turn > 1 else nullcontext():
            if turn == 4:  # the old holder claims again first, unseen; the later claim must still win
                pcs[old].ask("--stop")
                holder = pcs[old].start()
            taker = pcs[new].start()
            run = pcs[new].ask("--status", "--json").json["run"]
            time.sleep(2 * (turn > 1))
        until(lambda: has_claim_of(pair.folders[old], run), seconds=90)  # noqa: B023
        assert holder.wait(timeout=2) == 2
        assert taker.poll() is None
        holder = taker

    standby = pcs[1].start("--standby", reaching="standby")
    pcs[0].ask("--stop")
    until(lambda: pcs[1].runs()[-1][-1] == "torch_held", seconds=90)
    assert standby.poll() is None
    assert [len(list(folder.glob("claim-*"))) for folder in pair.folders] == [2, 2]
    assert "WARNING" not in "".join(line for pc in pcs for line in pc.log.splitlines() if "TORCH LOST" not in line)
