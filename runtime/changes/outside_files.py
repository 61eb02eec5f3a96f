"""Chooses what a scan looks at outside every project: the files that a command names there, such as `~/.bashrc`.

Their neighbours are never read, since those may be anything, from keys to films. A folder is looked into only if it is
about to be removed or moved, or if the command has made it.
"""

import os
from collections.abc import Collection, Mapping
from functools import cached_property

from runtime.changes.plain_files import contents_of, has_name_of_output, is_generated
from runtime.changes.scan_choice import NO_PROJECT, LeftOut
from runtime.changes.scan_memory import ABSENT, SeenFile, Standing
from runtime.system.paths import home_folder, is_inside, lineage, path_key
from runtime.system.place import Place, is_no_project, project_checkout_at, temp_folders

FOLDER_LIMIT = 2000
"""So many files are kept of one folder."""
_DEVICE_FOLDERS = ("/dev", "/proc", "/sys")
_CACHE_NAMES = (".cache", "Caches")


class OutsideFiles:
    """The files outside its own place that one scan is to look at.

    `bach_home` is left out of every folder. `environment` is the caller's, since the hook server's own has another
    temp folder.
    """

    def __init__(self, place: Place, bach_home: str, environment: Mapping[str, str]) -> None:
        self._place = place
        self._bach_home = bach_home
        self._environment = environment
        self.paths: dict[str, str] = {}
        """Each with the path by which a command names it: its own, or that of a folder above it."""
        self.in_new_folders: set[str] = set()
        self.repositories: list[str] = []
        """Those below the folders that are about to be removed."""
        self.left_out: list[LeftOut] = []
        self.no_longer_named: list[str] = []

    def find(self, named: Collection[str], about_to_remove: Collection[str], seen: Mapping[str, SeenFile]) -> None:
        """Fills the attributes. `named` is what the open commands write, and `seen` what earlier scans have noted."""
        seen_outside = {path: each for path, each in seen.items() if each.standing is Standing.OUTSIDE}
        for path in seen_outside:
            if name := next((each for each in lineage(path) if each in named), None):
                self.paths[path] = name
            else:
                self.no_longer_named.append(path)
        for path in filter(self._is_worth_keeping, named):
            if os.path.islink(path) or not os.path.isdir(path):
                self.paths[path] = path
            elif path in about_to_remove:
                self._add_folder(path, is_new=False)
            elif path in seen_outside and seen_outside[path].signature == ABSENT:
                self._add_folder(path, is_new=True)

    def _add_folder(self, folder: str, is_new: bool) -> None:
        if is_no_project(Place(folder, False, folder)):
            self.left_out.append(LeftOut(NO_PROJECT, [folder]))
            return
        files, repositories = contents_of(folder, FOLDER_LIMIT, but=self._bach_home)
        files = [path for path in files if not self._is_in_own_project(path)]
        if len(files) > FOLDER_LIMIT:
            reason = f"only {FOLDER_LIMIT:,} files are kept of a folder outside the project"
            self.left_out.append(LeftOut(reason, files[FOLDER_LIMIT:]))
        self.paths.update(dict.fromkeys(files[:FOLDER_LIMIT], folder))
        if is_new:
            self.in_new_folders.update(files)
        else:
            self.repositories += repositories

    def _is_worth_keeping(self, path: str) -> bool:
        """A repository has scans of its own."""
        if self._is_in_own_project(path) or is_inside(path, self._bach_home):
            return False
        return not self._is_throwaway(path) and project_checkout_at(path) is None

    def _is_in_own_project(self, path: str) -> bool:
        return is_inside(path, self._place.checkout) and not is_no_project(self._place)

    def _is_throwaway(self, path: str) -> bool:
        """A log, a device, or something in a cache or in the temp folder, which may lie in the home or above it."""
        if has_name_of_output(path):
            return True
        for folder in lineage(path):
            key = path_key(folder)
            if key == self._home_key:
                return False
            if key in self._temp_and_device_keys or os.path.basename(folder) in _CACHE_NAMES or is_generated(folder):
                return True
        return False

    @cached_property
    def _home_key(self) -> str:
        return path_key(home_folder())

    @cached_property
    def _temp_and_device_keys(self) -> set[str]:
        return set(map(path_key, (*temp_folders(self._environment), *_DEVICE_FOLDERS)))
