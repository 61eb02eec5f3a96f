"""`bach changes`, `bach blame` and `bach undo`."""

import argparse
from dataclasses import asdict
from typing import Any

from runtime.changes import wording
from runtime.changes.selection import Selection
from runtime.cli.call import Call, complain, number, tell
from runtime.cli.id_ranges import IDS_LIMIT, as_ranges, id_range
from runtime.cli.lines import shown_here
from runtime.cli.opening import opened, opened_as_partner
from runtime.cli.times import TIMES, time_argument
from runtime.history.origin import Via
from runtime.system.clock import utc_text
from runtime.system.errors import BachError
from runtime.system.paths import current_folder, resolve_file, resolve_unfollowed
from runtime.system.place import place_of
from runtime.workspace import changes, collisions, undos

NEWEST_SHOWN = 50
_IDS = "ids from bach changes, or ranges such as 7-18"
_WHO = "its latest conversation in this project; or a conversation's id from bach changes"


def _add_filters(call: Call) -> None:
    call.add_argument("--turn", action="store_true", help="only the partner's last turn that changed something")
    call.add_argument("--since", type=time_argument, metavar="TIME", help=TIMES)
    call.add_argument("--path", metavar="PATH", help="only this file, or what is below this folder")


def _selection(call: Call, arguments: argparse.Namespace, ranges: list[range]) -> Selection:
    if arguments.turn and not arguments.who:
        call.error("--turn needs a PARTNER")
    below = None if arguments.path is None else resolve_unfollowed(arguments.path, current_folder())
    if sum(map(len, ranges)) > IDS_LIMIT:
        call.error(f"--change takes {IDS_LIMIT:,} ids at most")
    ids = [number for each in ranges for number in each]
    inner = tuple(number for each in ranges for number in each[1:-1])
    return Selection(
        arguments.who, ids, arguments.turn, arguments.since, below, is_typed=bool(ids), may_be_missing=inner
    )


def _explain_no_match(call: Call, selection: Selection) -> None:
    """A name finds nothing in the wrong folder, or once the agent has begun a new conversation."""
    is_name_alone = selection.who and selection == Selection(selection.who, ids=[])
    if is_name_alone and not call.as_json:
        project = place_of(current_folder()).project
        tell(f"A name means its latest conversation in this project, {project}. For earlier ones, see: bach changes")


def _with_times_as_text(record: Any) -> dict[str, Any]:
    fields = asdict(record)
    return fields | {key: utc_text(fields[key]) for key in ("at", "turn") if fields.get(key) is not None}


def show(call: Call) -> int:
    call.add_argument("who", nargs="?", metavar="PARTNER", help=f"{_WHO} (default: everyone)")
    _add_filters(call)
    call.add_argument("--patch", action="store_true", help="print them as a patch for git apply")
    arguments = call.parse()
    selection = _selection(call, arguments, [])
    with opened(call) as (workspace, request):
        if arguments.patch:
            return call.report_patch({}, "patch", changes.patch(workspace, request, selection))
        if not selection.who and selection.since is None:
            selection = selection._replace(newest=NEWEST_SHOWN + 1)
        found, moves = changes.listed(workspace, request, selection)
    heading = []
    has_more = len(found) == selection.newest
    if has_more:
        found = found[1:]
        moves = [move for move in moves if move.at >= found[0].at]
        heading = [f"These are the newest {NEWEST_SHOWN} changes. For earlier ones, add --since, as in --since 7d."]
    data = {
        "changes": [*map(_with_times_as_text, found)],
        "head_moves": [*map(_with_times_as_text, moves)],
        "has_more": has_more,
    }
    call.report(data, heading + wording.change_lines(found, moves, shown_here))
    if not found:
        _explain_no_match(call, selection)
    return 0


def blame(call: Call) -> int:
    call.add_argument("file", metavar="FILE")
    file = call.parse().file
    with opened(call) as (workspace, request):
        lines = changes.blame(workspace, request, file)
    data = {"path": resolve_file(file, request.folder).path, "lines": [*map(_with_times_as_text, lines)]}
    return call.report(data, wording.blame_lines(lines))


def undo(call: Call) -> int:
    call.add_argument("who", nargs="?", metavar="PARTNER", help=_WHO)
    call.add_argument("--change", nargs="+", action="extend", default=[], type=id_range, metavar="ID", help=_IDS)
    call.add_argument("--wipe", type=number, metavar="ID", help="bring back wiped work, by the number in its notice")
    _add_filters(call)
    call.add_argument("--partial", action="store_true", help="where later work overlaps, undo the rest")
    call.add_dry_run()
    call.add_timeout()
    arguments = call.parse()
    if not (arguments.who or arguments.change or arguments.wipe):
        call.error("give a PARTNER, or --change ID")
    selection = _selection(call, arguments, arguments.change)
    with opened_as_partner(call) as (workspace, request):
        if arguments.wipe:
            selection = selection._replace(ids=[*selection.ids, *collisions.changes_of_wipe(workspace, arguments.wipe)])
        done = undos.undo(workspace, request, selection, arguments.dry_run, arguments.partial, arguments.timeout)
        has_match = bool(done.files or done.overlaps or changes.select(workspace, request, selection))
    lines = wording.undone_lines(done.files, arguments.dry_run, shown_here)
    overlaps = [wording.overlap_line(overlap, shown_here) for overlap in done.overlaps]
    lines += overlaps[1:] if done.refused else overlaps  # the error below has the first
    if done.unclear:
        lines.append(f"{wording.unclear_line(done.unclear)} To undo one: bach undo --change ID")
    if done.files and not arguments.dry_run:
        lines.append(f"To take this back: bach undo --change {as_ranges(file.id for file in done.files if file.id)}")
        if any(file.is_only_likely for file in done.files):
            lines.append("A likely change may have been yours or another's. To bring one file back, add --path FILE.")
    if not lines and not done.refused:
        lines = ["Nothing to undo."]
    call.report({"partner": request.partner, **asdict(done), "dry_run": arguments.dry_run}, lines)
    if not has_match:
        _explain_no_match(call, selection)
    if done.refused:
        by_git = done.overlaps[0].later_via == Via.GIT
        way = "HEAD has moved since. Switch back" if by_git else "Undo the later change too"
        complain(BachError(f"Nothing was undone. {overlaps[0]}", f"{way}, or add --partial for the rest."))
    return 1 if done.refused else 0
