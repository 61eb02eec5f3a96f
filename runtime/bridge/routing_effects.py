"""What the delivery machine can order for a message from a chat: post it, relay it, obey it, or answer it."""

from collections.abc import Callable

from runtime.bridge import replies
from runtime.bridge.commands import Commands
from runtime.bridge.config import BridgeConfig
from runtime.bridge.gathering import Gathering
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.meaning import Meaning
from runtime.bridge.relaying import relay
from runtime.bridge.replies import Replies
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries, Delivery, EffectHandlers
from runtime.partners.extras import Extras
from runtime.partners.routes import Author
from statemachines.delivery import Effect


class RoutingEffects:
    """Carries out those effects. `complain` hears a sentence for the status, and the name of its connector."""

    def __init__(
        self,
        engine: Engine,
        agents: LocalAgents,
        config: BridgeConfig,
        commands: Commands,
        complain: Callable[[str, str], None],
    ) -> None:
        self._engine = engine
        self._deliveries = Deliveries(engine)
        self._gathering = Gathering(engine)
        self._replies = Replies(engine, agents)
        self._mail = agents.mail
        self._config = config
        self._commands = commands
        self._complain = complain

    def handlers_for(self, meaning: Meaning) -> EffectHandlers:
        """The handlers for one message. They act on the meaning that the table was told, since agents come and go."""
        words, answer = self._replies, self._deliveries.answer

        def receipt(message: Delivery, text: str) -> None:
            self._give_receipt(message, meaning, text)

        return {
            Effect.ADD_TO_FIRST_PART: self._gathering.add_to_first_part,
            Effect.POST_TO_ADDRESSEE: lambda message: self._post_to_addressee(message, meaning),
            Effect.POST_TO_USER: lambda message: self._post_to_user(message, meaning),
            Effect.RELAY: lambda message: self._relay(message, meaning),
            Effect.OBEY_COMMAND: lambda message: self._commands.obey(message, meaning),
            Effect.SAY_NO_SUCH_PC: lambda message: receipt(message, words.no_such_pc(meaning)),
            Effect.SAY_WHICH_PC: lambda message: receipt(message, replies.which_pc(meaning)),
            Effect.SAY_PC_IS_AWAY: lambda message: receipt(message, replies.pc_is_away(meaning)),
            Effect.SAY_FILES_MISSING: lambda message: receipt(message, words.files_missing(message)),
            Effect.SAY_UNSURE_WHOM: lambda message: receipt(message, words.unsure_whom()),
            Effect.SAY_NOBODY: lambda message: receipt(message, words.nobody(meaning)),
            Effect.SAY_NO_TEXT: lambda message: receipt(message, replies.NO_TEXT),
            Effect.SAY_OFFLINE: lambda message: receipt(message, words.offline(meaning)),
            Effect.SAY_ACTIVITY: lambda message: receipt(message, words.activity(meaning)),
            Effect.SAY_OLD: lambda message: receipt(message, words.old(message, meaning)),
            Effect.SAY_UNREADABLE: self._say_unreadable,
            Effect.SAY_TOO_LONG: lambda message: answer(message, replies.TOO_LONG),
            Effect.SAY_UNKNOWN_COMMAND: lambda message: answer(message, replies.UNKNOWN_COMMAND),
            Effect.SAY_NO_AUTHOR: lambda message: answer(message, replies.NO_AUTHOR),
            Effect.SAY_COMMAND_OLD: lambda message: answer(message, words.command_old(message)),
            Effect.SAY_COMMAND_CUT_OFF: lambda message: answer(message, words.command_cut_off(message)),
            Effect.SAY_WHO_IS_ONLINE: lambda message: answer(message, words.who_is_online()),
            Effect.SAY_NOT_STARTED: lambda message: answer(message, words.not_started(message)),
            Effect.SAY_CUT_OFF: lambda message: answer(message, words.cut_off(message)),
        }

    def _post_to_addressee(self, message: Delivery, meaning: Meaning) -> None:
        author = self._author_of(message)
        for recipient in meaning.recipients or ():
            if recipient.conversation and recipient.colleague is None:
                posted = self._mail.post_to_conversation(author, recipient.conversation, recipient.name, meaning.body)
            else:
                posted = self._mail.post(author, recipient.name, meaning.body, meaning.addressee == "all")
            self._deliveries.link(message, posted.id)

    def _post_to_user(self, message: Delivery, meaning: Meaning) -> None:
        posted = self._mail.post(self._author_of(message), "user", message.text if meaning.command else meaning.body)
        self._deliveries.link(message, posted.id)

    def _author_of(self, message: Delivery) -> Author:
        is_person = self._config.has_author(message) and not message.extras.is_forwarded
        return Author(message.address, is_person=is_person, delivery=message.id)

    def _relay(self, message: Delivery, meaning: Meaning) -> None:
        for peer in meaning.elsewhere.pcs:
            relay(self._engine, message, peer, self._config.has_author(message))
        if not meaning.elsewhere.is_for_this_pc:
            self._note_where_it_went(message, _reply_extras(meaning))

    def _give_receipt(self, message: Delivery, meaning: Meaning, text: str) -> None:
        """Answers the message, so that a reply to that answer goes where the message went."""
        extras = _reply_extras(meaning)
        self._deliveries.answer(message, text, extras)
        self._note_where_it_went(message, extras)

    def _note_where_it_went(self, message: Delivery, extras: Extras) -> None:
        """Lets a reply to the message itself follow it."""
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
