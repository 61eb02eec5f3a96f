"""Checks on the project's folder: is it synced, have dead agents left files in it, and are its clients guarded."""

import os
from collections.abc import Iterator

from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.install.status import InstallState, install_status
from runtime.config.settings import Settings
from runtime.partners.request import Request
from runtime.system.synced import sync_service
from runtime.views.checkup.finding import Check, Finding, ok, problem, warning
from runtime.workspace import repairs
from runtime.workspace.workspace import Workspace

NAMES_SHOWN = 5


def sync(folder: str) -> Iterator[Finding]:
    if service := sync_service(os.path.join(folder, "any")):
        detail = f"This folder is synced by {service}, so a lock reaches other PCs late."
        yield warning(Check.SYNC, detail, "Let the agents of only one PC work in it at a time.")


def stale_files(workspace: Workspace, request: Request, folder: str) -> Iterator[Finding]:
    paths = repairs.find_stale_files(workspace, request, folder).paths
    if not paths:
        yield ok(Check.STALE_FILES, "none")
        return
    names = ", ".join(request.shown(path) for path in paths[:NAMES_SHOWN])
    if len(paths) > NAMES_SHOWN:
        names += f" and {len(paths) - NAMES_SHOWN} more"
    remedy = "They hold nobody up. bach doctor --fix removes them."
    yield warning(Check.STALE_FILES, f"Left by agents that died: {names}.", remedy)


def hooks(settings: Settings, folder: str) -> Iterator[Finding]:
    statuses = [install_status(settings, folder, client) for client in CLIENTS.values()]
    installed = [each for each in statuses if each.state != InstallState.UNGUARDED]
    if not installed:
        yield warning(Check.HOOKS, "No client is guarded in this folder.", "Run: bach agents install")
    for each in installed:
        if each.state == InstallState.BROKEN:
            yield problem(Check.HOOKS, f"{each.client}: {each.detail}", "Mend that, and check: bach agents status")
        else:
            yield ok(Check.HOOKS, f"{each.client}: {each.state}: {each.detail}")
