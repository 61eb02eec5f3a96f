"""Checks on the project's folder: is it synced, and have agents left files in it."""

from collections.abc import Iterator

from runtime.partners.request import Request
from runtime.system.synced import sync_service_at
from runtime.views.checkup.finding import Check, Finding, ok, warning
from runtime.workspace import repairs
from runtime.workspace.leftovers import find_leftovers
from runtime.workspace.workspace import Workspace

NAMES_SHOWN = 5


def sync(folder: str) -> Iterator[Finding]:
    if service := sync_service_at(folder):
        detail = f"This folder is synced by {service}, so a lock reaches other PCs late."
        yield warning(Check.SYNC, detail, "Let the agents of only one PC work in it at a time.")


def stale_files(workspace: Workspace, request: Request, folder: str) -> Iterator[Finding]:
    stale = repairs.find_stale_files(workspace, request, folder).paths
    leftovers = find_leftovers(workspace, request, folder)
    if stale:
        remedy = "They hold nobody up. bach doctor --fix removes them."
        yield warning(Check.STALE_FILES, f"Left by agents that died: {_names(request, stale)}.", remedy)
    if leftovers:
        remedy = "They can end up in a built package. bach doctor --fix removes them; history keeps what a .bak holds."
        yield warning(Check.STALE_FILES, f"Left by bach, and no longer in use: {_names(request, leftovers)}.", remedy)
    if not (stale or leftovers):
        yield ok(Check.STALE_FILES, "none")


def _names(request: Request, paths: list[str]) -> str:
    names = ", ".join(request.shown(path) for path in paths[:NAMES_SHOWN])
    return f"{names} and {len(paths) - NAMES_SHOWN} more" if len(paths) > NAMES_SHOWN else names
