BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'bach-coord','v1_event_log','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'bach-coord','v1_partners','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'bach-coord','v1_bridge','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'bach-coord','v1_agents','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(5,'bach-coord','v2_unread_mail','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(6,'bach-coord','v2_locks','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(7,'bach-coord','v2_mail_routes','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(8,'bach-coord','v2_known_files','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(9,'bach-coord','v2_hook_calls','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(10,'bach-coord','v2_automatic_presence','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(11,'bach-coord','v2_steering','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(12,'bach-coord','v2_exchange','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(13,'bach-coord','v2_event_indexes','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(14,'bach-coord','v2_instance_indexes','2027-01-01 02:21:55+00:00');
INSERT INTO "_sqlite_migrations" VALUES(15,'bach-coord','v2_receipts','2027-01-01 02:21:55+00:00');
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
INSERT INTO "agent_sights" VALUES('claude:session-0','/srv/project/parser.py','2532a3f3231d1e0399de6dd17852d955ce38e8c366ab3242b4c48254a04cdcf7',NULL,1.79877011887831783293e+09);
INSERT INTO "agent_sights" VALUES('gemini:session-1','/srv/project/parser.py','2532a3f3231d1e0399de6dd17852d955ce38e8c366ab3242b4c48254a04cdcf7',NULL,1.79877011896841859815e+09);
CREATE TABLE "bridge_memory" (
   "key" TEXT PRIMARY KEY,
   "value" TEXT
);
INSERT INTO "bridge_memory" VALUES('inbox','67615c006911');
INSERT INTO "bridge_memory" VALUES('choices','{"marks": {"bach/away": 4294967297}, "taken": {}}');
INSERT INTO "bridge_memory" VALUES('status serial','1798770122216');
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
INSERT INTO "deliveries" VALUES(1,'in','telegram','111','7001:111:1','1','111','@codex from the phone',1798770118.0,NULL);
INSERT INTO "deliveries" VALUES(2,'out','telegram','111','40b450ddae5b100b','1',NULL,'codex is not online on PC-A. The message waits in its mailbox.',1.79877011852932548524e+09,1);
INSERT INTO "deliveries" VALUES(3,'in','telegram','111','7001:111:3','3','111','/away',1798770119.0,NULL);
INSERT INTO "deliveries" VALUES(4,'out','telegram','111','621c91acedf755f3','3',NULL,'You are away until /back. What your agents need comes here at once.',1.79877011938463473314e+09,3);
INSERT INTO "deliveries" VALUES(5,'out','telegram','111','058e48e18c756178',NULL,NULL,'claude in /srv/project on PC-A asks to run a command:

```bash
# in: "/srv/project"
make
```

Allow: /yes tgbn9   Deny: /no tgbn9   Open for 10 min.',1.79877011989332485203e+09,NULL);
INSERT INTO "deliveries" VALUES(6,'in','telegram','111','7001:111:6','6','111','/no tgbn9',1798770119.0,NULL);
INSERT INTO "deliveries" VALUES(7,'out','telegram','111','131cec05986700ae','6',NULL,'claude is told that it may not.',1.79877011992892169955e+09,6);
INSERT INTO "deliveries" VALUES(8,'out','telegram','111','0d600deab0fa8da8',NULL,NULL,'claude in /srv/project on PC-A asks to run a command:

```bash
# in: "/srv/project"
make
```

Denied from the chat.',1.79877012016870069504e+09,NULL);
INSERT INTO "deliveries" VALUES(9,'in','telegram','111','7001:111:8','8','111','/stop gemini',1798770120.0,NULL);
INSERT INTO "deliveries" VALUES(10,'out','telegram','111','64d2e49eff141f8d','8',NULL,'gemini@PC-A stops at its next tool call. A command that is running runs to its end.',1.79877012020552206044e+09,9);
INSERT INTO "deliveries" VALUES(11,'out','telegram','111','3c5bc8e341554167',NULL,NULL,'claude in project has finished after 1.5 s. It changed parser.py. (PC-A)',1.79877012171401429174e+09,NULL);
INSERT INTO "deliveries" VALUES(12,'out','telegram','111','5cb4d7f0c1011f80',NULL,'claude','[claude@PC-A] still to send',1.79877012336152958867e+09,NULL);
CREATE TABLE "delivery_extras" (
   "delivery" INTEGER PRIMARY KEY,
   "extras" TEXT
);
INSERT INTO "delivery_extras" VALUES(1,'{"agent": "codex"}');
INSERT INTO "delivery_extras" VALUES(2,'{"agent": "codex"}');
INSERT INTO "delivery_extras" VALUES(5,'{"is_markdown": true, "buttons": [["Allow", "/yes tgbn9", "\u2705"], ["Deny", "/no tgbn9", "\u274c"]], "agent": "claude", "conversation": "conversation_f538bf375aea", "on_yes": "/yes tgbn9", "on_no": "/no tgbn9"}');
INSERT INTO "delivery_extras" VALUES(7,'{"agent": "claude", "conversation": "conversation_f538bf375aea"}');
INSERT INTO "delivery_extras" VALUES(8,'{"is_markdown": true, "replaces": 5, "agent": "claude", "conversation": "conversation_f538bf375aea", "on_yes": "/yes tgbn9", "on_no": "/no tgbn9"}');
INSERT INTO "delivery_extras" VALUES(10,'{"agent": "gemini", "conversation": "conversation_21a12d9b7657"}');
INSERT INTO "delivery_extras" VALUES(11,'{"is_markdown": true, "agent": "claude", "conversation": "conversation_f538bf375aea"}');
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
INSERT INTO "hook_calls" VALUES('4e4c6e991240','c1c54514f6231fcd20bdf7d8b40128969c81913ebd87805cd2026911db296df6','claude',NULL,1.79877011547678184507e+09);
INSERT INTO "hook_calls" VALUES('64ecab0d9459','dd99b5337a843affee1e65db23e01141ec3bf08b990360e655bbfc730e051b91','claude',NULL,1.79877011863496971133e+09);
INSERT INTO "hook_calls" VALUES('a8ca6511b007','aab1a8798f9f3b1241d724055d9159247655ddbb50a071996665af94eaadf2c2','gemini',NULL,1.7987701187249464989e+09);
INSERT INTO "hook_calls" VALUES('5a75d5f8a3b5','136d48730bc70eaaaaf09afa8ed264a32614fc031ec14c48f3fd85b5b85c7ab7','claude',NULL,1.79877011877502679827e+09);
INSERT INTO "hook_calls" VALUES('aab455a78686','26b29e29aa82ceb79f041a38555ed4724a283dd5a0e26fda72096901b172320f','claude',NULL,1.79877011883279061318e+09);
INSERT INTO "hook_calls" VALUES('ea976a6b8064','e7eed916758afe7b5c01d6107ea00bfbdcc4c07a7ce1696544549fbaa5dafb65','claude',NULL,1.79877011887503147121e+09);
INSERT INTO "hook_calls" VALUES('46813e249c03','b7c506b466e809ff6bd3e577543c5abf8f700e57cb924052b7dbfd8e74249104','gemini',NULL,1.79877011891268181803e+09);
INSERT INTO "hook_calls" VALUES('3a929cf3bada','5702707f471f3d381a4c97b818f3082eba3ff1b941936be79f62e6806394a4a9','gemini',NULL,1.79877011895133471488e+09);
INSERT INTO "hook_calls" VALUES('b39e492cd578','de3e470c74425c9b662dadee461f2aac50e6219ab3a7fc14cb95b3d8cebea8ca','gemini',NULL,1.79877011899573707579e+09);
INSERT INTO "hook_calls" VALUES('b7b869749e5d','2ba95058f827802a16e7ddfa2a15d84d0dfd73415ee8f4da865f26095b159363','gemini',NULL,1.79877011905099153522e+09);
INSERT INTO "hook_calls" VALUES('74fa4ebcf764','97494c9aee23073421f5f3829767d6ed47e68136c758fbe7280efa21b4a84998','claude --approve --entry user',NULL,1.79877011963149881362e+09);
INSERT INTO "hook_calls" VALUES('a0531d261553','9324108215c280c8af7b28edeb10aa18c0c3e454126104fa8fd74a5454ef363f','claude',NULL,1.79877012028690838815e+09);
INSERT INTO "hook_calls" VALUES('c5507d60fc41','27f66f13ebbe37261904fcbfad1baa61a20bbd415a6e2ff1a369a195bec59b79','claude',NULL,1.79877012034314966203e+09);
INSERT INTO "hook_calls" VALUES('f84abb1e27e1','49a8b6d66d4b8635d309ebca018a869087f90e5c263bb63a9f071553cc36e9fb','gemini',NULL,1.79877012037869501116e+09);
CREATE TABLE "known_files" (
   "reader" TEXT,
   "path" TEXT,
   "content" TEXT,
   "signature" TEXT,
   "at" REAL,
   "is_quiet" INTEGER,
   PRIMARY KEY ("reader", "path")
);
INSERT INTO "known_files" VALUES('claude:session-0','/srv/project/parser.py','2532a3f3231d1e0399de6dd17852d955ce38e8c366ab3242b4c48254a04cdcf7','878 14 1798770118851559698 1798770118851559698',1.79877011888069319729e+09,0);
INSERT INTO "known_files" VALUES('gemini:session-1','/srv/project/notes.txt','444e0fffbd825e9610ff5b199485707a0c895339ae80c15cc8a8aee41b106fda','6 268 1798770118974425353 1798770118974425353',1798770119.0238,0);
INSERT INTO "known_files" VALUES('gemini:session-1','/srv/project/parser.py','da84e0669ecba006a1cdcc49e51c503a00bf99153a080f1c299e6312d4e02b1d','878 267 1798770118974125742 1798770118974125742',1.79877011902403831488e+09,0);
CREATE TABLE "machine_checkpoint" (
   "machine" TEXT,
   "instance" TEXT,
   "state" TEXT,
   "event" INTEGER,
   "hash" TEXT,
   "context" TEXT,
   PRIMARY KEY ("machine", "instance")
);
INSERT INTO "machine_checkpoint" VALUES('lock','user:/srv/project/PLAN.md','waiting',2,'7385efac416e272e782c0ea6ef81fb83','{"backup":true,"call":null,"file":null,"folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"process","partner":"user","path":"/srv/project/PLAN.md","process":"dca56dc5/2519d08d/4026531836/21406/2833412","quiet":false,"session":"session_12fbf9a6ccf3","ticket":null,"token":"bach58c400afe24a","under":[]}');
INSERT INTO "machine_checkpoint" VALUES('partner','user','online',1,'9448438ea40027b4b6aa07249079e5b2','{"asked":"user","checkout":"/srv/project","is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/16460/2637457","processes":[],"root":"/srv/project","session":"session_12fbf9a6ccf3","since":1798770115.2608733,"task":null}');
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
INSERT INTO "machine_events" VALUES(3,'2027-01-01T02:21:55.264796+00:00','lock','user:/srv/project/PLAN.md','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/PLAN.md.lock.user","holders":[],"limit":60,"process":"dca56dc5/2519d08d/4026531836/21406/2833412","waited":0.002}','{"nobody_in_the_way":true}','user','PC-A','92b4c91a12a4','user','/srv/project/PLAN.md',2,'d3a835b2e3b1','363628cc6bfe060d1ca2358458a85703');
INSERT INTO "machine_events" VALUES(4,'2027-01-01T02:21:55.288947+00:00','lock','user:/srv/project/PLAN.md','released','locked','free','{}','{}','user','PC-A','92b4c91a12a4','user','/srv/project/PLAN.md',3,'d3a835b2e3b1','97b39a41b7266b9592a0505d07f1d348');
INSERT INTO "machine_events" VALUES(5,'2027-01-01T02:21:55.935735+00:00','hook_server','9a6298ea3631','lock_taken','starting','locked','{"lock_file":"/srv/PC-A/home/data/hook-servers/2c6db1a6021f/lock","process":"dca56dc5/2519d08d/4026531836/21444/2833469","step":1}','{}','hook_server','PC-A','9a6298ea3631',NULL,NULL,NULL,'5416a484064e','f58f398e9af2e343b9ca1aca8dfcaead');
INSERT INTO "machine_events" VALUES(6,'2027-01-01T02:21:55.954165+00:00','hook_server','9a6298ea3631','listening','locked','serving','{"step":2}','{}','hook_server','PC-A','9a6298ea3631',NULL,NULL,5,'5416a484064e','c9b9d77560cc6d7ce0d7707824dca92e');
INSERT INTO "machine_events" VALUES(7,'2027-01-01T02:21:56.456272+00:00','tray','29683917812b','lock_taken','starting','seizing','{"lock_file":"/srv/PC-A/tmp/bach_bridge_tray.lock","process":"dca56dc5/2519d08d/4026531836/21472/2833519","standby":false,"step":1}','{"asked_to_stand_by":false}','tray','PC-A','29683917812b',NULL,NULL,NULL,'18fba93abb36','546eb7d9c0d379cba1f357cb2f23c840');
INSERT INTO "machine_events" VALUES(8,'2027-01-01T02:21:56.486779+00:00','tray','29683917812b','daemon_started','seizing','supervising','{"daemon":"d09645392259","step":2}','{}','tray','PC-A','29683917812b',NULL,NULL,7,'18fba93abb36','d3f19e39291f6c97f3e3bb77df979e4c');
INSERT INTO "machine_events" VALUES(9,'2027-01-01T02:21:57.137967+00:00','daemon','d09645392259','lock_taken','starting','locked','{"exchanges":true,"lock_file":"/srv/PC-A/tmp/bach_bridge.lock","process":"dca56dc5/2519d08d/4026531836/21498/2833568","standby":false,"step":1,"store":"folder:/srv/torch"}','{"asked_to_stand_by":false}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'88edc6a63fa6','051750dbc116247eb485c1b95950ff14');
INSERT INTO "machine_events" VALUES(10,'2027-01-01T02:21:57.246855+00:00','daemon','d09645392259','torch_seized','locked','torch_held','{"epoch":1798770117245,"forced":true,"last_holder":null,"step":2,"taken_from":null}','{}','daemon','PC-A','d09645392259',NULL,NULL,9,'88edc6a63fa6','5a1b0d00127e79a60ec84b7cdf2884f8');
INSERT INTO "machine_events" VALUES(11,'2027-01-01T02:21:58.492181+00:00','connector','telegram','polled','untried','listening','{"cause":null,"last_cause":null}','{}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'5971ccead28d','a21347fdca4fa6030ad9daea36ba869f');
INSERT INTO "machine_events" VALUES(12,'2027-01-01T02:21:58.512906+00:00','peer','906c846c1c3547f5','looked','unknown','running','{"age":0.318,"is_stopped":false,"limit":300,"peer_pc":"PC-B"}','{"is_running":true}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'d354b7af1d83','07111ed28ea98b80016a57d6bc0bea5d');
INSERT INTO "machine_events" VALUES(13,'2027-01-01T02:21:58.523263+00:00','delivery','1','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"here":"67615c006911","shift":"a9037372","taken_by":[]}','{"not_taken":true}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'d7060a0619af','3078119e0cced16f367eebcc1b3dbd35');
INSERT INTO "machine_events" VALUES(14,'2027-01-01T02:21:58.524873+00:00','delivery','1','looked_up','received','accepted','{"consumed":false,"here":"67615c006911","taken_by":["67615c006911"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','d09645392259',NULL,NULL,13,'d7060a0619af','f5e53777341815739aeff3b15dc21b45');
INSERT INTO "machine_events" VALUES(15,'2027-01-01T02:21:58.528667+00:00','delivery','1','read','accepted','posted','{"absent_pcs":[],"age":0.528,"age_limit":3600,"ahead":0,"behind":0,"body_length":14,"command":null,"files":0,"first_part":null,"has_author":true,"length":21,"length_limit":65536,"may_continue":false,"namesakes":[],"online":[],"only_elsewhere":false,"pc_is_unknown":false,"quote_is_unclear":false,"recipients":["codex"],"responder":false,"unfetched":0}','{"for_an_absent_pc":false,"for_another_bot":false,"for_no_known_pc":false,"for_nobody":false,"for_other_pcs":false,"for_the_absent":true,"has_files_to_fetch":false,"is_command":false,"is_later_part":false,"looks_at_a_project":false,"may_go_on":false,"must_wait":false,"needs_an_author":false,"not_text":false,"on_several_pcs":false,"only_a_name":false,"too_long":false,"too_old_to_obey":false,"unknown_command":false,"unsure_whom":false,"waits_its_turn":false}','daemon','PC-A','d09645392259',NULL,NULL,14,'d7060a0619af','f64b88c69f5e9c2b05435b0b8f7e2ec6');
INSERT INTO "machine_events" VALUES(16,'2027-01-01T02:21:58.529460+00:00','delivery','2','handed_in','new','pending','{"answers":1,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'d7060a0619af','f8a15b166b7a31abc356845dcad21505');
INSERT INTO "machine_events" VALUES(17,'2027-01-01T02:21:58.534017+00:00','delivery','2','turn_came','pending','sending','{"due_in":0.0,"shift":"a9037372","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','d09645392259',NULL,NULL,16,'d7060a0619af','37545057a97ec7730609ae1ae67a369b');
INSERT INTO "machine_events" VALUES(18,'2027-01-01T02:21:58.537129+00:00','delivery','2','part_sent','sending','sent','{"done":62,"due":0,"failures":0,"length":62,"unknown":false}','{"parts_remain":false}','daemon','PC-A','d09645392259',NULL,NULL,17,'d7060a0619af','1e221ff30affd1be141858c5bb8b75d9');
INSERT INTO "machine_events" VALUES(19,'2027-01-01T02:21:58.637338+00:00','partner','claude','clocked_in','offline','online','{"alive":null,"asked":"claude","bach_row":false,"branch":"master","caller":"claude:session-0","checkout":"/srv/project","crashed_for":null,"holder":null,"is_repository":true,"opened_by":"startup","opener":"startup","owner":"claude:session-0","processes":["dca56dc5/2519d08d/4026531836/21674/2833775"],"root":"/srv/project","session":"session_f292c0b46a1f","session_opener":null,"since":1798770118.637288,"task":null,"untold_losses":0}','{"no_bach_session":true}',NULL,'PC-A','64ecab0d9459','claude',NULL,NULL,'3ea383d75ff4','4ea9d1a662f64feac269b3bf1990e6bb');
INSERT INTO "machine_events" VALUES(20,'2027-01-01T02:21:58.648115+00:00','conversation','conversation_f538bf375aea','started','ended','idle','{"began":1798770118.6480727,"branch":"master","caller":"claude:session-0","checkout":"/srv/project","client":"claude","interrupted":false,"is_repository":true,"partner":"claude","process":"dca56dc5/2519d08d/4026531836/21674/2833775","report_file":"/srv/home/.claude/sessions/21674.json","root":"/srv/project","since":1798770118.6480727,"turn_began":1798770118.6480727,"turn_ended":1798770118.6480727,"wakes":0}','{}','claude','PC-A','64ecab0d9459','claude',NULL,NULL,'a264e76c5a08','2aea9c4164f69efae62444de8f8c8332');
INSERT INTO "machine_events" VALUES(21,'2027-01-01T02:21:58.725979+00:00','partner','gemini','clocked_in','offline','online','{"alive":null,"asked":"gemini","bach_row":false,"branch":"master","caller":"gemini:session-1","checkout":"/srv/project","crashed_for":null,"holder":null,"is_repository":true,"opened_by":"startup","opener":"startup","owner":"gemini:session-1","processes":["dca56dc5/2519d08d/4026531836/21683/2833786"],"root":"/srv/project","session":"session_471abc0e117a","session_opener":null,"since":1798770118.7259357,"task":null,"untold_losses":0}','{"no_bach_session":true}',NULL,'PC-A','a8ca6511b007','gemini',NULL,NULL,'3ea383d75ff4','02ed98872d43c9098cc46f3de759df4c');
INSERT INTO "machine_events" VALUES(22,'2027-01-01T02:21:58.731818+00:00','conversation','conversation_21a12d9b7657','started','ended','idle','{"began":1798770118.731785,"branch":"master","caller":"gemini:session-1","checkout":"/srv/project","client":"gemini","interrupted":false,"is_repository":true,"partner":"gemini","process":"dca56dc5/2519d08d/4026531836/21683/2833786","report_file":null,"root":"/srv/project","since":1798770118.731785,"turn_began":1798770118.731785,"turn_ended":1798770118.731785,"wakes":0}','{}','gemini','PC-A','a8ca6511b007','gemini',NULL,NULL,'a264e76c5a08','f6b3e53c932c6be03803a0fd2b8ada9b');
INSERT INTO "machine_events" VALUES(23,'2027-01-01T02:21:58.777812+00:00','conversation','conversation_f538bf375aea','prompted','idle','working','{"interrupted":false,"since":1798770118.77778,"turn_began":1798770118.77778,"turn_ended":null,"wakes":0}','{}','claude','PC-A','5a75d5f8a3b5','claude',NULL,20,'a264e76c5a08','fdd72a5c3d24e664ad74f988f9516c37');
INSERT INTO "machine_events" VALUES(24,'2027-01-01T02:21:58.837659+00:00','lock','claude:/srv/project/parser.py','requested','free','waiting','{"backup":true,"call":"call-(''parser.py'',)","file":null,"folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"edit","partner":"claude","path":"/srv/project/parser.py","process":"dca56dc5/2519d08d/4026531836/21444/2833469","quiet":true,"session":"session_f292c0b46a1f","ticket":null,"token":"bachf8a20e7eb8a7","under":[]}','{}','claude','PC-A','aab455a78686','claude','/srv/project/parser.py',NULL,'d3a835b2e3b1','c87331536707e2bd3af9a2f064dcd23c');
INSERT INTO "machine_events" VALUES(25,'2027-01-01T02:21:58.843142+00:00','lock','claude:/srv/project/parser.py','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/.git/bach-locks/587b829d-587b829d-bachf8a20e7eb8a7","holders":[],"limit":3.0,"process":"dca56dc5/2519d08d/4026531836/21674/2833775","waited":0.006}','{"nobody_in_the_way":true}','claude','PC-A','aab455a78686','claude','/srv/project/parser.py',24,'d3a835b2e3b1','33e5efacca5ac132b9c678ce39daaac9');
INSERT INTO "machine_events" VALUES(26,'2027-01-01T02:21:58.880365+00:00','lock','claude:/srv/project/parser.py','released','locked','free','{}','{}','claude','PC-A','ea976a6b8064','claude','/srv/project/parser.py',25,'d3a835b2e3b1','9dc90743715629aca2233e9506cb1a46');
INSERT INTO "machine_events" VALUES(27,'2027-01-01T02:21:58.916928+00:00','conversation','conversation_21a12d9b7657','prompted','idle','working','{"interrupted":false,"since":1798770118.9168916,"turn_began":1798770118.9168916,"turn_ended":null,"wakes":0}','{}','gemini','PC-A','46813e249c03','gemini',NULL,22,'a264e76c5a08','455dd30dcad7fca212d80351c303244e');
INSERT INTO "machine_events" VALUES(28,'2027-01-01T02:21:58.959389+00:00','command','command_ce2eccc9d9a6','announced','new','preparing','{"background_task":null,"began":1798770118.9588876,"began_awake":28338.168526421,"caller":"gemini:session-1","checkout":"/srv/project","conversation":"conversation_21a12d9b7657","ended":null,"in_background":false,"is_hooked":true,"is_in_doubt":true,"is_read_only":false,"is_repository":true,"partner":"gemini","process":"dca56dc5/2519d08d/4026531836/21683/2833786","turn":1798770118.9168916}','{"may_write":true}','gemini','PC-A','3a929cf3bada','gemini','/srv/project',NULL,'c8bece12b043','5b198afdd2efedef039f846d3d449aa7');
INSERT INTO "machine_events" VALUES(29,'2027-01-01T02:21:58.968020+00:00','command','command_ce2eccc9d9a6','scanned','preparing','running','{"left_out":0,"out_of_time":false}','{}','gemini','PC-A','3a929cf3bada','gemini','/srv/project',28,'c8bece12b043','958c5aef186e26ac2dc80463ff70aac7');
INSERT INTO "machine_events" VALUES(30,'2027-01-01T02:21:58.999527+00:00','command','command_ce2eccc9d9a6','returned','running','ended','{"background_task":null,"ended":1798770118.9983232,"is_in_doubt":false,"left_running":false}','{"goes_on":false}','gemini','PC-A','b39e492cd578','gemini','/srv/project',29,'c8bece12b043','4c62dccd9391209afab40cd7d1b106d9');
INSERT INTO "machine_events" VALUES(31,'2027-01-01T02:21:59.007002+00:00','command','command_ce2eccc9d9a6','scanned','ended','recorded','{"left_out":0,"out_of_time":false}','{"finished_in_time":true}','gemini','PC-A','b39e492cd578','gemini','/srv/project',30,'c8bece12b043','bd05a6f0a91b1f2a24b67733095c0631');
INSERT INTO "machine_events" VALUES(32,'2027-01-01T02:21:59.081402+00:00','collision','collision_a259754173c3','judged','new','refused','{"call":2407173668,"caller":"gemini:session-1","can_ask":false,"command":"command_011ba453d12a","harms":[["discard work of","claude"]],"holders":[],"is_forced":false,"others":["claude"],"owners":["claude"],"partner":"gemini","paths":["/srv/project/parser.py"],"setting":"deny"}','{"forced":false,"locked_by_another":false,"only_warns":false,"others_work_at_stake":true,"user_can_decide":false}','gemini','PC-A','b7b869749e5d','gemini','/srv/project/parser.py',NULL,'852e9e600df4','643867f57d8ade947264c38d5206e8b1');
INSERT INTO "machine_events" VALUES(33,'2027-01-01T02:21:59.349561+00:00','lock','user:/srv/project/notes.txt','requested','free','waiting','{"backup":false,"call":null,"file":null,"folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"process","partner":"user","path":"/srv/project/notes.txt","process":"dca56dc5/2519d08d/4026531836/21748/2833829","quiet":false,"session":"session_12fbf9a6ccf3","ticket":null,"token":"bach80d85fe253d0","under":[]}','{}','user','PC-A','e833100aa580','user','/srv/project/notes.txt',NULL,'d3a835b2e3b1','826bc14bbeddf1fe0074eaaf000d6b2d');
INSERT INTO "machine_events" VALUES(34,'2027-01-01T02:21:59.353172+00:00','lock','user:/srv/project/notes.txt','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/notes.txt.lock.user","holders":[],"limit":60,"process":"dca56dc5/2519d08d/4026531836/21748/2833829","waited":0.0109}','{"nobody_in_the_way":true}','user','PC-A','e833100aa580','user','/srv/project/notes.txt',33,'d3a835b2e3b1','284614ee6c3087864db5890fc2ae33ce');
INSERT INTO "machine_events" VALUES(35,'2027-01-01T02:21:59.359040+00:00','undo','undo_6cba83fdd632','planned','new','applying','{"conflicts":0,"files":1,"partial":false,"partner":"user","process":"dca56dc5/2519d08d/4026531836/21748/2833829"}','{"has_files":true,"later_work_overlaps":false}','user','PC-A','e833100aa580','user',NULL,NULL,'a8da8af28196','e827f343d0f1063b48a13101fba01697');
INSERT INTO "machine_events" VALUES(36,'2027-01-01T02:21:59.362135+00:00','undo','undo_6cba83fdd632','applied','applying','done','{}','{}','user','PC-A','e833100aa580','user',NULL,35,'a8da8af28196','8a36a34f07818520b2648410e9af11f1');
INSERT INTO "machine_events" VALUES(37,'2027-01-01T02:21:59.364736+00:00','lock','user:/srv/project/notes.txt','released','locked','free','{}','{}','user','PC-A','e833100aa580','user','/srv/project/notes.txt',34,'d3a835b2e3b1','9210afe23b9dc0cf4096cfec9f563ecb');
INSERT INTO "machine_events" VALUES(38,'2027-01-01T02:21:59.379827+00:00','delivery','3','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"here":"67615c006911","shift":"a9037372","taken_by":[]}','{"not_taken":true}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'d7060a0619af','b4a49248547847e1890abef9e0e6c3d7');
INSERT INTO "machine_events" VALUES(39,'2027-01-01T02:21:59.382358+00:00','delivery','3','looked_up','received','accepted','{"consumed":false,"here":"67615c006911","taken_by":["67615c006911"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','d09645392259',NULL,NULL,38,'d7060a0619af','757691a5abe35039af7d61c9fa292427');
INSERT INTO "machine_events" VALUES(40,'2027-01-01T02:21:59.384356+00:00','delivery','3','read','accepted','answered','{"absent_pcs":[],"age":0.384,"age_limit":3600,"ahead":0,"behind":0,"body_length":0,"command":"away","files":0,"first_part":null,"has_author":true,"length":5,"length_limit":65536,"may_continue":false,"namesakes":[],"online":[],"only_elsewhere":false,"pc_is_unknown":false,"quote_is_unclear":false,"recipients":null,"responder":false,"unfetched":0}','{"for_an_absent_pc":false,"for_another_bot":false,"for_no_known_pc":false,"for_other_pcs":false,"has_files_to_fetch":false,"is_command":true,"is_later_part":false,"looks_at_a_project":false,"may_go_on":false,"must_wait":false,"needs_an_author":false,"not_text":false,"on_several_pcs":false,"too_long":false,"too_old_to_obey":false,"unknown_command":false,"waits_its_turn":false}','daemon','PC-A','d09645392259',NULL,NULL,39,'d7060a0619af','592de7744f98f9d4e61f44089f596e41');
INSERT INTO "machine_events" VALUES(41,'2027-01-01T02:21:59.384712+00:00','delivery','4','handed_in','new','pending','{"answers":3,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'d7060a0619af','098673368f0e4bcfc524bf54771d2f4b');
INSERT INTO "machine_events" VALUES(42,'2027-01-01T02:21:59.387560+00:00','delivery','4','turn_came','pending','sending','{"due_in":0.0,"shift":"a9037372","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','d09645392259',NULL,NULL,41,'d7060a0619af','5d394bae2e54ba64c5676f4a01f06ee1');
INSERT INTO "machine_events" VALUES(43,'2027-01-01T02:21:59.393528+00:00','delivery','4','part_sent','sending','sent','{"done":67,"due":0,"failures":0,"length":67,"unknown":false}','{"parts_remain":false}','daemon','PC-A','d09645392259',NULL,NULL,42,'d7060a0619af','1ce08e867393660fbabbe821fae15007');
INSERT INTO "machine_events" VALUES(44,'2027-01-01T02:21:59.661232+00:00','permission','tgbn9','requested','new','open','{"asker":"claude:session-0","conversation":"conversation_f538bf375aea","holds_prompt":false,"is_on":true,"limit":600.0,"mark":"df6cd12e","partner":"claude","process":"dca56dc5/2519d08d/4026531836/21769/2833860","reaches_holder":false,"torch_is_here":true}','{"may_be_relayed":true}','claude','PC-A','74fa4ebcf764','claude',NULL,NULL,'a0dd76b4d591','df05c096e9db40ed5aac67121122c5a1');
INSERT INTO "machine_events" VALUES(45,'2027-01-01T02:21:59.892171+00:00','permission','tgbn9','looked','open','offered','{"age":0.231,"away_limit":300.0,"chats":1,"holds_prompt":false,"limit":600.0,"prompt_age":0.974,"said_away":true}','{"no_chat_can_answer":false,"person_is_away":true}','daemon','PC-A','d09645392259','claude',NULL,44,'a0dd76b4d591','b157c7075a56b510b0fcc082decf56d8');
INSERT INTO "machine_events" VALUES(46,'2027-01-01T02:21:59.893478+00:00','delivery','5','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'d7060a0619af','48198a8041b9b46e3c3ef4f2360a214e');
INSERT INTO "machine_events" VALUES(47,'2027-01-01T02:21:59.894264+00:00','delivery','5','turn_came','pending','sending','{"due_in":0.0,"shift":"a9037372","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','d09645392259',NULL,NULL,46,'d7060a0619af','484075b386d4448ebc9a664d6c7f7d72');
INSERT INTO "machine_events" VALUES(48,'2027-01-01T02:21:59.897162+00:00','delivery','5','part_sent','sending','sent','{"done":136,"due":0,"failures":0,"length":136,"unknown":false}','{"parts_remain":false}','daemon','PC-A','d09645392259',NULL,NULL,47,'d7060a0619af','a9e356476604f782d879f9aa99c7f530');
INSERT INTO "machine_events" VALUES(49,'2027-01-01T02:21:59.923803+00:00','delivery','6','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"here":"67615c006911","shift":"a9037372","taken_by":[]}','{"not_taken":true}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'d7060a0619af','a665fc5646f875c9a5d2eb17d2eb0ed2');
INSERT INTO "machine_events" VALUES(50,'2027-01-01T02:21:59.926619+00:00','delivery','6','looked_up','received','accepted','{"consumed":false,"here":"67615c006911","taken_by":["67615c006911"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','d09645392259',NULL,NULL,49,'d7060a0619af','eb377eb63d1f7b4caf1e6ac3b33913b2');
INSERT INTO "machine_events" VALUES(51,'2027-01-01T02:21:59.928391+00:00','delivery','6','read','accepted','answered','{"absent_pcs":[],"age":0.928,"age_limit":3600,"ahead":0,"behind":0,"body_length":5,"command":"no","files":0,"first_part":null,"has_author":true,"length":9,"length_limit":65536,"may_continue":false,"namesakes":[],"online":[],"only_elsewhere":false,"pc_is_unknown":false,"quote_is_unclear":false,"recipients":null,"responder":false,"unfetched":0}','{"for_an_absent_pc":false,"for_another_bot":false,"for_no_known_pc":false,"for_other_pcs":false,"has_files_to_fetch":false,"is_command":true,"is_later_part":false,"looks_at_a_project":false,"may_go_on":false,"must_wait":false,"needs_an_author":false,"not_text":false,"on_several_pcs":false,"too_long":false,"too_old_to_obey":false,"unknown_command":false,"waits_its_turn":false}','daemon','PC-A','d09645392259',NULL,NULL,50,'d7060a0619af','45cf1921e36b5e3dc160a5ace366fcea');
INSERT INTO "machine_events" VALUES(52,'2027-01-01T02:21:59.928818+00:00','permission','tgbn9','chat_answered','offered','answered','{"age":0.037,"allows":false,"delivery":6,"has_author":true,"holds_prompt":false,"limit":600.0,"was_shown_whole":true}','{"answer_counts":true}','daemon','PC-A','d09645392259','claude',NULL,45,'a0dd76b4d591','125dcd87fb84fb2e41e53c04aa71c1c9');
INSERT INTO "machine_events" VALUES(53,'2027-01-01T02:21:59.929018+00:00','delivery','7','handed_in','new','pending','{"answers":6,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'d7060a0619af','7b4a0754b1cfbf27c9540cfc9c71e68c');
INSERT INTO "machine_events" VALUES(54,'2027-01-01T02:21:59.935422+00:00','delivery','7','turn_came','pending','sending','{"due_in":0.0,"shift":"a9037372","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','d09645392259',NULL,NULL,53,'d7060a0619af','65908551ba25e6069d76fa97bb753f97');
INSERT INTO "machine_events" VALUES(55,'2027-01-01T02:21:59.938071+00:00','delivery','7','part_sent','sending','sent','{"done":31,"due":0,"failures":0,"length":31,"unknown":false}','{"parts_remain":false}','daemon','PC-A','d09645392259',NULL,NULL,54,'d7060a0619af','3a02f3fd265b79fc09042413cc460a32');
INSERT INTO "machine_events" VALUES(56,'2027-01-01T02:22:00.168215+00:00','permission','tgbn9','collected','answered','denied','{"age":0.239,"allows":false,"holds_prompt":false,"limit":600.0}','{"chat_allows":false}','claude','PC-A','cb0aaf688a68','claude',NULL,52,'a0dd76b4d591','983fd0448cd6a1483ecc0122da7348d4');
INSERT INTO "machine_events" VALUES(57,'2027-01-01T02:22:00.169574+00:00','delivery','8','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','claude','PC-A','cb0aaf688a68',NULL,NULL,NULL,'d7060a0619af','73b1d220f27884dc30b9f98422e5dbc3');
INSERT INTO "machine_events" VALUES(58,'2027-01-01T02:22:00.197101+00:00','delivery','9','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"here":"67615c006911","shift":"a9037372","taken_by":[]}','{"not_taken":true}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'d7060a0619af','f1b2ea92bd709afbb181700199445dbd');
INSERT INTO "machine_events" VALUES(59,'2027-01-01T02:22:00.202535+00:00','delivery','9','looked_up','received','accepted','{"consumed":false,"here":"67615c006911","taken_by":["67615c006911"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','d09645392259',NULL,NULL,58,'d7060a0619af','e7e229d58a184055caa87f5eef60da70');
INSERT INTO "machine_events" VALUES(60,'2027-01-01T02:22:00.204719+00:00','delivery','9','read','accepted','answered','{"absent_pcs":[],"age":0.205,"age_limit":3600,"ahead":0,"behind":0,"body_length":6,"command":"halt","files":0,"first_part":null,"has_author":true,"length":12,"length_limit":65536,"may_continue":false,"namesakes":[],"online":[],"only_elsewhere":false,"pc_is_unknown":false,"quote_is_unclear":false,"recipients":null,"responder":false,"unfetched":0}','{"for_an_absent_pc":false,"for_another_bot":false,"for_no_known_pc":false,"for_other_pcs":false,"has_files_to_fetch":false,"is_command":true,"is_later_part":false,"looks_at_a_project":false,"may_go_on":false,"must_wait":false,"needs_an_author":false,"not_text":false,"on_several_pcs":false,"too_long":false,"too_old_to_obey":false,"unknown_command":false,"waits_its_turn":false}','daemon','PC-A','d09645392259',NULL,NULL,59,'d7060a0619af','df2437da52e9f12dc9c6555b66444900');
INSERT INTO "machine_events" VALUES(61,'2027-01-01T02:22:00.205403+00:00','halt','conversation_21a12d9b7657','halt_asked','clear','pending','{"delivery":9,"partner":"gemini"}','{}','daemon','PC-A','d09645392259','gemini',NULL,NULL,'3381f5433f82','76718e8ac034a42fda2bc2d6613e8e06');
INSERT INTO "machine_events" VALUES(62,'2027-01-01T02:22:00.205638+00:00','delivery','10','handed_in','new','pending','{"answers":9,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'d7060a0619af','f74c2d293d99166aa8add0f1f106b33b');
INSERT INTO "machine_events" VALUES(63,'2027-01-01T02:22:00.210157+00:00','delivery','8','turn_came','pending','sending','{"due_in":0.0,"shift":"a9037372","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','d09645392259',NULL,NULL,57,'d7060a0619af','12b33f2a72b7593b6788ec5761de1aa8');
INSERT INTO "machine_events" VALUES(64,'2027-01-01T02:22:00.212472+00:00','delivery','8','part_sent','sending','sent','{"done":103,"due":0,"failures":0,"length":103,"unknown":false}','{"parts_remain":false}','daemon','PC-A','d09645392259',NULL,NULL,63,'d7060a0619af','9f8a1117c72b786fb3e63c78e2593b98');
INSERT INTO "machine_events" VALUES(65,'2027-01-01T02:22:00.212865+00:00','delivery','10','turn_came','pending','sending','{"due_in":0.0,"shift":"a9037372","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','d09645392259',NULL,NULL,62,'d7060a0619af','9cff8a09082b5c487b0c6d457c2048d4');
INSERT INTO "machine_events" VALUES(66,'2027-01-01T02:22:00.219165+00:00','delivery','10','part_sent','sending','sent','{"done":83,"due":0,"failures":0,"length":83,"unknown":false}','{"parts_remain":false}','daemon','PC-A','d09645392259',NULL,NULL,65,'d7060a0619af','296fd9fda8ab79d85ec4f6ea044226be');
INSERT INTO "machine_events" VALUES(67,'2027-01-01T02:22:00.289857+00:00','conversation','conversation_f538bf375aea','turn_ended','working','idle','{"interrupted":false,"since":1798770120.289827,"turn_ended":1798770120.289827}','{}','claude','PC-A','a0531d261553','claude',NULL,23,'a264e76c5a08','f5be8e859d5198f979a0addea8ce09e3');
INSERT INTO "machine_events" VALUES(68,'2027-01-01T02:22:00.290314+00:00','alert','alert_e1b6c82c6a3c','raised','new','waiting','{"checkout":"/srv/project","conversation":"conversation_f538bf375aea","has_failed":false,"is_broken_off":false,"is_desk_agent":true,"kind":"finished","long_turn":0.001,"partner":"claude","since":1798770120.289827,"turn_began":1798770118.77778,"turn_seconds":1.512,"wanted":["finished"],"was":"working"}','{"worth_telling":true}','claude','PC-A','a0531d261553','claude',NULL,NULL,'7585c287ab19','17624654ab3dac8fca90c0a04a0f22fe');
INSERT INTO "machine_events" VALUES(69,'2027-01-01T02:22:00.344476+00:00','partner','claude','clocked_out','online','offline','{"bach_row":false}','{}','claude','PC-A','c5507d60fc41','claude',NULL,19,'3ea383d75ff4','bede0094faeacbe452e0f06e3716d7a9');
INSERT INTO "machine_events" VALUES(70,'2027-01-01T02:22:00.347415+00:00','conversation','conversation_f538bf375aea','closed','idle','ended','{"interrupted":false,"since":1798770120.3473868}','{}','claude','PC-A','c5507d60fc41','claude',NULL,67,'a264e76c5a08','56e82e3c1e0c35f431d8f01c926ea08b');
INSERT INTO "machine_events" VALUES(71,'2027-01-01T02:22:00.379381+00:00','partner','gemini','clocked_out','online','offline','{"bach_row":false}','{}','gemini','PC-A','f84abb1e27e1','gemini',NULL,21,'3ea383d75ff4','7d32ade627a2cae02f00d7f554e9b1ea');
INSERT INTO "machine_events" VALUES(72,'2027-01-01T02:22:00.380847+00:00','conversation','conversation_21a12d9b7657','closed','working','ended','{"interrupted":false,"since":1798770120.380819}','{}','gemini','PC-A','f84abb1e27e1','gemini',NULL,27,'a264e76c5a08','535f487fc3c810098c5cef8d7b2d7279');
INSERT INTO "machine_events" VALUES(73,'2027-01-01T02:22:00.756070+00:00','parcel','in_46d66c2f6dfc9726','found','new','received','{"after":null,"has_the_one_before":false,"is_senders_oldest":false,"kind":"mail","peer":"906c846c1c3547f5","peer_pc":"PC-B"}','{"is_next":true}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'df98067a3ff7','63d99bac3632c427c49d87104cc6381e');
INSERT INTO "machine_events" VALUES(74,'2027-01-01T02:22:01.263396+00:00','peer','906c846c1c3547f5','looked','running','stopped','{"age":0.0,"is_stopped":true,"limit":300,"peer_pc":"PC-B"}','{"has_stopped":true}','daemon','PC-A','d09645392259',NULL,NULL,12,'d354b7af1d83','4e0f7e53f44ed218dbec04000f5d1126');
INSERT INTO "machine_events" VALUES(75,'2027-01-01T02:22:01.713608+00:00','alert','alert_e1b6c82c6a3c','looked','waiting','sent','{"age":1.422,"away_limit":300.0,"gap":60.0,"is_still_asking":false,"kind":"finished","last_news_age":null,"offered_requests":0,"prompt_age":2.795,"said_away":true}','{"is_due":true,"outdated":false,"told_by_a_request":false}','daemon','PC-A','d09645392259','claude',NULL,68,'7585c287ab19','c83438b3d6d79f268e5372ffd1dbc423');
INSERT INTO "machine_events" VALUES(76,'2027-01-01T02:22:01.714161+00:00','delivery','11','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','daemon','PC-A','d09645392259',NULL,NULL,NULL,'d7060a0619af','12e054d649eba46cb7ad4ae5d4a69e67');
INSERT INTO "machine_events" VALUES(77,'2027-01-01T02:22:01.717852+00:00','delivery','11','turn_came','pending','sending','{"due_in":0.0,"shift":"a9037372","unknown":false,"wait_limit":86400.0}','{"is_due":true,"may_have_arrived":false}','daemon','PC-A','d09645392259',NULL,NULL,76,'d7060a0619af','a6a145373d6aa20d2add5243ec22eb5b');
INSERT INTO "machine_events" VALUES(78,'2027-01-01T02:22:01.723725+00:00','delivery','11','part_sent','sending','sent','{"done":72,"due":0,"failures":0,"length":72,"unknown":false}','{"parts_remain":false}','daemon','PC-A','d09645392259',NULL,NULL,77,'d7060a0619af','82f84bf4cf47a512eea5dee342039575');
INSERT INTO "machine_events" VALUES(79,'2027-01-01T02:22:02.009347+00:00','connector','telegram','poll_failed','listening','failing','{"cause":"telegram answered 409: Conflict: terminated by other getUpdates request.","last_cause":null,"lasting":false}','{"new_cause":true,"refused_anew":false}','daemon','PC-A','d09645392259',NULL,NULL,11,'5971ccead28d','17a775f9df57e7761fd5b08f2d8a19f3');
INSERT INTO "machine_events" VALUES(80,'2027-01-01T02:22:02.204916+00:00','daemon','d09645392259','looked','torch_held','torch_lost','{"active":true,"epoch":1798770117245,"epoch_seen":1798770117245,"holder":"PC-B","holder_forced":true,"holder_run":"6c73f2d4c311","run":"d09645392259","standby":false,"step":3}','{"claims_crossed":false,"left_by_a_standby":false,"no_longer_ours":true,"no_record":false}','daemon','PC-A','d09645392259',NULL,NULL,10,'88edc6a63fa6','33d4bfdec8a3011b1c9cd3c4bc5430c4');
INSERT INTO "machine_events" VALUES(81,'2027-01-01T02:22:02.212617+00:00','daemon','d09645392259','wound_down','torch_lost','exit2','{"step":4}','{}','daemon','PC-A','d09645392259',NULL,NULL,80,'88edc6a63fa6','5202077f0fa9551084cfadeaf7fc9630');
INSERT INTO "machine_events" VALUES(82,'2027-01-01T02:22:02.214897+00:00','peer','906c846c1c3547f5','looked','stopped','running','{"age":0.001,"is_stopped":false,"limit":300,"peer_pc":"PC-B"}','{"is_running":true}','daemon','PC-A','d09645392259',NULL,NULL,74,'d354b7af1d83','e48d1a31231fbc1df41d6e96fbd26607');
INSERT INTO "machine_events" VALUES(83,'2027-01-01T02:22:02.248162+00:00','tray','29683917812b','daemon_exited','supervising','exit2','{"cause":"It exited with code 2.","code":2,"daemon":"d09645392259","failures":1,"healthy":30,"holder":"PC-B","last_triggers":["wound_down","looked"],"limit":5,"stands_by":false,"step":3,"uptime":5.76}','{"torch_was_lost":true}','tray','PC-A','29683917812b',NULL,NULL,8,'18fba93abb36','10d2deebad3992c94d3c2ce887457664');
INSERT INTO "machine_events" VALUES(84,'2027-01-01T02:22:02.545103+00:00','hook_server','9a6298ea3631','stop_asked','serving','draining','{"by":"SIGTERM","step":3}','{}','hook_server','PC-A','9a6298ea3631',NULL,NULL,6,'5416a484064e','ca948318e07d941fa43d35ba9e0e05b0');
INSERT INTO "machine_events" VALUES(85,'2027-01-01T02:22:02.552114+00:00','hook_server','9a6298ea3631','drained','draining','exit0','{"step":4}','{}','hook_server','PC-A','9a6298ea3631',NULL,NULL,84,'5416a484064e','3a98fc91452fd00151f8c3761cecbcf0');
INSERT INTO "machine_events" VALUES(86,'2027-01-01T02:22:02.750896+00:00','partner','claude','named','offline','online','{"alive":false,"asked":"claude","branch":"master","checkout":"/srv/project","held_before":true,"is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/16460/2637457","processes":[],"root":"/srv/project","session":"session_bd24981862fd","since":1798770122.7508602,"task":null}','{}',NULL,'PC-A','b317098123d7','claude',NULL,69,'3ea383d75ff4','9b44bbdd262a7be15c5b3e70a3a15df1');
INSERT INTO "machine_events" VALUES(87,'2027-01-01T02:22:02.754077+00:00','partner','claude','task_set','online','online','{"old_task":null,"task":"the parser"}','{"task_is_new":true}','claude','PC-A','b317098123d7','claude',NULL,86,'3ea383d75ff4','b65ef04f8886d6d24bf1d491c09ce5d9');
INSERT INTO "machine_events" VALUES(88,'2027-01-01T02:22:02.892334+00:00','partner','gemini','named','offline','online','{"alive":false,"asked":"gemini","branch":"master","checkout":"/srv/project","held_before":true,"is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/16460/2637457","processes":[],"root":"/srv/project","session":"session_2bfa283364cd","since":1798770122.8922975,"task":null}','{}',NULL,'PC-A','f61fd8f1de24','gemini',NULL,71,'3ea383d75ff4','3574e17a947bbb04a7886ccf8a332b07');
INSERT INTO "machine_events" VALUES(89,'2027-01-01T02:22:02.897139+00:00','handshake','gemini>claude:/srv/project','peer_seen','none','requested','{"answered":null,"folder":"/srv/project","partner":"gemini","peer":"claude"}','{}','gemini','PC-A','f61fd8f1de24','gemini','/srv/project',NULL,'a5d713dc3d8b','aac2b4ef54ea81331e8272f970af4cb5');
INSERT INTO "machine_events" VALUES(90,'2027-01-01T02:22:03.026048+00:00','handshake','claude>gemini:/srv/project','looked','none','accepted','{"accepts":false,"answered":null,"folder":"/srv/project","partner":"claude","peer":"gemini","present":true,"request":"2027-01-01T02:22:02.897445"}','{"peer_asks":true}','claude','PC-A','32641a749914','claude','/srv/project',NULL,'a5d713dc3d8b','3313c2d7573e0b4b607c3aa62defca09');
INSERT INTO "machine_events" VALUES(91,'2027-01-01T02:22:03.177706+00:00','lock','gemini:/srv/project/held','requested','free','waiting','{"backup":true,"call":null,"file":null,"folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"lease","partner":"gemini","path":"/srv/project/held","process":"dca56dc5/2519d08d/4026531836/22081/2834224","quiet":false,"session":"session_2bfa283364cd","ticket":null,"token":"bach127925e6bd71","under":[]}','{}','gemini','PC-A','ea657d77f888','gemini','/srv/project/held',NULL,'d3a835b2e3b1','19c927b8e70ee178dce18d6a07ffc444');
INSERT INTO "machine_events" VALUES(92,'2027-01-01T02:22:03.181636+00:00','lock','gemini:/srv/project/held','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/held.lock.gemini","holders":[],"limit":60,"process":null,"waited":0.0102}','{"nobody_in_the_way":true}','gemini','PC-A','ea657d77f888','gemini','/srv/project/held',91,'d3a835b2e3b1','d7c5cc579262f0869d552f5ef70b636d');
INSERT INTO "machine_events" VALUES(93,'2027-01-01T02:22:03.362338+00:00','delivery','12','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{"its_tenure_is_over":false}','claude','PC-A','b31b6232348a','claude',NULL,NULL,'d7060a0619af','0f6bb3cd519324fc26de144f099442ba');
CREATE TABLE "machine_prunings" (
   "through" INTEGER PRIMARY KEY,
   "at" TEXT,
   "hash" TEXT
);
INSERT INTO "machine_prunings" VALUES(2,'2027-01-01T02:22:03.620920+00:00','1b59deba306b46e7a86a3ad77daadb55');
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
INSERT INTO "machine_states" VALUES('alert','alert_e1b6c82c6a3c','sent',75,'c83438b3d6d79f268e5372ffd1dbc423','{"checkout":"/srv/project","conversation":"conversation_f538bf375aea","is_broken_off":false,"kind":"finished","partner":"claude","since":1798770120.289827,"turn_began":1798770118.77778,"turn_seconds":1.512}',1.79877012171360802653e+09,28340.923422562);
INSERT INTO "machine_states" VALUES('collision','collision_a259754173c3','refused',32,'643867f57d8ade947264c38d5206e8b1','{"call":2407173668,"caller":"gemini:session-1","command":"command_011ba453d12a","others":["claude"],"partner":"gemini","paths":["/srv/project/parser.py"]}',1.79877011908140158657e+09,28338.291163859);
INSERT INTO "machine_states" VALUES('command','command_ce2eccc9d9a6','recorded',31,'bd05a6f0a91b1f2a24b67733095c0631','{"background_task":null,"began":1798770118.9588876,"began_awake":28338.168526421,"caller":"gemini:session-1","checkout":"/srv/project","conversation":"conversation_21a12d9b7657","ended":1798770118.9983232,"in_background":false,"is_hooked":true,"is_in_doubt":false,"is_repository":true,"out_of_time":false,"partner":"gemini","process":"dca56dc5/2519d08d/4026531836/21683/2833786","turn":1798770118.9168916}',1.79877011900700211526e+09,28338.216717767);
INSERT INTO "machine_states" VALUES('connector','telegram','failing',79,'17a775f9df57e7761fd5b08f2d8a19f3','{"cause":"telegram answered 409: Conflict: terminated by other getUpdates request."}',1.79877012200934696195e+09,28341.219113821);
INSERT INTO "machine_states" VALUES('conversation','conversation_21a12d9b7657','ended',72,'535f487fc3c810098c5cef8d7b2d7279','{"began":1798770118.731785,"branch":"master","caller":"gemini:session-1","checkout":"/srv/project","client":"gemini","interrupted":false,"is_repository":true,"partner":"gemini","process":"dca56dc5/2519d08d/4026531836/21683/2833786","report_file":null,"root":"/srv/project","since":1798770120.380819,"turn_began":1798770118.9168916,"turn_ended":null,"wakes":0}',1.79877012038084745405e+09,28339.590545367);
INSERT INTO "machine_states" VALUES('conversation','conversation_f538bf375aea','ended',70,'56e82e3c1e0c35f431d8f01c926ea08b','{"began":1798770118.6480727,"branch":"master","caller":"claude:session-0","checkout":"/srv/project","client":"claude","interrupted":false,"is_repository":true,"partner":"claude","process":"dca56dc5/2519d08d/4026531836/21674/2833775","report_file":"/srv/home/.claude/sessions/21674.json","root":"/srv/project","since":1798770120.3473868,"turn_began":1798770118.77778,"turn_ended":1798770120.289827,"wakes":0}',1.7987701203474152088e+09,28339.557957111);
INSERT INTO "machine_states" VALUES('daemon','d09645392259','exit2',81,'5202077f0fa9551084cfadeaf7fc9630','{"exchanges":true,"lock_file":"/srv/PC-A/tmp/bach_bridge.lock","process":"dca56dc5/2519d08d/4026531836/21498/2833568","step":4,"store":"folder:/srv/torch"}',1.79877012221261739725e+09,28341.423252062);
INSERT INTO "machine_states" VALUES('delivery','1','posted',15,'f64b88c69f5e9c2b05435b0b8f7e2ec6','{"consumed":false,"first_part":null,"shift":"a9037372"}',1.79877011852866697315e+09,28337.738436609);
INSERT INTO "machine_states" VALUES('delivery','10','sent',66,'296fd9fda8ab79d85ec4f6ea044226be','{"done":83,"due":0,"failures":0,"shift":"a9037372","unknown":false}',1.79877012021916460986e+09,28339.428864704);
INSERT INTO "machine_states" VALUES('delivery','11','sent',78,'82f84bf4cf47a512eea5dee342039575','{"done":72,"due":0,"failures":0,"shift":"a9037372","unknown":false}',1.79877012172372484203e+09,28340.933440983);
INSERT INTO "machine_states" VALUES('delivery','12','pending',93,'0f6bb3cd519324fc26de144f099442ba','{"done":0,"due":0,"failures":0,"unknown":false}',1.79877012336233830453e+09,28342.572774796);
INSERT INTO "machine_states" VALUES('delivery','2','sent',18,'1e221ff30affd1be141858c5bb8b75d9','{"done":62,"due":0,"failures":0,"shift":"a9037372","unknown":false}',1.7987701185371286869e+09,28337.746855365);
INSERT INTO "machine_states" VALUES('delivery','3','answered',40,'592de7744f98f9d4e61f44089f596e41','{"consumed":false,"first_part":null,"shift":"a9037372"}',1.79877011938435649868e+09,28338.594085798);
INSERT INTO "machine_states" VALUES('delivery','4','sent',43,'1ce08e867393660fbabbe821fae15007','{"done":67,"due":0,"failures":0,"shift":"a9037372","unknown":false}',1.79877011939352774621e+09,28338.603266391);
INSERT INTO "machine_states" VALUES('delivery','5','sent',48,'a9e356476604f782d879f9aa99c7f530','{"done":136,"due":0,"failures":0,"shift":"a9037372","unknown":false}',1.79877011989716196062e+09,28339.10686556);
INSERT INTO "machine_states" VALUES('delivery','6','answered',51,'45cf1921e36b5e3dc160a5ace366fcea','{"consumed":false,"first_part":null,"shift":"a9037372"}',1.79877011992839074133e+09,28339.138108968);
INSERT INTO "machine_states" VALUES('delivery','7','sent',55,'3a02f3fd265b79fc09042413cc460a32','{"done":31,"due":0,"failures":0,"shift":"a9037372","unknown":false}',1.79877011993807125089e+09,28339.147772906);
INSERT INTO "machine_states" VALUES('delivery','8','sent',64,'9f8a1117c72b786fb3e63c78e2593b98','{"done":103,"due":0,"failures":0,"shift":"a9037372","unknown":false}',1.79877012021247196195e+09,28339.422170308);
INSERT INTO "machine_states" VALUES('delivery','9','answered',60,'df2437da52e9f12dc9c6555b66444900','{"consumed":false,"first_part":null,"shift":"a9037372"}',1.79877012020471858978e+09,28339.414432448);
INSERT INTO "machine_states" VALUES('halt','conversation_21a12d9b7657','pending',61,'76718e8ac034a42fda2bc2d6613e8e06','{"delivery":9,"partner":"gemini"}',1.79877012020540261267e+09,28339.415123772);
INSERT INTO "machine_states" VALUES('handshake','claude>gemini:/srv/project','accepted',90,'3313c2d7573e0b4b607c3aa62defca09','{"folder":"/srv/project","partner":"claude","peer":"gemini","request":"2027-01-01T02:22:02.897445"}',1.79877012302604818343e+09,28342.235912238);
INSERT INTO "machine_states" VALUES('handshake','gemini>claude:/srv/project','requested',89,'aac2b4ef54ea81331e8272f970af4cb5','{"folder":"/srv/project","partner":"gemini","peer":"claude"}',1.79877012289713931079e+09,28342.106889812);
INSERT INTO "machine_states" VALUES('hook_server','9a6298ea3631','exit0',85,'3a98fc91452fd00151f8c3761cecbcf0','{"lock_file":"/srv/PC-A/home/data/hook-servers/2c6db1a6021f/lock","process":"dca56dc5/2519d08d/4026531836/21444/2833469","step":4}',1.79877012255211448667e+09,28341.762697798);
INSERT INTO "machine_states" VALUES('lock','claude:/srv/project/parser.py','free',26,'9dc90743715629aca2233e9506cb1a46','{"backup":true,"call":"call-(''parser.py'',)","file":"/srv/project/.git/bach-locks/587b829d-587b829d-bachf8a20e7eb8a7","folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"edit","partner":"claude","path":"/srv/project/parser.py","process":"dca56dc5/2519d08d/4026531836/21674/2833775","quiet":true,"session":"session_f292c0b46a1f","ticket":null,"token":"bachf8a20e7eb8a7","under":[]}',1.79877011888036513333e+09,28338.090084115);
INSERT INTO "machine_states" VALUES('lock','gemini:/srv/project/held','locked',92,'d7c5cc579262f0869d552f5ef70b636d','{"backup":true,"call":null,"file":"/srv/project/held.lock.gemini","folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"lease","partner":"gemini","path":"/srv/project/held","process":null,"quiet":false,"session":"session_2bfa283364cd","ticket":null,"token":"bach127925e6bd71","under":[]}',1.79877012318446207047e+09,28342.394101151);
INSERT INTO "machine_states" VALUES('lock','user:/srv/project/PLAN.md','free',4,'97b39a41b7266b9592a0505d07f1d348','{"backup":true,"call":null,"file":"/srv/project/PLAN.md.lock.user","folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"process","partner":"user","path":"/srv/project/PLAN.md","process":"dca56dc5/2519d08d/4026531836/21406/2833412","quiet":false,"session":"session_12fbf9a6ccf3","ticket":null,"token":"bach58c400afe24a","under":[]}',1.79877011528894686703e+09,28334.498668639);
INSERT INTO "machine_states" VALUES('lock','user:/srv/project/notes.txt','free',37,'9210afe23b9dc0cf4096cfec9f563ecb','{"backup":false,"call":null,"file":"/srv/project/notes.txt.lock.user","folder":false,"git_locks":["/srv/project","/srv/project/.git/bach-locks"],"has_file":true,"kin":[],"kind":"process","partner":"user","path":"/srv/project/notes.txt","process":"dca56dc5/2519d08d/4026531836/21748/2833829","quiet":false,"session":"session_12fbf9a6ccf3","ticket":null,"token":"bach80d85fe253d0","under":[]}',1.79877011936473608019e+09,28338.574441592);
INSERT INTO "machine_states" VALUES('parcel','in_46d66c2f6dfc9726','received',73,'63d99bac3632c427c49d87104cc6381e','{"kind":"mail","peer":"906c846c1c3547f5","peer_pc":"PC-B"}',1.79877012075607013697e+09,28339.965870303);
INSERT INTO "machine_states" VALUES('partner','claude','online',87,'b65ef04f8886d6d24bf1d491c09ce5d9','{"asked":"claude","checkout":"/srv/project","is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/16460/2637457","processes":[],"root":"/srv/project","session":"session_bd24981862fd","since":1798770122.7508602,"task":"the parser"}',1.79877012332973670958e+09,28342.539378436);
INSERT INTO "machine_states" VALUES('partner','gemini','online',88,'3574e17a947bbb04a7886ccf8a332b07','{"asked":"gemini","checkout":"/srv/project","is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/16460/2637457","processes":[],"root":"/srv/project","session":"session_2bfa283364cd","since":1798770122.8922975,"task":null}',1.79877012316939091686e+09,28342.379032282);
INSERT INTO "machine_states" VALUES('partner','user','online',1,'9448438ea40027b4b6aa07249079e5b2','{"asked":"user","checkout":"/srv/project","is_repository":true,"opened_by":"name","owner":"terminal:dca56dc5/2519d08d/4026531836/16460/2637457","processes":[],"root":"/srv/project","session":"session_12fbf9a6ccf3","since":1798770115.2608733,"task":null}',1.79877011925562882424e+09,28338.465271613);
INSERT INTO "machine_states" VALUES('peer','906c846c1c3547f5','running',82,'e48d1a31231fbc1df41d6e96fbd26607','{"peer_pc":"PC-B"}',1.79877012221489715579e+09,28341.424652004);
INSERT INTO "machine_states" VALUES('permission','tgbn9','denied',56,'983fd0448cd6a1483ecc0122da7348d4','{"allows":false,"asker":"claude:session-0","conversation":"conversation_f538bf375aea","holds_prompt":false,"limit":600.0,"mark":"df6cd12e","partner":"claude","process":"dca56dc5/2519d08d/4026531836/21769/2833860"}',1.79877012016821503643e+09,28339.378011634);
INSERT INTO "machine_states" VALUES('tray','29683917812b','exit2',83,'10d2deebad3992c94d3c2ce887457664','{"cause":"It exited with code 2.","lock_file":"/srv/PC-A/tmp/bach_bridge_tray.lock","process":"dca56dc5/2519d08d/4026531836/21472/2833519","step":3}',1.79877012224816226954e+09,28341.458880051);
INSERT INTO "machine_states" VALUES('undo','undo_6cba83fdd632','done',36,'8a36a34f07818520b2648410e9af11f1','{"partner":"user","process":"dca56dc5/2519d08d/4026531836/21748/2833829"}',1.79877011936213541034e+09,28338.571837134);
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
INSERT INTO "machine_tables" VALUES('c8bece12b043','{"edges":[["new","announced","preparing","may_write"],["preparing","scanned","running",null],["preparing","returned","ended",null],["preparing","tools_over","ended",null],["preparing","inspected","ended","agent_gone"],["running","returned","background","goes_on"],["running","returned","ended",null],["running","tools_over","background","outlives_its_call"],["running","tools_over","ended",null],["running","inspected","ended","agent_gone"],["running","inspected","ended","agent_idle"],["background","returned","ended",null],["background","tools_over","ended","task_done"],["background","inspected","ended","agent_gone"],["background","inspected","ended","unwatched_too_long"],["ended","scanned","recorded","finished_in_time"],["ended","inspected","recorded","never_scanned"]],"initial":"new","keeps":["partner","caller","process","is_hooked","conversation","turn","checkout","is_repository","began","began_awake","ended","is_in_doubt","out_of_time","in_background","background_task"],"machine":"command"}');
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
INSERT INTO "message_routes" VALUES(1,'2027-01-01T02:21:58.528907',NULL,NULL,NULL,1,1,NULL,'offline');
INSERT INTO "message_routes" VALUES(2,'2027-01-01T02:21:59.363635','conversation_21a12d9b7657',NULL,NULL,0,0,NULL,NULL);
INSERT INTO "message_routes" VALUES(3,'2027-01-01T02:22:00.756491',NULL,NULL,NULL,1,0,NULL,'online');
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
INSERT INTO "messages" VALUES(1,'inbox','telegram:111','codex',NULL,'from the phone','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2027-01-01T02:21:58.528907',NULL,NULL,0);
INSERT INTO "messages" VALUES(2,'inbox','bach','gemini',NULL,'user has undone your changes to notes.txt. Read them again, and do not redo that work unasked.','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2027-01-01T02:21:59.363635',NULL,NULL,0);
INSERT INTO "messages" VALUES(3,'inbox','claude@PC-B','user',NULL,'has crossed','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2027-01-01T02:22:00.756491',NULL,NULL,0);
INSERT INTO "messages" VALUES(4,'inbox','claude','telegram:111',NULL,'still to send','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2027-01-01T02:22:03.360988',NULL,NULL,0);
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
INSERT INTO "partner_presence" VALUES(1,'user','online','2027-01-01T02:21:55.261360',NULL,'2027-01-01T02:21:59.255677',NULL,'/srv/project','session_12fbf9a6ccf3','2027-01-01T02:21:55.261360','2027-01-01T02:21:59.255677');
INSERT INTO "partner_presence" VALUES(2,'claude','offline','2027-01-01T02:21:58.637823','2027-01-01T02:22:00.344626','2027-01-01T02:22:00.287701',NULL,'/srv/project','session_f292c0b46a1f','2027-01-01T02:21:58.637823','2027-01-01T02:22:00.344626');
INSERT INTO "partner_presence" VALUES(3,'gemini','offline','2027-01-01T02:21:58.726189','2027-01-01T02:22:00.379499','2027-01-01T02:21:59.051646',NULL,'/srv/project','session_471abc0e117a','2027-01-01T02:21:58.726189','2027-01-01T02:22:00.379499');
INSERT INTO "partner_presence" VALUES(4,'claude','online','2027-01-01T02:22:02.751382',NULL,'2027-01-01T02:22:03.329782','the parser','/srv/project','session_bd24981862fd','2027-01-01T02:22:02.751382','2027-01-01T02:22:03.329782');
INSERT INTO "partner_presence" VALUES(5,'gemini','online','2027-01-01T02:22:02.892841',NULL,'2027-01-01T02:22:03.169435',NULL,'/srv/project','session_2bfa283364cd','2027-01-01T02:22:02.892841','2027-01-01T02:22:03.169435');
CREATE TABLE "peers" (
   "id" TEXT PRIMARY KEY,
   "status" TEXT,
   "heard" REAL,
   "lag" REAL,
   "skew" REAL
);
INSERT INTO "peers" VALUES('906c846c1c3547f5','{"format": 1, "id": "906c846c1c3547f5", "pc": "PC-B", "run": "6c73f2d4c311", "serial": 1798770122055, "written": 1798770122.0557756, "is_stopped": false, "epoch": 1798770121816, "tenure": "4f72a9de", "chats": [{"connector": "telegram", "notify": "111", "channels": [], "has_authors": true}], "agents": [], "choices": "{\"marks\": {\"bach/away\": 4294967297}, \"taken\": {}}", "marks": "", "chat_messages": [], "codes": [], "received": [], "oldest": {}}',1.79877012221364808086e+09,1.58759832382202148437e-01,1.57872438430786132812e-01);
CREATE TABLE "presence_folders" (
   "partner" TEXT,
   "folder" TEXT,
   "task" TEXT,
   "started" REAL,
   "beat" REAL, "is_automatic" INTEGER,
   PRIMARY KEY ("partner", "folder")
);
INSERT INTO "presence_folders" VALUES('claude','/srv/project','the parser',1.79877012275228023523e+09,1.79877012333040404317e+09,0);
INSERT INTO "presence_folders" VALUES('gemini','/srv/project','active',1.79877012289406347273e+09,1.79877012317002582552e+09,0);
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
INSERT INTO "sent_parts" VALUES(3,5,'telegram:111','8f3efb58970bb07f','5',NULL);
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
