"""The parcel: one instance for each thing that crosses to another PC, at its sender and again at its recipient.

The sender keeps a parcel in the shared store until the recipient's status lists it as received. The recipient records
it in the transaction that acts on it, so a parcel that comes again is known, and does nothing.

Each parcel names the one before it to the same PC, and waits for that. There is no counter, which a database that is
restored from a backup would set back.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Machine, MainPath, StateInfo


class Kind(StrEnum):
    """What a parcel holds."""

    MAIL = auto()
    FROM_CHAT = auto()
    """A message that the torch's holder has read in a chat, and that concerns the recipient's agents."""
    TO_CHAT = auto()
    """A message that the torch's holder is to send."""
    OUTCOME = auto()
    """What has become of such a message."""


class State(StrEnum):
    """Where a parcel can stand. The table below says what each means."""

    NEW = auto()
    UNDELIVERED = auto()
    DELIVERED = auto()
    DROPPED = auto()
    RECEIVED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    PACKED = auto()
    CONFIRMED = auto()
    PEER_REPLACED = auto()
    DROP_ASKED = auto()
    FOUND = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    UNPACK = auto()
    FORGET_CONTENT = auto()
    MARK_MAIL_DELIVERED = auto()
    REPORT_DROP = auto()
    READDRESS = auto()


def is_next(after: str | None, has_the_one_before: bool, is_senders_oldest: bool) -> bool:
    """No earlier parcel of its sender is missing: the one before has come, or the sender no longer holds any."""
    return after is None or has_the_one_before or is_senders_oldest


def is_a_message(kind: str) -> bool:
    """It is a person's or a partner's. The other kinds mean something to one database only."""
    return kind in (Kind.MAIL, Kind.FROM_CHAT)


_DELIVERED = (Effect.MARK_MAIL_DELIVERED, Effect.FORGET_CONTENT)

PARCEL = Machine(
    "parcel",
    "One message on its way to another PC, or from one.",
    main_paths=(
        MainPath(
            "At its sender, a parcel is packed in the transaction that writes the message. The daemon keeps it in the "
            "shared store until the other PC says that it has it. There it is received once, and only after all "
            "earlier ones of that sender.",
            steps=((Trigger.PACKED, State.UNDELIVERED), (Trigger.CONFIRMED, State.DELIVERED)),
        ),
    ),
    states=(
        StateInfo(State.NEW, "Neither packed nor received here."),
        StateInfo(State.UNDELIVERED, "The other PC has not confirmed it."),
        StateInfo(State.DELIVERED, "The other PC has it.", final=True),
        StateInfo(State.DROPPED, "Given up, with the PC that it was for.", final=True),
        StateInfo(State.RECEIVED, "It has come here, and has been acted on.", final=True),
    ),
    edges=(
        Edge(State.NEW, Trigger.PACKED, State.UNDELIVERED),
        Edge(State.UNDELIVERED, Trigger.CONFIRMED, State.DELIVERED, then=_DELIVERED),
        Edge(State.UNDELIVERED, Trigger.DROP_ASKED, State.DROPPED, then=(Effect.REPORT_DROP, Effect.FORGET_CONTENT)),
        Edge(State.UNDELIVERED, Trigger.PEER_REPLACED, State.UNDELIVERED, when=is_a_message, then=(Effect.READDRESS,)),
        Edge(State.UNDELIVERED, Trigger.PEER_REPLACED, State.DROPPED, then=(Effect.FORGET_CONTENT,)),
        Edge(State.NEW, Trigger.FOUND, State.RECEIVED, when=is_next, then=(Effect.UNPACK,)),
    ),
    triggers={
        Trigger.PACKED: "Something is to go to another PC.",
        Trigger.CONFIRMED: "The other PC's status lists it as received.",
        Trigger.PEER_REPLACED: "The PC that it is for has been installed anew.",
        Trigger.DROP_ASKED: "`bach pc forget`.",
        Trigger.FOUND: "It is whole in the store, and sealed with the shared secret.",
    },
    keeps=("kind", "peer", "peer_pc", "mail"),
    may_come_late={Trigger.FOUND: "The store has brought it again."},
)
