"""The connector: one instance for each chat service, which says how its polls have gone.

Polling never ends by itself. A good poll after a good one is a timestamp and no event, and neither is a failure
with the cause of the last.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Machine, State


class Activity(StrEnum):
    POLL = auto()
    BACK_OFF = auto()
    WAIT_LONG = auto()


def refused_anew(lasting: bool, cause: str, last_cause: str | None) -> bool:
    """A new fault that waiting is unlikely to cure, such as a wrong token."""
    return lasting and cause != last_cause


def new_cause(cause: str, last_cause: str | None) -> bool:
    """The last poll was good, or failed for another reason."""
    return cause != last_cause


_ALL = ("untried", "listening", "failing", "refused")

CONNECTOR = Machine(
    "connector",
    "How the polls of one chat service have gone.",
    states=(
        State("untried", "Never polled.", does=Activity.POLL),
        State("listening", "The last poll was good.", does=Activity.POLL),
        State("failing", "The last poll failed; the pauses grow.", does=Activity.BACK_OFF),
        State("refused", "The service refuses; it is asked rarely, so that it bans nobody.", does=Activity.WAIT_LONG),
    ),
    edges=(
        *(Edge(s, "polled", "listening") for s in _ALL if s != "listening"),
        *(Edge(s, "poll_failed", "refused", when=refused_anew) for s in _ALL),
        *(Edge(s, "poll_failed", "failing", when=new_cause) for s in _ALL),
    ),
    triggers={
        "polled": "A poll was answered, and what it brought is stored.",
        "poll_failed": "A poll or its acknowledgement has failed.",
    },
    keeps=("cause",),
)
