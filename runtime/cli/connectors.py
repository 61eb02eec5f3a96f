"""`bach connector list`, `test`, `retry` and `drop`."""

import os
from typing import Any

from runtime.bridge.status import responder_trouble, statuses
from runtime.bridge.wording import preview
from runtime.cli.call import Call, number, warn
from runtime.cli.lines import section
from runtime.config.connectors import KINDS, connector_sections, read_options
from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from runtime.partners.deliveries import Deliveries, Delivery
from runtime.system.errors import BachError
from statemachines.delivery import DELIVERY

_NONE = "No connector is set up. Add one: bach connector add telegram"
_STUCK = ("waiting", "dead")


def show(call: Call) -> int:
    call.parse()
    engine = Engine(load_settings())
    found, lines = statuses(engine)
    if found and all(status.state == "idle" for status in found):
        lines.append("No daemon on this PC holds the torch. Start one: python -m runtime.daemon")
    lines = lines or [_NONE]
    if trouble := responder_trouble(engine):
        lines.append(trouble)
    stuck = Deliveries(engine).in_state(*_STUCK) if os.path.exists(engine.settings.database) else []
    entries = [
        f"{each.id} to {each.address} [{each.state}] {preview(each.text)}: {each.facts['cause']}" for each in stuck
    ]
    data = {"connectors": found, "responder_trouble": trouble, "undelivered": [*map(_as_json, stuck)]}
    return call.report(data, [*lines, *(section("Undelivered", entries) if stuck else [])])


def test(call: Call) -> int:
    from runtime.bridge.config import read_responder
    from runtime.bridge.connectors.catalog import open_connector
    from runtime.bridge.responder.launch import find_launch

    call.add_argument(
        "name", nargs="?", type=str.lower, choices=KINDS, help="default: all, and the responder's settings"
    )
    asked, settings = call.parse().name, load_settings()
    sections = {name: each for name, each in connector_sections(settings).items() if asked in (None, name)}
    if not sections:
        raise BachError(f"{asked or 'No connector'} is {'not ' * bool(asked)}set up.", "Run: bach connector add NAME")
    results, lines = [], []
    for name in (*sections, *["responder"] * ("responder" in settings.sections and not asked)):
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
    return int(not all(result["ok"] for result in results))


def retry(call: Call) -> int:
    call.add_argument("ids", nargs="*", type=number, metavar="ID", help="from bach connector list (default: all)")
    return _move(call, "retry_asked", "retried", "in the outbox again")


def drop(call: Call) -> int:
    call.add_argument("ids", nargs="+", type=number, metavar="ID", help="from bach connector list")
    return _move(call, "drop_asked", "dropped", "dropped")


def _move(call: Call, trigger: str, key: str, outcome: str) -> int:
    call.add_dry_run()
    arguments, engine = call.parse(), Engine(load_settings())
    engine.actor = call.partner or "user"
    deliveries = Deliveries(engine)
    with engine.database:
        ids = [*dict.fromkeys(arguments.ids)] or [each.id for each in deliveries.in_state(*_STUCK)]
        for each in ids:
            delivery = deliveries.get(each)
            if not (delivery and DELIVERY.accepts(delivery.state, trigger)):
                raise BachError(
                    f"Delivery {each} {f'is {delivery.state}' if delivery else 'does not exist'}. Nothing was changed.",
                    "See the undelivered ones with: bach connector list",
                )
            if not arguments.dry_run:
                deliveries.fire(delivery, trigger, {"failures": 0, "due": 0})
    lines = [f"Delivery {each} {'would be' if arguments.dry_run else 'is'} {outcome}." for each in ids]
    return call.report({key: ids, "dry_run": arguments.dry_run}, lines or ["Nothing is undelivered."])


def _as_json(delivery: Delivery) -> dict[str, Any]:
    fields = {name: getattr(delivery, name) for name in ("id", "connector", "chat", "state", "text")}
    return {**fields, "cause": delivery.facts["cause"]}
