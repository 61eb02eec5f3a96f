"""Resolves the paths that callers give, so that every spelling of one path is one target."""

import errno
import os
import sys
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from runtime.system.errors import BachError, UnresolvablePath, explaining

StrPath = str | os.PathLike[str]
NO_SUCH_PLACE = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)


def path_key(path: str) -> str:
    """Equal for names that the platform's usual file system takes for the same."""
    if sys.platform == "darwin":
        return unicodedata.normalize("NFC", path).casefold()
    return os.path.normcase(path)


def _is_within(key: str, outer: str) -> bool:
    return key == outer or key.startswith(outer if outer.endswith(os.sep) else outer + os.sep)


def is_inside(path: str, folder: str) -> bool:
    """Whether the path is the folder, or lies below it."""
    return _is_within(path_key(path), path_key(folder))


@lru_cache(maxsize=4096)
def lineage(path: str) -> tuple[str, ...]:
    """The path, and every folder above it."""
    paths = [path]
    while (parent := os.path.dirname(paths[-1])) != paths[-1]:
        paths.append(parent)
    return tuple(paths)


class Target(NamedTuple):
    """A file or folder by its real path. It need not exist."""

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
        return _is_within(other.key, self.key)

    def overlaps(self, other: "Target") -> bool:
        return self.covers(other) or other.covers(self)


class TargetSet:
    """Many targets, of which it is told in a few steps whether any overlaps another."""

    def __init__(self, targets: Iterable[Target]) -> None:
        self._keys = {target.key for target in targets}
        self._keys_and_folders_above = {folder for key in self._keys for folder in lineage(key)}

    def covers(self, other: Target) -> bool:
        return not self._keys.isdisjoint(lineage(other.key))

    def overlaps(self, other: Target) -> bool:
        return other.key in self._keys_and_folders_above or self.covers(other)


def real_path(spelling: str, folder: str = "") -> str:
    """The absolute path without any link in it, where a relative one starts in `folder`. The file need not exist.

    `os.path.realpath` gives up silently at a link that loops, or that it cannot read, and returns the rest
    unresolved. Opening that would follow links which no check has seen, so such a path is refused.
    """
    joined = os.path.join(folder, spelling)
    with explaining(f"find {spelling}"):
        path = os.path.realpath(joined)
    try:
        exists = _exists(joined)
        _exists(path)
        if not exists and any(map(os.path.islink, lineage(path))):
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
    except OSError as error:
        raise UnresolvablePath(
            f"Cannot tell where {spelling} leads: {error.strerror}.",
            "Check the links, permissions and length of the path, or name the file directly.",
        ) from error
    return path


def _exists(path: str) -> bool:
    """Unlike `os.path.exists`, raises if that cannot be told."""
    try:
        os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def resolve(given: StrPath, folder: str) -> Target:
    """What a caller that works in `folder` means by this path."""
    spelling = os.fspath(given)
    if not spelling or "\0" in spelling:
        raise UnresolvablePath(f'"{spelling}" is not a path.', "Name a file or a folder.")
    path = real_path(spelling, folder)
    try:
        path.encode()
    except UnicodeEncodeError:
        raise BachError(f"The name of {path} is not valid UTF-8.", "Rename it.") from None
    meant_as_folder = spelling.endswith(("/", os.sep)) and not os.path.exists(path)
    return Target(path, meant_as_folder or os.path.isdir(path))


def is_below_link(path: str) -> bool:
    """Whether a link has taken the place of a folder above this path, which once had none."""
    folder = os.path.dirname(path)
    return path_key(os.path.realpath(folder)) != path_key(folder)


def resolve_unfollowed(given: StrPath, folder: str) -> Target:
    """As `resolve`, but a link that is the path's last part means itself."""
    joined = os.path.join(folder, given)
    if os.path.islink(joined):
        return Target(os.path.join(real_path(os.path.dirname(joined)), os.path.basename(joined)), False)
    return resolve(given, folder)


def resolve_folder(given: StrPath, folder: str) -> str:
    target = resolve(given, folder)
    if not os.path.isdir(target.path):
        raise BachError(
            f"{os.fspath(given)} is not a folder.", "The first argument is the project's folder; write . for this one."
        )
    return target.path


def resolve_file(given: StrPath, folder: str) -> Target:
    target = resolve(given, folder)
    if target.is_folder or (os.path.lexists(target.path) and not os.path.isfile(target.path)):
        raise BachError(f"{os.fspath(given)} is not a regular file.", "Name a file.")
    return target


def shown(path: str, folder: str) -> str:
    """A path as a caller that works in `folder` would type it: relative, if it is below that."""
    if folder and is_inside(path, folder):
        return os.path.relpath(path, folder)
    return path


def home_folder() -> str:
    """The user's, by its real path."""
    return os.path.realpath(os.path.expanduser("~"))


def current_folder() -> str:
    """For entry points: the folder of this process, or "" if that has been removed."""
    try:
        return os.getcwd()
    except OSError:
        return ""
