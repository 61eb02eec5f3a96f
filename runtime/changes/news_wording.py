"""Tells an agent what others have changed in files that it knows, in less than 4,000 bytes."""

from collections.abc import Callable

from runtime.changes.news import FileNews, steps_of
from runtime.history.diffs import is_binary, unified_hunks
from runtime.history.versions import History
from runtime.system.text import counted, first_of, printable

DIFFS_BYTES = 2600
NAMES_BYTES = 600
AUTHORS_BYTES = 300
DIFF_LINES = 24
LINE_LENGTH = 120

_HEADING = "bach: others have changed files that you have read or edited. Build on them as they are now."
_NO_DIFF = ". Read it again."


def news_lines(history: History, news: list[FileNews], shown: Callable[[str], str]) -> tuple[list[str], set[str]]:
    """The first files with their diffs, and a summary of the rest. Also returns the paths that it has named."""
    blocks: list[str] = []
    room = DIFFS_BYTES
    for file in news:
        block = _cut(f"{printable(shown(file.known.path))}, by {_who([file])}{_diff(history, file)}", DIFFS_BYTES)
        room -= len(block.encode()) + 1
        if room < 0 and blocks:
            break
        blocks.append(block)
    rest = news[len(blocks) :]
    names, room = [], NAMES_BYTES
    for file in rest:
        name = printable(shown(file.known.path))
        room -= len(name.encode()) + len(", ")
        if room < 0:
            break
        names.append(name)
    named = {file.known.path for file in news[: len(blocks) + len(names)]}
    if len(names) < len(rest):
        names.append(f"and {len(rest) - len(names)} more")
    if rest:
        blocks.append(f"Also changed, by {_who(rest)}: {', '.join(names)}. Read one again before you rely on it.")
    return [_HEADING, *blocks], named


def _diff(history: History, file: FileNews) -> str:
    """With the punctuation that leads to it."""
    steps = list(steps_of(history, file))
    if steps and steps[-1][1] is None:
        return ": it is removed."
    lines = []
    for step in steps:
        old, new = (state.content if state else b"" for state in step)
        if is_binary(old) or is_binary(new):
            return _NO_DIFF
        lines += unified_hunks(old, new, context=1).decode(errors="replace").split("\n")[:-1]
    if not lines:
        return _NO_DIFF
    shortened = [printable(line.removesuffix("\r")[:LINE_LENGTH]) for line in lines[:DIFF_LINES]]
    if len(lines) > DIFF_LINES:
        shortened.append(f"({counted(len(lines) - DIFF_LINES, 'more line')} of diff. Read it again.)")
    return "\n".join([":", *shortened])


def _who(files: list[FileNews]) -> str:
    authors = list(dict.fromkeys(author for file in files for author in file.authors))
    return _cut(", ".join(first_of(authors, 3)), AUTHORS_BYTES)


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
