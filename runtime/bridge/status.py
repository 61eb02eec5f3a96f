"""How the connectors and the responder are doing, for `--status`, `connector list` and `/status`."""

import os
from dataclasses import dataclass

from runtime.bridge.config import read_responder
from runtime.bridge.health import RESPONDER, HealthFile
from runtime.bridge.responder.launch import find_launch, trouble_words
from runtime.config.connectors import Options, connector_sections, read_options
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import UNSENT, Deliveries
from runtime.service.runs import torch_here_since
from runtime.system.errors import BachError
from runtime.system.text import duration
from statemachines.connector import CONNECTOR

SLACK_SECONDS = 5


@dataclass(frozen=True)
class ConnectorStatus:
    name: str
    state: str
    """A state of the connector machine, or: silent (polls are overdue), idle (no torch here), send_only."""
    last_poll_age: float | None
    trouble: str | None
    trouble_age: float | None
    unsent: int
    dead: int


def connector_status(engine: Engine, options: Options, held_since: float | None) -> ConnectorStatus:
    """`held_since`: when this PC's daemon took the torch, if it holds it."""
    health, now = HealthFile(engine.settings, engine.clock, options.name).health, engine.clock.now()
    state, outbox = CONNECTOR.initial, []
    if os.path.exists(engine.settings.database):
        state = engine.instance(CONNECTOR, options.name).state
        outbox = [each.state for each in Deliveries(engine).in_state(*UNSENT, "dead") if each.connector == options.name]
    if held_since is None:
        state = "idle"
    elif options.is_deaf:
        state = "send_only"
    elif state == "listening" and now - max(health.polled, held_since) > _longest_poll(options):
        state = "silent"

    def age(moment: float) -> float | None:
        return round(max(0.0, now - moment), 3) if moment else None

    dead = outbox.count("dead")
    return ConnectorStatus(
        options.name, state, age(health.polled), health.trouble or None, age(health.troubled), len(outbox) - dead, dead
    )


def _longest_poll(options: Options) -> float:
    return options.poll_seconds + options.timeout_seconds + SLACK_SECONDS


def statuses(engine: Engine) -> tuple[list[ConnectorStatus], list[str]]:
    """Of all connectors in the settings, and their lines."""
    sections = connector_sections(engine.settings)
    since = torch_here_since(engine) if sections and os.path.exists(engine.settings.database) else None
    found = [connector_status(engine, read_options(*each, with_token=False), since) for each in sections.items()]
    return found, [line for status in found for line in status_lines(status)]


def responder_trouble(engine: Engine) -> str | None:
    """Why the responder cannot start. A daemon that holds the torch here is believed, since its PATH may differ."""
    settings = engine.settings
    if "responder" not in settings.sections:
        return None
    if os.path.exists(settings.database) and torch_here_since(engine) is not None:
        return HealthFile(settings, engine.clock, RESPONDER).health.trouble or None
    try:
        find_launch(settings, read_responder(settings))
    except BachError as error:
        return trouble_words(error)
    return None


def status_lines(status: ConnectorStatus) -> list[str]:
    poll = (
        "no good poll yet" if status.last_poll_age is None else f"last good poll {duration(status.last_poll_age)} ago"
    )
    details = [status.state.replace("_", " "), *[poll] * (status.state != "send_only")]
    details += [f"{status.unsent} to send"] * bool(status.unsent)
    details += [f"{status.dead} dead (bach connector retry)"] * bool(status.dead)
    trouble = [f"  {duration(status.trouble_age or 0)} ago: {status.trouble}"] if status.trouble else []
    return [f"{status.name}: {', '.join(details)}", *trouble]
