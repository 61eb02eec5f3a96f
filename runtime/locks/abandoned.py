"""Locks whose holders died or fell silent, remembered until the next holder has been told.

Any command may clear such a lock away, long before somebody wants the path. So the news waits in a table.
"""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from runtime.eventlog.database import Database
from runtime.partners.request import Request
from runtime.system.clock import Clock
from runtime.system.paths import Target, lineage, path_key
from runtime.system.text import first_of, path_word

KEPT_SECONDS = 30 * 86400
NOTICES_SHOWN = 10


class AbandonedLock(NamedTuple):
    """A lock that ended without its holder, whose work on the path may be half done."""

    path: str
    partner: str
    session: str | None
    died: bool
    """False if it only fell silent."""
    since: float
    """When the holder asked for it."""


class AbandonedLocks:
    """The table of those that no successor has heard of yet."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    def add(self, lock: AbandonedLock) -> None:
        now = self._clock.now()
        self._database.change("DELETE FROM abandoned_locks WHERE at < ?", (now - KEPT_SECONDS,))
        self._database.change(
            "INSERT OR IGNORE INTO abandoned_locks VALUES (?, ?, ?, ?, ?, ?, ?)",
            (path_key(lock.path), lock.path, lock.partner, lock.session, lock.died, lock.since, now),
        )

    def take(self, targets: Sequence[Target]) -> list[AbandonedLock]:
        """Removes and returns those that overlap the targets, which the caller holds."""
        if not self._database.rows("SELECT 1 FROM abandoned_locks LIMIT 1"):
            return []
        found = {}
        for target in targets:
            below, above = os.path.join(target.key, ""), lineage(target.key)
            for key, *lock in self._database.rows(
                "SELECT key, path, partner, session, died, since FROM abandoned_locks "
                f"WHERE key BETWEEN ? AND ? OR key IN ({', '.join('?' * len(above))})",
                (below, f"{below}\U0010ffff", *above),
            ):
                found[key] = AbandonedLock(*lock)
        for key in found:
            self._database.change("DELETE FROM abandoned_locks WHERE key = ?", (key,))
        return list(found.values())


def takeover_notices(
    locks: Sequence[AbandonedLock], version_before: Callable[[AbandonedLock], int | None], request: Request
) -> list[str]:
    """What the next holder is told: whose each lock was, and how to see the change."""
    notices = [_notice(lock, request, version_before(lock)) for lock in locks[:NOTICES_SHOWN]]
    if others := locks[NOTICES_SHOWN:]:
        paths = first_of([request.shown(lock.path) for lock in others], NOTICES_SHOWN)
        notices.append(f"These were left locked too, and may be half done: {', '.join(paths)}.")
    return notices


def _notice(lock: AbandonedLock, request: Request, version: int | None) -> str:
    name = request.shown(lock.path)
    fate = "died" if lock.died else "fell silent"
    news = f"{lock.partner} {fate} while it held {name}, so its work there may be half done."
    if version is None:
        return f"{news} History has no earlier content of it, so look it over, in a checkout with: git diff"
    if not request.can_run_bach:
        return f"{news} It began with version {version}, which bach's restore tool can put back."
    return f"{news} See the change: bach llm diff {path_word(name)} --version {version}"
