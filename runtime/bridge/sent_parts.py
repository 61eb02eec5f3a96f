"""Remembers which message in a chat is which delivery's, for replies, edits and buttons."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from runtime.config.chat_services import CHAT_SERVICES
from runtime.eventlog.database import Database
from runtime.partners.deliveries import Delivery
from runtime.system.chat_parts import Quote
from statemachines.core import digest

NEVER_SENT = "-"
"""Stands for the reference of a message that no service has taken."""
LATEST_SEARCHED = 1000
LATEST_KEPT = 200
_ABOUT_AN_AGENT = "(json_extract(extras, '$.on_yes') NOTNULL OR json_extract(extras, '$.agent') NOT GLOB 'responder*')"


class WatchedPart(NamedTuple):
    """A message whose buttons may still be pressed."""

    delivery: int
    reference: str


class SentParts:
    """One row of the table `sent_parts` for each try to send a part.

    The row is written before the call. If the daemon dies before it learns the service's name for the message, a reply
    is still recognised by the text that it quotes.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def note_try(self, message: Delivery, text: str) -> int:
        """Returns the row. An edit counts for the message that it renews, which Signal then knows by a new name."""
        values = (message.extras.replaces or message.id, _scope(message), _checksum(text))
        query = "INSERT INTO sent_parts (delivery, scope, checksum) VALUES (?, ?, ?)"
        return self._database.change(query, values).lastrowid or 0

    def note_sent(self, row: int, reference: str | None, buttons_until: float | None) -> None:
        query = "UPDATE sent_parts SET reference = ?, buttons_until = ? WHERE id = ?"
        self._database.change(query, (reference, buttons_until, row))

    def note_replaced(self, delivery: int) -> None:
        self._database.change("UPDATE sent_parts SET buttons_until = NULL WHERE delivery = ?", (delivery,))

    def note_reference_replaced(self, connector: str, reference: str) -> None:
        """For an edit that another PC has lent."""
        query = "UPDATE sent_parts SET buttons_until = NULL WHERE buttons_until > 0 AND scope GLOB ? AND reference = ?"
        self._database.change(query, (f"{connector}:*", reference))

    def tries_of(self, delivery: int) -> list[Sequence[object]]:
        """Its rows, for `adopt_tries` on another PC."""
        query = "SELECT scope, checksum, reference, buttons_until FROM sent_parts WHERE delivery = ? ORDER BY id"
        return self._database.rows(query, (delivery,))

    def adopt_tries(self, message: Delivery, tries: list[Sequence[object]]) -> None:
        """Those that another PC has made with a copy of the message."""
        query = "INSERT INTO sent_parts (delivery, scope, checksum, reference, buttons_until) VALUES (?, ?, ?, ?, ?)"
        for row in tries:
            self._database.change(query, (message.extras.replaces or message.id, *row))

    def latest_about_agents(self) -> list[str]:
        """`checksum_of_reference` for the latest messages, sent or received, to which a reply concerns this PC."""
        latest = f"JOIN delivery_extras USING (delivery) WHERE {_ABOUT_AN_AGENT} AND reference NOTNULL AND delivery > ?"
        ((newest,),) = self._database.rows("SELECT ifnull(max(id), 0) FROM deliveries")
        received = "(SELECT id AS delivery, connector, chat, reference FROM deliveries WHERE direction = 'in')"
        values = (newest - LATEST_SEARCHED, LATEST_KEPT)
        order = "ORDER BY delivery DESC LIMIT ?"
        found = self._database.rows(f"SELECT scope, reference FROM sent_parts {latest} {order}", values)
        for connector, chat, reference in self._database.rows(
            f"SELECT connector, chat, reference FROM {received} {latest} {order}", values
        ):
            found.append((_scope_of(connector, chat), reference))
        return [_short_checksum(scope, reference) for scope, reference in found]

    def reference_of(self, delivery: int) -> str | None:
        """That of its last part or edit."""
        query = "SELECT reference FROM sent_parts WHERE delivery = ? AND reference NOTNULL ORDER BY id DESC LIMIT 1"
        rows = self._database.rows(query, (delivery,))
        return rows[0][0] if rows else None

    def delivery_quoted(self, reply: Delivery, quote: Quote) -> int | None:
        """None if this PC has not sent that message."""
        query = "SELECT delivery FROM sent_parts WHERE scope = ? AND {} ORDER BY id DESC LIMIT 1"
        rows = self._database.rows(query.format("reference = ?"), (_scope(reply), quote.reference))
        if not rows and quote.is_from_bot:
            by_text = query.format("reference IS NULL AND checksum = ?")
            rows = self._database.rows(by_text, (_scope(reply), _checksum(quote.text)))
        return rows[0][0] if rows else None

    def watched(self, connector: str, now: float) -> list[WatchedPart]:
        """The newest first."""
        query = (
            "SELECT delivery, reference FROM sent_parts INDEXED BY idx_sent_parts_buttons_until "
            "WHERE buttons_until > ? AND scope GLOB ? ORDER BY id DESC"
        )
        return [WatchedPart(*row) for row in self._database.rows(query, (now, f"{connector}:*"))]


def checksum_of_reference(reply: Delivery, reference: str) -> str:
    """Names, on every PC alike, the message that a reply quotes."""
    return _short_checksum(_scope(reply), reference)


def _short_checksum(scope: str, reference: str) -> str:
    return digest(f"{scope} {reference}")[:12]


def _scope(message: Delivery) -> str:
    return _scope_of(message.connector, message.chat)


def _scope_of(connector: str, chat: str) -> str:
    """Within this, the service's name for a message is unique."""
    return f"{connector}:{chat}" if CHAT_SERVICES[connector].counts_messages_by_chat else f"{connector}:"


def _checksum(text: str) -> str:
    """Of its letters and digits, since a service may trim a text, or quote it with its markup."""
    return hashlib.sha256("".join(filter(str.isalnum, text)).encode()).hexdigest()[:16]
