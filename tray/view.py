"""What the icon shows: the tray's and the daemon's state, in words and as one of five looks."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from runtime.eventlog.engine import Engine, Instance
from runtime.eventlog.journal import Journal
from runtime.partners.roster import Roster
from runtime.service.log import DAEMON_LOG, TRAY_LOG
from runtime.system.errors import BachError
from runtime.system.text import one_line
from statemachines.daemon import DAEMON
from statemachines.lock import LOCK

_TRAY_STATES = {
    "backing_off": ("unsure", "Restarting the daemon. {cause}"),
    "pausing": ("paused", "Pausing"),
    "paused": ("paused", "Paused"),
    "failed": ("failed", "Failed. {cause}"),
    "quitting": ("paused", "Quitting"),
    "exit0": ("paused", "Quitting"),
    "exit2": ("paused", "Torch handed over"),
}
_DAEMON_STATES = {
    "standby": ("waiting", "Standing by"),
    "torch_held": ("holding", "Holding the torch"),
    "unsure": ("unsure", "Unsure of the torch; work is paused"),
}


@dataclass(frozen=True)
class View:
    look: str
    """holding, waiting, unsure, paused or failed"""
    state: str
    torch: str
    partners: list[str]
    locks: list[str]
    triggers: list[str]
    """The menu items that would do something now."""
    log: str
    timeline: str
    """Where Open timeline writes."""


def view_of(engine: Engine, tray: Journal, daemon_run: str, cause: str, holder: Callable[[], str]) -> View:
    daemon = Instance(daemon_run, DAEMON.initial, None, "", {}, 0)
    partners, locks = [], []
    with suppress(BachError):
        if tray.state.name == "supervising":  # the log leaves a killed daemon in the state that it died in
            daemon = engine.instance(DAEMON, daemon_run)
        partners = [f"{other.name}: {other.task}" if other.task else other.name for other in Roster(engine).online()]
        locks = [f"{lock.context['partner']}: {lock.context['path']}" for lock in engine.instances(LOCK, "locked")]
    look, state = _TRAY_STATES.get(tray.state.name) or _DAEMON_STATES.get(daemon.state, ("waiting", "Starting"))
    triggers = [trigger for trigger in ("torch_asked", "pause_asked", "resume_asked") if tray.accepts(trigger)]
    if daemon.state in ("torch_held", "unsure"):  # it would not act on the request
        triggers.remove("torch_asked")
    logs = [engine.settings.data("logs", name) for name in (DAEMON_LOG, TRAY_LOG)]
    return View(
        look=look,
        state=one_line(state.format(cause=cause)),
        torch=one_line(f"Torch: {engine.settings.pc_name} (this PC)" if look == "holding" else f"Torch: {holder()}"),
        partners=[one_line(partner) for partner in partners],
        locks=[one_line(lock) for lock in locks],
        triggers=triggers,
        log=logs[look == "failed" or not os.path.exists(logs[0])],  # a daemon that cannot start has logged nothing
        timeline=engine.settings.data("timeline.html"),
    )
