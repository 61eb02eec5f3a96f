BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'bach-coord-history','v1_history','2026-12-26 08:28:44.510028+00:00');
CREATE TABLE "bak_files" (
   "path" TEXT,
   "sha256" TEXT,
   PRIMARY KEY ("path", "sha256")
);
INSERT INTO "bak_files" VALUES('/srv/project/PLAN.md','2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806');
INSERT INTO "bak_files" VALUES('/srv/project/PLAN.md','27dd8ed44a83ff94d557f9fd0412ed5a8cbca69ea04922d88c01184a07300a5a');
CREATE TABLE "contents" (
   "sha256" TEXT PRIMARY KEY,
   "data" BLOB
);
INSERT INTO "contents" VALUES('2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806',X'7801CBCF4BE5020003DE014D');
INSERT INTO "contents" VALUES('27dd8ed44a83ff94d557f9fd0412ed5a8cbca69ea04922d88c01184a07300a5a',X'78012B29CFE7020004210165');
INSERT INTO "contents" VALUES('982d9e3eb996f559e633f4d194def3761d909f5a3b647d1a851fead67c32c9d1',X'78012B49AD280100046701C6');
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
        );
INSERT INTO "versions" VALUES(1,'/srv/project/PLAN.md',1.79827372451317024238e+09,1.79827372492650318144e+09,'claude','write','2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806',4,420,0);
INSERT INTO "versions" VALUES(2,'/srv/project/PLAN.md',1.79827372492799210552e+09,1.7982737255506420135e+09,'gemini','write','27dd8ed44a83ff94d557f9fd0412ed5a8cbca69ea04922d88c01184a07300a5a',4,420,0);
INSERT INTO "versions" VALUES(3,'/srv/project/notes',1.79827372599800157544e+09,1.79827372599800157544e+09,'codex','edited','982d9e3eb996f559e633f4d194def3761d909f5a3b647d1a851fead67c32c9d1',4,420,0);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX "idx_versions_path"
    ON "versions" ("path");
CREATE INDEX "idx_versions_sha256"
    ON "versions" ("sha256");
CREATE INDEX "idx_versions_pinned_seen"
    ON "versions" ("pinned", "seen");
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('versions',3);
COMMIT;
