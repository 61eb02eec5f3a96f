"""What the daemon says in a chat when a message could not be handled as its sender meant it."""

from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.parsing import parse
from runtime.bridge.text_parts import preview
from runtime.partners.deliveries import TEXT_LIMIT, Delivery
from runtime.partners.descriptions import activity_words
from runtime.system.clock import Clock
from runtime.system.text import duration

TEXT_ONLY = "Only text is read here."
TOO_LONG = f"That is over {TEXT_LIMIT} characters, so nobody was given it."
NO_TEXT = "Write the text after the name, in the same message."


class Replies:
    """Words the replies that depend on the message or on this PC. The delivery machine says which one is given."""

    def __init__(self, pc_name: str, clock: Clock, agents: LocalAgents) -> None:
        self._pc = pc_name
        self._clock = clock
        self._agents = agents

    def nobody(self, message: Delivery) -> str:
        addressee = parse(message.text).addressee or ""
        unknown = "" if addressee == "all" else f"Nobody on {self._pc} is called {addressee[:64]}. "
        return f"{unknown}{self._online_line()} Nothing was delivered."

    def offline(self, message: Delivery) -> str:
        return f"{parse(message.text).addressee} is not online on {self._pc}. The message waits in its mailbox."

    def activity(self, message: Delivery) -> str:
        addressee = parse(message.text).addressee
        recipients = [each for each in self._agents.online() if addressee in (each.name, "all")]
        return f"Delivered on {self._pc}. " + " ".join(f"{each.name} is {activity_words(each)}." for each in recipients)

    def old(self, message: Delivery) -> str:
        addressee = parse(message.text).addressee
        place = f"It went to {addressee} now." if addressee else "It is in the mailbox of user, and was not acted on."
        delay = duration(self._clock.now() - message.written)
        return f"{preview(message.text)} reached {self._pc} {delay} late. {place}"

    def who_is_online(self) -> str:
        return f"That is in the mailbox of user on {self._pc}. {self._online_line()} Write @name to reach one."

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

    def _online_line(self) -> str:
        names = ", ".join(partner.name for partner in self._agents.online())
        return f"Online: {names or 'nobody'}."
