"""Writes the timeline for the menu, in a process of its own, so that the memory for a long log is given back."""

import subprocess

from tray.spawning import spawn_module


def make_timeline(path: str) -> str | None:
    """Runs `bach timeline` to its end, and returns what went wrong, if anything."""
    try:
        command = spawn_module(["runtime.cli", "timeline", "-o", path], {}, stderr=subprocess.PIPE)
    except OSError as error:
        return f"Cannot start bach timeline: {error}."
    _, stderr = command.communicate()
    if command.returncode == 0:
        return None
    first_line = stderr.decode(errors="replace").partition("\n")[0].strip()
    return first_line or f"bach timeline exited {command.returncode}."
