"""`--startup`, `--shutdown`, `session next` and `partner list`."""

from typing import Any

from runtime.cli.attending import attending, open_desk
from runtime.cli.call import Call, warn
from runtime.cli.lines import colleague_line, lock_line, message_line, section
from runtime.cli.messages import follow_mail
from runtime.torch.choice import sync_warning
from runtime.workspace.desk import Desk, checked_task
from runtime.workspace.paths import shown
from runtime.workspace.survey import locks_of
from statemachines.partner import Opener

UNREAD_SHOWN = 10


def startup(call: Call) -> int:
    call.add_argument("kind", nargs="?", choices=("run", "quick"), help="accepted for BACH; no effect")
    call.add_argument("--mode", type=str.lower, choices=("silent", "text", "gui", "dual"), help="all do the same")
    call.add_argument("--task", help="what you are going to work on")
    call.add_argument("--watch", action="store_true", help="then show messages as they arrive")
    arguments = call.parse()
    task = checked_task(arguments.task)
    with open_desk() as desk:
        name, asked = desk.clock_in(call.partner, Opener.STARTUP)
        for earlier in desk.roster.seats.unnamed(desk.caller):
            if desk.locks.leases(earlier, "locked"):
                warn(f"You still hold locks as {earlier}. Free them with: bach llm unlock --partner={earlier}")
        if warning := sync_warning(desk.engine.settings, "sqlite"):
            warn(warning)
        if task:
            desk.roster.set_task(name, task)
        data, lines = _briefing(desk, name)
        call.report({**data, "asked": asked}, [f"Clocked in as {name}.", *lines])
        if arguments.watch:
            desk.keep_beating(name)
            follow_mail(call, desk, name)
    return 0


def shutdown(call: Call) -> int:
    call.add_argument("words", nargs="*", metavar="WORD", help="BACH's kind and summary; accepted, not kept")
    call.parse()
    with open_desk() as desk:
        name = desk.roster.seats.name_of(desk.caller, call.partner)
        freed = desk.clock_out(name) if name else None
        if freed is not None and not call.partner:
            freed += [
                path for earlier in desk.roster.seats.unnamed(desk.caller) for path in desk.clock_out(earlier) or ()
            ]
        bound = locks_of(desk.ledger, name) if name else []
    lines = [f"Clocked out {name}." if freed is not None else f"{name or 'This session'} was not clocked in."]
    lines += [f"Unlocked {shown(path)}" for path in freed or ()]
    lines += [f"{shown(lock.path)} stays locked until its process ends." for lock in bound if lock.state == "locked"]
    return call.report({"partner": name, "clocked_out": freed is not None, "unlocked": freed or []}, lines)


def between_tasks(call: Call) -> int:
    call.parse()
    with attending(call) as (desk, name):
        data, lines = _briefing(desk, name)
    return call.report(data, [f"You are {name}.", *lines])


def partners(call: Call) -> int:
    call.parse()
    with open_desk() as desk:
        name = desk.roster.seats.name_of(desk.caller, call.partner)
        if name:  # a heartbeat, but looking at the list clocks nobody in
            desk.beat(name)
        desk.sweep()
        everyone = desk.roster.everyone()
    lines = [colleague_line(other) + " (you)" * (other.name == name) for other in everyone]
    return call.report({"partner": name, "partners": everyone}, lines or ["Nobody has clocked in yet."])


def _briefing(desk: Desk, name: str) -> tuple[dict[str, Any], list[str]]:
    desk.sweep()
    others = [other for other in desk.roster.online() if other.name != name]
    locks = locks_of(desk.ledger, name)
    unread = desk.mail.unread(name)
    lines = section("Also online", [colleague_line(other) for other in others])
    if others:
        lines.append("You are not alone. Follow protocol V3: lock before you edit (bach --help multi_llm).")
    lines += section("Your locks", [lock_line(lock) for lock in locks])
    lines += section("Unread messages", [message_line(message) for message in unread[:UNREAD_SHOWN]])
    if unread:
        lines.append(f"{len(unread)} unread. Read one with: bach msg read {unread[0].id}")
    return {"partner": name, "others": others, "locks": locks, "unread": unread}, lines
