"""`bach replay`."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from runtime.cli.call import Call
from runtime.cli.events import add_until, local_time
from runtime.cli.progress import progress_of
from runtime.config.settings import load_settings
from runtime.eventlog.event import Event
from runtime.eventlog.reader import Filter
from runtime.eventlog.replay import Replay
from runtime.eventlog.rules import RuleChange
from runtime.system.clock import local_seconds, parse_time
from runtime.system.text import counted, duration, first_of
from runtime.views.across_pcs import AcrossPcs, CrossCheck, MissingMail, TwoHolders
from runtime.views.replays import ReplayedLog, replay_log, story_of
from runtime.views.words import sentence
from statemachines import lock

STATES_SHOWN = 40
FINDINGS_SHOWN = 20
TAKE_OVER_SECONDS = 1.0
"""A holder looks at the torch at least this often."""
_WHY_MISSING = {
    "undelivered": "it still waits",
    "dropped": "it was given up",
    "lost": "that PC has confirmed it, but its log lacks it",
}
RULES_CHANGED = 3
"""The exit code for a sound log that today's machines would have decided otherwise."""


def replay(call: Call) -> int:
    call.epilog = f"Exit code 1: the log is damaged. {RULES_CHANGED}: it is sound, and today's rules differ."
    call.add_argument("files", nargs="*", metavar="FILE", help="output of bach log --json (default: bach.db)")
    add_until(call)
    call.add_argument("--redecide", action="store_true", help="also decide each event anew with today's machines")
    arguments = call.parse()
    until = Filter(**arguments.until)
    has_several = len(arguments.files) > 1
    if has_several and until.until_id is not None:
        call.error("each log counts its events by itself, so give --until a time")
    logs, cross_check = [], CrossCheck() if has_several else None
    for path in arguments.files or [load_settings().database]:
        with progress_of("Replaying") as progress:
            log = replay_log(
                path,
                until,
                progress,
                is_export=bool(arguments.files),
                redecide=arguments.redecide,
                cross_check=cross_check,
            )
        logs.append(log)
    story = story_of(logs)
    across = cross_check.findings() if cross_check and not any(log.replay.is_partial for log in logs) else None
    lines = _lines(logs, story)
    if has_several:
        lines = chain(lines, _across_lines(across))
    call.report({**_data(logs, story), "across_pcs": across} if call.as_json else None, lines)
    return RULES_CHANGED if any(log.changes for log in logs) else 0


def _data(logs: list[ReplayedLog], story: list[Event]) -> dict[str, Any]:
    return {
        "replays": [_log_data(log.replay, log.changes) for log in logs],
        "story": [{"at": event.at, "pc": event.pc, "id": event.id, "text": sentence(event)} for event in story],
    }


def _log_data(replayed: Replay, changes: list[RuleChange] | None) -> dict[str, Any]:
    return {
        "source": replayed.source,
        "events": replayed.events,
        "last": replayed.last,
        "pruned": replayed.pruned,
        "filtered": replayed.is_partial,
        "states": [
            {"machine": machine, "instance": name, "state": now.state, "event": now.event, "context": now.context}
            for (machine, name), now in sorted(replayed.states.items())
        ],
        "changes": changes,
    }


def _lines(logs: list[ReplayedLog], story: list[Event]) -> Iterator[str]:
    for log in logs:
        yield from _replay_lines(log.replay)
        if log.changes is not None:
            yield from _change_lines(log.changes)
    if story:
        yield "The story, by each PC's own clock (bach log FILE... has every event):"
        for event in story:
            yield f"  {local_time(event)} [{event.pc}] {sentence(event)}"


def _across_lines(across: AcrossPcs | None) -> Iterator[str]:
    if across is None:
        yield "Not checked across PCs, since a log is filtered or redacted."
        return
    yield "Across PCs (bach replay --json has all):"
    holders = [_two_holders_line(each) for each in reversed(across.two_holders)]
    missing = [_missing_line(each) for each in across.missing_mail]
    lines = first_of(holders, FINDINGS_SHOWN) or ["No two PCs held the torch at once."]
    lines += first_of(missing, FINDINGS_SHOWN) or [f"No mail is missing, of {across.messages} sent to another PC."]
    for each in across.clock_differences:
        lines.append(f"The clock of {each.behind} is {duration(each.seconds)} or more behind that of {each.ahead}.")
    yield from (f"  {line}" for line in lines)


def _two_holders_line(found: TwoHolders) -> str:
    since = local_seconds(parse_time(found.start) or 0)
    if found.seconds is None:
        return f"{found.second} took the torch at {since}. {found.first} was killed before that, or holds it still."
    line = f"{found.first} and {found.second} both held the torch for {duration(found.seconds)}, from {since}"
    return f"{line}, as is usual in a take-over." if found.seconds <= TAKE_OVER_SECONDS else f"{line}."


def _missing_line(found: MissingMail) -> str:
    what = f"Message #{found.message} of {found.sender}" if found.message else "A message from a chat"
    sent = local_seconds(parse_time(found.at) or 0)
    return f"{what}, sent by {found.pc} at {sent}, has not arrived on {found.to_pc}: {_WHY_MISSING[found.why]}."


def _replay_lines(replayed: Replay) -> Iterator[str]:
    if not replayed.states:
        yield f"No events in {replayed.source}."
        return
    yield from _instance_lines(replayed)
    yield from _total_lines(replayed)
    if replayed.pruned:
        yield f"The events up to {replayed.pruned} have been pruned."
    verdict = "all legal, unaltered and complete"
    if replayed.is_partial:
        verdict = "filtered or redacted, so checked for legality only"
    yield f"Replayed {counted(replayed.events, 'event')} from {replayed.source}: {verdict}."


def _instance_lines(replayed: Replay) -> Iterator[str]:
    """Where there are too many, free locks are left out first, and then those that moved longest ago."""
    yield "Instances that moved last (--json has all):" if len(replayed.states) > STATES_SHOWN else "Instances:"
    ranked = sorted(replayed.states.items(), key=lambda item: (item[1].state != lock.State.FREE, item[1].event))
    for (machine, name), now in ranked[-STATES_SHOWN:]:
        yield f"  {machine} {name}: {now.state} (event {now.event})"


def _total_lines(replayed: Replay) -> Iterator[str]:
    totals: dict[str, Counter[str]] = {}
    for (machine, _), now in replayed.states.items():
        totals.setdefault(machine, Counter())[now.state] += 1
    for machine, counts in sorted(totals.items()):
        yield f"{machine}: " + ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))


def _change_lines(changes: list[RuleChange]) -> Iterator[str]:
    if not changes:
        yield "Today's machines decide every event the same way."
        return
    yield "The log is sound, but the rules changed:"
    for change in changes:
        yield (
            f"  {change.machine}, {change.trigger} in {change.source}: was {change.then}; today {change.today} "
            f"({change.times} x, first at event {change.event})"
        )
