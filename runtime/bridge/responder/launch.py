"""Finds what the responder needs in order to start. It may come and go while the daemon runs."""

import os
import shutil
from dataclasses import dataclass

from runtime.bridge.config import ResponderOptions
from runtime.bridge.responder.search_path import search_path
from runtime.config.settings import Settings
from runtime.system.errors import BachError
from runtime.system.program import find_program, interpreter_on_path
from runtime.system.text import without_urls

_INSTALL_OR_SAVE_PATH = "Install it, or run `bach tray autostart on` in a terminal that finds it."


@dataclass(frozen=True)
class Launch:
    """The responder's program, by its full path, and the PATH to run it with."""

    program: str
    path: str


def find_launch(settings: Settings, options: ResponderOptions) -> Launch:
    """Finds the program. A `BachError` names what is missing: the folder, the program or its interpreter."""
    if not os.path.isdir(options.cwd):
        raise BachError(f"Its cwd {options.cwd} does not exist.", "Create or mount that folder.")
    name, path = options.command[0], search_path(settings)
    if not shutil.which(name, path=path):
        if " " in name:
            remedy = 'Install it, or if that is several words, write each word apart: ["program", "argument"].'
        elif os.path.dirname(name):
            remedy = "Install it there, and make it executable."
        else:
            remedy = _INSTALL_OR_SAVE_PATH
        raise BachError(f"There is no program {without_urls(name)}.", remedy)
    program = find_program(name, path)
    if interpreter := interpreter_on_path(program):
        folder = os.path.dirname(program)
        if shutil.which(interpreter, path=folder) and folder not in os.get_exec_path():
            path = os.pathsep.join([folder, path])  # under nvm, the node that it was installed for, and no older one
        elif not shutil.which(interpreter, path=path):
            raise BachError(f"There is no program {interpreter}, which {program} needs.", _INSTALL_OR_SAVE_PATH)
    return Launch(program, path)


def trouble_words(error: BachError) -> str:
    """What the log, the status and the chat say when `find_launch` has failed."""
    return f"The responder cannot start. {error.cause} {error.remedy}"
