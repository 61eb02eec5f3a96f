"""The steps that make the locks' tables in bach.db. `runtime.eventlog.schema` gives their order."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database


def v2_locks(database: Database) -> None:
    """Locks that their holder left behind. It also adds the engine's column `awake`, by which a lock notices sleep."""
    database.table("machine_states").add_column("awake", float)
    database.table("abandoned_locks").create(
        {"key": str, "path": str, "partner": str, "session": str, "died": int, "since": float, "at": float}, pk="key"
    ).create_index(["at"])
