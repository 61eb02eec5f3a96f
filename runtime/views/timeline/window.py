"""The stretch of a log that a timeline shows, and what was already under way when it began."""

import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from runtime.eventlog.event import Event
from runtime.eventlog.export import ExportFile
from runtime.eventlog.merging import merged
from runtime.eventlog.reader import PAGE, Filter, Reader, reading
from runtime.system.clock import utc_text
from runtime.views.words import parts_of, pc_of
from statemachines import collision, command, conversation, daemon, lock, partner

Progress = Callable[[int, int], None]
InstanceKey = tuple[str, str, str]

LIMIT = 50_000
SPANS: dict[str, dict[str, str]] = {
    lock.LOCK.name: {lock.State.WAITING: "waiting", lock.State.LOCKED: "held", lock.State.LOST: "lost"},
    daemon.DAEMON.name: {
        daemon.State.TORCH_HELD: "torch",
        daemon.State.UNSURE: "unsure",
        daemon.State.STANDBY: "standby",
    },
    partner.PARTNER.name: {partner.State.ONLINE: "online"},
    conversation.CONVERSATION.name: {
        conversation.State.WORKING: "working",
        conversation.State.IDLE: "idle",
        conversation.State.ASKING: "asking",
    },
    command.COMMAND.name: {command.State.RUNNING: "command", command.State.BACKGROUND: "background"},
}
"""The states that are drawn as a stretch of time, and what the page calls them."""


@dataclass(frozen=True)
class Window:
    """The events that one timeline shows, oldest first."""

    events: list[Event]
    earlier: list[Event]
    """For each span that was open at the first event, its instance's last event before that."""
    matching: Filter
    is_cut: bool
    """Older events match too."""
    is_pruned: bool
    is_merged: bool
    """From several logs, in which one name may mean different instances."""


def instance_key(event: Event, is_merged: bool) -> InstanceKey:
    """What tells the event's instance from every other in the window."""
    return event.machine, event.instance, pc_of(event) if is_merged else ""


def seconds_of(at: str) -> float | None:
    """An event's time since the epoch. None if the column is damaged."""
    try:
        return datetime.fromisoformat(at).timestamp()
    except (ValueError, TypeError, OverflowError, OSError):
        return None


def command_named_by(event: Event) -> str | None:
    """The name under which history keeps the command line that an event is about."""
    if event.machine == command.COMMAND.name:
        return str(event.instance)
    if event.machine == collision.COLLISION.name and (name := parts_of(event)[0].get("command")):
        return str(name)
    return None


def window_of_database(database: str, matching: Filter, limit: int = LIMIT) -> Window:
    """The newest matching events of a database."""
    with reading(database) as reader:
        newest = list(islice(_newest_first(reader, matching), limit + 1))
        events = newest[:limit][::-1]
        is_cut, is_pruned = len(newest) > limit, bool(reader.pruned_through())
        has_past = events and (is_cut or is_pruned or matching.since is not None)
        under_way = _under_way(reader, matching.machine, events[0].id) if has_past else ()
        earlier = list(filter(replace(matching, since=None).passes, under_way))
        return Window(events, earlier, matching, is_cut, is_pruned, is_merged=False)


def window_after(database: str, after: int, limit: int = LIMIT) -> Window:
    """The events of a database that follow an id, for a page that has those before. A cut one lacks the newest."""
    with reading(database) as reader:
        events = list(islice(reader.events(Filter(), after, reader.last_id()), limit + 1))
        earlier = list(_under_way(reader, None, events[0].id)) if events else []
        return Window(events[:limit], earlier, Filter(), len(events) > limit, is_pruned=False, is_merged=False)


def _newest_first(reader: Reader, matching: Filter) -> Iterator[Event]:
    """Locks make most of a log. Another machine's events are too sparse to be looked for among them."""
    if matching.machine is None or matching.machine == lock.LOCK.name:
        return reader.newest_first(matching)
    return filter(matching.passes, reader.trails(matching.machine))


def _under_way(reader: Reader, only: str | None, before: int) -> Iterator[Event]:
    """For each span that was open before the event with this id, the event that left it so."""
    for machine, states in SPANS.items():
        if only in (None, machine):
            for instance, state, event in reader.left_in(machine, states, before):
                yield event or _stand_in(reader, machine, instance, state)


def _stand_in(reader: Reader, machine: str, instance: str, state: str) -> Event:
    """An event in place of a pruned one. The checkpoint knows whom it was about, but neither when nor on which PC."""
    try:
        ((*_, context),) = reader.checkpoint((machine, instance))
        kept = dict(json.loads(context))
    except (ValueError, TypeError):
        kept = {}
    about = instance if machine == partner.PARTNER.name else kept.get("partner")
    path = kept.get("path")
    return Event(0, "", machine, instance, "", state, state, "{}", "{}", None, "", "", about, path, None, "", "")


def window_of_exports(files: Sequence[str], matching: Filter, progress: Progress, limit: int = LIMIT) -> Window:
    """The newest matching events of one or more exported logs, merged."""
    exports = [ExportFile(file) for file in files]
    events: deque[Event] = deque()
    earlier: dict[InstanceKey, Event] = {}
    since = "" if matching.since is None else utc_text(matching.since)
    is_cut, is_merged = False, len(files) > 1

    def leave_out(event: Event) -> None:
        if event.dest in SPANS.get(event.machine, ()):
            earlier[instance_key(event, is_merged)] = event
        else:
            earlier.pop(instance_key(event, is_merged), None)

    timeless = replace(matching, since=None)
    for number, event in enumerate(merged(exports)):
        if not number % PAGE:
            progress(sum(export.read for export in exports), sum(export.size for export in exports))
        if not timeless.passes(event):
            continue
        if event.at >= since:
            events.append(event)
        elif not events:
            leave_out(event)
        if len(events) > limit:
            leave_out(events.popleft())
            is_cut = True
    is_pruned = any(export.pruned for export in exports)
    return Window(list(events), list(earlier.values()) if events else [], matching, is_cut, is_pruned, is_merged)
