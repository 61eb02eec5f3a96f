"""Messages between partners, in BACH's table. Only columns that all its shapes have are used.

What bach knows beyond them is in `message_routes`. BACH may delete a message and use its id again, so a route counts
only for the message with the same time.
"""

from dataclasses import dataclass

from runtime.eventlog.engine import Engine, Instance
from runtime.partners.conversations import place_in
from runtime.partners.halts import Halts
from runtime.partners.names import RESERVED, fold, is_name
from runtime.partners.roster import Roster
from runtime.partners.routes import OFFLINE, ONLINE, Author, Mailbox, Route, is_users_name, place_text, reaches
from runtime.system.clock import local_text, parse_time
from runtime.system.errors import BachError
from runtime.system.place import Place
from runtime.system.text import mebibytes
from statemachines.conversation import CONVERSATION, LIVE

MESSAGE_LIMIT = 2**20

# BACH stores what `user` sends as read, but with no time of reading. The index bach_coord_unread has this condition.
_UNREAD = "(status = 'unread' OR (status = 'read' AND read_at IS NULL AND direction = 'outbox' AND sender = 'user'))"
_STATUS = f"iif({_UNREAD}, 'unread', status)"
# BACH writes local times with a T. One with a space is the column's default, which is UTC.
_LOCAL = "iif(created_at LIKE '% %', strftime('%Y-%m-%dT%H:%M:%S', created_at, 'localtime'), created_at)"
_TEXTS = ", ".join(f"CAST({text} AS BLOB)" for text in ("sender", "recipient", "subject", "body", _STATUS, _LOCAL))
_ROUTED = "messages LEFT JOIN message_routes ON message = id AND sent_at = created_at"
_SELECT = f"SELECT id, from_person, recipient_activity, {_TEXTS} FROM {_ROUTED}"
_TO = "recipient = ? COLLATE NOCASE"
_FROM = "sender = ? COLLATE NOCASE"
_BY_NAME_ALONE = f"({_TO} AND reader IS NULL AND awaited_in IS NULL)"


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
    from_person: bool = False
    """The user wrote it, in their own terminal or as an allowed sender in a chat."""
    recipient_activity: str | None = None
    """When it was sent: working, idle, asking, offline, or online for a partner without hooks.

    None for a chat, and for a PC of which there is no recent news.
    """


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


def check_recipient(to: str) -> str:
    """Returns the name as it is stored."""
    if fold(to) in RESERVED or not is_name(fold(to)):
        raise BachError(f'Nobody can be called "{to[:100]}".', "Name a partner from bach partner list, or all.")
    return fold(to)


