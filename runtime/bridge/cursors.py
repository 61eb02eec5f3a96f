"""What travels with the torch: where each poll may begin, and which inbox has taken which recent message.

Each inbox has its own list for each connector, which no other holder shortens. So a PC that was killed in the
middle of a batch can tell, however much later, whether that batch had become its own.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

KEYS_KEPT = 1000
LISTS_KEPT = 32


@dataclass(frozen=True)
class Cursors:
    """The marks and the lists of taken messages. The torch store holds them as `text`."""

    marks: Mapping[str, int] = field(default_factory=dict)
    """Where a poll may begin, by `connector/name`."""
    taken: Mapping[str, tuple[int, str]] = field(default_factory=dict)
    """By `connector/inbox`: when the list last grew, counted in changes, and the short hashes of its keys."""

    @classmethod
    def merged(cls, copies: Iterable[str]) -> "Cursors":
        """The newest entries of several copies of `text`. A copy that cannot be read counts as empty."""
        marks: dict[str, int] = {}
        taken: dict[str, tuple[int, str]] = {}
        for copy in copies:
            with suppress(ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
                fields = json.loads(copy)
                for name, mark in fields["marks"].items():
                    marks[name] = max(int(mark), marks.get(name, 0))
                for name, (change, hashes) in fields["taken"].items():
                    taken[name] = max((int(change), str(hashes)), taken.get(name, (0, "")))
        return cls(marks, taken)

    @cached_property
    def text(self) -> str:
        return json.dumps({"marks": dict(self.marks), "taken": dict(self.taken)})

    def owners(self) -> list[str]:
        """The connectors that have a mark or a list."""
        return sorted({name.partition("/")[0] for name in (*self.marks, *self.taken)})

    def marks_of(self, connector: str) -> dict[str, int]:
        return {name.partition("/")[2]: mark for name, mark in self.marks.items() if name.startswith(f"{connector}/")}

    def takers(self, connector: str, key: str) -> list[str]:
        """The ids of the inboxes that have taken this message."""
        short = _short_hash(connector, key)
        return [name.partition("/")[2] for name, (_, hashes) in self.taken.items() if short in hashes]

    def advanced(self, connector: str, marks: Mapping[str, int]) -> "Cursors":
        """A copy with this connector's marks moved forward. No mark moves back."""
        moved = dict(self.marks)
        for name, mark in marks.items():
            full_name = f"{connector}/{name}"
            moved[full_name] = max(mark, moved.get(full_name, 0))
        return replace(self, marks=moved)

    def taking(self, connector: str, inbox: str, keys: Sequence[str]) -> "Cursors":
        """A copy in which the inbox has taken these messages. The oldest keys and lists make room."""
        if not keys:
            return self
        name = f"{connector}/{inbox}"
        _, earlier = self.taken.get(name, (0, ""))
        hashes = earlier.split() + [_short_hash(connector, key) for key in keys]
        change = max((change for change, _ in self.taken.values()), default=0) + 1
        taken = {**self.taken, name: (change, " ".join(hashes[-max(KEYS_KEPT, len(keys)) :]))}
        return replace(self, taken=dict(sorted(taken.items(), key=lambda item: item[1])[-LISTS_KEPT:]))


def _short_hash(connector: str, key: str) -> str:
    return hashlib.sha256(f"{connector}/{key}".encode()).hexdigest()[:14]
