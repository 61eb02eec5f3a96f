"""`bach agents`, `bach mcp`, and the help of `bach hook`."""

import argparse
import os
import sys
from contextlib import closing, suppress

from runtime.agents import opt_out
from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.clients.client import AgentClient
from runtime.agents.install.command_lines import own_program
from runtime.agents.install.levels import Installation
from runtime.agents.install.locations import Locations
from runtime.agents.install.protocol_note import NOTE_FILE, add_note, remove_note
from runtime.agents.install.status import (
    InstallState,
    InstallStatus,
    has_hooks_in,
    install_statuses,
    outdated_in_project,
)
from runtime.cli.call import Call, complain, warn
from runtime.config.settings import Settings, load_settings
from runtime.system.errors import BachError
from runtime.system.paths import current_folder, is_inside, resolve_folder
from runtime.system.place import is_no_project, place_of

FILES_NAMED = 4
SHELL_CAVEATS = {
    "deny": "A shell command that visibly takes another's work is refused. That prevents accidents, and is no sandbox.",
    "warn": 'A shell command is not refused, since guard = "warn". What it changes can be undone.',
    "off": 'A shell command is not checked, since guard = "off". What it changes can be undone.',
}


def install(call: Call) -> int:
    call.add_argument("--note", action="store_true", help=f"also add the protocol to {NOTE_FILE}, for other agents")
    arguments, clients, locations = _parse(call, "for all your projects, in the clients' own settings")
    if arguments.user and arguments.note:
        call.error("--note changes a project, so it cannot go with --user")
    settings = load_settings()
    for_user = arguments.user or locations.is_home
    if for_user and not arguments.clients:
        sought = ", ".join(client.name for client in clients)
        clients = [client for client in clients if locations.user_has(client) and locations.of_user(client)]
        if not clients:
            raise BachError(
                f"Found no agent client: none of {sought} is on the PATH or has a settings folder.",
                "Name yours: bach agents install --user CLIENT. To see bach at work without one: bach demo",
            )
    installation = Installation(settings, locations)
    for client in clients:
        if arguments.user:
            installation.install_for_user(client)
        elif locations.is_home:
            installation.install_at_home(client)
        else:
            installation.install_in_project(client)
    for file in installation.changed:
        if file.is_shared:
            warn(f"git tracks {file.name}, so a stash or a checkout can take bach out of it. --user is safe from that.")
    place = place_of(locations.project)
    if for_user and place.is_repository and is_inside(own_program().python, place.checkout):
        warn("This bach is installed inside the project, and the hooks of all projects now depend on it.")
    names = list(dict.fromkeys(file.name for file in installation.changed))
    if arguments.note and add_note(settings, locations.project):
        names.append(NOTE_FILE)

    statuses = install_statuses(settings, locations, clients, user_only=for_user)
    shown = clients if arguments.clients else _of_interest(locations, statuses)
    lines = [_summary(names, "all your projects" if for_user else "this project")]
    lines += _status_lines(statuses, shown, settings)
    if for_user:
        lines += _other_level_lines(settings, locations, clients)
    else:
        lines += _worktree_lines(settings, locations, shown)
    return _finish(call, {"changed": names, "clients": statuses}, lines, installation.errors)


def uninstall(call: Call) -> int:
    arguments, clients, locations = _parse(call, "from the clients' own settings, and not from a project")
    settings = load_settings()
    installation = Installation(settings, locations)
    for client in clients:
        if arguments.user or locations.is_home:
            installation.uninstall_for_user(client)
        if not arguments.user:
            installation.uninstall_in_project(client)
    names = [file.name for file in installation.changed]
    if not arguments.user and not arguments.clients and remove_note(settings, locations.project):
        names.append(NOTE_FILE)
    lines = [f"Took bach out of {name}" for name in names]
    if not names and not installation.errors:
        lines.append("Nothing of bach was there.")
    if remaining := [each.name for each in clients if has_hooks_in(settings, locations, each, locations.project)]:
        lines.append(f"Other settings still give hooks to {', '.join(remaining)} here. See: bach agents status")
    leftovers = _leftovers(settings, locations.project)
    if leftovers:
        named = ", ".join(leftovers[:FILES_NAMED])
        if len(leftovers) > FILES_NAMED:
            named += f" and {len(leftovers) - FILES_NAMED} more"
        lines.append(f"bach has left files here: {named}. To remove them, run: bach doctor --fix")
    return _finish(call, {"changed": names, "leftovers": leftovers}, lines, installation.errors)


def status(call: Call) -> int:
    arguments, clients, locations = _parse(call, "only the clients' own settings, which hold for all projects")
    settings = load_settings()
    statuses = install_statuses(settings, locations, clients, user_only=arguments.user)
    is_off = opt_out.opted_out(settings, place_of(locations.project)) is not None
    shell_guarded = settings.guard == "deny" and any(each.shell for each in statuses)
    shown = clients if arguments.clients else _of_interest(locations, statuses)
    lines = _status_lines(statuses, shown, settings)
    if arguments.user:
        lines += _other_level_lines(settings, locations, clients)
    return call.report({"clients": statuses, "shell_guarded": shell_guarded, "opted_out": is_off}, lines)


