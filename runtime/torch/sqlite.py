"""The torch as BACH keeps it: one row of `bridge_session_lock`, and one of `fackel_state` where that exists.

Older BACH takes the first row over by changing `pc_name` and `acquired_at`, and leaves `session_id`, where our run
token stands. A token therefore counts only while the row still agrees with our copy of the claim in
`bridge_torch`. That table also holds the epoch, the cursors, and the holder's UTC offset, which BACH's
times lack.

Newer BACH writes only `fackel_state`, so each claim, heartbeat and release goes to both rows in one transaction.
When it starts, it takes an active `bridge_session_lock` row with its host's name for its own, and overwrites
`fackel_state` whoever holds that. So while we write both rows, the PC's name in the first ends with `_MARK`.

Every operation opens the file anew, because a sync service replaces it. Nothing else in it is touched.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime

from runtime.system.clock import Clock, local_text, parse_time
from runtime.system.sqlite_uri import sqlite_uri
from runtime.system.synced import conflict_copies, sync_service
from runtime.torch.fackel_state import EXPIRY_SECONDS, FackelState
from runtime.torch.store import Claimant, Record, Seizure, Store, StoreUnreachable, StoreUnusable

BUSY_SECONDS = 0.5

_TABLES = (
    """CREATE TABLE IF NOT EXISTS bridge_session_lock (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        pc_name TEXT NOT NULL,
        user_id TEXT NOT NULL,
        session_id TEXT UNIQUE,
        session_type TEXT DEFAULT 'bridge' UNIQUE,
        acquired_at TEXT NOT NULL,
        heartbeat_at TEXT NOT NULL,
        is_active INTEGER DEFAULT 1
    )""",
    """CREATE TABLE IF NOT EXISTS bridge_torch (
        session_type TEXT PRIMARY KEY,
        run TEXT NOT NULL,
        pc_name TEXT NOT NULL,
        acquired_at TEXT NOT NULL,
        epoch INTEGER NOT NULL,
        utc_offset TEXT NOT NULL,
        cursors TEXT
    )""",
)
_BRIDGE = "WHERE session_type = 'bridge'"
_MARK = " (bach-coord)"
_PASSING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)


def _show_to_newer_bach(connection: sqlite3.Connection, claimant: Claimant, now: str) -> str:
    """Writes the claim to `fackel_state`, if that exists. Returns the PC's name for `bridge_session_lock`."""
    state = FackelState(connection)
    state.hold(claimant, now)
    return claimant.pc + _MARK if state.exists else claimant.pc


