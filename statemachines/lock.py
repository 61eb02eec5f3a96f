"""The agent lock: one instance for each claim of a partner on a path.

No timer runs. Whoever looks next reports what it sees (`inspected`), and the table says whether the
claim is over. A claim that is taken from a holder who may come back goes to `lost` rather than
`free`, so that the holder is refused once instead of writing over its successor's work.

Sleep is no silence. The `age` of a claim whose process is known to live leaves out the time that the PC slept, and
any step of its clock. Where only the processes were stopped, a waiter knows that it has slept (`awake_for`).

An edit is a claim that a client's hook makes for one tool call. It is bound to the client's process, and the hook
that follows the call releases it. Clients skip that hook after a refusal or a failure, so the turn's end does too.
Between the two hooks the client may ask its user, who may never answer, and no hook can stop the tool once they have.
So an edit's lock soon lapses, and if the edit then lands on another's work, both contents are kept (`edit_ended`).

A lease needs no renewal while its holder is in a turn (`holder_activity`): no hook runs during a long command.

In a checkout a lock has a twin in the git folder, and a quiet lock has nothing else. `git clean` sweeps away the file
beside the source together with its mark. The lock then holds by its twin, and gets a new file when it is renewed.
Whoever deletes the file by its name leaves the mark, and that ends the lock (`file_gone`).

Lock files of agents that use another database, or none, have no instance here. What a partner does
about them is recorded on its own claim (`rival_found`, `rival_forced`, `rival_swept`).
"""

from enum import StrEnum, auto

from statemachines import conversation
from statemachines.core import Edge, Finished, Machine, MainPath, StateInfo

RELEASE_GRACE_SECONDS = 1.0
"""A holder removes its file before it records the release, so a missing file proves nothing at first."""
TICKET_SECONDS = 1.0
"""A ticket that its waiter has not refreshed for this long is passed over, though not removed."""
EDIT_SECONDS = 25
"""How long an edit keeps its file. A rival that asks again just then waits up to 3 s more."""
ASKING_SECONDS = 3600
"""How long a lease lasts while its holder waits for its user's answer."""
WAKING_GRACE_SECONDS = 60.0
"""How long a waiter that has slept gives a live holder to renew: two of its heartbeats."""


class State(StrEnum):
    """Where a lock can stand. The table below says what each means."""

    FREE = auto()
    WAITING = auto()
    LOCKED = auto()
    LOST = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    REQUESTED = auto()
    LOOKED = auto()
    RIVAL_FOUND = auto()
    RIVAL_FORCED = auto()
    RIVAL_SWEPT = auto()
    GAVE_UP = auto()
    INSPECTED = auto()
    RELEASED = auto()
    RENEWED = auto()
    RENEWAL_FAILED = auto()
    INTRUDER_SEEN = auto()
    OVERWRITE_ASKED = auto()
    EDIT_ENDED = auto()
    TURN_ENDED = auto()
    FORCED = auto()
    PARTNER_CRASHED = auto()
    PARTNER_LEFT = auto()
    HOLDER_RETURNED = auto()
    ASKED_AGAIN = auto()


class LockKind(StrEnum):
    """What a lock is tied to, and so what renews and ends it."""

    LEASE = auto()
    """Outlives its command. Renewed by locking again or by editing the file through bach."""
    PROCESS = auto()
    """Renewed for as long as its process lives, and free when that ends."""
    EDIT = auto()
    """Taken by a hook for one tool call, and bound to the client's process."""


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    HOLD = auto()
    REFUSE_DEADLOCK = auto()
    REPORT_TIMEOUT = auto()
    REMOVE_FILE = auto()
    RESTORE_FILE = auto()
    BREAK_RIVAL = auto()
    TELL_SUCCESSOR = auto()
    WARN_OF_LOSS = auto()
    WARN_OF_INTRUDER = auto()
    REFUSE_OVERWRITE = auto()
    KEEP_REPLACED = auto()
    KEEP_RESULT = auto()
    TELL_BOTH = auto()


def nobody_in_the_way(holders: list[str], ahead: list[str]) -> bool:
    """No live lock overlaps the request, and no older ticket is due first."""
    return not holders and not ahead


def closes_a_cycle(cycle: list[str]) -> bool:
    """The request is the newest in a ring of partners that wait for each other's locks."""
    return bool(cycle)


def out_of_time(waited: float, limit: float) -> bool:
    """The caller has waited as long as it was willing to."""
    return waited >= limit


