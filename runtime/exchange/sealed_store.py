"""The store as the courier sees it: what it writes is sealed, and what it reads has been sealed by a PC of the user."""

from runtime.exchange.sealing import Seal
from runtime.exchange.store import Entry, ExchangeStore


class SealedStore:
    """Remembers which entries it could not open, and reads one again only once it has changed."""

    def __init__(self, store: ExchangeStore, seal: Seal) -> None:
        self.unreadable: set[Entry] = set()
        """Half synced, damaged, forged, or sealed with another secret."""
        self._store = store
        self._seal = seal
        self._settled: set[Entry] = set()

    def entries(self) -> list[Entry]:
        found = self._store.entries()
        self.unreadable.intersection_update(found)
        self._settled.intersection_update(found)
        return found

    def open(self, entry: Entry, limit: int) -> bytes | None:
        if entry in self._settled:
            return None
        content = self._seal.open(entry.name, self._store.read(entry)) if entry.size <= limit else None
        if content is None:
            self.unreadable.add(entry)
            self._settled.add(entry)
        else:
            self.unreadable.discard(entry)
        return content

    def try_all_again(self) -> None:
        """An entry may have become readable without changing its size or its time."""
        self._settled.clear()

    def write(self, name: str, content: bytes) -> None:
        self._store.write(name, self._seal.close(name, content))

    def remove(self, names: list[str]) -> None:
        if names:
            self._store.remove(names)
