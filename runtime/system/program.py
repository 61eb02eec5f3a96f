"""Finds and runs a program that may run only while the torch is held: the user's, or the responder."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any, NamedTuple

from runtime.system.errors import BachError, explaining
from runtime.system.process_tree import tree_root_flags
from runtime.system.text import without_urls
from runtime.system.watchdog import CUT_OFF

KILL_SECONDS = 5


def _check_script(path: str) -> None:
    with suppress(OSError), open(path, "rb") as file:  # a program may be executable and not readable
        head = file.read(256)
        interpreter = re.match(rb"#![ \t]*([^ \t\n]+)", head)
        if b"\0" not in head and not (interpreter and os.path.exists(interpreter[1])):
            raise BachError(
                f"{path} does not begin with #! and an interpreter that exists.",
                "Mend that line, save it with Unix line ends, or put the interpreter first: -- sh SCRIPT",
            )


def interpreter_on_path(program: str) -> str | None:
    """The NAME of a script that begins with `#!/usr/bin/env NAME`, as npm's programs do with `node`."""
    with suppress(OSError), open(program, "rb") as file:
        if line := re.match(rb"#![ \t]*/\S*/env[ \t]+(?:-S[ \t]+)?(\w[\w.-]*)\s", file.read(256)):
            return line[1].decode()
    return None


def find_program(name: str, path: str | None = None) -> str:
    """The full path of a program that can be run. `path` stands in for this process's PATH."""
    executable = shutil.which(name, path=path)
    if executable is None:
        raise BachError(f"There is no program {without_urls(name)}.", "Check its name and the PATH.")
    if sys.platform != "win32":
        _check_script(executable)
    return os.path.abspath(executable)


class Ending(NamedTuple):
    """How a program has ended."""

    code: int | None
    """Its exit code, or None if its time had run out."""


class Program:
    """A command that runs below a watchdog process, for as long as `extend` gives it time. See watchdog.py."""

    def __init__(self, command: list[str]) -> None:
        """Fails before the torch is touched, so that a mistyped program does not unseat a working one."""
        executable = find_program(command[0])
        self.name = os.path.basename(command[0])
        self._command = [executable, *command[1:]]
        self._watchdog: subprocess.Popen[bytes] | None = None

    @property
    def is_started(self) -> bool:
        return self._watchdog is not None

    def start(self, epoch: int, seconds: float, grace: float) -> None:
        """Starts it for `seconds`, unless those are extended. It is killed `grace` seconds after it is told to end."""
        self.launch(grace, env={**os.environ, "BACH_TORCH_EPOCH": str(epoch)})
        self.extend(seconds)

    def launch(self, grace: float, **popen_options: Any) -> None:
        """Starts the watchdog, which starts the program when it is first given time."""
        with explaining(f"start {self.name}"):
            self._watchdog = subprocess.Popen(
                [sys.executable, "-P", "-m", "runtime.system.watchdog", str(grace), *self._command],
                stdin=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,  # what kills the daemon's group must leave the watchdog to clean up
                creationflags=tree_root_flags(),
                **popen_options,
            )

    def feed(self, content: bytes) -> None:
        """Gives the program its standard input. Call it between `launch` and the first `extend`."""
        self._tell(f"input {content.hex()}")

    def extend(self, seconds: float) -> None:
        """Lets it run for so many seconds from now."""
        self._tell(f"until {time.time() + seconds}")

    def outcome(self, waiting: float = 0) -> Ending | None:
        """How it has ended, or None if it still runs after `waiting` seconds."""
        deadline = time.monotonic() + waiting
        while self._watchdog and self._watchdog.poll() is None and time.monotonic() < deadline:
            time.sleep(0.005)
        if self._watchdog is None or (code := self._watchdog.poll()) is None:
            return None
        self.end(0)
        return Ending(None if code == CUT_OFF else code)

    def end(self, grace: float) -> None:
        """Returns when the program and all that it started have ended."""
        if self._watchdog is None:
            return
        self._tell(f"end {grace}")
        watchdog, self._watchdog = self._watchdog, None
        with suppress(subprocess.TimeoutExpired):
            watchdog.communicate(timeout=grace + KILL_SECONDS)
        if watchdog.returncode is None or watchdog.returncode < 0:  # the watchdog itself is stuck, or was killed
            if sys.platform != "win32":
                with suppress(OSError):
                    os.killpg(watchdog.pid, signal.SIGKILL)
            watchdog.kill()
            watchdog.wait()

    def _tell(self, line: str) -> None:
        if self._watchdog and self._watchdog.stdin:
            with suppress(OSError):
                unwritten = f"{line}\n".encode()
                while unwritten:
                    unwritten = unwritten[self._watchdog.stdin.write(unwritten) :]
