"""Loads all the code that hooks use, and notices when its files change."""

import os
import sys

# A hook imports these only when it needs them. A server that did so after an upgrade would mix two releases.
import runtime.changes.looking
import runtime.guard.advice
import runtime.partners.alerts
import runtime.partners.chat_mail
import runtime.partners.parcels
import runtime.partners.permissions
import runtime.partners.remote_mail
import runtime.service.runs
import runtime.shell.powershell
import runtime.shell.reading
import runtime.workspace.damage_reports
import runtime.workspace.guarding
import runtime.workspace.remote_delays
import runtime.workspace.undo_drivers  # noqa: F401
from statemachines.catalog import MACHINES

_OWN = ("runtime", "statemachines")


class LoadedCode:
    """The files of Python and of bach that this process runs."""

    def __init__(self) -> None:
        for machine in MACHINES.values():
            machine.load()
        own = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] in _OWN]
        files = [sys.executable, *(module.__file__ for module in own if module.__file__)]
        self._files = {file: _changed_at(file) for file in files}
        self._folders = {folder: _changed_at(folder) for folder in map(os.path.dirname, files)}

    def changed_files(self) -> int:
        """How many have been changed, replaced or removed."""
        return sum(_changed_at(file) != time for file, time in self._files.items())

    def replaced_files(self) -> int:
        """The same in an eighth of the time, but only once a folder has changed, as it does under pip, uv and git."""
        folders = {folder: _changed_at(folder) for folder in self._folders}
        if folders == self._folders:
            return 0
        if not (count := self.changed_files()):
            self._folders = folders
        return count


def _changed_at(file: str) -> float:
    try:
        return os.stat(file).st_mtime
    except OSError:
        return 0.0
