"""Tells whose changes make up the difference between two states of a file, such as its last commit and the disk.

History does not say when a change was committed, and a commit may take a part of a file. So a change counts as long
as most of the words that it added, or most of those that it removed, are still in that difference. Words, unlike
lines, survive a formatter, and a formatter adds none of its own.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from runtime.changes.file_history import FileHistory
from runtime.guard.live_agents import LiveAgent, LiveAgents
from runtime.history.diffs import differences, is_binary, split_lines
from runtime.history.file_state import FileState
from runtime.history.origin import Via
from runtime.history.versions import History, Record, sha256

_WORD = re.compile(rb"[\w\x80-\xff]+|[-+*/%<>=!&|^~]")
_LINE = re.compile(rb"[^\n]+")
_ON_PURPOSE = (Via.EDIT, Via.WRITE, Via.LEASE)


class Words(NamedTuple):
    """The words that one content has gained over another, and those that it has lost."""

    gained: Counter[bytes]
    lost: Counter[bytes]

    @classmethod
    def between(cls, old: FileState | None, new: FileState | None, word: re.Pattern[bytes] = _WORD) -> "Words":
        """A binary content counts as one word."""
        before, after = old.content if old else b"", new.content if new else b""
        words = cls(Counter(), Counter())
        if before != after and (is_binary(before) or is_binary(after)):
            return cls(Counter([after] if after else []), Counter([before] if before else []))
        old_lines, new_lines = split_lines(before), split_lines(after)
        for place in differences(old_lines, new_lines):
            removed = Counter(word.findall(b"".join(old_lines[place.old_start : place.old_end])))
            added = Counter(word.findall(b"".join(new_lines[place.new_start : place.new_end])))
            words.gained.update(added - removed)
            words.lost.update(removed - added)
        return words

    @property
    def is_empty(self) -> bool:
        return not self.gained and not self.lost

    def are_mostly_in(self, whole: "Words") -> bool:
        """A change of layout or mode has no words. It counts only where the whole has none either."""
        if self.is_empty:
            return whole.is_empty
        return _is_mostly_in(self.gained, whole.gained) or _is_mostly_in(self.lost, whole.lost)


def _is_mostly_in(part: Counter[bytes], whole: Counter[bytes]) -> bool:
    return 2 * (part & whole).total() > part.total()


class Contribution(NamedTuple):
    """One change that is still in a difference."""

    authors: list[LiveAgent]
    """Several if it is unclear."""
    record: Record
    words: Words


def contributions(
    history: History, agents: LiveAgents, path: str, base: FileState | None, top: FileState | None, is_ignored: bool
) -> list[Contribution]:
    """The live agents' changes that `top` has and `base` lacks, newest first.

    What a command has written into an ignored file is taken for its output, and for nobody's work.
    """
    if base == top:
        return []
    file = FileHistory(history, path)
    found = []
    whole = None
    for record in _changes_between(file, base, top):
        authors = agents.authors_of(record)
        if authors and (record.origin.via in _ON_PURPOSE or not is_ignored):
            before = file.before(record)
            old, new = history.state(before) if before else None, history.state(record)
            words = Words.between(old, new)
            whole = whole or Words.between(base, top)
            is_there = words.are_mostly_in(whole)
            if not is_there and words.is_empty and record.origin.via in _ON_PURPOSE:  # as when a line is indented
                is_there = Words.between(old, new, _LINE).are_mostly_in(Words.between(base, top, _LINE))
            if is_there:
                found.append(Contribution(authors, record, words))
    return found


def _changes_between(file: FileHistory, base: FileState | None, top: FileState | None) -> Iterator[Record]:
    """Newest first. Where a content has come back, as by an undo or `git stash pop`, the detour is left out."""
    digests = [record.sha256 for record in file.records]
    base_digest, top_digest = (sha256(state.content) if state else None for state in (base, top))
    first_places = {digest: place for place, digest in reversed(list(enumerate(digests)))}
    last_places = {digest: place for place, digest in enumerate(digests)}
    undone = file.undone_ids()
    place = last_places.get(top_digest, len(digests) - 1)
    while place >= 0:
        record = file.records[place]
        is_mode_change = place > 0 and digests[place - 1] == record.sha256
        if record.id in undone:
            place -= 1
        elif record.sha256 == base_digest and not (is_mode_change and base_digest == top_digest):
            return
        elif _may_return(record) and not is_mode_change and record.sha256 and first_places[record.sha256] < place:
            place = first_places[record.sha256]
        else:
            yield record
            place -= 1


def _may_return(record: Record) -> bool:
    origin = record.origin
    return origin.via in (Via.SHELL, Via.UNDO, Via.OUTSIDE) or origin.action == "restore"
