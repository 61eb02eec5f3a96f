"""The PostgreSQL store behind PgBouncer, where other clients use the same server session."""

import threading
from contextlib import closing

import pytest

from runtime.config.settings import load_settings
from runtime.system.clock import Clock
from runtime.torch.choice import choose_store
from runtime.torch.store import Claimant, StoreUnreachable, StoreUnusable
from tests.torch.postgres import ENCODED_PASSWORD
from tests.world import until

psycopg = pytest.importorskip("psycopg")
A, B = Claimant("PC-A", "run-a"), Claimant("PC-B", "run-b")

SESSION = {
    "process": "SELECT pg_backend_pid()",
    "settings": "SELECT name, setting FROM pg_settings",
    "channels": "SELECT pg_listening_channels()",
    "locks": "SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()",
    "prepared": "SELECT statement FROM pg_prepared_statements",
    "cursors": "SELECT statement FROM pg_cursors",
    "temporary": "SELECT pg_my_temp_schema()",
}


def opened(url):
    return closing(choose_store(load_settings(torch=url), Clock()))


def session_of_another_client(url):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("DO 'BEGIN END'")  # PL/pgSQL's settings are listed only once it has been used
        return {what: set(connection.execute(query)) for what, query in SESSION.items()}


def test_the_store_leaves_nothing_in_the_session(pooled_url):
    before = session_of_another_client(pooled_url)
    with opened(pooled_url) as store:
        assert store.read() is None
        store.seize(A, force=True)
        for _ in range(10):  # psycopg would prepare a statement that is repeated
            store.renew(A, "cursors")
        store.cursors()
        store.release(A)
        assert session_of_another_client(pooled_url) == before


def test_a_pool_that_the_store_is_first_to_use_keeps_the_servers_settings(postgres_url, pooled_url):
    with opened(pooled_url) as store:
        store.seize(A, force=True)
    assert session_of_another_client(pooled_url)["settings"] == session_of_another_client(postgres_url)["settings"]


def test_a_watcher_subscribes_no_other_client_to_notifications(pooled_url):
    def listeners():
        return {thread for thread in threading.enumerate() if thread.name == "bach-listen"}

    def channels():
        return session_of_another_client(pooled_url)["channels"]

    earlier = listeners()
    with opened(pooled_url) as store:
        store.watch(lambda: None)
        until(lambda: listeners() <= earlier or channels())
        assert channels() == set()


def test_a_fence_leaves_nothing_in_the_session(pooled_url):
    before = session_of_another_client(pooled_url)
    with opened(pooled_url) as store, psycopg.connect(pooled_url) as program:
        program.execute("SELECT bach_fence(%s)", [store.seize(A, force=True).epoch])
    assert session_of_another_client(pooled_url) == before


def test_the_server_cancels_a_claim_that_waits_too_long_whichever_session_runs_it(postgres_url, pooled_url):
    with opened(pooled_url) as store, psycopg.connect(postgres_url) as blocker:
        store.seize(A, force=True)
        with psycopg.connect(pooled_url, autocommit=True) as other:
            other.execute("RESET ALL")
        blocker.execute("SELECT FROM bach_torch FOR UPDATE")
        with pytest.raises(StoreUnreachable):
            store.seize(B, force=True)
        blocker.rollback()
        assert store.read().is_claim_of(A)


def test_what_the_pooler_will_always_refuse_is_not_waited_for(pooled_url):
    for url, words in (
        (pooled_url.replace(ENCODED_PASSWORD, "wrong"), "authentication failed"),
        (pooled_url + "-missing", "no such database"),
        (pooled_url + "?options=-cgeqo%3Doff", "unsupported startup parameter"),
    ):
        with opened(url) as store, pytest.raises(StoreUnusable, match=words):
            store.read()
