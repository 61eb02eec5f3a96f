"""Earlier contents of files, kept outside the project in a database that only the user can read."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from runtime.changes.tables import v2_changes
from runtime.eventlog.database import BUSY_SECONDS, Database, Schema
from runtime.history.contents import Contents, Packed
from runtime.history.contents import sha256 as sha256
from runtime.history.deltas import Damaged
from runtime.history.expiry import TOTAL_LIMIT, Expiry
from runtime.history.file_state import FileState
from runtime.history.origin import Certainty, Origin, Via
from runtime.history.tables import v1_history, v2_deltas, v2_origins, v2_unclear_versions
from runtime.system.clock import Clock
from runtime.system.errors import BachError
from runtime.system.paths import path_key

SCHEMA = Schema("bach-coord-history", (v1_history, v2_origins, v2_deltas, v2_changes, v2_unclear_versions))
_RECORD = f"id, ifnull(spelling, path), at, sha256, size, mode, created, {', '.join(Origin._fields)}"


@dataclass(frozen=True)
class Version:
    """One content that a file has had, and who gave it that."""

    id: int
    at: float
    """Seconds since the epoch."""
    partner: str | None
    """None if it was changed outside bach, or its author is unclear."""
    action: str
    """found, edited, write, append, note, restore, undo, or bak for the content of someone's own `.bak`"""
    sha256: str | None
    """None if the file was deleted."""
    size: int
    via: str = Via.OUTSIDE.value
    """edit, write, shell, formatter, lease, undo, git or outside"""
    certainty: str | None = None
    """certain, likely or unclear. None if it is nobody's change."""
    candidates: tuple[str, ...] = ()
    """The partners who may have made an unclear change."""


class Record(NamedTuple):
    """A version with all that history knows of it."""

    id: int
    path: str
    at: float
    sha256: str | None
    size: int
    mode: int | None
    created: bool
    """The path is known to have had no file before."""
    origin: Origin

    def has_state(self, state: FileState | None) -> bool:
        if state is None:
            return self.sha256 is None
        is_same_mode = self.mode == state.mode or None in (self.mode, state.mode)
        return is_same_mode and self.size == len(state.content) and self.sha256 == sha256(state.content)

    @property
    def version(self) -> Version:
        origin = self.origin
        certainty = origin.certainty.value if origin.certainty else None
        fields = (origin.partner, origin.action, self.sha256, self.size, origin.via.value, certainty, origin.candidates)
        return Version(self.id, self.at, *fields)


