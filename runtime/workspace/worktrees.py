"""Operations on coming conflicts between worktrees. They only tell, and stop nothing."""

import os
from contextlib import suppress

from runtime.guard.conflicts import ComingConflict, ConflictFinder
from runtime.guard.live_agents import LiveAgents
from runtime.partners.request import Request
from runtime.system.errors import DatabaseUnavailable
from runtime.system.place import Place, checkouts_of
from runtime.workspace.workspace import Workspace


def coming_conflicts(workspace: Workspace, request: Request) -> list[ComingConflict]:
    if os.path.exists(workspace.history.database.path):
        with suppress(DatabaseUnavailable):
            return _finder(workspace).everywhere()
    return []


def conflicts_of_own_changes(
    workspace: Workspace, request: Request, place: Place, since: float
) -> list[ComingConflict] | None:
    """For the files that the partner has changed from that time on. None if nothing was compared."""
    if len(checkouts_of(place)) < 2:
        return None
    with suppress(DatabaseUnavailable):
        if paths := workspace.history.changed_by(request.partner, since):
            return _finder(workspace).of_files(paths)
    return None


def _finder(workspace: Workspace) -> ConflictFinder:
    return ConflictFinder(workspace.history, LiveAgents(workspace.engine))
