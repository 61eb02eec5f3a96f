"""The bridge as the daemon's loop sees it. Without connectors it does nothing, and loads nothing."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from loguru import logger

from runtime.bridge.chat.cursors import Cursors
from runtime.bridge.chat.plan import Plan
from runtime.bridge.chat.shift import Shift
from runtime.clock import Mark
from runtime.eventlog.engine import Engine
from runtime.torch.store import Store, StoreUnreachable

if TYPE_CHECKING:
    from runtime.bridge.chat.crew import Crew
    from runtime.workspace.desk import Desk

NOTICE_SECONDS = 5.0
FAREWELL_SECONDS = 2.0
"""With flushing and ending, less than the tray gives a daemon to stop."""


class Bridge:
    def __init__(self, engine: Engine, store: Store, plan: Plan, wake_loop: Callable[[], None]) -> None:
        self.last_holder: str | None = None
        self._engine = engine
        self._store = store
        self._plan = plan
        self._wake_loop = wake_loop
        self._crew: Crew | None = None
        """That of the last shift stays, for its notice."""

    @property
    def is_started(self) -> bool:
        return self._shift is not None

    @property
    def wants_beat(self) -> bool:
        return self._shift is not None and self._shift.wants_beat

    def start(self) -> None:
        if self._shift:
            self._shift.pause(False)
        elif self._plan.connectors:
            from runtime.bridge.chat.crew import Crew

            self._crew = Crew(self._desk, self._plan, Shift(self._engine.clock, self.last_holder, self._wake_loop))
            self.last_holder = None

    def pause(self) -> None:
        if self._shift:
            self._shift.pause(True)

    def extend(self, seconds: float) -> None:
        if self._shift:
            self._shift.trust(seconds)

    def cursors(self) -> str | None:
        """For a heartbeat. None leaves those in the store as they are."""
        return self._shift.offer() if self._shift else None

    def confirm(self, looked: Mark, with_beat: bool) -> None:
        """A look has shown the torch to be this run's. The first of a shift fetches the cursors, which can fail."""
        if shift := self._shift:
            if not shift.has_cursors:
                shift.cursors, shift.has_cursors = Cursors.merged(self._store.cursors()), True
            shift.confirm(looked, with_beat)

    def end(self) -> None:
        if self._crew and self._shift:
            self._crew.end()

    def finish(self) -> None:
        if self._crew and self._shift:
            self._crew.flush()
            self._crew.end()
            self.give_notice(f"The daemon on {self._engine.settings.pc_name} has stopped.", False, FAREWELL_SECONDS)

    def give_notice(self, headline: str, always: bool, seconds: float = NOTICE_SECONDS) -> None:
        if self._crew:
            copies = None
            with suppress(StoreUnreachable):
                copies = self._store.cursors()
            self._crew.give_notice(headline, copies, always, seconds)

    @property
    def _shift(self) -> Shift | None:
        return self._crew.shift if self._crew and not self._crew.shift.is_over else None

    @cached_property
    def _desk(self) -> Desk:
        """With an engine of its own, so that the loop never waits for a thread's connection."""
        from runtime.workspace.desk import Desk

        desk = Desk(self._engine.settings, lambda words: logger.warning("{}", words), self._engine.clock)
        desk.engine.run, desk.engine.actor = self._engine.run, self._engine.actor
        desk.engine.database.may_create, desk.engine.database.is_durable = False, True
        return desk
