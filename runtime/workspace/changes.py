"""Operations that tell who has changed what. Each first looks at the disk, so that its answer is never stale."""

import os
from typing import NamedTuple

from runtime.changes import listing
from runtime.changes.attribution import look_at_files
from runtime.changes.commands import Commands
from runtime.changes.file_history import BlamedLine, FileHistory, nobodys_line
from runtime.changes.listing import Change, HeadMove
from runtime.changes.selection import Selection, Selector
from runtime.history.diffs import is_binary, split_lines
from runtime.history.file_state import CannotKeep, read_state
from runtime.history.versions import Record
from runtime.partners.conversations import place_in
from runtime.partners.request import Request
from runtime.system.errors import BachError
from runtime.system.paths import StrPath, is_inside, resolve_file
from runtime.system.place import Place, place_of, project_checkout_at
from runtime.system.text import first_of
from runtime.workspace import commands, recovery
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace


class ChangeList(NamedTuple):
    """The selected changes, and the moves of HEAD among them."""

    changes: list[Change]
    head_moves: list[HeadMove]


def select(workspace: Workspace, request: Request, selection: Selection) -> list[Record]:
    """After a scan of the caller's checkout and of the author's, and a look at the changed files wherever they are."""
    engine = Drivers(workspace, request).engine
    place = commands.place_for(workspace, request, request.folder)
    selector = Selector(engine, workspace.history, place)
    _look(workspace, request, place)
    conversation = selector.whose(selection.who).conversation if selection.who else None
    elsewhere = place_in(conversation.context) if conversation else None
    if elsewhere and elsewhere.checkout != place.checkout and os.path.isdir(elsewhere.checkout):
        _look(workspace, request, elsewhere)
    look_at_files(engine, workspace.history, {record.path for record in selector.changes(selection)})
    return selector.changes(selection)


def listed(workspace: Workspace, request: Request, selection: Selection) -> ChangeList:
    records, history = select(workspace, request, selection), workspace.history
    texts = Commands(workspace.engine, history)
    moves = []
    if not (selection.who or selection.below):
        checkout = commands.place_for(workspace, request, request.folder).checkout
        moves = listing.head_moves(history, texts, checkout, selection.since)
    return ChangeList(listing.describe(history, texts, records), moves)


def patch(workspace: Workspace, request: Request, selection: Selection) -> bytes:
    """The selected changes, as `git apply` takes them. With an author, unclear ones are left out."""
    records = [each for each in select(workspace, request, selection) if each.origin.partner or not selection.who]
    place = commands.place_for(workspace, request, request.folder)
    if not selection.below and (outside := _outside_every_checkout(records, place)):
        names = ", ".join(first_of(sorted(outside), 10))
        request.warn(f"The patch leaves out what is in no checkout: {names}. To see such a file, ask for its path.")
        records = [each for each in records if each.path not in outside]
    text, inexact = listing.patch_of(workspace.history, records, place)
    if inexact:
        names = ", ".join(first_of([request.shown(path) for path in inexact], 10))
        request.warn(f"Later work overlaps in {names}. There the patch goes from the first change to the last.")
    return text


def blame(workspace: Workspace, request: Request, path: StrPath) -> list[BlamedLine]:
    """Who wrote each line of the file as it is."""
    target = resolve_file(path, request.folder)
    name, folder = request.shown(target.path), os.path.dirname(target.path)
    place = place_of(folder)
    _look(workspace, request, place if place.is_repository else commands.place_for(workspace, request, request.folder))
    look_at_files(Drivers(workspace, request).engine, workspace.history, [target.path])
    try:
        state = read_state(target.path)
    except CannotKeep as reason:
        raise BachError(f"{name} {reason}.", "Use git blame for it.") from None
    if state is None:
        raise BachError(f"There is no file {name}.", "See who has removed it: bach changes --path FILE")
    if is_binary(state.content):
        raise BachError(f"{name} is not text, so it has no lines.", "See who has changed it: bach changes --path FILE")
    file = FileHistory(workspace.history, target.path)
    if file.records:
        return file.blame()
    return [nobodys_line(number, line) for number, line in enumerate(split_lines(state.content), start=1)]


def _outside_every_checkout(records: list[Record], own: Place) -> set[str]:
    paths = {each.path for each in records if not is_inside(each.path, own.checkout)}
    return {path for path in paths if not project_checkout_at(path)}


def _look(workspace: Workspace, request: Request, place: Place) -> None:
    recovery.mend_undos(workspace, request)
    for notice in commands.scan(workspace, request, place).values():
        request.warn_once(notice)
