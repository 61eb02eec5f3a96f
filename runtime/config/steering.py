"""Reads and checks the `[steering]` section of config.toml: what the chat hears of the agents at the desk."""

import json
from contextlib import suppress
from typing import NamedTuple

from runtime.config.section import Section
from runtime.config.settings import Settings
from runtime.system.errors import BachError
from statemachines import alert

NEWS_KINDS = [kind.value for kind in alert.Kind]


class SteeringOptions(NamedTuple):
    """By default the chat hears nothing."""

    news: tuple[str, ...] = ()
    approvals: bool = False
    away_seconds: float = 300
    """After so long without a prompt, the person seems away."""
    long_turn_seconds: float = 120
    news_gap_seconds: float = 60
    """News that comes sooner after the last is summed up."""
    approval_seconds: float = 600


def read_steering(settings: Settings) -> SteeringOptions:
    section = Section(settings.config, "steering", settings.sections.get("steering", {}), SteeringOptions._fields)
    kinds = section.texts("news", f"(?i){'|'.join(NEWS_KINDS)}", f"some of {json.dumps(NEWS_KINDS)}")
    usual = SteeringOptions()
    return SteeringOptions(
        news=tuple(kind.lower() for kind in kinds),
        approvals=section.flag("approvals"),
        away_seconds=section.seconds("away_seconds", usual.away_seconds),
        long_turn_seconds=section.seconds("long_turn_seconds", usual.long_turn_seconds),
        news_gap_seconds=section.seconds("news_gap_seconds", usual.news_gap_seconds),
        approval_seconds=section.seconds("approval_seconds", usual.approval_seconds),
    )


def steering_or_off(settings: Settings) -> SteeringOptions:
    """For hooks, which a mistake in the section must not stop. The daemon and doctor name it."""
    with suppress(BachError):
        return read_steering(settings)
    return SteeringOptions()
