"""What the threads of one tenure share about one connector."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from loguru import logger

from runtime.bridge.config import BridgeConfig
from runtime.bridge.connectors.catalog import open_connector
from runtime.bridge.connectors.connector import ConnectorError
from runtime.bridge.health import HealthFile
from runtime.config.connectors import ConnectorOptions
from runtime.eventlog.engine import Engine

LOG_AGAIN_SECONDS = 600
PAUSE_LIMIT = 60
"""The longest pause between two tries, in units of `retry_seconds`."""


class ConnectorSession:
    """An open connector, with its health file, its pauses after failures, and the signal that wakes its sender."""

    def __init__(self, engine: Engine, config: BridgeConfig, options: ConnectorOptions) -> None:
        self.name = options.name
        self.options = options
        self.connector = open_connector(options)
        self.connector.on_overdue = self.complain
        self.has_mail = threading.Event()
        self.longest_pause = options.retry_seconds * PAUSE_LIMIT
        self.health_file = HealthFile(engine.settings, engine.clock, options.name)
        self._config = config
        self._clock = engine.clock
        self._logged_at: dict[str, float] = {}
        """Replaced and never changed, since several threads complain."""

    def note_poll(self) -> None:
        self.health_file.note_poll()

    def complain(self, words: str) -> None:
        """Shows the words in the status at once, and in the log unless they have just been there."""
        words = self._config.without_tokens(words)
        now = self._clock.monotonic()
        self.health_file.note_trouble(words)
        self._logged_at = {said: at for said, at in self._logged_at.items() if now - at < LOG_AGAIN_SECONDS}
        if words not in self._logged_at:
            self._logged_at = {**self._logged_at, words: now}
            logger.warning("{}", words)

    def pause_after(self, failures: int) -> float:
        """Seconds to wait after so many failures in a row. They double, up to `longest_pause`."""
        doublings = min(max(failures - 1, 0), 16)
        return min(self.options.retry_seconds * 2.0**doublings, self.longest_pause)

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Around a call of the connector: whatever goes wrong in it leaves as a `ConnectorError`."""
        try:
            yield
        except ConnectorError:
            raise
        except Exception as error:
            cause = self._config.without_tokens(f"{self.name} failed: {error!r}")[:300]
            raise ConnectorError(f"{cause}.", "Please report this.", unknown=True) from None
