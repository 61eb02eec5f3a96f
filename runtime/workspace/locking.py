"""Operations on locks that a caller asks for: leases, and locks that are bound to its process."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from runtime.locks.acquire import GrantedLease, WantedLocks
from runtime.locks.claim import Claim
from runtime.locks.hold import Hold
from runtime.locks.survey import LockStatus, LockSurvey
from runtime.locks.unlocking import Unlocked
from runtime.partners.request import Request
from runtime.system.paths import Target
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace
from statemachines.lock import LockKind, State


def lease(
    workspace: Workspace, request: Request, targets: Sequence[Target], timeout: float | None, backup: bool
) -> list[GrantedLease]:
    """Takes or renews leases, all or none. A `timeout` of None means the setting `lock_wait_seconds`."""
    return Drivers(workspace, request).acquirer.lease(targets, timeout, backup)


def hold(
    workspace: Workspace, request: Request, targets: Sequence[Target], timeout: float | None, backup: bool
) -> AbstractContextManager[Hold]:
    """Takes locks for a `with` block, bound to the process. Leaving it raises LockLost if one was lost."""
    wanted = WantedLocks(LockKind.PROCESS, targets, timeout, backup)
    return Drivers(workspace, request).acquirer.bound_to_process(wanted, workspace.process_holds)


def unlock(workspace: Workspace, request: Request, targets: Sequence[Target], force: bool = False) -> Unlocked:
    """Frees the partner's leases on the targets, or all of them. With `force`, anyone's locks on the targets."""
    return Drivers(workspace, request).unlocker.unlock(targets, force)


def keep_leases_fresh(workspace: Workspace, request: Request, older_than: float) -> None:
    """For an agent at work. Other databases see only the lock files, and its leases' time runs on from here."""
    drivers, now = Drivers(workspace, request), workspace.clock.now()
    leases = drivers.claim_store.leases(request.partner, State.LOCKED)
    drivers.renewer.refresh([lease for lease in leases if abs(now - lease.beat) >= older_than])


def inspect_own_locks(workspace: Workspace, request: Request) -> None:
    """Ends, on record, those of the partner's locks that have gone stale or lapsed."""
    drivers = Drivers(workspace, request)
    claims = drivers.claim_store.claims(State.LOCKED, partner=request.partner)
    drivers.claim_store.inspect([(claim, drivers.inspector.observe(claim)) for claim in claims])


def leased_targets(workspace: Workspace, request: Request, with_lost: bool = False) -> list[Target]:
    states = (State.LOCKED, State.LOST) if with_lost else (State.LOCKED,)
    return [claim.target for claim in Drivers(workspace, request).claim_store.leases(request.partner, *states)]


def own_locks(workspace: Workspace, request: Request) -> list[LockStatus]:
    """What the partner holds, waits for, or has lost."""
    return _survey(workspace, request).of_partner(request.partner)


def all_locks(workspace: Workspace, request: Request) -> list[LockStatus]:
    """Every lock and waiter in the database."""
    return _survey(workspace, request).in_database()


def recorded_claims(workspace: Workspace, request: Request) -> list[Claim]:
    """As `all_locks`, without a look at any lock file or process."""
    return Drivers(workspace, request).claim_store.claims(State.LOCKED, State.WAITING)


def locks_in(workspace: Workspace, request: Request, folder: str) -> list[LockStatus]:
    """The locks and waiters in a folder, with the lock files of agents that use another database or none."""
    return _survey(workspace, request).in_folder(folder)


def _survey(workspace: Workspace, request: Request) -> LockSurvey:
    drivers = Drivers(workspace, request)
    return LockSurvey(drivers.lock_files, drivers.inspector, drivers.claim_store)
