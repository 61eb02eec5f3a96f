"""The way out of a damaged database. The damaged file is kept, and what can be read of its mail is carried over."""

import os
import sqlite3
import time
from contextlib import closing, suppress

from runtime.errors import explaining
from runtime.eventlog.database import Database
from runtime.eventlog.schema import SCHEMA
from runtime.sharing import patiently
from runtime.sqlite_uri import sqlite_uri

_COLUMNS = "id, direction, sender, recipient, subject, body, status, created_at"


def set_aside(path: str) -> str:
    """Returns its new name. Its write-ahead log goes with it: beside a new file, that would damage it too."""
    kept = f"{path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    with explaining(f"move {path} aside"):
        for ending in ("-wal", "-shm", "-journal", ""):
            with suppress(FileNotFoundError):
                patiently(lambda: os.rename(path + ending, kept + ending))  # noqa: B023
    return kept


def carry_mail_over(damaged: str, path: str) -> int:
    """Reads from both ends, each as far as the damage. Returns how many messages the new database has."""
    rows = {}
    for order in ("ASC", "DESC"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(sqlite_uri(damaged, "ro"), uri=True)) as connection:
            for row in connection.execute(f"SELECT {_COLUMNS} FROM messages ORDER BY id {order}"):
                rows[row[0]] = row
    with closing(Database(path, SCHEMA)) as database, database:
        statement = f"INSERT OR IGNORE INTO messages ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        return sum(database.change(statement, row).rowcount for row in rows.values())
