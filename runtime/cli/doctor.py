"""`bach doctor`."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress

from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.install.status import install_status
from runtime.cli.call import Call, warn
from runtime.cli.progress import progress_of
from runtime.config.settings import Settings, load_settings
from runtime.eventlog.repair.rebuild import Repair, repair
from runtime.eventlog.repair.reconciling import reconcile_log
from runtime.eventlog.schema import SCHEMA
from runtime.history import versions as history
from runtime.history.repair import reconcile_history
from runtime.partners.request import Request, request_of_this_process
from runtime.system.atomic_files import remove
from runtime.system.errors import BachError
from runtime.system.paths import resolve_folder
from runtime.views import checkup
from runtime.views.checkup import REPAIR, Finding
from runtime.workspace import locking, sessions
from runtime.workspace.workspace import Workspace


def doctor(call: Call) -> int:
    call.epilog = "Exit code 1 if there is a problem. A warning alone gives 0."
    call.add_argument("folder", nargs="?", default=".", metavar="DIR", help="the project (default: this folder)")
    call.add_argument("--fix", action="store_true", help="remove stale files, and repair a damaged database")
    arguments = call.parse()
    request = request_of_this_process(warn).speaking_for("doctor")
    project, fixed = resolve_folder(arguments.folder, request.folder), []
    findings = _findings(request, project)
    if (
        arguments.fix
        and findings[0].verdict == "ok"
        and (fixed := list(_fix(load_settings(), request, project, findings)))
    ):
        findings = _findings(request, project)
    lines = [*fixed]
    for each in findings:
        lines += [f"{each.verdict:<8} {each.check}: {each.detail}", *[f"{'':<8} {each.remedy}"] * bool(each.remedy)]
    call.report({"findings": findings, "fixed": fixed}, lines)
    return int(any(each.verdict == "problem" for each in findings))


def _findings(request: Request, project: str) -> list[Finding]:
    try:
        settings = load_settings()
    except BachError as error:
        return [Finding("settings", "problem", error.cause, error.remedy)]
    findings = [Finding("settings", "ok", settings.config if os.path.exists(settings.config) else "the defaults")]

    def look(check: str, how: Callable[[], Iterable[Finding]]) -> bool:
        before = len(findings)
        try:
            findings.extend(how())
        except BachError as error:
            findings.append(Finding(check, "problem", error.cause, error.remedy))
        return all(each.verdict != "problem" for each in findings[before:])

    with closing(Workspace.open(settings)) as workspace, progress_of("Replaying") as progress:
        is_usable = look("database", lambda: checkup.integrity("database", settings.database))
        is_usable = is_usable and look("replay", lambda: checkup.replay(settings, progress))
        if not (is_usable and os.path.exists(settings.database)):
            workspace.engine.database.use_blank()
        look("history", lambda: checkup.integrity("history", workspace.history.database.path))
        databases = [settings.database, workspace.history.database.path]
        look("disk", lambda: checkup.disks(databases, project))
        look("network disk", lambda: checkup.network_disks(databases))
        look("torch", lambda: checkup.torch(settings, is_usable and os.path.exists(settings.database)))
        look("sync", lambda: checkup.project_sync(project))
        look("stale files", lambda: checkup.stale_files(workspace, request, project))
        look("hooks", lambda: _hooks(settings, project))
        look("connectors", lambda: checkup.connectors(workspace.engine))
    return findings


def _hooks(settings: Settings, project: str) -> Iterator[Finding]:
    statuses = [install_status(settings, project, client) for client in CLIENTS.values()]
    standings = [each for each in statuses if each.state != "unguarded"]
    for each in standings:
        if each.state == "broken":
            yield Finding(
                "hooks", "problem", f"{each.client}: {each.detail}", "Mend that, and check: bach agents status"
            )
        else:
            yield Finding("hooks", "ok", f"{each.client}: {each.state}: {each.detail}")
    if not standings:
        yield Finding("hooks", "warning", "No client is guarded in this folder.", "Run: bach agents install")


def _told(what: str, outcome: Repair) -> Iterator[str]:
    yield f"The {what} is repaired. The damaged one is kept as {outcome.kept}."
    yield from outcome.losses or ["Nothing was lost."]


def _fix(settings: Settings, request: Request, project: str, findings: list[Finding]) -> Iterator[str]:
    damaged = {each.check for each in findings if each.remedy == REPAIR}
    if damaged & {"database", "replay"}:
        yield from _told("database", repair(settings.database, SCHEMA, reconcile_log))
    if "history" in damaged:
        yield from _told("history", repair(settings.data("history.db"), history.SCHEMA, reconcile_history))
    if any((each.check, each.verdict) == ("stale files", "warning") for each in findings):
        with closing(Workspace.open(settings)) as workspace:
            locks, staged = checkup.leftovers(workspace, request, project)
            sessions.sweep(workspace, request)
            for stale in locks:
                locking.remove_stale_files(workspace, request, stale.target)
            for path in staged:
                with suppress(OSError):
                    remove(path)
        paths = (*(lock.file for lock in locks), *staged)
        yield from (f"Removed {request.shown(path)}" for path in paths if not os.path.lexists(path))
