"""Creates or upgrades a database. Imported only when one needs it, since its libraries take long to load.

A new database is made from a script in `fresh/`, which holds what the steps would make. That spares a user's first hook
the loading of sqlite-utils. Without a script for the last step, the steps themselves run.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import portalocker

from runtime.config.settings import make_private_folder
from runtime.eventlog.journal_mode import suits_wal
from runtime.system.errors import BachError, explaining

if TYPE_CHECKING:
    import sqlite_utils

WAIT_SECONDS = 60

Steps = Sequence[Callable[["sqlite_utils.Database"], None]]


def migrate(path: str, name: str, steps: Steps, busy_seconds: float) -> None:
    """Applies all missing steps or none. First starts take turns, because the switch to WAL races."""
    with explaining(f"create the database {path}"):
        make_private_folder(os.path.dirname(path))
        with setup_lock(path):
            if not os.path.exists(path):
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            _apply(path, name, steps, busy_seconds)


def migrations_of(name: str, steps: Steps) -> sqlite_utils.Migrations:
    """The steps as sqlite-utils runs them. It stores each under its function's name."""
    import sqlite_utils

    migrations = sqlite_utils.Migrations(name)
    register = migrations()
    for step in steps:
        register(step)
    return migrations


@contextmanager
def setup_lock(path: str) -> Iterator[None]:
    """Held by whoever creates, upgrades or repairs the database."""
    try:
        with portalocker.Lock(f"{path}.migration", timeout=WAIT_SECONDS, check_interval=0.01):
            yield
    except portalocker.LockException as error:
        raise BachError(
            f"Another process has been setting up {path} for {WAIT_SECONDS} s.", "Resume or end it, and try again."
        ) from error


def fresh_script(name: str, steps: Steps) -> str:
    """The path of the script that stands for these steps."""
    return os.path.join(os.path.dirname(__file__), "fresh", f"{name}.{steps[-1].__name__}.sql")


def _apply(path: str, name: str, steps: Steps, busy_seconds: float) -> None:
    with closing(sqlite3.connect(path, timeout=busy_seconds, isolation_level=None)) as connection:
        is_new = not connection.execute("SELECT 1 FROM sqlite_master").fetchall()
        if is_new:  # a database of BACH keeps its settings
            connection.execute("PRAGMA auto_vacuum = INCREMENTAL")  # so that it can shrink in small steps
            if suits_wal(path):
                connection.execute("PRAGMA journal_mode = WAL")
        if is_new and os.path.exists(script := fresh_script(name, steps)):
            with open(script, encoding="utf-8") as file:
                connection.executescript(f"BEGIN IMMEDIATE; {file.read()} COMMIT;")
        else:
            _run_steps(connection, name, steps)


def _run_steps(connection: sqlite3.Connection, name: str, steps: Steps) -> None:
    import sqlite_utils

    database = sqlite_utils.Database(connection, execute_plugins=False)
    connection.execute("BEGIN IMMEDIATE")
    migrations_of(name, steps).apply(database)
    connection.commit()
