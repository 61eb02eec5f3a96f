"""Files appear whole or not at all: they are written under a token's name and then renamed."""

import os
import re
import stat
import sys
from collections.abc import Callable
from contextlib import suppress

from runtime.system.sharing import retry_while_shared

TOKEN = re.compile("bach[0-9a-f]{12}")
TOKEN_GLOB = "bach" + "[0-9a-f]" * 12
STAGED_NAME = re.compile(rf"\.({TOKEN.pattern})\.tmp")
"""Its group is the token."""


def new_token() -> str:
    return f"bach{os.urandom(6).hex()}"


def staged_path(folder: str, token: str) -> str:
    return os.path.join(folder, f".{token}.tmp")


def stage(staged: str, content: bytes, like: str | int | None = None, durable: bool = False) -> None:
    """Writes a file that must not exist yet.

    `like` is a mode, or a file that lends its owner and permissions. The copy is never more readable.
    """
    mode = 0o666 if like is None else 0o600
    with open(staged, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
        file.write(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())
    if isinstance(like, int):
        with suppress(PermissionError):  # some file systems have no modes
            os.chmod(staged, like)
    elif like and sys.platform != "win32":
        _copy_permissions(like, staged)


if sys.platform != "win32":

    def copy_owner(original: os.stat_result, copy: str) -> None:
        """Owner and group, or the group alone, as far as this user may give them."""
        try:
            os.chown(copy, original.st_uid, original.st_gid)
        except PermissionError:
            with suppress(PermissionError):
                os.chown(copy, -1, original.st_gid)

    def _copy_permissions(original: str, copy: str) -> None:
        status = os.stat(original)
        mode = stat.S_IMODE(status.st_mode)
        copy_owner(status, copy)
        if sys.platform == "linux":
            with suppress(OSError):  # access control lists are among the attributes
                for name in os.listxattr(original):
                    os.setxattr(copy, name, os.getxattr(original, name))
        if os.stat(copy).st_gid != status.st_gid:  # another group gets no more than anyone gets
            anyones_as_groups = (mode & stat.S_IRWXO) << 3
            mode &= ~stat.S_IRWXG | anyones_as_groups
        with suppress(PermissionError):  # some file systems have no modes
            os.chmod(copy, mode)


def remove(path: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        retry_while_shared(lambda: os.unlink(path))


def put(
    path: str,
    content: bytes,
    token: str | None = None,
    like: str | int | None = None,
    durable: bool = False,
    confirm: Callable[[], None] = lambda: None,
) -> None:
    """Replaces the file. `confirm` runs last before the rename, and stops it by raising."""
    staged = staged_path(os.path.dirname(path), token or new_token())
    try:
        stage(staged, content, like, durable)
        confirm()
        retry_while_shared(lambda: os.replace(staged, path))
    except BaseException as error:
        with suppress(OSError):
            os.unlink(staged)
        if isinstance(error, FileNotFoundError):
            confirm()  # whoever breaks a lock deletes its staged file; if so, say that instead
        raise
