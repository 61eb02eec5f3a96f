"""Creates or upgrades a database. Imported only when one needs it: these libraries take 150 ms."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

import portalocker
import sqlite_utils

from runtime.config.settings import make_private_folder
from runtime.eventlog.journal_mode import suits_wal
from runtime.system.errors import BachError, explaining

WAIT_SECONDS = 60


def migrate(
    path: str, name: str, steps: Iterable[Callable[[sqlite_utils.Database], None]], busy_seconds: float
) -> None:
    """Applies all missing steps or none. First starts take turns, because the switch to WAL races."""
    with explaining(f"create the database {path}"):
        make_private_folder(os.path.dirname(path))
        with setup_lock(path):
            if not os.path.exists(path):
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            _apply(path, migrations_of(name, steps), busy_seconds)


def migrations_of(name: str, steps: Iterable[Callable[[sqlite_utils.Database], None]]) -> sqlite_utils.Migrations:
    """The steps as sqlite-utils runs them. It stores each under its function's name."""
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


def _apply(path: str, migrations: sqlite_utils.Migrations, busy_seconds: float) -> None:
    with closing(sqlite3.connect(path, timeout=busy_seconds, isolation_level=None)) as connection:
        database = sqlite_utils.Database(connection, execute_plugins=False)
        if not database.table_names():  # a database of BACH keeps its settings
            connection.execute("PRAGMA auto_vacuum = INCREMENTAL")  # so that it can shrink in small steps
            if suits_wal(path):
                connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("BEGIN IMMEDIATE")
        migrations.apply(database)
        connection.commit()
