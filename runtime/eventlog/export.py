"""The log as JSON lines, written and read back.

A line is one event, keyed as the columns. Two extra keys let a file be replayed on its own: the first
line has `export` (whether it is filtered, and the last id it should reach), and the first event that
a table version decided has that table's `declaration`.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from runtime.errors import BachError, explaining
from runtime.eventlog.event import Event
from runtime.eventlog.reader import Reader
from statemachines.core import canonical

LINE_LIMIT = 16 * 2**20


class Exporter:
    def __init__(self, filtered: bool, last: int | None) -> None:
        self._header: dict[str, Any] = {"export": {"filtered": filtered, "last": last}}
        self._declared: set[str] = set()

    def lines(self, reader: Reader, events: Iterable[Event]) -> Iterator[str]:
        for event in events:
            line = {**event.as_json(), **self._header}
            self._header = {}
            if event.table_version not in self._declared:
                self._declared.add(event.table_version)
                line["declaration"] = reader.declarations().get(event.table_version)
            yield json.dumps(line, default=repr)


class ExportFile:
    """Yields the events of a file, and learns its header and declarations on the way."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.filtered = False
        self.last = 0
        self.declarations: dict[str, str] = {}

    def __iter__(self) -> Iterator[Event]:
        with explaining(f"read {self.path}"), open(self.path, encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(iter(lambda: file.readline(LINE_LIMIT), ""), start=1):
                if not line.strip():
                    continue
                try:
                    yield self._event(json.loads(line))
                except (ValueError, KeyError, TypeError, RecursionError):
                    raise BachError(
                        f"{self.path}, line {number}: not a whole event in UTF-8 JSON.",
                        "Export the log again with: bach log --json > FILE",
                    ) from None

    def _event(self, line: dict[str, Any]) -> Event:
        columns = {**line, "facts": canonical(line["facts"]), "guards": canonical(line["guards"])}
        event = Event._make(columns[name] for name in Event._fields)
        texts = (*event[1:7], event.table_version, event.hash)
        if not isinstance(event.id, int) or not all(isinstance(text, str) for text in texts):
            raise TypeError
        if header := line.get("export"):
            self.filtered, self.last = bool(header["filtered"]), int(header["last"] or 0)
        if declaration := line.get("declaration"):
            self.declarations[event.table_version] = str(declaration)
        return event