def process_dead(alive: bool | None) -> bool:
    """The claim is bound to a process that is known to have ended."""
    return alive is False


def stale(
    age: float,
    limit: float,
    alive: bool | None = None,
    awake_for: float | None = None,
    held_as: str | None = None,
    holder_activity: str | None = None,
) -> bool:
    """Nobody has renewed the claim for `lock_stale_seconds`, and it is no lease of an agent that is in a turn."""
    if held_as == LockKind.LEASE and holder_activity == conversation.State.WORKING:
        return False
    if held_as == LockKind.LEASE and holder_activity == conversation.State.ASKING:
        limit = max(limit, ASKING_SECONDS)
    return _unrenewed_for(limit, age, alive, awake_for)


def edit_overdue(
    age: float, limit: float, alive: bool | None = None, awake_for: float | None = None, held_as: str | None = None
) -> bool:
    """An edit has not ended within 25 s, or within `lock_stale_seconds` if that is less."""
    return held_as == LockKind.EDIT and _unrenewed_for(min(limit, EDIT_SECONDS), age, alive, awake_for)


def edit_called_off(held_as: str | None = None, holder_activity: str | None = None) -> bool:
    """The agent is idle, so its user has refused the edit or stopped the turn."""
    return held_as == LockKind.EDIT and holder_activity == conversation.State.IDLE


def _unrenewed_for(limit: float, age: float, alive: bool | None, awake_for: float | None) -> bool:
    """A live process that may have slept along with the observer first gets time to renew."""
    if alive and awake_for is not None and awake_for < min(limit, WAKING_GRACE_SECONDS):
        return False
    return age > limit


def superseded(leftover: str | None = None, wanted_as: str | None = None, covered: bool = False) -> bool:
    """The file is left over from the waiter's own edit, or from its own lease on what it now leases anew."""
    return leftover == LockKind.EDIT or (covered and leftover == wanted_as == LockKind.LEASE)


def stalled_with_file(planted: bool, age: float) -> bool:
    """The waiter has been silent for a second while its lock file stands in others' way."""
    return planted and age > TICKET_SECONDS


def forgotten(age: float) -> bool:
    """The former holder has not come back for a day."""
    return age > 86400


def file_gone(missing_for: float | None, has_twin: bool = False, has_mark: bool = False) -> bool:
    """The lock file has been missing, or another's, for a second. One that a cleaner took lives on in its twin."""
    return missing_for is not None and missing_for >= RELEASE_GRACE_SECONDS and (has_mark or not has_twin)


def needs_file_at_source(has_only_twin: bool = False, is_quiet: bool = False, has_readers_beside: bool = False) -> bool:
    """Only the git folder shows the lock, though a command asked for it or an agent here does not look there."""
    return has_only_twin and (has_readers_beside or not is_quiet)


def changed_since_seen(seen: str | None, found: str | None) -> bool:
    """The file is not what the agent last read or wrote."""
    return None not in (seen, found) and seen != found


def edit_failed(failed: bool) -> bool:
    """The tool has changed nothing."""
    return failed


def met_other_work(
    failed: bool, began_with: str | None, replaced: str | None, replaced_own: bool, holders: list[str]
) -> bool:
    """The file was changed between the edit's first hook and the edit itself, or another agent has locked it."""
    was_changed = None not in (began_with, replaced) and began_with != replaced and not replaced_own
    return not failed and (was_changed or bool(holders))


def had_lapsed(lapsed: bool) -> bool:
    """The lock ended only because the edit was late. Nobody took it away."""
    return lapsed


_BOTH = (Effect.KEEP_REPLACED, Effect.KEEP_RESULT, Effect.TELL_BOTH)
_ABANDONED = (Effect.TELL_SUCCESSOR, Effect.REMOVE_FILE)
_RIVAL_ABANDONED = (Effect.TELL_SUCCESSOR, Effect.BREAK_RIVAL)

