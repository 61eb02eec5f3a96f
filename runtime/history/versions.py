"""Earlier contents of files, kept outside the project in a database that only the user can read."""

from __future__ import annotations

import zlib
from dataclasses import dataclass

from runtime.eventlog.database import BUSY_SECONDS, Database, Schema
from runtime.history.tables import v1_history
from runtime.system.clock import Clock
from runtime.system.errors import BachError
from runtime.system.paths import path_key

FILE_LIMIT = 32 * 2**20
TOTAL_LIMIT = 2**30
AGE_LIMIT_SECONDS = 30 * 86400
SCHEMA = Schema("bach-coord-history", (v1_history,))


@dataclass(frozen=True)
class Version:
    """One content that a file has had, and who gave it that."""

    id: int
    at: float
    """Seconds since the epoch."""
    partner: str | None
    """None if it was changed outside bach."""
    action: str
    """found, edited, write, append, note, restore, or bak for the content of someone's own `.bak`"""
    sha256: str | None
    """None if the file was deleted."""
    size: int


def sha256(content: bytes) -> str:
    import hashlib

    return hashlib.sha256(content).hexdigest()


class History:
    """The versions of files in history.db. Equal contents are kept once, and the oldest make room for new ones."""

    def __init__(
        self, path: str, clock: Clock, total_limit: int = TOTAL_LIMIT, busy_seconds: float = BUSY_SECONDS
    ) -> None:
        self.database = Database(path, SCHEMA, busy_seconds=busy_seconds)
        self._clock = clock
        self._total_limit = total_limit

    def record(self, path: str, content: bytes | None, mode: int | None, partner: str | None, action: str) -> None:
        """Adds a version unless the newest has this content already. None stands for a deleted file."""
        digest = None if content is None else sha256(content)
        packed = self._packed(content, digest)
        with self.database:
            newest = self.database.rows(
                "SELECT id, sha256 FROM versions WHERE path = ? AND NOT pinned ORDER BY id DESC LIMIT 1",
                (path_key(path),),
            )
            if newest and newest[0][1] == digest:
                self.database.change("UPDATE versions SET seen = ? WHERE id = ?", (self._clock.now(), newest[0][0]))
            elif newest or content is not None:
                self._insert(path, content, packed, digest, (partner, action, mode, False))
                self._prune()

    def pin(self, path: str, content: bytes, mode: int) -> int | None:
        """Keeps the content of a file's `.bak` for good. None if there is no room for that."""
        digest = sha256(content)
        packed = self._packed(content, digest)
        with self.database:
            ((pinned,),) = self.database.rows("SELECT total(size) FROM versions WHERE pinned")
            if pinned + len(content) > self._total_limit / 2:
                return None
            return self._insert(path, content, packed, digest, (None, "bak", mode, True))

    def versions(self, path: str, limit: int = -1) -> list[Version]:
        """Oldest first. With a limit, the newest of the file itself."""
        query = "SELECT id, at, partner, action, sha256, size FROM versions WHERE path = ?1 AND (?2 < 0 OR NOT pinned)"
        rows = self.database.rows(f"{query} ORDER BY id DESC LIMIT ?2", (path_key(path), limit))
        return [Version(*row) for row in reversed(rows)]

    def changed_by(self, partner: str, since: float) -> list[str]:
        """The paths that have a version by the partner from that time on, in the order of their first."""
        query = "SELECT path FROM versions WHERE pinned = 0 AND seen >= ?1 AND at >= ?1 AND partner = ?2"
        return [path for (path,) in self.database.rows(f"{query} GROUP BY +path ORDER BY min(id)", (since, partner))]

    def content(self, version: Version) -> tuple[bytes, int | None]:
        """With the permissions that the file had."""
        query = "SELECT data, mode FROM versions JOIN contents USING (sha256) WHERE id = ?"
        for data, mode in self.database.rows(query, (version.id,)):
            try:
                if sha256(content := zlib.decompress(data)) == version.sha256:
                    return content, mode
            except zlib.error:
                break
        raise BachError(f"The content of version {version.id} is damaged or gone.", "Choose another version.")

    def wrote_bak(self, path: str, digest: str) -> bool:
        query = "SELECT 1 FROM bak_files WHERE path = ? AND sha256 = ?"
        return bool(self.database.rows(query, (path_key(path), digest)))

    def note_bak(self, path: str, *digests: str) -> None:
        """Called before the `.bak` is replaced, with both contents, so that a crash leaves it known."""
        with self.database:
            self.database.change("DELETE FROM bak_files WHERE path = ?", (path_key(path),))
            for digest in set(digests):
                self.database.change("INSERT INTO bak_files VALUES (?, ?)", (path_key(path), digest))

    def _holds(self, digest: str | None) -> bool:
        return bool(self.database.rows("SELECT 1 FROM contents WHERE sha256 = ?", (digest,)))

    def _packed(self, content: bytes | None, digest: str | None) -> bytes | None:
        """Compresses before the transaction, unless the content is already kept."""
        return None if content is None or self._holds(digest) else zlib.compress(content, 1)

    def _insert(
        self, path: str, content: bytes | None, packed: bytes | None, digest: str | None, about: tuple[object, ...]
    ) -> int | None:
        if content is not None and not self._holds(digest):
            self.database.change("INSERT INTO contents VALUES (?, ?)", (digest, packed or zlib.compress(content, 1)))
        now = self._clock.now()
        return self.database.change(
            "INSERT INTO versions (path, at, seen, sha256, size, partner, action, mode, pinned) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (path_key(path), now, now, digest, len(content or b""), *about),
        ).lastrowid

    def _prune(self) -> None:
        """Drops what was last seen longest ago, while it is too old or the whole is too large."""
        oldest = "SELECT id, sha256, seen FROM versions WHERE pinned = 0 ORDER BY seen, id LIMIT 2"
        used = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        cutoff = self._clock.now() - AGE_LIMIT_SECONDS
        while len(rows := self.database.rows(oldest)) > 1:
            number, digest, seen = rows[0]
            if seen >= cutoff and self.database.rows(used)[0][0] <= self._total_limit:
                return
            self.database.change("DELETE FROM versions WHERE id = ?", (number,))
            self.database.change(
                "DELETE FROM contents WHERE sha256 = ?1 AND NOT EXISTS (SELECT 1 FROM versions WHERE sha256 = ?1)",
                (digest,),
            )
