"""`python -m runtime.daemon -- COMMAND`."""

import sys
import time

import psutil
import pytest

from runtime.system.sharing import retry_while_shared
from tests.daemon.pcs import PC
from tests.torch.programs import TREE, is_gone, tree_of
from tests.world import finish, freeze, linux, posix, sql, thaw, until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "darwin", reason="macOS cannot follow a process that detaches itself"),
]
QUICK = {"heartbeat_seconds": 0.2, "torch_expiry_seconds": 4}


@pytest.fixture
def shared(world):
    return world.root / "torch.db"


@pytest.fixture
def pc(world, shared):
    return PC(world, "PC-A", f"sqlite:{shared}", **QUICK)


@pytest.mark.parametrize(("code", "expected"), [(0, 0), (1, 1), pytest.param(2, 1, marks=pytest.mark.core), (200, 1)])
@pytest.mark.quick
def test_the_programs_exit_ends_the_daemon_with_0_or_1_and_never_2(pc, shared, code, expected):
    script = f"import os; print('epoch', os.environ['BACH_TORCH_EPOCH']); raise SystemExit({code})"
    assert "epoch 1\n" in pc.ask("--", sys.executable, "-c", script).expect(expected).out
    assert sql(shared, "SELECT is_active FROM bridge_session_lock") == [(0,)]
    assert pc.runs()[0][-1] == f"exit{expected}"


def test_a_mistyped_program_does_not_unseat_the_holder(world, pc, shared):
    holder = PC(world, "PC-B", f"sqlite:{shared}").start()
    pc.ask("--", "no-such-program").refuses("no-such-program")
    assert sql(shared, "SELECT pc_name FROM bridge_session_lock") == [("PC-B",)]
    assert holder.poll() is None


@posix
@pytest.mark.parametrize("script", ["echo hi\n", "#!/bin/sh\r\necho hi\r\n", "#!/no/such/shell\n"])
def test_a_script_that_cannot_start_is_refused_before_the_torch_is_touched(world, pc, shared, script):
    world.file("bot", script).chmod(0o755)
    pc.ask("--", "./bot").refuses("#!")
    assert not shared.exists()


@posix
def test_a_program_that_signals_its_own_group_keeps_its_exit_code(pc):
    pc.ask("--", "sh", "-c", "trap '' TERM; kill 0; sleep 0.2").expect(0)


def test_a_standby_starts_its_program_only_with_the_torch(world, pc, shared):
    other = PC(world, "PC-B", f"sqlite:{shared}", **QUICK)
    other.start()
    pc.start("--standby", "--", *TREE, reaching="standby")
    time.sleep(1)
    assert list(world.project.iterdir()) == []
    other.ask("--stop")
    until(lambda: list(world.project.glob("program-2-*")))


@pytest.mark.core
@pytest.mark.parametrize(
    ("cause", "code"), [("take-over", 2), ("stop", 0), ("program killed", 1), ("daemon killed", None)]
)
def test_the_whole_process_tree_ends(world, pc, shared, cause, code):
    daemon = pc.start("--", *TREE)
    tree = tree_of(world)
    match cause:
        case "take-over":
            sql(shared, "UPDATE bridge_session_lock SET pc_name = 'PC-B'")
        case "stop":
            pc.ask("--stop")
        case "program killed":
            next(process for process in tree if process.cmdline()[-1] == "program").kill()
        case "daemon killed":
            daemon.kill()
            until(lambda: all(map(is_gone, tree)), seconds=2)
    assert daemon.wait(timeout=30) == code or code is None
    until(lambda: all(map(is_gone, tree)), seconds=0.5 if sys.platform == "win32" else 0)


@linux
@pytest.mark.parametrize("daemon_too", [False, True])
def test_the_program_ends_with_its_watchdog(world, pc, daemon_too):
    daemon = pc.start("--", "sh", "-c", "mkdir a-1-$$ b-1-$$ c-1-$$; exec sleep 120")
    tree = tree_of(world)
    (watchdog,) = psutil.Process(daemon.pid).children()
    if daemon_too:
        watchdog.suspend()
        daemon.kill()
    watchdog.kill()
    assert daemon.wait(timeout=30) == (-9 if daemon_too else 1)
    until(lambda: all(map(is_gone, tree)), seconds=1)


@posix
def test_the_program_is_asked_before_it_is_killed(world, pc):
    daemon = pc.start("--", "sh", "-c", "trap 'sleep 0.3; echo saved; exit' TERM; mkdir ready; sleep 120 & wait")
    until((world.project / "ready").exists)
    daemon.terminate()
    out = finish(daemon).expect(0).out
    assert out.index("saved") < out.index("Torch released")


@pytest.mark.parametrize("fault", ["store away", "daemon frozen"])
def test_the_program_ends_before_an_unsure_torch_could_expire_and_returns_with_it(world, pc, shared, fault):
    daemon = pc.start("--", *TREE)
    tree = tree_of(world)
    away = world.root / "away"
    if fault == "store away":
        retry_while_shared(lambda: shared.rename(away))
    else:
        freeze(daemon, shared)
    until(lambda: all(map(is_gone, tree)), seconds=QUICK["torch_expiry_seconds"] - QUICK["heartbeat_seconds"])
    assert daemon.poll() is None
    if fault == "store away":
        away.rename(shared)
    else:
        thaw(daemon)
    tree_of(world)
    assert pc.runs()[0][-1] == "torch_held"


def test_a_short_outage_does_not_end_the_program(world, pc, shared):
    pc.start("--", *TREE, BACH_TORCH_EXPIRY_SECONDS=300)
    tree = tree_of(world)
    away = retry_while_shared(lambda: shared.rename(world.root / "away"))
    pc.until("unsure")
    away.rename(shared)
    pc.until("torch_held")
    assert not any(map(is_gone, tree))
    assert pc.log.count("Starting") == 1
