"""`llm run`."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from runtime.cli.attending import attending
from runtime.cli.call import Call
from runtime.cli.locking import add_lock_arguments
from runtime.errors import explaining
from runtime.processes import identify
from runtime.workspace.locks import INHERITED_LOCKS, tokens_inside
from runtime.workspace.paths import resolve

if TYPE_CHECKING:
    import psutil

_PR_SET_PDEATHSIG = 1


def run(call: Call) -> int:
    command, call.literal = call.literal, []
    call.usage = "%(prog)s [--timeout S] [--no-backup] PATH... -- COMMAND..."
    add_lock_arguments(call)
    arguments = call.parse()
    if not command:
        call.error("the command is missing; write it after --")
    targets = [resolve(path) for path in arguments.paths]
    with attending(call) as (desk, name), desk.locks.hold(name, targets, arguments.timeout, arguments.backup) as hold:
        desk.locks.back_up(hold)
        return _wait_for(command, {**os.environ, "BACH_PARTNER": name, INHERITED_LOCKS: " ".join(tokens_inside())})


def _wait_for(command: list[str], environment: dict[str, str]) -> int:
    with explaining(f"run {command[0]}"):
        if sys.platform == "win32":  # which by itself finds only .exe files, and not npm.cmd
            command = [shutil.which(command[0]) or command[0], *command[1:]]
        child = subprocess.Popen(command, env=environment, preexec_fn=_dying_with_this_process())
    # The locks must outlast the command, so signals end it rather than us. Ctrl-C reaches it by itself.
    signal.signal(signal.SIGINT, lambda *_: None)
    ended: list[psutil.Process] = []
    signal.signal(signal.SIGTERM, lambda *_: ended.extend(_terminate_descendants()))
    code = child.wait()
    while any(map(_is_running, ended)):
        time.sleep(0.01)
    return code if code >= 0 else 128 - code


def _terminate_descendants() -> list[psutil.Process]:
    import psutil

    descendants = psutil.Process().children(recursive=True)
    for process in descendants:
        with suppress(psutil.Error):
            process.terminate()
    return descendants


def _is_running(process: psutil.Process) -> bool:
    return process.is_running() and identify(process.pid) is not None  # not a zombie


def _dying_with_this_process() -> Callable[[], None] | None:
    """After kill -9 the locks are free, so the command must not write on. Only Linux can promise that."""
    if sys.platform != "linux":
        return None
    import ctypes

    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def in_child() -> None:
        prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
        if os.getppid() != parent:
            os._exit(1)

    return in_child
