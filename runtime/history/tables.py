"""The steps that make the tables of history.db. A released step is never edited or renamed."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

VERSION_BYTES = 400
"""About what a row of `versions` takes with its indexes."""


def v1_history(database: Database) -> None:
    """Each content once, the versions that refer to it, and the `.bak` files that bach has written."""
    database.table("contents").create({"sha256": str, "data": bytes}, pk="sha256")
    database.execute(
        """CREATE TABLE versions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            path TEXT NOT NULL,
            at REAL NOT NULL,
            seen REAL NOT NULL,
            partner TEXT,
            action TEXT NOT NULL,
            sha256 TEXT,
            size INTEGER NOT NULL,
            mode INTEGER,
            pinned INTEGER NOT NULL
        )"""
    )
    for columns in (["path"], ["sha256"], ["pinned", "seen"]):
        database.table("versions").create_index(columns)
    database.table("bak_files").create({"path": str, "sha256": str}, pk=("path", "sha256"))


def v2_origins(database: Database) -> None:
    """Where each version came from, and the paths that were seen to have no file before their first version."""
    columns = {
        "spelling": str,
        "created": int,
        "via": str,
        "certainty": str,
        "conversation": str,
        "turn": float,
        "task": str,
        "command": str,
        "event": int,
        "candidates": str,
        "cause": int,
        "undoes": str,
    }
    for name, kind in columns.items():
        database.table("versions").add_column(name, kind)
    database.execute("CREATE INDEX versions_of_conversation ON versions (conversation) WHERE conversation IS NOT NULL")
    database.table("absent_files").create({"path": str, "seen": float}, pk="path")


def v2_deltas(database: Database) -> None:
    """Contents as deltas on others, the space that each path uses, and the indexes for expiry and for finding changes.

    The contents of release 0.1 stay as they are: each is whole, and can be a base.
    """
    database.table("contents").add_column("base", str)
    database.execute("CREATE INDEX contents_on_base ON contents (base) WHERE base IS NOT NULL")
    database.table("usage").create({"path": str, "bytes": int}, pk="path")
    database.table("usage").create_index(["bytes"])
    database.execute(
        """INSERT INTO usage SELECT path, sum(? + ifnull(length(data), 0))
        FROM versions LEFT JOIN contents USING (sha256) WHERE NOT pinned GROUP BY path""",
        [VERSION_BYTES],
    )
    database.table("absent_files").create_index(["seen"])
    database.table("versions").create_index(["at"])
    database.execute("CREATE INDEX versions_of_partner ON versions (partner, at) WHERE partner IS NOT NULL")
    database.execute("CREATE INDEX versions_of_command ON versions (command) WHERE command IS NOT NULL")


def v2_unclear_versions(database: Database) -> None:
    """Finds the few changes whose author is unclear, among which a filter by partner has to look too."""
    database.execute("CREATE INDEX versions_unclear ON versions (candidates) WHERE candidates IS NOT NULL")
