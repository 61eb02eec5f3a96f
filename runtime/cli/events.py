"""`bach log` and `bach replay`."""

import argparse
import re
import sys
from collections import Counter
from contextlib import suppress
from datetime import date
from typing import Any

from runtime.cli.call import Call, say
from runtime.clock import Clock, local_text, parse_time
from runtime.eventlog.event import Event
from runtime.eventlog.export import Exporter
from runtime.eventlog.reader import Filter, reading
from runtime.eventlog.replay import Replay, replay_database, replay_file
from runtime.partners.names import checked_name
from runtime.settings import load_settings
from runtime.workspace.paths import resolve
from statemachines.catalog import MACHINES

FOLLOW_SECONDS = 0.2
STATES_SHOWN = 40
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_TIMES = "an ISO date or time, 14:30 for today, or 10m for ten minutes ago"


def _time(word: str) -> float:
    if ago := re.fullmatch(r"(\d{1,4})([smhd])", word):
        return Clock().now() - int(ago[1]) * _UNITS[ago[2]]
    if today := re.fullmatch(r"(\d\d?)(:.*)", word):
        word = f"{date.today()} {today[1].zfill(2)}{today[2]}"
    if (moment := parse_time(word)) is None:
        raise argparse.ArgumentTypeError(f"{word} is not a time; give {_TIMES}")
    return moment


def _until(word: str) -> dict[str, Any]:
    return {"until_id": int(word)} if word.isdecimal() and len(word) < 19 else {"until": _time(word)}


def _add_until(call: Call) -> None:
    call.add_argument("--until", type=_until, default={}, metavar="ID|TIME", help="the last event or moment")


def log(call: Call) -> int:
    call.epilog = "--partner NAME shows the events that are about that partner or were caused by it."
    call.add_argument("--machine", choices=MACHINES)
    call.add_argument("--path", help="a file, or a folder with all that is below it")
    call.add_argument("--since", type=_time, metavar="TIME", help=_TIMES)
    _add_until(call)
    call.add_argument("-f", "--follow", action="store_true", help="go on as events arrive, until Ctrl-C")
    arguments = call.parse()
    matching = Filter(
        machine=arguments.machine,
        partner=call.partner_flag and checked_name(call.partner_flag),
        path=arguments.path and resolve(arguments.path).path,
        since=arguments.since,
        **arguments.until,
    )
    database = load_settings().database
    exporter, last, shown = None, 0, 0
    with suppress(*[KeyboardInterrupt] * arguments.follow):
        while True:
            with reading(database) as reader:
                after, last = last, reader.last_id()
                events = reader.events(matching, after, last)
                exporter = exporter or Exporter(matching != Filter(), None if arguments.follow else last)
                for line in exporter.lines(reader, events) if call.as_json else map(_event_line, events):
                    say(line)
                    shown += 1
            sys.stdout.flush()
            if not arguments.follow:
                break
            Clock().sleep(FOLLOW_SECONDS)
    if not shown and not call.as_json:
        say("No events.")
    return 0


def _event_line(event: Event) -> str:
    moment = parse_time(event.at)
    at = event.at if moment is None else local_text(moment).replace("T", " ")[:23]
    guards = event.as_json()["guards"]
    passed = "".join(f" [{name}]" for name, result in guards.items() if result) if isinstance(guards, dict) else ""
    by = f" by {event.actor}" if event.actor not in (None, event.partner, event.machine) else ""
    instance = f"{event.pc}/{event.instance}" if event.machine == "daemon" else event.instance
    step = f"{event.source} -> {event.dest} ({event.trigger}{passed}{by})"
    return f"{event.id:>6} {at} {event.machine:<9} {instance}: {step}"


def replay(call: Call) -> int:
    call.add_argument("files", nargs="*", metavar="FILE", help="output of bach log --json (default: bach.db)")
    _add_until(call)
    arguments = call.parse()
    until = Filter(**arguments.until)
    replays = [replay_file(file, until) for file in arguments.files] or [
        replay_database(load_settings().database, until)
    ]
    data = [
        {
            "source": each.source,
            "events": each.events,
            "last": each.last,
            "filtered": each.filtered,
            "states": [
                {"machine": machine, "instance": name, "state": now.state, "event": now.event, "context": now.context}
                for (machine, name), now in sorted(each.standings.items())
            ],
        }
        for each in replays
    ]
    return call.report({"replays": data}, (line for each in replays for line in _replay_lines(each)))


def _replay_lines(replayed: Replay) -> list[str]:
    if not replayed.events:
        return [f"No events in {replayed.source}."]
    verdict = "filtered, so checked for legality only" if replayed.filtered else "all legal, unaltered and complete"
    totals = Counter((machine, now.state) for (machine, _), now in replayed.standings.items())
    newest = sorted(replayed.standings.items(), key=lambda item: item[1].event)[-STATES_SHOWN:]
    return [
        "Instances" + " that moved last (--json has all)" * (len(replayed.standings) > STATES_SHOWN) + ":",
        *(f"  {machine} {name}: {now.state} (event {now.event})" for (machine, name), now in newest),
        *(
            f"{machine}: " + ", ".join(f"{n} {state}" for (m, state), n in sorted(totals.items()) if m == machine)
            for machine in sorted({machine for machine, _ in totals})
        ),
        f"Replayed {replayed.events} events from {replayed.source}: {verdict}.",
    ]
