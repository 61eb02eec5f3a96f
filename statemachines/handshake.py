"""The handshake: one instance for each partner, peer and folder.

Each side keeps its own instance and sees only the other's file, so the peer may be BACH or a model
that writes the file by hand. A request stays open after its sender stops waiting: agents that only
run commands answer at their next one, which may be minutes later.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Machine, State


class Effect(StrEnum):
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
_OPEN = ("requested", "unanswered")

HANDSHAKE = Machine(
    "handshake",
    "One partner's agreement with one peer to follow protocol V3 in one folder.",
    states=(
        State("none", "Nothing asked, nothing agreed."),
        State("requested", "The request is in the folder."),
        State("unanswered", "The partner has stopped waiting; the request stands."),
        State("accepted", "Both follow V3."),
    ),
    edges=(
        Edge("none", "peer_seen", "requested", then=_WRITE),
        Edge("none", "looked", "accepted", when=peer_asks, then=_WRITE),
        Edge("requested", "waited", "unanswered", when=out_of_time),
        Edge("unanswered", "asked_again", "requested", then=_WRITE),
        *(Edge(s, "looked", "accepted", when=peer_accepts, then=_WRITE) for s in _OPEN),
        *(Edge(s, "looked", "accepted", when=peer_asks, then=_WRITE) for s in (*_OPEN, "accepted")),
        *(Edge(s, "looked", "none", when=peer_gone, then=_WRITE) for s in (*_OPEN, "accepted")),
        *(Edge(s, "partner_left", "none", then=_WRITE) for s in (*_OPEN, "accepted")),
    ),
    triggers={
        "peer_seen": "`presence` or `handshake` found the peer active.",
        "looked": "The partner has read the peer's presence and handshake files.",
        "waited": "`handshake` is still without an answer.",
        "asked_again": "`handshake` was run again.",
        "partner_left": "The partner clocked out or died.",
    },
    keeps=("partner", "peer", "folder", "request"),
)
