"""Finds the checkout that a path is in, and asks git whether it tracks or ignores a file."""

import os
from enum import Enum, auto

from runtime.system.paths import path_key


def checkout_of(path: str) -> str | None:
    """The nearest folder above the path that has a `.git`."""
    folder = os.path.dirname(path)
    while not os.access(f"{folder.rstrip(os.sep)}{os.sep}.git", os.F_OK):
        folder, below = os.path.dirname(folder), folder
        if folder == below:
            return None
    return folder


class Listing(Enum):
    """How git lists a file that it does not ignore."""

    TRACKED = auto()
    UNTRACKED = auto()


def is_tracked(path: str) -> bool | None:
    """None if the file is in a checkout and git cannot be asked."""
    listed = listed_files(path)
    return None if listed is None else listed.get(path) is Listing.TRACKED


def listed_files(*paths: str) -> dict[str, Listing] | None:
    """Of these files in one folder, those that git does not ignore. None if git cannot be asked.

    Outside a checkout, nothing is ignored.
    """
    if (checkout := checkout_of(paths[0])) is None:
        return dict.fromkeys(paths, Listing.UNTRACKED)
    import subprocess

    # The checkout may be a stranger's, and its fsmonitor setting names a program to run.
    command = ["git", "-C", checkout, "-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files"]
    command += ["-z", "-t", "--cached", "--others", "--exclude-standard", "--", *paths]
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        answer = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    if answer.returncode:
        return None
    entries = filter(None, os.fsdecode(answer.stdout).split("\0"))
    tags = {path_key(os.path.basename(entry[2:])): entry[0] for entry in entries}
    return {
        path: Listing.UNTRACKED if tag == "?" else Listing.TRACKED
        for path in paths
        if (tag := tags.get(path_key(os.path.basename(path))))
    }
