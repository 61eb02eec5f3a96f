"""Makes the salvaged event log and machine states of bach.db agree, so that it replays and held locks stay held.

An instance's state is stored twice, as its events and as its row, and either is enough. If the log itself has a hole,
the states become a checkpoint, as after pruning, and replay goes on from there.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from runtime.eventlog.event import Event, remember
from runtime.eventlog.reader import Filter
from runtime.eventlog.repair.salvage import has_table, reserve_ids
from runtime.eventlog.replay import BrokenLog, replay_database
from runtime.eventlog.states import InstanceKey, InstanceState, rows_of, seal_checkpoint
from runtime.system.clock import Clock, utc_text
from runtime.system.text import counted
from statemachines.catalog import MACHINES


def reconcile_log(new: sqlite3.Connection, path: str, _kept: str) -> list[str]:
    """The `Reconcile` of bach.db. Returns what it cost, in sentences."""
    if not has_table(new, "machine_events"):
        return []
    used = {version for (version,) in new.execute("SELECT DISTINCT table_version FROM machine_events")}
    tables = [(machine.version, machine.declaration) for machine in MACHINES.values() if machine.version in used]
    new.executemany("INSERT OR REPLACE INTO machine_tables VALUES (?, ?)", tables)
    losses = []
    if not _replays(path):
        states, unknown = _recover_states(new)
        _store_states(new, states)
        if unknown:
            losses.append(f"Locks, sessions or chat messages whose state is lost: {len(unknown)}.")
        if not _replays(path):
            last = _store_checkpoint(new, states)
            losses.append(f"The event log up to event {last} is incomplete or altered. Replay now begins after it.")
    if has_table(new, "deliveries"):
        losses += _reconcile_deliveries(new)
    if has_table(new, "parcels"):
        losses += _reconcile_parcels(new)
    return losses


def _replays(path: str) -> bool:
    try:
        replay_database(path, Filter())
    except BrokenLog:
        return False
    return True


def _readable_rows(new: sqlite3.Connection, table: str) -> Iterator[tuple[InstanceKey, InstanceState]]:
    """The rows that are well formed, and do not name another instance's event as their own."""
    for machine, instance, state, event, digest, context in new.execute(
        f"""SELECT machine, instance, state, event, hash, context FROM {table} AS s
        WHERE typeof(event) = 'integer' AND NOT EXISTS (
            SELECT 1 FROM machine_events WHERE id = s.event AND (machine, instance) != (s.machine, s.instance)
        )"""
    ):
        with suppress(ValueError, TypeError):
            if machine in MACHINES and state in MACHINES[machine].states:
                yield (machine, instance), InstanceState(state, event, digest, dict(json.loads(context)))


def _recover_states(new: sqlite3.Connection) -> tuple[dict[InstanceKey, InstanceState], set[InstanceKey]]:
    """Where each instance stands by the best that is left of it, and the instances of which too little is left."""
    states = dict(_readable_rows(new, "machine_checkpoint"))
    broken: set[InstanceKey] = set()  # some event of theirs is missing or altered
    unknown: set[InstanceKey] = set()  # and they have not started afresh since, so their facts are incomplete
    for event in map(Event._make, new.execute("SELECT * FROM machine_events ORDER BY id")):
        key, machine = (event.machine, event.instance), MACHINES.get(event.machine)
        before = states.get(key, InstanceState("", 0, "", {}))
        if machine is None or event.id <= before.event:
            continue
        follows = (event.previous or 0) == before.event
        try:
            context = remember(before.context, dict(json.loads(event.facts)), machine.keeps)
            is_altered = follows and not event.is_sealed_after(before.hash)
        except (ValueError, TypeError):
            context, is_altered = before.context, True
        if is_altered or not follows:
            broken.add(key)
            unknown.add(key)
        starts_afresh = event.source == machine.initial and event.dest != machine.initial
        if starts_afresh and not is_altered:
            unknown.discard(key)
        states[key] = InstanceState(event.dest, event.id, event.hash, context)
    for key, row in _readable_rows(new, "machine_states"):
        if key not in states or key in broken or row.event > states[key].event:
            states[key] = row
            unknown.discard(key)
    return {key: state for key, state in states.items() if key not in unknown}, unknown


def _store_states(new: sqlite3.Connection, states: dict[InstanceKey, InstanceState]) -> None:
    """An instance whose last heartbeat is lost gets one now, so that no live holder looks stale."""
    keys = new.execute("SELECT machine, instance FROM machine_states").fetchall()
    now = Clock().now()
    new.execute("BEGIN")
    new.executemany(
        "DELETE FROM machine_states WHERE machine = ? AND instance = ?", [key for key in keys if key not in states]
    )
    new.executemany(
        """INSERT INTO machine_states (machine, instance, state, event, hash, context, beat)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (machine, instance)
        DO UPDATE SET state = ?3, event = ?4, hash = ?5, context = ?6, beat = iif(typeof(beat) = 'real', beat, ?7)""",
        [(*row, now) for row in rows_of(states)],
    )
    new.commit()


def _store_checkpoint(new: sqlite3.Connection, states: dict[InstanceKey, InstanceState]) -> int:
    """Returns the last event that it covers. The events stay, to be read."""
    last: int = new.execute(
        """SELECT max(id) FROM (
            SELECT max(id) AS id FROM machine_events UNION SELECT max(event) FROM machine_states
            UNION SELECT max(through) FROM machine_prunings
            UNION SELECT seq FROM sqlite_sequence WHERE name = 'machine_events' UNION SELECT 0
        )"""
    ).fetchone()[0]
    rows = rows_of(states)
    new.execute("BEGIN")
    new.execute("DELETE FROM machine_checkpoint")
    new.executemany("INSERT INTO machine_checkpoint VALUES (?, ?, ?, ?, ?, ?)", rows)
    pruning = (last, utc_text(Clock().now()), seal_checkpoint(last, rows))
    new.execute("INSERT OR REPLACE INTO machine_prunings VALUES (?, ?, ?)", pruning)
    reserve_ids(new, "machine_events", last)
    new.commit()
    return last


def _reconcile_deliveries(new: sqlite3.Connection) -> list[str]:
    """A delivery without a state could never move, and would make the bridge fail when its message came again."""
    instances = "SELECT CAST(instance AS INTEGER) AS id FROM machine_states WHERE machine = 'delivery'"
    used_ids = [("deliveries", instances), ("messages", "SELECT message AS id FROM delivery_mail")]
    for details in ("delivery_extras", "sent_parts"):
        if has_table(new, details):
            used_ids.append(("deliveries", f"SELECT delivery AS id FROM {details}"))
    for table, references in used_ids:
        ((highest,),) = new.execute(f"SELECT max(id) FROM ({references})")
        if highest:
            reserve_ids(new, table, highest)
    if dropped := new.execute(f"DELETE FROM deliveries WHERE id NOT IN ({instances})").rowcount:
        return [f"{dropped} chat messages are left out, since it is not known whether they were delivered."]
    return []


def _reconcile_parcels(new: sqlite3.Connection) -> list[str]:
    """A parcel whose state is lost could never be confirmed."""
    undelivered = "SELECT instance FROM machine_states WHERE machine = 'parcel' AND state = 'undelivered'"
    if dropped := new.execute(f"DELETE FROM parcels WHERE 'out_' || id NOT IN ({undelivered})").rowcount:
        return [f"Left out {counted(dropped, 'message')} to other PCs, which may or may not have been delivered."]
    return []
