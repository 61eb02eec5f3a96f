"""Decides, through the delivery machine, where a stored message goes. None of this needs the torch."""

from collections.abc import Callable, Sequence

from loguru import logger

from runtime.bridge import wording
from runtime.bridge.commands import Commands
from runtime.bridge.config import BridgeConfig
from runtime.bridge.cursors import Cursors
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.memory import Memory
from runtime.bridge.tenure import TorchTenure
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import TEXT_LIMIT, Deliveries, Delivery, Effects
from runtime.partners.mail import Mail
from runtime.system.text import duration
from statemachines.core import Facts
from statemachines.delivery import DELIVERY, Effect

AGE_LIMIT = 3600


class Router:
    """`on_work` hears that the outbox or the responder's queue may have grown, and `complain` a connector's name."""

    def __init__(
        self,
        engine: Engine,
        mail: Mail,
        agents: LocalAgents,
        plan: BridgeConfig,
        on_work: Callable[[], None],
        complain: Callable[[str, str], None],
    ) -> None:
        self.deliveries = Deliveries(engine)
        self.memory = Memory(engine.database)
        self.on_work = on_work
        self.inbox = ""
        """Known from `take_over` on."""
        self._engine = engine
        self._mail = mail
        self._agents = agents
        self._plan = plan
        self._complain = complain
        self._pc = engine.settings.pc_name
        commands = Commands(engine, agents, plan, self.memory)

        def say(words: Callable[[Delivery], str]) -> Callable[[Delivery], object]:
            return lambda message: self.deliveries.answer(message, words(message))

        self.effects: Effects = {
            Effect.POST_TO_ADDRESSEE: self._post_to_addressee,
            Effect.POST_TO_USER: lambda message: self._post(message, "user", message.text),
            Effect.OBEY_COMMAND: say(commands.obey),
            Effect.SAY_TEXT_ONLY: say(self._text_only),
            Effect.SAY_TOO_LONG: say(lambda _: f"That is over {TEXT_LIMIT} characters, so nobody was given it."),
            Effect.SAY_NOBODY: say(self._nobody),
            Effect.SAY_NO_TEXT: say(lambda _: "Write the text after the name, in the same message."),
            Effect.SAY_OFFLINE: say(self._offline),
            Effect.SAY_OLD: say(self._old),
            Effect.SAY_WHO_IS_ONLINE: say(
                lambda _: (
                    f"That is in the mailbox of user on {self._pc}. {self._online_line()} Write @name to reach one."
                )
            ),
            Effect.SAY_NOT_STARTED: say(
                lambda message: (
                    f"Not answered: {wording.preview(message.text)}. "
                    f"{self._pc} lost the torch before it began. Send it again if you still need it."
                )
            ),
            Effect.SAY_CUT_OFF: say(
                lambda message: (
                    f"Not answered: {wording.preview(message.text)}. "
                    f"The responder on {self._pc} was cut off, and may have done a part. It is not run again."
                )
            ),
        }

    def look_up(self, received: Sequence[Delivery], cursors: Cursors) -> bool:
        """Says whether all of them were still as they had been read."""
        if not received:
            return True
        with self._engine.transaction(DELIVERY):
            outcomes = [self.deliveries.fire(each, "looked_up", self._taking_facts(each, cursors)) for each in received]
        return all(outcomes)

    def route(self, connector: str | None = None) -> None:
        if not (accepted := [m for m in self.deliveries.in_state("accepted") if connector in (None, m.connector)]):
            return
        self._agents.sweep()
        with self._engine.transaction(DELIVERY):
            routed = [self.deliveries.fire(each, "read", self._reading_facts(each), self.effects) for each in accepted]
        self.on_work()
        for message in filter(None, routed):
            logger.info("Delivery {} from {}: {}", message.id, message.address, message.state)

    def take_over(self, tenure: TorchTenure) -> None:
        """Picks up what earlier shifts have left. No thread of this shift may have begun."""
        self.inbox = self.memory.inbox_id()
        self.look_up(self.deliveries.in_state("received"), tenure.cursors)
        self.route()
        facts = {"shift": tenure.token, "last_holder": tenure.last_holder, "pc": self._pc}
        facts_of_all = {**facts, "responder": self._plan.responder is not None}
        with self._engine.transaction(DELIVERY):
            for each in self.deliveries.in_state("queued", "running", "sending"):
                own = {"left_by": each.facts["shift"], "unknown": each.state == "sending"}
                self.deliveries.fire(each, "inspected", {**facts_of_all, **own}, self.effects)

    def age_facts(self, message: Delivery) -> Facts:
        return {"age": round(self._age(message), 3), "age_limit": AGE_LIMIT}

    def _taking_facts(self, message: Delivery, cursors: Cursors) -> Facts:
        takers = cursors.takers(message.connector, message.key)
        return {"taken_by": takers, "here": self.inbox, "consumed": message.facts["consumed"]}

    def _reading_facts(self, message: Delivery) -> Facts:
        reading = wording.read(message.text)
        return {
            "length": len(message.text.strip()),
            "length_limit": TEXT_LIMIT,
            "body_length": len(reading.body.strip()),
            "command": reading.command,
            "recipients": self._recipients(reading.addressee),
            "online": self._online(),
            "responder": self._plan.responder is not None,
            **self.age_facts(message),
        }

    def _recipients(self, addressee: str | None) -> list[str] | None:
        if addressee is None:
            return None
        return self._online() if addressee == "all" else [addressee] * self._agents.knows(addressee)

    def _post_to_addressee(self, message: Delivery) -> None:
        reading = wording.read(message.text)
        for recipient in self._recipients(reading.addressee) or ():
            self._post(message, recipient, reading.body)

    def _post(self, message: Delivery, recipient: str, body: str) -> None:
        self.deliveries.link(message, self._mail.insert(message.address, recipient, body).id)

    def _text_only(self, message: Delivery) -> str:
        self._complain(message.connector, f"A message on {message.connector} was not text.")
        return "Only text is read here."

    def _nobody(self, message: Delivery) -> str:
        addressee = wording.read(message.text).addressee or ""
        unknown = "" if addressee == "all" else f"Nobody on {self._pc} is called {addressee[:64]}. "
        return f"{unknown}{self._online_line()} Nothing was delivered."

    def _offline(self, message: Delivery) -> str:
        addressee = wording.read(message.text).addressee
        return f"{addressee} is not online on {self._pc}. The message waits in its mailbox."

    def _old(self, message: Delivery) -> str:
        addressee = wording.read(message.text).addressee
        place = f"It went to {addressee} now." if addressee else "It is in the mailbox of user, and was not acted on."
        return f"{wording.preview(message.text)} reached {self._pc} {duration(self._age(message))} late. {place}"

    def _age(self, message: Delivery) -> float:
        return self._engine.clock.now() - message.written

    def _online(self) -> list[str]:
        return [partner.name for partner in self._agents.online()]

    def _online_line(self) -> str:
        return f"Online: {', '.join(self._online()) or 'nobody'}."
