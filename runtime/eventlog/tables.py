"""The steps that make the event log's tables in bach.db. `runtime.eventlog.schema` gives their order."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

EVENT_INDEXES = (
    "CREATE INDEX IF NOT EXISTS events_of_path ON machine_events (path, machine) WHERE path IS NOT NULL",
    "CREATE INDEX IF NOT EXISTS events_of_partner ON machine_events (partner) WHERE partner IS NOT NULL",
    "CREATE INDEX IF NOT EXISTS events_of_actor ON machine_events (actor) WHERE actor IS NOT partner",
)
"""Part of the step `v2_event_indexes`. The actor is nearly always the partner, and is listed only where it is not."""
MOST_EVENTS_TO_INDEX = 400_000
"""Indexing so many keeps the database locked for about a second."""


def v1_event_log(database: Database) -> None:
    """The events, where they have left each instance, the machine tables that decided them, and what pruning keeps."""
    # AUTOINCREMENT remembers the highest id, which lets replay notice that the newest events are gone.
    database.execute(
        """CREATE TABLE machine_events (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            at TEXT NOT NULL,
            machine TEXT NOT NULL,
            instance TEXT NOT NULL,
            trigger TEXT NOT NULL,
            source TEXT NOT NULL,
            dest TEXT NOT NULL,
            facts TEXT NOT NULL,
            guards TEXT NOT NULL,
            actor TEXT,
            pc TEXT NOT NULL,
            run TEXT NOT NULL,
            partner TEXT,
            path TEXT,
            previous INTEGER,
            table_version TEXT NOT NULL,
            hash TEXT NOT NULL
        )"""
    )
    database.table("machine_prunings").create({"through": int, "at": str, "hash": str}, pk="through")
    database.table("machine_checkpoint").create(
        {"machine": str, "instance": str, "state": str, "event": int, "hash": str, "context": str},
        pk=("machine", "instance"),
    )
    unpruned = "WHEN old.id > (SELECT ifnull(max(through), 0) FROM machine_prunings)"
    for statement, condition in (("update", ""), ("delete", unpruned)):
        database.execute(
            f"""CREATE TRIGGER machine_events_no_{statement} BEFORE {statement} ON machine_events {condition}
            BEGIN SELECT RAISE(ABORT, 'machine_events is append-only'); END"""
        )
    database.execute(
        """CREATE TABLE machine_states (
            machine TEXT NOT NULL,
            instance TEXT NOT NULL,
            state TEXT NOT NULL,
            event INTEGER NOT NULL,
            hash TEXT NOT NULL,
            context TEXT NOT NULL,
            beat REAL NOT NULL,
            PRIMARY KEY (machine, instance)
        ) WITHOUT ROWID"""
    )
    database.table("machine_states").create_index(["machine", "state"])
    database.table("machine_tables").create({"version": str, "declaration": str}, pk="version")


def v2_event_indexes(database: Database) -> None:
    """Finds the events of a path or a partner. A long log gets these once it has been pruned, not from a hook."""
    ((events,),) = database.execute("SELECT ifnull(max(id) - min(id), 0) FROM machine_events")
    if events <= MOST_EVENTS_TO_INDEX:
        for statement in EVENT_INDEXES:
            database.execute(statement)


def v2_instance_indexes(database: Database) -> None:
    """Finds conversations and collisions among the many that are over. `Engine.latest` repeats these expressions."""
    # With `machine = '...'` as a condition, SQLite would compile every query with `machine = ?` anew for each use.
    for fact in ("caller", "partner", "process"):
        database.execute(
            f"""CREATE INDEX conversations_by_{fact}
            ON machine_states (iif(json_valid(context), json_extract(context, '$.{fact}'), NULL), event)
            WHERE +machine = 'conversation'"""
        )
    database.execute("CREATE INDEX collisions_in_order ON machine_states (event) WHERE +machine = 'collision'")
