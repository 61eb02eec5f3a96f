"""One stretch of work under the torch: all that the daemon's loop and the bridge's threads share.

The threads never touch the torch store, and the loop never waits for a thread's service.
"""

import threading
from collections.abc import Callable

from runtime.bridge.cursors import Cursors
from runtime.bridge.work_period import WorkPeriod
from runtime.system.clock import Clock, Mark

FRESH_SECONDS = 2.0
"""How long a look at the torch counts."""


class TorchTenure(WorkPeriod):
    """Tells the bridge's threads whether they may act, and carries their cursors to the loop's next heartbeat.

    `last_holder` is the PC that held the torch before. `wake_loop` makes the daemon look at the torch at once.
    """

    def __init__(self, clock: Clock, last_holder: str | None, wake_loop: Callable[[], None]) -> None:
        super().__init__()
        self.last_holder = last_holder
        self.cursors = Cursors()
        self.has_cursors = False
        self._clock = clock
        self._wake_loop = wake_loop
        self._changed = threading.Condition()
        self._is_paused = False
        self._looked: Mark | None = None
        self._trust = (clock.mark(), 0.0)
        # Changes of the cursors that a thread waits for are numbered. These are the last one that was made, that was
        # put into a heartbeat, and that has reached the store.
        self._asked = 0
        self._offered = 0
        self._carried = 0

    @property
    def may_act(self) -> bool:
        """Whether a thread may call a service now.

        It takes a fresh look at the torch, since a daemon that was frozen, or is stuck in its store, cannot pause.
        """
        if self.is_over or self._is_paused or self._looked is None:
            return False
        return self._clock.since(self._looked) < FRESH_SECONDS

    @property
    def trusted_seconds(self) -> float:
        """How much longer work that has begun may go on."""
        since, seconds = self._trust
        return seconds - self._clock.since(since)

    @property
    def wants_beat(self) -> bool:
        """Whether a thread waits for a heartbeat to carry its cursors."""
        return self._asked > self._carried

    def trust(self, seconds: float) -> None:
        """Lets work that has begun go on for this long from now."""
        self._trust = (self._clock.mark(), seconds)

    def adopt(self, cursors: Cursors) -> None:
        """Begins with the cursors that the torch store holds."""
        self.cursors = cursors
        self.has_cursors = True

    def offer(self) -> str | None:
        """The cursors for the heartbeat that is about to be sent."""
        with self._changed:
            self._offered = self._asked
            return self.cursors.text if self.has_cursors else None

    def confirm(self, looked: Mark, with_beat: bool) -> None:
        """A look that began at `looked` has shown the torch to be here. `with_beat`: it carried the last offer."""
        with self._changed:
            self._looked = looked
            if with_beat:
                self._carried = self._offered
            self._changed.notify_all()

    def pause(self, is_paused: bool) -> None:
        with self._changed:
            self._is_paused = is_paused
            self._changed.notify_all()

    def end(self) -> None:
        with self._changed:
            super().end()
            self._changed.notify_all()

    def wait_for_torch(self) -> bool:
        """Waits until a thread may act. False once the tenure is over."""
        with self._changed:
            self._changed.wait_for(lambda: self.is_over or self.may_act)
        return not self.is_over

    def change_cursors(self, change: Callable[[Cursors], Cursors], wait: bool) -> bool:
        """Changes the cursors. With `wait`, returns when a heartbeat has carried that, or False when none will."""
        with self._changed:
            self.cursors = change(self.cursors)
            if not wait:
                return True
            self._asked += 1
            mine = self._asked
            self._wake_loop()
            self._changed.wait_for(lambda: self.is_over or self._carried >= mine)
            return self._carried >= mine
