"""One process of a role on this PC: an OS lock on a file in the temp folder."""

import os
import sys
import tempfile
from contextlib import suppress
from typing import BinaryIO

from runtime.system.errors import explaining
from runtime.system.sharing import retry_while_shared

_LOCK_FILES = {"daemon": "bach_bridge.lock", "tray": "bach_bridge_tray.lock"}


def lock_path(role: str) -> str:
    with explaining("find a temp folder"):
        return os.path.join(os.path.realpath(tempfile.gettempdir()), _LOCK_FILES[role])


def _open(path: str, flags: int) -> int:
    # Everyone can write to the temp folder, so a link planted there must not be followed.
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o644)


class InstanceLock:
    """The lock that keeps a second daemon, or a second tray, from starting.

    Unlocking a file and then deleting it gives two holders, one of the old file and one of a new one. So the file is
    deleted while it is held, and a taker checks that it locked the file that is still at the path.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self._file: BinaryIO | None = None

    def take(self) -> bool:
        """Does not wait. False means that another process holds it."""
        import portalocker  # 70 ms, which --status need not pay

        with explaining(f"lock {self.path}"):
            while self._file is None:
                file = retry_while_shared(lambda: open(self.path, "ab", buffering=0, opener=_open))  # noqa: SIM115
                try:
                    portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
                except portalocker.AlreadyLocked:
                    file.close()
                    return False
                if self._is_at_path(file):
                    self._file = file
                else:
                    file.close()
            self._file.truncate(0)
            self._file.write(str(os.getpid()).encode())  # for BACH's --stop; bach asks its database
        return True

    def release(self) -> None:
        file, self._file = self._file, None
        if file is None:
            return
        ours = self._is_at_path(file)
        if sys.platform == "win32":
            file.close()  # Windows deletes no open file, which also protects the next holder's
        if ours:
            with suppress(OSError):
                os.unlink(self.path)
        file.close()

    def _is_at_path(self, file: BinaryIO) -> bool:
        try:
            return os.path.samestat(os.fstat(file.fileno()), retry_while_shared(lambda: os.stat(self.path)))
        except FileNotFoundError:
            return False
