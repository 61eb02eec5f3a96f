"""Works out what others have done to a file since an agent knew it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from runtime.changes.file_times import change_time
from runtime.changes.git_files import GitFiles
from runtime.changes.scan_memory import FoundHeadMove, ScanMemory
from runtime.history.file_state import CannotKeep, FileState, read_state
from runtime.history.origin import Certainty, Origin, Via
from runtime.history.versions import History, Record, sha256
from runtime.system.git import GitFailed
from runtime.system.place import place_of
from runtime.system.text import with_task

GIT_SECONDS = 1.0
UNKNOWN_AUTHOR = "an unknown author"
"""Of a change to a file that no scan looks at."""


class KnownState(NamedTuple):
    """A file as an agent last knew it."""

    path: str
    sha256: str | None
    at: float


class Stretch(NamedTuple):
    """Changes by others that follow each other in one file."""

    before: Record | None
    records: list[Record]


class FileNews(NamedTuple):
    """What others have done to one file."""

    known: KnownState
    authors: list[str]
    """In words, each with its task."""
    stretches: list[Stretch]
    """Empty if history does not have both contents."""
    is_by_an_agent: bool


def news_of(history: History, known: KnownState, now: str | None, partner: str) -> FileNews | None:
    """What others have done to a file that now has the content `now`. None if it is all the partner's own work."""
    match history.versions(known.path, limit=2):
        case [before, newest] if (before.sha256, newest.sha256, newest.partner) == (known.sha256, now, partner):
            return None  # as after each of its own edits, however long the file's history is
    records, moves = history.records(known.path), _head_moves(history, known)
    places = [place for place, record in enumerate(records) if record.sha256 == known.sha256]
    start = places[-1] + 1 if places else sum(record.at < known.at for record in records)
    begins_too_late = start == 0 and records and not records[0].created
    if not records or records[-1].sha256 != now or (begins_too_late and len(records) == 1):
        return _news_beside_history(known, moves, partner, is_recorded=bool(records))
    mover = moves[-1].partner if moves else None

    def is_foreign(place: int) -> bool:
        origin = records[place].origin
        is_own = origin.partner == partner or origin.candidates == (partner,)
        return not (is_own or (mover == partner and (origin.via is Via.GIT or (place == 0 and begins_too_late))))

    stretches = []
    for is_by_others, run in groupby(range(start, len(records)), key=is_foreign):
        if is_by_others:
            run_places = list(run)
            first, last = run_places[0], run_places[-1]
            stretches.append(Stretch(records[first - 1] if first else None, records[first : last + 1]))
    origins = [record.origin for stretch in stretches for record in stretch.records]
    if not origins:
        return None
    certain = {origin.partner for origin in origins if origin.certainty is Certainty.CERTAIN}
    worth_naming = [each for each in origins if each.certainty is Certainty.CERTAIN or each.partner not in certain]
    authors = list(dict.fromkeys(_author(origin, mover) for origin in worth_naming))
    is_whole = not (begins_too_late and stretches[0].before is None)
    return FileNews(known, authors, stretches if is_whole else [], any(origin.partner for origin in origins))


def steps_of(history: History, news: FileNews) -> Iterator[tuple[FileState | None, FileState | None]]:
    """The file before and after each stretch. Where history lacks what the agent knew, a commit may have it."""
    for before, records in news.stretches:
        yield history.state(before) if before else None, history.state(records[-1])
    if not news.stretches:
        with suppress(GitFailed, CannotKeep):
            now = read_state(news.known.path)
            if now is None:
                yield None, None
            elif known := _from_a_commit(history, news.known):
                yield known, now


def _from_a_commit(history: History, known: KnownState) -> FileState | None:
    place = place_of(os.path.dirname(known.path))
    if not place.is_repository:
        return None
    git = GitFiles(place.checkout, GIT_SECONDS)
    for commit in [*(move.old for move in _head_moves(history, known)[:1]), "HEAD"]:
        state = git.states(git.in_commit(commit, [known.path])).get(known.path)
        if state and sha256(state.content) == known.sha256:
            return state
    return None


def _news_beside_history(
    known: KnownState, moves: list[FoundHeadMove], partner: str, is_recorded: bool
) -> FileNews | None:
    """For a file that went from one commit to another, that git ignores, or that the first scan has only just found."""
    changed_at = change_time(known.path, known.path).earliest or 0
    move = next((move for move in moves if changed_at <= move.at), None)
    if move is None:
        return FileNews(known, ["someone outside bach" if is_recorded else UNKNOWN_AUTHOR], [], False)
    return None if move.partner == partner else FileNews(known, [_git_command_of(move.partner)], [], True)


def _author(origin: Origin, mover: str | None) -> str:
    if origin.via is Via.GIT:
        return _git_command_of(mover)
    if origin.partner is None:
        return f"perhaps {' or '.join(origin.candidates)}" if origin.candidates else "someone outside bach"
    name = f"probably {origin.partner}" if origin.certainty is Certainty.LIKELY else origin.partner
    return with_task(name, origin.task)


def _git_command_of(partner: str | None) -> str:
    return f"{partner}'s git command" if partner else "a git command"


def _head_moves(history: History, known: KnownState) -> list[FoundHeadMove]:
    """In the file's checkout since the agent knew it, oldest first."""
    return ScanMemory(history, place_of(os.path.dirname(known.path)).checkout).head_moves(known.at)
