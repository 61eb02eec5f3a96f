"""The mail that a timeline shows. A message is no event, so it is read from the table `messages`."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from runtime.eventlog.database import Database
from runtime.eventlog.reader import Filter
from runtime.partners.names import fold
from runtime.system.clock import parse_time

MAIL_LIMIT = 10_000
BODY_SHOWN = 4000
_PAGE = 1000
_SELECT = f"""SELECT id, CAST(created_at AS BLOB), CAST(sender AS BLOB), CAST(recipient AS BLOB),
    CAST(substr(body, 1, {BODY_SHOWN + 1}) AS BLOB) FROM messages
    WHERE id > ? AND id <= ? AND status IS NOT 'deleted' ORDER BY id DESC LIMIT {_PAGE}"""


class SentMessage(NamedTuple):
    """Who wrote to whom, when, and how it began."""

    id: int
    at: float | None
    sender: str
    recipient: str
    body: str
    """Up to one character more than is shown."""


def last_message_id(database: Database) -> int:
    ((number,),) = database.rows("SELECT ifnull(max(id), 0) FROM messages")
    return int(number)


def newest_mail(database: Database, matching: Filter, after: int, through: int, limit: int) -> list[SentMessage]:
    """The newest between two ids that pass the filter's partner and times. Oldest first."""
    messages = _newest_first(database, after, through)
    return list(islice((message for message in messages if _passes(message, matching)), limit))[::-1]


def _newest_first(database: Database, after: int, through: int) -> Iterator[SentMessage]:
    while rows := database.rows(_SELECT, (after, through)):
        for number, *texts in rows:
            created, sender, recipient, body = ((text or b"").decode(errors="replace") for text in texts)
            # BACH writes local times with a T. One with a space is the column's default, which is UTC.
            at = parse_time(f"{created}Z" if " " in created else created)
            yield SentMessage(number, at, fold(sender), fold(recipient), body)
        through = rows[-1][0] - 1


def _passes(message: SentMessage, matching: Filter) -> bool:
    if message.at is None or matching.partner not in (None, message.sender, message.recipient):
        return False
    is_early = matching.since is not None and message.at < matching.since
    is_late = matching.until is not None and message.at > matching.until
    return not (is_early or is_late)
