import signal

import pytest

from tests.daemon.pcs import PC
from tests.world import WINDOWS, finish, posix, until

CLEAN_RUN = ["starting", "locked", "torch_held", "stopping", "exit0"]


@pytest.fixture
def pc(world):
    return PC(world, "PC-A")


@pytest.mark.core
def test_a_second_daemon_exits_1_and_the_first_keeps_its_torch(world, pc):
    first = pc.start()
    row = world.sql("SELECT * FROM bridge_session_lock")
    pc.ask().refuses("already running", "--stop")
    assert world.sql("SELECT * FROM bridge_session_lock") == row
    assert WINDOWS or (pc.temp / "bach_bridge.lock").read_text() == str(first.pid)
    assert pc.runs() == [CLEAN_RUN[:3], ["starting", "exit1"]]
    assert first.poll() is None


def test_of_daemons_started_together_exactly_one_stays(pc):
    daemons = [pc.launch() for _ in range(6)]
    until(lambda: sum(daemon.poll() is not None for daemon in daemons) == 5)
    assert sorted(str(daemon.poll()) for daemon in daemons) == ["1"] * 5 + ["None"]


@pytest.mark.parametrize("how", ["--stop"] if WINDOWS else ["--stop", "SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.core
def test_a_daemon_that_is_asked_to_stop_releases_everything(world, pc, how):
    daemon = pc.start()
    if how == "--stop":
        assert str(daemon.pid) in pc.ask("--stop").expect(0).out
    else:
        daemon.send_signal(getattr(signal, how))
    assert finish(daemon).expect(0).err == ""
    assert pc.runs() == [CLEAN_RUN]
    assert world.sql("SELECT pc_name, is_active FROM bridge_session_lock") == [("PC-A", 0)]
    assert list(pc.temp.iterdir()) == list(world.home.rglob("*.stop")) == []
    assert "Torch acquired" in pc.log
    assert "Torch released" in pc.log


@pytest.mark.parametrize("flags", [[], ["--standby"]])
@pytest.mark.core
def test_after_kill_9_the_next_start_works_and_closes_the_dead_run(pc, flags):
    killed = pc.start()
    killed.kill()
    killed.wait()
    assert not pc.ask("--status", "--json").json["running"]
    pc.start(*flags)
    assert pc.runs()[0] == ["starting", "locked", "torch_held", "crashed"]


@pytest.mark.parametrize(
    "flags",
    [["--standy"], ["--torch"], ["extra"], ["--stop", "--status"], ["--torch", "carrier-pigeon"], ["--partner"]],
)
def test_a_mistyped_flag_exits_1_and_never_2(pc, flags):
    pc.ask(*flags).refuses()
    assert list(pc.temp.iterdir()) == []


def test_an_unknown_store_is_not_repeated_with_its_password(pc):
    assert "hunter2" not in pc.ask("--torch", "mysql://me:hunter2@127.0.0.1/db").refuses("mysql").err


def test_a_store_in_a_missing_folder_exits_1(world, pc):
    pc.ask("--torch", f"sqlite:{world.root}/nowhere/torch.db").refuses("nowhere", "folder exists")
    assert pc.runs() == [["starting", "locked", "exit1"]]
    assert list(pc.temp.iterdir()) == []


@posix
def test_a_link_in_place_of_the_instance_lock_is_not_followed(world, pc):
    (pc.temp / "bach_bridge.lock").symlink_to(precious := world.file("precious", "text"))
    pc.ask().refuses("bach_bridge.lock")
    assert precious.read_text() == "text"


def test_status_and_stop_without_a_daemon_say_so_and_create_nothing(world, pc):
    assert "No daemon" in pc.ask("--status").expect(0).out
    assert "No daemon" in pc.ask("--stop").expect(0).out
    assert pc.bach("torch", "status", "--json").json["state"] == "free"
    assert not world.home.exists()


def test_status_shows_the_daemon_and_the_store_it_was_started_with(world, pc):
    store = f"sqlite:{world.root / 'torch.db'}"
    daemon = pc.start("--torch", store)
    status = pc.ask("--status", "--json").json
    assert (status["state"], status["pid"], status["torch"]["holder"]) == ("torch_held", daemon.pid, "PC-A")
    assert all(word in pc.bach("torch", "status").out for word in ("PC-A", " s ago", store))
    until(lambda: "best effort" in pc.log)


def test_a_heartbeat_is_a_timestamp_and_no_event(world, pc):
    pc.start(BACH_HEARTBEAT_SECONDS=0.05)
    beats = set()
    until(lambda: beats.update(world.sql("SELECT heartbeat_at FROM bridge_session_lock")) or len(beats) > 3)
    assert pc.runs() == [CLEAN_RUN[:3]]


@pytest.mark.core
@pytest.mark.slow
def test_the_instance_lock_never_has_two_holders(world):
    script = """
        from runtime.service.instance_lock import InstanceLock
        lock = InstanceLock(sys.argv[1])
        for _ in range(150):
            while not lock.take():
                time.sleep(0)
            os.mkdir("inside")
            time.sleep(0.0005)
            os.rmdir("inside")
            lock.release()
    """
    for process in [world.python(script, world.temp / "role.lock") for _ in range(4)]:
        finish(process).expect(0)


@pytest.mark.core
def test_a_closed_output_does_not_change_the_exit_code(world, pc):
    daemon = pc.start()
    daemon.stdout.close()
    world.sql("UPDATE bridge_session_lock SET pc_name = 'PC-B'")
    assert (daemon.wait(timeout=30), daemon.stderr.read()) == (2, "")
