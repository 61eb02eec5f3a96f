"""The answer of `bach why`, whatever was asked about."""

from collections.abc import Callable
from dataclasses import dataclass

from runtime.eventlog.event import Event
from runtime.system.clock import local_seconds, parse_time
from runtime.views.words import sentence

EVENTS_SHOWN = 12


@dataclass(frozen=True)
class Explanation:
    """How one thing stands, and how it came to that. The fields are the keys of `bach why --json`."""

    kind: str
    """path, partner, connector, daemon or tray"""
    subject: str
    state: str
    summary: list[str]
    events: list[Event]
    """Oldest first."""


def dated_sentence(event: Event, shown: Callable[[str], str]) -> str:
    """The event in words, with its local time in brackets. `shown` shortens a path."""
    text = sentence(event, shown)
    if moment := parse_time(event.at):
        return f"{text} ({local_seconds(moment)})"
    return text
