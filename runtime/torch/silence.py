"""How long a holder has been silent."""

from runtime.clock import Clock
from runtime.torch.store import Record


class Silence:
    """Believes a record's own age at the first look only, and from then on goes by this PC's clock."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._seen: Record | None = None
        self._since: float | None = None

    def of(self, record: Record | None) -> float:
        now = self._clock.monotonic()
        if self._since is None:
            self._since = now - (record.age if record else 0)
        elif record is None or not record.unchanged_since(self._seen):
            self._since = now
        self._seen = record
        return now - self._since
