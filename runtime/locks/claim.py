"""An instance of the lock machine, as the drivers see it."""

from typing import NamedTuple

from runtime.eventlog.engine import Instance
from runtime.locks.lockfile import LockFile, LockFileSpec
from runtime.system.paths import Target
from statemachines.core import Facts
from statemachines.lock import LockKind


def instance_name(partner: str, number: int, target: Target) -> str:
    """A partner's processes can claim one path side by side, so instances after the first are numbered."""
    return f"{partner}{f'#{number}' if number > 1 else ''}:{target.key}"


class Claim(NamedTuple):
    instance: str
    state: str
    event: int
    beat: float
    awake: float | None
    kind: LockKind
    partner: str
    session: str | None
    target: Target
    token: str
    """Shared by the claims of one request, and by nothing else."""
    process: str | None
    """Who waits, or whom the lock is bound to. A held lease has none."""
    under: tuple[str, ...]
    """Tokens of the locks that the process was already inside when it asked."""
    backup: bool
    ticket: int
    file: str | None
    call: str | None = None
    """For an edit, the id of its tool call, which may be empty."""
    kin: tuple[str, ...] = ()
    """Other names of the same agent, and those of the agent that it is a subagent of."""
    has_file: bool = True

    @classmethod
    def of(cls, instance: Instance) -> "Claim":
        facts = instance.context
        event = instance.event or 0
        return cls(
            instance=instance.name,
            state=instance.state,
            event=event,
            beat=instance.beat,
            awake=instance.awake,
            kind=_kind_of(facts),
            partner=facts["partner"],
            session=facts["session"],
            target=Target(facts["path"], facts["folder"]),
            token=facts["token"],
            process=facts["process"],
            under=tuple(facts["under"]),
            backup=facts["backup"],
            ticket=facts["ticket"] or event,
            file=facts["file"],
            call=facts.get("call"),
            kin=tuple(facts.get("kin", ())),
            has_file=facts.get("has_file", True),
        )

    @property
    def is_lease(self) -> bool:
        return self.kind is LockKind.LEASE

    @property
    def spec(self) -> LockFileSpec:
        return LockFileSpec(self.target, self.partner, self.token, self.process, self.has_file, self.kind)

    def is_kept_by(self, waiter: "Claim") -> bool:
        """Whether this lock is the waiter's own: it works under it, and cannot release it while it waits."""
        return waiter.speaks_for(self.partner) and waiter.works_under_own(self.kind, self.token)

    def speaks_for(self, partner: str) -> bool:
        return partner == self.partner or partner in self.kin

    def works_under_own(self, kind: str, token: str | None) -> bool:
        """Whether it shares such a lock of its own partner. Only two processes that are not nested take turns."""
        return kind != LockKind.PROCESS or self.kind is LockKind.EDIT or token in self.under

    def is_own_by_hand(self, lock: LockFile) -> bool:
        """An agent that follows the protocol itself writes its lock file, and then edits."""
        return self.kind is LockKind.EDIT and lock.token is None and self.speaks_for(lock.partner)


def _kind_of(facts: Facts) -> LockKind:
    """Claims of version 0.1 do not record their kind."""
    if facts.get("call") is not None:
        return LockKind.EDIT
    if facts["process"] is None:
        return LockKind.LEASE
    return LockKind(facts.get("kind", LockKind.PROCESS))
