"""`bach replay`."""

from collections import Counter, deque
from collections.abc import Iterable
from typing import Any

from runtime.cli.call import Call
from runtime.cli.events import add_until, local_time
from runtime.cli.progress import progress_of
from runtime.config.settings import load_settings
from runtime.eventlog.event import Event
from runtime.eventlog.merging import merged
from runtime.eventlog.reader import Filter
from runtime.eventlog.replay import Replay, replay_database, replay_file
from runtime.eventlog.rules import Change, Rules
from runtime.views.words import sentence

STATES_SHOWN = 40
STORY_LENGTH = 60
RULES_CHANGED = 3
_ROUTINE = ("requested", "released", "renewed")


class _Witness:
    """Keeps the end of one log's story, which leaves out locks that simply came and went, and chat messages."""

    def __init__(self, rules: Rules | None) -> None:
        self.rules = rules
        self.story: deque[Event] = deque(maxlen=STORY_LENGTH)

    def __call__(self, event: Event) -> None:
        if self.rules:
            self.rules.judge(event)
        is_routine = event.machine == "lock" and (event.trigger in _ROUTINE or event.source != event.dest == "locked")
        if not is_routine and (event.machine != "delivery" or event.dest in ("dead", "reported")):
            self.story.append(event)


def replay(call: Call) -> int:
    call.epilog = f"Exit code 1: the log is damaged. {RULES_CHANGED}: it is sound, and today's rules differ."
    call.add_argument("files", nargs="*", metavar="FILE", help="output of bach log --json (default: bach.db)")
    add_until(call)
    call.add_argument("--redecide", action="store_true", help="also decide each event anew with today's machines")
    arguments = call.parse()
    until, is_merging = Filter(**arguments.until), len(arguments.files) > 1
    if is_merging and until.until_id is not None:
        call.error("each log counts its events by itself, so give --until a time")
    play = replay_file if arguments.files else replay_database
    data, lines, stories, has_changed = [], [], [], False
    for source in arguments.files or [load_settings().database]:
        witness = _Witness(Rules() if arguments.redecide else None)
        with progress_of("Replaying") as progress:
            replayed = play(source, until, progress, witness if is_merging or witness.rules else None)
        changes = witness.rules.changes if witness.rules else None
        data.append(_data(replayed, changes) if call.as_json else {})
        lines += [*_lines(replayed), *_change_lines(changes)]
        stories.append(witness.story)
        has_changed |= bool(changes)
    story = list(merged(stories))[-STORY_LENGTH:] if is_merging else []
    if story:
        lines += ["The story, by each PC's own clock (bach log FILE... has every event):"]
        lines += [f"  {local_time(event)} [{event.pc}] {sentence(event)}" for event in story]
    told = [{"at": event.at, "pc": event.pc, "id": event.id, "text": sentence(event)} for event in story]
    call.report({"replays": data, "story": told}, lines)
    return RULES_CHANGED * has_changed


def _data(replayed: Replay, changes: list[Change] | None) -> dict[str, Any]:
    states = [
        {"machine": machine, "instance": name, "state": now.state, "event": now.event, "context": now.context}
        for (machine, name), now in sorted(replayed.standings.items())
    ]
    counts = {"events": replayed.events, "last": replayed.last, "pruned": replayed.pruned}
    return {"source": replayed.source, **counts, "filtered": replayed.is_partial, "states": states, "changes": changes}


def _lines(replayed: Replay) -> list[str]:
    if not replayed.standings:
        return [f"No events in {replayed.source}."]
    verdict = "all legal, unaltered and complete"
    if replayed.is_partial:
        verdict = "filtered or redacted, so checked for legality only"
    totals = Counter((machine, now.state) for (machine, _), now in replayed.standings.items())
    newest = sorted(replayed.standings.items(), key=lambda item: (item[1].state != "free", item[1].event))
    return [
        "Instances" + " that moved last (--json has all)" * (len(replayed.standings) > STATES_SHOWN) + ":",
        *(f"  {machine} {name}: {now.state} (event {now.event})" for (machine, name), now in newest[-STATES_SHOWN:]),
        *(
            f"{machine}: " + ", ".join(f"{n} {state}" for (m, state), n in sorted(totals.items()) if m == machine)
            for machine in sorted({machine for machine, _ in totals})
        ),
        *[f"The events up to {replayed.pruned} have been pruned."] * bool(replayed.pruned),
        f"Replayed {replayed.events} events from {replayed.source}: {verdict}.",
    ]


def _change_lines(changes: list[Change] | None) -> Iterable[str]:
    if changes == []:
        yield "Today's machines decide every event the same way."
    elif changes:
        yield "The log is sound, but the rules changed:"
        for each in changes:
            yield (
                f"  {each.machine}, {each.trigger} in {each.source}: was {each.then}; today {each.today} "
                f"({each.times} x, first at event {each.event})"
            )
