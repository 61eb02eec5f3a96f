"""Finds a person's id by a code that only the terminal shows. It acknowledges nothing, so nothing is lost."""

import secrets
import time
from collections.abc import Mapping

from runtime.bridge.connectors.connector import Connector, ConnectorError, Incoming

PAUSE_SECONDS = 0.5


class Pairing:
    """Makes up a code, and waits for the message that ends with it."""

    def __init__(self, connector: Connector) -> None:
        self.code = f"{secrets.randbelow(10**8):08}"
        self._connector = connector
        # A channel is read from its newest message on, so that must be fixed before the code is shown.
        self._marks: Mapping[str, int] = {} if connector.poll_waits else connector.poll({}).marks

    def wait(self, seconds: float) -> Incoming | None:
        """The message with the code, or None if none comes in time."""
        deadline = time.monotonic() + seconds
        while True:
            pause = PAUSE_SECONDS
            try:
                batch = self._connector.poll(self._marks)
                self._marks = {**self._marks, **batch.marks}
                for message in batch.messages:
                    if (message.text or "").split()[-1:] == [self.code]:
                        return message
            except ConnectorError as error:
                if error.lasting or time.monotonic() > deadline:
                    raise
                pause = max(1.0, error.retry_after)
            if time.monotonic() + pause > deadline:
                return None
            time.sleep(pause)
