"""How signals, threads and menu clicks reach a loop: they queue a trigger, and the loop alone fires."""

import queue
import signal

from statemachines.core import Facts

TriggerQueue = queue.SimpleQueue[tuple[str, Facts]]


def queue_for_signals() -> TriggerQueue:
    """From here on, the signals that ask a process to end arrive as `stop_asked`."""
    inbox = TriggerQueue()
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):  # nohup
            signal.signal(number, lambda received, _: inbox.put(("stop_asked", {"by": signal.Signals(received).name})))
    return inbox
