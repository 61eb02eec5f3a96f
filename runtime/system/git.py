"""Finds the checkout that a path is in, and asks git about it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, auto
from typing import IO

from runtime.system.paths import path_key

_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


_ENVIRONMENT: ContextVar[Mapping[str, str]] = ContextVar("git's environment", default=os.environ)


@contextmanager
def running_with(environment: Mapping[str, str]) -> Iterator[None]:
    """For a thread that works for another process: git is found, and configured, as it is for that one."""
    before = _ENVIRONMENT.set(environment)
    try:
        yield
    finally:
        _ENVIRONMENT.reset(before)


class GitFailed(Exception):
    """Git has given no answer. The text says why."""


def checkout_of(path: str) -> str | None:
    """The nearest folder above the path that has a `.git`."""
    return checkout_at(os.path.dirname(path))


def checkout_at(folder: str) -> str | None:
    """The folder itself if it has a `.git`, or else the nearest above it that has."""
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
    words = ["--literal-pathspecs", "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", "--", *paths]
    try:
        entries = filter(None, os.fsdecode(run_git(checkout, words, seconds=10)).split("\0"))
    except GitFailed:
        return None
    tags = {path_key(os.path.basename(entry[2:])): entry[0] for entry in entries}
    return {
        path: Listing.UNTRACKED if tag == "?" else Listing.TRACKED
        for path in paths
        if (tag := tags.get(path_key(os.path.basename(path))))
    }


def run_git(
    checkout: str,
    words: list[str],
    seconds: float,
    stdin: bytes = b"",
    good_codes: tuple[int, ...] = (0,),
    into: IO[bytes] | None = None,
) -> bytes:
    """Runs a git command that only reads, and returns its output unless that goes `into` a file.

    Even `git status` would take `index.lock`, and so make an agent's own git fail, if it were not told not to.
    The checkout may be a stranger's, and its fsmonitor setting names a program to run.
    """
    import subprocess

    command = ["git", "-C", checkout, "--no-optional-locks", "-c", "core.fsmonitor=false", *words]
    environment = {name: value for name, value in _ENVIRONMENT.get().items() if name not in _OTHER_REPOSITORY}
    try:
        answer = subprocess.run(
            command,
            env=environment | {"GIT_NO_LAZY_FETCH": "1", "GIT_CEILING_DIRECTORIES": os.path.dirname(checkout)},
            input=stdin,
            stdout=into or subprocess.PIPE,
            stderr=subprocess.PIPE,
            timeout=seconds,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired:
        raise GitFailed("it takes too long") from None
    except OSError as error:
        raise GitFailed(f"it cannot be run: {error.strerror}") from error
    if answer.returncode not in good_codes:
        raise GitFailed(answer.stderr.decode(errors="replace").strip().partition("\n")[0][:200])
    return answer.stdout or b""
