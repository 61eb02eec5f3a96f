"""Messages from a chat that the torch's holder passes on to another PC, and how a delivery travels in a parcel."""

from dataclasses import fields

from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import ChatMessage, Deliveries, Delivery
from runtime.partners.extras import ChatFile, Extras
from runtime.partners.parcels import Content, Parcels
from runtime.partners.peers import Peer
from statemachines.parcel import Kind

_PLAIN_FIELDS = [field.name for field in fields(ChatMessage) if field.name != "extras"]


def relay(engine: Engine, message: Delivery, peer: Peer, has_author: bool) -> None:
    """Packs a message from a chat, with the files that have been fetched."""
    extras = message.extras._replace(is_relayed_here=True, has_no_author=not has_author)
    Parcels(engine).pack(peer, Kind.FROM_CHAT, as_content(message, extras), files=paths_of(message))


def take_relayed(engine: Engine, content: Content, paths: list[str]) -> None:
    Deliveries(engine).take_relayed(from_content(content, paths))


def paths_of(message: Delivery) -> list[str]:
    return [file.path for file in message.extras.files]


def as_content(message: ChatMessage, extras: Extras) -> Content:
    """The message with these extras, for a parcel."""
    return {name: getattr(message, name) for name in _PLAIN_FIELDS} | {"extras": extras.as_json()}


def from_content(content: Content, paths: list[str]) -> ChatMessage:
    """The message in a parcel. `paths` are those of its files on this PC."""
    extras = Extras.from_json(content["extras"])
    files = tuple(_with_path(file, path) for file, path in zip(extras.files, paths, strict=True))
    return ChatMessage(**{name: content[name] for name in _PLAIN_FIELDS}, extras=extras._replace(files=files))


def _with_path(file: ChatFile, path: str) -> ChatFile:
    trouble = "" if path else file.trouble or "It could not be passed on from the other PC."
    return file._replace(path=path, trouble=trouble)
