BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'bach-coord','v1_event_log','2026-12-26 08:28:44.490298+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'bach-coord','v1_partners','2026-12-26 08:28:44.491648+00:00');
INSERT INTO "_sqlite_migrations" VALUES(3,'bach-coord','v1_bridge','2026-12-26 08:28:44.493182+00:00');
INSERT INTO "_sqlite_migrations" VALUES(4,'bach-coord','v1_agents','2026-12-26 08:28:44.494124+00:00');
CREATE TABLE "agent_sights" (
   "reader" TEXT,
   "path" TEXT,
   "seen" TEXT,
   "pending" TEXT,
   "at" REAL,
   PRIMARY KEY ("reader", "path")
);
INSERT INTO "agent_sights" VALUES('codex:s1','/srv/project/notes','982d9e3eb996f559e633f4d194def3761d909f5a3b647d1a851fead67c32c9d1',NULL,1.79827372599603629117e+09);
CREATE TABLE "bridge_memory" (
   "key" TEXT PRIMARY KEY,
   "value" TEXT
);
INSERT INTO "bridge_memory" VALUES('inbox','448e990872f5');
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
INSERT INTO "deliveries" VALUES(1,'in','telegram','111','7001:111:1','1','111','@codex from the phone',1798273726.0,NULL);
INSERT INTO "deliveries" VALUES(2,'out','telegram','111','372100a12c0466b7','1',NULL,'codex is not online on PC-A. The message waits in its mailbox.',1.79827372702811932566e+09,1);
INSERT INTO "deliveries" VALUES(3,'out','telegram','111','85ae780c0377c6f8',NULL,'claude','[claude] still to send',1.79827372807356882095e+09,NULL);
CREATE TABLE "delivery_mail" (
   "message" INTEGER PRIMARY KEY,
   "delivery" INTEGER
);
INSERT INTO "delivery_mail" VALUES(2,1);
INSERT INTO "delivery_mail" VALUES(3,3);
CREATE TABLE "machine_checkpoint" (
   "machine" TEXT,
   "instance" TEXT,
   "state" TEXT,
   "event" INTEGER,
   "hash" TEXT,
   "context" TEXT,
   PRIMARY KEY ("machine", "instance")
);
INSERT INTO "machine_checkpoint" VALUES('lock','claude:/srv/project/PLAN.md','waiting',2,'a000c3481a85f2c1d9546ad468a70cb2','{"backup":true,"call":null,"file":null,"folder":false,"has_file":true,"kin":[],"partner":"claude","path":"/srv/project/PLAN.md","process":"5bc5a7c7/0d922959/4026531836/5106/661752","session":"session_a834d942f468","ticket":null,"token":"bachd3eb45490673","under":[]}');
INSERT INTO "machine_checkpoint" VALUES('partner','claude','online',1,'988cea86a6be6989d018190f378d45b8','{"asked":"claude","opened_by":"name","owner":"terminal:5bc5a7c7/0d922959/4026531836/1534/3050","processes":[],"session":"session_a834d942f468","since":1798273724.501323,"task":null}');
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
INSERT INTO "machine_events" VALUES(3,'2026-12-26T08:28:44.505963+00:00','lock','claude:/srv/project/PLAN.md','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/PLAN.md.lock.claude","holders":[],"limit":60,"process":"5bc5a7c7/0d922959/4026531836/5106/661752","waited":0.0018}','{"nobody_in_the_way":true}','claude','PC-A','f8f3aa1abfef','claude','/srv/project/PLAN.md',2,'1c7c9e4cad56','7808df1ac7c109331be59ff589319920');
INSERT INTO "machine_events" VALUES(4,'2026-12-26T08:28:44.513755+00:00','lock','claude:/srv/project/PLAN.md','released','locked','free','{}','{}','claude','PC-A','f8f3aa1abfef','claude','/srv/project/PLAN.md',3,'1c7c9e4cad56','a89616a207818eb56acda4828c943543');
INSERT INTO "machine_events" VALUES(5,'2026-12-26T08:28:44.633886+00:00','partner','claude','task_set','online','online','{"task":"the parser"}','{}','claude','PC-A','c063a88befda','claude',NULL,1,'8a431751bb13','49e5d82ccf743b555127bdf3a57b0ed6');
INSERT INTO "machine_events" VALUES(6,'2026-12-26T08:28:44.918033+00:00','partner','gemini','named','offline','online','{"alive":null,"asked":"gemini","opened_by":"name","owner":"terminal:5bc5a7c7/0d922959/4026531836/1534/3050","processes":[],"session":"session_efd1a6db69ff","since":1798273724.9179451,"task":null}','{}',NULL,'PC-A','103c312d2f71','gemini',NULL,NULL,'8a431751bb13','caba2b7fb5ac261a3e87b8f5d2408ac7');
INSERT INTO "machine_events" VALUES(7,'2026-12-26T08:28:44.924102+00:00','lock','gemini:/srv/project/PLAN.md','requested','free','waiting','{"backup":true,"call":null,"file":null,"folder":false,"has_file":true,"kin":[],"partner":"gemini","path":"/srv/project/PLAN.md","process":"5bc5a7c7/0d922959/4026531836/5111/661812","session":"session_efd1a6db69ff","ticket":null,"token":"bach3ba27f00d6d6","under":[]}','{}','gemini','PC-A','103c312d2f71','gemini','/srv/project/PLAN.md',NULL,'1c7c9e4cad56','1cdcc87a84fb26e97c4404d09bbc31cf');
INSERT INTO "machine_events" VALUES(8,'2026-12-26T08:28:44.925286+00:00','lock','gemini:/srv/project/PLAN.md','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/PLAN.md.lock.gemini","holders":[],"limit":60,"process":"5bc5a7c7/0d922959/4026531836/5111/661812","waited":0.0015}','{"nobody_in_the_way":true}','gemini','PC-A','103c312d2f71','gemini','/srv/project/PLAN.md',7,'1c7c9e4cad56','5303fe2f29a5bc6e5fcfd5370a6ced11');
INSERT INTO "machine_events" VALUES(9,'2026-12-26T08:28:44.928473+00:00','lock','gemini:/srv/project/PLAN.md','released','locked','free','{}','{}','gemini','PC-A','103c312d2f71','gemini','/srv/project/PLAN.md',8,'1c7c9e4cad56','94146b1730bd7ff2783ce20998196bed');
INSERT INTO "machine_events" VALUES(10,'2026-12-26T08:28:45.070383+00:00','handshake','gemini>claude:/srv/project','peer_seen','none','requested','{"answered":null,"folder":"/srv/project","partner":"gemini","peer":"claude"}','{}','gemini','PC-A','d0188eb25952','gemini','/srv/project',NULL,'a5d713dc3d8b','4619c555b3238ffbbc538507de024009');
INSERT INTO "machine_events" VALUES(11,'2026-12-26T08:28:45.187748+00:00','handshake','claude>gemini:/srv/project','looked','none','accepted','{"accepts":false,"answered":null,"folder":"/srv/project","partner":"claude","peer":"gemini","present":true,"request":"2026-12-26T08:28:45.077732"}','{"peer_asks":true}','claude','PC-A','df049e6a497d','claude','/srv/project',NULL,'a5d713dc3d8b','be15c5e0a51d3be28a2d650f298d8e15');
INSERT INTO "machine_events" VALUES(12,'2026-12-26T08:28:45.315527+00:00','lock','claude:/srv/project/PLAN.md','requested','free','waiting','{"backup":true,"call":null,"file":null,"folder":false,"has_file":true,"kin":[],"partner":"claude","path":"/srv/project/PLAN.md","process":"5bc5a7c7/0d922959/4026531836/5117/661848","session":"session_a834d942f468","ticket":null,"token":"bach7f2312dac3d1","under":[]}','{}','claude','PC-A','e288b4bb28a5','claude','/srv/project/PLAN.md',4,'1c7c9e4cad56','b03338fa7778d737f513df9bbb7674b5');
INSERT INTO "machine_events" VALUES(13,'2026-12-26T08:28:45.322682+00:00','lock','claude:/srv/project/PLAN.md','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/PLAN.md.lock.claude","holders":[],"limit":60,"process":null,"waited":0.0268}','{"nobody_in_the_way":true}','claude','PC-A','e288b4bb28a5','claude','/srv/project/PLAN.md',12,'1c7c9e4cad56','55e967228c4db07fcf2830da308eef2d');
INSERT INTO "machine_events" VALUES(14,'2026-12-26T08:28:45.448973+00:00','lock','gemini:/srv/project/PLAN.md','requested','free','waiting','{"backup":true,"call":null,"file":null,"folder":false,"has_file":true,"kin":[],"partner":"gemini","path":"/srv/project/PLAN.md","process":"5bc5a7c7/0d922959/4026531836/5119/661862","session":"session_efd1a6db69ff","ticket":null,"token":"bach662fdea61370","under":[]}','{}','gemini','PC-A','760cde77c216','gemini','/srv/project/PLAN.md',9,'1c7c9e4cad56','1c2e52db52e31c1ebc14da8a9db73e32');
INSERT INTO "machine_events" VALUES(15,'2026-12-26T08:28:45.456609+00:00','lock','gemini:/srv/project/PLAN.md','looked','waiting','free','{"ahead":[],"cycle":[],"file":null,"holders":["claude"],"limit":0.0,"process":null,"waited":0.029}','{"closes_a_cycle":false,"nobody_in_the_way":false,"out_of_time":true}','gemini','PC-A','760cde77c216','gemini','/srv/project/PLAN.md',14,'1c7c9e4cad56','4a864cb5dd031ad45df7486ab187bf64');
INSERT INTO "machine_events" VALUES(16,'2026-12-26T08:28:45.564469+00:00','lock','claude:/srv/project/PLAN.md','forced','locked','lost','{"by":"gemini"}','{}','gemini','PC-A','629a7f417475','claude','/srv/project/PLAN.md',13,'1c7c9e4cad56','a038d967ac2f8372397ec02ccf379ae5');
INSERT INTO "machine_events" VALUES(17,'2026-12-26T08:28:45.800460+00:00','partner','codex','clocked_in','offline','online','{"alive":null,"asked":"codex","bach_row":false,"caller":"codex:s1","holder":null,"opened_by":"startup","owner":"codex:s1","processes":["5bc5a7c7/0d922959/4026531836/5124/661895"],"session":"session_82f969824eb1","since":1798273725.8002386,"task":null}','{"no_bach_session":true}',NULL,'PC-A','fc66200e1f75','codex',NULL,NULL,'8a431751bb13','de5bdcce98d6cae1db66219589961dfd');
INSERT INTO "machine_events" VALUES(18,'2026-12-26T08:28:45.912978+00:00','lock','codex:/srv/project/notes','requested','free','waiting','{"backup":true,"call":"call-(''notes'',)","file":null,"folder":false,"has_file":true,"kin":[],"partner":"codex","path":"/srv/project/notes","process":"5bc5a7c7/0d922959/4026531836/5127/661910","session":"session_82f969824eb1","ticket":null,"token":"bach49332a3b9443","under":[]}','{}','codex','PC-A','6668eb239901','codex','/srv/project/notes',NULL,'1c7c9e4cad56','3aded1023e19491ed269c305ae882989');
INSERT INTO "machine_events" VALUES(19,'2026-12-26T08:28:45.918230+00:00','lock','codex:/srv/project/notes','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/notes.lock.codex","holders":[],"limit":3.0,"process":"5bc5a7c7/0d922959/4026531836/5124/661895","waited":0.0191}','{"nobody_in_the_way":true}','codex','PC-A','6668eb239901','codex','/srv/project/notes',18,'1c7c9e4cad56','a32dde73c576cf75c81df02e9abf4abe');
INSERT INTO "machine_events" VALUES(20,'2026-12-26T08:28:46.023386+00:00','lock','codex:/srv/project/notes','released','locked','free','{}','{}','codex','PC-A','82d0601a9804','codex','/srv/project/notes',19,'1c7c9e4cad56','13824d716fb27b7942b7d457f7c721b3');
INSERT INTO "machine_events" VALUES(21,'2026-12-26T08:28:46.115144+00:00','partner','codex','clocked_out','online','offline','{}','{}','codex','PC-A','8f9c2f6717a0','codex',NULL,17,'8a431751bb13','759c9f8317653ca0cb3820e79ffba76c');
INSERT INTO "machine_events" VALUES(22,'2026-12-26T08:28:46.318740+00:00','tray','e2e24fcd7731','lock_taken','starting','seizing','{"lock_file":"/srv/PC-A/tmp/bach_bridge_tray.lock","process":"5bc5a7c7/0d922959/4026531836/5133/661941","standby":false,"step":1}','{"asked_to_stand_by":false}','tray','PC-A','e2e24fcd7731',NULL,NULL,NULL,'8bcffd8b9972','4f11d9b4e3c64bd8f79c8788fe22631a');
INSERT INTO "machine_events" VALUES(23,'2026-12-26T08:28:46.335346+00:00','tray','e2e24fcd7731','daemon_started','seizing','supervising','{"daemon":"7b6c9cdf32f9","step":2}','{}','tray','PC-A','e2e24fcd7731',NULL,NULL,22,'8bcffd8b9972','034be200384f8dca35faeb19a18debdb');
INSERT INTO "machine_events" VALUES(24,'2026-12-26T08:28:46.904480+00:00','daemon','7b6c9cdf32f9','lock_taken','starting','locked','{"lock_file":"/srv/PC-A/tmp/bach_bridge.lock","process":"5bc5a7c7/0d922959/4026531836/5134/661962","standby":false,"step":1,"store":"folder:/srv/torch"}','{"asked_to_stand_by":false}','daemon','PC-A','7b6c9cdf32f9',NULL,NULL,NULL,'2e4eeee1a071','88892ee7190678ec20f9c6220e685554');
INSERT INTO "machine_events" VALUES(25,'2026-12-26T08:28:46.928015+00:00','daemon','7b6c9cdf32f9','torch_seized','locked','torch_held','{"epoch":1798273726926,"forced":true,"last_holder":null,"step":2,"taken_from":null}','{}','daemon','PC-A','7b6c9cdf32f9',NULL,NULL,24,'2e4eeee1a071','624391182508af1a28bf366b5c2b0004');
INSERT INTO "machine_events" VALUES(26,'2026-12-26T08:28:47.020956+00:00','delivery','1','arrived','new','received','{"chat":"111","connector":"telegram","consumed":false,"shift":"2f3be9c9"}','{}','daemon','PC-A','7b6c9cdf32f9',NULL,NULL,NULL,'f0819fa34d15','794c3147316b51c4fe8286f02f9d44aa');
INSERT INTO "machine_events" VALUES(27,'2026-12-26T08:28:47.024022+00:00','delivery','1','looked_up','received','accepted','{"consumed":false,"here":"448e990872f5","taken_by":["448e990872f5"]}','{"taken_elsewhere":false,"taken_here":true}','daemon','PC-A','7b6c9cdf32f9',NULL,NULL,26,'f0819fa34d15','230ea7bf275807c0b6b9b548b2d2640d');
INSERT INTO "machine_events" VALUES(28,'2026-12-26T08:28:47.027378+00:00','delivery','1','read','accepted','posted','{"age":1.027,"age_limit":3600,"body_length":14,"command":null,"length":21,"length_limit":65536,"online":["claude","gemini"],"recipients":["codex"],"responder":false}','{"for_nobody":false,"for_the_absent":true,"is_command":false,"not_text":false,"only_a_name":false,"too_long":false}','daemon','PC-A','7b6c9cdf32f9',NULL,NULL,27,'f0819fa34d15','2712d25e21fdf23f433bcac71c0311c3');
INSERT INTO "machine_events" VALUES(29,'2026-12-26T08:28:47.028241+00:00','delivery','2','handed_in','new','pending','{"answers":1,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{}','daemon','PC-A','7b6c9cdf32f9',NULL,NULL,NULL,'f0819fa34d15','81784787467b17df6c499c03e284d3b8');
INSERT INTO "machine_events" VALUES(30,'2026-12-26T08:28:47.029450+00:00','delivery','2','turn_came','pending','sending','{"shift":"2f3be9c9","unknown":false}','{"may_have_arrived":false}','daemon','PC-A','7b6c9cdf32f9',NULL,NULL,29,'f0819fa34d15','90485a8680b3c92e968c9ff6e7a16f36');
INSERT INTO "machine_events" VALUES(31,'2026-12-26T08:28:47.034159+00:00','delivery','2','part_sent','sending','sent','{"done":62,"due":0,"failures":0,"length":62,"unknown":false}','{"parts_remain":false}','daemon','PC-A','7b6c9cdf32f9',NULL,NULL,30,'f0819fa34d15','88f251ea882fb16f6cd859290870a965');
INSERT INTO "machine_events" VALUES(32,'2026-12-26T08:28:47.035303+00:00','connector','telegram','polled','untried','listening','{"cause":null,"last_cause":null}','{}','daemon','PC-A','7b6c9cdf32f9',NULL,NULL,NULL,'5971ccead28d','0ff757ec28da1a446e276ff14d66a1cc');
INSERT INTO "machine_events" VALUES(33,'2026-12-26T08:28:47.527136+00:00','daemon','7b6c9cdf32f9','looked','torch_held','torch_lost','{"active":true,"epoch":1798273726926,"epoch_seen":1798273726926,"holder":"PC-B","holder_forced":true,"holder_run":"96d70445633c","run":"7b6c9cdf32f9","standby":false,"step":3}','{"claims_crossed":false,"left_by_a_standby":false,"no_longer_ours":true,"no_record":false}','daemon','PC-A','7b6c9cdf32f9',NULL,NULL,25,'2e4eeee1a071','52668bda9e5d773ae69b0fee3e46cdf4');
INSERT INTO "machine_events" VALUES(34,'2026-12-26T08:28:47.536900+00:00','daemon','7b6c9cdf32f9','wound_down','torch_lost','exit2','{"step":4}','{}','daemon','PC-A','7b6c9cdf32f9',NULL,NULL,33,'2e4eeee1a071','a880279318c7c88bd54369ec19b9aec1');
INSERT INTO "machine_events" VALUES(35,'2026-12-26T08:28:47.591820+00:00','tray','e2e24fcd7731','daemon_exited','supervising','exit2','{"cause":"It exited with code 2.","code":2,"daemon":"7b6c9cdf32f9","failures":1,"healthy":30,"holder":"PC-B","last_triggers":["wound_down","looked"],"limit":5,"step":3,"uptime":1.254}','{"torch_was_lost":true}','tray','PC-A','e2e24fcd7731',NULL,NULL,23,'8bcffd8b9972','1daeabe15ea7ce6e4c7dfff4b5218304');
INSERT INTO "machine_events" VALUES(36,'2026-12-26T08:28:48.086856+00:00','delivery','3','handed_in','new','pending','{"answers":null,"chat":"111","connector":"telegram","done":0,"due":0,"failures":0,"unknown":false}','{}','claude','PC-A','a6bb3ca46c5b','claude',NULL,NULL,'f0819fa34d15','651f7138170061908f439a4f211f9005');
INSERT INTO "machine_events" VALUES(37,'2026-12-26T08:28:48.213523+00:00','lock','gemini:/srv/project/held','requested','free','waiting','{"backup":true,"call":null,"file":null,"folder":false,"has_file":true,"kin":[],"partner":"gemini","path":"/srv/project/held","process":"5bc5a7c7/0d922959/4026531836/5147/662138","session":"session_efd1a6db69ff","ticket":null,"token":"bach3640aca3865f","under":[]}','{}','gemini','PC-A','4b80ddb2a222','gemini','/srv/project/held',NULL,'1c7c9e4cad56','3c02d2d910a751e171f86257990c3eec');
INSERT INTO "machine_events" VALUES(38,'2026-12-26T08:28:48.221855+00:00','lock','gemini:/srv/project/held','looked','waiting','locked','{"ahead":[],"cycle":[],"file":"/srv/project/held.lock.gemini","holders":[],"limit":60,"process":null,"waited":0.0299}','{"nobody_in_the_way":true}','gemini','PC-A','4b80ddb2a222','gemini','/srv/project/held',37,'1c7c9e4cad56','727362f5ac3b5489f2f07250344deeb4');
CREATE TABLE "machine_prunings" (
   "through" INTEGER PRIMARY KEY,
   "at" TEXT,
   "hash" TEXT
);
INSERT INTO "machine_prunings" VALUES(2,'2026-12-26T08:28:44.823876+00:00','03ea68fe799457e17f8b13d496ea9268');
CREATE TABLE machine_states (
            machine TEXT NOT NULL,
            instance TEXT NOT NULL,
            state TEXT NOT NULL,
            event INTEGER NOT NULL,
            hash TEXT NOT NULL,
            context TEXT NOT NULL,
            beat REAL NOT NULL,
            PRIMARY KEY (machine, instance)
        ) WITHOUT ROWID;
