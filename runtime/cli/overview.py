"""`bach status` and `bach why`, which print the views of those names."""

import sys
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from runtime.cli.call import Call, warn
from runtime.cli.lines import agents_by_project, lock_line, section, shown_here
from runtime.cli.opening import opened
from runtime.cli.pc_lines import exchange_json, other_pcs_lines, undelivered_lines
from runtime.cli.service_lines import daemon_lines, run_line
from runtime.guard.conflicts import conflict_line
from runtime.system.clock import local_seconds, parse_time
from runtime.system.text import first_of, printable
from runtime.views.status import Status, read_status
from runtime.views.why.explain import explain
from runtime.views.why.explanation import Explanation
from runtime.views.words import grounds, sentence

WATCH_SECONDS = 1.0
LINES_SHOWN = 12


def status(call: Call) -> int:
    call.add_argument("-w", "--watch", action="store_true", help="keep it up to date, until Ctrl-C")
    if not call.parse().watch:
        return _print_status(call)
    with suppress(KeyboardInterrupt):
        if sys.stdout.isatty() and not call.as_json:
            _watch_on_terminal(call)
        else:
            _watch_as_stream(call)
    return 0


def _print_status(call: Call) -> int:
    found = _read_status(call)
    return call.report(_status_json(found), _status_lines(found))


def _watch_as_stream(call: Call) -> None:
    while True:
        _print_status(call)
        if not call.as_json:
            print()
        sys.stdout.flush()
        time.sleep(WATCH_SECONDS)


def _watch_on_terminal(call: Call) -> None:
    from rich.live import Live
    from rich.text import Text

    with Live(auto_refresh=False) as screen:
        while True:
            lines = _status_lines(_read_status(call))
            screen.update(Text("\n".join(map(printable, lines))), refresh=True)
            time.sleep(WATCH_SECONDS)


def _read_status(call: Call) -> Status:
    """Opens everything anew, so that a watcher sees a changed setting or a replaced database."""
    with opened(call) as (workspace, request):
        found = read_status(workspace, request)
    for warning in found.daemon.warnings:
        warn(warning)
    return found


def _status_lines(found: Status) -> list[str]:
    exchange = found.daemon.exchange
    nobody = "No agent is online on this PC." if exchange.peers else "No agent is online."
    lines = agents_by_project(found.partners, LINES_SHOWN) or [nobody]
    lines += other_pcs_lines(exchange.peers, LINES_SHOWN)
    lines += undelivered_lines(exchange.undelivered, LINES_SHOWN)
    sections = {
        "Locks": [lock_line(lock) for lock in found.locks],
        "Waiting": [lock_line(waiter) for waiter in found.waiters],
    }
    if found.conflicts:
        overlapping_first = sorted(found.conflicts, key=lambda conflict: not conflict.overlaps)
        sections["Coming conflicts"] = [conflict_line(conflict) for conflict in overlapping_first]
    for title, entries in sections.items():
        lines += section(title, first_of(entries, LINES_SHOWN, " (--json has all)"))
    lines += [run_line("hook server", server) for server in found.hook_servers]
    if found.has_unused_services:
        return [*lines, "No daemon or tray is running on this PC, and the torch is free."]
    daemon_line, *bridge_lines = daemon_lines(found.daemon)
    return [*lines, daemon_line, run_line("tray", found.tray), *bridge_lines]


def _status_json(found: Status) -> dict[str, Any]:
    daemon = found.daemon
    return {
        "torch": daemon.torch,
        "connectors": daemon.connectors,
        "responder_trouble": daemon.responder_trouble,
        "daemon": daemon.run,
        "tray": found.tray,
        "hook_servers": found.hook_servers,
        "partners": found.partners,
        "locks": found.locks,
        "waiters": found.waiters,
        "conflicts": found.conflicts,
        **exchange_json(daemon.exchange),
    }


def why(call: Call) -> int:
    call.epilog = "A name that is both a partner's and a file's means the partner. For the file, write ./NAME."
    call.add_argument("subject", metavar="PATH|PARTNER|daemon|tray", help="or a connector's name")
    subject = call.parse().subject
    with opened(call) as (workspace, request):
        found = explain(workspace, request, subject)
    events = [{**event.as_json(), "text": sentence(event), "grounds": grounds(event)} for event in found.events]
    return call.report({**asdict(found), "events": events}, _why_lines(found))


def _why_lines(found: Explanation) -> list[str]:
    lines = list(found.summary)
    if found.events:
        lines += ["", "How it came to that:"]
    for event in found.events:
        moment = parse_time(event.at)
        when = local_seconds(moment) if moment else event.at
        lines.append(f"  {when}  {sentence(event, shown_here)}")
        lines.append(f"      #{event.id} {grounds(event)}")
    return lines
