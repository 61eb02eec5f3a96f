"""How the connectors and the responder are doing, for `--status`, `connector list` and `/status`."""

import os
from dataclasses import dataclass

from runtime.bridge.config import read_responder
from runtime.bridge.health import RESPONDER, HealthFile
from runtime.bridge.responder.launch import find_launch, trouble_words
from runtime.config.connectors import ConnectorOptions, connector_sections, read_options
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import UNSENT, Deliveries
from runtime.service.runs import torch_here_since
from runtime.system.errors import BachError
from runtime.system.text import duration
from statemachines import delivery
from statemachines.connector import CONNECTOR, State

SLACK_SECONDS = 5
IDLE = "idle"
SEND_ONLY = "send_only"
SILENT = "silent"


@dataclass(frozen=True)
class ConnectorStatus:
    """How one connector is doing. Its fields are keys of the JSON output."""

    name: str
    state: str
    """A state of the connector machine, or: silent (polls are overdue), idle (no torch here), send_only."""
    last_poll_age: float | None
    trouble: str | None
    trouble_age: float | None
    unsent: int
    dead: int


def connector_status(engine: Engine, options: ConnectorOptions, held_since: float | None) -> ConnectorStatus:
    """How one connector is doing. `held_since` is when this PC's daemon took the torch, if it holds it."""
    health = HealthFile(engine.settings, engine.clock, options.name).health
    now = engine.clock.now()
    state: str = CONNECTOR.initial
    outbox = []
    if os.path.exists(engine.settings.database):
        state = engine.instance(CONNECTOR, options.name).state
        undelivered = Deliveries(engine).in_state(*UNSENT, delivery.State.DEAD)
        outbox = [each.state for each in undelivered if each.connector == options.name]
    if held_since is None:
        state = IDLE
    elif options.is_send_only:
        state = SEND_ONLY
    elif state == State.LISTENING and now - max(health.polled, held_since) > _longest_poll(options):
        state = SILENT

    def age(moment: float) -> float | None:
        return round(max(0.0, now - moment), 3) if moment else None

    dead = outbox.count(delivery.State.DEAD)
    return ConnectorStatus(
        name=options.name,
        state=state,
        last_poll_age=age(health.polled),
        trouble=health.trouble or None,
        trouble_age=age(health.troubled),
        unsent=len(outbox) - dead,
        dead=dead,
    )


def _longest_poll(options: ConnectorOptions) -> float:
    return options.poll_seconds + options.timeout_seconds + SLACK_SECONDS


def statuses(engine: Engine) -> tuple[list[ConnectorStatus], list[str]]:
    """The status of each connector in the settings, and the lines that show them all."""
    sections = connector_sections(engine.settings)
    since = torch_here_since(engine) if sections and os.path.exists(engine.settings.database) else None
    found = [
        connector_status(engine, read_options(name, section, with_token=False), since)
        for name, section in sections.items()
    ]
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
    details = [status.state.replace("_", " ")]
    if status.state != SEND_ONLY:
        age = status.last_poll_age
        details.append("no good poll yet" if age is None else f"last good poll {duration(age)} ago")
    if status.unsent:
        details.append(f"{status.unsent} to send")
    if status.dead:
        details.append(f"{status.dead} dead (bach connector retry)")
    lines = [f"{status.name}: {', '.join(details)}"]
    if status.trouble:
        lines.append(f"  {duration(status.trouble_age or 0)} ago: {status.trouble}")
    return lines
