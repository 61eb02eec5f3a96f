"""Finds and removes the presence, handshake and `.bak` files that bach has left in a project.

They are hidden from git, but not from tools that build packages. A file stays if anyone but bach wrote it, if git
tracks it, or if its agent is still at work.
"""

import os
import re
from contextlib import suppress

from runtime.changes.plain_files import contents_of
from runtime.history.file_state import CannotKeep, read_state
from runtime.history.versions import History, sha256
from runtime.locks.document import read_document
from runtime.partners.request import Request
from runtime.system import git, git_exclude
from runtime.system.atomic_files import remove
from runtime.system.errors import BachError, DatabaseUnavailable
from runtime.system.paths import Target
from runtime.system.place import is_no_project, place_of
from runtime.workspace.drivers import Drivers
from runtime.workspace.presence_files import is_active, presence_path
from runtime.workspace.workspace import Workspace
from runtime.workspace.written_by_bach import is_bachs_handshake, is_bachs_presence

FILES_SEARCHED = 500_000
_PRESENCE = re.compile(r"\.(.+)_presence")
_HANDSHAKE = re.compile(r"\.handshake_(.+)")
_BAK = ".bak"


def find_leftovers(workspace: Workspace, request: Request, folder: str) -> list[str]:
    """The files in the folder and below it that `remove_leftovers` would remove. It changes nothing.

    Other repositories and folders of packages are not searched, nor is anything below a folder such as the home.
    """
    judge = _Judge(workspace, request)
    limit = 0 if is_no_project(place_of(folder)) else FILES_SEARCHED
    files = contents_of(folder, limit, but=workspace.settings.home).files
    found = [path for path in files if judge.is_leftover(path)]
    return sorted(_untracked(found))


def remove_leftovers(workspace: Workspace, request: Request, folder: str) -> list[str]:
    """Returns the paths that are gone. The content of each `.bak` among them is in history."""
    judge, removed = _Judge(workspace, request), []
    for path in find_leftovers(workspace, request, folder):
        with suppress(OSError, CannotKeep, DatabaseUnavailable):  # the next search lists it again
            if path.endswith(_BAK) and not _keep_in_history(workspace.history, path):
                continue
            if judge.is_leftover(path):  # the search may have taken long
                git_exclude.unhide(path)
                remove(path)
                removed.append(path)
    git_exclude.tidy(folder)
    return removed


class _Judge:
    """Says of one file at a time whether bach wrote it and nobody needs it any more."""

    def __init__(self, workspace: Workspace, request: Request) -> None:
        self._drivers = Drivers(workspace, request)
        self._history = workspace.history
        self._clock = workspace.clock
        self._presence_seconds = workspace.settings.presence_seconds

    def is_leftover(self, path: str) -> bool:
        with suppress(OSError, CannotKeep, DatabaseUnavailable):  # what cannot be judged stays
            if path.endswith(_BAK):
                return self._is_unused_bak(path)
            folder, name = os.path.split(path)
            if (named := _PRESENCE.fullmatch(name)) and (document := read_document(path)):
                is_bachs = is_bachs_presence(document) and document.text("agent") == named[1]
                return is_bachs and not self._is_at_work(named[1], folder)
            if (named := _HANDSHAKE.fullmatch(name)) and (document := read_document(path)):
                is_bachs = is_bachs_handshake(document) and document.text("from") == named[1]
                is_old = document.age("time", self._clock.now()) >= self._presence_seconds
                return is_bachs and is_old and not self._is_at_work(named[1], folder)
        return False

    def _is_at_work(self, agent: str, folder: str) -> bool:
        """An idle agent's presence is stale, so the database is asked too."""
        drivers = self._drivers
        has_entered = drivers.presences.started(agent, folder) is not None or drivers.handshakes.states(agent, folder)
        if has_entered and drivers.roster.find_online(agent):
            return True
        presence = read_document(presence_path(agent, folder))
        return presence is not None and is_active(presence, self._clock.now(), self._presence_seconds)

    def _is_unused_bak(self, bak: str) -> bool:
        if not os.path.exists(self._history.database.path):
            return False
        original, state = Target(bak.removesuffix(_BAK), False), read_state(bak)
        if state is None or state.is_link or not self._history.wrote_bak(original.path, sha256(state.content)):
            return False
        return all(map(self._drivers.inspector.is_over, self._drivers.lock_files.locks_on(original)))


def _untracked(paths: list[str]) -> list[str]:
    """None of a folder about which git cannot be asked."""
    by_folder: dict[str, list[str]] = {}
    for path in paths:
        by_folder.setdefault(os.path.dirname(path), []).append(path)
    untracked = []
    for files in by_folder.values():
        for start in range(0, len(files), 100):  # a command line is limited
            batch = files[start : start + 100]
            if (listed := git.listed_files(*batch)) is not None:
                untracked += [path for path in batch if listed.get(path) is not git.Listing.TRACKED]
    return untracked


def _keep_in_history(history: History, bak: str) -> bool:
    """Its version may have expired since it was written. False if history has no room for it."""
    original, state = bak.removesuffix(_BAK), read_state(bak)
    if state is None:
        return False
    if not _has_content(history, original, state.content):
        history.pin(original, state.content, state.mode or 0o600)
    return _has_content(history, original, state.content)


def _has_content(history: History, path: str, content: bytes) -> bool:
    digest = sha256(content)
    for version in history.versions(path):
        if version.sha256 == digest:
            with suppress(BachError):  # it is damaged
                return history.content(version)[0] == content
    return False
