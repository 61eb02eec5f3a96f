"""`bach connector list`, `test`, `retry` and `drop`."""

import os
from typing import Any

from runtime.bridge.send_outcomes import SendOutcomes
from runtime.bridge.status import IDLE, responder_trouble, statuses
from runtime.bridge.text_parts import preview
from runtime.cli.call import Call, number, warn
from runtime.cli.lines import section
from runtime.config.chat_services import CHAT_SERVICES
from runtime.config.connectors import connector_sections, read_options
from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries, Delivery
from runtime.partners.mail import Mail
from runtime.partners.roster import Roster
from runtime.system.errors import BachError
from runtime.workspace.remote_delays import holder_in_reach
from statemachines.delivery import DELIVERY, State, Trigger

_NONE = "No connector is set up. Add one: bach connector add telegram"
_STUCK = (State.WAITING, State.DEAD)


def show(call: Call) -> int:
    call.parse()
    engine = Engine(load_settings())
    found, lines = statuses(engine)
    if found and all(status.state == IDLE for status in found):
        if os.path.exists(engine.settings.database) and (holder := holder_in_reach(engine)):
            lines.append(f"{holder.pc} holds the torch, and sends for this PC.")
        else:
            lines.append("No daemon on this PC holds the torch. Start one: python -m runtime.daemon")
    lines = lines or [_NONE]
    if trouble := responder_trouble(engine):
        lines.append(trouble)
    stuck = Deliveries(engine).in_state(*_STUCK) if os.path.exists(engine.settings.database) else []
    entries = [
        f"{each.id} to {each.address} [{each.state}] {preview(each.text)}: {each.facts['cause']}" for each in stuck
    ]
    data = {"connectors": found, "responder_trouble": trouble, "undelivered": [_as_json(each) for each in stuck]}
    if stuck:
        lines += section("Undelivered", entries)
    return call.report(data, lines)


def test(call: Call) -> int:
    from runtime.bridge.config import read_responder
    from runtime.bridge.connectors.catalog import open_connector
    from runtime.bridge.responder.launch import find_launch

    call.add_argument(
        "name", nargs="?", type=str.lower, choices=CHAT_SERVICES, help="default: all, and the responder's settings"
    )
    asked, settings = call.parse().name, load_settings()
    sections = {name: each for name, each in connector_sections(settings).items() if asked in (None, name)}
    if not sections:
        cause = f"{asked} is not set up." if asked else "No connector is set up."
        raise BachError(cause, "Run: bach connector add NAME")
    names = list(sections)
    if "responder" in settings.sections and not asked:
        names.append("responder")
    results, lines = [], []
    for name in names:
        try:
            if name == "responder":
                detail = f"runs {find_launch(settings, read_responder(settings)).program}"
            else:
                options = read_options(name, sections[name])
                detail = f"reached as {open_connector(options).check()}"
                if options.advice:
                    warn(options.advice)
            results.append({"name": name, "ok": True, "detail": detail})
            lines.append(f"{name}: {detail}")
        except BachError as error:
            results.append({"name": name, "ok": False, "detail": error.cause})
            lines.append(f"{name}: FAILED. {error.cause} {error.remedy}")
    call.report({"results": results}, lines)
    return 0 if all(result["ok"] for result in results) else 1


def retry(call: Call) -> int:
    call.add_argument("ids", nargs="*", type=number, metavar="ID", help="from bach connector list (default: all)")
    return _move(call, Trigger.RETRY_ASKED, "retried", "in the outbox again")


def drop(call: Call) -> int:
    call.add_argument("ids", nargs="+", type=number, metavar="ID", help="from bach connector list")
    return _move(call, Trigger.DROP_ASKED, "dropped", "dropped")


def _move(call: Call, trigger: Trigger, key: str, outcome: str) -> int:
    """Fires the trigger for all of the named deliveries, or for none. `key` and `outcome` word the report."""
    call.add_dry_run()
    arguments = call.parse()
    engine = Engine(load_settings(), actor=call.partner or "user")
    deliveries = Deliveries(engine)
    handlers = SendOutcomes(engine, Mail(engine, Roster(engine))).handlers
    with engine.database:
        ids = list(dict.fromkeys(arguments.ids)) or [each.id for each in deliveries.in_state(*_STUCK)]
        for each in ids:
            delivery = deliveries.get(each)
            if not (delivery and DELIVERY.accepts(delivery.state, trigger)):
                why = f"is {delivery.state}" if delivery else "does not exist"
                raise BachError(
                    f"Delivery {each} {why}. Nothing was changed.",
                    "See the undelivered ones with: bach connector list",
                )
            if not arguments.dry_run:
                deliveries.fire(delivery, trigger, {"failures": 0, "due": 0}, handlers)
    lines = [f"Delivery {each} {'would be' if arguments.dry_run else 'is'} {outcome}." for each in ids]
    return call.report({key: ids, "dry_run": arguments.dry_run}, lines or ["Nothing is undelivered."])


def _as_json(delivery: Delivery) -> dict[str, Any]:
    return {
        "id": delivery.id,
        "connector": delivery.connector,
        "chat": delivery.chat,
        "state": delivery.state,
        "text": delivery.text,
        "cause": delivery.facts["cause"],
    }
