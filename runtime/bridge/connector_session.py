"""One connector as the threads of a shift use it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from loguru import logger

from runtime.bridge.config import BridgeConfig
from runtime.bridge.connectors.catalog import open_connector
from runtime.bridge.connectors.connector import ConnectorError
from runtime.bridge.health import HealthFile
from runtime.config.connectors import Options
from runtime.eventlog.engine import Engine

LOG_AGAIN_SECONDS = 600
PAUSE_LIMIT = 60
"""The longest pause between two tries, in units of `retry_seconds`."""


class ConnectorSession:
    def __init__(self, options: Options, plan: BridgeConfig, engine: Engine) -> None:
        self.name = options.name
        self.options = options
        self.connector = open_connector(options)
        self.connector.on_overdue = self.complain
        self.health = HealthFile(engine.settings, engine.clock, options.name)
        self.has_mail = threading.Event()
        self._plan = plan
        self._clock = engine.clock
        self._logged: dict[str, float] = {}

    def complain(self, words: str) -> None:
        """Shows in the status at once, and in the log unless it has just been there."""
        words, now = self._plan.without_tokens(words), self._clock.monotonic()
        self.health.note_trouble(words)
        self._logged = {said: at for said, at in self._logged.items() if now - at < LOG_AGAIN_SECONDS}
        if words not in self._logged:
            self._logged = {**self._logged, words: now}
            logger.warning("{}", words)

    def pause_after(self, failures: int) -> float:
        return self.options.retry_seconds * float(min(2 ** min(max(failures - 1, 0), 16), PAUSE_LIMIT))

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Whatever goes wrong in an adapter leaves as a `Trouble`."""
        try:
            yield
        except ConnectorError:
            raise
        except Exception as error:
            cause = self._plan.without_tokens(f"{self.name} failed: {error!r}")[:300]
            raise ConnectorError(f"{cause}.", "Please report this.", unknown=True) from None
