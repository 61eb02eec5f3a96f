"""Reads files for history without catching them in the middle of a write.

Most programs empty a file and then fill it, as a formatter hook does while the hook after an edit reads. Kept as a
version, that empty file would make one author remove every line, and the next write them all anew.
"""

from runtime.history.file_state import FileState, read_state
from runtime.system.clock import Clock

PATIENCE_SECONDS = 0.3
PAUSE_SECONDS = 0.01


class PatientReader:
    """Waits a little for an emptied file to be filled again. Its patience is for all the files that it reads."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._pauses_left = round(PATIENCE_SECONDS / PAUSE_SECONDS)

    def read(self, path: str) -> FileState | None:
        """As `read_state`."""
        state = read_state(path)
        while state and not state.content and self._pauses_left:
            self._pauses_left -= 1
            self._clock.sleep(PAUSE_SECONDS)
            state = read_state(path)
        return state
