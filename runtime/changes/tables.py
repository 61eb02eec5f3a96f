"""The steps that make the tables of scans, commands and undos in history.db."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database


def v2_changes(database: Database) -> None:
    """What the last scan of each checkout saw, the texts of commands, the moves of HEAD, and the plans of undos."""
    database.table("scanned_checkouts").create(
        {"checkout": str, "head": str, "at": float, "last_version": int}, pk="checkout"
    )
    database.execute(
        """CREATE TABLE scanned_files (
            checkout TEXT NOT NULL,
            path TEXT NOT NULL,
            signature TEXT,
            version INTEGER,
            standing TEXT NOT NULL,
            PRIMARY KEY (checkout, path)
        ) WITHOUT ROWID"""
    )
    database.table("commands").create(
        {"id": str, "at": float, "call": str, "text": str, "task": str, "reading": str}, pk="id"
    ).create_index(["at"])
    database.table("head_moves").create(
        {"checkout": str, "at": float, "old": str, "new": str, "partner": str, "conversation": str, "command": str}
    ).create_index(["at"])
    database.table("undo_plans").create({"id": str, "at": float, "files": str, "is_recorded": int}, pk="id")
