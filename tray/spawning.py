"""Starts the tray's children: the daemon, the icon, and the timeline's server."""

import os
import subprocess
import sys
from collections.abc import Mapping
from typing import IO


def spawn_module(
    arguments: list[str],
    variables: Mapping[str, str],
    pipes: int = subprocess.DEVNULL,
    stderr: IO[bytes] | int = subprocess.DEVNULL,
) -> subprocess.Popen[bytes]:
    """Runs `python -m`, with no console window and no share in the terminal's Ctrl-C: the tray ends it in order."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", *arguments],  # -P: a runtime.py in the current folder must not be run
        env={**os.environ, **variables},
        stdin=pipes,
        stdout=pipes,
        stderr=stderr,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
