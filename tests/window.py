"""A program on a terminal of its own, at whose keyboard the test sits. POSIX only."""

import os
import re
import subprocess
import threading
import time
from contextlib import suppress

from tests.world import until

ESCAPE = "\x1b"
_CONTROL = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|.)|\s")


class Window:
    def __init__(self, world, command, cwd=None, **env):
        import fcntl
        import termios

        self._keyboard, screen = os.openpty()
        termios.tcsetwinsize(screen, (50, 160))
        self._output = b""
        self.process = world.adopt(
            subprocess.Popen(
                list(map(str, command)),
                stdin=screen,
                stdout=screen,
                stderr=screen,
                cwd=cwd or world.project,
                env=world.env(**env),
                start_new_session=True,
                preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            )
        )
        os.close(screen)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with suppress(OSError):  # the last process on the terminal has ended
            while chunk := os.read(self._keyboard, 65536):
                self._output += chunk
        os.close(self._keyboard)

    @property
    def text(self):
        return self._output.decode(errors="replace")

    def wait_for(self, words):
        """Until it has shown these words since the last key. Programs move the cursor in place of spaces."""
        try:
            until(lambda: _CONTROL.sub("", words) in _CONTROL.sub("", self.text), 90)
        except AssertionError:
            raise AssertionError(f"{words!r} is not in: {_CONTROL.sub(' ', self.text)[-3000:]}") from None

    def press(self, keys):
        self._output = b""
        os.write(self._keyboard, keys.encode())

    def enter(self, line):
        self.press(line)
        self.wait_for(line[-1])
        time.sleep(0.5)  # clients take an Enter that follows at once for a part of pasted text
        self.press("\r")

    def finish(self):
        """Its exit code, once all its output is in `text`."""
        code = self.process.wait(60)
        self._reader.join(10)
        return code
