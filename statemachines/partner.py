"""The partner: one instance for each name.

A name belongs to one caller at a time, and a caller that is refused one tries the next (`claude-2`).
An agent whose client is known to live stays online, however long it is silent. Any other session that times out is
`crashed`, but its name stays reserved while its process is known to live, or while it has yet to be told of a lease
that it lost. So it comes back as itself, and is refused rather than writing under a newcomer's lease.

BACH clocks its agents in by writing rows of `partner_presence` and fires no events. Such a row holds
its name too (`bach_row`), until it falls silent.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Finished, Machine, MainPath, StateInfo

RESERVED_SECONDS = 86400


class State(StrEnum):
    """Where a partner can stand. The table below says what each means."""

    OFFLINE = auto()
    ONLINE = auto()
    CRASHED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    CLOCKED_IN = auto()
    NAMED = auto()
    TASK_SET = auto()
    PROGRAM_LEFT = auto()
    CLOCKED_OUT = auto()
    INSPECTED = auto()


class Opener(StrEnum):
    """What opened a session."""

    STARTUP = auto()
    """`--startup`, or a client's hook."""
    FIRST_COMMAND = auto()
    """Any other command of a caller that was not clocked in."""
    PROGRAM = auto()
    """`Partner()` in Python."""
    NAME = auto()
    """A command with `--partner`."""


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    BEGIN_SESSION = auto()
    """With a new id and no task, watched through the caller's process."""
    RESUME_SESSION = auto()
    """With a new id, and the task that it had before it fell silent."""
    ADD_PROCESS = auto()
    """The session goes on, and is also watched through the caller's process."""
    FORGET_DEAD_PROCESSES = auto()
    OPEN_ROW = auto()
    CLOSE_ROW = auto()
    FREE_LEASES = auto()
    REVOKE_LEASES = auto()
    FINISH_PRESENCE = auto()
    CLEAR_PREDECESSOR = auto()


def no_bach_session(bach_row: bool) -> bool:
    """No agent of BACH is online under the name."""
    return not bach_row


def caller_returns(caller: str, holder: str | None, bach_row: bool) -> bool:
    """The name was this caller's, and no agent of BACH has taken it."""
    return holder == caller and not bach_row


def name_is_free(alive: bool | None, untold_losses: int, crashed_for: float, bach_row: bool) -> bool:
    """Its last holder is not known to live, has no lost lease of the last day to hear of, and BACH has not taken it."""
    awaited = alive is None and untold_losses > 0 and crashed_for < RESERVED_SECONDS
    return not (alive or awaited or bach_row)


def program_visits(
    caller: str, holder: str | None, opener: str | None = None, session_opener: str | None = None
) -> bool:
    """A Python program joins the session of its terminal or client. Its end, or death, is then not the session's."""
    return holder == caller and opener == Opener.PROGRAM and session_opener != Opener.PROGRAM


def same_caller(caller: str, holder: str | None) -> bool:
    """The caller already holds the name."""
    return holder == caller


def process_dead(alive: bool | None) -> bool:
    """Every process behind the session is known to have ended."""
    return alive is False


def timed_out(silence: float | None, limit: float, client_alive: bool = False) -> bool:
    """There has been no heartbeat for `partner_seconds`, and no agent client is known to run behind the session."""
    return silence is not None and silence > limit and not client_alive


def never_held(held_before: bool = True) -> bool:
    """Only an agent of BACH has ever had the name."""
    return not held_before


def bach_is_online(bach_row: bool = True) -> bool:
    """An agent of BACH is online under the name."""
    return bach_row


def task_is_new(task: str | None, old_task: str | None = "") -> bool:
    """The task is not the one that the partner has already."""
    return task != old_task


def program_is_done(others_here: bool = False) -> bool:
    """The program has no other `Partner` open under the name."""
    return not others_here


def last_one_out(opened_by: str, processes: list[str], leases: int, others_here: bool = False) -> bool:
    """A Python program opened the session, none is left in it, and it holds no lease."""
    return opened_by == Opener.PROGRAM and not processes and not leases and not others_here


_BEGIN = (Effect.BEGIN_SESSION, Effect.OPEN_ROW)
_RESUME = (Effect.RESUME_SESSION, Effect.OPEN_ROW)
_SUCCEED = (Effect.CLEAR_PREDECESSOR, *_BEGIN)
_CRASH = (Effect.CLOSE_ROW, Effect.REVOKE_LEASES)
_END = (Effect.CLOSE_ROW, Effect.FREE_LEASES, Effect.FINISH_PRESENCE)
_PLACE = ("root", "is_repository", "checkout")

