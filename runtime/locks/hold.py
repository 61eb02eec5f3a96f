"""A hold: the locks that one request has been given, and those that its process keeps renewing."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from runtime.locks.abandoned import AbandonedLock
from runtime.locks.claim import Claim
from runtime.system.processes import this_process


class Backups(Protocol):
    """What locks need of history, which is built on them and so cannot be imported here."""

    def before(self, claims: Sequence[Claim], confirm: Callable[[Claim], None]) -> None:
        """Keeps the files' contents as the locks find them."""

    def after(self, claims: Sequence[Claim], action: str) -> None:
        """Keeps the files' contents as the locks leave them."""

    def version_before(self, lock: AbandonedLock) -> int | None:
        """The kept version that the holder of an abandoned lock began with."""


class Hold:
    """The claims of one request, all locked."""

    def __init__(self, claims: list[Claim]) -> None:
        self.claims = claims
        self.enclosing_locks: list[Claim] = []
        """The partner's leases and outer locks that it works under."""
        self.action: str | None = None
        """What history is to call the content that it leaves. None until the backup has been taken."""
        self.lost: list[Claim] = []
        """Those of which the holder has been warned that they are lost."""

    @property
    def token(self) -> str:
        return self.claims[0].token


class ProcessHolds:
    """The holds that are bound to this process, for its heartbeat to renew.

    A forked child inherits them, and must touch neither their locks nor the mutex of each.
    """

    def __init__(self) -> None:
        self._holds: dict[Hold, tuple[str, threading.Lock, Callable[[Hold], None]]] = {}

    @contextmanager
    def renewing(self, hold: Hold, renew: Callable[[Hold], None], release: Callable[[bool], None]) -> Iterator[None]:
        """Has the hold renewed during the block. Then calls `release`, with whether the block has raised."""
        process, mutex, has_raised = this_process(), threading.Lock(), True
        try:
            self._holds[hold] = (process, mutex, renew)
            yield
            has_raised = False
        finally:
            if process == this_process():
                with mutex:  # or a renewal that is under way would take the release for a loss
                    self._holds.pop(hold, None)
                release(has_raised)

    def renew_all(self) -> None:
        for hold, (process, mutex, renew) in self._holds.copy().items():
            if process == this_process():
                with mutex:
                    if hold in self._holds:
                        renew(hold)
