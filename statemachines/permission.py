"""The permission request: one instance for each tool call that waits for its user, if the chat may answer.

A hook of the client opens it and waits. The daemon offers it in the chat once the person seems away. Only a message
from the chat answers it, and only that hook can pass the answer on, so the answer counts for that one call. Whenever
the request ends without an answer, the hook says nothing, and the client's own prompt stands.

Some clients show their prompt while the hook waits. Others show it only afterwards: their hook *holds the prompt*, and
so must not wait for a person who is at the desk, or for a daemon that is not there.

An agent can have several requests at once, and run other tools meanwhile. So a request goes by its own call, and not by
whether its conversation is asking.
"""

from enum import StrEnum, auto

from statemachines import conversation
from statemachines.away import desk_has_had_its_time, is_away
from statemachines.core import Edge, Machine, MainPath, StateInfo

OFFER_SECONDS = 3
"""How long a hook that holds the prompt waits for the daemon."""
REPORT_SECONDS = 3
"""How long a client may take to note that it shows a prompt."""


class State(StrEnum):
    """Where a request can stand. The table below says what each means."""

    NEW = auto()
    OPEN = auto()
    OFFERED = auto()
    ANSWERED = auto()
    ALLOWED = auto()
    DENIED = auto()
    WITHDRAWN = auto()
    EXPIRED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    REQUESTED = auto()
    LOOKED = auto()
    CHAT_ANSWERED = auto()
    COLLECTED = auto()
    CALL_ENDED = auto()
    INSPECTED = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    OFFER = auto()
    CLOSE = auto()
    """Its text is forgotten, and its messages in the chat lose their buttons and say how it has ended."""


def may_be_relayed(is_on: bool, holds_prompt: bool, torch_is_here: bool, reaches_holder: bool = False) -> bool:
    """Approvals are on. If the hook holds the prompt, this PC's daemon also has the torch, or reaches its holder."""
    return is_on and (torch_is_here or reaches_holder or not holds_prompt)


def no_chat_can_answer(chats: int) -> bool:
    """No connector has both an allow list and a `notify`."""
    return chats == 0


def person_is_away(
    said_away: bool, prompt_age: float | None, away_limit: float, age: float, holds_prompt: bool
) -> bool:
    """The person has said `/away`, or has neither sent a prompt for a while nor answered a prompt that is shown."""
    has_waited = holds_prompt or desk_has_had_its_time(said_away, age, away_limit)
    return is_away(said_away, prompt_age, away_limit) and has_waited


def desk_must_ask(holds_prompt: bool) -> bool:
    """The person seems to be at the desk, where the hook keeps the prompt from them."""
    return holds_prompt


def person_is_back(said_away: bool, prompt_age: float | None, away_limit: float, holds_prompt: bool) -> bool:
    """The person has returned to the desk, where the hook keeps the prompt from them."""
    return holds_prompt and not is_away(said_away, prompt_age, away_limit)


def no_longer_asked(
    alive: bool | None,
    client_alive: bool | None,
    holds_prompt: bool,
    report: str | None,
    report_age: float | None,
    age: float,
) -> bool:
    """Its hook or its client has ended, or the client has noted that the prompt which it showed is gone."""
    if alive is False or client_alive is False:
        return True
    if holds_prompt or report_age is None or report == conversation.State.ASKING:
        return False
    return report_age < age or age > REPORT_SECONDS


def no_daemon_looked(holds_prompt: bool, age: float) -> bool:
    """The hook holds the prompt, and no daemon has taken up the request in 3 s."""
    return holds_prompt and age > OFFER_SECONDS


def out_of_time(age: float, limit: float) -> bool:
    """It was offered too long ago."""
    return age > limit


def answer_counts(has_author: bool, allows: bool, was_shown_whole: bool, age: float, limit: float) -> bool:
    """An allowed sender has answered in time. To allow it, that chat must have been shown all of it."""
    return has_author and not out_of_time(age, limit) and (was_shown_whole or not allows)


def chat_allows(allows: bool) -> bool:
    """The answer was Allow."""
    return allows


