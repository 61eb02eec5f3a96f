"""Puts changes, blamed lines and undos into words, for the command line and the MCP tools alike."""

from collections.abc import Callable, Sequence
from itertools import groupby

from runtime.changes.file_history import BlamedLine
from runtime.changes.listing import Change, HeadMove
from runtime.changes.undo_planning import Overlap, UndoneFile
from runtime.history.origin import Certainty, Via, author_words
from runtime.system.clock import local_seconds
from runtime.system.text import start_of

COMMAND_SHOWN = 100
Shown = Callable[[str], str]

_MEANS = {
    Via.EDIT: "edit",
    Via.WRITE: "under its lock",
    Via.SHELL: "shell",
    Via.FORMATTER: "formatter, after its edit",
    Via.LEASE: "under its lease",
    Via.UNDO: "undo",
}
_VERBS = {"created": "Put back", "modified": "Changed", "deleted": "Removed", "mode": "Changed the mode of"}
_DRY_VERBS = {
    "created": "Would put back",
    "modified": "Would change",
    "deleted": "Would remove",
    "mode": "Would change the mode of",
}


def change_lines(changes: Sequence[Change], moves: Sequence[HeadMove], shown: Shown) -> list[str]:
    """Turn by turn, in the order in which they began, and within a turn command by command."""
    turns: dict[object, list[Change]] = {}
    run = 0
    for before, change in zip([None, *changes], changes, strict=False):
        if before and _heading_key(before) != _heading_key(change):
            run += 1
        turns.setdefault((change.conversation, change.turn) if change.turn else run, []).append(change)
    blocks = [(turn[0].at, _turn_lines(turn, shown)) for turn in turns.values()]
    blocks += [(move.at, [_move_line(move)]) for move in moves]
    return [line for _, block in sorted(blocks, key=lambda each: each[0]) for line in block] or ["No changes."]


def blame_lines(lines: Sequence[BlamedLine]) -> list[str]:
    authors = [_blamed_author(line) for line in lines]
    width, digits = max(map(len, authors), default=0), len(str(len(lines)))
    return [
        f"{author:<{width}}  {each.line:>{digits}}  {each.text}" for author, each in zip(authors, lines, strict=True)
    ]


def blame_ranges(lines: Sequence[BlamedLine]) -> list[str]:
    """`3-7: #12 claude`, for each run of lines from one change."""
    ranges = []
    for author, run in groupby(lines, key=_blamed_author):
        numbers = [line.line for line in run]
        ranges.append(f"{numbers[0]}-{numbers[-1]}: {'older than history' if author == '-' else author}")
    return ranges


def undone_lines(files: Sequence[UndoneFile], dry_run: bool, shown: Shown) -> list[str]:
    verbs = _DRY_VERBS if dry_run else _VERBS
    lines = []
    for file in files:
        doubt = "; the author is only likely" if file.is_only_likely else ""
        lines.append(f"{verbs[file.kind]} {shown(file.path)} (undoing {_ids(file.changes)}{doubt})")
    return lines


def overlap_line(overlap: Overlap, shown: Shown) -> str:
    where = shown(overlap.path)
    if overlap.first_line == overlap.last_line and overlap.first_line:
        where += f", line {overlap.first_line}"
    elif overlap.first_line:
        where += f", lines {overlap.first_line}-{overlap.last_line}"
    who = overlap.later_partner or {Via.GIT: "git", Via.SHELL: "an unclear author"}.get(Via(overlap.later_via))
    return f"{where}: #{overlap.later_change} by {who or 'someone outside bach'} overlaps #{overlap.change}."


def unclear_line(ids: Sequence[int]) -> str:
    return f"Left alone, since the author is unclear: {_ids(ids)}."


def _heading_key(change: Change) -> object:
    return change.partner, change.candidates, change.task


def _turn_lines(turn: list[Change], shown: Shown) -> list[str]:
    first = turn[0]
    certainty = first.certainty if first.partner is None else None
    heading = f"{local_seconds(first.at)}  {author_words(first.partner, certainty, first.candidates)}"
    if first.conversation:
        heading += f" ({first.conversation})"
    lines = [f"{heading}: {first.task}" if first.task else heading]
    for means, changes in groupby(turn, key=lambda change: _means(change, first.partner)):
        if means:
            lines.append(f"  {means}")
        lines += [f"    {_file_line(change, shown)}" for change in changes]
    return lines


def _means(change: Change, turns_partner: str | None) -> str:
    means = f"$ {start_of(change.command, COMMAND_SHOWN)}" if change.command else _MEANS.get(Via(change.via), "")
    if change.partner != turns_partner:
        means += f" (by {change.partner})"
    return f"{means} (likely)" if change.certainty == Certainty.LIKELY else means


def _file_line(change: Change, shown: Shown) -> str:
    size = "binary" if change.added is None else f"+{change.added} -{change.removed}"
    return f"#{change.id} {change.kind} {shown(change.path)} {size}" + (" (undone)" if change.undone else "")


def _move_line(move: HeadMove) -> str:
    line = f"{local_seconds(move.at)}  HEAD moved from {move.old[:8]} to {move.new[:8]}"
    return f"{line}, during {move.partner}'s $ {start_of(move.command or '', COMMAND_SHOWN)}" if move.partner else line


def _blamed_author(line: BlamedLine) -> str:
    if line.change is None:
        return "-"
    return f"#{line.change} {author_words(line.partner, line.certainty, line.candidates)}"


def _ids(ids: Sequence[int]) -> str:
    shown = ", ".join(f"#{number}" for number in ids[:10])
    return f"{shown} and {len(ids) - 10} more" if len(ids) > 10 else shown
