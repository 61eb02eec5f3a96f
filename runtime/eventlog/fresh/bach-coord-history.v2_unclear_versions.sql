-- Written by: python -m tests.eventlog.test_fresh_scripts
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE TABLE "contents" (
   "sha256" TEXT PRIMARY KEY,
   "data" BLOB
, "base" TEXT);
CREATE TABLE versions (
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
        , "spelling" TEXT, "created" INTEGER, "via" TEXT, "certainty" TEXT, "conversation" TEXT, "turn" REAL, "task" TEXT, "command" TEXT, "event" INTEGER, "candidates" TEXT, "cause" INTEGER, "undoes" TEXT);
CREATE INDEX "idx_versions_path"
    ON "versions" ("path");
CREATE INDEX "idx_versions_sha256"
    ON "versions" ("sha256");
CREATE INDEX "idx_versions_pinned_seen"
    ON "versions" ("pinned", "seen");
CREATE TABLE "bak_files" (
   "path" TEXT,
   "sha256" TEXT,
   PRIMARY KEY ("path", "sha256")
);
CREATE INDEX versions_of_conversation ON versions (conversation) WHERE conversation IS NOT NULL;
CREATE TABLE "absent_files" (
   "path" TEXT PRIMARY KEY,
   "seen" REAL
);
CREATE INDEX contents_on_base ON contents (base) WHERE base IS NOT NULL;
CREATE TABLE "usage" (
   "path" TEXT PRIMARY KEY,
   "bytes" INTEGER
);
CREATE INDEX "idx_usage_bytes"
    ON "usage" ("bytes");
CREATE INDEX "idx_absent_files_seen"
    ON "absent_files" ("seen");
CREATE INDEX "idx_versions_at"
    ON "versions" ("at");
CREATE INDEX versions_of_partner ON versions (partner, at) WHERE partner IS NOT NULL;
CREATE INDEX versions_of_command ON versions (command) WHERE command IS NOT NULL;
CREATE TABLE "scanned_checkouts" (
   "checkout" TEXT PRIMARY KEY,
   "head" TEXT,
   "at" REAL,
   "last_version" INTEGER
);
CREATE TABLE scanned_files (
            checkout TEXT NOT NULL,
            path TEXT NOT NULL,
            signature TEXT,
            version INTEGER,
            standing TEXT NOT NULL,
            PRIMARY KEY (checkout, path)
        ) WITHOUT ROWID;
CREATE TABLE "commands" (
   "id" TEXT PRIMARY KEY,
   "at" REAL,
   "call" TEXT,
   "text" TEXT,
   "task" TEXT,
   "reading" TEXT
);
CREATE INDEX "idx_commands_at"
    ON "commands" ("at");
CREATE TABLE "head_moves" (
   "checkout" TEXT,
   "at" REAL,
   "old" TEXT,
   "new" TEXT,
   "partner" TEXT,
   "conversation" TEXT,
   "command" TEXT
);
CREATE INDEX "idx_head_moves_at"
    ON "head_moves" ("at");
CREATE TABLE "undo_plans" (
   "id" TEXT PRIMARY KEY,
   "at" REAL,
   "files" TEXT,
   "is_recorded" INTEGER
);
CREATE INDEX versions_unclear ON versions (candidates) WHERE candidates IS NOT NULL;
INSERT INTO _sqlite_migrations (migration_set, name, applied_at) VALUES
    ('bach-coord-history', 'v1_history', datetime('now') || '+00:00'),
    ('bach-coord-history', 'v2_origins', datetime('now') || '+00:00'),
    ('bach-coord-history', 'v2_deltas', datetime('now') || '+00:00'),
    ('bach-coord-history', 'v2_changes', datetime('now') || '+00:00'),
    ('bach-coord-history', 'v2_unclear_versions', datetime('now') || '+00:00');
