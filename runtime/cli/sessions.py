"""`--startup`, `--shutdown`, `session next` and `partner list`."""

from typing import Any

from runtime.cli.attending import attending, open_workspace
from runtime.cli.call import Call, warn
from runtime.cli.lines import colleague_line, lock_line, message_line, section
from runtime.cli.messages import follow_mail
from runtime.locks.survey import locks_of
from runtime.system.paths import shown
from runtime.torch.choice import sync_warning
from runtime.workspace.workspace import Workspace, checked_task
from statemachines.partner import Opener

UNREAD_SHOWN = 10


def startup(call: Call) -> int:
    call.add_argument("kind", nargs="?", choices=("run", "quick"), help="accepted for BACH; no effect")
    call.add_argument("--mode", type=str.lower, choices=("silent", "text", "gui", "dual"), help="all do the same")
    call.add_argument("--task", help="what you are going to work on")
    call.add_argument("--watch", action="store_true", help="then show messages as they arrive")
    arguments = call.parse()
    task = checked_task(arguments.task)
    with open_workspace() as workspace:
        name, asked = workspace.clock_in(call.partner, Opener.STARTUP)
        for earlier in workspace.roster.lookup.unnamed(workspace.caller):
            if workspace.locks.leases(earlier, "locked"):
                warn(f"You still hold locks as {earlier}. Free them with: bach llm unlock --partner={earlier}")
        if warning := sync_warning(workspace.engine.settings, "sqlite"):
            warn(warning)
        if task:
            workspace.roster.set_task(name, task)
        data, lines = _briefing(workspace, name)
        call.report({**data, "asked": asked}, [f"Clocked in as {name}.", *lines])
        if arguments.watch:
            workspace.keep_beating(name)
            follow_mail(call, workspace, name)
    return 0


def shutdown(call: Call) -> int:
    call.add_argument("words", nargs="*", metavar="WORD", help="BACH's kind and summary; accepted, not kept")
    call.parse()
    with open_workspace() as workspace:
        name = workspace.roster.lookup.name_of(workspace.caller, call.partner)
        freed = workspace.clock_out(name) if name else None
        if freed is not None and not call.partner:
            freed += [
                path
                for earlier in workspace.roster.lookup.unnamed(workspace.caller)
                for path in workspace.clock_out(earlier) or ()
            ]
        bound = locks_of(workspace.claim_store, name) if name else []
    lines = [f"Clocked out {name}." if freed is not None else f"{name or 'This session'} was not clocked in."]
    lines += [f"Unlocked {shown(path)}" for path in freed or ()]
    lines += [f"{shown(lock.path)} stays locked until its process ends." for lock in bound if lock.state == "locked"]
    return call.report({"partner": name, "clocked_out": freed is not None, "unlocked": freed or []}, lines)


def between_tasks(call: Call) -> int:
    call.parse()
    with attending(call) as (workspace, name):
        data, lines = _briefing(workspace, name)
    return call.report(data, [f"You are {name}.", *lines])


def partners(call: Call) -> int:
    call.parse()
    with open_workspace() as workspace:
        name = workspace.roster.lookup.name_of(workspace.caller, call.partner)
        if name:  # a heartbeat, but looking at the list clocks nobody in
            workspace.beat(name)
        workspace.sweep()
        everyone = workspace.roster.everyone()
    lines = [colleague_line(other) + " (you)" * (other.name == name) for other in everyone]
    return call.report({"partner": name, "partners": everyone}, lines or ["Nobody has clocked in yet."])


def _briefing(workspace: Workspace, name: str) -> tuple[dict[str, Any], list[str]]:
    workspace.sweep()
    others = [other for other in workspace.roster.online() if other.name != name]
    locks = locks_of(workspace.claim_store, name)
    unread = workspace.mail.unread(name)
    lines = section("Also online", [colleague_line(other) for other in others])
    if others:
        lines.append("You are not alone. Follow protocol V3: lock before you edit (bach --help multi_llm).")
    lines += section("Your locks", [lock_line(lock) for lock in locks])
    lines += section("Unread messages", [message_line(message) for message in unread[:UNREAD_SHOWN]])
    if unread:
        lines.append(f"{len(unread)} unread. Read one with: bach msg read {unread[0].id}")
    return {"partner": name, "others": others, "locks": locks, "unread": unread}, lines
