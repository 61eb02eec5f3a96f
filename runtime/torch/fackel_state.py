"""The table `fackel_state`, in which newer versions of BACH keep the torch ("Fackel").

BACH makes the table on first use; bach never does. BACH knows a holder by `system_id`, one for each PC, and
leaves the row alone while another's is active and fresh. Ours names the run, so it is foreign to BACH on any PC.
"""

import sqlite3

from runtime.system.clock import parse_time
from runtime.torch.store import Claimant, Record

EXPIRY_SECONDS = 300
"""BACH's limit for a holder's silence."""

_OUR_ID = "bach-coord:"
_BRIDGE = "WHERE session_type = 'bridge'"
_NO_HANDOVER = {
    "handover_state": "idle",
    "handover_target_system_id": None,
    "handover_target_pc_name": None,
    "handover_requested_at": None,
    "handover_accepted_at": None,
    "handover_payload": None,
}


class FackelState:
    """The bridge's row of that table, within one transaction. Without the table, it is empty and takes no writes."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._columns = {name for (name,) in connection.execute("SELECT name FROM pragma_table_info('fackel_state')")}
        self.exists = bool(self._columns)

    def claim_of_bach(self, epoch: int, now: float) -> Record | None:
        """The last claim, if BACH made it. One without a readable heartbeat is over, as it is for BACH."""
        if not self.exists:
            return None
        query = f"SELECT system_id, pc_name, heartbeat_at, is_active FROM fackel_state {_BRIDGE}"
        system, pc, beat, active = self._connection.execute(query).fetchone() or (None, None, None, False)
        if not (system or pc) or str(system).startswith(_OUR_ID):
            return None
        moment = parse_time(beat)
        age = 0.0 if moment is None else max(0.0, now - moment)
        is_active = bool(active) and moment is not None
        return Record(str(pc or system), None, epoch, is_active, str(beat), age, notices_loss=False)

    def lacks(self, run: str) -> bool:
        """Whether the table is there and does not show this run as the holder."""
        query = f"SELECT 1 FROM fackel_state {_BRIDGE} AND system_id = ? AND is_active = 1"
        return self.exists and not self._connection.execute(query, (_OUR_ID + run,)).fetchall()

    def hold(self, claimant: Claimant, now: str) -> None:
        """Shows the claimant as the holder, with a fresh heartbeat."""
        if not self.exists:
            return
        if not self._connection.execute(f"SELECT 1 FROM fackel_state {_BRIDGE}").fetchall():
            self._connection.execute("INSERT INTO fackel_state (session_type) VALUES ('bridge')")
        if self.lacks(claimant.run):
            holder = {"system_id": _OUR_ID + claimant.run, "pc_name": claimant.pc, "user_id": "user"}
            self._update(**holder, **_NO_HANDOVER, acquired_at=now, is_active=1)
        self._update(heartbeat_at=now, updated_at=now)

    def release(self, claimant: Claimant, now: str) -> None:
        if self.exists and not self.lacks(claimant.run):
            self._update(is_active=0, updated_at=now)

    def _update(self, **values: object) -> None:
        """Sets those columns that the table has: BACH has added some over time."""
        assignments = ", ".join(f"{column} = :{column}" for column in values if column in self._columns)
        self._connection.execute(f"UPDATE fackel_state SET {assignments} {_BRIDGE}", values)
