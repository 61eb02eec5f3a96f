"""What the daemon says in a chat of a message: who has it now, or why it was not handled as its sender meant it."""

from runtime.bridge.local_agents import LocalAgents, Recipient
from runtime.bridge.meaning import Meaning
from runtime.bridge.text_parts import preview
from runtime.eventlog.engine import Engine
from runtime.partners.addresses import address_of, pc_word
from runtime.partners.deliveries import TEXT_LIMIT, Delivery
from runtime.partners.descriptions import activity_words
from runtime.partners.peer_descriptions import last_seen_elsewhere
from runtime.partners.peers import Peers
from runtime.system.text import duration
from statemachines.conversation import State

UNREADABLE = "Only text, pictures and files are read here, so nobody was given that."
TOO_LONG = f"That is over {TEXT_LIMIT} characters, so nobody was given it. Send it as a file."
NO_TEXT = "Write the text after the name, in the same message."
UNKNOWN_COMMAND = "That is no command, so nothing was done. See /help. To pass it on as text, put a word before it."
NO_AUTHOR = "Anyone may write here, so this command is not taken. Use a chat that has an allow list."


def which_pc(meaning: Meaning) -> str:
    return f"That name is online on several PCs, so nothing was done. Write {' or '.join(meaning.elsewhere.namesakes)}."


def pc_is_away(meaning: Meaning) -> str:
    return " ".join([*(peer.absence_words() for peer in meaning.elsewhere.pcs), "The message waits until it is back."])


class Replies:
    """Words the replies that depend on the message or on this PC. The delivery machine says which one is given."""

    def __init__(self, engine: Engine, agents: LocalAgents) -> None:
        self._pc = engine.settings.pc_name
        self._clock = engine.clock
        self._peers = Peers(engine)
        self._agents = agents

    def nobody(self, meaning: Meaning) -> str:
        unknown = ""
        if meaning.addressee and meaning.addressee != "all":
            close = self._agents.name_close_to(meaning.addressee)
            unknown = f"Nobody on {self._pc} is called {meaning.addressee[:64]}. Did you mean {close}? "
        return f"{unknown}{self._online_line()} Nothing was delivered."

    def no_such_pc(self, meaning: Meaning) -> str:
        known = ", ".join([pc_word(self._pc), *(peer.pc for peer in self._peers.all())])
        return (
            f"No PC is called {preview(meaning.elsewhere.unknown_pc or '')}, so nothing was done. Known are: {known}."
        )

    def offline(self, meaning: Meaning) -> str:
        waits = f"{_names(meaning)} is not online on {self._pc}. The message waits in its mailbox."
        return " ".join([waits, *last_seen_elsewhere(self._peers.all(), _names(meaning))])

    def activity(self, meaning: Meaning) -> str:
        lines = [self._when_it_reads(each, meaning.addressee == "all") for each in meaning.recipients or ()]
        return f"Delivered on {self._pc}. {' '.join(lines)}"

    def old(self, message: Delivery, meaning: Meaning) -> str:
        place = "It is in the mailbox of user, and was not acted on."
        if meaning.recipients:
            place = f"It went to {_names(meaning)} now."
        return f"{self._late(message)} {place}"

    def command_old(self, message: Delivery) -> str:
        return f"{self._late(message)} Nothing was done. Send it again if you still mean it."

    def unsure_whom(self) -> str:
        return (
            f"{self._pc} cannot tell whom that reply is for: it has not sent the message that you quote, or that told "
            f"of several agents. {self.who_is_online()}"
        )

    def who_is_online(self) -> str:
        return f"That is in the mailbox of user on {self._pc}. {self._online_line()} Write @name to reach one."

    def files_missing(self, message: Delivery) -> str:
        missing = [file for file in message.extras.files if not file.path]
        return "\n".join(f"Nobody was given {preview(file.attachment.name)}. {file.trouble}" for file in missing)

    def not_started(self, message: Delivery) -> str:
        return (
            f"Not answered: {preview(message.text)}. "
            f"{self._pc} lost the torch before it began. Send it again if you still need it."
        )

    def cut_off(self, message: Delivery) -> str:
        return (
            f"Not answered: {preview(message.text)}. "
            f"The responder on {self._pc} was cut off, and may have done a part. It is not run again."
        )

    def command_cut_off(self, message: Delivery) -> str:
        return (
            f"Not answered: {preview(message.text)}. {self._pc} was cut off while it worked on that. "
            "An undo is done whole or not at all; /changes shows which."
        )

    def _when_it_reads(self, recipient: Recipient, is_broadcast: bool) -> str:
        assert recipient.colleague
        standing = f"{recipient.name} has been {activity_words(recipient.colleague)}"
        match recipient.colleague.activity:
            case State.WORKING:
                return f"{standing}, and reads it after its next tool."
            case State.ASKING:
                return f"{standing}, and reads it once that is answered."
            case State.IDLE if not is_broadcast and self._agents.can_be_woken(recipient):
                return f"{recipient.name} was idle, and is woken."
            case State.IDLE:
                return f"{standing}, and reads it with its next prompt."
        return f"{recipient.name} is {activity_words(recipient.colleague)}."

    def _late(self, message: Delivery) -> str:
        return f"{preview(message.text)} reached {self._pc} {duration(self._clock.now() - message.written)} late."

    def _online_line(self) -> str:
        names = [partner.name for partner in self._agents.online()]
        names += [address_of(each.name, peer.pc) for peer in self._peers.with_any_agent() for each in peer.agents]
        return f"Online: {', '.join(names) or 'nobody'}."


def _names(meaning: Meaning) -> str:
    return ", ".join(each.name for each in meaning.recipients or ())
