"""The heartbeat of a process that waits or runs for long."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from runtime.partners.request import Request
from runtime.system.errors import BachError
from runtime.workspace import sessions
from runtime.workspace.workspace import Workspace

LOOK_SECONDS = 1.0


class Heartbeat:
    """A thread that renews a partner's session and presence files, and the locks that are bound to this process."""

    def __init__(self, workspace: Workspace, request: Request) -> None:
        self._workspace = workspace
        self._request = request
        self._pid = os.getpid()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._beat_until_stopped, name="bach-beat", daemon=True)
        self._thread.start()

    @property
    def is_in_this_process(self) -> bool:
        """False in a forked child, which has the object without the thread, and needs a heartbeat of its own."""
        return self._pid == os.getpid()

    def close(self) -> None:
        if self.is_in_this_process:
            self._stopped.set()
            self._thread.join()

    def _beat_until_stopped(self) -> None:
        workspace = self._workspace
        clock, period = workspace.clock, workspace.settings.beat_seconds
        last = clock.mark()
        # A timer stands still while the PC sleeps, and agents without bach go by the time of day.
        while not self._stopped.wait(min(LOOK_SECONDS, period - clock.since(last))):
            if clock.since(last) < period:
                continue
            last = clock.mark()
            with self._warning_on_failure():
                workspace.process_holds.renew_all()
            with self._warning_on_failure():
                sessions.beat(workspace, self._request)

    @contextmanager
    def _warning_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (BachError, OSError) as error:
            self._request.warn_once(f"Heartbeat failed: {getattr(error, 'cause', error)}")
