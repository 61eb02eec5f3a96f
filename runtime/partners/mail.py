"""Messages between partners, in BACH's table. Only columns that all its shapes have are used."""

from dataclasses import dataclass

from runtime.eventlog.engine import Engine
from runtime.partners.names import RESERVED, fold, is_name
from runtime.partners.roster import Roster
from runtime.system.clock import local_text
from runtime.system.errors import BachError
from runtime.system.text import mebibytes

MESSAGE_LIMIT = 2**20

# BACH stores what `user` sends as read, but with no time of reading. The index bach_coord_unread has this condition.
_UNREAD = "(status = 'unread' OR (status = 'read' AND read_at IS NULL AND direction = 'outbox' AND sender = 'user'))"
_STATUS = f"iif({_UNREAD}, 'unread', status)"
# BACH writes local times with a T. One with a space is the column's default, which is UTC.
_LOCAL = "iif(created_at LIKE '% %', strftime('%Y-%m-%dT%H:%M:%S', created_at, 'localtime'), created_at)"
_TEXTS = ("sender", "recipient", "subject", "body", _STATUS, _LOCAL)
_SELECT = f"SELECT id, {', '.join(f'CAST({column} AS BLOB)' for column in _TEXTS)} FROM messages"
_TO = "recipient = ? COLLATE NOCASE"
_FROM = "sender = ? COLLATE NOCASE"


@dataclass(frozen=True)
class Message:
    """One piece of mail, from a partner or a chat to one recipient."""

    id: int
    sender: str
    recipient: str
    subject: str
    body: str
    status: str
    """unread, read or archived"""
    created_at: str


def too_long() -> BachError:
    return BachError(
        f"The message is longer than the limit of {mebibytes(MESSAGE_LIMIT)}. Nothing was sent.",
        "Put the text in a file and send its path.",
    )


def check_body(body: str) -> None:
    if not body.strip():
        raise BachError("The message is empty.", "Give its text, or - to read it from standard input.")
    try:
        if len(body.encode()) > MESSAGE_LIMIT:
            raise too_long()
    except UnicodeEncodeError:
        raise BachError("The message is not UTF-8 text.", "Convert it, or send a file's path.") from None


class Mail:
    """Sends, lists, marks and deletes messages."""

    def __init__(self, engine: Engine, roster: Roster) -> None:
        self._database = engine.database
        self._clock = engine.clock
        self._roster = roster

    def send(self, sender: str, to: str, body: str) -> list[Message]:
        """`all` makes one copy for each other partner that is online, so that each reads its own."""
        check_body(body)
        with self._database:
            if fold(to) == "all":
                recipients = [other.name for other in self._roster.online() if other.name != sender]
            elif fold(to) in RESERVED or not is_name(fold(to)):
                raise BachError(f'Nobody can be called "{to[:100]}".', "Name a partner from bach partner list, or all.")
            else:
                recipients = [fold(to)]
            if not recipients:
                raise BachError("Nobody else is online, so nothing was sent.", "Name a partner; mail waits for it.")
            return [self.insert(sender, recipient, body) for recipient in recipients]

    def get(self, number: int) -> Message:
        found = self._select("id = ?", number) if 0 <= number < 2**63 else []
        if not found:
            raise BachError(f"There is no message {number}.", "See the messages with: bach msg list")
        return found[0]

    def unread(self, recipient: str | None, after: int = 0) -> list[Message]:
        """Oldest first."""
        if recipient is None:
            return self._select(f"{_UNREAD} AND id > ? ORDER BY id", after)
        return self._select(f"{_TO} AND {_UNREAD} AND id > ? ORDER BY id", recipient, after)

    def newest(self, limit: int, to: str | None = None, sender: str | None = None) -> list[Message]:
        """A mailbox leaves out what is archived; the list of everyone's messages does not."""
        in_mailbox = "status NOT IN ('deleted', 'archived') ORDER BY id DESC LIMIT ?"
        if to:
            return self._select(f"{_TO} AND {in_mailbox}", to, limit)
        if sender:
            return self._select(f"{_FROM} AND {in_mailbox}", sender, limit)
        return self._select("status != 'deleted' ORDER BY id DESC LIMIT ?", limit)

    def counts(self, name: str) -> dict[str, int]:
        (row,) = self._database.rows(
            f"SELECT count(*), total({_TO}), total({_FROM}), total({_TO} AND {_UNREAD}) "
            "FROM messages WHERE status != 'deleted'",
            (name, name, name),
        )
        return dict(zip(("total", "inbox", "outbox", "unread"), map(int, row), strict=True))

    def read(self, reader: str, number: int) -> Message:
        """Only its recipient marks a message read."""
        with self._database:
            if fold(self.get(number).recipient) in (reader, "all"):
                self.mark_read(number)
            return self.get(number)

    def mark_read(self, number: int) -> None:
        self._database.change(
            f"UPDATE messages SET status = 'read', read_at = ? WHERE id = ? AND {_UNREAD}", (self._now(), number)
        )

    def archive(self, numbers: list[int]) -> None:
        self._for_all(numbers, "UPDATE messages SET status = 'archived', archived_at = ? WHERE id = ?", self._now())

    def delete(self, numbers: list[int]) -> None:
        self._for_all(numbers, "DELETE FROM messages WHERE id = ?")

    def _for_all(self, numbers: list[int], sql: str, *values: str) -> None:
        with self._database:
            for number in dict.fromkeys(numbers):
                self._database.change(sql, (*values, self.get(number).id))

    def insert(self, sender: str, recipient: str, body: str) -> Message:
        cursor = self._database.change(
            "INSERT INTO messages (direction, sender, recipient, body, status, created_at) "
            "VALUES (?, ?, ?, ?, 'unread', ?)",
            ("outbox" if sender == "user" else "inbox", sender, recipient, body, self._now()),
        )
        return self.get(cursor.lastrowid or 0)

    def _select(self, where: str, *values: object) -> list[Message]:
        return [
            Message(number, *((text or b"").decode(errors="replace") for text in texts))
            for number, *texts in self._database.rows(f"{_SELECT} WHERE {where}", values)
        ]

    def _now(self) -> str:
        return local_text(self._clock.now())
