"""The diff of a change as the page shows it: lines of text, of a bounded size."""

from itertools import islice
from typing import NamedTuple

from runtime.history.diffs import is_binary, unified_hunks
from runtime.history.versions import History
from runtime.system.errors import BachError, DatabaseUnavailable
from runtime.system.text import counted, printable
from runtime.views.timeline.changes import FileChange
from runtime.views.timeline.window import Progress

DIFF_LINES = 2000
DIFF_CHARACTERS = 100_000
PAGE_CHARACTERS = 16 * 2**20
"""For all diffs of a written page together."""
_BATCH = 500


class Diff(NamedTuple):
    """What one change did to its file."""

    lines: list[str]
    """The hunks of a unified diff."""
    added: int = 0
    removed: int = 0
    note: str = ""
    """Why there are no lines, or not all."""


def diff_of(history: History, change: FileChange) -> Diff:
    record = change.record
    if change.before is None and not record.created:
        return Diff([], note="The content before this change has expired, so there is no diff.")
    try:
        before = history.select("id = ?", change.before)
        states = history.state(before[0]) if before else None, history.state(record)
    except DatabaseUnavailable:
        raise
    except BachError as error:
        return Diff([], note=error.cause)
    old, new = (state.content if state else b"" for state in states)
    if old == new:
        return Diff([], note="No line has changed.")
    if is_binary(old) or is_binary(new):
        return Diff([], note=f"The file is binary. It went from {len(old):,} to {len(new):,} bytes.")
    return _text_diff(old, new)


def _text_diff(old: bytes, new: bytes) -> Diff:
    hunks = unified_hunks(old, new)
    added, removed = hunks.count(b"\n+"), hunks.count(b"\n-")
    if not (old and new) or (b"\r\n" in old and b"\r\n" in new):  # line ends are spelt out only if they have changed
        hunks = hunks.replace(b"\r\n", b"\n")
    text = hunks[: 4 * DIFF_CHARACTERS + 4].decode(errors="replace").removesuffix("\n")
    lines = list(islice(text[:DIFF_CHARACTERS].split("\n"), DIFF_LINES))
    total = hunks.count(b"\n")
    note = ""
    if len(lines) < total or len(text) > DIFF_CHARACTERS:
        note = f"This is only the start of the diff, which has {counted(total, 'line')}."
    return Diff([printable(line) for line in lines], added, removed, note)


def newest_diffs(
    history: History, changes: list[FileChange], progress: Progress, room: int = PAGE_CHARACTERS
) -> dict[int, Diff]:
    """By the changes' ids, from the newest back until the room is used up."""
    diffs: dict[int, Diff] = {}
    for end in range(len(changes), 0, -_BATCH):
        progress(len(changes) - end, len(changes))
        batch = changes[max(0, end - _BATCH) : end]
        # A version is a delta on the one before, so reading file by file unpacks each once.
        made = {each.record.id: diff_of(history, each) for each in sorted(batch, key=lambda each: each.record.path)}
        for number in sorted(made, reverse=True):
            room -= sum(map(len, made[number].lines))
            if room < 0:
                return diffs
            diffs[number] = made[number]
    return diffs
