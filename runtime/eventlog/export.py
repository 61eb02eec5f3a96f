"""Exports: the log as JSON lines, written and read back.

A line is one event, keyed as the columns. Extra keys let a file be replayed on its own. The first line has
`export`, which says what kind of export it is and which last id it should reach. The first event that a table
version decided has that table's `declaration`. Where pruned events have left an instance, `standings` says.
"""

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from runtime.eventlog.event import Event
from runtime.eventlog.reader import Reader
from runtime.eventlog.states import InstanceKey, InstanceState, StateRow
from runtime.system.errors import BachError, explaining
from statemachines.catalog import MACHINES
from statemachines.core import canonical

LINE_LIMIT = 16 * 2**20
FORMAT = 1
_TEXTS = ("at", "machine", "instance", "trigger", "source", "dest", "pc", "run", "table_version", "hash")
_TEXTS_OR_NULL = ("actor", "partner", "path")
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


class Header(NamedTuple):
    """What an export's first line says of it."""

    filtered: bool
    redacted: bool
    last: int | None
    """The id that it should reach. None if it was following the log."""
    pruned: int
    """The id of the last pruned event, or 0."""

    @property
    def is_partial(self) -> bool:
        return self.filtered or self.redacted


class Exporter:
    """Writes the lines of one export, in one call of `lines` or in several."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._is_first_line = True
        self._declared: set[str] = set()
        self._on_first_line: set[InstanceKey] = set()

    def lines(self, reader: Reader, events: Iterable[Event]) -> Iterator[str]:
        needs_checkpoint = self._header.pruned and not self._header.is_partial
        for event in events:
            line = event.as_json()
            if self._is_first_line:
                line["export"] = {"format": FORMAT, **self._header._asdict()}
            if needs_checkpoint and (rows := self._checkpoint_rows(reader, event)):
                line["standings"] = [row._replace(context=json.loads(row.context)) for row in rows]
            if event.table_version not in self._declared:
                self._declared.add(event.table_version)
                line["declaration"] = reader.declarations().get(event.table_version)
            self._is_first_line = False
            yield json.dumps(line, default=repr)

    def _checkpoint_rows(self, reader: Reader, event: Event) -> list[StateRow]:
        """The first line has the instances that were under way. One that was at rest comes with its next event."""
        rows = []
        if self._is_first_line:
            rows = [row for row in reader.checkpoint() if not _is_at_rest(row)]
            self._on_first_line = {row.key for row in rows}
        key = (event.machine, event.instance)
        follows_a_pruned_event = isinstance(event.previous, int) and event.previous <= self._header.pruned
        if follows_a_pruned_event and key not in self._on_first_line:
            rows += reader.checkpoint(key)
        return rows


def _is_at_rest(row: StateRow) -> bool:
    machine = MACHINES.get(row.machine)
    if machine is None or row.state not in machine.states:
        return False
    return row.state == machine.initial or machine.states[row.state].final


class ExportListener(Protocol):
    """Is told what a line's extra keys say, before that line's event is yielded."""

    def begin(self, pruned: int, is_partial: bool) -> None: ...

    def resume(self, key: InstanceKey, state: InstanceState) -> None: ...

    def declare(self, version: str, declaration: str) -> None: ...


class ExportFile:
    """Reads an export. Iterating yields its events, and fills in the attributes on the way."""

    def __init__(self, path: str, listener: ExportListener | None = None) -> None:
        self.path = path
        self.header: Header | None = None
        self.line = 0
        """The number of the line that was read last."""
        self.read = 0
        """About how many bytes of `size` have been read."""
        self.size = 0
        self._listener = listener

    @property
    def pruned(self) -> int:
        return self.header.pruned if self.header else 0

    def __iter__(self) -> Iterator[Event]:
        with explaining(f"read {self.path}"), open(self.path, encoding="utf-8-sig", errors="replace") as file:
            self.size = os.fstat(file.fileno()).st_size
            while text := file.readline(LINE_LIMIT):
                self.line += 1
                self.read += len(text)
                if not text.isspace():
                    yield self._parse(text)

    def _parse(self, text: str) -> Event:
        try:
            line = json.loads(text)
            event = _event_of(line)
            if len(line) > len(event):
                self._read_extra_keys(line)
        except _MALFORMED:
            fault = "it is UTF-16, as Windows PowerShell writes with >" if "\0" in text[:4] else "not a whole event"
            remedy = "It must be the output of bach log --json, in UTF-8. Export the log again."
            raise self._error(fault, remedy) from None
        return event

    def _read_extra_keys(self, line: dict[str, Any]) -> None:
        if header := line.get("export"):
            self._read_header(header)
        for machine, instance, state, event, digest, context in line.get("standings", ()):
            resumed = InstanceState(str(state), int(event), str(digest), dict(context))
            if self._listener:
                self._listener.resume((str(machine), str(instance)), resumed)
        if self._listener and (declaration := line.get("declaration")):
            self._listener.declare(line["table_version"], str(declaration))

    def _read_header(self, header: dict[str, Any]) -> None:
        if self.header:
            raise self._error("a second export begins here", "Keep each export in a file of its own.")
        if header["format"] > FORMAT:
            raise self._error("written by a newer bach", "Upgrade bach.")
        self.header = Header(
            filtered=bool(header["filtered"]),
            redacted=bool(header["redacted"]),
            last=int(header["last"]) if header["last"] else None,
            pruned=int(header["pruned"]),
        )
        if self._listener:
            self._listener.begin(self.header.pruned, self.header.is_partial)

    def _error(self, fault: str, remedy: str) -> BachError:
        return BachError(f"{self.path}, line {self.line}: {fault}.", remedy)


def _event_of(line: dict[str, Any]) -> Event:
    """Raises one of `_MALFORMED` unless the line has every column, each of the right type."""
    for name in _TEXTS:
        if not isinstance(line[name], str):
            raise TypeError(name)
    for name in _TEXTS_OR_NULL:
        if line[name] is not None and not isinstance(line[name], str):
            raise TypeError(name)
    if type(line["id"]) is not int:  # `isinstance` would let true pass
        raise TypeError("id")
    for name in ("facts", "guards"):
        if not isinstance(line[name], dict):
            raise TypeError(name)
        line[name] = canonical(line[name])
    return Event._make([line[name] for name in Event._fields])
