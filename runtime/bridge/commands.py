"""The commands that the daemon itself answers in a chat."""

from runtime.bridge import wording
from runtime.bridge.config import BridgeConfig
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.memory import Memory
from runtime.bridge.status import connector_status, responder_trouble, status_lines
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries, Delivery
from runtime.service.runs import torch_here_since
from runtime.system.text import duration, first_of, one_line

LINES_LIMIT = 100
_HELP = """@name text: write to a partner
@all text: write to all who are online
/who: the partners who are online
/locks: the locked files
/status: the daemon and its connectors
/new: begin a new conversation with the responder"""


def conversation_key(message: Delivery, plan: BridgeConfig) -> str:
    """A client keeps its conversations by folder."""
    responder = plan.responder
    return f"conversation {message.address} {responder and responder.agent} {responder and responder.cwd!a}"


class Commands:
    def __init__(self, engine: Engine, agents: LocalAgents, plan: BridgeConfig, memory: Memory) -> None:
        self._engine = engine
        self._agents = agents
        self._plan = plan
        self._memory = memory
        self._pc = engine.settings.pc_name

    def obey(self, message: Delivery) -> str:
        match wording.read(message.text).command:
            case "status":
                return self._status()
            case "who":
                return self._who()
            case "locks":
                return self._locks()
            case "new":
                self._memory.keep(conversation_key(message, self._plan), f"ended by {message.id}")
                return "Your next message begins a new conversation."
        other = "the responder" if self._plan.responder else "the mailbox of user"
        return f"This is bach on {self._pc}.\n{_HELP}\nOther text goes to {other}."

    def _status(self) -> str:
        engine = self._engine
        lines = [f"{self._pc} holds the torch."]
        for options in self._plan.connectors:
            lines += status_lines(connector_status(engine, options, torch_here_since(engine)))
        if trouble := responder_trouble(engine):
            lines.append(trouble)
        elif self._plan.responder:
            waiting = len(Deliveries(engine).in_state("queued", "running"))
            lines.append(f"The responder {f'has {waiting} to answer' if waiting else 'is idle'}.")
        return "\n".join(lines)

    def _who(self) -> str:
        lines = [partner.name + (f": {partner.task}" if partner.task else "") for partner in self._agents.online()]
        return _listed(f"Online on {self._pc}:", lines) if lines else f"Nobody is online on {self._pc}."

    def _locks(self) -> str:
        lines = []
        for lock in self._agents.locks():
            since = "waiting" if lock.is_waiting else f"{duration(lock.age)} ago"
            lines.append(f"{lock.path}: {lock.partner}, {since}")
        return _listed(f"Locks on {self._pc}:", lines) if lines else f"Nothing is locked on {self._pc}."


def _listed(title: str, lines: list[str]) -> str:
    return "\n".join([title, *(one_line(line)[:300] for line in first_of(lines, LINES_LIMIT))])
