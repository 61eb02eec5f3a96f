"""Reads and writes lists of ids such as `3 7-18`, so that a command for thousands of changes fits on a line."""

import argparse
from collections.abc import Iterable

from runtime.cli.call import number

IDS_LIMIT = 100_000


def id_range(word: str) -> range:
    """An argument type: one id, or the first and the last with a hyphen between them."""
    first, hyphen, last = word.partition("-")
    if not (first and hyphen):
        first = last = word
    if not (ids := range(number(first), number(last) + 1)):
        raise argparse.ArgumentTypeError(f"{word!r} must name the lower id first")
    return ids


def as_ranges(ids: Iterable[int]) -> str:
    """In order, with three or more in a row as one range."""
    runs: list[list[int]] = []
    for each in sorted(ids):
        if runs and runs[-1][-1] == each - 1:
            runs[-1].append(each)
        else:
            runs.append([each])
    words: list[str] = []
    for run in runs:
        if len(run) >= 3:
            words.append(f"{run[0]}-{run[-1]}")
        else:
            words += map(str, run)
    return " ".join(words)
