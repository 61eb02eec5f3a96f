"""How this PC's daemon, tray and hook server are doing, and who holds the torch.

This is the model behind `--status`, `bach torch status` and the top of `bach status`. Looking creates no database.
The fields of `RunStatus` and `TorchStatus` are the keys of those commands' JSON.
"""

import os
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final, Literal

from runtime.config.settings import Settings
from runtime.eventlog.engine import Engine, Instance
from runtime.service.instance_lock import lock_path
from runtime.service.runs import live_run, torch_here_since
from runtime.system.errors import BachError
from runtime.system.processes import is_alive, pid_of
from runtime.torch.choice import conflict_warnings, store_named, sync_warning
from runtime.torch.store import Record, Store, StoreUnreachable
from statemachines import hook_server, tray
from statemachines.daemon import DAEMON

if TYPE_CHECKING:
    from runtime.bridge.status import ConnectorStatus
    from runtime.views.pcs import ExchangeStatus

TORCH_EXPIRED: Final = "expired"
_START_TIME_SECONDS = 2
"""How far off the time can be at which the system says that a process has started."""


@dataclass(frozen=True)
class RunStatus:
    """Whether a daemon, a tray or a hook server is running on this PC. If none is, the other fields are None."""

    running: bool
    state: str | None
    pid: int | None
    run: str | None


@dataclass(frozen=True)
class TrayStatus:
    """This PC's tray."""

    run: RunStatus
    cause: str | None
    """Why its daemon failed, while the tray waits to restart it or has given up."""


@dataclass(frozen=True)
class TorchStatus:
    """What a store says of the torch. A free torch has only a `state` and a `store`."""

    state: Literal["free", "held", "expired"]
    holder: str | None
    run: str | None
    epoch: int | None
    age: float | None
    """Seconds since the holder's last heartbeat."""
    store: str


@dataclass(frozen=True)
class DaemonStatus:
    """This PC's daemon, with the torch and the chat bridge that it works for."""

    run: RunStatus
    unrecorded_pid: int | None
    """A process that holds the daemon's lock on this PC, though this database knows of no running daemon."""
    torch: TorchStatus | None
    torch_trouble: str | None
    """Why the store could not be read, in which case `torch` is None."""
    connectors: list["ConnectorStatus"]
    responder_trouble: str | None
    warnings: list[str]
    """With `unread_chats`, and with the trouble of the exchange."""
    store: str
    exchange: "ExchangeStatus"
    unread_chats: list[str]
    """Why nobody reads a chat that one of the PCs has."""


def tray_status(engine: Engine) -> TrayStatus:
    run = live_run(engine, tray.TRAY)
    cause = None
    if run and run.state in (tray.State.BACKING_OFF, tray.State.FAILED):
        cause = run.context["cause"]
    return TrayStatus(_run_status(run), cause)


def hook_servers(engine: Engine) -> list[RunStatus]:
    """Those that are running. A home has several if different users or installations of bach share it."""
    if not os.path.exists(engine.settings.database):
        return []
    runs = engine.instances(hook_server.HOOK_SERVER, hook_server.State.SERVING, hook_server.State.DRAINING)
    return [_run_status(run) for run in runs if is_alive(run.context["process"])]


def daemon_status(engine: Engine, *, is_store_given: bool = False) -> DaemonStatus:
    """A store that cannot be read, or a fault in a connector's settings, is part of the answer and does not raise."""
    from runtime.bridge.status import responder_trouble, statuses  # the tray's and the torch's status need no bridge
    from runtime.views.pcs import exchange_status

    torch, torch_trouble = None, None
    warnings: list[str] = []
    mistakes = []
    try:
        connectors, _ = statuses(engine)
    except BachError as error:
        connectors = []
        mistakes.append(f"{error.cause} {error.remedy}")
    run = _run_status(live_run(engine, DAEMON))
    with closing(_store_in_use(engine, is_store_given)) as store:
        try:
            torch, warnings = _read_torch(engine.settings, store)
        except StoreUnreachable as error:
            torch_trouble = error.cause
        exchange = exchange_status(engine, store.name)
        unread = _unread_chats(engine, store, exchange, [each.name for each in connectors])
    warnings += mistakes + unread
    if exchange.trouble:
        warnings.append(f"Mail between PCs: {exchange.trouble}")
    return DaemonStatus(
        run=run,
        unrecorded_pid=None if run.running else _pid_in_lock_file(),
        torch=torch,
        torch_trouble=torch_trouble,
        connectors=connectors,
        responder_trouble=responder_trouble(engine),
        warnings=warnings,
        store=store.name,
        exchange=exchange,
        unread_chats=unread,
    )


def _pid_in_lock_file() -> int | None:
    """The process that holds the daemon's instance lock. Testing the lock itself would turn a starting daemon away."""
    try:
        with open(lock_path(DAEMON.name), "rb") as file:
            pid, written = int(file.read(20)), os.fstat(file.fileno()).st_mtime
    except (OSError, ValueError, BachError):
        return None
    import psutil

    with suppress(psutil.Error, ValueError, OverflowError):
        process = psutil.Process(pid)
        # A killed daemon leaves the file, and a later process may have its PID.
        if process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= written + _START_TIME_SECONDS:
            return pid
    return None


def _unread_chats(engine: Engine, store: Store, exchange: "ExchangeStatus", connectors: list[str]) -> list[str]:
    from runtime.bridge.coverage import once_read_warnings, unread_chat_warnings

    if not os.path.exists(engine.settings.database):
        return []
    is_holder = torch_here_since(engine) is not None
    if exchange.is_running:
        return unread_chat_warnings(engine, connectors, is_holder)
    with suppress(StoreUnreachable):  # the torch's status tells that
        if is_holder:
            return once_read_warnings(engine, store, connectors)
    return []


def _store_in_use(engine: Engine, is_store_given: bool) -> Store:
    name = None
    if not is_store_given and (daemon := live_run(engine, DAEMON)):
        name = daemon.context["store"]
    return store_named(name, engine.settings, engine.clock)


def torch_status(engine: Engine, *, is_store_given: bool = False) -> tuple[TorchStatus, list[str]]:
    """The torch, and warnings about its store. Raises `StoreUnreachable` if that cannot be read.

    It reads the store that the running daemon was started with. It reads the one in the settings if no daemon runs,
    or if `is_store_given` says that the person named it with `--torch`.
    """
    with closing(_store_in_use(engine, is_store_given)) as store:
        return _read_torch(engine.settings, store)


def _read_torch(settings: Settings, store: Store) -> tuple[TorchStatus, list[str]]:
    record = None
    if store.name != "sqlite" or os.path.exists(settings.database):
        record = store.read()
    warnings = conflict_warnings(settings, store)
    if warning := sync_warning(settings, store.name):
        warnings.insert(0, warning)
    return _torch_status(record, store.name, settings), warnings


def _run_status(run: Instance | None) -> RunStatus:
    if run is None:
        return RunStatus(running=False, state=None, pid=None, run=None)
    return RunStatus(running=True, state=run.state, pid=pid_of(run.context["process"]), run=run.name)


def _torch_status(record: Record | None, store: str, settings: Settings) -> TorchStatus:
    if record is None or not record.active:
        return TorchStatus(state="free", holder=None, run=None, epoch=None, age=None, store=store)
    return TorchStatus(
        state=TORCH_EXPIRED if record.age > settings.torch_expiry_seconds else "held",
        holder=record.pc,
        run=record.run,
        epoch=record.epoch if record.run else None,  # BACH's claims have neither
        age=round(record.age, 3),
        store=store,
    )
