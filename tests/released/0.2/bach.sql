BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'bach-coord','v1_event_log','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'bach-coord','v1_partners','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'bach-coord','v1_bridge','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'bach-coord','v1_agents','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(5,'bach-coord','v2_unread_mail','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(6,'bach-coord','v2_locks','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(7,'bach-coord','v2_mail_routes','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(8,'bach-coord','v2_known_files','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(9,'bach-coord','v2_hook_calls','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(10,'bach-coord','v2_automatic_presence','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(11,'bach-coord','v2_steering','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(12,'bach-coord','v2_exchange','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(13,'bach-coord','v2_event_indexes','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(14,'bach-coord','v2_instance_indexes','2026-12-31 23:58:21+00:00');
INSERT INTO "_sqlite_migrations" VALUES(15,'bach-coord','v2_receipts','2026-12-31 23:58:21+00:00');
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
INSERT INTO "agent_sights" VALUES('claude:session-0','/srv/project/parser.py','2532a3f3231d1e0399de6dd17852d955ce38e8c366ab3242b4c48254a04cdcf7',NULL,1798761504.2719972);
INSERT INTO "agent_sights" VALUES('gemini:session-1','/srv/project/parser.py','2532a3f3231d1e0399de6dd17852d955ce38e8c366ab3242b4c48254a04cdcf7',NULL,1798761504.3190198);
CREATE TABLE "bridge_memory" (
   "key" TEXT PRIMARY KEY,
   "value" TEXT
);
INSERT INTO "bridge_memory" VALUES('inbox','bfe3199062e8');
INSERT INTO "bridge_memory" VALUES('choices','{"marks": {"bach/away": 4294967297}, "taken": {}}');
INSERT INTO "bridge_memory" VALUES('status serial','1798761507233');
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
INSERT INTO "deliveries" VALUES(1,'in','telegram','111','7001:111:1','1','111','@codex from the phone',1798761504.0,NULL);
INSERT INTO "deliveries" VALUES(2,'out','telegram','111','256fb97bf225d022','1',NULL,'codex is not online on PC-A. The message waits in its mailbox.',1798761504.0718722,1);
INSERT INTO "deliveries" VALUES(3,'in','telegram','111','7001:111:3','3','111','/away',1798761504.0,NULL);
INSERT INTO "deliveries" VALUES(4,'out','telegram','111','b7640fe38dc69d80','3',NULL,'You are away until /back. What your agents need comes here at once.',1798761504.5668626,3);
INSERT INTO "deliveries" VALUES(5,'out','telegram','111','0cd063835a337b09',NULL,NULL,'claude in /srv/project on PC-A asks to run a command:

```bash
# in: "/srv/project"
make
```

Allow: /yes jt2kd   Deny: /no jt2kd   Open for 10 min.',1798761505.0731907,NULL);
INSERT INTO "deliveries" VALUES(6,'in','telegram','111','7001:111:6','6','111','/no jt2kd',1798761505.0,NULL);
INSERT INTO "deliveries" VALUES(7,'out','telegram','111','f40e848566203219','6',NULL,'claude is told that it may not.',1798761505.0931954,6);
INSERT INTO "deliveries" VALUES(8,'out','telegram','111','f0eb3fbce3550d56',NULL,NULL,'claude in /srv/project on PC-A asks to run a command:

```bash
# in: "/srv/project"
make
```

Denied from the chat.',1798761505.2069697,NULL);
INSERT INTO "deliveries" VALUES(9,'in','telegram','111','7001:111:8','8','111','/stop gemini',1798761505.0,NULL);
INSERT INTO "deliveries" VALUES(10,'out','telegram','111','4d7f9d91b5b6a456','8',NULL,'gemini@PC-A stops at its next tool call. A command that is running runs to its end.',1798761505.2213833,9);
INSERT INTO "deliveries" VALUES(11,'out','telegram','111','8d4d0be4c3e100d8',NULL,NULL,'claude in project has finished after 1 s. It changed parser.py. (PC-A)',1798761506.7264729,NULL);
INSERT INTO "deliveries" VALUES(12,'out','telegram','111','08a9a05905ebfe5a',NULL,'claude','[claude@PC-A] still to send',1798761508.4822261,NULL);
CREATE TABLE "delivery_extras" (
   "delivery" INTEGER PRIMARY KEY,
   "extras" TEXT
);
INSERT INTO "delivery_extras" VALUES(1,'{"agent": "codex"}');
INSERT INTO "delivery_extras" VALUES(2,'{"agent": "codex"}');
INSERT INTO "delivery_extras" VALUES(5,'{"is_markdown": true, "buttons": [["Allow", "/yes jt2kd", "\u2705"], ["Deny", "/no jt2kd", "\u274c"]], "agent": "claude", "conversation": "conversation_1f8d4f06aa8c", "on_yes": "/yes jt2kd", "on_no": "/no jt2kd"}');
INSERT INTO "delivery_extras" VALUES(7,'{"agent": "claude", "conversation": "conversation_1f8d4f06aa8c"}');
INSERT INTO "delivery_extras" VALUES(8,'{"is_markdown": true, "replaces": 5, "agent": "claude", "conversation": "conversation_1f8d4f06aa8c", "on_yes": "/yes jt2kd", "on_no": "/no jt2kd"}');
INSERT INTO "delivery_extras" VALUES(10,'{"agent": "gemini", "conversation": "conversation_296180af3fbe"}');
INSERT INTO "delivery_extras" VALUES(11,'{"is_markdown": true, "agent": "claude", "conversation": "conversation_1f8d4f06aa8c"}');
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
INSERT INTO "hook_calls" VALUES('5bf3884cbd74','c1c54514f6231fcd20bdf7d8b40128969c81913ebd87805cd2026911db296df6','claude',NULL,1798761502.0567422);
INSERT INTO "hook_calls" VALUES('63a9b4e48dca','dd99b5337a843affee1e65db23e01141ec3bf08b990360e655bbfc730e051b91','claude',NULL,1798761504.1330643);
INSERT INTO "hook_calls" VALUES('bf3c5b0ad7d3','aab1a8798f9f3b1241d724055d9159247655ddbb50a071996665af94eaadf2c2','gemini',NULL,1798761504.2004118);
INSERT INTO "hook_calls" VALUES('1e3f988e2a63','136d48730bc70eaaaaf09afa8ed264a32614fc031ec14c48f3fd85b5b85c7ab7','claude',NULL,1798761504.2279432);
INSERT INTO "hook_calls" VALUES('7383d3db441b','26b29e29aa82ceb79f041a38555ed4724a283dd5a0e26fda72096901b172320f','claude',NULL,1798761504.248956);
INSERT INTO "hook_calls" VALUES('2d467d08338d','e7eed916758afe7b5c01d6107ea00bfbdcc4c07a7ce1696544549fbaa5dafb65','claude',NULL,1798761504.2692092);
INSERT INTO "hook_calls" VALUES('f73b241dc9db','b7c506b466e809ff6bd3e577543c5abf8f700e57cb924052b7dbfd8e74249104','gemini',NULL,1798761504.2884619);
INSERT INTO "hook_calls" VALUES('68cef3f7225b','5702707f471f3d381a4c97b818f3082eba3ff1b941936be79f62e6806394a4a9','gemini',NULL,1798761504.3069263);
INSERT INTO "hook_calls" VALUES('d1758fb30169','de3e470c74425c9b662dadee461f2aac50e6219ab3a7fc14cb95b3d8cebea8ca','gemini',NULL,1798761504.3371415);
INSERT INTO "hook_calls" VALUES('64fe4fdabae3','2ba95058f827802a16e7ddfa2a15d84d0dfd73415ee8f4da865f26095b159363','gemini',NULL,1798761504.3698366);
INSERT INTO "hook_calls" VALUES('da9ffb17cf93','97494c9aee23073421f5f3829767d6ed47e68136c758fbe7280efa21b4a84998','claude --approve --entry user',NULL,1798761504.6879857);
INSERT INTO "hook_calls" VALUES('394210fd58c7','9324108215c280c8af7b28edeb10aa18c0c3e454126104fa8fd74a5454ef363f','claude',NULL,1798761505.2436388);
INSERT INTO "hook_calls" VALUES('03b5ab7a7a2f','27f66f13ebbe37261904fcbfad1baa61a20bbd415a6e2ff1a369a195bec59b79','claude',NULL,1798761505.265075);
INSERT INTO "hook_calls" VALUES('3738eb8caa86','49a8b6d66d4b8635d309ebca018a869087f90e5c263bb63a9f071553cc36e9fb','gemini',NULL,1798761505.2810633);
CREATE TABLE "known_files" (
   "reader" TEXT,
   "path" TEXT,
   "content" TEXT,
   "signature" TEXT,
   "at" REAL,
   "is_quiet" INTEGER,
   PRIMARY KEY ("reader", "path")
);
INSERT INTO "known_files" VALUES('claude:session-0','/srv/project/parser.py','2532a3f3231d1e0399de6dd17852d955ce38e8c366ab3242b4c48254a04cdcf7',NULL,1798761504.2736788,0);
INSERT INTO "known_files" VALUES('gemini:session-1','/srv/project/notes.txt','444e0fffbd825e9610ff5b199485707a0c895339ae80c15cc8a8aee41b106fda','6 252 1798761504324284903 1798761504324284903',1798761504.3556309,0);
INSERT INTO "known_files" VALUES('gemini:session-1','/srv/project/parser.py','da84e0669ecba006a1cdcc49e51c503a00bf99153a080f1c299e6312d4e02b1d','878 251 1798761504323967409 1798761504323967409',1798761504.3558314,0);
CREATE TABLE "machine_checkpoint" (
   "machine" TEXT,
   "instance" TEXT,
   "state" TEXT,
   "event" INTEGER,
   "hash" TEXT,
   "context" TEXT,
   PRIMARY KEY ("machine", "instance")
);
INSERT INTO "machine_checkpoint" VALUES('partner','user','online',1,'73774d23e4e84c02a81380568f2ad2af','{"asked":"user","checkout":"/srv/project","is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/19641/1454398","processes":[],"root":"/srv/project","session":"session_542340f651c4","since":1798761501.869729,"task":null}');
INSERT INTO "machine_checkpoint" VALUES('lock','user:/srv/project/PLAN.md','waiting',2,'f21b392234c5ea69405d65fe8d4c7fe8','{"backup":true,"call":null,"file":null,"folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"process","partner":"user","path":"/srv/project/PLAN.md","process":"dca56dc5/2519d08d/4026531836/20497/1972088","quiet":false,"session":"session_542340f651c4","ticket":null,"token":"bach27aee1ee1fb3","under":[]}');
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
INSERT INTO "machine_events" VALUES(3,'2026-12-31T23:58:21.874934+00:00','lock','user:/srv/project/PLAN.md','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/PLAN.md.lock.user","holders":[],"limit":60,"process":"dca56dc5/2519d08d/4026531836/20497/1972088","waited":0.003}','{"nobody_in_the_way":true}','user','PC-A','ad31cc492d74','user','/srv/project/PLAN.md',2,'d3a835b2e3b1','454653761ff8890cca433c50725d7e91');
INSERT INTO "machine_events" VALUES(4,'2026-12-31T23:58:21.893401+00:00','lock','user:/srv/project/PLAN.md','released','locked','free','{}','{}','user','PC-A','ad31cc492d74','user','/srv/project/PLAN.md',3,'d3a835b2e3b1','9496ab155b8526b5209a07ab82cdfd64');
INSERT INTO "machine_events" VALUES(5,'2026-12-31T23:58:22.451126+00:00','hook_server','d49f0e4d5158','lock_taken','starting','locked','{"lock_file":"/srv/PC-A/home/data/hook-servers/87ae813e55f6/lock","process":"dca56dc5/2519d08d/4026531836/20503/1972127","step":1}','{}','hook_server','PC-A','d49f0e4d5158',NULL,NULL,NULL,'5416a484064e','df29e94d3c25e15c32c16e5b6e26485d');
INSERT INTO "machine_events" VALUES(6,'2026-12-31T23:58:22.475882+00:00','hook_server','d49f0e4d5158','listening','locked','serving','{"step":2}','{}','hook_server','PC-A','d49f0e4d5158',NULL,NULL,5,'5416a484064e','8d2161d3f6afacbeca431d74ae230782');
INSERT INTO "machine_events" VALUES(7,'2026-12-31T23:58:22.786058+00:00','tray','ee69971321e4','lock_taken','starting','seizing','{"lock_file":"/srv/PC-A/tmp/bach_bridge_tray.lock","process":"dca56dc5/2519d08d/4026531836/20505/1972171","standby":false,"step":1}','{"asked_to_stand_by":false}','tray','PC-A','ee69971321e4',NULL,NULL,NULL,'18fba93abb36','1b582a86c559b0a99ba9d8f8ca33e324');
INSERT INTO "machine_events" VALUES(8,'2026-12-31T23:58:22.798986+00:00','tray','ee69971321e4','daemon_started','seizing','supervising','{"daemon":"a23b265a127f","step":2}','{}','tray','PC-A','ee69971321e4',NULL,NULL,7,'18fba93abb36','7ebd4380d059f413dbb560831f1bbad5');
INSERT INTO "machine_events" VALUES(9,'2026-12-31T23:58:23.176602+00:00','daemon','a23b265a127f','lock_taken','starting','locked','{"exchanges":true,"lock_file":"/srv/PC-A/tmp/bach_bridge.lock","process":"dca56dc5/2519d08d/4026531836/20506/1972200","standby":false,"step":1,"store":"folder:/srv/torch"}','{"asked_to_stand_by":false}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'88edc6a63fa6','b9865c2584d1c302e4d867f0601ce02d');
INSERT INTO "machine_events" VALUES(10,'2026-12-31T23:58:23.292248+00:00','daemon','a23b265a127f','torch_seized','locked','torch_held','{"epoch":1798761503290,"forced":true,"last_holder":null,"step":2,"taken_from":null}','{}','daemon','PC-A','a23b265a127f',NULL,NULL,9,'88edc6a63fa6','18d6ed04c86c4d6cce9a52ba328099ec');
INSERT INTO "machine_events" VALUES(11,'2026-12-31T23:58:24.045184+00:00','peer','261290ff7418de06','looked','unknown','running','{"age":0.095,"is_stopped":false,"limit":300,"peer_pc":"PC-B"}','{"is_running":true}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'bb838d596fe4','9b2184e98119431dcb8c318035db6303');
INSERT INTO "machine_events" VALUES(12,'2026-12-31T23:58:24.067213+00:00','delivery','1','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"here":"bfe3199062e8","shift":"d7d3ea8d","taken_by":[]}','{"not_taken":true}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'03caddfcd799','0a847a62c10259c22a36072c09ffe16e');
INSERT INTO "machine_events" VALUES(13,'2026-12-31T23:58:24.069203+00:00','delivery','1','looked_up','received','accepted','{"consumed":false,"here":"bfe3199062e8","taken_by":["bfe3199062e8"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','a23b265a127f',NULL,NULL,12,'03caddfcd799','65d8664559043c66986f1cfdde8ba575');
INSERT INTO "machine_events" VALUES(14,'2026-12-31T23:58:24.071264+00:00','delivery','1','read','accepted','posted','{"absent_pcs":[],"age":0.071,"age_limit":3600,"ahead":0,"behind":0,"body_length":14,"command":null,"files":0,"first_part":null,"has_author":true,"length":21,"length_limit":65536,"may_continue":false,"namesakes":[],"online":[],"only_elsewhere":false,"pc_is_unknown":false,"quote_is_unclear":false,"recipients":["codex"],"responder":false,"unfetched":0}','{"for_an_absent_pc":false,"for_another_bot":false,"for_no_known_pc":false,"for_nobody":false,"for_other_pcs":false,"for_the_absent":true,"has_files_to_fetch":false,"is_command":false,"is_later_part":false,"looks_at_a_project":false,"may_go_on":false,"must_wait":false,"needs_an_author":false,"not_text":false,"on_several_pcs":false,"only_a_name":false,"too_long":false,"too_old_to_obey":false,"unknown_command":false,"unsure_whom":false,"waits_its_turn":false}','daemon','PC-A','a23b265a127f',NULL,NULL,13,'03caddfcd799','2a1bfebdbcc7d0958d1854c32ccd313c');
INSERT INTO "machine_events" VALUES(15,'2026-12-31T23:58:24.071972+00:00','delivery','2','handed_in','new','pending','{"answers":1,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'03caddfcd799','7ddfe1cbe2f0cb6a4d4e83c45f25b929');
INSERT INTO "machine_events" VALUES(16,'2026-12-31T23:58:24.074200+00:00','delivery','2','turn_came','pending','sending','{"due_in":0.0,"shift":"d7d3ea8d","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','a23b265a127f',NULL,NULL,15,'03caddfcd799','0614f5489c06f29a02eea94a61879aa7');
INSERT INTO "machine_events" VALUES(17,'2026-12-31T23:58:24.075810+00:00','connector','telegram','polled','untried','listening','{"cause":null,"last_cause":null}','{}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'5971ccead28d','0dd28e33980f5da595139b581cdfb6d8');
INSERT INTO "machine_events" VALUES(18,'2026-12-31T23:58:24.077477+00:00','delivery','2','part_sent','sending','sent','{"done":62,"due":0,"failures":0,"length":62,"unknown":false}','{"parts_remain":false}','daemon','PC-A','a23b265a127f',NULL,NULL,16,'03caddfcd799','0e67b694a4ca78ec5d69ecce1cbb766d');
INSERT INTO "machine_events" VALUES(19,'2026-12-31T23:58:24.135621+00:00','partner','claude','clocked_in','offline','online','{"alive":null,"asked":"claude","bach_row":false,"branch":"master","caller":"claude:session-0","checkout":"/srv/project","crashed_for":null,"holder":null,"is_repository":true,"opened_by":"startup","opener":"startup","owner":"claude:session-0","processes":["dca56dc5/2519d08d/4026531836/20525/1972329"],"root":"/srv/project","session":"session_71c7228a1392","session_opener":null,"since":1798761504.1355786,"task":null,"untold_losses":0}','{"no_bach_session":true}',NULL,'PC-A','63a9b4e48dca','claude',NULL,NULL,'3ea383d75ff4','8bdcbab44167fa0ea235186d8d953e08');
INSERT INTO "machine_events" VALUES(20,'2026-12-31T23:58:24.140162+00:00','conversation','conversation_1f8d4f06aa8c','started','ended','idle','{"began":1798761504.1401267,"branch":"master","caller":"claude:session-0","checkout":"/srv/project","client":"claude","interrupted":false,"is_repository":true,"partner":"claude","process":"dca56dc5/2519d08d/4026531836/20525/1972329","report_file":"/srv/home/.claude/sessions/20525.json","root":"/srv/project","since":1798761504.1401267,"turn_began":1798761504.1401267,"turn_ended":1798761504.1401267,"wakes":0}','{}','claude','PC-A','63a9b4e48dca','claude',NULL,NULL,'a264e76c5a08','e110e59b9864bb9ee0b7e9386aa79275');
INSERT INTO "machine_events" VALUES(21,'2026-12-31T23:58:24.201492+00:00','partner','gemini','clocked_in','offline','online','{"alive":null,"asked":"gemini","bach_row":false,"branch":"master","caller":"gemini:session-1","checkout":"/srv/project","crashed_for":null,"holder":null,"is_repository":true,"opened_by":"startup","opener":"startup","owner":"gemini:session-1","processes":["dca56dc5/2519d08d/4026531836/20530/1972335"],"root":"/srv/project","session":"session_842efcb9c37f","session_opener":null,"since":1798761504.2014377,"task":null,"untold_losses":0}','{"no_bach_session":true}',NULL,'PC-A','bf3c5b0ad7d3','gemini',NULL,NULL,'3ea383d75ff4','b97710d389ee366c0c4922cc3e2d35cf');
INSERT INTO "machine_events" VALUES(22,'2026-12-31T23:58:24.204846+00:00','conversation','conversation_296180af3fbe','started','ended','idle','{"began":1798761504.2048073,"branch":"master","caller":"gemini:session-1","checkout":"/srv/project","client":"gemini","interrupted":false,"is_repository":true,"partner":"gemini","process":"dca56dc5/2519d08d/4026531836/20530/1972335","report_file":null,"root":"/srv/project","since":1798761504.2048073,"turn_began":1798761504.2048073,"turn_ended":1798761504.2048073,"wakes":0}','{}','gemini','PC-A','bf3c5b0ad7d3','gemini',NULL,NULL,'a264e76c5a08','c319870c65cc620c342ae9a50ed99135');
INSERT INTO "machine_events" VALUES(23,'2026-12-31T23:58:24.231090+00:00','conversation','conversation_1f8d4f06aa8c','prompted','idle','working','{"interrupted":false,"since":1798761504.2310505,"turn_began":1798761504.2310505,"turn_ended":null,"wakes":0}','{}','claude','PC-A','1e3f988e2a63','claude',NULL,20,'a264e76c5a08','a179286c8d774b15d2c7c9bd69ad58a0');
INSERT INTO "machine_events" VALUES(24,'2026-12-31T23:58:24.251558+00:00','lock','claude:/srv/project/parser.py','requested','free','waiting','{"backup":true,"call":"call-(''parser.py'',)","file":null,"folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"edit","partner":"claude","path":"/srv/project/parser.py","process":"dca56dc5/2519d08d/4026531836/20503/1972127","quiet":true,"session":"session_71c7228a1392","ticket":null,"token":"bachd0d2ce8593da","under":[]}','{}','claude','PC-A','7383d3db441b','claude','/srv/project/parser.py',NULL,'d3a835b2e3b1','d9c2dabd721cca35c12dc963031b85e6');
INSERT INTO "machine_events" VALUES(25,'2026-12-31T23:58:24.252737+00:00','lock','claude:/srv/project/parser.py','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/.git/bach-locks/587b829d-587b829d-bachd0d2ce8593da","holders":[],"limit":3.0,"process":"dca56dc5/2519d08d/4026531836/20525/1972329","waited":0.0016}','{"nobody_in_the_way":true}','claude','PC-A','7383d3db441b','claude','/srv/project/parser.py',24,'d3a835b2e3b1','e72371e5119535be0a8b5ea6ef22deb7');
INSERT INTO "machine_events" VALUES(26,'2026-12-31T23:58:24.273440+00:00','lock','claude:/srv/project/parser.py','released','locked','free','{}','{}','claude','PC-A','2d467d08338d','claude','/srv/project/parser.py',25,'d3a835b2e3b1','d8a0a79e5ffd284227126c228fdd672a');
INSERT INTO "machine_events" VALUES(27,'2026-12-31T23:58:24.290461+00:00','conversation','conversation_296180af3fbe','prompted','idle','working','{"interrupted":false,"since":1798761504.2904286,"turn_began":1798761504.2904286,"turn_ended":null,"wakes":0}','{}','gemini','PC-A','f73b241dc9db','gemini',NULL,22,'a264e76c5a08','72db1a644dc08893c42baa5d134ba627');
INSERT INTO "machine_events" VALUES(28,'2026-12-31T23:58:24.313822+00:00','command','command_0553bc58d815','announced','new','preparing','{"background_task":null,"began":1798761504.3134286,"began_awake":19723.523067377,"caller":"gemini:session-1","checkout":"/srv/project","conversation":"conversation_296180af3fbe","ended":null,"in_background":false,"is_hooked":true,"is_in_doubt":true,"is_read_only":false,"is_repository":true,"partner":"gemini","process":"dca56dc5/2519d08d/4026531836/20530/1972335","turn":1798761504.2904286}','{"may_write":true}','gemini','PC-A','68cef3f7225b','gemini','/srv/project',NULL,'551a12b438e1','e207e3f1a2f02d255db318d24db51952');
INSERT INTO "machine_events" VALUES(29,'2026-12-31T23:58:24.318735+00:00','command','command_0553bc58d815','scanned','preparing','running','{"left_out":0,"out_of_time":false}','{}','gemini','PC-A','68cef3f7225b','gemini','/srv/project',28,'551a12b438e1','1d4c75d58f194867a6c3d68bdea3cdf8');
INSERT INTO "machine_events" VALUES(30,'2026-12-31T23:58:24.339411+00:00','command','command_0553bc58d815','returned','running','ended','{"background_task":null,"ended":1798761504.3393595,"is_in_doubt":false,"left_running":false}','{"goes_on":false}','gemini','PC-A','d1758fb30169','gemini','/srv/project',29,'551a12b438e1','7ee54f4134e18740d18155e117fefe3f');
INSERT INTO "machine_events" VALUES(31,'2026-12-31T23:58:24.345788+00:00','command','command_0553bc58d815','scanned','ended','recorded','{"left_out":0,"out_of_time":false}','{"finished_in_time":true}','gemini','PC-A','d1758fb30169','gemini','/srv/project',30,'551a12b438e1','c4218bf4a06e6ac66c9e5aceeb2546a0');
INSERT INTO "machine_events" VALUES(32,'2026-12-31T23:58:24.387746+00:00','collision','collision_ecf504327998','judged','new','refused','{"call":2407173668,"caller":"gemini:session-1","can_ask":false,"command":"command_2f8e138db8c9","harms":[["discard work of","claude"]],"holders":[],"is_forced":false,"others":["claude"],"owners":["claude"],"partner":"gemini","paths":["/srv/project/parser.py"],"setting":"deny"}','{"forced":false,"locked_by_another":false,"only_warns":false,"others_work_at_stake":true,"user_can_decide":false}','gemini','PC-A','64fe4fdabae3','gemini','/srv/project/parser.py',NULL,'852e9e600df4','c63185fca50b5510cc316d015a931c97');
INSERT INTO "machine_events" VALUES(33,'2026-12-31T23:58:24.548428+00:00','lock','user:/srv/project/notes.txt','requested','free','waiting','{"backup":false,"call":null,"file":null,"folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"process","partner":"user","path":"/srv/project/notes.txt","process":"dca56dc5/2519d08d/4026531836/20575/1972359","quiet":false,"session":"session_542340f651c4","ticket":null,"token":"bachaff7cb813bb6","under":[]}','{}','user','PC-A','caf56ce30ed4','user','/srv/project/notes.txt',NULL,'d3a835b2e3b1','c2edd35ba9bb979b625cb907d4a79a99');
INSERT INTO "machine_events" VALUES(34,'2026-12-31T23:58:24.550338+00:00','lock','user:/srv/project/notes.txt','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/notes.txt.lock.user","holders":[],"limit":60,"process":"dca56dc5/2519d08d/4026531836/20575/1972359","waited":0.0045}','{"nobody_in_the_way":true}','user','PC-A','caf56ce30ed4','user','/srv/project/notes.txt',33,'d3a835b2e3b1','20d4eab799ce498aa3859777889f6bd3');
INSERT INTO "machine_events" VALUES(35,'2026-12-31T23:58:24.551749+00:00','undo','undo_d1c0aeb515da','planned','new','applying','{"conflicts":0,"files":1,"partial":false,"partner":"user","process":"dca56dc5/2519d08d/4026531836/20575/1972359"}','{"has_files":true,"later_work_overlaps":false}','user','PC-A','caf56ce30ed4','user',NULL,NULL,'a8da8af28196','63dfabadeed1100e6b3b0df944942d84');
INSERT INTO "machine_events" VALUES(36,'2026-12-31T23:58:24.554348+00:00','undo','undo_d1c0aeb515da','applied','applying','done','{}','{}','user','PC-A','caf56ce30ed4','user',NULL,35,'a8da8af28196','a504bd4435b047bbca13ae2ab595a4dd');
INSERT INTO "machine_events" VALUES(37,'2026-12-31T23:58:24.555840+00:00','lock','user:/srv/project/notes.txt','released','locked','free','{}','{}','user','PC-A','caf56ce30ed4','user','/srv/project/notes.txt',34,'d3a835b2e3b1','e440fa7443322949b22180b3364ad356');
INSERT INTO "machine_events" VALUES(38,'2026-12-31T23:58:24.563561+00:00','delivery','3','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"here":"bfe3199062e8","shift":"d7d3ea8d","taken_by":[]}','{"not_taken":true}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'03caddfcd799','9b93eba6b517733759a45610fb1167a5');
INSERT INTO "machine_events" VALUES(39,'2026-12-31T23:58:24.564803+00:00','delivery','3','looked_up','received','accepted','{"consumed":false,"here":"bfe3199062e8","taken_by":["bfe3199062e8"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','a23b265a127f',NULL,NULL,38,'03caddfcd799','eeed3d76de8a9794795b210aa290f79b');
INSERT INTO "machine_events" VALUES(40,'2026-12-31T23:58:24.566668+00:00','delivery','3','read','accepted','answered','{"absent_pcs":[],"age":0.567,"age_limit":3600,"ahead":0,"behind":0,"body_length":0,"command":"away","files":0,"first_part":null,"has_author":true,"length":5,"length_limit":65536,"may_continue":false,"namesakes":[],"online":[],"only_elsewhere":false,"pc_is_unknown":false,"quote_is_unclear":false,"recipients":null,"responder":false,"unfetched":0}','{"for_an_absent_pc":false,"for_another_bot":false,"for_no_known_pc":false,"for_other_pcs":false,"has_files_to_fetch":false,"is_command":true,"is_later_part":false,"looks_at_a_project":false,"may_go_on":false,"must_wait":false,"needs_an_author":false,"not_text":false,"on_several_pcs":false,"too_long":false,"too_old_to_obey":false,"unknown_command":false,"waits_its_turn":false}','daemon','PC-A','a23b265a127f',NULL,NULL,39,'03caddfcd799','3b3edd325a3144461df7d5599cd7f0a5');
INSERT INTO "machine_events" VALUES(41,'2026-12-31T23:58:24.566924+00:00','delivery','4','handed_in','new','pending','{"answers":3,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'03caddfcd799','dd6b8943143adb0b1fb82bad3a923bdd');
INSERT INTO "machine_events" VALUES(42,'2026-12-31T23:58:24.568103+00:00','delivery','4','turn_came','pending','sending','{"due_in":0.0,"shift":"d7d3ea8d","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','a23b265a127f',NULL,NULL,41,'03caddfcd799','7828e91cfe2baae8ccbf92bd3f53eae8');
INSERT INTO "machine_events" VALUES(43,'2026-12-31T23:58:24.571167+00:00','delivery','4','part_sent','sending','sent','{"done":67,"due":0,"failures":0,"length":67,"unknown":false}','{"parts_remain":false}','daemon','PC-A','a23b265a127f',NULL,NULL,42,'03caddfcd799','74aa06e0fea817db7ae72a34ce209d0e');
INSERT INTO "machine_events" VALUES(44,'2026-12-31T23:58:24.701941+00:00','permission','jt2kd','requested','new','open','{"asker":"claude:session-0","conversation":"conversation_1f8d4f06aa8c","holds_prompt":false,"is_on":true,"limit":600.0,"mark":"df6cd12e","partner":"claude","process":"dca56dc5/2519d08d/4026531836/20579/1972378","reaches_holder":false,"torch_is_here":true}','{"may_be_relayed":true}','claude','PC-A','da9ffb17cf93','claude',NULL,NULL,'a0dd76b4d591','3fde398091ab7d538feb7692e1cfc630');
INSERT INTO "machine_events" VALUES(45,'2026-12-31T23:58:25.072298+00:00','permission','jt2kd','looked','open','offered','{"age":0.37,"away_limit":300.0,"chats":1,"holds_prompt":false,"limit":600.0,"prompt_age":0.781,"said_away":true}','{"no_chat_can_answer":false,"person_is_away":true}','daemon','PC-A','a23b265a127f','claude',NULL,44,'a0dd76b4d591','b7309f09e024ef07837124ddcef05243');
INSERT INTO "machine_events" VALUES(46,'2026-12-31T23:58:25.073323+00:00','delivery','5','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'03caddfcd799','3721785cb06e19bca094c815f0061a18');
INSERT INTO "machine_events" VALUES(47,'2026-12-31T23:58:25.073980+00:00','delivery','5','turn_came','pending','sending','{"due_in":0.0,"shift":"d7d3ea8d","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','a23b265a127f',NULL,NULL,46,'03caddfcd799','ec825d807edd8a2029f78891191a1c0c');
INSERT INTO "machine_events" VALUES(48,'2026-12-31T23:58:25.076308+00:00','delivery','5','part_sent','sending','sent','{"done":136,"due":0,"failures":0,"length":136,"unknown":false}','{"parts_remain":false}','daemon','PC-A','a23b265a127f',NULL,NULL,47,'03caddfcd799','6ce911837a16eb5227eaebc25fbe2322');
INSERT INTO "machine_events" VALUES(49,'2026-12-31T23:58:25.089915+00:00','delivery','6','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"here":"bfe3199062e8","shift":"d7d3ea8d","taken_by":[]}','{"not_taken":true}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'03caddfcd799','4a8544a8d87bd8802b44069140649fae');
INSERT INTO "machine_events" VALUES(50,'2026-12-31T23:58:25.091138+00:00','delivery','6','looked_up','received','accepted','{"consumed":false,"here":"bfe3199062e8","taken_by":["bfe3199062e8"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','a23b265a127f',NULL,NULL,49,'03caddfcd799','2eb969c3779fa307110184ce107c8430');
INSERT INTO "machine_events" VALUES(51,'2026-12-31T23:58:25.092760+00:00','delivery','6','read','accepted','answered','{"absent_pcs":[],"age":0.093,"age_limit":3600,"ahead":0,"behind":0,"body_length":5,"command":"no","files":0,"first_part":null,"has_author":true,"length":9,"length_limit":65536,"may_continue":false,"namesakes":[],"online":[],"only_elsewhere":false,"pc_is_unknown":false,"quote_is_unclear":false,"recipients":null,"responder":false,"unfetched":0}','{"for_an_absent_pc":false,"for_another_bot":false,"for_no_known_pc":false,"for_other_pcs":false,"has_files_to_fetch":false,"is_command":true,"is_later_part":false,"looks_at_a_project":false,"may_go_on":false,"must_wait":false,"needs_an_author":false,"not_text":false,"on_several_pcs":false,"too_long":false,"too_old_to_obey":false,"unknown_command":false,"waits_its_turn":false}','daemon','PC-A','a23b265a127f',NULL,NULL,50,'03caddfcd799','bb258a316ea96f4cb3c9580f5d9f4ec2');
INSERT INTO "machine_events" VALUES(52,'2026-12-31T23:58:25.093118+00:00','permission','jt2kd','chat_answered','offered','answered','{"age":0.021,"allows":false,"delivery":6,"has_author":true,"holds_prompt":false,"limit":600.0,"was_shown_whole":true}','{"answer_counts":true}','daemon','PC-A','a23b265a127f','claude',NULL,45,'a0dd76b4d591','72085ab09f9720e6759b191dfbefad36');
INSERT INTO "machine_events" VALUES(53,'2026-12-31T23:58:25.093267+00:00','delivery','7','handed_in','new','pending','{"answers":6,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'03caddfcd799','42333978e4e67f50c905443f37ecc6e7');
INSERT INTO "machine_events" VALUES(54,'2026-12-31T23:58:25.094566+00:00','delivery','7','turn_came','pending','sending','{"due_in":0.0,"shift":"d7d3ea8d","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','a23b265a127f',NULL,NULL,53,'03caddfcd799','7941f8b3617bf825a4daebf2b2e98e85');
INSERT INTO "machine_events" VALUES(55,'2026-12-31T23:58:25.097245+00:00','delivery','7','part_sent','sending','sent','{"done":31,"due":0,"failures":0,"length":31,"unknown":false}','{"parts_remain":false}','daemon','PC-A','a23b265a127f',NULL,NULL,54,'03caddfcd799','1af6a919ffe6ce0256eab72a323e5ddf');
INSERT INTO "machine_events" VALUES(56,'2026-12-31T23:58:25.206542+00:00','permission','jt2kd','collected','answered','denied','{"age":0.113,"allows":false,"holds_prompt":false,"limit":600.0}','{"chat_allows":false}','claude','PC-A','3e76e9ddd6db','claude',NULL,52,'a0dd76b4d591','dcf9b5d2ffdaeaf070562def7ca858fe');
INSERT INTO "machine_events" VALUES(57,'2026-12-31T23:58:25.207646+00:00','delivery','8','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','claude','PC-A','3e76e9ddd6db',NULL,NULL,NULL,'03caddfcd799','25f307fb7f869a5f7b6996909401e771');
INSERT INTO "machine_events" VALUES(58,'2026-12-31T23:58:25.217584+00:00','delivery','9','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"here":"bfe3199062e8","shift":"d7d3ea8d","taken_by":[]}','{"not_taken":true}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'03caddfcd799','3b2d3b03437463d4956e3c755e52f19d');
INSERT INTO "machine_events" VALUES(59,'2026-12-31T23:58:25.218740+00:00','delivery','9','looked_up','received','accepted','{"consumed":false,"here":"bfe3199062e8","taken_by":["bfe3199062e8"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','a23b265a127f',NULL,NULL,58,'03caddfcd799','014f466e231d8c2d6f99285747a24133');
INSERT INTO "machine_events" VALUES(60,'2026-12-31T23:58:25.220705+00:00','delivery','9','read','accepted','answered','{"absent_pcs":[],"age":0.221,"age_limit":3600,"ahead":0,"behind":0,"body_length":6,"command":"halt","files":0,"first_part":null,"has_author":true,"length":12,"length_limit":65536,"may_continue":false,"namesakes":[],"online":[],"only_elsewhere":false,"pc_is_unknown":false,"quote_is_unclear":false,"recipients":null,"responder":false,"unfetched":0}','{"for_an_absent_pc":false,"for_another_bot":false,"for_no_known_pc":false,"for_other_pcs":false,"has_files_to_fetch":false,"is_command":true,"is_later_part":false,"looks_at_a_project":false,"may_go_on":false,"must_wait":false,"needs_an_author":false,"not_text":false,"on_several_pcs":false,"too_long":false,"too_old_to_obey":false,"unknown_command":false,"waits_its_turn":false}','daemon','PC-A','a23b265a127f',NULL,NULL,59,'03caddfcd799','5f7c47df9cc7f743ddf91d81f9bf01d6');
INSERT INTO "machine_events" VALUES(61,'2026-12-31T23:58:25.221281+00:00','halt','conversation_296180af3fbe','halt_asked','clear','pending','{"delivery":9,"partner":"gemini"}','{}','daemon','PC-A','a23b265a127f','gemini',NULL,NULL,'3381f5433f82','7e65116cb80fed9b6c6f1b183c9e3e45');
INSERT INTO "machine_events" VALUES(62,'2026-12-31T23:58:25.221461+00:00','delivery','10','handed_in','new','pending','{"answers":9,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'03caddfcd799','abcf061d602801f5d7781b1ce39f275b');
INSERT INTO "machine_events" VALUES(63,'2026-12-31T23:58:25.223462+00:00','delivery','8','turn_came','pending','sending','{"due_in":0.0,"shift":"d7d3ea8d","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','a23b265a127f',NULL,NULL,57,'03caddfcd799','99d74ec26e7aab98e3a68a720e6ea998');
INSERT INTO "machine_events" VALUES(64,'2026-12-31T23:58:25.225464+00:00','delivery','8','part_sent','sending','sent','{"done":103,"due":0,"failures":0,"length":103,"unknown":false}','{"parts_remain":false}','daemon','PC-A','a23b265a127f',NULL,NULL,63,'03caddfcd799','fa9acf7f5e333c98332fb55b770dbe80');
INSERT INTO "machine_events" VALUES(65,'2026-12-31T23:58:25.225809+00:00','delivery','10','turn_came','pending','sending','{"due_in":0.0,"shift":"d7d3ea8d","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','a23b265a127f',NULL,NULL,62,'03caddfcd799','f842b56873751ea86f5d4db509caedce');
INSERT INTO "machine_events" VALUES(66,'2026-12-31T23:58:25.227421+00:00','delivery','10','part_sent','sending','sent','{"done":83,"due":0,"failures":0,"length":83,"unknown":false}','{"parts_remain":false}','daemon','PC-A','a23b265a127f',NULL,NULL,65,'03caddfcd799','3882cb0793ed7a291eebd364916f19f7');
INSERT INTO "machine_events" VALUES(67,'2026-12-31T23:58:25.246160+00:00','conversation','conversation_1f8d4f06aa8c','turn_ended','working','idle','{"interrupted":false,"since":1798761505.2461348,"turn_ended":1798761505.2461348}','{}','claude','PC-A','394210fd58c7','claude',NULL,23,'a264e76c5a08','54ea89a55bf04ca2ba742a173b1cd72f');
INSERT INTO "machine_events" VALUES(68,'2026-12-31T23:58:25.246572+00:00','alert','alert_224b1a4c7dbd','raised','new','waiting','{"checkout":"/srv/project","conversation":"conversation_1f8d4f06aa8c","has_failed":false,"is_broken_off":false,"is_desk_agent":true,"kind":"finished","long_turn":0.001,"partner":"claude","since":1798761505.2461348,"turn_began":1798761504.2310505,"turn_seconds":1.015,"wanted":["finished"],"was":"working"}','{"worth_telling":true}','claude','PC-A','394210fd58c7','claude',NULL,NULL,'7585c287ab19','c0c6032df3a45176714787469b40647e');
INSERT INTO "machine_events" VALUES(69,'2026-12-31T23:58:25.265594+00:00','partner','claude','clocked_out','online','offline','{"bach_row":false}','{}','claude','PC-A','03b5ab7a7a2f','claude',NULL,19,'3ea383d75ff4','cef6790446dfdb9d02b90ab44b8b518f');
INSERT INTO "machine_events" VALUES(70,'2026-12-31T23:58:25.266939+00:00','conversation','conversation_1f8d4f06aa8c','closed','idle','ended','{"interrupted":false,"since":1798761505.2669172}','{}','claude','PC-A','03b5ab7a7a2f','claude',NULL,67,'a264e76c5a08','57f5357bf215f5954e6e8ad5f928ed1e');
INSERT INTO "machine_events" VALUES(71,'2026-12-31T23:58:25.281595+00:00','partner','gemini','clocked_out','online','offline','{"bach_row":false}','{}','gemini','PC-A','3738eb8caa86','gemini',NULL,21,'3ea383d75ff4','f6d95c964bd60b33d3e9d78040ed2721');
INSERT INTO "machine_events" VALUES(72,'2026-12-31T23:58:25.282825+00:00','conversation','conversation_296180af3fbe','closed','working','ended','{"interrupted":false,"since":1798761505.2828019}','{}','gemini','PC-A','3738eb8caa86','gemini',NULL,27,'a264e76c5a08','f30d111a992513ff4f2c7a0450a31e1a');
INSERT INTO "machine_events" VALUES(73,'2026-12-31T23:58:25.766955+00:00','parcel','in_2b71beeaf4888730','found','new','received','{"after":null,"has_the_one_before":false,"is_senders_oldest":false,"kind":"mail","peer":"261290ff7418de06","peer_pc":"PC-B"}','{"is_next":true}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'df98067a3ff7','ad8b9d5f604457377deba2e7e7c37935');
INSERT INTO "machine_events" VALUES(74,'2026-12-31T23:58:26.725972+00:00','alert','alert_224b1a4c7dbd','looked','waiting','sent','{"age":1.478,"away_limit":300.0,"gap":60.0,"is_still_asking":false,"kind":"finished","last_news_age":null,"offered_requests":0,"prompt_age":2.434,"said_away":true}','{"is_due":true,"outdated":false,"told_by_a_request":false}','daemon','PC-A','a23b265a127f','claude',NULL,68,'7585c287ab19','a97e494991e7de37478fb8361c6d6177');
INSERT INTO "machine_events" VALUES(75,'2026-12-31T23:58:26.726623+00:00','delivery','11','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','a23b265a127f',NULL,NULL,NULL,'03caddfcd799','643473fc58424ca92fc4e1bbddde04d7');
INSERT INTO "machine_events" VALUES(76,'2026-12-31T23:58:26.727203+00:00','delivery','11','turn_came','pending','sending','{"due_in":0.0,"shift":"d7d3ea8d","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','a23b265a127f',NULL,NULL,75,'03caddfcd799','0d6025d2c9d073d1c72f793f29ca6a3e');
INSERT INTO "machine_events" VALUES(77,'2026-12-31T23:58:26.729804+00:00','delivery','11','part_sent','sending','sent','{"done":70,"due":0,"failures":0,"length":70,"unknown":false}','{"parts_remain":false}','daemon','PC-A','a23b265a127f',NULL,NULL,76,'03caddfcd799','0fc036c714e7a0c1d19f9f62f5878630');
INSERT INTO "machine_events" VALUES(78,'2026-12-31T23:58:26.775565+00:00','peer','261290ff7418de06','looked','running','stopped','{"age":0.252,"is_stopped":true,"limit":300,"peer_pc":"PC-B"}','{"has_stopped":true}','daemon','PC-A','a23b265a127f',NULL,NULL,11,'bb838d596fe4','1358910c0c7629f8a05c30d36b6445e9');
INSERT INTO "machine_events" VALUES(79,'2026-12-31T23:58:26.942726+00:00','connector','telegram','poll_failed','listening','failing','{"cause":"telegram answered 409: Conflict: terminated by other getUpdates request.","last_cause":null,"lasting":false}','{"new_cause":true,"refused_anew":false}','daemon','PC-A','a23b265a127f',NULL,NULL,17,'5971ccead28d','cf55d1cb489e59b28ad1ebbc52577b60');
INSERT INTO "machine_events" VALUES(80,'2026-12-31T23:58:27.222765+00:00','daemon','a23b265a127f','looked','torch_held','torch_lost','{"active":true,"epoch":1798761503290,"epoch_seen":1798761503290,"holder":"PC-B","holder_forced":true,"holder_run":"43e9a86a8374","run":"a23b265a127f","standby":false,"step":3}','{"claims_crossed":false,"left_by_a_standby":false,"no_longer_ours":true,"no_record":false}','daemon','PC-A','a23b265a127f',NULL,NULL,10,'88edc6a63fa6','d8cb8330c862ad192d3c97ae64049e20');
INSERT INTO "machine_events" VALUES(81,'2026-12-31T23:58:27.229444+00:00','daemon','a23b265a127f','wound_down','torch_lost','exit2','{"step":4}','{}','daemon','PC-A','a23b265a127f',NULL,NULL,80,'88edc6a63fa6','5d123e85570b7ebe34d1d0b719395e52');
INSERT INTO "machine_events" VALUES(82,'2026-12-31T23:58:27.231591+00:00','peer','261290ff7418de06','looked','stopped','running','{"age":0.0,"is_stopped":false,"limit":300,"peer_pc":"PC-B"}','{"is_running":true}','daemon','PC-A','a23b265a127f',NULL,NULL,78,'bb838d596fe4','28572053ba3d4d1b814498b469461de1');
INSERT INTO "machine_events" VALUES(83,'2026-12-31T23:58:27.311752+00:00','tray','ee69971321e4','daemon_exited','supervising','exit2','{"cause":"It exited with code 2.","code":2,"daemon":"a23b265a127f","failures":1,"healthy":30,"holder":"PC-B","last_triggers":["wound_down","looked"],"limit":5,"stands_by":false,"step":3,"uptime":4.511}','{"torch_was_lost":true}','tray','PC-A','ee69971321e4',NULL,NULL,8,'18fba93abb36','bc14606c8936aab01096de321e62d4b8');
INSERT INTO "machine_events" VALUES(84,'2026-12-31T23:58:27.953495+00:00','hook_server','d49f0e4d5158','stop_asked','serving','draining','{"by":"SIGTERM","step":3}','{}','hook_server','PC-A','d49f0e4d5158',NULL,NULL,6,'5416a484064e','c9530d859acc6606446f039d31b83f32');
INSERT INTO "machine_events" VALUES(85,'2026-12-31T23:58:27.957118+00:00','hook_server','d49f0e4d5158','drained','draining','exit0','{"step":4}','{}','hook_server','PC-A','d49f0e4d5158',NULL,NULL,84,'5416a484064e','f962600c16a72533151773cfa3049762');
INSERT INTO "machine_events" VALUES(86,'2026-12-31T23:58:28.085611+00:00','partner','claude','named','offline','online','{"alive":false,"asked":"claude","branch":"master","checkout":"/srv/project","held_before":true,"is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/19641/1454398","processes":[],"root":"/srv/project","session":"session_b5ee2e153da6","since":1798761508.0855808,"task":null}','{}',NULL,'PC-A','3bc075a19845','claude',NULL,69,'3ea383d75ff4','32b4bf6a3f9e585150c15d0387b4464d');
INSERT INTO "machine_events" VALUES(87,'2026-12-31T23:58:28.088364+00:00','partner','claude','task_set','online','online','{"old_task":null,"task":"the parser"}','{"task_is_new":true}','claude','PC-A','3bc075a19845','claude',NULL,86,'3ea383d75ff4','3ec8701043557382f4dc2178bf2ad5b0');
INSERT INTO "machine_events" VALUES(88,'2026-12-31T23:58:28.180099+00:00','partner','gemini','named','offline','online','{"alive":false,"asked":"gemini","branch":"master","checkout":"/srv/project","held_before":true,"is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/19641/1454398","processes":[],"root":"/srv/project","session":"session_535939f6fa9b","since":1798761508.1800501,"task":null}','{}',NULL,'PC-A','9908d889da9e','gemini',NULL,71,'3ea383d75ff4','351d99446bf83798e6a4dd0bdea32ac3');
INSERT INTO "machine_events" VALUES(89,'2026-12-31T23:58:28.184116+00:00','handshake','gemini>claude:/srv/project','peer_seen','none','requested','{"answered":null,"folder":"/srv/project","partner":"gemini","peer":"claude"}','{}','gemini','PC-A','9908d889da9e','gemini','/srv/project',NULL,'a5d713dc3d8b','8f3d640d6ac89bd0225baf657e106164');
INSERT INTO "machine_events" VALUES(90,'2026-12-31T23:58:28.277825+00:00','handshake','claude>gemini:/srv/project','looked','none','accepted','{"accepts":false,"answered":null,"folder":"/srv/project","partner":"claude","peer":"gemini","present":true,"request":"2026-12-31T23:58:28.184361"}','{"peer_asks":true}','claude','PC-A','231a3a6701c3','claude','/srv/project',NULL,'a5d713dc3d8b','a37a7cd1ba165abde6c1131499b4a5fe');
INSERT INTO "machine_events" VALUES(91,'2026-12-31T23:58:28.371353+00:00','lock','gemini:/srv/project/held','requested','free','waiting','{"backup":true,"call":null,"file":null,"folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"lease","partner":"gemini","path":"/srv/project/held","process":"dca56dc5/2519d08d/4026531836/20619/1972749","quiet":false,"session":"session_535939f6fa9b","ticket":null,"token":"bacha53a4f5b6ca2","under":[]}','{}','gemini','PC-A','001fca69edc8','gemini','/srv/project/held',NULL,'d3a835b2e3b1','30f38622c17922fc72c4df7bfb585325');
INSERT INTO "machine_events" VALUES(92,'2026-12-31T23:58:28.372910+00:00','lock','gemini:/srv/project/held','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/held.lock.gemini","holders":[],"limit":60,"process":null,"waited":0.0071}','{"nobody_in_the_way":true}','gemini','PC-A','001fca69edc8','gemini','/srv/project/held',91,'d3a835b2e3b1','c6112757790b5b4d2d7adfda74241916');
INSERT INTO "machine_events" VALUES(93,'2026-12-31T23:58:28.482910+00:00','delivery','12','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','claude','PC-A','97ec3de3ff57','claude',NULL,NULL,'03caddfcd799','66986e671910f6db77750f3b4ea3a628');
CREATE TABLE "machine_prunings" (
   "through" INTEGER PRIMARY KEY,
   "at" TEXT,
   "hash" TEXT
);
INSERT INTO "machine_prunings" VALUES(2,'2026-12-31T23:58:28.668994+00:00','cbd7f89bc292df01ee81955e01278afb');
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
INSERT INTO "machine_states" VALUES('alert','alert_224b1a4c7dbd','sent',74,'a97e494991e7de37478fb8361c6d6177','{"checkout":"/srv/project","conversation":"conversation_1f8d4f06aa8c","is_broken_off":false,"kind":"finished","partner":"claude","since":1798761505.2461348,"turn_began":1798761504.2310505,"turn_seconds":1.015}',1798761506.7259724,19725.935857781002);
INSERT INTO "machine_states" VALUES('collision','collision_ecf504327998','refused',32,'c63185fca50b5510cc316d015a931c97','{"call":2407173668,"caller":"gemini:session-1","command":"command_2f8e138db8c9","others":["claude"],"partner":"gemini","paths":["/srv/project/parser.py"]}',1798761504.3877459,19723.597487921001);
INSERT INTO "machine_states" VALUES('command','command_0553bc58d815','recorded',31,'c4218bf4a06e6ac66c9e5aceeb2546a0','{"background_task":null,"began":1798761504.3134286,"began_awake":19723.523067377,"caller":"gemini:session-1","checkout":"/srv/project","conversation":"conversation_296180af3fbe","ended":1798761504.3393595,"in_background":false,"is_hooked":true,"is_in_doubt":false,"is_repository":true,"partner":"gemini","process":"dca56dc5/2519d08d/4026531836/20530/1972335","turn":1798761504.2904286}',1798761504.3457882,19723.555489583);
INSERT INTO "machine_states" VALUES('connector','telegram','failing',79,'cf55d1cb489e59b28ad1ebbc52577b60','{"cause":"telegram answered 409: Conflict: terminated by other getUpdates request."}',1798761506.9427264,19726.152482044);
INSERT INTO "machine_states" VALUES('conversation','conversation_1f8d4f06aa8c','ended',70,'57f5357bf215f5954e6e8ad5f928ed1e','{"began":1798761504.1401267,"branch":"master","caller":"claude:session-0","checkout":"/srv/project","client":"claude","interrupted":false,"is_repository":true,"partner":"claude","process":"dca56dc5/2519d08d/4026531836/20525/1972329","report_file":"/srv/home/.claude/sessions/20525.json","root":"/srv/project","since":1798761505.2669172,"turn_began":1798761504.2310505,"turn_ended":1798761505.2461348,"wakes":0}',1798761505.2669394,19724.476625226002);
INSERT INTO "machine_states" VALUES('conversation','conversation_296180af3fbe','ended',72,'f30d111a992513ff4f2c7a0450a31e1a','{"began":1798761504.2048073,"branch":"master","caller":"gemini:session-1","checkout":"/srv/project","client":"gemini","interrupted":false,"is_repository":true,"partner":"gemini","process":"dca56dc5/2519d08d/4026531836/20530/1972335","report_file":null,"root":"/srv/project","since":1798761505.2828019,"turn_began":1798761504.2904286,"turn_ended":null,"wakes":0}',1798761505.2828252,19724.492511956);
INSERT INTO "machine_states" VALUES('daemon','a23b265a127f','exit2',81,'5d123e85570b7ebe34d1d0b719395e52','{"exchanges":true,"lock_file":"/srv/PC-A/tmp/bach_bridge.lock","process":"dca56dc5/2519d08d/4026531836/20506/1972200","step":4,"store":"folder:/srv/torch"}',1798761507.2294438,19726.440138066);
INSERT INTO "machine_states" VALUES('delivery','1','posted',14,'2a1bfebdbcc7d0958d1854c32ccd313c','{"consumed":false,"first_part":null,"shift":"d7d3ea8d"}',1798761504.0712638,19723.280977185001);
INSERT INTO "machine_states" VALUES('delivery','10','sent',66,'3882cb0793ed7a291eebd364916f19f7','{"done":83,"due":0,"failures":0,"shift":"d7d3ea8d","unknown":false}',1798761505.2274206,19724.437106511);
INSERT INTO "machine_states" VALUES('delivery','11','sent',77,'0fc036c714e7a0c1d19f9f62f5878630','{"done":70,"due":0,"failures":0,"shift":"d7d3ea8d","unknown":false}',1798761506.729804,19725.939516582);
INSERT INTO "machine_states" VALUES('delivery','12','pending',93,'66986e671910f6db77750f3b4ea3a628','{"done":0,"due":0,"failures":0,"unknown":false}',1798761508.4829104,19727.692804263);
INSERT INTO "machine_states" VALUES('delivery','2','sent',18,'0e67b694a4ca78ec5d69ecce1cbb766d','{"done":62,"due":0,"failures":0,"shift":"d7d3ea8d","unknown":false}',1798761504.0774765,19723.287177496);
INSERT INTO "machine_states" VALUES('delivery','3','answered',40,'3b3edd325a3144461df7d5599cd7f0a5','{"consumed":false,"first_part":null,"shift":"d7d3ea8d"}',1798761504.5666683,19723.776374445);
INSERT INTO "machine_states" VALUES('delivery','4','sent',43,'74aa06e0fea817db7ae72a34ce209d0e','{"done":67,"due":0,"failures":0,"shift":"d7d3ea8d","unknown":false}',1798761504.5711668,19723.780854435001);
INSERT INTO "machine_states" VALUES('delivery','5','sent',48,'6ce911837a16eb5227eaebc25fbe2322','{"done":136,"due":0,"failures":0,"shift":"d7d3ea8d","unknown":false}',1798761505.0763075,19724.285993929);
INSERT INTO "machine_states" VALUES('delivery','6','answered',51,'bb258a316ea96f4cb3c9580f5d9f4ec2','{"consumed":false,"first_part":null,"shift":"d7d3ea8d"}',1798761505.0927601,19724.302458812);
INSERT INTO "machine_states" VALUES('delivery','7','sent',55,'1af6a919ffe6ce0256eab72a323e5ddf','{"done":31,"due":0,"failures":0,"shift":"d7d3ea8d","unknown":false}',1798761505.0972447,19724.306931968);
INSERT INTO "machine_states" VALUES('delivery','8','sent',64,'fa9acf7f5e333c98332fb55b770dbe80','{"done":103,"due":0,"failures":0,"shift":"d7d3ea8d","unknown":false}',1798761505.2254641,19724.435152381);
INSERT INTO "machine_states" VALUES('delivery','9','answered',60,'5f7c47df9cc7f743ddf91d81f9bf01d6','{"consumed":false,"first_part":null,"shift":"d7d3ea8d"}',1798761505.2207053,19724.430417314001);
INSERT INTO "machine_states" VALUES('halt','conversation_296180af3fbe','pending',61,'7e65116cb80fed9b6c6f1b183c9e3e45','{"delivery":9,"partner":"gemini"}',1798761505.2212811,19724.430992311001);
INSERT INTO "machine_states" VALUES('handshake','claude>gemini:/srv/project','accepted',90,'a37a7cd1ba165abde6c1131499b4a5fe','{"folder":"/srv/project","partner":"claude","peer":"gemini","request":"2026-12-31T23:58:28.184361"}',1798761508.2778251,19727.487639549);
INSERT INTO "machine_states" VALUES('handshake','gemini>claude:/srv/project','requested',89,'8f3d640d6ac89bd0225baf657e106164','{"folder":"/srv/project","partner":"gemini","peer":"claude"}',1798761508.1841159,19727.393842329);
INSERT INTO "machine_states" VALUES('hook_server','d49f0e4d5158','exit0',85,'f962600c16a72533151773cfa3049762','{"lock_file":"/srv/PC-A/home/data/hook-servers/87ae813e55f6/lock","process":"dca56dc5/2519d08d/4026531836/20503/1972127","step":4}',1798761507.9571178,19727.167817251);
INSERT INTO "machine_states" VALUES('lock','claude:/srv/project/parser.py','free',26,'d8a0a79e5ffd284227126c228fdd672a','{"backup":true,"call":"call-(''parser.py'',)","file":"/srv/project/.git/bach-locks/587b829d-587b829d-bachd0d2ce8593da","folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"edit","partner":"claude","path":"/srv/project/parser.py","process":"dca56dc5/2519d08d/4026531836/20525/1972329","quiet":true,"session":"session_71c7228a1392","ticket":null,"token":"bachd0d2ce8593da","under":[]}',1798761504.2734397,19723.483138294);
INSERT INTO "machine_states" VALUES('lock','gemini:/srv/project/held','locked',92,'c6112757790b5b4d2d7adfda74241916','{"backup":true,"call":null,"file":"/srv/project/held.lock.gemini","folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"lease","partner":"gemini","path":"/srv/project/held","process":null,"quiet":false,"session":"session_535939f6fa9b","ticket":null,"token":"bacha53a4f5b6ca2","under":[]}',1798761508.3754087,19727.585047841);
INSERT INTO "machine_states" VALUES('lock','user:/srv/project/PLAN.md','free',4,'9496ab155b8526b5209a07ab82cdfd64','{"backup":true,"call":null,"file":"/srv/project/PLAN.md.lock.user","folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"process","partner":"user","path":"/srv/project/PLAN.md","process":"dca56dc5/2519d08d/4026531836/20497/1972088","quiet":false,"session":"session_542340f651c4","ticket":null,"token":"bach27aee1ee1fb3","under":[]}',1798761501.8934007,19721.10313036);
INSERT INTO "machine_states" VALUES('lock','user:/srv/project/notes.txt','free',37,'e440fa7443322949b22180b3364ad356','{"backup":false,"call":null,"file":"/srv/project/notes.txt.lock.user","folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"process","partner":"user","path":"/srv/project/notes.txt","process":"dca56dc5/2519d08d/4026531836/20575/1972359","quiet":false,"session":"session_542340f651c4","ticket":null,"token":"bachaff7cb813bb6","under":[]}',1798761504.5558398,19723.765523164);
INSERT INTO "machine_states" VALUES('parcel','in_2b71beeaf4888730','received',73,'ad8b9d5f604457377deba2e7e7c37935','{"kind":"mail","peer":"261290ff7418de06","peer_pc":"PC-B"}',1798761505.7669549,19724.976803179001);
INSERT INTO "machine_states" VALUES('partner','claude','online',87,'3ec8701043557382f4dc2178bf2ad5b0','{"asked":"claude","checkout":"/srv/project","is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/19641/1454398","processes":[],"root":"/srv/project","session":"session_b5ee2e153da6","since":1798761508.0855808,"task":"the parser"}',1798761508.4615176,19727.671157806);
INSERT INTO "machine_states" VALUES('partner','gemini','online',88,'351d99446bf83798e6a4dd0bdea32ac3','{"asked":"gemini","checkout":"/srv/project","is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/19641/1454398","processes":[],"root":"/srv/project","session":"session_535939f6fa9b","since":1798761508.1800501,"task":null}',1798761508.3640695,19727.573709388002);
INSERT INTO "machine_states" VALUES('partner','user','online',1,'73774d23e4e84c02a81380568f2ad2af','{"asked":"user","checkout":"/srv/project","is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/19641/1454398","processes":[],"root":"/srv/project","session":"session_542340f651c4","since":1798761501.869729,"task":null}',1798761504.4971423,19723.706783064001);
INSERT INTO "machine_states" VALUES('peer','261290ff7418de06','running',82,'28572053ba3d4d1b814498b469461de1','{"peer_pc":"PC-B"}',1798761507.2315915,19726.441322444);
INSERT INTO "machine_states" VALUES('permission','jt2kd','denied',56,'dcf9b5d2ffdaeaf070562def7ca858fe','{"allows":false,"asker":"claude:session-0","conversation":"conversation_1f8d4f06aa8c","holds_prompt":false,"limit":600.0,"mark":"df6cd12e","partner":"claude","process":"dca56dc5/2519d08d/4026531836/20579/1972378"}',1798761505.206542,19724.416319764001);
INSERT INTO "machine_states" VALUES('tray','ee69971321e4','exit2',83,'bc14606c8936aab01096de321e62d4b8','{"cause":"It exited with code 2.","lock_file":"/srv/PC-A/tmp/bach_bridge_tray.lock","process":"dca56dc5/2519d08d/4026531836/20505/1972171","step":3}',1798761507.3117518,19726.522673988002);
INSERT INTO "machine_states" VALUES('undo','undo_d1c0aeb515da','done',36,'a504bd4435b047bbca13ae2ab595a4dd','{"partner":"user","process":"dca56dc5/2519d08d/4026531836/20575/1972359"}',1798761504.5543478,19723.764056438002);
CREATE TABLE "machine_tables" (
   "version" TEXT PRIMARY KEY,
   "declaration" TEXT
);
INSERT INTO "machine_tables" VALUES('3ea383d75ff4','{"edges":[["offline","clocked_in","online","no_bach_session"],["offline","named","online",null],["offline","inspected","crashed","timed_out"],["offline","clocked_out","offline","bach_is_online"],["online","clocked_in","online","program_visits"],["online","clocked_in","online","same_caller"],["online","named","online","process_dead"],["online","task_set","online","task_is_new"],["online","program_left","offline","last_one_out"],["online","program_left","online","program_is_done"],["online","clocked_out","offline",null],["online","inspected","crashed","process_dead"],["online","inspected","crashed","timed_out"],["crashed","clocked_in","online","caller_returns"],["crashed","clocked_in","online","name_is_free"],["crashed","named","online","never_held"],["crashed","named","online",null],["crashed","inspected","crashed","timed_out"],["crashed","clocked_out","offline",null]],"initial":"offline","keeps":["session","owner","asked","opened_by","processes","task","since","displaced","root","is_repository","checkout"],"machine":"partner"}');
INSERT INTO "machine_tables" VALUES('d3a835b2e3b1','{"edges":[["free","requested","waiting",null],["free","rival_forced","free",null],["free","rival_swept","free","process_dead"],["free","rival_swept","free","edit_overdue"],["free","rival_swept","free","stale"],["waiting","looked","locked","nobody_in_the_way"],["waiting","looked","free","closes_a_cycle"],["waiting","looked","free","out_of_time"],["waiting","rival_found","waiting","process_dead"],["waiting","rival_found","waiting","edit_overdue"],["waiting","rival_found","waiting","stale"],["waiting","rival_found","waiting","superseded"],["waiting","rival_forced","waiting","file_gone"],["waiting","gave_up","free",null],["waiting","inspected","free","process_dead"],["waiting","inspected","free","stale"],["waiting","inspected","free","stalled_with_file"],["locked","released","free",null],["locked","renewed","locked","needs_file_at_source"],["locked","renewed","locked",null],["locked","intruder_seen","locked",null],["locked","overwrite_asked","locked","changed_since_seen"],["locked","edit_ended","locked","met_other_work"],["locked","turn_ended","free",null],["locked","inspected","free","process_dead"],["locked","inspected","lost","file_gone"],["locked","inspected","lost","edit_called_off"],["locked","inspected","lost","edit_overdue"],["locked","inspected","lost","stale"],["locked","renewal_failed","lost",null],["locked","forced","lost",null],["locked","partner_crashed","lost",null],["locked","partner_left","free",null],["lost","holder_returned","free",null],["lost","edit_ended","free","edit_failed"],["lost","edit_ended","free","met_other_work"],["lost","edit_ended","free","had_lapsed"],["lost","edit_ended","free",null],["lost","asked_again","free",null],["lost","inspected","free","process_dead"],["lost","inspected","free","forgotten"],["lost","partner_left","free",null],["lost","turn_ended","free",null]],"initial":"free","keeps":["partner","session","path","folder","token","process","under","backup","ticket","file","call","kin","has_file","kind","git_locks","quiet"],"machine":"lock"}');
INSERT INTO "machine_tables" VALUES('5416a484064e','{"edges":[["starting","lock_taken","locked",null],["starting","lock_busy","exit0",null],["locked","listening","serving",null],["serving","looked","draining","idle_too_long"],["serving","looked","draining","home_gone"],["serving","looked","draining","upgraded"],["serving","looked","draining","switched_off"],["serving","looked","draining","call_stuck"],["serving","looked","draining","grown_too_large"],["serving","looked","serving","pruning_is_due"],["serving","stop_asked","draining",null],["draining","drained","exit0",null],["starting","stop_asked","exit0",null],["locked","stop_asked","exit0",null],["starting","failed","exit1",null],["locked","failed","exit1",null],["serving","failed","exit1",null],["draining","failed","exit1",null],["locked","inspected","crashed","run_is_dead"],["serving","inspected","crashed","run_is_dead"],["draining","inspected","crashed","run_is_dead"]],"initial":"starting","keeps":["step","process","lock_file","cause"],"machine":"hook_server"}');
INSERT INTO "machine_tables" VALUES('18fba93abb36','{"edges":[["starting","lock_taken","launching","asked_to_stand_by"],["starting","lock_taken","seizing",null],["starting","lock_busy","exit1",null],["seizing","daemon_started","supervising",null],["launching","daemon_started","supervising",null],["seizing","daemon_found","supervising",null],["launching","daemon_found","supervising",null],["paused","daemon_found","supervising",null],["failed","daemon_found","supervising",null],["supervising","daemon_exited","exit2","torch_was_lost"],["supervising","daemon_exited","launching","lost_and_stands_by"],["supervising","daemon_exited","paused","stopped_on_request"],["supervising","daemon_exited","backing_off","had_run_for_long"],["supervising","daemon_exited","failed","keeps_failing"],["supervising","daemon_exited","backing_off",null],["supervising","torch_asked","supervising",null],["supervising","pause_asked","pausing",null],["backing_off","waited","launching","time_is_up"],["backing_off","pause_asked","paused",null],["pausing","daemon_exited","exit2","torch_was_lost"],["pausing","daemon_exited","paused",null],["quitting","daemon_exited","exit0",null],["pausing","waited","pausing","time_is_up"],["quitting","waited","quitting","time_is_up"],["paused","resume_asked","launching",null],["failed","resume_asked","launching",null],["backing_off","torch_asked","seizing",null],["paused","torch_asked","seizing",null],["failed","torch_asked","seizing",null],["supervising","stop_asked","quitting",null],["pausing","stop_asked","quitting",null],["starting","stop_asked","exit0",null],["seizing","stop_asked","exit0",null],["launching","stop_asked","exit0",null],["backing_off","stop_asked","exit0",null],["paused","stop_asked","exit0",null],["failed","stop_asked","exit0",null],["starting","failed","exit1",null],["seizing","failed","exit1",null],["launching","failed","exit1",null],["supervising","failed","exit1",null],["backing_off","failed","exit1",null],["paused","failed","exit1",null],["failed","failed","exit1",null],["pausing","failed","exit1",null],["quitting","failed","exit1",null],["seizing","inspected","crashed","run_is_dead"],["launching","inspected","crashed","run_is_dead"],["supervising","inspected","crashed","run_is_dead"],["backing_off","inspected","crashed","run_is_dead"],["paused","inspected","crashed","run_is_dead"],["failed","inspected","crashed","run_is_dead"],["pausing","inspected","crashed","run_is_dead"],["quitting","inspected","crashed","run_is_dead"]],"initial":"starting","keeps":["step","process","lock_file","cause"],"machine":"tray"}');
INSERT INTO "machine_tables" VALUES('88edc6a63fa6','{"edges":[["starting","lock_taken","standby","asked_to_stand_by"],["starting","lock_taken","locked",null],["starting","lock_busy","exit1",null],["starting","stop_asked","exit0",null],["starting","failed","exit1",null],["locked","torch_seized","torch_held",null],["locked","store_failed","exit1","cannot_mend_itself"],["standby","looked","claiming","torch_is_free"],["standby","looked","claiming","held_by_own_dead_run"],["standby","looked","claiming","torch_expired"],["standby","force_asked","locked",null],["claiming","torch_seized","torch_held",null],["claiming","claim_refused","standby",null],["claiming","store_failed","exit1","cannot_mend_itself"],["torch_held","looked","unsure","no_record"],["torch_held","looked","standby","claims_crossed"],["torch_held","looked","standby","left_by_a_standby"],["torch_held","looked","torch_lost","no_longer_ours"],["torch_held","store_failed","unsure",null],["torch_held","woke","unsure","long_gap"],["unsure","looked","unsure","no_record"],["unsure","looked","standby","claims_crossed"],["unsure","looked","standby","left_by_a_standby"],["unsure","looked","torch_lost","no_longer_ours"],["unsure","looked","torch_held",null],["unsure","waited","unsure","could_expire"],["torch_held","program_ended","stopping","succeeded"],["unsure","program_ended","stopping","succeeded"],["torch_held","program_ended","unsure","was_cut_off"],["unsure","program_ended","unsure","was_cut_off"],["torch_held","program_ended","exit1","no_tray_restarts_work"],["unsure","program_ended","exit1","no_tray_restarts_work"],["torch_held","program_ended","exit1",null],["unsure","program_ended","exit1",null],["torch_lost","wound_down","exit2",null],["stopping","wound_down","exit0",null],["locked","stop_asked","stopping",null],["standby","stop_asked","stopping",null],["claiming","stop_asked","stopping",null],["torch_held","stop_asked","stopping",null],["unsure","stop_asked","stopping",null],["locked","tray_inspected","stopping","tray_died"],["standby","tray_inspected","stopping","tray_died"],["claiming","tray_inspected","stopping","tray_died"],["torch_held","tray_inspected","stopping","tray_died"],["unsure","tray_inspected","stopping","tray_died"],["torch_held","failed","exit1","no_tray_restarts_work"],["unsure","failed","exit1","no_tray_restarts_work"],["locked","failed","exit1",null],["standby","failed","exit1",null],["claiming","failed","exit1",null],["torch_held","failed","exit1",null],["unsure","failed","exit1",null],["locked","inspected","crashed","run_is_dead"],["standby","inspected","crashed","run_is_dead"],["claiming","inspected","crashed","run_is_dead"],["torch_held","inspected","crashed","run_is_dead"],["unsure","inspected","crashed","run_is_dead"],["torch_lost","inspected","crashed","run_is_dead"],["stopping","inspected","crashed","run_is_dead"]],"initial":"starting","keeps":["step","process","lock_file","store","exchanges"],"machine":"daemon"}');
INSERT INTO "machine_tables" VALUES('bb838d596fe4','{"edges":[["unknown","looked","running","is_running"],["silent","looked","running","is_running"],["stopped","looked","running","is_running"],["unknown","looked","stopped","has_stopped"],["running","looked","stopped","has_stopped"],["silent","looked","stopped","has_stopped"],["unknown","looked","silent","fell_silent"],["running","looked","silent","fell_silent"],["stopped","looked","silent","fell_silent"],["silent","replaced","unknown",null],["stopped","replaced","unknown",null],["running","forget_asked","unknown",null],["silent","forget_asked","unknown",null],["stopped","forget_asked","unknown",null]],"initial":"unknown","keeps":["peer_pc"],"machine":"peer"}');
INSERT INTO "machine_tables" VALUES('03caddfcd799','{"edges":[["new","arrived","received","not_taken"],["received","arrived","received","not_taken_elsewhere"],["left","arrived","received","not_taken_elsewhere"],["received","looked_up","left","taken_elsewhere"],["received","looked_up","accepted","taken_here"],["received","looked_up","accepted","only_copy"],["received","looked_up","left",null],["new","passed_on","accepted",null],["received","passed_on","accepted",null],["left","passed_on","accepted",null],["accepted","read","joined","is_later_part"],["accepted","read","held","must_wait"],["held","turn_came","accepted","way_is_clear"],["accepted","read","gathering","may_go_on"],["gathering","poll_ended","accepted","no_more_parts"],["accepted","read","fetching","has_files_to_fetch"],["fetching","fetched","answered","nothing_left"],["fetching","fetched","accepted","files_missing"],["fetching","fetched","accepted",null],["accepted","read","answered","not_text"],["accepted","read","answered","too_long"],["accepted","read","dropped","for_another_bot"],["accepted","read","answered","unknown_command"],["accepted","read","answered","needs_an_author"],["accepted","read","answered","too_old_to_obey"],["accepted","read","answered","for_no_known_pc"],["accepted","read","answered","on_several_pcs"],["accepted","read","relayed","for_an_absent_pc"],["accepted","read","relayed","for_other_pcs"],["accepted","read","queued","waits_its_turn"],["accepted","read","deferred","looks_at_a_project"],["accepted","read","answered","is_command"],["accepted","read","posted","unsure_whom"],["accepted","read","answered","for_nobody"],["accepted","read","answered","only_a_name"],["accepted","read","posted","for_the_absent"],["accepted","read","posted","for_partners_and_old"],["accepted","read","posted","for_partners"],["accepted","read","posted","too_old"],["accepted","read","posted","no_responder"],["accepted","read","queued",null],["deferred","turn_came","executing",null],["executing","responded","proposed","needs_confirming"],["proposed","decided","confirmed","agreed_in_time"],["proposed","decided","dropped",null],["executing","responded","answered",null],["executing","inspected","reported","left_by_earlier_shift"],["queued","turn_came","answered","is_command"],["gathering","stop_asked","reported",null],["fetching","stop_asked","reported",null],["held","stop_asked","reported",null],["queued","stop_asked","reported",null],["running","stop_asked","running",null],["running","stopped","reported",null],["queued","turn_came","posted","too_old"],["queued","turn_came","posted","responder_missing"],["queued","turn_came","running",null],["queued","inspected","reported","torch_was_away"],["queued","inspected","posted","no_responder"],["queued","inspected","queued","left_by_earlier_shift"],["running","responded","queued","conversation_lost"],["running","responded","answered",null],["running","cut_off","reported","tenure_goes_on"],["running","inspected","reported","left_by_earlier_shift"],["queued","named_in_notice","reported",null],["running","named_in_notice","reported",null],["new","handed_in","returned","its_tenure_is_over"],["new","handed_in","pending",null],["pending","turn_came","sending","may_have_arrived"],["waiting","turn_came","sending","may_have_arrived"],["pending","turn_came","sending","is_due"],["waiting","turn_came","sending","is_due"],["sending","part_sent","pending","parts_remain"],["sending","part_sent","sent",null],["sending","send_failed","dropped","edit_refused"],["sending","send_failed","dead","refused_for_good"],["sending","send_failed","waiting","asked_to_wait"],["sending","send_failed","dead","out_of_tries"],["sending","send_failed","waiting",null],["waiting","pause_set","waiting",null],["sending","inspected","pending","left_by_earlier_shift"],["waiting","retry_asked","pending",null],["dead","retry_asked","pending",null],["pending","drop_asked","dropped",null],["waiting","drop_asked","dropped",null],["dead","drop_asked","dropped",null],["pending","holder_seen","returned","its_tenure_is_over"],["waiting","holder_seen","returned","its_tenure_is_over"],["dead","holder_seen","returned","is_a_copy"],["pending","holder_seen","lent","holder_can_send"],["waiting","holder_seen","lent","holder_can_send"],["lent","outcome_came","sent","copy_was_sent"],["lent","outcome_came","dead","copy_died"],["lent","outcome_came","dropped","copy_was_dropped"],["lent","outcome_came","pending","copy_was_returned"],["lent","borrower_seen","pending","never_borrowed"],["lent","borrower_seen","pending","borrower_is_gone"]],"initial":"new","keeps":["shift","consumed","done","failures","unknown","due","cause","first_part","code","lent_to","borrower","borrower_peer","parcel"],"machine":"delivery"}');
INSERT INTO "machine_tables" VALUES('5971ccead28d','{"edges":[["untried","polled","listening",null],["failing","polled","listening",null],["refused","polled","listening",null],["untried","poll_failed","refused","refused_anew"],["listening","poll_failed","refused","refused_anew"],["failing","poll_failed","refused","refused_anew"],["refused","poll_failed","refused","refused_anew"],["untried","poll_failed","failing","new_cause"],["listening","poll_failed","failing","new_cause"],["failing","poll_failed","failing","new_cause"],["refused","poll_failed","failing","new_cause"]],"initial":"untried","keeps":["cause"],"machine":"connector"}');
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
INSERT INTO "message_routes" VALUES(1,'2026-12-31T23:58:24.071414',NULL,NULL,NULL,1,1,NULL,'offline');
INSERT INTO "message_routes" VALUES(2,'2026-12-31T23:58:24.554701','conversation_296180af3fbe',NULL,NULL,0,0,NULL,NULL);
INSERT INTO "message_routes" VALUES(3,'2026-12-31T23:58:25.767480',NULL,NULL,NULL,1,0,NULL,'online');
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
INSERT INTO "messages" VALUES(1,'inbox','telegram:111','codex',NULL,'from the phone','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-31T23:58:24.071414',NULL,NULL,0);
INSERT INTO "messages" VALUES(2,'inbox','bach','gemini',NULL,'user has undone your changes to notes.txt. Read them again, and do not redo that work unasked.','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-31T23:58:24.554701',NULL,NULL,0);
INSERT INTO "messages" VALUES(3,'inbox','claude@PC-B','user',NULL,'has crossed','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-31T23:58:25.767480',NULL,NULL,0);
INSERT INTO "messages" VALUES(4,'inbox','claude','telegram:111',NULL,'still to send','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-31T23:58:28.481697',NULL,NULL,0);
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
INSERT INTO "partner_presence" VALUES(1,'user','online','2026-12-31T23:58:21.870346',NULL,'2026-12-31T23:58:24.497195',NULL,'/srv/project','session_542340f651c4','2026-12-31T23:58:21.870346','2026-12-31T23:58:24.497195');
INSERT INTO "partner_presence" VALUES(2,'claude','offline','2026-12-31T23:58:24.136141','2026-12-31T23:58:25.265711','2026-12-31T23:58:25.244299',NULL,'/srv/project','session_71c7228a1392','2026-12-31T23:58:24.136141','2026-12-31T23:58:25.265711');
INSERT INTO "partner_presence" VALUES(3,'gemini','offline','2026-12-31T23:58:24.201748','2026-12-31T23:58:25.281692','2026-12-31T23:58:24.370315',NULL,'/srv/project','session_842efcb9c37f','2026-12-31T23:58:24.201748','2026-12-31T23:58:25.281692');
INSERT INTO "partner_presence" VALUES(4,'claude','online','2026-12-31T23:58:28.086011',NULL,'2026-12-31T23:58:28.461560','the parser','/srv/project','session_b5ee2e153da6','2026-12-31T23:58:28.086011','2026-12-31T23:58:28.461560');
INSERT INTO "partner_presence" VALUES(5,'gemini','online','2026-12-31T23:58:28.180481',NULL,'2026-12-31T23:58:28.364132',NULL,'/srv/project','session_535939f6fa9b','2026-12-31T23:58:28.180481','2026-12-31T23:58:28.364132');
CREATE TABLE "peers" (
   "id" TEXT PRIMARY KEY,
   "status" TEXT,
   "heard" REAL,
   "lag" REAL,
   "skew" REAL
);
INSERT INTO "peers" VALUES('261290ff7418de06','{"format": 1, "id": "261290ff7418de06", "pc": "PC-B", "run": "43e9a86a8374", "serial": 1798761507050, "written": 1798761507.0501323, "is_stopped": false, "epoch": 1798761506859, "tenure": "b65038f4", "chats": [{"connector": "telegram", "notify": "111", "channels": [], "has_authors": true}], "agents": [], "choices": "{\"marks\": {\"bach/away\": 4294967297}, \"taken\": {}}", "marks": "", "chat_messages": [], "codes": [], "received": [], "oldest": {}}',1798761507.2312646,0.18113231658935547,0.18113231658935547);
CREATE TABLE "presence_folders" (
   "partner" TEXT,
   "folder" TEXT,
   "task" TEXT,
   "started" REAL,
   "beat" REAL, "is_automatic" INTEGER,
   PRIMARY KEY ("partner", "folder")
);
INSERT INTO "presence_folders" VALUES('claude','/srv/project','the parser',1798761508.0868206,1798761508.4620533,0);
INSERT INTO "presence_folders" VALUES('gemini','/srv/project','active',1798761508.1815176,1798761508.3646381,0);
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
INSERT INTO "sent_parts" VALUES(3,5,'telegram:111','58d71e8f491a718f','5',NULL);
INSERT INTO "sent_parts" VALUES(4,7,'telegram:111','12305b3320344fd5','7',NULL);
INSERT INTO "sent_parts" VALUES(5,5,'telegram:111','b2fff17c65b34195','5',NULL);
INSERT INTO "sent_parts" VALUES(6,10,'telegram:111','7015580114a76a86','9',NULL);
INSERT INTO "sent_parts" VALUES(7,11,'telegram:111','70788f63051ede0e','10',NULL);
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
