"""Takes each stored message from a chat to where the delivery machine sends it. None of this needs the torch."""

import threading
from collections.abc import Callable, Sequence

from loguru import logger

from runtime.bridge.choices import Choices
from runtime.bridge.commands import Commands
from runtime.bridge.config import BridgeConfig
from runtime.bridge.cursors import Cursors
from runtime.bridge.gathering import Gathering
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.meaning import Interpreter, Meaning
from runtime.bridge.memory import BridgeMemory
from runtime.bridge.routing_effects import RoutingEffects
from runtime.bridge.tenure import TorchTenure
from runtime.bridge.work_period import IDLE_SECONDS
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import TEXT_LIMIT, Deliveries, Delivery, Moved
from statemachines.core import Facts
from statemachines.delivery import DELIVERY, INCOMPLETE, State, Trigger

AGE_LIMIT = 3600


class Router:
    """Reports whom each message is for. The table then has it posted to a mailbox, answered, or left for a thread.

    `on_work` hears that the outbox or a thread's queue may have grown. `complain` hears a sentence for the
    status, and the name of the connector that it is about.
    """

    def __init__(
        self,
        engine: Engine,
        agents: LocalAgents,
        config: BridgeConfig,
        on_work: Callable[[], None],
        complain: Callable[[str, str], None],
    ) -> None:
        self.on_work = on_work
        self.has_relayed = threading.Event()
        self.inbox_id = ""
        """This PC's name in the cursors. Known from `take_over` on."""
        self._engine = engine
        self._deliveries = Deliveries(engine)
        self._memory = BridgeMemory(engine.database)
        self._agents = agents
        self._config = config
        self.gathering = Gathering(engine)
        self.meaning_of = Interpreter(engine, agents).meaning_of
        commands = Commands(engine, agents, config, self.meaning_of)
        self.runs_to_end = commands.steering.runs_to_end
        self.handlers_for = RoutingEffects(engine, agents, config, commands, complain).handlers_for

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
        unread = self._deliveries.in_state(State.ACCEPTED, State.HELD)
        accepted = [each for each in unread if connector in (None, each.connector)]
        if not accepted:
            return
        self._agents.sweep()
        routed = []
        with self._engine.transaction(DELIVERY):
            for message in accepted:
                if moved := self._read(message):
                    routed.append(moved.delivery)
        self.on_work()
        for message in routed:
            logger.info("Delivery {} from {}: {}", message.id, message.address, message.state)

    def route_relayed(self) -> None:
        """The work of the thread that handles what another PC has passed on."""
        self.has_relayed.clear()
        self.route()
        self.has_relayed.wait(IDLE_SECONDS)

    def take_over(self, tenure: TorchTenure) -> None:
        """Picks up what earlier tenures have left. No thread of this tenure may have begun."""
        self.inbox_id = self._memory.inbox_id()
        Choices(self._engine.database).adopt(tenure.cursors)
        self.look_up(self._deliveries.in_state(State.RECEIVED), tenure.cursors)
        self.route()
        self.inspect(tenure.id, tenure.last_holder, State.QUEUED, State.RUNNING, State.EXECUTING, State.SENDING)

    def inspect(self, period: str, last_holder: str | None, *states: State) -> None:
        """Reports the messages that an earlier period of work has left in these states."""
        with self._engine.transaction(DELIVERY):
            for message in self._deliveries.in_state(*states):
                facts = {
                    "shift": period,
                    "left_by": message.facts["shift"],
                    "last_holder": last_holder,
                    "pc": self._engine.settings.pc_name,
                    "responder": self._config.responder is not None,
                    "unknown": message.state == State.SENDING,
                }
                self._deliveries.fire(message, Trigger.INSPECTED, facts, self.handlers_for(self.meaning_of(message)))

    def age_facts(self, message: Delivery) -> Facts:
        return {"age": round(self._engine.clock.now() - message.written, 3), "age_limit": AGE_LIMIT}

    def taker_facts(self, connector: str, key: str, cursors: Cursors) -> Facts:
        return {"taken_by": cursors.takers(connector, key), "here": self.inbox_id}

    def _read(self, message: Delivery) -> Moved | None:
        """Reports what the message means. A held one is read only once the table has released it."""
        if (now := self._deliveries.get(message.id)) is None or now.event != message.event:
            return None
        meaning = self.meaning_of(now)
        first = self.gathering.first_part_of(now, meaning)
        order = {"behind": self._deliveries.count_before(now, *INCOMPLETE), "first_part": first.id if first else None}
        if now.state == State.HELD:
            if (released := self._deliveries.fire(now, Trigger.TURN_CAME, order)) is None:
                return None
            now = released.delivery
        facts = {**self._reading_facts(now, meaning), **order}
        return self._deliveries.fire(now, Trigger.READ, facts, self.handlers_for(meaning))

    def _reading_facts(self, message: Delivery, meaning: Meaning) -> Facts:
        extras, recipients = message.extras, meaning.recipients
        return {
            "may_continue": extras.may_continue,
            "unfetched": sum(not (file.path or file.trouble) for file in extras.files),
            "files": sum(bool(file.path) for file in extras.files),
            "length": len(message.text.strip()),
            "length_limit": TEXT_LIMIT,
            "body_length": len(meaning.body.strip()),
            "command": meaning.command,
            "has_author": self._config.has_author(message),
            "ahead": self._deliveries.count_before(message, State.QUEUED, State.RUNNING) if meaning.command else 0,
            "quote_is_unclear": meaning.quote_is_unclear,
            "recipients": None if recipients is None else [each.name for each in recipients],
            "online": [each.name for each in recipients or () if each.colleague],
            "only_elsewhere": not meaning.elsewhere.is_for_this_pc,
            "absent_pcs": [peer.pc for peer in meaning.elsewhere.pcs if not peer.is_running],
            "pc_is_unknown": meaning.elsewhere.unknown_pc is not None,
            "namesakes": meaning.elsewhere.namesakes,
            "responder": self._config.responder is not None and not extras.is_relayed_here,
            **self.age_facts(message),
        }
