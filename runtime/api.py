"""bach for Python programs. This is the only public module.

    from runtime.api import Partner

    with Partner("claude") as me:
        with me.lock("PLAN.md", timeout=10):
            ...
        me.write("PLAN.md", "text")

Every failure is a `BachError`. Warnings go to the `logging` logger "bach".
"""

import atexit
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Self

from runtime.changes.file_history import BlamedLine
from runtime.changes.listing import Change
from runtime.changes.selection import Selection
from runtime.changes.undo_planning import Overlap, UndoneFile
from runtime.changes.wording import overlap_line
from runtime.config.settings import load_settings, parse_seconds
from runtime.history.versions import Version
from runtime.history.writes import Written
from runtime.partners.mail import Message
from runtime.partners.names import fold
from runtime.partners.request import Request, request_of_this_process
from runtime.partners.roster import Colleague
from runtime.system.errors import BachError, ContentChanged, Deadlock, LockLost, LockTimeout, UndoRefused
from runtime.system.paths import StrPath, current_folder, resolve, resolve_folder, resolve_unfollowed
from runtime.system.processes import this_process
from runtime.system.text import printable
from runtime.workspace import changes, files, folders, locking, messages, recovery, sessions, undos
from runtime.workspace.heartbeat import Heartbeat
from runtime.workspace.presence import Presence
from runtime.workspace.undos import Undone
from runtime.workspace.workspace import Workspace
from statemachines import handshake as handshake_machine
from statemachines.partner import Opener

__all__ = [
    "BachError",
    "BlamedLine",
    "Change",
    "Colleague",
    "ContentChanged",
    "Deadlock",
    "LockLost",
    "LockTimeout",
    "Message",
    "Overlap",
    "Partner",
    "Presence",
    "UndoRefused",
    "Undone",
    "UndoneFile",
    "Version",
]

_open: set["Partner"] = set()
_held_tokens: ContextVar[tuple[str, ...]] = ContextVar("held_tokens", default=())
"""Of the `with lock` blocks that this thread is inside."""


