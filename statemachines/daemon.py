"""The daemon: one instance for each run.

The instance lock comes before the torch, so that a refused second start never disturbs the first.
Only a look at a record that is no longer this run's leads to `torch_lost`. A store that cannot be read, a record
that has vanished and a laptop that slept all lead to `unsure`, from where the daemon can return.
Exit code 2 therefore means that the torch was lost, and nothing else.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Machine, MainPath, StateInfo


class State(StrEnum):
    """Where a daemon can stand. The table below says what each means."""

    STARTING = auto()
    LOCKED = auto()
    STANDBY = auto()
    CLAIMING = auto()
    TORCH_HELD = auto()
    UNSURE = auto()
    TORCH_LOST = auto()
    STOPPING = auto()
    EXIT0 = auto()
    EXIT1 = auto()
    EXIT2 = auto()
    CRASHED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    LOCK_TAKEN = auto()
    LOCK_BUSY = auto()
    TORCH_SEIZED = auto()
    CLAIM_REFUSED = auto()
    LOOKED = auto()
    STORE_FAILED = auto()
    WOKE = auto()
    WAITED = auto()
    PROGRAM_ENDED = auto()
    STOP_ASKED = auto()
    FORCE_ASKED = auto()
    TRAY_INSPECTED = auto()
    WOUND_DOWN = auto()
    FAILED = auto()
    INSPECTED = auto()


class Activity(StrEnum):
    """What a driver keeps doing while it is in a state."""

    TAKE_LOCK = auto()
    SEIZE_TORCH = auto()
    WATCH_TORCH = auto()
    CLAIM_TORCH = auto()
    KEEP_TORCH = auto()
    CONFIRM_TORCH = auto()
    WIND_DOWN = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    INITIALISE = auto()
    STAND_BY = auto()
    """This PC's agents reach the chats through the holder."""
    START_WORK = auto()
    PAUSE_WORK = auto()
    RESUME_WORK = auto()
    ABORT_WORK = auto()
    FINISH_WORK = auto()
    RECLAIM_TORCH = auto()
    ANNOUNCE_OUTRANKED = auto()
    ANNOUNCE_HANDOVER = auto()
    ANNOUNCE_FAILURE = auto()
    RELEASE_TORCH = auto()
    REPORT_FAILURE = auto()


def asked_to_stand_by(standby: bool) -> bool:
    """The daemon was started with `--standby`."""
    return standby


def cannot_mend_itself(lasting: bool) -> bool:
    """The store's fault is one that waiting does not cure, such as a missing folder."""
    return lasting


def torch_is_free(active: bool) -> bool:
    """Nobody has taken the torch yet, or its holder has released it."""
    return not active


def torch_expired(silence: float, limit: float) -> bool:
    """The holder has not beaten for `torch_expiry_seconds`."""
    return silence > limit


def held_by_own_dead_run(holder_run: str | None, ended_runs: list[str]) -> bool:
    """The holder is a run of this installation that has ended."""
    return holder_run in ended_runs


def no_record(holder: str | None) -> bool:
    """The store has no record of any holder, as after it was deleted and made anew."""
    return holder is None


def no_longer_ours(holder_run: str | None, active: bool, run: str) -> bool:
    """The record is not this run's live claim."""
    return holder_run != run or not active


def claims_crossed(standby: bool, epoch: int, epoch_seen: int | None, holder_run: str | None, run: str) -> bool:
    """This standby is outranked by a claim that was made before its own could be seen."""
    return standby and epoch_seen is not None and epoch_seen < epoch and holder_run != run


def left_by_a_standby(active: bool, holder_forced: bool | None, holder_run: str | None, run: str) -> bool:
    """A standby that could not see this holder took the torch and has released it, all before the sync arrived."""
    return not active and holder_forced is False and holder_run != run


def could_expire(unconfirmed: float, limit: float) -> bool:
    """The last good heartbeat is so old that a standby could soon take the torch."""
    return unconfirmed >= limit


def succeeded(code: int | None) -> bool:
    """The program exited with 0."""
    return code == 0


def was_cut_off(code: int | None) -> bool:
    """The program was ended because the daemon had not confirmed the torch in time."""
    return code is None


def no_tray_restarts_work(is_working: bool = False, tray_alive: bool | None = None) -> bool:
    """The daemon is at work, and no tray is known to run that would start another."""
    return is_working and not tray_alive


def long_gap(gap: float, limit: float) -> bool:
    """So much time passed between two looks that the PC must have slept."""
    return gap > limit


def tray_died(alive: bool | None) -> bool:
    """The tray that started or adopted this run is known to have ended."""
    return alive is False


def run_is_dead(alive: bool | None, same_lock: bool) -> bool:
    """Its process has ended, or cannot be seen while another run holds its instance lock."""
    return alive is False or (alive is None and same_lock)


