"""Finds, among the changes that commands have made, those that wiped another's work or met its lock."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from runtime.changes.file_history import FileHistory
from runtime.changes.file_times import change_time
from runtime.eventlog.engine import Engine
from runtime.guard.file_versions import Side, batches_of
from runtime.guard.held_files import Lock
from runtime.guard.live_agents import LiveAgents
from runtime.guard.ownership import Words, contributions, is_mostly_in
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

    def damage_in(self, records: list[Record], locks: list[Lock]) -> list[Damage]:
        for harmed, record in self._wipes(records):
            self._damage_to(harmed, record).wiped.append(record)
        for lock in locks:
            for record in records:
                if self._has_met(record, lock):
                    damage = self._damage_to(lock.partner, record)
                    if record not in damage.records:
                        damage.held.append(record)
        return list(self._found.values())

    def _damage_to(self, harmed: str, record: Record) -> Damage:
        suspects = self._suspects(record, harmed)
        return self._found.setdefault((harmed, suspects, record.origin.command), Damage(harmed, suspects, [], []))

    def _suspects(self, record: Record, harmed: str) -> tuple[str, ...]:
        names = record.origin.candidates or (record.origin.partner or "",)
        return tuple(name for name in names if not self._agents.speaks_for(name, harmed))

    def _wipes(self, records: list[Record]) -> Iterator[tuple[str, Record]]:
        history, agents = self._history, self._agents
        by_path = {record.path: record for record in records if self._follows_anothers_change(record)}
        for batch in batches_of(by_path, self._engine.clock, self._deadline):
            with suppress(GitFailed):
                for path in batch.paths:
                    record, base = by_path[path], batch.state(path, Side.HEAD)
                    if (before := FileHistory(history, path).before(record)) is None:
                        continue
                    work = contributions(history, agents, path, base, history.state(before), batch.is_ignored(path))
                    after = history.state(record)
                    left = Words.between(base, after)
                    gone = [each for each in work if after in (base, None) or _is_gone(each.words, left)]
                    for name in sorted({author.name for each in gone for author in each.authors}):
                        if self._suspects(record, name):
                            yield name, record

    def _follows_anothers_change(self, record: Record) -> bool:
        earlier = [each for each in self._history.records(record.path) if each.id < record.id]
        names = {agent.name for each in earlier for agent in self._agents.authors_of(each)}
        return any(self._suspects(record, name) for name in names)

    def _has_met(self, record: Record, lock: Lock) -> bool:
        """Not if the holder may have made the change itself, or has locked the file only after it."""
        if not lock.target.covers(Target(record.path, False)):
            return False
        if len(self._suspects(record, lock.partner)) < max(1, len(record.origin.candidates)):
            return False
        asked = self._engine.event(lock.claim.ticket) if lock.claim else None
        return not (asked and change_time(record.path, record.path).is_before(parse_time(asked.at) or 0))


def _is_gone(words: Words, left: Words) -> bool:
    """Whether a change of layout is gone cannot be told from words."""
    if words.gained:
        return not is_mostly_in(words.gained, left.gained)
    return bool(words.lost) and not is_mostly_in(words.lost, left.lost)
