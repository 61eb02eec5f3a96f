"""The agents that are at work now, and which of them a recorded change belongs to."""

import os
from typing import NamedTuple

from runtime.changes.authors import author_now
from runtime.eventlog.engine import Engine
from runtime.history.versions import History, Record
from runtime.partners.caller import SUBAGENT
from runtime.partners.lookup import session_alive
from runtime.partners.roster import Colleague, Roster
from runtime.partners.routes import is_users_name
from runtime.system.paths import path_key
from statemachines.conversation import IN_A_TURN
from statemachines.partner import PARTNER


class LiveAgent(NamedTuple):
    """A partner that is online, and is not the person."""

    name: str
    task: str | None
    conversation: str | None
    """None if it has no hooks."""
    filed_under: str | None
    """The conversation that its changes name. For a subagent that is its parent's."""
    began: float
    checkout: str | None
    is_in_a_turn: bool

    @property
    def is_subagent(self) -> bool:
        return self.conversation != self.filed_under


class LiveAgents:
    """The live agents at one moment."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._roster = Roster(engine)
        self.all = [self._agent(each) for each in self._roster.online() if self._is_live_agent(each.name)]

    def others_than(self, partner: str) -> list[LiveAgent]:
        return [agent for agent in self.all if not self.speaks_for(partner, agent.name)]

    def speaks_for(self, partner: str, other: str) -> bool:
        """Whether the other is the partner itself, another name of the same agent, or its parent."""
        own, others = (self._engine.instance(PARTNER, name).context.get("owner") for name in (partner, other))
        if not (own and others and self._roster.conversation_of(partner)):
            return partner == other  # one terminal may speak for several agents
        return bool(own == others or own.startswith(others + SUBAGENT))

    def authors_of(self, record: Record) -> list[LiveAgent]:
        """The live agents that a change belongs to: one at most, unless it is unclear.

        The work of a subagent that has ended is its parent's.
        """
        origin = record.origin
        present = [agent for agent in self.all if agent.began <= record.at]
        if origin.candidates:
            return [agent for agent in present if agent.name in origin.candidates]
        named = [each for each in present if each.name == origin.partner and each.filed_under == origin.conversation]
        if named or origin.conversation is None:
            return named
        return [agent for agent in self.all if agent.conversation == origin.conversation]

    def changed_below(self, history: History, path: str) -> list[str]:
        """The files at or below a path that have had an author since the oldest of these agents began."""
        key, since = path_key(path), min((agent.began for agent in self.all), default=float("inf"))
        below = os.path.join(key, "")
        query = (
            "SELECT DISTINCT ifnull(spelling, path) FROM versions WHERE (path = ? OR path BETWEEN ? AND ?) "
            "AND +at >= ? AND certainty IS NOT NULL"
        )
        return [file for (file,) in history.database.rows(query, (key, below, f"{below}\U0010ffff", since))]

    def _is_live_agent(self, name: str) -> bool:
        """One whose client has died is online until a sweep finds that."""
        return not is_users_name(name) and session_alive(self._engine.instance(PARTNER, name)) is not False

    def _agent(self, colleague: Colleague) -> LiveAgent:
        name = colleague.name
        conversation = self._roster.conversation_of(name)
        if conversation is None:
            began = self._engine.instance(PARTNER, name).context.get("since", self._engine.clock.now())
            return LiveAgent(name, colleague.task, None, None, began, colleague.checkout, is_in_a_turn=False)
        return LiveAgent(
            name=name,
            task=colleague.task,
            conversation=conversation.name,
            filed_under=author_now(self._engine, name).conversation,
            began=conversation.context["began"],
            checkout=colleague.checkout,
            is_in_a_turn=colleague.activity in IN_A_TURN,
        )
