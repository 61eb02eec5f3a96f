"""Takes each stored message from a chat to where the delivery machine sends it. None of this needs the torch."""

import threading
from collections.abc import Callable, Sequence
from functools import partial

from loguru import logger

from runtime.bridge import replies
from runtime.bridge.choices import Choices
from runtime.bridge.commands import Commands
from runtime.bridge.config import BridgeConfig
from runtime.bridge.cursors import Cursors
from runtime.bridge.gathering import Gathering
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.meaning import Interpreter, Meaning
from runtime.bridge.memory import BridgeMemory
from runtime.bridge.relaying import relay
from runtime.bridge.replies import Replies
from runtime.bridge.tenure import TorchTenure
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import TEXT_LIMIT, Deliveries, Delivery, EffectHandlers, Moved
from runtime.partners.extras import Extras
from runtime.partners.mail import Mail
from runtime.partners.routes import Author
from statemachines.core import Facts
from statemachines.delivery import DELIVERY, INCOMPLETE, Effect, State, Trigger

AGE_LIMIT = 3600
IDLE_SECONDS = 5


class Router:
    """Reports whom a message is for, and then posts it to a mailbox, answers it, or leaves it for the responder.

    `on_work` hears that the outbox or a thread's queue may have grown. `complain` hears a sentence for the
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
        self.has_relayed = threading.Event()
        self.inbox_id = ""
        """This PC's name in the cursors. Known from `take_over` on."""
        self._engine = engine
        self._deliveries = Deliveries(engine)
        self._memory = BridgeMemory(engine.database)
        self._mail = mail
        self._agents = agents
        self._config = config
        self._complain = complain
        self.gathering = Gathering(engine)
        self.meaning_of = Interpreter(engine, agents).meaning_of
        commands = Commands(engine, agents, config, self.meaning_of)
        self.runs_to_end = commands.steering.runs_to_end
        words = Replies(engine, agents)
        answer = self._deliveries.answer
        self.handlers: EffectHandlers = {
            Effect.ADD_TO_FIRST_PART: self.gathering.add_to_first_part,
            Effect.POST_TO_ADDRESSEE: self._post_to_addressee,
            Effect.POST_TO_USER: self._post_to_user,
            Effect.RELAY: self._relay,
            Effect.SAY_NO_SUCH_PC: lambda message: self._give_receipt(message, words.no_such_pc),
            Effect.SAY_WHICH_PC: lambda message: self._give_receipt(message, replies.which_pc),
            Effect.SAY_PC_IS_AWAY: lambda message: self._give_receipt(message, replies.pc_is_away),
            Effect.OBEY_COMMAND: lambda message: commands.obey(message, self.meaning_of(message)),
            Effect.SAY_UNREADABLE: self._say_unreadable,
            Effect.SAY_FILES_MISSING: lambda message: self._give_receipt(
                message, lambda _: words.files_missing(message)
            ),
            Effect.SAY_TOO_LONG: lambda message: answer(message, replies.TOO_LONG),
            Effect.SAY_UNKNOWN_COMMAND: lambda message: answer(message, replies.UNKNOWN_COMMAND),
            Effect.SAY_NO_AUTHOR: lambda message: answer(message, replies.NO_AUTHOR),
            Effect.SAY_COMMAND_OLD: lambda message: answer(message, words.command_old(message)),
            Effect.SAY_COMMAND_CUT_OFF: lambda message: answer(message, words.command_cut_off(message)),
            Effect.SAY_UNSURE_WHOM: lambda message: self._give_receipt(message, lambda _: words.unsure_whom()),
            Effect.SAY_NOBODY: lambda message: self._give_receipt(message, words.nobody),
            Effect.SAY_NO_TEXT: lambda message: self._give_receipt(message, lambda _: replies.NO_TEXT),
            Effect.SAY_OFFLINE: lambda message: self._give_receipt(message, words.offline),
            Effect.SAY_ACTIVITY: lambda message: self._give_receipt(message, words.activity),
            Effect.SAY_OLD: lambda message: self._give_receipt(message, partial(words.old, message)),
            Effect.SAY_WHO_IS_ONLINE: lambda message: answer(message, words.who_is_online()),
            Effect.SAY_NOT_STARTED: lambda message: answer(message, words.not_started(message)),
            Effect.SAY_CUT_OFF: lambda message: answer(message, words.cut_off(message)),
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
                self._deliveries.fire(message, Trigger.INSPECTED, facts, self.handlers)

    def age_facts(self, message: Delivery) -> Facts:
        return {"age": round(self._engine.clock.now() - message.written, 3), "age_limit": AGE_LIMIT}

    def taker_facts(self, connector: str, key: str, cursors: Cursors) -> Facts:
        return {"taken_by": cursors.takers(connector, key), "here": self.inbox_id}

    def _read(self, message: Delivery) -> Moved | None:
        """A held message is read anew once its way is clear."""
        if (now := self._deliveries.get(message.id)) is None or now.event != message.event:
            return None
        meaning = self.meaning_of(now)
        first = self.gathering.first_part_of(now, meaning)
        order = {"behind": self._deliveries.count_before(now, *INCOMPLETE), "first_part": first.id if first else None}
        if now.state == State.HELD:
            if (released := self._deliveries.fire(now, Trigger.TURN_CAME, order)) is None:
                return None
            now = released.delivery
        return self._deliveries.fire(now, Trigger.READ, {**self._reading_facts(now, meaning), **order}, self.handlers)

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

    def _post_to_addressee(self, message: Delivery) -> None:
        meaning, author = self.meaning_of(message), self._author_of(message)
        for recipient in meaning.recipients or ():
            if recipient.conversation and recipient.colleague is None:
                posted = self._mail.post_to_conversation(author, recipient.conversation, recipient.name, meaning.body)
            else:
                posted = self._mail.post(author, recipient.name, meaning.body, meaning.addressee == "all")
            self._deliveries.link(message, posted.id)

    def _relay(self, message: Delivery) -> None:
        """A reply to the message goes where it went."""
        meaning = self.meaning_of(message)
        for peer in meaning.elsewhere.pcs:
            relay(self._engine, message, peer, self._config.has_author(message))
        if not meaning.elsewhere.is_for_this_pc:
            self._note_passed_on(message, _reply_extras(meaning))

    def _post_to_user(self, message: Delivery) -> None:
        meaning = self.meaning_of(message)
        posted = self._mail.post(self._author_of(message), "user", message.text if meaning.command else meaning.body)
        self._deliveries.link(message, posted.id)

    def _author_of(self, message: Delivery) -> Author:
        is_person = self._config.has_author(message) and not message.extras.is_forwarded
        return Author(message.address, is_person=is_person, delivery=message.id)

    def _give_receipt(self, message: Delivery, words_for: Callable[[Meaning], str]) -> None:
        """A reply to the receipt, or to the message itself, goes where the message went."""
        meaning = self.meaning_of(message)
        extras = _reply_extras(meaning)
        self._deliveries.answer(message, words_for(meaning), extras)
        self._note_passed_on(message, extras)

    def _note_passed_on(self, message: Delivery, extras: Extras) -> None:
        passed_on = message.extras._replace(
            agent=extras.agent,
            conversation=extras.conversation,
            is_about_several=extras.is_about_several,
            peer=extras.peer,
        )
        self._deliveries.amend(message, message.text, passed_on)

    def _say_unreadable(self, message: Delivery) -> None:
        self._complain(f"A message on {message.connector} was not text or a file.", message.connector)
        self._deliveries.answer(message, replies.UNREADABLE)


def _reply_extras(meaning: Meaning) -> Extras:
    """Whom a reply concerns, if it quotes a message with this meaning or its receipt."""
    pcs = meaning.elsewhere.pcs
    if len(pcs) == 1 and not meaning.elsewhere.is_for_this_pc:
        return Extras(peer=pcs[0].id, is_about_several=True)
    if meaning.recipients and len(meaning.recipients) == 1 and not pcs:
        return meaning.recipients[0].reply_extras()
    return Extras(is_about_several=not meaning.is_for_responder)
