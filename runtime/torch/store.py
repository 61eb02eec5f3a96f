"""What every torch store offers. A store reports records; what they mean is the daemon machine's to say."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from runtime.system.errors import BachError


class StoreUnreachable(BachError):
    """The store could not be read or written. This never means that the torch is lost."""

    lasting = False


class StoreUnusable(StoreUnreachable):
    """The store could not be read or written, and waiting will not help."""

    lasting = True


class ClaimPending(Exception):
    """The claim is made, and whether it stands is not yet known. Ask again."""


@dataclass(frozen=True)
class Claimant:
    """The daemon that claims, holds or releases the torch."""

    pc: str
    run: str
    """PC names repeat, so a holder is known by the token of its run."""


class Record(NamedTuple):
    """The last claim on the torch."""

    pc: str
    run: str | None
    """None for a claim that BACH made."""
    epoch: int
    active: bool
    beat: str
    """Changes with every heartbeat."""
    age: float
    """Seconds since that heartbeat, by the holder's clock against ours."""
    forced: bool | None = None
    epoch_seen: int | None = None
    """The highest epoch that the claimant knew of. Only a store that can lag tells this, and `forced`."""
    notices_loss: bool = True
    """False for newer versions of BACH, which work on after a take-over."""
    needs_beat: bool = False
    """BACH looks for the holder in a place where this claim is missing. The next heartbeat puts it there."""

    def is_claim_of(self, claimant: Claimant) -> bool:
        return self.active and self.run == claimant.run

    def unchanged_since(self, seen: "Record | None") -> bool:
        if seen is None:
            return False
        return (self.pc, self.run, self.active, self.beat) == (seen.pc, seen.run, seen.active, seen.beat)


@dataclass(frozen=True)
class Seizure:
    """A claim that succeeded: its epoch, and the record that it replaced."""

    epoch: int
    previous: Record | None


class Store(ABC):
    """A place where the PCs keep the torch. Using it raises `StoreUnreachable` if it cannot be read or written."""

    name: str
    """The setting that chose it, fit to be logged."""
    dates_are_comparable = True
    """Whether a record's age may be believed before this PC has watched it."""

    @abstractmethod
    def read(self) -> Record | None: ...

    @abstractmethod
    def seize(self, claimant: Claimant, *, force: bool, seen: Record | None = None) -> Seizure | None:
        """Without force it fails, with None, unless the record is still the one that was seen."""

    @abstractmethod
    def renew(self, claimant: Claimant, cursors: str | None = None) -> Record | None:
        """Beats, and stores any cursors, if the torch is the claimant's. Returns the record either way."""

    @abstractmethod
    def cursors(self) -> list[str]:
        """What holders have stored. No claim or release changes it, and a store that lags has several copies."""

    @abstractmethod
    def release(self, claimant: Claimant) -> bool:
        """Says whether the torch was the claimant's to release."""

    def watch(self, on_change: Callable[[], None]) -> None:  # noqa: B027
        """Calls back from another thread when the holder may have changed, if the store can tell."""

    def conflict_copies(self) -> list[str]:
        return []

    def close(self) -> None:  # noqa: B027
        pass
