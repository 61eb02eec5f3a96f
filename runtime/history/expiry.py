"""Keeps history within its limits of age and size, in steps so small that no hook notices one.

A path only ever loses its oldest version, because the row before a version is the state before that change. Pinned
versions stay. What a step leaves undone waits for the next, so both limits can be exceeded for a while.

The table `usage` finds the path that takes most space without a look at every version. Its figure for a path is never
too low: each new version raises it, and it is measured afresh before the path has to give anything up.
"""

from dataclasses import dataclass
from typing import NamedTuple

from runtime.eventlog.database import Database
from runtime.eventlog.sizes import space_in
from runtime.history.contents import Contents
from runtime.history.tables import VERSION_BYTES

TOTAL_LIMIT = 2**30
AGE_LIMIT_SECONDS = 30 * 86400
RECENT_SECONDS = 7 * 86400
"""Work that was seen within this time never makes room for a file that takes more space than its own."""
STEP_VERSIONS = 200
STEP_BYTES = 64 * 2**20
RECORDS_PER_STEP = 50
MOST_MEASURED_VERSIONS = 5000
"""Measuring a path with more would stall a hook. Its figure in `usage` is taken as it stands."""


@dataclass
class _Allowance:
    """How much more one step may drop."""

    versions: int = STEP_VERSIONS
    stored_bytes: int = STEP_BYTES

    @property
    def is_spent(self) -> bool:
        return self.versions <= 0 or self.stored_bytes <= 0


class _Usage(NamedTuple):
    """What history keeps of one path. A content that several paths share counts for each."""

    path: str
    versions: int
    stored_bytes: int


