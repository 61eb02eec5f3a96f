"""The commands that the daemon answers from its database, in the transaction that reads them."""

from collections.abc import Callable

from runtime.bridge.choices import Choices
from runtime.bridge.config import BridgeConfig
from runtime.bridge.coverage import unread_chat_warnings
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.meaning import Meaning
from runtime.bridge.responder.conversations import Conversations
from runtime.bridge.status import connector_status, responder_trouble, status_lines
from runtime.bridge.steering_commands import SteeringCommands
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries, Delivery
from runtime.partners.descriptions import by_project, full_line
from runtime.partners.peer_descriptions import addressed_agents, peer_heading, peer_line
from runtime.partners.peers import Peers
from runtime.partners.roster import Colleague
from runtime.service.runs import torch_here_since
from runtime.system.text import duration, first_of, one_line
from statemachines.delivery import Command, State

LINES_LIMIT = 100
_HELP = """@name text: write to an agent. A reply to its message does the same
@name@PC text: choose its PC. NAME@PC also works in the commands below
@all text: write to all who are online
/who: the agents, and what they are doing
/stop: end the responder's run. /stop NAME: halt an agent. /stop all: both, for all
/changes [NAME], /diff NAME: what has been changed
/undo NAME [turn]: take that back, after a preview
/yes ID, /no ID: answer a permission request
/away, /back: say that you have left the desk, or are back
/new: begin a new conversation with the responder
/project [NAME]: the responder's projects
/locks: the locked files
/status: the daemon and its connectors"""


class Commands:
    """Carries out every command but those on a project's changes, and puts its answer into the outbox."""

    def __init__(
        self, engine: Engine, agents: LocalAgents, config: BridgeConfig, meaning_of: Callable[[Delivery], Meaning]
    ) -> None:
        self.steering = SteeringCommands(engine, agents, config, meaning_of)
        self._engine = engine
        self._deliveries = Deliveries(engine)
        self._choices = Choices(engine.database)
        self._agents = agents
        self._config = config
        self._pc = engine.settings.pc_name

    def obey(self, message: Delivery, meaning: Meaning) -> None:
        match meaning.command:
            case Command.YES | Command.NO:
                self.steering.answer_request(message, meaning.body, allows=meaning.command is Command.YES)
            case Command.HALT:
                self.steering.halt(message, meaning)
            case Command.STOP:
                self.steering.stop_responder(message)
            case _:
                self._deliveries.answer(message, self._answer(message, meaning))

    def _answer(self, message: Delivery, meaning: Meaning) -> str:
        match meaning.command:
            case Command.STATUS:
                return self._status()
            case Command.WHO:
                return self._who(with_tasks=self._config.has_author(message))
            case Command.LOCKS:
                return self._locks()
            case Command.AWAY | Command.BACK:
                return self._set_away(meaning.command is Command.AWAY)
            case Command.NEW | Command.PROJECT | Command.PROJECTS:
                return self._for_the_responder(message, meaning)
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
            waiting = len(self._deliveries.in_state(State.QUEUED, State.RUNNING))
            lines.append(f"The responder has {waiting} to answer." if waiting else "The responder is idle.")
        lines += [peer_line(peer) for peer in Peers(engine).all()]
        lines += unread_chat_warnings(engine, self._config.connector_names, is_holder=True)
        if self._choices.is_away:
            lines.append("You are away until /back.")
        return "\n".join(lines)

    def _who(self, with_tasks: bool) -> str:
        """A task may be the user's prompt, which is not for a chat that anyone may write to."""
        lines = _agent_lines(self._agents.online(), with_tasks)
        paragraphs = [_listed(f"Online on {self._pc}:", lines) if lines else f"Nobody is online on {self._pc}."]
        for peer in Peers(self._engine).all():
            paragraphs.append(_listed(peer_heading(peer), _agent_lines(addressed_agents(peer), with_tasks)))
        return "\n\n".join(paragraphs)

    def _locks(self) -> str:
        lines = []
        for lock in self._agents.locks():
            since = "waiting" if lock.is_waiting else f"{duration(lock.age)} ago"
            lines.append(f"{lock.path}: {lock.partner}, {since}")
        return _listed(f"Locks on {self._pc}:", lines) if lines else f"Nothing is locked on {self._pc}."

    def _set_away(self, is_away: bool) -> str:
        self._choices.set_away(is_away)
        steering = self._config.steering
        if not (steering.news or steering.approvals or Peers(self._engine).all()):
            return f"Noted, but news and approvals are off on {self._pc}. There, run: bach connector add NAME --news"
        if is_away:
            return "You are away until /back. What your agents need comes here at once."
        return (
            f"You are back. Your agents' news comes here only after {duration(steering.away_seconds)} without a prompt."
        )

    def _for_the_responder(self, message: Delivery, meaning: Meaning) -> str:
        if (responder := self._config.responder) is None:
            return f"There is no responder on {self._pc}."
        conversations = Conversations(self._engine.database, responder)
        if meaning.command is Command.NEW:
            conversations.forget(message)
            unread = " The text after /new was not passed on." if meaning.body else ""
            return f"Your next message begins a new conversation.{unread}"
        if folder := responder.folders.get(meaning.body.lower()):
            conversations.choose(message, meaning.body.lower())
            return f"The responder now works in {folder}, in that project's own conversation."
        current = conversations.folder(message)
        lines = [
            f"/project {name}: {folder}" + (" (now)" if folder == current else "")
            for name, folder in responder.folders.items()
        ]
        title = f"The responder's projects on {self._pc}:"
        return _listed(f"There is no such project. {title}" if meaning.body else title, lines)


def _agent_lines(agents: list[Colleague], with_tasks: bool) -> list[str]:
    lines = []
    for project, colleagues in by_project(agents).items():
        lines.append(f"In {project}:" if project else "Elsewhere:")
        lines += [full_line(colleague, with_task=with_tasks) for colleague in colleagues]
    return lines


def _listed(title: str, lines: list[str]) -> str:
    shown = [one_line(line)[:300] for line in first_of(lines, LINES_LIMIT)]
    return "\n".join([title, *shown])
