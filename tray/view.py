"""Finds out what the icon is to show: the tray's and the daemon's state, in words and as one of five looks."""

import os
from collections.abc import Callable
from contextlib import suppress

from runtime.eventlog.engine import Engine
from runtime.eventlog.journal import Journal
from runtime.locks.claim import Claim, read_claims
from runtime.partners.request import request_of_this_process
from runtime.partners.roster import Colleague, Roster
from runtime.service.log import DAEMON_LOG, TRAY_LOG
from runtime.system.errors import BachError
from runtime.system.text import one_line
from runtime.views.unnoticed import Unnoticed
from runtime.workspace.workspace import Workspace
from statemachines import daemon, lock
from statemachines.tray import State, Trigger
from tray.view_model import IconStyle, View

# The look and the menu's first line. In a state of the tray that is not listed, the daemon's state decides.
_TRAY_STATES = {
    State.BACKING_OFF: (IconStyle.UNSURE, "Restarting the daemon. {cause}"),
    State.PAUSING: (IconStyle.PAUSED, "Pausing"),
    State.PAUSED: (IconStyle.PAUSED, "Paused"),
    State.FAILED: (IconStyle.FAILED, "Failed. {cause}"),
    State.QUITTING: (IconStyle.PAUSED, "Quitting"),
    State.EXIT0: (IconStyle.PAUSED, "Quitting"),
    State.EXIT2: (IconStyle.PAUSED, "Torch handed over"),
}
_DAEMON_STATES: dict[str, tuple[IconStyle, str]] = {
    daemon.State.STANDBY: (IconStyle.WAITING, "Standing by"),
    daemon.State.TORCH_HELD: (IconStyle.HOLDING, "Holding the torch"),
    daemon.State.UNSURE: (IconStyle.UNSURE, "Unsure of the torch; work is paused"),
}
_STARTING = (IconStyle.WAITING, "Starting")
_MENU_TRIGGERS = (Trigger.TORCH_ASKED, Trigger.PAUSE_ASKED, Trigger.RESUME_ASKED)


def view_of(
    engine: Engine, tray: Journal[State, Trigger], daemon_run: str, cause: str, holder: Callable[[], str]
) -> View:
    """`cause` is why the last daemon ended. `holder` names the torch's holder, and is asked unless that is this PC."""
    settings = engine.settings
    daemon_state: str = daemon.DAEMON.initial
    partners, locks = [], []
    with suppress(BachError):
        if tray.state.name == State.SUPERVISING:  # the log leaves a killed daemon in the state that it died in
            daemon_state = engine.instance(daemon.DAEMON, daemon_run).state
        partners = [_partner_line(other) for other in Roster(engine).online()]
        locks = [f"{claim.partner}: {claim.target.path}" for claim in _held_locks(engine)]
    look, state = _TRAY_STATES.get(tray.state.name) or _DAEMON_STATES.get(daemon_state, _STARTING)
    triggers = [trigger for trigger in _MENU_TRIGGERS if tray.accepts(trigger)]
    if daemon_state in (daemon.State.TORCH_HELD, daemon.State.UNSURE):  # it would not act on the request
        triggers.remove(Trigger.TORCH_ASKED)
    log = settings.data("logs", DAEMON_LOG)
    if look == IconStyle.FAILED or not os.path.exists(log):  # a daemon that cannot start has logged nothing
        log = settings.data("logs", TRAY_LOG)
    return View(
        look=look,
        state=one_line(state.format(cause=cause)),
        torch=one_line(f"Torch: {settings.pc_name} (this PC)" if look == IconStyle.HOLDING else f"Torch: {holder()}"),
        partners=[one_line(line) for line in partners],
        locks=[one_line(line) for line in locks],
        triggers=triggers,
        log=log,
        timeline=settings.data("timeline-link.html"),
    )


def _held_locks(engine: Engine) -> list[Claim]:
    """The locks that the log has as held, without those that the next sweep would end.

    No lock file is read, since a project folder that hangs must not hold up supervision.
    """
    claims = read_claims(engine, lock.State.LOCKED)
    if not claims:
        return []
    unnoticed = Unnoticed(Workspace(engine), request_of_this_process(lambda warning: None))
    return [claim for claim in claims if unnoticed.of_claim(claim._replace(file=None)) is None]


def _partner_line(partner: Colleague) -> str:
    """Without any age, or the menu would be rebuilt every second."""
    name = f"{partner.name} ({partner.activity})" if partner.activity else partner.name
    return f"{name}: {partner.task}" if partner.task else name
