"""Gives the free space inside a database back to the file system, while other processes go on using it.

A database that this release has made shrinks in short steps. One of release 0.1 can only be rewritten as a whole, which
keeps others waiting. That is done once, when little enough is left in it, and from then on it shrinks in steps too.
"""

import os
import sqlite3
import tempfile
import time
from contextlib import closing

from runtime.eventlog.database import BUSY_SECONDS, Database, explain, result_code
from runtime.eventlog.sizes import MEGABYTE, free_bytes_beside, megabytes, space_in

PAUSE_SECONDS = 0.02
"""Between two transactions. A process that waits for the database looks every 10 ms."""
STEP_SECONDS = 0.05
MOST_PAGES_A_STEP = 1000
FEWEST_PAGES_A_STEP = 8
ROOM_FOR_A_PAGE = 32 * 1024
REWRITE_BYTES = 100 * MEGABYTE
REWRITE_SECONDS = 1.0
"""A rewrite whose copy is not made by then is given up, since a hook waits for the database for 2 s only."""
_INCREMENTAL = 2


def is_made_by_bach(database: Database) -> bool:
    """False for a database of BACH, to which bach has only added. In its own, the list of steps is the first table."""
    first = database.rows("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid LIMIT 1")
    return first == [("_sqlite_migrations",)]


def shrink(database: Database) -> str | None:
    """Gives back what can be had without holding others up. If free space stays inside the file, it says why."""
    obstacle = None
    if not _shrinks_in_steps(database) and space_in(database).free:
        obstacle = _obstacle_to_rewriting(database) or _rewrite(database.path)
        database.close()  # a connection goes on telling the setting that it has first read
    shrink_in_steps(database)
    return obstacle


def shrink_in_steps(database: Database) -> None:
    """Moves the file's last pages into its free ones, and cuts it off. Does nothing to a file of release 0.1.

    For each page SQLite searches its list of free ones, so this is far quicker after every deletion than after many.
    """
    _empty_wal(database)
    pages_left = _free_pages(database) if _shrinks_in_steps(database) else 0
    while pages_left > 0:
        affordable = free_bytes_beside(database.path) // ROOM_FOR_A_PAGE
        pages = min(pages_left, max(FEWEST_PAGES_A_STEP, min(MOST_PAGES_A_STEP, affordable)))
        deadline = time.monotonic() + STEP_SECONDS
        with database:
            for _ in range(pages):
                database.rows("PRAGMA incremental_vacuum(1)")  # asked for more, Python's sqlite3 stops after one too
                pages_left -= 1
                if time.monotonic() > deadline:
                    break
        _empty_wal(database)
        time.sleep(PAUSE_SECONDS)


def _free_pages(database: Database) -> int:
    return int(database.rows("PRAGMA freelist_count")[0][0])


def _shrinks_in_steps(database: Database) -> bool:
    return database.rows("PRAGMA auto_vacuum") == [(_INCREMENTAL,)]


def _empty_wal(database: Database) -> None:
    """The file is cut off only by this. It does not wait: while others read or write, a later one does it."""
    database.rows("PRAGMA wal_checkpoint(PASSIVE)")  # copies, and holds up no writer
    database.rows("PRAGMA wal_checkpoint(TRUNCATE)")


def _obstacle_to_rewriting(database: Database) -> str | None:
    """A rewrite makes one copy in the temp folder and another in the journal. Neither may fill its disk."""
    if not is_made_by_bach(database):
        return "The file is BACH's, and bach does not rewrite it."
    used = space_in(database).used
    if used > REWRITE_BYTES:
        return f"A file of release 0.1 can shrink once it holds under {megabytes(REWRITE_BYTES)}. Prune more for that."
    room = min(free_bytes_beside(database.path), free_bytes_beside(os.path.join(tempfile.gettempdir(), "copy")))
    if room < 3 * used:
        return f"To shrink a file of release 0.1, its disk and the temp folder need {megabytes(3 * used)} free."
    return None


def _rewrite(path: str) -> str | None:
    """Says why it gave up, if it did. It is one transaction, so one that is given up or killed has changed nothing."""
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)) as connection:
            connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
            deadline = time.monotonic() + REWRITE_SECONDS
            connection.set_progress_handler(lambda: time.monotonic() > deadline, 100)
            connection.execute("VACUUM")
    except sqlite3.Error as error:
        if result_code(error) == sqlite3.SQLITE_INTERRUPT:
            return "Shrinking the file would have kept agents waiting. Prune more, or again when this PC is less busy."
        raise explain(path, error) from error
    return None
