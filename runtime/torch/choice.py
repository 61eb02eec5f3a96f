"""Turns the `torch` setting into a store."""

import os

from runtime.clock import Clock
from runtime.errors import BachError
from runtime.settings import Settings
from runtime.torch.sqlite import SqliteStore
from runtime.torch.store import Store

_SHARED_FILE = (
    "The torch is in a shared SQLite file. Behind a sync service that is best effort: a take-over can be late or lost."
)


def choose_store(settings: Settings, clock: Clock) -> Store:
    kind, colon, place = settings.torch.partition(":")
    if kind.lower() == "sqlite" and not colon:
        return SqliteStore("sqlite", settings.database, clock)
    if kind.lower() == "sqlite" and place.strip():
        path = os.path.abspath(os.path.expanduser(place.strip()))
        return SqliteStore(f"sqlite:{path}", path, clock, _SHARED_FILE)
    # Only the kind is repeated: the rest may hold a password.
    raise BachError(
        f"The torch store {kind.partition(' ')[0]}{colon} is not one that bach knows.",
        "Set --torch, BACH_TORCH or the key torch in config.toml to sqlite or sqlite:PATH.",
    )
