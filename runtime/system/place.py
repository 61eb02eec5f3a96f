"""Where somebody works: the project, its checkout and the branch.

Every hook asks this, so it is read from git's files, which takes a hundredth of the time that running git would.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from runtime.system.git import checkout_at
from runtime.system.paths import Target, home_folder, is_inside, path_key

_LINE_LIMIT = 4096
_BRANCH = "ref: refs/heads/"
_IN_A_REFTABLE = f"{_BRANCH}.invalid"
_COLLECTIONS = ("Desktop", "Documents", "Downloads")
_TEMP_FOLDERS = ("/tmp", "/private/tmp", "/var/tmp")


class Place(NamedTuple):
    """A checkout of a repository, or else a plain folder, which is then its own project and checkout."""

    project: str
    """The repository's main checkout, which its worktrees share. If it has none, its git folder."""
    is_repository: bool
    checkout: str
    branch: str | None = None
    """The start of the commit's id if HEAD is detached. None if git's files do not say."""

    def shares_project_with(self, other: "Place") -> bool:
        """Plain folders have no top to go by, so one counts as the project of those below it."""
        own, others = Target(self.project, True), Target(other.project, True)
        if self.is_repository or other.is_repository:
            return own.key == others.key
        return own.overlaps(others)


def project_checkout_at(folder: str) -> str | None:
    """The checkout that a folder lies in. A home folder that is one, as for dotfiles, is no project of all below it."""
    checkout = checkout_at(folder)
    return None if checkout is None or checkout == home_folder() else checkout


def place_of(folder: str) -> Place:
    folder = os.path.realpath(folder)
    if (checkout := project_checkout_at(folder)) is None:
        return Place(folder, False, folder)
    shared = os.path.realpath(shared_git_folder_of(checkout))
    project = os.path.dirname(shared) if os.path.basename(shared) == ".git" else shared
    return Place(project, True, checkout, _branch(_first_line(os.path.join(git_folder_of(checkout), "HEAD"))))


def temp_folders(environment: Mapping[str, str]) -> list[str]:
    """The usual ones, and any that a caller's environment names."""
    named = [environment.get(variable) for variable in ("TMPDIR", "TEMP")]
    return [*_TEMP_FOLDERS, *(os.path.realpath(folder) for folder in named if folder)]


def is_no_project(place: Place) -> bool:
    """Whether it is a plain folder that holds many unrelated things: the home, a folder above it, or the like."""
    if place.is_repository:
        return False
    folder, home = place.checkout, home_folder()
    if os.path.dirname(folder) == folder or is_inside(home, folder):
        return True
    collections = [os.path.join(home, name) for name in _COLLECTIONS] + list(_TEMP_FOLDERS)
    return path_key(folder) in map(path_key, collections)


def git_folder_of(checkout: str) -> str:
    """Where git keeps the checkout's HEAD and index. A worktree's `.git` is a file that names it."""
    git_folder = os.path.join(checkout, ".git")
    if link := _first_line(git_folder):
        return os.path.join(checkout, link.removeprefix("gitdir: "))
    return git_folder


def shared_git_folder_of(checkout: str) -> str:
    """Where git keeps what all worktrees of the checkout's repository share."""
    git_folder = git_folder_of(checkout)
    if shared := _first_line(os.path.join(git_folder, "commondir")):
        return os.path.join(git_folder, shared)
    return git_folder


def checkouts_of(place: Place) -> list[str]:
    """The main checkout of its repository, and the worktrees that are still there."""
    checkouts = [place.project]
    with suppress(OSError), os.scandir(os.path.join(shared_git_folder_of(place.checkout), "worktrees")) as entries:
        for entry in entries:
            link = _first_line(os.path.join(entry.path, "gitdir"))
            checkouts.append(os.path.dirname(os.path.realpath(os.path.join(entry.path, link))))
    return [folder for folder in checkouts if os.path.exists(os.path.join(folder, ".git"))]


def place_after_move(known: Place, folder: str) -> Place:
    """The place of an agent that now works in `folder`. A `cd` into another project does not take it out of its own."""
    for candidate in (folder, known.checkout):
        if (found := place_of(candidate)).project == known.project:
            return found
    return known


def _branch(head: str) -> str | None:
    if head.startswith(_BRANCH):
        return None if head == _IN_A_REFTABLE else head.removeprefix(_BRANCH)
    return head[:8] or None


def _first_line(path: str) -> str:
    """Empty unless the path is a regular file that can be read."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return os.fsdecode(file.readline(_LINE_LIMIT)).strip().replace("\0", "")
    return ""
