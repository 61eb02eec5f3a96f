"""`bach agents`, `bach mcp`, and the help of `bach hook`."""

import argparse
import sys
from collections.abc import Callable

from runtime.agents.hooks.events import CLIENTS
from runtime.agents.install.installer import Installer
from runtime.agents.install.protocol_note import NOTE_FILE, set_note
from runtime.agents.install.settings_file import SettingsFile
from runtime.agents.install.status import InstallStatus, install_status
from runtime.cli.call import Call, complain, warn
from runtime.config.settings import Settings, load_settings
from runtime.system.errors import BachError
from runtime.system.paths import resolve_folder

SHELL_CAVEAT = "Only edit tools are guarded. A change made by a shell command is not."


def _add_project(call: Call) -> None:
    call.add_argument("--project", default=".", metavar="DIR", help="default: the current folder")


def _parse(call: Call) -> tuple[argparse.Namespace, list[str], tuple[Settings, str]]:
    call.add_argument(
        "clients", nargs="*", type=str.lower, metavar="CLIENT", help=f"{', '.join(CLIENTS)} (default: all)"
    )
    _add_project(call)
    arguments = call.parse()
    for client in set(arguments.clients) - set(CLIENTS):
        call.error(f"{client} is none of {', '.join(CLIENTS)}")
    clients = [client for client in CLIENTS if client in arguments.clients or not arguments.clients]
    return arguments, clients, (load_settings(), resolve_folder(arguments.project))


def _standing_line(standing: InstallStatus) -> str:
    caveat = " Built from its documentation, and never run." * (standing.client == "copilot" and standing.hooks)
    return f"{standing.client}: {standing.state}: {standing.detail}.{caveat}"


def install(call: Call) -> int:
    call.add_argument("--note", action="store_true", help=f"also add the protocol to {NOTE_FILE}, for other agents")
    arguments, clients, place = _parse(call)
    changed, errors = _each(clients, Installer(*place).install)
    for file in changed:
        if file.is_shared:
            warn(f"git tracks {file.name}. It names bach's path on this PC, and does nothing where there is no bach.")
    names = [file.name for file in changed] + [NOTE_FILE] * (arguments.note and set_note(*place, True))
    standings = [install_status(*place, client) for client in clients]
    lines = [*(f"Wrote {name}" for name in names), *map(_standing_line, standings), SHELL_CAVEAT]
    return _finish(call, {"changed": names, "clients": standings}, lines, errors)


def uninstall(call: Call) -> int:
    arguments, clients, place = _parse(call)
    changed, errors = _each(clients, Installer(*place).uninstall)
    names = [file.name for file in changed] + [NOTE_FILE] * (not arguments.clients and set_note(*place, False))
    lines = [f"Took bach out of {name}" for name in names] or ["Nothing of bach was there."] * (not errors)
    return _finish(call, {"changed": names}, lines, errors)


def status(call: Call) -> int:
    _, clients, place = _parse(call)
    standings = [install_status(*place, client) for client in clients]
    return call.report({"clients": standings, "shell_guarded": False}, [*map(_standing_line, standings), SHELL_CAVEAT])


def mcp(call: Call) -> int:
    _add_project(call)
    project = resolve_folder(call.parse().project)
    if sys.stdin is None:
        raise BachError("There is no standard input.", "Let an MCP client start this: bach agents install")
    from runtime.agents.mcp.server import serve

    serve(project, call.partner)
    return 0


def hook(call: Call) -> int:
    """A well-formed call never comes here: `main` answers it before argparse is loaded."""
    call.add_argument("client", choices=CLIENTS)
    call.parse()
    call.error("the client must follow hook directly")


def _each(
    clients: list[str], change: Callable[[str], list[SettingsFile]]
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
    return int(bool(errors))
