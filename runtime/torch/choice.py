"""Turns the `torch` setting into a store, and says what is unwise about the choice."""

import hashlib
import os
import tempfile

from runtime.config.settings import Settings, make_private_folder
from runtime.system.clock import Clock
from runtime.system.errors import BachError, explaining
from runtime.system.processes import host_name
from runtime.system.synced import conflict_copies, sync_service
from runtime.torch.folder import FolderStore
from runtime.torch.postgres_address import Address
from runtime.torch.sqlite import SqliteStore
from runtime.torch.store import Record, Store

SETTLE_SECONDS = 2.0


def choose_store(settings: Settings, clock: Clock) -> Store:
    kind, colon, place = settings.torch.partition(":")
    path = os.path.abspath(os.path.expanduser(place.strip()))
    match kind.lower():
        case "sqlite" if not colon:
            return SqliteStore("sqlite", settings.database, clock)
        case "sqlite" if place.strip():
            return SqliteStore(f"sqlite:{path}", path, clock)
        case "folder" if place.strip():
            settle = min(SETTLE_SECONDS, settings.torch_expiry_seconds / 4)
            memory = settings.data("torch", f"highest-{_short_hash(path)}.json")
            return FolderStore(path, lambda: _installation(settings), memory, clock, settle)
        case "postgresql" | "postgres":
            address = Address.parse(settings.torch)
            from runtime.torch.postgres import PostgresStore

            return PostgresStore(address)
    # Only the kind is repeated: the rest may hold a password.
    raise BachError(
        f"The torch store {kind.partition(' ')[0].partition('=')[0]}{colon} is not one that bach knows.",
        "Set --torch, BACH_TORCH or torch in config.toml to sqlite, sqlite:PATH, folder:PATH or postgresql://...",
    )


def store_named(name: str | None, settings: Settings, clock: Clock) -> Store:
    """The store that a running daemon has recorded. If it is the one in the settings, those have its password."""
    store = choose_store(settings, clock)
    return store if name in (None, store.name) else choose_store(settings._replace(torch=name or ""), clock)


def sync_warning(settings: Settings, store: str) -> str | None:
    """One warning, for the most harmful of the two ways to put a database behind a sync service."""
    better = "share the torch with --torch folder:PATH"
    if service := sync_service(settings.database):
        return (
            f"{settings.database} is in a folder of {service}, which can lose events, messages and take-overs. "
            f"Keep BACH_HOME and BACH_DB on a local disk, and {better}."
        )
    if store.startswith("sqlite:"):
        return (
            f"The torch is in a shared SQLite file. Behind {sync_service(store.partition(':')[2]) or 'a sync service'} "
            f"that is best effort, and a take-over can be lost. Unless BACH itself takes part, {better}."
        )
    return None


def take_over_warning(previous: Record | None) -> str | None:
    """What a person must do after the torch was taken from this holder, if anything."""
    if previous and previous.active and not previous.notices_loss:
        return (
            f"BACH on {previous.pc} does not notice a take-over. "
            "If its bridge still runs, stop it there, or both will answer."
        )
    return None


def conflict_warnings(settings: Settings, store: Store) -> list[str]:
    copies = [
        *(conflict_copies(settings.database) if sync_service(settings.database) else ()),
        *store.conflict_copies(),
    ]
    return [
        f"{copy} is a sync service's conflict copy. It is ignored and left as it is." for copy in dict.fromkeys(copies)
    ]


def _short_hash(*parts: str) -> str:
    return hashlib.sha256(os.fsencode("\0".join(parts))).hexdigest()[:16]


def _installation(settings: Settings) -> str:
    """A random id, mixed with what differs when a home is copied to another PC or serves two daemons."""
    path = settings.data("torch", "installation")
    with explaining(f"use {path}"):
        make_private_folder(os.path.dirname(path))
        with open(path, "a+", encoding="ascii", errors="replace") as file:
            if not file.tell():
                file.write(f"{os.urandom(8).hex()}\n")
            file.seek(0)
            return _short_hash(file.readline(100), host_name(), settings.pc_name, tempfile.gettempdir())
