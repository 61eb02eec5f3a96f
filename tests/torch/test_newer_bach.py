"""Sharing the torch with a BACH that keeps it in `fackel_state`."""

import time

import pytest

from runtime.system.clock import Clock
from runtime.torch.sqlite import SqliteStore
from runtime.torch.store import Claimant
from tests.daemon.pcs import PC
from tests.torch.newer_bach import COLUMNS, NewerBach
from tests.world import ago, sql, until

A = Claimant("PC-A", "run-a")


@pytest.fixture
def shared(world):
    return world.root / "theirs.db"


def opened(database):
    return SqliteStore("sqlite", str(database), Clock())


def test_a_standby_waits_for_bach_and_follows_its_release(world, shared):
    (bach := NewerBach(shared)).take()
    pc = PC(world, "PC-A", f"sqlite:{shared}", heartbeat_seconds=0.1)
    pc.start("--standby", reaching="standby")
    status = pc.bach("torch", "status", "--json").json
    assert (status["state"], status["holder"], status["run"]) == ("held", "BACH-PC", None)
    time.sleep(0.3)
    assert pc.runs() == [["starting", "standby"]]
    bach.release()
    pc.until("torch_held")
    assert bach.holder() == "PC-A"
    assert "does not notice" not in pc.log


def test_doctor_names_the_holder_and_warns_while_that_is_bach(world):
    def finding():
        (line,) = [line for line in world.bach("doctor").out.splitlines() if "the store is" in line]
        return line.split()[0], line.partition("; ")[2]

    world.bach("--startup")
    (bach := NewerBach(world.database)).take(seconds_ago=400)
    assert finding() == ("ok", "")
    bach.take()
    verdict, holder = finding()
    assert (verdict, holder.partition(",")[0]) == ("warning", "held by BACH on BACH-PC")
    opened(world.database).seize(A, force=True)
    assert finding() == ("ok", "held by PC-A")


def test_a_start_by_force_takes_the_torch_and_warns_that_bach_works_on(world, shared):
    (bach := NewerBach(shared)).take()
    pc = PC(world, "PC-A", f"sqlite:{shared}")
    pc.start()
    assert bach.holder() == "PC-A"
    assert "BACH on BACH-PC does not notice a take-over" in pc.log


def test_the_holder_enters_a_table_that_appears_later_and_exits_2_when_bach_takes_over(world):
    pc = PC(world, "PC-A")
    daemon = pc.start()
    bach = NewerBach(world.database)
    until(lambda: bach.holder() == "PC-A", seconds=30)  # the next heartbeat is due after 60
    bach.take()
    rows = bach.rows()
    assert daemon.wait(timeout=30) == 2
    assert "TORCH LOST: BACH-PC took the torch" in pc.log
    assert bach.rows() == rows


@pytest.mark.parametrize("pc", ["PC-A", "BACH-PC"])
@pytest.mark.parametrize("columns", [COLUMNS, COLUMNS.replace("user_id, ", "")], ids=["all", "no user_id"])
def test_bach_is_refused_until_the_holder_releases_also_on_the_same_pc(shared, pc, columns):
    bach, store = NewerBach(shared, pc, columns), opened(shared)
    store.seize(A, force=True)
    assert not bach.ask()
    sql(shared, "UPDATE fackel_state SET heartbeat_at = ?", ago(400))
    assert store.renew(A).pc == "PC-A"
    assert not bach.ask()
    assert store.release(A)
    assert bach.ask()
    assert (store.read().pc, store.read().active) == (pc, True)


def test_one_heartbeat_shows_the_holder_to_a_bach_that_came_later_on_the_same_pc(shared):
    store = opened(shared)
    store.seize(A, force=True)
    assert not store.read().needs_beat
    bach = NewerBach(shared, "PC-A")
    assert store.read().needs_beat
    record = store.renew(A)
    assert (record.is_claim_of(A), record.needs_beat) == (True, False)
    assert not bach.ask()


@pytest.mark.parametrize("table", ["before the claim", "after the claim"])
@pytest.mark.parametrize("clock_behind", [0, 7200])
def test_a_holder_that_bach_has_replaced_can_neither_beat_nor_release(shared, table, clock_behind):
    if table == "before the claim":
        NewerBach(shared)
    store = opened(shared)
    store.seize(A, force=True)
    (bach := NewerBach(shared)).take(clock_behind)
    rows = bach.rows()
    assert store.renew(A).pc == "BACH-PC"
    assert not store.release(A)
    assert bach.rows() == rows


def test_the_torch_is_free_once_bach_releases_what_it_took_from_us(shared):
    bach = NewerBach(shared)
    opened(shared).seize(A, force=True)
    bach.take(seconds_ago=10)
    bach.release()
    assert not opened(shared).read().active


def test_a_claim_without_force_fails_if_bach_has_beaten_since_the_look(shared):
    bach, store = NewerBach(shared), opened(shared)
    bach.take(seconds_ago=400)
    seen = store.read()
    assert round(seen.age, -2) == 400
    bach.take()
    assert store.seize(A, force=False, seen=seen) is None
    assert bach.holder() == "BACH-PC"


@pytest.mark.parametrize(
    ("older_age", "older_active", "newer_age", "newer_active", "holder"),
    [
        (10, 1, 50, 1, "BACH-PC"),
        (10, 1, 50, 0, "OLD-PC"),
        (10, 1, 900, 1, "OLD-PC"),
        (10, 0, 900, 1, "BACH-PC"),
        (900, 1, 50, 0, None),
    ],
)
def test_a_leftover_in_one_table_hides_no_holder_in_the_other(
    shared, older_age, older_active, newer_age, newer_active, holder
):
    opened(shared).seize(A, force=True)
    older_claim = "UPDATE bridge_session_lock SET pc_name = 'OLD-PC', heartbeat_at = ?, is_active = ?"
    sql(shared, older_claim, ago(older_age), older_active)
    NewerBach(shared).take(newer_age)
    sql(shared, "UPDATE fackel_state SET is_active = ?", newer_active)
    record = opened(shared).read()
    assert (record.pc if record.active else None) == holder


def test_a_claim_without_a_readable_heartbeat_is_over(shared):
    NewerBach(shared).take()
    sql(shared, "UPDATE fackel_state SET heartbeat_at = NULL")
    assert not opened(shared).read().active


def test_a_claim_cancels_a_pending_handover_and_changes_no_other_row_or_definition(shared):
    (bach := NewerBach(shared)).take()
    sql(shared, "UPDATE fackel_state SET handover_state = 'requested', handover_payload = '{}'")
    sql(shared, "INSERT INTO fackel_state (session_type, system_id, is_active) VALUES ('personal_assistant', 'x', 1)")
    definition = "SELECT sql FROM sqlite_master WHERE tbl_name = 'fackel_state'"
    before = bach.rows()[1], sql(shared, definition)
    store = opened(shared)
    store.seize(A, force=True)
    store.renew(A)
    store.release(A)
    assert sql(shared, "SELECT handover_state, handover_payload FROM fackel_state WHERE id = 1") == [("idle", None)]
    assert (bach.rows()[1], sql(shared, definition)) == before
