"""The changes that a timeline shows, read from history.db."""

import json
import os
from typing import NamedTuple

from runtime.eventlog.reader import Filter
from runtime.history.origin import Via
from runtime.history.versions import History, Record
from runtime.system.paths import path_key

CHANGE_LIMIT = 20_000
_BEFORE = """SELECT own.id, earlier.id, earlier.sha256 FROM versions AS own JOIN versions AS earlier
    ON earlier.id = (SELECT max(id) FROM versions WHERE path = own.path AND id < own.id AND NOT pinned)
    WHERE own.id IN (SELECT value FROM json_each(?))"""
# As for `bach changes`, a file's first version is no change. But one whose predecessor has expired still has an author.
_IS_SHOWN = """NOT pinned AND (created OR partner IS NOT NULL OR EXISTS (SELECT 1 FROM versions AS earlier
    WHERE earlier.path = versions.path AND earlier.id < versions.id AND NOT earlier.pinned))"""
# As lists of ids, so that SQLite uses the indexes and does not go through all versions in order.
_OF_PARTNER = """id IN (SELECT id FROM versions WHERE partner = ? UNION ALL
    SELECT id FROM versions WHERE candidates IS NOT NULL AND ? IN (SELECT value FROM json_each(candidates)))"""
_AT_OR_BELOW = "id IN (SELECT id FROM versions WHERE path = ? OR path BETWEEN ? AND ?)"


class FileChange(NamedTuple):
    """A version, and the one that it has replaced."""

    record: Record
    before: int | None
    """None if history has no earlier version."""
    before_sha256: str | None

    @property
    def verb(self) -> str:
        """What its author did to the file."""
        record = self.record
        if record.origin.via is Via.UNDO:
            return "undid a change of"
        if record.sha256 is None:
            return "deleted"
        if record.created or (self.before is not None and self.before_sha256 is None):
            return "created"
        if record.sha256 == self.before_sha256:
            return "changed the permissions of"
        if record.origin.action == "restore":
            return "restored"
        return "reformatted" if record.origin.via is Via.FORMATTER else "wrote"


def last_version_id(history: History) -> int:
    """The highest id ever given out, even if that version has expired."""
    ((number,),) = history.database.rows("SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'versions'")
    return int(number)


def newest_changes(history: History, matching: Filter, after: int, through: int, limit: int) -> list[FileChange]:
    """The newest between two ids that pass the filter's partner, path and times. Oldest first."""
    conditions, values = [_IS_SHOWN, "id > ? AND id <= ?"], list[object]((after, through))
    if matching.partner:
        conditions.append(_OF_PARTNER)
        values += [matching.partner, matching.partner]
    if matching.path:
        below = os.path.join(path_key(matching.path), "")
        conditions.append(_AT_OR_BELOW)
        values += [path_key(matching.path), below, f"{below}\U0010ffff"]
    for comparison, moment in ((">=", matching.since), ("<=", matching.until)):
        if moment is not None:
            conditions.append(f"+at {comparison} ?")
            values.append(moment)
    records = history.select(f"{' AND '.join(conditions)} ORDER BY id DESC LIMIT ?", *values, limit)
    rows = history.database.rows(_BEFORE, (json.dumps([record.id for record in records]),))
    befores = {own: (number, digest) for own, number, digest in rows}
    return [FileChange(record, *befores.get(record.id, (None, None))) for record in reversed(records)]


def command_texts(history: History, names: set[str]) -> dict[str, str]:
    """The command lines that are still kept, by the names under which events and versions refer to them."""
    query = "SELECT id, text FROM commands WHERE id IN (SELECT value FROM json_each(?))"
    return dict(history.database.rows(query, (json.dumps(sorted(names)),)))
