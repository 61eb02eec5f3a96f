"""The tray: one instance for each run of the daemon's supervisor.

The daemon's exit code decides what follows. After 2 the torch is another PC's, and a restart would
start a tug of war, so the tray ends too, unless it is set to stand by. After 0 someone wanted it stopped. Anything
else is retried.

Only a person takes the torch by force (`seizing`). Every automatic start goes through `launching`,
whose daemon stands by, and so never takes the torch from a live holder.
"""

from enum import StrEnum, auto

from statemachines import daemon
from statemachines.core import Edge, Machine, MainPath, StateInfo
from statemachines.daemon import asked_to_stand_by, run_is_dead


class State(StrEnum):
    """Where a tray can stand. The table below says what each means."""

    STARTING = auto()
    SEIZING = auto()
    LAUNCHING = auto()
    SUPERVISING = auto()
    BACKING_OFF = auto()
    PAUSING = auto()
    PAUSED = auto()
    FAILED = auto()
    QUITTING = auto()
    EXIT0 = auto()
    EXIT1 = auto()
    EXIT2 = auto()
    CRASHED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    LOCK_TAKEN = auto()
    LOCK_BUSY = auto()
    DAEMON_STARTED = auto()
    DAEMON_FOUND = auto()
    DAEMON_EXITED = auto()
    WAITED = auto()
    TORCH_ASKED = auto()
    PAUSE_ASKED = auto()
    RESUME_ASKED = auto()
    STOP_ASKED = auto()
    FAILED = auto()
    INSPECTED = auto()


class Activity(StrEnum):
    """What a driver keeps doing while it is in a state."""

    TAKE_LOCK = auto()
    START_BY_FORCE = auto()
    START_STANDING_BY = auto()
    WATCH_DAEMON = auto()
    AWAIT_EXIT = auto()
    AWAIT_RETRY = auto()
    LOOK_FOR_DAEMON = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    INITIALISE = auto()
    ADOPT_DAEMON = auto()
    ASK_FOR_TORCH = auto()
    STOP_DAEMON = auto()
    KILL_DAEMON = auto()
    FORGET_FAILURES = auto()
    COUNT_AS_FIRST = auto()
    NOTIFY_HANDOVER = auto()
    NOTIFY_STANDING_BY = auto()
    NOTIFY_GIVING_UP = auto()
    REPORT_FAILURE = auto()


def torch_was_lost(code: int | None, stands_by: bool = False) -> bool:
    """The daemon exited with 2, and `tray_stands_by` is not set."""
    return code == 2 and not stands_by


def lost_and_stands_by(code: int | None, stands_by: bool = False) -> bool:
    """The daemon exited with 2, and `tray_stands_by` is set."""
    return code == 2 and stands_by


def stopped_on_request(code: int | None, last_triggers: list[str]) -> bool:
    """The daemon exited with 0, and not because an earlier tray had died."""
    return code == 0 and daemon.Trigger.TRAY_INSPECTED not in last_triggers


def had_run_for_long(uptime: float, healthy: float) -> bool:
    """The daemon did not fail at its start, so those that failed before it are forgiven."""
    return uptime >= healthy


def keeps_failing(failures: int, limit: int) -> bool:
    """So many daemons in a row have failed soon after their start."""
    return failures >= limit


def time_is_up(waited: float, limit: float) -> bool:
    """The delay before a restart, or the daemon's time to stop, has passed."""
    return waited >= limit


_STARTS = (State.SEIZING, State.LAUNCHING)
_IDLE = (State.BACKING_OFF, State.PAUSED, State.FAILED)
_LIVE = (*_STARTS, State.SUPERVISING, *_IDLE, State.PAUSING, State.QUITTING)
_ANEW = (Effect.FORGET_FAILURES,)
_STOP = (Effect.STOP_DAEMON,)
_FAIL = (Effect.REPORT_FAILURE,)
_STALE_MENU = "The menu that was clicked showed an earlier state."

