"""Whom a partner's changes are filed under. Names are reused, so that is its conversation."""

from typing import NamedTuple

from runtime.eventlog.engine import Engine, Instance
from runtime.partners.caller import SUBAGENT, TERMINAL
from runtime.partners.conversations import ConversationLookup
from runtime.partners.roster import Roster
from statemachines.partner import PARTNER, Opener


class ChangeAuthor(NamedTuple):
    """A partner at one moment. Without hooks it has neither conversation nor turn."""

    partner: str
    conversation: str | None
    turn: float | None
    task: str | None


def conversation_behind(engine: Engine, name: str) -> Instance | None:
    """A partner's conversation, if it has hooks. Also one that has just ended, whose last work enters history then."""
    facts = engine.instance(PARTNER, name).context
    if facts.get("opened_by") not in (Opener.STARTUP, Opener.FIRST_COMMAND) or facts["owner"].startswith(TERMINAL):
        return None
    lookup = ConversationLookup(engine)
    return lookup.of_caller(facts["owner"]) or lookup.last_of_caller(facts["owner"])


def author_now(engine: Engine, partner: str) -> ChangeAuthor:
    """Whom a partner's change is filed under just now.

    A subagent's changes belong to its parent's conversation and turn, so that undoing the parent includes them.
    """
    roster = Roster(engine)
    conversation = conversation_behind(engine, partner)
    if conversation is None:
        return ChangeAuthor(partner, None, None, roster.task_of(partner))
    parent_key, is_subagent, _ = conversation.context["caller"].partition(SUBAGENT)
    if is_subagent:
        conversation = ConversationLookup(engine).of_caller(parent_key) or conversation
    facts = conversation.context
    return ChangeAuthor(partner, conversation.name, facts["turn_began"], roster.task_of(facts["partner"]))
