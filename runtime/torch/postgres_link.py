"""A connection to PostgreSQL that never hangs, and that leaves nothing behind in a server session.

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
from runtime.torch.store import StoreUnreachable, StoreUnusable

DEADLINE_SECONDS = 3.0
RECONNECT_SECONDS = 1.0

# A refused connection has no SQLSTATE, only the server's words.
_LASTING = re.compile(
    "authentication failed|no password supplied|does not exist|pg_hba.conf|invalid |bad value|does not support SSL"
    "|no such database|unsupported startup parameter"  # PgBouncer's
)

Row = tuple[Any, ...]
_Connection = psycopg.Connection[Row]


def _is_pooled(connection: _Connection) -> bool:
    """Whether a pooler stands between. At login it makes up a process id, since no one session is the client's."""
    return connection.execute("SELECT pg_backend_pid()").fetchone() != (connection.info.backend_pid,)


class PostgresLink:
    """Asks one database, directly or through a pooler, and reconnects by itself. One thread may use it."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._connection: _Connection | None = None
        self._closed = threading.Event()
        self.is_listening = False

    def ask(self, sql: str, values: Mapping[str, object] | None = None, seconds: float = DEADLINE_SECONDS) -> list[Row]:
        """A missing table reads as an empty one."""
        # A statement that was given up on must not take effect much later. Statements sent in one message share a
        # transaction, and the setting ends with it.
        sql = f"SET LOCAL statement_timeout = {round((seconds - 0.5) * 1000)}; {sql}"
        name = self._address.name
        answer: Future[tuple[_Connection, list[Row]]] = Future()
        connection, self._connection = self._connection, None
        threading.Thread(target=self._run, args=(connection, sql, values, answer), daemon=True).start()
        try:
            self._connection, rows = answer.result(seconds)
        except TimeoutError:
            answer.add_done_callback(lambda late: None if late.exception() else late.result()[0].close())
            raise StoreUnreachable(
                f"Cannot use {name}: no answer within {seconds:g} s.", "Check the server and the network."
            ) from None
        except psycopg.Error as error:
            text = self._address.without_secrets(" ".join(str(error).split()[:60]))
            lasting = (error.sqlstate or "")[:2] in ("42", "3F") or _LASTING.search(text)
            raise (StoreUnusable if lasting else StoreUnreachable)(
                f"Cannot use {name}: {text}.",
                "Check the address, the user's rights, and the password in the URL or in PGPASSWORD.",
            ) from None
        return rows

    def listen(self, channel: str, on_notice: Callable[[], None]) -> None:
        """Calls back from a thread with a connection of its own. Behind a pooler it never does."""
        threading.Thread(target=self._listen, args=(channel, on_notice), name="bach-listen", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        if self._connection:
            self._connection.close()

    def _listen(self, channel: str, on_notice: Callable[[], None]) -> None:
        while not self._closed.is_set():
            with suppress(psycopg.Error), self._connect() as connection:
                if _is_pooled(connection):
                    return
                connection.execute(f"LISTEN {channel}".encode())
                self.is_listening = True
                on_notice()  # for what has happened meanwhile
                while not self._closed.is_set():
                    for _ in connection.notifies(timeout=5):
                        on_notice()
            self.is_listening = False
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

    def _run(
        self,
        connection: _Connection | None,
        sql: str,
        values: Mapping[str, object] | None,
        answer: Future[tuple[_Connection, list[Row]]],
    ) -> None:
        try:
            if connection is None:
                connection = self._connect()
            rows = []
            with suppress(psycopg.errors.UndefinedTable):
                cursor = connection.execute(sql.encode(), values)
                cursor.nextset()
                rows = cursor.fetchall() if cursor.description else []
            answer.set_result((connection, rows))
        except Exception as error:
            if connection:
                connection.close()
            answer.set_exception(error)
