"""What the bridge remembers on this PC besides messages: its id, its copy of the marks, and conversations."""

import os

from runtime.bridge.cursors import Cursors
from runtime.eventlog.database import Database


class BridgeMemory:
    """Texts by key, in the table `bridge_memory`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def recall(self, key: str) -> str | None:
        rows = self._database.rows("SELECT value FROM bridge_memory WHERE key = ?", (key,))
        return rows[0][0] if rows else None

    def keep(self, key: str, value: str | None) -> None:
        self._database.change("INSERT OR REPLACE INTO bridge_memory VALUES (?, ?)", (key, value))

    def recall_marks(self) -> str:
        """How far this PC has read, as a copy for `Cursors.merged`. The torch store's may be older."""
        return self.recall("marks") or ""

    def keep_marks(self, cursors: Cursors) -> None:
        self.keep("marks", Cursors(cursors.marks).text)

    def recall_inbox_id(self) -> str | None:
        return self.recall("inbox")

    def inbox_id(self) -> str:
        """Names this database in the cursors. A PC's name would not do: it repeats, and outlives a lost inbox."""
        with self._database:
            name = self.recall_inbox_id()
            if not name:
                name = os.urandom(6).hex()
                self.keep("inbox", name)
            return name
