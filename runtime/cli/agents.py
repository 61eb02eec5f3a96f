"""`bach agents`, `bach mcp`, and the help of `bach hook`."""

import argparse
import os
import sys
from collections.abc import Callable

from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.clients.client import AgentClient
from runtime.agents.install.installer import Installer
from runtime.agents.install.protocol_note import NOTE_FILE, add_note, remove_note
from runtime.agents.install.settings_file import SettingsFile
from runtime.agents.install.status import InstallStatus, install_status
from runtime.cli.call import Call, complain, warn
from runtime.config.settings import Settings, load_settings
from runtime.system.errors import BachError
from runtime.system.paths import current_folder, resolve_folder

SHELL_CAVEATS = {
    "deny": "A shell command that visibly takes another's work is refused. That prevents accidents, and is no sandbox.",
    "warn": 'A shell command is not refused, since guard = "warn". What it changes can be undone.',
    "off": 'A shell command is not checked, since guard = "off". What it changes can be undone.',
}


def install(call: Call) -> int:
    call.add_argument("--note", action="store_true", help=f"also add the protocol to {NOTE_FILE}, for other agents")
    arguments, clients = _parse_clients(call)
    settings, project = load_settings(), resolve_folder(arguments.project, current_folder())
    changed, errors = _for_each(clients, Installer(settings, project).install)
    for file in changed:
        if file.is_shared:
            warn(f"git tracks {file.name}. It names bach's path on this PC, and does nothing where there is no bach.")
    names = [file.name for file in changed]
    if arguments.note and add_note(settings, project):
        names.append(NOTE_FILE)
    statuses = [install_status(settings, project, client) for client in clients]
    lines = [f"Wrote {name}" for name in names] + _status_lines(statuses, settings)
    return _finish(call, {"changed": names, "clients": statuses}, lines, errors)


def uninstall(call: Call) -> int:
    arguments, clients = _parse_clients(call)
    settings, project = load_settings(), resolve_folder(arguments.project, current_folder())
    changed, errors = _for_each(clients, Installer(settings, project).uninstall)
    names = [file.name for file in changed]
    if not arguments.clients and remove_note(settings, project):
        names.append(NOTE_FILE)
    lines = [f"Took bach out of {name}" for name in names]
    if not names and not errors:
        lines.append("Nothing of bach was there.")
    return _finish(call, {"changed": names}, lines, errors)


def status(call: Call) -> int:
    arguments, clients = _parse_clients(call)
    settings, project = load_settings(), resolve_folder(arguments.project, current_folder())
    statuses = [install_status(settings, project, client) for client in clients]
    shell_guarded = settings.guard == "deny" and any(each.shell for each in statuses)
    return call.report({"clients": statuses, "shell_guarded": shell_guarded}, _status_lines(statuses, settings))


def mcp(call: Call) -> int:
    call.add_argument("--project", metavar="DIR", help="default: the checkout that the caller works in")
    given = call.parse().project
    folder = resolve_folder(os.curdir if given is None else given, current_folder())
    if sys.stdin is None:
        raise BachError("There is no standard input.", "Let an MCP client start this: bach agents install")
    from runtime.agents.mcp.server import serve

    serve(folder, given is not None, call.partner)
    return 0


def hook(call: Call) -> int:
    """A well-formed call never comes here: `main` answers it before argparse is loaded."""
    call.add_argument("client", choices=CLIENTS)
    call.add_argument("--wake", action="store_true", help="wait in the background, and wake the agent for mail")
    call.parse()
    call.error("the client must follow hook directly")


def _parse_clients(call: Call) -> tuple[argparse.Namespace, list[AgentClient]]:
    """The arguments, and the clients that they name. To name none is to name all."""
    known = ", ".join(CLIENTS)
    call.add_argument("clients", nargs="*", type=str.lower, metavar="CLIENT", help=f"{known} (default: all)")
    call.add_argument("--project", default=".", metavar="DIR", help="default: the current folder")
    arguments = call.parse()
    for name in arguments.clients:
        if name not in CLIENTS:
            call.error(f"{name} is none of {known}")
    wanted = arguments.clients or CLIENTS
    return arguments, [client for name, client in CLIENTS.items() if name in wanted]


def _status_lines(statuses: list[InstallStatus], settings: Settings) -> list[str]:
    return [*(f"{each.client}: {each.state}: {each.detail}." for each in statuses), SHELL_CAVEATS[settings.guard]]


def _for_each(
    clients: list[AgentClient], change: Callable[[AgentClient], list[SettingsFile]]
) -> tuple[list[SettingsFile], list[BachError]]:
    """One client's broken file does not hold up the others."""
    changed, errors = [], []
    for client in clients:
        try:
            changed += change(client)
        except BachError as error:
            errors.append(error)
    return changed, errors


def _finish(call: Call, data: object, lines: list[str], errors: list[BachError]) -> int:
    call.report(data, lines)
    for error in errors:
        complain(error)
    return 1 if errors else 0
