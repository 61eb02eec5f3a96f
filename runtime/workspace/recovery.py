"""Mends undos that were killed. Every command asks for that, so the rest of it is loaded only if there is one."""

from contextlib import suppress

from runtime.partners.request import Request
from runtime.system.errors import DatabaseUnavailable
from runtime.workspace.workspace import Workspace
from statemachines.undo import UNDO, UNFINISHED


def mend_undos(workspace: Workspace, request: Request) -> None:
    """Finishes, or rolls back, any undo whose process has died. While history is out of order, that has to wait."""
    for undo in workspace.engine.instances(UNDO, *UNFINISHED):
        from runtime.workspace.undo_drivers import recover

        with suppress(DatabaseUnavailable):
            recover(workspace, request, undo)
