"""`bach timeline`: what happened as one page to explore in a browser, written to a file or served live."""

import argparse
import sys
from contextlib import suppress

from runtime.cli.call import Call, number, output_path, warn
from runtime.cli.events import add_filters, filter_of
from runtime.cli.progress import progress_of
from runtime.config.settings import load_settings
from runtime.eventlog.reader import Filter
from runtime.partners.request import request_of_this_process
from runtime.system.text import counted
from runtime.views.timeline.contents import (
    Contents,
    add_diffs,
    contents_of_database,
    contents_of_exports,
    opened_for_reading,
)
from runtime.views.timeline.writing import write_page

OUTPUT = "timeline.html"


def _port(word: str) -> int:
    """An argument type."""
    if not 0 < (port := number(word)) < 2**16:
        raise argparse.ArgumentTypeError(f"{port} is not a port from 1 to 65535")
    return port


def timeline(call: Call) -> int:
    add_filters(call)
    call.add_argument("-o", "--output", type=output_path, metavar="FILE.html", help=f"default: {OUTPUT}")
    call.add_argument("--diffs", action="store_true", help="put diffs, command lines and the text of mail in the page")
    call.add_argument("--live", action="store_true", help="serve the page on this PC, and follow the log until Ctrl-C")
    call.add_argument("--port", type=_port, help="for --live (default: the one of last time, or any that is free)")
    arguments = call.parse()
    matching = filter_of(call, arguments)
    if arguments.live:
        if arguments.files or arguments.output or matching != Filter():
            call.error("--live takes no exports, -o or filters; choose what to see on the page")
        return _serve(call, arguments.port)
    if arguments.port:
        call.error("--port is only for --live")
    if arguments.files and arguments.diffs:
        call.error("exports hold no diffs; use --diffs on the PC that has the history")
    return _write(call, _gather(arguments.files, matching, arguments.diffs), arguments.output or OUTPUT)


def _gather(files: list[str], matching: Filter, with_diffs: bool) -> Contents:
    settings = load_settings()
    with progress_of("Reading") as progress:
        if files:
            return contents_of_exports(files, matching, settings.lock_stale_seconds, progress)
        with opened_for_reading(settings) as workspace:
            contents = contents_of_database(workspace, request_of_this_process(warn), matching, with_diffs)
            if with_diffs:
                add_diffs(contents, workspace, progress)
            return contents


def _write(call: Call, contents: Contents, output: str) -> int:
    with progress_of("Writing") as progress:
        write_page(contents, output, progress)
    window = contents.window
    data = {
        "written": output,
        "events": len(window.events),
        "changes": len(contents.changes),
        "messages": len(contents.mail),
        "diffs": contents.has_texts,
        "left_out": window.is_cut,
        "pruned": window.is_pruned,
    }
    held = counted(len(window.events), "event")
    if contents.changes or contents.mail:
        held += f", {counted(len(contents.changes), 'change')} and {counted(len(contents.mail), 'message')}"
    lines = [f"Wrote {output} with {held}. Open it in a browser."]
    if contents.has_texts:
        lines.append("It holds diffs, command lines and the text of mail, so mind whom you give it to.")
    elif contents.changes or contents.mail:
        lines.append("For diffs, command lines and the text of mail, add --diffs.")
    return call.report(data, [*lines, *contents.omissions])


def _serve(call: Call, port: int | None) -> int:
    from runtime.views.timeline.address import listening
    from runtime.views.timeline.server import serve  # only this needs the web library

    settings = load_settings()
    with suppress(KeyboardInterrupt), listening(settings, port) as listener:
        url = listener.address.url
        if listener.socket is None:
            return call.report({"address": url}, [f"A live timeline is running already: {url}"])
        advice = "Whoever has this address on this PC can read your diffs and mail. Ctrl-C ends it."
        call.report({"address": url}, [f"Open {url}", advice])
        sys.stdout.flush()
        serve(settings, request_of_this_process(warn), listener)
    return 0
