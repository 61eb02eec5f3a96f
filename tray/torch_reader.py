"""Finds out who holds the torch, for the icon."""

import threading

from runtime.config.settings import Settings
from runtime.system.clock import Clock
from runtime.system.errors import BachError
from runtime.torch.choice import choose_store
from runtime.torch.store import Store

ANSWER_SECONDS = 0.1


class TorchReader:
    """Reads the torch's store in a thread, because one that does not answer must not hold up supervision.

    The store stays open: logging in to PostgreSQL for each look would cost more than all else that the tray does.
    """

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._store: Store | None = None
        self._reader: threading.Thread | None = None
        self._holder = "unknown"

    def holder(self, torch: str) -> str:
        """The holder's name in this store, or words in its place. A slow store's answer comes with a later call."""
        if not (self._reader and self._reader.is_alive()):
            self._reader = threading.Thread(target=self._read, args=(torch,), daemon=True)
            self._reader.start()
            self._reader.join(ANSWER_SECONDS)
        return self._holder

    def _read(self, torch: str) -> None:
        if self._store and torch != self._settings.torch:
            self._store.close()
            self._store = None
        self._settings = self._settings._replace(torch=torch)
        try:
            self._store = self._store or choose_store(self._settings, self._clock)
            record = self._store.read()
            self._holder = record.pc if record and record.active else "free"
        except BachError:
            self._holder = "store unreachable"
