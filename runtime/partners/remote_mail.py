"""Mail between partners on different PCs. The sender keeps a copy, which counts as read once the other PC has it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from runtime.eventlog.engine import Engine
from runtime.partners.addresses import address_of, split_address
from runtime.partners.mail import Mail, Message, check_body, check_recipient
from runtime.partners.peers import Peer, Peers
from runtime.partners.routes import OFFLINE, ONLINE, Author
from runtime.system.errors import BachError
from runtime.system.place import Place
from statemachines.conversation import CONVERSATION

if TYPE_CHECKING:
    from runtime.partners.parcels import Content


class RemoteMail:
    """Finds out which PC an address means, sends there, and posts what other PCs have sent."""

    def __init__(self, engine: Engine, mail: Mail) -> None:
        self._engine = engine
        self._mail = mail
        self.peers = Peers(engine)

    def locate(self, address: str) -> tuple[str, Peer | None]:
        """The name, and the PC that is meant. None is this one."""
        name, pc = split_address(address)
        if pc is None:
            return name, self._pc_of_bare_name(name)
        if self.peers.is_this_pc(pc):
            return name, None
        if peer := self.peers.called(pc):
            return name, peer
        known = ", ".join(each.pc for each in self.peers.all())
        raise BachError(
            f'No other PC is called "{pc[:100]}". Nothing was sent.',
            f"Known are: {known}. See: bach pc list" if known else "None is known yet. See: bach pc list",
        )

    def send(self, sender: Author, name: str, peer: Peer, body: str) -> Message:
        check_body(body)
        return self._pack(sender, check_recipient(name), peer, body)

    def send_to_all(self, sender: Author, peers: list[Peer], body: str) -> list[Message]:
        """One copy for each partner that is online on these PCs."""
        check_body(body)
        return [self._pack(sender, each.name, peer, body, is_broadcast=True) for peer in peers for each in peer.agents]

    def answer(self, sender: Author, question: Message, body: str) -> Message | None:
        """To the conversation that wrote the question. None unless that came from another PC."""
        name, pc = split_address(question.sender)
        if pc is None or (peer := self.peers.called(pc)) is None:
            return None
        check_body(body)
        route = self._mail.route_of(question)
        return self._pack(sender, name, peer, body, conversation=route.sender_conversation if route else None)

    def post(self, peer: Peer, content: Content) -> None:
        """Puts the mail of a parcel into its mailbox."""
        place = Place(*content["place"]) if content["place"] else None
        author = Author(address_of(content["sender"], peer.pc), place, content["conversation"], content["is_person"])
        asker = self._engine.instance(CONVERSATION, content["to_conversation"] or "")
        if asker.event:
            self._mail.post_to_conversation(author, asker, content["to"], content["body"])
        else:
            self._mail.post(author, content["to"], content["body"], content["is_broadcast"])

    def _pc_of_bare_name(self, name: str) -> Peer | None:
        found = self.peers.meant_by(name)
        if len(found) <= 1:
            return found[0] if found else None
        choices = " or ".join(address_of(name, each.pc) for each in found)
        raise BachError(f"{name} is online on several other PCs. Nothing was sent.", f"Write to {choices}.")

    def _pack(
        self,
        sender: Author,
        name: str,
        peer: Peer,
        body: str,
        is_broadcast: bool = False,
        conversation: str | None = None,
    ) -> Message:
        from runtime.partners.parcels import Parcels  # mail on one PC needs none of this
        from statemachines.parcel import Kind

        content = {
            "sender": sender.name,
            "conversation": sender.conversation,
            "is_person": sender.is_person,
            # Other mail has none, so that it waits for the next of its name in any project there.
            "place": sender.place if is_broadcast else None,
            "to": name,
            "to_conversation": conversation,
            "is_broadcast": is_broadcast,
            "body": body,
        }
        with self._engine.database:
            message = self._mail.record_for_peer(sender, address_of(name, peer.pc), body, _activity(peer, name))
            Parcels(self._engine).pack(peer, Kind.MAIL, content, mail=message.id, partner=sender.name)
        return message


def _activity(peer: Peer, name: str) -> str | None:
    """None if that is not known."""
    if not peer.is_running:
        return None
    colleague = peer.agent(name)
    return (colleague.activity or ONLINE) if colleague else OFFLINE
