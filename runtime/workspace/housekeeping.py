"""Keeps bach's home small: prunes the log and what only it needed, and gives the space back."""

import os
from typing import NamedTuple

from runtime.eventlog import pruning
from runtime.eventlog.database import Database
from runtime.eventlog.reader import Filter
from runtime.eventlog.replay import Progress
from runtime.eventlog.shrinking import is_made_by_bach, shrink
from runtime.eventlog.sizes import size_on_disk, space_in
from runtime.system.clock import local_text, parse_time
from runtime.workspace.dependents import StoredDependents
from runtime.workspace.workspace import Workspace
from statemachines.partner import PARTNER

SESSIONS_A_STEP = 500


class Cleanup(NamedTuple):
    """What `prune` did, or would do. A dry run knows only `pruned`."""

    pruned: pruning.Pruned
    freed_bytes: int = 0
    """By how much the two databases have shrunk."""
    reusable_bytes: int = 0
    """What is free inside bach.db, and could not be given back."""
    why_not_freed: str | None = None


def prune(workspace: Workspace, until: Filter, dry_run: bool, progress: Progress) -> Cleanup:
    """Mail and the versions in history stay. Where there is no database, it makes none."""
    log, history = workspace.engine.database, workspace.history.database
    size_before = size_on_disk(log.path) + size_on_disk(history.path)
    pruned = pruning.prune(log, until, StoredDependents(workspace), dry_run, progress)
    if dry_run or not (pruned.through or pruned.left):
        return Cleanup(pruned)
    if _has_only_own_sessions(workspace):
        _drop_old_sessions(log, workspace.clock.now())
    why_not_freed = shrink(log)
    if os.path.exists(history.path):
        shrink(history)
    freed = size_before - size_on_disk(log.path) - size_on_disk(history.path)
    return Cleanup(pruned, max(0, freed), space_in(log).free, why_not_freed)


def _has_only_own_sessions(workspace: Workspace) -> bool:
    """BACH may keep its sessions in a database that `BACH_DB` names, even in one that bach was the first to open."""
    log = workspace.engine.database
    return log.path == workspace.engine.settings.data("bach.db") and is_made_by_bach(log)


def _drop_old_sessions(database: Database, now: float) -> None:
    """Deletes the rows of sessions that ended before the oldest event. A name that is still known keeps its last."""
    cutoff = now - PARTNER.finished.kept_days * 86400
    for (oldest,) in database.rows("SELECT at FROM machine_events ORDER BY id LIMIT 1"):
        cutoff = min(cutoff, parse_time(oldest) or 0)
    old = database.rows(
        """SELECT id FROM partner_presence WHERE status != 'online' AND clocked_out < ? AND id NOT IN (
            SELECT max(id) FROM partner_presence GROUP BY partner_name
            HAVING partner_name IN (SELECT instance FROM machine_states WHERE machine = ?)
        )""",
        (local_text(cutoff), PARTNER.name),
    )
    for first in range(0, len(old), SESSIONS_A_STEP):
        with database:
            for row in old[first : first + SESSIONS_A_STEP]:
                database.change("DELETE FROM partner_presence WHERE id = ? AND status != 'online'", row)
