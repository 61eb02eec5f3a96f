import sys
import threading
import time
from contextlib import closing, suppress

import pytest

from runtime.config.settings import load_settings
from runtime.system.clock import Clock
from runtime.torch.choice import choose_store
from runtime.torch.store import Claimant
from tests.daemon.pcs import PC
from tests.torch.postgres import ENCODED_PASSWORD, Relay, free_port
from tests.torch.programs import TREE, is_gone, tree_of
from tests.world import finish, until

psycopg = pytest.importorskip("psycopg")
A, B = Claimant("PC-A", "run-a"), Claimant("PC-B", "run-b")


def opened(url, clock=None):
    return closing(choose_store(load_settings(torch=url), clock or Clock()))


def test_twenty_daemons_started_together_leave_one_holder_and_nineteen_exits_with_2(world, postgres_url):
    daemons = [PC(world, f"PC-{n}", postgres_url).launch() for n in range(20)]
    until(lambda: sum(daemon.poll() is not None for daemon in daemons) >= 19, seconds=120)
    time.sleep(1)
    assert sorted(str(daemon.poll()) for daemon in daemons) == ["2"] * 19 + ["None"]
    with opened(postgres_url) as store:
        assert store.read().epoch == 20


def test_a_server_restart_loses_no_torch_and_does_not_end_the_program(world, postgres_server, postgres_url):
    a, b = (PC(world, name, postgres_url) for name in ("PC-A", "PC-B"))
    holder = a.start("--", *TREE)
    tree = tree_of(world)
    b.start("--standby", reaching="standby")
    postgres_server.control("stop")
    try:
        a.until("unsure")
    finally:
        postgres_server.control("start")
    a.until("torch_held")
    assert b.runs() == [["starting", "standby"]]
    assert not any(map(is_gone, tree))
    PC(world, "PC-C", postgres_url).start()
    assert holder.wait(timeout=2) == 2


def test_a_cut_off_holder_ends_its_program_before_a_standby_takes_over(world, postgres_server, postgres_url):
    quick = {"heartbeat_seconds": 0.5, "torch_expiry_seconds": 4}
    with closing(Relay(postgres_server.port)) as relay:
        a = PC(world, "PC-A", postgres_url.replace(f":{postgres_server.port}/", f":{relay.port}/"), **quick)
        b = PC(world, "PC-B", postgres_url, **quick)
        holder = a.start("--", *TREE)
        tree = tree_of(world)
        b.start("--standby", reaching="standby")
        relay.open.clear()
        b.until("torch_held")
        assert all(map(is_gone, tree))
        assert holder.poll() is None
        relay.open.set()
        assert holder.wait(timeout=30) == 2
    assert b.bach("torch", "status", "--json").json["holder"] == "PC-B"


def test_the_fence_refuses_a_former_holders_writes_and_a_frozen_one_blocks_no_take_over(world, postgres_url):
    pc = PC(world, "PC-B", postgres_url)
    with opened(postgres_url) as store, closing(psycopg.connect(postgres_url)) as frozen:
        epoch = store.seize(A, force=True).epoch
        frozen.execute("CREATE TABLE work (note text)")
        frozen.commit()
        frozen.execute("SELECT bach_fence(%s)", [epoch])
        frozen.execute("INSERT INTO work VALUES ('late')")
        assert store.renew(A).is_claim_of(A)  # a fence does not hold up the heartbeat
        pc.start()
        with pytest.raises(psycopg.errors.IdleInTransactionSessionTimeout):
            frozen.commit()
    with psycopg.connect(postgres_url, autocommit=True) as later:
        assert later.execute("SELECT count(*) FROM work").fetchone() == (0,)
        later.execute("SELECT bach_fence(%s)", [epoch + 1])
        with pytest.raises(psycopg.errors.RaiseException, match="no longer holds"):
            later.execute("SELECT bach_fence(%s)", [epoch])


def test_fenced_transactions_that_always_overlap_do_not_starve_a_take_over(postgres_url):
    def write_until_refused():
        with suppress(psycopg.errors.RaiseException), psycopg.connect(postgres_url, autocommit=True) as connection:
            while not over.is_set():
                connection.execute("SELECT bach_fence(1), pg_sleep(0.2)")

    over = threading.Event()
    with opened(postgres_url) as store:
        store.seize(A, force=True)
        for _ in range(4):
            threading.Thread(target=write_until_refused).start()
            time.sleep(0.05)
        try:
            assert store.seize(B, force=True).epoch == 2
        finally:
            over.set()


def test_a_watcher_is_told_of_a_take_over_and_of_a_release(postgres_url):
    told = threading.Event()
    with opened(postgres_url) as watcher, opened(postgres_url) as other:
        watcher.watch(told.set)
        until(lambda: other.seize(B, force=True) and told.wait(0.1))  # until it has begun to listen
        time.sleep(0.2)
        told.clear()
        other.renew(B)
        assert not told.wait(0.2)
        other.release(B)
        assert told.wait(10)


def test_a_claim_that_is_repeated_because_its_answer_was_lost_keeps_its_epoch(postgres_url):
    with opened(postgres_url) as store:
        assert [store.seize(A, force=force).epoch for force in (False, False, True)] == [1, 1, 1]


def test_the_password_reaches_no_log_event_or_status(world, postgres_url):
    pc = PC(world, "PC-A", postgres_url)
    daemon = pc.start()
    outputs = [pc.ask("--status"), pc.bach("torch", "status", "--json"), pc.bach("log", "--json"), pc.ask("--stop")]
    assert "postgresql://bach@127.0.0.1" in outputs[0].out
    outputs.append(finish(daemon).expect(0))
    for url, words in (
        (postgres_url.replace(ENCODED_PASSWORD, "s3cr-wrong"), "authentication failed"),
        (postgres_url + "-missing", "does not exist"),
        (postgres_url.replace("%40", "@"), "malformed"),
        (postgres_url.replace("%2F", "/"), "malformed"),
        (postgres_url.replace("%40", "%zz"), "malformed"),
        ("postgresql://bach:s3cr/db", "malformed"),
        (postgres_url.replace("%40", "%ff"), "malformed"),
        (postgres_url + "&password=s3cr", "malformed"),
        (postgres_url + "?connect_timeout=soon", "connect_timeout"),
        (postgres_url + "?sslmode=require", "SSL"),
        ("host=127.0.0.1 password=s3cr", "not one that bach knows"),
    ):
        outputs.append(pc.ask("--torch", url).refuses(words))
    outputs.append(pc.ask(postgres_url).refuses("unrecognized"))
    outputs.append(pc.ask("--", postgres_url).refuses("no program"))
    outputs.append(world.attempt("torch", postgres_url).refuses("no command", code=64))
    assert "s3cr" not in str(outputs)
    assert [file for file in pc.home.rglob("*") if file.is_file() and b"s3cr" in file.read_bytes()] == []


def test_a_server_that_is_not_up_yet_is_waited_for(world):
    pc = PC(world, "PC-A", f"postgresql://bach@127.0.0.1:{free_port()}/none")
    daemon = pc.launch()
    until(lambda: "Cannot take the torch yet" in pc.log)
    pc.ask("--stop")
    finish(daemon).expect(0)


def test_without_psycopg_the_message_names_the_extra(world):
    script = "import sys; sys.modules['psycopg'] = None; from runtime.cli import main; sys.exit(main())"
    url = f"postgresql://127.0.0.1:{free_port()}/none"
    world.run([sys.executable, "-c", script, "bridge", "run", "--torch", url]).refuses(".[postgres]")
