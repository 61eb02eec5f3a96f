"""The steps that make the tables of history.db. A released step is never edited or renamed."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database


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
