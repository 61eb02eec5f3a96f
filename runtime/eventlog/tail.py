"""Reads bach.db's log for `bach log`: all of it once, or again and again as it grows."""

from collections.abc import Iterator

from runtime.eventlog.event import Event
from runtime.eventlog.export import Exporter, Header
from runtime.eventlog.reader import Filter, Reader, reading
from runtime.eventlog.redaction import Redactor


class LogTail:
    """Each read yields the matching events that earlier reads have not, and opens the database anew.

    `is_following` says that there will be more than one read, so that an export cannot name its last id.
    """

    def __init__(self, path: str, matching: Filter, *, redact: bool, is_following: bool) -> None:
        self.unfiltered_count = 0
        """How many events the current read goes through, whether they match or not."""
        self._path = path
        self._matching = matching
        self._redactor = Redactor() if redact else None
        self._is_following = is_following
        self._exporter: Exporter | None = None
        self._pruned = 0
        self._last = 0

    def new_events(self) -> Iterator[Event]:
        with reading(self._path) as reader:
            yield from self._advance(reader)

    def new_export_lines(self) -> Iterator[str]:
        """The same as JSON. The lines of all reads together are one export."""
        with reading(self._path) as reader:
            events = self._advance(reader)
            if self._exporter is None:
                self._exporter = Exporter(self._header())
            yield from self._exporter.lines(reader, events)

    def _advance(self, reader: Reader) -> Iterator[Event]:
        self._pruned = reader.pruned_through()
        after = max(self._last, self._pruned)
        self._last = reader.last_id()
        self.unfiltered_count = self._last - after
        events = reader.events(self._matching, after, self._last)
        return map(self._redactor.event, events) if self._redactor else events

    def _header(self) -> Header:
        return Header(
            filtered=self._matching != Filter(),
            redacted=self._redactor is not None,
            last=None if self._is_following else self._last,
            pruned=self._pruned,
        )
