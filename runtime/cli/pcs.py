"""`bach pc list` and `bach pc forget`."""

import os

from runtime.cli.call import Call, warn
from runtime.cli.pc_lines import exchange_json, undelivered_lines
from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from runtime.partners.addresses import is_same_pc
from runtime.partners.parcels import Parcels
from runtime.partners.peer_descriptions import peer_line
from runtime.partners.peers import Peers
from runtime.system.errors import BachError
from runtime.views.services import daemon_status
from statemachines.parcel import is_a_message
from statemachines.peer import PEER


def show(call: Call) -> int:
    call.parse()
    engine = Engine(load_settings())
    daemon = daemon_status(engine)
    exchange = daemon.exchange
    for warning in daemon.warnings:
        warn(warning)
    lines = [f"This PC is {engine.settings.pc_name}."]
    if exchange.why_off:
        lines.append(" ".join(exchange.why_off))
    elif not exchange.is_running:
        lines.append("No daemon is running here, so nothing is exchanged. Start one: bach tray --standby")
    lines += [peer_line(peer) for peer in exchange.peers] or ["No other PC has been heard of."]
    lines += undelivered_lines(exchange.undelivered, len(exchange.undelivered))
    return call.report({"pc": engine.settings.pc_name, **exchange_json(exchange)}, lines)


def forget(call: Call) -> int:
    call.epilog = "Mail that waits for it is given up, and its senders are told. It is listed again if it writes again."
    call.add_argument("name", metavar="PC", help="from bach pc list")
    call.add_dry_run()
    arguments = call.parse()
    engine = Engine(load_settings(), actor=call.partner or "user")
    peers, parcels = Peers(engine), Parcels(engine)
    unknown = BachError(f'No other PC is called "{arguments.name[:100]}".', "See: bach pc list")
    if not os.path.exists(engine.settings.database):
        raise unknown
    with engine.transaction(PEER):
        if (latest := peers.called(arguments.name)) is None:
            raise unknown
        if latest.is_running:
            raise BachError(f"The daemon on {latest.pc} is running. Nothing was changed.", "Stop it first.")
        found = [each for each in peers.known() if is_same_pc(each.pc, latest.pc)]
        dropped = sum(is_a_message(parcel.kind) for each in found for parcel in parcels.undelivered(each.id))
        if not arguments.dry_run:
            for each in found:
                peers.forget(each, parcels.drop_all)
    line = f"{'Would forget' if arguments.dry_run else 'Forgot'} {latest.pc}. Undelivered messages given up: {dropped}."
    return call.report({"pc": latest.pc, "dropped": dropped, "dry_run": arguments.dry_run}, [line])
