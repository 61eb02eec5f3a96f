"""The only writer of machine state: decides, appends the event and stores the result, as one."""

import json
import os
from collections.abc import Iterator
from functools import lru_cache
from typing import Final, NamedTuple

from runtime.config.settings import Settings
from runtime.eventlog.database import Database
from runtime.eventlog.event import Event, remember, seal
from runtime.eventlog.schema import SCHEMA
from runtime.system.clock import Clock, utc_text
from statemachines.core import AnyMachine, Facts, Machine, StateT, TriggerT, canonical

_SELECT = "SELECT instance, state, event, hash, context, beat, awake FROM machine_states"
_STORE = """INSERT INTO machine_states VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
ON CONFLICT (machine, instance) DO UPDATE SET state = ?3, event = ?4, hash = ?5, context = ?6, beat = ?7, awake = ?8"""
_APPEND = f"INSERT INTO machine_events VALUES (NULL{', ?' * (len(Event._fields) - 1)})"
_PAGE = 50
_HIGHEST_ID = 2**63 - 1


class Instance(NamedTuple):
    """Where one instance of a machine stands."""

    name: str
    state: str
    event: int | None
    """The id of its last event. None if it has never moved."""
    hash: str
    context: Facts
    """The facts that its machine keeps from one event to the next."""
    beat: float
    """When it last moved or showed life. A heartbeat is no event, so replay does not rebuild this."""
    awake: float | None = None
    """The same moment by `Clock.awake`. It means something only until the PC is restarted."""


class Step(NamedTuple):
    """A recorded transition, and what the driver must now do."""

    instance: Instance
    effects: tuple[str, ...]


@lru_cache(maxsize=4096)
def _context(text: str) -> Facts:
    """Cached, like `_instance`, since a waiter reads the same rows at every look."""
    context: Facts = json.loads(text)
    return context


@lru_cache(maxsize=256)
def _instance(row: tuple[str, str, int, str, str, float, float | None]) -> Instance:
    name, state, event, digest, context, beat, awake = row
    return Instance(name, state, event, digest, _context(context), beat, awake)


def forget_decoded_rows() -> None:
    """For a process that serves many callers. Most rows are never read again, and would fill 13 MB of cache."""
    _instance.cache_clear()
    _context.cache_clear()


