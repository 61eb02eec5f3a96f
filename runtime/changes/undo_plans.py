"""The plans of undos that are under way, by which a later command can put their files back."""

import json
from typing import NamedTuple

from runtime.eventlog.engine import Engine
from runtime.history.expiry import AGE_LIMIT_SECONDS
from runtime.history.versions import History
from statemachines.undo import UNDO, UNFINISHED


class PlannedFile(NamedTuple):
    """What an undo does to one file."""

    path: str
    version_before: int
    sha256: str | None
    """Of what it writes. None if it removes the file."""
    undoes: list[int]


class UndoPlans:
    """Keeps them in history.db, under the names of the undos."""

    def __init__(self, engine: Engine, history: History) -> None:
        self._engine = engine
        self._database = history.database

    def keep(self, undo: str, files: list[PlannedFile]) -> None:
        now = self._engine.clock.now()
        with self._database:
            self._database.change("DELETE FROM undo_plans WHERE at < ?", (now - AGE_LIMIT_SECONDS,))
            self._database.change("INSERT INTO undo_plans VALUES (?, ?, ?, 0)", (undo, now, json.dumps(files)))

    def files_of(self, undo: str) -> list[PlannedFile]:
        rows = self._database.rows("SELECT files FROM undo_plans WHERE id = ?", (undo,))
        return [PlannedFile(*file) for (files,) in rows for file in json.loads(files)]

    def mark_recorded(self, undo: str) -> None:
        """Notes that the undo's versions are in history. Call it in the transaction that adds them."""
        self._database.change("UPDATE undo_plans SET is_recorded = 1 WHERE id = ?", (undo,))

    def is_recorded(self, undo: str) -> bool:
        return bool(self._database.rows("SELECT 1 FROM undo_plans WHERE id = ? AND is_recorded", (undo,)))

    def remove(self, undo: str) -> None:
        self._database.change("DELETE FROM undo_plans WHERE id = ?", (undo,))

    def paths_in_use(self) -> set[str]:
        return {file.path for undo in self._engine.instances(UNDO, *UNFINISHED) for file in self.files_of(undo.name)}
