"""Looks at a test's project and at its recorded changes."""

import os
import stat


def commit_all(world):
    world.git("add", "-A")
    world.git("commit", "-qm", "all")


def changes(world, *words):
    return world.bach("changes", *words, "--json").json["changes"]


def authors(world, *words):
    """(path, partner, via, certainty) of each change. The candidates stand for the partner of an unclear one."""
    return [
        (
            os.path.relpath(each["path"], world.project),
            each["partner"] or each["candidates"] or None,
            each["via"],
            each["certainty"],
        )
        for each in changes(world, *words)
    ]


def tree(folder):
    """Each file's bytes and mode, and each link's target. Without git's files, presence files and client settings."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if name.startswith(".git/") or name.endswith("_presence"):
            continue
        if path.is_symlink():
            found[name] = os.readlink(path)
        elif path.is_file():
            found[name] = (path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
    return found
