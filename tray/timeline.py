"""Writes the timeline for the menu, in a process of its own, so that the memory for a long log is given back."""

import subprocess

from tray.spawning import spawn_module


def make_timeline(path: str) -> str | None:
    """Waits for it, and returns what went wrong, if anything."""
    try:
        command = spawn_module(["runtime.cli", "timeline", "-o", path], {}, stderr=subprocess.PIPE)
    except OSError as error:
        return f"Cannot start bach timeline: {error}."
    complaint = command.communicate()[1].decode(errors="replace").partition("\n")[0].strip()
    return (complaint or f"bach timeline exited {command.returncode}.") if command.returncode else None
