"""The supervisor's end of the icon, which is a process of its own.

Desktop libraries hang, reset signal handlers, and exit when the display goes. In a child they can do
none of that to the process that holds the tray lock. Views go to it, and clicks come back, as JSON lines.
"""

import json
import queue
import subprocess
import threading
from contextlib import suppress
from dataclasses import asdict
from typing import IO

from loguru import logger

from runtime.service.trigger_queue import TriggerQueue
from statemachines.tray import Trigger
from tray.spawning import spawn_module
from tray.view_model import View


class Display:
    """Sends views and notices to the icon, and queues its clicks. A headless tray never opens it."""

    def __init__(self, triggers: TriggerQueue[Trigger]) -> None:
        self.is_open = False
        self._triggers = triggers
        self._outgoing: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._writer: threading.Thread | None = None
        self._shown: View | None = None

    def open(self) -> None:
        icon = spawn_module(["tray.icon"], {}, pipes=subprocess.PIPE)
        self.is_open = True
        self._writer = threading.Thread(target=self._write, args=(icon.stdin,), daemon=True)
        self._writer.start()
        threading.Thread(target=self._read, args=(icon,), daemon=True).start()

    def show(self, view: View) -> None:
        if view != self._shown:
            self._shown = view
            self._outgoing.put({"view": asdict(view)})

    def notify(self, title: str, text: str) -> None:
        if self.is_open:
            self._outgoing.put({"notice": [title, text]})

    def close(self) -> None:
        self.is_open = False
        self._outgoing.put(None)
        if self._writer:
            self._writer.join(timeout=1)

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while message := self._outgoing.get():
                pipe.write(json.dumps(message).encode() + b"\n")
                pipe.flush()

    def _read(self, icon: subprocess.Popen[bytes]) -> None:
        explained = False
        for line in icon.stdout or ():
            with suppress(ValueError):  # a desktop library has printed something
                kind, text = json.loads(line)
                if kind == "click":
                    self._triggers.put(Trigger(text), by="menu")
                elif not explained:
                    explained = True
                    logger.warning("{} Supervision goes on.", text)
        code = icon.wait()
        if self.is_open and not explained:
            logger.warning("The icon has ended (exit code {}). Supervision goes on.", code)
        self.is_open = False
