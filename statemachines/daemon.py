"""The daemon: one instance for each run.

The instance lock comes before the torch, so that a refused second start never disturbs the first.
Only a look at a record that is no longer this run's leads to `torch_lost`. A store that cannot be read, a record
that has vanished and a laptop that slept all lead to `unsure`, from where the daemon can return.
Exit code 2 therefore means that the torch was lost, and nothing else.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Machine, State


class Activity(StrEnum):
    TAKE_LOCK = auto()
    SEIZE_TORCH = auto()
    WATCH_TORCH = auto()
    CLAIM_TORCH = auto()
    KEEP_TORCH = auto()
    CONFIRM_TORCH = auto()
    WIND_DOWN = auto()


class Effect(StrEnum):
    SETTLE_IN = auto()
    START_WORK = auto()
    PAUSE_WORK = auto()
    RESUME_WORK = auto()
    END_WORK = auto()
    FINISH_WORK = auto()
    RECLAIM_TORCH = auto()
    STAND_BACK = auto()
    ANNOUNCE_HANDOVER = auto()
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


def long_gap(gap: float, limit: float) -> bool:
    """So much time passed between two looks that the PC must have slept."""
    return gap > limit


def tray_died(alive: bool | None) -> bool:
    """The tray that started or adopted this run is known to have ended."""
    return alive is False


def run_is_dead(alive: bool | None, same_lock: bool) -> bool:
    """Its process has ended, or cannot be seen while another run holds its instance lock."""
    return alive is False or (alive is None and same_lock)


_RUNNING = ("locked", "standby", "claiming", "torch_held", "unsure")
_WORKING = ("torch_held", "unsure")
_END = (Effect.END_WORK,)
_FAIL = (Effect.END_WORK, Effect.RELEASE_TORCH, Effect.REPORT_FAILURE)
_RELEASE = (Effect.FINISH_WORK, Effect.RELEASE_TORCH)
_PAUSE = (Effect.PAUSE_WORK,)
_STAND_BACK = (Effect.END_WORK, Effect.STAND_BACK)
_HAND_OVER = (Effect.END_WORK, Effect.ANNOUNCE_HANDOVER)

DAEMON = Machine(
    "daemon",
    "One run of the daemon, from the instance lock to its exit code.",
    states=(
        State("starting", "Holds nothing yet.", does=Activity.TAKE_LOCK),
        State("locked", "The only daemon on this PC; taking the torch by force.", does=Activity.SEIZE_TORCH),
        State("standby", "The only daemon on this PC; waiting for the torch.", does=Activity.WATCH_TORCH),
        State("claiming", "Taking the torch, unless another standby is faster.", does=Activity.CLAIM_TORCH),
        State("torch_held", "Holds the torch and works.", does=Activity.KEEP_TORCH),
        State("unsure", "Cannot confirm the torch; starts no outward work.", does=Activity.CONFIRM_TORCH),
        State("torch_lost", "Another run has the torch.", does=Activity.WIND_DOWN),
        State("stopping", "Asked to stop.", does=Activity.WIND_DOWN),
        State("exit0", "Stopped on request, or with its tray or program.", exit_code=0, final=True),
        State("exit1", "Could not start, or failed.", exit_code=1, final=True),
        State("exit2", "Handed the torch over.", exit_code=2, final=True),
        State("crashed", "Died without a word; closed by a later run.", final=True),
    ),
    edges=(
        Edge("starting", "lock_taken", "standby", when=asked_to_stand_by, then=(Effect.SETTLE_IN,)),
        Edge("starting", "lock_taken", "locked", then=(Effect.SETTLE_IN,)),
        Edge("starting", "lock_busy", "exit1", then=(Effect.REPORT_FAILURE,), urgent=True),
        Edge("starting", "stop_asked", "exit0", urgent=True),
        Edge("starting", "failed", "exit1", then=(Effect.REPORT_FAILURE,), urgent=True),
        Edge("locked", "torch_seized", "torch_held", then=(Effect.START_WORK,)),
        Edge("locked", "store_failed", "exit1", when=cannot_mend_itself, then=_FAIL, urgent=True),
        Edge("standby", "looked", "claiming", when=torch_is_free),
        Edge("standby", "looked", "claiming", when=held_by_own_dead_run),
        Edge("standby", "looked", "claiming", when=torch_expired),
        Edge("standby", "force_asked", "locked"),
        Edge("claiming", "torch_seized", "torch_held", then=(Effect.START_WORK,)),
        Edge("claiming", "claim_refused", "standby", urgent=True),
        Edge("claiming", "store_failed", "exit1", when=cannot_mend_itself, then=_FAIL, urgent=True),
        Edge("torch_held", "looked", "unsure", when=no_record, then=_PAUSE, urgent=True),
        Edge("torch_held", "looked", "standby", when=claims_crossed, then=_STAND_BACK, urgent=True),
        Edge("torch_held", "looked", "standby", when=left_by_a_standby, then=_STAND_BACK, urgent=True),
        Edge("torch_held", "looked", "torch_lost", when=no_longer_ours, then=_HAND_OVER, urgent=True),
        Edge("torch_held", "store_failed", "unsure", then=_PAUSE, urgent=True),
        Edge("torch_held", "woke", "unsure", when=long_gap, then=_PAUSE, urgent=True),
        Edge("unsure", "looked", "unsure", when=no_record, then=(Effect.RECLAIM_TORCH,), urgent=True),
        Edge("unsure", "looked", "standby", when=claims_crossed, then=_STAND_BACK, urgent=True),
        Edge("unsure", "looked", "standby", when=left_by_a_standby, then=_STAND_BACK, urgent=True),
        Edge("unsure", "looked", "torch_lost", when=no_longer_ours, then=_HAND_OVER, urgent=True),
        Edge("unsure", "looked", "torch_held", then=(Effect.RESUME_WORK,), urgent=True),
        Edge("unsure", "waited", "unsure", when=could_expire, then=_END, urgent=True),
        *(Edge(s, "program_ended", "stopping", when=succeeded, then=_RELEASE, urgent=True) for s in _WORKING),
        *(Edge(s, "program_ended", "unsure", when=was_cut_off, then=_PAUSE, urgent=True) for s in _WORKING),
        *(Edge(s, "program_ended", "exit1", then=_FAIL, urgent=True) for s in _WORKING),
        Edge("torch_lost", "wound_down", "exit2", urgent=True),
        Edge("stopping", "wound_down", "exit0", urgent=True),
        *(Edge(s, "stop_asked", "stopping", then=_RELEASE, urgent=True) for s in _RUNNING),
        *(Edge(s, "tray_inspected", "stopping", when=tray_died, then=_RELEASE, urgent=True) for s in _RUNNING),
        *(Edge(s, "failed", "exit1", then=_FAIL, urgent=True) for s in _RUNNING),
        *(Edge(s, "inspected", "crashed", when=run_is_dead) for s in (*_RUNNING, "torch_lost", "stopping")),
    ),
    triggers={
        "lock_taken": "This run holds `bach_bridge.lock`.",
        "lock_busy": "Another process holds `bach_bridge.lock`.",
        "torch_seized": "The store now names this run as the holder.",
        "claim_refused": "The record changed between the look and the claim.",
        "looked": "The daemon has read the torch's record, after a heartbeat where one was due.",
        "store_failed": "The store could not be read or written.",
        "woke": "The loop came round again.",
        "waited": "The torch is still unconfirmed while the bridge or the program is at work.",
        "program_ended": "The program after `--` has ended.",
        "stop_asked": "Ctrl-C, SIGTERM or `--stop`.",
        "force_asked": "A person chose Take the torch in the tray.",
        "tray_inspected": "The daemon has looked at its tray's process.",
        "wound_down": "The work has stopped.",
        "failed": "An error that the daemon cannot work around.",
        "inspected": "A later run has looked at this run's process.",
    },
    keeps=("step", "process", "lock_file", "store"),
)
