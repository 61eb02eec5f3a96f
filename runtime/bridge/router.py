"""Takes each stored message from a chat to where the delivery machine sends it. None of this needs the torch."""

from collections.abc import Callable, Sequence

from loguru import logger

from runtime.bridge.commands import Commands
from runtime.bridge.config import BridgeConfig
from runtime.bridge.cursors import Cursors
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.memory import BridgeMemory
from runtime.bridge.parsing import parse
from runtime.bridge.replies import NO_TEXT, TEXT_ONLY, TOO_LONG, Replies
from runtime.bridge.tenure import TorchTenure
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import TEXT_LIMIT, Deliveries, Delivery, EffectHandlers
from runtime.partners.mail import Mail
from runtime.partners.routes import Author
from statemachines import conversation
from statemachines.core import Facts
from statemachines.delivery import DELIVERY, Effect, State, Trigger

AGE_LIMIT = 3600
_NOT_WORKING = (conversation.State.IDLE, conversation.State.ASKING)


class Router:
    """Reports whom a message is for, and then posts it to a mailbox, answers it, or leaves it for the responder.

    `on_work` hears that the outbox or the responder's queue may have grown. `complain` hears a sentence for the
    status, and the name of the connector that it is about.
    """

    def __init__(
        self,
        engine: Engine,
        mail: Mail,
        agents: LocalAgents,
        config: BridgeConfig,
        on_work: Callable[[], None],
        complain: Callable[[str, str], None],
    ) -> None:
        self.on_work = on_work
        self.inbox_id = ""
        """This PC's name in the cursors. Known from `take_over` on."""
        self._engine = engine
        self._deliveries = Deliveries(engine)
        self._memory = BridgeMemory(engine.database)
        self._mail = mail
        self._agents = agents
        self._has_responder = config.responder is not None
        self._with_known_senders = {options.name for options in config.connectors if not options.allow_anyone}
        self._complain = complain
        commands = Commands(engine, agents, config)
        replies = Replies(engine.settings.pc_name, engine.clock, agents)
        answer = self._deliveries.answer
        self.handlers: EffectHandlers = {
            Effect.POST_TO_ADDRESSEE: self._post_to_addressee,
            Effect.POST_TO_USER: lambda message: self._post(message, "user", message.text),
            Effect.OBEY_COMMAND: lambda message: answer(message, commands.obey(message)),
            Effect.SAY_TEXT_ONLY: self._say_text_only,
            Effect.SAY_TOO_LONG: lambda message: answer(message, TOO_LONG),
            Effect.SAY_NOBODY: lambda message: answer(message, replies.nobody(message)),
            Effect.SAY_NO_TEXT: lambda message: answer(message, NO_TEXT),
            Effect.SAY_OFFLINE: lambda message: answer(message, replies.offline(message)),
            Effect.SAY_ACTIVITY: lambda message: answer(message, replies.activity(message)),
            Effect.SAY_OLD: lambda message: answer(message, replies.old(message)),
            Effect.SAY_WHO_IS_ONLINE: lambda message: answer(message, replies.who_is_online()),
            Effect.SAY_NOT_STARTED: lambda message: answer(message, replies.not_started(message)),
            Effect.SAY_CUT_OFF: lambda message: answer(message, replies.cut_off(message)),
        }

    def look_up(self, received: Sequence[Delivery], cursors: Cursors) -> bool:
        """Reports which PCs the cursors name for each message. False if one of them has moved since it was read."""
        if not received:
            return True
        outcomes = []
        with self._engine.transaction(DELIVERY):
            for message in received:
                takers = self.taker_facts(message.connector, message.key, cursors)
                facts = {**takers, "consumed": message.facts["consumed"]}
                outcomes.append(self._deliveries.fire(message, Trigger.LOOKED_UP, facts))
        return all(outcomes)

    def route(self, connector: str | None = None) -> None:
        """Handles the accepted messages of one connector, or of all."""
        accepted = [each for each in self._deliveries.in_state(State.ACCEPTED) if connector in (None, each.connector)]
        if not accepted:
            return
        self._agents.sweep()
        routed = []
        with self._engine.transaction(DELIVERY):
            for message in accepted:
                if moved := self._deliveries.fire(message, Trigger.READ, self._reading_facts(message), self.handlers):
                    routed.append(moved.delivery)
        self.on_work()
        for message in routed:
            logger.info("Delivery {} from {}: {}", message.id, message.address, message.state)

    def take_over(self, tenure: TorchTenure) -> None:
        """Picks up what earlier tenures have left. No thread of this tenure may have begun."""
        self.inbox_id = self._memory.inbox_id()
        self.look_up(self._deliveries.in_state(State.RECEIVED), tenure.cursors)
        self.route()
        with self._engine.transaction(DELIVERY):
            for message in self._deliveries.in_state(State.QUEUED, State.RUNNING, State.SENDING):
                facts = {
                    "shift": tenure.id,
                    "left_by": message.facts["shift"],
                    "last_holder": tenure.last_holder,
                    "pc": self._engine.settings.pc_name,
                    "responder": self._has_responder,
                    "unknown": message.state == State.SENDING,
                }
                self._deliveries.fire(message, Trigger.INSPECTED, facts, self.handlers)

    def age_facts(self, message: Delivery) -> Facts:
        return {"age": round(self._engine.clock.now() - message.written, 3), "age_limit": AGE_LIMIT}

    def taker_facts(self, connector: str, key: str, cursors: Cursors) -> Facts:
        return {"taken_by": cursors.takers(connector, key), "here": self.inbox_id}

    def _reading_facts(self, message: Delivery) -> Facts:
        parsed = parse(message.text)
        return {
            "not_working": [each.name for each in self._agents.online() if each.activity in _NOT_WORKING],
            "length": len(message.text.strip()),
            "length_limit": TEXT_LIMIT,
            "body_length": len(parsed.body.strip()),
            "command": parsed.command,
            "recipients": self._recipients(parsed.addressee),
            "online": self._online(),
            "responder": self._has_responder,
            **self.age_facts(message),
        }

    def _recipients(self, addressee: str | None) -> list[str] | None:
        if addressee is None:
            return None
        if addressee == "all":
            return self._online()
        return [addressee] if self._agents.knows(addressee) else []

    def _online(self) -> list[str]:
        return [partner.name for partner in self._agents.online()]

    def _post_to_addressee(self, message: Delivery) -> None:
        parsed = parse(message.text)
        for recipient in self._recipients(parsed.addressee) or ():
            self._post(message, recipient, parsed.body, is_broadcast=parsed.addressee == "all")

    def _post(self, message: Delivery, recipient: str, body: str, is_broadcast: bool = False) -> None:
        author = Author(message.address, is_person=message.connector in self._with_known_senders)
        posted = self._mail.post(author, recipient, body, is_broadcast)
        self._deliveries.link(message, posted.id)

    def _say_text_only(self, message: Delivery) -> None:
        self._complain(f"A message on {message.connector} was not text.", message.connector)
        self._deliveries.answer(message, TEXT_ONLY)
