"""One stretch of the bridge's work, with the torch or without, and the threads that do it."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from runtime.system.errors import BachError, DatabaseUnavailable

IDLE_SECONDS = 5
"""How long a thread with an empty queue waits, unless it is woken."""
END_SECONDS = 2.5
"""How long the end of a period waits for the threads that are in the middle of their work."""
T = TypeVar("T")


class WorkPeriod:
    """Tells the bridge's threads when to end. What one period leaves undone, the next inspects."""

    def __init__(self) -> None:
        self.id = os.urandom(4).hex()
        """Events of deliveries have it as the fact `shift`."""
        self.is_closing = False
        """No new message is read or run. What is in the outbox still goes out."""
        self._over = threading.Event()

    @property
    def is_over(self) -> bool:
        return self._over.is_set()

    def end(self) -> None:
        self._over.set()

    def sleep(self, seconds: float) -> None:
        """Sleeps, but not past the end of the period."""
        self._over.wait(seconds)

    def attempt(self, work: Callable[[], None], complain: Callable[[str], None]) -> None:
        """Lets no failure end a thread: a bridge that hears nothing more is worse than one that complains."""
        try:
            work()
        except Exception as error:
            complain(error.cause if isinstance(error, BachError) else f"The bridge failed: {error!r}.")
            self.sleep(1)

    def retry_until_recorded(self, record: Callable[[], T], on_failure: Callable[[str], None]) -> T:
        """Calls `record` until the database takes it: what has happened must not be lost to a busy or full one."""
        while True:
            try:
                return record()
            except DatabaseUnavailable as error:
                if self.is_over:
                    raise
                on_failure(error.cause)
                self.sleep(1)


def start_thread(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name="bach-bridge", daemon=True)
    thread.start()
    return thread


def join_threads(threads: Iterable[threading.Thread], seconds: float) -> None:
    """Waits this long for all of them together."""
    deadline = time.monotonic() + seconds
    for thread in list(threads):
        thread.join(max(0.0, deadline - time.monotonic()))
