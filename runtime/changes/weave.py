"""Keeps every line that a file ever had, once and in one order, with the edits that added and removed it.

An edit is on or off. A line is present while the edit that added it is on and no edit that removed it is. So taking
an edit back only turns it off, and the lines that it removed reappear in their places, with no search for text.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

from runtime.changes.alignment import Placement, are_tangled, place_differences
from runtime.history.diffs import is_binary, split_lines
from runtime.history.file_state import FileState


class Kind(Enum):
    """What a path holds. Only text can be taken back line by line."""

    ABSENT = auto()
    TEXT = auto()
    BINARY = auto()
    LINK = auto()


def kind_of(state: FileState | None) -> Kind:
    if state is None:
        return Kind.ABSENT
    if state.is_link:
        return Kind.LINK
    return Kind.BINARY if is_binary(state.content) else Kind.TEXT


@dataclass(eq=False, slots=True, repr=False)
class Line:
    """One line's identity. Lines of equal text are different lines."""

    text: bytes
    edit: int
    """The number of the edit that added it."""
    next: "Line | None" = None
    removed_by: tuple["Hunk", ...] = ()
    position: int = 0
    """Its index in the list that `Weave.numbered_lines` last returned."""


@dataclass(frozen=True, slots=True, repr=False)
class Slack:
    """How far a block of lines, or a gap between lines, could be slid with the same content as the result."""

    above: Line
    """The nearest line above that it cannot pass."""
    first: Line
    """The line that followed `above`."""
    earliest_end: Line
    """The block's last line when it is slid to the top. Of a gap, the line above it."""
    latest_start: Line
    """The block's first line when it is slid to the bottom. Of a gap, the line below it."""
    last: Line
    """The line that preceded `below`."""
    below: Line
    """The nearest line below that it cannot pass."""


@dataclass(eq=False, frozen=True, slots=True, repr=False)
class Hunk:
    """Neighbouring lines that an edit removed, and those that it put in their place."""

    edit: int
    removed: tuple[Line, ...]
    added: tuple[Line, ...]
    slack_before: Slack
    """Where `removed` could have been in the content before the edit."""
    slack_after: Slack
    """Where `added` could be in the content after it."""


@dataclass(eq=False, slots=True, repr=False)
class Edit:
    """A change of content, as found by comparing two states."""

    number: int
    step: int
    kind: Kind
    """What the path holds afterwards."""
    is_whole: bool
    """Whether it concerns the file as a whole, because one of the two states is not text."""
    rests_on: int
    """The number of the newest whole edit that was on before it."""
    found_on: bytes
    """For a whole edit, the `fingerprint` of the edits that were on before it."""
    hunks: list[Hunk] = field(default_factory=list)
    tangles: list[tuple[Hunk, Hunk]] = field(default_factory=list)
    """Pairs of hunks between which repeated lines could have been matched in another way."""


class Switches:
    """Which edits are on. Each array is indexed by an edit's number."""

    def __init__(self) -> None:
        self.on = bytearray()
        self.whole_on = bytearray()
        self.turned_by: list[int] = []  # the step that last turned it on or off

    def copy(self) -> "Switches":
        other = Switches()
        other.on, other.whole_on, other.turned_by = self.on.copy(), self.whole_on.copy(), self.turned_by.copy()
        return other

    def append(self, edit: Edit) -> None:
        self.on.append(True)
        self.whole_on.append(edit.is_whole)
        self.turned_by.append(edit.step)

    def flip(self, edit: Edit, step: int) -> None:
        self.on[edit.number] = not self.on[edit.number]
        self.whole_on[edit.number] = edit.is_whole and self.on[edit.number]
        self.turned_by[edit.number] = step

    def shows(self, line: Line) -> bool:
        for hunk in line.removed_by:
            if self.on[hunk.edit]:
                return False
        return bool(self.on[line.edit])

    def newest_whole(self) -> int:
        return self.whole_on.rfind(True)

    def fingerprint(self) -> bytes:
        return hashlib.sha256(self.on.rstrip(b"\0")).digest()


