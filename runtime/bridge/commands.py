"""The commands that the daemon itself answers in a chat."""

from runtime.bridge.config import BridgeConfig
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.parsing import parse
from runtime.bridge.responder.conversations import Conversations
from runtime.bridge.status import connector_status, responder_trouble, status_lines
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries, Delivery
from runtime.partners.descriptions import by_project, full_line
from runtime.service.runs import torch_here_since
from runtime.system.text import duration, first_of, one_line
from statemachines.delivery import State

LINES_LIMIT = 100
_HELP = """@name text: write to a partner
@all text: write to all who are online
/who: the agents, and what they are doing
/locks: the locked files
/status: the daemon and its connectors
/new: begin a new conversation with the responder"""


class Commands:
    """Carries out `/status`, `/who`, `/locks`, `/new` and `/help`."""

    def __init__(self, engine: Engine, agents: LocalAgents, config: BridgeConfig) -> None:
        self._engine = engine
        self._agents = agents
        self._config = config
        self._conversations = Conversations(engine.database, config.responder)
        self._pc = engine.settings.pc_name

    def obey(self, message: Delivery) -> str:
        """Returns the answer."""
        match parse(message.text).command:
            case "status":
                return self._status()
            case "who":
                return self._who(message.connector)
            case "locks":
                return self._locks()
            case "new":
                self._conversations.end(message)
                return "Your next message begins a new conversation."
        other = "the responder" if self._config.responder else "the mailbox of user"
        return f"This is bach on {self._pc}.\n{_HELP}\nOther text goes to {other}."

    def _status(self) -> str:
        engine = self._engine
        lines = [f"{self._pc} holds the torch."]
        for options in self._config.connectors:
            lines += status_lines(connector_status(engine, options, torch_here_since(engine)))
        if trouble := responder_trouble(engine):
            lines.append(trouble)
        elif self._config.responder:
            waiting = len(Deliveries(engine).in_state(State.QUEUED, State.RUNNING))
            lines.append(f"The responder has {waiting} to answer." if waiting else "The responder is idle.")
        return "\n".join(lines)

    def _who(self, connector: str) -> str:
        """A task may be the user's prompt, which is not for a chat that anyone may write to."""
        is_private = not any(options.name == connector and options.allow_anyone for options in self._config.connectors)
        lines = []
        for project, colleagues in by_project(self._agents.online()).items():
            lines.append(f"In {project}:" if project else "Elsewhere:")
            lines += [full_line(colleague, with_task=is_private) for colleague in colleagues]
        return _listed(f"Online on {self._pc}:", lines) if lines else f"Nobody is online on {self._pc}."

    def _locks(self) -> str:
        lines = []
        for lock in self._agents.locks():
            since = "waiting" if lock.is_waiting else f"{duration(lock.age)} ago"
            lines.append(f"{lock.path}: {lock.partner}, {since}")
        return _listed(f"Locks on {self._pc}:", lines) if lines else f"Nothing is locked on {self._pc}."


def _listed(title: str, lines: list[str]) -> str:
    shown = [one_line(line)[:300] for line in first_of(lines, LINES_LIMIT)]
    return "\n".join([title, *shown])
