"""A SQLite file with a versioned schema, shared by the threads of one process."""

from __future__ import annotations

import os
import sqlite3
import sys
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from runtime.system.errors import BachError, DatabaseUnavailable
from runtime.system.synced import sync_service

if TYPE_CHECKING:
    import sqlite_utils

BUSY_SECONDS = 10.0
WAL_LIMIT = 4 * 2**20
"""Just above the size at which SQLite starts the WAL over by itself, as it does for a process that stays."""


class Schema(NamedTuple):
    """A file's migrations, in order. A step's name is stored once it has run, so steps are only ever appended."""

    name: str
    steps: tuple[Callable[[sqlite_utils.Database], None], ...]

    def is_current(self, connection: sqlite3.Connection, path: str) -> bool:
        """Whether every step has run. Raises if one has that this program does not know."""
        applied: set[str] = set()
        if connection.execute("SELECT 1 FROM sqlite_master WHERE name = '_sqlite_migrations'").fetchall():
            query = "SELECT name FROM _sqlite_migrations WHERE migration_set = ?"
            applied = {name for (name,) in connection.execute(query, (self.name,))}
        known = {step.__name__ for step in self.steps}
        if applied - known:
            raise DatabaseUnavailable(
                f"{path} was written by a newer bach (schema step {min(applied - known)}).",
                "Upgrade bach, and restart whatever still runs the old one.",
            )
        return applied == known


def result_code(error: Exception) -> int:
    """SQLite's primary result code, such as `SQLITE_BUSY`. 0 for an error that SQLite did not report."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def explain(path: str, error: sqlite3.Error) -> DatabaseUnavailable:
    """SQLite's error as one that tells the user what to do."""
    damaged = "It is damaged. bach doctor --fix keeps a copy, and repairs it with all that can be read."
    remedies = {
        sqlite3.SQLITE_BUSY: "Another program keeps it locked. Resume or end that program, and try again.",
        sqlite3.SQLITE_FULL: "Free some disk space and try again.",
        sqlite3.SQLITE_IOERR: "Check that its disk has free space and is connected.",
        sqlite3.SQLITE_CORRUPT: damaged,
        sqlite3.SQLITE_NOTADB: damaged,
        sqlite3.SQLITE_ERROR: "Check that BACH_DB names a database of bach or of BACH.",
    }
    otherwise = "Make it and its folder writable, or point BACH_HOME or BACH_DB at a place that is."
    return DatabaseUnavailable(f"Cannot use the database {path}: {error}.", remedies.get(result_code(error), otherwise))


def _inode(path: str) -> int:
    with suppress(OSError):
        return os.stat(path).st_ino
    return 0


_OPENED_FILES: set[str] = set()


def is_open_database(path: str) -> bool:
    """Whether this real path is one of a database that this process has opened, and so must not be read as a file.

    On POSIX, closing any descriptor of a file drops the process's locks on it, by which others know that it is in use.
    """
    return path.removesuffix("-shm") in _OPENED_FILES