class Engine:
    """Reads where the instances of the machines stand, and moves them.

    Its events name `actor` as who acted, and `run` as the process's run. An engine is cheap: each request gets its own
    from `acting_as`, and all share one `database`.
    """

    def __init__(
        self,
        settings: Settings,
        clock: Clock | None = None,
        *,
        actor: str | None = None,
        run: str | None = None,
        database: Database | None = None,
    ) -> None:
        self.settings: Final = settings
        self.clock: Final = clock or Clock()
        self.database: Final = database or Database(settings.database, SCHEMA)
        self.run: Final = run or os.urandom(6).hex()
        self.actor: Final = actor

    def acting_as(self, actor: str | None) -> "Engine":
        """An engine on the same database whose events name this actor."""
        return Engine(self.settings, self.clock, actor=actor, run=self.run, database=self.database)

    def transaction(self, machine: AnyMachine) -> Database:
        """`with` this, several reads and triggers are one step that other processes wait for."""
        machine.load()  # before the transaction, so that nobody waits for an import
        return self.database

    def instance(self, machine: AnyMachine, name: str) -> Instance:
        """One that has no event yet is in the initial state."""
        rows = self.database.rows(f"{_SELECT} WHERE machine = ? AND instance = ?", (machine.name, name))
        return _instance(rows[0]) if rows else Instance(name, machine.initial, None, "", {}, 0.0)

    def instances(self, machine: Machine[StateT, TriggerT], *states: StateT, **context: str) -> list[Instance]:
        """The instances in any of these states that remember these facts."""
        # Without the hint SQLite walks every instance that the machine has ever had.
        query = (
            f"{_SELECT} INDEXED BY idx_machine_states_machine_state "
            f"WHERE machine = ? AND state IN ({', '.join('?' * len(states))})"
        )
        query += "".join(f" AND json_extract(context, '$.{fact}') = ?" for fact in context)
        return [_instance(row) for row in self.database.rows(query, (machine.name, *states, *context.values()))]

    def latest(self, machine: AnyMachine, **fact: str) -> Iterator[Instance]:
        """A machine's instances, or those that remember one fact, beginning with the one that moved last.

        It reads no further than the consumer asks. It is for the lookups that the step `v2_instance_indexes`
        has an index for; any other reads every instance of every machine.
        """
        query = f"{_SELECT} WHERE +machine = '{machine.name}' AND event < ?"
        for name in fact:
            query += f" AND iif(json_valid(context), json_extract(context, '$.{name}'), NULL) = ?"
        query += f" ORDER BY event DESC LIMIT {_PAGE}"
        before = _HIGHEST_ID
        while rows := self.database.rows(query, (before, *fact.values())):
            yield from map(_instance, rows)
            before = rows[-1][2]

    def mentioning(self, machine: AnyMachine, text: str) -> list[Instance]:
        """The instances that remember this text anywhere among their facts."""
        rows = self.database.rows(f"{_SELECT} WHERE machine = ? AND instr(context, ?)", (machine.name, canonical(text)))
        return [_instance(row) for row in rows]

    def fire(
        self,
        machine: Machine[StateT, TriggerT],
        name: str,
        trigger: TriggerT,
        facts: Facts,
        *,
        partner: str | None = None,
        path: str | None = None,
        at: float | None = None,
        before: Instance | None = None,
    ) -> Step | None:
        """Reports a trigger. None means that no guard passed, and nothing was recorded.

        `partner` and `path` say whom and what the event is about, for filtering the log. `before` is the
        instance, if the caller has read it in this transaction.
        """
        with self.transaction(machine):
            before = before or self.instance(machine, name)
            decision = machine.decide(before.state, trigger, facts)
            if decision is None:
                return None
            now = self.clock.now() if at is None else at
            dest = decision.edge.dest
            columns = (  # those of `Event`, between `id` and `hash`
                utc_text(now),
                machine.name,
                name,
                trigger,
                before.state,
                dest,
                canonical(facts),
                canonical(decision.guards),
                self.actor,
                self.settings.pc_name,
                self.run,
                partner,
                path,
                before.event,
                machine.version,
            )
            digest = seal(before.hash, columns)
            context = remember(before.context, facts, machine.keeps)
            self.database.change(
                "INSERT OR IGNORE INTO machine_tables VALUES (?, ?)", (machine.version, machine.declaration)
            )
            event = self.database.change(_APPEND, (*columns, digest)).lastrowid
            awake = self.clock.awake()
            self.database.change(_STORE, (machine.name, name, dest, event, digest, canonical(context), now, awake))
            return Step(Instance(name, dest, event, digest, context, now, awake), decision.edge.then)

    def beat(self, machine: AnyMachine, *names: str) -> None:
        """Notes that these instances are alive now. That is no event."""
        with self.database:
            for name in names:
                self.database.change(
                    "UPDATE machine_states SET beat = ?, awake = ? WHERE machine = ? AND instance = ?",
                    (self.clock.now(), self.clock.awake(), machine.name, name),
                )

    def event(self, number: int) -> Event | None:
        """The event with this id, unless it has been pruned."""
        rows = self.database.rows("SELECT * FROM machine_events WHERE id = ?", (number,))
        return Event(*rows[0]) if rows else None

    def is_pruned(self) -> bool:
        return bool(self.database.rows("SELECT 1 FROM machine_prunings LIMIT 1"))

    def last_events_on(self, machine: AnyMachine, path: str, limit: int) -> list[Event]:
        """A machine's newest events about exactly this path."""
        query = "SELECT * FROM machine_events WHERE path = ? AND machine = ? ORDER BY id DESC LIMIT ?"
        return [Event(*row) for row in self.database.rows(query, (path, machine.name, limit))]

    def last_events_of(self, machine: AnyMachine, partner: str, limit: int) -> list[Event]:
        """A machine's newest events about this partner."""
        query = "SELECT * FROM machine_events WHERE partner = ? AND machine = ? ORDER BY id DESC LIMIT ?"
        return [Event(*row) for row in self.database.rows(query, (partner, machine.name, limit))]

    def backwards(self, instance: Instance) -> Iterator[Event]:
        """Its events, newest first, as far as the log has not been pruned."""
        number = instance.event
        while number and (event := self.event(number)):
            yield event
            number = event.previous if event.previous and event.previous < number else None
