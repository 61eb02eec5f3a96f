"""What `bach doctor` looks at. Each check reads, and changes nothing."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass

from runtime.bridge.config import read_bridge_config
from runtime.bridge.status import responder_trouble, statuses
from runtime.config.settings import Settings
from runtime.eventlog.database import BUSY_SECONDS, explain
from runtime.eventlog.engine import Engine
from runtime.eventlog.journal_mode import network_disk
from runtime.eventlog.reader import Filter
from runtime.eventlog.repair.rebuild import loss_reports
from runtime.eventlog.replay import BrokenLog, Progress, replay_database
from runtime.locks.lockfile import LockFile
from runtime.partners.request import Request
from runtime.system.atomic_files import TOKEN
from runtime.system.clock import Clock
from runtime.system.errors import BachError, explaining
from runtime.system.paths import Target
from runtime.system.sqlite_uri import sqlite_uri
from runtime.system.synced import sync_service
from runtime.torch.choice import choose_store, conflict_warnings, sync_warning
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace
from statemachines.lock import State

REPAIR = "bach doctor --fix keeps a copy, and repairs it with all that can be read."
FULL_BELOW = 2**20
NAMES_SHOWN = 5


@dataclass(frozen=True)
class Finding:
    check: str
    verdict: str
    """ok, warning or problem"""
    detail: str
    remedy: str = ""


def damage_of(path: str, mode: str = "ro") -> str | None:
    """What SQLite finds wrong with the file's structure. Raises if it cannot look, as when the file is locked."""
    try:
        with closing(sqlite3.connect(sqlite_uri(path, mode), uri=True, timeout=BUSY_SECONDS)) as connection:
            connection.text_factory = lambda raw: raw.decode(errors="replace")
            ((verdict,),) = connection.execute("PRAGMA integrity_check(1)")
    except UnicodeDecodeError:  # SQLite's error quotes the damaged text
        return "malformed database schema"
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if code == sqlite3.SQLITE_READONLY_ROLLBACK and mode == "ro":
            return damage_of(path, "rw")  # a writer was killed, and only a writer can take its half commit back
        if code & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) and "file format" not in str(error):
            raise explain(path, error) from error
        return str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def integrity(check: str, path: str) -> Iterator[Finding]:
    if not os.path.exists(path):
        yield Finding(check, "ok", "not made yet")
    elif damage := damage_of(path):
        yield Finding(check, "problem", f"{path} is damaged: {damage}.", REPAIR)
    elif not (os.access(path, os.W_OK) and os.access(os.path.dirname(path), os.W_OK)):
        yield Finding(check, "warning", f"{path} cannot be written from here.", "Make it and its folder writable.")
    elif reports := loss_reports(path):
        detail = f"{path} is sound, but lost data before it was repaired. See {', '.join(reports)}."
        yield Finding(check, "warning", detail, "Delete that list when you have read it.")
    else:
        yield Finding(check, "ok", f"{path} is intact")


