"""The undo: one instance for each request to take changes back.

Several files cannot be replaced in one step. So the plan is stored first, and the new versions enter history together,
after the last file is written. Whoever finds an undo whose process died before that puts the files back as they were.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Machine, MainPath, StateInfo


class State(StrEnum):
    """Where an undo can stand. The table below says what each means."""

    NEW = auto()
    APPLYING = auto()
    DONE = auto()
    REFUSED = auto()
    ROLLING_BACK = auto()
    ROLLED_BACK = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    PLANNED = auto()
    APPLIED = auto()
    FAILED = auto()
    PUT_BACK = auto()
    INSPECTED = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    REFUSE = auto()
    APPLY = auto()
    TELL_AUTHORS = auto()
    ROLL_BACK = auto()


def later_work_overlaps(conflicts: int, partial: bool) -> bool:
    """A change cannot be taken back without a later one, and the caller wants all or nothing."""
    return conflicts > 0 and not partial


def has_files(files: int) -> bool:
    """There is something to take back."""
    return files > 0


def died_when_recorded(alive: bool | None, is_recorded: bool) -> bool:
    """Its process has ended after all files were written, and their versions are in history."""
    return alive is False and is_recorded


def process_dead(alive: bool | None) -> bool:
    """Its process is known to have ended."""
    return alive is False


UNFINISHED = (State.APPLYING, State.ROLLING_BACK)

UNDO = Machine(
    "undo",
    "One request to take changes back.",
    main_paths=(
        MainPath(
            "With the files locked, bach works out what each would hold without the changes. If no later work is in "
            "the way, it writes them all, records that as changes of their own, and tells the agent concerned.",
            steps=((Trigger.PLANNED, State.APPLYING), (Trigger.APPLIED, State.DONE)),
        ),
    ),
    states=(
        StateInfo(State.NEW, "Not planned yet."),
        StateInfo(State.APPLYING, "Its plan is stored, and its files are being written."),
        StateInfo(State.DONE, "All its files are written and recorded.", final=True),
        StateInfo(State.REFUSED, "It has changed nothing, since later work overlaps.", final=True),
        StateInfo(State.ROLLING_BACK, "The files that it has written are being put back."),
        StateInfo(State.ROLLED_BACK, "It has failed or was killed, and has left no change.", final=True),
    ),
    edges=(
        Edge(State.NEW, Trigger.PLANNED, State.REFUSED, when=later_work_overlaps, then=(Effect.REFUSE,)),
        Edge(State.NEW, Trigger.PLANNED, State.APPLYING, when=has_files, then=(Effect.APPLY,)),
        Edge(State.APPLYING, Trigger.APPLIED, State.DONE, then=(Effect.TELL_AUTHORS,)),
        Edge(State.APPLYING, Trigger.FAILED, State.ROLLING_BACK, then=(Effect.ROLL_BACK,)),
        Edge(State.APPLYING, Trigger.INSPECTED, State.DONE, when=died_when_recorded, then=(Effect.TELL_AUTHORS,)),
        Edge(State.APPLYING, Trigger.INSPECTED, State.ROLLING_BACK, when=process_dead, then=(Effect.ROLL_BACK,)),
        Edge(State.ROLLING_BACK, Trigger.INSPECTED, State.ROLLING_BACK, when=process_dead, then=(Effect.ROLL_BACK,)),
        Edge(State.ROLLING_BACK, Trigger.PUT_BACK, State.ROLLED_BACK),
    ),
    triggers={
        Trigger.PLANNED: "The files are locked, and what each would hold without the changes is known.",
        Trigger.APPLIED: "All files are written, and their new versions are in history.",
        Trigger.FAILED: "A file could not be written, or the undo was interrupted.",
        Trigger.PUT_BACK: "The files that it had written are as they were.",
        Trigger.INSPECTED: "A later command has looked at the undo's process.",
    },
    may_come_late={Trigger.INSPECTED: "Another command has finished it first."},
    keeps=("partner", "process"),
)
