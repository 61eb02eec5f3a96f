"""How long a holder has been silent."""

import math

from runtime.system.clock import Clock
from runtime.torch.store import Record

UNWATCHED_SECONDS = 5.0


class Silence:
    """Measures how long the holder has not beaten: on this PC's clock, and only while the store was watched.

    After a laptop's sleep or an outage, a holder's heartbeats may just not have arrived yet. A record's own
    age is believed at the first look only, and only if `believe_age`.
    """

    def __init__(self, clock: Clock, believe_age: bool) -> None:
        self._clock = clock
        self._believe_age = believe_age
        self._seen: Record | None = None
        self._looked_at: float | None = None
        self._seconds = 0.0

    def of(self, record: Record | None) -> float:
        now = self._clock.monotonic()
        if self._looked_at is None:
            self._seconds = record.age if record and self._believe_age else 0
        elif record is None or not record.unchanged_since(self._seen):
            self._seconds = 0
        elif now - self._looked_at < UNWATCHED_SECONDS:
            self._seconds += now - self._looked_at
        self._seen, self._looked_at = record, now
        return self._seconds

    def interrupt(self) -> None:
        """A look has failed. What kept this PC from the store may have kept the holder from it too."""
        self._looked_at = -math.inf
