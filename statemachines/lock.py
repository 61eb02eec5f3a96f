"""The agent lock: one instance for each claim of a partner on a path.

No timer runs. Whoever looks next reports what it sees (`inspected`), and the table says whether the
claim is over. A claim that is taken from a holder who may come back goes to `lost` rather than
`free`, so that the holder is refused once instead of writing over its successor's work.

Sleep is no silence. The `age` of a claim whose process is known to live leaves out the time that the PC slept, and
any step of its clock. Where only the processes were stopped, a waiter knows that it has slept (`awake_for`).

An edit is a claim that a client's hook makes for one tool call. It is bound to the client's process, and the hook
that follows the call releases it. Clients skip that hook after a refusal or a failure, so the turn's end does too.

Lock files of agents that use another database, or none, have no instance here. What a partner does
about them is recorded on its own claim (`rival_found`, `rival_forced`).
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Machine, State

RELEASE_GRACE_SECONDS = 1.0
"""A holder removes its file before it records the release, so a missing file proves nothing at first."""
TICKET_SECONDS = 1.0
"""A ticket that its waiter has not refreshed for this long is passed over, though not removed."""
WAKING_GRACE_SECONDS = 60.0
"""How long a waiter that has slept gives a live holder to renew: two of its heartbeats."""


class LockKind(StrEnum):
    """What a lock is tied to, and so what renews and ends it."""

    LEASE = auto()
    """Outlives its command. Renewed by locking again or by editing the file through bach."""
    PROCESS = auto()
    """Renewed for as long as its process lives, and free when that ends."""
    EDIT = auto()
    """Taken by a hook for one tool call, and bound to the client's process."""


class Effect(StrEnum):
    HOLD = auto()
    REFUSE_DEADLOCK = auto()
    REPORT_TIMEOUT = auto()
    REMOVE_FILE = auto()
    BREAK_RIVAL = auto()
    TELL_SUCCESSOR = auto()
    WARN_OF_LOSS = auto()
    WARN_OF_INTRUDER = auto()
    REFUSE_OVERWRITE = auto()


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


def stale(age: float, limit: float, alive: bool | None = None, awake_for: float | None = None) -> bool:
    """Nobody has renewed the claim for `lock_stale_seconds`, nor has its live process since the observer woke."""
    if alive and awake_for is not None and awake_for < min(limit, WAKING_GRACE_SECONDS):
        return False
    return age > limit


def superseded(leftover: str | None = None, kind: str | None = None, covered: bool = False) -> bool:
    """The file is left over from the waiter's own edit, or from its own lease on what it now leases anew."""
    return leftover == LockKind.EDIT or (covered and leftover == kind == LockKind.LEASE)


def stalled_with_file(planted: bool, age: float) -> bool:
    """The waiter has been silent for a second while its lock file stands in others' way."""
    return planted and age > TICKET_SECONDS


def forgotten(age: float) -> bool:
    """The former holder has not come back for a day."""
    return age > 86400


def file_gone(missing_for: float | None) -> bool:
    """The lock file has been missing, or another's, for a second."""
    return missing_for is not None and missing_for >= RELEASE_GRACE_SECONDS


def changed_since_seen(seen: str | None, found: str | None) -> bool:
    """The file is not what the agent last read or wrote."""
    return None not in (seen, found) and seen != found


_ABANDONED = (Effect.TELL_SUCCESSOR, Effect.REMOVE_FILE)
_RIVAL_ABANDONED = (Effect.TELL_SUCCESSOR, Effect.BREAK_RIVAL)

LOCK = Machine(
    "lock",
    "One partner's claim on one file or folder.",
    states=(
        State("free", "Nothing is claimed."),
        State("waiting", "Queued. The id of the `requested` event is the ticket."),
        State("locked", "Held, as a lease or bound to a process."),
        State("lost", "Taken from a holder that has not been told yet."),
    ),
    edges=(
        Edge("free", "requested", "waiting"),
        Edge("free", "rival_forced", "free", then=(Effect.BREAK_RIVAL,)),
        Edge("waiting", "looked", "locked", when=nobody_in_the_way, then=(Effect.HOLD,)),
        Edge("waiting", "looked", "free", when=closes_a_cycle, then=(Effect.REFUSE_DEADLOCK,)),
        Edge("waiting", "looked", "free", when=out_of_time, then=(Effect.REPORT_TIMEOUT,)),
        Edge("waiting", "rival_found", "waiting", when=process_dead, then=_RIVAL_ABANDONED),
        Edge("waiting", "rival_found", "waiting", when=stale, then=_RIVAL_ABANDONED),
        Edge("waiting", "rival_found", "waiting", when=superseded, then=(Effect.BREAK_RIVAL,)),
        Edge("waiting", "gave_up", "free"),
        Edge("waiting", "inspected", "free", when=process_dead, then=(Effect.REMOVE_FILE,)),
        Edge("waiting", "inspected", "free", when=stale, then=(Effect.REMOVE_FILE,)),
        Edge("waiting", "inspected", "free", when=stalled_with_file, then=(Effect.REMOVE_FILE,)),
        Edge("locked", "released", "free"),
        Edge("locked", "renewed", "locked"),
        Edge("locked", "intruder_seen", "locked", then=(Effect.WARN_OF_INTRUDER,)),
        Edge("locked", "overwrite_asked", "locked", when=changed_since_seen, then=(Effect.REFUSE_OVERWRITE,)),
        Edge("locked", "turn_ended", "free", then=(Effect.REMOVE_FILE,)),
        Edge("locked", "inspected", "free", when=process_dead, then=_ABANDONED),
        Edge("locked", "inspected", "lost", when=file_gone, then=(Effect.REMOVE_FILE,)),
        Edge("locked", "inspected", "lost", when=stale, then=_ABANDONED),
        Edge("locked", "renewal_failed", "lost", then=(Effect.REMOVE_FILE,)),
        Edge("locked", "forced", "lost", then=(Effect.REMOVE_FILE,)),
        Edge("locked", "partner_crashed", "lost", then=_ABANDONED),
        Edge("locked", "partner_left", "free", then=(Effect.REMOVE_FILE,)),
        Edge("lost", "holder_returned", "free"),
        Edge("lost", "asked_again", "free", then=(Effect.WARN_OF_LOSS,)),
        Edge("lost", "inspected", "free", when=process_dead),
        Edge("lost", "inspected", "free", when=forgotten),
        Edge("lost", "partner_left", "free"),
        Edge("lost", "turn_ended", "free"),
    ),
    triggers={
        "requested": "A partner asks for the path.",
        "looked": "The waiter has looked at the queue and at the lock files.",
        "rival_found": "The waiter met a lock file that no claim in this database accounts for.",
        "rival_forced": "`unlock` was told to remove such a file.",
        "gave_up": "The waiter was interrupted or failed.",
        "inspected": "Another process has looked at the claim's process, file and age.",
        "released": "The holder has removed its lock file.",
        "renewed": "The holder of a lease locked the path again or edited it.",
        "renewal_failed": "The holder found its lock file gone, or a successor in its place.",
        "intruder_seen": "A hand-written lock appeared beside the holder's.",
        "overwrite_asked": "An agent is about to replace the whole file.",
        "turn_ended": "The client's tools are done, and no hook followed this edit.",
        "forced": "Someone ran `unlock --force`.",
        "partner_crashed": "The lease's partner died or fell silent.",
        "partner_left": "The lease's partner clocked out, or its name went to a new session.",
        "holder_returned": "The former holder tried to write or unlock, and was refused.",
        "asked_again": "The former holder asks for the path anew.",
    },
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
    ),
)
