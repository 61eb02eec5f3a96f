"""The tables of bach.db.

The file may be a database that BACH uses, so steps only add: they alter none of BACH's tables, put
no trigger on them and leave `user_version` alone.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from runtime.eventlog.database import Schema

if TYPE_CHECKING:
    from sqlite_utils import Database


def v1_event_log(database: Database) -> None:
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


def v1_partners(database: Database) -> None:
    database.execute(
        """CREATE TABLE IF NOT EXISTS partner_presence (
            id INTEGER PRIMARY KEY,
            partner_name TEXT NOT NULL,
            status TEXT DEFAULT 'offline',
            clocked_in TEXT,
            clocked_out TEXT,
            last_heartbeat TEXT,
            current_task TEXT,
            working_dir TEXT,
            session_id TEXT,
            created_at TEXT DEFAULT CURRENT_TIMESTAMP,
            updated_at TEXT DEFAULT CURRENT_TIMESTAMP
        )"""
    )
    database.execute(
        """CREATE TABLE IF NOT EXISTS messages (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            direction TEXT NOT NULL CHECK (direction IN ('inbox', 'outbox')),
            sender TEXT NOT NULL,
            recipient TEXT NOT NULL,
            subject TEXT,
            body TEXT NOT NULL,
            body_type TEXT DEFAULT 'text' CHECK (body_type IN ('text', 'markdown', 'html', 'json')),
            priority INTEGER DEFAULT 0,
            status TEXT DEFAULT 'unread' CHECK (status IN ('unread', 'read', 'archived', 'deleted')),
            tags TEXT,
            parent_id INTEGER REFERENCES messages (id),
            thread_id TEXT,
            topic TEXT,
            attachments TEXT,
            metadata TEXT,
            created_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
            read_at TIMESTAMP,
            archived_at TIMESTAMP,
            dist_type INTEGER DEFAULT 0
        )"""
    )
    # Partial indexes, so that BACH's queries without an ORDER BY keep the order they have.
    database.execute(
        "CREATE INDEX bach_coord_online ON partner_presence (partner_name COLLATE NOCASE) WHERE status = 'online'"
    )
    database.execute("CREATE INDEX bach_coord_unread ON messages (recipient COLLATE NOCASE) WHERE status = 'unread'")
    database.table("presence_folders").create(
        {"partner": str, "folder": str, "task": str, "started": float, "beat": float}, pk=("partner", "folder")
    )


def v1_bridge(database: Database) -> None:
    database.execute(
        """CREATE TABLE deliveries (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            direction TEXT NOT NULL CHECK (direction IN ('in', 'out')),
            connector TEXT NOT NULL,
            chat TEXT NOT NULL,
            key TEXT NOT NULL,
            reference TEXT,
            sender TEXT,
            text TEXT NOT NULL,
            written REAL NOT NULL,
            answers INTEGER REFERENCES deliveries (id),
            UNIQUE (connector, key)
        )"""
    )
    database.table("delivery_mail").create({"message": int, "delivery": int}, pk="message").create_index(["delivery"])
    database.table("bridge_memory").create({"key": str, "value": str}, pk="key")


def v1_agents(database: Database) -> None:
    database.table("agent_sights").create(
        {"reader": str, "path": str, "seen": str, "pending": str, "at": float}, pk=("reader", "path")
    ).create_index(["at"])


def v2_unread_mail(database: Database) -> None:
    # SQLite uses a partial index only for a query that repeats its condition, as `mail.py` does.
    database.execute("DROP INDEX IF EXISTS bach_coord_unread")
    database.execute(
        """CREATE INDEX bach_coord_unread ON messages (recipient COLLATE NOCASE)
        WHERE status = 'unread' OR (status = 'read' AND read_at IS NULL AND direction = 'outbox' AND sender = 'user')"""
    )


def v2_locks(database: Database) -> None:
    database.table("machine_states").add_column("awake", float)
    database.table("abandoned_locks").create(
        {"key": str, "path": str, "partner": str, "session": str, "died": int, "since": float, "at": float}, pk="key"
    ).create_index(["at"])


SCHEMA = Schema("bach-coord", (v1_event_log, v1_partners, v1_bridge, v1_agents, v2_unread_mail, v2_locks))
