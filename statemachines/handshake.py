"""The handshake: one instance for each partner, peer and folder.

Each side keeps its own instance and sees only the other's file, so the peer may be BACH or a model
that writes the file by hand. A request stays open after its sender stops waiting: agents that only
run commands answer at their next one, which may be minutes later.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Finished, Machine, MainPath, StateInfo


class State(StrEnum):
    """Where a handshake can stand. The table below says what each means."""

    NONE = auto()
    REQUESTED = auto()
    UNANSWERED = auto()
    ACCEPTED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    PEER_SEEN = auto()
    LOOKED = auto()
    WAITED = auto()
    ASKED_AGAIN = auto()
    PARTNER_LEFT = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    WRITE_FILE = auto()


def peer_gone(present: bool) -> bool:
    """The peer is no longer active in the folder."""
    return not present


def peer_asks(request: str | None, answered: str | None) -> bool:
    """The peer's file holds a request to this partner that has not been answered."""
    return request is not None and request != answered


def peer_accepts(accepts: bool) -> bool:
    """The peer's file names this partner and says ACCEPTED."""
    return accepts


def out_of_time(waited: float, limit: float) -> bool:
    """The caller has waited as long as it was willing to."""
    return waited >= limit


_WRITE = (Effect.WRITE_FILE,)
_OPEN = (State.REQUESTED, State.UNANSWERED)

HANDSHAKE = Machine(
    "handshake",
    "One partner's agreement with one peer to follow protocol V3 in one folder.",
    main_paths=(
        MainPath(
            "A partner sees a peer at work in its folder and writes a request there. The peer answers in a file of "
            "its own, and from then on both follow protocol V3. The agreement ends when the partner leaves.",
            steps=(
                (Trigger.PEER_SEEN, State.REQUESTED),
                (Trigger.LOOKED, State.ACCEPTED),
                (Trigger.PARTNER_LEFT, State.NONE),
            ),
        ),
    ),
    states=(
        StateInfo(State.NONE, "Nothing asked, nothing agreed."),
        StateInfo(State.REQUESTED, "The request is in the folder."),
        StateInfo(State.UNANSWERED, "The partner has stopped waiting; the request stands."),
        StateInfo(State.ACCEPTED, "Both follow V3."),
    ),
    edges=(
        Edge(State.NONE, Trigger.PEER_SEEN, State.REQUESTED, then=_WRITE),
        Edge(State.NONE, Trigger.LOOKED, State.ACCEPTED, when=peer_asks, then=_WRITE),
        Edge(State.REQUESTED, Trigger.WAITED, State.UNANSWERED, when=out_of_time),
        Edge(State.UNANSWERED, Trigger.ASKED_AGAIN, State.REQUESTED, then=_WRITE),
        *(Edge(s, Trigger.LOOKED, State.ACCEPTED, when=peer_accepts, then=_WRITE) for s in _OPEN),
        *(Edge(s, Trigger.LOOKED, State.ACCEPTED, when=peer_asks, then=_WRITE) for s in (*_OPEN, State.ACCEPTED)),
        *(Edge(s, Trigger.LOOKED, State.NONE, when=peer_gone, then=_WRITE) for s in (*_OPEN, State.ACCEPTED)),
        *(Edge(s, Trigger.PARTNER_LEFT, State.NONE, then=_WRITE) for s in (*_OPEN, State.ACCEPTED)),
    ),
    triggers={
        Trigger.PEER_SEEN: "`presence` or `handshake` found the peer active.",
        Trigger.LOOKED: "The partner has read the peer's presence and handshake files.",
        Trigger.WAITED: "`handshake` is still without an answer.",
        Trigger.ASKED_AGAIN: "`handshake` was run again.",
        Trigger.PARTNER_LEFT: "The partner clocked out or died.",
    },
    may_come_late={
        Trigger.PEER_SEEN: "The peer has been asked before.",
        Trigger.ASKED_AGAIN: "The request is still awaited, or has been answered.",
        Trigger.WAITED: "Another of the partner's commands has seen the answer.",
        Trigger.PARTNER_LEFT: "Another command has cleaned up after the partner.",
    },
    finished=Finished(also_in=(State.NONE,), kept_days=1),
    keeps=("partner", "peer", "folder", "request"),
)
