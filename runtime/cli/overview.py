"""`bach status` and `bach why`."""

import os
import sys
import time
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from runtime.cli.attending import open_workspace
from runtime.cli.call import Call, warn
from runtime.cli.lines import colleague_line, lock_line, section
from runtime.cli.service_lines import daemon_lines, run_line
from runtime.locks.survey import all_locks
from runtime.partners.names import CONNECTORS, fold
from runtime.system.clock import local_seconds, parse_time
from runtime.system.paths import resolve, shown
from runtime.system.text import first_of, printable
from runtime.views.services import daemon_status, tray_status
from runtime.views.why import Explanation, Why
from runtime.views.words import grounds, sentence
from runtime.workspace.workspace import Workspace
from statemachines.daemon import DAEMON
from statemachines.tray import TRAY

WATCH_SECONDS = 1.0
LINES_SHOWN = 12
_SERVICES = {"daemon": DAEMON, "bridge": DAEMON, "torch": DAEMON, "tray": TRAY}


def status(call: Call) -> int:
    call.add_argument("-w", "--watch", action="store_true", help="keep it up to date, until Ctrl-C")
    if not call.parse().watch:
        return call.report(*_status())
    with suppress(KeyboardInterrupt):
        if sys.stdout.isatty() and not call.as_json:
            _watch_on_terminal()
        while True:
            call.report(*_status())
            print(end="" if call.as_json else "\n", flush=True)
            time.sleep(WATCH_SECONDS)
    return 0


def _watch_on_terminal() -> None:
    from rich.live import Live
    from rich.text import Text

    with Live(auto_refresh=False) as screen:
        while True:
            screen.update(Text("\n".join(map(printable, _status()[1]))), refresh=True)
            time.sleep(WATCH_SECONDS)


def _status() -> tuple[dict[str, Any], list[str]]:
    """Opens everything anew, so that a watcher sees a changed setting or a replaced database."""
    with open_workspace() as workspace:
        daemon, tray = daemon_status(workspace.engine), tray_status(workspace.engine).run
        for warning in daemon.warnings:
            warn(warning)
        partners, locks = [], []
        if os.path.exists(workspace.engine.settings.database):
            workspace.sweep()
            partners, locks = workspace.roster.online(), all_locks(workspace.claim_store)
    held, waiting = ([lock for lock in locks if lock.state == state] for state in ("locked", "waiting"))
    lines = daemon_lines(daemon)
    lines.insert(1, run_line("tray", tray))
    for title, entries in (
        ("Online", map(colleague_line, partners)),
        ("Locks", map(lock_line, held)),
        ("Waiting", map(lock_line, waiting)),
    ):
        lines += section(title, first_of(list(entries), LINES_SHOWN, " (--json has all)"))
    data = {
        "torch": daemon.torch,
        "connectors": daemon.connectors,
        "responder_trouble": daemon.responder_trouble,
        "daemon": daemon.run,
        "tray": tray,
        "partners": partners,
        "locks": held,
        "waiters": waiting,
    }
    return data, lines


def why(call: Call) -> int:
    call.epilog = "A name that is both a partner's and a file's means the partner. For the file, write ./NAME."
    call.add_argument("subject", metavar="PATH|PARTNER|daemon|tray", help="or a connector's name")
    subject = call.parse().subject
    with open_workspace() as workspace:
        if not os.path.exists(workspace.engine.settings.database):
            workspace.engine.database.use_blank()
        found = _explain(workspace, subject)
    events = [{**event.as_json(), "text": sentence(event), "grounds": grounds(event)} for event in found.events]
    lines = [*found.summary, *["", "How it came to that:"] * bool(found.events)]
    for event in found.events:
        when = local_seconds(moment) if (moment := parse_time(event.at)) else event.at
        lines += [f"  {when}  {sentence(event, shown)}", f"      #{event.id} {grounds(event)}"]
    return call.report({**asdict(found), "events": events}, lines)


def _explain(workspace: Workspace, subject: str) -> Explanation:
    explainer, name = Why(workspace), fold(subject)
    if name in _SERVICES:
        return explainer.service(_SERVICES[name])
    has_file = os.path.lexists(subject)
    if name in CONNECTORS and not has_file:
        return explainer.connector(name)
    if workspace.roster.knows(name) and (not has_file or workspace.roster.session_of(name)):
        return explainer.partner(name)
    found = explainer.path(resolve(subject))
    if has_file or found.events or len(found.summary) > 2:
        return found
    return replace(found, summary=[f"No partner is called {subject}, no such file exists, and it was never locked."])
