"""The conversation: one instance for each conversation of a hooked client, and for each subagent that acts.

It outlasts the client's own ids and processes. `/clear` hands it a new session, and a resume a new process. Its state
is what the agent is doing, which says whether its leases are kept, and whether mail has to wake it.

Hooks report most of that. But no hook follows when the user answers No or presses Esc, or allows a long command.
Some clients note that in a file, so whoever looks next passes on the client's own report (`inspected`). A report
counts only if it is newer than the state, since the hooks may have overtaken it.

Waking needs a limit, or two agents that answer each other would work for ever while their user is away.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Finished, Machine, MainPath, StateInfo

SILENT_WORK_SECONDS = 3600
"""How long an agent counts as working without a hook, unless its client says that it still is."""
FORGOTTEN_SECONDS = 86400
WAKE_LIMIT = 5
"""How often agents' mail may wake a conversation before its user has spoken to it again."""
RESPITE_SECONDS = 60
"""Who interrupts an agent wants to speak to it next. For this long, no agent's mail sets it going again."""


class State(StrEnum):
    """What an agent can be doing. The table below says what each means."""

    ENDED = auto()
    IDLE = auto()
    WORKING = auto()
    ASKING = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    STARTED = auto()
    CLEARED = auto()
    MOVED = auto()
    PROMPTED = auto()
    WORK_SEEN = auto()
    TOOL_ENDED = auto()
    SUBAGENT_WORKED = auto()
    ASKED = auto()
    TURN_ENDED = auto()
    INTERRUPTED = auto()
    MAIL_CAME = auto()
    CLOSED = auto()
    INSPECTED = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    BEGIN_TURN = auto()
    """The files that it has touched are counted from here."""
    NOTE_INTERRUPTION = auto()
    RESET_WAKES = auto()
    COUNT_WAKE = auto()
    WAKE = auto()
    FORGET_TASK = auto()
    NOTE_PROMPT = auto()
    """Its user is at the desk, and ends any halt."""
    ALERT_ASKING = auto()
    ALERT_FINISHED = auto()
    ALERT_BROKEN_OFF = auto()
    ALERT_ENDED = auto()
    """The alert machine says whether any of these is news."""


def client_gone(alive: bool | None) -> bool:
    """The client's process is known to have ended."""
    return alive is False


def forgotten(alive: bool | None, silence: float) -> bool:
    """Its process cannot be seen from here, and no hook has run for a day."""
    return alive is None and silence > FORGOTTEN_SECONDS


def _reports(state: State, report: str | None, report_age: float | None, state_age: float) -> bool:
    return report == state and report_age is not None and report_age < state_age


def reports_idle(report: str | None, report_age: float | None, state_age: float) -> bool:
    """The client has since noted that it waits for a prompt."""
    return _reports(State.IDLE, report, report_age, state_age)


def reports_working(report: str | None, report_age: float | None, state_age: float) -> bool:
    """The client has since noted that it is busy."""
    return _reports(State.WORKING, report, report_age, state_age)


def reports_asking(report: str | None, report_age: float | None, state_age: float) -> bool:
    """The client has since noted that it waits for its user's answer."""
    return _reports(State.ASKING, report, report_age, state_age)


def fell_silent(silence: float, report: str | None) -> bool:
    """No hook has run for an hour, and the client does not say that it is busy."""
    return silence > SILENT_WORK_SECONDS and report != State.WORKING


def not_interrupted(interrupted_for: float | None) -> bool:
    """The last turn ended by itself. So another's hook has prolonged it, and this is no tool that was cut off."""
    return interrupted_for is None


def person_wrote(waiting: list[int], last_woken_for: list[int] | None, from_person: bool) -> bool:
    """Its user has sent mail, for which it has not been woken yet."""
    return from_person and waiting != last_woken_for


def agent_may_wake(
    waiting: list[int], last_woken_for: list[int] | None, wakes_so_far: int, interrupted_for: float | None
) -> bool:
    """The mail is new, agents have woken it fewer than 5 times in a row, and its user has not just interrupted it."""
    has_respite = interrupted_for is not None and interrupted_for < RESPITE_SECONDS
    return waiting != last_woken_for and wakes_so_far < WAKE_LIMIT and not has_respite


LIVE = (State.IDLE, State.WORKING, State.ASKING)
IN_A_TURN = (State.WORKING, State.ASKING)
_TURN = (Effect.BEGIN_TURN,)
_INTERRUPTION = (Effect.NOTE_INTERRUPTION, Effect.ALERT_BROKEN_OFF)
_FORGET = (Effect.FORGET_TASK,)
_PROMPT = (Effect.NOTE_PROMPT, Effect.RESET_WAKES, Effect.BEGIN_TURN)
_ASKING = (Effect.ALERT_ASKING,)
_END = (Effect.FORGET_TASK, Effect.ALERT_ENDED)

