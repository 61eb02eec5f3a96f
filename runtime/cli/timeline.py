"""`bach timeline`: writes a log as one page to explore in a browser."""

from runtime.cli.call import Call, output_path
from runtime.cli.events import add_filters, filter_of
from runtime.cli.progress import progress_of
from runtime.config.settings import load_settings
from runtime.views.timeline.page_data import omissions
from runtime.views.timeline.window import window_of_database, window_of_exports
from runtime.views.timeline.writing import write_page


def timeline(call: Call) -> int:
    add_filters(call)
    call.add_argument(
        "-o", "--output", type=output_path, default="timeline.html", metavar="FILE.html", help="default: timeline.html"
    )
    arguments = call.parse()
    matching = filter_of(call, arguments)
    if arguments.files:
        with progress_of("Reading") as progress:
            window = window_of_exports(arguments.files, matching, progress)
    else:
        window = window_of_database(load_settings().database, matching)
    with progress_of("Writing") as progress:
        write_page(window, arguments.output, progress)
    count = len(window.events)
    data = {"written": arguments.output, "events": count, "left_out": window.is_cut, "pruned": window.is_pruned}
    events = "1 event" if count == 1 else f"{count:,} events"
    line = f"Wrote {arguments.output} with {events}. Open it in a browser."
    return call.report(data, [line, *omissions(window)])
