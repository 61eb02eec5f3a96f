"""Runs a program for the daemon, and ends its whole process tree when the daemon cannot.

A daemon that is killed, frozen or stuck in its store ends nothing. So the program runs only for a set time:
the daemon writes `until TIME` to this process after each good heartbeat, and `end GRACE` to stop it. The
tree is also ended when that time passes, when the pipe closes, and when the program itself exits.
A line `input HEX` before the first `until` gives the program its standard input.
"""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO

from runtime.system.process_tree import adopt_orphans, end_tree, shell_exit_code, start_child

CUT_OFF = 200
"""The exit code when the time ran out. The program's own are passed on, up to 199."""
CLOCK_SECONDS = 0.25


def _follow_daemon(news: queue.SimpleQueue[tuple[str, float]], grace: float, inputs: queue.SimpleQueue[bytes]) -> None:
    with open(0, "rb", buffering=0, closefd=False) as pipe:
        for line in pipe:
            word, _, value = line.decode().partition(" ")
            if not line.endswith(b"\n"):  # the daemon died while it wrote
                break
            if word == "input":
                inputs.put(bytes.fromhex(value))
            else:
                news.put((word, float(value)))
    news.put(("end", grace))


def _feed(pipe: IO[bytes], content: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(content)


def _follow_program(news: queue.SimpleQueue[tuple[str, float]], program: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        code = program.wait()
    else:
        while (ended := os.wait())[0] != program.pid:  # adopted orphans must be reaped too
            pass
        code = os.waitstatus_to_exitcode(ended[1])
    news.put(("exit", min(shell_exit_code(code), CUT_OFF - 1)))


def main(grace: float, command: list[str]) -> int:
    news: queue.SimpleQueue[tuple[str, float]] = queue.SimpleQueue()
    signal.signal(signal.SIGTERM, lambda *_: None)  # it is in the group that it, or the program, signals
    adopt_orphans()
    inputs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_follow_daemon, args=(news, grace, inputs), daemon=True).start()
    program, code = None, CUT_OFF
    # Either clock may end the time: one can be set back, and the other stands still while a laptop sleeps.
    by_wall = by_monotonic = float("inf")
    while (left := min(by_wall - time.time(), by_monotonic - time.monotonic())) > 0:
        try:
            word, number = news.get(timeout=min(left, CLOCK_SECONDS))
        except queue.Empty:
            continue
        if word == "exit":
            code = int(number)
            break
        if word == "end":
            code, grace = 0, min(number, left + grace)
            break
        by_wall, by_monotonic = number, time.monotonic() + number - time.time()
        if program is None and news.empty() and number > time.time():
            try:
                program = start_child(command, stdin=subprocess.DEVNULL if inputs.empty() else subprocess.PIPE)
            except OSError as error:
                print(f"Cannot run {command[0]}: {error.strerror}.", file=sys.stderr)
                return 126
            if program.stdin:
                threading.Thread(target=_feed, args=(program.stdin, inputs.get()), daemon=True).start()
            threading.Thread(target=_follow_program, args=(news, program), daemon=True).start()
    end_tree(grace)
    return code


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]), sys.argv[2:]))
