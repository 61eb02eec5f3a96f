"""Runs all checks, and says which of their findings `bach doctor --fix` can mend."""

import os
from collections.abc import Iterator
from contextlib import closing

from runtime.config.settings import Settings
from runtime.eventlog.replay import Progress
from runtime.partners.request import Request
from runtime.system.errors import BachError
from runtime.views.checkup import home_size, hooks, pcs, project, services, storage
from runtime.views.checkup.finding import Check, Finding, Verdict, has_problem, ok, problem
from runtime.workspace.repairs import Fault
from runtime.workspace.workspace import Workspace


def examine(settings: Settings, request: Request, folder: str, progress: Progress) -> list[Finding]:
    """The findings on this PC and on the project in `folder`. `progress` hears how far the replay is."""
    findings = [ok(Check.SETTINGS, settings.config if os.path.exists(settings.config) else "the defaults")]
    findings += _run(Check.DATABASE, storage.integrity(Check.DATABASE, settings.database))
    if not has_problem(findings):
        findings += _run(Check.REPLAY, storage.replay(settings, progress))

    # The other checks must neither create the database nor stumble over a damaged one.
    has_database = os.path.exists(settings.database) and not has_problem(findings)
    with closing(Workspace.open(settings) if has_database else Workspace.blank(settings)) as workspace:
        history = settings.data("history.db")
        databases = [settings.database, history]
        findings += _run(Check.HISTORY, storage.integrity(Check.HISTORY, history))
        if has_database:
            findings += _run(Check.HOME_SIZE, home_size.home_size(workspace))
        findings += _run(Check.DISK, storage.disks(databases, folder))
        findings += _run(Check.NETWORK_DISK, storage.network_disks(databases))
        findings += _run(Check.TORCH, services.torch(settings, has_database))
        findings += _run(Check.SYNC, project.sync(folder))
        findings += _run(Check.STALE_FILES, project.stale_files(workspace, request, folder))
        findings += _run(Check.HOOKS, hooks.hooks(settings, request, folder))
        findings += _run(Check.HOOK_SERVER, services.hook_server(workspace.engine))
        findings += _run(Check.CONNECTORS, services.connectors(workspace.engine))
        if not has_problem([each for each in findings if each.check in (Check.DATABASE, Check.REPLAY, Check.TORCH)]):
            findings += _run(Check.OTHER_PCS, pcs.other_pcs(workspace.engine))
    return findings


def unreadable_settings(error: BachError) -> list[Finding]:
    """The only finding there can be when the settings do not load."""
    return [problem(Check.SETTINGS, error.cause, error.remedy)]


def repairable_faults(findings: list[Finding]) -> set[Fault]:
    """A database that could not be looked at, as when it is locked, is a problem but not known to be damaged."""
    faults = set()
    for each in findings:
        if each.remedy == storage.REPAIR:
            faults.add(Fault.DAMAGED_HISTORY if each.check == Check.HISTORY else Fault.DAMAGED_DATABASE)
        elif each.check == Check.STALE_FILES and each.verdict == Verdict.WARNING:
            faults.add(Fault.STALE_FILES)
    return faults


def _run(check: Check, results: Iterator[Finding]) -> list[Finding]:
    """Each check is a generator, so it runs here. One that fails keeps what it found so far, and adds its error."""
    findings = []
    try:
        for finding in results:
            findings.append(finding)
    except BachError as error:
        findings.append(problem(check, error.cause, error.remedy))
    return findings
