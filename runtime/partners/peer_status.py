"""What a daemon tells the other PCs of itself, and how that is spelt as JSON."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, TypeVar

from runtime.partners.roster import Colleague

FORMAT = 1
T = TypeVar("T")


@dataclass(frozen=True)
class Chat:
    """A connector that a PC has, without its token."""

    connector: str
    notify: str | None
    channels: tuple[str, ...]
    has_authors: bool
    """Only the senders in an allow list are heard there."""


@dataclass(frozen=True)
class PeerStatus:
    """One PC's daemon and agents at one moment. The fields are its JSON keys."""

    id: str
    """Of the installation. Parcels are addressed to it, since a name outlives a lost database."""
    pc: str
    run: str
    serial: int = 0
    """Grows with each status, so that an old one that comes again is known."""
    written: float = 0
    """By its own clock."""
    is_stopped: bool = False
    epoch: int | None = None
    """None unless it holds the torch."""
    tenure: str | None = None
    """None unless it also works on chats."""
    chats: tuple[Chat, ...] = ()
    agents: tuple[Colleague, ...] = ()
    choices: str = ""
    """What the person has chosen in a chat, as far as that PC knows."""
    marks: str = ""
    """How far it has read the chats. The torch's cursors are not sealed, and must not set a reader back."""
    chat_messages: tuple[str, ...] = ()
    """Checksums of the latest messages in the chats that concern its agents, so that a reply to one finds it."""
    codes: tuple[str, ...] = ()
    """Those of its permission requests and previews that wait for a yes."""
    received: tuple[str, ...] = ()
    """The ids of the parcels that it has unpacked, and that are still in the store."""
    oldest: Mapping[str, str] = field(default_factory=dict)
    """For each peer, the id of its first undelivered parcel."""

    def as_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)})

    @classmethod
    def from_json(cls, text: str) -> "PeerStatus":
        given = json.loads(text)
        if given["format"] != FORMAT:
            raise ValueError(f"its format is {given['format']}")
        given["chats"] = [_made_of(Chat, each) for each in given["chats"]]
        given["agents"] = [_made_of(Colleague, each) for each in given["agents"]]
        return _made_of(cls, given)


def _made_of(kind: type[T], given: dict[str, Any]) -> T:
    """Leaves out the keys that a later release has added."""
    known = {each.name for each in fields(kind)}  # type: ignore[arg-type]
    values = {key: tuple(value) if isinstance(value, list) else value for key, value in given.items() if key in known}
    return kind(**values)