_RUNNING = (State.LOCKED, State.STANDBY, State.CLAIMING, State.TORCH_HELD, State.UNSURE)
"""A new state belongs here unless it is on the way out, or it could be neither stopped nor found dead."""
_WORKING = (State.TORCH_HELD, State.UNSURE)
"""Those in which the bridge and the program may be running."""
_ABORT = (Effect.ABORT_WORK,)
_FAIL = (Effect.ABORT_WORK, Effect.RELEASE_TORCH, Effect.REPORT_FAILURE)
_FAIL_ALOUD = (Effect.ABORT_WORK, Effect.ANNOUNCE_FAILURE, Effect.RELEASE_TORCH, Effect.REPORT_FAILURE)
_RELEASE = (Effect.FINISH_WORK, Effect.RELEASE_TORCH)
_PAUSE = (Effect.PAUSE_WORK,)
_BEGIN_AS_STANDBY = (Effect.INITIALISE, Effect.STAND_BY)
_OUTRANKED = (Effect.ABORT_WORK, Effect.ANNOUNCE_OUTRANKED, Effect.STAND_BY)
_HAND_OVER = (Effect.ABORT_WORK, Effect.ANNOUNCE_HANDOVER)

DAEMON = Machine(
    "daemon",
    "One run of the daemon, from the instance lock to its exit code.",
    main_paths=(
        MainPath(
            "A daemon first takes the instance lock, so it is the only one on its PC. It then seizes the torch, and "
            "works for as long as the store names it as the holder. When it sees that another PC has taken the torch, "
            "it ends its work, announces the hand-over and exits with 2.",
            steps=(
                (Trigger.LOCK_TAKEN, State.LOCKED),
                (Trigger.TORCH_SEIZED, State.TORCH_HELD),
                (Trigger.LOOKED, State.TORCH_LOST),
                (Trigger.WOUND_DOWN, State.EXIT2),
            ),
        ),
    ),
    states=(
        StateInfo(State.STARTING, "Holds nothing yet.", does=Activity.TAKE_LOCK),
        StateInfo(State.LOCKED, "The only daemon on this PC; taking the torch by force.", does=Activity.SEIZE_TORCH),
        StateInfo(State.STANDBY, "The only daemon on this PC; waiting for the torch.", does=Activity.WATCH_TORCH),
        StateInfo(State.CLAIMING, "Taking the torch, unless another standby is faster.", does=Activity.CLAIM_TORCH),
        StateInfo(State.TORCH_HELD, "Holds the torch and works.", does=Activity.KEEP_TORCH),
        StateInfo(State.UNSURE, "Cannot confirm the torch; starts no outward work.", does=Activity.CONFIRM_TORCH),
        StateInfo(State.TORCH_LOST, "Another run has the torch.", does=Activity.WIND_DOWN),
        StateInfo(State.STOPPING, "Asked to stop.", does=Activity.WIND_DOWN),
        StateInfo(State.EXIT0, "Stopped on request, or with its tray or program.", exit_code=0, final=True),
        StateInfo(State.EXIT1, "Could not start, or failed.", exit_code=1, final=True),
        StateInfo(State.EXIT2, "Handed the torch over.", exit_code=2, final=True),
        StateInfo(State.CRASHED, "Died without a word; closed by a later run.", final=True),
    ),
    edges=(
        Edge(State.STARTING, Trigger.LOCK_TAKEN, State.STANDBY, when=asked_to_stand_by, then=_BEGIN_AS_STANDBY),
        Edge(State.STARTING, Trigger.LOCK_TAKEN, State.LOCKED, then=(Effect.INITIALISE,)),
        Edge(State.STARTING, Trigger.LOCK_BUSY, State.EXIT1, then=(Effect.REPORT_FAILURE,), urgent=True),
        Edge(State.STARTING, Trigger.STOP_ASKED, State.EXIT0, urgent=True),
        Edge(State.STARTING, Trigger.FAILED, State.EXIT1, then=(Effect.REPORT_FAILURE,), urgent=True),
        Edge(State.LOCKED, Trigger.TORCH_SEIZED, State.TORCH_HELD, then=(Effect.START_WORK,)),
        Edge(State.LOCKED, Trigger.STORE_FAILED, State.EXIT1, when=cannot_mend_itself, then=_FAIL, urgent=True),
        Edge(State.STANDBY, Trigger.LOOKED, State.CLAIMING, when=torch_is_free),
        Edge(State.STANDBY, Trigger.LOOKED, State.CLAIMING, when=held_by_own_dead_run),
        Edge(State.STANDBY, Trigger.LOOKED, State.CLAIMING, when=torch_expired),
        Edge(State.STANDBY, Trigger.FORCE_ASKED, State.LOCKED),
        Edge(State.CLAIMING, Trigger.TORCH_SEIZED, State.TORCH_HELD, then=(Effect.START_WORK,)),
        Edge(State.CLAIMING, Trigger.CLAIM_REFUSED, State.STANDBY, urgent=True),
        Edge(State.CLAIMING, Trigger.STORE_FAILED, State.EXIT1, when=cannot_mend_itself, then=_FAIL, urgent=True),
        Edge(State.TORCH_HELD, Trigger.LOOKED, State.UNSURE, when=no_record, then=_PAUSE, urgent=True),
        Edge(State.TORCH_HELD, Trigger.LOOKED, State.STANDBY, when=claims_crossed, then=_OUTRANKED, urgent=True),
        Edge(State.TORCH_HELD, Trigger.LOOKED, State.STANDBY, when=left_by_a_standby, then=_OUTRANKED, urgent=True),
        Edge(State.TORCH_HELD, Trigger.LOOKED, State.TORCH_LOST, when=no_longer_ours, then=_HAND_OVER, urgent=True),
        Edge(State.TORCH_HELD, Trigger.STORE_FAILED, State.UNSURE, then=_PAUSE, urgent=True),
        Edge(State.TORCH_HELD, Trigger.WOKE, State.UNSURE, when=long_gap, then=_PAUSE, urgent=True),
        Edge(State.UNSURE, Trigger.LOOKED, State.UNSURE, when=no_record, then=(Effect.RECLAIM_TORCH,), urgent=True),
        Edge(State.UNSURE, Trigger.LOOKED, State.STANDBY, when=claims_crossed, then=_OUTRANKED, urgent=True),
        Edge(State.UNSURE, Trigger.LOOKED, State.STANDBY, when=left_by_a_standby, then=_OUTRANKED, urgent=True),
        Edge(State.UNSURE, Trigger.LOOKED, State.TORCH_LOST, when=no_longer_ours, then=_HAND_OVER, urgent=True),
        Edge(State.UNSURE, Trigger.LOOKED, State.TORCH_HELD, then=(Effect.RESUME_WORK,), urgent=True),
        Edge(State.UNSURE, Trigger.WAITED, State.UNSURE, when=could_expire, then=_ABORT, urgent=True),
        *(Edge(s, Trigger.PROGRAM_ENDED, State.STOPPING, when=succeeded, then=_RELEASE, urgent=True) for s in _WORKING),
        *(Edge(s, Trigger.PROGRAM_ENDED, State.UNSURE, when=was_cut_off, then=_PAUSE, urgent=True) for s in _WORKING),
        *(
            Edge(s, Trigger.PROGRAM_ENDED, State.EXIT1, when=no_tray_restarts_work, then=_FAIL_ALOUD, urgent=True)
            for s in _WORKING
        ),
        *(Edge(s, Trigger.PROGRAM_ENDED, State.EXIT1, then=_FAIL, urgent=True) for s in _WORKING),
        Edge(State.TORCH_LOST, Trigger.WOUND_DOWN, State.EXIT2, urgent=True),
        Edge(State.STOPPING, Trigger.WOUND_DOWN, State.EXIT0, urgent=True),
        *(Edge(s, Trigger.STOP_ASKED, State.STOPPING, then=_RELEASE, urgent=True) for s in _RUNNING),
        *(
            Edge(s, Trigger.TRAY_INSPECTED, State.STOPPING, when=tray_died, then=_RELEASE, urgent=True)
            for s in _RUNNING
        ),
        *(
            Edge(s, Trigger.FAILED, State.EXIT1, when=no_tray_restarts_work, then=_FAIL_ALOUD, urgent=True)
            for s in _WORKING
        ),
        *(Edge(s, Trigger.FAILED, State.EXIT1, then=_FAIL, urgent=True) for s in _RUNNING),
        *(
            Edge(s, Trigger.INSPECTED, State.CRASHED, when=run_is_dead)
            for s in (*_RUNNING, State.TORCH_LOST, State.STOPPING)
        ),
    ),
    triggers={
        Trigger.LOCK_TAKEN: "This run holds `bach_bridge.lock`.",
        Trigger.LOCK_BUSY: "Another process holds `bach_bridge.lock`.",
        Trigger.TORCH_SEIZED: "The store now names this run as the holder.",
        Trigger.CLAIM_REFUSED: "The record changed between the look and the claim.",
        Trigger.LOOKED: "The daemon has read the torch's record, after a heartbeat where one was due.",
        Trigger.STORE_FAILED: "The store could not be read or written.",
        Trigger.WOKE: "The loop came round again.",
        Trigger.WAITED: "The torch is still unconfirmed while the bridge or the program is at work.",
        Trigger.PROGRAM_ENDED: "The program after `--` has ended.",
        Trigger.STOP_ASKED: "Ctrl-C, SIGTERM or `--stop`.",
        Trigger.FORCE_ASKED: "A person chose Take the torch in the tray.",
        Trigger.TRAY_INSPECTED: "The daemon has looked at its tray's process.",
        Trigger.WOUND_DOWN: "The work has stopped.",
        Trigger.FAILED: "An error that the daemon cannot work around.",
        Trigger.INSPECTED: "A later run has looked at this run's process.",
    },
    may_come_late={
        Trigger.STOP_ASKED: "The daemon is winding down already.",
        Trigger.TRAY_INSPECTED: "The tray is looked at in every round, also while the daemon holds nothing yet or is "
        "winding down already.",
        Trigger.STORE_FAILED: "A daemon that stands by or is unsure has no work to pause, and looks again.",
        Trigger.CLAIM_REFUSED: "A claim by force fails only if the record is deleted under it, and is made again.",
    },
    keeps=("step", "process", "lock_file", "store", "exchanges"),
)
