"""A stand-in for the torch of newer versions of BACH, by the rules that they follow."""

from datetime import datetime

from tests.world import ago, sql

COLUMNS = (
    "system_id, pc_name, user_id, acquired_at, heartbeat_at, updated_at, handover_state, handover_payload, "
    "handover_target_system_id, handover_target_pc_name, handover_requested_at, handover_accepted_at"
)


class NewerBach:
    """BACH on one PC. Making it makes its table."""

    def __init__(self, database, pc="BACH-PC", columns=COLUMNS):
        self.database, self.pc, self.system = database, pc, f"id-of-{pc}"
        keys = "id INTEGER PRIMARY KEY, session_type TEXT NOT NULL UNIQUE, is_active INTEGER DEFAULT 0"
        sql(database, f"CREATE TABLE IF NOT EXISTS fackel_state ({keys}, {columns})")

    def holder(self):
        """The PC that BACH takes for the holder. A time with a zone fails here, as it does there."""
        query = "SELECT pc_name, heartbeat_at FROM fackel_state WHERE session_type = 'bridge' AND is_active = 1"
        for pc, beat in sql(self.database, query):
            if (datetime.now() - datetime.fromisoformat(beat)).total_seconds() <= 300:
                return pc
        return None

    def ask(self):
        """Asks for the torch as its bridge does at the start, and says whether it got it."""
        is_own = sql(self.database, "SELECT 1 FROM fackel_state WHERE system_id = ?", self.system)
        inherits = sql(self.database, "SELECT 1 FROM bridge_session_lock WHERE is_active AND pc_name = ?", self.pc)
        if self.holder() and not is_own and not inherits:
            return False
        self.take()
        return True

    def take(self, seconds_ago=0):
        columns = "session_type, is_active, system_id, pc_name, acquired_at, heartbeat_at"
        statement = f"REPLACE INTO fackel_state ({columns}) VALUES ('bridge', 1, ?1, ?2, ?3, ?3)"
        sql(self.database, statement, self.system, self.pc, ago(seconds_ago))

    def release(self):
        sql(self.database, "UPDATE fackel_state SET is_active = 0 WHERE system_id = ?", self.system)

    def rows(self):
        return sql(self.database, "SELECT * FROM fackel_state")
