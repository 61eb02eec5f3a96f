"""Wires the undo's driver to the locks and the mail, for an undo that is asked for and for one that was killed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from runtime.changes.file_history import FileHistory
from runtime.changes.undo_plans import PlannedFile, UndoPlans
from runtime.changes.undoing import UndoDriver
from runtime.eventlog.engine import Instance
from runtime.history.versions import Record
from runtime.locks.acquire import WantedLocks
from runtime.locks.hold import Hold
from runtime.partners.names import NOTICE_SENDER
from runtime.partners.request import Request, WarningSink
from runtime.partners.routes import Author
from runtime.system.errors import LockTimeout
from runtime.system.paths import Target, is_below_link, lineage, shown
from runtime.system.text import first_of
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace
from statemachines.conversation import CONVERSATION
from statemachines.lock import LockKind
from statemachines.undo import UNDO, Effect, Trigger

FILES_NAMED = 20
RECOVERY_WAIT_SECONDS = 2.0


def undo_driver(workspace: Workspace, request: Request) -> UndoDriver:
    drivers = Drivers(workspace, request)
    return UndoDriver(drivers.engine, workspace.history, request, partial(_tell_authors, workspace, drivers))


@contextmanager
def files_locked(workspace: Workspace, request: Request, paths: Sequence[str], timeout: float | None) -> Iterator[Hold]:
    """A link is locked itself, and stands for the paths below it. No lock file goes where a file is to be."""
    targets = [Target(path, False) for path in [path for path in paths if not is_below_link(path)] or paths]
    keys = {target.key for target in targets}
    in_the_way = [each.key for each in targets if keys.intersection(lineage(each.key)[1:]) or is_below_link(each.path)]
    wanted = WantedLocks(LockKind.PROCESS, targets, timeout, backup=False, database_only=in_the_way)
    with Drivers(workspace, request).acquirer.bound_to_process(wanted, workspace.process_holds, quietly=True) as hold:
        yield hold


def recover(workspace: Workspace, request: Request, undo: Instance) -> None:
    """If the undo's process has died, finishes it or puts its files back. If they are locked, a later command will."""
    request = request.speaking_for(request.partner or NOTICE_SENDER)
    driver = undo_driver(workspace, request)
    if UNDO.decide(undo.state, Trigger.INSPECTED, driver.observe(undo)) is None:
        return
    paths = [file.path for file in UndoPlans(workspace.engine, workspace.history).files_of(undo.name)]
    quiet = request._replace(warnings=WarningSink(lambda _: None))  # of the dead process's locks, one by one
    effects: tuple[str, ...] = ()
    if not paths:  # its plan is lost with history
        effects = driver.take_over(undo, "")
    else:
        with suppress(LockTimeout), files_locked(workspace, quiet, paths, RECOVERY_WAIT_SECONDS) as hold:
            effects = driver.take_over(undo, hold.token)
    if Effect.ROLL_BACK in effects:
        request.warn(f"An undo by {undo.context['partner']} was cut off. Its files are as they were before it.")


def _tell_authors(workspace: Workspace, drivers: Drivers, undoer: str, files: list[PlannedFile]) -> None:
    """Each conversation hears it with its next hook, also after a resume. It is not woken, lest it do them again."""
    paths_by_notice: dict[tuple[str, str | None, bool], dict[str, None]] = {}
    for file in files:
        history = FileHistory(workspace.history, file.path)
        undone = history.undone_ids()
        for change in _changes_to_tell_of(history, file.undoes):
            if change.origin.partner and change.origin.partner != undoer:
                notice = (change.origin.partner, change.origin.conversation, change.id in undone)
                paths_by_notice.setdefault(notice, {})[change.path] = None
    for (partner, conversation, is_undone), paths in paths_by_notice.items():
        kept = drivers.engine.instance(CONVERSATION, conversation or "").context
        if kept.get("partner") == undoer or not (conversation or drivers.roster.find_online(partner)):
            continue
        names = ", ".join(first_of([shown(path, kept.get("checkout", "")) for path in paths], FILES_NAMED))
        if is_undone:
            text = f"{undoer} has undone your changes to {names}. Read them again, and do not redo that work unasked."
        else:
            text = f"{undoer} has brought back your changes to {names}, which had been undone. Read them again."
        drivers.mail.notify(Author(NOTICE_SENDER), kept.get("partner", partner), conversation, text)


def _changes_to_tell_of(history: FileHistory, named: Sequence[int]) -> list[Record]:
    """The changes that an undo has named. Where one is itself an undo, also the work that it was about.

    An author who had undone their own work hears only what has become of that work.
    """
    reached = set(named)
    for record in reversed(history.records):
        if record.id in reached:
            reached.update(record.origin.undoes)
    work = [record for record in history.records if record.id in reached and not record.origin.undoes]
    authors = {record.origin.partner for record in work}
    return work + [record for record in history.records if record.id in named and record.origin.partner not in authors]
