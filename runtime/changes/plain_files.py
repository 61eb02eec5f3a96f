"""Lists the files of a folder that git does not manage, and tells bach's own files from anybody's work."""

import os
import re
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from runtime.history.file_state import FileState
from runtime.history.versions import History, sha256
from runtime.locks.lockfile import MARK
from runtime.system.atomic_files import STAGED_NAME

SKIPPED_FOLDERS = (".git", ".hg", ".svn", ".tox", "node_modules", "__pycache__")
_MARKS_OF_GENERATED = ("pyvenv.cfg", "CACHEDIR.TAG")
_OUTPUT_ENDINGS = (".log", ".out", ".tmp", ".pid", ".pyc", ".coverage", ".tsbuildinfo", ".DS_Store")

_PROTOCOL_NAME = re.compile(r".+\.lock\..+|\.dirlock\..+|\..+_presence|\.handshake_.+|" + MARK.pattern, re.DOTALL)
_PROTOCOL_LINE = re.compile(rb"^(agent: |protocol: V3)", re.MULTILINE)


class FolderContents(NamedTuple):
    """What lies below a folder."""

    files: list[str]
    repositories: list[str]


def is_generated(folder: str) -> bool:
    """Whether it holds packages or a cache, which a tool can make again."""
    has_mark = any(os.path.exists(os.path.join(folder, name)) for name in _MARKS_OF_GENERATED)
    return has_mark or os.path.basename(folder) in SKIPPED_FOLDERS


def has_name_of_output(path: str) -> bool:
    """Whether it is named as a log is, or another file that programs leave behind."""
    return path.endswith(_OUTPUT_ENDINGS)


def contents_of(top: str, limit: int, but: str) -> FolderContents:
    """The files nearest the top first, until there are more than `limit`. `but` is a folder to leave out.

    The files of repositories, virtual environments and caches are left out too, as git would ignore them.
    """
    files: list[str] = []
    repositories: list[str] = []
    folders, visited = deque([top]), 0
    while folders and len(files) <= limit and visited <= limit:
        folder, visited = folders.popleft(), visited + 1
        with suppress(OSError), os.scandir(folder) as found:
            entries = list(found)
            if folder != top and any(entry.name == ".git" for entry in entries):
                repositories.append(folder)
                continue
            if folder != top and any(entry.name in _MARKS_OF_GENERATED for entry in entries):
                continue
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    files.append(entry.path)
                elif entry.name not in SKIPPED_FOLDERS and entry.path != but:
                    folders.append(entry.path)
    return FolderContents(files, repositories)


def has_protocol_name(path: str) -> bool:
    """Whether it is named as a lock, presence or handshake file is."""
    return _PROTOCOL_NAME.fullmatch(os.path.basename(path)) is not None


def is_bachs_own(path: str, state: FileState | None, history: History) -> bool:
    """A lock, presence or handshake file, a file that is being written, or a `.bak` that bach has made."""
    name = os.path.basename(path)
    if STAGED_NAME.fullmatch(name):
        return True
    if state is None:
        return False
    if has_protocol_name(path):
        return not state.content or _PROTOCOL_LINE.search(state.content[:4096]) is not None
    return name.endswith(".bak") and history.wrote_bak(path.removesuffix(".bak"), sha256(state.content))
