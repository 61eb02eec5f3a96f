"""The connector: one instance for each chat service, which says how its polls have gone.

Polling never ends by itself. A good poll after a good one is a timestamp and no event, and neither is a failure
with the cause of the last.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Machine, MainPath, StateInfo


class State(StrEnum):
    """Where a connector can stand. The table below says what each means."""

    UNTRIED = auto()
    LISTENING = auto()
    FAILING = auto()
    REFUSED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    POLLED = auto()
    POLL_FAILED = auto()


class Activity(StrEnum):
    """What a driver keeps doing while it is in a state."""

    POLL = auto()
    BACK_OFF = auto()
    WAIT_LONG = auto()


def refused_anew(lasting: bool, cause: str, last_cause: str | None) -> bool:
    """A new fault that waiting is unlikely to cure, such as a wrong token."""
    return lasting and cause != last_cause


def new_cause(cause: str, last_cause: str | None) -> bool:
    """The last poll was good, or failed for another reason."""
    return cause != last_cause


_ALL = (State.UNTRIED, State.LISTENING, State.FAILING, State.REFUSED)

CONNECTOR = Machine(
    "connector",
    "How the polls of one chat service have gone.",
    main_paths=(
        MainPath(
            "The first good poll shows that the service answers, and further good polls change nothing. After a "
            "failed poll the connector tries again, with growing pauses, until a good one brings it back.",
            steps=(
                (Trigger.POLLED, State.LISTENING),
                (Trigger.POLL_FAILED, State.FAILING),
                (Trigger.POLLED, State.LISTENING),
            ),
        ),
    ),
    states=(
        StateInfo(State.UNTRIED, "Never polled.", does=Activity.POLL),
        StateInfo(State.LISTENING, "The last poll was good.", does=Activity.POLL),
        StateInfo(State.FAILING, "The last poll failed; the pauses grow.", does=Activity.BACK_OFF),
        StateInfo(
            State.REFUSED, "The service refuses; it is asked rarely, so that it bans nobody.", does=Activity.WAIT_LONG
        ),
    ),
    edges=(
        *(Edge(s, Trigger.POLLED, State.LISTENING) for s in _ALL if s != State.LISTENING),
        *(Edge(s, Trigger.POLL_FAILED, State.REFUSED, when=refused_anew) for s in _ALL),
        *(Edge(s, Trigger.POLL_FAILED, State.FAILING, when=new_cause) for s in _ALL),
    ),
    triggers={
        Trigger.POLLED: "A poll was answered, and what it brought is stored.",
        Trigger.POLL_FAILED: "A poll or its acknowledgement has failed.",
    },
    keeps=("cause",),
    may_come_late={Trigger.POLLED: "The poll before it was good too, and has said all that there is to say."},
)
