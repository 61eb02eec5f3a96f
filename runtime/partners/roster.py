"""Tells who is online and on what, from the partner machine and from the rows that BACH writes too."""

from dataclasses import dataclass, replace

from runtime.eventlog.engine import Engine, Instance
from runtime.partners.conversations import ConversationLookup, place_in
from runtime.partners.lookup import client_lives, session_alive
from runtime.partners.names import KNOWN, is_name
from runtime.partners.prompt_tasks import PromptTasks
from runtime.partners.rows import SessionRow, SessionRows
from runtime.system.place import Place
from statemachines.core import Facts
from statemachines.partner import PARTNER, State, timed_out


@dataclass(frozen=True)
class Colleague:
    """A partner as others see it."""

    name: str
    status: str
    """online, offline or crashed"""
    task: str | None
    """The one that it has set itself, or else the first line of its latest prompt."""
    silence: float | None
    """Seconds since its last heartbeat."""
    client: str | None = None
    """None, like `activity`, `activity_age` and `branch`, unless it is a conversation of a client with hooks."""
    activity: str | None = None
    """working, idle or asking"""
    activity_age: float | None = None
    """Seconds since the activity began."""
    project: str | None = None
    """The repository's main checkout, or a plain folder. None unless it is online, and for an agent of BACH."""
    checkout: str | None = None
    branch: str | None = None
    touched: tuple[str, ...] = ()
    """The files that it has changed in this turn, or in its last if it is idle."""


class Roster:
    """The list of partners. It changes nothing; `PartnerDriver` does."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._clock = engine.clock
        self._silence_limit = engine.settings.partner_seconds
        self._rows = SessionRows(engine.database, engine.clock)
        self._conversations = ConversationLookup(engine)
        self._prompt_tasks = PromptTasks(engine.settings)

    def everyone(self) -> list[Colleague]:
        return [self._colleague(row) for _, row in sorted(self._rows.latest().items())]

    def online(self) -> list[Colleague]:
        """Without those that have been silent for too long, even if no command has noticed that yet."""
        return [self._colleague(row) for _, row in sorted(self._rows.all_online().items()) if self._is_online(row)]

    def find_online(self, name: str) -> Colleague | None:
        row = self._rows.online(name)
        return self._colleague(row) if row and self._is_online(row) else None

    def conversation_of(self, name: str) -> Instance | None:
        return self._conversations.of_partner(self._engine.instance(PARTNER, name))

    def place_of(self, name: str) -> Place | None:
        """Where its conversation works, or else where it clocked in."""
        partner = self._engine.instance(PARTNER, name)
        if partner.state != State.ONLINE:
            return None
        return place_in((self._conversations.of_partner(partner) or partner).context)

    def works_in(self, name: str, place: Place) -> bool:
        """Whether the partner is in the same project."""
        own = self.place_of(name)
        return own is not None and own.shares_project_with(place)

    def session_of(self, name: str) -> str | None:
        session: str | None = self._engine.instance(PARTNER, name).context.get("session")
        return session

    def task_of(self, name: str) -> str | None:
        if (row := self._rows.online(name)) is None:
            return None
        partner = self._engine.instance(PARTNER, name)
        conversation = self._conversations.of_partner(partner) if partner.state == State.ONLINE else None
        return _own_task(partner, row) or (self._prompt_tasks.of(conversation.name) if conversation else None)

    def own_task_of(self, name: str) -> str | None:
        """Only a task that the partner has set itself, which may be written into a project."""
        row = self._rows.online(name)
        return _own_task(self._engine.instance(PARTNER, name), row) if row else None

    def knows(self, name: str) -> bool:
        """Whether a partner has ever been called so, or the name is that of a well-known agent."""
        if name in KNOWN:
            return True
        return is_name(name) and bool(self._engine.instance(PARTNER, name).event or self._rows.online(name))

    def observe(self, partner: Instance) -> Facts:
        """The facts for the trigger `inspected`."""
        return self._observe(partner, self._rows.online(partner.name))

    def _observe(self, partner: Instance, row: SessionRow | None) -> Facts:
        silence = self._silence_of(partner, row)
        if silence is None and row:  # a row of BACH with no readable time
            silence = self._silence_limit + 1
        return {
            "alive": session_alive(partner),
            "silence": silence,
            "limit": self._silence_limit,
            "client_alive": partner.state == State.ONLINE and client_lives(partner),
        }

    def _silence_of(self, partner: Instance, row: SessionRow | None) -> float | None:
        """Seconds since the last heartbeat, if there has been one. The row has the last word: BACH beats there too."""
        own = partner.beat if partner.state == State.ONLINE else None
        beat = (row.beat or own or row.since) if row else own
        return None if beat is None else round(max(0.0, self._clock.now() - beat), 3)

    def _is_online(self, row: SessionRow) -> bool:
        facts = self._observe(self._engine.instance(PARTNER, row.name), row)
        return not timed_out(facts["silence"], facts["limit"], facts["client_alive"])

    def _colleague(self, row: SessionRow) -> Colleague:
        partner = self._engine.instance(PARTNER, row.name)
        colleague = Colleague(row.name, row.status, _own_task(partner, row), self._silence_of(partner, row))
        if partner.state != State.ONLINE:
            return colleague
        conversation = self._conversations.of_partner(partner)
        if place := place_in((conversation or partner).context):
            colleague = replace(colleague, project=place.project, checkout=place.checkout, branch=place.branch)
        if conversation is None:
            return colleague
        activity = self._conversations.activity(conversation)
        return replace(
            colleague,
            task=colleague.task or self._prompt_tasks.of(conversation.name),
            client=conversation.context["client"],
            activity=activity.state.value,
            activity_age=activity.age,
        )


def _own_task(partner: Instance, row: SessionRow) -> str | None:
    return row.task or (partner.context["task"] if partner.state == State.ONLINE else None)
