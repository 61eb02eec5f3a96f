"""The store as the courier sees it: what it writes is sealed, and what it reads has been sealed by a PC of the user."""

import math

from runtime.exchange.sealing import Seal
from runtime.exchange.store import Entry, ExchangeStore, writer_of_status


class SealedStore:
    """Remembers which entries it could not open, and reads one again only once it has changed."""

    def __init__(self, store: ExchangeStore, seal: Seal) -> None:
        self._unreadable: set[Entry] = set()
        """Half synced, damaged, forged, or sealed with another secret."""
        self._statuses: dict[str, tuple[Entry, float]] = {}
        """Each unreadable status as it was last seen, and when it last changed."""
        self._store = store
        self._seal = seal
        self._settled: set[Entry] = set()

    @property
    def is_watched(self) -> bool:
        return self._store.is_watched

    def entries(self) -> list[Entry]:
        found = self._store.entries()
        self._unreadable.intersection_update(found)
        self._settled.intersection_update(found)
        return found

    def open(self, entry: Entry, limit: int) -> bytes | None:
        if entry in self._settled:
            return None
        content = self._seal.open(entry.name, self._store.read(entry)) if entry.size <= limit else None
        if content is None:
            self._unreadable.add(entry)
            self._settled.add(entry)
        else:
            self._unreadable.discard(entry)
        return content

    def unreadable_names(self, now: float, quiet_seconds: float) -> list[str]:
        """A status counts only while somebody rewrites it. A PC that is gone leaves one, under a former secret too."""
        before, self._statuses = self._statuses, {}
        names = []
        for entry in self._unreadable:
            if writer_of_status(entry.name):
                last, changed = before.get(entry.name, (entry, -math.inf))
                changed = changed if entry == last else now
                self._statuses[entry.name] = entry, changed
                if now - changed > quiet_seconds:
                    continue
            names.append(entry.name)
        return sorted(names)

    def try_all_again(self) -> None:
        """An entry may have become readable without changing its size or its time."""
        self._settled.clear()

    def write(self, name: str, content: bytes) -> None:
        self._store.write(name, self._seal.close(name, content))

    def remove(self, names: list[str]) -> None:
        if names:
            self._store.remove(names)
