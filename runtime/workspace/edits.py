"""Operations around a client's tool calls. One hook begins an edit or a read, and another finishes it."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from runtime.locks.acquire import WantedLocks
from runtime.locks.claim import Claim
from runtime.locks.hold import Hold
from runtime.partners.request import Request
from runtime.system.errors import ContentChanged, LockLost
from runtime.system.paths import Target
from runtime.workspace.drivers import Drivers
from runtime.workspace.late_edits import LateEdits
from runtime.workspace.read_tracker import fingerprint
from runtime.workspace.workspace import Workspace
from statemachines.lock import Effect, LockKind, State, Trigger


class Edit(NamedTuple):
    """One call of a client's edit tool."""

    targets: Sequence[Target]
    call: str
    """The tool call's id, or empty if the client gives none."""
    replaces_all: bool
    """It writes its one file anew, so it loses any change that the agent has not seen."""
    failed: bool = False
    original: str | None = None
    """After the call: the text that it has replaced, if the client says."""


def begin_edit(
    workspace: Workspace,
    request: Request,
    edit: Edit,
    timeout: float,
    database_only: Collection[str],
    tell: Callable[[str], None],
) -> None:
    """Locks the files until `finish_edit`, bound to the client's process. `tell` hears of locks that it takes over."""
    drivers = Drivers(workspace, request)
    wanted = WantedLocks(LockKind.EDIT, edit.targets, timeout, call=edit.call, database_only=database_only)

    def check(hold: Hold) -> None:
        if edit.replaces_all:  # after the backup, which puts the agent's own last change into history
            refuse_unseen_change(drivers, request, hold.claims[0])
        for target in edit.targets:
            drivers.reads.begin_call(target)

    drivers.acquirer.acquire(wanted, after_backup=check, tell=tell)


def finish_edit(workspace: Workspace, request: Request, edit: Edit) -> list[str]:
    """Keeps the new contents and unlocks. Returns what the agent is to be told of others' work on the files."""
    drivers = Drivers(workspace, request)
    claims = [claim for claim in _edits_of(drivers, request.partner) if claim.call == edit.call]
    if not edit.call:  # then one edit of each path ends: another call may be about to change it too
        keys = {target.key for target in edit.targets}
        claims = list({claim.target.key: claim for claim in claims if claim.target.key in keys}.values())
    claims = _with_losses_recorded(drivers, claims)
    notices = LateEdits(drivers, request, workspace.history).end(claims, edit.failed, edit.original)
    if not edit.failed:
        _note_as_written(drivers, edit)
    held = [claim for claim in claims if claim.state == State.LOCKED]
    for failure in drivers.releaser.release(held, "edited").values():
        if not isinstance(failure, LockLost):  # one that is lost only now was held while the tool ran
            raise failure
    return notices


def release_unfinished_edits(workspace: Workspace, request: Request, partner: str, trigger: Trigger) -> None:
    """Ends a partner's edits that no hook has finished."""
    drivers = Drivers(workspace, request)
    drivers.releaser.take_away(_edits_of(drivers, partner), trigger, {})


def begin_read(workspace: Workspace, request: Request, target: Target) -> None:
    Drivers(workspace, request).reads.begin_call(target)


def finish_read(workspace: Workspace, request: Request, target: Target, failed: bool) -> None:
    Drivers(workspace, request).reads.end_read(target, failed)


def note_read(workspace: Workspace, request: Request, target: Target) -> None:
    """For a read of which only one hook tells."""
    Drivers(workspace, request).reads.note(target, fingerprint(target))


def forget_old_reads(workspace: Workspace, request: Request) -> None:
    Drivers(workspace, request).reads.forget_old()


def refuse_unseen_change(drivers: Drivers, request: Request, claim: Claim) -> None:
    """Raises if the table says that replacing the file would lose a change that the agent has not seen."""
    facts = drivers.reads.facts(claim.partner, claim.target)
    if Effect.REFUSE_OVERWRITE in drivers.claim_store.fire(claim, Trigger.OVERWRITE_ASKED, facts):
        by = f" by {facts['changed_by']}" if facts["changed_by"] else ""
        raise ContentChanged(
            f"{request.shown(claim.target.path)} has been changed{by} since you read it. Nothing was written.",
            "Read it again, and redo your change on that.",
        )


def _with_losses_recorded(drivers: Drivers, claims: list[Claim]) -> list[Claim]:
    """An agent with another database takes a lapsed lock over by removing its file, which leaves no event here."""
    gone = [claim for claim in claims if claim.state == State.LOCKED and not drivers.renewer.is_held(claim)]
    drivers.claim_store.fire_all(gone, Trigger.RENEWAL_FAILED, {})
    current = [drivers.claim_store.current(claim) if claim in gone else claim for claim in claims]
    return [claim for claim in current if claim]


def _note_as_written(drivers: Drivers, edit: Edit) -> None:
    """The agent knows what it has written."""
    for target in edit.targets:
        if edit.replaces_all:
            drivers.reads.note(target, fingerprint(target))
        else:
            drivers.reads.end_edit(target)


def _edits_of(drivers: Drivers, partner: str) -> list[Claim]:
    claims = drivers.claim_store.claims(State.LOCKED, State.LOST, partner=partner)
    return [claim for claim in claims if claim.kind is LockKind.EDIT]