WAITING = (State.OPEN, State.OFFERED, State.ANSWERED)
_CLOSE = (Effect.CLOSE,)

PERMISSION = Machine(
    "permission",
    "One tool call that waits for its user, who may answer from the chat.",
    main_paths=(
        MainPath(
            "A client asks for a permission, and its hook opens a request. The person seems away, so the daemon "
            "shows the call in the chat. They press Allow, and the hook passes that on to its client.",
            steps=(
                (Trigger.REQUESTED, State.OPEN),
                (Trigger.LOOKED, State.OFFERED),
                (Trigger.CHAT_ANSWERED, State.ANSWERED),
                (Trigger.COLLECTED, State.ALLOWED),
            ),
        ),
    ),
    states=(
        StateInfo(State.NEW, "Not made yet."),
        StateInfo(State.OPEN, "Its hook waits. The chat has not heard of it."),
        StateInfo(State.OFFERED, "It is shown in the chat."),
        StateInfo(State.ANSWERED, "The chat has answered, and the hook has yet to see that."),
        StateInfo(State.ALLOWED, "The hook has allowed the call.", final=True),
        StateInfo(State.DENIED, "The hook has denied the call.", final=True),
        StateInfo(State.WITHDRAWN, "It is left to the desk, or has been settled there.", final=True),
        StateInfo(State.EXPIRED, "No answer came in time. The client's own prompt stands.", final=True),
    ),
    edges=(
        Edge(State.NEW, Trigger.REQUESTED, State.OPEN, when=may_be_relayed),
        Edge(State.OPEN, Trigger.LOOKED, State.WITHDRAWN, when=no_chat_can_answer, then=_CLOSE),
        Edge(State.OPEN, Trigger.LOOKED, State.OFFERED, when=person_is_away, then=(Effect.OFFER,)),
        Edge(State.OPEN, Trigger.LOOKED, State.WITHDRAWN, when=desk_must_ask, then=_CLOSE),
        Edge(State.OFFERED, Trigger.LOOKED, State.WITHDRAWN, when=person_is_back, then=_CLOSE),
        Edge(State.OFFERED, Trigger.CHAT_ANSWERED, State.ANSWERED, when=answer_counts),
        Edge(State.ANSWERED, Trigger.COLLECTED, State.ALLOWED, when=chat_allows, then=_CLOSE),
        Edge(State.ANSWERED, Trigger.COLLECTED, State.DENIED, then=_CLOSE),
        *(Edge(s, Trigger.CALL_ENDED, State.WITHDRAWN, then=_CLOSE) for s in WAITING),
        *(Edge(s, Trigger.INSPECTED, State.WITHDRAWN, when=no_longer_asked, then=_CLOSE) for s in WAITING),
        Edge(State.OPEN, Trigger.INSPECTED, State.WITHDRAWN, when=no_daemon_looked, then=_CLOSE),
        Edge(State.OFFERED, Trigger.INSPECTED, State.EXPIRED, when=out_of_time, then=_CLOSE),
    ),
    triggers={
        Trigger.REQUESTED: "A client has run its hook for a permission that it would ask its user for.",
        Trigger.LOOKED: "The daemon has looked whether the person is at the desk.",
        Trigger.CHAT_ANSWERED: "`/yes` or `/no` has come with its id, typed or from a button.",
        Trigger.COLLECTED: "Its hook has looked for an answer.",
        Trigger.CALL_ENDED: "Another hook has seen that the call has run, or that its batch or turn is over.",
        Trigger.INSPECTED: "Its hook or the daemon has looked at the agent, the hook's process and the time.",
    },
    keeps=("partner", "conversation", "asker", "mark", "process", "holds_prompt", "limit", "allows"),
    may_come_late={
        Trigger.LOOKED: "It has an answer already, or has ended.",
        Trigger.CHAT_ANSWERED: "It has an answer already, has ended, or is another PC's. The chat is told so.",
        Trigger.COLLECTED: "There is no answer to collect.",
        Trigger.CALL_ENDED: "It has ended.",
        Trigger.INSPECTED: "It has ended.",
    },
)
