"""What refers to the instances of the machines from outside the event log, for pruning.

The machines declare when an instance is finished. This says whether mail or history still points at such a one, and
which rows go with it.
"""

import os

from runtime.eventlog.states import InstanceKey
from runtime.partners.parcels import RECEIVED_PREFIX, SENT_PREFIX
from runtime.partners.receipts import PARCELS, keep_receipt
from runtime.workspace.workspace import Workspace
from statemachines import delivery
from statemachines.conversation import CONVERSATION
from statemachines.delivery import DELIVERY
from statemachines.parcel import PARCEL
from statemachines.partner import PARTNER

_DETAILS_OF_DELIVERIES = ("delivery_extras", "delivery_mail", "sent_parts")
_UNREAD_IN_ROUTES = "SELECT 1 FROM message_routes JOIN messages ON id = message WHERE status = 'unread'"


class StoredDependents:
    """The `Dependents` of the instances in a workspace's bach.db."""

    def __init__(self, workspace: Workspace) -> None:
        self._engine = workspace.engine
        self._database = workspace.engine.database
        self._history = workspace.history.database

    def need(self, key: InstanceKey) -> bool:
        machine, name = key
        match machine:
            case CONVERSATION.name:
                return self._has_changes("conversation", name) or self._has_unread_mail(name)
            case PARTNER.name:
                return self._has_changes("partner", name)
            case DELIVERY.name:
                return self._is_unread(int(name)) or self._is_last_from_its_chat(int(name))
            case PARCEL.name:
                return self._carried_a_lent_message(name)
        return False

    def drop_with(self, key: InstanceKey) -> None:
        machine, name = key
        if machine == DELIVERY.name:
            self._drop_delivery(int(name))
        elif machine == PARCEL.name and name.startswith(RECEIVED_PREFIX):
            keep_receipt(self._database, PARCELS, name.removeprefix(RECEIVED_PREFIX))

    def _has_changes(self, column: str, author: str) -> bool:
        """`bach undo NAME` finds changes through their author. History can keep one for longer than 30 days."""
        if not os.path.exists(self._history.path):
            return False
        return bool(self._history.rows(f"SELECT 1 FROM versions WHERE {column} = ? LIMIT 1", (author,)))

    def _has_unread_mail(self, conversation: str) -> bool:
        """It waits for the conversation to be resumed."""
        return bool(self._database.rows(f"{_UNREAD_IN_ROUTES} AND reader = ? LIMIT 1", (conversation,)))

    def _is_unread(self, number: int) -> bool:
        """The answer to mail from a chat goes back through its delivery."""
        query = "SELECT 1 FROM delivery_mail JOIN messages ON id = message WHERE delivery = ? AND status = 'unread'"
        return bool(self._database.rows(query, (number,)))

    def _is_last_from_its_chat(self, number: int) -> bool:
        """Agents may write only to a chat that has written."""
        query = """SELECT 1 FROM deliveries AS own WHERE id = ? AND direction = 'in' AND NOT EXISTS (
            SELECT 1 FROM deliveries NOT INDEXED
            WHERE id > own.id AND connector = own.connector AND chat = own.chat AND direction = 'in'
        )"""
        return bool(self._database.rows(query, (number,)))

    def _carried_a_lent_message(self, parcel: str) -> bool:
        """Whether that parcel has arrived decides if the message can be sent again without being a repeat."""
        return bool(self._engine.instances(DELIVERY, delivery.State.LENT, parcel=parcel.removeprefix(SENT_PREFIX)))

    def _drop_delivery(self, number: int) -> None:
        """Mail that was made from it stays."""
        inbound = "SELECT connector, key FROM deliveries WHERE id = ? AND direction = 'in'"
        for connector, key in self._database.rows(inbound, (number,)):
            keep_receipt(self._database, connector, key)
        for table in _DETAILS_OF_DELIVERIES:
            self._database.change(f"DELETE FROM {table} WHERE delivery = ?", (number,))
        self._database.change("DELETE FROM deliveries WHERE id = ?", (number,))
