"""The tray: one instance for each run of the daemon's supervisor.

The daemon's exit code decides what follows. After 2 the torch is another PC's, and a restart would
start a tug of war, so the tray ends too. After 0 someone wanted it stopped. Anything else is retried.

Only a person takes the torch by force (`seizing`). Every automatic start goes through `launching`,
whose daemon stands by, and so never takes the torch from a live holder.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Machine, State
from statemachines.daemon import asked_to_stand_by, run_is_dead


class Activity(StrEnum):
    TAKE_LOCK = auto()
    START_BY_FORCE = auto()
    START_STANDING_BY = auto()
    WATCH_DAEMON = auto()
    AWAIT_EXIT = auto()
    AWAIT_RETRY = auto()
    LOOK_FOR_DAEMON = auto()


class Effect(StrEnum):
    SETTLE_IN = auto()
    ADOPT_DAEMON = auto()
    ASK_FOR_TORCH = auto()
    STOP_DAEMON = auto()
    KILL_DAEMON = auto()
    FORGET_FAILURES = auto()
    COUNT_AS_FIRST = auto()
    NOTIFY_HANDOVER = auto()
    NOTIFY_GIVING_UP = auto()
    REPORT_FAILURE = auto()


def torch_was_lost(code: int | None) -> bool:
    """The daemon exited with 2."""
    return code == 2


def stopped_on_request(code: int | None, last_triggers: list[str]) -> bool:
    """The daemon exited with 0, and not because an earlier tray had died."""
    return code == 0 and "tray_inspected" not in last_triggers


def had_run_for_long(uptime: float, healthy: float) -> bool:
    """The daemon did not fail at its start, so those that failed before it are forgiven."""
    return uptime >= healthy


def keeps_failing(failures: int, limit: int) -> bool:
    """So many daemons in a row have failed soon after their start."""
    return failures >= limit


def time_is_up(waited: float, limit: float) -> bool:
    """The delay before a restart, or the daemon's time to stop, has passed."""
    return waited >= limit


_STARTS = ("seizing", "launching")
_IDLE = ("backing_off", "paused", "failed")
_LIVE = (*_STARTS, "supervising", *_IDLE, "pausing", "quitting")
_ANEW = (Effect.FORGET_FAILURES,)
_STOP = (Effect.STOP_DAEMON,)
_FAIL = (Effect.REPORT_FAILURE,)

TRAY = Machine(
    "tray",
    "One run of the supervisor that keeps the daemon running.",
    states=(
        State("starting", "Holds nothing yet.", does=Activity.TAKE_LOCK),
        State("seizing", "Starting a daemon that takes the torch, for a person.", does=Activity.START_BY_FORCE),
        State("launching", "Starting a daemon that stands by.", does=Activity.START_STANDING_BY),
        State("supervising", "A daemon is running.", does=Activity.WATCH_DAEMON),
        State("backing_off", "The daemon failed; waiting to restart it.", does=Activity.AWAIT_RETRY),
        State("pausing", "The daemon has been asked to stop.", does=Activity.AWAIT_EXIT),
        State("paused", "The daemon was stopped on purpose.", does=Activity.LOOK_FOR_DAEMON),
        State("failed", "Gave up restarting the daemon.", does=Activity.LOOK_FOR_DAEMON),
        State("quitting", "Ends once the daemon has.", does=Activity.AWAIT_EXIT),
        State("exit0", "Quit on request.", exit_code=0, final=True),
        State("exit1", "Could not start, or failed itself.", exit_code=1, final=True),
        State("exit2", "The daemon handed the torch over.", exit_code=2, final=True),
        State("crashed", "Died without a word; closed by a later run.", final=True),
    ),
    # The tray acquires nothing that needs the log, and must be able to say that the database is broken.
    all_urgent=True,
    edges=(
        Edge("starting", "lock_taken", "launching", when=asked_to_stand_by, then=(Effect.SETTLE_IN,)),
        Edge("starting", "lock_taken", "seizing", then=(Effect.SETTLE_IN,)),
        Edge("starting", "lock_busy", "exit1", then=_FAIL),
        *(Edge(s, "daemon_started", "supervising") for s in _STARTS),
        *(Edge(s, "daemon_found", "supervising", then=(Effect.ADOPT_DAEMON,)) for s in (*_STARTS, "paused", "failed")),
        Edge("supervising", "daemon_exited", "exit2", when=torch_was_lost, then=(Effect.NOTIFY_HANDOVER,)),
        Edge("supervising", "daemon_exited", "paused", when=stopped_on_request, then=_ANEW),
        Edge("supervising", "daemon_exited", "backing_off", when=had_run_for_long, then=(Effect.COUNT_AS_FIRST,)),
        Edge("supervising", "daemon_exited", "failed", when=keeps_failing, then=(Effect.NOTIFY_GIVING_UP, *_ANEW)),
        Edge("supervising", "daemon_exited", "backing_off"),
        Edge("supervising", "torch_asked", "supervising", then=(Effect.ASK_FOR_TORCH,)),
        Edge("supervising", "pause_asked", "pausing", then=_STOP),
        Edge("backing_off", "waited", "launching", when=time_is_up),
        Edge("backing_off", "pause_asked", "paused", then=_ANEW),
        Edge("pausing", "daemon_exited", "exit2", when=torch_was_lost, then=(Effect.NOTIFY_HANDOVER,)),
        Edge("pausing", "daemon_exited", "paused", then=_ANEW),
        Edge("quitting", "daemon_exited", "exit0"),
        *(Edge(s, "waited", s, when=time_is_up, then=(Effect.KILL_DAEMON,)) for s in ("pausing", "quitting")),
        *(Edge(s, "resume_asked", "launching") for s in ("paused", "failed")),
        *(Edge(s, "torch_asked", "seizing") for s in _IDLE),
        *(Edge(s, "stop_asked", "quitting", then=_STOP) for s in ("supervising", "pausing")),
        *(Edge(s, "stop_asked", "exit0") for s in ("starting", *_STARTS, *_IDLE)),
        *(Edge(s, "failed", "exit1", then=_FAIL) for s in ("starting", *_LIVE)),
        *(Edge(s, "inspected", "crashed", when=run_is_dead) for s in _LIVE),
    ),
    triggers={
        "lock_taken": "This run holds `bach_bridge_tray.lock`.",
        "lock_busy": "Another process holds `bach_bridge_tray.lock`.",
        "daemon_started": "The tray has started a daemon.",
        "daemon_found": "A daemon that something else started is running.",
        "daemon_exited": "The daemon's process has ended.",
        "waited": "Time has passed.",
        "torch_asked": "The menu item Take the torch.",
        "pause_asked": "The menu item Pause.",
        "resume_asked": "The menu item Resume.",
        "stop_asked": "The menu item Quit, Ctrl-C, SIGTERM or `--stop`.",
        "failed": "An error that the tray cannot work around.",
        "inspected": "A later run has looked at this run's process.",
    },
    keeps=("step", "process", "lock_file", "cause"),
)
