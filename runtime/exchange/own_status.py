"""Puts together this PC's status, and says when it is to be written anew."""

from dataclasses import replace

from runtime.bridge.choices import Choices
from runtime.bridge.config import BridgeConfig
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.memory import BridgeMemory
from runtime.bridge.other_pcs import open_codes
from runtime.bridge.sent_parts import SentParts
from runtime.eventlog.engine import Engine
from runtime.exchange.torch_role import TorchRole
from runtime.partners.peer_status import PeerStatus
from runtime.system.clock import Mark
from statemachines.core import digest

AGENTS_LIMIT = 200
TOUCHED_LIMIT = 20


def installation_id(engine: Engine) -> str:
    """Of the database and the PC's name. It outlasts another temp folder, and differs for a home that is copied."""
    return digest(f"{BridgeMemory(engine.database).inbox_id()} {engine.settings.pc_name.lower()}")[:16]


class OwnStatus:
    """A status is written when the other PCs need to know what has changed, and otherwise with each heartbeat."""

    def __init__(self, engine: Engine, agents: LocalAgents, config: BridgeConfig, own_id: str) -> None:
        self.last: PeerStatus | None = None
        self._engine = engine
        self._agents = agents
        self._config = config
        self._id = own_id
        self._memory = BridgeMemory(engine.database)
        self._written_at: Mark | None = None

    @property
    def is_beat_due(self) -> bool:
        beat = self._engine.settings.heartbeat_seconds
        return self._written_at is None or self._engine.clock.since(self._written_at) >= beat

    def due(self, torch_role: TorchRole, received: list[str], oldest: dict[str, str]) -> PeerStatus | None:
        """The status that is to be written now, if any."""
        database = self._engine.database
        agents = self._agents.online()[:AGENTS_LIMIT]
        status = PeerStatus(
            self._id,
            self._engine.settings.pc_name,
            self._engine.run,
            **torch_role._asdict(),
            chats=self._config.chats,
            agents=tuple(replace(each, touched=each.touched[:TOUCHED_LIMIT]) for each in agents),
            choices=Choices(database).text,
            marks=self._memory.recall_marks(),
            chat_messages=tuple(SentParts(database).latest_about_agents()),
            codes=tuple(open_codes(self._engine)),
            received=tuple(received),
            oldest=oldest,
        )
        if self.last and not self.is_beat_due and not _has_news(status, self.last):
            return None
        now = self._engine.clock.now()
        with database:  # the time is for a database from a backup, and the count for a clock that is set back
            serial = max(int(now * 1000), int(self._memory.recall("status serial") or 0) + 1)
            self._memory.keep("status serial", str(serial))
        return replace(status, serial=serial, written=now)

    def note_written(self, status: PeerStatus) -> None:
        self.last, self._written_at = status, self._engine.clock.mark()


def _has_news(status: PeerStatus, last: PeerStatus) -> bool:
    return not set(status.received) <= set(last.received) or _lasting_part(status) != _lasting_part(last)


def _lasting_part(status: PeerStatus) -> PeerStatus:
    """Without what changes by itself, or can wait for the next heartbeat."""
    agents = tuple(replace(each, silence=None, activity_age=None) for each in status.agents)
    return replace(status, serial=0, written=0, agents=agents, received=(), oldest={})
