"""When a connector last polled well, and what last went wrong. A file, so that a broken database shows too."""

import json
import os
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from runtime.config.settings import Settings, make_private_folder
from runtime.system.atomic_files import put
from runtime.system.clock import Clock

WRITE_SECONDS = 1.0
RESPONDER = "responder"
"""The responder has a file as a connector does. Its trouble is why it cannot start, and is empty if it can."""
EXCHANGE = "exchange"
"""So has the exchange with other PCs. Its trouble is empty once it has passed."""


@dataclass(frozen=True)
class Health:
    """The times of the last good poll and of the last trouble, 0 for never, and that trouble in words."""

    polled: float = 0.0
    troubled: float = 0.0
    trouble: str = ""


class HealthFile:
    """Keeps the `Health` of one connector where other processes can read it. A bad file counts as empty."""

    def __init__(self, settings: Settings, clock: Clock, connector: str) -> None:
        self._path = settings.data("connectors", f"{connector}.json")
        self._clock = clock
        self._writing = threading.Lock()
        self.health = Health()
        with suppress(OSError, ValueError, TypeError, LookupError), open(self._path, encoding="utf-8") as file:
            fields = json.load(file)
            self.health = Health(float(fields["polled"]), float(fields["troubled"]), str(fields["trouble"]))

    def note_poll(self) -> None:
        now = self._clock.now()
        with self._writing:
            if abs(now - self.health.polled) >= WRITE_SECONDS or self.health.troubled > self.health.polled:
                self._write(replace(self.health, polled=now))

    def note_trouble(self, words: str) -> None:
        with self._writing:
            self._write(replace(self.health, troubled=self._clock.now(), trouble=words))

    def _write(self, health: Health) -> None:
        self.health = health
        with suppress(OSError):  # then the status shows an old poll, which errs on the safe side
            make_private_folder(os.path.dirname(self._path))
            put(self._path, json.dumps(asdict(health)).encode())
