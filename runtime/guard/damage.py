"""Finds, among the changes that commands have made, those that wiped another's work or met its lock."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from runtime.changes.file_history import FileHistory
from runtime.changes.file_times import change_time
from runtime.eventlog.engine import Engine
from runtime.guard.file_versions import FileBatch, Side, batches_of
from runtime.guard.held_files import Lock
from runtime.guard.live_agents import LiveAgents
from runtime.guard.ownership import Words, contributions
from runtime.history.file_state import FileState
from runtime.history.versions import History, Record
from runtime.system.clock import parse_time
from runtime.system.git import GitFailed
from runtime.system.paths import Target


class Damage(NamedTuple):
    """What one command has done to one agent."""

    harmed: str
    suspects: tuple[str, ...]
    """The command's agent, or the candidates of an unclear change."""
    wiped: list[Record]
    held: list[Record]

    @property
    def may_be_own(self) -> bool:
        """Whether the harmed agent's own command was running too."""
        return len(self.suspects) < len(self.records[0].origin.candidates)

    @property
    def records(self) -> list[Record]:
        return [*self.wiped, *self.held]


class DamageFinder:
    """Judges the changes that one scan has credited to commands."""

    def __init__(self, engine: Engine, history: History, agents: LiveAgents, deadline: float) -> None:
        self._engine = engine
        self._history = history
        self._agents = agents
        self._deadline = deadline
        self._found: dict[object, Damage] = {}
        self._counted: set[tuple[str, int]] = set()

    def damage_in(self, records: list[Record], moved: list[Record], locks: list[Lock]) -> list[Damage]:
        """What the changes have done to others. Those that are `moved` came from a commit, so they can wipe nothing."""
        for harmed, record in self._wipes(records):
            self._counted.add((harmed, record.id))
            self._damage_to(harmed, record).wiped.append(record)
        for lock in locks:
            for record in [*records, *moved]:
                if self._has_met(record, lock):
                    damage = self._damage_to(lock.partner, record)
                    if (lock.partner, record.id) not in self._counted:
                        self._counted.add((lock.partner, record.id))
                        damage.held.append(record)
        return list(self._found.values())

    def _damage_to(self, harmed: str, record: Record) -> Damage:
        suspects = self._suspects(record, harmed)
        return self._found.setdefault(
            (harmed, record.origin.candidates, record.origin.command), Damage(harmed, suspects, [], [])
        )

    def _suspects(self, record: Record, harmed: str) -> tuple[str, ...]:
        return tuple(name for name in _possible_authors(record) if not self._agents.speaks_for(name, harmed))

    def _wipes(self, records: list[Record]) -> Iterator[tuple[str, Record]]:
        """If time runs out, a command that has wiped an agent's work is taken to have wiped the rest of it too."""
        earlier_authors = {record.path: self._earlier_authors(record) for record in records}
        unjudged = {record.path: record for record in records if earlier_authors[record.path]}
        harmed = set()
        for batch in batches_of(list(unjudged), self._engine.clock, self._deadline):
            with suppress(GitFailed):
                for path in batch.paths:
                    names = self._wiped_by(unjudged[path], batch) & earlier_authors[path]
                    record = unjudged.pop(path)
                    harmed |= names
                    yield from ((name, record) for name in sorted(names))
        for path, record in unjudged.items():
            yield from ((name, record) for name in sorted(harmed & earlier_authors[path]))

    def _earlier_authors(self, record: Record) -> set[str]:
        """The other live agents that have ever changed the file."""
        earlier = [each for each in self._history.records(record.path) if each.id < record.id]
        names = {agent.name for each in earlier for agent in self._agents.authors_of(each)}
        return {name for name in names if self._suspects(record, name)}

    def _wiped_by(self, record: Record, batch: FileBatch) -> set[str]:
        """The agents whose uncommitted work the file had before the change, and lacks after it."""
        history, path = self._history, record.path
        previous = FileHistory(history, path).before(record)
        base, before, after = batch.state(path, Side.HEAD), previous and history.state(previous), history.state(record)
        work = contributions(history, self._agents, path, base, before, batch.is_ignored(path))
        if after not in (base, None):
            left, is_replaced = Words.between(base, after), _is_replaced(before, after)
            work = [each for each in work if _is_gone(each.words, left, is_replaced)]
        return {author.name for each in work for author in each.authors}

    def _has_met(self, record: Record, lock: Lock) -> bool:
        """Whether the change is to a file under the lock, came after it, and cannot be the holder's own."""
        if not lock.target.covers(Target(record.path, False)):
            return False
        if any(self._agents.speaks_for(name, lock.partner) for name in _possible_authors(record)):
            return False
        asked = self._engine.event(lock.claim.ticket) if lock.claim else None
        return not (asked and change_time(record.path, record.path).is_before(parse_time(asked.at) or 0))


def _possible_authors(record: Record) -> tuple[str, ...]:
    return record.origin.candidates or (record.origin.partner or "",)


def _is_gone(words: Words, left: Words, is_replaced: bool) -> bool:
    """What a change has added is gone, and what it has removed is back. With only the first, it was edited further."""
    has_lost_new = not words.gained or _is_mostly_missing(words.gained, left.gained)
    has_regained_old = not words.lost or _is_mostly_missing(words.lost, left.lost)
    return not words.is_empty and has_lost_new and (has_regained_old or is_replaced)


def _is_replaced(before: FileState | None, after: FileState | None) -> bool:
    return _is_mostly_missing(Words.between(None, before).gained, Words.between(None, after).gained)


def _is_mostly_missing(part: Counter[bytes], whole: Counter[bytes]) -> bool:
    return 2 * (part & whole).total() < part.total()