class SqliteStore(Store):
    """The torch in a SQLite file, which BACH may share."""

    def __init__(self, name: str, path: str, clock: Clock) -> None:
        self.name = name
        self._path = path
        self._clock = clock
        self._has_existed = False
        self._claimed_run: str | None = None

    def read(self) -> Record | None:
        if self._is_yet_to_be_made():
            return None
        with self._transaction("BEGIN") as connection:
            return self._record(connection)

    def seize(self, claimant: Claimant, *, force: bool, seen: Record | None = None) -> Seizure | None:
        with self._transaction("BEGIN IMMEDIATE", create=self._is_yet_to_be_made()) as connection:
            previous = self._record(connection)
            if not force and previous and not previous.unchanged_since(seen):
                return None
            for table in _TABLES:
                connection.execute(table)
            now, offset = self._now()
            pc = _show_to_newer_bach(connection, claimant, now)
            claim = (pc, claimant.run, now, now)
            if connection.execute(f"SELECT 1 FROM bridge_session_lock {_BRIDGE}").fetchall():
                statement = (
                    "UPDATE bridge_session_lock "
                    f"SET pc_name = ?, session_id = ?, acquired_at = ?, heartbeat_at = ?, is_active = 1 {_BRIDGE}"
                )
            else:
                statement = (
                    "INSERT INTO bridge_session_lock (pc_name, session_id, acquired_at, heartbeat_at, "
                    "is_active, user_id, session_type) VALUES (?, ?, ?, ?, 1, 'user', 'bridge')"
                )
            connection.execute(statement, claim)
            (epoch,) = connection.execute("SELECT ifnull(max(epoch), 0) + 1 FROM bridge_torch").fetchone()
            connection.execute(
                "INSERT OR REPLACE INTO bridge_torch "
                "(session_type, run, pc_name, acquired_at, epoch, utc_offset, cursors) "
                f"VALUES ('bridge', ?, ?, ?, ?, ?, (SELECT cursors FROM bridge_torch {_BRIDGE}))",
                (claimant.run, pc, now, epoch, offset),
            )
            self._claimed_run = claimant.run
            return Seizure(epoch, previous)

    def renew(self, claimant: Claimant, cursors: str | None = None) -> Record | None:
        with self._transaction("BEGIN IMMEDIATE") as connection:
            record = self._record(connection)
            if record and record.is_claim_of(claimant):
                now, offset = self._now()
                pc = _show_to_newer_bach(connection, claimant, now)
                connection.execute(f"UPDATE bridge_session_lock SET pc_name = ?, heartbeat_at = ? {_BRIDGE}", (pc, now))
                connection.execute(
                    f"UPDATE bridge_torch SET pc_name = ?, utc_offset = ?, cursors = ifnull(?, cursors) {_BRIDGE}",
                    (pc, offset, cursors),
                )
            return self._record(connection)

    def cursors(self) -> list[str]:
        if self._is_yet_to_be_made():
            return []
        with self._transaction("BEGIN") as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'bridge_torch'").fetchall():
                return []
            return [str(text) for (text,) in connection.execute(f"SELECT cursors FROM bridge_torch {_BRIDGE}") if text]

    def release(self, claimant: Claimant) -> bool:
        with self._transaction("BEGIN IMMEDIATE") as connection:
            record = self._record(connection)
            if not (record and record.is_claim_of(claimant)):
                return False
            connection.execute(f"UPDATE bridge_session_lock SET is_active = 0 {_BRIDGE}")
            FackelState(connection).release(claimant, local_text(self._clock.now()))
            return True

    def conflict_copies(self) -> list[str]:
        return conflict_copies(self._path) if sync_service(self._path) else []

    def _now(self) -> tuple[str, str]:
        now = self._clock.now()
        return local_text(now), datetime.fromtimestamp(now).astimezone().strftime("%z")

    def _is_yet_to_be_made(self) -> bool:
        """A file that has been seen is never made anew: it may only be away while it is synced."""
        return not self._has_existed and not os.path.exists(self._path) and os.path.isdir(os.path.dirname(self._path))

    def _record(self, connection: sqlite3.Connection) -> Record | None:
        """The claim that counts, of those in the two rows."""
        state = FackelState(connection)
        older = self._session_lock(connection)
        newer = state.claim_of_bach(older.epoch if older else 0, self._clock.now())
        if older is None or (newer and self._outranks(newer, older)):
            return newer
        if older.run is None:
            return older
        return older._replace(pc=older.pc.removesuffix(_MARK), needs_beat=older.active and state.lacks(older.run))

    def _outranks(self, newer: Record, older: Record) -> bool:
        """Whether BACH's claim in `fackel_state` counts instead of the one in `bridge_session_lock`."""
        if older.run is not None and (older.pc.endswith(_MARK) or older.run == self._claimed_run):
            return True  # our claim replaced any that was there, so BACH's came after it
        # Neither claimant need have known of the other, and either row may be a leftover.
        is_live = newer.active and newer.age <= EXPIRY_SECONDS
        return is_live or not older.active or newer.age < older.age

    def _session_lock(self, connection: sqlite3.Connection) -> Record | None:
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE name LIKE 'bridge%'")}
        row = copy = None
        if "bridge_session_lock" in tables:
            columns = "session_id, pc_name, acquired_at, heartbeat_at, is_active"
            row = connection.execute(f"SELECT {columns} FROM bridge_session_lock {_BRIDGE}").fetchone()
        if "bridge_torch" in tables:
            columns = "run, pc_name, acquired_at, epoch, utc_offset"
            copy = connection.execute(f"SELECT {columns} FROM bridge_torch {_BRIDGE}").fetchone()
        if row is None:
            return None
        run, pc, _, beat, active = row
        *claim, epoch, offset = copy or (None, 0, "")
        if claim != list(row[:3]):
            run, offset = None, ""
        moment = parse_time(f"{beat}{offset}") or parse_time(beat)
        age = 0.0 if moment is None else max(0.0, self._clock.now() - moment)
        return Record(str(pc), run, epoch, bool(active), str(beat), age)

    @contextmanager
    def _transaction(self, begin: str, create: bool = False) -> Iterator[sqlite3.Connection]:
        uri = sqlite_uri(self._path, "rwc" if create else "rw")
        try:
            with closing(sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None)) as connection:
                self._has_existed = True
                connection.execute(begin)
                yield connection
                connection.commit()
        except sqlite3.Error as error:
            cause = f"Cannot use the torch database {self._path}: {error}."
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _PASSING:
                raise StoreUnreachable(cause, "Another program keeps it locked; try again.") from error
            raise StoreUnusable(
                cause, "Check that its folder exists and that it is a SQLite file you can write to."
            ) from error