class Expiry:
    """Drops versions from history.db. Its methods are called inside a transaction, and take paths as keys."""

    def __init__(self, database: Database, contents: Contents, total_limit: int) -> None:
        self._database = database
        self._contents = contents
        self._total_limit = total_limit
        self._last_step: float | None = None
        self._records_since_step = 0
        self._bytes_since_step = 0

    def count_version(self, path: str, content_bytes: int) -> None:
        """Adds a new version to what its path uses."""
        upsert = "INSERT INTO usage VALUES (?1, ?2) ON CONFLICT (path) DO UPDATE SET bytes = bytes + ?2"
        self._database.change(upsert, (path, VERSION_BYTES + content_bytes))
        self._bytes_since_step += content_bytes

    def after_record(self, path: str, now: float) -> None:
        """Takes a step if one is due. A scan records thousands of files at once, and must not pay a step for each."""
        self._records_since_step += 1
        is_due = (
            self._last_step is None
            or abs(now - self._last_step) >= 1
            or self._records_since_step >= RECORDS_PER_STEP
            or self._bytes_since_step >= self._total_limit / 64
        )
        if is_due:
            self._last_step = now
            self._records_since_step = self._bytes_since_step = 0
            self._step(path, now)

    def _step(self, just_recorded: str, now: float) -> None:
        cutoff = now - AGE_LIMIT_SECONDS
        self._database.change(
            "DELETE FROM absent_files WHERE rowid IN (SELECT rowid FROM absent_files WHERE seen < ? LIMIT ?)",
            (cutoff, STEP_VERSIONS),
        )
        allowance = _Allowance()
        while not allowance.is_spent:
            if not self._drop_one_unseen_since(cutoff, allowance):
                break
        while not allowance.is_spent and self._is_too_large():
            if not self._make_room(just_recorded, now, allowance):
                break

    def _make_room(self, just_recorded: str, now: float, allowance: _Allowance) -> bool:
        """Takes from the path that uses most. Says whether there may be more to take."""
        largest = self._find_largest(allowance)
        # Where the newest content needs most of the space, little is won before it goes too. That is the last resort.
        if largest and self._newest_bytes(largest.path) > largest.stored_bytes * 2 / 3:
            if self._drop_unrecent_work(now, allowance):
                return True
            if largest.path == just_recorded:  # it stays for now, and the others pay only for their own excess
                if self._used_bytes() - largest.stored_bytes <= self._total_limit:
                    return False
                largest = self._find_largest(allowance, other_than=just_recorded)
        if largest is None:
            return False
        # A part at a time, as another path may be the largest by then.
        for _ in range(1 + largest.versions // 8):
            self._drop_oldest(largest.path, allowance)
            if allowance.is_spent or not self._is_too_large():
                break
        return True

    def _drop_unrecent_work(self, now: float, allowance: _Allowance) -> bool:
        """Drops what is no longer recent until there is room. Says whether there was any."""
        has_dropped = False
        while self._drop_one_unseen_since(now - RECENT_SECONDS, allowance):
            has_dropped = True
            if allowance.is_spent or not self._is_too_large():
                break
        return has_dropped

    def _drop_one_unseen_since(self, cutoff: float, allowance: _Allowance) -> bool:
        """Deals with the version that was last seen longest ago. False if that was not before `cutoff`."""
        query = "SELECT id, path FROM versions WHERE pinned = 0 AND seen < ? ORDER BY seen, id LIMIT 1"
        found = self._database.rows(query, (cutoff,))
        if not found:
            return False
        number, path = found[0]
        _, _, oldest_seen = self._oldest(path)
        if oldest_seen < cutoff:
            self._drop_oldest(path, allowance)
        else:  # the clock was set back between the two, and this one has to wait for the one before it
            self._database.change("UPDATE versions SET seen = ? WHERE id = ?", (oldest_seen, number))
            allowance.versions -= 1
        return True

    def _drop_oldest(self, path: str, allowance: _Allowance) -> None:
        number, digest, _ = self._oldest(path)
        self._database.change("DELETE FROM versions WHERE id = ?", (number,))
        self._database.change(
            "DELETE FROM usage WHERE path = ?1 AND NOT EXISTS (SELECT 1 FROM versions WHERE path = ?1 AND NOT pinned)",
            (path,),
        )
        allowance.versions -= 1
        allowance.stored_bytes -= self._contents.release(digest)

    def _oldest(self, path: str) -> tuple[int, str | None, float]:
        query = "SELECT id, sha256, seen FROM versions WHERE path = ? AND NOT pinned ORDER BY id LIMIT 1"
        ((number, digest, seen),) = self._database.rows(query, (path,))
        return number, digest, seen

    def _find_largest(self, allowance: _Allowance, other_than: str | None = None) -> _Usage | None:
        """The path that uses most. None if there is none, or if the step ends before that is certain."""
        query = "SELECT path FROM usage WHERE path IS NOT ? ORDER BY bytes DESC LIMIT 1"
        measured = None
        while found := self._database.rows(query, (other_than,)):
            ((path,),) = found
            if measured and measured.path == path:
                return measured
            if allowance.is_spent:
                break
            measured = self._measure(path)
            # Measuring is work too, but must leave enough of the step to drop something.
            allowance.versions -= 1 + min(measured.versions // 100, allowance.versions // 2)
        return None

    def _measure(self, path: str) -> _Usage:
        """Finds what a path really uses, bases included, and corrects its row in `usage`."""
        count = "SELECT count(*) FROM (SELECT 1 FROM versions WHERE path = ? AND NOT pinned LIMIT ?)"
        ((versions,),) = self._database.rows(count, (path, MOST_MEASURED_VERSIONS + 1))
        if versions > MOST_MEASURED_VERSIONS:
            ((estimate,),) = self._database.rows("SELECT bytes FROM usage WHERE path = ?", (path,))
            return _Usage(path, versions, estimate)
        query = """
            WITH RECURSIVE needed (sha256) AS (
                SELECT sha256 FROM versions WHERE path = ?1 AND NOT pinned
                UNION SELECT base FROM contents JOIN needed USING (sha256)
            )
            SELECT total(length(data)) FROM needed JOIN contents USING (sha256)
        """
        ((content_bytes,),) = self._database.rows(query, (path,))
        usage = _Usage(path, versions, versions * VERSION_BYTES + int(content_bytes))
        if versions:
            self._database.change("UPDATE usage SET bytes = ? WHERE path = ?", (usage.stored_bytes, path))
        else:
            self._database.change("DELETE FROM usage WHERE path = ?", (path,))
        return usage

    def _newest_bytes(self, path: str) -> int:
        """What the path would use with only its newest content."""
        digest = self._contents.newest_of(path)
        return VERSION_BYTES + (self._contents.chain_bytes(digest) if digest else 0)

    def _is_too_large(self) -> bool:
        return self._used_bytes() > self._total_limit

    def _used_bytes(self) -> int:
        """Free pages do not count: SQLite fills them before it lets the file grow."""
        return space_in(self._database).used
