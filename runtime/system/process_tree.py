"""Starts child processes so that they can be ended, and finds and ends everything below this process.

The watchdog and `llm run` both use it. psutil and ctypes are imported where they are needed, since `llm run` is
an everyday command.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from runtime.system.processes import parent_of

if TYPE_CHECKING:
    import psutil

KILL_SECONDS = 2
"""How long a process that has been killed is waited for."""
_LOOK_SECONDS = 0.005
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def start_child(
    command: Sequence[str], stdin: int | None = None, env: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """Starts a child that opens no window. On Linux it dies with this process, even after kill -9."""
    flags = 0
    if sys.platform == "win32" and not _has_console():  # as under pythonw; Windows would open one for the child
        flags = subprocess.CREATE_NO_WINDOW
        if stdin is None:
            # Unless one stream is named, all three lead to the child's hidden console, and its output is lost.
            stdin = 0
    return subprocess.Popen(command, stdin=stdin, env=env, preexec_fn=_death_with_parent(), creationflags=flags)


def tree_root_flags() -> int:
    """Creation flags for a child that will call `end_tree`. It shares this process's console, or has none.

    A console of its own, even a hidden one, would be served by a conhost.exe in its tree, which it would kill.
    """
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
        if not _has_console():
            flags |= subprocess.DETACHED_PROCESS
    return flags


def shell_exit_code(code: int) -> int:
    """A child's return code as a shell reports it: 128 + N after signal N."""
    return code if code >= 0 else 128 - code


def adopt_orphans() -> None:
    """Keeps a descendant that detaches itself in the tree. On Windows it dies with this process. Not on macOS."""
    import ctypes

    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    elif sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
        limits[4] = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))


def descendants() -> list[psutil.Process]:
    """The processes below this one that still run."""
    import psutil

    found = []
    for pid in _descendant_pids():
        with suppress(psutil.Error):
            found.append(psutil.Process(pid))
    return [process for process in found if _is_running(process)]


def terminate(processes: Iterable[psutil.Process]) -> None:
    """Asks each to end. Windows cannot ask, and kills."""
    import psutil

    for process in processes:
        with suppress(psutil.Error):
            process.terminate()


def wait_for_end(processes: Sequence[psutil.Process]) -> None:
    """Returns when none of them runs."""
    while any(map(_is_running, processes)):
        time.sleep(_LOOK_SECONDS)


def end_tree(grace: float) -> None:
    """Asks each descendant once to end, and kills those that are left after `grace` seconds.

    The caller must lead a process group of its own, and survive the SIGTERM that is sent to that group.
    """
    import psutil

    deadline = time.monotonic() + grace
    asked: set[psutil.Process] = set()
    if sys.platform != "win32":  # at once, and also to orphans that macOS does not let us adopt
        os.killpg(0, signal.SIGTERM)
    while (living := descendants()) and time.monotonic() < deadline + KILL_SECONDS:
        for process in living:
            with suppress(psutil.Error, OSError):
                if time.monotonic() > deadline:
                    process.kill()
                elif process not in asked and (sys.platform == "win32" or os.getpgid(process.pid) != os.getpgrp()):
                    asked.add(process)
                    process.terminate()
        time.sleep(_LOOK_SECONDS)


if sys.platform == "win32":

    def _has_console() -> bool:
        import ctypes

        return bool(ctypes.windll.kernel32.GetConsoleCP())


def _descendant_pids() -> list[int]:
    """psutil's `children` leaves out a child that seems older than its parent, as after the clock was set back.

    Only Windows needs that check, because there an orphan keeps its parent's PID, which may have been reused.
    A child that it misses dies with the job of `adopt_orphans`.
    """
    import psutil

    if sys.platform == "win32":
        return [child.pid for child in psutil.Process().children(recursive=True)]
    else:  # noqa: RET505
        children = defaultdict(list)
        for pid in psutil.pids():
            children[parent_of(pid)].append(pid)
        found, unvisited = [], children.pop(os.getpid(), [])
        while unvisited:
            found.append(unvisited.pop())
            unvisited += children.pop(found[-1], [])
        return found


def _is_running(process: psutil.Process) -> bool:
    import psutil

    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _death_with_parent() -> Callable[[], None] | None:
    """What a child runs before its program, to be killed when this process dies. Only Linux offers that."""
    if sys.platform != "linux":
        return None
    import ctypes

    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def in_child() -> None:
        prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
        if os.getppid() != parent:  # it has died already
            os._exit(1)

    return in_child
