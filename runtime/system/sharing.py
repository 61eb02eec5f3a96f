"""Sharing a file with other processes on Windows."""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

READER_SECONDS = 2.0

_Result = TypeVar("_Result")


def retry_while_shared(operation: Callable[[], _Result]) -> _Result:
    """Windows refuses to replace or delete a file that is open elsewhere, and to open one that is being replaced."""
    deadline = time.monotonic() + READER_SECONDS
    while True:
        try:
            return operation()
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
            time.sleep(0.002)
