"""The steps that make the tables of partners and mail in bach.db. `runtime.eventlog.schema` gives their order."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database


def v1_partners(database: Database) -> None:
    """`partner_presence` and `messages` are shared with BACH. `presence_folders` is used by `runtime.workspace`."""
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


def v2_unread_mail(database: Database) -> None:
    """Widens the index of unread mail to what BACH's `user` sends, which BACH stores as read."""
    # SQLite uses a partial index only for a query that repeats its condition, as `mail.py` does.
    database.execute("DROP INDEX IF EXISTS bach_coord_unread")
    database.execute(
        """CREATE INDEX bach_coord_unread ON messages (recipient COLLATE NOCASE)
        WHERE status = 'unread' OR (status = 'read' AND read_at IS NULL AND direction = 'outbox' AND sender = 'user')"""
    )


def v2_mail_routes(database: Database) -> None:
    """What bach knows of a message beyond BACH's columns. `routes.py` says what each column means."""
    database.table("message_routes").create(
        {
            "message": int,
            "sent_at": str,
            "reader": str,
            "awaited_in": str,
            "broadcast_from": str,
            "may_wake": int,
            "from_person": int,
            "sender_conversation": str,
            "recipient_activity": str,
        },
        pk="message",
    ).create_index(["reader"])


def v2_exchange(database: Database) -> None:
    """See `peers.py` and `parcels.py`."""
    database.table("peers").create({"id": str, "status": str, "heard": float, "lag": float, "skew": float}, pk="id")
    database.execute(
        """CREATE TABLE parcels (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            peer TEXT NOT NULL,
            kind TEXT NOT NULL,
            after TEXT,
            packed REAL NOT NULL,
            content TEXT NOT NULL,
            files TEXT NOT NULL
        )"""
    )
    database.table("parcels").create_index(["peer", "number"])


def v2_receipts(database: Database) -> None:
    """See `receipts.py`."""
    database.execute(
        "CREATE TABLE receipts (source TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (source, key)) WITHOUT ROWID"
    )
