"""Operations around a shell command: keeping all uncommitted work before it, and recording what it has changed.

Most hooks have nothing to scan, so one without a server loads the scanner, which takes long, only when needed.
Where history is out of order, the command runs all the same.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from runtime.changes.attribution import look_at_files
from runtime.changes.commands import Commands, Footprint, OpenCommand
from runtime.changes.scan_memory import scanned_folder_above
from runtime.eventlog.engine import Instance
from runtime.history.origin import Via
from runtime.partners.conversations import ConversationLookup, place_in
from runtime.partners.request import Request
from runtime.system.errors import DatabaseUnavailable
from runtime.system.paths import is_inside
from runtime.system.place import Place, place_of
from runtime.system.text import first_of
from runtime.workspace.workspace import Workspace
from statemachines.command import COMMAND, OPEN, Effect, State, Trigger
from statemachines.core import Facts

if TYPE_CHECKING:
    from runtime.changes.looking import Look
    from runtime.shell.reading import Reading

SCAN_SECONDS = 60.0
CHECKOUTS_LIMIT = 8
FILES_NAMED = 3

Notices = dict[str, str]
"""What is not covered, each under a key by which it is told only once."""


class Ending(NamedTuple):
    """What a client says of a command whose call has returned."""

    left_running: bool = False
    background_task: str | None = None
    """The client's id for it, if it will tell of its end."""


def begin(workspace: Workspace, request: Request, place: Place, call: str, text: str, reading: Reading) -> Notices:
    """`call` is how `finish` will know the command. `place` is where its agent works."""
    footprint = Footprint(
        written=list(reading.written),
        removed=list(reading.removed),
        has_unread_part=reading.has_unread_part,
        starts_background=reading.starts_background,
        may_take_long=reading.may_take_long,
    )
    notices: Notices = {}
    commands, places = _commands(workspace, request), _places_of(reading, place)
    with _unless_history_fails(notices):
        for number, each in enumerate(places):  # which grow by the checkouts that a scan finds inside its own
            if number == CHECKOUTS_LIMIT:
                names = ", ".join(first_of([other.checkout for other in places[number:]], FILES_NAMED))
                notices["checkouts"] = _not_covered(
                    names, f"a command is followed in {CHECKOUTS_LIMIT} checkouts at most"
                )
                break
            command = _announced_by_this_call(workspace, request, each)
            if command is None:
                announced = commands.announce(request, each, call, text, footprint, reading.is_read_only)
                command = announced.instance if announced and Effect.SCAN in announced.effects else None
            if command:
                look = _look(workspace, request, each, command)
                notices |= _notices(request, each, look)
                places += [inner for inner in map(place_of, look.inner_checkouts) if inner not in places]
    return notices


def finish(workspace: Workspace, request: Request, call: str, ending: Ending) -> Notices:
    notices: Notices = {}
    with _unless_history_fails(notices):
        # Without call ids, commands with one text look alike. In each checkout the oldest in the foreground ends.
        own = [each for each in _open_commands(workspace, request) if each.call == call]
        own.sort(key=lambda each: each.instance.state in (State.BACKGROUND, State.ENDED))
        for each in {each.place.checkout: each for each in reversed(own)}.values():
            if _is_moved_by_this_call(workspace, each):  # in a server that has not finished the call
                notices |= scan(workspace, request, each.place)
                continue
            facts = {
                "is_in_doubt": _commands(workspace, request).has_waited_long(each),
                "left_running": ending.left_running or each.footprint.starts_background,
                "background_task": ending.background_task,
            }
            notices |= _report(workspace, request, each, Trigger.RETURNED, facts)
    return notices


def named_by(workspace: Workspace, request: Request, call: str) -> list[str] | None:
    """The paths that the caller's open command visibly writes. None if it only reads."""
    with _unless_history_fails({}):
        own = [each for each in _open_commands(workspace, request) if each.call == call]
        return own[0].footprint.written if own else None
    return None


def end_open(workspace: Workspace, request: Request, outlives_call: bool, running_tasks: list[str] | None) -> Notices:
    """No tool of the caller runs any more. `running_tasks` are its background tasks, if its client lists them."""
    notices: Notices = {}
    with _unless_history_fails(notices):
        if _open_commands(workspace, request):
            _commands(workspace, request).inspect_all()  # which knows since when a stopped one has been over
        for each in _open_commands(workspace, request):
            facts = {
                "outlives_call": outlives_call,
                "background_task": each.instance.context["background_task"],
                "running_tasks": running_tasks,
            }
            notices |= _report(workspace, request, each, Trigger.TOOLS_OVER, facts)
    return notices


def catch_up(workspace: Workspace, request: Request, place: Place) -> None:
    """Scans if a command is open. Before an edit, so that what the command has changed is no part of the edit."""
    if workspace.engine.instances(COMMAND, *OPEN, checkout=place.checkout):
        with _unless_history_fails({}):
            scan(workspace, request, place)


