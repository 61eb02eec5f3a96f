"""`python -m runtime.daemon` (`bridge run`) and `torch status`."""

import argparse
import os
import re
from contextlib import closing
from typing import Any

from runtime.cli.call import Call, warn
from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine, Instance
from runtime.service.instance_lock import InstanceLock, lock_path
from runtime.service.runs import Runs
from runtime.service.trigger_queue import queue_for_signals
from runtime.system.clock import Clock
from runtime.system.errors import BachError
from runtime.system.processes import pid_of
from runtime.system.text import duration
from runtime.torch.choice import choose_store, conflict_warnings, store_named, sync_warning
from runtime.torch.store import StoreUnreachable
from statemachines.core import AnyMachine
from statemachines.daemon import DAEMON


def _add_store(call: Call) -> None:
    call.add_argument(
        "--torch", metavar="STORE", help="sqlite (the default), sqlite:PATH, folder:PATH or postgresql://..."
    )


def add_service_arguments(call: Call, machine: AnyMachine) -> None:
    _add_store(call)
    modes = call.add_mutually_exclusive_group()
    modes.add_argument("--standby", action="store_true", help="wait for the torch instead of taking it")
    modes.add_argument("--status", action="store_true", help=f"show this PC's {machine.name}")
    modes.add_argument("--stop", action="store_true", help=f"end this PC's {machine.name}, which releases the torch")


def run(call: Call) -> int:
    command, call.literal = call.literal, []
    call.epilog = "After --, name a program that is to run only while the torch is held."
    add_service_arguments(call, DAEMON)
    call.add_argument("--run-id", help=argparse.SUPPRESS)  # for the tray
    arguments = call.parse()
    engine = Engine(load_settings(torch=arguments.torch))
    if arguments.status:
        return call.report(*daemon_status(engine, arguments.torch))
    if arguments.stop:
        return stop(call, engine, DAEMON)
    engine.run = arguments.run_id or engine.run
    if not re.fullmatch("[0-9a-f]{12}", engine.run):
        call.error("--run-id is for the tray")
    inbox = queue_for_signals()
    from runtime.bridge.config import read_bridge_config
    from runtime.daemon.driver import Daemon
    from runtime.system.program import Program

    store = choose_store(engine.settings, engine.clock)
    program = Program(command) if command else None
    lock, plan = InstanceLock(lock_path(DAEMON.name)), read_bridge_config(engine.settings)
    return Daemon(engine, store, lock, inbox, arguments.standby, program, plan).serve()


def running(engine: Engine, machine: AnyMachine) -> Instance | None:
    if not os.path.exists(engine.settings.database):
        return None
    with closing(engine.database):
        return Runs(engine, machine, lock_path(machine.name)).live()


def summary(machine: AnyMachine, run: Instance | None) -> tuple[dict[str, Any], str]:
    if run is None:
        return {"running": False, "state": None, "pid": None, "run": None}, f"No {machine.name} is running on this PC."
    pid = pid_of(run.context["process"])
    data = {"running": True, "state": run.state, "pid": pid, "run": run.name}
    return data, f"The {machine.name} is running: {run.state} (PID {pid}, run {run.name})."


def stop(call: Call, engine: Engine, machine: AnyMachine) -> int:
    data, line = summary(machine, run := running(engine, machine))
    if run:
        Runs(engine, machine, lock_path(machine.name)).stop(run)
        line = f"Stopped the {machine.name} (PID {data['pid']})."
    return call.report({"stopped": run is not None, "pid": data["pid"]}, [line])


def daemon_status(engine: Engine, store_flag: str | None) -> tuple[dict[str, Any], list[str]]:
    from runtime.bridge.status import responder_trouble, statuses

    data, line = summary(DAEMON, daemon := running(engine, DAEMON))
    try:
        torch, torch_line = _torch(store_flag, daemon)
    except StoreUnreachable as error:
        torch, torch_line = None, error.cause
    try:
        connectors, connector_lines = statuses(engine)
    except BachError as error:
        connectors, connector_lines = [], []
        warn(f"{error.cause} {error.remedy}")
    lines = [line, torch_line, *connector_lines]
    if trouble := responder_trouble(engine):
        lines.append(trouble)
    return {**data, "torch": torch, "connectors": connectors, "responder_trouble": trouble}, lines


def torch_status(call: Call) -> int:
    _add_store(call)
    flag = call.parse().torch
    data, line = _torch(flag, None if flag else running(Engine(load_settings()), DAEMON))
    return call.report(data, [line])


def _torch(flag: str | None, daemon: Instance | None) -> tuple[dict[str, Any], str]:
    """Without a flag, the store that matters is the one that the running daemon was started with."""
    settings = load_settings(torch=flag)
    with closing(store_named(daemon.context["store"] if daemon and not flag else None, settings, Clock())) as store:
        record = store.read() if store.name != "sqlite" or os.path.exists(settings.database) else None
    for warning in filter(None, [sync_warning(settings, store.name), *conflict_warnings(settings, store)]):
        warn(warning)
    if record is None or not record.active:
        data = {"state": "free", "holder": None, "run": None, "epoch": None, "age": None, "store": store.name}
        return data, f"The torch is free. Store: {store.name}"
    expired = record.age > settings.torch_expiry_seconds
    return (
        {
            "state": "expired" if expired else "held",
            "holder": record.pc,
            "run": record.run,
            "epoch": record.epoch if record.run else None,
            "age": round(record.age, 3),
            "store": store.name,
        },
        f"The torch {'has expired; it was' if expired else 'is'} held by {record.pc}, "
        f"last heartbeat {duration(record.age)} ago. Store: {store.name}",
    )
