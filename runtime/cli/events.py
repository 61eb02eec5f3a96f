"""`bach log` and `bach log prune`, and the flags that choose events, which `replay` and `timeline` share."""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from datetime import date
from typing import TYPE_CHECKING, Any

from runtime.cli.call import Call, say
from runtime.cli.progress import progress_of
from runtime.cli.times import TIMES, time_argument
from runtime.config.settings import load_settings
from runtime.eventlog.event import Event
from runtime.eventlog.merging import events_in
from runtime.eventlog.reader import PAGE, Filter
from runtime.eventlog.redaction import Redactor
from runtime.eventlog.sizes import MEGABYTE, megabytes
from runtime.eventlog.tail import LogTail
from runtime.partners.names import checked_name
from runtime.system.clock import Clock, local_text, parse_time
from runtime.system.paths import current_folder, resolve
from runtime.system.text import counted
from runtime.views.words import passed_guard
from statemachines.catalog import MACHINES
from statemachines.daemon import DAEMON
from statemachines.tray import TRAY

if TYPE_CHECKING:
    from runtime.workspace.housekeeping import Cleanup

FOLLOW_SECONDS = 0.2


def _until(word: str) -> dict[str, Any]:
    """The fields of a `Filter` that ends at an event or a moment. `#` marks digits as an event's id."""
    if not re.fullmatch("#?[0-9]{1,18}", word):
        return {"until": time_argument(word)}
    event_id = int(word.removeprefix("#"))
    if re.fullmatch("(19|20)[0-9]{6}", word) and parse_time(word) is not None:
        raise argparse.ArgumentTypeError(
            f"{word} could be a date or an event's id; write --until={date.fromisoformat(word)} or --until=#{word}"
        )
    if word.startswith("0") and word != "0":
        raise argparse.ArgumentTypeError(
            f"{word} starts with a zero, as a time would; write a time such as 09:30, or --until=#{event_id}"
        )
    return {"until_id": event_id}


def add_until(call: Call, required: bool = False) -> None:
    what = "the last event or moment"
    call.add_argument("--until", type=_until, default={}, required=required, metavar="ID|TIME", help=what)


def add_filters(call: Call) -> None:
    call.epilog = "--partner NAME shows the events that are about that partner or were caused by it."
    call.add_argument("files", nargs="*", metavar="FILE", help="exports to read as one log (default: bach.db)")
    call.add_argument("--machine", choices=MACHINES)
    call.add_argument("--path", help="a file, or a folder with all that is below it")
    call.add_argument("--since", type=time_argument, metavar="TIME", help=TIMES)
    add_until(call)


def filter_of(call: Call, arguments: argparse.Namespace) -> Filter:
    """What the flags of `add_filters` ask for."""
    return Filter(
        machine=arguments.machine,
        partner=call.partner_flag and checked_name(call.partner_flag),
        path=arguments.path and resolve(arguments.path, current_folder()).path,
        since=arguments.since,
        **arguments.until,
    )


def log(call: Call) -> int:
    add_filters(call)
    call.add_argument("-f", "--follow", action="store_true", help="go on as events arrive, until Ctrl-C")
    call.add_argument("--redact", action="store_true", help="replace paths, tasks and names, for a bug report")
    arguments = call.parse()
    matching = filter_of(call, arguments)
    if arguments.files:
        if arguments.follow or call.as_json:
            call.error("exports can be shown as text only, and not followed")
        shown = _print_exports(arguments.files, matching, arguments.redact)
    else:
        tail = LogTail(load_settings().database, matching, redact=arguments.redact, is_following=arguments.follow)
        shown = _follow(tail, call.as_json) if arguments.follow else _print_once(tail, call.as_json)
    if not shown and not call.as_json:
        say("No events.")
    return 0


def _print_exports(files: list[str], matching: Filter, redact: bool) -> int:
    """Returns how many events it has printed, as `_print_once` and `_follow` do."""
    events = events_in(files, matching)
    if redact:
        events = map(Redactor().event, events)
    shown = 0
    for event in events:
        say(event_line(event, with_pc=True))
        shown += 1
    return shown


def _print_once(tail: LogTail, as_json: bool) -> int:
    shown = 0
    with progress_of("Exporting") as progress:
        for line in _new_lines(tail, as_json):
            say(line)
            shown += 1
            if shown % PAGE == 0 and not sys.stdout.isatty():  # on a terminal, the lines themselves show progress
                progress(shown, tail.unfiltered_count)
    return shown


def _follow(tail: LogTail, as_json: bool) -> int:
    shown = 0
    with suppress(KeyboardInterrupt):
        while True:
            for line in _new_lines(tail, as_json):
                say(line)
                shown += 1
            sys.stdout.flush()
            Clock().sleep(FOLLOW_SECONDS)
    return shown


def _new_lines(tail: LogTail, as_json: bool) -> Iterable[str]:
    if as_json:
        return tail.new_export_lines()
    return (event_line(event, with_pc=False) for event in tail.new_events())


def prune(call: Call) -> int:
    from runtime.workspace import housekeeping
    from runtime.workspace.workspace import Workspace

    add_until(call, required=True)
    call.add_dry_run()
    arguments = call.parse()
    with closing(Workspace.open(load_settings())) as workspace, progress_of("Pruning") as progress:
        cleanup = housekeeping.prune(workspace, Filter(**arguments.until), arguments.dry_run, progress)
    pruned = cleanup.pruned
    data = {
        "pruned": pruned.event_count,
        "through": pruned.through,
        "left": pruned.left,
        "dry_run": arguments.dry_run,
        "instances": pruned.instance_count,
        "freed_bytes": cleanup.freed_bytes,
    }
    return call.report(data, list(_pruning_lines(cleanup, arguments.dry_run)))


def _pruning_lines(cleanup: "Cleanup", dry_run: bool) -> Iterator[str]:
    pruned = cleanup.pruned
    if pruned.event_count:
        verb = "Would prune" if dry_run else "Pruned"
        yield f"{verb} {counted(pruned.event_count, 'event')}, up to event {pruned.through}, leaving {pruned.left:,}."
    else:
        yield "No event is that old."
    if pruned.instance_count:
        verb = "Would drop" if dry_run else "Dropped"
        yield f"{verb} {counted(pruned.instance_count, 'finished item')}, such as locks and commands."
    if cleanup.freed_bytes >= MEGABYTE:
        yield f"Gave {megabytes(cleanup.freed_bytes)} back to the disk."
    if cleanup.reusable_bytes >= MEGABYTE:
        yield f"{megabytes(cleanup.reusable_bytes)} are free inside bach.db, and new events will fill them first."
        if cleanup.why_not_freed:
            yield cleanup.why_not_freed


def local_time(event: Event) -> str:
    moment = parse_time(event.at)
    return str(event.at) if moment is None else local_text(moment).replace("T", " ")[:23]


def event_line(event: Event, with_pc: bool) -> str:
    guard = passed_guard(event)
    passed = f" [{guard}]" if guard else ""
    by = f" by {event.actor}" if event.actor not in (None, event.partner, event.machine) else ""
    instance = (
        f"{event.pc}/{event.instance}" if with_pc or event.machine in (DAEMON.name, TRAY.name) else event.instance
    )
    step = f"{event.source} -> {event.dest} ({event.trigger}{passed}{by})"
    return f"{event.id:>6} {local_time(event)} {event.machine:<9} {instance}: {step}"
