"""Decides which lines an edit touched where repeated lines leave a choice, and says how wide the choice was.

A function added between two others brings a blank line, which may be the one above it or the one below. Such a block
can slide: each of its places gives the same content.
"""

from collections.abc import Callable
from typing import NamedTuple

from runtime.history.diffs import Difference, differences

_MOST_PLACES = 100
_LINES_FOR_INDENT = 5


class Placement(NamedTuple):
    """A difference at its likeliest place, and the number of lines by which it could slide up and down from there."""

    difference: Difference
    up: int
    down: int


def place_differences(old: list[bytes], new: list[bytes], is_seam: Callable[[int], bool]) -> list[Placement]:
    """The differences between two lists of lines, which both start and end with an empty mark.

    `is_seam` tells whether the old line of an index came from another edit than the line above it.
    """
    found = differences(old, new)
    placements: list[Placement] = []
    for index, difference in enumerate(found):
        # One equal line stays between two differences.
        top = placements[-1].difference.old_end + 1 if placements else 1
        bottom = found[index + 1].old_start - 1 if index + 1 < len(found) else len(old) - 1
        placements.append(_place(difference, old, new, top, bottom, is_seam))
    return placements


def _place(
    difference: Difference, old: list[bytes], new: list[bytes], top: int, bottom: int, is_seam: Callable[[int], bool]
) -> Placement:
    old_start, old_end, new_start, new_end = difference
    if old_start == old_end:
        lines, start, end = new, new_start, new_end
    elif new_start == new_end:
        lines, start, end = old, old_start, old_end
    else:
        return Placement(difference, 0, 0)
    up = down = 0
    while old_start - up > top and lines[start - up - 1] == lines[end - up - 1]:
        up += 1
    while old_end + down < bottom and lines[start + down] == lines[end + down]:
        down += 1

    def likelihood(shift: int) -> tuple[int, int, bool, int]:
        """A block tends to leave earlier blocks whole, to start at the outermost level, and to end a paragraph."""
        seams = is_seam(old_start + shift) + is_seam(old_end + shift)
        indent = _indent(lines[start + shift : min(end, start + _LINES_FOR_INDENT) + shift])
        ends_paragraph = lines[end + shift - 1].isspace() or end + shift == len(lines) - 1
        return seams, -indent, ends_paragraph, shift

    best = max(range(-up, down + 1)[-_MOST_PLACES:], key=likelihood)
    return Placement(Difference(*(index + best for index in difference)), up + best, down - best)


def _indent(lines: list[bytes]) -> int:
    for line in lines:
        if not line.isspace():
            return len(line) - len(line.lstrip())
    return 0


def are_tangled(upper: Difference, lower: Difference, old: list[bytes], new: list[bytes]) -> bool:
    """Whether the lines between two differences all recur in them, and so may not be the ones that were kept."""
    changed = set()
    for difference in (upper, lower):
        changed.update(old[difference.old_start : difference.old_end])
        changed.update(new[difference.new_start : difference.new_end])
    return changed.issuperset(old[upper.old_end : lower.old_start])
