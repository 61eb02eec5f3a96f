"""What a store offers the exchange: named pieces of bytes, each of which only one installation ever writes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from runtime.partners.parcels import Parcel

STATUS_LIMIT = 4 * 2**20
PARCEL_LIMIT = 48 * 2**20
_STATUS = re.compile(r"status-([0-9a-f]{16})")
_PARCEL = re.compile(r"parcel-([0-9a-f]{16})-([0-9a-f]{16})-[0-9]{12}-([0-9a-f]{16})")


class Entry(NamedTuple):
    """One piece in the store, without its content."""

    name: str
    size: int
    stamp: str
    """Changes when the content does."""


class ParcelName(NamedTuple):
    """What the name of a parcel's entry says."""

    sender: str
    recipient: str
    id: str


def status_name(installation: str) -> str:
    return f"status-{installation}"


def parcel_name(sender: str, parcel: Parcel) -> str:
    """The names of one sender's parcels to one recipient sort in the order of packing."""
    return f"parcel-{sender}-{parcel.peer}-{parcel.number:012}-{parcel.id}"


def writer_of_status(name: str) -> str | None:
    """None if it is no status."""
    found = _STATUS.fullmatch(name)
    return found[1] if found else None


def read_parcel_name(name: str) -> ParcelName | None:
    """None if it is no parcel."""
    found = _PARCEL.fullmatch(name)
    return ParcelName(*found.groups()) if found else None


class ExchangeStore(ABC):
    """Using it raises `StoreUnreachable` if it cannot be read or written. Anyone may have written what it holds."""

    @abstractmethod
    def entries(self) -> list[Entry]:
        """By name. Some may be no status or parcel at all."""

    @abstractmethod
    def read(self, entry: Entry) -> bytes:
        """At most `entry.size` bytes. Empty if it has gone since."""

    @abstractmethod
    def write(self, name: str, content: bytes) -> None: ...

    @abstractmethod
    def remove(self, names: list[str]) -> None: ...

    @property
    def is_watched(self) -> bool:
        """Whether `watch` calls back just now, so that nobody need look."""
        return False

    def watch(self, on_change: Callable[[], None]) -> None:  # noqa: B027
        """Calls back from another thread when something has been written, if the store can tell."""

    def close(self) -> None:  # noqa: B027
        pass
