"""Works out what each file would hold without some changes, and which later work is in the way. It writes nothing."""

from dataclasses import dataclass
from typing import NamedTuple

from runtime.changes.file_history import FileHistory, by_file
from runtime.changes.listing import kind_of_change
from runtime.history.file_state import FileState
from runtime.history.origin import Via
from runtime.history.versions import History, Record, sha256


@dataclass(frozen=True)
class UndoneFile:
    """What an undo does to one file."""

    path: str
    kind: str
    """created, modified, deleted or mode"""
    changes: tuple[int, ...]
    """Those that it takes back."""
    id: int | None
    """Of the change that it makes by that. None in a dry run."""
    is_only_likely: bool = False
    """One of the changes is only likely by the partner that was named, so it may be somebody else's work."""


@dataclass(frozen=True)
class Overlap:
    """A change that cannot be taken back, because a later one has built on it."""

    path: str
    change: int
    later_change: int
    later_partner: str | None
    later_via: str
    first_line: int | None
    """In the file as it is. None, like `last_line`, where the whole file is concerned."""
    last_line: int | None


class FilePlan(NamedTuple):
    """One file of an undo."""

    newest: Record
    state: FileState | None
    undoes: tuple[int, ...]

    @property
    def digest(self) -> str | None:
        return sha256(self.state.content) if self.state else None

    def summary(self, change: int | None, only_likely: set[int]) -> UndoneFile:
        kind = kind_of_change(self.newest.sha256, self.digest)
        return UndoneFile(self.newest.path, kind, self.undoes, change, not only_likely.isdisjoint(self.undoes))


def plan_undo(history: History, records: list[Record]) -> tuple[list[FilePlan], list[Overlap]]:
    plans, overlaps = [], []
    for path, own in sorted(by_file(records).items()):
        file = FileHistory(history, path)
        reversal = file.lines().without(_without_own_undos(own))
        newest = file.records[-1]
        if reversal.undone and not newest.has_state(reversal.state):
            plans.append(FilePlan(newest, reversal.state, reversal.undone))
        for conflict in reversal.conflicts:
            later = file.record(conflict.later).version
            lines = (conflict.first_line, conflict.last_line)
            overlaps.append(Overlap(path, conflict.step, later.id, later.partner, later.via, *lines))
    return plans, overlaps


def _without_own_undos(records: list[Record]) -> list[int]:
    """An undo of changes that are to go anyway must stay, or they would come back."""
    selected = {record.id for record in records}
    own_undos = {each.id for each in records if each.origin.via is Via.UNDO and selected.issuperset(each.origin.undoes)}
    return sorted(selected - own_undos)