class Weave:
    """The lines and edits of one file. Edit 0 makes the oldest known state, and is always on."""

    def __init__(self, step: int, state: FileState | None) -> None:
        self.edits: list[Edit] = []
        self.switches = Switches()
        # Two empty lines mark the ends, so that every real line has a line above and below it.
        end = Line(b"", 0)
        self._start = Line(b"", 0, end)
        self._present = [self._start, end]
        self.edit(step, state)

    @property
    def kind(self) -> Kind:
        return self.edits[self.switches.newest_whole()].kind if self.edits else Kind.ABSENT

    def present_lines(self) -> list[Line]:
        return self._present[1:-1]

    def numbered_lines(self) -> list[Line]:
        """All lines, present or not, with the two end marks. Brings their `position` up to date."""
        lines = list(self._all_lines())
        for position, line in enumerate(lines):
            line.position = position
        return lines

    def flip(self, edits: Iterable[Edit], step: int) -> None:
        """Turns off those of these edits that are on, and the others on."""
        for edit in edits:
            self.switches.flip(edit, step)
        self._present = [line for line in self._all_lines() if self.switches.shows(line)]

    def edit(self, step: int, state: FileState | None) -> Edit:
        """Adds the edit that leads from the present lines to `state`."""
        kind = kind_of(state)
        is_whole = kind is not Kind.TEXT or self.kind is not Kind.TEXT
        found_on = self.switches.fingerprint() if is_whole else b""
        edit = Edit(len(self.edits), step, kind, is_whole, self.switches.newest_whole(), found_on)
        self.edits.append(edit)
        self.switches.append(edit)

        before = self._present
        old = [line.text for line in before]
        new = [b"", *split_lines(state.content if state else b""), b""]
        placements = place_differences(old, new, lambda index: before[index - 1].edit != before[index].edit)
        after: list[Line] = []
        copied = 0
        for old_start, old_end, new_start, new_end in (each.difference for each in placements):
            after += before[copied:old_start]
            after += (Line(text, edit.number) for text in new[new_start:new_end])
            copied = old_end
        after += before[copied:]
        edit.hunks = [self._weave_in(edit, each, before, after) for each in placements]
        for (upper, upper_hunk), (lower, lower_hunk) in pairwise(zip(placements, edit.hunks, strict=True)):
            if are_tangled(upper.difference, lower.difference, old, new):
                edit.tangles.append((upper_hunk, lower_hunk))
        self._present = after
        return edit

    def _weave_in(self, edit: Edit, placement: Placement, before: list[Line], after: list[Line]) -> Hunk:
        old_start, old_end, new_start, new_end = placement.difference
        hunk = Hunk(
            edit.number,
            tuple(before[old_start:old_end]),
            tuple(after[new_start:new_end]),
            _slack(before, old_start, old_end, placement),
            _slack(after, new_start, new_end, placement),
        )
        for line in hunk.removed:
            line.removed_by += (hunk,)
        # New lines follow those that they replace. A line's undone replacements follow it too, and must stay next to
        # it in case they are redone.
        previous = before[old_end - 1]
        while not hunk.removed and previous.next and not self.switches.on[previous.next.edit]:
            previous = previous.next
        for line in hunk.added:
            line.next = previous.next
            previous.next = line
            previous = line
        return hunk

    def _all_lines(self) -> Iterator[Line]:
        line: Line | None = self._start
        while line:
            yield line
            line = line.next


def _slack(lines: list[Line], start: int, end: int, placement: Placement) -> Slack:
    return Slack(
        above=lines[start - placement.up - 1],
        first=lines[start - placement.up],
        earliest_end=lines[end - placement.up - 1],
        latest_start=lines[start + placement.down],
        last=lines[end + placement.down - 1],
        below=lines[end + placement.down],
    )
