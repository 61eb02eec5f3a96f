-- Written by: python -m tests.eventlog.test_fresh_scripts
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE TABLE machine_events (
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
        );
CREATE TABLE "machine_prunings" (
   "through" INTEGER PRIMARY KEY,
   "at" TEXT,
   "hash" TEXT
);
CREATE TABLE "machine_checkpoint" (
   "machine" TEXT,
   "instance" TEXT,
   "state" TEXT,
   "event" INTEGER,
   "hash" TEXT,
   "context" TEXT,
   PRIMARY KEY ("machine", "instance")
);
CREATE TRIGGER machine_events_no_update BEFORE update ON machine_events 
            BEGIN SELECT RAISE(ABORT, 'machine_events is append-only'); END;
CREATE TRIGGER machine_events_no_delete BEFORE delete ON machine_events WHEN old.id > (SELECT ifnull(max(through), 0) FROM machine_prunings)
            BEGIN SELECT RAISE(ABORT, 'machine_events is append-only'); END;
CREATE TABLE machine_states (
            machine TEXT NOT NULL,
            instance TEXT NOT NULL,
            state TEXT NOT NULL,
            event INTEGER NOT NULL,
            hash TEXT NOT NULL,
            context TEXT NOT NULL,
            beat REAL NOT NULL, "awake" REAL,
            PRIMARY KEY (machine, instance)
        ) WITHOUT ROWID;
CREATE INDEX "idx_machine_states_machine_state"
    ON "machine_states" ("machine", "state");
CREATE TABLE "machine_tables" (
   "version" TEXT PRIMARY KEY,
   "declaration" TEXT
);
CREATE TABLE partner_presence (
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
        );
CREATE TABLE messages (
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
        );
CREATE INDEX bach_coord_online ON partner_presence (partner_name COLLATE NOCASE) WHERE status = 'online';
CREATE TABLE "presence_folders" (
   "partner" TEXT,
   "folder" TEXT,
   "task" TEXT,
   "started" REAL,
   "beat" REAL, "is_automatic" INTEGER,
   PRIMARY KEY ("partner", "folder")
);
CREATE TABLE deliveries (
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
        );
CREATE TABLE "delivery_mail" (
   "message" INTEGER PRIMARY KEY,
   "delivery" INTEGER
);
CREATE INDEX "idx_delivery_mail_delivery"
    ON "delivery_mail" ("delivery");
CREATE TABLE "bridge_memory" (
   "key" TEXT PRIMARY KEY,
   "value" TEXT
);
CREATE TABLE "agent_sights" (
   "reader" TEXT,
   "path" TEXT,
   "seen" TEXT,
   "pending" TEXT,
   "at" REAL,
   PRIMARY KEY ("reader", "path")
);
CREATE INDEX "idx_agent_sights_at"
    ON "agent_sights" ("at");
CREATE INDEX bach_coord_unread ON messages (recipient COLLATE NOCASE)
        WHERE status = 'unread' OR (status = 'read' AND read_at IS NULL AND direction = 'outbox' AND sender = 'user');
CREATE TABLE "abandoned_locks" (
   "key" TEXT PRIMARY KEY,
   "path" TEXT,
   "partner" TEXT,
   "session" TEXT,
   "died" INTEGER,
   "since" REAL,
   "at" REAL
);
CREATE INDEX "idx_abandoned_locks_at"
    ON "abandoned_locks" ("at");
CREATE TABLE "message_routes" (
   "message" INTEGER PRIMARY KEY,
   "sent_at" TEXT,
   "reader" TEXT,
   "awaited_in" TEXT,
   "broadcast_from" TEXT,
   "may_wake" INTEGER,
   "from_person" INTEGER,
   "sender_conversation" TEXT,
   "recipient_activity" TEXT
);
CREATE INDEX "idx_message_routes_reader"
    ON "message_routes" ("reader");
CREATE TABLE "known_files" (
   "reader" TEXT,
   "path" TEXT,
   "content" TEXT,
   "signature" TEXT,
   "at" REAL,
   "is_quiet" INTEGER,
   PRIMARY KEY ("reader", "path")
);
CREATE INDEX "idx_known_files_at"
    ON "known_files" ("at");
