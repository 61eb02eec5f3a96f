"""The one source of time, and the spellings of a moment."""

import re
import time
from datetime import UTC, datetime

Mark = tuple[float, float]


class Clock:
    """Real time. Drivers are given a clock, so that a test can give them another."""

    def now(self) -> float:
        return time.time()

    def monotonic(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def mark(self) -> Mark:
        return self.now(), self.monotonic()

    def since(self, mark: Mark) -> float:
        """The monotonic clock stands still while some systems sleep, so both clocks are asked."""
        return max(self.now() - mark[0], self.monotonic() - mark[1])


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
