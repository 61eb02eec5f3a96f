"""What other processes ask of a running daemon or tray.

A request is a file named after the run. Unlike a signal, that is graceful on Windows too, cannot hit
a reused PID, and can be made before the process has started.
"""

import os
from contextlib import suppress
from enum import StrEnum, auto

from runtime.config.settings import Settings, make_private_folder
from runtime.system.errors import explaining


class ServiceRequest(StrEnum):
    """The kinds of request. The value ends the file's name."""

    STOP = auto()
    FORCE = auto()
    """Take the torch by force. It stays until the daemon stands by."""
    TRAY = auto()
    """Stands for the whole run, and holds the identity of the tray that the daemon is to end with."""


class ServiceRequests:
    """The request files of one run. Other processes make them, and the run takes them."""

    def __init__(self, settings: Settings, run: str) -> None:
        self._paths = {kind: settings.data("requests", f"{run}.{kind}") for kind in ServiceRequest}

    def make(self, kind: ServiceRequest, text: str = "") -> None:
        with explaining(f"write {self._paths[kind]}"):
            make_private_folder(os.path.dirname(self._paths[kind]))
            with open(self._paths[kind], "w", encoding="utf-8") as file:
                file.write(text)

    def read(self, kind: ServiceRequest) -> str | None:
        with suppress(OSError), open(self._paths[kind], encoding="utf-8") as file:
            return file.read()
        return None

    def take(self, kind: ServiceRequest) -> bool:
        """Says whether the request stood, and removes it."""
        with suppress(OSError):
            os.unlink(self._paths[kind])
            return True
        return False

    def clear(self) -> None:
        for kind in ServiceRequest:
            self.take(kind)
