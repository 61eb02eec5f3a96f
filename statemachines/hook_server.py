"""The hook server: one instance for each run of the process that keeps bach's code loaded for hooks.

It holds no state that is not in the databases, so every way out is harmless: a hook that finds no server does the work
itself, and starts the next. A call that it serves is no event of its own.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Finished, Machine, MainPath, StateInfo
from statemachines.daemon import run_is_dead

MEGABYTES_LIMIT = 80
QUIET_SECONDS = 60
PRUNING_INTERVAL_SECONDS = 86400


class State(StrEnum):
    """Where a hook server can stand. The table below says what each means."""

    STARTING = auto()
    LOCKED = auto()
    SERVING = auto()
    DRAINING = auto()
    EXIT0 = auto()
    EXIT1 = auto()
    CRASHED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    LOCK_TAKEN = auto()
    LOCK_BUSY = auto()
    LISTENING = auto()
    LOOKED = auto()
    STOP_ASKED = auto()
    DRAINED = auto()
    FAILED = auto()
    INSPECTED = auto()


class Activity(StrEnum):
    """What a driver keeps doing while it is in a state."""

    TAKE_LOCK = auto()
    LISTEN = auto()
    LOOK = auto()
    AWAIT_CALLS = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    CLOSE_DEAD_RUNS = auto()
    END_START = auto()
    """Lets hooks start a server again, should this one end. A start that fails keeps them from it for a while."""
    WITHDRAW = auto()
    REPORT_FAILURE = auto()
    START_PRUNING = auto()


def home_gone(has_address: bool) -> bool:
    """The file in bach's home by which hooks find it has been removed."""
    return not has_address


def upgraded(changed_files: int) -> bool:
    """bach's code is no longer what it has loaded."""
    return changed_files > 0


def switched_off(is_wanted: bool) -> bool:
    """The setting `hook_server` is false."""
    return not is_wanted


def call_stuck(overdue_calls: int) -> bool:
    """A call's work has outlasted its deadline, and only the end of the process can stop it."""
    return overdue_calls > 0


def grown_too_large(megabytes: int, idle_for: float) -> bool:
    """It has kept over 80 MB between calls, as it may after edits of very large files."""
    return megabytes > MEGABYTES_LIMIT and idle_for > 0


def idle_too_long(idle_for: float, limit: float) -> bool:
    """No hook has called for `hook_server_seconds`."""
    return idle_for >= limit


def pruning_is_due(idle_for: float, limit: float, prune_after_days: float = 0, pruned_ago: float | None = None) -> bool:
    """`prune_after_days` is set, no pruning has begun for a day, and no hook has called for a minute."""
    is_quiet = idle_for >= min(QUIET_SECONDS, limit / 2)
    return prune_after_days > 0 and is_quiet and (pruned_ago is None or abs(pruned_ago) >= PRUNING_INTERVAL_SECONDS)


_WITHDRAW = (Effect.WITHDRAW,)
_LIVE = (State.LOCKED, State.SERVING, State.DRAINING)

HOOK_SERVER = Machine(
    "hook_server",
    "One run of the process that answers hooks without their start-up time.",
    main_paths=(
        MainPath(
            "A hook that has worked alone starts a server, which takes its lock, listens, and answers the hooks that "
            "follow. When it has a reason to end, it takes its address away, finishes the calls under way, and exits.",
            steps=(
                (Trigger.LOCK_TAKEN, State.LOCKED),
                (Trigger.LISTENING, State.SERVING),
                (Trigger.LOOKED, State.DRAINING),
                (Trigger.DRAINED, State.EXIT0),
            ),
        ),
    ),
    states=(
        StateInfo(State.STARTING, "Has loaded the code, and holds nothing yet.", does=Activity.TAKE_LOCK),
        StateInfo(State.LOCKED, "Is the only server for its user and home.", does=Activity.LISTEN),
        StateInfo(State.SERVING, "Answers hooks.", does=Activity.LOOK),
        StateInfo(State.DRAINING, "Declines new calls, and finishes those under way.", does=Activity.AWAIT_CALLS),
        StateInfo(State.EXIT0, "Ended by itself or on request, or was not needed.", exit_code=0, final=True),
        StateInfo(State.EXIT1, "Could not start, or failed.", exit_code=1, final=True),
        StateInfo(State.CRASHED, "Died without a word; closed by a later run.", final=True),
    ),
    # It acquires nothing that needs the log, and must be able to end when its home is gone.
    all_urgent=True,
    edges=(
        Edge(State.STARTING, Trigger.LOCK_TAKEN, State.LOCKED, then=(Effect.CLOSE_DEAD_RUNS,)),
        Edge(State.STARTING, Trigger.LOCK_BUSY, State.EXIT0, then=(Effect.END_START,)),
        Edge(State.LOCKED, Trigger.LISTENING, State.SERVING, then=(Effect.END_START,)),
        *(
            Edge(State.SERVING, Trigger.LOOKED, State.DRAINING, when=reason, then=_WITHDRAW)
            for reason in (idle_too_long, home_gone, upgraded, switched_off, call_stuck, grown_too_large)
        ),
        Edge(State.SERVING, Trigger.LOOKED, State.SERVING, when=pruning_is_due, then=(Effect.START_PRUNING,)),
        Edge(State.SERVING, Trigger.STOP_ASKED, State.DRAINING, then=_WITHDRAW),
        Edge(State.DRAINING, Trigger.DRAINED, State.EXIT0),
        *(Edge(s, Trigger.STOP_ASKED, State.EXIT0) for s in (State.STARTING, State.LOCKED)),
        *(
            Edge(s, Trigger.FAILED, State.EXIT1, then=(Effect.WITHDRAW, Effect.REPORT_FAILURE))
            for s in (State.STARTING, *_LIVE)
        ),
        *(Edge(s, Trigger.INSPECTED, State.CRASHED, when=run_is_dead) for s in _LIVE),
    ),
    triggers={
        Trigger.LOCK_TAKEN: "This run holds the lock in its folder.",
        Trigger.LOCK_BUSY: "Another server holds it.",
        Trigger.LISTENING: "Its socket or pipe accepts hooks.",
        Trigger.LOOKED: "It has looked at its address, code, calls and size, the settings, and the last pruning.",
        Trigger.STOP_ASKED: "SIGTERM, or another signal that asks a process to end.",
        Trigger.DRAINED: "No call is under way.",
        Trigger.FAILED: "An error that it cannot work around.",
        Trigger.INSPECTED: "A later run has looked at this run's process.",
    },
    may_come_late={Trigger.STOP_ASKED: "It is ending already."},
    finished=Finished(kept_days=1),
    keeps=("step", "process", "lock_file", "cause"),
)
