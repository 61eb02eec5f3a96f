"""The log as JSON lines, written and read back.

A line is one event, keyed as the columns. Extra keys let a file be replayed on its own. The first line has
`export`, which says what kind of export it is and which last id it should reach. The first event that a table
version decided has that table's `declaration`. Where pruned events have left an instance, `standings` says.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from runtime.eventlog.event import Event, InstanceState
from runtime.eventlog.reader import Reader
from runtime.eventlog.redaction import Redactor
from runtime.system.errors import BachError, explaining
from statemachines.catalog import MACHINES
from statemachines.core import canonical

LINE_LIMIT = 16 * 2**20
FORMAT = 1
_OPTIONAL_TEXTS = {str, type(None)}


def _is_at_rest(machine: str, state: str) -> bool:
    table = MACHINES.get(machine)
    return table is not None and state in table.states and (state == table.initial or table.states[state].final)


class Exporter:
    def __init__(self, filtered: bool, redacted: bool, last: int | None, pruned: int) -> None:
        self._is_whole = not (filtered or redacted)
        self._pruned = pruned
        self._redactor = Redactor() if redacted else None
        kind = {"format": FORMAT, "filtered": filtered, "redacted": redacted, "last": last, "pruned": pruned}
        self._header: dict[str, Any] = {"export": kind}
        self._declared: set[str] = set()
        self._resumed: set[tuple[str, str]] = set()

    def lines(self, reader: Reader, events: Iterable[Event]) -> Iterator[str]:
        for event in events:
            line = {**(self._redactor.event(event) if self._redactor else event).as_json(), **self._header}
            if self._pruned and self._is_whole and (standings := self._standings(reader, event)):
                line["standings"] = standings
            self._header = {}
            if event.table_version not in self._declared:
                self._declared.add(event.table_version)
                line["declaration"] = reader.declarations().get(event.table_version)
            yield json.dumps(line, default=repr)

    def _standings(self, reader: Reader, event: Event) -> list[list[Any]]:
        """The first line has those that were under way. One that was at rest comes with its next event."""
        rows = [row for row in reader.checkpoint() if not _is_at_rest(row[0], row[2])] if self._header else []
        self._resumed |= {row[:2] for row in rows}
        key = (event.machine, event.instance)
        if isinstance(event.previous, int) and event.previous <= self._pruned and key not in self._resumed:
            rows += reader.checkpoint(key)
        return [[*row[:-1], json.loads(row[-1])] for row in rows]


class ExportFile:
    """Yields the events of a file, and learns its header and declarations on the way."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.is_partial = False
        self.last = self.pruned = self.line = self.read = self.size = 0
        self.declarations: dict[str, str] = {}
        self.on_header: Callable[[], None] = lambda: None
        self.on_standing: Callable[[str, str, InstanceState], None] = lambda *_: None
        self._has_header = False

    def __iter__(self) -> Iterator[Event]:
        with explaining(f"read {self.path}"), open(self.path, encoding="utf-8-sig", errors="replace") as file:
            self.size = os.fstat(file.fileno()).st_size
            while text := file.readline(LINE_LIMIT):
                self.line += 1
                self.read += len(text)
                if text.isspace():
                    continue
                try:
                    yield self._event(json.loads(text))
                except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
                    how = (
                        "it is UTF-16, as Windows PowerShell writes with >" if "\0" in text[:4] else "not a whole event"
                    )
                    raise BachError(
                        f"{self.path}, line {self.line}: {how}.",
                        "It must be the output of bach log --json, in UTF-8. Export the log again.",
                    ) from None

    def _event(self, line: dict[str, Any]) -> Event:
        if not (type(line["facts"]) is type(line["guards"]) is dict):
            raise TypeError
        line["facts"], line["guards"] = canonical(line["facts"]), canonical(line["guards"])
        event = Event._make(map(line.__getitem__, Event._fields))
        "".join((*event[1:9], event.pc, event.run, event.table_version, event.hash))  # fails unless all are text
        if type(event.id) is not int or not _OPTIONAL_TEXTS.issuperset(map(type, (event.actor, *event[12:14]))):
            raise TypeError
        if len(line) > len(event):
            self._learn(line)
        return event

    def _learn(self, line: dict[str, Any]) -> None:
        if header := line.get("export"):
            if self._has_header or header["format"] > FORMAT:
                what = "a second export begins here" if self._has_header else "written by a newer bach"
                remedy = "Keep each export in a file of its own." if self._has_header else "Upgrade bach."
                raise BachError(f"{self.path}, line {self.line}: {what}.", remedy)
            self.is_partial, self._has_header = bool(header["filtered"] or header["redacted"]), True
            self.last, self.pruned = int(header["last"] or 0), int(header["pruned"])
            self.on_header()
        for machine, instance, state, number, sealed, context in line.get("standings", ()):
            self.on_standing(
                str(machine), str(instance), InstanceState(str(state), int(number), str(sealed), dict(context))
            )
        if declaration := line.get("declaration"):
            self.declarations[line["table_version"]] = str(declaration)