TRAY = Machine(
    "tray",
    "One run of the supervisor that keeps the daemon running.",
    main_paths=(
        MainPath(
            "The tray takes its instance lock and starts a daemon that seizes the torch. It watches that daemon, and "
            "restarts it if it fails. When the daemon exits with 2, another PC has the torch, so the tray says so and "
            "exits with 2 as well.",
            steps=(
                (Trigger.LOCK_TAKEN, State.SEIZING),
                (Trigger.DAEMON_STARTED, State.SUPERVISING),
                (Trigger.DAEMON_EXITED, State.EXIT2),
            ),
        ),
    ),
    states=(
        StateInfo(State.STARTING, "Holds nothing yet.", does=Activity.TAKE_LOCK),
        StateInfo(State.SEIZING, "Starting a daemon that takes the torch, for a person.", does=Activity.START_BY_FORCE),
        StateInfo(State.LAUNCHING, "Starting a daemon that stands by.", does=Activity.START_STANDING_BY),
        StateInfo(State.SUPERVISING, "A daemon is running.", does=Activity.WATCH_DAEMON),
        StateInfo(State.BACKING_OFF, "The daemon failed; waiting to restart it.", does=Activity.AWAIT_RETRY),
        StateInfo(State.PAUSING, "The daemon has been asked to stop.", does=Activity.AWAIT_EXIT),
        StateInfo(State.PAUSED, "The daemon was stopped on purpose.", does=Activity.LOOK_FOR_DAEMON),
        StateInfo(State.FAILED, "Gave up restarting the daemon.", does=Activity.LOOK_FOR_DAEMON),
        StateInfo(State.QUITTING, "Ends once the daemon has.", does=Activity.AWAIT_EXIT),
        StateInfo(State.EXIT0, "Quit on request.", exit_code=0, final=True),
        StateInfo(State.EXIT1, "Could not start, or failed itself.", exit_code=1, final=True),
        StateInfo(State.EXIT2, "The daemon handed the torch over.", exit_code=2, final=True),
        StateInfo(State.CRASHED, "Died without a word; closed by a later run.", final=True),
    ),
    # The tray acquires nothing that needs the log, and must be able to say that the database is broken.
    all_urgent=True,
    edges=(
        Edge(State.STARTING, Trigger.LOCK_TAKEN, State.LAUNCHING, when=asked_to_stand_by, then=(Effect.INITIALISE,)),
        Edge(State.STARTING, Trigger.LOCK_TAKEN, State.SEIZING, then=(Effect.INITIALISE,)),
        Edge(State.STARTING, Trigger.LOCK_BUSY, State.EXIT1, then=_FAIL),
        *(Edge(s, Trigger.DAEMON_STARTED, State.SUPERVISING) for s in _STARTS),
        *(
            Edge(s, Trigger.DAEMON_FOUND, State.SUPERVISING, then=(Effect.ADOPT_DAEMON,))
            for s in (*_STARTS, State.PAUSED, State.FAILED)
        ),
        Edge(
            State.SUPERVISING, Trigger.DAEMON_EXITED, State.EXIT2, when=torch_was_lost, then=(Effect.NOTIFY_HANDOVER,)
        ),
        Edge(
            State.SUPERVISING,
            Trigger.DAEMON_EXITED,
            State.LAUNCHING,
            when=lost_and_stands_by,
            then=(Effect.NOTIFY_STANDING_BY, *_ANEW),
        ),
        Edge(State.SUPERVISING, Trigger.DAEMON_EXITED, State.PAUSED, when=stopped_on_request, then=_ANEW),
        Edge(
            State.SUPERVISING,
            Trigger.DAEMON_EXITED,
            State.BACKING_OFF,
            when=had_run_for_long,
            then=(Effect.COUNT_AS_FIRST,),
        ),
        Edge(
            State.SUPERVISING,
            Trigger.DAEMON_EXITED,
            State.FAILED,
            when=keeps_failing,
            then=(Effect.NOTIFY_GIVING_UP, *_ANEW),
        ),
        Edge(State.SUPERVISING, Trigger.DAEMON_EXITED, State.BACKING_OFF),
        Edge(State.SUPERVISING, Trigger.TORCH_ASKED, State.SUPERVISING, then=(Effect.ASK_FOR_TORCH,)),
        Edge(State.SUPERVISING, Trigger.PAUSE_ASKED, State.PAUSING, then=_STOP),
        Edge(State.BACKING_OFF, Trigger.WAITED, State.LAUNCHING, when=time_is_up),
        Edge(State.BACKING_OFF, Trigger.PAUSE_ASKED, State.PAUSED, then=_ANEW),
        Edge(State.PAUSING, Trigger.DAEMON_EXITED, State.EXIT2, when=torch_was_lost, then=(Effect.NOTIFY_HANDOVER,)),
        Edge(State.PAUSING, Trigger.DAEMON_EXITED, State.PAUSED, then=_ANEW),
        Edge(State.QUITTING, Trigger.DAEMON_EXITED, State.EXIT0),
        *(
            Edge(s, Trigger.WAITED, s, when=time_is_up, then=(Effect.KILL_DAEMON,))
            for s in (State.PAUSING, State.QUITTING)
        ),
        *(Edge(s, Trigger.RESUME_ASKED, State.LAUNCHING) for s in (State.PAUSED, State.FAILED)),
        *(Edge(s, Trigger.TORCH_ASKED, State.SEIZING) for s in _IDLE),
        *(Edge(s, Trigger.STOP_ASKED, State.QUITTING, then=_STOP) for s in (State.SUPERVISING, State.PAUSING)),
        *(Edge(s, Trigger.STOP_ASKED, State.EXIT0) for s in (State.STARTING, *_STARTS, *_IDLE)),
        *(Edge(s, Trigger.FAILED, State.EXIT1, then=_FAIL) for s in (State.STARTING, *_LIVE)),
        *(Edge(s, Trigger.INSPECTED, State.CRASHED, when=run_is_dead) for s in _LIVE),
    ),
    triggers={
        Trigger.LOCK_TAKEN: "This run holds `bach_bridge_tray.lock`.",
        Trigger.LOCK_BUSY: "Another process holds `bach_bridge_tray.lock`.",
        Trigger.DAEMON_STARTED: "The tray has started a daemon.",
        Trigger.DAEMON_FOUND: "A daemon that something else started is running.",
        Trigger.DAEMON_EXITED: "The daemon's process has ended.",
        Trigger.WAITED: "Time has passed.",
        Trigger.TORCH_ASKED: "The menu item Take the torch.",
        Trigger.PAUSE_ASKED: "The menu item Pause.",
        Trigger.RESUME_ASKED: "The menu item Resume.",
        Trigger.STOP_ASKED: "The menu item Quit, Ctrl-C, SIGTERM or `--stop`.",
        Trigger.FAILED: "An error that the tray cannot work around.",
        Trigger.INSPECTED: "A later run has looked at this run's process.",
    },
    may_come_late={
        Trigger.TORCH_ASKED: _STALE_MENU,
        Trigger.PAUSE_ASKED: _STALE_MENU,
        Trigger.RESUME_ASKED: _STALE_MENU,
        Trigger.STOP_ASKED: "The tray is quitting already.",
    },
    keeps=("step", "process", "lock_file", "cause"),
)
