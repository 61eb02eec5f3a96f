"""Tells both agents when a command has wiped one's uncommitted work, or has changed a file that it holds."""

from runtime.agents.clients.catalog import CLIENTS
from runtime.changes.commands import Commands
from runtime.changes.looking import Look
from runtime.changes.wording import COMMAND_SHOWN
from runtime.guard.damage import Damage, DamageFinder
from runtime.guard.held_files import locks_on
from runtime.guard.live_agents import LiveAgents
from runtime.guard.wording import names_of
from runtime.history.origin import Certainty
from runtime.partners.names import NOTICE_SENDER
from runtime.partners.request import Request
from runtime.partners.routes import Author
from runtime.system.paths import Target
from runtime.system.text import start_of
from runtime.workspace import collisions
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace
from statemachines.collision import Effect
from statemachines.lock import State

JUDGING_SECONDS = 1.0


def report_damage(workspace: Workspace, request: Request, look: Look, checkout: str) -> None:
    """For what a scan of the checkout has just credited to commands."""
    drivers, history = Drivers(workspace, request), workspace.history
    targets = [Target(record.path, False) for record in [*look.changed_by_commands, *look.moved_by_commands]]
    locks = locks_on(targets, drivers.claim_store.claims(State.LOCKED), drivers.lock_files, drivers.inspector)
    deadline = workspace.clock.monotonic() + JUDGING_SECONDS
    finder = DamageFinder(drivers.engine, history, LiveAgents(drivers.engine), deadline)
    for damage in finder.damage_in(look.changed_by_commands, look.moved_by_commands, locks):
        facts = {
            "wiped": [record.id for record in damage.wiped],
            "held": [record.id for record in damage.held],
            "may_be_own": damage.may_be_own,
            "command": damage.records[0].origin.command,
        }
        paths = [record.path for record in damage.records]
        number, effects = collisions.record_damage(workspace, request, damage.suspects, damage.harmed, paths, facts)
        news = _what_happened(workspace, damage, checkout)
        if Effect.TELL_HARMED in effects:
            _notify(drivers, damage.harmed, f"{news}\n{_advice(drivers, damage, number)}", Effect.WAKE in effects)
        if Effect.TELL_SUSPECTS in effects:
            for suspect in damage.suspects:
                _notify(drivers, suspect, f"{news}\n{damage.harmed} is told too. Tell your user.", wakes=False)


def _what_happened(workspace: Workspace, damage: Damage, checkout: str) -> str:
    origin = damage.records[0].origin
    text = Commands(workspace.engine, workspace.history).text_of(origin.command) if origin.command else None
    subject = f"A command of {' or '.join(origin.candidates or damage.suspects)}"
    if text:
        subject += f" (`{start_of(text, COMMAND_SHOWN)}`)"
    deeds = []
    if damage.wiped:
        names = names_of([record.path for record in damage.wiped], checkout)
        deeds.append(f"wiped uncommitted work of {damage.harmed} in {names}")
    if damage.held:
        deeds.append(
            f"changed {names_of([record.path for record in damage.held], checkout)}, which {damage.harmed} holds"
        )
    has = "has probably" if origin.certainty is Certainty.LIKELY else "has"
    return f"{subject} {has} {', and '.join(deeds)}."


def _advice(drivers: Drivers, damage: Damage, number: int) -> str:
    if not damage.wiped:
        return "Read it again before you go on."
    conversation = drivers.roster.conversation_of(damage.harmed)
    client = CLIENTS.get(conversation.context["client"]) if conversation else None
    unless = "Unless you have meant that" if damage.may_be_own else "Unless your user wants it gone"
    if client and not client.shell_can_run_bach:
        return f"{unless}, bring it back with bach's undo tool and wipe={number}."
    return f"{unless}, bring it back: bach undo --wipe {number}"


def _notify(drivers: Drivers, name: str, text: str, wakes: bool) -> None:
    """An agent that only a lock file stands for has no mailbox here."""
    if drivers.roster.find_online(name):
        conversation = drivers.roster.conversation_of(name)
        drivers.mail.notify(Author(NOTICE_SENDER), name, conversation.name if conversation else None, text, wakes)