PARTNER = Machine(
    "partner",
    "One partner name and the session that holds it.",
    main_paths=(
        MainPath(
            "An agent clocks in and gets a name that nobody else holds. It stays online for as long as its process "
            "lives and its heartbeats come. When it clocks out, its leases are freed and the name is free for the "
            "next agent.",
            steps=(
                (Trigger.CLOCKED_IN, State.ONLINE),
                (Trigger.CLOCKED_OUT, State.OFFLINE),
            ),
        ),
    ),
    states=(
        StateInfo(State.OFFLINE, "Never seen, or clocked out."),
        StateInfo(State.ONLINE, "Clocked in."),
        StateInfo(State.CRASHED, "Died or fell silent without clocking out."),
    ),
    edges=(
        Edge(State.OFFLINE, Trigger.CLOCKED_IN, State.ONLINE, when=no_bach_session, then=_BEGIN),
        Edge(State.OFFLINE, Trigger.NAMED, State.ONLINE, then=_BEGIN),
        Edge(State.OFFLINE, Trigger.INSPECTED, State.CRASHED, when=timed_out, then=(Effect.CLOSE_ROW,)),
        Edge(State.OFFLINE, Trigger.CLOCKED_OUT, State.OFFLINE, when=bach_is_online, then=_END),
        Edge(State.ONLINE, Trigger.CLOCKED_IN, State.ONLINE, when=program_visits),
        Edge(State.ONLINE, Trigger.CLOCKED_IN, State.ONLINE, when=same_caller, then=(Effect.ADD_PROCESS,)),
        Edge(State.ONLINE, Trigger.NAMED, State.ONLINE, when=process_dead, then=(Effect.FORGET_DEAD_PROCESSES,)),
        Edge(State.ONLINE, Trigger.TASK_SET, State.ONLINE, when=task_is_new),
        Edge(State.ONLINE, Trigger.PROGRAM_LEFT, State.OFFLINE, when=last_one_out, then=_END),
        Edge(State.ONLINE, Trigger.PROGRAM_LEFT, State.ONLINE, when=program_is_done),
        Edge(State.ONLINE, Trigger.CLOCKED_OUT, State.OFFLINE, then=_END),
        Edge(State.ONLINE, Trigger.INSPECTED, State.CRASHED, when=process_dead, then=(*_CRASH, Effect.FINISH_PRESENCE)),
        Edge(State.ONLINE, Trigger.INSPECTED, State.CRASHED, when=timed_out, then=_CRASH),
        Edge(State.CRASHED, Trigger.CLOCKED_IN, State.ONLINE, when=caller_returns, then=_RESUME),
        Edge(State.CRASHED, Trigger.CLOCKED_IN, State.ONLINE, when=name_is_free, then=_SUCCEED),
        Edge(State.CRASHED, Trigger.NAMED, State.ONLINE, when=never_held, then=_BEGIN),
        Edge(State.CRASHED, Trigger.NAMED, State.ONLINE, then=_RESUME),
        Edge(State.CRASHED, Trigger.INSPECTED, State.CRASHED, when=timed_out, then=(Effect.CLOSE_ROW,)),
        Edge(State.CRASHED, Trigger.CLOCKED_OUT, State.OFFLINE, then=_END),
    ),
    triggers={
        Trigger.CLOCKED_IN: "A caller asks for the name: `--startup`, `Partner()`, or a first command without one.",
        Trigger.NAMED: "A command speaks for exactly this partner, through `--partner` or `BACH_PARTNER`.",
        Trigger.TASK_SET: "The partner says what it is working on.",
        Trigger.PROGRAM_LEFT: "A `Partner` was closed.",
        Trigger.CLOCKED_OUT: "`--shutdown`.",
        Trigger.INSPECTED: "Another command has looked at the session's processes and heartbeat.",
    },
    may_come_late={
        Trigger.TASK_SET: "The session has ended since the command's heartbeat.",
        Trigger.PROGRAM_LEFT: "The session has ended before its program.",
    },
    finished=Finished(also_in=(State.OFFLINE, State.CRASHED)),
    keeps=("session", "owner", "asked", "opened_by", "processes", "task", "since", "displaced", *_PLACE),
)
