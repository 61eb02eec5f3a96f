"""Every machine, by name, and how they relate."""

from typing import NamedTuple

from statemachines.alert import ALERT
from statemachines.collision import COLLISION
from statemachines.command import COMMAND
from statemachines.connector import CONNECTOR
from statemachines.conversation import CONVERSATION
from statemachines.core import AnyMachine
from statemachines.daemon import DAEMON
from statemachines.delivery import DELIVERY
from statemachines.halt import HALT
from statemachines.handshake import HANDSHAKE
from statemachines.hook_server import HOOK_SERVER
from statemachines.lock import LOCK
from statemachines.parcel import PARCEL
from statemachines.partner import PARTNER
from statemachines.peer import PEER
from statemachines.permission import PERMISSION
from statemachines.tray import TRAY
from statemachines.undo import UNDO

_ALL: tuple[AnyMachine, ...] = (
    DAEMON,
    TRAY,
    LOCK,
    PARTNER,
    CONVERSATION,
    COMMAND,
    COLLISION,
    UNDO,
    HANDSHAKE,
    DELIVERY,
    CONNECTOR,
    ALERT,
    PERMISSION,
    HALT,
    PEER,
    PARCEL,
    HOOK_SERVER,
)
MACHINES: dict[str, AnyMachine] = {machine.name: machine for machine in _ALL}


class Relation(NamedTuple):
    """What one machine's driver does to instances of another. It is an arrow in diagrams/README.md."""

    subject: AnyMachine
    does: str
    to: AnyMachine


RELATIONS = (
    Relation(TRAY, "starts it, and acts on its exit code", DAEMON),
    Relation(DAEMON, "polls while it holds the torch", CONNECTOR),
    Relation(DAEMON, "answers and sends", DELIVERY),
    Relation(CONNECTOR, "brings a message from a chat", DELIVERY),
    Relation(DELIVERY, "posts to its mailbox", PARTNER),
    Relation(PARTNER, "hands in a message for a chat", DELIVERY),
    Relation(PARTNER, "claims a path, and frees its leases as it leaves", LOCK),
    Relation(CONVERSATION, "works under its name", PARTNER),
    Relation(CONVERSATION, "keeps its leases while it works", LOCK),
    Relation(CONVERSATION, "has what it changes recorded", COMMAND),
    Relation(CONVERSATION, "is kept from another's work", COLLISION),
    Relation(COLLISION, "waits for it", LOCK),
    Relation(PARTNER, "takes changes back", UNDO),
    Relation(UNDO, "holds its files", LOCK),
    Relation(PARTNER, "agrees with each peer in a folder", HANDSHAKE),
    Relation(CONVERSATION, "has news for the chat", ALERT),
    Relation(CONVERSATION, "waits for its user", PERMISSION),
    Relation(ALERT, "goes out as one", DELIVERY),
    Relation(DELIVERY, "shows it, and brings its answer", PERMISSION),
    Relation(DELIVERY, "asks for it", HALT),
    Relation(HALT, "stops its tools", CONVERSATION),
    Relation(DAEMON, "reads its status", PEER),
    Relation(PARCEL, "goes to it, or comes from it", PEER),
    Relation(PARTNER, "writes to another PC", PARCEL),
    Relation(DELIVERY, "crosses to or from the torch's holder", PARCEL),
    Relation(HOOK_SERVER, "answers its hooks", CONVERSATION),
)
