"""The alert: one instance for each piece of news from an agent at the desk that the user wants in the chat.

It is raised in the transaction that moves the agent's conversation, and sent in the one that fills the outbox. So it
is neither lost nor doubled, whenever the daemon runs. It waits until the person seems away, and is dropped if they
have seen it at the desk by then.
"""

from collections.abc import Sequence
from enum import StrEnum, auto

from statemachines.away import desk_has_had_its_time, is_away
from statemachines.conversation import IN_A_TURN
from statemachines.core import Edge, Machine, MainPath, StateInfo

STALE_SECONDS = 12 * 3600
SETTLE_SECONDS = 1
"""A permission request may follow in another hook, and says more than the alert."""


class Kind(StrEnum):
    """What an alert tells of. The setting `news` lists those that are wanted."""

    ASKING = auto()
    FINISHED = auto()
    DIED = auto()


class State(StrEnum):
    """Where an alert can stand. The table below says what each means."""

    NEW = auto()
    WAITING = auto()
    SENT = auto()
    DROPPED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    RAISED = auto()
    LOOKED = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    SEND = auto()
    FORGET_TEXT = auto()


def worth_telling(
    kind: str,
    wanted: Sequence[str],
    is_desk_agent: bool,
    is_broken_off: bool,
    has_failed: bool,
    was: str,
    turn_seconds: float,
    long_turn: float,
) -> bool:
    """The user wants this kind, and has not caused it. It is no subagent's or responder's, and no short turn's end."""
    if kind == Kind.FINISHED and turn_seconds < long_turn:
        return False
    if kind == Kind.DIED and (was not in IN_A_TURN or (is_broken_off and not has_failed)):
        return False
    return kind in wanted and is_desk_agent


def outdated(kind: str, is_still_asking: bool, age: float, prompt_age: float | None, said_away: bool) -> bool:
    """The question is settled. Of other news: the person has been at the desk since, or it is half a day old."""
    if kind == Kind.ASKING:
        return not is_still_asking
    return age > STALE_SECONDS or (not said_away and prompt_age is not None and prompt_age < age)


def told_by_a_request(kind: str, offered_requests: int) -> bool:
    """The chat has been shown the permission that the agent asks for."""
    return kind == Kind.ASKING and offered_requests > 0


def is_due(
    said_away: bool, prompt_age: float | None, away_limit: float, age: float, last_news_age: float | None, gap: float
) -> bool:
    """The person seems away, and the last news is long enough ago."""
    if age < SETTLE_SECONDS or (last_news_age is not None and last_news_age < gap):
        return False
    return is_away(said_away, prompt_age, away_limit) and desk_has_had_its_time(said_away, age, away_limit)


_FORGET = (Effect.FORGET_TEXT,)

ALERT = Machine(
    "alert",
    "One piece of news from an agent at the desk, for the chat.",
    main_paths=(
        MainPath(
            "An agent asks, ends a long turn or dies in one. Once the person seems away, the daemon sends that, "
            "together with all other news that is due.",
            steps=((Trigger.RAISED, State.WAITING), (Trigger.LOOKED, State.SENT)),
        ),
    ),
    states=(
        StateInfo(State.NEW, "Not raised yet."),
        StateInfo(State.WAITING, "Waits until the person is away, and this PC can reach the chat."),
        StateInfo(State.SENT, "It is in the outbox.", final=True),
        StateInfo(State.DROPPED, "It is no news any more.", final=True),
    ),
    edges=(
        Edge(State.NEW, Trigger.RAISED, State.WAITING, when=worth_telling),
        Edge(State.WAITING, Trigger.LOOKED, State.DROPPED, when=outdated, then=_FORGET),
        Edge(State.WAITING, Trigger.LOOKED, State.DROPPED, when=told_by_a_request, then=_FORGET),
        Edge(State.WAITING, Trigger.LOOKED, State.SENT, when=is_due, then=(Effect.SEND, *_FORGET)),
    ),
    triggers={
        Trigger.RAISED: "A conversation has begun to ask, or its turn has ended in any way.",
        Trigger.LOOKED: "The daemon has looked at the agent, and whether the person is at the desk.",
    },
    keeps=("kind", "is_broken_off", "partner", "conversation", "checkout", "since", "turn_began", "turn_seconds"),
    may_come_late={Trigger.LOOKED: "An earlier tenure's thread has sent it."},
)
