"""`llm presence`, `check`, `handshake` and `status`: who is in a folder."""

from dataclasses import asdict

from runtime.cli.attending import attending
from runtime.cli.call import Call
from runtime.cli.lines import colleague_line, lock_line, presence_line, section
from runtime.locks.survey import locks_in
from runtime.system.errors import BachError
from runtime.system.paths import resolve_folder, shown


def _add_folder(call: Call) -> None:
    call.add_argument("folder", nargs="?", default=".", metavar="DIR", help="default: the current folder")


def _handshake_lines(states: dict[str, str]) -> list[str]:
    return [f"Handshake with {peer}: {state.upper()}" for peer, state in states.items()]


def presence(call: Call) -> int:
    _add_folder(call)
    call.add_argument("task", nargs="*", metavar="TASK", help="what you are working on")
    arguments = call.parse()
    folder = resolve_folder(arguments.folder)
    with attending(call) as (workspace, name):
        file = workspace.announce(name, folder, " ".join(arguments.task))
        states = workspace.handshakes.exchange(name, folder, "peer_seen")
        others = workspace.presences.active(folder, but=name)
    return call.report(
        {"partner": name, "file": file, "agents": others, "handshakes": states},
        [f"{name} is present: {shown(file)}", *map(presence_line, others), *_handshake_lines(states)],
    )


def check(call: Call) -> int:
    _add_folder(call)
    folder = resolve_folder(call.parse().folder)
    with attending(call) as (workspace, name):
        states = workspace.handshakes.exchange(name, folder)
        others = workspace.presences.active(folder, but=name)
    return call.report(
        {"partner": name, "agents": others, "handshakes": states},
        [*map(presence_line, others), *_handshake_lines(states)] or ["No other agent is here."],
    )


def handshake(call: Call) -> int:
    _add_folder(call)
    call.add_timeout("30")
    arguments = call.parse()
    folder = resolve_folder(arguments.folder)
    with attending(call) as (workspace, name):
        workspace.announce(name, folder, None)
        states = workspace.handshakes.shake(name, folder, arguments.timeout)
    call.report({"partner": name, "handshakes": states}, _handshake_lines(states) or ["No other agent is here."])
    if silent := [peer for peer, state in states.items() if state != "accepted"]:
        raise BachError(
            f"No answer from {', '.join(silent)} yet.",
            "The request stands, and their next presence, check or status accepts it. Lock before you edit.",
        )
    return 0


def status(call: Call) -> int:
    _add_folder(call)
    folder = resolve_folder(call.parse().folder)
    with attending(call) as (workspace, name):
        workspace.sweep()
        states = workspace.handshakes.exchange(name, folder)
        agents = list(workspace.presences.read(folder).values())
        online = workspace.roster.online()
        claims = locks_in(workspace.claim_store, folder)
        offers = [offer for offer in workspace.handshakes.offers(folder).values() if offer.sender != name]
    locks = [claim for claim in claims if claim.state != "waiting"]
    waiters = [claim for claim in claims if claim.state == "waiting"]
    between_others = [
        f"{offer.sender} with {peer}: {'ACCEPTED' if offer.accepts(peer) else 'REQUESTED'}"
        for offer in offers
        for peer in offer.to
        if peer != name
    ]
    data = {"agents": agents, "online": online, "locks": locks, "waiters": waiters, "handshakes": states}
    return call.report(
        {"partner": name, "folder": folder, **data, "handshake_files": [asdict(offer) for offer in offers]},
        [
            f"You are {name}, in {folder}",
            *section("Agents here", [presence_line(agent) for agent in agents]),
            *section("Online", [colleague_line(other) for other in online]),
            *section("Locks", [lock_line(lock) for lock in locks]),
            *section("Waiting", [lock_line(waiter) for waiter in waiters]),
            *section("Handshakes", [f"{name} with {p}: {s.upper()}" for p, s in states.items()] + between_others),
        ],
    )
