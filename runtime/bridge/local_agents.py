"""The agents on this PC and their locks, as far as a chat needs them."""

import difflib
import threading
from contextlib import suppress
from dataclasses import dataclass

from loguru import logger

from runtime.agents.hook_state import waker_state
from runtime.eventlog.engine import Engine, Instance
from runtime.partners.extras import Extras
from runtime.partners.mail import Mail
from runtime.partners.names import KNOWN, NAME_LIMIT
from runtime.partners.peers import Peers
from runtime.partners.request import request_of_this_process
from runtime.partners.roster import Colleague, Roster
from runtime.system.errors import BachError
from runtime.system.processes import is_alive
from runtime.workspace import conversations, locking, sessions
from runtime.workspace.workspace import Workspace
from statemachines import conversation
from statemachines.conversation import CONVERSATION
from statemachines.lock import State

SLIP_LIKENESS = 0.8


@dataclass(frozen=True)
class ListedLock:
    """A lock that a partner holds or waits for, as `/locks` shows it."""

    path: str
    partner: str
    is_waiting: bool
    age: float
    """Seconds since it was taken or renewed."""


@dataclass(frozen=True)
class Recipient:
    """A partner that a message from a chat is for."""

    name: str
    conversation: Instance | None
    """None for a partner without hooks, and for a name that is offline."""
    colleague: Colleague | None
    """None unless it is online."""

    def reply_extras(self) -> Extras:
        """What a message in the chat must carry so that a reply to it goes to this partner."""
        return Extras(agent=self.name, conversation=self.conversation.name if self.conversation else None)


class LocalAgents:
    """Tells who works on this PC, and what they have locked.

    It must use the `Database` of the engine that it is given: the router asks it in the middle of a transaction.
    """

    def __init__(self, engine: Engine) -> None:
        self.workspace = Workspace(engine)
        request = request_of_this_process(lambda words: logger.warning("{}", words))
        self.request = request.speaking_for(engine.actor or "")
        self._engine = engine
        self._roster = Roster(engine)
        self._sweeping = threading.Lock()
        self.mail = Mail(engine, self._roster)

    def online(self) -> list[Colleague]:
        return sessions.online(self.workspace, self.request)

    def knows(self, name: str) -> bool:
        """Whether mail to this name has a reader, now or later."""
        return sessions.is_known(self.workspace, self.request, name)

    def name_close_to(self, word: str) -> str | None:
        """The partner for whose name this may be a slip."""
        elsewhere = [each for peer in Peers(self._engine).all() for each in peer.agents]
        names = [*(each.name for each in (*self._roster.online(), *elsewhere)), *KNOWN]
        unnumbered = word[:NAME_LIMIT].rstrip("-0123456789.!?")
        return next(iter(difflib.get_close_matches(unnumbered, names, 1, SLIP_LIKENESS)), None)

    def recipient(self, name: str, conversation_id: str | None = None) -> Recipient:
        """With a conversation, it is that one, whoever has the name by now."""
        if conversation_id and (known := self._engine.instance(CONVERSATION, conversation_id)).event:
            name = known.context["partner"]
            return Recipient(name, known, self._roster.find_online(name) if known.state in conversation.LIVE else None)
        colleague = self._roster.find_online(name)
        return Recipient(name, self._roster.conversation_of(name) if colleague else None, colleague)

    def can_be_woken(self, recipient: Recipient) -> bool:
        """Whether a hook waits in its client's background for mail."""
        settings = self._engine.settings
        if recipient.conversation is None or not settings.wake_agents:
            return False
        waker = waker_state(settings, recipient.conversation.context["process"])
        return bool(is_alive(waker.facts.get("process")))

    def locks(self) -> list[ListedLock]:
        """From the database alone, since no project folder may be touched in a transaction."""
        now = self.workspace.clock.now()
        return [
            ListedLock(claim.target.path, claim.partner, claim.state == State.WAITING, max(0, now - claim.beat))
            for claim in locking.recorded_claims(self.workspace, self.request)
        ]

    def changed_by(self, partner: str, since: float) -> list[str]:
        return sessions.files_changed_by(self.workspace, partner, since)

    def inspect_conversations(self) -> None:
        """Finds out which clients have died, or have begun to ask without a hook."""
        conversations.sweep(self.workspace, self.request)

    def sweep(self) -> None:
        """Cleans up after partners that have died. A project folder in trouble must not hold up mail."""
        with self._sweeping, suppress(BachError):
            sessions.sweep(self.workspace, self.request)
