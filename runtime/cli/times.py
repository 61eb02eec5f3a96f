"""Reads the times that flags such as `--since` take."""

import argparse
import re
from datetime import date

from runtime.system.clock import Clock, parse_time

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
TIMES = "an ISO date or time, 14:30 for today, or 10m for ten minutes ago"


def time_argument(word: str) -> float:
    """An argument type. Returns seconds since the epoch."""
    if ago := re.fullmatch(r"(\d{1,4})([smhd])", word, re.ASCII):
        return Clock().now() - int(ago[1]) * _UNITS[ago[2]]
    if today := re.fullmatch(r"(\d\d?)(:.*)", word, re.ASCII):
        word = f"{date.today()} {today[1].zfill(2)}{today[2]}"
    if (moment := parse_time(word)) is None:
        raise argparse.ArgumentTypeError(f"{word!r} is not a time; give {TIMES}")
    return moment