CONVERSATION = Machine(
    "conversation",
    "One conversation of an agent client, and what the agent is doing.",
    main_paths=(
        MainPath(
            "A client starts and waits for its user. A prompt sets the agent to work. It may have to ask for a "
            "permission on the way, and is idle again when its turn ends.",
            steps=(
                (Trigger.STARTED, State.IDLE),
                (Trigger.PROMPTED, State.WORKING),
                (Trigger.ASKED, State.ASKING),
                (Trigger.TOOL_ENDED, State.WORKING),
                (Trigger.TURN_ENDED, State.IDLE),
            ),
        ),
    ),
    states=(
        StateInfo(State.ENDED, "Not begun, or its client has quit. It can be resumed."),
        StateInfo(State.IDLE, "Waits for a prompt."),
        StateInfo(State.WORKING, "In a turn: thinks, or runs a tool."),
        StateInfo(State.ASKING, "In a turn: waits for its user's permission or answer."),
    ),
    edges=(
        Edge(State.ENDED, Trigger.STARTED, State.IDLE, then=(Effect.RESET_WAKES, Effect.BEGIN_TURN)),
        *(Edge(s, Trigger.MOVED, s) for s in LIVE),
        *(Edge(s, Trigger.PROMPTED, State.WORKING, then=_PROMPT) for s in LIVE),
        Edge(State.IDLE, Trigger.WORK_SEEN, State.WORKING, then=_TURN),
        Edge(State.IDLE, Trigger.TOOL_ENDED, State.WORKING, when=not_interrupted),
        Edge(State.IDLE, Trigger.MAIL_CAME, State.IDLE, when=person_wrote, then=(Effect.WAKE, Effect.RESET_WAKES)),
        Edge(State.IDLE, Trigger.MAIL_CAME, State.IDLE, when=agent_may_wake, then=(Effect.WAKE, Effect.COUNT_WAKE)),
        *(Edge(s, Trigger.ASKED, State.ASKING, then=_ASKING) for s in (State.IDLE, State.WORKING)),
        Edge(State.ASKING, Trigger.WORK_SEEN, State.WORKING),
        Edge(State.ASKING, Trigger.TOOL_ENDED, State.WORKING),
        Edge(State.ASKING, Trigger.SUBAGENT_WORKED, State.WORKING),
        *(Edge(s, Trigger.TURN_ENDED, State.IDLE, then=(Effect.ALERT_FINISHED,)) for s in IN_A_TURN),
        *(Edge(s, Trigger.INTERRUPTED, State.IDLE, then=_INTERRUPTION) for s in IN_A_TURN),
        *(Edge(s, Trigger.CLOSED, State.ENDED, then=_END) for s in LIVE),
        *(Edge(s, Trigger.CLEARED, State.IDLE, then=(Effect.RESET_WAKES, *_TURN, *_FORGET)) for s in LIVE),
        *(Edge(s, Trigger.INSPECTED, State.ENDED, when=client_gone, then=_END) for s in LIVE),
        *(Edge(s, Trigger.INSPECTED, State.ENDED, when=forgotten, then=_FORGET) for s in LIVE),
        *(Edge(s, Trigger.INSPECTED, State.IDLE, when=reports_idle, then=_INTERRUPTION) for s in IN_A_TURN),
        Edge(State.WORKING, Trigger.INSPECTED, State.ASKING, when=reports_asking, then=_ASKING),
        Edge(State.WORKING, Trigger.INSPECTED, State.IDLE, when=fell_silent),
        Edge(State.ASKING, Trigger.INSPECTED, State.WORKING, when=reports_working),
    ),
    triggers={
        Trigger.STARTED: "The first hook of a new or resumed conversation has run.",
        Trigger.CLEARED: "The user has typed `/clear`, and the client goes on under a new session id.",
        Trigger.MOVED: "A hook has found it in another checkout, on another branch, or under another name or process.",
        Trigger.PROMPTED: "Its user has sent a prompt.",
        Trigger.WORK_SEEN: "A tool is about to run, or the client has prompted the model by itself.",
        Trigger.TOOL_ENDED: "A tool has run, or has failed.",
        Trigger.SUBAGENT_WORKED: "A tool of one of its subagents begins or has ended.",
        Trigger.ASKED: "The client shows its user a question, or asks for a permission.",
        Trigger.TURN_ENDED: "The model has given its answer.",
        Trigger.INTERRUPTED: "The turn is over without an answer: the user has stopped it, or the service has failed.",
        Trigger.MAIL_CAME: "Mail that is addressed to it waits, and its client can be woken.",
        Trigger.CLOSED: "The client has quit, or the subagent is done.",
        Trigger.INSPECTED: "Another process has looked at the client's process, its own report and its silence.",
    },
    may_come_late={
        Trigger.STARTED: "Another of its hooks, running at the same time, was the first.",
        Trigger.CLEARED: "It has just been found ended.",
        Trigger.MOVED: "It has just been found ended.",
        Trigger.PROMPTED: "It has just been found ended.",
        Trigger.WORK_SEEN: "It is at work already.",
        Trigger.TOOL_ENDED: "It is at work already.",
        Trigger.SUBAGENT_WORKED: "It is not asking on the subagent's behalf.",
        Trigger.ASKED: "A client reports one question in several ways.",
        Trigger.TURN_ENDED: "Its client's own report has said so first.",
        Trigger.INTERRUPTED: "The turn had ended already.",
        Trigger.MAIL_CAME: "It is in a turn, and gets the mail from its next hook.",
        Trigger.CLOSED: "A client may report its end several times.",
        Trigger.INSPECTED: "It has ended since it was looked at.",
    },
    finished=Finished(also_in=(State.ENDED,)),
    keeps=(
        "caller",
        "client",
        "partner",
        "process",
        "report_file",
        "root",
        "is_repository",
        "checkout",
        "branch",
        "began",
        "since",
        "turn_began",
        "turn_ended",
        "interrupted",
        "wakes",
        "woken_for",
    ),
)
