"""How signals, threads and menu clicks reach a loop: they queue a trigger or wake it, and the loop alone fires."""

import queue
import signal
from typing import Generic, NamedTuple

from statemachines.core import Facts, TriggerT


class QueuedTrigger(NamedTuple, Generic[TriggerT]):
    """A person's request on its way to the loop. The fact `by` says how it was made."""

    trigger: TriggerT
    facts: Facts


class TriggerQueue(Generic[TriggerT]):
    """What a loop waits on between its rounds. Any thread, and a signal handler, may put and wake."""

    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[QueuedTrigger[TriggerT] | None] = queue.SimpleQueue()

    def put(self, trigger: TriggerT, by: str) -> None:
        self._queue.put(QueuedTrigger(trigger, {"by": by}))

    def wake(self) -> None:
        """Ends the loop's pause, and fires nothing."""
        self._queue.put(None)

    def wait(self, seconds: float) -> QueuedTrigger[TriggerT] | None:
        """The next trigger, or None after a wake-up or when the time is over."""
        try:
            return self._queue.get(timeout=seconds)
        except queue.Empty:
            return None


def queue_for_signals(stop: TriggerT) -> TriggerQueue[TriggerT]:
    """A new queue. From here on, the signals that ask a process to end arrive in it as `stop`."""
    triggers = TriggerQueue[TriggerT]()
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):  # nohup
            signal.signal(number, lambda received, _: triggers.put(stop, by=signal.Signals(received).name))
    return triggers
