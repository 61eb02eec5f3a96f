"""Finds the lines in which two contents differ, counts them, and writes them as a unified diff.

rapidfuzz finds a shortest diff however often lines repeat, but needs a bit for each pair of lines. So it is only given
pieces of a bounded size. Larger input is first cut at lines that occur once on each side, as in a patience diff, and
what is still too large goes through a window. Such a diff is correct, but may not be the shortest.
"""

import io
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from runtime.system.text import one_line

_MOST_PAIRS = 2**29  # 64 MiB, or 23,000 lines on each side
_WINDOW = 4096
_CONTEXT = 3


class Difference(NamedTuple):
    """A range of old lines and the range of new lines that stands in its place. One of them may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


class _Match(NamedTuple):
    """A run of lines that both sides have."""

    old_start: int
    new_start: int
    length: int


def is_binary(content: bytes) -> bool:
    return b"\0" in content


def split_lines(content: bytes) -> list[bytes]:
    """The lines with their ends. Unlike in `bytes.splitlines`, a carriage return ends no line."""
    return io.BytesIO(content).readlines()


def line_counts(old: bytes, new: bytes) -> tuple[int, int] | None:
    """How many lines were added, and how many removed. None if either content is binary."""
    if is_binary(old) or is_binary(new):
        return None
    found = differences(split_lines(old), split_lines(new))
    added = sum(each.new_end - each.new_start for each in found)
    removed = sum(each.old_end - each.old_start for each in found)
    return added, removed


def unified_diff(title: str, old: bytes, new: bytes, old_label: str, new_label: str) -> bytes:
    """The diff of one file, in a form that `patch` takes. Empty if the contents are equal."""
    if old == new:
        return b""
    name = one_line(title)
    if is_binary(old) or is_binary(new):
        return f"Binary content of {name} differs.\n".encode()
    return f"--- {name}\t{old_label}\n+++ {name}\t{new_label}\n".encode() + unified_hunks(old, new)


def unified_hunks(old: bytes, new: bytes, context: int = _CONTEXT) -> bytes:
    """The part of a unified diff that follows the file's names."""
    old_lines, new_lines = split_lines(old), split_lines(new)
    groups: list[list[Difference]] = []
    for difference in differences(old_lines, new_lines):
        if groups and difference.old_start - groups[-1][-1].old_end <= 2 * context:
            groups[-1].append(difference)
        else:
            groups.append([difference])
    return b"".join(part for group in groups for part in _hunk(group, old_lines, new_lines, context))


def _hunk(group: list[Difference], old: list[bytes], new: list[bytes], context: int) -> Iterator[bytes]:
    first, last = group[0], group[-1]
    above = min(context, first.old_start)
    below = min(context, len(old) - last.old_end)
    old_range = _range(first.old_start - above, last.old_end + below)
    new_range = _range(first.new_start - above, last.new_end + below)
    yield b"@@ -%s +%s @@\n" % (old_range, new_range)
    shown = first.old_start - above
    for difference in group:
        yield _marked(b" ", old[shown : difference.old_start])
        yield _marked(b"-", old[difference.old_start : difference.old_end])
        yield _marked(b"+", new[difference.new_start : difference.new_end])
        shown = difference.old_end
    yield _marked(b" ", old[shown : shown + below])


def _range(start: int, end: int) -> bytes:
    if end == start:
        return b"%d,0" % start
    if end == start + 1:
        return b"%d" % end
    return b"%d,%d" % (start + 1, end - start)


def _marked(mark: bytes, lines: list[bytes]) -> bytes:
    if not lines:
        return b""
    text = mark + mark.join(lines)
    return text if text.endswith(b"\n") else text + b"\n\\ No newline at end of file\n"


