"""What the daemon's loop tells the exchange."""

from typing import NamedTuple


class Standing(NamedTuple):
    """How this PC's daemon stands to the torch. The fields are those of `PeerStatus`."""

    epoch: int | None = None
    tenure: str | None = None
    is_stopped: bool = False
