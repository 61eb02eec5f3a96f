"""Makes the salvaged versions and contents of history.db agree with each other."""

import os
import sqlite3

from runtime.config.settings import make_private_folder
from runtime.eventlog.repair.salvage import has_table
from runtime.history.contents import ContentReader
from runtime.history.deltas import Damaged
from runtime.history.tables import VERSION_BYTES
from runtime.system.text import counted


def reconcile_history(new: sqlite3.Connection, _path: str, kept: str) -> list[str]:
    """Drops the contents that cannot be read, with the deltas on them and their versions. Returns what was lost.

    Such a version would keep the same content from being backed up again. A content that no version needs, not even as
    a base, has lost its file's name, and is written to a folder beside the kept copy.
    """
    if not has_table(new, "versions"):
        return []
    has_deltas = has_table(new, "usage")  # a history of release 0.1 is upgraded only at its next use
    base = "base" if has_deltas else "NULL"
    query = f"SELECT data, {base} FROM contents WHERE sha256 = ?"
    reader = ContentReader(lambda digest: new.execute(query, (digest,)).fetchall())
    folder = f"{kept}.contents"
    new.execute("BEGIN")
    _drop_unreadable_contents(new, reader)
    nameless = _move_out_nameless_contents(new, reader, base, folder)
    if has_deltas:
        _doubt_authors_after_gaps(new)
    losses = _drop_versions_without_content(new)
    if has_deltas:
        _count_usage(new)
    new.commit()
    if nameless:
        losses.append(f"Saved {counted(nameless, 'content')} without a file's name, in {folder}.")
    return losses


def _drop_unreadable_contents(new: sqlite3.Connection, reader: ContentReader) -> None:
    """A base is older than the deltas on it, so in this order each is unpacked about once."""
    for row, digest in new.execute("SELECT rowid, sha256 FROM contents ORDER BY rowid").fetchall():
        try:
            reader.read(digest or "")
        except Damaged:
            new.execute("DELETE FROM contents WHERE rowid = ?", (row,))


def _move_out_nameless_contents(new: sqlite3.Connection, reader: ContentReader, base: str, folder: str) -> int:
    """Writes the contents that no version needs into a folder. Returns how many. `base` is the SQL for that column."""
    query = f"""
        WITH RECURSIVE needed (sha256) AS (
            SELECT sha256 FROM versions UNION SELECT {base} FROM contents JOIN needed USING (sha256)
        )
        SELECT sha256 FROM contents WHERE sha256 NOT IN (SELECT sha256 FROM needed WHERE sha256 NOT NULL) ORDER BY rowid
    """
    nameless = new.execute(query).fetchall()
    for (digest,) in nameless:
        make_private_folder(folder)
        with open(os.path.join(folder, digest), "wb") as file:
            file.write(reader.read(digest))
    new.executemany("DELETE FROM contents WHERE sha256 = ?", nameless)
    return len(nameless)


def _doubt_authors_after_gaps(new: sqlite3.Connection) -> None:
    """The version that follows a lost one now seems to hold both changes, and undoing it would take back both."""
    new.execute(
        """
        UPDATE versions SET certainty = 'unclear', candidates = json_array(partner), partner = NULL
        WHERE partner NOT NULL AND id IN (
            SELECT (SELECT min(id) FROM versions WHERE path = lost.path AND NOT pinned AND id > lost.id)
            FROM versions AS lost
            WHERE NOT pinned AND sha256 NOT NULL AND sha256 NOT IN (SELECT sha256 FROM contents)
        )
        """
    )


def _drop_versions_without_content(new: sqlite3.Connection) -> list[str]:
    empty = "FROM versions WHERE sha256 IS NOT NULL AND sha256 NOT IN (SELECT sha256 FROM contents)"
    losses = [
        f"{path}: the content of {counted(count, 'version')} is lost, {pinned} of them kept from a .bak."
        for path, count, pinned in new.execute(f"SELECT path, count(*), sum(pinned) {empty} GROUP BY path")
    ]
    new.execute(f"DELETE {empty}")
    return losses


def _count_usage(new: sqlite3.Connection) -> None:
    """Fills the table by which expiry finds the path that uses most, as rows of it may be lost too."""
    new.execute("DELETE FROM usage")
    new.execute(
        """
        WITH RECURSIVE needed (path, sha256) AS (
            SELECT path, sha256 FROM versions WHERE NOT pinned
            UNION SELECT path, base FROM contents JOIN needed USING (sha256)
        )
        INSERT INTO usage SELECT path, sum(bytes) FROM (
            SELECT path, length(data) AS bytes FROM needed JOIN contents USING (sha256)
            UNION ALL SELECT path, ? FROM versions WHERE NOT pinned
        ) GROUP BY path
        """,
        (VERSION_BYTES,),
    )
