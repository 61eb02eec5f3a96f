"""How much room a database takes, and how much its disk has left."""

import os
import sys
from contextlib import suppress
from typing import NamedTuple

from runtime.eventlog.database import Database
from runtime.system.errors import explaining

MEGABYTE = 10**6


class Space(NamedTuple):
    """The bytes of a database file that hold data, and those that are free for new data."""

    used: int
    free: int


def space_in(database: Database) -> Space:
    ((pages, free_pages, page_size),) = database.rows(
        "SELECT * FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    return Space((pages - free_pages) * page_size, free_pages * page_size)


def size_on_disk(path: str) -> int:
    """That of a database with its write-ahead log. 0 if there is none."""
    size = 0
    for ending in ("", "-wal"):
        with suppress(OSError):
            size += os.path.getsize(os.path.realpath(path) + ending)
    return size


def free_bytes_beside(path: str) -> int:
    """What is free on the disk of this file."""
    import shutil  # which a hook that only asks for `space_in` need not load

    with explaining(f"look at the disk of {path}"):
        usage = shutil.disk_usage(os.path.dirname(os.path.realpath(path)))
    return usage.free if usage.total else sys.maxsize  # some network disks tell no size


def megabytes(size: float) -> str:
    return f"{size / MEGABYTE:,.0f} MB" if size >= 10 * MEGABYTE else f"{size / MEGABYTE:.1f} MB"
