"""`--startup`, `--shutdown`, `session next` and `partner list`."""

from contextlib import closing
from typing import Any

from runtime.cli.call import Call, warn
from runtime.cli.lines import lock_line, message_line, section, shown_here
from runtime.cli.messages import follow_mail
from runtime.cli.opening import opened, opened_as_partner
from runtime.partners.descriptions import full_line
from runtime.partners.request import Request
from runtime.partners.roster import Colleague
from runtime.system.paths import current_folder
from runtime.system.place import place_of
from runtime.torch.choice import sync_warning
from runtime.workspace import locking, messages, sessions
from runtime.workspace.heartbeat import Heartbeat
from runtime.workspace.workspace import Workspace
from statemachines.lock import State
from statemachines.partner import Opener

UNREAD_SHOWN = 10


def startup(call: Call) -> int:
    call.add_argument("kind", nargs="?", choices=("run", "quick"), help="accepted for BACH; no effect")
    call.add_argument("--mode", type=str.lower, choices=("silent", "text", "gui", "dual"), help="all do the same")
    call.add_argument("--task", help="what you are going to work on")
    call.add_argument("--watch", action="store_true", help="then show messages as they arrive")
    arguments = call.parse()
    task = sessions.checked_task(arguments.task)
    with opened(call) as (workspace, request):
        request, asked = sessions.clock_in(workspace, request, Opener.STARTUP)
        for earlier in sessions.unnamed_partners(workspace, request):
            if locking.leased_targets(workspace, request.speaking_for(earlier)):
                warn(f"You still hold locks as {earlier}. Free them with: bach llm unlock --partner={earlier}")
        if warning := sync_warning(workspace.settings, "sqlite"):
            warn(warning)
        if task:
            sessions.set_task(workspace, request, task)
        data, lines = _briefing(workspace, request)
        call.report({**data, "asked": asked}, [f"Clocked in as {request.partner}.", *lines])
        if arguments.watch:
            with closing(Heartbeat(workspace, request)):
                follow_mail(call, workspace, request)
    return 0


def shutdown(call: Call) -> int:
    call.add_argument("words", nargs="*", metavar="WORD", help="BACH's kind and summary; accepted, not kept")
    call.parse()
    with opened(call) as (workspace, request):
        name = sessions.name_of(workspace, request)
        freed = sessions.shut_down(workspace, request.speaking_for(name)) if name else None
        bound = locking.own_locks(workspace, request.speaking_for(name)) if name else []
    lines = [f"Clocked out {name}." if freed is not None else f"{name or 'This session'} was not clocked in."]
    lines += [f"Unlocked {shown_here(path)}" for path in freed or ()]
    lines += [
        f"{shown_here(lock.path)} stays locked until its process ends." for lock in bound if lock.state == State.LOCKED
    ]
    return call.report({"partner": name, "clocked_out": freed is not None, "unlocked": freed or []}, lines)


def between_tasks(call: Call) -> int:
    call.parse()
    with opened_as_partner(call) as (workspace, request):
        data, lines = _briefing(workspace, request)
    return call.report(data, [f"You are {request.partner}.", *lines])


def partners(call: Call) -> int:
    from runtime.partners.peer_descriptions import addressed_agents, peer_heading  # clocking in needs none of this
    from runtime.views.pcs import pc_status

    call.parse()
    with opened(call) as (workspace, request):
        name = sessions.name_of(workspace, request)
        if name:  # a heartbeat, but looking at the list clocks nobody in
            sessions.beat(workspace, request.speaking_for(name))
        everyone = sessions.everyone(workspace, request)
        peers = messages.other_pcs(workspace)
    lines = [_line_with_project(other) + (" (you)" if other.name == name else "") for other in everyone]
    lines = lines or [f"Nobody has clocked in{' on this PC' if peers else ''} yet."]
    for peer in peers:
        lines.append(peer_heading(peer))
        lines += [f"  {full_line(each)} [{each.project or 'no project'}]" for each in addressed_agents(peer)]
    return call.report({"partner": name, "partners": everyone, "pcs": [pc_status(peer) for peer in peers]}, lines)


def _line_with_project(colleague: Colleague) -> str:
    """The project is named if it is not the one that the command runs in."""
    folder = current_folder()
    is_elsewhere = colleague.project and folder and colleague.project != place_of(folder).project
    return f"{full_line(colleague)} [{colleague.project}]" if is_elsewhere else full_line(colleague)


def _briefing(workspace: Workspace, request: Request) -> tuple[dict[str, Any], list[str]]:
    others = sessions.others_online(workspace, request)
    locks = locking.own_locks(workspace, request)
    unread = messages.unread(workspace, request)
    lines = section("Also online", [_line_with_project(other) for other in others])
    if others:
        lines.append("You are not alone. Follow protocol V3: lock before you edit (bach --help multi_llm).")
    lines += section("Your locks", [lock_line(lock) for lock in locks])
    lines += section("Unread messages", [message_line(message) for message in unread[:UNREAD_SHOWN]])
    if unread:
        lines.append(f"{len(unread)} unread. Read one with: bach msg read {unread[0].id}")
    return {"partner": request.partner, "others": others, "locks": locks, "unread": unread}, lines