class Database:
    """The connection to one SQLite file. It opens on first use, and creates or upgrades the file then.

    `with database:` is one write transaction, and nests. A statement waits up to `busy_seconds` for other processes.
    Without `may_create`, a file that is missing or out of date is an error.
    """

    def __init__(
        self,
        path: str,
        schema: Schema,
        *,
        busy_seconds: float = BUSY_SECONDS,
        may_create: bool = True,
        is_durable: bool = False,
    ) -> None:
        self.path = path
        self.busy_seconds: Final = busy_seconds
        self.may_create: Final = may_create
        self.is_durable: Final = is_durable
        """A commit outlasts a power cut, and never goes to a file that has been moved or replaced."""
        self._is_blank = False
        self._inode = 0
        self._wal_path: str | None = None
        self._schema = schema
        self._connection: sqlite3.Connection | None = None
        self._thread_lock = threading.RLock()
        self._depth = 0
        _OPEN.add(self)

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        """Runs a query, and returns all its rows."""
        with self._thread_lock:
            try:
                return self.change(sql, values).fetchall()
            except sqlite3.Error as error:
                raise explain(self.path, error) from error

    def change(self, sql: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        """Runs a statement that returns no rows; the cursor tells `rowcount` and `lastrowid`.

        SQLite's own wait sleeps a millisecond and more, which is ten transactions. This one begins far shorter.
        """
        with self._thread_lock:
            began = None
            while True:
                try:
                    return self._connected().execute(sql, values)
                except sqlite3.Error as error:
                    began = began or time.monotonic()
                    waited = time.monotonic() - began
                    if result_code(error) != sqlite3.SQLITE_BUSY or waited > self.busy_seconds:
                        raise explain(self.path, error) from error
                time.sleep(min(0.00005 + waited / 4, 0.01))

    def __enter__(self) -> None:
        self._thread_lock.acquire()
        try:
            if not self._depth:
                self.change("BEGIN IMMEDIATE")  # a deferred one fails, without waiting, once contended
            self._depth += 1
        except BaseException:
            self._leave_transaction()
            raise

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            self._depth -= 1
            if not self._depth and failure is None:
                self.change("COMMIT")
                self._empty_large_wal()
        finally:
            self._leave_transaction()

    def use_blank(self) -> None:
        """From now on it is an empty database in memory, for a look that must not create or touch the file."""
        self.close()
        self._is_blank = True

    def close(self) -> None:
        """Lets go of the file. The next use opens it again."""
        with self._thread_lock:
            if self._connection:
                self._connection.close()
                self._connection = None
                self._wal_path = None

    def _empty_large_wal(self) -> None:
        """Moves a WAL that has outgrown its limit into the database, and truncates it.

        SQLite starts a WAL over only at the write after a checkpoint, and forgets the checkpoint when the last process
        leaves without closing, as hooks do. This never waits: while others read or write, a later commit does it.
        """
        if self._connection and self._wal_path:
            with suppress(OSError, sqlite3.Error):  # the commit has succeeded, and must not seem to have failed
                if os.path.getsize(self._wal_path) > WAL_LIMIT:
                    self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def _leave_transaction(self) -> None:
        if not self._depth and self._connection and self._connection.in_transaction:
            with suppress(sqlite3.Error):
                self._connection.rollback()
        self._thread_lock.release()

    def _connected(self) -> sqlite3.Connection:
        if self._connection and not self._connection.in_transaction and self._must_reopen():
            self.close()
        if self._connection is None:
            self._connection = self._open_blank() if self._is_blank else self._open_file()
        return self._connection

    def _must_reopen(self) -> bool:
        """Whether the file may have been replaced. A kept connection would go on writing to the old one."""
        if self._is_blank:
            return False
        return self._is_synced or (self.is_durable and _inode(self.path) != self._inode)

    @cached_property
    def _is_synced(self) -> bool:
        """A sync service can replace the file at any time."""
        return sync_service(self.path) is not None

    def _open_file(self) -> sqlite3.Connection:
        if not os.path.isfile(self.path) or not os.path.getsize(self.path):
            self._migrate()
        _OPENED_FILES.add(os.path.realpath(self.path))
        connection = sqlite3.connect(self.path, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            if not self._schema.is_current(connection, self.path):
                self._migrate()
            if connection.execute("PRAGMA journal_mode").fetchall() == [("wal",)]:
                connection.execute(f"PRAGMA synchronous = {'FULL' if self.is_durable else 'NORMAL'}")
                self._wal_path = f"{os.path.realpath(self.path)}-wal"
        except BaseException:
            connection.close()
            raise
        self._inode = _inode(self.path)
        return connection

    def _open_blank(self) -> sqlite3.Connection:
        import sqlite_utils

        connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        for step in self._schema.steps:
            step(sqlite_utils.Database(connection, execute_plugins=False))
        return connection

    def _migrate(self) -> None:
        if not self.may_create:
            raise DatabaseUnavailable(f"The database {self.path} is missing.", "Put it back.")
        from runtime.eventlog.migration import migrate

        try:
            migrate(self.path, self._schema.name, self._schema.steps, self.busy_seconds)
        except BachError as error:
            raise DatabaseUnavailable(error.cause, error.remedy) from error


_OPEN: weakref.WeakSet[Database] = weakref.WeakSet()
_FORKING = threading.Lock()
_HELD_FOR_FORK: list[Database] = []


def _before_fork() -> None:
    """SQLite forbids carrying a connection across a fork. Both sides reopen on their next use."""
    _FORKING.acquire()
    for database in list(_OPEN):
        database._thread_lock.acquire()
        _HELD_FOR_FORK.append(database)
        if not database._depth:
            database.close()


def _after_fork() -> None:
    while _HELD_FOR_FORK:
        _HELD_FOR_FORK.pop()._thread_lock.release()
    _FORKING.release()


if sys.platform != "win32":
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
