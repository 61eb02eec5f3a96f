"""Makes events fit for a bug report. Every text is replaced unless it is a word of bach's own.

Equal texts get equal stand-ins, and a path keeps its depth, so the story stays readable. The stand-ins are counted
and not hashed, so nothing can be guessed from them.
"""

import json
import re
from typing import Any

from runtime.agents.clients.catalog import CLIENTS
from runtime.config.chat_services import CHAT_SERVICES
from runtime.eventlog.event import Event
from statemachines import alert, parcel
from statemachines.catalog import MACHINES
from statemachines.core import canonical
from statemachines.delivery import Command
from statemachines.lock import LOCK, LockKind
from statemachines.partner import Opener

_NAMES = "|".join([*CLIENTS, "user", "agent", "responder", *CHAT_SERVICES])
_OWN = re.compile(rf"(?:{_NAMES})(?:-\d+|-sub)*|SIG[A-Z]+|--stop|menu|sqlite|start|")
_WORDS = {
    *MACHINES,
    *Opener,
    *LockKind,
    *Command,
    *alert.Kind,
    *parcel.Kind,
    *(word for machine in MACHINES.values() for word in (*machine.states, *machine.triggers)),
}
_PATH_FACTS = ("path", "file", "rival_file", "lock_file", "folder", "root", "checkout", "report_file")


class Redactor:
    """Redacts the events of one report, and remembers which stand-in each text was given."""

    def __init__(self) -> None:
        self._stand_ins: dict[str, str] = {}

    def event(self, event: Event) -> Event:
        try:
            facts = {name: self._fact(name, value) for name, value in json.loads(event.facts).items()}
        except (ValueError, TypeError, AttributeError):
            facts = {}
        instance = self._text(event.instance)
        if event.machine == LOCK.name and event.partner and event.path:
            numbered = re.match(r"[^:#]*(#\d+)", event.instance)  # claude#2:path
            number = numbered[1] if numbered else ""
            instance = f"{self._text(event.partner)}{number}:{self._path(event.path)}"
        columns = {name: self._fact(name, getattr(event, name)) for name in ("actor", "pc", "run", "partner", "path")}
        return event._replace(instance=instance, facts=canonical(facts), hash="", **columns)

    def _fact(self, name: str, value: Any) -> Any:
        if isinstance(value, str):
            return self._path(value) if name in _PATH_FACTS else self._text(value)
        if isinstance(value, list):
            return [self._fact(name, each) for each in value]
        return None if isinstance(value, dict) else value

    def _path(self, path: str) -> str:
        return "/".join(self._stand_in(part) if part else "" for part in re.split(r"[/\\]", path))

    def _text(self, text: str) -> str:
        return text if text in _WORDS or _OWN.fullmatch(text) else self._stand_in(text)

    def _stand_in(self, text: str) -> str:
        if text not in self._stand_ins:
            self._stand_ins[text] = f"x{len(self._stand_ins) + 1}"
        return self._stand_ins[text]
