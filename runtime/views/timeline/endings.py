"""Where a span is presumed to have ended before its own next event, or without one.

The log records when something was noticed, and a killed PC notices nothing. Drawn from events alone, a dead holder
would keep its torch for ever, and a lease would last until somebody happened to look.
"""

from collections.abc import Iterator
from typing import NamedTuple

from runtime.eventlog.event import Event
from runtime.partners.request import Request
from runtime.system.text import duration
from runtime.views.timeline.window import SPANS, InstanceKey, Window, instance_key, seconds_of
from runtime.views.unnoticed import Finding, Unnoticed
from runtime.views.words import parts_of, passed_guard
from runtime.workspace.workspace import Workspace
from statemachines import conversation, daemon, lock

_WITH_THE_TORCH = (daemon.State.TORCH_HELD, daemon.State.UNSURE)
_TAKEN_AWAY = (lock.Trigger.PARTNER_CRASHED, lock.Trigger.FORCED)


class Ending(NamedTuple):
    """The presumed end of the span that an event has left open."""

    instance: InstanceKey
    after: int
    """The id of that event."""
    at: float | None
    """By when it was over, in seconds since the epoch. None if nothing tells."""
    reason: str
    """Goes on from "since"."""
    then: str | None = None
    """The state that has followed, if that is drawn as a span too."""


def logged_endings(window: Window, stale_seconds: float, can_look: bool) -> list[Ending]:
    """Those that the events themselves show. With `can_look`, what is still open is left to `unnoticed_endings`."""
    return [*_noticed_late(window), *_torches_taken(window), *_lapsed_leases(window, stale_seconds, can_look)]


def unnoticed_endings(workspace: Workspace, request: Request) -> list[Ending]:
    """Those that a sweep would find now."""
    return [
        _ending((finding.machine, instance.name, ""), instance.event or 0, workspace.clock.now(), finding)
        for instance, finding in Unnoticed(workspace, request).everything()
    ]


def _ending(key: InstanceKey, after: int, looked_at: float, finding: Finding) -> Ending:
    at = looked_at - finding.overdue if finding.overdue else None
    then = finding.dest if finding.machine == conversation.CONVERSATION.name else None
    return Ending(key, after, at, finding.reason, then)


def _noticed_late(window: Window) -> Iterator[Ending]:
    """An inspection's facts tell for how long it had been so. All machines give that trigger the same name."""
    for event in window.events:
        if event.trigger == lock.Trigger.INSPECTED and event.source in SPANS.get(event.machine, ()):
            finding = Finding(event.machine, event.dest, passed_guard(event), parts_of(event)[0])
            if finding.overdue and (looked_at := seconds_of(event.at)) and isinstance(event.previous, int):
                yield _ending(instance_key(event, window.is_merged), event.previous, looked_at, finding)


def _torches_taken(window: Window) -> Iterator[Ending]:
    """A holder's span ends when another takes the torch from it, unless the log later shows that it has kept it."""
    holders: dict[InstanceKey, Event] = {}
    ousted: dict[InstanceKey, tuple[InstanceKey, Ending]] = {}
    for event in (*window.earlier, *window.events):
        if event.machine != daemon.DAEMON.name:
            continue
        key = instance_key(event, window.is_merged)
        holders.pop(key, None)
        if key in ousted:
            _, ending = ousted.pop(key)
            if event.dest != daemon.State.TORCH_HELD:
                yield ending
        if event.source in _WITH_THE_TORCH and event.dest == daemon.State.STANDBY:  # its claim was outranked
            ousted = {holder: each for holder, each in ousted.items() if each[0] != key}
        if event.trigger == daemon.Trigger.TORCH_SEIZED:
            taken_from = parts_of(event)[0].get("taken_from")
            for holder in [holder for holder, last in holders.items() if last.pc == taken_from]:
                reason = f"{event.pc} took the torch from it"
                ousted[holder] = key, Ending(holder, holders.pop(holder).id, seconds_of(event.at), reason)
        if event.dest in _WITH_THE_TORCH:
            holders[key] = event
    yield from (ending for _, ending in ousted.values())


def _lapsed_leases(window: Window, stale_seconds: float, can_look: bool) -> Iterator[Ending]:
    """Leases that were taken away, or left open, long after their last renewal.

    An agent with hooks keeps its leases without events. So this needs a window that shows who has hooks.
    """
    if window.matching.machine or window.matching.path or not window.events:
        return
    events = (*window.earlier, *window.events)
    with_hooks = {event.partner for event in events if event.machine == conversation.CONVERSATION.name}
    held: dict[InstanceKey, Event] = {}
    ends = []
    for event in events:
        if event.machine == lock.LOCK.name and event.partner not in with_hooks:
            key = instance_key(event, window.is_merged)
            if (last := held.pop(key, None)) and event.trigger in _TAKEN_AWAY:
                ends.append((key, last, event))
            if event.dest == lock.State.LOCKED:
                held[key] = event
    if not can_look:
        ends += [(key, last, events[-1]) for key, last in held.items()]
    for key, last, later in ends:
        renewed, seen = seconds_of(last.at), seconds_of(later.at)
        if renewed and seen and renewed + stale_seconds < seen and _renews_a_lease(last):
            yield Ending(key, last.id, renewed + stale_seconds, f"it was not renewed for {duration(stale_seconds)}")


def _renews_a_lease(event: Event) -> bool:
    """Or grants one. A lock that is bound to a process is renewed on record only to get its file back."""
    if event.trigger == lock.Trigger.RENEWED:
        return passed_guard(event) is None
    return event.trigger == lock.Trigger.LOOKED and parts_of(event)[0].get("process", "unknown") is None
