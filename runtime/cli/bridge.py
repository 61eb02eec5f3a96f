"""The commands that run, show and stop the daemon (`bach bridge run`), and `bach torch status`."""

import argparse
import re
from dataclasses import asdict

from runtime.cli.call import Call, warn
from runtime.cli.service_lines import daemon_lines, torch_line
from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from runtime.service.instance_lock import InstanceLock, lock_path
from runtime.service.runs import live_run, stop_run
from runtime.service.trigger_queue import queue_for_signals
from runtime.system.processes import pid_of
from runtime.torch.choice import choose_store
from runtime.views import services
from statemachines.core import AnyMachine
from statemachines.daemon import DAEMON, Trigger


def _add_store(call: Call) -> None:
    call.add_argument(
        "--torch", metavar="STORE", help="sqlite (the default), sqlite:PATH, folder:PATH or postgresql://..."
    )


def add_service_arguments(call: Call, machine: AnyMachine) -> None:
    """The flags that the daemon and the tray share."""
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
    settings = load_settings(torch=arguments.torch)
    if arguments.status:
        return _show_daemon(call, services.daemon_status(Engine(settings), is_store_given=bool(arguments.torch)))
    if arguments.stop:
        return stop(call, Engine(settings), DAEMON)
    if arguments.run_id and not re.fullmatch("[0-9a-f]{12}", arguments.run_id):
        call.error("--run-id is for the tray")
    triggers = queue_for_signals(Trigger.STOP_ASKED)  # before the slow imports, for an early Ctrl-C
    from runtime.bridge.config import read_bridge_config
    from runtime.daemon.driver import Daemon
    from runtime.exchange.choice import check_secret
    from runtime.system.program import Program

    engine = Engine(settings, run=arguments.run_id)
    check_secret(settings)
    store = choose_store(settings, engine.clock)
    program = Program(command) if command else None
    lock = InstanceLock(lock_path(DAEMON.name))
    return Daemon(engine, store, lock, triggers, arguments.standby, program, read_bridge_config(settings)).serve()


def stop(call: Call, engine: Engine, machine: AnyMachine) -> int:
    """`--stop`, for the daemon or the tray."""
    live = live_run(engine, machine)
    if live is None:
        return call.report({"stopped": False, "pid": None}, [f"No {machine.name} is running on this PC."])
    stop_run(engine, machine, live)
    pid = pid_of(live.context["process"])
    return call.report({"stopped": True, "pid": pid}, [f"Stopped the {machine.name} (PID {pid})."])


def torch_status(call: Call) -> int:
    _add_store(call)
    store = call.parse().torch
    torch, warnings = services.torch_status(Engine(load_settings(torch=store)), is_store_given=bool(store))
    for warning in warnings:
        warn(warning)
    return call.report(torch, [torch_line(torch)])


def _show_daemon(call: Call, status: services.DaemonStatus) -> int:
    for warning in status.warnings:
        warn(warning)
    data = {
        **asdict(status.run),
        "torch": status.torch,
        "connectors": status.connectors,
        "responder_trouble": status.responder_trouble,
    }
    return call.report(data, daemon_lines(status))
