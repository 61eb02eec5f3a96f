"""The journal: one file, to which every process of a soak adds lines of the form `PID WHAT DETAILS...`.

It is not on the soak's disk, so it can be written while that is full.
"""

import hashlib
import os
import time

OPERATIONS = (
    "counted",
    "appended",
    "sent",
    "counted_by_edit",
    "edited",
    "ran",
    "undid_own",
    "undid_shared",
    "doctored",
)
"""The entries by which an agent says that bach has confirmed a piece of work."""
PERIOD_SECONDS = 60
_NO_COVER = ("not guarded just now", "not recorded", "history keeps no changes", "not in history")


def withdraws_cover(warning):
    """Whether bach says by this that it keeps no content just now."""
    return any(words in warning for words in _NO_COVER)


def digest(content):
    return "absent" if content is None else hashlib.sha256(content).hexdigest()


def period():
    """A number for the files that agents share just now. They move on to new ones, so that none grows without end."""
    return int(time.monotonic() // PERIOD_SECONDS)


class Journal:
    def __init__(self, path):
        self._file = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT)
        self._bytes_read = 0

    def note(self, *words, pid=None):
        os.write(self._file, f"{' '.join(map(str, (pid or os.getpid(), *words)))}\n".encode())

    def new_entries(self):
        """The whole lines since the last call, each as a list of words."""
        unread = os.pread(self._file, os.fstat(self._file).st_size - self._bytes_read, self._bytes_read)
        whole_lines = unread[: unread.rfind(b"\n") + 1]
        self._bytes_read += len(whole_lines)
        return [line.split() for line in whole_lines.decode().splitlines()]
