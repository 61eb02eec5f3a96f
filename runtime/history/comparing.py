"""Chooses a kept version of a file, to compare the file with or to restore."""

from runtime.history.origin import Via
from runtime.history.versions import History, Record, Version, sha256
from runtime.system.errors import BachError
from runtime.system.paths import Target
from runtime.system.text import path_word

BEFORE_CREATION = 0
"""Stands for a version's id, where a file's first version is its creation."""


def choose_version(history: History, target: Target, name: str, number: int | None, current: bytes | None) -> Version:
    """The version of this number, or else the newest that differs from `current`. Errors call the file `name`.

    One without a SHA-256 is the file's absence before it was created.
    """
    records = history.records(target.path)
    absence = Version(BEFORE_CREATION, records[0].at, None, "found", None, 0) if _was_created(records) else None
    remedy = f"See what is kept: bach llm history {path_word(name)}"
    if number == BEFORE_CREATION and absence:
        return absence
    if number is not None:
        versions = history.versions(target.path)
        if target.path.endswith(".bak"):  # someone's own .bak is kept with the file that it stood beside
            versions += [each for each in history.versions(target.path.removesuffix(".bak")) if each.action == "bak"]
        if found := [version for version in versions if version.id == number and version.sha256]:
            return found[0]
        raise BachError(f"History has no content of {name} as version {number}.", remedy)
    digest = None if current is None else sha256(current)
    if records and records[-1].sha256 == digest and records[-1].origin.via is Via.FORMATTER:
        edit = records[-1].origin.cause or 0  # the formatting and its edit are one change
        earlier = [each for each in records if each.id < edit]
    else:
        earlier = records
    if others := [each for each in earlier if each.sha256 not in (None, digest)]:
        return others[-1].version
    if absence and current is not None:
        return absence
    raise BachError(f"History has {'no other content' if records else 'nothing'} of {name}.", remedy)


def others_since(history: History, target: Target, version: Version, partner: str) -> list[str]:
    """The other partners that have changed the file after this version."""
    later = [each.origin for each in history.records(target.path) if each.id > version.id]
    authors = [name for origin in later for name in (origin.partner, *origin.candidates)]
    return [name for name in dict.fromkeys(authors) if name and name != partner]


def _was_created(records: list[Record]) -> bool:
    return bool(records) and records[0].created
