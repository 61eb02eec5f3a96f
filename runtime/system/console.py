"""The Windows counterpart of a terminal session's leader."""

import os
import sys

if sys.platform == "win32":
    import ctypes
    from contextlib import suppress

    import psutil

    from runtime.system.processes import parent_of

    def console_leader() -> int:
        """The first process on this console, which is normally its shell. Without a console, the parent."""
        buffer = (ctypes.c_uint32 * 1024)()
        count = ctypes.windll.kernel32.GetConsoleProcessList(buffer, len(buffer))
        pids = buffer[: min(count, len(buffer))]
        ranked = []
        for pid in pids:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                # Descent counts before age: once the clock is set back, a command seems older than its shell.
                ranked.append((process.ppid() in pids, process.create_time(), pid))
        return int(min(ranked)[-1]) if ranked else parent_of(os.getpid())
