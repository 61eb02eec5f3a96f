"""Says who changed a file last, from its versions in the history."""

import os

from runtime.history.file_state import FILE_LIMIT
from runtime.history.origin import Via, author_words
from runtime.history.versions import History, Version, sha256
from runtime.system.clock import local_seconds
from runtime.system.paths import Target
from runtime.system.text import path_word

VERSIONS_SHOWN = 3
_VERBS = {
    "write": "overwrote",
    "append": "appended to",
    "note": "added a note to",
    "restore": "restored",
    "undo": "undid a change of",
}
_MEANS: dict[str, str] = {Via.SHELL: " in the shell", Via.FORMATTER: " through a formatter"}


def last_versions(history: History, target: Target) -> list[Version] | None:
    """Those to show and the one before them, oldest first. None for a folder, and where there is no history yet."""
    if target.is_folder or not os.path.exists(history.database.path):
        return None
    return history.versions(target.path, VERSIONS_SHOWN + 1)


def change_lines(history: History, target: Target, name: str) -> list[str]:
    """The last changes, newest first. `name` is the path as the caller would type it."""
    versions = last_versions(history, target)
    if versions is None:
        return []
    if not versions:
        return ["History has nothing of it: no agent has changed it through bach."]
    lines = []
    if unrecorded := _change_since(versions[-1], target.path):
        lines.append(unrecorded)
    befores = [None, *versions[:-1]]
    recorded = [_version_line(before, version) for before, version in zip(befores, versions, strict=True)]
    lines += reversed(recorded[-VERSIONS_SHOWN:])
    if len(lines) > 1:
        word = path_word(name)
        undo = f"bach llm restore {word}"
        if versions[-1].partner and not unrecorded:
            undo = f"bach undo --change {versions[-1].id}"
            if os.path.isabs(name):  # it may be in another project
                undo += f" --path {word}"
        if not unrecorded and versions[-2].sha256 == versions[-1].sha256:  # only its mode has changed
            lines.append(f"To undo the last change: {undo}")
        else:
            lines.append(f"To see or undo the last change: bach llm diff {word}, {undo}")
    return lines


def _change_since(last: Version, path: str) -> str | None:
    """What has happened to the file after its last version, if anything."""
    try:
        with open(path, "rb") as file:
            modified = os.fstat(file.fileno()).st_mtime
            content = file.read(FILE_LIMIT + 1)
    except OSError:
        return "It has been removed since, or cannot be read." if last.sha256 else None
    if sha256(content) == last.sha256:
        return None
    return f"It was changed at {local_seconds(modified)}, by a holder at work or outside bach."


def _version_line(before: Version | None, version: Version) -> str:
    when = local_seconds(version.at)
    size = f"{version.size} bytes, version {version.id}"
    if version.via == Via.GIT:
        return f"It changed with HEAD: found at {when} ({size})."
    if version.candidates:
        return (
            f"Who {_verb(before, version)} it at {when} is {author_words(None, version.certainty, version.candidates)}."
        )
    if version.partner is None:
        if not version.sha256:
            return f"It was found deleted at {when}."
        what = "was changed outside bach" if before else "was first seen"
        return f"It {what}: found at {when} ({size})."
    line = f"{author_words(version.partner, version.certainty, ())} {_verb(before, version)} it at {when}"
    line += _MEANS.get(version.via, "")
    if before and before.partner not in (None, version.partner):
        line += f", after {before.partner}"
    return f"{line} ({size})."


def _verb(before: Version | None, version: Version) -> str:
    if not version.sha256:
        return "deleted"
    if before is None:
        return "created"
    return _VERBS.get(version.action, "edited")
