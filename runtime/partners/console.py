"""The Windows counterpart of a terminal session's leader."""

import os
import sys

if sys.platform == "win32":
    import ctypes
    from contextlib import suppress

    import psutil

    from runtime.processes import parent_of

    def console_leader() -> int:
        """The oldest process on this console, which is normally its shell. Without a console, the parent."""
        pids = (ctypes.c_uint32 * 1024)()
        count = ctypes.windll.kernel32.GetConsoleProcessList(pids, len(pids))
        started = []
        for pid in pids[: min(count, len(pids))]:
            with suppress(psutil.Error):
                started.append((psutil.Process(pid).create_time(), pid))
        return int(min(started)[1]) if started else parent_of(os.getpid())
