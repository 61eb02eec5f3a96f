"""Finds coming conflicts: files that live agents have changed in two worktrees of one repository.

Each side is the file on its disk, compared with the commit where the two branches part. So work that is committed
counts until it is merged.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, permutations

from runtime.changes.git_files import GitFiles
from runtime.guard.live_agents import LiveAgent, LiveAgents
from runtime.guard.ownership import contributions
from runtime.history.diffs import Difference, differences, is_binary, split_lines
from runtime.history.file_state import CannotKeep, FileState, read_state
from runtime.history.versions import History
from runtime.system.git import GitFailed
from runtime.system.paths import is_inside
from runtime.system.place import Place, checkouts_of, place_of
from runtime.system.text import first_of

FILES_LIMIT = 200
"""For one pair of worktrees."""
GIT_SECONDS = 2.0


@dataclass(frozen=True)
class ConflictSide:
    """One worktree's part in a coming conflict."""

    partners: tuple[str, ...]
    checkout: str
    branch: str | None


@dataclass(frozen=True)
class ComingConflict:
    """A file that has been changed in two worktrees."""

    path: str
    """From the top of either."""
    sides: tuple[ConflictSide, ConflictSide]
    overlaps: bool
    """Whether git would stop at it in a merge: the changes are to the same or to neighbouring lines."""
    lines: tuple[int, ...]
    """Where they overlap, by the first side's numbers. Empty if the file as a whole is concerned."""


class ConflictFinder:
    """Compares the checkouts of the repositories that live agents work in."""

    def __init__(self, history: History, agents: LiveAgents) -> None:
        self._history = history
        self._agents = agents
        places = [place_of(agent.checkout) for agent in agents.all if agent.checkout and os.path.isdir(agent.checkout)]
        checkouts = {checkout for place in places if place.is_repository for checkout in checkouts_of(place)}
        self._places = [place_of(checkout) for checkout in sorted(checkouts)]
        self._changed: dict[Place, set[str]] = {}

    def everywhere(self) -> list[ComingConflict]:
        pairs = [(one, other) for one, other in combinations(self._places, 2) if one.project == other.project]
        return [conflict for one, other in pairs for conflict in self._between(one, other, self._changed_in(one))]

    def of_files(self, paths: Collection[str]) -> list[ComingConflict]:
        """The coming conflicts in these files, whose checkout is the first side of each."""
        conflicts = []
        for one, other in permutations(self._places, 2):
            own = [path for path in paths if is_inside(path, one.checkout)]
            if own and one.project == other.project:
                conflicts += self._between(one, other, {os.path.relpath(path, one.checkout) for path in own})
        return conflicts

    def _changed_in(self, place: Place) -> set[str]:
        if place not in self._changed:
            paths = self._agents.changed_below(self._history, place.checkout)
            self._changed[place] = {os.path.relpath(path, place.checkout) for path in paths}
        return self._changed[place]

    def _between(self, one: Place, other: Place, names: set[str]) -> list[ComingConflict]:
        both = sorted(names & self._changed_in(other))[:FILES_LIMIT]
        if not both:
            return []
        paths = [os.path.join(one.checkout, name) for name in both]
        git = GitFiles(one.checkout, GIT_SECONDS)
        conflicts = []
        with suppress(GitFailed):
            fork = git.fork_point(GitFiles(other.checkout, GIT_SECONDS).head())
            bases, ignored = git.states(git.in_commit(fork, paths)), git.ignored_among(paths)
            for name, path in zip(both, paths, strict=True):
                with suppress(CannotKeep):
                    if path not in ignored and (conflict := self._conflict(name, bases.get(path), one, other)):
                        conflicts.append(conflict)
        return conflicts

    def _conflict(self, name: str, base: FileState | None, one: Place, other: Place) -> ComingConflict | None:
        first, second = (read_state(os.path.join(place.checkout, name)) for place in (one, other))
        if _content(first) == _content(second):
            return None
        authors = self._authors(one, name, base, first), self._authors(other, name, base, second)
        if not all(authors) or authors[0] == authors[1]:
            return None
        sides = _side(authors[0], one), _side(authors[1], other)
        if not (base and first and second) or any(is_binary(state.content) for state in (base, first, second)):
            return ComingConflict(name, sides, overlaps=True, lines=())
        lines = _overlapping_lines(base.content, first.content, second.content)
        return ComingConflict(name, sides, overlaps=bool(lines), lines=lines)

    def _authors(self, place: Place, name: str, base: FileState | None, now: FileState | None) -> set[LiveAgent]:
        found = contributions(self._history, self._agents, os.path.join(place.checkout, name), base, now, False)
        return {author for each in found for author in each.authors}


def _content(state: FileState | None) -> bytes | None:
    return state.content if state else None


def _side(authors: set[LiveAgent], place: Place) -> ConflictSide:
    return ConflictSide(tuple(sorted(author.name for author in authors)), place.checkout, place.branch)


def _overlapping_lines(base: bytes, first: bytes, second: bytes) -> tuple[int, ...]:
    """The first line of each of the first content's changes that touches a different one of the second's."""
    old, ours, theirs = split_lines(base), split_lines(first), split_lines(second)
    their_changes = differences(old, theirs)
    lines, at = [], 0
    for change in differences(old, ours):
        while at < len(their_changes) and their_changes[at].old_end < change.old_start:
            at += 1
        touches = at < len(their_changes) and their_changes[at].old_start <= change.old_end
        if touches and _result(change, ours) != _result(their_changes[at], theirs):
            lines.append(change.new_start + 1)
    return tuple(lines)


def _result(change: Difference, lines: list[bytes]) -> tuple[int, int, list[bytes]]:
    return change.old_start, change.old_end, lines[change.new_start : change.new_end]


def conflict_words(conflict: ComingConflict) -> str:
    """Whether the lines overlap, as a sentence."""
    if not conflict.overlaps:
        return "The lines do not overlap."
    if not conflict.lines:
        return "The changes concern the whole file, so a merge will conflict."
    numbers = ", ".join(first_of(list(map(str, conflict.lines)), 5))
    return f"The lines overlap at {numbers}, so a merge will conflict."


def side_words(side: ConflictSide) -> str:
    return f"{' and '.join(side.partners)} on {side.branch or 'an unknown branch'}"


def conflict_line(conflict: ComingConflict) -> str:
    return f"{conflict.path}: {', and '.join(map(side_words, conflict.sides))}. {conflict_words(conflict)}"
