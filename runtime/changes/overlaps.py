"""Finds the later hunk, if any, that keeps a hunk from being taken back with certainty.

Either hunk may be able to slide (see `alignment`). All alignments that put the one above the other give the same
result, and so do all that put it below. So the result is certain if exactly one of the two orders is possible.
Positions are those of the weave, and half a position is the gap between two lines.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from runtime.changes.weave import Edit, Hunk, Line, Slack

_BUCKET = 32


class Extent(NamedTuple):
    """Where a hunk lies, or could lie, when it replaces the lines `going` by the lines `coming`."""

    edit: int
    going: tuple[Line, ...]
    coming: tuple[Line, ...]
    start: int
    end: int
    """`start` and `end` are its first and last line where it was woven in."""
    top: float
    bottom: float
    """`top` and `bottom` bound every place to which it can slide."""
    earliest_end: float
    latest_start: float


def forward_extents(edit: Edit) -> Iterator[Extent]:
    """The edit's hunks as they were made."""
    for hunk in edit.hunks:
        slack = hunk.slack_before
        extent = _extent(edit, hunk.removed, hunk.added, slack)
        if not hunk.removed:  # nobody saw the absent lines in this gap, so the new lines may be on either side of them
            above, below = slack.above.position, slack.below.position
            extent = extent._replace(top=above + 0.5, bottom=below - 0.5, earliest_end=above, latest_start=below)
        yield extent
    yield from _tangle_extents(edit)


def flipped_extents(edit: Edit, is_on: bool) -> Iterator[Extent]:
    """The edit's hunks as they act when it is turned off, or on again."""
    for hunk in edit.hunks:
        if is_on:
            yield _extent(edit, hunk.added, hunk.removed, hunk.slack_after)
        else:
            yield _extent(edit, hunk.removed, hunk.added, hunk.slack_before)
    yield from _tangle_extents(edit)


def _extent(edit: Edit, going: tuple[Line, ...], coming: tuple[Line, ...], slack: Slack) -> Extent:
    block = going or coming
    start, end = block[0].position, block[-1].position
    if going:
        top, bottom = slack.first.position, slack.last.position
        earliest_end, latest_start = slack.earliest_end.position, slack.latest_start.position
        return Extent(edit.number, going, coming, start, end, top, bottom, earliest_end, latest_start)
    highest = min(start, slack.first.position) - 0.5
    lowest = max(end, slack.last.position) + 0.5
    return Extent(edit.number, going, coming, start, end, highest, lowest, highest, lowest)


def _tangle_extents(edit: Edit) -> Iterator[Extent]:
    """Two tangled hunks also count as one that rewrites everything from the first to the second."""
    for upper, lower in edit.tangles:
        ends = (_lines_of(upper)[0], _lines_of(lower)[-1])
        start, end = ends[0].position, ends[1].position
        yield Extent(edit.number, ends, ends, start, end, start, end, end, start)


def _lines_of(hunk: Hunk) -> tuple[Line, ...]:
    return hunk.removed + hunk.added


class LaterHunks:
    """The hunks that stay, among those made after the one that is to be taken back."""

    def __init__(self, lines: list[Line], present: bytearray) -> None:
        self._lines = lines
        self._present = present
        self._extents: list[Extent] = []
        self._buckets: defaultdict[int, list[int]] = defaultdict(list)

    def add(self, edit: Edit) -> None:
        """Edits must be added newest first."""
        for extent in forward_extents(edit):
            if not self._has_left_no_trace(extent):
                for bucket in _buckets(extent.top, extent.bottom):
                    self._buckets[bucket].append(len(self._extents))
            self._extents.append(extent)

    def obstacle_to(self, own: Extent) -> Extent | None:
        """The oldest later hunk that makes it uncertain what flipping `own` should give."""
        near = self._near(own.top, own.bottom)
        twins = [later for later in near if _are_twins(own, later)]
        if twins and (intruder := self._intruder_among(own, twins)):
            return intruder
        for later in near:
            if not _are_twins(own, later) and self._collide(own, later):
                return later
        return None

    def _intruder_among(self, own: Extent, twins: list[Extent]) -> Extent | None:
        """Any line in a run of equal lines may be the hunk's, so nothing else may have happened in that run."""
        text = (own.going or own.coming)[0].text
        reached = self._between(min(each.top for each in (own, *twins)), max(each.bottom for each in (own, *twins)))
        run = [line.position for line in reached if line.text == text]
        for later in self._near(run[0], run[-1]):
            if _are_twins(own, later):
                continue
            is_beside = later.latest_start <= run[0] or run[-1] <= later.earliest_end
            if later.going or not own.going or not is_beside:
                return later
        return None

    def _between(self, top: float, bottom: float) -> list[Line]:
        return self._lines[math.ceil(top) : math.floor(bottom) + 1]

    def _near(self, top: float, bottom: float) -> list[Extent]:
        indexes: set[int] = set()
        for bucket in _buckets(top, bottom):
            indexes.update(self._buckets.get(bucket, ()))
        extents = (self._extents[index] for index in sorted(indexes, reverse=True))
        return [each for each in extents if each.top <= bottom and top <= each.bottom]

    def _has_left_no_trace(self, extent: Extent) -> bool:
        """Whether the hunk only added lines, which were all deleted again with nothing put in their place."""
        if extent.going or self._present.find(True, extent.start, extent.end + 1) >= 0:
            return False
        return all(_is_plain_deletion(hunk) for line in extent.coming for hunk in line.removed_by)

    def _collide(self, own: Extent, later: Extent) -> bool:
        if later.going and not later.coming and self._reaches_only_newer_lines(own, later):
            return False
        may_be_above = own.earliest_end < later.latest_start
        may_be_below = later.earliest_end < own.latest_start
        if may_be_above == may_be_below:
            return True
        is_woven_in_that_order = own.end < later.start if may_be_above else later.end < own.start
        if not is_woven_in_that_order:
            return True
        if own.going and later.going:  # in some alignment, the later hunk removed a line of this one
            return not self._share_only_blank_lines(own, later)
        # In some alignment, the lines would come back into the middle of a rewritten block.
        return bool(later.going and later.coming)

    def _reaches_only_newer_lines(self, own: Extent, later: Extent) -> bool:
        reached = self._between(later.top, later.bottom)
        return all(line.edit > own.edit for line in reached)

    def _share_only_blank_lines(self, own: Extent, later: Extent) -> bool:
        """Whether a paragraph was deleted beside this one. Whose blank line went with it is then of no account."""
        if own.coming or later.coming:
            return False
        if all(line.text.isspace() for line in own.going) or all(line.text.isspace() for line in later.going):
            return False
        shared = self._between(max(own.top, later.top), min(own.bottom, later.bottom))
        return all(line.text.isspace() for line in shared)


def _is_plain_deletion(hunk: Hunk) -> bool:
    """Whether the hunk added nothing, and cannot as well have deleted an equal block beside its own."""
    if hunk.added:
        return False
    slack, start, end = hunk.slack_before, hunk.removed[0].position, hunk.removed[-1].position
    return start <= slack.earliest_end.position and slack.latest_start.position <= end


def _are_twins(own: Extent, later: Extent) -> bool:
    """Whether both hunks added, or both removed, copies of one line. Their order then makes no difference."""
    if own.going and not own.coming and not later.going:
        lines = own.going + later.coming
    elif not own.going and not later.coming:
        lines = own.coming + later.going
    else:
        return False
    return all(line.text == lines[0].text for line in lines)


def _buckets(top: float, bottom: float) -> range:
    return range(int(top) // _BUCKET, int(bottom) // _BUCKET + 1)
