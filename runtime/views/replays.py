"""What `bach replay` shows: each log replayed, its rule changes, and the story of several logs together."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from runtime.eventlog.event import Event
from runtime.eventlog.merging import merged
from runtime.eventlog.reader import Filter
from runtime.eventlog.replay import Progress, Replay, replay_database, replay_file
from runtime.eventlog.rules import RuleChange, RuleCheck
from runtime.views.across_pcs import CrossCheck
from statemachines import delivery, lock, parcel

STORY_LENGTH = 60
_ROUTINE_FOR_A_LOCK = (lock.Trigger.REQUESTED, lock.Trigger.RELEASED, lock.Trigger.RENEWED)


@dataclass(frozen=True)
class ReplayedLog:
    """The outcome of replaying one database or export."""

    replay: Replay
    changes: list[RuleChange] | None
    """None if the events were not decided anew."""
    story: list[Event]
    """Its last notable events, if they were asked for."""


def replay_log(
    path: str, until: Filter, progress: Progress, *, is_export: bool, redecide: bool, cross_check: CrossCheck | None
) -> ReplayedLog:
    """With a `cross_check`, it is one of several logs, and its story is kept too."""
    rules = RuleCheck()
    story: deque[Event] = deque(maxlen=STORY_LENGTH)

    def on_event(event: Event) -> None:
        if redecide:
            rules.redecide(event)
        if cross_check:
            cross_check.note(event)
            if _is_notable(event):
                story.append(event)

    play = replay_file if is_export else replay_database
    replay = play(path, until, progress, on_event if redecide or cross_check else None)
    return ReplayedLog(replay, rules.changes if redecide else None, list(story))


def story_of(logs: Iterable[ReplayedLog]) -> list[Event]:
    """The last notable events of all these logs, by each PC's own clock."""
    return list(merged(log.story for log in logs))[-STORY_LENGTH:]


def _is_notable(event: Event) -> bool:
    """Locks that simply came and went are not, nor are messages unless they failed."""
    if event.machine == lock.LOCK.name:
        is_grant = event.dest == lock.State.LOCKED and event.source != lock.State.LOCKED
        return not is_grant and event.trigger not in _ROUTINE_FOR_A_LOCK
    if event.machine == delivery.DELIVERY.name:
        return event.dest in (delivery.State.DEAD, delivery.State.REPORTED)
    if event.machine == parcel.PARCEL.name:
        return event.dest == parcel.State.DROPPED
    return True
