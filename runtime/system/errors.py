"""Errors that a person or a model can act on: each has a cause and a next step."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from runtime.system.text import printable


class BachError(Exception):
    """A refusal or a failure. Its text is the cause on one line and the remedy on the next."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        self.cause = printable(cause)
        self.remedy = printable(remedy)
        Exception.__init__(self, f"{self.cause}\n{self.remedy}".rstrip())

    def __reduce__(self) -> tuple[type["BachError"], tuple[str, str]]:
        return type(self), (self.cause, self.remedy)


class UsageError(BachError):
    """The command line itself is wrong."""


class LockTimeout(BachError, TimeoutError):
    """The lock did not come free in time."""


class Deadlock(BachError):
    """Waiting would never end, because the holder is waiting for the caller."""


class LockLost(BachError):
    """The caller's lock went stale, was forced or was deleted."""


class ContentChanged(BachError):
    """The file no longer has the hash that the write was made on."""


class UndoRefused(BachError):
    """Later work overlaps a change that was to be taken back, so nothing was."""


class UnresolvablePath(BachError):
    """Nobody can tell which file a path leads to."""


class DatabaseUnavailable(BachError):
    """A database could not be opened, read or written."""

    @property
    def is_forbidden(self) -> bool:
        """Whether permissions or a read-only mount are at the bottom of it."""
        error: BaseException | None = self
        while error := error and error.__cause__:
            if getattr(error, "errno", 0) in (errno.EACCES, errno.EPERM, errno.EROFS):
                return True
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
                return True
        return False


_PERMISSIONS = "Check the permissions of the file and its folder" + (
    ", and close any program that has it open." if sys.platform == "win32" else "."
)
_SPACE = "Free some disk space and try again."
_REMEDIES = {
    errno.EACCES: _PERMISSIONS,
    errno.EPERM: _PERMISSIONS,
    errno.EROFS: "Use a folder that can be written to.",
    errno.ENOSPC: _SPACE,
    errno.EDQUOT: _SPACE,
    errno.EFBIG: "Raise the limit on file sizes, or use another disk.",
    errno.ENAMETOOLONG: "Use a shorter name.",
}


def file_error(action: str, error: OSError) -> BachError:
    remedy = _REMEDIES.get(error.errno or 0, "Check the name and try again.")
    return BachError(f"Cannot {action}: {error.strerror or error}.", remedy)


@contextmanager
def explaining(action: str) -> Iterator[None]:
    """Turns an OSError into "Cannot <action>: <reason>" with a remedy."""
    try:
        yield
    except BachError:
        raise
    except OSError as error:
        raise file_error(action, error) from error
