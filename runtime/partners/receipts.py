"""Remembers which messages have arrived, after pruning has dropped all else of them.

A chat service or a sync service can bring a message again at any time. Its receipt keeps it from being taken twice.
"""

from runtime.eventlog.database import Database

PARCELS = "parcel"
"""The source of a parcel's receipt. That of a chat's message is its connector."""


def keep_receipt(database: Database, source: str, key: str) -> None:
    database.change("INSERT OR IGNORE INTO receipts VALUES (?, ?)", (source, key))


def has_receipt(database: Database, source: str, key: str) -> bool:
    return bool(database.rows("SELECT 1 FROM receipts WHERE source = ? AND key = ?", (source, key)))
