"""The operation that takes changes back."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from runtime.changes.attribution import look_at_files
from runtime.changes.file_history import FileHistory
from runtime.changes.selection import Selection
from runtime.changes.undo_planning import Overlap, UndoneFile, plan_undo
from runtime.guard.ownership import Words
from runtime.history.origin import Certainty, Via
from runtime.history.versions import History, Record
from runtime.partners.request import Request
from runtime.system.errors import BachError
from runtime.system.paths import is_inside, path_key
from runtime.system.place import place_of
from runtime.workspace.changes import select
from runtime.workspace.drivers import Drivers
from runtime.workspace.undo_drivers import files_locked, undo_driver
from runtime.workspace.workspace import Workspace
from statemachines.undo import UNDO, Effect, State, Trigger


@dataclass(frozen=True)
class Undone:
    """What came of an undo, or would in a dry run."""

    files: tuple[UndoneFile, ...]
    overlaps: tuple[Overlap, ...]
    """Changes that stay, because later work has built on them."""
    unclear: tuple[int, ...]
    """The ids of changes that stay, because their author is unclear."""
    refused: bool
    """Nothing was changed, because of the overlaps."""


def undo(
    workspace: Workspace,
    request: Request,
    selection: Selection,
    dry_run: bool,
    is_partial: bool,
    timeout: float | None,
    check_path: Callable[[str], object] = str,
) -> Undone:
    """Takes the selected changes back, all or none. `check_path` refuses a file by raising."""
    if not (selection.who or selection.ids):
        raise BachError("Nobody and no change is named.", "Name a partner or a change from: bach changes")
    drivers, history = Drivers(workspace, request), workspace.history
    records, unclear = [], []
    for record in select(workspace, request, selection):
        if record.origin.certainty is Certainty.UNCLEAR and (selection.who or record.id not in selection.ids):
            unclear.append(record.id)
        else:
            records.append(record)
    paths = sorted({record.path for record in records})
    with _offering_own_folder(paths, request.folder):
        for path in paths:
            check_path(path)
    if dry_run or not paths:
        files, overlaps = plan_undo(history, records)
        decision = UNDO.decide(State.NEW, Trigger.PLANNED, _facts(len(files), len(overlaps), is_partial))
        effects = decision.edge.then if decision else ()
    else:
        with ExitStack() as locked:
            with _offering_own_folder(paths, request.folder):
                hold = locked.enter_context(files_locked(workspace, request, paths, timeout))
            look_at_files(drivers.engine, history, paths)  # whoever held them may have changed them
            files, overlaps = plan_undo(history, records)
            facts = _facts(len(files), len(overlaps), is_partial)
            confirm = partial(drivers.renewer.refresh_or_raise, *hold.claims)
            effects = undo_driver(workspace, request).run(files, facts, hold.token, confirm)
        if Effect.APPLY in effects:
            _remove_emptied_folders([each.newest.path for each in files if each.state is None], request.folder)
    only_likely = {each.id for each in records if selection.who and _may_be_anothers(history, each)}
    done = tuple(each.summary(None if dry_run else _made_from(history, each.newest), only_likely) for each in files)
    if Effect.APPLY not in effects:
        done = ()
    return Undone(done, tuple(overlaps), tuple(unclear), refused=Effect.REFUSE in effects)


@contextmanager
def _offering_own_folder(paths: list[str], folder: str) -> Iterator[None]:
    """One file elsewhere, such as in /etc, can stand in the way of all. The error then tells how to leave it out."""
    try:
        yield
    except BachError as error:
        elsewhere = [path for path in paths if not is_inside(path, folder)]
        if not elsewhere or elsewhere == paths:
            raise
        remedy = f'{error.remedy} To undo only what is below this folder, give "." as the path.'
        raise type(error)(error.cause, remedy.strip()) from error


def _may_be_anothers(history: History, change: Record) -> bool:
    """A formatter's change is only likely too. But unless it has added a word, nobody's work is in it."""
    if change.origin.via is Via.FORMATTER and (before := FileHistory(history, change.path).before(change)):
        return bool(Words.between(history.state(before), history.state(change)).gained)
    return change.origin.certainty is Certainty.LIKELY


def _made_from(history: History, before: Record) -> int | None:
    """The id of the undo's own change of the file."""
    later = history.select("path = ? AND id > ? AND via = ? ORDER BY id", path_key(before.path), before.id, Via.UNDO)
    return later[0].id if later else None


def _facts(files: int, overlaps: int, is_partial: bool) -> dict[str, object]:
    return {"files": files, "conflicts": overlaps, "partial": is_partial}


def _remove_emptied_folders(removed: list[str], own_folder: str) -> None:
    """As git does, up to the checkout's top. The caller's own folder stays."""
    for folder in sorted({os.path.dirname(path) for path in removed}, reverse=True):
        place = place_of(folder)
        top = place.checkout if place.is_repository else own_folder
        with suppress(OSError):
            while is_inside(folder, top) and folder not in (top, own_folder):
                os.rmdir(folder)
                folder = os.path.dirname(folder)
