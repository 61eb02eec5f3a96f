"""Exclusion and fairness, judged from outside by real processes."""

import signal
import threading
import time

import pytest

from runtime.api import Partner
from runtime.eventlog.reader import Filter
from runtime.eventlog.replay import replay_database
from tests.world import BACH, WINE, finish, freeze, linux, posix, sql, thaw, until

PROCESSES, ROUNDS = (3, 60) if WINE else (8, 200)  # Wine's file calls are slow

COUNT = """
    with Partner(sys.argv[1]) as me:
        print("ready")
        input()
        for _ in range(int(sys.argv[2])):
            with me.lock("counter", backup=False):
                os.mkdir("inside")  # fails if anyone else is
                value = int(Path("counter").read_text())
                time.sleep(0.001)
                Path("counter").write_text(str(value + 1))
                os.rmdir("inside")
            print(value)
"""


def longest_wait(values):
    """The most turns that others had between two of one's own."""
    return max(later - earlier - 1 for earlier, later in zip([-1, *values], values, strict=False))


@pytest.mark.parametrize("databases", [1, pytest.param(2, marks=pytest.mark.core)])
@pytest.mark.slow
def test_a_shared_counter_loses_no_update_and_no_waiter_starves(world, databases):
    """All ask for one name. So each has rivals of other names, and in another database one of its own."""
    counter = world.file("counter", "0")
    workers = [
        world.python(COUNT, "claude", ROUNDS, BACH_DB=world.root / f"{n % databases}.db") for n in range(PROCESSES)
    ]
    for worker in workers:
        assert worker.stdout.readline() == "ready\n", worker.stderr.read()
    for worker in workers:
        worker.stdin.write("\n")
        worker.stdin.flush()
    turns = [list(map(int, finish(worker).expect(0).out.split())) for worker in workers]
    assert counter.read_text() == str(PROCESSES * ROUNDS)
    assert max(map(longest_wait, turns)) < PROCESSES * ROUNDS / 4
    assert world.litter() == []
    names = []
    for database in world.root.glob("*.db"):
        replay_database(str(database), Filter())
        names += sql(database, "SELECT DISTINCT partner FROM machine_events WHERE machine = 'lock'")
    assert (len(names), names.count(("claude",))) == (PROCESSES, databases)


EDIT_AND_COUNT = """
    from runtime.config.settings import load_settings
    from runtime.workspace import edits
    from runtime.workspace.workspace import Workspace
    from tests.locks.in_process import request_of, targets
    workspace, request = Workspace.open(load_settings()), request_of(sys.argv[1])
    edit = edits.Edit(targets("src/counter"), "call", False)
    for _ in range(int(sys.argv[2])):
        edits.begin_edit(workspace, request, edit, 60, (), print)
        os.mkdir("../inside")  # fails if anyone else is
        Path("src/counter").write_text(str(int(Path("src/counter").read_text()) + 1))
        os.rmdir("../inside")
        edits.finish_edit(workspace, request, edit)
"""
LOCK_AND_CLEAN = """
    import subprocess
    with Partner(sys.argv[1]) as me:
        for _ in range(int(sys.argv[2])):
            with me.lock(sys.argv[3], backup=False):
                os.mkdir("../inside")
                value = int(Path("src/counter").read_text())
                subprocess.run(["git", "clean", "-qfdx", "-e", "*.tmp"], capture_output=True)
                Path("src/counter").write_text(str(value + 1))
                os.rmdir("../inside")
"""


@pytest.mark.slow
def test_edits_and_swept_locks_on_a_file_and_its_folder_lose_no_update_between_databases(world):
    counter = world.file("src/counter", "0")
    world.git("init", "-q")
    world.git("add", ".")
    jobs = [(EDIT_AND_COUNT,), (EDIT_AND_COUNT,), (LOCK_AND_CLEAN, "src/counter"), (LOCK_AND_CLEAN, "src")]
    workers = [
        world.python(script, "claude", 40, *words, BACH_DB=world.root / f"{number}.db")
        for number, (script, *words) in enumerate(jobs)
    ]
    for worker in workers:
        finish(worker).expect(0)
    assert counter.read_text() == "160"
    assert world.litter() == []


