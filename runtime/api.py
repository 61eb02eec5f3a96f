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
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self

from runtime.config.settings import load_settings, parse_seconds
from runtime.history.versions import Version
from runtime.locks.locks import INHERITED_LOCKS
from runtime.partners.mail import Message
from runtime.partners.names import fold
from runtime.partners.roster import Colleague
from runtime.system.errors import BachError, ContentChanged, Deadlock, LockLost, LockTimeout
from runtime.system.paths import StrPath, resolve, resolve_folder
from runtime.system.text import printable
from runtime.workspace import messages as post
from runtime.workspace.presence import Presence
from runtime.workspace.workspace import Workspace, checked_task
from statemachines.partner import Opener

__all__ = [
    "BachError",
    "Colleague",
    "ContentChanged",
    "Deadlock",
    "LockLost",
    "LockTimeout",
    "Message",
    "Partner",
    "Presence",
    "Version",
]

_open: set["Partner"] = set()


class Partner:
    """A clocked-in agent. It beats from a thread until it is closed, at the latest when the program ends.

    `name` defaults to `BACH_PARTNER`, and then to the partner of the terminal or agent client. If another
    live session holds it, the partner gets a numbered one: see `.name`. One object may serve many threads.
    A `timeout` of None means the setting `lock_wait_seconds`.
    """

    def __init__(self, name: str | None = None, *, task: str | None = None) -> None:
        task = checked_task(task)
        inherited = os.environ.get("BACH_PARTNER") or None
        given = inherited if name is None else name
        self._workspace = Workspace(
            load_settings(), lambda text: logging.getLogger("bach").warning("%s", printable(text))
        )
        if given and fold(given) == inherited and os.environ.get(INHERITED_LOCKS):
            self._name = self._workspace.resolve_partner(given)  # a child of `bach llm run` is that command's partner
        else:
            self._name, _ = self._workspace.clock_in(given, Opener.PROGRAM)
        if task:
            self._workspace.roster.set_task(self._name, task)
        _open.add(self)
        self._workspace.keep_beating(self._name)

    @property
    def name(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"Partner({self._name!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Clocks out, unless the session is also that of a terminal or of another program."""
        if self in _open:
            _open.discard(self)
            self._workspace.stop_beating()
            try:
                self._workspace.leave(self._name, any(other.name == self._name for other in list(_open)))
            finally:
                self._workspace.close()

    @contextmanager
    def lock(self, path: StrPath, *more: StrPath, timeout: float | None = None, backup: bool = True) -> Iterator[None]:
        """Holds files or folders, all or none, for a `with` block. Blocks nest within one thread.

        Raises LockTimeout or Deadlock on entry, and LockLost on exit if the lock was taken away meanwhile.
        `backup=False` skips `.bak` and history.
        """
        locks = self._at_work().locks
        with locks.hold(self._name, [resolve(each) for each in (path, *more)], _seconds(timeout), backup) as hold:
            locks.back_up(hold)
            yield

    def write(
        self, path: StrPath, content: str | bytes, *, if_match: str | None = None, timeout: float | None = None
    ) -> str:
        """Replaces the file, and returns its new SHA-256. Text is written as UTF-8, line ends as they are.

        With `if_match`, raises ContentChanged unless the file still has that SHA-256.
        """
        return self._at_work().editor.write(self._name, path, _bytes(content), if_match, _seconds(timeout)).sha256

    def append(self, path: StrPath, content: str | bytes, *, timeout: float | None = None) -> str:
        """Adds to the end of the file, and returns its new SHA-256."""
        return self._at_work().editor.append(self._name, path, _bytes(content), _seconds(timeout)).sha256

    def note(self, path: StrPath, text: str, *, timeout: float | None = None) -> str:
        """Appends the one line `[HH:MM] [Name] text`, and returns the file's new SHA-256."""
        return self._at_work().editor.note(self._name, path, text, _seconds(timeout)).sha256

    def history(self, path: StrPath) -> list[Version]:
        """The kept versions of the file, oldest first."""
        return self._at_work().editor.versions(path)

    def diff(self, path: StrPath, *, version: int | None = None) -> str:
        """A unified diff from a kept version to the file. The default is the newest that differs from it."""
        return self._at_work().editor.diff(path, version)[1].decode(errors="replace")

    def restore(self, path: StrPath, *, version: int | None = None, timeout: float | None = None) -> Version:
        """Puts a kept version back, chosen as for `diff`, and returns it."""
        return self._at_work().editor.restore(self._name, path, version, _seconds(timeout))[1]

    def presence(self, folder: StrPath = ".", task: str | None = None) -> list[Presence]:
        """Announces this partner in the folder, greets the agents active there, and returns them."""
        workspace, place = self._at_work(), resolve_folder(folder)
        workspace.announce(self._name, place, task)
        workspace.handshakes.exchange(self._name, place, "peer_seen")
        return workspace.presences.active(place, but=self._name)

    def check(self, folder: StrPath = ".") -> list[Presence]:
        """The other agents that are active in the folder. Accepts their handshakes."""
        workspace, place = self._at_work(), resolve_folder(folder)
        workspace.handshakes.exchange(self._name, place)
        return workspace.presences.active(place, but=self._name)

    def handshake(self, folder: StrPath = ".", *, timeout: float | None = None) -> dict[str, bool]:
        """Asks the agents in the folder to follow V3, waits (30 s by default), and says who has accepted."""
        workspace, place = self._at_work(), resolve_folder(folder)
        workspace.announce(self._name, place, None)
        states = workspace.handshakes.shake(self._name, place, _seconds(timeout))
        return {peer: state == "accepted" for peer, state in states.items()}

    def others(self) -> list[Colleague]:
        """The other partners that are online."""
        workspace = self._at_work()
        workspace.sweep()
        return [other for other in workspace.roster.online() if other.name != self._name]

    def send(self, to: str, text: str) -> list[Message]:
        """Sends to one partner, with "all" to each that is online, or to a connector. Returns what was stored."""
        return post.send(self._at_work(), self._name, to, text)

    def reply(self, message_id: int, text: str) -> list[Message]:
        """Answers the sender of a message, which may be a chat, and marks the message read."""
        return post.reply(self._at_work(), self._name, message_id, text)

    def inbox(self, *, mark_read: bool = False) -> list[Message]:
        """The unread messages, oldest first. With `mark_read`, each is returned only once."""
        mail = self._at_work().mail
        return mail.take_unread(self._name) if mark_read else mail.unread(self._name)

    def _at_work(self) -> Workspace:
        if self not in _open:
            raise BachError(f"{self!r} is closed.", "Make a new Partner.")
        self._workspace.keep_beating(self._name)
        return self._workspace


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
