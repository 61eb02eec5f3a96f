"""The shell command: one instance for each command that may write, in each checkout that it works in.

A scan before it keeps all uncommitted work, and a scan after it finds what has changed. Any scan in between, also
another agent's, credits what it finds to the commands that are under way. A command that only reads has no instance.

Clients skip the hook after a command that was refused or cut off. It then ends with its turn, or when somebody sees
that its agent is idle or gone. It stays a candidate until a scan has looked at what it left. It `is_in_doubt`
if it may never have run, or if its user had time to edit files while it waited for their permission. It is no
certain author either if the scan before it ran `out_of_time`.

The command's text may hold secrets. It is in history.db, under the instance's name.
"""

from enum import StrEnum, auto

from statemachines import conversation
from statemachines.core import Edge, Finished, Machine, MainPath, StateInfo

UNWATCHED_SECONDS = 600
"""How long a command counts as running when nothing will tell of its end."""


class State(StrEnum):
    """Where a command can stand. The table below says what each means."""

    NEW = auto()
    PREPARING = auto()
    RUNNING = auto()
    BACKGROUND = auto()
    ENDED = auto()
    RECORDED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    ANNOUNCED = auto()
    SCANNED = auto()
    RETURNED = auto()
    TOOLS_OVER = auto()
    INSPECTED = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    SCAN = auto()


def may_write(is_read_only: bool) -> bool:
    """Its text does not show that it only reads."""
    return not is_read_only


def goes_on(left_running: bool) -> bool:
    """Its text, or its client, says that it has left something running."""
    return left_running


def outlives_its_call(outlives_call: bool) -> bool:
    """This client lets a long command run on, and tells of its end only if the model asks."""
    return outlives_call


def task_done(background_task: str | None, running_tasks: list[str] | None) -> bool:
    """The client lists its background tasks, and this one is no longer among them."""
    return background_task is not None and running_tasks is not None and background_task not in running_tasks


def agent_gone(alive: bool | None, activity: str | None) -> bool:
    """The process that started it has ended, or its conversation has."""
    return alive is False or activity == conversation.State.ENDED


def agent_idle(activity: str | None) -> bool:
    """Its user has refused it, or has stopped the turn."""
    return activity == conversation.State.IDLE


def unwatched_too_long(background_task: str | None, unmoved_for: float) -> bool:
    """Nothing will tell of its end, and it went to the background over ten minutes ago."""
    return background_task is None and unmoved_for > UNWATCHED_SECONDS


def finished_in_time(out_of_time: bool) -> bool:
    """The scan has read all files that were due."""
    return not out_of_time


def never_scanned(unmoved_for: float) -> bool:
    """Nobody has scanned its checkout for a week, which may be gone."""
    return unmoved_for > 7 * 86400


UNDER_WAY = (State.RUNNING, State.BACKGROUND, State.ENDED)
"""A change that a scan finds may be the work of a command in one of these."""
OPEN = (State.PREPARING, *UNDER_WAY)
_SCAN = (Effect.SCAN,)

COMMAND = Machine(
    "command",
    "One shell command that may write, in one checkout.",
    main_paths=(
        MainPath(
            "An agent is about to run a command that may write. A scan keeps all uncommitted work, and the command "
            "runs. When it has returned, a second scan records what has changed.",
            steps=(
                (Trigger.ANNOUNCED, State.PREPARING),
                (Trigger.SCANNED, State.RUNNING),
                (Trigger.RETURNED, State.ENDED),
                (Trigger.SCANNED, State.RECORDED),
            ),
        ),
    ),
    states=(
        StateInfo(State.NEW, "Not announced yet."),
        StateInfo(State.PREPARING, "The work that it could wipe is being kept."),
        StateInfo(State.RUNNING, "It runs, or waits for its user's permission."),
        StateInfo(State.BACKGROUND, "It has returned, and something of it runs on."),
        StateInfo(State.ENDED, "It is over, and no scan has seen all that it left."),
        StateInfo(State.RECORDED, "No further change can be its own.", final=True),
    ),
    edges=(
        Edge(State.NEW, Trigger.ANNOUNCED, State.PREPARING, when=may_write, then=_SCAN),
        Edge(State.PREPARING, Trigger.SCANNED, State.RUNNING),
        Edge(State.PREPARING, Trigger.RETURNED, State.ENDED, then=_SCAN),
        Edge(State.PREPARING, Trigger.TOOLS_OVER, State.ENDED, then=_SCAN),
        Edge(State.PREPARING, Trigger.INSPECTED, State.ENDED, when=agent_gone),
        Edge(State.RUNNING, Trigger.RETURNED, State.BACKGROUND, when=goes_on, then=_SCAN),
        Edge(State.RUNNING, Trigger.RETURNED, State.ENDED, then=_SCAN),
        Edge(State.RUNNING, Trigger.TOOLS_OVER, State.BACKGROUND, when=outlives_its_call, then=_SCAN),
        Edge(State.RUNNING, Trigger.TOOLS_OVER, State.ENDED, then=_SCAN),
        Edge(State.RUNNING, Trigger.INSPECTED, State.ENDED, when=agent_gone),
        Edge(State.RUNNING, Trigger.INSPECTED, State.ENDED, when=agent_idle),
        Edge(State.BACKGROUND, Trigger.RETURNED, State.ENDED, then=_SCAN),
        Edge(State.BACKGROUND, Trigger.TOOLS_OVER, State.ENDED, when=task_done, then=_SCAN),
        Edge(State.BACKGROUND, Trigger.INSPECTED, State.ENDED, when=agent_gone),
        Edge(State.BACKGROUND, Trigger.INSPECTED, State.ENDED, when=unwatched_too_long),
        Edge(State.ENDED, Trigger.SCANNED, State.RECORDED, when=finished_in_time),
        Edge(State.ENDED, Trigger.INSPECTED, State.RECORDED, when=never_scanned),
    ),
    triggers={
        Trigger.ANNOUNCED: "The hook before a shell tool has read the command, or `llm run` is about to start one.",
        Trigger.SCANNED: "A scan of the checkout is done: its own before it, or anyone's after its end.",
        Trigger.RETURNED: "The hook after the tool has run, or the child of `llm run` has ended.",
        Trigger.TOOLS_OVER: "The client's tools are done, and no hook has told of this one's end.",
        Trigger.INSPECTED: "A scan has looked at the command's agent.",
    },
    may_come_late={
        Trigger.SCANNED: "Another process has moved it on during the scan.",
        Trigger.RETURNED: "It has been found ended first.",
        Trigger.TOOLS_OVER: "It has ended in another way.",
        Trigger.INSPECTED: "It has ended in another way.",
    },
    finished=Finished(kept_days=0),
    keeps=(
        "partner",
        "caller",
        "process",
        "is_hooked",
        "conversation",
        "turn",
        "checkout",
        "is_repository",
        "began",
        "began_awake",
        "ended",
        "is_in_doubt",
        "out_of_time",
        "in_background",
        "background_task",
    ),
)
