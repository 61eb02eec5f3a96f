"""Checks on the long-lived processes: the hook server, and the daemon's torch store, connectors and responder."""

from collections.abc import Iterator
from contextlib import closing

from runtime.bridge.config import read_bridge_config
from runtime.bridge.status import ConnectorStatus, responder_trouble, statuses
from runtime.config.settings import Settings
from runtime.eventlog.engine import Engine
from runtime.system.clock import Clock
from runtime.system.errors import BachError
from runtime.system.text import counted
from runtime.torch.choice import choose_store, conflict_warnings, sync_warning
from runtime.views.checkup.finding import Check, Finding, detail_and_remedy, ok, problem, warning
from runtime.views.services import hook_servers
from statemachines.connector import State
from statemachines.hook_server import HOOK_SERVER
from statemachines.hook_server import State as HookServerState

_TROUBLED = (State.FAILING, State.REFUSED, "silent")
"""The last is no state of the machine: see `ConnectorStatus.state`."""


def hook_server(engine: Engine) -> Iterator[Finding]:
    """Hooks work without one, so nothing here is a problem."""
    running = hook_servers(engine)
    last = max(engine.instances(HOOK_SERVER, *HookServerState), key=lambda run: run.event or 0, default=None)
    if running:
        yield ok(Check.HOOK_SERVER, f"running as PID {', '.join(str(server.pid) for server in running)}")
    elif not engine.settings.hook_server:
        yield ok(Check.HOOK_SERVER, "switched off, so each hook starts bach anew")
    elif last and last.state == HookServerState.EXIT1:
        detail = f"The last one failed, so hooks are slow. {last.context['cause']}"
        yield warning(Check.HOOK_SERVER, detail, f"Mend that, or put hook_server = false in {engine.settings.config}")
    else:
        yield ok(Check.HOOK_SERVER, "not running; the next hook starts it")


def torch(settings: Settings, has_database: bool) -> Iterator[Finding]:
    """Whether the store is safe from file syncing, and who holds the torch.

    The default store is bach.db, which is read only if it is there and sound (`has_database`).
    """
    with closing(choose_store(settings, Clock())) as store:
        if risk := sync_warning(settings, store.name):
            detail, remedy = detail_and_remedy(risk)
            yield warning(Check.SYNC, detail, remedy)
        else:
            yield ok(Check.SYNC, "no database is in a synced folder")

        copies = conflict_warnings(settings, store)
        if not copies:
            yield ok(Check.CONFLICT_COPIES, "none")
        for copy in copies:
            yield warning(Check.CONFLICT_COPIES, copy, "Look whether it holds something you need, and delete it.")

        is_readable = has_database or store.name != "sqlite"
        record = store.read() if is_readable else None
        detail = f"the store is {store.name}"
        if record is None or not record.active or record.age > settings.torch_expiry_seconds:
            yield ok(Check.TORCH, detail)
        elif record.notices_loss:
            yield ok(Check.TORCH, f"{detail}; held by {record.pc}")
        else:
            detail += f"; held by BACH on {record.pc}, which would not notice a take-over."
            yield warning(Check.TORCH, detail, "Start the daemon with --standby, or stop BACH's bridge first.")


def connectors(engine: Engine) -> Iterator[Finding]:
    """How each connector is doing, and whether a daemon could start with these settings."""
    found, _ = statuses(engine)
    if not found:
        yield ok(Check.CONNECTORS, "none is set up")
    for status in found:
        yield from _connector(status)
    try:
        for options in read_bridge_config(engine.settings).connectors:
            if options.advice:
                detail, remedy = detail_and_remedy(options.advice)
                yield warning(Check.CONNECTORS, detail, remedy)
        if trouble := responder_trouble(engine):
            detail, remedy = detail_and_remedy(trouble)
            yield problem(Check.RESPONDER, detail, remedy)
    except BachError as error:
        yield problem(Check.CONNECTORS, f"A daemon started from here would fail. {error.cause}", error.remedy)


def _connector(status: ConnectorStatus) -> Iterator[Finding]:
    if status.state in _TROUBLED:
        detail = f"{status.name} is {status.state}. {status.trouble or ''}".strip()
        yield problem(Check.CONNECTORS, detail, f"Check it with: bach connector test {status.name}")
    else:
        yield ok(Check.CONNECTORS, f"{status.name} is {status.state}")
    if status.dead:
        detail = f"{counted(status.dead, 'message')} to {status.name} could not be sent."
        yield warning(Check.CONNECTORS, detail, "See bach connector list, then: bach connector retry")
