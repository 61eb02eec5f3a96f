"""Which partner has worked in which project, by which the page sorts partners and files into projects."""

from collections.abc import Iterator
from typing import NamedTuple

from runtime.eventlog.database import Database
from runtime.views.timeline.window import Window, seconds_of
from runtime.views.words import parts_of
from statemachines.conversation import CONVERSATION
from statemachines.partner import PARTNER

_MACHINES = (PARTNER.name, CONVERSATION.name)
_REMEMBERED = """SELECT DISTINCT iif(machine = ?1, instance, json_extract(context, '$.partner')),
    json_extract(context, '$.root'), json_extract(context, '$.checkout') FROM machine_states
    WHERE machine IN (?1, ?2) AND iif(json_valid(context), json_extract(context, '$.root'), NULL) IS NOT NULL"""


class Workplace(NamedTuple):
    """Where a partner has worked from some time on."""

    partner: str
    since: float | None
    """None if it came there before the window."""
    project: str
    checkout: str


def workplaces_in(window: Window) -> Iterator[Workplace]:
    for event in (*window.earlier, *window.events):
        if event.machine in _MACHINES and event.partner:
            facts, _ = parts_of(event)
            if root := facts.get("root"):
                yield Workplace(event.partner, seconds_of(event.at), root, facts.get("checkout") or root)


def remembered_workplaces(database: Database, partners: set[str | None]) -> list[Workplace]:
    """For a window that may have begun after these partners clocked in."""
    rows = database.rows(_REMEMBERED, _MACHINES)
    return [Workplace(partner, None, root, checkout or root) for partner, root, checkout in rows if partner in partners]
