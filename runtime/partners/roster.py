"""Tells who is online and on what, from the partner machine and from the rows that BACH writes too."""

from dataclasses import dataclass

from runtime.eventlog.engine import Engine, Instance
from runtime.partners.names import KNOWN, is_name
from runtime.partners.rows import SessionRow, SessionRows
from statemachines.partner import PARTNER, State


@dataclass(frozen=True)
class Colleague:
    """A partner as others see it."""

    name: str
    status: str
    """online, offline or crashed"""
    task: str | None
    silence: float | None
    """Seconds since its last heartbeat."""


class Roster:
    """The list of partners. It changes nothing; `PartnerDriver` does."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._clock = engine.clock
        self._silence_limit = engine.settings.partner_seconds
        self._rows = SessionRows(engine.database, engine.clock)

    def everyone(self) -> list[Colleague]:
        return [self._colleague(row) for _, row in sorted(self._rows.latest().items())]

    def online(self) -> list[Colleague]:
        """Without those that have been silent for too long, even if no command has noticed that yet."""
        colleagues = [self._colleague(row) for _, row in sorted(self._rows.all_online().items())]
        return [other for other in colleagues if other.silence is not None and other.silence <= self._silence_limit]

    def session_of(self, name: str) -> str | None:
        session: str | None = self._engine.instance(PARTNER, name).context.get("session")
        return session

    def task_of(self, name: str) -> str | None:
        row = self._rows.online(name)
        return self._colleague(row).task if row else None

    def knows(self, name: str) -> bool:
        """Whether a partner has ever been called so, or the name is that of a well-known agent."""
        if name in KNOWN:
            return True
        return is_name(name) and bool(self._engine.instance(PARTNER, name).event or self._rows.online(name))

    def silence_of(self, partner: Instance, row: SessionRow | None) -> float | None:
        """Seconds since the last heartbeat, if there has been one. The row has the last word: BACH beats there too."""
        own = partner.beat if partner.state == State.ONLINE else None
        beat = (row.beat or own or row.since) if row else own
        return None if beat is None else round(max(0.0, self._clock.now() - beat), 3)

    def _colleague(self, row: SessionRow) -> Colleague:
        partner = self._engine.instance(PARTNER, row.name)
        task = row.task or (partner.context["task"] if partner.state == State.ONLINE else None)
        return Colleague(row.name, row.status, task, self.silence_of(partner, row))
