"""The torch as one row in PostgreSQL, dated by the server's clock.

Every operation is a single message that the server commits by itself, so a daemon that freezes holds no lock.
Each runs in a thread with a deadline of its own: against a frozen server, the timeouts of libpq and of
the server are not enough. NOTIFY only makes a daemon look sooner.

A pooler such as PgBouncer lends one server session to many clients in turn. So nothing here may outlast
its transaction: no plain SET, no session's advisory lock, no prepared statement, and no LISTEN behind a pooler.
"""

import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import psycopg

from runtime.torch.postgres_address import Address
from runtime.torch.store import Claimant, Record, Seizure, Store, StoreUnreachable, StoreUnusable

DEADLINE_SECONDS = 3.0
RECONNECT_SECONDS = 1.0

# The epoch is UNIQUE, so FOR KEY SHARE holds back a take-over, which changes it, and not a heartbeat.
# Row locks have no queue, and overlapping fences would starve a take-over. The advisory lock has one.
_SET_UP = """
DO $set_up$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('bach_torch'));
    IF to_regclass('bach_torch') IS NULL THEN
        CREATE TABLE IF NOT EXISTS bach_torch (
            one boolean PRIMARY KEY DEFAULT true CHECK (one),
            epoch bigint NOT NULL UNIQUE DEFAULT 0,
            pc text,
            run text,
            active boolean NOT NULL DEFAULT false,
            beat timestamptz NOT NULL DEFAULT clock_timestamp(),
            cursors text
        );
        CREATE OR REPLACE FUNCTION bach_fence(mine bigint) RETURNS void LANGUAGE plpgsql AS $fence$ BEGIN
            PERFORM set_config('idle_in_transaction_session_timeout', '2000', true);
            PERFORM pg_advisory_xact_lock_shared(hashtext('bach_fence'));
            PERFORM FROM bach_torch WHERE epoch = mine AND active FOR KEY SHARE;
            IF NOT FOUND THEN
                RAISE EXCEPTION 'epoch % no longer holds the torch', mine;
            END IF;
        END $fence$;
    END IF;
    INSERT INTO bach_torch (one) SELECT true WHERE NOT EXISTS (SELECT FROM bach_torch);
END $set_up$"""
_RECORD = "{0}.pc, {0}.run, {0}.epoch, {0}.active, extract(epoch FROM {0}.beat)::text, " + (
    "extract(epoch FROM clock_timestamp() - {0}.beat)::float8"
)
_MINE = "run = %(run)s AND active"
_TELL = "pg_notify('bach_torch', '')"
# A claim whose answer was lost is made again, and must then neither fail nor get a second epoch.
_SEIZE = f"""
UPDATE bach_torch AS taken
SET epoch = former.epoch + CASE WHEN former.run = %(run)s AND former.active THEN 0 ELSE 1 END,
    pc = %(pc)s, run = %(run)s, active = true, beat = clock_timestamp()
FROM (
    SELECT * FROM bach_torch WHERE (SELECT true FROM pg_advisory_xact_lock(hashtext('bach_fence'))) FOR UPDATE
) AS former
WHERE %(force)s OR former.run IS NULL OR former.run = %(run)s
    OR (former.run, former.active, extract(epoch FROM former.beat)::text)
        = (%(seen_run)s::text, %(seen_active)s::boolean, %(seen_beat)s::text)
RETURNING {_RECORD.format("former")}, taken.epoch, {_TELL}"""
# A statement that was given up on must not take effect much later. Statements sent in one message share a
# transaction, and the setting ends with it.
_TIME_LIMIT = "SET LOCAL statement_timeout = 2500"
# A refused connection has no SQLSTATE, only the server's words.
_LASTING = re.compile(
    "authentication failed|no password supplied|does not exist|pg_hba.conf|invalid |bad value|does not support SSL"
    "|no such database|unsupported startup parameter"  # PgBouncer's
)

_Connection = psycopg.Connection[tuple[Any, ...]]


def _record(row: tuple[Any, ...]) -> Record | None:
    pc, run, epoch, active, beat, age = row[:6]
    return Record(pc or "", run, epoch, active, beat, max(0.0, age)) if run else None


def _is_pooled(connection: _Connection) -> bool:
    """Whether a pooler stands between. At login it makes up a process id, since no one session is the client's."""
    return connection.execute("SELECT pg_backend_pid()").fetchone() != (connection.info.backend_pid,)


