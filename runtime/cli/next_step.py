"""What a command that has changed the settings tells the person to do next."""

from runtime.config.settings import Settings
from runtime.eventlog.engine import Engine
from runtime.service.runs import live_run
from statemachines.daemon import DAEMON


def step_after_saving(settings: Settings, how_to_start: str) -> str:
    if live_run(Engine(settings), DAEMON):
        return "The daemon reads its settings when it starts, so restart it."
    return how_to_start
