"""Operations that mend what `bach doctor` has found: a damaged database, and files that agents have left.

They take the settings and not a `Workspace`, since a database must be closed while it is rebuilt.
"""

import os
from collections.abc import Collection
from contextlib import closing, suppress
from enum import Enum, auto
from typing import NamedTuple

from runtime.config.settings import Settings
from runtime.eventlog.repair.rebuild import Repair, repair
from runtime.eventlog.repair.reconciling import reconcile_log
from runtime.eventlog.schema import SCHEMA
from runtime.history import versions
from runtime.history.repair import reconcile_history
from runtime.locks.lockfile import MARK, LockFile
from runtime.partners.request import Request
from runtime.system import git_exclude
from runtime.system.atomic_files import STAGED_NAME, remove
from runtime.system.paths import Target
from runtime.workspace import sessions
from runtime.workspace.drivers import Drivers
from runtime.workspace.leftovers import remove_leftovers
from runtime.workspace.workspace import Workspace
from statemachines.lock import State


class Fault(Enum):
    """What can be mended."""

    DAMAGED_DATABASE = auto()
    DAMAGED_HISTORY = auto()
    STALE_FILES = auto()
    """Also the presence, handshake and `.bak` files that bach has left."""


class StaleFiles(NamedTuple):
    """What agents that died have left in a folder."""

    locks: list[LockFile]
    """Lock files that any waiter could break."""
    staged: list[str]
    """Temporary files and marks whose locks are gone. Those of a stale lock go with it."""

    @property
    def paths(self) -> list[str]:
        return [lock.file for lock in self.locks] + self.staged


def mend(settings: Settings, request: Request, folder: str, faults: Collection[Fault]) -> list[str]:
    """Mends the faults, and says what it did. The database comes first, since removing a lock file is an event."""
    report = []
    if Fault.DAMAGED_DATABASE in faults:
        report += _repair_lines("database", repair(settings.database, SCHEMA, reconcile_log))
    if Fault.DAMAGED_HISTORY in faults:
        report += _repair_lines("history", repair(settings.data("history.db"), versions.SCHEMA, reconcile_history))
    if Fault.STALE_FILES in faults:
        with closing(Workspace.open(settings)) as workspace:
            report += [f"Removed {request.shown(path)}" for path in _remove_stale_files(workspace, request, folder)]
            report += [f"Removed {request.shown(path)}" for path in remove_leftovers(workspace, request, folder)]
    git_exclude.tidy(folder)
    return report


def find_stale_files(workspace: Workspace, request: Request, folder: str) -> StaleFiles:
    """Those that `mend` would remove from the folder and all below it. It changes nothing."""
    drivers = Drivers(workspace, request)
    inspector = drivers.inspector
    locks = drivers.lock_files.locks_on(Target(folder, is_folder=True))
    ended = [lock for lock in locks if lock.proven and inspector.is_over(lock)]
    # The file of a long edit looks stale while its claim holds.
    held = {claim.token for claim in drivers.claim_store.claims(State.LOCKED) if not inspector.has_ended(claim)}
    cutoff = workspace.clock.now() - workspace.settings.lock_stale_seconds
    return StaleFiles(
        locks=[lock for lock in ended if lock.token not in held],
        staged=_old_staged_files(folder, cutoff, {*held, *(lock.token for lock in locks)}),
    )


def _remove_stale_files(workspace: Workspace, request: Request, folder: str) -> list[str]:
    """Returns the paths that are gone. The next holder of each lock's path is told whose it was."""
    stale = find_stale_files(workspace, request, folder)
    sessions.sweep(workspace, request)  # ends this database's claims, so only the files of others remain
    store = Drivers(workspace, request).claim_store
    for lock in stale.locks:
        store.sweep_file("user", lock)
    for path in stale.staged:
        with suppress(OSError):  # the next checkup lists it again
            remove(path)
    return [path for path in stale.paths if not os.path.lexists(path)]


def _old_staged_files(folder: str, cutoff: float, tokens_in_use: set[str | None]) -> list[str]:
    """With the marks. After a sleep or a step of the clock, those of a live holder look old too."""
    found = []
    for parent, _, names in os.walk(folder):
        for name in names:
            match = STAGED_NAME.fullmatch(name) or MARK.fullmatch(name)
            if match and match[1] not in tokens_in_use:
                path = os.path.join(parent, name)
                with suppress(OSError):  # its write has just finished
                    if os.lstat(path).st_mtime < cutoff:
                        found.append(path)
    return found


def _repair_lines(what: str, outcome: Repair) -> list[str]:
    losses = outcome.losses or ["Nothing was lost."]
    return [f"The {what} is repaired. The damaged one is kept as {outcome.kept}.", *losses]
