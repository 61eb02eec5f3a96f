"""The commands that run, show and stop the tray (`bach tray`), and `bach tray autostart`."""

import os
import sys
from dataclasses import asdict

from runtime.bridge.responder.search_path import save_path
from runtime.cli.bridge import add_service_arguments, stop
from runtime.cli.call import Call, warn
from runtime.cli.service_lines import run_line
from runtime.config.settings import KEYS, load_settings
from runtime.eventlog.engine import Engine
from runtime.service.trigger_queue import queue_for_signals
from runtime.views.services import tray_status
from statemachines.tray import TRAY, Trigger
from tray.autostart import UNIT, carried_variables, switch_service, switch_tray


def run(call: Call) -> int:
    call.add_argument("--headless", action="store_true", help="supervise without an icon")
    add_service_arguments(call, TRAY)
    arguments = call.parse()
    engine = Engine(load_settings(torch=arguments.torch))
    if arguments.stop:
        return stop(call, engine, TRAY)
    if arguments.status:
        status = tray_status(engine)
        lines = [run_line("tray", status.run)]
        if status.cause:
            lines.append(f"The daemon failed: {status.cause}")
        return call.report({**asdict(status.run), "cause": status.cause}, lines)
    triggers = queue_for_signals(Trigger.STOP_ASKED)  # before the slow imports, for an early Ctrl-C
    from tray.supervisor import Supervisor

    return Supervisor(engine, triggers, arguments.standby, arguments.headless).serve()


def autostart(call: Call) -> int:
    call.add_argument("switch", choices=("on", "off"))
    call.add_argument("--systemd", action="store_true", help="for a server: a user unit that runs the daemon alone")
    arguments = call.parse()
    on = arguments.switch == "on"
    settings = load_settings() if on else None
    variables = carried_variables(settings) if settings else {}
    if arguments.systemd:
        place = switch_service(on, variables, stands_by=settings is not None and settings.tray_stands_by)
    else:
        place = switch_tray(on, variables)
    if settings:
        save_path(settings)
    lines = [f"Autostart is {arguments.switch}: {place}"]
    if arguments.systemd and on:
        lines.append(f"To start it now: systemctl --user daemon-reload && systemctl --user start {UNIT}")
        lines.append("To keep it running while you are logged out: loginctl enable-linger")
    elif arguments.systemd:
        lines.append(f"To stop it now: systemctl --user stop {UNIT}")
    if on and (left := [f"BACH_{key.upper()}" for key in KEYS if os.environ.get(f"BACH_{key.upper()}")]):
        warn(f"Autostart does not carry {', '.join(left)}. Put the settings in config.toml.")
    if sys.platform == "win32" and (places := [name for name in variables if name != "PATH"]):
        warn(f"Autostart sees {', '.join(places)} only if it is set for your account, as setx does.")
    return call.report({"autostart": on, "place": place}, lines)
