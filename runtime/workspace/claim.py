"""An instance of the lock machine, as the drivers see it."""

from dataclasses import dataclass
from functools import cached_property

from runtime.eventlog.engine import Instance
from runtime.workspace.lockfile import Stake
from runtime.workspace.paths import Target


@dataclass(frozen=True)
class Claim:
    instance: str
    state: str
    event: int
    beat: float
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

    @classmethod
    def of(cls, instance: Instance) -> "Claim":
        facts = instance.context
        event = instance.event or 0
        return cls(
            instance=instance.name,
            state=instance.state,
            event=event,
            beat=instance.beat,
            partner=facts["partner"],
            session=facts["session"],
            target=Target(facts["path"], facts["folder"]),
            token=facts["token"],
            process=facts["process"],
            under=tuple(facts["under"]),
            backup=facts["backup"],
            ticket=facts["ticket"] or event,
            file=facts["file"],
        )

    @property
    def is_lease(self) -> bool:
        return self.process is None

    @cached_property
    def stake(self) -> Stake:
        return Stake(self.target, self.partner, self.token, self.process)

    def is_kept_by(self, waiter: "Claim") -> bool:
        """Whether this lock is the waiter's own: it works under it, and cannot release it while it waits."""
        return self.partner == waiter.partner and (self.is_lease or self.token in waiter.under)
