"""Repairs a damaged database in place, and keeps a copy of it as it was.

A sound database is built beside it from all that can be read, and SQLite's backup then writes that over the damaged
one. The backup is one write transaction, begun before anything is read. So a repair that is cut off has changed
nothing, no write falls between the reading and the overwriting, and a program that has the file open simply sees
another commit. Renaming a new file into place would give none of the three.
"""

import hashlib
import io
import os
import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from typing import BinaryIO

from runtime.eventlog.database import BUSY_SECONDS, Schema, explain
from runtime.eventlog.journal_mode import suits_wal
from runtime.eventlog.migration import setup_lock
from runtime.eventlog.repair.header import AUTO_VACUUM, DEFAULT_PAGE_SIZE, HEADER_SIZE, page_size_in, stand_in_for
from runtime.eventlog.repair.pages import Pages
from runtime.eventlog.repair.salvage import Salvage
from runtime.system.errors import BachError, explaining

Reconcile = Callable[[sqlite3.Connection, str, str], list[str]]
"""Makes the salvaged rows agree with each other, and returns what that cost. It is given a connection to the new
database, that database's path, and the path of the kept copy."""

LOSSES = ".lost.txt"
"""Ends the name of the file, beside a kept copy, that says what its repair lost."""


@dataclass(frozen=True)
class Repair:
    """The outcome of a repair."""

    kept: str
    """The path of the copy of the damaged file."""
    losses: list[str]
    """What could not be saved, in sentences."""


def repair(path: str, schema: Schema, reconcile: Reconcile) -> Repair:
    """Repairs the database at this path. `schema` stands in for whatever is lost of its list of tables."""
    path = os.path.realpath(path)  # SQLite keeps its write-ahead log beside the file, not beside a link to it
    try:
        with explaining(f"repair {path}"), setup_lock(path), ExitStack() as stack:
            _remove_scratch_files(path)
            stack.callback(_remove_scratch_files, path)
            # Closed after the connections: on POSIX, closing a file drops all locks that this process has on it.
            file = stack.enter_context(open(path, "r+b", buffering=0))
            header = file.read(HEADER_SIZE)
            if page_size_in(header):
                return _Rebuild(path, file, b"", schema, reconcile).run()
            file.seek(0)
            file.write(stand_in_for(header, is_wal=suits_wal(path)))
            return _Rebuild(path, file, header, schema, reconcile).run()
    except sqlite3.Error as error:
        raise explain(path, error) from error


def loss_reports(path: str) -> list[str]:
    """The files that say what repairs of this database have lost."""
    folder, name = os.path.split(os.path.realpath(path))
    with suppress(OSError):
        names = sorted(os.listdir(folder))
        return [os.path.join(folder, n) for n in names if n.startswith(f"{name}.damaged-") and n.endswith(LOSSES)]
    return []


class _Rebuild:
    """One repair of the open `file`. `lost_header` is its header, if a stand-in has taken that one's place."""

    def __init__(self, path: str, file: BinaryIO, lost_header: bytes, schema: Schema, reconcile: Reconcile) -> None:
        self._path = path
        self._file = file
        self._lost_header = lost_header
        self._schema = schema
        self._reconcile = reconcile
        self._new_path = f"{path}.repair-new"
        self._outcome: Repair | None = None
        file.seek(0)
        header = file.read(HEADER_SIZE)
        self._page_size = page_size_in(header) or DEFAULT_PAGE_SIZE
        self._can_shrink = any(header[AUTO_VACUUM])

    def run(self) -> Repair:
        _create_private(self._new_path).close()
        with (
            closing(sqlite3.connect(self._new_path, isolation_level=None)) as source,
            closing(sqlite3.connect(self._path, isolation_level=None, timeout=BUSY_SECONDS)) as damaged,
        ):
            damaged.execute("PRAGMA writable_schema = ON")  # without it, SQLite refuses a file that is cut off
            source.execute(f"PRAGMA page_size = {self._page_size}")
            if self._can_shrink:
                source.execute("PRAGMA auto_vacuum = INCREMENTAL")
            # With a second page to copy, the backup's first step takes the write lock and does not yet commit.
            source.execute("CREATE TABLE placeholder (unused)")
            source.backup(damaged, pages=1, progress=self._after_step)
        assert self._outcome
        return self._outcome

    def _after_step(self, status: int, _remaining: int, _total: int) -> None:
        """Fills the source after the first step. A backup starts over when its source changes, and keeps its lock."""
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise BachError(f"Another program keeps {self._path} locked.", "Resume or end it, and run this again.")
        if status == sqlite3.SQLITE_OK and self._outcome is None:
            kept = self._keep_copy()
            losses = self._fill_new_database(kept)
            if losses:  # on disk before the commit, since this process may not live to print it
                self._store(f"{kept}{LOSSES}", io.BytesIO("".join(f"{loss}\n" for loss in losses).encode()))
            self._outcome = Repair(kept, losses)

    def _keep_copy(self) -> str:
        """Its name follows from the file's time and content, so that a second attempt makes no second copy."""
        with self._open_wal(self._path) as wal:
            self._file.seek(HEADER_SIZE)
            digest = hashlib.sha256()
            for part in (self._file, wal):
                while chunk := part.read(2**20):
                    digest.update(chunk)
            changed = time.strftime("%Y%m%d-%H%M%S", time.localtime(os.fstat(self._file.fileno()).st_mtime))
            kept = f"{self._path}.damaged-{changed}-{digest.hexdigest()[:4]}"
            if wal.tell():
                self._store(f"{kept}-wal", wal)
        self._store(kept, self._file, self._lost_header)
        return kept

    def _fill_new_database(self, kept: str) -> list[str]:
        with (
            open(kept, "rb") as file,
            self._open_wal(kept) as wal,
            closing(sqlite3.connect(self._new_path, isolation_level=None)) as new,
        ):
            new.execute("PRAGMA synchronous = OFF")  # it is thrown away after a crash
            new.execute("BEGIN")
            new.execute("DROP TABLE placeholder")
            losses = Salvage(Pages(file, wal, self._page_size), new, self._schema).run()
            new.commit()
            return losses + self._reconcile(new, self._new_path, kept)

    def _store(self, name: str, content: BinaryIO, header: bytes = b"") -> None:
        """The file is whole and on the disk before it has its name. `header` replaces the content's beginning."""
        with _create_private(f"{self._path}.repair-copy") as copy:
            copy.write(header)
            content.seek(len(header))
            shutil.copyfileobj(content, copy)
            copy.flush()
            os.fsync(copy.fileno())
        os.replace(f"{self._path}.repair-copy", name)

    @staticmethod
    def _open_wal(database: str) -> BinaryIO:
        try:
            return open(f"{database}-wal", "rb")
        except FileNotFoundError:
            return io.BytesIO()


def _create_private(path: str) -> BinaryIO:
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600))


def _remove_scratch_files(path: str) -> None:
    for ending in ("new", "new-journal", "copy"):
        with suppress(FileNotFoundError):
            os.remove(f"{path}.repair-{ending}")