class Mail:
    """Sends, lists, marks and deletes messages."""

    def __init__(self, engine: Engine, roster: Roster) -> None:
        self._engine = engine
        self._database = engine.database
        self._clock = engine.clock
        self._roster = roster

    def send(self, sender: Author, to: str, body: str) -> Message:
        check_body(body)
        return self.post(sender, check_recipient(to), body)

    def broadcast(self, sender: Author, body: str, here: bool) -> list[Message]:
        """Makes one copy for each other partner that is online, so that each reads its own."""
        check_body(body)
        with self._database:
            names = [other.name for other in self._roster.online() if other.name != sender.name]
            if here:
                names = [name for name in names if sender.place and self._roster.works_in(name, sender.place)]
            return [self.post(sender, name, body, is_broadcast=True) for name in names]

    def answer(self, sender: Author, question: Message, body: str) -> Message:
        """To the conversation that wrote the question, whose name a stranger may have by now."""
        asker = self._conversation_that_sent(question)
        check_body(body)
        if asker is None:
            return self.post(sender, fold(question.sender), body)
        return self.post_to_conversation(sender, asker, fold(question.sender), body)

    def post_to_conversation(self, sender: Author, conversation: Instance, name: str, body: str) -> Message:
        """If it has ended, the message waits for the next of this name in its project."""
        if conversation.state in LIVE:
            return self.post(sender, conversation.context["partner"], body)
        return self._insert(sender, name, body, _waiting_route(sender, place_in(conversation.context)))

    def post(self, sender: Author, recipient: str, body: str, is_broadcast: bool = False) -> Message:
        """Stores a message for a partner, without checking its name or text."""
        with self._database:
            if colleague := self._roster.find_online(recipient):
                conversation = self._roster.conversation_of(recipient)
                if conversation and sender.is_person:
                    Halts(self._engine).lift(conversation.name, sender.delivery)
                route = Route(
                    reader=conversation.name if conversation else None,
                    awaited_in=None,
                    broadcast_from=place_text(sender.place) if is_broadcast else None,
                    may_wake=not is_broadcast,
                    from_person=sender.is_person,
                    sender_conversation=sender.conversation,
                    recipient_activity=colleague.activity or ONLINE,
                )
            else:
                route = _waiting_route(sender, None if is_users_name(recipient) else sender.place)
            return self._insert(sender, recipient, body, route)

    def notify(self, sender: Author, recipient: str, conversation: str | None, body: str, wakes: bool = False) -> None:
        """Stores a notice. One for a conversation that has ended waits for its resume."""
        route = _waiting_route(sender, None)._replace(reader=conversation, may_wake=wakes, recipient_activity=None)
        self._insert(sender, recipient, body, route)

    def record_for_chat(self, sender: str, address: str, body: str) -> Message:
        """Stores the copy of a message that goes to a chat."""
        return self._insert(Author(sender), address, body, None)

    def record_for_peer(self, sender: Author, address: str, body: str, activity: str | None) -> Message:
        """Stores the copy of a message that goes to another PC."""
        return self._insert(sender, address, body, _waiting_route(sender, None)._replace(recipient_activity=activity))

    def adopt_waiting(self, mailbox: Mailbox, place: Place, asked: str, since: float) -> None:
        """Gives an agent the mail that waits for its name in its project.

        `claude-2` is the next `claude` too, if that is the name that it `asked` for. That holds for mail from before
        it clocked in, at `since`: a stranger in another project may have been given the plain name.
        """
        query = f"SELECT id, awaited_in, sent_at FROM {_ROUTED} WHERE {_TO} AND {_UNREAD} AND awaited_in IS NOT NULL"
        waiting = self._database.rows(query, (mailbox.name,))
        if asked != mailbox.name:
            waiting += [row for row in self._database.rows(query, (asked,)) if (parse_time(row[2]) or 0) < since]
        for number, sent_from, _ in waiting:
            if reaches(sent_from, place):
                self._database.change(
                    "UPDATE message_routes SET reader = ?, awaited_in = NULL WHERE message = ? AND reader IS NULL",
                    (mailbox.reader, number),
                )

    def pass_on(self, reader: str, heir: str) -> None:
        self._database.change("UPDATE message_routes SET reader = ? WHERE reader = ?", (heir, reader))

    def get(self, number: int) -> Message:
        found = self._select("id = ?", number) if 0 <= number < 2**63 else []
        if not found:
            raise BachError(f"There is no message {number}.", "See the messages with: bach msg list")
        return found[0]

    def route_of(self, message: Message) -> Route | None:
        """None for a message that BACH or release 0.1 has written."""
        query = f"SELECT {', '.join(Route._fields)} FROM {_ROUTED} WHERE id = ? AND message IS NOT NULL"
        rows = self._database.rows(query, (message.id,))
        return Route(*rows[0]) if rows else None

    def unread(self, mailbox: Mailbox | None, after: int = 0) -> list[Message]:
        """Oldest first. Without a mailbox, everyone's."""
        unread = f"{_UNREAD} AND id > ? ORDER BY id"
        if mailbox is None:
            return self._select(unread, after)
        if mailbox.reader is None:
            return self._select(f"{_TO} AND {unread}", mailbox.name, after)
        # Every hook asks this. Each half has an index, which the two together would not.
        found = self._select(f"{_BY_NAME_ALONE} AND {unread}", mailbox.name, after)
        found += self._select(f"reader = ? AND {unread}", mailbox.reader, after)
        return sorted(found, key=lambda message: message.id)

    def newest(self, limit: int, to: Mailbox | None = None, sender: str | None = None) -> list[Message]:
        """A mailbox leaves out what is archived; the list of everyone's messages does not."""
        in_mailbox = "status NOT IN ('deleted', 'archived') ORDER BY id DESC LIMIT ?"
        if to:
            condition, values = _is_in(to)
            return self._select(f"{condition} AND {in_mailbox}", *values, limit)
        if sender:
            return self._select(f"{_FROM} AND {in_mailbox}", sender, limit)
        return self._select("status != 'deleted' ORDER BY id DESC LIMIT ?", limit)

    def counts(self, mailbox: Mailbox) -> dict[str, int]:
        condition, values = _is_in(mailbox)
        (row,) = self._database.rows(
            f"SELECT count(*), total({condition}), total({_FROM}), total({condition} AND {_UNREAD}) "
            f"FROM {_ROUTED} WHERE status != 'deleted'",
            (*values, mailbox.name, *values),
        )
        return dict(zip(("total", "inbox", "outbox", "unread"), map(int, row), strict=True))

    def is_for(self, mailbox: Mailbox, message: Message) -> bool:
        if fold(message.recipient) == "all":  # BACH stores one message for everyone
            return True
        if mailbox.reader is None:
            return fold(message.recipient) == mailbox.name
        condition, values = _is_in(mailbox)
        return bool(self._database.rows(f"SELECT 1 FROM {_ROUTED} WHERE id = ? AND {condition}", (message.id, *values)))

    def read(self, mailbox: Mailbox, number: int) -> Message:
        """Only its recipient marks a message read."""
        with self._database:
            if self.is_for(mailbox, self.get(number)):
                self.mark_read(number)
            return self.get(number)

    def mark_read(self, number: int) -> None:
        self._database.change(
            f"UPDATE messages SET status = 'read', read_at = ? WHERE id = ? AND {_UNREAD}", (self._now(), number)
        )

    def archive(self, numbers: list[int]) -> None:
        self._for_all(numbers, "UPDATE messages SET status = 'archived', archived_at = ? WHERE id = ?", self._now())

    def delete(self, numbers: list[int]) -> None:
        with self._database:
            self._for_all(numbers, "DELETE FROM message_routes WHERE message = ?")
            self._for_all(numbers, "DELETE FROM messages WHERE id = ?")

    def _for_all(self, numbers: list[int], sql: str, *values: str) -> None:
        with self._database:
            for number in dict.fromkeys(numbers):
                self._database.change(sql, (*values, self.get(number).id))

    def _conversation_that_sent(self, message: Message) -> Instance | None:
        route = self.route_of(message)
        if route is None or route.sender_conversation is None:
            return None
        conversation = self._engine.instance(CONVERSATION, route.sender_conversation)
        return conversation if conversation.event else None

    def _insert(self, sender: Author, recipient: str, body: str, route: Route | None) -> Message:
        now = self._now()
        with self._database:
            number = self._database.change(
                "INSERT INTO messages (direction, sender, recipient, body, status, created_at) "
                "VALUES (?, ?, ?, ?, 'unread', ?)",
                ("outbox" if sender.name == "user" else "inbox", sender.name, recipient, body, now),
            ).lastrowid
            if route:
                self._database.change(
                    f"INSERT OR REPLACE INTO message_routes VALUES (?, ?{', ?' * len(route)})", (number, now, *route)
                )
            return self.get(number or 0)

    def _select(self, where: str, *values: object) -> list[Message]:
        messages = []
        for number, from_person, activity, *texts in self._database.rows(f"{_SELECT} WHERE {where}", values):
            sender, recipient, subject, body, status, at = ((text or b"").decode(errors="replace") for text in texts)
            messages.append(Message(number, sender, recipient, subject, body, status, at, bool(from_person), activity))
        return messages

    def _now(self) -> str:
        return local_text(self._clock.now())


def _is_in(mailbox: Mailbox) -> tuple[str, tuple[str, ...]]:
    """The condition for the mailbox's messages, and its values."""
    if mailbox.reader is None:
        return _TO, (mailbox.name,)
    return f"({_BY_NAME_ALONE} OR reader = ?)", (mailbox.name, mailbox.reader)


def _waiting_route(sender: Author, place: Place | None) -> Route:
    """For a name that is offline. Without a place, the next of that name gets it in any project."""
    return Route(
        reader=None,
        awaited_in=place_text(place),
        broadcast_from=None,
        may_wake=True,
        from_person=sender.is_person,
        sender_conversation=sender.conversation,
        recipient_activity=OFFLINE,
    )
