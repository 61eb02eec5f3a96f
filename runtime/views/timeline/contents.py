"""Gathers all that a timeline shows: events, changes, mail, and the endings that no event has recorded."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from runtime.config.settings import Settings
from runtime.eventlog.reader import Filter, reading
from runtime.partners.request import Request
from runtime.system.errors import DatabaseUnavailable
from runtime.views.timeline.changes import CHANGE_LIMIT, FileChange, command_texts, last_version_id, newest_changes
from runtime.views.timeline.diffs import Diff, newest_diffs
from runtime.views.timeline.endings import Ending, logged_endings, unnoticed_endings
from runtime.views.timeline.mail import MAIL_LIMIT, SentMessage, last_message_id, newest_mail
from runtime.views.timeline.places import Workplace, remembered_workplaces, workplaces_in
from runtime.views.timeline.window import (
    LIMIT,
    Progress,
    Window,
    command_named_by,
    instance_key,
    seconds_of,
    window_after,
    window_of_database,
    window_of_exports,
)
from runtime.workspace.workspace import Workspace


class Cursor(NamedTuple):
    """How far a page has got in each of its sources."""

    event: int = 0
    version: int = 0
    message: int = 0
    event_hash: str = ""
    """Tells this log from one that has taken its place."""


@dataclass
class Contents:
    """What one timeline shows, or what a live one has yet to show. The functions below fill it in."""

    window: Window
    pc: str | None
    """The PC whose databases were read. None for exports, which hold nothing but events."""
    endings: list[Ending]
    workplaces: list[Workplace]
    unnoticed: list[Ending] = field(default_factory=list)
    """Unlike `endings`, these hold only until the next look."""
    changes: list[FileChange] = field(default_factory=list)
    mail: list[SentMessage] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)
    """A sentence on each thing that it lacks."""
    has_texts: bool = False
    """Whether the page may hold command lines, diffs and the bodies of mail."""
    commands: dict[str, str] = field(default_factory=dict)
    diffs: dict[int, Diff] = field(default_factory=dict)
    cursor: Cursor = field(default_factory=Cursor)
    is_continuation: bool = False
    is_cut: bool = False
    """There were more events, changes or messages than it may hold."""


@contextmanager
def opened_for_reading(settings: Settings) -> Iterator[Workspace]:
    """Where bach has logged nothing, the workspace is a blank one, so that no database is made or given tables."""
    with reading(settings.database) as reader:
        has_log = reader.last_id() > 0
    with closing(Workspace.open(settings) if has_log else Workspace.blank(settings)) as workspace:
        yield workspace


def has_history(workspace: Workspace) -> bool:
    return os.path.exists(workspace.history.database.path)


def contents_of_exports(files: Sequence[str], matching: Filter, stale_seconds: float, progress: Progress) -> Contents:
    window = window_of_exports(files, matching, progress)
    endings = logged_endings(window, stale_seconds, can_look=False)
    contents = Contents(window, None, endings, list(workplaces_in(window)), omissions=_omitted_events(window))
    contents.omissions.append("An export holds only events, so changes, diffs, command lines and mail are not shown.")
    return contents


def contents_of_database(
    workspace: Workspace, request: Request, matching: Filter, with_texts: bool, limit: int = LIMIT
) -> Contents:
    """The newest matching events, changes and mail."""
    window = window_of_database(workspace.settings.database, matching, limit)
    contents = _gathered(workspace, window, Cursor(), with_texts, limit)
    contents.omissions[:0] = _omitted_events(window)
    partners = {event.partner for event in (*window.earlier, *window.events)}
    partners |= {change.record.origin.partner for change in contents.changes}
    with _or_omitted(contents, "Bars that are open at the end may be over."):
        contents.workplaces[:0] = remembered_workplaces(workspace.engine.database, partners)
        contents.unnoticed = _within(window, _by_time(workspace, matching).until, unnoticed_endings(workspace, request))
    return contents


def contents_after(workspace: Workspace, request: Request, cursor: Cursor) -> Contents | None:
    """What has happened since a page got to the cursor. None if it must start over."""
    last = workspace.engine.event(cursor.event)
    if (last.hash if last else "") != cursor.event_hash:
        return None
    window = window_after(workspace.settings.database, cursor.event)
    contents = _gathered(workspace, window, cursor, with_texts=True, limit=LIMIT)
    has_shrunk = contents.cursor.version < cursor.version or contents.cursor.message < cursor.message
    if contents.is_cut or has_shrunk:
        return None
    contents.unnoticed = unnoticed_endings(workspace, request)
    contents.is_continuation = True
    return contents


def add_diffs(contents: Contents, workspace: Workspace, progress: Progress) -> None:
    """For a written page. A live one asks for each diff when it is shown."""
    contents.diffs = newest_diffs(workspace.history, contents.changes, progress)
    if len(contents.diffs) < len(contents.changes):
        contents.omissions.append(
            f"There is room for the diffs of only the newest {len(contents.diffs):,} changes. "
            "For older ones, add --path or --until."
        )


def _gathered(workspace: Workspace, window: Window, after: Cursor, with_texts: bool, limit: int) -> Contents:
    settings = workspace.settings
    endings = logged_endings(window, settings.lock_stale_seconds, can_look=True)
    contents = Contents(window, settings.pc_name, endings, list(workplaces_in(window)), has_texts=with_texts)
    contents.is_cut = window.is_cut
    matching = _by_time(workspace, window.matching)
    version, message = after.version, after.message
    with _or_omitted(contents, "Changes are not shown."):
        version = _add_history(contents, workspace, matching, after.version, min(limit, CHANGE_LIMIT))
    with _or_omitted(contents, "Mail is not shown."):
        message = _add_mail(contents, workspace, matching, after.message, min(limit, MAIL_LIMIT))
    contents.cursor = after._replace(version=version, message=message)
    if window.events:
        contents.cursor = contents.cursor._replace(event=window.events[-1].id, event_hash=str(window.events[-1].hash))
    return contents


@contextmanager
def _or_omitted(contents: Contents, omission: str) -> Iterator[None]:
    """A page is wanted most when something is broken, so what cannot be read is left out, and the page says so."""
    try:
        yield
    except DatabaseUnavailable as error:
        contents.omissions.append(f"{omission} {error.cause}")


def _add_history(contents: Contents, workspace: Workspace, matching: Filter, after: int, limit: int) -> int:
    """Returns the id of the last version that was looked at."""
    if not has_history(workspace):
        return 0
    through = last_version_id(workspace.history)
    if matching.machine is None:
        changes = newest_changes(workspace.history, matching, after, through, limit + 1)
        contents.changes = changes[-limit:]
        if len(changes) > limit:
            contents.is_cut = True
            contents.omissions.append(f"Only the newest {limit:,} changes are shown.")
    if contents.has_texts:
        window = contents.window
        names = {command_named_by(event) for event in (*window.earlier, *window.events)}
        names |= {change.record.origin.command for change in contents.changes}
        contents.commands = command_texts(workspace.history, {name for name in names if name})
    return through


def _add_mail(contents: Contents, workspace: Workspace, matching: Filter, after: int, limit: int) -> int:
    """Returns the id of the last message that was looked at."""
    database = workspace.engine.database
    through = last_message_id(database)
    if matching.machine is None and matching.path is None:
        mail = newest_mail(database, matching, after, through, limit + 1)
        contents.mail = mail[-limit:]
        if len(mail) > limit:
            contents.is_cut = True
            contents.omissions.append(f"Only the newest {limit:,} messages are shown.")
    return through


def _within(window: Window, until: float | None, endings: list[Ending]) -> list[Ending]:
    """Those that follow their instance's last event in the window, and not after its end. A pruned event has id 0."""
    last_ids = {instance_key(event, is_merged=False): event.id for event in (*window.earlier, *window.events)}
    following = [each for each in endings if last_ids.get(each.instance) in (each.after, 0)]
    return [each for each in following if until is None or (each.at is not None and each.at <= until)]


def _by_time(workspace: Workspace, matching: Filter) -> Filter:
    """Changes and mail have no event's id, so for them a filter that ends at an event ends at its time."""
    if matching.until_id is None:
        return matching
    with reading(workspace.settings.database) as reader:
        if matching.until_id > reader.last_id():
            return matching
        last = next(reader.newest_first(Filter(until_id=matching.until_id)), None)
    return replace(matching, until=(seconds_of(last.at) or 0) if last else 0)


def _omitted_events(window: Window) -> list[str]:
    if window.is_cut:
        return [
            f"Only the newest {len(window.events):,} events are shown; older ones were left out. "
            f"To see them, add --until {window.events[0].at if window.is_merged else window.events[0].id}."
        ]
    if window.is_pruned:
        return ["Older events have been pruned from this log."]
    return []
