"""The other PCs, as the daemon has last heard of them. It drives the peer machine, and any process can read this."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from runtime.eventlog.engine import Engine
from runtime.partners.addresses import is_same_pc, is_short_for, pc_word
from runtime.partners.names import fold
from runtime.partners.peer_status import PeerStatus
from runtime.partners.roster import Colleague, Roster
from runtime.partners.routes import is_users_name
from runtime.system.text import duration
from statemachines import peer as machine
from statemachines.core import Facts
from statemachines.peer import PEER, Effect, State, Trigger

STEADY_SECONDS = 10
"""If two statuses in a row seem equally late within this, they were not late: the clocks differ."""

_status_from = lru_cache(maxsize=32)(PeerStatus.from_json)


@dataclass(frozen=True)
class Peer:
    """Another PC."""

    status: PeerStatus
    age: float
    """Seconds since it wrote that status."""
    limit: float
    """The age from which it counts as silent."""

    @property
    def id(self) -> str:
        return self.status.id

    @property
    def pc(self) -> str:
        """As an address has it."""
        return pc_word(self.status.pc)

    @property
    def facts(self) -> Facts:
        return {"is_stopped": self.status.is_stopped, "age": self.age, "limit": self.limit}

    @property
    def is_running(self) -> bool:
        return machine.is_running(**self.facts)

    @property
    def is_recent(self) -> bool:
        """Its agents are likely still there, even if its daemon is just being restarted."""
        return self.age <= self.limit

    @property
    def agents(self) -> list[Colleague]:
        """With their ages as of now."""
        return [
            replace(
                each,
                silence=None if each.silence is None else round(each.silence + self.age, 3),
                activity_age=None if each.activity_age is None else round(each.activity_age + self.age, 3),
            )
            for each in self.status.agents
        ]

    def agent(self, name: str) -> Colleague | None:
        return next((each for each in self.agents if each.name == name), None)

    def has_connector(self, name: str) -> bool:
        return any(chat.connector == name for chat in self.status.chats)

    def absence_words(self) -> str:
        """For one that is not running."""
        if self.status.is_stopped:
            return f"The daemon on {self.pc} stopped {duration(self.age)} ago."
        return f"Nothing has been heard from {self.pc} for {duration(self.age)}."


class Peers:
    """Finds peers, and keeps the newest status of each in the table `peers`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._database = engine.database
        self._pc = engine.settings.pc_name

    def known(self) -> list[Peer]:
        """All that are not forgotten, the most recently heard first. Several may have one name, or this PC's."""
        query = (
            "SELECT status, heard FROM peers CROSS JOIN machine_states ON machine = ? AND instance = id "
            "WHERE state != ? ORDER BY heard DESC"
        )
        return [self._peer(*row) for row in self._database.rows(query, (PEER.name, State.UNKNOWN))]

    def all(self) -> list[Peer]:
        """The other PCs by name. Of several installations under one name, it is the one that was heard last."""
        latest = {fold(each.pc): each for each in reversed(self.known()) if not is_same_pc(each.pc, self._pc)}
        return [each for _, each in sorted(latest.items())]

    def get(self, peer_id: str) -> Peer | None:
        """Even a forgotten one."""
        rows = self._database.rows("SELECT status, heard FROM peers WHERE id = ?", (peer_id,))
        return self._peer(*rows[0]) if rows else None

    def gone(self) -> list[Peer]:
        """Those that were forgotten or replaced, and that every other PC has had the time to miss."""
        known = {each.id for each in self.known()}
        everyone = [self._peer(*row) for row in self._database.rows("SELECT status, heard FROM peers")]
        return [each for each in everyone if each.id not in known and not each.is_recent]

    def called(self, word: str) -> Peer | None:
        everyone = self.all()
        found = [each for each in everyone if is_same_pc(word, each.pc)]
        found = found or [each for each in everyone if is_short_for(word, each.pc)]
        return found[0] if len(found) == 1 else None

    def is_this_pc(self, word: str) -> bool:
        return is_same_pc(word, self._pc) or (is_short_for(word, self._pc) and self.called(word) is None)

    def with_agent(self, name: str) -> list[Peer]:
        """Those whose last news, however old, has a partner of this name."""
        return [each for each in self.all() if each.agent(name)]

    def meant_by(self, name: str) -> list[Peer]:
        """The PCs that a name without `@PC` can mean. Empty for this one; several if the name is unclear.

        It is where that partner was online lately. For a name that is strange here, old news will do.
        """
        roster, found = Roster(self._engine), self.with_agent(name)
        if not found or roster.find_online(name):
            return []
        recent = [each for each in found if each.is_recent]
        if recent or roster.knows(name):
            found = recent
        if len(found) > 1 and is_users_name(name):  # every PC has that mailbox
            return []
        return found

    def own_suffix(self) -> str:
        """`@PC`, for a name or a command in a chat, where it could be any PC's. Empty for a lone PC."""
        return f"@{pc_word(self._pc)}" if self.all() else ""

    def with_any_agent(self) -> list[Peer]:
        return [each for each in self.all() if each.is_recent and each.status.agents]

    def holder(self) -> Peer | None:
        """The one that says it holds the torch. One that was killed says so too, with a lower epoch."""
        holders = [each for each in self.known() if each.is_running and each.status.epoch is not None]
        return max(holders, key=lambda each: each.status.epoch or 0, default=None)

    def hear(self, status: PeerStatus) -> bool:
        """Keeps a status unless a newer one is known, and says whether it has."""
        now = self._engine.clock.now()
        lag, skew = now - status.written, 0.0
        with self._engine.transaction(PEER):
            if rows := self._database.rows("SELECT status, lag, skew FROM peers WHERE id = ?", (status.id,)):
                last_status, last_lag, skew = rows[0]
                if status.serial <= _status_from(last_status).serial:
                    return False
                if abs(lag - last_lag) <= STEADY_SECONDS:
                    skew = min(lag, last_lag)
            text, heard = status.as_json(), min(now, status.written + skew)
            row = (status.id, text, heard, lag, skew)
            self._database.change("INSERT OR REPLACE INTO peers VALUES (?, ?, ?, ?, ?)", row)
            self.look_at(self._peer(text, heard))
            return True

    def look_at(self, peer: Peer) -> None:
        """It takes the write lock only when an edge would be taken."""
        facts = {"peer_pc": peer.pc, **peer.facts}
        if PEER.decide(self._engine.instance(PEER, peer.id).state, Trigger.LOOKED, facts):
            self._engine.fire(PEER, peer.id, Trigger.LOOKED, facts)

    def retire_replaced(self, pass_parcels_on: Callable[[Peer, Peer], None]) -> None:
        """Reports each installation whose name a later one has, as after its database was deleted."""
        latest: dict[str, Peer] = {}
        for peer in self.known():
            heir = latest.setdefault(fold(peer.pc), peer)
            if heir is not peer or is_same_pc(peer.pc, self._pc):
                self._report_shared_name(peer, heir, pass_parcels_on)

    def _report_shared_name(self, peer: Peer, heir: Peer, pass_parcels_on: Callable[[Peer, Peer], None]) -> None:
        """It takes the write lock only when an edge would be taken."""
        facts = {
            "peer_pc": peer.pc,
            "has_this_pcs_name": is_same_pc(peer.pc, self._pc),
            "later_one_runs": heir is not peer and heir.is_running,
        }
        state = self._engine.instance(PEER, peer.id).state
        if not PEER.is_late(state, Trigger.NAME_SHARED) and PEER.decide(state, Trigger.NAME_SHARED, facts):
            with self._engine.transaction(PEER):
                step = self._engine.fire(PEER, peer.id, Trigger.NAME_SHARED, facts)
                if step and Effect.PASS_PARCELS_ON in step.effects:
                    pass_parcels_on(peer, heir)

    def forget(self, peer: Peer, drop_parcels: Callable[[Peer], None]) -> None:
        with self._engine.transaction(PEER):
            step = self._engine.fire(PEER, peer.id, Trigger.FORGET_ASKED, {"peer_pc": peer.pc})
            if step and Effect.DROP_PARCELS in step.effects:
                drop_parcels(peer)

    def _peer(self, status: str, heard: float) -> Peer:
        age = round(max(0.0, self._engine.clock.now() - heard), 3)
        return Peer(_status_from(status), age, self._engine.settings.torch_expiry_seconds)
