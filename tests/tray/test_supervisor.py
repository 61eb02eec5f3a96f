import time

import pytest

from tests.daemon.pcs import PC, TRAY
from tests.world import finish, freeze, posix, until

pytestmark = pytest.mark.slow

STARTED = ["starting", "seizing", "supervising"]
RESTART = ["backing_off", "launching", "supervising"]


@pytest.fixture
def pc(world):
    return PC(world, "PC-A")


def supervised(pc, *flags):
    tray = pc.tray("--headless", *flags)
    pc.until("torch_held")
    pc.until("supervising", "tray")
    return tray


@pytest.mark.core
@pytest.mark.quick
def test_a_killed_daemon_is_restarted_as_a_standby(pc):
    supervised(pc)
    pc.daemon().kill()
    pc.until("torch_held", runs=2)
    assert pc.runs() == [
        ["starting", "locked", "torch_held", "crashed"],
        ["starting", "standby", "claiming", "torch_held"],
    ]
    assert pc.runs("tray") == [STARTED + RESTART]


@pytest.mark.parametrize("adopted", [False, True])
@pytest.mark.core
@pytest.mark.quick
def test_after_exit_2_the_daemon_is_not_restarted_and_the_tray_exits_2(world, pc, adopted):
    by_hand = pc.start() if adopted else None
    tray = supervised(pc)
    PC(world, "PC-B").start()
    assert "PC-B took the torch" in finish(tray).expect(2).out
    assert pc.runs("tray") == [[*STARTED, "exit2"]]
    assert [run[-1] for run in pc.runs()] == ["exit2"]
    assert by_hand is None or by_hand.wait() == 2
    assert list(pc.temp.iterdir()) == []


def test_a_restart_does_not_take_the_torch_back_from_a_pc_that_took_it_meanwhile(world, pc):
    supervised(pc)
    freeze(daemon := pc.daemon(), world.database)
    other = PC(world, "PC-B").start()
    daemon.kill()
    pc.until("standby", runs=2)
    time.sleep(1.2)
    assert (pc.runs()[-1], other.poll()) == (["starting", "standby"], None)


def test_an_adopted_daemon_is_restarted_on_its_own_torch_store(world, pc):
    store = f"sqlite:{world.root / 'shared.db'}"
    PC(world, "PC-B", store).start()
    pc.start("--standby", "--torch", store, reaching="standby")
    pc.tray("--headless")
    pc.until("supervising", "tray")
    pc.daemon().kill()
    pc.until("standby", runs=2)
    assert pc.ask("--status", "--json").json["torch"]["holder"] == "PC-B"


def test_a_daemon_that_always_fails_is_tried_five_times_and_the_tray_says_why(pc):
    tray = pc.tray("--headless", "--torch", "carrier-pigeon")
    pc.until("failed", "tray")
    time.sleep(1)
    assert pc.runs("tray") == [[*STARTED, *RESTART * 4, "failed"]]
    assert "Giving up on the daemon: It failed 5 times in a row. The torch store carrier-pigeon" in pc.tray_log
    assert "carrier-pigeon" in pc.bach("tray", "--status").out
    assert tray.poll() is None


def test_the_tray_can_say_that_the_database_is_damaged(world, pc):
    world.log_is_sound = False
    world.database.parent.mkdir(parents=True)
    world.database.write_text("not a database" * 100)
    tray = pc.tray("--headless")
    until(lambda: "It is damaged" in pc.tray_log)
    assert tray.poll() is None


def test_a_daemon_that_was_stopped_stays_stopped_until_one_is_started_by_hand(pc):
    supervised(pc)
    pc.ask("--stop").expect(0)
    pc.until("paused", "tray")
    time.sleep(1.2)
    assert len(pc.runs()) == 1
    pc.start()
    pc.until("supervising", "tray")
    pc.daemon().kill()
    pc.until("torch_held", runs=3)
    assert pc.runs("tray") == [[*STARTED, "paused", "supervising", *RESTART]]


@pytest.mark.parametrize("how", ["--stop", pytest.param("SIGTERM", marks=posix)])
@pytest.mark.core
def test_quit_stops_the_daemon_and_stays_quit(world, pc, how):
    tray = supervised(pc)
    daemon = pc.daemon()
    if how == "--stop":
        pc.bach("tray", "--stop")
    else:
        tray.terminate()
    assert finish(tray).expect(0).err == ""
    assert not daemon.is_running()
    assert pc.runs("tray") == [[*STARTED, "quitting", "exit0"]]
    assert [run[-1] for run in pc.runs()] == ["exit0"]
    assert world.sql("SELECT is_active FROM bridge_session_lock") == [(0,)]
    assert list(pc.temp.iterdir()) == list((world.home / "data" / "requests").iterdir()) == []


def test_a_daemon_that_does_not_stop_is_killed(world, pc):
    tray = supervised(pc)
    freeze(daemon := pc.daemon(), world.database)
    pc.bach("tray", "--stop")
    assert "killing it" in finish(tray).expect(0).out
    assert not daemon.is_running()


@pytest.mark.core
def test_a_second_tray_exits_1(world, pc):
    first = supervised(pc)
    world.run([*TRAY, "--headless"], **pc.env).refuses("A tray is already running")
    assert (first.poll(), len(pc.runs())) == (None, 1)
    assert (pc.temp / "bach_bridge_tray.lock").exists()


@pytest.mark.parametrize("adopted", [False, True])
@pytest.mark.core
def test_the_daemon_releases_the_torch_and_exits_within_2_seconds_of_its_trays_death(world, pc, adopted):
    if adopted:
        pc.start()
    tray = supervised(pc)
    until(lambda: any(coupling.read_text() for coupling in world.home.rglob("*.tray")))
    tray.kill()
    until(lambda: pc.runs()[0][-1] == "exit0", seconds=2)
    assert world.sql("SELECT is_active FROM bridge_session_lock") == [(0,)]

    until(lambda: not (pc.temp / "bach_bridge.lock").exists())
    assert (pc.temp / "bach_bridge_tray.lock").exists()
    by_hand = pc.start()
    time.sleep(1.2)
    assert by_hand.poll() is None
    supervised(pc)
    until(lambda: [run[-1] for run in pc.runs("tray")] == ["crashed", "supervising"])


def test_a_daemon_that_ends_with_an_earlier_tray_is_restarted_by_the_next(world, pc):
    earlier = supervised(pc)
    freeze(daemon := pc.daemon(), world.database)
    earlier.kill()
    earlier.wait()
    (coupling,) = world.home.rglob("*.tray")
    dead_tray = coupling.read_text()
    pc.tray("--headless")
    until(lambda: "Adopted" in pc.tray_log)
    coupling.write_text(dead_tray)  # as if it had looked just before it was adopted
    daemon.resume()
    pc.until("torch_held", runs=2)


def test_a_tray_that_starts_by_itself_leaves_a_live_holder_alone(world, pc):
    other = PC(world, "PC-B").start()
    pc.tray("--headless", "--standby")
    pc.until("standby")
    assert other.poll() is None


def test_a_module_in_the_current_folder_is_not_taken_for_the_daemon(world, pc):
    world.file("runtime.py", "raise SystemExit(2)")
    assert supervised(pc).poll() is None
