"""Follows one file through its recorded states, to tell who wrote each line and to take some of the steps back.

An ordinary step adds an edit to the file's `Weave`. An undo, or a return to an earlier content, adds none: it only
turns earlier edits off or on, which is why lines keep their identity through it.
"""

import hashlib
from collections.abc import Collection
from typing import NamedTuple

from runtime.changes.trial import Obstacle, Trial
from runtime.changes.weave import Edit, Kind, Weave, kind_of
from runtime.history.file_state import LINK_MODE, FileState

_NO_STEP = -1


class Step(NamedTuple):
    """One recorded state of the file. A later step has a higher id."""

    id: int
    state: FileState | None
    undoes: tuple[int, ...] = ()
    """The earlier steps that this one takes back. Disregarded unless taking them back gives `state`."""
    may_return: bool = False
    """Made by git or `restore`: if an earlier step had this content, its lines are the ones that they were then."""


class Conflict(NamedTuple):
    """Why `step` cannot be taken back: because of the step `later`."""

    step: int
    later: int
    first_line: int | None
    last_line: int | None
    """Lines count from 1 in the present content. None where the whole file is concerned."""


class Reversal(NamedTuple):
    """The file without the steps in `undone`, and a conflict for each step that has to stay. Both are oldest first."""

    state: FileState | None
    undone: tuple[int, ...]
    conflicts: tuple[Conflict, ...]


class _Mode(NamedTuple):
    """What a state is, apart from its content."""

    exists: bool
    bits: int | None

    @classmethod
    def of(cls, state: FileState | None) -> "_Mode":
        return cls(True, state.mode) if state else cls(False, None)

    def has_type_of(self, other: "_Mode") -> bool:
        """Whether both are files, both links, or both absent."""
        return self.exists == other.exists and (self.bits == LINK_MODE) == (other.bits == LINK_MODE)

    def agrees_with(self, other: "_Mode") -> bool:
        """Permissions that are not known agree with any."""
        return self.has_type_of(other) and (self.bits == other.bits or self.bits is None or other.bits is None)


class _Record(NamedTuple):
    """What a step did."""

    id: int
    turned_on: tuple[Edit, ...]
    turned_off: tuple[Edit, ...]
    made: Edit | None
    """The edit that it added, which is then also the one that it turned on."""
    left_on: bytes | None
    """If it added no edit, the fingerprint of the switches afterwards."""
    undoes: tuple[int, ...]
    mode_before: _Mode
    mode_after: _Mode