LOCK = Machine(
    "lock",
    "One partner's claim on one file or folder.",
    main_paths=(
        MainPath(
            "A partner asks for a path and joins the queue. It holds the lock as soon as no other lock overlaps the "
            "path and no older request is due first. When its work is done it releases the lock, and the next in the "
            "queue gets its turn.",
            steps=(
                (Trigger.REQUESTED, State.WAITING),
                (Trigger.LOOKED, State.LOCKED),
                (Trigger.RELEASED, State.FREE),
            ),
        ),
    ),
    states=(
        StateInfo(State.FREE, "Nothing is claimed."),
        StateInfo(State.WAITING, "Queued. The id of the `requested` event is the ticket."),
        StateInfo(State.LOCKED, "Held, as a lease or bound to a process."),
        StateInfo(State.LOST, "Taken from a holder that has not been told yet."),
    ),
    edges=(
        Edge(State.FREE, Trigger.REQUESTED, State.WAITING),
        Edge(State.FREE, Trigger.RIVAL_FORCED, State.FREE, then=(Effect.BREAK_RIVAL,)),
        Edge(State.FREE, Trigger.RIVAL_SWEPT, State.FREE, when=process_dead, then=_RIVAL_ABANDONED),
        Edge(State.FREE, Trigger.RIVAL_SWEPT, State.FREE, when=edit_overdue, then=(Effect.BREAK_RIVAL,)),
        Edge(State.FREE, Trigger.RIVAL_SWEPT, State.FREE, when=stale, then=_RIVAL_ABANDONED),
        Edge(State.WAITING, Trigger.LOOKED, State.LOCKED, when=nobody_in_the_way, then=(Effect.HOLD,)),
        Edge(State.WAITING, Trigger.LOOKED, State.FREE, when=closes_a_cycle, then=(Effect.REFUSE_DEADLOCK,)),
        Edge(State.WAITING, Trigger.LOOKED, State.FREE, when=out_of_time, then=(Effect.REPORT_TIMEOUT,)),
        Edge(State.WAITING, Trigger.RIVAL_FOUND, State.WAITING, when=process_dead, then=_RIVAL_ABANDONED),
        Edge(State.WAITING, Trigger.RIVAL_FOUND, State.WAITING, when=edit_overdue, then=(Effect.BREAK_RIVAL,)),
        Edge(State.WAITING, Trigger.RIVAL_FOUND, State.WAITING, when=stale, then=_RIVAL_ABANDONED),
        Edge(State.WAITING, Trigger.RIVAL_FOUND, State.WAITING, when=superseded, then=(Effect.BREAK_RIVAL,)),
        Edge(State.WAITING, Trigger.RIVAL_FORCED, State.WAITING, when=file_gone, then=(Effect.BREAK_RIVAL,)),
        Edge(State.WAITING, Trigger.GAVE_UP, State.FREE),
        Edge(State.WAITING, Trigger.INSPECTED, State.FREE, when=process_dead, then=(Effect.REMOVE_FILE,)),
        Edge(State.WAITING, Trigger.INSPECTED, State.FREE, when=stale, then=(Effect.REMOVE_FILE,)),
        Edge(State.WAITING, Trigger.INSPECTED, State.FREE, when=stalled_with_file, then=(Effect.REMOVE_FILE,)),
        Edge(State.LOCKED, Trigger.RELEASED, State.FREE),
        Edge(State.LOCKED, Trigger.RENEWED, State.LOCKED, when=needs_file_at_source, then=(Effect.RESTORE_FILE,)),
        Edge(State.LOCKED, Trigger.RENEWED, State.LOCKED),
        Edge(State.LOCKED, Trigger.INTRUDER_SEEN, State.LOCKED, then=(Effect.WARN_OF_INTRUDER,)),
        Edge(
            State.LOCKED,
            Trigger.OVERWRITE_ASKED,
            State.LOCKED,
            when=changed_since_seen,
            then=(Effect.REFUSE_OVERWRITE,),
        ),
        Edge(State.LOCKED, Trigger.EDIT_ENDED, State.LOCKED, when=met_other_work, then=_BOTH),
        Edge(State.LOCKED, Trigger.TURN_ENDED, State.FREE, then=(Effect.REMOVE_FILE,)),
        Edge(State.LOCKED, Trigger.INSPECTED, State.FREE, when=process_dead, then=_ABANDONED),
        Edge(State.LOCKED, Trigger.INSPECTED, State.LOST, when=file_gone, then=(Effect.REMOVE_FILE,)),
        Edge(State.LOCKED, Trigger.INSPECTED, State.LOST, when=edit_called_off, then=(Effect.REMOVE_FILE,)),
        Edge(State.LOCKED, Trigger.INSPECTED, State.LOST, when=edit_overdue, then=(Effect.REMOVE_FILE,)),
        Edge(State.LOCKED, Trigger.INSPECTED, State.LOST, when=stale, then=_ABANDONED),
        Edge(State.LOCKED, Trigger.RENEWAL_FAILED, State.LOST, then=(Effect.REMOVE_FILE,)),
        Edge(State.LOCKED, Trigger.FORCED, State.LOST, then=(Effect.REMOVE_FILE,)),
        Edge(State.LOCKED, Trigger.PARTNER_CRASHED, State.LOST, then=_ABANDONED),
        Edge(State.LOCKED, Trigger.PARTNER_LEFT, State.FREE, then=(Effect.REMOVE_FILE,)),
        Edge(State.LOST, Trigger.HOLDER_RETURNED, State.FREE),
        Edge(State.LOST, Trigger.EDIT_ENDED, State.FREE, when=edit_failed),
        Edge(State.LOST, Trigger.EDIT_ENDED, State.FREE, when=met_other_work, then=_BOTH),
        Edge(State.LOST, Trigger.EDIT_ENDED, State.FREE, when=had_lapsed, then=(Effect.KEEP_RESULT,)),
        Edge(State.LOST, Trigger.EDIT_ENDED, State.FREE, then=(Effect.KEEP_RESULT, Effect.WARN_OF_LOSS)),
        Edge(State.LOST, Trigger.ASKED_AGAIN, State.FREE, then=(Effect.WARN_OF_LOSS,)),
        Edge(State.LOST, Trigger.INSPECTED, State.FREE, when=process_dead),
        Edge(State.LOST, Trigger.INSPECTED, State.FREE, when=forgotten),
        Edge(State.LOST, Trigger.PARTNER_LEFT, State.FREE),
        Edge(State.LOST, Trigger.TURN_ENDED, State.FREE),
    ),
    triggers={
        Trigger.REQUESTED: "A partner asks for the path.",
        Trigger.LOOKED: "The waiter has looked at the queue and at the lock files.",
        Trigger.RIVAL_FOUND: "The waiter met a lock file that no claim in this database accounts for.",
        Trigger.RIVAL_FORCED: "`unlock` was told to remove such a file, or someone has deleted one and left its twin.",
        Trigger.RIVAL_SWEPT: "`doctor --fix` met such a file.",
        Trigger.GAVE_UP: "The waiter was interrupted or failed.",
        Trigger.INSPECTED: "Another process has looked at the claim's process, file and age.",
        Trigger.RELEASED: "The holder has removed its lock file.",
        Trigger.RENEWED: "The holder locked a leased path again or edited it, or its heartbeat found only the twin.",
        Trigger.RENEWAL_FAILED: "The holder found its lock file gone, or a successor in its place.",
        Trigger.INTRUDER_SEEN: "A hand-written lock appeared beside the holder's.",
        Trigger.OVERWRITE_ASKED: "An agent is about to replace the whole file.",
        Trigger.EDIT_ENDED: "The client's edit tool has run, perhaps long after its user was asked.",
        Trigger.TURN_ENDED: "The client's tools are done, and no hook followed this edit.",
        Trigger.FORCED: "Someone ran `unlock --force`.",
        Trigger.PARTNER_CRASHED: "The lease's partner died or fell silent.",
        Trigger.PARTNER_LEFT: "The lease's partner clocked out, or its name went to a new session.",
        Trigger.HOLDER_RETURNED: "The former holder tried to write or unlock, and was refused.",
        Trigger.ASKED_AGAIN: "The former holder asks for the path anew.",
    },
    may_come_late={
        **dict.fromkeys(
            (Trigger.LOOKED, Trigger.RIVAL_FOUND, Trigger.GAVE_UP),
            "Another process has closed the request while its waiter was stopped.",
        ),
        **dict.fromkeys(
            (Trigger.RELEASED, Trigger.RENEWED, Trigger.INTRUDER_SEEN, Trigger.OVERWRITE_ASKED),
            "The lock has been taken from its holder, who is then told so.",
        ),
        **dict.fromkeys(
            (Trigger.RENEWAL_FAILED, Trigger.FORCED, Trigger.PARTNER_CRASHED, Trigger.PARTNER_LEFT, Trigger.TURN_ENDED),
            "The lock has ended in another way already.",
        ),
        Trigger.EDIT_ENDED: "The turn's end, or another hook of the same call, has ended the edit.",
        **dict.fromkeys(
            (Trigger.HOLDER_RETURNED, Trigger.ASKED_AGAIN),
            "Another of the holder's commands has been told of the loss.",
        ),
    },
    finished=Finished(also_in=(State.FREE,), kept_days=0),
    keeps=(
        "partner",
        "session",
        "path",
        "folder",
        "token",
        "process",
        "under",
        "backup",
        "ticket",
        "file",
        "call",
        "kin",
        "has_file",
        "kind",
        "git_locks",
        "quiet",
    ),
)
