"""What the daemon's loop tells the exchange."""

from typing import NamedTuple


class TorchRole(NamedTuple):
    """Whether this PC's daemon holds the torch, works on chats, or has stopped. `PeerStatus` has these fields."""

    epoch: int | None = None
    tenure: str | None = None
    is_stopped: bool = False
