"""Says whether the settings allow an exchange between PCs, and opens its store."""

from typing import NamedTuple

from runtime.config.settings import Settings
from runtime.exchange.folder import FolderExchange
from runtime.exchange.store import ExchangeStore
from runtime.system.errors import BachError
from runtime.torch.postgres_address import Address
from statemachines.core import digest

SHORTEST_SECRET = 16
_INVITE = "Run `bach pc invite` here, and `bach pc join` on each other PC."


class WhyOff(NamedTuple):
    """Why no mail is exchanged, and how to turn that on."""

    cause: str
    remedy: str


def can_carry_mail(store: str) -> bool:
    """`store` is the name of a torch store."""
    return not store.startswith("sqlite")


def why_off(settings: Settings, store: str) -> WhyOff | None:
    """None if the exchange is on."""
    if store == "sqlite":
        return WhyOff(
            "Mail between PCs is off, since the torch is in this PC's own database.",
            "To add a PC, run: bach pc invite --torch folder:PATH",
        )
    if not can_carry_mail(store):
        return WhyOff(
            "Mail between PCs is off, since a shared SQLite file would lose some.",
            "For that, keep the torch in folder:PATH or postgresql://...",
        )
    if not settings.shared_secret:
        return WhyOff("Mail between PCs is off, since there is no shared_secret.", _INVITE)
    return None


def check_secret(settings: Settings) -> None:
    if 0 < len(settings.shared_secret) < SHORTEST_SECRET:
        raise BachError(
            f"The shared_secret has fewer than {SHORTEST_SECRET} characters, so it could be guessed.",
            f"Remove it from {settings.config} or BACH_SHARED_SECRET. {_INVITE}",
        )


def open_store(settings: Settings, store: str) -> ExchangeStore:
    """`store` is the name of the torch store that `settings` have chosen."""
    if store.startswith("folder:"):
        token = f"bach{digest(f'{settings.pc_name} {settings.database}')[:12]}"
        return FolderExchange(store.removeprefix("folder:"), token)
    from runtime.exchange.postgres import PostgresExchange

    return PostgresExchange(Address.parse(settings.torch))
