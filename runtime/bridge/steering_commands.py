"""The commands that act on an agent at work: `/yes`, `/no` and `/stop`."""

from collections.abc import Callable

from runtime.bridge.config import BridgeConfig
from runtime.bridge.local_agents import LocalAgents, Recipient
from runtime.bridge.meaning import Meaning
from runtime.bridge.text_parts import preview
from runtime.eventlog.engine import Engine, Instance
from runtime.partners.deliveries import Deliveries, Delivery, EffectHandlers
from runtime.partners.extras import Extras
from runtime.partners.halts import Halts
from runtime.partners.names import is_responders_name
from runtime.partners.peers import Peers
from runtime.partners.permissions import ID_LENGTH, Permissions, outcome_words
from runtime.system.text import first_of
from statemachines import conversation, permission
from statemachines.delivery import INCOMPLETE, Effect, State, Trigger

CALLED_OFF_NAMED = 10


class SteeringCommands:
    """Reports each command to the machine that decides on it, and tells the chat what has come of that."""

    def __init__(
        self, engine: Engine, agents: LocalAgents, config: BridgeConfig, meaning_of: Callable[[Delivery], Meaning]
    ) -> None:
        self.runs_to_end: set[int] = set()
        """The ids of messages. The responder's thread looks here while it runs one."""
        self._deliveries = Deliveries(engine)
        self._permissions = Permissions(engine)
        self._halts = Halts(engine)
        self._peers = Peers(engine)
        self._agents = agents
        self._config = config
        self._meaning_of = meaning_of
        self._pc = engine.settings.pc_name

    def answer_request(self, message: Delivery, given_id: str, allows: bool) -> None:
        if len(given_id) != ID_LENGTH:
            self._deliveries.answer(message, "Give the request's id, as in /yes k3f9a. Nothing was answered.")
            return
        has_author = self._config.has_author(message)
        request, counts = self._permissions.answer(given_id.lower(), allows, message.connector, has_author, message.id)
        kept = request.context
        if counts:
            words = f"{kept['partner']} is told that it {'may' if allows else 'may not'}."
        else:
            words = f"That has changed nothing. {self._why_not(request)}"
        self._deliveries.answer(
            message, words, Extras(agent=kept.get("partner"), conversation=kept.get("conversation"))
        )

    def halt(self, message: Delivery, meaning: Meaning) -> None:
        """Halts the agent that the command's body names. That may also be a conversation's id, or `all`."""
        if meaning.body != "all":
            agent = self._agents.recipient(meaning.body, conversation_id=meaning.body)
            self._deliveries.answer(message, self._halt_one(message, agent), agent.reply_extras())
            return
        names = [each.name for each in self._agents.online() if each.activity and not is_responders_name(each.name)]
        lines = [self._halt_one(message, self._agents.recipient(each)) for each in names]
        if message.extras.is_relayed_here:
            lines = lines or [f"No agent with hooks is online on {self._pc}."]
        else:
            lines += self._end_runs(message)
        for peer in meaning.elsewhere.pcs:
            if not peer.is_running:
                lines.append(f"{peer.absence_words()} Its agents are stopped only if it is back within an hour.")
        self._deliveries.answer(
            message, "\n".join(lines) or "No agent is online at the desk.", Extras(is_about_several=True)
        )

    def stop_responder(self, message: Delivery) -> None:
        """The run answers for itself, once it has ended."""
        if lines := self._end_runs(message):
            self._deliveries.answer(message, "\n".join(lines))

    def _halt_one(self, message: Delivery, agent: Recipient) -> str:
        if agent.colleague is None:
            return f"Nobody online on {self._pc} is called {preview(agent.name)}, so nothing is stopped. See /who"
        name = agent.name + self._peers.own_suffix()
        if agent.conversation is None:
            return f"{name} has no hooks, so nothing can stop it. You can write to it."
        self._halts.ask(agent.conversation, message.id)
        if agent.colleague.activity == conversation.State.IDLE:
            return f"{name} is idle, and calls no tool until you write to it or prompt it."
        return f"{name} stops at its next tool call. A command that is running runs to its end."

    def _end_runs(self, message: Delivery) -> list[str]:
        """Also calls off what this chat has sent for the responder before. Returns what the run will not tell."""
        handlers: EffectHandlers = {Effect.END_RUN: lambda run: self.runs_to_end.add(run.id)}
        running = self._deliveries.in_state(State.RUNNING)
        waiting = [
            each
            for each in self._deliveries.in_state(State.QUEUED, *INCOMPLETE)
            if each.address == message.address and self._meaning_of(each).is_for_responder
        ]
        for each in running + waiting:
            self._deliveries.fire(each, Trigger.STOP_ASKED, {"by": message.id}, handlers)
        lines = []
        if not running:
            lines.append("The responder runs nothing. /stop NAME halts an agent.")
        elif running[0].address != message.address:
            lines.append("The responder is stopped. It was answering another chat, which is told what it had changed.")
        if waiting:
            lines += ["Called off:", *first_of([preview(each.text) for each in waiting], CALLED_OFF_NAMED)]
        return lines

    def _why_not(self, request: Instance) -> str:
        if outcome := outcome_words(request):
            return outcome
        if request.state == permission.State.ANSWERED:
            return "The request has an answer already."
        if request.state == permission.State.OFFERED:
            return "The request was not shown whole here, so only the desk can allow it."
        return f"{self._pc} has sent no such request. One from a PC that it has no news of waits at that desk."
