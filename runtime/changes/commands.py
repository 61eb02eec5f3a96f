"""Drives the command machine, and keeps each command's text in history.db."""

import json
import os
from typing import NamedTuple

from runtime.changes.authors import ChangeAuthor, author_now
from runtime.eventlog.engine import Engine, Instance, Step
from runtime.history.expiry import AGE_LIMIT_SECONDS
from runtime.history.versions import History
from runtime.partners.conversations import ConversationLookup
from runtime.partners.request import Request
from runtime.system.paths import Target
from runtime.system.place import Place
from runtime.system.processes import is_alive
from statemachines import conversation
from statemachines.command import COMMAND, OPEN, UNWATCHED_SECONDS, State, Trigger
from statemachines.core import Facts

TEXT_LIMIT = 10_000
"""Of a longer command the start is kept. What a here-document has written is in history anyway."""
PROMPT_SECONDS = 10.0
EXPIRED_AT_ONCE = 20


class Footprint(NamedTuple):
    """What a command's text shows of its work. The fields are those of a `Reading`."""

    written: list[str]
    removed: list[str]
    has_unread_part: bool
    starts_background: bool
    may_take_long: bool = True


_UNKNOWN_FOOTPRINT = Footprint(written=[], removed=[], has_unread_part=True, starts_background=False)


class OpenCommand(NamedTuple):
    """A command whose changes may not all be in history yet."""

    instance: Instance
    call: str
    """The tool call's id, or else the start of its text."""
    task: str | None
    footprint: Footprint

    @property
    def author(self) -> ChangeAuthor:
        facts = self.instance.context
        return ChangeAuthor(facts["partner"], facts["conversation"], facts["turn"], self.task)

    @property
    def place(self) -> Place:
        facts = self.instance.context
        return Place(facts["checkout"], facts["is_repository"], facts["checkout"])

    @property
    def is_in_background(self) -> bool:
        return bool(self.instance.context.get("in_background"))

    @property
    def is_brief(self) -> bool:
        """Whether it is over too soon for somebody else to change one of its files meanwhile."""
        return not (self.footprint.may_take_long or self.is_in_background)

    def works_in(self, place: Place) -> bool:
        """Whether it runs there. Plain folders may lie in each other, but a worktree is no part of a checkout."""
        if place.is_repository or self.place.is_repository:
            return self.place.checkout == place.checkout
        return Target(self.place.checkout, True).overlaps(Target(place.checkout, True))


