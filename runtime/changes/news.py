"""Tells an agent what others have changed in files that it knows, within a budget."""

import os
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from runtime.history.diffs import is_binary, unified_hunks
from runtime.history.origin import Certainty, Origin, Via
from runtime.history.versions import History, Record
from runtime.system.paths import path_key
from runtime.system.place import place_of
from runtime.system.text import first_of, printable, start_of

DIFFS_BYTES = 2400
"""For all files that are told with their diffs. With the summary of the rest, the text stays below 4,000 bytes."""
DIFF_LINES = 24
LINE_LENGTH = 120
SUMMARY_BYTES = 1000
TASK_LENGTH = 80


class Stretch(NamedTuple):
    """Changes by others that follow each other in one file."""

    before: Record | None
    records: list[Record]


class FileNews(NamedTuple):
    """What others have done to one file since an agent knew it."""

    path: str
    authors: list[str]
    """In words, each with its task."""
    stretches: list[Stretch]
    """Empty if history does not have the contents."""
    is_by_an_agent: bool


def news_of(
    history: History, path: str, known: str | None, now: str | None, since: float, partner: str
) -> FileNews | None:
    """None if the file went from the `known` content to that of `now` by the partner's own work alone."""
    records = history.records(path)
    places = [place for place, record in enumerate(records) if record.sha256 == known]
    mover = _head_mover(history, path, since)
    if not records or records[-1].sha256 != now:
        return _news_without_diff(path, mover, partner)
    start = places[-1] + 1 if places else sum(record.at < since for record in records)

    def is_foreign(place: int) -> bool:
        origin = records[place].origin
        return not (_is_own(origin, partner) or (origin.via is Via.GIT and mover == partner))

    stretches = []
    for is_by_others, run in groupby(range(start, len(records)), key=is_foreign):
        first, *_ = run_places = list(run)
        if is_by_others:
            stretches.append(Stretch(records[first - 1] if first else None, records[first : run_places[-1] + 1]))
    origins = [record.origin for stretch in stretches for record in stretch.records]
    if not origins:
        return None
    if not places and stretches[0].before is None and not records[0].created:  # the first is no change
        return _news_without_diff(path, mover, partner)
    authors = list(dict.fromkeys(_author(origin, mover) for origin in origins))
    return FileNews(path, authors, stretches, any(origin.partner for origin in origins))


def news_lines(history: History, news: list[FileNews], shown: Callable[[str], str]) -> tuple[list[str], set[str]]:
    """The first files with their diffs, and a summary of the rest. Also returns the paths that it has named."""
    lines: list[str] = []
    room, told = DIFFS_BYTES, 0
    for file in news:
        block = [f"{_name(file, shown)}, by {_who(file.authors)}{_diff(history, file)}"]
        room -= len(block[0].encode())
        if room < 0 and lines:
            break
        lines += [block[0].encode()[:DIFFS_BYTES].decode(errors="ignore")]
        told += 1
    summary, named = _summary(news[told:], shown)
    heading = "bach: others have changed files that you have read or edited. Build on them as they are now."
    return [heading, *lines, *summary], {file.path for file in [*news[:told], *named]}


def _summary(news: list[FileNews], shown: Callable[[str], str]) -> tuple[list[str], list[FileNews]]:
    if not news:
        return [], []
    named, room = [], SUMMARY_BYTES // 2
    for file in news:
        room -= len(_name(file, shown).encode()) + len(", ")
        if room < 0:
            break
        named.append(file)
    names = [_name(file, shown) for file in named]
    if len(named) < len(news):
        names.append(f"and {len(news) - len(named)} more")
    who = _who(list(dict.fromkeys(author for file in news for author in file.authors)))
    return [f"Also changed, by {who}: {', '.join(names)}. Read one again before you rely on it."], named


def _diff(history: History, file: FileNews) -> str:
    """With the punctuation that leads to it."""
    lines = []
    for before, records in file.stretches:
        old, new = history.state(before) if before else None, history.state(records[-1])
        if new is None:
            return ": it is removed."
        if is_binary(new.content) or (old and is_binary(old.content)):
            return ". Read it again."
        hunks = unified_hunks(old.content if old else b"", new.content, context=1)
        lines += hunks.decode(errors="replace").split("\n")[:-1]
    if not lines:
        return ". Read it again."
    shortened = [printable(line.removesuffix("\r")[:LINE_LENGTH]) for line in lines[:DIFF_LINES]]
    if len(lines) > DIFF_LINES:
        shortened.append(f"({len(lines) - DIFF_LINES} more lines of diff. Read it again.)")
    return "\n".join([":", *shortened])


def _name(file: FileNews, shown: Callable[[str], str]) -> str:
    return printable(shown(file.path))


def _who(authors: list[str]) -> str:
    return start_of(", ".join(first_of(authors, 3)), SUMMARY_BYTES // 4)


def _is_own(origin: Origin, partner: str) -> bool:
    return origin.partner == partner or origin.candidates == (partner,)


def _author(origin: Origin, mover: str | None) -> str:
    if origin.via is Via.GIT:
        return _move_of_head(mover)
    if origin.partner is None:
        return f"perhaps {' or '.join(origin.candidates)}" if origin.candidates else "someone outside bach"
    name = f"probably {origin.partner}" if origin.certainty is Certainty.LIKELY else origin.partner
    return f'{name} (task "{start_of(origin.task, TASK_LENGTH)}")' if origin.task else name


def _news_without_diff(path: str, mover: str | None, partner: str) -> FileNews | None:
    if mover == partner:
        return None
    author = "an unknown author" if mover is None else _move_of_head(mover)
    return FileNews(path, [author], [], is_by_an_agent=mover is not None)


def _move_of_head(mover: str | None) -> str:
    return f"{mover}'s git command" if mover else "a git command"


def _head_mover(history: History, path: str, since: float) -> str | None:
    """Who last moved HEAD in the file's checkout. Empty if that was no agent, and None if it has not moved since."""
    query = "SELECT ifnull(partner, '') FROM head_moves WHERE checkout = ? AND at >= ? ORDER BY at DESC LIMIT 1"
    rows = history.database.rows(query, (path_key(place_of(os.path.dirname(path)).checkout), since))
    return rows[0][0] if rows else None