def look_at_own_edits(workspace: Workspace, request: Request) -> None:
    """At a turn's end: a formatter's change belongs to the turn, and any later one does not."""
    conversation = ConversationLookup(workspace.engine).of_caller(request.caller.key)
    if conversation is None or not os.path.exists(workspace.history.database.path):
        return
    with _unless_history_fails({}):
        turn = (conversation.name, conversation.context["turn_began"], Via.EDIT)
        if paths := {
            each.path for each in workspace.history.select("conversation = ? AND turn = ? AND via = ?", *turn)
        }:
            look_at_files(workspace.engine, workspace.history, paths)


def place_for(workspace: Workspace, request: Request, folder: str) -> Place:
    """The place of a folder. A plain folder has no top, so it is the nearest one above that has been scanned."""
    place = place_of(folder)
    if place.is_repository:
        return place
    conversation = ConversationLookup(workspace.engine).of_caller(request.caller.key)
    own = place_in(conversation.context) if conversation else None
    if own and not own.is_repository and is_inside(place.checkout, own.checkout):
        return own
    top = place.checkout
    with _unless_history_fails({}):
        top = scanned_folder_above(workspace.history, top) or top
    return Place(top, False, top)


def scan(workspace: Workspace, request: Request, place: Place) -> Notices:
    return _notices(request, place, _look(workspace, request, place, None))


def _look(workspace: Workspace, request: Request, place: Place, preparing: Instance | None) -> Look:
    from runtime.changes.looking import look_at_checkout

    deadline = workspace.clock.monotonic() + SCAN_SECONDS if request.deadline is None else request.deadline
    engine = workspace.engine.acting_as(request.partner or None)
    look = look_at_checkout(
        engine, workspace.history, place, deadline, request.environment, preparing, request.has_own_process
    )
    if look.changed_by_commands or look.moved_by_commands:
        from runtime.workspace.damage_reports import report_damage

        report_damage(workspace, request, look, place.checkout)
    return look


def _notices(request: Request, place: Place, look: Look) -> Notices:
    notices = {}
    for reason, paths in look.left_out:
        names = ", ".join(first_of([request.shown(path) for path in paths], FILES_NAMED))
        notices[f"{place.checkout} {reason}"] = _not_covered(names or f"some files in {place.checkout}", reason)
    return notices


def _not_covered(what: str, reason: str) -> str:
    return f"Changes to {what} are not recorded and cannot be undone, since {reason}."


def _report(workspace: Workspace, request: Request, command: OpenCommand, trigger: Trigger, facts: Facts) -> Notices:
    """One that has been found ended still waits for its scan."""
    effects = _commands(workspace, request).fire(command.instance, trigger, facts)
    if Effect.SCAN in effects or command.instance.state == State.ENDED:
        return scan(workspace, request, command.place)
    return {}


def _announced_by_this_call(workspace: Workspace, request: Request, place: Place) -> Instance | None:
    """The command, if the hook is repeating a call that its server has not finished."""
    own = (each for each in _open_commands(workspace, request) if each.place.checkout == place.checkout)
    return next((each.instance for each in own if _is_moved_by_this_call(workspace, each)), None)


def _is_moved_by_this_call(workspace: Workspace, command: OpenCommand) -> bool:
    """Only for a hook, since any other process has one run for all its commands."""
    last = workspace.engine.event(command.instance.event or 0)
    if not (command.instance.context["is_hooked"] and last and last.run == workspace.engine.run):
        return False
    return last.trigger != Trigger.INSPECTED  # a scan looks at the caller's other commands too


def _places_of(reading: Reading, own: Place) -> list[Place]:
    """The agent's own, and the other checkouts that the command works in or names."""
    places = {own.checkout: own}
    if reading.is_read_only:
        return [own]
    paths = (*reading.folders, *reading.written)
    for folder in dict.fromkeys(path if os.path.isdir(path) else os.path.dirname(path) for path in paths):
        if not os.path.islink(folder) and (place := place_of(folder)).is_repository:
            places.setdefault(place.checkout, place)
    return list(places.values())


def _commands(workspace: Workspace, request: Request) -> Commands:
    return Commands(workspace.engine.acting_as(request.partner or None), workspace.history)


def _open_commands(workspace: Workspace, request: Request) -> list[OpenCommand]:
    return _commands(workspace, request).open(caller=request.caller.key)


@contextmanager
def _unless_history_fails(notices: Notices) -> Iterator[None]:
    try:
        yield
    except DatabaseUnavailable as error:
        notices["history"] = (
            f"What commands change is not recorded just now, and uncommitted work is not guarded. {error.cause}"
        )
