"""The PATH on which the responder's program is looked for, and with which it runs.

A daemon that starts at log-in has not read the shell's profile. So its own PATH is followed by the one that
`bach tray autostart on` saved, and then by the folders where agent clients and Node.js are usually installed.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from runtime.config.settings import Settings, make_private_folder
from runtime.system.atomic_files import put
from runtime.system.errors import explaining

_SAVED = "autostart-path"
_USUAL_FOLDERS = (
    "~/.local/bin",
    "~/bin",
    "~/.npm-global/bin",
    "~/.volta/bin",
    "~/.bun/bin",
    "~/AppData/Roaming/npm",
    "/opt/homebrew/bin",
    "/usr/local/bin",
)
_NVM_FOLDERS = ("~/.nvm", "~/.config/nvm")


def search_path(settings: Settings) -> str:
    """The responder's PATH. Each call reads the disk, so that a program which was installed meanwhile is found."""
    folders = os.get_exec_path()
    with suppress(OSError):
        folders += os.fsdecode(Path(settings.data(_SAVED)).read_bytes()).split(os.pathsep)
    usual = [os.path.normpath(os.path.expanduser(folder)) for folder in _USUAL_FOLDERS]
    folders += [folder for folder in usual if os.path.isdir(folder)]
    folders += _nvm_folders()
    return os.pathsep.join(dict.fromkeys(filter(None, folders)))


def path_to_carry() -> str:
    """This process's PATH, without folders that depend on the current one or cannot be written on one line."""
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder) and folder.isprintable()]
    return os.pathsep.join(dict.fromkeys(folders))


def save_path(settings: Settings) -> None:
    """Leaves this PATH for a daemon that runs already, and for one whose entry cannot hold it, as on Windows."""
    file = settings.data(_SAVED)
    with explaining(f"write {file}"):
        make_private_folder(os.path.dirname(file))
        put(file, os.fsencode(path_to_carry()))


def _nvm_folders() -> list[str]:
    """The programs of each Node.js that nvm has installed, the newest first."""
    found = [folder for nvm in _NVM_FOLDERS for folder in Path(os.path.expanduser(nvm)).glob("versions/node/*/bin")]
    found.sort(key=lambda folder: [int(number) for number in re.findall(r"\d+", folder.parent.name)], reverse=True)
    return [str(folder) for folder in found]
