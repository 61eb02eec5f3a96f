"""Finds out what kind of thing the subject of `bach why` is, and has it explained."""

import os
from contextlib import closing
from dataclasses import replace

from runtime.partners.names import CONNECTORS, fold
from runtime.partners.request import Request
from runtime.system.paths import resolve
from runtime.system.text import path_word
from runtime.views.unnoticed import Unnoticed
from runtime.views.why.claims import ClaimDescriber
from runtime.views.why.explanation import Explanation
from runtime.views.why.partner import explain_partner
from runtime.views.why.path import PathExplainer
from runtime.views.why.services import explain_connector, explain_service
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace
from statemachines.core import AnyMachine
from statemachines.daemon import DAEMON
from statemachines.tray import TRAY

_SERVICES: dict[str, AnyMachine] = {"daemon": DAEMON, "bridge": DAEMON, "torch": DAEMON, "tray": TRAY}


def explain(workspace: Workspace, request: Request, subject: str) -> Explanation:
    """Explains a path, a partner, a connector, the daemon or the tray. Where there is no database, it makes none.

    A name that is a file's too means the partner, if that has a session.
    """
    if os.path.exists(workspace.settings.database):
        return _explain(workspace, request, subject)
    with closing(Workspace.blank(workspace.settings, workspace.clock)) as blank:
        return _explain(blank, request, subject)


def _explain(workspace: Workspace, request: Request, subject: str) -> Explanation:
    name = fold(subject)
    if name in _SERVICES:
        return explain_service(workspace.engine, request, _SERVICES[name])
    has_file = os.path.lexists(os.path.join(request.folder, subject))
    if name in CONNECTORS and not has_file:
        return explain_connector(workspace.engine, request, name)

    drivers = Drivers(workspace, request)
    roster = drivers.roster
    claims = ClaimDescriber(drivers, request, Unnoticed(workspace, request))
    if roster.knows(name) and (not has_file or roster.session_of(name)):
        return explain_partner(workspace, request, roster, claims, name)

    paths = PathExplainer(drivers, request, workspace.history, claims)
    target = resolve(subject, request.folder)
    found = paths.explain(target)
    if os.path.islink(os.path.join(request.folder, subject)):
        link = f"{subject} is a link. For changes of the link itself: bach changes --path {path_word(subject)}"
        return replace(found, summary=[*found.summary, link])
    if has_file or found.events or paths.has_lock_file_or_version(target):
        return found
    return replace(found, summary=[f"No partner is called {subject}, no such file exists, and it was never locked."])
