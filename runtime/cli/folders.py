"""`llm presence`, `check`, `handshake` and `status`: who is in a folder."""

from runtime.cli.call import Call
from runtime.cli.lines import lock_line, presence_line, section, shown_here
from runtime.cli.opening import opened_as_partner
from runtime.partners.descriptions import full_line
from runtime.system.errors import BachError
from runtime.system.paths import current_folder, resolve_folder
from runtime.workspace import folders, locking, sessions
from statemachines import handshake as handshake_machine
from statemachines import lock as lock_machine

_ALONE = "No other agent is here."


def _add_folder(call: Call) -> None:
    call.add_argument("folder", nargs="?", default=".", metavar="DIR", help="default: the current folder")


def _handshake_lines(states: dict[str, str]) -> list[str]:
    return [f"Handshake with {peer}: {state.upper()}" for peer, state in states.items()]


def presence(call: Call) -> int:
    _add_folder(call)
    call.add_argument("task", nargs="*", metavar="TASK", help="what you are working on")
    arguments = call.parse()
    folder = resolve_folder(arguments.folder, current_folder())
    with opened_as_partner(call) as (workspace, request):
        file = folders.announce(workspace, request, folder, " ".join(arguments.task))
        others, states = folders.greet(workspace, request, folder)
    return call.report(
        {"partner": request.partner, "file": file, "agents": others, "handshakes": states},
        [f"{request.partner} is present: {shown_here(file)}", *map(presence_line, others), *_handshake_lines(states)],
    )


def check(call: Call) -> int:
    _add_folder(call)
    folder = resolve_folder(call.parse().folder, current_folder())
    with opened_as_partner(call) as (workspace, request):
        others, states = folders.check(workspace, request, folder)
    return call.report(
        {"partner": request.partner, "agents": others, "handshakes": states},
        [*map(presence_line, others), *_handshake_lines(states)] or [_ALONE],
    )


def handshake(call: Call) -> int:
    _add_folder(call)
    call.add_timeout("30")
    arguments = call.parse()
    folder = resolve_folder(arguments.folder, current_folder())
    with opened_as_partner(call) as (workspace, request):
        states = folders.shake_hands(workspace, request, folder, arguments.timeout)
    call.report({"partner": request.partner, "handshakes": states}, _handshake_lines(states) or [_ALONE])
    if silent := [peer for peer, state in states.items() if state != handshake_machine.State.ACCEPTED]:
        raise BachError(
            f"No answer from {', '.join(silent)} yet.",
            "The request stands, and their next presence, check or status accepts it. Lock before you edit.",
        )
    return 0


def status(call: Call) -> int:
    _add_folder(call)
    folder = resolve_folder(call.parse().folder, current_folder())
    with opened_as_partner(call) as (workspace, request):
        sessions.sweep(workspace, request)
        states = folders.check(workspace, request, folder).handshakes
        agents = folders.presences_in(workspace, request, folder)
        online = sessions.online(workspace, request)
        claims = locking.locks_in(workspace, request, folder)
        offers = folders.others_offers(workspace, request, folder)
    name = request.partner
    locks = [claim for claim in claims if claim.state != lock_machine.State.WAITING]
    waiters = [claim for claim in claims if claim.state == lock_machine.State.WAITING]
    handshakes = [f"{name} with {peer}: {state.upper()}" for peer, state in states.items()]
    handshakes += [
        f"{offer.sender} with {peer}: {'ACCEPTED' if offer.accepts(peer) else 'REQUESTED'}"
        for offer in offers
        for peer in offer.to
        if peer != name
    ]
    data = {
        "partner": name,
        "folder": folder,
        "agents": agents,
        "online": online,
        "locks": locks,
        "waiters": waiters,
        "handshakes": states,
        "handshake_files": [offer._asdict() for offer in offers],
    }
    lines = [
        f"You are {name}, in {folder}",
        *section("Agents here", [presence_line(agent) for agent in agents]),
        *section("Online", [full_line(other) for other in online]),
        *section("Locks", [lock_line(lock) for lock in locks]),
        *section("Waiting", [lock_line(waiter) for waiter in waiters]),
        *section("Handshakes", handshakes),
    ]
    return call.report(data, lines)