def off(call: Call) -> int:
    call.add_argument("--project", default=".", metavar="DIR", help="default: the current folder")
    place = place_of(resolve_folder(call.parse().project, current_folder()))
    if is_no_project(place):
        remedy = "Run this in a project. To take bach out of all: bach agents uninstall --user"
        raise BachError(f"{place.project} is no project.", remedy)
    opt_out.opt_out(load_settings(), place)
    line = f"bach's hooks do nothing in {place.project} from now on. To guard it again, run: bach agents on"
    return call.report({"project": place.project, "opted_out": True}, [line])


def on(call: Call) -> int:
    call.add_argument("--project", default=".", metavar="DIR", help="default: the current folder")
    place = place_of(resolve_folder(call.parse().project, current_folder()))
    settings, lines = load_settings(), []
    while project := opt_out.opted_out(settings, place):  # a plain folder may be inside several
        opt_out.opt_in(settings, project)
        lines.append(f"bach's hooks work in {project} again.")
    data = {"project": place.project, "opted_out": False}
    return call.report(data, lines or [f"bach was not switched off in {place.project}."])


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
    call.add_argument("--approve", action="store_true", help="wait for a chat's answer to a permission prompt")
    call.add_argument(
        "--entry", metavar="ID", help="tells the settings files apart, if several have a hook for one event"
    )
    call.parse()
    call.error("the client must follow hook directly")


def _parse(call: Call, user_help: str) -> tuple[argparse.Namespace, list[AgentClient], Locations]:
    """The arguments, the clients that they name, and where to look. To name no client is to name all."""
    installable = {name: client for name, client in CLIENTS.items() if client.is_installable}
    known = ", ".join(installable)
    call.add_argument("clients", nargs="*", type=str.lower, metavar="CLIENT", help=f"{known} (default: all)")
    call.add_argument("--user", action="store_true", help=user_help)
    call.add_argument("--project", metavar="DIR", help="default: the current folder")
    arguments = call.parse()
    for name in arguments.clients:
        if name not in installable:
            call.error(f"{name} is none of {known}")
    if arguments.user and arguments.project is not None:
        call.error("--user is for all projects, so it cannot go with --project")
    project = resolve_folder(os.curdir if arguments.project is None else arguments.project, current_folder())
    wanted = arguments.clients or installable
    clients = [client for name, client in installable.items() if name in wanted]
    return arguments, clients, Locations(project, os.environ)


def _of_interest(locations: Locations, statuses: list[InstallStatus]) -> list[AgentClient]:
    """The clients that the user has, and any whose settings need mending. If the user seems to have none, all."""
    clients = [CLIENTS[each.client] for each in statuses]
    if not any(map(locations.user_has, clients)):
        return clients
    troubled = [each.client for each in statuses if each.state is InstallState.BROKEN or each.outdated]
    return [client for client in clients if locations.user_has(client) or client.name in troubled]


def _summary(changed: list[str], level: str) -> str:
    if not changed:
        return f"Changed no file for {level}."
    if len(changed) <= FILES_NAMED:
        return f"Installed for {level}, in {', '.join(changed)}."
    return f"Installed for {level}, in {len(changed)} files."


def _status_lines(statuses: list[InstallStatus], shown: list[AgentClient], settings: Settings) -> list[str]:
    lines = [f"{each.client}: {each.state}: {each.detail}." for each in statuses if CLIENTS[each.client] in shown]
    if any(each.shell for each in statuses):
        lines.append(SHELL_CAVEATS[settings.guard])
    return lines


def _other_level_lines(settings: Settings, locations: Locations, clients: list[AgentClient]) -> list[str]:
    """What a report on the user's own settings would otherwise hide about the current folder."""
    if project := opt_out.opted_out(settings, place_of(locations.project)):
        return [f"bach is switched off in {project}. To guard it again, run: bach agents on"]
    if outdated := outdated_in_project(settings, locations, clients):
        return [f"This project has outdated entries in {', '.join(outdated)}. Here, run: bach agents uninstall"]
    return []


def _worktree_lines(settings: Settings, locations: Locations, clients: list[AgentClient]) -> list[str]:
    """Which worktrees a project's install has reached, and what it cannot last through."""
    if not place_of(locations.project).is_repository:
        return []
    lines, covered = [], 0
    for folder in locations.in_all_worktrees():
        if folder == locations.project:
            continue
        if missing := [client.name for client in clients if not has_hooks_in(settings, locations, client, folder)]:
            lines.append(f"Not covered: {', '.join(missing)} in {folder}. Run this there too.")
        else:
            covered += 1
    if covered:
        lines.insert(0, f"Other worktrees that it covers: {covered}.")
    return [*lines, "To stay guarded in later worktrees and after git clean, run: bach agents install --user"]


def _leftovers(settings: Settings, project: str) -> list[str]:
    """Looking for them creates no database, and one that is damaged does not stop an uninstall."""
    from runtime.partners.request import request_of_this_process
    from runtime.workspace.leftovers import find_leftovers
    from runtime.workspace.workspace import Workspace

    request = request_of_this_process(warn)
    has_database = os.path.exists(settings.database)
    with (
        suppress(BachError),
        closing(Workspace.open(settings) if has_database else Workspace.blank(settings)) as workspace,
    ):
        return [request.shown(path) for path in find_leftovers(workspace, request, project)]
    return []


def _finish(call: Call, data: object, lines: list[str], errors: list[BachError]) -> int:
    call.report(data, lines)
    for error in errors:
        complain(error)
    return 1 if errors else 0
