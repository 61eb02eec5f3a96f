BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'bach-coord-history','v1_history','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'bach-coord-history','v2_origins','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'bach-coord-history','v2_deltas','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'bach-coord-history','v2_changes','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(5,'bach-coord-history','v2_unclear_versions','2027-01-01 02:21:55+00:00');
CREATE TABLE "absent_files" (
   "path" TEXT PRIMARY KEY,
   "seen" REAL
);
INSERT INTO "absent_files" VALUES('/srv/project/held',1.79877012318356680874e+09);
CREATE TABLE "bak_files" (
   "path" TEXT,
   "sha256" TEXT,
   PRIMARY KEY ("path", "sha256")
);
INSERT INTO "bak_files" VALUES('/srv/project/PLAN.md','2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806');
CREATE TABLE "commands" (
   "id" TEXT PRIMARY KEY,
   "at" REAL,
   "call" TEXT,
   "text" TEXT,
   "task" TEXT,
   "reading" TEXT
);
INSERT INTO "commands" VALUES('command_ce2eccc9d9a6',1.79877011895913314822e+09,'"sed -i ''2s/line 2/second/'' parser.py && echo notes > notes.txt"','sed -i ''2s/line 2/second/'' parser.py && echo notes > notes.txt','name the second line','[["/srv/project/parser.py", "/srv/project/notes.txt"], [], false, false, false]');
INSERT INTO "commands" VALUES('command_011ba453d12a',1.79877011908116865154e+09,'','git reset --hard',NULL,'null');
CREATE TABLE "contents" (
   "sha256" TEXT PRIMARY KEY,
   "data" BLOB
, "base" TEXT);
INSERT INTO "contents" VALUES('2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806',X'7801CBCF4BE5020003DE014D',NULL);
INSERT INTO "contents" VALUES('27dd8ed44a83ff94d557f9fd0412ed5a8cbca69ea04922d88c01184a07300a5a',X'78012B29CFE7020004210165',NULL);
INSERT INTO "contents" VALUES('d782ac1cf1e61a2147d58a97cdbcd5b91403ff486b257cf8546c40611c3fc65f',X'78016DCFB10D83300044D13E537884DC1D84300E851148564026FB0BA58D7EFBBAD7F64F2D2AC75ABE5B2DE7D2AFDA1FED87260CE1403812BE0827C237E14CA8272A9E8429E14AD812BE8431E14C5813DE8C37E3CD7833DE8C37E3CD7833DE8C37E32D780BDE82B7E02D780BDE82B7E02D780BDE86FFDB0D3F3C1F9C',NULL);
INSERT INTO "contents" VALUES('2532a3f3231d1e0399de6dd17852d955ce38e8c366ab3242b4c48254a04cdcf7',X'78BB3F3C1F9C4BCE492C4D49552F56004B8FE6B6D1DC369ADB6897DB00F2632273','d782ac1cf1e61a2147d58a97cdbcd5b91403ff486b257cf8546c40611c3fc65f');
INSERT INTO "contents" VALUES('444e0fffbd825e9610ff5b199485707a0c895339ae80c15cc8a8aee41b106fda',X'7801CBCB2F492DE6020008B40234',NULL);
INSERT INTO "contents" VALUES('da84e0669ecba006a1cdcc49e51c503a00bf99153a080f1c299e6312d4e02b1d',X'78BBF26322734BC693DB8A5393F3F3524673DB686E1BCD6DD4C96D009FEF22F5','2532a3f3231d1e0399de6dd17852d955ce38e8c366ab3242b4c48254a04cdcf7');
CREATE TABLE "head_moves" (
   "checkout" TEXT,
   "at" REAL,
   "old" TEXT,
   "new" TEXT,
   "partner" TEXT,
   "conversation" TEXT,
   "command" TEXT
);
CREATE TABLE "scanned_checkouts" (
   "checkout" TEXT PRIMARY KEY,
   "head" TEXT,
   "at" REAL,
   "last_version" INTEGER
);
INSERT INTO "scanned_checkouts" VALUES('/srv/project','951d467cb668e20968025b536de515733d236d6c',1.79877011932901024818e+09,6);
CREATE TABLE scanned_files (
            checkout TEXT NOT NULL,
            path TEXT NOT NULL,
            signature TEXT,
            version INTEGER,
            standing TEXT NOT NULL,
            PRIMARY KEY (checkout, path)
        ) WITHOUT ROWID;
