"""Tries turning a weave's edits off and on, on a copy of its switches, and says what stands in the way."""

from collections.abc import Sequence
from typing import NamedTuple

from runtime.changes.overlaps import LaterHunks, flipped_extents
from runtime.changes.weave import Edit, Hunk, Kind, Line, Weave


class Obstacle(NamedTuple):
    """The step that is in the way, and its lines in the present content. None if the whole file is concerned."""

    step: int
    first_line: int | None = None
    last_line: int | None = None


class Trial:
    """The file as it would be with some edits flipped. Steps must be put to it newest first."""

    def __init__(self, weave: Weave) -> None:
        self.switches = weave.switches.copy()
        self._edits = weave.edits
        self._lines = weave.numbered_lines()
        self._present = bytearray(map(self.switches.shows, self._lines))
        self._really_present = bytes(self._present)
        self._later = LaterHunks(self._lines, self._present)
        self._step = 0  # the one that is being taken back

    @property
    def kind(self) -> Kind:
        return self._edits[self.switches.newest_whole()].kind

    def content(self) -> bytes:
        return b"".join(line.text for line in self._lines if self._present[line.position])

    def keep(self, edit: Edit) -> None:
        """Notes that the edit stays as it is, so that older ones have to get past it."""
        if self.switches.on[edit.number] and not edit.is_whole:
            self._later.add(edit)

    def flip(self, step: int, off: Sequence[Edit], on: Sequence[Edit], left_on: bytes | None) -> Obstacle | None:
        """Takes a step back by turning these edits off and those on, all or none. Both are given oldest first.

        `left_on` is the fingerprint of the switches just after the step. If they are still so, nothing is in doubt.
        """
        if left_on and left_on == self.switches.fingerprint():
            for edit in (*off, *on):
                self._flip(edit, step)
            return None
        self._step = step
        wanted = [(edit, False) for edit in reversed(off)] + [(edit, True) for edit in on]
        flipped: list[tuple[Edit, int]] = []
        obstacle = None
        for edit, turn_on in wanted:
            turned_by = self.switches.turned_by[edit.number]
            if self.switches.on[edit.number] == turn_on:
                obstacle = self._obstacle_in(edit, turned_by)
            else:
                obstacle = self._whole_file_obstacle(edit) or self._line_obstacle(edit)
            if obstacle:
                break
            self._flip(edit, step)
            flipped.append((edit, turned_by))
        obstacle = obstacle or self._joined_lines([edit for edit, _ in flipped])
        if obstacle:
            for edit, turned_by in reversed(flipped):
                self._flip(edit, turned_by)
        return obstacle

    def _flip(self, edit: Edit, step: int) -> None:
        self.switches.flip(edit, step)
        for hunk in edit.hunks:
            for line in hunk.removed + hunk.added:
                self._present[line.position] = self.switches.shows(line)

    def _whole_file_obstacle(self, edit: Edit) -> Obstacle | None:
        switches = self.switches
        if edit.is_whole:
            newer = switches.on.find(True, edit.number + 1)
        else:
            newer = switches.whole_on.find(True, edit.rests_on + 1)
        if newer >= 0:
            return Obstacle(self._brought_by(newer))
        if not switches.on[edit.rests_on]:
            return Obstacle(switches.turned_by[edit.rests_on])
        if edit.is_whole and not switches.on[edit.number] and switches.fingerprint() != edit.found_on:
            return Obstacle(max(switches.turned_by[: edit.number]))
        return None

    def _line_obstacle(self, edit: Edit) -> Obstacle | None:
        if edit.is_whole:
            return None
        is_on = bool(self.switches.on[edit.number])
        for hunk in edit.hunks:
            going = hunk.added if is_on else hunk.removed
            if going and (obstacle := self._broken_block(going)):
                return obstacle
            if not going and not is_on and (obstacle := self._refilled_gap(hunk)):
                return obstacle
        for extent in flipped_extents(edit, is_on):
            if later := self._later.obstacle_to(extent):
                return self._obstacle_at(self._edits[later.edit].step, later.coming or later.going)
        return None

    def _broken_block(self, block: tuple[Line, ...]) -> Obstacle | None:
        """What removed one of these lines, or put another between them."""
        for line in block:
            if not self._present[line.position]:
                for hunk in line.removed_by:
                    if self.switches.on[hunk.edit]:
                        return self._obstacle_at(self._brought_by(hunk.edit), hunk.added or hunk.removed)
                return self._obstacle_at(self.switches.turned_by[line.edit], block)
        start, end = block[0].position, block[-1].position + 1
        if self._present.count(True, start, end) == len(block):
            return None
        own = set(block)
        others = [line for line in self._lines[start:end] if self._present[line.position] and line not in own]
        step = self._shown_by(others[0])
        return self._obstacle_at(step, [line for line in others if self._shown_by(line) == step])

    def _refilled_gap(self, hunk: Hunk) -> Obstacle | None:
        """What brought deleted lines back where the hunk inserted its own. Their order was never seen."""
        for line in self._lines[hunk.slack_before.above.position + 1 : hunk.slack_before.below.position]:
            if self._present[line.position]:
                for deletion in line.removed_by:
                    revived_by = self.switches.turned_by[deletion.edit]
                    if deletion.edit < hunk.edit and not deletion.added and revived_by > self._step:
                        return self._obstacle_at(revived_by, deletion.removed)
        return None

    def _joined_lines(self, flipped: list[Edit]) -> Obstacle | None:
        """What would make a line without a newline run into the next, now that these edits are flipped."""
        for edit in flipped:
            for hunk in edit.hunks:
                coming = hunk.added if self.switches.on[edit.number] else hunk.removed
                if not coming:
                    continue
                first, last = coming[0], coming[-1]
                above = self._lines[self._present.rfind(True, 0, first.position)]
                if self._present[first.position] and _is_unended(above):
                    return self._obstacle_at(self._shown_by(above), [above])
                below = self._lines[self._present.find(True, last.position + 1)]
                if self._present[last.position] and _is_unended(last) and below.text:
                    return self._obstacle_at(self._shown_by(below), [below])
        return None

    def _brought_by(self, edit: int) -> int:
        """The step that made this edit, or the one that redid it if it is older than what is being taken back."""
        step = self._edits[edit].step
        return step if step > self._step else self.switches.turned_by[edit]

    def _shown_by(self, line: Line) -> int:
        """The later step that wrote a present line, or else the one that brought it back."""
        writer = self._brought_by(line.edit)
        if writer > self._step:
            return writer
        return max((self.switches.turned_by[hunk.edit] for hunk in line.removed_by), default=writer)

    def _obstacle_in(self, edit: Edit, step: int) -> Obstacle:
        if edit.is_whole:
            return Obstacle(step)
        return self._obstacle_at(step, edit.hunks[0].removed + edit.hunks[0].added)

    def _obstacle_at(self, step: int, lines: Sequence[Line]) -> Obstacle:
        """If these lines are gone, it names the line that now stands in their place."""
        count = self._really_present.count
        last_of_file = max(1, count(True, 1, -1))
        first = min(count(True, 1, lines[0].position) + 1, last_of_file)
        return Obstacle(step, first, max(first, count(True, 1, lines[-1].position + 1)))


def _is_unended(line: Line) -> bool:
    return bool(line.text) and not line.text.endswith(b"\n")
