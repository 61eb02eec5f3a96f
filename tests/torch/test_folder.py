import json
import shutil
import time
from contextlib import suppress

import pytest

from runtime.config.settings import load_settings
from runtime.system.clock import Clock
from runtime.torch.choice import choose_store
from runtime.torch.store import Claimant, ClaimPending, StoreUnreachable
from tests.daemon.pcs import PC
from tests.world import until

A, B = Claimant("PC-A", "run-a"), Claimant("PC-B", "run-b")


class Skewed(Clock):
    def __init__(self, by):
        self.by = by

    def now(self):
        return time.time() + self.by


@pytest.fixture
def folder(world):
    return world.root / "shared"


def store(folder, home, skew=0):
    return choose_store(load_settings(torch=f"folder:{folder}")._replace(home=str(folder.parent / home)), Skewed(skew))


@pytest.mark.parametrize(("first", "second"), [(3600, 0), (0, 3600)])
def test_a_claim_made_after_seeing_another_wins_whichever_clock_is_an_hour_ahead(folder, first, second):
    a, b = store(folder, "a", first), store(folder, "b", second)
    for _ in range(2):
        for side, claimant in ((a, A), (b, B)):
            side.seize(claimant, force=True)
            assert a.read().run == b.read().run == claimant.run


def test_a_later_claim_wins_over_several_that_it_could_not_see(world, folder):
    a, b = store(folder, "a"), store(world.root / "apart", "b", skew=1)
    for _ in range(3):
        a.seize(A, force=True)
    b.seize(B, force=True)
    shutil.copytree(world.root / "apart", folder, dirs_exist_ok=True)
    assert a.read().is_claim_of(B)


DAMAGE = {
    "half written": lambda file, old: file.write_bytes(file.read_bytes()[:60]),
    "empty": lambda file, old: file.write_bytes(b""),
    "zeroes": lambda file, old: file.write_bytes(bytes(200)),
    "missing": lambda file, old: file.unlink(),
    "out of date": lambda file, old: file.write_bytes(old),
    "another shape": lambda file, old: file.write_text(json.dumps(json.loads(old) | {"epoch": "9" * 14})),
    "a list": lambda file, old: file.write_text("[]"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_claim_file_changes_nothing_for_anyone_even_after_a_restart(folder, damage):
    holder = store(folder, "a")
    holder.seize(earlier := Claimant("PC-A", "earlier"), force=True)
    holder.release(earlier)
    (file,) = folder.iterdir()
    released = file.read_bytes()
    holder.seize(A, force=True)
    (watcher := store(folder, "b")).read()
    damage(file, released)
    assert all(each.read().is_claim_of(A) for each in (holder, watcher, store(folder, "b")))
    holder.renew(A)
    assert store(folder, "newcomer").read().is_claim_of(A)


def test_a_claim_file_that_a_windows_editor_saved_still_counts(folder):
    store(folder, "a").seize(A, force=True)
    (file,) = folder.iterdir()
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert store(folder, "b").read().is_claim_of(A)


def test_a_folder_that_has_gone_is_unreachable_and_is_not_made_anew(folder):
    (holder := store(folder, "a")).seize(A, force=True)
    shutil.rmtree(folder)
    for operation in (holder.read, lambda: holder.renew(A), lambda: store(folder, "a").seize(A, force=True)):
        with pytest.raises(StoreUnreachable):
            operation()
    assert not folder.exists()


def test_a_home_that_was_copied_to_another_pc_writes_another_file(world, folder):
    store(folder, "a").seize(A, force=True)
    choose_store(
        load_settings(torch=f"folder:{folder}")._replace(home=str(world.root / "a"), pc_name="twin"), Clock()
    ).seize(B, force=True)
    assert len(list(folder.iterdir())) == 2


def test_a_conflict_copy_is_no_rival_and_is_reported_and_kept(world, folder):
    pc = PC(world, "PC-A", f"folder:{folder}", heartbeat_seconds=0.1)
    daemon = pc.start()
    (file,) = folder.glob("claim-*")
    rival = json.loads(file.read_text()) | {"epoch": 2**50, "run": "another", "pc": "PC-B"}
    marks = (".sync-conflict-20300101-120000-ABCDEFG", " (PC-B's conflicted copy 2030-01-01)", "-PC-B", " 2")
    copies = [file.with_name(f"{file.stem}{mark}.json") for mark in marks]
    for copy in copies:
        copy.write_text(json.dumps(rival))
    until(lambda: all(copy.name in pc.log for copy in copies))
    time.sleep(0.6)
    assert pc.log.count("conflict copy") == pc.bach("torch", "status").err.count("conflict copy") == 4
    assert daemon.poll() is None
    assert all(copy.exists() for copy in copies)


@pytest.mark.slow
def test_a_standby_does_not_believe_the_date_of_a_holder_whose_clock_is_behind(world, folder):
    store(folder, "a", skew=-3600).seize(A, force=True)
    pc = PC(world, "PC-B", f"folder:{folder}")
    pc.start("--standby", reaching="standby")
    time.sleep(1)
    assert pc.runs() == [["starting", "standby"]]


def claim_apart(world, name, force=False, release=False, copy_of=None):
    """Makes a claim in a copy of the folder that the sync does not reach, and returns that copy."""
    apart = world.root / f"apart-{name}"
    shutil.copytree(copy_of, apart) if copy_of else apart.mkdir()
    side = store(apart, name)
    with suppress(ClaimPending):
        side.seize(B, force=force, seen=side.read())
    if release:
        side.release(B)
    return apart


def deliver(apart, folder):
    for file in apart.iterdir():
        if not (folder / file.name).exists():
            shutil.copy(file, folder)


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.slow
def test_a_standby_that_learns_late_of_an_earlier_claim_stands_by_again(world, folder, force):
    earlier = claim_apart(world, "b", force)
    pc = PC(world, "PC-A", f"folder:{folder}", torch_expiry_seconds=4, heartbeat_seconds=1)
    daemon = pc.start("--standby")
    deliver(earlier, folder)
    until(lambda: "Outranked by a claim of PC-B" in pc.log)
    assert pc.runs()[0][:5] == ["starting", "standby", "claiming", "torch_held", "standby"]
    assert daemon.poll() is None


@pytest.mark.slow
def test_a_standby_that_starts_behind_the_sync_does_not_unseat_an_earlier_standby(world, folder):
    with suppress(ClaimPending):
        (holder := store(folder, "a")).seize(A, force=False)
    time.sleep(0.02)
    deliver(claim_apart(world, "b"), folder)
    assert holder.read().is_claim_of(A)


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.slow
def test_a_holder_takes_back_what_an_offline_standby_took_and_released_but_not_what_a_person_did(world, folder, force):
    pc = PC(world, "PC-A", f"folder:{folder}", torch_expiry_seconds=4, heartbeat_seconds=1)
    daemon = pc.start()
    deliver(claim_apart(world, "b", force, release=True, copy_of=folder), folder)
    if force:
        assert daemon.wait(timeout=30) == 2
    else:
        until(lambda: pc.runs()[0][2:] == ["torch_held", "standby", "claiming", "torch_held"])
