"""Makes the salvaged versions and contents of history.db agree with each other."""

import os
import sqlite3
import zlib

from runtime.config.settings import make_private_folder
from runtime.history.versions import sha256


def reconcile_history(new: sqlite3.Connection, _path: str, kept: str) -> list[str]:
    """A version without its content is dropped: it would keep the same content from being backed up again.

    A content without a version has lost its file's name, and is written to a folder beside the kept copy.
    """
    if not new.execute("SELECT 1 FROM sqlite_master WHERE name = 'versions'").fetchall():
        return []
    folder, nameless, dropped = f"{kept}.contents", 0, []
    query = "SELECT rowid, sha256, data, EXISTS (SELECT 1 FROM versions WHERE sha256 = c.sha256) FROM contents AS c"
    for row, digest, data, has_version in new.execute(query):
        content = _unpacked(data, digest)
        if content is None or not has_version:
            dropped.append((row,))
        if content is not None and not has_version:
            make_private_folder(folder)
            with open(os.path.join(folder, digest), "wb") as file:
                file.write(content)
            nameless += 1
    new.execute("BEGIN")
    new.executemany("DELETE FROM contents WHERE rowid = ?", dropped)
    empty = "FROM versions WHERE sha256 IS NOT NULL AND sha256 NOT IN (SELECT sha256 FROM contents)"
    losses = [
        f"{path}: the content of {count} versions is lost, of which {pinned} were kept from a .bak."
        for path, count, pinned in new.execute(f"SELECT path, count(*), sum(pinned) {empty} GROUP BY path")
    ]
    new.execute(f"DELETE {empty}")
    new.commit()
    if nameless:
        losses.append(f"{nameless} contents have lost their file's name. They are in {folder}.")
    return losses


def _unpacked(data: bytes, digest: str) -> bytes | None:
    try:
        content = zlib.decompress(data)
    except (zlib.error, TypeError):
        return None
    return content if sha256(content) == digest else None