class Commands:
    """Finds the open commands, and is the only place that fires their machine."""

    def __init__(self, engine: Engine, history: History) -> None:
        self._engine = engine
        self._clock = engine.clock
        self._texts = history.database

    def announce(
        self, request: Request, place: Place, call: str, text: str, footprint: Footprint, is_read_only: bool
    ) -> Step | None:
        """Tells the machine of a command that is about to run. None if the table has no use for it."""
        if COMMAND.decide(State.NEW, Trigger.ANNOUNCED, {"is_read_only": is_read_only}) is None:
            return None
        now, awake = self._clock.now(), self._clock.awake()
        author = author_now(self._engine, request.partner)
        name = self.keep_text(text, call, author.task, footprint)
        facts = {
            "is_read_only": is_read_only,
            "partner": author.partner,
            "conversation": author.conversation,
            "turn": author.turn,
            "caller": request.caller.key,
            "process": request.process,
            "is_hooked": author.conversation is not None and request.process == request.caller.process,
            "checkout": place.checkout,
            "is_repository": place.is_repository,
            "began": now,
            "began_awake": awake,
            "ended": None,
            "is_in_doubt": True,
            "in_background": False,
            "background_task": None,
        }
        return self._engine.fire(COMMAND, name, Trigger.ANNOUNCED, facts, partner=author.partner, path=place.checkout)

    def keep_text(self, text: str, call: str = "", task: str | None = None, footprint: Footprint | None = None) -> str:
        """Stores a command's text, and returns the name under which it is kept."""
        name, now = f"command_{os.urandom(6).hex()}", self._clock.now()
        storable = text[:TEXT_LIMIT].encode(errors="replace").decode()
        with self._texts:
            expired = f"SELECT id FROM commands WHERE at < ? LIMIT {EXPIRED_AT_ONCE}"
            self._texts.change(f"DELETE FROM commands WHERE id IN ({expired})", (now - AGE_LIMIT_SECONDS,))
            row = (name, now, call, storable, task, json.dumps(footprint))
            self._texts.change("INSERT INTO commands VALUES (?, ?, ?, ?, ?, ?)", row)
        return name

    def open(self, **facts: str) -> list[OpenCommand]:
        """The open commands with these facts, oldest first. One whose text is lost counts as unreadable."""
        commands = []
        for instance in sorted(self._engine.instances(COMMAND, *OPEN, **facts), key=lambda each: each.context["began"]):
            rows = self._texts.rows("SELECT call, task, reading FROM commands WHERE id = ?", (instance.name,))
            call, task, reading = rows[0] if rows else ("", None, json.dumps(_UNKNOWN_FOOTPRINT))
            commands.append(OpenCommand(instance, call, task, Footprint(*json.loads(reading))))
        return commands

    def text_of(self, name: str) -> str | None:
        rows = self._texts.rows("SELECT text FROM commands WHERE id = ?", (name,))
        return rows[0][0] if rows else None

    def waits_for_permission(self, command: OpenCommand) -> bool:
        """Whether its client says that it has not begun. Most clients cannot tell."""
        lookup = ConversationLookup(self._engine)
        own = lookup.of_caller(command.instance.context["caller"])
        is_running = command.instance.state == State.RUNNING
        return is_running and own is not None and lookup.observe(own)["report"] == conversation.State.ASKING

    def has_waited_long(self, command: OpenCommand) -> bool:
        """Whether its agent has asked its user meanwhile, and the command took long enough for them to edit a file."""
        kept = command.instance.context
        own = ConversationLookup(self._engine).of_caller(kept["caller"])
        has_asked = own is not None and own.context["since"] > kept["began"]
        return has_asked and self._clock.now() - kept["began"] > PROMPT_SECONDS

    def is_overdue(self, command: OpenCommand) -> bool:
        """Whether a brief command should long have returned. Its client may have refused it, and told no hook."""
        kept = command.instance.context
        return command.is_brief and kept["is_hooked"] and self._clock.now() - kept["began"] > PROMPT_SECONDS

    def inspect_all(self) -> None:
        """Ends those whose agents are idle or gone."""
        for instance in self._engine.instances(COMMAND, *OPEN):
            self.fire(instance, Trigger.INSPECTED, self.observe(instance))

    def fire(self, command: Instance, trigger: Trigger, facts: Facts) -> tuple[str, ...]:
        """Fires a trigger and returns the effects. Nothing happens if the command has moved since it was read."""
        if COMMAND.is_late(command.state, trigger) or not (decision := COMMAND.decide(command.state, trigger, facts)):
            return ()
        if decision.edge.dest == State.ENDED:
            facts = {"ended": self._clock.now(), **facts}
        if decision.edge.dest == State.BACKGROUND:
            facts = {**facts, "in_background": True}
        kept = command.context
        with self._engine.transaction(COMMAND):
            if self._engine.instance(COMMAND, command.name).event != command.event:
                return ()
            self._engine.fire(COMMAND, command.name, trigger, facts, partner=kept["partner"], path=kept["checkout"])
        return decision.edge.then

    def observe(self, command: Instance) -> Facts:
        """The facts for `inspected`, with the latest moment at which it can have ended. No later change is its own."""
        kept, now = command.context, self._clock.now()
        activity, ended = None, min(now, command.beat + UNWATCHED_SECONDS)
        if kept["is_hooked"]:
            lookup = ConversationLookup(self._engine)
            own = lookup.of_caller(kept["caller"])
            activity, age = lookup.activity(own) if own else (conversation.State.ENDED, 0.0)
            if activity == conversation.State.IDLE and command.state == State.RUNNING:
                ended = now - age
        return {
            "alive": is_alive(kept["process"]),
            "activity": activity,
            "background_task": kept["background_task"],
            "unmoved_for": round(now - command.beat, 3),
            "ended": ended,
        }
