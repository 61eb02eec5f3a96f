"""Checks on the databases and the disks that hold them."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress

from runtime.config.settings import Settings
from runtime.eventlog.database import BUSY_SECONDS, explain
from runtime.eventlog.journal_mode import network_disk
from runtime.eventlog.reader import Filter
from runtime.eventlog.repair.rebuild import loss_reports
from runtime.eventlog.replay import BrokenLog, Progress, replay_database
from runtime.system.errors import explaining
from runtime.system.sqlite_uri import sqlite_uri
from runtime.system.text import counted
from runtime.views.checkup.finding import Check, Finding, ok, problem, warning

REPAIR = "bach doctor --fix keeps a copy, and repairs it with all that can be read."
FULL_BELOW_BYTES = 2**20


def damage_of(path: str, mode: str = "ro") -> str | None:
    """What SQLite finds wrong with the file's structure. Raises if it cannot look, as when the file is locked."""
    try:
        with closing(sqlite3.connect(sqlite_uri(path, mode), uri=True, timeout=BUSY_SECONDS)) as connection:
            connection.text_factory = lambda raw: raw.decode(errors="replace")
            ((verdict,),) = connection.execute("PRAGMA integrity_check(1)")
    except UnicodeDecodeError:  # SQLite's error quotes the damaged text
        return "malformed database schema"
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if code == sqlite3.SQLITE_READONLY_ROLLBACK and mode == "ro":
            return damage_of(path, "rw")  # a writer was killed, and only a writer can take its half commit back
        primary_code = code & 0xFF
        if primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "file format" in str(error):
            return str(error)
        raise explain(path, error) from error
    return None if verdict == "ok" else " ".join(verdict.split())


def integrity(check: Check, path: str) -> Iterator[Finding]:
    """Whether the database at `path` is sound and writable, and whether an earlier repair lost data."""
    if not os.path.exists(path):
        yield ok(check, "not made yet")
    elif damage := damage_of(path):
        yield problem(check, f"{path} is damaged: {damage}.", REPAIR)
    elif not (os.access(path, os.W_OK) and os.access(os.path.dirname(path), os.W_OK)):
        yield warning(check, f"{path} cannot be written from here.", "Make it and its folder writable.")
    elif reports := loss_reports(path):
        detail = f"{path} is sound, but lost data before it was repaired. See {', '.join(reports)}."
        yield warning(check, detail, "Delete that list when you have read it.")
    else:
        yield ok(check, f"{path} is intact")


def disks(databases: list[str], project: str) -> Iterator[Finding]:
    """The free space on each disk that holds a database or the project."""
    folders = [os.path.dirname(path) for path in databases] + [project]
    seen = set()
    for folder in map(_nearest_existing, folders):
        with explaining(f"look at the disk of {folder}"):
            device = os.stat(folder).st_dev
            usage = shutil.disk_usage(folder)
        if device in seen:
            continue
        seen.add(device)
        if usage.total and usage.free < FULL_BELOW_BYTES:  # some network disks tell no size
            detail = f"The disk of {folder} is full: {usage.free // 1024} KiB are free."
            yield problem(Check.DISK, detail, "Free some disk space. Until then, locks, mail and writes fail.")
        else:
            yield ok(Check.DISK, f"{usage.free // 2**20} MiB are free for {folder}")


def _nearest_existing(folder: str) -> str:
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


def network_disks(databases: list[str]) -> Iterator[Finding]:
    """A warning for each database that is on one."""
    for path in databases:
        if kind := network_disk(path):
            risk = "It is only as safe as that disk's file locks."
            if _has_wal(path):
                risk = "It has a write-ahead log (WAL), so using it from two PCs will damage it."
            detail = f"{path} is on a network disk ({kind}). {risk}"
            yield warning(Check.NETWORK_DISK, detail, "Keep BACH_HOME and BACH_DB on a local disk.")


def _has_wal(path: str) -> bool:
    if not os.path.exists(path):
        return False
    with suppress(sqlite3.Error), closing(sqlite3.connect(sqlite_uri(path, "ro"), uri=True)) as connection:
        return connection.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
    return False


def replay(settings: Settings, progress: Progress) -> Iterator[Finding]:
    """Whether the log's events lead to the stored state."""
    try:
        replayed = replay_database(settings.database, Filter(), progress)
        yield ok(Check.REPLAY, f"the stored state follows from {counted(replayed.events, 'event')}")
    except BrokenLog as error:
        yield problem(Check.REPLAY, error.cause, REPAIR)
