"""Every spelling of one path is one target."""

import errno
import os
import sys
import unicodedata

from runtime.errors import BachError, explaining
from runtime.frozen import Frozen

StrPath = str | os.PathLike[str]
NO_SUCH_PLACE = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)


def path_key(path: str) -> str:
    """Equal for names that the platform's usual file system takes for the same."""
    if sys.platform == "darwin":
        return unicodedata.normalize("NFC", path).casefold()
    return os.path.normcase(path)


def is_within(key: str, outer: str) -> bool:
    return key.startswith(outer) and (len(key) == len(outer) or os.sep in (key[len(outer)], outer[-1]))


class Target(Frozen):
    path: str
    is_folder: bool

    @property
    def key(self) -> str:
        return path_key(self.path)

    @property
    def lock_folder(self) -> str:
        """Where its lock file stands."""
        return self.path if self.is_folder else os.path.dirname(self.path)

    def covers(self, other: "Target") -> bool:
        return is_within(other.key, self.key)

    def overlaps(self, other: "Target") -> bool:
        return self.covers(other) or other.covers(self)


def resolve(given: StrPath) -> Target:
    spelling = os.fspath(given)
    if not spelling or "\0" in spelling:
        raise BachError(f'"{spelling}" is not a path.', "Name a file or a folder.")
    with explaining(f"find {spelling}"):
        path = os.path.realpath(spelling)
    try:
        path.encode()
    except UnicodeEncodeError:
        raise BachError(f"The name of {path} is not valid UTF-8.", "Rename it.") from None
    meant_as_folder = spelling.endswith(("/", os.sep)) and not os.path.exists(path)
    return Target(path, meant_as_folder or os.path.isdir(path))


def resolve_folder(given: StrPath) -> str:
    target = resolve(given)
    if not os.path.isdir(target.path):
        raise BachError(
            f"{os.fspath(given)} is not a folder.", "The first argument is the project's folder; write . for this one."
        )
    return target.path


def resolve_file(given: StrPath) -> Target:
    target = resolve(given)
    if target.is_folder or (os.path.lexists(target.path) and not os.path.isfile(target.path)):
        raise BachError(f"{os.fspath(given)} is not a regular file.", "Name a file.")
    return target


def shown(path: str) -> str:
    """A path as the caller would type it: relative, if it is below the current folder."""
    try:
        here = os.getcwd()
    except OSError:
        return path
    return os.path.relpath(path, here) if is_within(path_key(path), path_key(here)) else path
