"""`bach status` and `bach why`."""

import sys
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from runtime.cli.call import Call, warn
from runtime.cli.lines import colleague_line, lock_line, section, shown_here
from runtime.cli.opening import opened
from runtime.cli.service_lines import daemon_lines, run_line
from runtime.system.clock import local_seconds, parse_time
from runtime.system.text import first_of, printable
from runtime.views.status import read_status
from runtime.views.why import explain
from runtime.views.words import grounds, sentence

WATCH_SECONDS = 1.0
LINES_SHOWN = 12


def status(call: Call) -> int:
    call.add_argument("-w", "--watch", action="store_true", help="keep it up to date, until Ctrl-C")
    if not call.parse().watch:
        return call.report(*_status(call))
    with suppress(KeyboardInterrupt):
        if sys.stdout.isatty() and not call.as_json:
            _watch_on_terminal(call)
        while True:
            call.report(*_status(call))
            print(end="" if call.as_json else "\n", flush=True)
            time.sleep(WATCH_SECONDS)
    return 0


def _watch_on_terminal(call: Call) -> None:
    from rich.live import Live
    from rich.text import Text

    with Live(auto_refresh=False) as screen:
        while True:
            screen.update(Text("\n".join(map(printable, _status(call)[1]))), refresh=True)
            time.sleep(WATCH_SECONDS)


def _status(call: Call) -> tuple[dict[str, Any], list[str]]:
    """Opens everything anew, so that a watcher sees a changed setting or a replaced database."""
    with opened(call) as (workspace, request):
        found = read_status(workspace, request)
    daemon = found.daemon
    for warning in daemon.warnings:
        warn(warning)
    lines = daemon_lines(daemon)
    lines.insert(1, run_line("tray", found.tray))
    sections = {
        "Online": [colleague_line(partner) for partner in found.partners],
        "Locks": [lock_line(lock) for lock in found.locks],
        "Waiting": [lock_line(waiter) for waiter in found.waiters],
    }
    for title, entries in sections.items():
        lines += section(title, first_of(entries, LINES_SHOWN, " (--json has all)"))
    data = {
        "torch": daemon.torch,
        "connectors": daemon.connectors,
        "responder_trouble": daemon.responder_trouble,
        "daemon": daemon.run,
        "tray": found.tray,
        "partners": found.partners,
        "locks": found.locks,
        "waiters": found.waiters,
    }
    return data, lines


def why(call: Call) -> int:
    call.epilog = "A name that is both a partner's and a file's means the partner. For the file, write ./NAME."
    call.add_argument("subject", metavar="PATH|PARTNER|daemon|tray", help="or a connector's name")
    subject = call.parse().subject
    with opened(call) as (workspace, request):
        found = explain(workspace, request, subject)
    events = [{**event.as_json(), "text": sentence(event), "grounds": grounds(event)} for event in found.events]
    lines = [*found.summary]
    if found.events:
        lines += ["", "How it came to that:"]
    for event in found.events:
        when = local_seconds(moment) if (moment := parse_time(event.at)) else event.at
        lines += [f"  {when}  {sentence(event, shown_here)}", f"      #{event.id} {grounds(event)}"]
    return call.report({**asdict(found), "events": events}, lines)
