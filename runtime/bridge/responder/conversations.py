"""Which conversation of the responder each chat is in, so that its next message continues that one."""

from typing import NamedTuple

from runtime.bridge.config import ResponderOptions
from runtime.bridge.memory import BridgeMemory
from runtime.eventlog.database import Database
from runtime.partners.deliveries import Delivery

_OPEN = "open "


class StoredConversation(NamedTuple):
    """A chat's conversation as it was stored at one moment."""

    stored: str | None

    @property
    def id(self) -> str | None:
        """The agent client's name for it, or None if the next message begins a new one."""
        if self.stored and self.stored.startswith(_OPEN):
            return self.stored.removeprefix(_OPEN)
        return None


class Conversations:
    """Keeps one conversation for each chat. Each method takes a message from that chat."""

    def __init__(self, database: Database, responder: ResponderOptions | None) -> None:
        self._memory = BridgeMemory(database)
        self._agent = responder.agent if responder else None
        self._folder = responder.cwd if responder else None

    def current(self, message: Delivery) -> StoredConversation:
        return StoredConversation(self._memory.recall(self._key(message)))

    def keep(self, message: Delivery, conversation_id: str, before: StoredConversation) -> None:
        """Notes where a run has ended, unless `/new` has come since `before`."""
        if self.current(message) == before:
            self._memory.keep(self._key(message), _OPEN + conversation_id)

    def end(self, message: Delivery) -> None:
        """For `/new`. Each end is stored differently, so that `keep` notices a second one."""
        self._memory.keep(self._key(message), f"ended by {message.id}")

    def forget(self, message: Delivery) -> None:
        self._memory.keep(self._key(message), None)

    def _key(self, message: Delivery) -> str:
        """It holds the folder, since a client keeps its conversations by folder."""
        return f"conversation {message.address} {self._agent} {self._folder!a}"
