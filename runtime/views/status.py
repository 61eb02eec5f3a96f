"""Everything on this PC at a glance: the model behind `bach status`."""

import os
from dataclasses import dataclass

from runtime.guard.conflicts import ComingConflict
from runtime.locks.survey import LockStatus
from runtime.partners.request import Request
from runtime.partners.roster import Colleague
from runtime.views.services import DaemonStatus, RunStatus, daemon_status, hook_servers, tray_status
from runtime.workspace import locking, recovery, sessions, worktrees
from runtime.workspace.workspace import Workspace
from statemachines.lock import State


@dataclass(frozen=True)
class Status:
    """The daemon, the tray, the partners that are online, their locks, and the conflicts that they are heading for."""

    daemon: DaemonStatus
    tray: RunStatus
    partners: list[Colleague]
    locks: list[LockStatus]
    waiters: list[LockStatus]
    conflicts: list[ComingConflict]
    hook_servers: list[RunStatus]

    @property
    def has_unused_services(self) -> bool:
        """Neither daemon nor tray runs, nobody holds the torch, and no chat is set up."""
        daemon = self.daemon
        is_torch_free = daemon.torch is not None and daemon.torch.holder is None
        has_chat = bool(daemon.connectors or daemon.responder_trouble)
        is_any_running = daemon.run.running or daemon.unrecorded_pid is not None or self.tray.running
        return is_torch_free and not (is_any_running or has_chat or daemon.exchange.peers)


def read_status(workspace: Workspace, request: Request) -> Status:
    """How things stand, after a sweep so that the dead are not shown. Where there is no database, it makes none."""
    daemon = daemon_status(workspace.engine)
    tray = tray_status(workspace.engine).run
    if not os.path.exists(workspace.settings.database):
        return Status(daemon, tray, partners=[], locks=[], waiters=[], conflicts=[], hook_servers=[])
    recovery.mend_undos(workspace, request)
    sessions.sweep(workspace, request)
    claims = locking.all_locks(workspace, request)
    return Status(
        daemon,
        tray,
        partners=sessions.online(workspace, request),
        locks=[claim for claim in claims if claim.state == State.LOCKED],
        waiters=[claim for claim in claims if claim.state == State.WAITING],
        conflicts=worktrees.coming_conflicts(workspace, request),
        hook_servers=hook_servers(workspace.engine),
    )