class History:
    """The versions of files in history.db. `Contents` stores what they held, and `Expiry` makes room for new ones."""

    def __init__(
        self, path: str, clock: Clock, total_limit: int = TOTAL_LIMIT, busy_seconds: float = BUSY_SECONDS
    ) -> None:
        self.database = Database(path, SCHEMA, busy_seconds=busy_seconds)
        self._clock = clock
        self._total_limit = total_limit
        self._contents = Contents(self.database)
        self._expiry = Expiry(self.database, self._contents, total_limit)

    def record(self, path: str, state: FileState | None, origin: Origin) -> int | None:
        """Adds a version unless the newest has this state already. Returns the id of the newest.

        That a path without versions has no file is only noted, so that its first version counts as a creation.
        """
        key = path_key(path)
        digest = packed = None
        if state:
            digest = sha256(state.content)
            packed = self._contents.pack(state.content, digest, self._contents.newest_of(key))
        with self.database:
            number = self._add_unless_newest(path, state, digest, packed, origin)
            self._expiry.after_record(key, self._clock.now())
            return number

    def pin(self, path: str, content: bytes, mode: int) -> int | None:
        """Keeps the content of a file's `.bak` for good. None if there is no room for that."""
        digest = sha256(content)
        packed = self._contents.pack(content, digest, earlier=None)
        with self.database:
            ((pinned,),) = self.database.rows("SELECT total(size) FROM versions WHERE pinned")
            if pinned + len(content) > self._total_limit / 2:
                return None
            self._contents.add(content, digest, packed)
            return self._insert(path, FileState(content, mode), digest, Origin(None, "bak"), created=False, pinned=True)

    def versions(self, path: str, limit: int = -1) -> list[Version]:
        """Oldest first. With a limit, the newest of the file itself."""
        found = self.select("path = ?1 AND (?2 < 0 OR NOT pinned) ORDER BY id DESC LIMIT ?2", path_key(path), limit)
        return [record.version for record in reversed(found)]

    def records(self, path: str) -> list[Record]:
        """The file's own versions, oldest first."""
        return self.select("path = ? AND NOT pinned ORDER BY id", path_key(path))

    def newest(self, path: str) -> Record | None:
        return next(iter(self.select("path = ? AND NOT pinned ORDER BY id DESC LIMIT 1", path_key(path))), None)

    def select(self, condition: str, *values: object) -> list[Record]:
        """The rows of `versions` for which an SQL condition holds."""
        return [
            _record_of(*row) for row in self.database.rows(f"SELECT {_RECORD} FROM versions WHERE {condition}", values)
        ]

    def newest_first(self, condition: str, *values: object, page: int | None) -> Iterator[Record]:
        """As `select`. It reads a `page` of rows at a time, as far as the consumer asks, or with None all at once."""
        if page is None:
            yield from sorted(self.select(condition, *values), key=lambda record: -record.id)
            return
        skipped = 0
        while found := self.select(f"{condition} ORDER BY id DESC LIMIT ? OFFSET ?", *values, page, skipped):
            yield from found
            skipped += page

    def state(self, record: Record) -> FileState | None:
        return FileState(*self.content(record.version)) if record.sha256 else None

    def has_seen_since(self, path: str, moment: float) -> bool:
        """Whether the file was still as one of its versions has it, at that time or later."""
        return bool(self.select("path = ? AND NOT pinned AND seen >= ? LIMIT 1", path_key(path), moment))

    def changed_by(self, partner: str, since: float) -> list[str]:
        """The paths that have a version by the partner from that time on, in the order of their first."""
        query = "SELECT path FROM versions WHERE pinned = 0 AND seen >= ?1 AND at >= ?1 AND partner = ?2"
        return [path for (path,) in self.database.rows(f"{query} GROUP BY +path ORDER BY min(id)", (since, partner))]

    def content(self, version: Version) -> tuple[bytes, int | None]:
        """With the permissions that the file had."""
        query = "SELECT mode FROM versions WHERE id = ? AND sha256 = ?"
        found = self.database.rows(query, (version.id, version.sha256))
        if found and version.sha256:
            with suppress(Damaged):
                return self._contents.read(version.sha256), found[0][0]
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

    def _add_unless_newest(
        self, path: str, state: FileState | None, digest: str | None, packed: Packed | None, origin: Origin
    ) -> int | None:
        key, now = path_key(path), self._clock.now()
        mode = state.mode if state else None
        newest = self.newest(path)
        if newest and newest.sha256 == digest and (newest.mode == mode or None in (newest.mode, mode)):
            self.database.change("UPDATE versions SET seen = ? WHERE id = ?", (now, newest.id))
            return newest.id
        if newest is None and state is None:
            self.database.change("INSERT OR REPLACE INTO absent_files VALUES (?, ?)", (key, now))
            return None
        if newest:
            created = newest.sha256 is None
        else:
            created = self.database.change("DELETE FROM absent_files WHERE path = ?", (key,)).rowcount > 0
        content_bytes = self._contents.add(state.content, digest, packed) if state and digest else 0
        self._expiry.count_version(key, content_bytes)
        return self._insert(path, state, digest, origin, created=created, pinned=False)

    def _insert(
        self, path: str, state: FileState | None, digest: str | None, origin: Origin, created: bool, pinned: bool
    ) -> int | None:
        content, mode = state or (None, None)
        now, key = self._clock.now(), path_key(path)
        columns = {
            "path": key,
            "spelling": None if path == key else path,
            "at": now,
            "seen": now,
            "sha256": digest,
            "size": len(content or b""),
            "mode": mode,
            "created": created,
            "pinned": pinned,
            **origin._asdict(),
            "candidates": json.dumps(origin.candidates) if origin.candidates else None,
            "undoes": json.dumps(origin.undoes) if origin.undoes else None,
        }
        sql = f"INSERT INTO versions ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self.database.change(sql, list(columns.values())).lastrowid


def _record_of(
    number: int, path: str, at: float, digest: str | None, size: int, mode: int | None, *rest: Any
) -> Record:
    created, *columns = rest
    stored = dict(zip(Origin._fields, columns, strict=True))
    if stored["via"] is None and stored["partner"]:  # of release 0.1, which credited a lock's holder with any change
        is_write = stored["action"] != "edited"
        stored |= {"via": Via.WRITE if is_write else Via.EDIT, "certainty": "certain" if is_write else "likely"}
    stored |= {
        "via": Via(stored["via"] or Via.OUTSIDE),
        "certainty": Certainty(stored["certainty"]) if stored["certainty"] else None,
        "candidates": tuple(json.loads(stored["candidates"] or "[]")),
        "undoes": tuple(json.loads(stored["undoes"] or "[]")),
    }
    return Record(number, path, at, digest, size, mode, bool(created), Origin(**stored))
