"""The peer: one instance for each other PC whose daemon has published its status in the shared store.

A status that only renews the last is no event. A peer that has stopped or fallen silent still gets mail, which waits.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Machine, MainPath, StateInfo


class State(StrEnum):
    """Where a peer can stand. The table below says what each means."""

    UNKNOWN = auto()
    RUNNING = auto()
    SILENT = auto()
    STOPPED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    LOOKED = auto()
    NAME_SHARED = auto()
    FORGET_ASKED = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    PASS_PARCELS_ON = auto()
    DROP_PARCELS = auto()


def has_stopped(is_stopped: bool) -> bool:
    """Its daemon has written its last status."""
    return is_stopped


def fell_silent(is_stopped: bool, age: float, limit: float) -> bool:
    """Its daemon was running, and has written no status for `torch_expiry_seconds`."""
    return not is_stopped and age > limit


def is_running(is_stopped: bool, age: float, limit: float) -> bool:
    """Its daemon has written its status lately."""
    return not is_stopped and age <= limit


def is_replaced(has_this_pcs_name: bool, later_one_runs: bool) -> bool:
    """The installation that now has its name is running."""
    return has_this_pcs_name or later_one_runs


_ABSENT = (State.SILENT, State.STOPPED)
_PASS_ON = (Effect.PASS_PARCELS_ON,)

PEER = Machine(
    "peer",
    "Another PC that exchanges mail with this one.",
    main_paths=(
        MainPath(
            "Another PC's daemon publishes its status, and renews it with each heartbeat. Its last says that it has "
            "stopped.",
            steps=((Trigger.LOOKED, State.RUNNING), (Trigger.LOOKED, State.STOPPED)),
        ),
    ),
    states=(
        StateInfo(State.UNKNOWN, "Never heard of, or forgotten until it writes again."),
        StateInfo(State.RUNNING, "Its daemon runs."),
        StateInfo(State.SILENT, "It sleeps, is cut off, or was killed."),
        StateInfo(State.STOPPED, "Its daemon has ended."),
    ),
    edges=(
        *(Edge(s, Trigger.LOOKED, State.RUNNING, when=is_running) for s in State if s != State.RUNNING),
        *(Edge(s, Trigger.LOOKED, State.STOPPED, when=has_stopped) for s in State if s != State.STOPPED),
        *(Edge(s, Trigger.LOOKED, State.SILENT, when=fell_silent) for s in State if s != State.SILENT),
        *(Edge(s, Trigger.NAME_SHARED, State.UNKNOWN, when=is_replaced, then=_PASS_ON) for s in _ABSENT),
        *(Edge(s, Trigger.FORGET_ASKED, State.UNKNOWN, then=(Effect.DROP_PARCELS,)) for s in (State.RUNNING, *_ABSENT)),
    ),
    triggers={
        Trigger.LOOKED: "The daemon has looked at the newest status of that PC.",
        Trigger.NAME_SHARED: "This installation, or one that was heard later, has the same name.",
        Trigger.FORGET_ASKED: "`bach pc forget`.",
    },
    keeps=("peer_pc",),
    may_come_late={Trigger.NAME_SHARED: "It runs too, so two PCs have one name. The status warns of that."},
)