class Partner:
    """A clocked-in agent. It beats from a thread until it is closed, at the latest when the program ends.

    `name` defaults to `BACH_PARTNER`, and then to the partner of the terminal or agent client. If another
    live session holds it, the partner gets a numbered one: see `.name`. One object may serve many threads.
    A `timeout` of None means the setting `lock_wait_seconds`.
    """

    def __init__(self, name: str | None = None, *, task: str | None = None) -> None:
        task = sessions.checked_task(task)
        inherited = os.environ.get("BACH_PARTNER") or None
        given = inherited if name is None else name
        self._workspace = Workspace.open(load_settings())
        request = request_of_this_process(_log_warning, given)
        if given and fold(given) == inherited and request.enclosing_tokens:
            # A child of `bach llm run` is that command's partner.
            self._first_request = sessions.resolve_partner(self._workspace, request)
        else:
            self._first_request = sessions.clock_in(self._workspace, request, Opener.PROGRAM).request
        if task:
            sessions.set_task(self._workspace, self._first_request, task)
        recovery.mend_undos(self._workspace, self._first_request)
        self._heartbeat = Heartbeat(self._workspace, self._first_request)
        _open.add(self)

    @property
    def name(self) -> str:
        return self._first_request.partner

    def __repr__(self) -> str:
        return f"Partner({self.name!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Clocks out, unless the session is also that of a terminal or of another program."""
        if self in _open:
            _open.discard(self)
            self._heartbeat.close()
            others_here = any(other.name == self.name for other in list(_open))
            try:
                sessions.leave(self._workspace, self._first_request._replace(process=this_process()), others_here)
            finally:
                self._workspace.close()

    @contextmanager
    def lock(self, path: StrPath, *more: StrPath, timeout: float | None = None, backup: bool = True) -> Iterator[None]:
        """Holds files or folders, all or none, for a `with` block. Blocks nest within one thread.

        Raises LockTimeout or Deadlock on entry, and LockLost on exit if the lock was taken away meanwhile.
        `backup=False` skips `.bak` and history.
        """
        request = self._request()
        targets = [resolve(each, request.folder) for each in (path, *more)]
        with locking.hold(self._workspace, request, targets, _seconds(timeout), backup) as hold:
            _held_tokens.set((*_held_tokens.get(), hold.token))
            try:
                yield
            finally:
                _held_tokens.set(tuple(token for token in _held_tokens.get() if token != hold.token))

    def write(
        self, path: StrPath, content: str | bytes, *, if_match: str | None = None, timeout: float | None = None
    ) -> str:
        """Replaces the file, and returns its new SHA-256. Text is written as UTF-8, line ends as they are.

        With `if_match`, raises ContentChanged unless the file still has that SHA-256.
        """
        return _hash(files.write(self._workspace, self._request(), path, _bytes(content), if_match, _seconds(timeout)))

    def append(self, path: StrPath, content: str | bytes, *, timeout: float | None = None) -> str:
        """Adds to the end of the file, and returns its new SHA-256."""
        return _hash(files.append(self._workspace, self._request(), path, _bytes(content), _seconds(timeout)))

    def note(self, path: StrPath, text: str, *, timeout: float | None = None) -> str:
        """Appends the one line `[HH:MM] [Name] text`, and returns the file's new SHA-256."""
        return _hash(files.note(self._workspace, self._request(), path, text, _seconds(timeout)))

    def history(self, path: StrPath) -> list[Version]:
        """The kept versions of the file, oldest first."""
        return files.versions(self._workspace, self._request(), path)

    def diff(self, path: StrPath, *, version: int | None = None) -> str:
        """A unified diff from a kept version to the file. The default is the newest that differs from it."""
        return files.diff(self._workspace, self._request(), path, version)[1].decode(errors="replace")

    def restore(self, path: StrPath, *, version: int | None = None, timeout: float | None = None) -> Version:
        """Puts a kept version back, chosen as for `diff`, and returns it. Version 0 is the file's absence."""
        return files.restore(self._workspace, self._request(), path, version, _seconds(timeout))[1]

    def changes(
        self, partner: str | None = None, *, turn: bool = False, since: float | None = None, path: StrPath | None = None
    ) -> list[Change]:
        """The changes in the current folder's checkout, or those of one partner, oldest first.

        `partner` means that name's latest conversation in the project; the id of an older one will do too. `turn` keeps
        to its last turn that changed something. `since` is in seconds since the epoch.
        """
        request = self._request()
        return changes.listed(self._workspace, request, _selection(request, partner, (), turn, since, path)).changes

    def patch(
        self, partner: str | None = None, *, turn: bool = False, since: float | None = None, path: StrPath | None = None
    ) -> bytes:
        """The same changes as a patch that `git apply` takes."""
        request = self._request()
        return changes.patch(self._workspace, request, _selection(request, partner, (), turn, since, path))

    def blame(self, path: StrPath) -> list[BlamedLine]:
        """Who wrote each line of the file as it is."""
        return changes.blame(self._workspace, self._request(), path)

    def undo(
        self,
        partner: str | None = None,
        *,
        changes: Sequence[int] = (),
        turn: bool = False,
        since: float | None = None,
        path: StrPath | None = None,
        dry_run: bool = False,
        partial: bool = False,
        timeout: float | None = None,
    ) -> Undone:
        """Takes back a partner's changes, or those with these ids, and keeps everyone else's.

        Where later work overlaps, it changes nothing and raises UndoRefused, unless `partial`. A dry run never raises
        that, and sets `refused`.
        """
        request = self._request()
        selection = _selection(request, partner, changes, turn, since, path)
        done = undos.undo(self._workspace, request, selection, dry_run, partial, _seconds(timeout))
        if done.refused and not dry_run:
            cause = f"Nothing was undone. {overlap_line(done.overlaps[0], request.shown)}"
            raise UndoRefused(cause, "A dry run lists all overlaps, and partial=True undoes the rest.")
        return done

    def presence(self, folder: StrPath = ".", task: str | None = None) -> list[Presence]:
        """Announces this partner in the folder, greets the agents active there, and returns them."""
        request = self._request()
        place = resolve_folder(folder, request.folder)
        folders.announce(self._workspace, request, place, task)
        return folders.greet(self._workspace, request, place).agents

    def check(self, folder: StrPath = ".") -> list[Presence]:
        """The other agents that are active in the folder. Accepts their handshakes."""
        request = self._request()
        return folders.check(self._workspace, request, resolve_folder(folder, request.folder)).agents

    def handshake(self, folder: StrPath = ".", *, timeout: float | None = None) -> dict[str, bool]:
        """Asks the agents in the folder to follow V3, waits (30 s by default), and says who has accepted."""
        request = self._request()
        states = folders.shake_hands(
            self._workspace, request, resolve_folder(folder, request.folder), _seconds(timeout)
        )
        return {peer: state == handshake_machine.State.ACCEPTED for peer, state in states.items()}

    def others(self) -> list[Colleague]:
        """The other partners that are online."""
        return sessions.others_online(self._workspace, self._request())

    def send(self, to: str, text: str, *, here: bool = False, file: StrPath | None = None) -> list[Message]:
        """Sends to one partner, with "all" to each that is online, or to a connector. Returns what was stored.

        "NAME@PC" is a partner on another PC. With `here`, "all" means those in the project of the current folder.
        A connector also takes a `file`.
        """
        return messages.send(self._workspace, self._request(), to, text, here, file)

    def reply(self, message_id: int, text: str, *, file: StrPath | None = None) -> list[Message]:
        """Answers the sender of a message, which may be a chat, and marks the message read."""
        return messages.reply(self._workspace, self._request(), message_id, text, file)

    def inbox(self, *, mark_read: bool = False) -> list[Message]:
        """The unread messages, oldest first. With `mark_read`, each is returned only once."""
        if mark_read:
            return messages.take_unread(self._workspace, self._request())
        return messages.unread(self._workspace, self._request())

    def _request(self) -> Request:
        """For one call. Since the last, the program may have changed its folder, forked, or entered a lock."""
        if self not in _open:
            raise BachError(f"{self!r} is closed.", "Make a new Partner.")
        request = self._first_request._replace(
            folder=current_folder(), process=this_process(), held_tokens=_held_tokens.get()
        )
        if not self._heartbeat.is_in_this_process:
            self._heartbeat = Heartbeat(self._workspace, request)
        return request


def _log_warning(text: str) -> None:
    logging.getLogger("bach").warning("%s", printable(text))


def _hash(written: Written) -> str:
    assert written.sha256
    return written.sha256


def _selection(
    request: Request, partner: str | None, ids: Sequence[int], turn: bool, since: float | None, path: StrPath | None
) -> Selection:
    if turn and not partner:
        raise BachError("A turn is one partner's.", "Name the partner.")
    return Selection(
        partner, list(ids), turn, since, None if path is None else resolve_unfollowed(path, request.folder)
    )


def _seconds(timeout: float | None) -> float | None:
    seconds = parse_seconds(timeout)
    if timeout is not None and seconds is None:
        raise BachError(f"The timeout {timeout!r} is not a number of seconds.", "Give zero or more, or None.")
    return seconds


def _bytes(content: str | bytes) -> bytes:
    try:
        return content.encode() if isinstance(content, str) else memoryview(content).tobytes()
    except UnicodeEncodeError as error:
        raise BachError(f"The text cannot be written as UTF-8: {error.reason}.", "Pass bytes.") from None


@atexit.register
def _close_all() -> None:
    for partner in list(_open):
        with suppress(BachError):
            partner.close()
