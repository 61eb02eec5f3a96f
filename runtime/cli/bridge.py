"""`python -m runtime.daemon` (`bridge run`) and `torch status`."""

import os
import queue
import signal
from contextlib import closing
from typing import Any

from runtime.bridge.runs import live_run, stop_run
from runtime.cli.call import Call
from runtime.clock import Clock
from runtime.eventlog.engine import Engine, Instance
from runtime.processes import pid_of
from runtime.settings import Settings, load_settings
from runtime.text import duration
from runtime.torch.choice import choose_store
from runtime.torch.store import StoreUnreachable


def _add_store(call: Call) -> None:
    call.add_argument("--torch", metavar="STORE", help="sqlite (the default) or sqlite:PATH")


def run(call: Call) -> int:
    _add_store(call)
    modes = call.add_mutually_exclusive_group()
    modes.add_argument("--standby", action="store_true", help="wait for the torch instead of taking it")
    modes.add_argument("--status", action="store_true", help="show this PC's daemon and the torch")
    modes.add_argument("--stop", action="store_true", help="end this PC's daemon, which releases the torch")
    arguments = call.parse()
    settings = load_settings(torch=arguments.torch)
    if arguments.status:
        return _status(call, settings, arguments.torch)
    return _stop(call, settings) if arguments.stop else _serve(settings, arguments.standby)


def _serve(settings: Settings, standby: bool) -> int:
    stops: queue.SimpleQueue[str] = queue.SimpleQueue()
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):  # nohup
            signal.signal(number, lambda received, _: stops.put(signal.Signals(received).name))
    from runtime.bridge.driver import Daemon
    from runtime.bridge.instance_lock import DAEMON_LOCK, InstanceLock, lock_path
    from runtime.bridge.log import silence_log

    silence_log()
    engine = Engine(settings)
    engine.actor = "daemon"
    daemon = Daemon(engine, choose_store(settings, engine.clock), InstanceLock(lock_path(DAEMON_LOCK)), standby, stops)
    code = daemon.run()
    if daemon.failure:
        raise daemon.failure
    return code


def _running(engine: Engine) -> Instance | None:
    from runtime.bridge.instance_lock import DAEMON_LOCK, lock_path

    if not os.path.exists(engine.settings.database):
        return None
    with closing(engine.database):
        return live_run(engine, lock_path(DAEMON_LOCK))


def _stop(call: Call, settings: Settings) -> int:
    engine = Engine(settings)
    if (running := _running(engine)) is None:
        return call.report({"stopped": False}, ["No daemon is running on this PC."])
    stop_run(engine, running)
    pid = pid_of(running.context["process"])
    return call.report({"stopped": True, "pid": pid}, [f"Stopped the daemon (PID {pid})."])


def _status(call: Call, settings: Settings, store_flag: str | None) -> int:
    running = _running(Engine(settings))
    data: dict[str, Any] = {"running": False, "state": None, "pid": None, "run": None}
    line = "No daemon is running on this PC."
    if running:
        data = {"running": True, "state": running.state, "pid": pid_of(running.context["process"]), "run": running.name}
        line = "The daemon is running: {state} (PID {pid}, run {run}).".format(**data)
    try:
        torch, torch_line = _torch(store_flag, running)
    except StoreUnreachable as error:
        torch, torch_line = None, error.cause
    return call.report({**data, "torch": torch}, [line, torch_line])


def torch_status(call: Call) -> int:
    _add_store(call)
    flag = call.parse().torch
    data, line = _torch(flag, None if flag else _running(Engine(load_settings())))
    return call.report(data, [line])


def _torch(flag: str | None, running: Instance | None) -> tuple[dict[str, Any] | None, str]:
    """Without a flag, the store that matters is the one that the running daemon was started with."""
    settings = load_settings(torch=flag or (running.context["store"] if running else None))
    store = choose_store(settings, Clock())
    record = store.read() if store.name != "sqlite" or os.path.exists(settings.database) else None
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
