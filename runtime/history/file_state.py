"""What a path holds, as far as history keeps it: a file's content and permissions, or a link's target."""

import os
import stat
from typing import NamedTuple

from runtime.system.paths import NO_SUCH_PLACE
from runtime.system.text import mebibytes

FILE_LIMIT = 32 * 2**20
LINK_MODE = stat.S_IFLNK


class FileState(NamedTuple):
    """A file or a symbolic link. Where a path holds neither, its state is None."""

    content: bytes
    """Of a link, its target."""
    mode: int | None
    """The permission bits, or `LINK_MODE`. None if they are not known."""

    @property
    def is_link(self) -> bool:
        return self.mode == LINK_MODE


class CannotKeep(Exception):
    """Its text goes on from the file's name: "is not a regular file"."""


def read_state(path: str) -> FileState | None:
    """A link is not followed. A folder counts as no file."""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return FileState(os.fsencode(os.readlink(path)), LINK_MODE)
        if stat.S_ISDIR(status.st_mode):
            return None
        if not stat.S_ISREG(status.st_mode):
            raise CannotKeep("is not a regular file")
        if status.st_size > FILE_LIMIT:
            raise CannotKeep(f"is larger than {mebibytes(FILE_LIMIT)}, the limit for history")
        with open(path, "rb") as file:
            return FileState(file.read(), stat.S_IMODE(status.st_mode))
    except OSError as error:
        if error.errno in NO_SUCH_PLACE:
            return None
        raise CannotKeep(f"cannot be read ({error.strerror})") from error
