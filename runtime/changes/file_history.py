"""Reads one file's versions as changes, and as lines with authors."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from runtime.changes.lines import FileLines, Step
from runtime.history.origin import FOUND, Via
from runtime.history.versions import History, Record
from runtime.system.paths import path_key


@dataclass(frozen=True)
class BlamedLine:
    """One line of a file, and who wrote it."""

    line: int
    partner: str | None
    """None if it was no partner, or is older than history, or its author is unclear."""
    text: str
    change: int | None
    at: float | None
    via: str | None
    certainty: str | None
    candidates: tuple[str, ...]


class FileHistory:
    """The versions of one file, oldest first."""

    def __init__(self, history: History, path: str, until: int | None = None) -> None:
        self._history = history
        self.records = [record for record in history.records(path) if until is None or record.id <= until]
        self._places = {record.id: place for place, record in enumerate(self.records)}

    def record(self, number: int) -> Record:
        return self.records[self._places[number]]

    def before(self, record: Record) -> Record | None:
        place = self._places[record.id]
        return self.records[place - 1] if place else None

    def undone_ids(self) -> set[int]:
        """The changes that an undo has taken back, unless that undo has been taken back itself."""
        undone: set[int] = set()
        for record in reversed(self.records):
            if record.id not in undone:
                undone.update(record.origin.undoes)
        return undone

    def lines(self) -> FileLines:
        """The file with the identity of each line. It reads every version once."""
        first, *later = self.records
        if first.created:
            lines, later = FileLines(None), self.records
        else:
            lines = FileLines(self._step(first))
        for record in later:
            lines.add(self._step(record))
        return lines

    def blame(self) -> list[BlamedLine]:
        """Who wrote each line. Lines that came with a rename keep the authors that they had under the old name."""
        lines = [self._blamed(number, *line) for number, line in enumerate(self.lines().blame(), start=1)]
        for record in self.records:
            if record.created and (source := self._renamed_from(record)):
                lines = _with_authors_from(source.blame(), lines, record.id)
        return lines

    def _renamed_from(self, creation: Record) -> "FileHistory | None":
        """The history, up to then, of a file with this content that the same command has removed."""
        removed = "SELECT path FROM versions WHERE command = ?1 AND sha256 IS NULL"
        query = f"sha256 = ?2 AND id < ?3 AND path IN ({removed}) ORDER BY id DESC LIMIT 1"
        found = self._history.select(query, creation.origin.command, creation.sha256, creation.id)
        return FileHistory(self._history, found[0].path, until=found[0].id) if found else None

    def _blamed(self, number: int, text: bytes, step: int) -> BlamedLine:
        record = self.record(step)
        if record.origin.via is Via.GIT or not (record.created or self.before(record)):
            return nobodys_line(number, text)
        origin = record.version
        about = (record.id, record.at, origin.via, origin.certainty, origin.candidates)
        return BlamedLine(number, origin.partner, _shown(text), *about)

    def _step(self, record: Record) -> Step:
        origin = record.origin
        # An agent's `git stash pop` or `git switch` brings earlier lines back too, and writes none of them.
        may_return = origin.via in (Via.GIT, Via.SHELL, FOUND.via) or origin.action == "restore"
        return Step(record.id, self._history.state(record), origin.undoes, may_return)


def _with_authors_from(earlier: list[BlamedLine], lines: list[BlamedLine], change: int) -> list[BlamedLine]:
    """The lines of this change are among the earlier ones, in their order."""
    remaining, result = iter(earlier), []
    for line in lines:
        source = next((each for each in remaining if each.text == line.text), line) if line.change == change else line
        result.append(replace(source, line=line.line))
    return result


def nobodys_line(number: int, text: bytes) -> BlamedLine:
    return BlamedLine(number, None, _shown(text), None, None, None, None, ())


def by_file(records: Iterable[Record]) -> dict[str, list[Record]]:
    files: dict[str, list[Record]] = {}
    for record in records:
        files.setdefault(path_key(record.path), []).append(record)
    return {changes[-1].path: changes for changes in files.values()}


def _shown(line: bytes) -> str:
    return line.decode(errors="replace").removesuffix("\n").removesuffix("\r")
