"""Where a version of a file came from: who made it, how, and how sure that is."""

from collections.abc import Sequence
from enum import StrEnum, auto
from typing import NamedTuple


class Via(StrEnum):
    """How a change was made."""

    EDIT = auto()
    """By a client's edit tool."""
    WRITE = auto()
    """By one of bach's safe writes, or under a lock that is bound to a process."""
    SHELL = auto()
    FORMATTER = auto()
    """By whatever changed the file within seconds of the agent's edit."""
    LEASE = auto()
    """By unknown means, while the partner held a lease on the file."""
    UNDO = auto()
    GIT = auto()
    """HEAD has moved, and the file went from one commit's content to another's."""
    OUTSIDE = auto()


class Certainty(StrEnum):
    """How sure bach is of a change's author."""

    CERTAIN = auto()
    LIKELY = auto()
    UNCLEAR = auto()
    """It has candidates, and no author."""


class Origin(NamedTuple):
    """The columns of `versions` that say where one came from. Release 0.1 wrote only the first two."""

    partner: str | None
    action: str
    """As in `Version`."""
    via: Via = Via.OUTSIDE
    certainty: Certainty | None = None
    """None if it is nobody's change."""
    conversation: str | None = None
    """For a subagent's change, that of its parent. None for a partner without hooks."""
    turn: float | None = None
    """When that conversation's turn began."""
    task: str | None = None
    command: str | None = None
    """The id of the shell command that made it."""
    event: int | None = None
    """The event of the lock, command or undo under which it was made."""
    candidates: tuple[str, ...] = ()
    cause: int | None = None
    """For a formatter's change: the version of the edit that it is a part of."""
    undoes: tuple[int, ...] = ()
    """For an undo: the versions of this file whose changes it takes back."""


FOUND = Origin(None, "found")
"""Of a state that was changed outside bach, or that is the first which history sees of a file."""


def author_words(partner: str | None, certainty: str | None, candidates: Sequence[str]) -> str:
    """`claude`, `claude (likely)`, `unclear (perhaps claude or gemini)` or `outside bach`."""
    if partner:
        return f"{partner} (likely)" if certainty == Certainty.LIKELY else partner
    if certainty == Certainty.UNCLEAR:
        return f"unclear (perhaps {' or '.join(candidates)})" if candidates else "unclear"
    return "outside bach"
