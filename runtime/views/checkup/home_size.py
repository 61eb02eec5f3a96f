"""Checks how much room bach's home takes, and whether pruning by age works."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from runtime.config.settings import Settings
from runtime.eventlog.database import Database
from runtime.eventlog.sizes import MEGABYTE, megabytes, size_on_disk, space_in
from runtime.views.checkup.finding import Check, Finding, ok, warning
from runtime.workspace.workspace import Workspace

LARGE_BYTES = 500 * MEGABYTE
"""For bach.db, and for all other files together. history.db keeps to a limit of its own."""


def home_size(workspace: Workspace) -> Iterator[Finding]:
    settings = workspace.settings
    log, history = size_on_disk(settings.database), size_on_disk(workspace.history.database.path)
    others = _other_sizes(settings, (settings.database, workspace.history.database.path))
    rest = sum(others.values())
    parts = f"bach.db takes {megabytes(log)}, history.db {megabytes(history)}, and the rest {megabytes(rest)}"
    if log > LARGE_BYTES:
        yield _large_database(workspace.engine.database, parts, settings)
    if rest > LARGE_BYTES:
        largest = max(others, key=lambda path: others[path])
        detail = f"The home is large: {parts}. Of that, {largest} takes {megabytes(others[largest])}."
        yield warning(Check.HOME_SIZE, detail, "Delete what you no longer need of it, such as a repair's old copy.")
    if max(log, rest) <= LARGE_BYTES:
        yield ok(Check.HOME_SIZE, parts)
    if settings.prune_after_days:
        yield from _pruning_by_age(settings)


def _other_sizes(settings: Settings, databases: tuple[str, ...]) -> dict[str, int]:
    """The size of each file and folder in the data folder, but for the databases."""
    own = {f"{path}{ending}" for path in databases for ending in ("", "-wal")}
    sizes = {}
    for entry in Path(settings.data()).glob("*"):
        if str(entry) not in own:
            sizes[str(entry)] = sum(map(_size_of, (entry, *entry.rglob("*"))))
    return sizes


def _size_of(path: Path) -> int:
    with suppress(OSError):
        return os.lstat(path).st_size
    return 0


def _large_database(database: Database, parts: str, settings: Settings) -> Finding:
    ((events,),) = database.rows("SELECT ifnull(max(id) - min(id) + 1, 0) FROM machine_events")
    ((mail,),) = database.rows("SELECT total(length(CAST(body AS BLOB))) FROM messages")
    used, free = space_in(database)
    detail = f"The home is large: {parts}. "
    detail += f"bach.db holds {events:,} events, {megabytes(mail)} of mail and {megabytes(free)} of free space."
    remedy = "Run: bach log prune --until 30d"
    if mail > used / 2:
        remedy = "Delete old mail with bach msg delete, and then run: bach log prune --until 30d"
    elif settings.prune_after_days:
        remedy = f"Lower prune_after_days in {settings.config}, or run: bach log prune --until 7d"
    return warning(Check.HOME_SIZE, detail, remedy)


def _pruning_by_age(settings: Settings) -> Iterator[Finding]:
    by_hand = f"bach log prune --until {settings.prune_after_days:g}d"
    failure = ""
    with suppress(OSError):
        failure = Path(settings.pruning_report).read_text("utf-8", errors="replace")
    if not settings.hook_server:
        detail = "prune_after_days has no effect, since the hook server does the pruning and is switched off."
        yield warning(Check.HOME_SIZE, detail, f"Switch it on, or run this now and then: {by_hand}")
    elif failure:
        detail = f"The last pruning by age failed, and is tried again a day later. {failure}"
        yield warning(Check.HOME_SIZE, detail, f"To try it now, run: {by_hand}")
