"""Why a message to a chat or to another PC will not arrive soon. Each function returns sentences for its sender."""

from runtime.eventlog.engine import Engine
from runtime.partners.addresses import split_address
from runtime.partners.mail import Message
from runtime.partners.peer_descriptions import last_seen_elsewhere
from runtime.partners.peers import Peer, Peers
from runtime.partners.routes import OFFLINE
from runtime.service.runs import is_exchanging, torch_here_since
from runtime.system.text import duration


def holder_in_reach(engine: Engine) -> Peer | None:
    """The other PC through which this one's daemon reaches the chats."""
    holder = Peers(engine).holder()
    return holder if holder and holder.status.tenure and is_exchanging(engine) else None


def connectors_at_work(engine: Engine) -> list[str]:
    """Those through which this PC sends by itself now."""
    if torch_here_since(engine) is None:
        return []
    from runtime.config.connectors import connector_sections  # mail between partners needs none of this

    return list(connector_sections(engine.settings))


def for_a_chat(engine: Engine, connector: str) -> list[str]:
    if connector in connectors_at_work(engine):
        return []
    if torch_here_since(engine):
        return [f"This PC holds the torch, and has no {connector}. The message is queued until a holder has."]
    if holder := holder_in_reach(engine):
        if holder.has_connector(connector):
            return []
        return [f"{holder.pc} holds the torch, and has no {connector}. The message is queued until a holder has."]
    if is_exchanging(engine):
        return ["No PC is known to hold the torch. The message is queued until one does."]
    return ["No daemon on this PC holds the torch. The message is queued until one does."]


def for_another_pc(engine: Engine, message: Message) -> list[str]:
    name, pc = split_address(message.recipient)
    if (peer := Peers(engine).called(pc or "")) is None:
        return [f"No other PC is called {pc}, so nobody gets the message. See: bach pc list"]
    if not is_exchanging(engine):
        return ["No daemon on this PC exchanges mail. The message waits until one does. See: bach pc list"]
    if not peer.is_running:
        return [f"{peer.absence_words()} The message waits for it."]
    if message.recipient_activity == OFFLINE:
        return [f"{name} was not online on {peer.pc} {duration(peer.age)} ago. The message will wait for it there."]
    return []


def for_an_absent_name(engine: Engine, name: str) -> list[str]:
    return last_seen_elsewhere(Peers(engine).all(), name)