class FileLines:
    """One file's history, with the identity of each line."""

    def __init__(self, first: Step | None) -> None:
        """`first` is the oldest known state, which is nobody's change, or None if the file was absent."""
        first = first or Step(_NO_STEP, None)
        self._weave = Weave(first.id, first.state)
        self._records: list[_Record] = []
        self._record_of: dict[int, _Record] = {}
        self._undone: set[int] | None = set()  # None if it has to be worked out again
        self._mode = _Mode.of(first.state)
        self._digest = _digest(first.state)
        self._last_seen = {self._digest: 0}  # for each content, how many records there were when the file last had it

    def add(self, step: Step) -> None:
        """Steps must be added oldest first."""
        digest = _digest(step.state)
        made = None
        undoes: tuple[int, ...] = ()
        if step.undoes and (flipped := self._flipped_by_undo(step)) is not None:
            undoes = step.undoes
            self._undone = None
            self._weave.flip(flipped, step.id)
        elif digest == self._digest:
            flipped = []
        elif step.may_return and digest in self._last_seen:
            flipped = self._flipped_since(self._last_seen[digest])
            self._weave.flip(flipped, step.id)
        else:
            made = self._weave.edit(step.id, step.state)
            flipped = [made]
        turned_on = tuple(edit for edit in flipped if self._weave.switches.on[edit.number])
        turned_off = tuple(edit for edit in flipped if not self._weave.switches.on[edit.number])
        left_on = None if made else self._weave.switches.fingerprint()
        record = _Record(step.id, turned_on, turned_off, made, left_on, undoes, self._mode, _Mode.of(step.state))
        self._records.append(record)
        self._record_of[step.id] = record
        self._mode, self._digest = record.mode_after, digest
        self._last_seen[digest] = len(self._records)

    def blame(self) -> list[tuple[bytes, int]]:
        """Each present line, with the id of the step that wrote it."""
        return [(line.text, self._weave.edits[line.edit].step) for line in self._weave.present_lines()]

    def in_effect(self, id: int) -> bool:
        """False for a step that was undone and not redone, and for an id that was never added, such as the first."""
        if id not in self._record_of:
            return False
        if self._undone is None:
            self._undone = set()
            for record in reversed(self._records):
                if record.id not in self._undone:
                    self._undone.update(record.undoes)
        return id not in self._undone or _is_on(self._record_of[id].made, self._weave.switches.on)

    def without(self, ids: Collection[int]) -> Reversal:
        """What taking these steps back would give. Changes nothing."""
        return self._try_without(ids)[0]

    def _try_without(self, ids: Collection[int]) -> tuple[Reversal, Trial]:
        wanted = {id for id in ids if self.in_effect(id)}
        trial = Trial(self._weave)
        mode = self._mode
        mode_set_by = _NO_STEP
        cancelled: set[int] = set()  # by the undos that stay in effect
        undone: list[int] = []
        conflicts: list[Conflict] = []
        for record in reversed(self._records):
            if len(undone) + len(conflicts) == len(wanted):
                break
            if record.id in cancelled and not _is_on(record.made, trial.switches.on):
                if record.id in wanted:  # its redo has just been taken back
                    undone.append(record.id)
                continue
            changes_mode = not record.mode_before.agrees_with(record.mode_after)
            if record.id in wanted:
                obstacle: Obstacle | None
                if _is_chmod(record) and not mode.agrees_with(record.mode_after):
                    obstacle = Obstacle(self._records[-1].id if mode_set_by == _NO_STEP else mode_set_by)
                else:
                    obstacle = trial.flip(record.id, off=record.turned_on, on=record.turned_off, left_on=record.left_on)
                if obstacle is None:
                    undone.append(record.id)
                    if changes_mode:
                        mode = record.mode_before
                    continue
                conflicts.append(Conflict(record.id, *obstacle))
            cancelled.update(record.undoes)
            if changes_mode:
                mode_set_by = record.id
            if record.made:
                trial.keep(record.made)
        state = None if trial.kind is Kind.ABSENT else FileState(trial.content(), mode.bits)
        return Reversal(state, tuple(reversed(undone)), tuple(reversed(conflicts))), trial

    def _flipped_by_undo(self, step: Step) -> list[Edit] | None:
        """The edits that this undo turns on or off. None if it is not what it says."""
        reversal, trial = self._try_without(step.undoes)
        if set(reversal.undone) != set(step.undoes) or _digest(reversal.state) != _digest(step.state):
            return None
        if not _Mode.of(reversal.state).agrees_with(_Mode.of(step.state)):
            return None
        on = self._weave.switches.on
        return [edit for edit in self._weave.edits if on[edit.number] != trial.switches.on[edit.number]]

    def _flipped_since(self, record_count: int) -> list[Edit]:
        flipped: set[Edit] = set()
        for record in self._records[record_count:]:
            flipped.symmetric_difference_update(record.turned_on + record.turned_off)
        return sorted(flipped, key=lambda edit: edit.number)


def _is_on(edit: Edit | None, on: bytearray) -> bool:
    return edit is not None and bool(on[edit.number])


def _is_chmod(record: _Record) -> bool:
    return record.mode_before.has_type_of(record.mode_after) and not record.mode_before.agrees_with(record.mode_after)


def _digest(state: FileState | None) -> tuple[Kind, bytes]:
    """Stands for a state's content, whatever its permissions."""
    return kind_of(state), hashlib.sha256(state.content if state else b"").digest()
