"""What every store must do."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from runtime.config.settings import load_settings
from runtime.system.clock import Clock
from runtime.torch.choice import choose_store
from runtime.torch.store import Claimant, ClaimPending, StoreUnreachable
from tests.world import until

A, B = Claimant("PC", "run-a"), Claimant("PC", "run-b")


@pytest.fixture
def store(world, setting):
    """Opens the store as another installation each time."""
    with ExitStack() as opened:
        homes = (str(world.root / f"home{number}") for number in range(99))
        settings = load_settings(torch=setting)._replace(torch_expiry_seconds=1)
        yield lambda: opened.enter_context(closing(choose_store(settings._replace(home=next(homes)), Clock())))


def claim(store, claimant, seen):
    def settled():
        try:
            return [store.seize(claimant, force=False, seen=seen)]
        except (ClaimPending, StoreUnreachable):
            return None

    return until(settled)[0]


def test_a_new_store_has_no_record(store):
    assert store().read() is None


def test_the_last_to_force_holds_the_torch_even_under_the_same_pc_name(store):
    a, b = store(), store()
    first, second = a.seize(A, force=True), b.seize(B, force=True)
    assert (first.previous, second.previous.run) == (None, A.run)
    assert second.epoch > first.epoch
    record = a.read()
    assert (record.pc, record.run, record.epoch, record.active) == ("PC", B.run, second.epoch, True)
    assert record.age < 10


def test_a_heartbeat_changes_the_beat_and_not_the_epoch(store):
    a = store()
    epoch = a.seize(A, force=True).epoch
    before = store().read()
    until(lambda: not a.renew(A).unchanged_since(before))
    assert store().read().beat != before.beat
    assert store().read().epoch == epoch


def test_a_former_holder_can_neither_beat_nor_release(store):
    a, b = store(), store()
    a.seize(A, force=True)
    b.seize(B, force=True)
    before = b.read()
    assert a.renew(A).is_claim_of(B)
    assert not a.release(A)
    assert b.read().unchanged_since(before)


def test_a_released_torch_stays_released_until_it_is_claimed(store):
    a, b = store(), store()
    epoch = a.seize(A, force=True).epoch
    assert a.release(A)
    assert not a.renew(A).active
    assert claim(b, B, b.read()).epoch == epoch + 1
    assert a.read().is_claim_of(B)


def test_a_claim_without_force_fails_if_the_record_has_changed_since_the_look(store):
    a, b = store(), store()
    assert claim(a, A, None).epoch == 1
    assert claim(b, B, None) is None
    seen = b.read()
    until(lambda: not a.renew(A).unchanged_since(seen))
    assert claim(b, B, seen) is None
    assert claim(b, B, b.read()).epoch == 2


def test_of_claims_made_together_on_one_look_exactly_one_stands(store):
    first = store()
    first.seize(A, force=True)
    first.release(A)
    stores = [store() for _ in range(6)]
    seen = first.read()
    with ThreadPoolExecutor(6) as pool:
        seizures = list(pool.map(lambda n: claim(stores[n], Claimant("PC", f"run-{n}"), seen), range(6)))
    (winner,) = [n for n, seizure in enumerate(seizures) if seizure]
    assert first.read().run == f"run-{winner}"


def test_cursors_outlast_beats_releases_and_claims_and_only_the_holder_writes_them(store):
    a, b = store(), store()
    assert a.cursors() == []
    a.seize(A, force=True)
    a.renew(A, "first " * 20_000)
    a.renew(A)
    a.release(A)
    b.seize(B, force=True)
    a.renew(A, "late")
    assert b.cursors() == ["first " * 20_000]
    b.renew(B, "second")
    assert "second" in store().cursors()


def test_names_and_cursors_stay_text(store):
    text = "Zoë's \\ %s %(run)s $$ ; --"
    a, claimant = store(), Claimant(text, "run-a")
    a.seize(claimant, force=True)
    assert a.renew(claimant, text).pc == text
    assert a.cursors() == [text]
