"""The collision: one instance for each shell command that meets another agent's lock or uncommitted work.

Before the command, the table says whether it may run (`judged`). `holders` are the agents that still lock a file which
it would write, after it has waited for them. `owners` are those whose uncommitted work it would discard, stash, stage
or commit, or whose branch it would switch. A command with neither has no instance.

What a command has done is found by a scan (`found`), and is an instance of its own, for each agent that it has harmed.

The command's text may hold secrets. It is in history.db, under the name in `command`.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Machine, MainPath, StateInfo


class State(StrEnum):
    """Where a collision can stand. The table below says what each means."""

    NEW = auto()
    REFUSED = auto()
    ASKING = auto()
    ALLOWED = auto()
    REPORTED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    JUDGED = auto()
    RETURNED = auto()
    TOOLS_OVER = auto()
    FOUND = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    REFUSE = auto()
    ASK_USER = auto()
    WARN = auto()
    TELL_OF_REFUSAL = auto()
    TELL_HARMED = auto()
    TELL_SUSPECTS = auto()
    WAKE = auto()


def only_warns(setting: str, holders: list[str], owners: list[str]) -> bool:
    """Something is at stake, and the setting `guard` is `warn`."""
    return setting == "warn" and bool(holders or owners)


def locked_by_another(holders: list[str], is_forced: bool) -> bool:
    """It would write a file that another agent holds, and does not set `BACH_FORCE=1`."""
    return bool(holders) and not is_forced


def user_can_decide(can_ask: bool, holders: list[str], owners: list[str]) -> bool:
    """Something is at stake, and the client can ask its user."""
    return can_ask and bool(holders or owners)


def forced(is_forced: bool, holders: list[str], owners: list[str]) -> bool:
    """Something is at stake, and the command sets `BACH_FORCE=1`."""
    return is_forced and bool(holders or owners)


def others_work_at_stake(owners: list[str]) -> bool:
    """It would take another live agent's uncommitted work, or switch the branch under it."""
    return bool(owners)


def may_have_wiped_its_own(wiped: list[int], may_be_own: bool) -> bool:
    """An agent's uncommitted work is gone, and its own command was running beside another's."""
    return bool(wiped) and may_be_own


def wiped_work(wiped: list[int]) -> bool:
    """These changes have taken away another live agent's uncommitted work."""
    return bool(wiped)


def changed_held_files(held: list[int]) -> bool:
    """These changes are to files that another agent held."""
    return bool(held)


_TELL_BOTH = (Effect.TELL_HARMED, Effect.TELL_SUSPECTS)

COLLISION = Machine(
    "collision",
    "One shell command that meets another agent's lock or uncommitted work.",
    main_paths=(
        MainPath(
            "An agent is about to run a command that would take another's uncommitted work. Its client asks the user, "
            "who allows it. Where nobody can be asked, the command is refused.",
            steps=((Trigger.JUDGED, State.ASKING), (Trigger.RETURNED, State.ALLOWED)),
        ),
    ),
    states=(
        StateInfo(State.NEW, "Not judged yet."),
        StateInfo(State.ASKING, "Its client asks the user."),
        StateInfo(State.ALLOWED, "It has gone ahead: allowed by its user, forced, or with a warning.", final=True),
        StateInfo(State.REFUSED, "It has not run.", final=True),
        StateInfo(State.REPORTED, "It has done harm, and that has been told.", final=True),
    ),
    edges=(
        Edge(State.NEW, Trigger.JUDGED, State.ALLOWED, when=only_warns, then=(Effect.WARN,)),
        Edge(State.NEW, Trigger.JUDGED, State.REFUSED, when=locked_by_another, then=(Effect.REFUSE,)),
        Edge(State.NEW, Trigger.JUDGED, State.ASKING, when=user_can_decide, then=(Effect.ASK_USER,)),
        Edge(State.NEW, Trigger.JUDGED, State.ALLOWED, when=forced, then=(Effect.WARN,)),
        Edge(State.NEW, Trigger.JUDGED, State.REFUSED, when=others_work_at_stake, then=(Effect.REFUSE,)),
        Edge(State.ASKING, Trigger.RETURNED, State.ALLOWED),
        Edge(State.ASKING, Trigger.TOOLS_OVER, State.REFUSED, then=(Effect.TELL_OF_REFUSAL,)),
        Edge(State.NEW, Trigger.FOUND, State.REPORTED, when=may_have_wiped_its_own, then=(Effect.TELL_HARMED,)),
        Edge(State.NEW, Trigger.FOUND, State.REPORTED, when=wiped_work, then=(*_TELL_BOTH, Effect.WAKE)),
        Edge(State.NEW, Trigger.FOUND, State.REPORTED, when=changed_held_files, then=_TELL_BOTH),
    ),
    triggers={
        Trigger.JUDGED: "The hook before a shell tool has worked out whose locks and work the command would meet.",
        Trigger.RETURNED: "The hook after the tool has run, so the user has allowed it.",
        Trigger.TOOLS_OVER: "The client's tools are done, and no hook has told of this one's end.",
        Trigger.FOUND: "A scan has found what a command has changed.",
    },
    may_come_late=dict.fromkeys((Trigger.RETURNED, Trigger.TOOLS_OVER), "Another hook has told of the answer."),
    keeps=("partner", "caller", "call", "command", "others", "paths", "wiped"),
)