CREATE TABLE "hook_calls" (
   "run" TEXT PRIMARY KEY,
   "event" TEXT,
   "source" TEXT,
   "repeats" TEXT,
   "at" REAL
);
CREATE INDEX "idx_hook_calls_at"
    ON "hook_calls" ("at");
CREATE INDEX "idx_hook_calls_event_source_repeats"
    ON "hook_calls" ("event", "source", "repeats");
CREATE TABLE "delivery_extras" (
   "delivery" INTEGER PRIMARY KEY,
   "extras" TEXT
);
CREATE INDEX "idx_deliveries_connector_chat_reference"
    ON "deliveries" ("connector", "chat", "reference");
CREATE TABLE "waiting_texts" (
   "instance" TEXT PRIMARY KEY,
   "texts" TEXT
);
CREATE TABLE "sent_parts" (
   "id" INTEGER PRIMARY KEY,
   "delivery" INTEGER,
   "scope" TEXT,
   "checksum" TEXT,
   "reference" TEXT,
   "buttons_until" REAL
);
CREATE INDEX "idx_sent_parts_scope_reference"
    ON "sent_parts" ("scope", "reference");
CREATE INDEX "idx_sent_parts_delivery"
    ON "sent_parts" ("delivery");
CREATE INDEX "idx_sent_parts_buttons_until"
    ON "sent_parts" ("buttons_until");
CREATE TABLE "peers" (
   "id" TEXT PRIMARY KEY,
   "status" TEXT,
   "heard" REAL,
   "lag" REAL,
   "skew" REAL
);
CREATE TABLE parcels (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            peer TEXT NOT NULL,
            kind TEXT NOT NULL,
            after TEXT,
            packed REAL NOT NULL,
            content TEXT NOT NULL,
            files TEXT NOT NULL
        );
CREATE INDEX "idx_parcels_peer_number"
    ON "parcels" ("peer", "number");
CREATE INDEX events_of_path ON machine_events (path, machine) WHERE path IS NOT NULL;
CREATE INDEX events_of_partner ON machine_events (partner) WHERE partner IS NOT NULL;
CREATE INDEX events_of_actor ON machine_events (actor) WHERE actor IS NOT partner;
CREATE INDEX conversations_by_caller
            ON machine_states (iif(json_valid(context), json_extract(context, '$.caller'), NULL), event)
            WHERE +machine = 'conversation';
CREATE INDEX conversations_by_partner
            ON machine_states (iif(json_valid(context), json_extract(context, '$.partner'), NULL), event)
            WHERE +machine = 'conversation';
CREATE INDEX conversations_by_process
            ON machine_states (iif(json_valid(context), json_extract(context, '$.process'), NULL), event)
            WHERE +machine = 'conversation';
CREATE INDEX collisions_in_order ON machine_states (event) WHERE +machine = 'collision';
CREATE TABLE receipts (source TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (source, key)) WITHOUT ROWID;
INSERT INTO _sqlite_migrations (migration_set, name, applied_at) VALUES
    ('bach-coord', 'v1_event_log', datetime('now') || '+00:00'),
    ('bach-coord', 'v1_partners', datetime('now') || '+00:00'),
    ('bach-coord', 'v1_bridge', datetime('now') || '+00:00'),
    ('bach-coord', 'v1_agents', datetime('now') || '+00:00'),
    ('bach-coord', 'v2_unread_mail', datetime('now') || '+00:00'),
    ('bach-coord', 'v2_locks', datetime('now') || '+00:00'),
    ('bach-coord', 'v2_mail_routes', datetime('now') || '+00:00'),
    ('bach-coord', 'v2_known_files', datetime('now') || '+00:00'),
    ('bach-coord', 'v2_hook_calls', datetime('now') || '+00:00'),
    ('bach-coord', 'v2_automatic_presence', datetime('now') || '+00:00'),
    ('bach-coord', 'v2_steering', datetime('now') || '+00:00'),
    ('bach-coord', 'v2_exchange', datetime('now') || '+00:00'),
    ('bach-coord', 'v2_event_indexes', datetime('now') || '+00:00'),
    ('bach-coord', 'v2_instance_indexes', datetime('now') || '+00:00'),
    ('bach-coord', 'v2_receipts', datetime('now') || '+00:00');
