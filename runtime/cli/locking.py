"""`llm lock` and `llm unlock`."""

from runtime.cli.call import Call, complain
from runtime.cli.lines import shown_here
from runtime.cli.opening import opened, opened_as_partner
from runtime.locks.acquire import GrantedLease
from runtime.system.errors import DatabaseUnavailable
from runtime.system.paths import Target, current_folder, resolve
from runtime.system.text import duration
from runtime.workspace import locking, sessions


def add_lock_arguments(call: Call) -> None:
    call.add_argument("paths", nargs="+", metavar="PATH", help="a file, which need not exist, or a folder")
    call.add_timeout()
    call.add_argument("--no-backup", dest="backup", action="store_false", help="write no .bak and no history")


def targets_of(paths: list[str]) -> list[Target]:
    """Called before the workspace is opened, so that a bad path clocks nobody in."""
    return [resolve(path, current_folder()) for path in paths]


def lock(call: Call) -> int:
    add_lock_arguments(call)
    arguments = call.parse()
    targets = targets_of(arguments.paths)
    with opened_as_partner(call) as (workspace, request):
        leases = locking.lease(workspace, request, targets, arguments.timeout, arguments.backup)
    seconds = workspace.settings.lease_seconds
    lines = [_lease_line(lease, request.partner, seconds) for lease in leases]
    locks = [lease._asdict() for lease in leases]
    return call.report({"partner": request.partner, "locks": locks, "lease_seconds": seconds}, lines)


def _lease_line(lease: GrantedLease, partner: str, seconds: float) -> str:
    what = "Renewed the lock on" if lease.renewed else "Locked"
    where = "" if lease.file else " (in the database only)"
    return f"{what} {shown_here(lease.path)} as {partner}, for {duration(seconds)}{where}"


def unlock(call: Call) -> int:
    call.add_argument("paths", nargs="*", metavar="PATH")
    call.add_argument("--force", action="store_true", help="break others' locks on these paths, on record")
    arguments = call.parse()
    if arguments.force and not arguments.paths:
        call.error("--force needs the path whose lock is to be broken")
    targets = targets_of(arguments.paths)
    with opened(call) as (workspace, request):
        try:
            request = sessions.resolve_partner(workspace, request)
        except DatabaseUnavailable:  # if it can still be read, the lock files can still be removed
            if (name := sessions.name_of(workspace, request)) is None:
                raise
            request = request.speaking_for(name)
        freed, refusals = locking.unlock(workspace, request, targets, arguments.force)
    lines = [f"Unlocked {shown_here(path)}" for path in freed]
    if not freed and not refusals:
        lines = [f"Nothing to unlock: {request.partner} has no lease{' on that' if targets else ''}."]
    call.report({"partner": request.partner, "unlocked": freed}, lines)
    for refusal in refusals:
        complain(refusal)
    return 1 if refusals else 0
