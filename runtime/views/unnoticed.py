"""Finds what is over although the log does not say so yet.

bach has no timers: a lease that has run out stays `locked` until somebody looks. A view must not look on the record, so
it gathers the facts that a sweep would, and asks the machine's table without firing.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from runtime.changes.commands import Commands
from runtime.eventlog.engine import Instance
from runtime.locks.claim import Claim
from runtime.partners.conversations import changed_ago
from runtime.partners.request import Request
from runtime.system.processes import is_alive
from runtime.system.text import duration
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace
from statemachines import command, conversation, daemon, lock, partner
from statemachines.core import AnyMachine, Facts

LOCK_BEAT_SECONDS = 30
"""A live process renews its locks at least this often."""
_PROCESS_DIED = "its process had died"
_REASONS = {
    lock.process_dead.__name__: _PROCESS_DIED,
    lock.stale.__name__: "it was not renewed in time",
    lock.edit_overdue.__name__: "its edit had not ended in time",
    lock.edit_called_off.__name__: "its user had called the edit off",
    lock.file_gone.__name__: "its lock file was removed",
    lock.stalled_with_file.__name__: "its process had stalled",
    lock.forgotten.__name__: "it had been silent for a day",
    partner.timed_out.__name__: "it had fallen silent",
    conversation.client_gone.__name__: "its client had quit",
    conversation.fell_silent.__name__: "it had been silent for an hour",
    conversation.reports_idle.__name__: "its user had stopped the turn",
    conversation.reports_asking.__name__: "it had a question for its user",
    conversation.reports_working.__name__: "its user had answered",
    command.agent_gone.__name__: "its agent was gone",
    command.agent_idle.__name__: "its user had stopped it",
    command.unwatched_too_long.__name__: "nothing would tell of its end",
    daemon.run_is_dead.__name__: _PROCESS_DIED,
}


class Finding(NamedTuple):
    """What an inspection finds, whether or not it is on record: the guard that passes, and the facts that it read."""

    machine: str
    dest: str
    guard: str | None
    facts: Facts

    @property
    def reason(self) -> str:
        """Goes on from "since"."""
        return _REASONS.get(self.guard or "", "a later look found it over")

    @property
    def overdue(self) -> float:
        """For how many seconds, at least, it had been so at the look. 0 if the facts do not tell."""
        with suppress(LookupError, TypeError):  # an event of an older table may lack a fact
            return max(0.0, self._overdue())
        return 0.0

    @property
    def words(self) -> str:
        """The reason, and how long ago where that is known."""
        return f"{self.reason} ({duration(self.overdue)} ago or more)" if self.overdue >= 1 else self.reason

    def _overdue(self) -> float:
        facts = self.facts
        if self.machine == lock.LOCK.name:
            return float(facts["age"] - _lock_limit(self.guard, facts))
        if self.machine == partner.PARTNER.name:
            return float(facts["silence"] - facts["limit"])
        if self.guard == conversation.fell_silent.__name__:
            return float(facts["silence"] - conversation.SILENT_WORK_SECONDS)
        if self.machine == conversation.CONVERSATION.name:
            return changed_ago(facts)
        return 0.0


def _lock_limit(guard: str | None, facts: Facts) -> float:
    """The age beyond which a claim that ended for this reason cannot have lasted."""
    limit: float = facts["limit"]
    if guard == lock.edit_overdue.__name__:
        return min(limit, lock.EDIT_SECONDS)
    if guard == lock.process_dead.__name__:
        return min(limit, LOCK_BEAT_SECONDS)
    if guard != lock.stale.__name__:
        return float("inf")
    return max(limit, lock.ASKING_SECONDS) if facts.get("holder_activity") == conversation.State.ASKING else limit


class Unnoticed:
    """Tells of any instance what the next sweep would find. It changes nothing."""

    def __init__(self, workspace: Workspace, request: Request) -> None:
        self._engine = workspace.engine
        self._drivers = Drivers(workspace, request)
        self._commands = Commands(workspace.engine, workspace.history)

    def everything(self) -> Iterator[tuple[Instance, Finding]]:
        """Of all claims, sessions, conversations, commands and daemons that the log leaves open."""
        for machine, states, find in (
            (lock.LOCK, (lock.State.WAITING, lock.State.LOCKED, lock.State.LOST), self._of_lock),
            (partner.PARTNER, (partner.State.ONLINE,), self.of_partner),
            (conversation.CONVERSATION, conversation.LIVE, self._of_conversation),
            (command.COMMAND, (command.State.RUNNING, command.State.BACKGROUND), self._of_command),
            (daemon.DAEMON, (daemon.State.STANDBY, daemon.State.TORCH_HELD, daemon.State.UNSURE), self._of_daemon),
        ):
            yield from self._among(machine, states, find)

    def of_claim(self, claim: Claim) -> Finding | None:
        return _ask(lock.LOCK, claim.state, lock.Trigger.INSPECTED, self._drivers.inspector.observe(claim))

    def of_partner(self, instance: Instance) -> Finding | None:
        """For one that the log has as online."""
        return _ask(partner.PARTNER, instance.state, partner.Trigger.INSPECTED, self._drivers.roster.observe(instance))

    def _among(
        self, machine: AnyMachine, states: tuple[str, ...], find: Callable[[Instance], Finding | None]
    ) -> Iterator[tuple[Instance, Finding]]:
        """The log can be read with damaged states, which then tell nothing."""
        instances: list[Instance] = []
        with suppress(ValueError, TypeError):
            instances = self._engine.instances(machine, *states)
        for instance in instances:
            with suppress(LookupError, TypeError):
                if finding := find(instance):
                    yield instance, finding

    def _of_lock(self, instance: Instance) -> Finding | None:
        return self.of_claim(Claim.of(instance))

    def _of_conversation(self, instance: Instance) -> Finding | None:
        facts = self._drivers.conversation_lookup.observe(instance)
        return _ask(conversation.CONVERSATION, instance.state, conversation.Trigger.INSPECTED, facts)

    def _of_command(self, instance: Instance) -> Finding | None:
        return _ask(command.COMMAND, instance.state, command.Trigger.INSPECTED, self._commands.observe(instance))

    def _of_daemon(self, instance: Instance) -> Finding | None:
        facts = {"alive": is_alive(instance.context["process"]), "same_lock": False}
        return _ask(daemon.DAEMON, instance.state, daemon.Trigger.INSPECTED, facts)


def _ask(machine: AnyMachine, state: str, inspected: str, facts: Facts) -> Finding | None:
    decision = machine.decide(state, inspected, facts)
    return Finding(machine.name, decision.edge.dest, decision.edge.guard, facts) if decision else None
