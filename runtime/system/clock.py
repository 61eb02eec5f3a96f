"""The one source of time, and the spellings of a moment."""

import re
import sys
import time
from datetime import UTC, datetime

Mark = tuple[float, float]
"""A moment by the time of day, and by the monotonic clock."""
_LEAST_STEP_SECONDS = 0.1
"""Less may be the time between reading the two clocks."""


class Clock:
    """Real time. Drivers are given a clock, so that a test can give them another."""

    def now(self) -> float:
        return time.time()

    def monotonic(self) -> float:
        return time.monotonic()

    def awake(self) -> float:
        """Seconds that this PC has been awake, the same for all its processes. Setting the time does not move it."""
        if sys.platform == "win32":  # where the monotonic clock runs on through sleep
            import ctypes

            ticks = ctypes.c_ulonglong()
            ctypes.windll.kernel32.QueryUnbiasedInterruptTime(ctypes.byref(ticks))
            return ticks.value / 1e7
        return self.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def mark(self) -> Mark:
        return self.now(), self.monotonic()

    def since(self, mark: Mark) -> float:
        """The seconds since a mark. Both clocks are asked, as the monotonic one stands still in some systems' sleep."""
        return max(self.now() - mark[0], self.monotonic() - mark[1])

    def set_back_since(self, moment: float, awake_then: float | None) -> float:
        """By how many seconds the clock has been set back since a moment, which is given by `now` and by `awake`."""
        if awake_then is None:
            return 0.0
        seconds = (self.awake() - awake_then) - (self.now() - moment)
        return seconds if seconds > _LEAST_STEP_SECONDS else 0.0


class SleepDetector:
    """Tells a loop whether it has been stopped, or its PC has slept, for more than `gap_seconds` between two turns."""

    def __init__(self, clock: Clock, gap_seconds: float) -> None:
        self._gap_seconds = gap_seconds
        self._clock = clock
        self._last_turn = clock.mark()
        self._woke: float | None = None

    def note_turn(self) -> None:
        turn = self._clock.mark()
        if max(abs(now - then) for now, then in zip(turn, self._last_turn, strict=True)) > self._gap_seconds:
            self._woke = turn[1]
        self._last_turn = turn

    def awake_for(self) -> float | None:
        """Counts as a turn. Returns the seconds since the loop last woke, or None if it has never slept."""
        self.note_turn()
        return None if self._woke is None else round(self._last_turn[1] - self._woke, 3)


def utc_text(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="microseconds")


def local_text(moment: float) -> str:
    """Local time without a zone: BACH fails on an offset."""
    return datetime.fromtimestamp(moment).isoformat(timespec="microseconds")


def local_seconds(moment: float) -> str:
    return datetime.fromtimestamp(moment).isoformat(" ", timespec="seconds")


def parse_time(text: object) -> float | None:
    """Any ISO 8601 spelling, as seconds since the epoch. Without a zone it is local time."""
    spelling = re.sub(r"\s*(?:UTC|GMT|Z)$", "Z", str(text).strip().upper())
    spelling = re.sub(r"(?:\s*(?:UTC|GMT)|\s)\s*(?=[+-]\d)", "", spelling)
    try:
        return datetime.fromisoformat(" ".join(spelling.split())).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