def differences(old: Sequence[bytes], new: Sequence[bytes]) -> list[Difference]:
    """Where two lists of lines differ, from top to bottom. At least one equal line parts a difference from the next."""
    head = _equal_at_start(old, new)
    old, new = old[head:], new[head:]
    tail = _equal_at_start(old[::-1], new[::-1])
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    # rapidfuzz compares hashes, and those of small numbers cannot collide.
    numbers: dict[bytes, int] = {}
    old_numbers = [numbers.setdefault(line, len(numbers)) for line in old]
    new_numbers = [numbers.get(line, len(numbers)) for line in new]
    found = []
    old_at = new_at = 0
    for match in chain(_matches(old_numbers, new_numbers), [_Match(len(old), len(new), 0)]):
        if match.old_start > old_at or match.new_start > new_at:
            found.append(Difference(head + old_at, head + match.old_start, head + new_at, head + match.new_start))
        old_at, new_at = match.old_start + match.length, match.new_start + match.length
    return found


def _equal_at_start(old: Sequence[bytes], new: Sequence[bytes]) -> int:
    for count, (old_line, new_line) in enumerate(zip(old, new, strict=False)):
        if old_line != new_line:
            return count
    return min(len(old), len(new))


def _matches(old: list[int], new: list[int]) -> Iterator[_Match]:
    if len(old) * len(new) <= _MOST_PAIRS:
        yield from _best_matches(old, new, 0, 0)
        return
    old_at = new_at = 0
    for old_end, new_end in [*_anchors(old, new), (len(old), len(new))]:
        if old_at < old_end and new_at < new_end:
            yield from _matches_in_windows(old, new, Difference(old_at, old_end, new_at, new_end))
        if old_end < len(old):
            yield _Match(old_end, new_end, 1)
        old_at, new_at = old_end + 1, new_end + 1


def _anchors(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """The old and new places of as many lines as possible that occur once on each side, and in the same order."""
    old_counts, new_counts = Counter(old), Counter(new)
    new_places = {line: place for place, line in enumerate(new) if new_counts[line] == old_counts.get(line) == 1}
    old_places = {new_places[line]: place for place, line in enumerate(old) if line in new_places}
    ends: list[int] = []  # for each length, the lowest new place at which a rising series of that length ends
    previous: dict[int, int | None] = {}
    for new_place in old_places:
        length = bisect_left(ends, new_place)
        previous[new_place] = ends[length - 1] if length else None
        ends[length : length + 1] = [new_place]
    anchors = []
    last = ends[-1] if ends else None
    while last is not None:
        anchors.append((old_places[last], last))
        last = previous[last]
    return anchors[::-1]


def _matches_in_windows(old: list[int], new: list[int], piece: Difference) -> Iterator[_Match]:
    old_at, old_end, new_at, new_end = piece
    while (old_end - old_at) * (new_end - new_at) > _MOST_PAIRS:
        old_window = old[old_at : min(old_at + _WINDOW, old_end)]
        new_window = new[new_at : min(new_at + _WINDOW, new_end)]
        matches = _best_matches(old_window, new_window, old_at, new_at)
        # The window's end distorts the matches near it, so the next window judges the second half again.
        old_half, new_half = old_at + _WINDOW // 2, new_at + _WINDOW // 2
        early = [each for each in matches if each.old_start < old_half and each.new_start < new_half]
        yield from early
        if len(early) < len(matches):
            old_at, new_at, _ = matches[len(early)]
        else:
            old_at, new_at = min(old_half, old_end), min(new_half, new_end)
            if early:
                old_at = max(old_at, early[-1].old_start + early[-1].length)
                new_at = max(new_at, early[-1].new_start + early[-1].length)
    yield from _best_matches(old[old_at:old_end], new[new_at:new_end], old_at, new_at)


def _best_matches(old: list[int], new: list[int], old_offset: int, new_offset: int) -> list[_Match]:
    if old and old == new:
        return [_Match(old_offset, new_offset, len(old))]
    if set(old).isdisjoint(new):
        return []
    from rapidfuzz.distance import Indel

    blocks = Indel.editops(old, new).as_matching_blocks()
    return [_Match(old_offset + block.a, new_offset + block.b, block.size) for block in blocks if block.size]