INSERT INTO "machine_states" VALUES('connector','telegram','listening',32,'0ff757ec28da1a446e276ff14d66a1cc','{"cause":null}',1.79827372703530335429e+09);
INSERT INTO "machine_states" VALUES('daemon','7b6c9cdf32f9','exit2',34,'a880279318c7c88bd54369ec19b9aec1','{"lock_file":"/srv/PC-A/tmp/bach_bridge.lock","process":"5bc5a7c7/0d922959/4026531836/5134/661962","step":4,"store":"folder:/srv/torch"}',1798273727.5369);
INSERT INTO "machine_states" VALUES('delivery','1','posted',28,'2712d25e21fdf23f433bcac71c0311c3','{"consumed":false,"shift":"2f3be9c9"}',1.79827372702737832074e+09);
INSERT INTO "machine_states" VALUES('delivery','2','sent',31,'88f251ea882fb16f6cd859290870a965','{"done":62,"due":0,"failures":0,"shift":"2f3be9c9","unknown":false}',1.79827372703415942194e+09);
INSERT INTO "machine_states" VALUES('delivery','3','pending',36,'651f7138170061908f439a4f211f9005','{"done":0,"due":0,"failures":0,"unknown":false}',1.79827372808685564996e+09);
INSERT INTO "machine_states" VALUES('handshake','claude>gemini:/srv/project','accepted',11,'be15c5e0a51d3be28a2d650f298d8e15','{"folder":"/srv/project","partner":"claude","peer":"gemini","request":"2026-12-26T08:28:45.077732"}',1.79827372518774843213e+09);
INSERT INTO "machine_states" VALUES('handshake','gemini>claude:/srv/project','requested',10,'4619c555b3238ffbbc538507de024009','{"folder":"/srv/project","partner":"gemini","peer":"claude"}',1.79827372507038259503e+09);
INSERT INTO "machine_states" VALUES('lock','claude:/srv/project/PLAN.md','lost',16,'a038d967ac2f8372397ec02ccf379ae5','{"backup":true,"call":null,"file":"/srv/project/PLAN.md.lock.claude","folder":false,"has_file":true,"kin":[],"partner":"claude","path":"/srv/project/PLAN.md","process":null,"session":"session_a834d942f468","ticket":null,"token":"bach7f2312dac3d1","under":[]}',1.7982737255644686222e+09);
INSERT INTO "machine_states" VALUES('lock','codex:/srv/project/notes','free',20,'13824d716fb27b7942b7d457f7c721b3','{"backup":true,"call":"call-(''notes'',)","file":"/srv/project/notes.lock.codex","folder":false,"has_file":true,"kin":[],"partner":"codex","path":"/srv/project/notes","process":"5bc5a7c7/0d922959/4026531836/5124/661895","session":"session_82f969824eb1","ticket":null,"token":"bach49332a3b9443","under":[]}',1.79827372602338552472e+09);
INSERT INTO "machine_states" VALUES('lock','gemini:/srv/project/PLAN.md','free',15,'4a864cb5dd031ad45df7486ab187bf64','{"backup":true,"call":null,"file":null,"folder":false,"has_file":true,"kin":[],"partner":"gemini","path":"/srv/project/PLAN.md","process":null,"session":"session_efd1a6db69ff","ticket":null,"token":"bach662fdea61370","under":[]}',1.79827372545660853385e+09);
INSERT INTO "machine_states" VALUES('lock','gemini:/srv/project/held','locked',38,'727362f5ac3b5489f2f07250344deeb4','{"backup":true,"call":null,"file":"/srv/project/held.lock.gemini","folder":false,"has_file":true,"kin":[],"partner":"gemini","path":"/srv/project/held","process":null,"session":"session_efd1a6db69ff","ticket":null,"token":"bach3640aca3865f","under":[]}',1.79827372822423648835e+09);
INSERT INTO "machine_states" VALUES('partner','claude','online',5,'49e5d82ccf743b555127bdf3a57b0ed6','{"asked":"claude","opened_by":"name","owner":"terminal:5bc5a7c7/0d922959/4026531836/1534/3050","processes":[],"session":"session_a834d942f468","since":1798273724.501323,"task":"the parser"}',1.79827372806797647474e+09);
INSERT INTO "machine_states" VALUES('partner','codex','offline',21,'759c9f8317653ca0cb3820e79ffba76c','{"asked":"codex","opened_by":"startup","owner":"codex:s1","processes":["5bc5a7c7/0d922959/4026531836/5124/661895"],"session":"session_82f969824eb1","since":1798273725.8002386,"task":null}',1.79827372611514353746e+09);
INSERT INTO "machine_states" VALUES('partner','gemini','online',6,'caba2b7fb5ac261a3e87b8f5d2408ac7','{"asked":"gemini","opened_by":"name","owner":"terminal:5bc5a7c7/0d922959/4026531836/1534/3050","processes":[],"session":"session_efd1a6db69ff","since":1798273724.9179451,"task":null}',1.79827372818987202642e+09);
INSERT INTO "machine_states" VALUES('tray','e2e24fcd7731','exit2',35,'1daeabe15ea7ce6e4c7dfff4b5218304','{"cause":"It exited with code 2.","lock_file":"/srv/PC-A/tmp/bach_bridge_tray.lock","process":"5bc5a7c7/0d922959/4026531836/5133/661941","step":3}',1.79827372759181952481e+09);
CREATE TABLE "machine_tables" (
   "version" TEXT PRIMARY KEY,
   "declaration" TEXT
);
INSERT INTO "machine_tables" VALUES('8a431751bb13','{"edges":[["offline","clocked_in","online","no_bach_session"],["offline","named","online",null],["offline","inspected","crashed","timed_out"],["offline","clocked_out","offline",null],["online","clocked_in","online","same_caller"],["online","named","online","process_dead"],["online","task_set","online",null],["online","program_left","offline","last_one_out"],["online","program_left","online",null],["online","clocked_out","offline",null],["online","inspected","crashed","process_dead"],["online","inspected","crashed","timed_out"],["crashed","clocked_in","online","caller_returns"],["crashed","clocked_in","online","name_is_free"],["crashed","named","online",null],["crashed","inspected","crashed","timed_out"],["crashed","clocked_out","offline",null]],"initial":"offline","keeps":["session","owner","asked","opened_by","processes","task","since","displaced"],"machine":"partner"}');
INSERT INTO "machine_tables" VALUES('1c7c9e4cad56','{"edges":[["free","requested","waiting",null],["free","rival_forced","free",null],["waiting","looked","locked","nobody_in_the_way"],["waiting","looked","free","closes_a_cycle"],["waiting","looked","free","out_of_time"],["waiting","rival_found","waiting","process_dead"],["waiting","rival_found","waiting","stale"],["waiting","gave_up","free",null],["waiting","inspected","free","process_dead"],["waiting","inspected","free","stale"],["waiting","inspected","free","stalled_with_file"],["locked","released","free",null],["locked","renewed","locked",null],["locked","intruder_seen","locked",null],["locked","overwrite_asked","locked","changed_since_seen"],["locked","turn_ended","free",null],["locked","inspected","free","process_dead"],["locked","inspected","lost","file_gone"],["locked","inspected","lost","stale"],["locked","renewal_failed","lost",null],["locked","forced","lost",null],["locked","partner_crashed","lost",null],["locked","partner_left","free",null],["lost","holder_returned","free",null],["lost","asked_again","free",null],["lost","inspected","free","process_dead"],["lost","inspected","free","forgotten"],["lost","partner_left","free",null],["lost","turn_ended","free",null]],"initial":"free","keeps":["partner","session","path","folder","token","process","under","backup","ticket","file","call","kin","has_file"],"machine":"lock"}');
INSERT INTO "machine_tables" VALUES('a5d713dc3d8b','{"edges":[["none","peer_seen","requested",null],["none","looked","accepted","peer_asks"],["requested","waited","unanswered","out_of_time"],["unanswered","asked_again","requested",null],["requested","looked","accepted","peer_accepts"],["unanswered","looked","accepted","peer_accepts"],["requested","looked","accepted","peer_asks"],["unanswered","looked","accepted","peer_asks"],["accepted","looked","accepted","peer_asks"],["requested","looked","none","peer_gone"],["unanswered","looked","none","peer_gone"],["accepted","looked","none","peer_gone"],["requested","partner_left","none",null],["unanswered","partner_left","none",null],["accepted","partner_left","none",null]],"initial":"none","keeps":["partner","peer","folder","request"],"machine":"handshake"}');
INSERT INTO "machine_tables" VALUES('8bcffd8b9972','{"edges":[["starting","lock_taken","launching","asked_to_stand_by"],["starting","lock_taken","seizing",null],["starting","lock_busy","exit1",null],["seizing","daemon_started","supervising",null],["launching","daemon_started","supervising",null],["seizing","daemon_found","supervising",null],["launching","daemon_found","supervising",null],["paused","daemon_found","supervising",null],["failed","daemon_found","supervising",null],["supervising","daemon_exited","exit2","torch_was_lost"],["supervising","daemon_exited","paused","stopped_on_request"],["supervising","daemon_exited","backing_off","had_run_for_long"],["supervising","daemon_exited","failed","keeps_failing"],["supervising","daemon_exited","backing_off",null],["supervising","torch_asked","supervising",null],["supervising","pause_asked","pausing",null],["backing_off","waited","launching","time_is_up"],["backing_off","pause_asked","paused",null],["pausing","daemon_exited","exit2","torch_was_lost"],["pausing","daemon_exited","paused",null],["quitting","daemon_exited","exit0",null],["pausing","waited","pausing","time_is_up"],["quitting","waited","quitting","time_is_up"],["paused","resume_asked","launching",null],["failed","resume_asked","launching",null],["backing_off","torch_asked","seizing",null],["paused","torch_asked","seizing",null],["failed","torch_asked","seizing",null],["supervising","stop_asked","quitting",null],["pausing","stop_asked","quitting",null],["starting","stop_asked","exit0",null],["seizing","stop_asked","exit0",null],["launching","stop_asked","exit0",null],["backing_off","stop_asked","exit0",null],["paused","stop_asked","exit0",null],["failed","stop_asked","exit0",null],["starting","failed","exit1",null],["seizing","failed","exit1",null],["launching","failed","exit1",null],["supervising","failed","exit1",null],["backing_off","failed","exit1",null],["paused","failed","exit1",null],["failed","failed","exit1",null],["pausing","failed","exit1",null],["quitting","failed","exit1",null],["seizing","inspected","crashed","run_is_dead"],["launching","inspected","crashed","run_is_dead"],["supervising","inspected","crashed","run_is_dead"],["backing_off","inspected","crashed","run_is_dead"],["paused","inspected","crashed","run_is_dead"],["failed","inspected","crashed","run_is_dead"],["pausing","inspected","crashed","run_is_dead"],["quitting","inspected","crashed","run_is_dead"]],"initial":"starting","keeps":["step","process","lock_file","cause"],"machine":"tray"}');
INSERT INTO "machine_tables" VALUES('2e4eeee1a071','{"edges":[["starting","lock_taken","standby","asked_to_stand_by"],["starting","lock_taken","locked",null],["starting","lock_busy","exit1",null],["starting","stop_asked","exit0",null],["starting","failed","exit1",null],["locked","torch_seized","torch_held",null],["locked","store_failed","exit1","cannot_mend_itself"],["standby","looked","claiming","torch_is_free"],["standby","looked","claiming","held_by_own_dead_run"],["standby","looked","claiming","torch_expired"],["standby","force_asked","locked",null],["claiming","torch_seized","torch_held",null],["claiming","claim_refused","standby",null],["claiming","store_failed","exit1","cannot_mend_itself"],["torch_held","looked","unsure","no_record"],["torch_held","looked","standby","claims_crossed"],["torch_held","looked","standby","left_by_a_standby"],["torch_held","looked","torch_lost","no_longer_ours"],["torch_held","store_failed","unsure",null],["torch_held","woke","unsure","long_gap"],["unsure","looked","unsure","no_record"],["unsure","looked","standby","claims_crossed"],["unsure","looked","standby","left_by_a_standby"],["unsure","looked","torch_lost","no_longer_ours"],["unsure","looked","torch_held",null],["unsure","waited","unsure","could_expire"],["torch_held","program_ended","stopping","succeeded"],["unsure","program_ended","stopping","succeeded"],["torch_held","program_ended","unsure","was_cut_off"],["unsure","program_ended","unsure","was_cut_off"],["torch_held","program_ended","exit1",null],["unsure","program_ended","exit1",null],["torch_lost","wound_down","exit2",null],["stopping","wound_down","exit0",null],["locked","stop_asked","stopping",null],["standby","stop_asked","stopping",null],["claiming","stop_asked","stopping",null],["torch_held","stop_asked","stopping",null],["unsure","stop_asked","stopping",null],["locked","tray_inspected","stopping","tray_died"],["standby","tray_inspected","stopping","tray_died"],["claiming","tray_inspected","stopping","tray_died"],["torch_held","tray_inspected","stopping","tray_died"],["unsure","tray_inspected","stopping","tray_died"],["locked","failed","exit1",null],["standby","failed","exit1",null],["claiming","failed","exit1",null],["torch_held","failed","exit1",null],["unsure","failed","exit1",null],["locked","inspected","crashed","run_is_dead"],["standby","inspected","crashed","run_is_dead"],["claiming","inspected","crashed","run_is_dead"],["torch_held","inspected","crashed","run_is_dead"],["unsure","inspected","crashed","run_is_dead"],["torch_lost","inspected","crashed","run_is_dead"],["stopping","inspected","crashed","run_is_dead"]],"initial":"starting","keeps":["step","process","lock_file","store"],"machine":"daemon"}');
INSERT INTO "machine_tables" VALUES('f0819fa34d15','{"edges":[["new","arrived","received",null],["received","arrived","received",null],["left","arrived","received",null],["received","looked_up","left","taken_elsewhere"],["received","looked_up","accepted","taken_here"],["received","looked_up","accepted","only_copy"],["received","looked_up","left",null],["accepted","read","answered","not_text"],["accepted","read","answered","too_long"],["accepted","read","answered","is_command"],["accepted","read","answered","for_nobody"],["accepted","read","answered","only_a_name"],["accepted","read","posted","for_the_absent"],["accepted","read","posted","for_partners_and_old"],["accepted","read","posted","for_partners"],["accepted","read","posted","too_old"],["accepted","read","posted","no_responder"],["accepted","read","queued",null],["queued","turn_came","posted","too_old"],["queued","turn_came","running",null],["queued","inspected","reported","torch_was_away"],["queued","inspected","posted","no_responder"],["queued","inspected","queued","left_by_earlier_shift"],["running","responded","queued","conversation_lost"],["running","responded","answered",null],["running","cut_off","reported",null],["running","inspected","reported","left_by_earlier_shift"],["queued","named_in_notice","reported",null],["running","named_in_notice","reported",null],["new","handed_in","pending",null],["pending","turn_came","sending","may_have_arrived"],["waiting","turn_came","sending","may_have_arrived"],["pending","turn_came","sending",null],["waiting","turn_came","sending",null],["sending","part_sent","pending","parts_remain"],["sending","part_sent","sent",null],["sending","send_failed","dead","refused_for_good"],["sending","send_failed","waiting","asked_to_wait"],["sending","send_failed","dead","out_of_tries"],["sending","send_failed","waiting",null],["sending","inspected","pending","left_by_earlier_shift"],["waiting","retry_asked","pending",null],["dead","retry_asked","pending",null],["pending","drop_asked","dropped",null],["waiting","drop_asked","dropped",null],["dead","drop_asked","dropped",null]],"initial":"new","keeps":["shift","consumed","done","failures","unknown","due","cause"],"machine":"delivery"}');
INSERT INTO "machine_tables" VALUES('5971ccead28d','{"edges":[["untried","polled","listening",null],["failing","polled","listening",null],["refused","polled","listening",null],["untried","poll_failed","refused","refused_anew"],["listening","poll_failed","refused","refused_anew"],["failing","poll_failed","refused","refused_anew"],["refused","poll_failed","refused","refused_anew"],["untried","poll_failed","failing","new_cause"],["listening","poll_failed","failing","new_cause"],["failing","poll_failed","failing","new_cause"],["refused","poll_failed","failing","new_cause"]],"initial":"untried","keeps":["cause"],"machine":"connector"}');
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
INSERT INTO "messages" VALUES(1,'inbox','claude','gemini',NULL,'need PLAN.md','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-26T08:28:45.663227',NULL,NULL,0);
INSERT INTO "messages" VALUES(2,'inbox','telegram:111','codex',NULL,'from the phone','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-26T08:28:47.027657',NULL,NULL,0);
INSERT INTO "messages" VALUES(3,'inbox','claude','telegram:111',NULL,'still to send','text',0,'unread',NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-26T08:28:48.073207',NULL,NULL,0);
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
INSERT INTO "partner_presence" VALUES(1,'claude','online','2026-12-26T08:28:44.502362',NULL,'2026-12-26T08:28:48.068013','the parser','/srv/project','session_a834d942f468','2026-12-26T08:28:44.502362','2026-12-26T08:28:48.068013');
INSERT INTO "partner_presence" VALUES(2,'gemini','online','2026-12-26T08:28:44.922222',NULL,'2026-12-26T08:28:48.189924',NULL,'/srv/project','session_efd1a6db69ff','2026-12-26T08:28:44.922222','2026-12-26T08:28:48.189924');
INSERT INTO "partner_presence" VALUES(3,'codex','offline','2026-12-26T08:28:45.805866','2026-12-26T08:28:46.121926','2026-12-26T08:28:45.988174',NULL,'/srv/project','session_82f969824eb1','2026-12-26T08:28:45.805866','2026-12-26T08:28:46.121926');
CREATE TABLE "presence_folders" (
   "partner" TEXT,
   "folder" TEXT,
   "task" TEXT,
   "started" REAL,
   "beat" REAL,
   PRIMARY KEY ("partner", "folder")
);
INSERT INTO "presence_folders" VALUES('claude','/srv/project','the parser',1.79827372461253881452e+09,1.79827372806853985785e+09);
INSERT INTO "presence_folders" VALUES('gemini','/srv/project','active',1.79827372504215312002e+09,1.79827372819061684612e+09);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE TRIGGER machine_events_no_update BEFORE update ON machine_events 
            BEGIN SELECT RAISE(ABORT, 'machine_events is append-only'); END;
CREATE TRIGGER machine_events_no_delete BEFORE delete ON machine_events WHEN old.id > (SELECT ifnull(max(through), 0) FROM machine_prunings)
            BEGIN SELECT RAISE(ABORT, 'machine_events is append-only'); END;
CREATE INDEX "idx_machine_states_machine_state"
    ON "machine_states" ("machine", "state");
CREATE INDEX bach_coord_online ON partner_presence (partner_name COLLATE NOCASE) WHERE status = 'online';
CREATE INDEX bach_coord_unread ON messages (recipient COLLATE NOCASE) WHERE status = 'unread';
CREATE INDEX "idx_delivery_mail_delivery"
    ON "delivery_mail" ("delivery");
CREATE INDEX "idx_agent_sights_at"
    ON "agent_sights" ("at");
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('machine_events',38);
INSERT INTO "sqlite_sequence" VALUES('messages',3);
INSERT INTO "sqlite_sequence" VALUES('deliveries',3);
COMMIT;
