"""`llm lock` and `llm unlock`."""

from runtime.cli.attending import attending, open_workspace
from runtime.cli.call import Call, complain
from runtime.system.errors import DatabaseUnavailable
from runtime.system.paths import resolve, shown
from runtime.system.text import duration


def add_lock_arguments(call: Call) -> None:
    call.add_argument("paths", nargs="+", metavar="PATH", help="a file, which need not exist, or a folder")
    call.add_timeout()
    call.add_argument("--no-backup", dest="backup", action="store_false", help="write no .bak and no history")


def lock(call: Call) -> int:
    add_lock_arguments(call)
    arguments = call.parse()
    targets = [resolve(path) for path in arguments.paths]
    with attending(call) as (workspace, name):
        leases = workspace.locks.lease(name, targets, arguments.timeout, arguments.backup)
        seconds = workspace.engine.settings.lease_seconds
    lines = [
        f"{'Renewed the lock on' if lease.renewed else 'Locked'} {shown(lease.path)} as {name}, for {duration(seconds)}"
        + ("" if lease.file else " (in the database only)")
        for lease in leases
    ]
    return call.report({"partner": name, "locks": leases, "lease_seconds": seconds}, lines)


def unlock(call: Call) -> int:
    call.add_argument("paths", nargs="*", metavar="PATH")
    call.add_argument("--force", action="store_true", help="break others' locks on these paths, on record")
    arguments = call.parse()
    if arguments.force and not arguments.paths:
        call.error("--force needs the path whose lock is to be broken")
    targets = [resolve(path) for path in arguments.paths]
    with open_workspace() as workspace:
        try:
            name = workspace.resolve_partner(call.partner)
        except DatabaseUnavailable:  # if it can still be read, the lock files can still be removed
            name = workspace.roster.lookup.name_of(workspace.caller, call.partner) or ""
            if not name:
                raise
        freed, refusals = workspace.unlocker.unlock(name, targets, arguments.force)
    nothing = [] if refusals else [f"Nothing to unlock: {name} has no lease{' on that' * bool(targets)}."]
    call.report({"partner": name, "unlocked": freed}, [f"Unlocked {shown(path)}" for path in freed] or nothing)
    for refusal in refusals:
        complain(refusal)
    return 1 if refusals else 0
