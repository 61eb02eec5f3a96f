"""Chooses a kept version of a file, and shows how the file differs from it."""

import re

from runtime.history.versions import History, Version, sha256
from runtime.system.errors import BachError
from runtime.system.paths import Target
from runtime.system.text import one_line, shell_word


def choose_version(history: History, target: Target, name: str, number: int | None, current: bytes | None) -> Version:
    """The version of this number, or else the newest that differs from `current`. Errors call the file `name`."""
    versions = history.versions(target.path)
    remedy = f"See what is kept: bach llm history {shell_word(name)}"
    if number is not None:
        if target.path.endswith(".bak"):  # someone's own .bak is kept with the file that it stood beside
            versions += [each for each in history.versions(target.path.removesuffix(".bak")) if each.action == "bak"]
        if found := [version for version in versions if version.id == number and version.sha256]:
            return found[0]
        raise BachError(f"History has no content of {name} as version {number}.", remedy)
    digest = None if current is None else sha256(current)
    if others := [each for each in versions if each.sha256 not in (None, digest) and each.action != "bak"]:
        return others[-1]
    raise BachError(f"History has {'no other content' if versions else 'nothing'} of {name}.", remedy)


def unified_diff(name: str, version: Version, old: bytes, new: bytes) -> bytes:
    """In a form that `patch` takes."""
    import difflib

    title = one_line(name).encode()
    if b"\0" in old or b"\0" in new:
        return b"Binary content of %s differs.\n" % title if old != new else b""
    before, after = (re.findall(b"[^\n]*\n|[^\n]+", content) for content in (old, new))
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, title, title, b"version %d" % version.id, b"now")
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)