def test_processes_of_one_partner_take_turns(world):
    counter = world.file("counter", "0")
    workers = [world.python(COUNT, "claude", ROUNDS, CODEX_SESSION_ID="one caller") for _ in range(4)]
    for worker in workers:
        worker.stdin.write("\n")
        worker.stdin.flush()
    for worker in workers:
        finish(worker).expect(0)
    assert counter.read_text() == str(4 * ROUNDS)
    assert world.sql("SELECT DISTINCT partner FROM machine_events") == [("claude",)]


@pytest.mark.parametrize("under_lease", [False, True])
@pytest.mark.core
@pytest.mark.slow
def test_threads_of_one_partner_take_turns(world, under_lease):
    counter = world.file("counter", "0")

    def count():
        for _ in range(ROUNDS):
            with me.lock("counter", backup=False):
                value = int(counter.read_text())
                time.sleep(0.001)
                counter.write_text(str(value + 1))

    with Partner("claude") as me:
        if under_lease:
            world.bach("llm", "lock", "counter", "--partner=claude")
        threads = [threading.Thread(target=count) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert counter.read_text() == str(4 * ROUNDS)


@posix
def test_forked_children_take_turns(world):
    script = """
        import multiprocessing
        def count():
            for _ in range(30):
                me.append("tally", "x")
        with Partner("claude") as me:
            children = [multiprocessing.get_context("fork").Process(target=count) for _ in range(3)]
            for child in children:
                child.start()
            count()
            for child in children:
                child.join()
    """
    finish(world.python(script)).expect(0)
    assert (world.project / "tally").read_text() == "x" * 120


def test_waiters_are_served_in_order_of_arrival(world):
    holder = world.holder("first", "a")
    names = ["e", "b", "d", "a", "c"]
    waiters = []
    for name in names:
        waiters.append(world.start("llm", "note", "a", name, "--partner", name))
        world.until_waiting(name)
    finish(holder, "\n")
    for waiter in waiters:
        finish(waiter).expect(0)
    assert [line[-1] for line in (world.project / "a").read_text().splitlines()] == names


def test_a_waiter_for_a_folder_is_not_overtaken_by_later_requests_inside_it(world):
    world.file("src/a")
    holder = world.holder("first", "src/a")
    waiter = world.start("llm", "lock", "src", "--partner=second")
    world.until_waiting("second")
    world.attempt("llm", "lock", "src/b", "--partner=third", "--timeout=0").refuses("second is ahead")
    finish(holder, "\n")
    finish(waiter).expect(0)


@pytest.mark.parametrize("database", ["same", "other"])
@pytest.mark.core
def test_a_killed_holder_blocks_nobody_for_more_than_2_seconds(world, database):
    holder = world.holder("gemini", "a", **({"BACH_DB": world.root / "other.db"} if database == "other" else {}))
    waiter = world.start("llm", "lock", "a", "--partner=claude")
    world.until_waiting("claude")
    holder.kill()  # and not reaped: a zombie is dead too
    assert waiter.wait(timeout=2) == 0
    assert world.litter() == ["a.lock.claude"]


@pytest.mark.parametrize("fate", ["killed", "stopped"])
@pytest.mark.slow
def test_a_killed_or_stopped_waiter_blocks_nobody_for_more_than_2_seconds(world, fate):
    world.bach("llm", "lock", "a", "--partner=holder")
    unlucky = world.start("llm", "lock", "a", "--partner=unlucky")
    world.until_waiting("unlucky")
    later = world.start("llm", "lock", "a", "--partner=later")
    world.until_waiting("later")
    if fate == "killed":
        unlucky.kill()
    else:
        freeze(unlucky, world.database)
    world.bach("llm", "unlock", "--partner=holder")
    assert later.wait(timeout=2) == 0
    if fate == "stopped":
        thaw(unlucky)
        time.sleep(0.3)
        assert unlucky.poll() is None
        world.bach("llm", "unlock", "--partner=later")
        finish(unlucky).expect(0)


def test_a_waiter_whose_ticket_expired_while_it_was_stopped_queues_again(world):
    holder = world.holder("holder", "a", BACH_LOCK_STALE_SECONDS=0.6)
    sleeper = world.start("llm", "lock", "a", "--partner=sleeper")
    world.until_waiting("sleeper")
    freeze(sleeper, world.database)
    until(lambda: world.bach("llm", "status", BACH_LOCK_STALE_SECONDS=2) and len(world.steps("lock", "sleeper")) > 1)
    finish(holder, "\n").expect(0)
    thaw(sleeper)
    finish(sleeper).expect(0)
    assert [dest for _, dest in world.steps("lock", "sleeper")] == ["waiting", "free", "waiting", "locked"]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
@posix
def test_an_interrupted_waiter_leaves_the_queue(world, sent):
    world.bach("llm", "lock", "a", "--partner=holder")
    waiter = world.start("llm", "lock", "a", "b", "--partner=waiter")
    world.until_waiting("waiter")
    time.sleep(0.1)
    waiter.send_signal(sent)
    finish(waiter).refuses("Interrupted")
    assert world.steps("lock", "waiter")[2:] == [("gave_up", "free")] * 2


@pytest.mark.slow
def test_opposite_orders_of_several_paths_do_not_deadlock(world):
    script = """
        with Partner("new") as me:
            for _ in range(50):
                with me.lock(*sys.argv[1:], backup=False):
                    os.mkdir("inside")
                    os.rmdir("inside")
    """
    workers = [world.python(script, *paths) for paths in ("ab", "ba", "bc", "ca")]
    for worker in workers:
        finish(worker).expect(0)


@pytest.mark.parametrize("size", [2, 3])
def test_the_wait_that_would_deadlock_is_refused_at_once_and_the_others_go_on(world, size):
    for n in range(size):
        world.bach("llm", "lock", f"f{n}", f"--partner=p{n}")
    waiters = []
    for n in range(1, size):
        waiters.append(world.start("llm", "lock", f"f{n - 1}", f"--partner=p{n}"))
        world.until_waiting(f"p{n}")
    world.attempt("llm", "lock", f"f{size - 1}", "--partner=p0").refuses("deadlock", "p1", "bach llm unlock")
    for n, waiter in enumerate(waiters):
        world.bach("llm", "unlock", f"--partner=p{n}")
        finish(waiter).expect(0)


def test_nested_process_locks_that_would_deadlock_are_refused(world):
    script = """
        with Partner("new") as me, me.lock(sys.argv[1]):
            print("held")
            input()
            try:
                with me.lock(sys.argv[2]):
                    print("both")
            except Deadlock:
                print("refused")
    """
    workers = [world.python(script, *paths) for paths in ("ab", "ba")]
    assert [worker.stdout.readline() for worker in workers] == ["held\n"] * 2
    for worker in workers:
        worker.stdin.write("\n")
        worker.stdin.flush()
    assert sorted(finish(worker).expect(0).out for worker in workers) == ["both\n", "refused\n"]


def test_a_holder_is_not_queued_behind_those_who_wait_for_it(world):
    world.file("src/a")
    world.bach("llm", "lock", "src/a", "--partner=claude")
    for name, path in (("gemini", "src"), ("codex", "src/b")):
        world.start("llm", "lock", path, "--partner", name)
        world.until_waiting(name)
    world.bach("llm", "write", "src/a", "--partner=claude", "--timeout=5", stdin="new")
    world.bach("llm", "lock", "src/b", "--partner=claude", "--timeout=5")


@pytest.mark.core
def test_run_holds_the_lock_shares_it_with_its_children_and_exits_with_their_code(world):
    nested = ["llm", "run", "a", "--", *BACH, "llm", "note", "a", "from inside", "--timeout=5"]
    world.bach("llm", "run", "a", "--partner=claude", "--", *BACH, *nested)
    assert (world.project / "a").read_text().endswith("[Claude] from inside\n")
    rival = [*BACH, "llm", "lock", "a", "--partner=gemini", "--timeout=0"]
    world.attempt("llm", "run", "a", "--partner=claude", "--", *rival).refuses("locked by claude")
    world.attempt("llm", "run", "a", "--", BACH[0], "-c", "exit(7)").expect(7)
    world.attempt("llm", "run", "a", "--", "no-such-program").refuses("no-such-program")
    assert world.litter() == []


def test_a_python_child_of_run_shares_its_lock(world):
    world.terminal().bach("--startup", "--partner=claude")
    script = "from runtime.api import Partner; Partner().write('a', 'inside', timeout=5)"
    world.bach("llm", "run", "a", "--partner=claude", "--", BACH[0], "-c", script)
    assert (world.project / "a").read_text() == "inside"


@pytest.mark.parametrize("how", ["kill", "terminate"])
@linux
def test_the_command_does_not_outlive_a_run_that_is_ended(world, how):
    run = world.start("llm", "run", "a", "--", "sh", "-c", "echo started; exec sleep 200")
    assert run.stdout.readline() == "started\n"
    time.sleep(0.1)
    getattr(run, how)()
    run.communicate(timeout=10)  # the pipes close only when the command has ended too
    world.bach("llm", "lock", "a", "--partner=next", "--timeout=2")


def test_a_process_lock_is_renewed_for_as_long_as_its_process_lives(world):
    holder = world.holder("gemini", "a", BACH_LOCK_STALE_SECONDS=1)
    world.attempt("llm", "lock", "a", "--timeout=2.5", BACH_LOCK_STALE_SECONDS=1).refuses("locked by gemini")
    finish(holder, "\n").expect(0)
    assert [dest for _, dest in world.steps("lock", "gemini")] == ["waiting", "locked", "free"]


@posix
def test_sigterm_to_run_ends_the_commands_children_before_the_lock_is_freed(world):
    run = world.start("llm", "run", "a", "--", "sh", "-c", "(echo started; sleep 200; echo late > a); true")
    assert run.stdout.readline() == "started\n"
    time.sleep(0.1)
    run.terminate()
    run.communicate(timeout=10)
    assert list(world.project.iterdir()) == []


def test_a_long_process_lock_keeps_its_lease_and_its_other_paths_fresh(world):
    world.bach("llm", "lock", "a", "--partner=gemini")
    holder = world.holder("gemini", "a", "b", "c", BACH_LOCK_STALE_SECONDS=1, BACH_LOCKS="x", BACH_PARTNER="gemini")
    (world.project / "b.lock.gemini").unlink()
    world.attempt("llm", "lock", "a", "c", "--timeout=2.5", BACH_LOCK_STALE_SECONDS=1).refuses("locked by gemini")
    assert "lost its lock on b" in finish(holder, "\n").err
    assert world.litter() == ["a.lock.gemini"]


@pytest.mark.parametrize(
    ("fate", "database"), [("SIGKILL", "bach.db"), ("SIGKILL", "other.db"), ("SIGSTOP", "bach.db")]
)
@posix
@pytest.mark.slow
def test_a_waiter_struck_just_after_creating_its_lock_file_blocks_nobody(world, fate, database):
    script = """
        import signal
        from runtime.cli import main
        link = os.link
        def link_then_fall(*paths):
            link(*paths)
            print("created")
            os.kill(os.getpid(), getattr(signal, sys.argv[1]))
        os.link = link_then_fall
        main(["llm", "lock", "a", "--partner=gemini"])
    """
    world.bach("--startup")
    assert world.python(script, fate, BACH_DB=world.database.with_name(database)).stdout.readline() == "created\n"
    world.bach("llm", "lock", "a", "--timeout=2")
    assert world.litter() == ["a.lock.user"]


@posix
def test_a_child_forked_inside_a_lock_leaves_it_to_its_parent(world):
    script = """
        me = Partner("claude")
        for _ in range(30):
            with me.lock("a", backup=False):
                time.sleep(0.02)
                if child := os.fork():
                    os.waitpid(child, 0)
                    assert os.path.exists("a.lock.claude")
            if not child:
                os._exit(0)
    """
    finish(world.python(script, BACH_PRESENCE_SECONDS=0.003)).expect(0)
