"""A program to run under the torch that is as hard to end as can be."""

import sys

import psutil

from tests.world import until

_TREE = """
import os, signal, subprocess, sys, time
role = sys.argv[1]
if role == "program":
    subprocess.Popen([*sys.orig_argv[:-1], "stubborn"])
    subprocess.run([*sys.orig_argv[:-1], "middle"])
elif role == "middle":  # leaves behind an orphan in a session of its own
    subprocess.Popen([*sys.orig_argv[:-1], "detached"], start_new_session=True)
    sys.exit()
else:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.mkdir(f"{role}-{os.environ['BACH_TORCH_EPOCH']}-{os.getpid()}")
time.sleep(120)
"""
TREE = [sys.executable, "-c", _TREE, "program"]


def tree_of(world):
    """Waits for the three processes of a start of TREE."""
    until(lambda: len(list(world.project.iterdir())) == 3)
    marks = list(world.project.iterdir())
    for mark in marks:
        mark.rmdir()
    return [psutil.Process(int(mark.name.split("-")[2])) for mark in marks]


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
