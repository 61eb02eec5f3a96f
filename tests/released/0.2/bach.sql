BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'bach-coord','v1_event_log','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'bach-coord','v1_partners','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'bach-coord','v1_bridge','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'bach-coord','v1_agents','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(5,'bach-coord','v2_unread_mail','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(6,'bach-coord','v2_locks','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(7,'bach-coord','v2_mail_routes','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(8,'bach-coord','v2_known_files','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(9,'bach-coord','v2_hook_calls','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(10,'bach-coord','v2_automatic_presence','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(11,'bach-coord','v2_steering','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(12,'bach-coord','v2_exchange','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(13,'bach-coord','v2_event_indexes','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(14,'bach-coord','v2_instance_indexes','2027-01-01 01:58:00+00:00');
INSERT INTO "_sqlite_migrations" VALUES(15,'bach-coord','v2_receipts','2027-01-01 01:58:00+00:00');
CREATE TABLE "abandoned_locks" (
   "key" TEXT PRIMARY KEY,
   "path" TEXT,
   "partner" TEXT,
   "session" TEXT,
   "died" INTEGER,
   "since" REAL,
   "at" REAL
);
CREATE TABLE "agent_sights" (
   "reader" TEXT,
   "path" TEXT,
   "seen" TEXT,
   "pending" TEXT,
   "at" REAL,
   PRIMARY KEY ("reader", "path")
);
INSERT INTO "agent_sights" VALUES('claude:session-0','/srv/project/parser.py','2532a3f3231d1e0399de6dd17852d955ce38e8c366ab3242b4c48254a04cdcf7',NULL,1.79876868419016551969e+09);
INSERT INTO "agent_sights" VALUES('gemini:session-1','/srv/project/parser.py','2532a3f3231d1e0399de6dd17852d955ce38e8c366ab3242b4c48254a04cdcf7',NULL,1.79876868429645204536e+09);
CREATE TABLE "bridge_memory" (
   "key" TEXT PRIMARY KEY,
   "value" TEXT
);
INSERT INTO "bridge_memory" VALUES('inbox','05c5d8874223');
INSERT INTO "bridge_memory" VALUES('choices','{"marks": {"bach/away": 4294967297}, "taken": {}}');
INSERT INTO "bridge_memory" VALUES('status serial','1798768687538');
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
INSERT INTO "deliveries" VALUES(1,'in','telegram','111','7001:111:1','1','111','@codex from the phone',1798768683.0,NULL);
INSERT INTO "deliveries" VALUES(2,'out','telegram','111','d7c289b35d5f3cc5','1',NULL,'codex is not online on PC-A. The message waits in its mailbox.',1.79876868394854283333e+09,1);
INSERT INTO "deliveries" VALUES(3,'in','telegram','111','7001:111:3','3','111','/away',1798768684.0,NULL);
INSERT INTO "deliveries" VALUES(4,'out','telegram','111','4e84807c4f718fde','3',NULL,'You are away until /back. What your agents need comes here at once.',1.79876868472481608388e+09,3);
INSERT INTO "deliveries" VALUES(5,'out','telegram','111','f2c31bc7d2a36e53',NULL,NULL,'claude in /srv/project on PC-A asks to run a command:

```bash
# in: "/srv/project"
make
```

Allow: /yes v62yc   Deny: /no v62yc   Open for 10 min.',1.79876868523963761334e+09,NULL);
INSERT INTO "deliveries" VALUES(6,'in','telegram','111','7001:111:6','6','111','/no v62yc',1798768685.0,NULL);
INSERT INTO "deliveries" VALUES(7,'out','telegram','111','d96aed03f5898623','6',NULL,'claude is told that it may not.',1.79876868528866243369e+09,6);
INSERT INTO "deliveries" VALUES(8,'out','telegram','111','258f333535415aec',NULL,NULL,'claude in /srv/project on PC-A asks to run a command:

```bash
# in: "/srv/project"
make
```

Denied from the chat.',1.7987686854658668041e+09,NULL);
INSERT INTO "deliveries" VALUES(9,'in','telegram','111','7001:111:8','8','111','/stop gemini',1798768685.0,NULL);
INSERT INTO "deliveries" VALUES(10,'out','telegram','111','31302626e3d0025b','8',NULL,'gemini@PC-A stops at its next tool call. A command that is running runs to its end.',1.79876868552174115178e+09,9);
INSERT INTO "deliveries" VALUES(11,'out','telegram','111','1c86ff7261e7831f',NULL,NULL,'claude in project has finished after 1.5 s. It changed parser.py. (PC-A)',1.79876868703530502324e+09,NULL);
INSERT INTO "deliveries" VALUES(12,'out','telegram','111','da26c5539aff84d1',NULL,'claude','[claude@PC-A] still to send',1.79876868931045985223e+09,NULL);
CREATE TABLE "delivery_extras" (
   "delivery" INTEGER PRIMARY KEY,
   "extras" TEXT
);
INSERT INTO "delivery_extras" VALUES(1,'{"agent": "codex"}');
INSERT INTO "delivery_extras" VALUES(2,'{"agent": "codex"}');
INSERT INTO "delivery_extras" VALUES(5,'{"is_markdown": true, "buttons": [["Allow", "/yes v62yc", "\u2705"], ["Deny", "/no v62yc", "\u274c"]], "agent": "claude", "conversation": "conversation_53f5cc1d90e6", "on_yes": "/yes v62yc", "on_no": "/no v62yc"}');
INSERT INTO "delivery_extras" VALUES(7,'{"agent": "claude", "conversation": "conversation_53f5cc1d90e6"}');
INSERT INTO "delivery_extras" VALUES(8,'{"is_markdown": true, "replaces": 5, "agent": "claude", "conversation": "conversation_53f5cc1d90e6", "on_yes": "/yes v62yc", "on_no": "/no v62yc"}');
INSERT INTO "delivery_extras" VALUES(10,'{"agent": "gemini", "conversation": "conversation_064e1a11b43a"}');
INSERT INTO "delivery_extras" VALUES(11,'{"is_markdown": true, "agent": "claude", "conversation": "conversation_53f5cc1d90e6"}');
INSERT INTO "delivery_extras" VALUES(12,'{"is_markdown": true, "agent": "claude"}');
CREATE TABLE "delivery_mail" (
   "message" INTEGER PRIMARY KEY,
   "delivery" INTEGER
);
INSERT INTO "delivery_mail" VALUES(1,1);
INSERT INTO "delivery_mail" VALUES(4,12);
CREATE TABLE "hook_calls" (
   "run" TEXT PRIMARY KEY,
   "event" TEXT,
   "source" TEXT,
   "repeats" TEXT,
   "at" REAL
);
INSERT INTO "hook_calls" VALUES('3b411e278eaf','c1c54514f6231fcd20bdf7d8b40128969c81913ebd87805cd2026911db296df6','claude',NULL,1.7987686812362554073e+09);
INSERT INTO "hook_calls" VALUES('90ded141473c','dd99b5337a843affee1e65db23e01141ec3bf08b990360e655bbfc730e051b91','claude',NULL,1.79876868401954340941e+09);
INSERT INTO "hook_calls" VALUES('3bf54324793f','aab1a8798f9f3b1241d724055d9159247655ddbb50a071996665af94eaadf2c2','gemini',NULL,1.79876868408345460897e+09);
INSERT INTO "hook_calls" VALUES('920d7a14819c','136d48730bc70eaaaaf09afa8ed264a32614fc031ec14c48f3fd85b5b85c7ab7','claude',NULL,1.7987686841094202995e+09);
INSERT INTO "hook_calls" VALUES('2a81c1d92b1d','26b29e29aa82ceb79f041a38555ed4724a283dd5a0e26fda72096901b172320f','claude',NULL,1.79876868414309453968e+09);
INSERT INTO "hook_calls" VALUES('b6ec971b0400','e7eed916758afe7b5c01d6107ea00bfbdcc4c07a7ce1696544549fbaa5dafb65','claude',NULL,1.79876868417999863621e+09);
INSERT INTO "hook_calls" VALUES('9c33a4d08a7c','b7c506b466e809ff6bd3e577543c5abf8f700e57cb924052b7dbfd8e74249104','gemini',NULL,1.79876868422316193584e+09);
INSERT INTO "hook_calls" VALUES('d12a92430cfb','5702707f471f3d381a4c97b818f3082eba3ff1b941936be79f62e6806394a4a9','gemini',NULL,1.79876868426462984077e+09);
INSERT INTO "hook_calls" VALUES('ecb3c9286c6c','de3e470c74425c9b662dadee461f2aac50e6219ab3a7fc14cb95b3d8cebea8ca','gemini',NULL,1.79876868432862234113e+09);
INSERT INTO "hook_calls" VALUES('0fb5b5124401','2ba95058f827802a16e7ddfa2a15d84d0dfd73415ee8f4da865f26095b159363','gemini',NULL,1.79876868440454673768e+09);
INSERT INTO "hook_calls" VALUES('ad7a8319a56f','97494c9aee23073421f5f3829767d6ed47e68136c758fbe7280efa21b4a84998','claude --approve --entry user',NULL,1.79876868493300342555e+09);
INSERT INTO "hook_calls" VALUES('f44ee4b447e6','9324108215c280c8af7b28edeb10aa18c0c3e454126104fa8fd74a5454ef363f','claude',NULL,1.79876868557235074048e+09);
INSERT INTO "hook_calls" VALUES('fa7abbc94e0b','27f66f13ebbe37261904fcbfad1baa61a20bbd415a6e2ff1a369a195bec59b79','claude',NULL,1.79876868561904430386e+09);
INSERT INTO "hook_calls" VALUES('5999aafd7277','49a8b6d66d4b8635d309ebca018a869087f90e5c263bb63a9f071553cc36e9fb','gemini',NULL,1.79876868565859222414e+09);
CREATE TABLE "known_files" (
   "reader" TEXT,
   "path" TEXT,
   "content" TEXT,
   "signature" TEXT,
   "at" REAL,
   "is_quiet" INTEGER,
   PRIMARY KEY ("reader", "path")
);
INSERT INTO "known_files" VALUES('claude:session-0','/srv/project/parser.py','2532a3f3231d1e0399de6dd17852d955ce38e8c366ab3242b4c48254a04cdcf7','878 14 1798768684154306606 1798768684154306606',1.79876868419308423999e+09,0);
INSERT INTO "known_files" VALUES('gemini:session-1','/srv/project/notes.txt','444e0fffbd825e9610ff5b199485707a0c895339ae80c15cc8a8aee41b106fda','6 256 1798768684306030262 1798768684306030262',1.79876868437271714203e+09,0);
INSERT INTO "known_files" VALUES('gemini:session-1','/srv/project/parser.py','da84e0669ecba006a1cdcc49e51c503a00bf99153a080f1c299e6312d4e02b1d','878 255 1798768684302353958 1798768684302353958',1.79876868437300252911e+09,0);
CREATE TABLE "machine_checkpoint" (
   "machine" TEXT,
   "instance" TEXT,
   "state" TEXT,
   "event" INTEGER,
   "hash" TEXT,
   "context" TEXT,
   PRIMARY KEY ("machine", "instance")
);
INSERT INTO "machine_checkpoint" VALUES('lock','user:/srv/project/PLAN.md','waiting',2,'8226f5dd2246ec23d0f9138b884108e5','{"backup":true,"call":null,"file":null,"folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"process","partner":"user","path":"/srv/project/PLAN.md","process":"dca56dc5/2519d08d/4026531836/25258/2689984","quiet":false,"session":"session_db61dac9973a","ticket":null,"token":"bach53282e2b317d","under":[]}');
INSERT INTO "machine_checkpoint" VALUES('partner','user','online',1,'7f823a3fe92bdf20be375476c37f66c6','{"asked":"user","checkout":"/srv/project","is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/16460/2637457","processes":[],"root":"/srv/project","session":"session_db61dac9973a","since":1798768680.909639,"task":null}');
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
INSERT INTO "machine_events" VALUES(3,'2027-01-01T01:58:00.926898+00:00','lock','user:/srv/project/PLAN.md','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/PLAN.md.lock.user","holders":[],"limit":60,"process":"dca56dc5/2519d08d/4026531836/25258/2689984","waited":0.0073}','{"nobody_in_the_way":true}','user','PC-A','5433cb3cfca5','user','/srv/project/PLAN.md',2,'d3a835b2e3b1','838ba8dadd0e759f426da90dcbf9a1da');
INSERT INTO "machine_events" VALUES(4,'2027-01-01T01:58:00.960211+00:00','lock','user:/srv/project/PLAN.md','released','locked','free','{}','{}','user','PC-A','5433cb3cfca5','user','/srv/project/PLAN.md',3,'d3a835b2e3b1','5989635f148a4fb71b84056be5e460f7');
INSERT INTO "machine_events" VALUES(5,'2027-01-01T01:58:01.633105+00:00','hook_server','15a3d561bec5','lock_taken','starting','locked','{"lock_file":"/srv/PC-A/home/data/hook-servers/2c6db1a6021f/lock","process":"dca56dc5/2519d08d/4026531836/25285/2690045","step":1}','{}','hook_server','PC-A','15a3d561bec5',NULL,NULL,NULL,'5416a484064e','0415791d81b0fdff07c3bee6347403dd');
INSERT INTO "machine_events" VALUES(6,'2027-01-01T01:58:01.651936+00:00','hook_server','15a3d561bec5','listening','locked','serving','{"step":2}','{}','hook_server','PC-A','15a3d561bec5',NULL,NULL,5,'5416a484064e','56f0672cbded8a3a1892c9e886b862d8');
INSERT INTO "machine_events" VALUES(7,'2027-01-01T01:58:02.022964+00:00','tray','2a9452d1b326','lock_taken','starting','seizing','{"lock_file":"/srv/PC-A/tmp/bach_bridge_tray.lock","process":"dca56dc5/2519d08d/4026531836/25303/2690089","standby":false,"step":1}','{"asked_to_stand_by":false}','tray','PC-A','2a9452d1b326',NULL,NULL,NULL,'18fba93abb36','72f51695d3c086f9f1d4fe7c8e294c24');
INSERT INTO "machine_events" VALUES(8,'2027-01-01T01:58:02.038665+00:00','tray','2a9452d1b326','daemon_started','seizing','supervising','{"daemon":"65013e407822","step":2}','{}','tray','PC-A','2a9452d1b326',NULL,NULL,7,'18fba93abb36','85e5fe6230d68606a15eeb386742444b');
INSERT INTO "machine_events" VALUES(9,'2027-01-01T01:58:02.484268+00:00','daemon','65013e407822','lock_taken','starting','locked','{"exchanges":true,"lock_file":"/srv/PC-A/tmp/bach_bridge.lock","process":"dca56dc5/2519d08d/4026531836/25322/2690124","standby":false,"step":1,"store":"folder:/srv/torch"}','{"asked_to_stand_by":false}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'88edc6a63fa6','2843db3070da38cbf27050df65db98fc');
INSERT INTO "machine_events" VALUES(10,'2027-01-01T01:58:02.595183+00:00','daemon','65013e407822','torch_seized','locked','torch_held','{"epoch":1798768682591,"forced":true,"last_holder":null,"step":2,"taken_from":null}','{}','daemon','PC-A','65013e407822',NULL,NULL,9,'88edc6a63fa6','f3b9111800cd05346f6e3f44ac4f1d5b');
INSERT INTO "machine_events" VALUES(11,'2027-01-01T01:58:03.896595+00:00','connector','telegram','polled','untried','listening','{"cause":null,"last_cause":null}','{}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'5971ccead28d','2d093b51c40a847a4409284d123c5077');
INSERT INTO "machine_events" VALUES(12,'2027-01-01T01:58:03.931410+00:00','peer','5a45c5fada6fb8b2','looked','unknown','running','{"age":0.404,"is_stopped":false,"limit":300,"peer_pc":"PC-B"}','{"is_running":true}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'d354b7af1d83','9d1ea455e49f96a5af645b1c109efa23');
INSERT INTO "machine_events" VALUES(13,'2027-01-01T01:58:03.944574+00:00','delivery','1','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"here":"05c5d8874223","shift":"96f241ae","taken_by":[]}','{"not_taken":true}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'d7060a0619af','564e641fd6f1075196d0ffd512dfd544');
INSERT INTO "machine_events" VALUES(14,'2027-01-01T01:58:03.946213+00:00','delivery','1','looked_up','received','accepted','{"consumed":false,"here":"05c5d8874223","taken_by":["05c5d8874223"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','65013e407822',NULL,NULL,13,'d7060a0619af','647c51b2e05428c688963425b0722809');
INSERT INTO "machine_events" VALUES(15,'2027-01-01T01:58:03.947986+00:00','delivery','1','read','accepted','posted','{"absent_pcs":[],"age":0.948,"age_limit":3600,"ahead":0,"behind":0,"body_length":14,"command":null,"files":0,"first_part":null,"has_author":true,"length":21,"length_limit":65536,"may_continue":false,"namesakes":[],"online":[],"only_elsewhere":false,"pc_is_unknown":false,"quote_is_unclear":false,"recipients":["codex"],"responder":false,"unfetched":0}','{"for_an_absent_pc":false,"for_another_bot":false,"for_no_known_pc":false,"for_nobody":false,"for_other_pcs":false,"for_the_absent":true,"has_files_to_fetch":false,"is_command":false,"is_later_part":false,"looks_at_a_project":false,"may_go_on":false,"must_wait":false,"needs_an_author":false,"not_text":false,"on_several_pcs":false,"only_a_name":false,"too_long":false,"too_old_to_obey":false,"unknown_command":false,"unsure_whom":false,"waits_its_turn":false}','daemon','PC-A','65013e407822',NULL,NULL,14,'d7060a0619af','d1e88a04fb0a40c5f25b8b2cc3b53b19');
INSERT INTO "machine_events" VALUES(16,'2027-01-01T01:58:03.948661+00:00','delivery','2','handed_in','new','pending','{"answers":1,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'d7060a0619af','f730f7cf17a5346296c9c71374745330');
INSERT INTO "machine_events" VALUES(17,'2027-01-01T01:58:03.949945+00:00','delivery','2','turn_came','pending','sending','{"due_in":0.0,"shift":"96f241ae","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','65013e407822',NULL,NULL,16,'d7060a0619af','de7c20654a8bd48c38b921bce58c7966');
INSERT INTO "machine_events" VALUES(18,'2027-01-01T01:58:03.954738+00:00','delivery','2','part_sent','sending','sent','{"done":62,"due":0,"failures":0,"length":62,"unknown":false}','{"parts_remain":false}','daemon','PC-A','65013e407822',NULL,NULL,17,'d7060a0619af','6f2c060f64e45a710c2c27b091f1fd7f');
INSERT INTO "machine_events" VALUES(19,'2027-01-01T01:58:04.021970+00:00','partner','claude','clocked_in','offline','online','{"alive":null,"asked":"claude","bach_row":false,"branch":"master","caller":"claude:session-0","checkout":"/srv/project","crashed_for":null,"holder":null,"is_repository":true,"opened_by":"startup","opener":"startup","owner":"claude:session-0","processes":["dca56dc5/2519d08d/4026531836/25492/2690316"],"root":"/srv/project","session":"session_3176468dc2b5","session_opener":null,"since":1798768684.0219138,"task":null,"untold_losses":0}','{"no_bach_session":true}',NULL,'PC-A','90ded141473c','claude',NULL,NULL,'3ea383d75ff4','8a2a249392406ea2778af9c0ffb7224e');
INSERT INTO "machine_events" VALUES(20,'2027-01-01T01:58:04.026671+00:00','conversation','conversation_53f5cc1d90e6','started','ended','idle','{"began":1798768684.026631,"branch":"master","caller":"claude:session-0","checkout":"/srv/project","client":"claude","interrupted":false,"is_repository":true,"partner":"claude","process":"dca56dc5/2519d08d/4026531836/25492/2690316","report_file":"/srv/home/.claude/sessions/25492.json","root":"/srv/project","since":1798768684.026631,"turn_began":1798768684.026631,"turn_ended":1798768684.026631,"wakes":0}','{}','claude','PC-A','90ded141473c','claude',NULL,NULL,'a264e76c5a08','0514bf14756a07754a1eb993afb5ae8f');
INSERT INTO "machine_events" VALUES(21,'2027-01-01T01:58:04.084362+00:00','partner','gemini','clocked_in','offline','online','{"alive":null,"asked":"gemini","bach_row":false,"branch":"master","caller":"gemini:session-1","checkout":"/srv/project","crashed_for":null,"holder":null,"is_repository":true,"opened_by":"startup","opener":"startup","owner":"gemini:session-1","processes":["dca56dc5/2519d08d/4026531836/25502/2690324"],"root":"/srv/project","session":"session_2b760ae14025","session_opener":null,"since":1798768684.0843232,"task":null,"untold_losses":0}','{"no_bach_session":true}',NULL,'PC-A','3bf54324793f','gemini',NULL,NULL,'3ea383d75ff4','2b319f76d14c2986545035312fbd9759');
INSERT INTO "machine_events" VALUES(22,'2027-01-01T01:58:04.087211+00:00','conversation','conversation_064e1a11b43a','started','ended','idle','{"began":1798768684.0871782,"branch":"master","caller":"gemini:session-1","checkout":"/srv/project","client":"gemini","interrupted":false,"is_repository":true,"partner":"gemini","process":"dca56dc5/2519d08d/4026531836/25502/2690324","report_file":null,"root":"/srv/project","since":1798768684.0871782,"turn_began":1798768684.0871782,"turn_ended":1798768684.0871782,"wakes":0}','{}','gemini','PC-A','3bf54324793f','gemini',NULL,NULL,'a264e76c5a08','b3d3ca4108acb91b22b50e5710e8c069');
INSERT INTO "machine_events" VALUES(23,'2027-01-01T01:58:04.112284+00:00','conversation','conversation_53f5cc1d90e6','prompted','idle','working','{"interrupted":false,"since":1798768684.1122527,"turn_began":1798768684.1122527,"turn_ended":null,"wakes":0}','{}','claude','PC-A','920d7a14819c','claude',NULL,20,'a264e76c5a08','3dc4294cc90ae61ea3543a682750b0c2');
INSERT INTO "machine_events" VALUES(24,'2027-01-01T01:58:04.146152+00:00','lock','claude:/srv/project/parser.py','requested','free','waiting','{"backup":true,"call":"call-(''parser.py'',)","file":null,"folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"edit","partner":"claude","path":"/srv/project/parser.py","process":"dca56dc5/2519d08d/4026531836/25285/2690045","quiet":true,"session":"session_3176468dc2b5","ticket":null,"token":"bachfe01f6aee651","under":[]}','{}','claude','PC-A','2a81c1d92b1d','claude','/srv/project/parser.py',NULL,'d3a835b2e3b1','b2d0cdffca35b34b49969678bfa194f6');
INSERT INTO "machine_events" VALUES(25,'2027-01-01T01:58:04.150239+00:00','lock','claude:/srv/project/parser.py','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/.git/bach-locks/587b829d-587b829d-bachfe01f6aee651","holders":[],"limit":3.0,"process":"dca56dc5/2519d08d/4026531836/25492/2690316","waited":0.0046}','{"nobody_in_the_way":true}','claude','PC-A','2a81c1d92b1d','claude','/srv/project/parser.py',24,'d3a835b2e3b1','6082153a94246fe9e606a93f92ef6979');
INSERT INTO "machine_events" VALUES(26,'2027-01-01T01:58:04.192761+00:00','lock','claude:/srv/project/parser.py','released','locked','free','{}','{}','claude','PC-A','b6ec971b0400','claude','/srv/project/parser.py',25,'d3a835b2e3b1','f16887a1851a4d20e835cdd2f15ba037');
INSERT INTO "machine_events" VALUES(27,'2027-01-01T01:58:04.225521+00:00','conversation','conversation_064e1a11b43a','prompted','idle','working','{"interrupted":false,"since":1798768684.2254877,"turn_began":1798768684.2254877,"turn_ended":null,"wakes":0}','{}','gemini','PC-A','9c33a4d08a7c','gemini',NULL,22,'a264e76c5a08','3b63dddd166193e7eab91b4299576d2e');
INSERT INTO "machine_events" VALUES(28,'2027-01-01T01:58:04.281021+00:00','command','command_d8c3b5ea8865','announced','new','preparing','{"background_task":null,"began":1798768684.280458,"began_awake":26903.490096959,"caller":"gemini:session-1","checkout":"/srv/project","conversation":"conversation_064e1a11b43a","ended":null,"in_background":false,"is_hooked":true,"is_in_doubt":true,"is_read_only":false,"is_repository":true,"partner":"gemini","process":"dca56dc5/2519d08d/4026531836/25502/2690324","turn":1798768684.2254877}','{"may_write":true}','gemini','PC-A','d12a92430cfb','gemini','/srv/project',NULL,'551a12b438e1','5aa6e34e995c1904bdac843ef7a811b0');
INSERT INTO "machine_events" VALUES(29,'2027-01-01T01:58:04.296041+00:00','command','command_d8c3b5ea8865','scanned','preparing','running','{"left_out":0,"out_of_time":false}','{}','gemini','PC-A','d12a92430cfb','gemini','/srv/project',28,'551a12b438e1','107687206e0166b4a83f3ee25b266a39');
INSERT INTO "machine_events" VALUES(30,'2027-01-01T01:58:04.331571+00:00','command','command_d8c3b5ea8865','returned','running','ended','{"background_task":null,"ended":1798768684.331503,"is_in_doubt":false,"left_running":false}','{"goes_on":false}','gemini','PC-A','ecb3c9286c6c','gemini','/srv/project',29,'551a12b438e1','fec19dc61b64a2780ecf1004cf80f9aa');
INSERT INTO "machine_events" VALUES(31,'2027-01-01T01:58:04.344602+00:00','command','command_d8c3b5ea8865','scanned','ended','recorded','{"left_out":0,"out_of_time":false}','{"finished_in_time":true}','gemini','PC-A','ecb3c9286c6c','gemini','/srv/project',30,'551a12b438e1','537f543cf1bf8a7c32eca4ed530c82d8');
INSERT INTO "machine_events" VALUES(32,'2027-01-01T01:58:04.459601+00:00','collision','collision_c096924ba8f9','judged','new','refused','{"call":2407173668,"caller":"gemini:session-1","can_ask":false,"command":"command_2f346afcfdfb","harms":[["discard work of","claude"]],"holders":[],"is_forced":false,"others":["claude"],"owners":["claude"],"partner":"gemini","paths":["/srv/project/parser.py"],"setting":"deny"}','{"forced":false,"locked_by_another":false,"only_warns":false,"others_work_at_stake":true,"user_can_decide":false}','gemini','PC-A','0fb5b5124401','gemini','/srv/project/parser.py',NULL,'852e9e600df4','49ddba01b5967e99057a5a5cce189f2c');
INSERT INTO "machine_events" VALUES(33,'2027-01-01T01:58:04.700757+00:00','lock','user:/srv/project/notes.txt','requested','free','waiting','{"backup":false,"call":null,"file":null,"folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"process","partner":"user","path":"/srv/project/notes.txt","process":"dca56dc5/2519d08d/4026531836/25568/2690367","quiet":false,"session":"session_db61dac9973a","ticket":null,"token":"bachec9023729dd3","under":[]}','{}','user','PC-A','61818793bdea','user','/srv/project/notes.txt',NULL,'d3a835b2e3b1','47ebc5b392fa6f5ff7d8c5a4d9cd4478');
INSERT INTO "machine_events" VALUES(34,'2027-01-01T01:58:04.702713+00:00','lock','user:/srv/project/notes.txt','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/notes.txt.lock.user","holders":[],"limit":60,"process":"dca56dc5/2519d08d/4026531836/25568/2690367","waited":0.0086}','{"nobody_in_the_way":true}','user','PC-A','61818793bdea','user','/srv/project/notes.txt',33,'d3a835b2e3b1','081501a9fd5bc5e1649ba8a2349a8e2c');
INSERT INTO "machine_events" VALUES(35,'2027-01-01T01:58:04.704209+00:00','undo','undo_1c7961c7f5e9','planned','new','applying','{"conflicts":0,"files":1,"partial":false,"partner":"user","process":"dca56dc5/2519d08d/4026531836/25568/2690367"}','{"has_files":true,"later_work_overlaps":false}','user','PC-A','61818793bdea','user',NULL,NULL,'a8da8af28196','9d019269dd49320bfec051c9d529daf0');
INSERT INTO "machine_events" VALUES(36,'2027-01-01T01:58:04.707074+00:00','undo','undo_1c7961c7f5e9','applied','applying','done','{}','{}','user','PC-A','61818793bdea','user',NULL,35,'a8da8af28196','eb3378a5da0405916554b6846256b922');
INSERT INTO "machine_events" VALUES(37,'2027-01-01T01:58:04.708409+00:00','lock','user:/srv/project/notes.txt','released','locked','free','{}','{}','user','PC-A','61818793bdea','user','/srv/project/notes.txt',34,'d3a835b2e3b1','4a488d34462d196067add4f4fbbc6a71');
INSERT INTO "machine_events" VALUES(38,'2027-01-01T01:58:04.719544+00:00','delivery','3','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"here":"05c5d8874223","shift":"96f241ae","taken_by":[]}','{"not_taken":true}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'d7060a0619af','dcddf6f46c9ad2a056032d3444d48f05');
INSERT INTO "machine_events" VALUES(39,'2027-01-01T01:58:04.722653+00:00','delivery','3','looked_up','received','accepted','{"consumed":false,"here":"05c5d8874223","taken_by":["05c5d8874223"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','65013e407822',NULL,NULL,38,'d7060a0619af','4ff9bca0d0a9780d4a9540fb0ba06cf3');
INSERT INTO "machine_events" VALUES(40,'2027-01-01T01:58:04.724556+00:00','delivery','3','read','accepted','answered','{"absent_pcs":[],"age":0.724,"age_limit":3600,"ahead":0,"behind":0,"body_length":0,"command":"away","files":0,"first_part":null,"has_author":true,"length":5,"length_limit":65536,"may_continue":false,"namesakes":[],"online":[],"only_elsewhere":false,"pc_is_unknown":false,"quote_is_unclear":false,"recipients":null,"responder":false,"unfetched":0}','{"for_an_absent_pc":false,"for_another_bot":false,"for_no_known_pc":false,"for_other_pcs":false,"has_files_to_fetch":false,"is_command":true,"is_later_part":false,"looks_at_a_project":false,"may_go_on":false,"must_wait":false,"needs_an_author":false,"not_text":false,"on_several_pcs":false,"too_long":false,"too_old_to_obey":false,"unknown_command":false,"waits_its_turn":false}','daemon','PC-A','65013e407822',NULL,NULL,39,'d7060a0619af','130aba12f03a35e49bd9f6e38cb7ad6d');
INSERT INTO "machine_events" VALUES(41,'2027-01-01T01:58:04.724890+00:00','delivery','4','handed_in','new','pending','{"answers":3,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'d7060a0619af','7e5fb99b569623b23ef8e7baf859998d');
INSERT INTO "machine_events" VALUES(42,'2027-01-01T01:58:04.730606+00:00','delivery','4','turn_came','pending','sending','{"due_in":0.0,"shift":"96f241ae","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','65013e407822',NULL,NULL,41,'d7060a0619af','23e661fa1e0657fcaa57697f74e3c747');
INSERT INTO "machine_events" VALUES(43,'2027-01-01T01:58:04.734819+00:00','delivery','4','part_sent','sending','sent','{"done":67,"due":0,"failures":0,"length":67,"unknown":false}','{"parts_remain":false}','daemon','PC-A','65013e407822',NULL,NULL,42,'d7060a0619af','db4039a27e49c5c10e4e9d75a904fba0');
INSERT INTO "machine_events" VALUES(44,'2027-01-01T01:58:04.959680+00:00','permission','v62yc','requested','new','open','{"asker":"claude:session-0","conversation":"conversation_53f5cc1d90e6","holds_prompt":false,"is_on":true,"limit":600.0,"mark":"df6cd12e","partner":"claude","process":"dca56dc5/2519d08d/4026531836/25588/2690395","reaches_holder":false,"torch_is_here":true}','{"may_be_relayed":true}','claude','PC-A','ad7a8319a56f','claude',NULL,NULL,'a0dd76b4d591','f1555fc007f47236a6413f6322b897db');
INSERT INTO "machine_events" VALUES(45,'2027-01-01T01:58:05.235646+00:00','permission','v62yc','looked','open','offered','{"age":0.276,"away_limit":300.0,"chats":1,"holds_prompt":false,"limit":600.0,"prompt_age":1.009,"said_away":true}','{"no_chat_can_answer":false,"person_is_away":true}','daemon','PC-A','65013e407822','claude',NULL,44,'a0dd76b4d591','337a0053eac562a5ed11afc0bc8ce08d');
INSERT INTO "machine_events" VALUES(46,'2027-01-01T01:58:05.239826+00:00','delivery','5','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'d7060a0619af','597e8e69c2b52f228151198c139e0098');
INSERT INTO "machine_events" VALUES(47,'2027-01-01T01:58:05.240434+00:00','delivery','5','turn_came','pending','sending','{"due_in":0.0,"shift":"96f241ae","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','65013e407822',NULL,NULL,46,'d7060a0619af','e1bb3ceac80bdbf3dff48440410a3711');
INSERT INTO "machine_events" VALUES(48,'2027-01-01T01:58:05.247096+00:00','delivery','5','part_sent','sending','sent','{"done":136,"due":0,"failures":0,"length":136,"unknown":false}','{"parts_remain":false}','daemon','PC-A','65013e407822',NULL,NULL,47,'d7060a0619af','8026b060061712aca3265c6ace9fd5b2');
INSERT INTO "machine_events" VALUES(49,'2027-01-01T01:58:05.280216+00:00','delivery','6','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"here":"05c5d8874223","shift":"96f241ae","taken_by":[]}','{"not_taken":true}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'d7060a0619af','8760d971d33ef9a53da3174f1dae159e');
INSERT INTO "machine_events" VALUES(50,'2027-01-01T01:58:05.284060+00:00','delivery','6','looked_up','received','accepted','{"consumed":false,"here":"05c5d8874223","taken_by":["05c5d8874223"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','65013e407822',NULL,NULL,49,'d7060a0619af','502a00d8e407913114028686b54afd3b');
INSERT INTO "machine_events" VALUES(51,'2027-01-01T01:58:05.287811+00:00','delivery','6','read','accepted','answered','{"absent_pcs":[],"age":0.288,"age_limit":3600,"ahead":0,"behind":0,"body_length":5,"command":"no","files":0,"first_part":null,"has_author":true,"length":9,"length_limit":65536,"may_continue":false,"namesakes":[],"online":[],"only_elsewhere":false,"pc_is_unknown":false,"quote_is_unclear":false,"recipients":null,"responder":false,"unfetched":0}','{"for_an_absent_pc":false,"for_another_bot":false,"for_no_known_pc":false,"for_other_pcs":false,"has_files_to_fetch":false,"is_command":true,"is_later_part":false,"looks_at_a_project":false,"may_go_on":false,"must_wait":false,"needs_an_author":false,"not_text":false,"on_several_pcs":false,"too_long":false,"too_old_to_obey":false,"unknown_command":false,"waits_its_turn":false}','daemon','PC-A','65013e407822',NULL,NULL,50,'d7060a0619af','bc0980f4183f03bb129c81bb23113edd');
INSERT INTO "machine_events" VALUES(52,'2027-01-01T01:58:05.288491+00:00','permission','v62yc','chat_answered','offered','answered','{"age":0.053,"allows":false,"delivery":6,"has_author":true,"holds_prompt":false,"limit":600.0,"was_shown_whole":true}','{"answer_counts":true}','daemon','PC-A','65013e407822','claude',NULL,45,'a0dd76b4d591','80575e656930603f2abbefeda0fa18e4');
INSERT INTO "machine_events" VALUES(53,'2027-01-01T01:58:05.288841+00:00','delivery','7','handed_in','new','pending','{"answers":6,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'d7060a0619af','fd222c3254fde2102bd1696b6e5f2a51');
INSERT INTO "machine_events" VALUES(54,'2027-01-01T01:58:05.290869+00:00','delivery','7','turn_came','pending','sending','{"due_in":0.0,"shift":"96f241ae","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','65013e407822',NULL,NULL,53,'d7060a0619af','247727ad4f61f760b3f317062e49b6b5');
INSERT INTO "machine_events" VALUES(55,'2027-01-01T01:58:05.301209+00:00','delivery','7','part_sent','sending','sent','{"done":31,"due":0,"failures":0,"length":31,"unknown":false}','{"parts_remain":false}','daemon','PC-A','65013e407822',NULL,NULL,54,'d7060a0619af','f3f1b6f9a11eb9afb48b6759800132f4');
INSERT INTO "machine_events" VALUES(56,'2027-01-01T01:58:05.465317+00:00','permission','v62yc','collected','answered','denied','{"age":0.177,"allows":false,"holds_prompt":false,"limit":600.0}','{"chat_allows":false}','claude','PC-A','15bb666b4aae','claude',NULL,52,'a0dd76b4d591','e9b9a14d3b98103dd3d087b5810255b6');
INSERT INTO "machine_events" VALUES(57,'2027-01-01T01:58:05.475090+00:00','delivery','8','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','claude','PC-A','15bb666b4aae',NULL,NULL,NULL,'d7060a0619af','2be55d6154b5db426c2f3c07823f07d0');
INSERT INTO "machine_events" VALUES(58,'2027-01-01T01:58:05.507771+00:00','delivery','9','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"here":"05c5d8874223","shift":"96f241ae","taken_by":[]}','{"not_taken":true}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'d7060a0619af','61609694343ca3b48a21795d2f5ead42');
INSERT INTO "machine_events" VALUES(59,'2027-01-01T01:58:05.509284+00:00','delivery','9','looked_up','received','accepted','{"consumed":false,"here":"05c5d8874223","taken_by":["05c5d8874223"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','65013e407822',NULL,NULL,58,'d7060a0619af','456664f2d7619860789467da64bc96ba');
INSERT INTO "machine_events" VALUES(60,'2027-01-01T01:58:05.517438+00:00','delivery','9','read','accepted','answered','{"absent_pcs":[],"age":0.517,"age_limit":3600,"ahead":0,"behind":0,"body_length":6,"command":"halt","files":0,"first_part":null,"has_author":true,"length":12,"length_limit":65536,"may_continue":false,"namesakes":[],"online":[],"only_elsewhere":false,"pc_is_unknown":false,"quote_is_unclear":false,"recipients":null,"responder":false,"unfetched":0}','{"for_an_absent_pc":false,"for_another_bot":false,"for_no_known_pc":false,"for_other_pcs":false,"has_files_to_fetch":false,"is_command":true,"is_later_part":false,"looks_at_a_project":false,"may_go_on":false,"must_wait":false,"needs_an_author":false,"not_text":false,"on_several_pcs":false,"too_long":false,"too_old_to_obey":false,"unknown_command":false,"waits_its_turn":false}','daemon','PC-A','65013e407822',NULL,NULL,59,'d7060a0619af','4f899f81fac72a51097377e84cb0aa9a');
INSERT INTO "machine_events" VALUES(61,'2027-01-01T01:58:05.518239+00:00','halt','conversation_064e1a11b43a','halt_asked','clear','pending','{"delivery":9,"partner":"gemini"}','{}','daemon','PC-A','65013e407822','gemini',NULL,NULL,'3381f5433f82','861ca3c689c448b7f54a906ae9eee67f');
INSERT INTO "machine_events" VALUES(62,'2027-01-01T01:58:05.521922+00:00','delivery','10','handed_in','new','pending','{"answers":9,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'d7060a0619af','8cc49b8b6554f9b14c83bf7473813828');
INSERT INTO "machine_events" VALUES(63,'2027-01-01T01:58:05.526937+00:00','delivery','8','turn_came','pending','sending','{"due_in":0.0,"shift":"96f241ae","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','65013e407822',NULL,NULL,57,'d7060a0619af','f6da5716975a8d7564770111f6fd5df6');
INSERT INTO "machine_events" VALUES(64,'2027-01-01T01:58:05.536596+00:00','delivery','8','part_sent','sending','sent','{"done":103,"due":0,"failures":0,"length":103,"unknown":false}','{"parts_remain":false}','daemon','PC-A','65013e407822',NULL,NULL,63,'d7060a0619af','674bfcdb89539c9aa0cb64c5cadff062');
INSERT INTO "machine_events" VALUES(65,'2027-01-01T01:58:05.537243+00:00','delivery','10','turn_came','pending','sending','{"due_in":0.0,"shift":"96f241ae","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','65013e407822',NULL,NULL,62,'d7060a0619af','f89763cc485a8b77a0aec6292a5a4d47');
INSERT INTO "machine_events" VALUES(66,'2027-01-01T01:58:05.549985+00:00','delivery','10','part_sent','sending','sent','{"done":83,"due":0,"failures":0,"length":83,"unknown":false}','{"parts_remain":false}','daemon','PC-A','65013e407822',NULL,NULL,65,'d7060a0619af','36893f3bfde342503b33a9b86f5e8e35');
INSERT INTO "machine_events" VALUES(67,'2027-01-01T01:58:05.577228+00:00','conversation','conversation_53f5cc1d90e6','turn_ended','working','idle','{"interrupted":false,"since":1798768685.577198,"turn_ended":1798768685.577198}','{}','claude','PC-A','f44ee4b447e6','claude',NULL,23,'a264e76c5a08','22db7068733dbc0171b4a00fe0a95a05');
INSERT INTO "machine_events" VALUES(68,'2027-01-01T01:58:05.577706+00:00','alert','alert_e650a7661b9d','raised','new','waiting','{"checkout":"/srv/project","conversation":"conversation_53f5cc1d90e6","has_failed":false,"is_broken_off":false,"is_desk_agent":true,"kind":"finished","long_turn":0.001,"partner":"claude","since":1798768685.577198,"turn_began":1798768684.1122527,"turn_seconds":1.465,"wanted":["finished"],"was":"working"}','{"worth_telling":true}','claude','PC-A','f44ee4b447e6','claude',NULL,NULL,'7585c287ab19','7d1f97ac07f696460490a30862519742');
INSERT INTO "machine_events" VALUES(69,'2027-01-01T01:58:05.619828+00:00','partner','claude','clocked_out','online','offline','{"bach_row":false}','{}','claude','PC-A','fa7abbc94e0b','claude',NULL,19,'3ea383d75ff4','96ca3930d11ea2a85769c090adbbd83f');
INSERT INTO "machine_events" VALUES(70,'2027-01-01T01:58:05.621479+00:00','conversation','conversation_53f5cc1d90e6','closed','idle','ended','{"interrupted":false,"since":1798768685.6214523}','{}','claude','PC-A','fa7abbc94e0b','claude',NULL,67,'a264e76c5a08','77f9de11b1ce2f9dff9df7f5e6fe7bf4');
INSERT INTO "machine_events" VALUES(71,'2027-01-01T01:58:05.659298+00:00','partner','gemini','clocked_out','online','offline','{"bach_row":false}','{}','gemini','PC-A','5999aafd7277','gemini',NULL,21,'3ea383d75ff4','cf05d60e7d4c65c135073b338dd0cf0f');
INSERT INTO "machine_events" VALUES(72,'2027-01-01T01:58:05.660657+00:00','conversation','conversation_064e1a11b43a','closed','working','ended','{"interrupted":false,"since":1798768685.6606302}','{}','gemini','PC-A','5999aafd7277','gemini',NULL,27,'a264e76c5a08','ad71843f4074c57a4441b572faa34f59');
INSERT INTO "machine_events" VALUES(73,'2027-01-01T01:58:06.102497+00:00','parcel','in_f496012ba7717212','found','new','received','{"after":null,"has_the_one_before":false,"is_senders_oldest":false,"kind":"mail","peer":"5a45c5fada6fb8b2","peer_pc":"PC-B"}','{"is_next":true}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'df98067a3ff7','c5f6cbc9e164f989485674adeff026c6');
INSERT INTO "machine_events" VALUES(74,'2027-01-01T01:58:06.607699+00:00','peer','5a45c5fada6fb8b2','looked','running','stopped','{"age":0.0,"is_stopped":true,"limit":300,"peer_pc":"PC-B"}','{"has_stopped":true}','daemon','PC-A','65013e407822',NULL,NULL,12,'d354b7af1d83','7aa17a9b7ac8cb5f2683f438d8334463');
INSERT INTO "machine_events" VALUES(75,'2027-01-01T01:58:07.034920+00:00','alert','alert_e650a7661b9d','looked','waiting','sent','{"age":1.456,"away_limit":300.0,"gap":60.0,"is_still_asking":false,"kind":"finished","last_news_age":null,"offered_requests":0,"prompt_age":2.808,"said_away":true}','{"is_due":true,"outdated":false,"told_by_a_request":false}','daemon','PC-A','65013e407822','claude',NULL,68,'7585c287ab19','10e7a7186eb60b3316f06a1e96bcc6d0');
INSERT INTO "machine_events" VALUES(76,'2027-01-01T01:58:07.035433+00:00','delivery','11','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','65013e407822',NULL,NULL,NULL,'d7060a0619af','82d9a22e0f76d2c6e34af6fe9f1333df');
INSERT INTO "machine_events" VALUES(77,'2027-01-01T01:58:07.036253+00:00','delivery','11','turn_came','pending','sending','{"due_in":0.0,"shift":"96f241ae","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','65013e407822',NULL,NULL,76,'d7060a0619af','eb86619ddbeba0e676c8392af6eb9acc');
INSERT INTO "machine_events" VALUES(78,'2027-01-01T01:58:07.039296+00:00','delivery','11','part_sent','sending','sent','{"done":72,"due":0,"failures":0,"length":72,"unknown":false}','{"parts_remain":false}','daemon','PC-A','65013e407822',NULL,NULL,77,'d7060a0619af','054cea527d15e24c2534a2e8e0e65198');
INSERT INTO "machine_events" VALUES(79,'2027-01-01T01:58:07.307825+00:00','connector','telegram','poll_failed','listening','failing','{"cause":"telegram answered 409: Conflict: terminated by other getUpdates request.","last_cause":null,"lasting":false}','{"new_cause":true,"refused_anew":false}','daemon','PC-A','65013e407822',NULL,NULL,11,'5971ccead28d','b86c96158572c69126c8bf7d0369fffe');
INSERT INTO "machine_events" VALUES(80,'2027-01-01T01:58:07.516026+00:00','daemon','65013e407822','looked','torch_held','torch_lost','{"active":true,"epoch":1798768682591,"epoch_seen":1798768682591,"holder":"PC-B","holder_forced":true,"holder_run":"3d241e836885","run":"65013e407822","standby":false,"step":3}','{"claims_crossed":false,"left_by_a_standby":false,"no_longer_ours":true,"no_record":false}','daemon','PC-A','65013e407822',NULL,NULL,10,'88edc6a63fa6','a8b9a58e2330570af6cb52bfec397b5a');
INSERT INTO "machine_events" VALUES(81,'2027-01-01T01:58:07.523417+00:00','peer','5a45c5fada6fb8b2','looked','stopped','running','{"age":0.002,"is_stopped":false,"limit":300,"peer_pc":"PC-B"}','{"is_running":true}','daemon','PC-A','65013e407822',NULL,NULL,74,'d354b7af1d83','38059ddb830366a7457ad2cf9f512e19');
INSERT INTO "machine_events" VALUES(82,'2027-01-01T01:58:07.534982+00:00','daemon','65013e407822','wound_down','torch_lost','exit2','{"step":4}','{}','daemon','PC-A','65013e407822',NULL,NULL,80,'88edc6a63fa6','ee49a7c85d4280fd3f4ef8cf7a8ef14f');
INSERT INTO "machine_events" VALUES(83,'2027-01-01T01:58:07.809433+00:00','tray','2a9452d1b326','daemon_exited','supervising','exit2','{"cause":"It exited with code 2.","code":2,"daemon":"65013e407822","failures":1,"healthy":30,"holder":"PC-B","last_triggers":["wound_down","looked"],"limit":5,"stands_by":false,"step":3,"uptime":5.769}','{"torch_was_lost":true}','tray','PC-A','2a9452d1b326',NULL,NULL,8,'18fba93abb36','9ecd852c6e040c784b253bec9c9580e7');
INSERT INTO "machine_events" VALUES(84,'2027-01-01T01:58:08.336065+00:00','hook_server','15a3d561bec5','stop_asked','serving','draining','{"by":"SIGTERM","step":3}','{}','hook_server','PC-A','15a3d561bec5',NULL,NULL,6,'5416a484064e','d7cf76db685c6326f68a478ccd1e046f');
INSERT INTO "machine_events" VALUES(85,'2027-01-01T01:58:08.340750+00:00','hook_server','15a3d561bec5','drained','draining','exit0','{"step":4}','{}','hook_server','PC-A','15a3d561bec5',NULL,NULL,84,'5416a484064e','c589b440a2459e3dbf141a8eebdb795f');
INSERT INTO "machine_events" VALUES(86,'2027-01-01T01:58:08.542272+00:00','partner','claude','named','offline','online','{"alive":false,"asked":"claude","branch":"master","checkout":"/srv/project","held_before":true,"is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/16460/2637457","processes":[],"root":"/srv/project","session":"session_a08058c9128a","since":1798768688.542237,"task":null}','{}',NULL,'PC-A','ea38a72c5f43','claude',NULL,69,'3ea383d75ff4','fa889d5b200958dc981fc50de09bef85');
INSERT INTO "machine_events" VALUES(87,'2027-01-01T01:58:08.547376+00:00','partner','claude','task_set','online','online','{"old_task":null,"task":"the parser"}','{"task_is_new":true}','claude','PC-A','ea38a72c5f43','claude',NULL,86,'3ea383d75ff4','c06376b7ec2e9956fe8ff7121d5bb652');
INSERT INTO "machine_events" VALUES(88,'2027-01-01T01:58:08.753217+00:00','partner','gemini','named','offline','online','{"alive":false,"asked":"gemini","branch":"master","checkout":"/srv/project","held_before":true,"is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/16460/2637457","processes":[],"root":"/srv/project","session":"session_bc43a0d9e9c0","since":1798768688.7531657,"task":null}','{}',NULL,'PC-A','071866a1587b','gemini',NULL,71,'3ea383d75ff4','64abb77df0735c495a920709c8f9bb6b');
INSERT INTO "machine_events" VALUES(89,'2027-01-01T01:58:08.762003+00:00','handshake','gemini>claude:/srv/project','peer_seen','none','requested','{"answered":null,"folder":"/srv/project","partner":"gemini","peer":"claude"}','{}','gemini','PC-A','071866a1587b','gemini','/srv/project',NULL,'a5d713dc3d8b','20c03c23720a4b9eecda62c58342404e');
INSERT INTO "machine_events" VALUES(90,'2027-01-01T01:58:08.930135+00:00','handshake','claude>gemini:/srv/project','looked','none','accepted','{"accepts":false,"answered":null,"folder":"/srv/project","partner":"claude","peer":"gemini","present":true,"request":"2027-01-01T01:58:08.762306"}','{"peer_asks":true}','claude','PC-A','5406cf74e02a','claude','/srv/project',NULL,'a5d713dc3d8b','809198ff50d5a836373370ba343d020a');
INSERT INTO "machine_events" VALUES(91,'2027-01-01T01:58:09.123699+00:00','lock','gemini:/srv/project/held','requested','free','waiting','{"backup":true,"call":null,"file":null,"folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"lease","partner":"gemini","path":"/srv/project/held","process":"dca56dc5/2519d08d/4026531836/26071/2690814","quiet":false,"session":"session_bc43a0d9e9c0","ticket":null,"token":"bacha6ebd785c533","under":[]}','{}','gemini','PC-A','1f4796ca3dd2','gemini','/srv/project/held',NULL,'d3a835b2e3b1','6259f711890623a5a10e6b44f2840f93');
INSERT INTO "machine_events" VALUES(92,'2027-01-01T01:58:09.125890+00:00','lock','gemini:/srv/project/held','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/held.lock.gemini","holders":[],"limit":60,"process":null,"waited":0.0112}','{"nobody_in_the_way":true}','gemini','PC-A','1f4796ca3dd2','gemini','/srv/project/held',91,'d3a835b2e3b1','ea6c9c1421233d0ed1c726e2ad94b5a2');
INSERT INTO "machine_events" VALUES(93,'2027-01-01T01:58:09.311343+00:00','delivery','12','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','claude','PC-A','b625ca4938e5','claude',NULL,NULL,'d7060a0619af','3d1e9b63dec1984822547b7b48d72d91');
CREATE TABLE "machine_prunings" (
   "through" INTEGER PRIMARY KEY,
   "at" TEXT,
   "hash" TEXT
);
INSERT INTO "machine_prunings" VALUES(2,'2027-01-01T01:58:09.616138+00:00','1575a67f108e2e76119210845abd2863');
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
INSERT INTO "machine_states" VALUES('alert','alert_e650a7661b9d','sent',75,'10e7a7186eb60b3316f06a1e96bcc6d0','{"checkout":"/srv/project","conversation":"conversation_53f5cc1d90e6","is_broken_off":false,"kind":"finished","partner":"claude","since":1798768685.577198,"turn_began":1798768684.1122527,"turn_seconds":1.465}',1.79876868703491973877e+09,26906.244739375);
INSERT INTO "machine_states" VALUES('collision','collision_c096924ba8f9','refused',32,'49ddba01b5967e99057a5a5cce189f2c','{"call":2407173668,"caller":"gemini:session-1","command":"command_2f346afcfdfb","others":["claude"],"partner":"gemini","paths":["/srv/project/parser.py"]}',1.79876868445960092545e+09,26903.669376468);
INSERT INTO "machine_states" VALUES('command','command_d8c3b5ea8865','recorded',31,'537f543cf1bf8a7c32eca4ed530c82d8','{"background_task":null,"began":1798768684.280458,"began_awake":26903.490096959,"caller":"gemini:session-1","checkout":"/srv/project","conversation":"conversation_064e1a11b43a","ended":1798768684.331503,"in_background":false,"is_hooked":true,"is_in_doubt":false,"is_repository":true,"partner":"gemini","process":"dca56dc5/2519d08d/4026531836/25502/2690324","turn":1798768684.2254877}',1.79876868434460163116e+09,26903.554335335);
INSERT INTO "machine_states" VALUES('connector','telegram','failing',79,'b86c96158572c69126c8bf7d0369fffe','{"cause":"telegram answered 409: Conflict: terminated by other getUpdates request."}',1.79876868730782508848e+09,26906.517588649);
INSERT INTO "machine_states" VALUES('conversation','conversation_064e1a11b43a','ended',72,'ad71843f4074c57a4441b572faa34f59','{"began":1798768684.0871782,"branch":"master","caller":"gemini:session-1","checkout":"/srv/project","client":"gemini","interrupted":false,"is_repository":true,"partner":"gemini","process":"dca56dc5/2519d08d/4026531836/25502/2690324","report_file":null,"root":"/srv/project","since":1798768685.6606302,"turn_began":1798768684.2254877,"turn_ended":null,"wakes":0}',1.79876868566065740585e+09,26904.870362896);
INSERT INTO "machine_states" VALUES('conversation','conversation_53f5cc1d90e6','ended',70,'77f9de11b1ce2f9dff9df7f5e6fe7bf4','{"began":1798768684.026631,"branch":"master","caller":"claude:session-0","checkout":"/srv/project","client":"claude","interrupted":false,"is_repository":true,"partner":"claude","process":"dca56dc5/2519d08d/4026531836/25492/2690316","report_file":"/srv/home/.claude/sessions/25492.json","root":"/srv/project","since":1798768685.6214523,"turn_began":1798768684.1122527,"turn_ended":1798768685.577198,"wakes":0}',1.79876868562147879601e+09,26904.83117974);
INSERT INTO "machine_states" VALUES('daemon','65013e407822','exit2',82,'ee49a7c85d4280fd3f4ef8cf7a8ef14f','{"exchanges":true,"lock_file":"/srv/PC-A/tmp/bach_bridge.lock","process":"dca56dc5/2519d08d/4026531836/25322/2690124","step":4,"store":"folder:/srv/torch"}',1.79876868753498196599e+09,26906.745706205);
INSERT INTO "machine_states" VALUES('delivery','1','posted',15,'d1e88a04fb0a40c5f25b8b2cc3b53b19','{"consumed":false,"first_part":null,"shift":"96f241ae"}',1.7987686839479863644e+09,26903.157722224);
INSERT INTO "machine_states" VALUES('delivery','10','sent',66,'36893f3bfde342503b33a9b86f5e8e35','{"done":83,"due":0,"failures":0,"shift":"96f241ae","unknown":false}',1.79876868554998469353e+09,26904.759771677);
INSERT INTO "machine_states" VALUES('delivery','11','sent',78,'054cea527d15e24c2534a2e8e0e65198','{"done":72,"due":0,"failures":0,"shift":"96f241ae","unknown":false}',1.79876868703929567337e+09,26906.249021113);
INSERT INTO "machine_states" VALUES('delivery','12','pending',93,'3d1e9b63dec1984822547b7b48d72d91','{"done":0,"due":0,"failures":0,"unknown":false}',1.79876868931134343146e+09,26908.521274218);
INSERT INTO "machine_states" VALUES('delivery','2','sent',18,'6f2c060f64e45a710c2c27b091f1fd7f','{"done":62,"due":0,"failures":0,"shift":"96f241ae","unknown":false}',1.79876868395473837845e+09,26903.164497883);
INSERT INTO "machine_states" VALUES('delivery','3','answered',40,'130aba12f03a35e49bd9f6e38cb7ad6d','{"consumed":false,"first_part":null,"shift":"96f241ae"}',1.7987686847245559692e+09,26903.934280032);
INSERT INTO "machine_states" VALUES('delivery','4','sent',43,'db4039a27e49c5c10e4e9d75a904fba0','{"done":67,"due":0,"failures":0,"shift":"96f241ae","unknown":false}',1.79876868473481917381e+09,26903.944525439);
INSERT INTO "machine_states" VALUES('delivery','5','sent',48,'8026b060061712aca3265c6ace9fd5b2','{"done":136,"due":0,"failures":0,"shift":"96f241ae","unknown":false}',1.79876868524709606169e+09,26904.456833727);
INSERT INTO "machine_states" VALUES('delivery','6','answered',51,'bc0980f4183f03bb129c81bb23113edd','{"consumed":false,"first_part":null,"shift":"96f241ae"}',1.79876868528781127922e+09,26904.497597384);
INSERT INTO "machine_states" VALUES('delivery','7','sent',55,'f3f1b6f9a11eb9afb48b6759800132f4','{"done":31,"due":0,"failures":0,"shift":"96f241ae","unknown":false}',1.7987686853012087345e+09,26904.510978252);
INSERT INTO "machine_states" VALUES('delivery','8','sent',64,'674bfcdb89539c9aa0cb64c5cadff062','{"done":103,"due":0,"failures":0,"shift":"96f241ae","unknown":false}',1.79876868553659629819e+09,26904.746355743);
INSERT INTO "machine_states" VALUES('delivery','9','answered',60,'4f899f81fac72a51097377e84cb0aa9a','{"consumed":false,"first_part":null,"shift":"96f241ae"}',1.7987686855174376964e+09,26904.727197967);
INSERT INTO "machine_states" VALUES('halt','conversation_064e1a11b43a','pending',61,'861ca3c689c448b7f54a906ae9eee67f','{"delivery":9,"partner":"gemini"}',1.79876868551823949817e+09,26904.72796332);
INSERT INTO "machine_states" VALUES('handshake','claude>gemini:/srv/project','accepted',90,'809198ff50d5a836373370ba343d020a','{"folder":"/srv/project","partner":"claude","peer":"gemini","request":"2027-01-01T01:58:08.762306"}',1.79876868893013548852e+09,26908.140141286);
INSERT INTO "machine_states" VALUES('handshake','gemini>claude:/srv/project','requested',89,'20c03c23720a4b9eecda62c58342404e','{"folder":"/srv/project","partner":"gemini","peer":"claude"}',1.79876868876200318335e+09,26907.971756609);
INSERT INTO "machine_states" VALUES('hook_server','15a3d561bec5','exit0',85,'c589b440a2459e3dbf141a8eebdb795f','{"lock_file":"/srv/PC-A/home/data/hook-servers/2c6db1a6021f/lock","process":"dca56dc5/2519d08d/4026531836/25285/2690045","step":4}',1.79876868834074974063e+09,26907.553292679);
INSERT INTO "machine_states" VALUES('lock','claude:/srv/project/parser.py','free',26,'f16887a1851a4d20e835cdd2f15ba037','{"backup":true,"call":"call-(''parser.py'',)","file":"/srv/project/.git/bach-locks/587b829d-587b829d-bachfe01f6aee651","folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"edit","partner":"claude","path":"/srv/project/parser.py","process":"dca56dc5/2519d08d/4026531836/25492/2690316","quiet":true,"session":"session_3176468dc2b5","ticket":null,"token":"bachfe01f6aee651","under":[]}',1.79876868419276142114e+09,26903.402501172);
INSERT INTO "machine_states" VALUES('lock','gemini:/srv/project/held','locked',92,'ea6c9c1421233d0ed1c726e2ad94b5a2','{"backup":true,"call":null,"file":"/srv/project/held.lock.gemini","folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"lease","partner":"gemini","path":"/srv/project/held","process":null,"quiet":false,"session":"session_bc43a0d9e9c0","ticket":null,"token":"bacha6ebd785c533","under":[]}',1.79876868912951064106e+09,26908.339150192);
INSERT INTO "machine_states" VALUES('lock','user:/srv/project/PLAN.md','free',4,'5989635f148a4fb71b84056be5e460f7','{"backup":true,"call":null,"file":"/srv/project/PLAN.md.lock.user","folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"process","partner":"user","path":"/srv/project/PLAN.md","process":"dca56dc5/2519d08d/4026531836/25258/2689984","quiet":false,"session":"session_db61dac9973a","ticket":null,"token":"bach53282e2b317d","under":[]}',1.79876868096021080021e+09,26900.169926602);
INSERT INTO "machine_states" VALUES('lock','user:/srv/project/notes.txt','free',37,'4a488d34462d196067add4f4fbbc6a71','{"backup":false,"call":null,"file":"/srv/project/notes.txt.lock.user","folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"process","partner":"user","path":"/srv/project/notes.txt","process":"dca56dc5/2519d08d/4026531836/25568/2690367","quiet":false,"session":"session_db61dac9973a","ticket":null,"token":"bachec9023729dd3","under":[]}',1.7987686847084085941e+09,26903.91810386);
INSERT INTO "machine_states" VALUES('parcel','in_f496012ba7717212','received',73,'c5f6cbc9e164f989485674adeff026c6','{"kind":"mail","peer":"5a45c5fada6fb8b2","peer_pc":"PC-B"}',1.79876868610249733928e+09,26905.312306516);
INSERT INTO "machine_states" VALUES('partner','claude','online',87,'c06376b7ec2e9956fe8ff7121d5bb652','{"asked":"claude","checkout":"/srv/project","is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/16460/2637457","processes":[],"root":"/srv/project","session":"session_a08058c9128a","since":1798768688.542237,"task":"the parser"}',1.79876868928204226493e+09,26908.491684557);
INSERT INTO "machine_states" VALUES('partner','gemini','online',88,'64abb77df0735c495a920709c8f9bb6b','{"asked":"gemini","checkout":"/srv/project","is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/16460/2637457","processes":[],"root":"/srv/project","session":"session_bc43a0d9e9c0","since":1798768688.7531657,"task":null}',1.79876868911080932617e+09,26908.320450925);
INSERT INTO "machine_states" VALUES('partner','user','online',1,'7f823a3fe92bdf20be375476c37f66c6','{"asked":"user","checkout":"/srv/project","is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/16460/2637457","processes":[],"root":"/srv/project","session":"session_db61dac9973a","since":1798768680.909639,"task":null}',1.79876868462926459311e+09,26903.838906891);
INSERT INTO "machine_states" VALUES('peer','5a45c5fada6fb8b2','running',81,'38059ddb830366a7457ad2cf9f512e19','{"peer_pc":"PC-B"}',1.79876868752341699596e+09,26906.733177693);
INSERT INTO "machine_states" VALUES('permission','v62yc','denied',56,'e9b9a14d3b98103dd3d087b5810255b6','{"allows":false,"asker":"claude:session-0","conversation":"conversation_53f5cc1d90e6","holds_prompt":false,"limit":600.0,"mark":"df6cd12e","partner":"claude","process":"dca56dc5/2519d08d/4026531836/25588/2690395"}',1.79876868546531701095e+09,26904.675138798);
INSERT INTO "machine_states" VALUES('tray','2a9452d1b326','exit2',83,'9ecd852c6e040c784b253bec9c9580e7','{"cause":"It exited with code 2.","lock_file":"/srv/PC-A/tmp/bach_bridge_tray.lock","process":"dca56dc5/2519d08d/4026531836/25303/2690089","step":3}',1.79876868780943274502e+09,26907.021165266);
INSERT INTO "machine_states" VALUES('undo','undo_1c7961c7f5e9','done',36,'eb3378a5da0405916554b6846256b922','{"partner":"user","process":"dca56dc5/2519d08d/4026531836/25568/2690367"}',1.79876868470707416535e+09,26903.916769461);
CREATE TABLE "machine_tables" (
   "version" TEXT PRIMARY KEY,
   "declaration" TEXT
);
INSERT INTO "machine_tables" VALUES('3ea383d75ff4','{"edges":[["offline","clocked_in","online","no_bach_session"],["offline","named","online",null],["offline","inspected","crashed","timed_out"],["offline","clocked_out","offline","bach_is_online"],["online","clocked_in","online","program_visits"],["online","clocked_in","online","same_caller"],["online","named","online","process_dead"],["online","task_set","online","task_is_new"],["online","program_left","offline","last_one_out"],["online","program_left","online","program_is_done"],["online","clocked_out","offline",null],["online","inspected","crashed","process_dead"],["online","inspected","crashed","timed_out"],["crashed","clocked_in","online","caller_returns"],["crashed","clocked_in","online","name_is_free"],["crashed","named","online","never_held"],["crashed","named","online",null],["crashed","inspected","crashed","timed_out"],["crashed","clocked_out","offline",null]],"initial":"offline","keeps":["session","owner","asked","opened_by","processes","task","since","displaced","root","is_repository","checkout"],"machine":"partner"}');
INSERT INTO "machine_tables" VALUES('d3a835b2e3b1','{"edges":[["free","requested","waiting",null],["free","rival_forced","free",null],["free","rival_swept","free","process_dead"],["free","rival_swept","free","edit_overdue"],["free","rival_swept","free","stale"],["waiting","looked","locked","nobody_in_the_way"],["waiting","looked","free","closes_a_cycle"],["waiting","looked","free","out_of_time"],["waiting","rival_found","waiting","process_dead"],["waiting","rival_found","waiting","edit_overdue"],["waiting","rival_found","waiting","stale"],["waiting","rival_found","waiting","superseded"],["waiting","rival_forced","waiting","file_gone"],["waiting","gave_up","free",null],["waiting","inspected","free","process_dead"],["waiting","inspected","free","stale"],["waiting","inspected","free","stalled_with_file"],["locked","released","free",null],["locked","renewed","locked","needs_file_at_source"],["locked","renewed","locked",null],["locked","intruder_seen","locked",null],["locked","overwrite_asked","locked","changed_since_seen"],["locked","edit_ended","locked","met_other_work"],["locked","turn_ended","free",null],["locked","inspected","free","process_dead"],["locked","inspected","lost","file_gone"],["locked","inspected","lost","edit_called_off"],["locked","inspected","lost","edit_overdue"],["locked","inspected","lost","stale"],["locked","renewal_failed","lost",null],["locked","forced","lost",null],["locked","partner_crashed","lost",null],["locked","partner_left","free",null],["lost","holder_returned","free",null],["lost","edit_ended","free","edit_failed"],["lost","edit_ended","free","met_other_work"],["lost","edit_ended","free","had_lapsed"],["lost","edit_ended","free",null],["lost","asked_again","free",null],["lost","inspected","free","process_dead"],["lost","inspected","free","forgotten"],["lost","partner_left","free",null],["lost","turn_ended","free",null]],"initial":"free","keeps":["partner","session","path","folder","token","process","under","backup","ticket","file","call","kin","has_file","kind","git_locks","quiet"],"machine":"lock"}');
INSERT INTO "machine_tables" VALUES('5416a484064e','{"edges":[["starting","lock_taken","locked",null],["starting","lock_busy","exit0",null],["locked","listening","serving",null],["serving","looked","draining","idle_too_long"],["serving","looked","draining","home_gone"],["serving","looked","draining","upgraded"],["serving","looked","draining","switched_off"],["serving","looked","draining","call_stuck"],["serving","looked","draining","grown_too_large"],["serving","looked","serving","pruning_is_due"],["serving","stop_asked","draining",null],["draining","drained","exit0",null],["starting","stop_asked","exit0",null],["locked","stop_asked","exit0",null],["starting","failed","exit1",null],["locked","failed","exit1",null],["serving","failed","exit1",null],["draining","failed","exit1",null],["locked","inspected","crashed","run_is_dead"],["serving","inspected","crashed","run_is_dead"],["draining","inspected","crashed","run_is_dead"]],"initial":"starting","keeps":["step","process","lock_file","cause"],"machine":"hook_server"}');
INSERT INTO "machine_tables" VALUES('18fba93abb36','{"edges":[["starting","lock_taken","launching","asked_to_stand_by"],["starting","lock_taken","seizing",null],["starting","lock_busy","exit1",null],["seizing","daemon_started","supervising",null],["launching","daemon_started","supervising",null],["seizing","daemon_found","supervising",null],["launching","daemon_found","supervising",null],["paused","daemon_found","supervising",null],["failed","daemon_found","supervising",null],["supervising","daemon_exited","exit2","torch_was_lost"],["supervising","daemon_exited","launching","lost_and_stands_by"],["supervising","daemon_exited","paused","stopped_on_request"],["supervising","daemon_exited","backing_off","had_run_for_long"],["supervising","daemon_exited","failed","keeps_failing"],["supervising","daemon_exited","backing_off",null],["supervising","torch_asked","supervising",null],["supervising","pause_asked","pausing",null],["backing_off","waited","launching","time_is_up"],["backing_off","pause_asked","paused",null],["pausing","daemon_exited","exit2","torch_was_lost"],["pausing","daemon_exited","paused",null],["quitting","daemon_exited","exit0",null],["pausing","waited","pausing","time_is_up"],["quitting","waited","quitting","time_is_up"],["paused","resume_asked","launching",null],["failed","resume_asked","launching",null],["backing_off","torch_asked","seizing",null],["paused","torch_asked","seizing",null],["failed","torch_asked","seizing",null],["supervising","stop_asked","quitting",null],["pausing","stop_asked","quitting",null],["starting","stop_asked","exit0",null],["seizing","stop_asked","exit0",null],["launching","stop_asked","exit0",null],["backing_off","stop_asked","exit0",null],["paused","stop_asked","exit0",null],["failed","stop_asked","exit0",null],["starting","failed","exit1",null],["seizing","failed","exit1",null],["launching","failed","exit1",null],["supervising","failed","exit1",null],["backing_off","failed","exit1",null],["paused","failed","exit1",null],["failed","failed","exit1",null],["pausing","failed","exit1",null],["quitting","failed","exit1",null],["seizing","inspected","crashed","run_is_dead"],["launching","inspected","crashed","run_is_dead"],["supervising","inspected","crashed","run_is_dead"],["backing_off","inspected","crashed","run_is_dead"],["paused","inspected","crashed","run_is_dead"],["failed","inspected","crashed","run_is_dead"],["pausing","inspected","crashed","run_is_dead"],["quitting","inspected","crashed","run_is_dead"]],"initial":"starting","keeps":["step","process","lock_file","cause"],"machine":"tray"}');
INSERT INTO "machine_tables" VALUES('88edc6a63fa6','{"edges":[["starting","lock_taken","standby","asked_to_stand_by"],["starting","lock_taken","locked",null],["starting","lock_busy","exit1",null],["starting","stop_asked","exit0",null],["starting","failed","exit1",null],["locked","torch_seized","torch_held",null],["locked","store_failed","exit1","cannot_mend_itself"],["standby","looked","claiming","torch_is_free"],["standby","looked","claiming","held_by_own_dead_run"],["standby","looked","claiming","torch_expired"],["standby","force_asked","locked",null],["claiming","torch_seized","torch_held",null],["claiming","claim_refused","standby",null],["claiming","store_failed","exit1","cannot_mend_itself"],["torch_held","looked","unsure","no_record"],["torch_held","looked","standby","claims_crossed"],["torch_held","looked","standby","left_by_a_standby"],["torch_held","looked","torch_lost","no_longer_ours"],["torch_held","store_failed","unsure",null],["torch_held","woke","unsure","long_gap"],["unsure","looked","unsure","no_record"],["unsure","looked","standby","claims_crossed"],["unsure","looked","standby","left_by_a_standby"],["unsure","looked","torch_lost","no_longer_ours"],["unsure","looked","torch_held",null],["unsure","waited","unsure","could_expire"],["torch_held","program_ended","stopping","succeeded"],["unsure","program_ended","stopping","succeeded"],["torch_held","program_ended","unsure","was_cut_off"],["unsure","program_ended","unsure","was_cut_off"],["torch_held","program_ended","exit1","no_tray_restarts_work"],["unsure","program_ended","exit1","no_tray_restarts_work"],["torch_held","program_ended","exit1",null],["unsure","program_ended","exit1",null],["torch_lost","wound_down","exit2",null],["stopping","wound_down","exit0",null],["locked","stop_asked","stopping",null],["standby","stop_asked","stopping",null],["claiming","stop_asked","stopping",null],["torch_held","stop_asked","stopping",null],["unsure","stop_asked","stopping",null],["locked","tray_inspected","stopping","tray_died"],["standby","tray_inspected","stopping","tray_died"],["claiming","tray_inspected","stopping","tray_died"],["torch_held","tray_inspected","stopping","tray_died"],["unsure","tray_inspected","stopping","tray_died"],["torch_held","failed","exit1","no_tray_restarts_work"],["unsure","failed","exit1","no_tray_restarts_work"],["locked","failed","exit1",null],["standby","failed","exit1",null],["claiming","failed","exit1",null],["torch_held","failed","exit1",null],["unsure","failed","exit1",null],["locked","inspected","crashed","run_is_dead"],["standby","inspected","crashed","run_is_dead"],["claiming","inspected","crashed","run_is_dead"],["torch_held","inspected","crashed","run_is_dead"],["unsure","inspected","crashed","run_is_dead"],["torch_lost","inspected","crashed","run_is_dead"],["stopping","inspected","crashed","run_is_dead"]],"initial":"starting","keeps":["step","process","lock_file","store","exchanges"],"machine":"daemon"}');
INSERT INTO "machine_tables" VALUES('5971ccead28d','{"edges":[["untried","polled","listening",null],["failing","polled","listening",null],["refused","polled","listening",null],["untried","poll_failed","refused","refused_anew"],["listening","poll_failed","refused","refused_anew"],["failing","poll_failed","refused","refused_anew"],["refused","poll_failed","refused","refused_anew"],["untried","poll_failed","failing","new_cause"],["listening","poll_failed","failing","new_cause"],["failing","poll_failed","failing","new_cause"],["refused","poll_failed","failing","new_cause"]],"initial":"untried","keeps":["cause"],"machine":"connector"}');
INSERT INTO "machine_tables" VALUES('d354b7af1d83','{"edges":[["unknown","looked","running","is_running"],["silent","looked","running","is_running"],["stopped","looked","running","is_running"],["unknown","looked","stopped","has_stopped"],["running","looked","stopped","has_stopped"],["silent","looked","stopped","has_stopped"],["unknown","looked","silent","fell_silent"],["running","looked","silent","fell_silent"],["stopped","looked","silent","fell_silent"],["silent","name_shared","unknown","is_replaced"],["stopped","name_shared","unknown","is_replaced"],["running","forget_asked","unknown",null],["silent","forget_asked","unknown",null],["stopped","forget_asked","unknown",null]],"initial":"unknown","keeps":["peer_pc"],"machine":"peer"}');
INSERT INTO "machine_tables" VALUES('d7060a0619af','{"edges":[["new","arrived","received","not_taken"],["received","arrived","received","not_taken_elsewhere"],["left","arrived","received","not_taken_elsewhere"],["received","looked_up","left","taken_elsewhere"],["received","looked_up","accepted","taken_here"],["received","looked_up","accepted","only_copy"],["received","looked_up","left",null],["new","passed_on","accepted",null],["received","passed_on","accepted",null],["left","passed_on","accepted",null],["accepted","read","joined","is_later_part"],["accepted","read","held","must_wait"],["held","turn_came","accepted","way_is_clear"],["accepted","read","gathering","may_go_on"],["gathering","poll_ended","accepted","no_more_parts"],["accepted","read","fetching","has_files_to_fetch"],["fetching","fetch_failed","fetching","worth_another_try"],["fetching","fetch_failed","fetching",null],["fetching","fetched","answered","nothing_left"],["fetching","fetched","accepted","files_missing"],["fetching","fetched","accepted",null],["accepted","read","answered","not_text"],["accepted","read","answered","too_long"],["accepted","read","dropped","for_another_bot"],["accepted","read","answered","unknown_command"],["accepted","read","answered","needs_an_author"],["accepted","read","answered","too_old_to_obey"],["accepted","read","answered","for_no_known_pc"],["accepted","read","answered","on_several_pcs"],["accepted","read","relayed","for_an_absent_pc"],["accepted","read","relayed","for_other_pcs"],["accepted","read","queued","waits_its_turn"],["accepted","read","deferred","looks_at_a_project"],["accepted","read","answered","is_command"],["accepted","read","posted","unsure_whom"],["accepted","read","answered","for_nobody"],["accepted","read","answered","only_a_name"],["accepted","read","posted","for_the_absent"],["accepted","read","posted","for_partners_and_old"],["accepted","read","posted","for_partners"],["accepted","read","posted","too_old"],["accepted","read","posted","no_responder"],["accepted","read","queued",null],["deferred","turn_came","executing",null],["executing","responded","proposed","needs_confirming"],["proposed","decided","confirmed","agreed_in_time"],["proposed","decided","dropped",null],["executing","responded","answered",null],["executing","inspected","reported","left_by_earlier_shift"],["queued","turn_came","answered","is_command"],["gathering","stop_asked","reported",null],["fetching","stop_asked","reported",null],["held","stop_asked","reported",null],["queued","stop_asked","reported",null],["running","stop_asked","running",null],["running","stopped","reported",null],["queued","turn_came","posted","too_old"],["queued","turn_came","posted","responder_missing"],["queued","turn_came","running",null],["queued","inspected","reported","torch_was_away"],["queued","inspected","posted","no_responder"],["queued","inspected","queued","left_by_earlier_shift"],["running","responded","queued","conversation_lost"],["running","responded","answered",null],["running","cut_off","reported","tenure_goes_on"],["running","inspected","reported","left_by_earlier_shift"],["queued","named_in_notice","reported",null],["running","named_in_notice","reported",null],["new","handed_in","returned","its_tenure_is_over"],["new","handed_in","pending",null],["pending","turn_came","sending","may_have_arrived"],["waiting","turn_came","sending","may_have_arrived"],["pending","turn_came","sending","is_due"],["waiting","turn_came","sending","is_due"],["sending","part_sent","pending","parts_remain"],["sending","part_sent","sent",null],["sending","send_failed","dropped","edit_refused"],["sending","send_failed","dead","refused_for_good"],["sending","send_failed","waiting","asked_to_wait"],["sending","send_failed","dead","out_of_tries"],["sending","send_failed","waiting",null],["waiting","pause_set","waiting",null],["sending","inspected","pending","left_by_earlier_shift"],["waiting","retry_asked","pending",null],["dead","retry_asked","pending",null],["pending","drop_asked","dropped",null],["waiting","drop_asked","dropped",null],["dead","drop_asked","dropped",null],["pending","holder_seen","returned","its_tenure_is_over"],["waiting","holder_seen","returned","its_tenure_is_over"],["dead","holder_seen","returned","is_a_copy"],["pending","holder_seen","lent","holder_can_send"],["waiting","holder_seen","lent","holder_can_send"],["lent","outcome_came","sent","copy_was_sent"],["lent","outcome_came","dead","copy_died"],["lent","outcome_came","dropped","copy_was_dropped"],["lent","outcome_came","pending","copy_was_returned"],["lent","borrower_seen","pending","never_borrowed"],["lent","borrower_seen","pending","borrower_is_gone"]],"initial":"new","keeps":["shift","consumed","done","failures","unknown","due","cause","first_part","code","lent_to","borrower","borrower_peer","parcel"],"machine":"delivery"}');
INSERT INTO "machine_tables" VALUES('a264e76c5a08','{"edges":[["ended","started","idle",null],["idle","moved","idle",null],["working","moved","working",null],["asking","moved","asking",null],["idle","prompted","working",null],["working","prompted","working",null],["asking","prompted","working",null],["idle","work_seen","working",null],["idle","tool_ended","working","not_interrupted"],["idle","mail_came","idle","person_wrote"],["idle","mail_came","idle","agent_may_wake"],["idle","asked","asking",null],["working","asked","asking",null],["asking","work_seen","working",null],["asking","tool_ended","working",null],["asking","subagent_worked","working",null],["working","turn_ended","idle",null],["asking","turn_ended","idle",null],["working","interrupted","idle",null],["asking","interrupted","idle",null],["idle","closed","ended",null],["working","closed","ended",null],["asking","closed","ended",null],["idle","cleared","idle",null],["working","cleared","idle",null],["asking","cleared","idle",null],["idle","inspected","ended","client_gone"],["working","inspected","ended","client_gone"],["asking","inspected","ended","client_gone"],["idle","inspected","ended","forgotten"],["working","inspected","ended","forgotten"],["asking","inspected","ended","forgotten"],["working","inspected","idle","reports_idle"],["asking","inspected","idle","reports_idle"],["working","inspected","asking","reports_asking"],["working","inspected","idle","fell_silent"],["asking","inspected","working","reports_working"]],"initial":"ended","keeps":["caller","client","partner","process","report_file","root","is_repository","checkout","branch","began","since","turn_began","turn_ended","interrupted","wakes","woken_for"],"machine":"conversation"}');
INSERT INTO "machine_tables" VALUES('551a12b438e1','{"edges":[["new","announced","preparing","may_write"],["preparing","scanned","running",null],["preparing","returned","ended",null],["preparing","tools_over","ended",null],["preparing","inspected","ended","agent_gone"],["running","returned","background","goes_on"],["running","returned","ended",null],["running","tools_over","background","outlives_its_call"],["running","tools_over","ended",null],["running","inspected","ended","agent_gone"],["running","inspected","ended","agent_idle"],["background","returned","ended",null],["background","tools_over","ended","task_done"],["background","inspected","ended","agent_gone"],["background","inspected","ended","unwatched_too_long"],["ended","scanned","recorded","finished_in_time"],["ended","inspected","recorded","never_scanned"]],"initial":"new","keeps":["partner","caller","process","is_hooked","conversation","turn","checkout","is_repository","began","began_awake","ended","is_in_doubt","in_background","background_task"],"machine":"command"}');
INSERT INTO "machine_tables" VALUES('852e9e600df4','{"edges":[["new","judged","allowed","only_warns"],["new","judged","refused","locked_by_another"],["new","judged","asking","user_can_decide"],["new","judged","allowed","forced"],["new","judged","refused","others_work_at_stake"],["asking","returned","allowed",null],["asking","tools_over","refused",null],["new","found","reported","may_have_wiped_its_own"],["new","found","reported","wiped_work"],["new","found","reported","changed_held_files"]],"initial":"new","keeps":["partner","caller","call","command","others","paths","wiped"],"machine":"collision"}');
INSERT INTO "machine_tables" VALUES('a8da8af28196','{"edges":[["new","planned","refused","later_work_overlaps"],["new","planned","applying","has_files"],["applying","applied","done",null],["applying","failed","rolling_back",null],["applying","inspected","done","died_when_recorded"],["applying","inspected","rolling_back","process_dead"],["rolling_back","inspected","rolling_back","process_dead"],["rolling_back","put_back","rolled_back",null]],"initial":"new","keeps":["partner","process"],"machine":"undo"}');
INSERT INTO "machine_tables" VALUES('a0dd76b4d591','{"edges":[["new","requested","open","may_be_relayed"],["open","looked","withdrawn","no_chat_can_answer"],["open","looked","offered","person_is_away"],["open","looked","withdrawn","desk_must_ask"],["offered","looked","withdrawn","person_is_back"],["offered","chat_answered","answered","answer_counts"],["answered","collected","allowed","chat_allows"],["answered","collected","denied",null],["open","call_ended","withdrawn",null],["offered","call_ended","withdrawn",null],["answered","call_ended","withdrawn",null],["open","inspected","withdrawn","no_longer_asked"],["offered","inspected","withdrawn","no_longer_asked"],["answered","inspected","withdrawn","no_longer_asked"],["open","inspected","withdrawn","no_daemon_looked"],["offered","inspected","expired","out_of_time"]],"initial":"new","keeps":["partner","conversation","asker","mark","process","holds_prompt","limit","allows"],"machine":"permission"}');
INSERT INTO "machine_tables" VALUES('3381f5433f82','{"edges":[["clear","halt_asked","pending",null],["pending","halt_asked","pending",null],["halted","halt_asked","halted",null],["pending","tool_called","halted",null],["halted","tool_called","halted",null],["pending","user_spoke","clear","spoke_later"],["halted","user_spoke","clear","spoke_later"]],"initial":"clear","keeps":["partner","delivery"],"machine":"halt"}');
INSERT INTO "machine_tables" VALUES('7585c287ab19','{"edges":[["new","raised","waiting","worth_telling"],["waiting","looked","dropped","outdated"],["waiting","looked","dropped","told_by_a_request"],["waiting","looked","sent","is_due"]],"initial":"new","keeps":["kind","is_broken_off","partner","conversation","checkout","since","turn_began","turn_seconds"],"machine":"alert"}');
INSERT INTO "machine_tables" VALUES('df98067a3ff7','{"edges":[["new","packed","undelivered",null],["undelivered","confirmed","delivered",null],["undelivered","drop_asked","dropped",null],["undelivered","peer_replaced","undelivered","is_a_message"],["undelivered","peer_replaced","dropped",null],["new","found","received","is_next"]],"initial":"new","keeps":["kind","peer","peer_pc","mail"],"machine":"parcel"}');
INSERT INTO "machine_tables" VALUES('a5d713dc3d8b','{"edges":[["none","peer_seen","requested",null],["none","looked","accepted","peer_asks"],["requested","waited","unanswered","out_of_time"],["unanswered","asked_again","requested",null],["requested","looked","accepted","peer_accepts"],["unanswered","looked","accepted","peer_accepts"],["requested","looked","accepted","peer_asks"],["unanswered","looked","accepted","peer_asks"],["accepted","looked","accepted","peer_asks"],["requested","looked","none","peer_gone"],["unanswered","looked","none","peer_gone"],["accepted","looked","none","peer_gone"],["requested","partner_left","none",null],["unanswered","partner_left","none",null],["accepted","partner_left","none",null]],"initial":"none","keeps":["partner","peer","folder","request"],"machine":"handshake"}');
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
INSERT INTO "message_routes" VALUES(1,'2027-01-01T01:58:03.948180',NULL,NULL,NULL,1,1,NULL,'offline');
INSERT INTO "message_routes" VALUES(2,'2027-01-01T01:58:04.707398','conversation_064e1a11b43a',NULL,NULL,0,0,NULL,NULL);
INSERT INTO "message_routes" VALUES(3,'2027-01-01T01:58:06.102957',NULL,NULL,NULL,1,0,NULL,'online');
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
INSERT INTO "messages" VALUES(1,'inbox','telegram:111','codex',NULL,'from the phone','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2027-01-01T01:58:03.948180',NULL,NULL,0);
INSERT INTO "messages" VALUES(2,'inbox','bach','gemini',NULL,'user has undone your changes to notes.txt. Read them again, and do not redo that work unasked.','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2027-01-01T01:58:04.707398',NULL,NULL,0);
INSERT INTO "messages" VALUES(3,'inbox','claude@PC-B','user',NULL,'has crossed','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2027-01-01T01:58:06.102957',NULL,NULL,0);
INSERT INTO "messages" VALUES(4,'inbox','claude','telegram:111',NULL,'still to send','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2027-01-01T01:58:09.309716',NULL,NULL,0);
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
INSERT INTO "partner_presence" VALUES(1,'user','online','2027-01-01T01:58:00.914527',NULL,'2027-01-01T01:58:04.629311',NULL,'/srv/project','session_db61dac9973a','2027-01-01T01:58:00.914527','2027-01-01T01:58:04.629311');
INSERT INTO "partner_presence" VALUES(2,'claude','offline','2027-01-01T01:58:04.022410','2027-01-01T01:58:05.619976','2027-01-01T01:58:05.573208',NULL,'/srv/project','session_3176468dc2b5','2027-01-01T01:58:04.022410','2027-01-01T01:58:05.619976');
INSERT INTO "partner_presence" VALUES(3,'gemini','offline','2027-01-01T01:58:04.084561','2027-01-01T01:58:05.659419','2027-01-01T01:58:04.405232',NULL,'/srv/project','session_2b760ae14025','2027-01-01T01:58:04.084561','2027-01-01T01:58:05.659419');
INSERT INTO "partner_presence" VALUES(4,'claude','online','2027-01-01T01:58:08.543429',NULL,'2027-01-01T01:58:09.282089','the parser','/srv/project','session_a08058c9128a','2027-01-01T01:58:08.543429','2027-01-01T01:58:09.282089');
INSERT INTO "partner_presence" VALUES(5,'gemini','online','2027-01-01T01:58:08.753711',NULL,'2027-01-01T01:58:09.110884',NULL,'/srv/project','session_bc43a0d9e9c0','2027-01-01T01:58:08.753711','2027-01-01T01:58:09.110884');
CREATE TABLE "peers" (
   "id" TEXT PRIMARY KEY,
   "status" TEXT,
   "heard" REAL,
   "lag" REAL,
   "skew" REAL
);
INSERT INTO "peers" VALUES('5a45c5fada6fb8b2','{"format": 1, "id": "5a45c5fada6fb8b2", "pc": "PC-B", "run": "3d241e836885", "serial": 1798768687349, "written": 1798768687.3491976, "is_stopped": false, "epoch": 1798768687098, "tenure": "97de720a", "chats": [{"connector": "telegram", "notify": "111", "channels": [], "has_authors": true}], "agents": [], "choices": "{\"marks\": {\"bach/away\": 4294967297}, \"taken\": {}}", "marks": "", "chat_messages": [], "codes": [], "received": [], "oldest": {}}',1.79876868752121806148e+09,1.73875570297241210937e-01,1.72020435333251953125e-01);
CREATE TABLE "presence_folders" (
   "partner" TEXT,
   "folder" TEXT,
   "task" TEXT,
   "started" REAL,
   "beat" REAL, "is_automatic" INTEGER,
   PRIMARY KEY ("partner", "folder")
);
INSERT INTO "presence_folders" VALUES('claude','/srv/project','the parser',1.79876868854459667206e+09,1.7987686892827534676e+09,0);
INSERT INTO "presence_folders" VALUES('gemini','/srv/project','active',1.79876868875631356235e+09,1.79876868911155867575e+09,0);
CREATE TABLE receipts (source TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (source, key)) WITHOUT ROWID;
CREATE TABLE "sent_parts" (
   "id" INTEGER PRIMARY KEY,
   "delivery" INTEGER,
   "scope" TEXT,
   "checksum" TEXT,
   "reference" TEXT,
   "buttons_until" REAL
);
INSERT INTO "sent_parts" VALUES(1,2,'telegram:111','3cc96c0465444519','2',NULL);
INSERT INTO "sent_parts" VALUES(2,4,'telegram:111','09c697564b404f04','4',NULL);
INSERT INTO "sent_parts" VALUES(3,5,'telegram:111','a2fa54063d792050','5',NULL);
INSERT INTO "sent_parts" VALUES(4,7,'telegram:111','12305b3320344fd5','7',NULL);
INSERT INTO "sent_parts" VALUES(5,5,'telegram:111','b2fff17c65b34195','5',NULL);
INSERT INTO "sent_parts" VALUES(6,10,'telegram:111','7015580114a76a86','9',NULL);
INSERT INTO "sent_parts" VALUES(7,11,'telegram:111','0d7346349630f366','10',NULL);
CREATE TABLE "waiting_texts" (
   "instance" TEXT PRIMARY KEY,
   "texts" TEXT
);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE TRIGGER machine_events_no_update BEFORE update ON machine_events 
            BEGIN SELECT RAISE(ABORT, 'machine_events is append-only'); END;
CREATE TRIGGER machine_events_no_delete BEFORE delete ON machine_events WHEN old.id > (SELECT ifnull(max(through), 0) FROM machine_prunings)
            BEGIN SELECT RAISE(ABORT, 'machine_events is append-only'); END;
CREATE INDEX "idx_machine_states_machine_state"
    ON "machine_states" ("machine", "state");
CREATE INDEX bach_coord_online ON partner_presence (partner_name COLLATE NOCASE) WHERE status = 'online';
CREATE INDEX "idx_delivery_mail_delivery"
    ON "delivery_mail" ("delivery");
CREATE INDEX "idx_agent_sights_at"
    ON "agent_sights" ("at");
CREATE INDEX bach_coord_unread ON messages (recipient COLLATE NOCASE)
        WHERE status = 'unread' OR (status = 'read' AND read_at IS NULL AND direction = 'outbox' AND sender = 'user');
CREATE INDEX "idx_abandoned_locks_at"
    ON "abandoned_locks" ("at");
CREATE INDEX "idx_message_routes_reader"
    ON "message_routes" ("reader");
CREATE INDEX "idx_known_files_at"
    ON "known_files" ("at");
CREATE INDEX "idx_hook_calls_at"
    ON "hook_calls" ("at");
CREATE INDEX "idx_hook_calls_event_source_repeats"
    ON "hook_calls" ("event", "source", "repeats");
CREATE INDEX "idx_deliveries_connector_chat_reference"
    ON "deliveries" ("connector", "chat", "reference");
CREATE INDEX "idx_sent_parts_scope_reference"
    ON "sent_parts" ("scope", "reference");
CREATE INDEX "idx_sent_parts_delivery"
    ON "sent_parts" ("delivery");
CREATE INDEX "idx_sent_parts_buttons_until"
    ON "sent_parts" ("buttons_until");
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('machine_events',93);
INSERT INTO "sqlite_sequence" VALUES('deliveries',12);
INSERT INTO "sqlite_sequence" VALUES('messages',4);
COMMIT;
