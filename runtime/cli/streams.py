"""Makes the process safe to run with standard input, output or error closed, as after `>&-`."""

import os
import sys


def fill_closed_streams() -> None:
    """Opens the null device in place of each closed stream. Call it before any file is opened.

    A new file gets the lowest free descriptor. A lock file could otherwise become descriptor 1 or 2, and
    receive what a library or a child process prints.
    """
    if sys.stdin is None:
        _open_null_device()  # sys.stdin stays None: missing input must not pass for an empty file's content
    if sys.stdout is None:
        sys.stdout = os.fdopen(_open_null_device(), "w", encoding="utf-8", closefd=False)
    if sys.stderr is None:
        sys.stderr = os.fdopen(_open_null_device(), "w", encoding="utf-8", closefd=False)


def _open_null_device() -> int:
    descriptor = os.open(os.devnull, os.O_RDWR)
    os.set_inheritable(descriptor, True)
    return descriptor
