"""When the courier makes a round: at once when there is something to carry, and hardly ever while nothing happens."""

import math

from runtime.eventlog.engine import Engine
from runtime.exchange.courier import Courier
from runtime.exchange.sealed_store import SealedStore
from runtime.exchange.store import Entry
from runtime.exchange.torch_role import TorchRole

POLL_SECONDS = 0.1
"""How often bach.db is asked for something to send. The processes that write it wake nobody."""
LOOK_SECONDS = 0.5
"""How often the store is listed, unless it says when it has changed."""
BUSY_SECONDS = 1.0
"""Between two rounds while agents write to bach.db, or while something is amiss."""
IDLE_SECONDS = 10.0
_NEWEST_TO_SEND = "SELECT (SELECT max(number) FROM parcels), (SELECT max(id) FROM deliveries)"


class Rounds:
    """Compares the database, the store and the daemon's role with how the last round found them."""

    def __init__(self, engine: Engine, store: SealedStore, courier: Courier) -> None:
        self.courier = courier
        self._database = engine.database
        self._clock = engine.clock
        self._store = store
        self._to_send: object = None
        self._entries: list[Entry] = []
        self._data_version: object = None
        self._looked_at = self._round_at = self._swept_at = -math.inf

    def run_if_due(self, torch_role: TorchRole, is_woken: bool) -> bool:
        """Says whether it has run one."""
        now = self._clock.monotonic()
        to_send = (torch_role, self._database.rows(_NEWEST_TO_SEND))
        is_urgent = to_send != self._to_send
        if not (is_urgent or is_woken or now - self._looked_at >= LOOK_SECONDS):
            return False
        self._looked_at, self._to_send = now, None  # so that a round that fails is repeated
        data_version = self._database.rows("PRAGMA data_version")
        is_busy = data_version != self._data_version or bool(self.courier.troubles)
        is_time = now - self._round_at >= (BUSY_SECONDS if is_busy else IDLE_SECONDS)
        is_due = is_urgent or is_time or self.courier.is_beat_due
        entries = self._entries
        if is_due or is_woken or not self._store.is_watched:
            entries = self._store.entries()
        is_due = is_due or entries != self._entries
        if is_due:
            self.courier.run_round(entries)
            self._round_at, self._entries, self._data_version = now, entries, data_version
        self._to_send = to_send
        if now - self._swept_at >= IDLE_SECONDS:  # no hook tells that a client has died
            self._swept_at = now
            self.courier.agents.sweep()
        return is_due