def disks(databases: list[str], project: str) -> Iterator[Finding]:
    seen = set()
    for folder in (*map(os.path.dirname, databases), project):
        while not os.path.exists(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        with explaining(f"look at the disk of {folder}"):
            device, usage = os.stat(folder).st_dev, shutil.disk_usage(folder)
        if device in seen:
            continue
        seen.add(device)
        if usage.total and usage.free < FULL_BELOW:  # some network disks tell no size
            detail = f"The disk of {folder} is full: {usage.free // 1024} KiB are free."
            yield Finding("disk", "problem", detail, "Free some disk space. Until then, locks, mail and writes fail.")
        else:
            yield Finding("disk", "ok", f"{usage.free // 2**20} MiB are free for {folder}")


def network_disks(databases: list[str]) -> Iterator[Finding]:
    for path in databases:
        if kind := network_disk(path):
            risk = "It is only as safe as that disk's file locks."
            if _has_wal(path):
                risk = "It has a write-ahead log (WAL), so using it from two PCs will damage it."
            detail = f"{path} is on a network disk ({kind}). {risk}"
            yield Finding("network disk", "warning", detail, "Keep BACH_HOME and BACH_DB on a local disk.")


def _has_wal(path: str) -> bool:
    if not os.path.exists(path):
        return False
    with suppress(sqlite3.Error), closing(sqlite3.connect(sqlite_uri(path, "ro"), uri=True)) as connection:
        return connection.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
    return False


def replay(settings: Settings, progress: Progress) -> Iterator[Finding]:
    try:
        replayed = replay_database(settings.database, Filter(), progress)
        yield Finding("replay", "ok", f"{replayed.events} events lead to the stored state")
    except BrokenLog as error:
        yield Finding("replay", "problem", error.cause, REPAIR)


def torch(settings: Settings, has_database: bool) -> Iterator[Finding]:
    """The default store is bach.db, which is read only if it is there and sound."""
    with closing(choose_store(settings, Clock())) as store:
        risk = sync_warning(settings, store.name)
        yield (
            Finding("sync", "warning", *_halves(risk))
            if risk
            else Finding("sync", "ok", "no database is in a synced folder")
        )
        copies = conflict_warnings(settings, store)
        for copy in copies:
            yield Finding(
                "conflict copies", "warning", copy, "Look whether it holds something you need, and delete it."
            )
        if not copies:
            yield Finding("conflict copies", "ok", "none")
        record = store.read() if has_database or store.name != "sqlite" else None
        detail = f"the store is {store.name}"
        if record is None or not record.active or record.age > settings.torch_expiry_seconds:
            yield Finding("torch", "ok", detail)
        elif record.notices_loss:
            yield Finding("torch", "ok", f"{detail}; held by {record.pc}")
        else:
            detail += f"; held by BACH on {record.pc}, which would not notice a take-over."
            yield Finding("torch", "warning", detail, "Start the daemon with --standby, or stop BACH's bridge first.")


def project_sync(project: str) -> Iterator[Finding]:
    if service := sync_service(os.path.join(project, "any")):
        detail = f"This folder is synced by {service}, so a lock reaches other PCs late."
        yield Finding("sync", "warning", detail, "Let the agents of only one PC work in it at a time.")


def leftovers(workspace: Workspace, request: Request, project: str) -> tuple[list[LockFile], list[str]]:
    """Lock files that are over, and staged files that no write can still need."""
    drivers = Drivers(workspace, request)
    inspector = drivers.inspector
    locks = [
        lock for lock in drivers.lock_files.locks_on(Target(project, True)) if lock.proven and inspector.is_over(lock)
    ]
    standing = {claim.token for claim in drivers.claim_store.claims(State.LOCKED) if not inspector.has_ended(claim)}
    staged = []
    for folder, _, names in os.walk(project):
        for path in (
            os.path.join(folder, name) for name in names if name.endswith(".tmp") and TOKEN.fullmatch(name[1:-4])
        ):
            if os.path.lexists(path) and time.time() - os.lstat(path).st_mtime > workspace.settings.lock_stale_seconds:
                staged.append(path)
    return [lock for lock in locks if lock.token not in standing], staged


def stale_files(workspace: Workspace, request: Request, project: str) -> Iterator[Finding]:
    locks, staged = leftovers(workspace, request, project)
    names = [request.shown(path) for path in (*(lock.file for lock in locks), *staged)]
    if not names:
        yield Finding("stale files", "ok", "none")
        return
    more = f" and {len(names) - NAMES_SHOWN} more" * (len(names) > NAMES_SHOWN)
    detail = f"Left by agents that died: {', '.join(names[:NAMES_SHOWN])}{more}."
    yield Finding("stale files", "warning", detail, "They hold nobody up. bach doctor --fix removes them.")


def connectors(engine: Engine) -> Iterator[Finding]:
    found, _ = statuses(engine)
    for each in found:
        if each.state in ("failing", "refused", "silent"):
            detail = f"{each.name} is {each.state}. {each.trouble or ''}".strip()
            yield Finding("connectors", "problem", detail, f"Check it with: bach connector test {each.name}")
        else:
            yield Finding("connectors", "ok", f"{each.name} is {each.state}")
        if each.dead:
            detail = f"{each.dead} messages to {each.name} could not be sent."
            yield Finding("connectors", "warning", detail, "See bach connector list, then: bach connector retry")
    if not found:
        yield Finding("connectors", "ok", "none is set up")
    try:
        for options in read_bridge_config(engine.settings).connectors:
            if options.advice:
                yield Finding("connectors", "warning", *_halves(options.advice))
        if trouble := responder_trouble(engine):
            yield Finding("responder", "problem", *_halves(trouble))
    except BachError as error:
        yield Finding("connectors", "problem", f"A daemon started from here would fail. {error.cause}", error.remedy)


def _halves(words: str) -> tuple[str, str]:
    """The last sentence of a warning is its remedy."""
    cause, _, remedy = words.rpartition(". ")
    return f"{cause}.", remedy
