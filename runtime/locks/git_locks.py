"""The folder of lock files inside a checkout's git folder, where no file watcher and no `git clean` comes.

Every look of bach reads it, besides the lock files beside the sources. Its files name their targets relative to the
checkout, which a container may have mounted at another path.
"""

import os
import stat
import sys
import unicodedata
import zlib
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from runtime.system import atomic_files
from runtime.system.git import checkout_at
from runtime.system.place import git_folder_of

_FOLDER_NAME = "bach-locks"


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


class GitLocks(NamedTuple):
    """That folder for one checkout. Each worktree and submodule has its own. It need not exist yet."""

    checkout: str
    folder: str

    def relative(self, path: str) -> str:
        """With forward slashes, and empty for the checkout itself."""
        return path[len(self.checkout) :].lstrip(os.sep).replace(os.sep, "/")

    def absolute(self, relative: str) -> str | None:
        """None unless it lies in the checkout."""
        path = os.path.normpath(os.path.join(self.checkout, *relative.split("/")))
        is_inside = path == self.checkout or path.startswith(os.path.join(self.checkout, ""))
        return path if is_inside and "\0" not in path else None

    def prefix(self, path: str) -> str:
        """How the names of a path's lock files begin, on every platform. Other paths may share it."""
        return checksum(unicodedata.normalize("NFC", self.relative(path)).casefold())

    def file(self, path: str, token: str) -> str:
        """The name is short whatever the path, and no other claim ever has it."""
        return f"{_stem(self, path)}-{token}"

    def make_folder(self) -> None:
        """With the git folder's owner and mode, so that whoever shares the repository can break a dead lock."""
        with suppress(FileExistsError):
            os.mkdir(self.folder)
            if sys.platform != "win32":
                like = os.stat(os.path.dirname(self.folder))
                atomic_files.copy_owner(like, self.folder)
                with suppress(PermissionError):  # some file systems have no modes
                    os.chmod(self.folder, stat.S_IMODE(like.st_mode))


@lru_cache(maxsize=4096)
def _stem(git_locks: GitLocks, path: str) -> str:
    """A lock asks for its file's name many times."""
    return os.path.join(git_locks.folder, f"{git_locks.prefix(path)}-{checksum(git_locks.relative(path))}")


def git_locks_in(folder: str) -> GitLocks | None:
    """None unless the folder is the top of a checkout."""
    if not os.access(f"{folder.rstrip(os.sep)}{os.sep}.git", os.F_OK):
        return None
    return GitLocks(folder, os.path.normpath(os.path.join(git_folder_of(folder), _FOLDER_NAME)))


def git_locks_for(folder: str) -> GitLocks | None:
    """Where the locks on a folder and its files are kept. None without a git folder that all its users can read.

    A home folder that is a checkout, as for dotfiles, is not the git folder of all below it.
    """
    checkout = checkout_at(folder)
    if checkout is None or (found := git_locks_in(checkout)) is None:
        return None
    git_folder = os.path.dirname(found.folder)
    try:
        os.stat(os.path.join(git_folder, "HEAD"))
        is_shared_alike = _all_writers_can_read(os.stat(checkout).st_mode, os.stat(git_folder).st_mode)
    except OSError:
        return None
    return found if is_shared_alike and not _is_home(checkout) else None


def _all_writers_can_read(checkout_mode: int, git_folder_mode: int) -> bool:
    rights = ((stat.S_IWGRP, stat.S_IRGRP), (stat.S_IWOTH, stat.S_IROTH))
    return all(git_folder_mode & may_read for may_write, may_read in rights if checkout_mode & may_write)


def _is_home(folder: str) -> bool:
    try:
        return os.path.samefile(folder, os.path.expanduser("~"))
    except OSError:
        return False