class PostgresStore(Store):
    """The torch in a PostgreSQL database, reached directly or through a pooler."""

    def __init__(self, address: Address) -> None:
        self.name = address.name
        self._address = address
        self._connection: _Connection | None = None
        self._closed = threading.Event()

    def read(self) -> Record | None:
        rows = self._ask(f"SELECT {_RECORD.format('bach_torch')} FROM bach_torch")
        return _record(rows[0]) if rows else None

    def seize(self, claimant: Claimant, *, force: bool, seen: Record | None = None) -> Seizure | None:
        self._ask(_SET_UP)
        expected = (seen.run, seen.active, seen.beat) if seen else (None, None, None)
        values = dict(zip(("seen_run", "seen_active", "seen_beat"), expected, strict=True))
        rows = self._ask(_SEIZE, {**values, "pc": claimant.pc, "run": claimant.run, "force": force})
        if not rows:
            return None
        previous = _record(rows[0])
        return Seizure(rows[0][6], None if previous and previous.is_claim_of(claimant) else previous)

    def renew(self, claimant: Claimant, cursors: str | None = None) -> Record | None:
        self._ask(
            f"UPDATE bach_torch SET beat = clock_timestamp(), cursors = coalesce(%(cursors)s, cursors) WHERE {_MINE}",
            {"run": claimant.run, "cursors": cursors},
        )
        return self.read()

    def cursors(self) -> list[str]:
        return [text for (text,) in self._ask("SELECT cursors FROM bach_torch") if text]

    def release(self, claimant: Claimant) -> bool:
        return bool(
            self._ask(f"UPDATE bach_torch SET active = false WHERE {_MINE} RETURNING {_TELL}", {"run": claimant.run})
        )

    def watch(self, on_change: Callable[[], None]) -> None:
        threading.Thread(target=self._listen, args=(on_change,), name="bach-listen", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        if self._connection:
            self._connection.close()

    def _listen(self, on_change: Callable[[], None]) -> None:
        while not self._closed.is_set():
            with suppress(psycopg.Error), self._connect() as connection:
                if _is_pooled(connection):
                    return
                connection.execute("LISTEN bach_torch")
                while not self._closed.is_set():
                    for _ in connection.notifies(timeout=5):
                        on_change()
            self._closed.wait(RECONNECT_SECONDS)

    def _connect(self) -> _Connection:
        # No application_name: PgBouncer passes it on to the next client that has none of its own.
        defaults = {
            "connect_timeout": "3",
            "keepalives_idle": "10",
            "tcp_user_timeout": "10000",
        }
        return psycopg.connect(
            psycopg.conninfo.make_conninfo("", **(defaults | self._address.parameters)),
            autocommit=True,
            client_encoding="UTF8",  # or an SQL_ASCII database answers in bytes
            cursor_factory=psycopg.ClientCursor,  # sends several statements in one message, and prepares none
        )

    def _ask(self, sql: str, values: Mapping[str, object] | None = None) -> list[tuple[Any, ...]]:
        """A missing table reads as an empty one."""
        answer: Future[tuple[_Connection, list[tuple[Any, ...]]]] = Future()
        connection, self._connection = self._connection, None
        threading.Thread(target=self._run, args=(connection, sql, values, answer), daemon=True).start()
        try:
            self._connection, rows = answer.result(DEADLINE_SECONDS)
        except TimeoutError:
            answer.add_done_callback(lambda late: None if late.exception() else late.result()[0].close())
            raise StoreUnreachable(
                f"Cannot use {self.name}: no answer within {DEADLINE_SECONDS:g} s.", "Check the server and the network."
            ) from None
        except psycopg.Error as error:
            text = self._address.without_secrets(" ".join(str(error).split()[:60]))
            lasting = (error.sqlstate or "")[:2] in ("42", "3F") or _LASTING.search(text)
            raise (StoreUnusable if lasting else StoreUnreachable)(
                f"Cannot use {self.name}: {text}.",
                "Check the address, the user's rights, and the password in the URL or in PGPASSWORD.",
            ) from None
        return rows

    def _run(
        self,
        connection: _Connection | None,
        sql: str,
        values: Mapping[str, object] | None,
        answer: Future[tuple[_Connection, list[tuple[Any, ...]]]],
    ) -> None:
        try:
            if connection is None:
                connection = self._connect()
            rows = []
            with suppress(psycopg.errors.UndefinedTable):
                cursor = connection.execute(f"{_TIME_LIMIT}; {sql}".encode(), values)
                cursor.nextset()
                rows = cursor.fetchall() if cursor.description else []
            answer.set_result((connection, rows))
        except Exception as error:
            if connection:
                connection.close()
            answer.set_exception(error)
