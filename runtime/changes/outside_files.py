"""Chooses what a scan keeps outside every checkout: the files that a command names there, such as `~/.bashrc`.

Their neighbours are never read, since those may be anything, from keys to films. Only a folder that is about to be
removed or moved is kept whole.
"""

import os
from collections.abc import Iterable

from runtime.changes.plain_files import FolderContents, contents_of, is_generated
from runtime.changes.scan_choice import FILES_LIMIT, NO_PROJECT, LeftOut
from runtime.system.paths import home_folder, is_inside, lineage, path_key
from runtime.system.place import Place, is_no_project, project_checkout_at, temp_folders

_DEVICE_FOLDERS = ("/dev", "/proc", "/sys")


class OutsideFiles:
    """The paths among those `named` by commands that are neither in the `checkout` nor in any repository."""

    def __init__(self, named: Iterable[str], checkout: str) -> None:
        self._checkout = checkout
        self.named = {path: None for path in named if not is_inside(path, checkout) and _is_worth_keeping(path)}

    def __contains__(self, path: str) -> bool:
        """Whether it is one of them, or lies below one."""
        if not self.named or is_inside(path, self._checkout):
            return False
        return not self.named.keys().isdisjoint(lineage(path))

    def in_folders(self, about_to_remove: Iterable[str], but: str) -> tuple[FolderContents, list[LeftOut]]:
        """What the folders among these paths hold, and the folders that are not looked into."""
        found, refused = FolderContents([], []), []
        for folder in about_to_remove:
            is_folder = os.path.isdir(folder) and not os.path.islink(folder)
            if folder not in self.named or not is_folder or is_generated(folder):
                continue
            if is_no_project(Place(folder, False, folder)):
                refused.append(folder)
                continue
            contents = contents_of(folder, FILES_LIMIT, but)
            found.files.extend(path for path in contents.files if path in self)
            found.repositories.extend(contents.repositories)
        return found, [LeftOut(NO_PROJECT, refused)] if refused else []


def _is_worth_keeping(path: str) -> bool:
    """A repository has scans of its own."""
    return not _is_short_lived(path) and project_checkout_at(path) is None


def _is_short_lived(path: str) -> bool:
    """Agents put their logs and throw-away scripts in the temp folder, which may lie in the home or above it."""
    short_lived = set(map(path_key, (*temp_folders(), *_DEVICE_FOLDERS)))
    home = path_key(home_folder())
    for folder in lineage(path_key(path)):
        if folder in short_lived:
            return True
        if folder == home:
            return False
    return False
