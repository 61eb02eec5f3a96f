"""Operations that keep an agent's knowledge of files fresh: it hears once of what others have changed in them.

Every hook asks, and mostly nothing has changed. So history is opened only if something has.
"""

from contextlib import suppress
from typing import NamedTuple

from runtime.changes.news import UNKNOWN_AUTHOR, KnownState, news_of
from runtime.changes.news_wording import news_lines
from runtime.partners.request import Request
from runtime.system.errors import BachError
from runtime.system.paths import is_inside, shown
from runtime.system.place import Place
from runtime.workspace import commands
from runtime.workspace.known_files import KnownFile, KnownFiles, signature_of
from runtime.workspace.read_tracker import MISSING
from runtime.workspace.workspace import Workspace


class Occasion(NamedTuple):
    """The hook with which an agent would get its news."""

    paths: list[str]
    """The files of the tool call that has just ended. They come first, and in any case."""
    is_prompt: bool
    follows_own_command: bool
    """A shell command of the agent's that may write has just ended."""


def learn(workspace: Workspace, request: Request, paths: list[str]) -> None:
    """The caller has read or changed these files."""
    KnownFiles(workspace.engine, request).learn(paths)


def forget_old(workspace: Workspace, request: Request) -> None:
    KnownFiles(workspace.engine, request).forget_old()


def take_news(workspace: Workspace, request: Request, place: Place, occasion: Occasion) -> list[str]:
    known_files = KnownFiles(workspace.engine, request)
    due = {
        file.path: file
        for file in [*known_files.among(occasion.paths), *known_files.perhaps_changed(occasion.is_prompt)]
    }
    pairs = [(file, known_files.as_it_is(file.path)) for file in due.values()]
    known_files.store([old._replace(signature=new.signature) for old, new in pairs if old.content == new.content])
    if changed := [(old, new) for old, new in pairs if old.content != new.content]:
        with suppress(BachError):  # while history is out of order, the news waits
            lines, updated = _news(workspace, request, place, changed, occasion)
            known_files.store(updated)
            return lines
    return []


def _news(
    workspace: Workspace, request: Request, place: Place, changed: list[tuple[KnownFile, KnownFile]], occasion: Occasion
) -> tuple[list[str], list[KnownFile]]:
    """The words, and the files as the agent knows them then. One that is only counted is told with its next edit."""
    history = workspace.history
    _record_unrecorded(workspace, request, place, [new for _, new in changed])
    found = [
        news_of(history, KnownState(old.path, _digest(old), old.at), _digest(new), request.partner)
        for old, new in changed
    ]
    news = {file.known.path: file for file in found if file}
    for path in [path for path, file in news.items() if file.authors == [UNKNOWN_AUTHOR]]:
        if occasion.follows_own_command or not is_inside(path, place.checkout):
            del news[path]  # most likely it is the output of the agent's own command
    if not news:
        return [], [new for _, new in changed]
    lines, named = news_lines(history, list(news.values()), lambda path: shown(path, request.folder or place.checkout))
    updated = []
    for old, new in changed:
        if old.path not in news:
            updated.append(new)
        elif old.path in named:
            updated.append(new._replace(is_quiet=not news[old.path].is_by_an_agent))
        else:
            updated.append(old._replace(signature=new.signature or signature_of(new.path, float("inf"))))
    return lines, updated


def _record_unrecorded(workspace: Workspace, request: Request, place: Place, files: list[KnownFile]) -> None:
    """What a person, or a command that still runs, has changed is not in history yet."""
    for file in files:
        newest = workspace.history.newest(file.path)
        is_recorded = newest is not None and newest.sha256 == _digest(file)
        if not is_recorded and is_inside(file.path, place.checkout):
            commands.scan(workspace, request, place)
            return


def _digest(file: KnownFile) -> str | None:
    return None if file.content == MISSING else file.content