INSERT INTO "scanned_files" VALUES('/srv/project','/srv/project/PLAN.md','4 88 33188 1798770115277076680 1798770115277138506',2,'uncommitted');
INSERT INTO "scanned_files" VALUES('/srv/project','/srv/project/notes.txt','6 268 33188 1798770118974425353 1798770118974425353',5,'uncommitted');
INSERT INTO "scanned_files" VALUES('/srv/project','/srv/project/parser.py','878 267 33188 1798770118974125742 1798770118974125742',6,'uncommitted');
CREATE TABLE "undo_plans" (
   "id" TEXT PRIMARY KEY,
   "at" REAL,
   "files" TEXT,
   "is_recorded" INTEGER
);
CREATE TABLE "usage" (
   "path" TEXT PRIMARY KEY,
   "bytes" INTEGER
);
INSERT INTO "usage" VALUES('/srv/project/PLAN.md',824);
INSERT INTO "usage" VALUES('/srv/project/parser.py',1389);
INSERT INTO "usage" VALUES('/srv/project/notes.txt',814);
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
INSERT INTO "versions" VALUES(1,'/srv/project/PLAN.md',1.79877011526921248441e+09,1.79877011526921248441e+09,NULL,'found','2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806',4,420,0,NULL,0,'outside',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "versions" VALUES(2,'/srv/project/PLAN.md',1.79877011528818535803e+09,1.79877011896735739711e+09,'user','write','27dd8ed44a83ff94d557f9fd0412ed5a8cbca69ea04922d88c01184a07300a5a',4,420,0,NULL,0,'write','certain',NULL,NULL,NULL,NULL,3,NULL,NULL,NULL);
INSERT INTO "versions" VALUES(3,'/srv/project/parser.py',1.79877011884436726566e+09,1.79877011884436726566e+09,NULL,'found','d782ac1cf1e61a2147d58a97cdbcd5b91403ff486b257cf8546c40611c3fc65f',871,420,0,NULL,0,'outside',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "versions" VALUES(4,'/srv/project/parser.py',1.79877011887982678414e+09,1.79877011896748661987e+09,'claude','edited','2532a3f3231d1e0399de6dd17852d955ce38e8c366ab3242b4c48254a04cdcf7',878,420,0,NULL,0,'edit','certain','conversation_f538bf375aea',1798770118.77778,'name the first line',NULL,25,NULL,NULL,NULL);
INSERT INTO "versions" VALUES(5,'/srv/project/notes.txt',1.7987701190061933994e+09,1.7987701190061933994e+09,'gemini','edited','444e0fffbd825e9610ff5b199485707a0c895339ae80c15cc8a8aee41b106fda',6,420,0,NULL,1,'shell','certain','conversation_21a12d9b7657',1.79877011891689157479e+09,'name the second line','command_ce2eccc9d9a6',30,NULL,NULL,NULL);
INSERT INTO "versions" VALUES(6,'/srv/project/parser.py',1.79877011900658106803e+09,1.79877011900658106803e+09,'gemini','edited','da84e0669ecba006a1cdcc49e51c503a00bf99153a080f1c299e6312d4e02b1d',878,420,0,NULL,0,'shell','certain','conversation_21a12d9b7657',1.79877011891689157479e+09,'name the second line','command_ce2eccc9d9a6',30,NULL,NULL,NULL);
INSERT INTO "versions" VALUES(7,'/srv/project/notes.txt',1.79877011936157536501e+09,1.79877011936157536501e+09,'user','undo',NULL,0,NULL,0,NULL,0,'undo','certain',NULL,NULL,NULL,NULL,35,NULL,NULL,'[5]');
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX "idx_versions_path"
    ON "versions" ("path");
CREATE INDEX "idx_versions_sha256"
    ON "versions" ("sha256");
CREATE INDEX "idx_versions_pinned_seen"
    ON "versions" ("pinned", "seen");
CREATE INDEX versions_of_conversation ON versions (conversation) WHERE conversation IS NOT NULL;
CREATE INDEX contents_on_base ON contents (base) WHERE base IS NOT NULL;
CREATE INDEX "idx_usage_bytes"
    ON "usage" ("bytes");
CREATE INDEX "idx_absent_files_seen"
    ON "absent_files" ("seen");
CREATE INDEX "idx_versions_at"
    ON "versions" ("at");
CREATE INDEX versions_of_partner ON versions (partner, at) WHERE partner IS NOT NULL;
CREATE INDEX versions_of_command ON versions (command) WHERE command IS NOT NULL;
CREATE INDEX "idx_commands_at"
    ON "commands" ("at");
CREATE INDEX "idx_head_moves_at"
    ON "head_moves" ("at");
CREATE INDEX versions_unclear ON versions (candidates) WHERE candidates IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('versions',7);
COMMIT;
